//! Cures for races: the fewest and weakest edits after which no schedule has the race.

mod remedies;

use alloc::{collections::VecDeque, format, vec::Vec};
use core::ops::ControlFlow;

use warplens_model::{Failure, Finding, Fix, Kind, Place, Report, Scenario, Severity};
use warplens_sim::Simulation;
use warplens_words::{append, counted};

use self::remedies::{Race, Remedy, remedies};
use super::trial::shortened;
use super::{Advice, editing, effect};
use crate::bounds::{
    CURE_SAMPLE, CURE_SEEDS, CURED_LAUNCHES, CURED_RACES, LAUNCH_FUEL, RACE_EDITS, RACE_FUEL,
    RACE_TRIALS, WEAK_CURE_FUEL, WHOLE_CURE_STEPS, WHOLE_RERUN_STEPS,
};
use crate::difference::races;
use crate::schedules::{under_schedules, weak};
use crate::task::Meter;
use crate::text::{self, Tokens};

pub(super) async fn advise(meter: &Meter, scenario: &Scenario, report: &Report) -> Vec<Advice> {
    // A race with an asynchronous copy has a cause of its own, which no fence or barrier cures.
    let is_curable = |it: &(usize, &Finding)| it.1.kind == Kind::Race && it.1.cause.is_none();
    let mut found =
        report.findings.iter().enumerate().filter(is_curable).take(CURED_RACES).peekable();
    if found.peek().is_none() || report.launches.len() > CURED_LAUNCHES {
        return Vec::new();
    }
    let runner = Runner { meter, until: meter.spent() + RACE_FUEL };
    let Some((scenario, before)) = &runner.trial_of(scenario, report).await else {
        return Vec::new();
    };
    let mut advice = Vec::new();
    for (position, finding) in found {
        let file = finding.place.file.as_deref();
        let tokens = Tokens::new(text::of_file(scenario, file));
        let case = Case { runner, scenario, before, file, tokens };
        if let Some(fix) = case.cure(finding).await {
            advice.push(Advice::fixes(position, &[fix]));
        }
    }
    advice
}

/// Makes runs for as long as the search has fuel.
#[derive(Clone, Copy)]
struct Runner<'a> {
    meter: &'a Meter,
    until: u64,
}

impl Runner<'_> {
    /// The scenario to rerun, with its report: a sample of a long run, if that has a race too.
    async fn trial_of(self, scenario: &Scenario, report: &Report) -> Option<(Scenario, Report)> {
        let is_within = |steps| report.steps <= steps && report.sampled.is_none();
        let sample = (!is_within(WHOLE_RERUN_STEPS)).then_some(Some(CURE_SAMPLE));
        for blocks in sample.into_iter().chain(is_within(WHOLE_CURE_STEPS).then_some(None)) {
            let trial = shortened(scenario, blocks);
            if let Some(report) = self.run(&trial).await.filter(|it| races(it) > 0) {
                return Some((trial, report));
            }
        }
        None
    }

    async fn run(self, scenario: &Scenario) -> Option<Report> {
        if self.meter.spent() >= self.until {
            return None;
        }
        let mut simulation = self.meter.compile(scenario).await.ok()?;
        self.meter.run(&mut simulation, self.until).await.ok()?;
        let report = simulation.run(0).ok()?.then(|| simulation.report())?;
        self.meter.spend(LAUNCH_FUEL * report.launches.len() as u64).await;
        Some(report)
    }
}

/// The search for a cure in one file.
struct Case<'a> {
    runner: Runner<'a>,
    scenario: &'a Scenario,
    before: &'a Report,
    file: Option<&'a str>,
    tokens: Tokens<'a>,
}

enum Trial {
    Unsound,
    Leaves(Race),
    Cures { runs: u64, races: u64 },
}

fn is_same(a: &Race, b: &Race) -> bool {
    [(&b.later, &b.earlier), (&b.earlier, &b.later)].contains(&(&a.later, &a.earlier))
}

impl Case<'_> {
    /// A finding of the text after `remedy`, by the tokens that it had before.
    fn locate(&self, finding: &Finding, remedy: &Remedy) -> Option<Race> {
        let within = |place: &Place| {
            let old = |byte: u32| text::unedited_byte(&remedy.edits, byte as usize) as u32;
            let (start, end) = (old(place.start), old(place.end.saturating_sub(1)) + 1);
            let tokens = self.tokens.within(&Place { start, end, ..Place::default() });
            // A place in the text of an `asm` statement lies inside one token.
            let tokens =
                if tokens.is_empty() { tokens.start.checked_sub(1)?..tokens.start } else { tokens };
            (place.file.as_deref() == self.file).then_some(tokens)
        };
        let missing =
            finding.missing.iter().map(|it| Some((it.kind, it.scope, within(&it.place)?)));
        Some(Race {
            later: within(&finding.place)?,
            earlier: within(finding.other.as_ref()?)?,
            missing: missing.collect::<Option<_>>()?,
        })
    }

    fn races_in(&self, report: &Report, remedy: &Remedy) -> Vec<Race> {
        let found = report.findings.iter().filter(|it| it.kind == Kind::Race);
        found.filter_map(|it| self.locate(it, remedy)).collect()
    }

    fn fix(&self, remedy: &Remedy) -> (Fix, Scenario) {
        let fix = editing(self.tokens.text, self.file, remedy.title(), &remedy.edits);
        let mut cured = self.scenario.clone();
        fix.apply(&mut cured);
        (fix, cured)
    }

    /// One edit may only uncover the next race, so remedies are added up, the fewest first.
    async fn cure(&self, finding: &Finding) -> Option<Fix> {
        let untouched = Remedy::default();
        let (wanted, mut others) =
            (self.locate(finding, &untouched)?, self.races_in(self.before, &untouched));
        // A sample proves nothing unless it has the race.
        let wanted = others.swap_remove(others.iter().position(|it| is_same(it, &wanted))?);
        let mut pending = VecDeque::from([(untouched, wanted.clone(), 1)]);
        let mut trials = 0..RACE_TRIALS;
        while let Some((so_far, race, edits)) = pending.pop_front() {
            for remedy in remedies(&self.tokens, &race) {
                trials.next()?;
                let remedy = so_far.clone().and(&remedy);
                match self.try_schedules(&remedy, &others).await {
                    Trial::Unsound => {}
                    Trial::Leaves(next) if next == race || edits == RACE_EDITS => {}
                    Trial::Leaves(next) => pending.push_back((remedy, next, edits + 1)),
                    Trial::Cures { runs, races } => {
                        if let Some(fix) = self.try_reorderings(&remedy, &wanted, runs, races).await
                        {
                            return Some(fix);
                        }
                    }
                }
            }
        }
        None
    }

    /// The `known` races have findings of their own, and may stay.
    async fn try_schedules(&self, remedy: &Remedy, known: &[Race]) -> Trial {
        let (cured, mut runs, mut most) = (self.fix(remedy).1, 0, 0);
        for scenario in under_schedules(&cured, CURE_SEEDS) {
            let Some(report) = self.sound_run(&scenario).await else { return Trial::Unsound };
            let mut left = self.races_in(&report, remedy).into_iter();
            if let Some(race) = left.find(|race| !known.iter().any(|it| is_same(it, race))) {
                return Trial::Leaves(race);
            }
            (runs, most) = (runs + 1, races(&report).max(most));
        }
        Trial::Cures { runs, races: most }
    }

    /// A run that ends, with no kind of error that the original lacks.
    async fn sound_run(&self, scenario: &Scenario) -> Option<Report> {
        let is_new = |finding: &Finding| {
            finding.severity == Severity::Error
                && self.before.findings.iter().all(|it| it.kind != finding.kind)
        };
        self.runner.run(scenario).await.filter(|it| it.complete && !it.findings.iter().any(is_new))
    }

    /// An older card may let the two accesses pass each other even though they no longer race.
    async fn try_reorderings(
        &self,
        remedy: &Remedy,
        wanted: &Race,
        mut runs: u64,
        left: u64,
    ) -> Option<Fix> {
        let (mut fix, cured) = self.fix(remedy);
        let mut is_passed = false;
        let mut visit = |_: &Scenario, ended: Result<&Simulation, Failure>| {
            let findings = ended.map(|it| it.report().findings).unwrap_or_default();
            let reordered = findings.iter().filter(|it| it.kind == Kind::Reordered);
            is_passed =
                reordered.filter_map(|it| self.locate(it, remedy)).any(|it| is_same(&it, wanted));
            runs += 1;
            if is_passed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        weak::search(self.runner.meter, &cured, WEAK_CURE_FUEL, &mut visit).await;
        fix.effects = [effect("races", races(self.before), left)].into();
        let blocks = cured.sample.map(|it| format!(" of {} a launch", counted(it.into(), "block")));
        fix.verified = format!(
            "This race is gone in {}{}, with accesses reordered too. Other data or another launch may need more.",
            counted(runs, "run"),
            blocks.unwrap_or_default()
        );
        if left > 0 {
            append(&mut fix.verified, &format!("That leaves {}.", counted(left, "other race")));
        }
        (!is_passed).then_some(fix)
    }
}
