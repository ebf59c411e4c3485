//! Under the weak schedule without a seed, a read may be put off until a further write has been made.
//! Its thread waits for that, or goes on for as long as it does not need the value.

use alloc::vec::Vec;

use warplens_hardware::{MemoryModel, lanes};
use warplens_model::{Op, Space};
use warplens_source::Diagnostic;

use super::{Issuer, Request};
use crate::{
    address,
    bytecode::{Operand, Reg, Slack},
    machine::Machine,
    weak::{LateLoad, Wait, Waiting, Weak},
    workload::{Launch, Workload},
};

impl Machine {
    /// The running lanes that are not to make this access yet.
    pub(crate) fn lanes_that_wait(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
        at: u32,
    ) -> Result<u32, Diagnostic> {
        let issuer = Issuer { workload, launch, slot, at };
        let (mut pending, mut waiting) = (self.warps[slot].warp.paths.active, 0);
        while pending != 0 && matches!(issuer.access().op, Op::Load | Op::Atomic) {
            let place = self.locate_anywhere(issuer, pending)?;
            let request = self.open_in(issuer, place)?;
            pending &= !request.pattern.active;
            if request.binding.is_followed
                && let Some(mut weak) = request.state.weak.take()
            {
                let waits = |&lane: &usize| request.waits(&mut weak, slot, lane);
                waiting |=
                    lanes(request.pattern.active).filter(waits).fold(0, |all, it| all | 1 << it);
                request.state.weak = Some(weak);
            }
        }
        Ok(waiting)
    }
}

impl Request<'_> {
    fn waits(&self, weak: &mut Weak, slot: usize, lane: usize) -> bool {
        let (thread, address, position) = (self.thread(lane), self.address(lane), self.position);
        let (location, since) = (self.flag_at(address), self.state.step + 1);
        let earlier = weak.wait_of(thread).map(|at| weak.waits[at].state);
        let is_settled = earlier == Some(Waiting::InVain)
            || weak.late.iter().any(|it| (it.thread, it.position) == (thread, position))
            || weak.locations.get(&location).is_some_and(|it| self.is_spinning(it, lane))
            || !weak.follows(self.launch, location, self.access.strong_scope().is_some());
        if is_settled || earlier == Some(Waiting::Still) {
            return earlier == Some(Waiting::Still);
        }
        let reorders = self.workload.gpu.device.memory_model() != MemoryModel::InOrder;
        let is_unread = |base: Reg| {
            let operand = Operand { reg: base, wide: true };
            let array =
                || address::array(self.resident.warp.value(self.launch.code(), operand, lane));
            let is_global = |array: u32| {
                self.workload.arrays.get(array as usize).is_some_and(|it| it.space == Space::Global)
            };
            base.is_constant()
                && Weak::one_in(self.launch) == 1
                && is_global(array())
                && !self.launch.may_read(array())
        };
        let slack = self
            .launch
            .kernel
            .program
            .slack(position, &is_unread)
            .filter(|_| reorders && earlier.is_none());
        let rivals = weak.writes.rivals(location, thread);
        match (
            weak.choices.take(self.workload, 2 + usize::from(slack.is_some()), Some(rivals)),
            slack,
        ) {
            (0, _) => false,
            (2, Some(Slack { last_passed, acquires })) => {
                let flag_use = self.flag_use(1 << lane);
                weak.late.push(LateLoad {
                    thread,
                    slot,
                    location,
                    position,
                    last_passed,
                    acquires,
                    flag_use,
                    since,
                    is_due: false,
                    notes: Vec::new(),
                });
                false
            }
            _ => {
                weak.begin_wait(Wait { thread, location, since, state: Waiting::Still });
                true
            }
        }
    }
}
