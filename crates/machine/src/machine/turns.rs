//! Carries long loops forward. A warp watches a turn to learn how many like it follow, runs a few of
//! those with the weight of them all, and moves its counters past the rest.

use alloc::vec::Vec;

use super::{End, Halt, Machine, Resident};
use crate::{
    bytecode::Mark,
    findings,
    limits::{self, cost},
    regularity::{Drifts, Loop, Room},
    workload::{Launch, Workload},
};

/// Fewer turns than this are simply run.
const SHORTEST_LEAP: u64 = 16;
/// A spin-wait is recognised as one before a loop is called endless.
const TURNS_BEFORE_ENDLESS: u64 = 8;

/// The loops that a warp is in, the outermost first. Those that it has left may follow.
#[derive(Clone, Default)]
pub struct Loops(Vec<Turning>);

#[derive(Clone)]
struct Turning {
    number: u32,
    /// Those that have ended, run or not.
    turns: u64,
    /// The turns that are left of those being watched, or of those that stand for others.
    left: u64,
    leap: Option<Leap>,
    /// By the guards of the turns being watched, in periods.
    ahead: Outlook,
    /// The latest that was found, in turns from the loop's start.
    own: Option<Outlook>,
    /// The least among the block's warps at their latest barrier, with the block's haste.
    agreed: Option<(Outlook, Haste)>,
    /// How many leaps in a hurry it has made.
    strata: u64,
}

#[derive(Clone, Copy)]
struct Outlook {
    /// How far every branch stays as it is, and how far those that end the loop do.
    alike: u64,
    running: u64,
}

/// A window of turns that is counted `times` over.
#[derive(Clone, Copy)]
struct Leap {
    periods: u64,
    times: u64,
    /// How many of the windows that do not run come before the one that does.
    before: u64,
    is_exact: bool,
}

/// How far a block is past its share of the work, and so what it gives up to end soon.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Haste {
    None,
    /// Loops whose turns differ are sampled.
    Some,
    /// So are loops whose turns differ only in alignment, and short ones around others.
    Great,
}

impl Outlook {
    const OPEN: Self = Self { alike: u64::MAX, running: u64::MAX };

    fn and(self, other: Self) -> Self {
        Self { alike: self.alike.min(other.alike), running: self.running.min(other.running) }
    }
}

impl Loops {
    pub fn limit(&mut self, drifts: &Drifts, room: Room) {
        for along in &drifts.loops {
            if let Some(turning) = self.0.get_mut(along.depth) {
                let alike = room.periods(along.drift);
                let running = if along.decides_exit { alike } else { u64::MAX };
                turning.ahead = turning.ahead.and(Outlook { alike, running });
            }
        }
    }

    /// Each loop whose turns now stand for others: its depth, the periods in a window, and the windows.
    pub fn standing(&self) -> impl Iterator<Item = (usize, u64, u64)> {
        let leaps = self.0.iter().enumerate();
        leaps.filter_map(|(depth, it)| it.leap.map(|leap| (depth, leap.periods, leap.times)))
    }

    fn weight(&self) -> u64 {
        self.standing().fold(1, |weight, (.., times)| weight.saturating_mul(times))
    }
}

impl Turning {
    fn watch(&mut self, shape: &Loop) {
        (self.left, self.ahead) = (shape.repetition.period, Outlook::OPEN);
    }

    /// Ends a turn that is being watched, and gives what is then known of those to come.
    fn look_ahead(&mut self, shape: &Loop, haste: Haste) -> Option<(Outlook, Haste)> {
        if self.left == 0 {
            let until = |periods: u64| {
                periods.saturating_mul(shape.repetition.period).saturating_add(self.turns)
            };
            self.own = Some(Outlook {
                alike: until(self.ahead.alike),
                running: until(self.ahead.running),
            });
            self.watch(shape);
        }
        if shape.has_barrier { self.agreed.take() } else { self.own.map(|own| (own, haste)) }
    }

    /// The last period that is alike always runs, so that the far end of each address is checked.
    fn plan_leap(&mut self, shape: &Loop, outlook: Outlook, haste: Haste) -> Option<Leap> {
        let (repetition, is_hurried) = (shape.repetition, haste != Haste::None);
        // Leaving out such turns ends the search for races, so it waits until it is needed.
        if shape.is_pipelined && !is_hurried {
            return None;
        }
        let periods_to =
            |turn: u64| (turn.saturating_sub(self.turns) / repetition.period).saturating_sub(1);
        let (alike, running) = (periods_to(outlook.alike), periods_to(outlook.running));
        let may_leap = repetition.is_followed && (shape.leaves_only_data || is_hurried);
        let shortest =
            if haste == Haste::Great && shape.has_inner_loop { 2 } else { SHORTEST_LEAP };
        let times = alike / repetition.realigns;
        let is_long = times >= 2 && alike * repetition.period >= shortest;
        if may_leap && is_long && (!is_hurried || alike >= running / 8) {
            let is_exact = repetition.is_exact && shape.leaves_only_data;
            return Some(Leap { periods: repetition.realigns, times, before: 0, is_exact });
        }
        let is_nearly_done = may_leap && alike >= running && haste != Haste::Great;
        if !is_hurried || is_nearly_done || running * repetition.period < shortest {
            return None;
        }
        // The window lies in the middle of those it stands for, which is right for a steady trend.
        let (periods, strata) =
            if shape.has_inner_loop { (1, 8) } else { (repetition.realigns.max(4), 4) };
        let windows = running / periods;
        let times = (windows / u64::saturating_sub(strata, self.strata).max(1)).max(windows.min(3));
        self.strata += 1;
        (times >= 2).then(|| Leap { periods, times, before: (times - 1) / 2, is_exact: false })
    }
}

impl Resident {
    fn leave_out(&mut self, shape: &Loop, turns: u64) {
        self.loops.0[shape.depth].turns += turns;
        for &(counter, step) in &shape.counters {
            self.warp.add(counter, (step as u64).wrapping_mul(turns));
        }
    }
}

impl Machine {
    fn haste(&self, launch: &Launch) -> Haste {
        let first_work = self.state.observation.as_ref().map_or(0, |seen| seen.first_work);
        match (self.state.replayed_work() - first_work) / launch.course.patience.max(1) {
            0 => Haste::None,
            1..16 => Haste::Some,
            _ => Haste::Great,
        }
    }

    pub(super) fn meet_mark(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
        mark: Mark,
    ) {
        match mark {
            Mark::EnterLoop(number) => self.enter_loop(launch, slot, number),
            Mark::EndTurn(number) => self.end_turn(workload, launch, slot, number),
            Mark::Guard(number) => self.check_guard(launch, slot, number as usize),
        }
    }

    fn check_guard(&mut self, launch: &Launch, slot: usize, number: usize) {
        let (Some(regularity), Some(seen)) =
            (&launch.course.regularity, &mut self.state.observation)
        else {
            return;
        };
        let (resident, guard) = (&mut self.warps[slot], &regularity.guards[number]);
        let room = guard.room(&resident.warp, launch.code());
        seen.guard_rooms[number] = seen.guard_rooms[number].and(room);
        resident.loops.limit(&guard.drifts, room);
        self.state.work += cost::GUARD;
        self.state.tally.guard_work += cost::GUARD * resident.warp.weight;
    }

    fn enter_loop(&mut self, launch: &Launch, slot: usize, number: u32) {
        let (resident, shape) = (&mut self.warps[slot], launch.course.shape_of_loop(number));
        let (left, ahead) = (shape.repetition.period, Outlook::OPEN);
        resident.loops.0.truncate(shape.depth);
        let turning = Turning {
            number,
            turns: 0,
            left,
            leap: None,
            ahead,
            own: None,
            agreed: None,
            strata: 0,
        };
        resident.loops.0.push(turning);
    }

    fn end_turn(&mut self, workload: &Workload, launch: &Launch, slot: usize, number: u32) {
        let (haste, shape) = (self.haste(launch), launch.course.shape_of_loop(number));
        let resident = &mut self.warps[slot];
        let Some(turning) = resident.loops.0.get_mut(shape.depth).filter(|_| shape.is_counted)
        else {
            return;
        };
        (turning.turns, turning.left) = (turning.turns + 1, turning.left - 1);
        let window = |leap: Leap| leap.periods * shape.repetition.period;
        if let Some(leap) = turning.leap {
            if turning.left == 0 {
                (turning.leap, turning.own, turning.agreed) = (None, None, None);
                turning.watch(shape);
                resident.leave_out(shape, (leap.times - 1 - leap.before) * window(leap));
                resident.warp.weight = resident.loops.weight();
            }
            return;
        }
        let Some((outlook, haste)) = turning.look_ahead(shape, haste) else { return };
        if outlook.running >= limits::ENDLESS_TURNS {
            if turning.turns >= TURNS_BEFORE_ENDLESS {
                self.found_endless_loop(workload, launch, slot, shape);
            }
            return;
        }
        let Some(leap) = turning.plan_leap(shape, outlook, haste) else { return };
        (turning.leap, turning.left) = (Some(leap), window(leap));
        resident.leave_out(shape, leap.before * window(leap));
        resident.warp.weight = resident.loops.weight();
        if resident.warp.weight > limits::ENDLESS_TURNS {
            resident.warp.weight = 1;
            self.halt = Some(Halt::Uncountable);
        }
        self.state.leave_out_turns(launch, leap.is_exact);
        if shape.is_pipelined {
            self.stop_waiting(launch);
        }
    }

    fn found_endless_loop(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
        shape: &Loop,
    ) {
        let resident = &self.warps[slot];
        let thread = findings::thread(
            launch,
            resident.id,
            resident.warp.paths.active.trailing_zeros() as usize,
        );
        let finding = findings::endless_loop(workload, shape.span, &thread);
        (self.halt, self.end) = (Some(Halt::Endless), Some(End::Stopped(finding.message.clone())));
        self.state.findings.add_first(self.state.step, finding);
    }

    /// At a barrier, tells each warp of a block how far all of them can see.
    pub(super) fn agree_on_leaps(&mut self, launch: &Launch, place: usize) {
        let haste = self.haste(launch);
        let warps = &mut self.warps[launch.slots(place)];
        let is_live = |resident: &Resident| resident.warp.paths.live() != 0;
        let Some(first) = warps.iter().position(is_live) else { return };
        for depth in 0..warps[first].loops.0.len() {
            let Turning { number, turns, .. } = warps[first].loops.0[depth];
            let least =
                warps.iter().filter(|it| is_live(it)).try_fold(Outlook::OPEN, |least, resident| {
                    let turning = resident
                        .loops
                        .0
                        .get(depth)
                        .filter(|it| (it.number, it.turns) == (number, turns))?;
                    Some(least.and(turning.own?))
                });
            for turning in warps.iter_mut().filter_map(|resident| resident.loops.0.get_mut(depth)) {
                turning.agreed = least.map(|least| (least, haste));
            }
        }
    }
}
