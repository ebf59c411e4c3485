//! A request's part in a block that stands for others.

use warplens_hardware::LINE;
use warplens_model::{Op, Space};

use super::Request;
use crate::{address, memory::Route, observation::StreamKey, regularity::Room};

impl Request<'_> {
    /// `l2_bytes` is what it has just read from L2.
    #[cold]
    pub(super) fn observe(&mut self, l2_bytes: u64) {
        let Some(regularity) = &self.launch.course.regularity else { return };
        let movement = &regularity.accesses[self.position as usize];
        let (room, key) = (
            self.room_in_array(),
            StreamKey::new(
                self.binding.array,
                self.binding.route != Route::Below,
                movement,
                &self.resident.loops,
            ),
        );
        let (state, rank) =
            (&mut *self.state, self.launch.split_rank((self.resident.id / 32).into()).0);
        let Some(seen) = state.observation.as_mut().filter(|seen| seen.rank == rank) else {
            return;
        };
        let least = &mut seen.array_rooms[self.position as usize];
        *least = least.and(room);
        self.resident.loops.limit(&movement.drifts, room);
        if !matches!(self.binding.space, Space::Global | Space::Texture) {
            return;
        }
        let (reads, writes) = (self.access.op != Op::Store, self.access.op.writes(Space::Global));
        for writes in [reads.then_some(false), writes.then_some(true)].into_iter().flatten() {
            let stream = seen.streams.entry(StreamKey { writes, ..key.clone() }).or_default();
            stream.l2_bytes += if writes { 0 } else { l2_bytes * self.resident.warp.weight };
            for used in &self.pattern.lines {
                let address = self.origin.wrapping_add_signed(used.distance);
                // What the launch has just written comes back from L2.
                let line = state.lines.find(address).filter(|_| self.access.op == Op::Load);
                let dirty = line.map_or(0, |id| state.lines.get(id).dirty);
                stream.lines.push(((address / LINE) as i64, used.bytes & !dirty));
            }
        }
    }

    /// A request that is out of bounds already has been reported, and limits nothing.
    fn room_in_array(&self) -> Room {
        let (low, high) = self.binding.bounds;
        let start = i128::from(address::offset(self.origin));
        let first = start + i128::from(self.pattern.low);
        let last_first =
            i128::from(high) - i128::from(self.pattern.high) + i128::from(self.pattern.low);
        match (low.into()..=last_first).contains(&first) {
            true => Room::between(low.into(), first, last_first),
            false => Room::ENDLESS,
        }
    }
}
