//! The weak schedule, under which accesses pass each other as far as the memory model allows.
//!
//! Warps still run one access at a time, but a load may be given an older write than the latest, a
//! store may land before an earlier one, and a load may be answered late. What happens before what is
//! the race detector's knowledge, so the two cannot disagree.

mod choices;
pub mod cycle;
mod exploration;
mod location;
mod log;

use alloc::{boxed::Box, vec::Vec};

use hashbrown::HashMap;
use warplens_hardware::MemoryModel;
use warplens_ir::Scope;
use warplens_model::Schedule;

use self::choices::Choices;
pub use self::{
    choices::Rivals,
    exploration::Exploration,
    location::{Event, Location, Placing},
    log::{Log, Logged, Target},
};
use crate::{
    limits,
    races::{FlagUse, Offers},
    random,
    workload::{Launch, Workload},
};

/// Stands for a location where a `fence.sc` waits for another. No flag has this name.
pub const FENCES: u64 = u64::MAX;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Thread {
    pub warp: u32,
    pub lane: usize,
}

#[derive(Clone, Default)]
pub struct Weak {
    pub choices: Choices,
    /// By their names among the flags.
    pub locations: HashMap<u64, Location>,
    pub log: Log,
    /// What the `fence.sc` so far have published.
    pub fences: Offers,
    pub writes: WriteCounts,
    pub waits: Vec<Wait>,
    pub late: Vec<LateLoad>,
}

/// A thread that stands before a read until a further write has been made.
#[derive(Clone, Copy)]
pub struct Wait {
    pub thread: Thread,
    pub location: u64,
    pub since: u32,
    pub state: Waiting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    Still,
    Answered,
    /// Nobody wrote, and it goes on with what there is.
    InVain,
}

/// A load that its thread goes past. It is answered by a later write, before its value is needed.
#[derive(Clone)]
pub struct LateLoad {
    pub thread: Thread,
    pub slot: usize,
    pub location: u64,
    /// Its own position in the program, and that of the last access that does without its value.
    pub position: u32,
    pub last_passed: u32,
    /// The widest acquire that it is a part of.
    pub acquires: Option<Scope>,
    /// If it is strong.
    pub flag_use: Option<FlagUse>,
    /// It reads a write from after this step.
    pub since: u32,
    pub is_due: bool,
    /// The address and the step of each store of its value to an array that the launch does not read.
    pub notes: Vec<(u64, u32)>,
}

/// How often each location has been written: in all, and by each thread.
#[derive(Clone, Default)]
pub struct WriteCounts {
    totals: HashMap<u64, u32>,
    by_thread: HashMap<(u64, Thread), u32>,
}

impl WriteCounts {
    pub fn rivals(&self, location: u64, thread: Thread) -> Rivals {
        let own = self.by_thread.get(&(location, thread)).unwrap_or(&0);
        Rivals { location, thread, seen: self.totals.get(&location).unwrap_or(&0) - own }
    }

    fn add(&mut self, location: u64, thread: Thread, writes: u32) {
        *self.totals.entry(location).or_default() += writes;
        *self.by_thread.entry((location, thread)).or_default() += writes;
    }

    fn has_more(&self, than: Rivals) -> bool {
        self.rivals(than.location, than.thread).seen > than.seen
    }

    /// Gives whether any count grew.
    fn raise_to(&mut self, other: &Self) -> bool {
        let mut grew = false;
        for (&(location, thread), &count) in &other.by_thread {
            let known = self.by_thread.get(&(location, thread)).copied().unwrap_or(0);
            self.add(location, thread, count.saturating_sub(known));
            grew |= count > known;
        }
        grew
    }
}

impl Weak {
    /// A card that keeps accesses in order still has its interleavings gone through.
    pub fn new(workload: &Workload) -> Option<Box<Self>> {
        let choices = Choices::new(workload);
        (workload.schedule == Schedule::Weak && !workload.is_index_only)
            .then(|| Box::new(Self { choices, ..Self::default() }))
    }

    /// The end of a kernel lets every write arrive.
    pub fn drain(&mut self) {
        self.locations.clear();
        self.fences = Offers::default();
    }

    /// Every location of a small launch is followed. Of a large one's, those that strong accesses use
    /// are, and a share of the rest.
    pub fn follows(&mut self, launch: &Launch, location: u64, is_strong: bool) -> bool {
        let follows = is_strong
            || random::at(0, location).is_multiple_of(Self::one_in(launch))
            || self.locations.contains_key(&location);
        self.choices.is_partial |= !follows;
        follows
    }

    pub fn one_in(launch: &Launch) -> u64 {
        let threads = launch.blocks_run().saturating_mul(32 * launch.threads.len() as u64);
        threads.div_ceil(limits::FOLLOWED_THREADS)
    }

    /// The events that a location keeps.
    pub fn window(&self) -> usize {
        if self.choices.are_random() { limits::RANDOM_WINDOW } else { limits::WINDOW }
    }

    pub fn wait_of(&self, thread: Thread) -> Option<usize> {
        self.waits.iter().position(|wait| wait.thread == thread)
    }

    pub fn begin_wait(&mut self, wait: Wait) {
        self.waits.retain(|earlier| earlier.thread != wait.thread);
        self.waits.push(wait);
    }

    /// Counts a write or a `fence.sc`, and gives whether any thread was waiting for it.
    pub fn announce(&mut self, location: u64, writer: Thread) -> bool {
        if self.choices.are_random() {
            return false;
        }
        self.writes.add(location, writer, 1);
        let mut is_awaited = self.late.iter().any(|load| load.location == location);
        for wait in self.waits.iter_mut().filter(|it| it.location == location) {
            if wait.state == Waiting::Still {
                (wait.state, is_awaited) = (Waiting::Answered, true);
            }
        }
        is_awaited
    }

    /// How an access takes effect. With `since`, it has waited for a write from after that step.
    pub fn choose_placing(
        &mut self,
        workload: &Workload,
        location: &Location,
        event: &Event,
        since: Option<u32>,
        work: &mut u64,
    ) -> Placing {
        let plain = location.plain_placing(event);
        let mut holds = |placing: &Placing| location.allows(event, *placing, work);
        if self.log.is_full() || workload.gpu.device.memory_model() == MemoryModel::InOrder {
            self.choices.is_partial |= location.those(|it| it.thread != event.thread) > 1;
            return plain;
        }
        if self.choices.are_random() {
            let has_choice = location.those(|it| it.writes) != 1 << location.current;
            if !has_choice || !self.choices.ventures() {
                return plain;
            }
            let placings = location.placings(event).0;
            return Some(placings[self.choices.at_random(placings.len())])
                .filter(holds)
                .unwrap_or(plain);
        }
        if !self.choices.are_open() && since.is_none() {
            self.choices.is_partial |= !self.choices.is_redundant;
            return plain;
        }
        let (mut placings, is_all) = location.placings(event);
        let is_new = |placing: &Placing| {
            placing.source.zip(since).is_none_or(|(at, since)| location.events[at].step >= since)
        };
        placings.retain(|placing| is_new(placing) && (*placing == plain || holds(placing)));
        self.choices.is_partial |= !is_all;
        self.choices.is_redundant |= placings.is_empty();
        placings.get(self.choices.take(workload, placings.len(), None)).copied().unwrap_or(plain)
    }
}
