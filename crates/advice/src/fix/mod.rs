//! Changes that are offered only after they have been run.

mod compiled;
mod conflicts;
mod layout;
mod obstacle;
mod races;
mod rewrite;
mod search;
mod stale;
mod target;
mod trial;
mod uses;

use alloc::{string::String, vec::Vec};

use warplens_model::{Effect, Fix, Kind, Program, Report, Scenario, Severity};
use warplens_ptx::is_ptx;
use warplens_words::append;

use crate::task::{Desk, Task};
use crate::text::{self, Edit};

/// Looks for layouts that remove bank conflicts, and for cures for races and stale reads.
pub struct FixSearch(Task<Vec<Advice>>);

/// What the search adds to a finding.
struct Advice {
    /// By position in the report's findings.
    finding: usize,
    /// The best first.
    fixes: Vec<Fix>,
    remark: String,
    /// Whether the remark shows that nothing need be done.
    clears: bool,
}

impl Advice {
    fn fixes(finding: usize, fixes: &[Fix]) -> Self {
        Self { finding, fixes: fixes.into(), remark: String::new(), clears: false }
    }
}

impl FixSearch {
    /// `report` is the scenario's, after [`explain`](crate::explain).
    pub fn new(scenario: &Scenario, report: &Report) -> Self {
        let curable = |kind| matches!(kind, Kind::BankConflict | Kind::StaleRead | Kind::Race);
        // A fix is an edit of C++. PTX is changed by changing what it was compiled from.
        let is_ptx = matches!(&scenario.program, Program::Cuda(file) if is_ptx(&file.source));
        let needed = !is_ptx && report.findings.iter().any(|finding| curable(finding.kind));
        let inputs = needed
            .then(|| (Scenario { accesses: report.accesses, ..scenario.clone() }, report.clone()));
        Self(Task::new(|desk| async move {
            if let Some((scenario, report)) = &inputs {
                search(&desk, scenario, report).await;
            }
        }))
    }

    /// Works for about `fuel`, as the simulator counts it, and says whether all is done.
    pub fn run(&mut self, fuel: u64) -> bool {
        self.0.run(fuel)
    }

    /// Adds what was found to the report that the search was made from. Call it once.
    pub fn apply(&self, report: &mut Report) {
        for advice in self.0.desk.result.borrow().iter() {
            let Some(finding) = report.findings.get_mut(advice.finding) else { continue };
            if let Some((best, others)) = advice.fixes.split_first() {
                (finding.fix, finding.other_fixes) = (Some(best.clone()), others.into());
            }
            let shorter = finding.message.clone();
            append(&mut finding.message, &advice.remark);
            // The load and the store of one `+=` have the same message, and the same remark.
            if !report.summary.contains(&finding.message) {
                report.summary = report.summary.replacen(&shorter, &finding.message, 1);
            }
            if advice.clears {
                (finding.severity, finding.cure) = (Severity::Note, None);
                finding.lesson = Some("profiler-figures".into());
            }
        }
    }
}

async fn search(desk: &Desk<Vec<Advice>>, scenario: &Scenario, report: &Report) {
    let orders = races::advise(&desk.meter, scenario, report).await;
    desk.result.borrow_mut().extend(orders);
    let cures = stale::advise(&desk.meter, scenario, report).await;
    desk.result.borrow_mut().extend(cures);
    let layouts = conflicts::advise(&desk.meter, scenario, report).await;
    desk.result.borrow_mut().extend(layouts);
}

/// A fix, not yet verified, that makes edits to one file.
fn editing(text: &str, file: Option<&str>, title: String, edits: &[Edit]) -> Fix {
    let (source, diff) = (text::edited(text, edits), text::diff(text, edits));
    Fix { title, source, diff, file: file.map(Into::into), ..Fix::default() }
}

fn effect(name: &str, before: u64, after: u64) -> Effect {
    Effect { name: name.into(), before, after }
}
