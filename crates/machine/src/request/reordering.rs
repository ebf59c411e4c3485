//! A request under the weak schedule. It is served and priced as any other, and then each lane's value
//! is settled again by what the memory model allows at its location.

use alloc::boxed::Box;

use smallvec::SmallVec;
use warplens_hardware::{LINE, MemoryModel, lanes};
use warplens_ir::Scope;
use warplens_model::{DeedKind, Op, Space};
use warplens_source::Diagnostic;

use super::{Request, atomic};
use crate::{
    address,
    limits::cost,
    memory::{
        Route,
        transfer::{Data, Places},
    },
    pattern::Quads,
    races::{Record, Viewpoint},
    scalar,
    weak::{Event, Location, Logged, Placing, Target, Thread, Waiting, Weak},
};

/// What is kept from before a request is served.
pub struct Followed {
    weak: Box<Weak>,
    lanes: u32,
    operands: Data,
}

fn value_of(data: &Data, lane: usize, width: u8) -> u128 {
    let all = data.iter().rev().fold(0, |value, row| value << 32 | u128::from(row[lane]));
    all & u128::MAX >> (128 - 8 * width)
}

fn words_of(value: u128) -> [u32; 4] {
    [0, 32, 64, 96].map(|shift| (value >> shift) as u32)
}

impl Request<'_> {
    pub(super) fn thread(&self, lane: usize) -> Thread {
        Thread { warp: self.resident.id, lane }
    }

    /// The words that hold a lane's bytes, and the offset of those.
    fn memory(&mut self, lane: usize) -> Result<(&mut [u32], usize), Diagnostic> {
        let address = self.address(lane);
        if self.binding.space == Space::Shared {
            return Ok((&mut self.block.shared, address as u32 as usize));
        }
        let known = self.state.lines.len();
        let line = self.state.lines.touch(self.workload, address & !(LINE - 1))?;
        self.state.bytes += cost::LINE_BYTES * (self.state.lines.len() - known) as u64;
        Ok((&mut self.state.lines.get_mut(line).data, (address % LINE) as usize))
    }

    fn peek(&mut self, lane: usize) -> Result<u128, Diagnostic> {
        let width = self.access.width;
        self.memory(lane).map(|(words, start)| scalar::read_wide(words, start, width))
    }

    fn poke(&mut self, lane: usize, value: u128) -> Result<(), Diagnostic> {
        let width = self.access.width;
        let (words, start) = self.memory(lane)?;
        let old = scalar::read_wide(words, start, width);
        scalar::write_wide(words, start, width, value);
        self.state.changes += u64::from(old != value);
        Ok(())
    }

    /// Makes sure that each location which is followed agrees with memory.
    #[cold]
    pub(super) fn begin_reordering(&mut self) -> Result<Option<Box<Followed>>, Diagnostic> {
        let Some(mut weak) = self.state.weak.take() else { return Ok(None) };
        let (mut followed, width) = (0, self.access.width);
        let drained = match self.binding.space {
            Space::Shared => self.block.horizon,
            _ => self.state.horizon,
        };
        for lane in lanes(self.pattern.active) {
            let name = self.flag_at(self.address(lane));
            if !weak.follows(self.launch, name, self.access.strong_scope().is_some()) {
                continue;
            }
            followed |= 1 << lane;
            let value = self.peek(lane)?;
            match weak.locations.get(&name).filter(|known| known.since > drained) {
                Some(known) if (known.width, known.current().value) == (width, value) => continue,
                // An access of another width, or a copy, has been here. What it left has arrived.
                Some(_) => weak.choices.is_partial = true,
                None => {}
            }
            let (message, landings) =
                (self.state.flags.get(name).cloned(), weak.log.add_location());
            let location = Location::new(width, self.state.step, value, message, landings);
            if weak.locations.insert(name, location).is_none() {
                self.state.bytes += cost::LOCATION_BYTES;
            }
        }
        Ok(Some(Box::new(Followed { weak, lanes: followed, operands: *self.data })))
    }

    #[cold]
    pub(super) fn reorder(&mut self, followed: Box<Followed>) -> Result<(), Diagnostic> {
        let Followed { mut weak, lanes: those, operands } = *followed;
        for lane in lanes(those) {
            let name = self.flag_at(self.address(lane));
            let Some(mut location) = weak.locations.remove(&name) else { continue };
            self.state.work += location.cost();
            if location.events.len() == weak.window() {
                location.forget_the_past();
                weak.choices.is_partial = true;
            }
            self.take_effect(&mut weak, &mut location, lane, &operands);
            self.leave_at_flag(name, location.current().message.clone());
            self.poke(lane, location.current().value)?;
            weak.locations.insert(name, location);
        }
        self.state.weak = Some(weak);
        self.end_synchronising();
        Ok(())
    }

    /// Whether the lane is going round a loop that tests this location. It is given the latest value,
    /// since every store arrives in the end.
    pub(super) fn is_spinning(&self, location: &Location, lane: usize) -> bool {
        let mut own = location.events[1..].iter().filter(|it| it.thread == self.thread(lane));
        self.access.polls && own.next_back().is_some_and(|it| it.position == self.position)
    }

    fn take_effect(
        &mut self,
        weak: &mut Weak,
        location: &mut Location,
        lane: usize,
        operands: &Data,
    ) {
        let (thread, name) = (self.thread(lane), self.flag_at(self.address(lane)));
        let mut event = self.event(location, lane);
        let wait = weak.wait_of(thread).map(|at| weak.waits.remove(at));
        let since = wait.filter(|it| it.state == Waiting::Answered).map(|it| it.since);
        let is_late =
            weak.late.iter().any(|it| (it.thread, it.position) == (thread, self.position));
        let is_spinning = self.is_spinning(location, lane);
        let placing = match () {
            () if is_late => Placing { source: None, ..location.plain_placing(&event) },
            () if is_spinning => location.plain_placing(&event),
            () => weak.choose_placing(self.workload, location, &event, since, &mut self.state.work),
        };

        let source = placing.source.map(|at| location.events[at].clone());
        let read = source.as_ref().map(|it| it.value);
        let mut written = event.writes.then(|| self.value_to_write(lane, operands, read));
        if let Some(read) = read {
            self.data.iter_mut().zip(words_of(read)).for_each(|(row, word)| row[lane] = word);
        }
        if let Some(used) = self.flag_use(1 << lane).filter(|_| !is_late) {
            event.message = self.exchange(used, source.as_ref().and_then(|it| it.message.clone()));
            if used.semantics.order.acquires() {
                event.before = self.event(location, lane).before;
            }
        }
        // An old value is no proof that a loop is stuck.
        self.state.changes += u64::from(placing.source.is_some_and(|at| at != location.current));
        if is_spinning && written.is_none_or(|new| Some(new) == read) {
            // A turn of a spin-wait leaves nothing behind, unless it has seen something new.
            let has_seen = |it: &Event| it.thread == thread && it.source == placing.source;
            if location.current().thread == thread || location.events.iter().any(has_seen) {
                return;
            }
            (event.writes, written) = (false, None);
        }

        for load in weak.late.iter_mut().filter(|it| it.thread == thread) {
            if self.launch.kernel.program.accesses[load.position as usize].is_stored_by(self.access)
            {
                load.notes.push((name, event.step));
            }
        }
        event.value = written.unwrap_or_default();
        let source = source.and_then(|it| it.deed);
        event.deed = weak.log.add(Logged { read, written, source, ..self.deed(location, lane) });
        let (deed, new) = (event.deed, location.events.len());
        location.place(event, placing);
        if written.is_some() {
            let later = location.events.iter().filter(|it| it.follows >> new & 1 != 0);
            let stays = (location.current != new).then(|| location.current());
            let precedes: SmallVec<[u32; 4]> =
                later.chain(stays).filter_map(|it| it.deed).collect();
            deed.into_iter().for_each(|deed| weak.log.land(location.landings, deed, &precedes));
            self.state.changes += u64::from(weak.announce(name, thread));
        }
    }

    fn value_to_write(&self, lane: usize, operands: &Data, old: Option<u128>) -> u128 {
        let width = self.access.width;
        let (Some(operation), Some(old)) = (self.access.atomic, old) else {
            return value_of(operands, lane, width);
        };
        let (mut words, mut data) = (words_of(old), *operands);
        let places =
            Places { offsets: &[0; 32], bias: 0, lanes: 1 << lane, width, quads: Quads::Mixed };
        atomic::apply(operation, &mut words, places, &mut data);
        scalar::read_wide(&words, 0, width)
    }

    /// The lane's access, and how it stands to the location's earlier ones.
    fn event(&self, location: &Location, lane: usize) -> Event {
        let (thread, seat, order) = (self.thread(lane), self.seat(), &self.resident.order);
        let (model, is_load) =
            (self.workload.gpu.device.memory_model(), self.access.op == Op::Load);
        // Older cards keep every location coherent, however it is accessed.
        let scope = if model == MemoryModel::Ptx {
            self.access.strong_scope()
        } else {
            Some(Scope::Device)
        };
        let is_strong_with = |other: &Event| {
            let common = scope.zip(other.scope).map(|(a, b)| a.min(b));
            other.thread == thread
                || common.is_some_and(|it| seat.distance(other.thread.warp) <= it)
        };
        let is_passed = |other: &Event| match model {
            MemoryModel::Relaxed { loads_of_one_address_pass, l1_ignores_fences } if is_load => {
                let is_unfenced_load = other.thread.warp == thread.warp
                    && !other.writes
                    && other.step > order.last_fence;
                let is_hidden = matches!(self.binding.route, Route::L1 { .. })
                    && (!other.writes || seat.distance(other.thread.warp) > Scope::Block);
                loads_of_one_address_pass && is_unfenced_load || l1_ignores_fences && is_hidden
            }
            _ => false,
        };
        let is_before = |other: &Event| {
            let Event { thread: Thread { warp, lane: theirs }, step, .. } = *other;
            let record = Record { warp, lanes: 1 << theirs, step, ..Record::default() };
            let is_in_step = seat.lockstep && warp == thread.warp;
            (is_in_step || Viewpoint { seat, order }.comes_after(record, 1 << lane))
                && !is_passed(other)
        };
        Event {
            thread,
            step: self.state.step,
            position: self.position,
            scope,
            reads: self.access.op != Op::Store,
            writes: !is_load,
            before: location.those(is_before) | 1,
            strong_with: location.those(is_strong_with),
            ..Event::default()
        }
    }

    fn deed(&self, location: &Location, lane: usize) -> Logged {
        let (array, offset) = (self.binding.array, address::offset(self.address(lane)));
        Logged {
            kind: match self.access.op {
                Op::Store => DeedKind::Store,
                Op::Atomic => DeedKind::Atomic,
                _ => DeedKind::Load,
            },
            launch: self.state.launch,
            thread: self.thread(lane),
            step: self.state.step,
            barrier: self.seat().barrier,
            meeting: self.resident.order.last_meeting(lane),
            span: self.span(),
            semantics: self.access.semantics,
            is_volatile: self.access.is_volatile(),
            target: Some(Target {
                array,
                offset,
                width: location.width,
                landings: location.landings,
            }),
            read: None,
            written: None,
            source: None,
        }
    }
}
