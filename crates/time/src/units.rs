//! What Hopper's own operations cost. `docs/hopper.md` gives the measurements, which are taken for
//! later cards too. Rates are for one SM and one cycle, and latencies are in cycles.

use warplens_hardware::{LINE, SECTOR};
use warplens_model::{BulkKind, Launch, Op, Site};

/// Multiply-adds of 16-bit inputs by `wgmma`, and the time that a lone one takes beyond them.
pub const WARPGROUP_PRODUCTS: f64 = 2048.0;
pub const PRODUCT_CYCLES: f64 = 53.0;

/// A warp's passes over shared memory for an arrival at an `mbarrier` and for a test, and a test's latency.
pub const ARRIVAL_PASSES: f64 = 2.0;
pub const TEST_PASSES: f64 = 4.0;
pub const TEST_CYCLES: f64 = 44.0;
pub const PROXY_FENCE_CYCLES: f64 = 18.0;

/// The fixed part of a cluster's barrier and its part for each warp of a block, and what a release adds.
pub const CLUSTER_BARRIER_CYCLES: (f64, f64) = (78.0, 2.4);
pub const CLUSTER_RELEASE_CYCLES: (f64, f64) = (660.0, 18.0);
/// The share of the SMs that clusters of more than two blocks can fill.
const LARGE_CLUSTER_SHARE: f64 = 120.0 / 132.0;

/// A load from another block's shared memory, and the cycles for each sector of a load, a store and
/// an atomic there.
pub const REMOTE_CYCLES: f64 = 208.0;
const REMOTE_SECTOR_CYCLES: [f64; 3] = [1.9, 1.6, 3.4];

/// From the issue of a bulk load until a wait for it is over, and the same for a store.
pub const BULK_L2_CYCLES: f64 = 570.0;
pub const BULK_DRAM_CYCLES: f64 = 990.0;
pub const BULK_STORE_CYCLES: f64 = 165.0;
/// The sectors that one SM's copy engine loads and stores while the others are idle.
const ENGINE_SECTORS: (f64, f64) = (3.0, 1.0);
/// What L2 spends at least on a line of a copy, and on writing a sector, against reading a sector.
const L2_BULK_LINE: f64 = 1.6;
const L2_BULK_WRITE: f64 = 1.8;

/// What a launch's bulk copies ask for.
#[derive(Clone, Copy, Default)]
pub struct Bulk {
    pub read_sectors: f64,
    /// As so many reads of a sector from L2.
    pub l2_sectors: f64,
    pub engine_cycles: f64,
    /// Over the banks of shared memory.
    pub passes: f64,
}

impl Bulk {
    pub fn of(launch: &Launch) -> Self {
        let mut bulk = Self::default();
        for (kind, figures) in &launch.totals.bulk {
            let (sectors, lines) = (figures.sectors as f64, figures.lines as f64);
            let (l2, engine) = match kind {
                BulkKind::Load => (1.0, ENGINE_SECTORS.0),
                BulkKind::Reduction => (crate::rates::L2_ATOMIC, ENGINE_SECTORS.1),
                _ => (L2_BULK_WRITE, ENGINE_SECTORS.1),
            };
            bulk.read_sectors +=
                if matches!(kind, BulkKind::Load | BulkKind::Reduction) { sectors } else { 0.0 };
            bulk.l2_sectors += (sectors * l2).max(lines * L2_BULK_LINE);
            bulk.engine_cycles += (sectors / engine).max(lines);
            bulk.passes += match kind {
                BulkKind::Cluster => {
                    (figures.shared_bytes / SECTOR) as f64 * REMOTE_SECTOR_CYCLES[1]
                }
                _ => (figures.shared_bytes / LINE) as f64,
            };
        }
        bulk
    }
}

/// The SMs that a launch can use, of so many.
pub fn usable_sms(launch: &Launch, sms: f64) -> f64 {
    let blocks = f64::from(launch.cluster.map_or(1, |it| it.iter().product::<u32>()).max(1));
    let share = if blocks > 2.0 { LARGE_CLUSTER_SHARE } else { 1.0 };
    libm::floor(libm::round(sms * share) / blocks).max(1.0) * blocks
}

/// The cycles that a site's requests to other blocks take.
pub fn remote_cycles(site: &Site) -> f64 {
    let each = REMOTE_SECTOR_CYCLES[match site.op {
        Op::Load => 0,
        Op::Store => 1,
        _ => 2,
    }];
    // Lanes that meet in a bank there take turns too.
    let turns = site.figures.wavefronts.max(site.figures.sectors);
    turns as f64 * each
}
