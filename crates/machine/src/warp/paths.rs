//! Divergence. A warp runs the lanes that are earliest in the code, and lanes that meet join.

use alloc::vec::Vec;

use super::rows::spread;
use crate::bytecode::Row;

/// Lanes that are at one place, while others run.
#[derive(Clone, Copy)]
pub struct Group {
    pub pc: u32,
    pub lanes: u32,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Ready,
    /// In a spin-wait, and letting the others go first. It is `stuck` if it can get nowhere until
    /// memory changes.
    Yielded {
        stuck: bool,
    },
    /// At the barrier with this position in the program's operations.
    Barrier(u32),
    /// Just past this `_sync` operation, which is done when lanes in another branch reach one like it.
    Meeting(u32),
}

#[derive(Clone, Default)]
pub struct Paths {
    pub pc: u32,
    /// The lanes that are running. None, if all have ended or are waiting.
    pub active: u32,
    /// All ones in each active lane.
    pub mask: Row,
    pub others: Vec<Group>,
}

impl Paths {
    pub fn start(&mut self, lanes: u32) {
        self.others.clear();
        self.run(0, lanes);
    }

    fn run(&mut self, pc: u32, lanes: u32) {
        if lanes != self.active {
            self.mask = spread(lanes);
        }
        (self.pc, self.active) = (pc, lanes);
    }

    /// Where its lanes that have not ended are in the code.
    pub fn positions(&self) -> impl Iterator<Item = u32> {
        (self.active != 0)
            .then_some(self.pc)
            .into_iter()
            .chain(self.others.iter().map(|group| group.pc))
    }

    /// The lanes that have not ended.
    pub fn live(&self) -> u32 {
        self.others.iter().fold(self.active, |live, group| live | group.lanes)
    }

    #[inline]
    pub fn jump(&mut self, to: u32) {
        self.pc = to;
        if !self.others.is_empty() {
            self.suspend(State::Ready);
        }
    }

    #[inline]
    pub fn branch(&mut self, taken: u32, then: u32, otherwise: u32) {
        match self.active & !taken {
            0 => self.jump(then),
            lanes if lanes == self.active => self.jump(otherwise),
            lanes => {
                self.others.push(Group { pc: otherwise, lanes, state: State::Ready });
                self.others.push(Group {
                    pc: then,
                    lanes: self.active & taken,
                    state: State::Ready,
                });
                self.choose();
            }
        }
    }

    /// Sets the running lanes aside, and goes on with the earliest that are ready.
    pub fn suspend(&mut self, state: State) {
        if self.active != 0 {
            self.others.push(Group { pc: self.pc, lanes: self.active, state });
        }
        self.choose();
    }

    /// Sets some running lanes aside, to try their last instruction again when memory has changed.
    pub fn hold_back(&mut self, lanes: u32) {
        self.others.push(Group { pc: self.pc - 1, lanes, state: State::Yielded { stuck: true } });
        match self.active & !lanes {
            0 => self.choose(),
            rest => self.run(self.pc, rest),
        }
    }

    /// Goes on with the earliest lanes that are ready, forgetting those that were running.
    pub fn choose(&mut self) {
        let ready = self.others.iter().filter(|group| group.state == State::Ready);
        let Some(pc) = ready.map(|group| group.pc).min() else { return self.run(0, 0) };
        let mut lanes = 0;
        self.others.retain(|group| {
            let joins =
                group.pc == pc && !matches!(group.state, State::Barrier(_) | State::Meeting(_));
            lanes |= if joins { group.lanes } else { 0 };
            !joins
        });
        self.run(pc, lanes);
    }

    /// Makes the groups in a state for which `applies` ready.
    pub fn release(&mut self, applies: fn(State) -> bool) {
        let mut any = false;
        for group in self.others.iter_mut().filter(|group| applies(group.state)) {
            (group.state, any) = (State::Ready, true);
        }
        if any {
            self.suspend(State::Ready);
        }
    }

    pub fn release_lanes(&mut self, lanes: u32) {
        let named = self.others.iter_mut().filter(|group| group.lanes & lanes != 0);
        named.for_each(|group| group.state = State::Ready);
        self.suspend(State::Ready);
    }

    pub fn resume_yielded(&mut self) {
        self.release(|state| matches!(state, State::Yielded { .. }));
    }

    /// Makes the lanes that have yielded ready, while the same ones run. Gives whether any are ready.
    pub fn wake_yielded(&mut self) -> bool {
        let yielded = self.others.iter_mut().filter(|it| matches!(it.state, State::Yielded { .. }));
        yielded.for_each(|group| group.state = State::Ready);
        self.others.iter().any(|group| group.state == State::Ready)
    }

    pub fn yielded(&self) -> impl Iterator<Item = &Group> {
        self.others.iter().filter(|group| matches!(group.state, State::Yielded { .. }))
    }
}
