//! Chooses what a picture of a finished run shows.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use warplens_draw::{Access, Picture, Scene};
use warplens_model::{
    Failure, Kind, Launch, Problem, Program, Report, Scenario, Site, Space, options::name_of,
};
use warplens_sim::{Replay, Simulation};

pub const DEFAULT_WIDTH: u32 = 760;
pub const WIDTHS: RangeInclusive<i64> = 280..=4000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    Transactions,
    Banks,
    Tile,
    Caches,
    Timeline,
    /// The time that each part of the card needs.
    Limits,
    /// The traffic from the SMs to DRAM.
    Memory,
    /// Which access passed which, in a weak run.
    Ordering,
}

/// What is `None` is chosen so as to show the run's chief problem.
pub struct Subject<'a> {
    pub view: Option<View>,
    /// The source line of the access.
    pub line: Option<u32>,
    /// Its text in the source.
    pub text: Option<&'a str>,
    pub step: Option<u64>,
    /// Whether to show only what the lanes access, as for an exam.
    pub as_question: bool,
    pub width: u32,
}

impl Default for Subject<'_> {
    fn default() -> Self {
        Self {
            view: None,
            line: None,
            text: None,
            step: None,
            as_question: false,
            width: DEFAULT_WIDTH,
        }
    }
}

pub fn draw(
    scenario: &Scenario,
    (simulation, report): &(Simulation, Report),
    subject: &Subject,
) -> Result<Picture, Failure> {
    if let Some(step) = subject.step.filter(|&step| step > report.steps) {
        return Err(refusal(format!("there is no step {step}: the run has {}", report.steps)));
    }
    let gpu = warplens_sim::gpu_as_run(warplens_sim::gpu(scenario)?, report);
    let scene = Scene { gpu: &gpu, report, width: subject.width };
    let stale = report.findings.iter().find(|finding| finding.kind == Kind::StaleRead);
    let step = subject.step.or(stale.and_then(|finding| finding.step)).unwrap_or(report.steps);
    let mut replay = Replay::new(simulation);
    let wants_access = subject.line.is_some() || subject.text.is_some() || subject.as_question;
    match subject.view {
        Some(
            view @ (View::Timeline | View::Caches | View::Limits | View::Memory | View::Ordering),
        ) if subject.as_question => Err(refusal(format!(
            "a question is about one request, which the {} picture is not",
            name_of(view)
        ))),
        Some(View::Limits) => Ok(warplens_draw::limits(&scene, longest_launch(report)?)),
        Some(View::Memory) => Ok(warplens_draw::memory_chart(&scene, longest_launch(report)?)),
        Some(View::Timeline) => {
            let count = warplens_draw::timeline_capacity(subject.width) as u64;
            let first =
                step.saturating_sub(count / 2).min((report.steps + 1).saturating_sub(count));
            Ok(warplens_draw::timeline(&scene, &replay.events(first.max(1), count as usize), step))
        }
        Some(View::Caches) => Ok(warplens_draw::caches(&scene, &replay.frame(step))),
        Some(View::Ordering) => ordering(&scene),
        None if report.execution.is_some() && !wants_access && subject.step.is_none() => {
            ordering(&scene)
        }
        None if stale.is_some() && !wants_access => {
            Ok(warplens_draw::caches(&scene, &replay.frame(step)))
        }
        _ if subject.step.is_some() => {
            let frame = replay.frame(step);
            let access = Access::of_frame(&frame)
                .ok_or_else(|| refusal(format!("step {step} is not a memory request")))?;
            Ok(of_access(&scene, access, subject))
        }
        _ => Ok(of_access(&scene, Access::of_site(site(scenario, report, subject)?), subject)),
    }
}

fn ordering(scene: &Scene) -> Result<Picture, Failure> {
    let why = "no access passed another in this run; replay a weak outcome of `warplens schedules`";
    let execution = scene.report.execution.as_ref().ok_or_else(|| refusal(why.into()))?;
    Ok(warplens_draw::ordering(scene, execution))
}

fn of_access(scene: &Scene, access: Access, subject: &Subject) -> Picture {
    match (subject.view, access.request.space) {
        (view, _) if subject.as_question => {
            warplens_draw::question(scene, access, matches!(view, Some(View::Banks | View::Tile)))
        }
        (Some(View::Tile), _) => warplens_draw::tile(scene, access),
        (Some(View::Banks), _) | (None, Space::Shared) => warplens_draw::banks(scene, access),
        _ => warplens_draw::transactions(scene, access),
    }
}

fn longest_launch(report: &Report) -> Result<&Launch, Failure> {
    let timed =
        report.launches.iter().filter_map(|launch| Some((launch, launch.time.as_ref()?.ns)));
    let longest = timed.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(launch, _)| launch);
    longest.ok_or_else(|| refusal("no launch has whole figures to draw".into()))
}

/// The most wasteful access that suits the view. An expression suits them all.
fn site<'a>(
    scenario: &Scenario,
    report: &'a Report,
    subject: &Subject,
) -> Result<&'a Site, Failure> {
    let view = subject.view.filter(|_| matches!(scenario.program, Program::Cuda(_)));
    let wants_shared = view.map(|view| view != View::Transactions);
    let suits = |site: &&Site| {
        wants_shared.is_none_or(|shared| shared == (site.space == Space::Shared))
            && subject.line.is_none_or(|line| line == site.place.line)
            && subject.text.is_none_or(|text| text == site.text)
    };
    report.ranking.iter().map(|&at| &report.sites[at as usize]).find(suits).ok_or_else(|| {
        let memory = wants_shared.map_or("", |shared| if shared { "shared " } else { "global " });
        let place = subject.line.map_or(String::new(), |line| format!(" on line {line}"));
        refusal(format!("there is no {memory}memory access{place} to draw"))
    })
}

fn refusal(message: String) -> Failure {
    Problem::new(message).into()
}
