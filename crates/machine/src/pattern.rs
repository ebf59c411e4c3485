//! The shape of a request, apart from where it lies. Uniform and affine addresses repeat their
//! shapes, so the cost and the layout in lines are worked out once and looked up after that.

use alloc::{boxed::Box, vec, vec::Vec};

use warplens_hardware::{BankCost, GlobalCost, Gpu, LINE, Path, Request, SharedOp, lanes};

use crate::{
    bytecode::Row,
    warp::rows::{each, same},
};

/// No rule looks at more of an address than its remainder by this.
const PERIOD: u64 = 256;
const REMEMBERED: usize = 1024;

/// The rule that prices a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pricing {
    Global(Path),
    Shared(SharedOp),
    Constant,
    Local,
}

/// With its steps, which are signed and 0 for inactive lanes, it gives a request's shape: lane `l`
/// is at `first + steps[l] * scale`.
#[derive(Clone, Copy, PartialEq)]
pub struct Key {
    pub scale: u64,
    pub active: u32,
    pub width: u8,
    pub pricing: Pricing,
}

#[derive(Clone, Default)]
pub struct Pattern {
    pub active: u32,
    pub width: u8,
    /// Each lane's distance from the request's origin; 0 if it is inactive.
    pub distances: [i64; 32],
    /// Their low halves.
    pub offsets: Row,
    /// The lowest byte, and one past the highest.
    pub low: i64,
    pub high: i64,
    pub misaligned: u32,
    pub quads: Quads,
    pub global: GlobalCost,
    pub banks: BankCost,
    pub lines: Vec<LineUse>,
    cells: Vec<Cell>,
}

/// How each aligned four lanes lie, if all fours lie alike and each is wholly active or inactive.
/// Such words are moved four at a time.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Quads {
    Same,
    Consecutive,
    #[default]
    Mixed,
}

/// The part of a request that falls in one 128-byte line.
#[derive(Clone, Copy, Default)]
pub struct LineUse {
    pub distance: i64,
    pub lanes: u32,
    /// A bit for each byte.
    pub bytes: u128,
    /// A bit for each sector.
    pub sectors: u8,
    pub transactions: u8,
    pub bytes_moved: u16,
    /// Its cells in closed form, if they have one.
    pub run: Option<Run>,
    cells: [u8; 2],
}

impl LineUse {
    /// Some bytes of a line that the copy engine moves, in whole sectors.
    pub fn of_bytes(bytes: u128) -> Self {
        let sectors = sectors_touched(bytes);
        let transactions = sectors.count_ones() as u8;
        Self {
            bytes,
            sectors,
            transactions,
            bytes_moved: 32 * u16::from(transactions),
            ..Self::default()
        }
    }
}

/// One address in a line, and the lanes that use it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cell {
    pub offset: u8,
    pub lanes: u32,
}

/// Cells at equal distances, each with the lanes of the one before shifted alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Run {
    pub lanes: u32,
    offset: u8,
    count: u8,
    byte_step: u8,
    lane_shift: u8,
}

impl Run {
    pub fn of(cell: Cell) -> Self {
        Self { lanes: cell.lanes, offset: cell.offset, count: 1, byte_step: 0, lane_shift: 0 }
    }

    fn through(cells: &[Cell]) -> Option<Self> {
        let mut run = Self { count: cells.len() as u8, ..Self::of(cells[0]) };
        if let [first, second, ..] = cells {
            run.byte_step = second.offset.wrapping_sub(first.offset);
            run.lane_shift = (second.lanes.trailing_zeros() - first.lanes.trailing_zeros()) as u8;
        }
        run.cells().eq(cells.iter().copied()).then_some(run)
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.count).map(move |n| Cell {
            offset: self.offset.wrapping_add(n.wrapping_mul(self.byte_step)),
            lanes: self.lanes.unbounded_shl(u32::from(n) * u32::from(self.lane_shift)),
        })
    }
}

/// A bit for each of `width` bytes from `offset`.
#[inline]
pub fn byte_mask(offset: u8, width: u8) -> u128 {
    u128::from((1u32 << width) - 1) << (offset % 128)
}

/// The sectors in which any of `bytes` lie.
pub fn sectors_touched(bytes: u128) -> u8 {
    (0..4).fold(0, |sectors, n| sectors | u8::from((bytes >> (32 * n)) as u32 != 0) << n)
}

/// The sectors that `bytes` cover.
pub fn sectors_covered(bytes: u128) -> u8 {
    !sectors_touched(!bytes) & 0xf
}

impl Pattern {
    pub fn cells(&self, line: &LineUse) -> &[Cell] {
        &self.cells[line.cells[0].into()..line.cells[1].into()]
    }

    /// The bytes from `origin` that each lane is at.
    pub fn addresses(&self, origin: u64) -> [u64; 32] {
        self.distances.map(|distance| origin.wrapping_add_signed(distance))
    }

    fn build(&mut self, gpu: &Gpu, request: &Request, origin: u64, pricing: Pricing) {
        (self.active, self.width) = (request.active, request.width);
        (self.low, self.high, self.misaligned) = (i64::MAX, i64::MIN, 0);
        self.distances = [0; 32];
        self.lines.clear();
        self.cells.clear();
        let mut line_of = [0u8; 32];
        let mut slots = [u8::MAX; 128];
        for lane in lanes(request.active) {
            let distance = request.addresses[lane].wrapping_sub(origin) as i64;
            self.distances[lane] = distance;
            self.low = self.low.min(distance);
            self.high = self.high.max(distance.saturating_add(request.width.into()));
            self.misaligned |= u32::from(distance as u8 & (request.width - 1) != 0) << lane;
            line_of[lane] = self.line_at(distance & -(LINE as i64), &mut slots);
            self.lines[usize::from(line_of[lane])].lanes |= 1 << lane;
        }
        self.offsets = each(|lane| self.distances[lane] as u32);
        if self.misaligned == 0 {
            self.find_cells();
            self.quads = self.classify(pricing, &line_of);
            self.price(gpu, request, pricing, &line_of);
        }
    }

    /// The position of a line, which is added if it is new. `slots` is a hash table of positions.
    fn line_at(&mut self, distance: i64, slots: &mut [u8; 128]) -> u8 {
        let mut slot = ((distance as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57) as usize;
        loop {
            match self.lines.get(usize::from(slots[slot])) {
                Some(line) if line.distance == distance => return slots[slot],
                Some(_) => slot = (slot + 1) % slots.len(),
                None => {
                    slots[slot] = self.lines.len() as u8;
                    self.lines.push(LineUse { distance, ..LineUse::default() });
                    return slots[slot];
                }
            }
        }
    }

    fn classify(&self, pricing: Pricing, line_of: &[u8; 32]) -> Quads {
        let by_line = !matches!(pricing, Pricing::Shared(_));
        let all = |step: i64| {
            (0..32).step_by(4).all(|first| match self.active >> first & 0xf {
                0 => true,
                0xf => (first..first + 4).all(|lane| {
                    self.distances[lane] == self.distances[first] + step * (lane % 4) as i64
                        && (!by_line || line_of[lane] == line_of[first])
                }),
                _ => false,
            })
        };
        match self.width {
            4 if all(4) => Quads::Consecutive,
            4 if all(0) => Quads::Same,
            _ => Quads::Mixed,
        }
    }

    fn find_cells(&mut self) {
        let mut cell_at = [0u8; 128];
        for line in &mut self.lines {
            let first = self.cells.len();
            for lane in lanes(line.lanes) {
                let offset = self.offsets[lane] as u8 % 128;
                if line.bytes >> offset & 1 == 0 {
                    line.bytes |= byte_mask(offset, self.width);
                    line.sectors |= 1 << (offset / 32);
                    cell_at[usize::from(offset)] = self.cells.len() as u8;
                    self.cells.push(Cell { offset, lanes: 0 });
                }
                self.cells[usize::from(cell_at[usize::from(offset)])].lanes |= 1 << lane;
            }
            line.cells = [first as u8, self.cells.len() as u8];
            line.run = Run::through(&self.cells[first..]);
        }
    }

    fn price(&mut self, gpu: &Gpu, request: &Request, pricing: Pricing, line_of: &[u8; 32]) {
        (self.global, self.banks) = Default::default();
        match pricing {
            Pricing::Shared(op) => self.banks = gpu.bank_cost(request, op),
            Pricing::Constant => self.banks = gpu.constant_cost(request),
            Pricing::Global(path) => {
                let coalesced = gpu.coalesce(request, path);
                self.global = coalesced.cost;
                for transaction in coalesced.transactions() {
                    let lane = transaction.lanes.trailing_zeros() as usize;
                    let line = &mut self.lines[usize::from(line_of[lane % 32])];
                    line.transactions += 1;
                    line.bytes_moved += transaction.bytes as u16;
                }
            }
            Pricing::Local => self.global = gpu.local_cost(request, Path::CachedLoad),
        }
    }
}

/// Where the distances of a request are measured from, given its first active lane's address.
#[inline]
pub fn origin(first: u64) -> u64 {
    first & !(PERIOD - 1)
}

#[derive(Clone)]
struct Remembered {
    steps: Row,
    key: Key,
    phase: u8,
    pattern: Pattern,
}

#[derive(Clone)]
pub struct Patterns {
    remembered: Vec<Option<Box<Remembered>>>,
    scattered: Pattern,
}

impl Default for Patterns {
    fn default() -> Self {
        Self { remembered: vec![None; REMEMBERED], scattered: Pattern::default() }
    }
}

impl Patterns {
    /// `salt` keeps requests of different kinds from pushing each other out.
    #[inline(always)]
    pub fn of_steps(
        &mut self,
        gpu: &Gpu,
        steps: &Row,
        key: Key,
        first: u64,
        salt: u32,
    ) -> &Pattern {
        let phase = (first % PERIOD) as u8;
        let sample = |lane: usize| steps[lane].rotate_left(lane as u32);
        let shape = sample(1) ^ sample(6) ^ sample(19) ^ sample(28) ^ sample(31) ^ key.active;
        let mixed = u64::from(shape) << 32 | u64::from(salt << 8 | u32::from(phase));
        let hash = (mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        let slot = &mut self.remembered[hash as usize % REMEMBERED];
        let is_it =
            |held: &Remembered| held.phase == phase && held.key == key && same(&held.steps, steps);
        if !slot.as_deref().is_some_and(is_it) {
            Remembered::replace(slot, gpu, steps, key, first);
        }
        slot.as_ref().map_or(&self.scattered, |held| &held.pattern)
    }

    /// For addresses that lie too far apart for a [`Key`].
    #[cold]
    pub fn of_request(
        &mut self,
        gpu: &Gpu,
        request: &Request,
        first: u64,
        pricing: Pricing,
    ) -> &Pattern {
        self.scattered.build(gpu, request, origin(first), pricing);
        &self.scattered
    }
}

impl Remembered {
    #[cold]
    fn replace(slot: &mut Option<Box<Self>>, gpu: &Gpu, steps: &Row, key: Key, first: u64) {
        let phase = (first % PERIOD) as u8;
        let new = || Box::new(Self { steps: *steps, key, phase, pattern: Pattern::default() });
        let held = slot.get_or_insert_with(new);
        (held.steps, held.key, held.phase) = (*steps, key, phase);
        let mut request = Request { addresses: [first; 32], active: key.active, width: key.width };
        for (address, &step) in request.addresses.iter_mut().zip(steps) {
            *address = first.wrapping_add((step as i32 as u64).wrapping_mul(key.scale));
        }
        held.pattern.build(gpu, &request, origin(first), key.pricing);
    }
}
