//! The data of bulk copies, and its arrival.

use alloc::{rc::Rc, vec::Vec};

use warplens_hardware::LINE;
use warplens_ir::{Atomic, Scalar};

use super::Spot;
use crate::{
    limits::cost, machine::Machine, memory::LineId, request::combined, scalar, workload::Launch,
};

/// The copy engine moves 16 bytes at a time.
pub const CHUNK: u32 = 16;
pub type Words = [u32; 4];
pub type Reduction = Option<(Atomic, Scalar)>;

/// A copy on its way to shared memory.
#[derive(Clone)]
pub struct Parcel {
    pub step: u32,
    /// Of a load from global memory, the number of its round trip.
    pub depth: u32,
    pub bytes: u32,
    pub reduction: Reduction,
    pub contents: Contents,
}

#[derive(Clone)]
pub enum Contents {
    /// Each chunk with its offset. The last may be short.
    Read(Rc<[(u32, Words)]>),
    /// Shared memory is read only when the copy lands, at this offset.
    Unread { from: Spot, to: u32 },
}

/// A copy on its way to global memory. Shared memory is read only when it lands.
#[derive(Clone)]
pub struct Shipment {
    pub step: u32,
    pub reduction: Reduction,
    /// Whether a reduction takes subnormal floats for zeros.
    pub flushes: bool,
    pub pieces: Vec<Piece>,
    /// The linear index of the block that sends it.
    pub block: u64,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub from: u32,
    pub line: LineId,
    pub offset: u8,
}

/// The chunk at an offset. What lies past the end is 0.
pub fn chunk_at(words: &[u32], offset: u32) -> Words {
    core::array::from_fn(|word| words.get(offset as usize / 4 + word).copied().unwrap_or(0))
}

fn put(words: &mut [u32], offset: u32, chunk: &Words, bytes: u32, reduction: Reduction) {
    let first = offset as usize / 4;
    if let (Some(whole), None, CHUNK) = (words.get_mut(first..first + 4), reduction, bytes) {
        return whole.copy_from_slice(chunk);
    }
    let size = reduction.map_or(1, |(_, scalar)| scalar.size());
    for at in (0..bytes).step_by(size as usize) {
        let mut value = scalar::read(chunk, at as usize, size);
        if let Some((op, scalar)) = reduction {
            value = combined(op, scalar, scalar::read(words, (offset + at) as usize, size), value);
        }
        scalar::write(words, (offset + at).into(), size, value);
    }
}

fn flush_to_zero(bits: &mut u32) {
    if f32::from_bits(*bits).is_subnormal() {
        *bits &= 1 << 31;
    }
}

impl Parcel {
    pub fn held_bytes(&self) -> u64 {
        cost::CHUNK_BYTES * u64::from(self.bytes.div_ceil(CHUNK))
    }
}

impl Machine {
    /// Lands the oldest copy that completes on a barrier. Gives whether there was one.
    pub(super) fn land_next(&mut self, spot: Spot) -> bool {
        let Some(parcel) = self.barrier_at(spot).flying.pop_front() else { return false };
        let chunks = match parcel.contents {
            Contents::Read(ref chunks) => chunks.clone(),
            Contents::Unread { from, to } => {
                let (source, offsets) =
                    (&self.blocks[from.place].shared, (0..parcel.bytes).step_by(CHUNK as usize));
                offsets.map(|at| (to + at, chunk_at(source, from.offset + at))).collect()
            }
        };
        let (block, width) = (&mut self.blocks[spot.place], parcel.bytes.min(CHUNK));
        for (offset, chunk) in chunks.iter() {
            put(&mut block.shared, *offset, chunk, width, parcel.reduction);
        }
        if let Some(barrier) = block.units.barriers.get_mut(&spot.offset) {
            barrier.receive(&parcel, &mut self.state);
        }
        self.state.bytes = self.state.bytes.saturating_sub(parcel.held_bytes());
        self.state.changes += 1;
        true
    }

    pub(super) fn land_shipment(&mut self, place: usize, shipment: &Shipment) {
        let (shared, state) = (&self.blocks[place].shared, &mut self.state);
        for pieces in shipment.pieces.chunk_by(|a, b| a.line == b.line) {
            let (id, mask) = (pieces[0].line, |it: &Piece| byte_range(it.offset.into(), CHUNK));
            let (line, bytes) =
                (state.lines.get_mut(id), pieces.iter().map(mask).fold(0, |a, b| a | b));
            if let Some(watch) = &mut state.watch {
                watch.see_write(id, line, bytes, shipment.block);
            }
            line.written |= bytes;
            for piece in pieces {
                let (mut chunk, first) =
                    (chunk_at(shared, piece.from), usize::from(piece.offset) / 4);
                let flushes = shipment.flushes && shipment.reduction.is_some();
                let flush = |words: &mut [u32]| {
                    words.iter_mut().filter(|_| flushes).for_each(flush_to_zero)
                };
                flush(&mut chunk);
                flush(&mut line.data[first..first + 4]);
                put(&mut line.data, piece.offset.into(), &chunk, CHUNK, shipment.reduction);
                flush(&mut line.data[first..first + 4]);
            }
        }
        state.bytes = state.bytes.saturating_sub(cost::CHUNK_BYTES * shipment.pieces.len() as u64);
        state.changes += 1;
    }

    /// Lands what is on its way to a block's shared memory, or from there to global memory.
    pub(super) fn land_all_of(&mut self, launch: &Launch, place: usize) {
        let offsets: Vec<u32> = self.blocks[place].units.barriers.keys().copied().collect();
        for offset in offsets {
            while self.land_next(Spot { place, offset }) {}
        }
        for slot in launch.slots(place) {
            for queue in 0..self.warps[slot].units.stores.len() {
                self.land_stores(slot, queue, u32::MAX);
            }
        }
    }

    /// Gives whether anything was in flight.
    pub(super) fn land_everything(&mut self) -> bool {
        let (workload, changes) = (self.workload.clone(), self.state.changes);
        let launch = &workload.launches[self.state.launch];
        (0..self.blocks.len()).for_each(|place| self.land_all_of(launch, place));
        self.state.changes != changes
    }

    /// Whether a copy has yet to read from a block for another of its cluster.
    pub(super) fn is_sending(&self, launch: &Launch, place: usize) -> bool {
        let barriers = self.blocks[launch.cluster_places(place)]
            .iter()
            .flat_map(|it| it.units.barriers.values());
        let mut parcels = barriers.flat_map(|barrier| &barrier.flying);
        parcels
            .any(|it| matches!(it.contents, Contents::Unread { from, .. } if from.place == place))
    }
}

/// A bit for each of up to 16 bytes at an offset, in the line that they are in.
pub fn byte_range(offset: u64, bytes: u32) -> u128 {
    ((1 << bytes) - 1) << (offset % LINE)
}
