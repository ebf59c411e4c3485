//! What the requests of one site ask of L1 and of L2.

use alloc::vec::Vec;

use warplens_hardware::{Gpu, LINE, Request, SECTOR, SharedOp, classes};
use warplens_model::{Figures, Op, Site, Space};

use crate::{rates::Rates, units};

#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub requests: f64,
    /// Over the banks of L1 and shared memory.
    pub passes: f64,
    /// Sectors that loads ask of the level below L1.
    pub missed: f64,
    /// Sectors that stores write, and those among them that they write only in part.
    pub written: f64,
    pub partly_written: f64,
    pub atomics: f64,
    /// The most that all this can take from DRAM, in bytes.
    pub dram_read_bound: f64,
}

impl Traffic {
    pub fn add(&mut self, other: Self, times: f64) {
        self.requests += other.requests * times;
        self.passes += other.passes * times;
        self.missed += other.missed * times;
        self.written += other.written * times;
        self.partly_written += other.partly_written * times;
        self.atomics += other.atomics * times;
        self.dram_read_bound += other.dram_read_bound * times;
    }

    /// As it was counted.
    pub fn of(gpu: &Gpu, site: &Site) -> Self {
        let figures = &site.figures;
        let mut traffic = Self { requests: figures.requests as f64, ..Self::default() };
        if site.remote {
            return Self { passes: units::remote_cycles(site), ..traffic };
        } else if matches!(site.space, Space::Shared | Space::Constant) {
            // A constant that all lanes share is an operand, and takes no pass.
            let is_operand = site.space == Space::Constant;
            let passes = if is_operand { figures.conflicts } else { figures.wavefronts };
            return Self { passes: passes as f64, ..traffic };
        }
        let sectors = (figures.bytes_moved / SECTOR) as f64;
        let fetched = f64::from(gpu.device.dram_read_bytes);
        traffic.passes = global_passes(gpu, site);
        if site.op == Op::Atomic {
            traffic.atomics = figures.transactions as f64;
            traffic.dram_read_bound = traffic.atomics * fetched;
        } else if site.op.writes(site.space) {
            traffic.written = sectors;
            traffic.partly_written = sectors * partly_written_share(site);
            traffic.dram_read_bound = traffic.partly_written * fetched;
        } else {
            let hits = figures.l1_hits as f64 / figures.transactions.max(1) as f64;
            // A thread's own arrays stay in L1, where there is one.
            let stays = site.space == Space::Local && gpu.device.l1.is_some();
            traffic.missed = if stays { 0.0 } else { sectors * (1.0 - hits) };
            let is_dense = figures.bytes_moved <= figures.ideal_bytes_moved;
            traffic.dram_read_bound =
                traffic.missed * if is_dense { SECTOR as f64 } else { fetched };
        }
        if site.space == Space::Local && gpu.device.l1.is_some() {
            (traffic.written, traffic.partly_written, traffic.dram_read_bound) = (0.0, 0.0, 0.0);
        }
        traffic
    }

    /// Had the same bytes lain together and aligned, with no conflict. A thread's own array would
    /// be in registers.
    pub fn without_waste(gpu: &Gpu, site: &Site) -> Self {
        let (counted, figures) = (Self::of(gpu, site), &site.figures);
        let sectors = (figures.ideal_bytes_moved / SECTOR) as f64;
        let passes = match site.space {
            Space::Local => return Self::default(),
            Space::Shared | Space::Constant => counted.passes - figures.conflicts as f64,
            _ => counted.passes.min(counted.requests.max(sectors / 4.0)),
        };
        let (missed, atomics) = (counted.missed.min(sectors), counted.atomics.min(sectors));
        Self {
            passes,
            missed,
            written: counted.written.min(sectors),
            partly_written: 0.0,
            atomics,
            dram_read_bound: (missed + atomics) * SECTOR as f64,
            ..counted
        }
    }
}

/// L1 has the banks of shared memory, so lanes that read different lines can conflict in them, and
/// it looks up only so many lines at once. The site's worst request stands for the others.
fn global_passes(gpu: &Gpu, site: &Site) -> f64 {
    let (all, worst) = (&site.figures, &site.worst);
    let lines_per_pass = Rates::of(gpu.device).lines_per_pass;
    let by_tags = (all.lines as f64 / lines_per_pass).max(all.requests as f64);
    if gpu.device.l1.is_none() {
        return 0.0;
    } else if lines_per_pass == 1.0 || site.space != Space::Global {
        return by_tags;
    }
    let address = |lane: usize| Some((*worst.offsets.get(lane)?)? as u64);
    let request = Request::from_fn(worst.width.max(1), address);
    let banked = gpu.bank_cost(&request, SharedOp::Load).wavefronts as f64;
    let lines = classes(request.active, &|lane| request.addresses[lane] / LINE).count() as f64;
    // Narrow lanes that share a line are one pass, however their words fall.
    let banked = banked.min(lines.max(f64::from(worst.width) / 4.0));
    by_tags.max(banked * all.sectors as f64 / worst.figures.sectors.max(1) as f64)
}

/// The share of a store's sectors that it does not fill.
fn partly_written_share(site: &Site) -> f64 {
    let mut offsets: Vec<i64> = site.worst.offsets.iter().flatten().copied().collect();
    offsets.sort_unstable();
    offsets.dedup();
    let sector = |offset: &i64| offset.div_euclid(SECTOR as i64);
    let sectors: Vec<_> = offsets.chunk_by(|a, b| sector(a) == sector(b)).collect();
    let is_partial = |lanes: &&&[i64]| (lanes.len() as u64 * u64::from(site.worst.width)) < SECTOR;
    let of_worst = sectors.iter().filter(is_partial).count() as f64 / sectors.len().max(1) as f64;
    let unused = |it: &Figures| 1.0 - it.bytes_used as f64 / it.bytes_moved.max(1) as f64;
    if of_worst == 0.0 || unused(&site.worst.figures) <= 0.0 {
        return 0.0;
    }
    (of_worst * unused(&site.figures) / unused(&site.worst.figures)).min(1.0)
}
