//! From the blocks that ran to the figures of the whole launch.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use warplens_hardware::SECTOR;

use super::{
    dram::Grid,
    first_level::FirstLevel,
    lattice::Lattice,
    sample::Sample,
    survey::{Basis, Class, Survey},
};
use crate::{
    counts::Counts,
    memory::merges_reads,
    regularity::Regularity,
    workload::{Launch, Workload},
};

/// A launch that did not all run.
pub struct Extrapolation<'a> {
    pub workload: &'a Workload,
    pub launch: &'a Launch,
    pub regularity: &'a Regularity,
}

/// The work of all blocks. Past what can be counted it saturates.
pub fn total_work(classes: &[Class]) -> u64 {
    let work = |class: &Class| class.sample.counts.work.saturating_mul(class.blocks.size());
    classes.iter().map(work).fold(0, u64::saturating_add)
}

impl Extrapolation<'_> {
    /// One block that stands for all.
    pub fn one_class(&self, sample: Sample) -> [Class; 1] {
        let blocks = Lattice::of_grid(self.launch.clusters.grid);
        [Class { blocks, sample: Rc::new(sample), basis: Basis::Neighbour }]
    }

    pub fn grid<'a>(&'a self, classes: &'a [Class], cluster: &'a [&'a Sample]) -> Grid<'a> {
        Grid {
            device: self.workload.gpu.device,
            extents: self.launch.clusters.grid.map(u64::from),
            periods: self.regularity.grid.map(|axis| axis.period),
            wave: self.launch.clusters_in_wave(),
            classes,
            cluster,
        }
    }

    pub fn counts(&self, survey: &Survey, classes: &[Class]) -> Counts {
        let mut counts = Counts::default();
        for class in classes {
            counts.add(&class.sample.counts, class.blocks.size());
        }
        let mut seen = Counts::default();
        survey.samples.values().for_each(|sample| seen.add(&sample.counts, 1));
        counts.keep_what_was_seen(&seen);
        counts.busiest_atomic_sector = busiest_atomic_sector(survey, classes);
        let cluster = survey.cluster();
        let grid = self.grid(classes, &cluster);
        let mut merged_share = 0.0;
        if let Some(l1) = self.launch.l1_geometry(self.workload) {
            let first_level = FirstLevel {
                grid: &grid,
                bytes: l1.bytes().into(),
                sms: self.launch.clusters_side_by_side(),
                blocks_per_sm: self.launch.blocks_per_sm(),
            };
            counts.scale_l1_misses(first_level.correction());
            if merges_reads(self.workload.gpu.device) {
                merged_share = first_level.merged_share();
            }
        }
        self.set_dram_traffic(&mut counts, &grid);
        let l2 = &mut counts.traffic.caches.l2;
        l2.bytes_read -= SECTOR * (merged_share * (l2.bytes_read / SECTOR) as f64) as u64;
        counts
    }

    /// Without an L2, every request goes to DRAM, and the blocks' own counts are right.
    pub fn set_dram_traffic(&self, counts: &mut Counts, grid: &Grid) {
        if self.workload.gpu.device.l2_kb == 0 {
            return;
        }
        let (traffic, caches) = (grid.traffic(), &mut counts.traffic.caches);
        let sectors = |bytes: f64| libm::round(bytes / SECTOR as f64) as u64;
        caches.dram_bytes_read = SECTOR * sectors(traffic.read);
        caches.dram_bytes_written = SECTOR * sectors(traffic.written);
        let reads = caches.l2.bytes_read / SECTOR;
        caches.l2.misses = sectors(traffic.wanted).min(reads);
        caches.l2.hits = reads - caches.l2.misses;
        let lines = u64::from(self.workload.gpu.device.l2_kb) * 1024 / warplens_hardware::LINE;
        caches.l2.evictions = (traffic.lines as u64).saturating_sub(lines);
    }

    /// Whether the requests, transactions and wavefronts are those that running everything gives.
    pub fn is_exact(&self, classes: &[Class]) -> bool {
        classes.iter().all(|class| {
            let is_exact =
                |axis: usize| self.regularity.grid[axis].is_exact || class.blocks.count[axis] == 1;
            class.basis == Basis::Alike && !class.sample.is_approximate && (0..3).all(is_exact)
        })
    }
}

/// A sector that only one block used is taken to be that block's own, and is not multiplied.
fn busiest_atomic_sector(survey: &Survey, classes: &[Class]) -> u64 {
    let mut users: BTreeMap<u64, u32> = BTreeMap::new();
    for sample in survey.samples.values() {
        sample
            .counts
            .atomic_sectors
            .keys()
            .for_each(|&sector| *users.entry(sector).or_default() += 1);
    }
    let mut totals: BTreeMap<u64, u64> = BTreeMap::new();
    for class in classes {
        for (sector, count) in &class.sample.counts.atomic_sectors {
            let times = if users[sector] > 1 { class.blocks.size() } else { 1 };
            *totals.entry(*sector).or_default() += count * times;
        }
    }
    totals.into_values().max().unwrap_or(0)
}

/// Two standard errors, as a share, of the least certain among requests, transactions and wavefronts.
/// Each stratum has one block, so the variance is taken from the differences between neighbours.
pub fn uncertainty(classes: &[Class]) -> Option<f64> {
    let is_pair = |pair: &&[Class]| {
        matches!(pair[0].basis, Basis::Stratum(_)) && pair[0].basis == pair[1].basis
    };
    let pairs: Vec<&[Class]> = classes.windows(2).filter(is_pair).collect();
    let relative_error = |figure: usize| {
        let of = |class: &Class| class.sample.counts.headline()[figure] as f64;
        let total: f64 = classes.iter().map(|class| of(class) * class.blocks.size() as f64).sum();
        let variance = |pair: &&[Class]| {
            let difference = (of(&pair[0]) - of(&pair[1])) * pair[0].blocks.size() as f64;
            difference * difference / 2.0
        };
        2.0 * libm::sqrt(pairs.iter().map(variance).sum()) / total.max(1.0)
    };
    // Even if all were alike, one stratum may hold blocks that are not.
    let blocks: f64 = classes.iter().map(|class| class.blocks.size() as f64).sum();
    let least = pairs.first()?[0].blocks.size() as f64 / blocks;
    Some((0..3).map(relative_error).fold(least, f64::max))
}
