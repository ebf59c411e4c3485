//! The recent accesses of one location, and the PTX manual's axioms over them.
//!
//! A read may take any write, and a write any place in the coherence order, that keeps the axioms true.
//! Sets of events are bits, by position in the list.

use alloc::{vec, vec::Vec};

use warplens_hardware::lanes;
use warplens_ir::Scope;

use super::Thread;
use crate::{limits::cost, races::Message};

/// The most earlier writes whose order against a new one is left open.
const OPEN_WRITES: usize = 4;

#[derive(Clone, Default)]
pub struct Event {
    pub thread: Thread,
    pub step: u32,
    /// The access's position in the program.
    pub position: u32,
    /// That of a strong access.
    pub scope: Option<Scope>,
    pub reads: bool,
    pub writes: bool,
    /// The earlier events that happen before it, and those that are morally strong with it.
    pub before: u32,
    pub strong_with: u32,
    /// The write that it read. A late load has none until it is settled.
    pub source: Option<usize>,
    /// The writes that precede it in coherence order.
    pub follows: u32,
    pub value: u128,
    pub message: Option<Message>,
    /// By position in the log.
    pub deed: Option<u32>,
}

#[derive(Clone)]
pub struct Location {
    pub width: u8,
    /// The step at which it was first followed.
    pub since: u32,
    /// The first is a write that has reached every thread.
    pub events: Vec<Event>,
    /// The write whose value memory holds. No other follows it.
    pub current: usize,
    /// The number of its list of writes in the log.
    pub landings: u32,
}

/// One way in which an access can take effect. The plain way reads the current value, and replaces it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Placing {
    pub source: Option<usize>,
    /// Earlier writes that follow this one in coherence order.
    pub passed: u32,
    /// Whether memory keeps the value of a racing write, which nothing orders against this one.
    pub yields: bool,
}

/// The latest first.
fn members(mut set: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let latest = set.checked_ilog2()?;
        set ^= 1 << latest;
        Some(latest as usize)
    })
}

impl Location {
    pub fn new(
        width: u8,
        since: u32,
        value: u128,
        message: Option<Message>,
        landings: u32,
    ) -> Self {
        let first = Event { writes: true, value, message, ..Event::default() };
        Self { width, since, events: vec![first], current: 0, landings }
    }

    pub fn current(&self) -> &Event {
        &self.events[self.current]
    }

    pub fn those(&self, holds: impl Fn(&Event) -> bool) -> u32 {
        (0..).zip(&self.events).fold(0, |set, (at, event)| set | u32::from(holds(event)) << at)
    }

    /// Lets every write arrive everywhere, which only takes options away.
    pub fn forget_the_past(&mut self) {
        let current = self.events.swap_remove(self.current);
        let Event { value, message, deed, .. } = current;
        self.events.clear();
        self.events.push(Event { writes: true, value, message, deed, ..Event::default() });
        self.current = 0;
    }

    pub fn plain_placing(&self, event: &Event) -> Placing {
        Placing { source: event.reads.then_some(self.current), passed: 0, yields: false }
    }

    /// Ways that are worth putting to the axioms, the plain one first, and whether that is all of them.
    pub fn placings(&self, event: &Event) -> (Vec<Placing>, bool) {
        let writes = self.those(|it| it.writes);
        let sources: Vec<Option<usize>> = match event.reads {
            true => {
                let older = members(writes & !(1 << self.current));
                [self.current].into_iter().chain(older).map(Some).collect()
            }
            false => vec![None],
        };
        let (mut placings, mut is_all) = (Vec::new(), true);
        for source in sources {
            if !event.writes {
                placings.push(Placing { source, passed: 0, yields: false });
                continue;
            }
            // An atomic comes straight after the write that it read.
            let rivals = writes & event.strong_with & !event.before;
            let (later, earlier) = source.map_or((0, 0), |at| {
                (self.those(|it| it.follows >> at & 1 != 0), self.events[at].follows | 1 << at)
            });
            let open: Vec<usize> = members(rivals & !later & !earlier).collect();
            is_all &= open.len() <= OPEN_WRITES;
            for subset in 0..1 << open.len().min(OPEN_WRITES) {
                let passed = members(subset).fold(rivals & later, |set, at| set | 1 << open[at]);
                placings.push(Placing { source, passed, yields: false });
                if (event.strong_with | event.before) >> self.current & 1 == 0 {
                    placings.push(Placing { source, passed, yields: true });
                }
            }
        }
        (placings, is_all)
    }

    /// The work of putting its events to the axioms once.
    pub fn cost(&self) -> u64 {
        let events = self.events.len() as u64;
        cost::FOLLOWED + events * events / 2
    }

    /// Whether the axioms would hold with an event placed so.
    pub fn allows(&self, event: &Event, placing: Placing, work: &mut u64) -> bool {
        // The usual refusal: another atomic has already taken the place just after that write.
        let is_taken = |source: usize| {
            let takers =
                self.those(|it| it.source == Some(source) && it.follows >> source & 1 != 0);
            (event.strong_with | event.before) >> source & 1 != 0 && takers & event.strong_with != 0
        };
        *work += self.events.len() as u64 / 4;
        if event.writes && placing.source.is_some_and(is_taken) {
            return false;
        }
        *work += self.cost();
        self.clone().place(event.clone(), placing)
    }

    /// Adds an event, and gives whether the axioms still hold.
    pub fn place(&mut self, mut event: Event, placing: Placing) -> bool {
        let (new, writes) = (self.events.len(), self.those(|it| it.writes));
        event.source = placing.source;
        if event.writes {
            event.follows = writes & event.strong_with & !placing.passed;
            members(placing.passed).for_each(|at| self.events[at].follows |= 1 << new);
        }
        let is_write = event.writes;
        self.events.push(event);
        let holds = self.settle();
        if is_write && !placing.yields && self.last_writes() >> new & 1 != 0 {
            self.current = new;
        }
        // To yield is another way only while both writes are last.
        holds && (!placing.yields || self.current != new && self.last_writes() >> new & 1 != 0)
    }

    /// Gives a late load its write, and says whether the axioms still hold.
    pub fn bind(&mut self, load: usize, source: usize) -> bool {
        self.events[load].source = Some(source);
        self.settle()
    }

    /// The writes that no other follows. Racing writes are not ordered, so there may be several.
    fn last_writes(&self) -> u32 {
        self.events.iter().fold(self.those(|it| it.writes), |last, it| last & !it.follows)
    }

    fn are_morally_strong(&self, a: usize, b: usize) -> bool {
        self.events[a.max(b)].strong_with >> a.min(b) & 1 != 0
    }

    /// For each event, those that precede it in causality order.
    fn causes(&self) -> Vec<u32> {
        let mut observed = vec![0; self.events.len()];
        // Atomics pass on what they observe, and a late load may read a later event, so they go first.
        let atomics = self.those(|it| it.writes);
        for at in lanes(atomics).chain(members(self.those(|it| !it.writes))) {
            if let Some(source) =
                self.events[at].source.filter(|&it| self.are_morally_strong(at, it))
            {
                observed[at] = observed[source] | 1 << source;
            }
        }
        let causes = |(at, event): (usize, &Event)| {
            members(event.before).fold(event.before | observed[at], |all, it| all | observed[it])
        };
        self.events.iter().enumerate().map(causes).collect()
    }

    /// Completes the coherence order, and checks the axioms of coherence, causality and atomicity.
    fn settle(&mut self) -> bool {
        let (causes, writes) = (self.causes(), self.those(|it| it.writes));
        members(writes).for_each(|at| self.events[at].follows |= causes[at] & writes);
        for through in members(writes) {
            let earlier = self.events[through].follows;
            let later = self.events.iter_mut().filter(|it| it.follows >> through & 1 != 0);
            later.for_each(|it| it.follows |= earlier);
        }
        let last = self.last_writes();
        if last >> self.current & 1 == 0 {
            self.current = last.checked_ilog2().unwrap_or(0) as usize;
        }
        self.events.iter().enumerate().all(|(at, event)| {
            let reads_well = |source: usize| {
                let newer = self.those(|it| it.follows >> source & 1 != 0) & !(1 << at);
                let splits = |other| self.are_morally_strong(at, other);
                causes[at] & newer == 0
                    && causes[source] >> at & 1 == 0
                    && !members(event.follows & newer).any(splits)
            };
            event.follows >> at & 1 == 0 && event.source.is_none_or(reads_well)
        })
    }
}
