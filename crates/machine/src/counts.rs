//! What a block or a launch counted, in a form that can be added and multiplied.

use alloc::vec::Vec;

use hashbrown::HashMap;
use warplens_hardware::{BankCost, GlobalCost};
use warplens_model::{Caches, Level};

/// Round trips are counted in so many parts.
pub const ROUND_TRIP: u64 = 256;

#[derive(Clone, Default)]
pub struct Counts {
    /// By number in the tally. Those past the end are 0.
    pub sites: Vec<SiteCounts>,
    /// For each block of the kernel's IR.
    pub entries: Vec<Entries>,
    pub traffic: Traffic,
    /// The work that running all that is counted here would take.
    pub work: u64,
    /// Those that each block's bulk loads make one after another, summed.
    pub round_trips: u64,
    /// The atomic requests to each sector of global memory, by its address.
    pub atomic_sectors: HashMap<u64, u64>,
    /// The most of those, once a launch has ended.
    pub busiest_atomic_sector: u64,
}

#[derive(Clone, Copy, Default)]
pub struct SiteCounts {
    pub global: GlobalCost,
    pub banks: BankCost,
    /// The transactions that asked L1 or the texture cache, and those that it served.
    pub l1_lookups: u64,
    pub l1_hits: u64,
    pub stale_reads: u64,
}

/// How often warps began a block of the IR, and their lanes summed.
#[derive(Clone, Copy, Default)]
pub struct Entries {
    pub warps: u64,
    pub lanes: u64,
}

#[derive(Clone, Default)]
pub struct Traffic {
    pub caches: Caches,
    /// On CC 1.x: the bytes at each spell's busiest partition, and those at the mean partition.
    pub busiest_partition: u64,
    pub mean_partition: f64,
}

impl Traffic {
    /// Combines each figure with the same of `other`.
    pub fn zip(&mut self, other: &Self, each: impl Fn(u64, u64) -> u64) {
        let (own, others) = (&mut self.caches, &other.caches);
        let levels = [
            (&mut own.l1, others.l1),
            (&mut own.texture, others.texture),
            (&mut own.l2, others.l2),
        ];
        for (own, other) in levels {
            *own = Level {
                hits: each(own.hits, other.hits),
                misses: each(own.misses, other.misses),
                evictions: each(own.evictions, other.evictions),
                bytes_read: each(own.bytes_read, other.bytes_read),
                bytes_written: each(own.bytes_written, other.bytes_written),
            };
        }
        own.dram_bytes_read = each(own.dram_bytes_read, others.dram_bytes_read);
        own.dram_bytes_written = each(own.dram_bytes_written, others.dram_bytes_written);
    }

    pub fn add(&mut self, other: &Self, times: u64) {
        self.zip(other, |own, other| own + other * times);
        self.busiest_partition += other.busiest_partition * times;
        self.mean_partition += other.mean_partition * times as f64;
    }

    pub fn partition_imbalance(&self) -> Option<f64> {
        (self.mean_partition > 0.0).then(|| self.busiest_partition as f64 / self.mean_partition)
    }

    pub fn describe(&self) -> Caches {
        Caches { partition_imbalance: self.partition_imbalance(), ..self.caches.clone() }
    }
}

impl Counts {
    pub fn site(&self, number: usize) -> SiteCounts {
        self.sites.get(number).copied().unwrap_or_default()
    }

    /// Adds `times` copies of `other`, but for its atomics by sector.
    pub fn add(&mut self, other: &Self, times: u64) {
        self.sites.resize(self.sites.len().max(other.sites.len()), SiteCounts::default());
        for (own, other) in self.sites.iter_mut().zip(&other.sites) {
            own.global += other.global.times(times);
            own.banks += other.banks.times(times);
            own.l1_lookups += other.l1_lookups * times;
            own.l1_hits += other.l1_hits * times;
            own.stale_reads += other.stale_reads * times;
        }
        self.entries.resize(self.entries.len().max(other.entries.len()), Entries::default());
        for (own, other) in self.entries.iter_mut().zip(&other.entries) {
            own.warps += other.warps * times;
            own.lanes += other.lanes * times;
        }
        self.traffic.add(&other.traffic, times);
        self.work += other.work * times;
        self.round_trips += other.round_trips * times;
    }

    /// Divides every figure, to the nearest.
    pub fn divide(&mut self, divisor: u64) {
        let part = |figure: u64| (figure + divisor / 2) / divisor;
        for site in &mut self.sites {
            (site.global, site.banks) = (site.global.map(part), site.banks.map(part));
            (site.l1_lookups, site.l1_hits) = (part(site.l1_lookups), part(site.l1_hits));
        }
        for entries in &mut self.entries {
            *entries = Entries { warps: part(entries.warps), lanes: part(entries.lanes) };
        }
        self.traffic.zip(&Traffic::default(), |own, _| part(own));
        self.traffic.busiest_partition = part(self.traffic.busiest_partition);
        self.traffic.mean_partition /= divisor as f64;
        (self.work, self.round_trips) = (part(self.work), part(self.round_trips));
    }

    /// Stale reads are events, and are not multiplied. Nor is a site lost that only a block which
    /// stands for no other has met.
    pub fn keep_what_was_seen(&mut self, seen: &Self) {
        self.sites.resize(self.sites.len().max(seen.sites.len()), SiteCounts::default());
        for (own, seen) in self.sites.iter_mut().zip(&seen.sites) {
            if own.global.requests + own.banks.requests == 0 {
                *own = *seen;
            }
            own.stale_reads = seen.stale_reads;
        }
    }

    /// Makes `factor` times as many lookups in the first level miss.
    pub fn scale_l1_misses(&mut self, factor: f64) {
        let scaled = |figure: u64| libm::round(figure as f64 * factor) as u64;
        let hits = |hits: u64, lookups: u64| lookups.saturating_sub(scaled(lookups - hits));
        for site in &mut self.sites {
            site.l1_hits = hits(site.l1_hits, site.l1_lookups);
        }
        let caches = &mut self.traffic.caches;
        for level in [&mut caches.l1, &mut caches.texture] {
            let lookups = level.hits + level.misses;
            level.hits = hits(level.hits, lookups);
            level.misses = lookups - level.hits;
        }
        let sectors = caches.l2.bytes_read / warplens_hardware::SECTOR;
        caches.l2.bytes_read = warplens_hardware::SECTOR * scaled(sectors);
    }

    pub fn global_bytes(&self) -> u64 {
        self.sites.iter().map(|site| site.global.bytes_moved).sum()
    }

    /// Requests, transactions and wavefronts.
    pub fn headline(&self) -> [u64; 3] {
        self.sites.iter().fold([0; 3], |[requests, transactions, wavefronts], site| {
            [
                requests + site.global.requests + site.banks.requests,
                transactions + site.global.transactions,
                wavefronts + site.banks.wavefronts,
            ]
        })
    }
}
