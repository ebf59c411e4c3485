//! What has been done to a line in a kernel that uses the units, and the races in which one of the two
//! sides is a unit. Those between threads are found in `races`.

use alloc::vec::Vec;

use hashbrown::HashMap;
use warplens_hardware::LINE;
use warplens_model::Kind;
use warplens_source::Span;

use super::{BlockUnits, proxy::ProxyFences, record};
use crate::{
    address,
    findings::{self, Cause, Findings, Meeting},
    limits::{self, cost},
    machine::{State, dispatch::SharedLine},
    races::Viewpoint,
    workload::{Launch, Workload},
};

/// The oldest first.
pub type Trace = Vec<Mark>;

#[derive(Clone, Copy)]
pub struct Mark {
    pub bytes: u128,
    /// The lanes that made the access, or issued it.
    pub warp: u32,
    pub lanes: u32,
    pub step: u32,
    pub span: Span,
    pub by: By,
    pub writes: bool,
    pub is_atomic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum By {
    /// With whether it is a write that no unit has yet been found to see.
    Thread { needs_fence: bool },
    /// With its agent.
    Unit(Unit, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// A bulk copy to shared memory, and the reading end of one that comes from shared memory too.
    Load,
    Across,
    /// A bulk copy to global memory.
    Store,
    /// `st.async` or `red.async`.
    Send,
    Product,
}

#[derive(Clone, Copy)]
pub enum Line {
    /// By its number in the block, or by its address.
    Shared(u32),
    Global(u64),
}

/// The accesses of one instruction, on their way through the traces of their lines.
pub struct Inquest<'a> {
    workload: &'a Workload,
    launch: &'a Launch,
    viewpoint: Viewpoint<'a>,
    /// The present step, and that of the launch's start or its latest grid-wide barrier.
    step: u32,
    horizon: u32,
    fences: &'a ProxyFences,
    findings: &'a mut Findings,
    memory: &'a mut u64,
    /// The agent, the step and the asking lanes of the last question to which the answer was yes.
    cleared: (u32, u32, u32),
}

impl BlockUnits {
    pub fn trace(&mut self, line: u32) -> &mut Trace {
        if self.traces.len() <= line as usize {
            self.traces.resize_with(line as usize + 1, Trace::new);
        }
        &mut self.traces[line as usize]
    }
}

impl<'a> Inquest<'a> {
    /// Gives the traces of global memory too.
    pub fn new(
        workload: &'a Workload,
        launch: &'a Launch,
        viewpoint: Viewpoint<'a>,
        state: &'a mut State,
    ) -> (Self, &'a mut HashMap<u64, Trace>) {
        let State { step, horizon, findings, bytes: memory, units, .. } = state;
        let (step, horizon, fences, cleared) = (*step, *horizon, &units.fences, (0, 0, 0));
        (
            Self { workload, launch, viewpoint, step, horizon, fences, findings, memory, cleared },
            &mut units.global,
        )
    }

    /// The array and the offset of the first of some bytes.
    fn meeting(&self, line: Line, bytes: u128, later: &Mark) -> Meeting<'a> {
        let (workload, launch, byte) =
            (self.workload, self.launch, i64::from(bytes.trailing_zeros()));
        let (array, offset) = match line {
            Line::Global(start) => (Some(address::array(start)), address::offset(start) + byte),
            Line::Shared(number) => {
                let offset = i64::from(number) * LINE as i64 + byte;
                (launch.shared_array_at(workload, offset), offset)
            }
        };
        Meeting { workload, launch, array, offset, later: *later }
    }

    /// Reports a unit's read of what nobody wrote, and its use of what `cp.async` has yet to write.
    pub fn check_contents(&mut self, line: Line, mark: &Mark, held: &SharedLine) {
        let (awaited, unwritten) = (mark.bytes & held.awaited, mark.bytes & !held.written);
        if awaited != 0 {
            let meeting = self.meeting(line, awaited, mark);
            self.findings.add_caused(Cause::NotAwaited, held.copy, self.step, &|| {
                findings::unit_before_copy(&meeting, held.copy)
            });
        } else if unwritten != 0 && (!mark.writes || mark.is_atomic) {
            let meeting = self.meeting(line, unwritten, mark);
            self.findings.add(Kind::UninitialisedShared, [mark.span; 2], self.step, &|| {
                findings::unit_reads_unwritten(&meeting)
            });
        }
    }

    /// Holds an access against the earlier ones. `lanes_at` gives those of its lanes that use some bytes.
    pub fn check(
        &mut self,
        trace: &mut Trace,
        line: Line,
        new: &Mark,
        lanes_at: &dyn Fn(u128) -> u32,
    ) {
        let is_by_thread = |mark: &Mark| matches!(mark.by, By::Thread { .. });
        for old in
            trace.iter_mut().filter(|it| it.bytes & new.bytes != 0 && (it.writes || new.writes))
        {
            if is_by_thread(old) && is_by_thread(new) || old.is_atomic && new.is_atomic {
                continue;
            }
            let (bytes, asking) = (old.bytes & new.bytes, lanes_at(old.bytes));
            let earlier = match old.by {
                By::Unit(_, agent) => record(agent, u32::MAX, old.step),
                // Lanes that share a line may each copy their own part of it.
                _ if old.warp == new.warp && old.lanes & asking != 0 && old.bytes != bytes => {
                    record(old.warp, old.lanes & asking, old.step)
                }
                _ => record(old.warp, old.lanes, old.step),
            };
            let question = (earlier.warp, earlier.step, asking);
            let is_ordered = old.step <= self.horizon
                || !is_by_thread(old) && self.cleared == question
                || self.viewpoint.comes_after(earlier, asking);
            if !is_ordered {
                let (meeting, old) =
                    (self.meeting(line, bytes, &Mark { lanes: asking, ..*new }), *old);
                let (cause, place) = match old.by {
                    By::Thread { .. } => (Cause::IssuedTooEarly, new.span),
                    _ if old.writes => (Cause::NotAwaited, old.span),
                    _ => (Cause::SourceOverwritten, old.span),
                };
                self.findings
                    .add_caused(cause, place, self.step, &|| findings::unit_race(&meeting, &old));
                continue;
            }
            self.cleared = question;
            if old.by == (By::Thread { needs_fence: true }) && !new.writes {
                let is_global = matches!(line, Line::Global(_));
                if !self.fences.lie_between(earlier, is_global, self.viewpoint, asking) {
                    let (meeting, old) = (self.meeting(line, bytes, new), *old);
                    self.findings.add_caused(Cause::ProxyFence, new.span, self.step, &|| {
                        findings::no_proxy_fence(&meeting, &old, is_global)
                    });
                }
                old.by = By::Thread { needs_fence: old.bytes != bytes };
            }
        }
    }

    /// Checks an access, and keeps it for later ones.
    pub fn add(
        &mut self,
        trace: &mut Trace,
        line: Line,
        new: Mark,
        lanes_at: &dyn Fn(u128) -> u32,
    ) {
        self.check(trace, line, &new, lanes_at);
        let is_alike = |old: &Mark| {
            (old.warp, old.lanes, old.by, old.writes) == (new.warp, new.lanes, new.by, new.writes)
        };
        // What a plain write comes after needs no further checks, and what it races with has had its own.
        let replaces_all = new.writes && !new.is_atomic;
        let mut bytes = new.bytes;
        trace.retain_mut(|old| {
            if is_alike(old) && old.step == new.step {
                bytes |= core::mem::take(&mut old.bytes);
            } else if replaces_all || is_alike(old) {
                old.bytes &= !new.bytes;
            }
            old.bytes != 0
        });
        let most = if matches!(line, Line::Global(_)) {
            limits::GLOBAL_TRACE
        } else {
            limits::SHARED_TRACE
        };
        if trace.len() >= most {
            trace.remove(trace.iter().position(|it| !it.writes).unwrap_or(0));
        }
        if trace.len() == trace.capacity() && matches!(line, Line::Global(_)) {
            *self.memory += 2 * cost::TRACE_BYTES;
            trace.reserve_exact(1);
        }
        trace.push(Mark { bytes, ..new });
    }
}
