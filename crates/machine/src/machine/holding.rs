//! Under the weak schedule without a seed: holds threads back that wait for a write or for a fence, and
//! answers late loads.

use alloc::vec::Vec;

use warplens_hardware::{LINE, lanes};
use warplens_ir::{Op, Order};
use warplens_source::Diagnostic;

use super::{End, Machine};
use crate::{
    limits, scalar,
    warp::Stop,
    weak::{FENCES, LateLoad, Thread, Wait, Waiting, Weak},
    workload::{Launch, Workload},
};

impl Machine {
    /// Whether any lane is to do now what the warp has stopped for. The others will come to it again.
    #[cold]
    pub(super) fn lets_through(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
        stop: &Stop,
    ) -> Result<bool, Diagnostic> {
        let Some(weak) = self.state.weak.as_deref().filter(|it| !it.choices.are_random()) else {
            return Ok(true);
        };
        // A loop that counts its turns never sleeps, so the machine would never stall.
        let held = weak.waits.iter().filter(|it| it.state == Waiting::Still).map(|it| it.since);
        let longest = held.chain(weak.late.iter().map(|it| it.since)).min();
        if longest.is_some_and(|since| self.state.step.saturating_sub(since) > limits::WAITED_STEPS)
        {
            self.end_vain_wait();
        }
        let waiting = match *stop {
            Stop::Access(at) => self.lanes_that_wait(workload, launch, slot, at)?,
            Stop::Effect(at) => match launch.kernel.program.operations[at as usize].op {
                Op::Fence(it) if it.order == Order::Sequential => {
                    self.lanes_before_fence(workload, slot)
                }
                _ => 0,
            },
            _ => 0,
        };
        let resident = &mut self.warps[slot];
        let going = resident.warp.paths.active & !waiting;
        if waiting != 0 {
            resident.spins.catch_up(self.state.changes);
            if !workload.gpu.device.independent_threads() {
                resident.warp.paths.pc -= 1;
                self.scheduler.sleep();
                return Ok(false);
            }
            resident.warp.paths.hold_back(waiting);
        }
        if let (Stop::Access(at), Some(weak)) = (stop, &mut self.state.weak) {
            for load in weak.late.iter_mut().filter(|it| (it.slot, it.last_passed) == (slot, *at)) {
                if going >> load.thread.lane & 1 != 0 {
                    load.is_due = true;
                    self.scheduler.pass();
                }
            }
        }
        Ok(waiting == 0 || going != 0)
    }

    /// A `fence.sc` may let another go first, which is how their order is chosen.
    fn lanes_before_fence(&mut self, workload: &Workload, slot: usize) -> u32 {
        let (resident, since) = (&self.warps[slot], self.state.step + 1);
        let (Some(weak), active) = (&mut self.state.weak, resident.warp.paths.active) else {
            return 0;
        };
        let thread = Thread { warp: resident.id, lane: active.trailing_zeros() as usize };
        let waits = match weak.wait_of(thread).map(|at| weak.waits[at].state) {
            Some(Waiting::Still) => return active,
            Some(Waiting::InVain) => false,
            _ => weak.choices.take(workload, 2, Some(weak.writes.rivals(FENCES, thread))) != 0,
        };
        weak.waits.retain(|it| it.thread.warp != thread.warp || active >> it.thread.lane & 1 == 0);
        if !waits {
            return 0;
        }
        for lane in lanes(active) {
            let thread = Thread { lane, ..thread };
            weak.begin_wait(Wait { thread, location: FENCES, since, state: Waiting::Still });
        }
        active
    }

    /// Gives up on the waits for writes that do not come, and says whether there were any.
    pub(super) fn end_vain_wait(&mut self) -> bool {
        let Some(weak) = &mut self.state.weak else { return false };
        match weak.waits.iter_mut().find(|it| it.state == Waiting::Still) {
            Some(wait) => wait.state = Waiting::InVain,
            None if weak.late.is_empty() => return false,
            // Its thread has gone on as if the load were late, so no value that exists need be right.
            None => {
                let why = "The choices of the weak schedule let a load wait for a store that never comes. They were made for another program.";
                self.end = Some(End::Stopped(why.into()));
            }
        }
        weak.choices.is_redundant = true;
        self.state.changes += 1;
        self.scheduler.wake_sleepers();
        true
    }

    /// Answers the warp's late loads whose values it needs. Gives whether it can go on.
    #[cold]
    pub(super) fn answer_late_loads(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
    ) -> bool {
        let Some(mut weak) = self.state.weak.take() else { return true };
        let mut late = core::mem::take(&mut weak.late);
        let is_due = |load: &LateLoad| load.slot == slot && load.is_due;
        late.retain_mut(|load| !is_due(load) || !self.answer(workload, launch, &mut weak, load));
        let can_go_on = !late.iter().any(is_due);
        weak.late = late;
        self.state.weak = Some(weak);
        can_go_on
    }

    fn answer(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        weak: &mut Weak,
        load: &mut LateLoad,
    ) -> bool {
        let rivals = weak.writes.rivals(load.location, load.thread);
        let Some(location) = weak.locations.get_mut(&load.location) else { return false };
        let mut events = location.events.iter();
        let Some(at) = events
            .rposition(|it| (it.thread, it.position) == (load.thread, load.position) && it.reads)
        else {
            return false;
        };
        let can_read = |&source: &usize| {
            let (write, mut trial) = (&location.events[source], location.clone());
            // What its thread has done since cannot be ordered after the write any more.
            let teaches = write.message.as_ref().zip(load.flag_use).zip(load.acquires).is_some_and(
                |((message, read), acquires)| {
                    message.teaches(read.seat, read.semantics.scope, acquires)
                },
            );
            write.writes
                && write.step >= load.since
                && !teaches
                && trial.bind(at, source)
                && trial.current == location.current
        };
        let sources: Vec<usize> = (at..location.events.len()).filter(can_read).collect();
        load.since = self.state.step + 1;
        if sources.is_empty() || weak.choices.take(workload, 2, Some(rivals)) != 0 {
            return false;
        }
        let source = sources[weak.choices.take(workload, sources.len(), None)];
        location.bind(at, source);
        let (write, resident) = (&location.events[source], &mut self.warps[load.slot]);
        if let Some(deed) = location.events[at].deed {
            let deed = &mut weak.log.deeds[deed as usize];
            (deed.read, deed.source) = (Some(write.value), write.deed);
        }
        if let Some(read) = load.flag_use {
            resident.order.read(read, write.message.as_ref(), &mut self.state.work);
        }
        let (access, value) =
            (&launch.kernel.program.accesses[load.position as usize], write.value);
        for (part, reg) in access.results.iter().enumerate() {
            resident.warp.registers[reg.index()][load.thread.lane] = (value >> (32 * part)) as u32;
        }
        for &(address, step) in &load.notes {
            let note = weak.locations.get_mut(&address).filter(|it| it.current().step == step);
            if let (Some(note), Some(line)) = (note, self.state.lines.find(address & !(LINE - 1))) {
                note.events[note.current].value = value;
                let words = &mut self.state.lines.get_mut(line).data;
                scalar::write_wide(words, (address % LINE) as usize, access.width, value);
            }
        }
        true
    }
}
