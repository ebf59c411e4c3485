//! The reads, or the writes, of one line that a later access could race with.
//!
//! They are first listed whole, which costs the same however many lanes they have. Only when a race
//! is possible, or the list is long, are they folded into a table with two records for each word.
//! The table splits into bytes on demand.

use alloc::{boxed::Box, vec, vec::Vec};

use warplens_ir::Scope;

use super::Check;
use crate::pattern::{Cell, LineUse, Run, byte_mask};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Traits(u8);

impl Traits {
    pub const NONE: Self = Self(0);
    pub const WRITE: Self = Self(1);
    pub const ATOMIC: Self = Self(2);
    pub const VOLATILE: Self = Self(4);
    /// A read of a flag.
    pub const POLLS: Self = Self(8);
    /// A write of the value that an unordered thread wrote too.
    pub const AGREED: Self = Self(16);

    /// An atomic or ordered access whose scope is its own block, or its cluster.
    pub const BLOCK_SCOPED: Self = Self(32);
    pub const CLUSTER_SCOPED: Self = Self(64);

    /// A store to an array of flags.
    pub const SETS_FLAG: Self = Self(128);

    /// The threads that it is meant to meet, unless it is a plain access.
    pub fn scope(self) -> Option<Scope> {
        match () {
            () if self.has(Self::BLOCK_SCOPED) => Some(Scope::Block),
            () if self.has(Self::CLUSTER_SCOPED) => Some(Scope::Cluster),
            () => self.has(Self::ATOMIC.or(Self::VOLATILE)).then_some(Scope::Device),
        }
    }

    /// Whether it has any of `other`.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn with(self, other: Self, on: bool) -> Self {
        Self(if on { self.0 | other.0 } else { self.0 & !other.0 })
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Record {
    /// 32 times the block's rank in its launch, plus the warp's number.
    pub warp: u32,
    pub lanes: u32,
    /// 0 in an empty record.
    pub step: u32,
    pub site: u32,
    pub traits: Traits,
}

impl Record {
    /// The farther apart two threads are, the more it takes to order them.
    fn distance(self, other: Self) -> u8 {
        match self.warp ^ other.warp {
            _ if self.step == 0 => 0,
            0 => u8::from(self.lanes != other.lanes),
            1..32 => 2,
            _ => 3,
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    bytes: [u64; 2],
    warp: u32,
    step: u32,
    site: u32,
    run: Run,
    traits: Traits,
    width: u8,
}

impl Entry {
    fn record(&self, lanes: u32) -> Record {
        Record { warp: self.warp, lanes, step: self.step, site: self.site, traits: self.traits }
    }
}

#[derive(Clone)]
struct Table {
    granule: u8,
    /// For each granule the latest access, and the earlier one that is farthest from it.
    records: Vec<[Record; 2]>,
}

#[derive(Clone, Default)]
pub struct History {
    list: Vec<Entry>,
    table: Option<Box<Table>>,
    /// Every byte that the list or the table covers.
    bytes: [u64; 2],
    latest: u32,
}

const TABLE_BYTES: u64 = 40;
const ENTRY_BYTES: u64 = 44;

fn halves(bytes: u128) -> [u64; 2] {
    [bytes as u64, (bytes >> 64) as u64]
}

fn meet(a: [u64; 2], b: [u64; 2]) -> bool {
    a[0] & b[0] | a[1] & b[1] != 0
}

impl History {
    #[inline(always)]
    pub fn overlaps(&self, used: &LineUse, horizon: u32) -> bool {
        self.latest > horizon && meet(self.bytes, halves(used.bytes))
    }

    /// Whether it can be seen from the list alone that nothing here races with the request.
    pub(super) fn is_plainly_before(
        &self,
        check: &Check,
        used: &LineUse,
        races: &dyn Fn(Record, u32) -> bool,
    ) -> bool {
        let before = |entry: &Entry| {
            let same_lanes = entry.warp == check.record.warp
                && entry.width == check.pattern.width
                && Some(entry.run) == used.run
                && entry.run.lanes.is_power_of_two();
            let all = entry.record(u32::MAX);
            same_lanes || !meet(entry.bytes, halves(used.bytes)) || !races(all, u32::MAX)
        };
        self.table.is_none() && self.list.iter().all(before)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, check: &Check, record: Record, used: &LineUse, bytes: &mut u64) {
        if self.latest <= check.horizon {
            self.list.clear();
            self.bytes = [0; 2];
            if let Some(table) = self.table.take() {
                *bytes -= table.records.len() as u64 * TABLE_BYTES;
            }
        }
        let (Record { warp, step, site, traits, .. }, width) = (record, check.pattern.width);
        let covered = halves(used.bytes);
        self.bytes = [self.bytes[0] | covered[0], self.bytes[1] | covered[1]];
        self.latest = step;
        let entry = |run, bytes| Entry { bytes, warp, step, site, run, traits, width };
        match (used.run, self.list.last_mut()) {
            (Some(run), Some(last))
                if last.warp == warp && (last.run, last.width) == (run, width) =>
            {
                *last = entry(run, covered);
            }
            (Some(run), _) => self.push(entry(run, covered), check.listed, bytes),
            (None, _) => {
                self.add_cells(check, entry(Run::of(Cell::default()), covered), used, bytes)
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry, listed: usize, bytes: &mut u64) {
        if self.list.len() == self.list.capacity() {
            self.make_room(listed, bytes);
        }
        self.list.push(entry);
    }

    #[inline(never)]
    fn make_room(&mut self, listed: usize, bytes: &mut u64) {
        if self.list.len() >= listed {
            return self.fold(4, bytes);
        }
        let more = (3 * self.list.len()).max(1);
        *bytes += ENTRY_BYTES * more as u64;
        self.list.reserve_exact(more);
    }

    #[inline(never)]
    fn add_cells(&mut self, check: &Check, like: Entry, used: &LineUse, bytes: &mut u64) {
        for &cell in check.pattern.cells(used) {
            let covered = halves(byte_mask(cell.offset, like.width));
            self.push(Entry { run: Run::of(cell), bytes: covered, ..like }, check.listed, bytes);
        }
    }

    /// Moves the list into the table, which is made fine enough for accesses of `width`.
    pub fn fold(&mut self, width: u8, bytes: &mut u64) {
        let granule = self.list.iter().fold(width.min(4), |least, entry| least.min(entry.width));
        let table = self.table.get_or_insert_with(|| {
            *bytes += 32 * TABLE_BYTES;
            Box::new(Table { granule: 4, records: vec![Default::default(); 32] })
        });
        while table.granule > granule {
            *bytes += table.records.len() as u64 * TABLE_BYTES;
            table.records = table.records.iter().flat_map(|&pair| [pair; 2]).collect();
            table.granule /= 2;
        }
        for entry in self.list.drain(..) {
            for cell in entry.run.cells() {
                let new = entry.record(cell.lanes);
                let granules = table.granules(cell.offset, entry.width);
                for [latest, other] in &mut table.records[granules] {
                    if latest.distance(new) >= other.distance(new).max(1) {
                        *other = *latest;
                    }
                    *latest = new;
                }
            }
        }
    }

    /// What the table has for some bytes, the latest first.
    pub fn at(&self, offset: u8, width: u8) -> impl Iterator<Item = Record> {
        let records =
            self.table.as_ref().map(|table| &table.records[table.granules(offset, width)]);
        records.unwrap_or_default().as_flattened().iter().copied().filter(|record| record.step != 0)
    }
}

impl Table {
    fn granules(&self, offset: u8, width: u8) -> core::ops::Range<usize> {
        let shift = self.granule.trailing_zeros();
        usize::from(offset) >> shift..((usize::from(offset) + usize::from(width) - 1) >> shift) + 1
    }
}
