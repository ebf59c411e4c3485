//! The whole GPU as a value: it can be cloned, and advances in slices. Where the slices fall changes
//! nothing.

mod barrier;
mod budgets;
mod collective;
mod dispatch;
mod doubt;
mod fence;
mod holding;
mod launches;
mod meeting;
mod mma;
mod named_barrier;
mod print;
mod scheduler;
mod turns;
mod units;
mod waiting;

use alloc::{boxed::Box, format, rc::Rc, string::String, vec::Vec};

use warplens_ir::Op;
use warplens_model::{EventKind, Kind, Space};
use warplens_source::{Diagnostic, Span};

pub use self::{
    budgets::Spent,
    dispatch::{Block, Resident},
    turns::Loops,
    units::{By, Inquest, Line, Mark, Unit},
    waiting::PolledLine,
};
use self::{doubt::Doubt, scheduler::Scheduler, units::LaunchUnits};
use crate::{
    bytecode::Operation,
    findings::{self, Findings},
    limits::{self, cost},
    memory::{Hierarchy, Lines, transfer::Data},
    observation::Observation,
    pattern::Patterns,
    races::{Flags, Shadow},
    recorder::Recorder,
    request::{Binding, Located},
    tally::Tally,
    warp::{Stop, rows::each},
    watch::Watch,
    weak::Weak,
    workload::{Launch, Workload},
};

#[derive(Clone)]
pub struct Machine {
    pub workload: Rc<Workload>,
    pub state: State,
    pub end: Option<End>,
    pub halt: Option<Halt>,
    /// One for each place that a block can have on an SM.
    pub(crate) blocks: Vec<Block>,
    /// Those of `blocks[0]`, then of `blocks[1]`, and so on.
    pub(crate) warps: Vec<Resident>,
    pub(crate) patterns: Patterns,
    /// For each access of the running program.
    pub(crate) bindings: Vec<Binding>,
    /// The addresses and the values of the request in hand.
    pub(crate) located: Located,
    pub(crate) data: Data,
    scheduler: Scheduler,
    progress: dispatch::Progress,
}

/// What a request can change, apart from its own warp and block.
#[derive(Clone)]
pub struct State {
    /// The launch that is running.
    pub launch: usize,
    pub step: u32,
    /// The step of the launch's start, or of its latest grid-wide barrier.
    pub horizon: u32,
    pub work: u64,
    /// The part of the work that went into looking for races.
    pub race_work: u64,
    /// The memory taken, by the estimates in [`cost`].
    pub bytes: u64,
    /// How often memory or the output has changed, which is what a spin-wait waits for.
    pub changes: u64,
    pub lines: Lines,
    pub caches: Hierarchy,
    pub doubt: Doubt,
    /// Of the running block, if it stands for others.
    pub observation: Option<Box<Observation>>,
    /// For the lines that could race. A replay, which has a `watch`, looks for no races.
    pub shadows: Vec<Shadow>,
    pub flags: Flags,
    /// Under the weak schedule.
    pub weak: Option<Box<Weak>>,
    units: LaunchUnits,
    pub tally: Tally,
    pub findings: Findings,
    pub stdout: String,
    pub watch: Option<Watch>,
    pub recorder: Option<Recorder>,
}

#[derive(Clone)]
pub enum End {
    Finished,
    /// With the reason.
    Stopped(String),
    Spent(Spent),
}

/// Why the machine waits for whoever runs it.
#[derive(Clone)]
pub enum Halt {
    /// It is not settled how much of the next launch runs.
    Undecided,
    /// The blocks that were to run have ended, and more may be chosen.
    OutOfBlocks,
    /// With the reason. The launch cannot go on with the blocks or the data that it has.
    Misled(String),
    Uncountable,
    /// The run has ended too.
    Endless,
}

impl Machine {
    pub fn new(workload: Rc<Workload>) -> Self {
        let state = State {
            launch: 0,
            step: 0,
            horizon: 0,
            work: 0,
            race_work: 0,
            bytes: 0,
            changes: 0,
            lines: Lines::default(),
            caches: Hierarchy::new(workload.gpu.device),
            doubt: Doubt::default(),
            observation: None,
            shadows: Vec::new(),
            flags: Flags::default(),
            weak: Weak::new(&workload),
            units: LaunchUnits::default(),
            tally: Tally::default(),
            findings: Findings::default(),
            stdout: String::new(),
            watch: None,
            recorder: None,
        };
        let mut machine = Self {
            scheduler: Scheduler::new(&workload),
            workload: workload.clone(),
            state,
            end: None,
            halt: None,
            blocks: Vec::new(),
            warps: Vec::new(),
            patterns: Patterns::default(),
            bindings: Vec::new(),
            located: Located::default(),
            data: [[0; 32]; 4],
            progress: dispatch::Progress::default(),
        };
        machine.go_on(&workload);
        machine
    }

    /// Runs until about `fuel` is spent, `last_step` is taken, or the machine halts.
    pub fn run(&mut self, fuel: u64, last_step: u32) -> Result<(), Diagnostic> {
        let workload = self.workload.clone();
        let until = self.state.work.saturating_add(fuel);
        while !self.is_halted() && self.state.work < until && self.state.step < last_step {
            let launch = &workload.launches[self.state.launch];
            if launch.course.last_step == Some(self.state.step) {
                self.drop_blocks();
                self.go_on(&workload);
                continue;
            }
            let result =
                match self.scheduler.current().or_else(|| self.next_turn(&workload, launch)) {
                    Some(slot) if self.warps[slot].warp.weight > 1 => {
                        self.resume_weighted(&workload, launch, slot)
                    }
                    Some(slot) => self.resume(&workload, launch, slot),
                    None => {
                        if !launch.kernel.program.units.is_used
                            || !self.stall_at_units(&workload, launch)
                        {
                            self.stall(&workload, launch);
                        }
                        Ok(())
                    }
                };
            result.or_else(|error| self.fail(launch, error))?;
            if self.end.is_none() && self.state.watch.is_none() {
                self.check_budgets(&workload);
            }
        }
        Ok(())
    }

    pub fn is_halted(&self) -> bool {
        self.end.is_some() || self.halt.is_some()
    }

    /// A fault that uncomputed data may have caused is not the kernel's.
    #[cold]
    fn fail(&mut self, launch: &Launch, error: Diagnostic) -> Result<(), Diagnostic> {
        if !self.state.doubt.is_misled {
            return Err(error);
        }
        let name = &launch.kernel.name;
        let why = format!(
            "The launch of {name} cannot go on without data that an estimate left uncomputed."
        );
        self.halt = Some(Halt::Misled(why));
        Ok(())
    }

    /// Runs a warp whose turn stands for others too.
    #[cold]
    fn resume_weighted(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
    ) -> Result<(), Diagnostic> {
        let others = self.warps[slot].warp.weight - 1;
        let (work, before) = (self.state.work, self.state.caches.traffic());
        self.resume(workload, launch, slot)?;
        let mut traffic = self.state.caches.traffic();
        traffic.zip(&before, u64::saturating_sub);
        (traffic.busiest_partition, traffic.mean_partition) =
            (0, traffic.mean_partition - before.mean_partition);
        let tally = &mut self.state.tally;
        tally.carried_traffic.add(&traffic, others);
        tally.carried_work = tally.carried_work.saturating_add((self.state.work - work) * others);
        if tally.carried_work > limits::COUNTABLE_WORK {
            self.halt = Some(Halt::Uncountable);
        }
        Ok(())
    }

    /// Runs a warp up to the next thing that it needs of the machine, and does that.
    fn resume(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
    ) -> Result<(), Diagnostic> {
        let (step, changes) = (self.state.step, self.state.changes);
        let mut left_the_sm = false;
        let warp = &mut self.warps[slot].warp;
        let stop = warp.advance(launch.code(), &mut self.state.work, &mut self.state.tally.entries);
        if self.state.weak.is_some() && !self.lets_through(workload, launch, slot, &stop)? {
            return Ok(());
        }
        match stop {
            Stop::Access(at) => left_the_sm = self.access(workload, launch, slot, at)?,
            Stop::Effect(at) => self.effect(workload, launch, slot, at)?,
            Stop::Idle(wait) => self.idle(workload, slot, wait),
            Stop::Mark(mark) => self.meet_mark(workload, launch, slot, mark),
            Stop::OutOfPatience => self.scheduler.pass(),
            Stop::Suspended => self.suspended(workload, launch, slot),
            Stop::DivisionByZero { span, lane } => {
                let thread = findings::thread(launch, self.warps[slot].id, lane);
                let finding = || findings::division_by_zero(workload, span, &thread);
                self.state.findings.add(Kind::DivisionByZero, [span; 2], step, &finding);
            }
        }
        if self.state.changes != changes {
            self.warps[slot].warp.paths.resume_yielded();
            self.scheduler.wake_sleepers();
        }
        if self.state.step != step {
            self.scheduler.stepped(left_the_sm);
            if let Some(watch) = &mut self.state.watch {
                watch.before = step;
            }
        }
        if left_the_sm {
            self.progress.count_request(self.warps.len(), &mut self.state.caches);
        }
        Ok(())
    }

    fn effect(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
        at: u32,
    ) -> Result<(), Diagnostic> {
        let operation @ Operation { op, span, .. } = &launch.kernel.program.operations[at as usize];
        let resident = &mut self.warps[slot];
        self.state.work += cost::REQUEST;
        match *op {
            Op::Barrier(_) => self.reach_barrier(workload, launch, slot, at)?,
            Op::Fence(semantics) => self.fence(workload, launch, slot, (semantics, *span)),
            Op::Async(unit) => self.use_unit(workload, launch, (slot, at), unit)?,
            Op::IsShared => {
                let pointer =
                    |lane| resident.warp.value(launch.code(), operation.arguments[0], lane);
                let row =
                    each(|lane| (workload.space_of(pointer(lane)) == Some(Space::Shared)).into());
                resident.warp.set(operation.results[0].reg, &row);
            }
            Op::CommitCopies => resident.copies.commit(resident.warp.paths.active),
            Op::WaitCopies => self.wait_for_copies(workload, launch, slot, operation)?,
            Op::Print { .. } if self.state.doubt.has_wrong_data => {}
            Op::Trap { .. } if self.state.doubt.is_misled => {}
            Op::Print { format, ref arguments } => {
                print::print(&mut self.state, launch, &resident.warp, operation, format, arguments);
            }
            Op::Refuse { message } => {
                return Err(Diagnostic::new(*span, &launch.kernel.strings[message as usize]));
            }
            Op::Trap { message } => {
                let lane = resident.warp.paths.active.trailing_zeros() as usize;
                let thread = findings::thread(launch, resident.id, lane);
                let message = format!("{}, in {thread}.", launch.kernel.strings[message as usize]);
                let finding =
                    || findings::error(workload, Kind::AssertionFailed, *span, message.clone());
                self.state.findings.add(
                    Kind::AssertionFailed,
                    [*span; 2],
                    self.state.step,
                    &finding,
                );
                self.end = Some(End::Stopped(message));
            }
            _ => self.reach_collective(workload, launch, slot, at)?,
        }
        Ok(())
    }
}

impl State {
    /// The work that a replay does too, by which both can take the same decisions.
    pub fn replayed_work(&self) -> u64 {
        self.work - self.race_work
    }

    #[inline]
    pub fn take_step(&mut self, kind: EventKind, resident: &Resident, span: Span) {
        self.step += 1;
        if let Some(watch) = &mut self.watch {
            watch.see(self.step, kind, self.launch, resident, span);
        }
    }
}
