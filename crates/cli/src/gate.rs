//! `--deny`: a check that passes only what it checked.

use std::collections::{BTreeMap, BTreeSet};

use clap::{Arg, ArgAction, ArgMatches};
use warplens_model::{Finding, Kind, Report, Scenario, options};

use warplens_words::append;

use crate::{
    flags::{flag, one_of},
    output::{self, Status},
    text,
};

pub fn deny_flag() -> Arg {
    let help = "Exit with 1 if there is such a finding, and with 3 if that could not be checked";
    one_of(flag("deny", "KIND", help), options::names_of::<Kind>())
        .action(ArgAction::Append)
        .value_delimiter(',')
}

/// The kinds of finding that are denied.
#[derive(Clone, Default)]
pub struct Gate(pub Vec<Kind>);

/// Each reason is a clause, and is given once.
#[derive(Default)]
pub struct Verdict {
    pub failures: Vec<String>,
    pub unchecked: Vec<String>,
}

impl Gate {
    pub fn of(matches: &ArgMatches) -> Self {
        let names = matches.get_many::<String>("deny").into_iter().flatten();
        Self(names.filter_map(|name| options::choice_named(name)).collect())
    }

    pub fn denies(&self, kind: Kind) -> bool {
        self.0.contains(&kind)
    }

    pub fn denies_anything(&self) -> bool {
        !self.0.is_empty()
    }

    /// A fault can lie in any block, so denying one runs them all, unless the user asked for fewer.
    pub fn widen(&self, scenario: &mut Scenario) {
        if self.0.iter().any(|&kind| is_fault(kind)) {
            scenario.sample.get_or_insert(options::ALL_BLOCKS);
        }
    }

    /// `standing` are those of the report's findings that no comment allows.
    pub fn judge(&self, report: &Report, standing: &[&Finding]) -> Verdict {
        let mut verdict = Verdict::default();
        for finding in standing.iter().filter(|finding| self.denies(finding.kind)) {
            verdict.fail(format!("found {}, which is denied", options::name_of(finding.kind)));
        }
        // Kinds that are unchecked for the same reasons are named together.
        let mut gaps = BTreeMap::<Vec<String>, BTreeSet<String>>::new();
        for &kind in &self.0 {
            gaps.entry(gaps_for(kind, report)).or_default().insert(options::name_of(kind));
        }
        for (reasons, kinds) in gaps.into_iter().filter(|(reasons, _)| !reasons.is_empty()) {
            let mut paragraph = Vec::from_iter(kinds).join(", ");
            reasons.iter().for_each(|reason| append(&mut paragraph, reason));
            verdict.leave_unchecked(paragraph);
        }
        verdict
    }
}

fn is_fault(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        StaleRead
            | Race
            | Reordered
            | SameValueWrite
            | OutOfBounds
            | BarrierDivergence
            | UninitialisedShared
            | UnfilledData
            | Deadlock
            | AssertionFailed
            | EndlessLoop
            | DivisionByZero
    )
}

/// Why the report may lack a finding of this kind that the program has.
pub fn gaps_for(kind: Kind, report: &Report) -> Vec<String> {
    let gaps = report.unchecked.iter().filter(|gap| gap.kinds.contains(&kind));
    let reasons: Vec<String> = gaps.map(|gap| gap.reason.clone()).collect();
    let remedy = || report.sampled.map(|_| "`--sample all` runs every block.".into());
    let cause = report.stopped.clone().or_else(remedy).filter(|_| !reasons.is_empty());
    reasons.into_iter().chain(cause).collect()
}

impl Verdict {
    pub fn fail(&mut self, reason: String) {
        add_once(&mut self.failures, reason);
    }

    pub fn leave_unchecked(&mut self, reason: String) {
        add_once(&mut self.unchecked, reason);
    }

    /// Takes in the verdict on one of several runs, which `label` names.
    pub fn include(&mut self, label: &str, other: Self) {
        other.failures.iter().for_each(|reason| self.fail(format!("{label}: {reason}")));
        other
            .unchecked
            .iter()
            .for_each(|reason| self.leave_unchecked(format!("{label}: {reason}")));
    }

    pub fn status(&self) -> Status {
        match (&self.failures[..], &self.unchecked[..]) {
            ([], []) => Status::Passed,
            ([], _) => Status::Unchecked,
            _ => Status::Failed,
        }
    }

    /// Gives the reasons on standard error.
    pub fn announce(&self) -> Status {
        for reason in &self.failures {
            output::tell(&text::failure(reason));
        }
        for reason in &self.unchecked {
            output::tell(&text::failure(&format!("left unchecked: {reason}")));
        }
        self.status()
    }
}

fn add_once(reasons: &mut Vec<String>, reason: String) {
    if !reasons.contains(&reason) {
        reasons.push(reason);
    }
}
