//! The counts for each access in the source.

use alloc::{collections::BTreeSet, vec::Vec};

use hashbrown::HashMap;
use warplens_ir::SiteId;
use warplens_model::{Op, Request, Space};
use warplens_source::Span;

use crate::counts::{Entries, SiteCounts, Traffic};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteKey {
    pub span: Span,
    pub op: Op,
    pub space: Space,
    pub width: u8,
    pub array: u32,
    /// The first launch of its kernel.
    pub launch: u32,
    pub path: Path,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Path {
    /// A warp's request, unless it goes to another block's shared memory.
    Own,
    Cluster,
    /// A bulk copy. Its `requests` are copies, and its `bytes_requested` those of shared memory.
    CopyEngine,
}

#[derive(Clone)]
pub struct Site {
    pub key: SiteKey,
    pub object_size: u32,
    /// The sites of the IR that it stands for. Each call of a function has its own.
    pub origins: BTreeSet<SiteId>,
    pub merged: Vec<Span>,
    /// Whether it is a load through the read-only cache.
    pub is_read_only: bool,
    pub counts: SiteCounts,
    pub worst: Request,
    /// One more than the waste of `worst`.
    pub worst_score: u64,
}

/// Sites are numbered as they are first met. The counts are those since they were last taken.
#[derive(Clone, Default)]
pub struct Tally {
    pub sites: Vec<Site>,
    pub entries: Vec<Entries>,
    pub atomic_sectors: HashMap<u64, u64>,
    pub round_trips: u64,
    /// The machine's work when the counts were last taken.
    pub first_work: u64,
    /// What the turns that were carried forward would have added.
    pub carried_work: u64,
    pub carried_traffic: Traffic,
    /// The part of the work, carried or not, that only an estimate has.
    pub guard_work: u64,
    /// The step before each launch's first.
    starts: Vec<u32>,
    numbers: HashMap<SiteKey, u32>,
}

impl Tally {
    pub fn launch_at(&self, step: u32) -> usize {
        self.starts.partition_point(|&start| start < step).saturating_sub(1)
    }

    /// `blocks` is the number in the kernel's IR.
    pub fn start_launch(&mut self, step: u32, blocks: usize) {
        self.starts.push(step);
        self.entries = alloc::vec![Entries::default(); blocks];
    }

    pub fn reset_counts(&mut self, work: u64) {
        self.sites.iter_mut().for_each(|site| site.counts = SiteCounts::default());
        self.entries.fill(Entries::default());
        self.atomic_sectors = HashMap::new();
        (self.first_work, self.carried_work, self.guard_work) = (work, 0, 0);
        (self.carried_traffic, self.round_trips) = Default::default();
    }

    pub fn meet(&mut self, key: SiteKey, object_size: u32, merged: &[Span]) -> u32 {
        let number = *self.numbers.entry(key).or_insert(self.sites.len() as u32);
        if number as usize == self.sites.len() {
            self.sites.push(Site {
                key,
                object_size,
                origins: BTreeSet::new(),
                merged: Vec::new(),
                is_read_only: false,
                counts: SiteCounts::default(),
                worst: Request::default(),
                worst_score: 0,
            });
        }
        let known = &mut self.sites[number as usize].merged;
        for span in merged {
            if !known.contains(span) {
                known.push(*span);
            }
        }
        number
    }
}
