//! One launch: its shape, whether the device can run it, and where its blocks go.

use alloc::{format, rc::Rc, string::String, vec, vec::Vec};
use core::ops::Range;

use warplens_hardware::{Device, Geometry, LINE, Occupancy, Usage};
use warplens_model::{Argument, Origin, Schedule, Space};
use warplens_source::{Diagnostic, Span};

use super::{Clusters, Course, Coverage, Workload, kernel::Kernel, text::Errors};
use crate::{
    address,
    bytecode::{Constant, Row},
    scalar,
    warp::{Code, rows::each},
};

/// What a launch asks for, and where each figure came from.
#[derive(Clone, Copy)]
pub struct Shape {
    pub span: Span,
    pub grid: ([u32; 3], Origin),
    pub block: ([u32; 3], Origin),
    pub dynamic_shared: (u32, Origin),
    /// The blocks of a cluster. Without it the launch has the shape that its kernel requires, if any.
    pub cluster: Option<([u32; 3], Origin)>,
}

#[derive(Clone)]
pub struct Launch {
    pub kernel: Rc<Kernel>,
    pub span: Span,
    pub shape: Shape,
    pub arguments: Vec<Argument>,
    pub occupancy: Occupancy,
    /// `threadIdx`, for each warp of a block.
    pub threads: Vec<[Row; 3]>,
    pub blocks_total: u64,
    pub clusters: Clusters,
    pub course: Course,
    /// Whether it is a later phase of `--then-write`, which flushes nothing and is not counted.
    pub is_later_phase: bool,
    /// The arrays that it may write, or `None` if that is not known.
    pub written: Option<Vec<u32>>,
    read: Option<Vec<u32>>,
    /// The bits of each parameter.
    values: Vec<u64>,
    constants: Vec<Row>,
    sms: u32,
    reversed: bool,
}

pub fn volume(extents: [u32; 3]) -> u64 {
    extents.into_iter().fold(1, |volume: u64, extent| volume.saturating_mul(extent.into()))
}

pub fn coordinates(linear: u64, extents: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = extents.map(u64::from);
    [linear % x, linear / x % y, linear / x / y].map(|at| at as u32)
}

pub fn spelled(extents: [u32; 3]) -> String {
    match extents {
        [x, 1, 1] => format!("{x}"),
        [x, y, 1] => format!("{x} x {y}"),
        [x, y, z] => format!("{x} x {y} x {z}"),
    }
}

fn misfit(device: &Device, shape: &Shape, shared: u64) -> Option<String> {
    let (limits, card) = (&device.limits, format!("the {} (CC {})", device.card, device.cc_text()));
    let threads = volume(shape.block.0);
    if threads > limits.threads_per_block.into() {
        let most = limits.threads_per_block;
        return Some(format!(
            "a block of {threads} threads is too large for {card}, which allows {most}"
        ));
    }
    for (what, extents, most) in
        [("block", shape.block.0, limits.block), ("grid", shape.grid.0, limits.grid)]
    {
        if extents.contains(&0) {
            return Some(format!("a {what} of {} is empty", spelled(extents)));
        }
        if let Some(axis) = (0..3).find(|&axis| extents[axis] > most[axis]) {
            let (name, most) = (["x", "y", "z"][axis], most[axis]);
            return Some(format!(
                "a {what} of {} is too large for {card}, which allows {most} in {name}",
                spelled(extents)
            ));
        }
    }
    let most = limits.shared_per_block;
    (shared > most.into())
        .then(|| format!("a block takes {shared} bytes of shared memory, but {card} allows {most}"))
}

impl Workload {
    /// `values` has the bits of each of the kernel's parameters.
    pub fn add_launch(
        &mut self,
        kernel: Rc<Kernel>,
        mut shape: Shape,
        arguments: Vec<Argument>,
        values: &[u64],
    ) -> Result<(), Errors> {
        let device = self.gpu.device;
        let span = shape.span;
        let refusal = |message| vec![Diagnostic::new(span, message)];
        let shared = u64::from(kernel.static_shared) + u64::from(shape.dynamic_shared.0);
        if let Some(message) = misfit(device, &shape, shared) {
            return Err(refusal(message));
        }
        let (grid, block) = (shape.grid.0, shape.block.0);
        let threads = volume(block) as u32;
        if let Some(most) = kernel.max_block_threads.filter(|&most| threads > most) {
            return Err(refusal(format!(
                "a block of {threads} threads is past the launch bounds of `{}`, which allow {most}",
                kernel.name
            )));
        }
        let occupancy = device.occupancy(Usage {
            threads,
            shared_bytes: shared as u32,
            registers: self.registers,
            large_l1: self.large_l1,
        });
        if occupancy.blocks == 0 {
            let (limiter, card) = (occupancy.limiter.name(), device.card);
            return Err(refusal(format!(
                "an SM of the {card} lacks the {limiter} for one block of {threads} threads"
            )));
        }
        let clusters = self.settle_cluster(&kernel, &mut shape).map_err(|error| vec![error])?;
        let value = |constant| constant_value(&kernel, &shape, values, constant);
        let constants = kernel.program.constant_rows(&value);
        let (program, units) = (&kernel.program, &kernel.program.units);
        let written = self.arrays_behind(program.written.as_deref(), &units.stored_maps, &value);
        let read = self.arrays_behind(program.read.as_deref(), &units.loaded_maps, &value);
        let warp = |number: u32| {
            let indices: [[u32; 3]; 32] = core::array::from_fn(|lane| {
                coordinates(u64::from(32 * number) + lane as u64, block)
            });
            [0, 1, 2].map(|axis| each(|lane| indices[lane][axis]))
        };
        self.launches.push(Launch {
            kernel,
            span: shape.span,
            shape,
            arguments,
            occupancy,
            threads: (0..threads.div_ceil(32)).map(warp).collect(),
            blocks_total: volume(grid),
            clusters,
            course: Course::default(),
            is_later_phase: self.is_index_only && !self.launches.is_empty(),
            written,
            read,
            values: values.to_vec(),
            constants,
            sms: self.sms,
            reversed: self.schedule == Schedule::Reversed,
        });
        Ok(())
    }

    /// The arrays that some pointers and tensor maps lead to, or `None` if that is not known.
    fn arrays_behind(
        &self,
        pointers: Option<&[Constant]>,
        maps: &[Option<Constant>],
        value: &dyn Fn(Constant) -> u64,
    ) -> Option<Vec<u32>> {
        let tensor = |map: &Option<Constant>| {
            let map = value((*map)?);
            let holder = self.arrays.get(address::array(map) as usize);
            let holder = holder.filter(|it| it.space == Space::Constant)?;
            let offset = address::offset(map);
            let line = holder.first_line(offset & -(LINE as i64)).ok()?;
            Some(scalar::read(&line, offset as usize % LINE as usize, 8))
        };
        let direct = pointers?.iter().map(|&pointer| Some(value(pointer)));
        direct.chain(maps.iter().map(tensor)).map(|it| it.map(address::array)).collect()
    }
}

fn constant_value(kernel: &Kernel, shape: &Shape, values: &[u64], constant: Constant) -> u64 {
    match constant {
        Constant::Bits(bits) => bits,
        Constant::Parameter(position) => values[position as usize],
        // The address facts may still name a local that went into registers.
        Constant::Address(id) => kernel.variables.get(id.0 as usize).copied().unwrap_or(0),
        Constant::BlockDim(axis) => shape.block.0[usize::from(axis)].into(),
        Constant::GridDim(axis) => shape.grid.0[usize::from(axis)].into(),
        Constant::ClusterDim(axis) => shape.cluster.map_or(1, |it| it.0[usize::from(axis)].into()),
        Constant::HasCluster => shape.cluster.is_some().into(),
        Constant::DynamicSharedBytes => shape.dynamic_shared.0.into(),
    }
}

impl Launch {
    /// What a formula of the address facts comes to in this launch.
    pub fn evaluate(&self, formula: &warplens_ir::Formula) -> Option<i64> {
        formula.evaluate(&|leaf| Constant::of(leaf).map_or(0, |constant| self.value_of(constant)))
    }

    pub(crate) fn value_of(&self, constant: Constant) -> u64 {
        constant_value(&self.kernel, &self.shape, &self.values, constant)
    }

    /// Whether it has the kernel, the shape and the arguments of another.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        let shape = |it: &Self| (it.shape.grid.0, it.shape.block.0, it.shape.dynamic_shared.0);
        Rc::ptr_eq(&self.kernel, &other.kernel)
            && shape(self) == shape(other)
            && self.clusters == other.clusters
            && self.values == other.values
    }

    pub(crate) fn may_read(&self, array: u32) -> bool {
        self.read.as_ref().is_none_or(|arrays| arrays.contains(&array))
    }

    /// Whether it may take addresses from an array that another launch writes.
    pub(crate) fn gathers_by_what(&self, writer: &Self) -> bool {
        let is_written = |array| writer.written.as_ref().is_none_or(|all| all.contains(&array));
        self.kernel.has_loaded_addresses()
            && self.arguments.iter().filter_map(|it| it.array).any(is_written)
    }

    pub(crate) fn l1_geometry(&self, workload: &Workload) -> Option<Geometry> {
        workload.gpu.device.l1_geometry(self.occupancy.shared_bytes, self.occupancy.large_l1)
    }

    /// The blocks that share an SM when the whole launch runs.
    pub(crate) fn blocks_per_sm(&self) -> u64 {
        self.blocks_total.div_ceil(self.sms.into()).min(self.occupancy.blocks.into())
    }

    #[inline]
    pub fn code(&self) -> Code<'_> {
        let program = &self.kernel.program;
        let instructions = self.course.marked_code().unwrap_or(&program.code);
        let (constants, threads) = (&self.constants, &self.threads);
        Code { program, instructions, constants, threads, cluster: &self.clusters.extents }
    }

    /// The slots of the warps of the block in a place.
    pub fn slots(&self, place: usize) -> Range<usize> {
        place * self.threads.len()..(place + 1) * self.threads.len()
    }

    /// The lanes that a block's warp has.
    pub fn lanes(&self, warp: u32) -> u32 {
        u32::MAX >> (32 * (warp + 1)).saturating_sub(volume(self.shape.block.0) as u32)
    }

    pub fn cluster_blocks(&self) -> u32 {
        self.clusters.blocks
    }

    /// The places of the cluster that has a place.
    pub(crate) fn cluster_places(&self, place: usize) -> Range<usize> {
        let blocks = self.clusters.blocks as usize;
        let first = place - place % blocks;
        first..first + blocks
    }

    /// How many clusters can have a block on each of their SMs.
    pub(crate) fn clusters_side_by_side(&self) -> u64 {
        (self.sms / self.clusters.blocks).into()
    }

    /// The clusters that are resident at once.
    pub(crate) fn clusters_in_wave(&self) -> u64 {
        self.clusters_side_by_side() * u64::from(self.occupancy.blocks)
    }

    /// As far as that is settled.
    pub(crate) fn clusters_run(&self) -> u64 {
        match &self.course.coverage {
            Coverage::Undecided => 0,
            Coverage::Whole => self.clusters.count(),
            Coverage::Spread(count) | Coverage::First(count) => *count,
            Coverage::Chosen(all) => all.len() as u64,
        }
    }

    pub fn blocks_run(&self) -> u64 {
        self.clusters_run() * u64::from(self.clusters.blocks)
    }

    /// A block's rank in the order of dispatch, as its cluster's and its own within that.
    #[inline]
    pub(crate) fn split_rank(&self, rank: u64) -> (u64, u64) {
        match u64::from(self.clusters.blocks) {
            1 => (rank, 0),
            blocks => (rank / blocks, rank % blocks),
        }
    }

    /// A cluster's position among those that run, from its rank in the order of dispatch.
    fn position(&self, rank: u64) -> u64 {
        match self.course.coverage {
            Coverage::Whole | Coverage::Spread(_) if self.reversed => {
                self.clusters_run() - 1 - rank
            }
            _ => rank,
        }
    }

    fn spread_cluster(&self, position: u64, count: u64) -> u64 {
        let spread = u128::from(position) * u128::from(self.clusters.count() - 1);
        (spread / u128::from(count - 1).max(1)) as u64
    }

    pub(crate) fn linear_cluster(&self, rank: u64) -> u64 {
        match &self.course.coverage {
            Coverage::Spread(count) => self.spread_cluster(self.position(rank), *count),
            Coverage::Chosen(all) => all[rank as usize],
            _ => self.position(rank),
        }
    }

    pub fn linear_block(&self, rank: u64) -> u64 {
        let (cluster, within) = self.split_rank(rank);
        self.clusters.block(self.linear_cluster(cluster), within)
    }

    pub fn runs_block(&self, block: u64) -> bool {
        if block >= self.blocks_total {
            return false;
        }
        let cluster = self.clusters.around(block);
        match &self.course.coverage {
            &Coverage::Spread(count) => {
                let position = (u128::from(cluster) * u128::from(count - 1))
                    .div_ceil((self.clusters.count() - 1).max(1).into());
                self.spread_cluster(position as u64, count) == cluster
            }
            Coverage::Chosen(all) => all.contains(&cluster),
            _ => cluster < self.clusters_run(),
        }
    }

    /// Whether a cluster's footprint is wanted. Of those that run together, only the middle one's is.
    pub(crate) fn is_observed(&self, cluster_rank: u64) -> bool {
        self.course.is_surveyed() || cluster_rank == (self.clusters_run() - 1) / 2
    }

    pub fn block_index(&self, rank: u64) -> [u32; 3] {
        coordinates(self.linear_block(rank), self.shape.grid.0)
    }

    pub fn sm(&self, rank: u64) -> u32 {
        let (cluster, within) = self.split_rank(rank);
        let place = match self.course.is_surveyed() {
            true => self.linear_cluster(cluster),
            false => self.position(cluster),
        };
        (place % self.clusters_side_by_side() * u64::from(self.clusters.blocks) + within) as u32
    }

    pub fn shared_array_at(&self, workload: &Workload, offset: i64) -> Option<u32> {
        let arrays = &self.kernel.shared_arrays;
        let after = arrays.partition_point(|&array| workload.arrays[array as usize].base <= offset);
        arrays.get(after.max(1) - 1).copied()
    }

    /// The offsets that may be used in the window of an address: the first, and one past the last.
    #[inline]
    pub fn bounds(&self, workload: &Workload, address: u64) -> (i64, i64) {
        let shared_end = || match self.shape.dynamic_shared {
            (_, Origin::Assumed) if self.kernel.dynamic_element.is_some() => {
                workload.gpu.device.limits.shared_per_block
            }
            (bytes, _) => self.kernel.static_shared + bytes,
        };
        let Some(array) = workload.arrays.get(address::array(address) as usize) else {
            return (0, shared_end().into());
        };
        match array.bytes {
            Some(bytes) => (array.base, array.base.saturating_add_unsigned(bytes)),
            None if array.dynamic => (array.base, shared_end().into()),
            None => (i64::MIN, i64::MAX),
        }
    }
}
