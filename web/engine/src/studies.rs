//! What takes further runs: other devices, other values and other schedules.

use warplens_advice::{CompareRun, ScheduleRun, SweepRun, on_device, parameters};
use warplens_draw as draw;
use warplens_model::{Comparison, Failure, Metric, Problem, Scenario, options};
use warplens_view::{Choice, Menu, Mode, Picture, Point, Query, Row, Study, View, field};
use warplens_words::{counted, duration, grouped, percent, tenths};

use crate::{
    FUEL,
    camera::{chosen_site, width},
    counters::{row, table},
    run::{Run, Shown, is_estimated},
    schedules,
    words::sentence,
};

/// The share of the page's width that a comparison's pictures take, and the least in CSS pixels.
const GLIMPSE_SHARE: u32 = 4;
const GLIMPSE_WIDTH: u32 = 140;

enum Work {
    Compare(CompareRun),
    Schedules(ScheduleRun),
    Sweep(SweepRun),
    /// Why there is nothing to run.
    Refused(String),
}

pub struct Task {
    pub view: View,
    work: Work,
    parameters: Menu,
    pub is_done: bool,
}

impl Task {
    /// `None` for a view that needs no further run.
    pub fn new(view: View, query: &Query, run: &Run, shown: &Shown) -> Option<Self> {
        let mut menu = Menu::default();
        let work = match view {
            View::Compare => Ok(Work::Compare(CompareRun::new(&run.scenario, &[]))),
            View::Schedules => ScheduleRun::new(&run.scenario).map(Work::Schedules),
            View::Sweep => {
                let names = parameters(&run.scenario, &shown.report);
                let wanted = names.iter().find(|name| **name == query.viewpoint.sweep.parameter);
                menu.chosen = wanted.or(names.first()).cloned().unwrap_or_default();
                let choice = |name: String| Choice { value: name.clone(), label: name };
                menu.choices = names.into_iter().map(choice).collect();
                start_sweep(&run.scenario, &menu.chosen, &query.viewpoint.sweep.values)
                    .map(Work::Sweep)
            }
            _ => return None,
        };
        let refusal =
            |failure: Failure| failure.errors.iter().map(|it| sentence(&it.message)).collect();
        let work = work.unwrap_or_else(|failure| Work::Refused(refusal(failure)));
        Some(Self { view, work, parameters: menu, is_done: false })
    }

    pub fn advance(&mut self) {
        self.is_done = match &mut self.work {
            Work::Compare(work) => work.run(FUEL),
            Work::Schedules(work) => work.run(FUEL),
            Work::Sweep(work) => work.run(FUEL),
            Work::Refused(_) => true,
        };
    }

    pub fn progress(&self) -> (String, f64) {
        match &self.work {
            Work::Compare(work) => ("Running on every generation".into(), work.progress()),
            Work::Schedules(work) => ("Trying other schedules".into(), work.progress()),
            Work::Sweep(work) => ("Sweeping".into(), work.progress()),
            Work::Refused(_) => Default::default(),
        }
    }

    /// What it has found so far.
    pub fn study(&self, query: &Query, run: &Run) -> Study {
        let mut study =
            Study { view: self.view, parameters: self.parameters.clone(), ..Study::default() };
        match &self.work {
            Work::Compare(work) => {
                let result = work.result();
                study.tables = vec![comparison(&result, query, &run.scenario)];
                if query.form.mode() == Mode::Kernel {
                    study.summary = result.summary;
                }
            }
            Work::Schedules(work) => {
                schedules::describe(&work.result(), &run.scenario, self.is_done, &mut study);
            }
            Work::Sweep(work) => plot(&work.result(), query, &mut study),
            Work::Refused(why) => study.summary.clone_from(why),
        }
        study
    }
}

fn start_sweep(scenario: &Scenario, parameter: &str, values: &str) -> Result<SweepRun, Failure> {
    if parameter.is_empty() {
        return Err(Problem::new(
            "there is nothing to sweep: try an expression such as `idx * stride`",
        )
        .into());
    }
    let values = match values.trim() {
        "" => Vec::new(),
        values => options::values(values).map_err(|error| Problem::new(error.to_string()))?,
    };
    SweepRun::new(scenario, parameter, &values, &[])
}

fn plot(sweep: &warplens_model::Sweep, query: &Query, study: &mut Study) {
    let wanted = Metric::ALL
        .into_iter()
        .find(|metric| options::name_of(metric) == query.viewpoint.sweep.metric);
    let metric = wanted.unwrap_or_else(|| sweep.metric());
    let choices =
        Metric::ALL.map(|it| Choice { value: options::name_of(it), label: it.label().into() });
    study.metrics = Menu { chosen: options::name_of(metric), choices: choices.into() };
    let mut failed = Vec::new();
    for (line, series) in sweep.series.iter().enumerate() {
        let mut points = Vec::new();
        for (at, point) in series.points.iter().enumerate() {
            failed.extend(point.error.as_ref().map(|why| (&series.label, point.value, why)));
            points.push(Point {
                lane: draw::point_lane(sweep, line, at),
                value: point.value,
                arch: series.arch.clone(),
                words: draw::describe_point(sweep, series, point, metric),
            });
        }
        study.lines.push(points);
    }
    study.pictures.push(Picture {
        view: View::Sweep,
        heading: format!("Sweep of {}", sweep.parameter),
        context: "click a point to open it, or use the arrow keys and Enter".into(),
        svg: draw::sweep(sweep, metric, width(query)).inline(),
        ..Picture::default()
    });
    if let Some((device, value, why)) = failed.first() {
        let (points, name) = (counted(failed.len() as u64, "point"), &sweep.parameter);
        study.summary =
            format!("{points} could not run. On {device} with {name} = {value}, {why}.");
    } else if sweep.parameter == "block.x" && query.form.get(field::INDEX).is_some() {
        study.summary =
            "Any free name can be swept too: try `idx + offset` or `idx * stride`.".into();
    }
}

fn comparison(comparison: &Comparison, query: &Query, scenario: &Scenario) -> warplens_view::Table {
    const NAMES: [&str; 7] = [
        "Transactions",
        "Bytes moved",
        "Efficiency",
        "Wavefronts",
        "Conflicts",
        "Stale reads",
        "Time (estimated)",
    ];
    let reports = || comparison.devices.iter().filter_map(|device| device.report.as_ref());
    let has_global =
        reports().any(|report| report.sites.iter().any(|site| site.figures.bytes_moved > 0));
    let has_shared =
        reports().any(|report| report.sites.iter().any(|site| site.figures.wavefronts > 0));
    let has_stale = reports().any(|report| report.totals.stale_reads > 0);
    // A few warps take only as long as any launch does.
    let has_time = query.form.mode() == Mode::Kernel;
    let is_shown =
        [has_global, has_global, has_global, has_shared, has_shared, has_stale, has_time];
    let columns = || (0..NAMES.len()).filter(|&at| is_shown[at]);
    // The same access on every device, which is not each one's own worst.
    let site = reports().find_map(|report| {
        report.sites.get(chosen_site(report, &query.viewpoint.moment)? as usize)
    });

    let device_row = |device: &warplens_model::DeviceRun| {
        let on_it = on_device(scenario, &device.arch);
        let mut row = row(vec![device.label.clone()]);
        let Some(report) = &device.report else {
            row.cells.push(sentence(device.error.as_deref().unwrap_or("not run yet")));
            return row;
        };
        let mut sum = warplens_model::Figures::default();
        report.sites.iter().for_each(|site| sum.add(&site.figures, 1));
        let cells = [
            grouped(sum.transactions),
            grouped(sum.bytes_moved),
            percent(sum.bytes_used, sum.bytes_moved),
            grouped(sum.wavefronts),
            grouped(sum.conflicts),
            grouped(report.totals.stale_reads),
            match report.ns().zip(device.time_ratio) {
                Some((ns, ratio)) => format!("{} ({}×)", duration(ns), tenths(ratio)),
                None => "–".into(),
            },
        ];
        row.cells.extend(columns().map(|at| cells[at].clone()));
        let own = report
            .sites
            .iter()
            .find(|own| site.is_some_and(|it| (&it.place, it.op) == (&own.place, own.op)));
        if let (Some(own), Ok(gpu)) = (own, warplens_sim::gpu(&on_it)) {
            row.svg =
                draw::glimpse(&gpu, &own.worst, GLIMPSE_WIDTH.max(width(query) / GLIMPSE_SHARE))
                    .inline();
        }
        let switches = crate::form::from_scenario(&on_it);
        let patch = field::DEVICE.map(|name| (name.into(), switches.get(name).map(String::from)));
        Row { action: Some((device.label.clone(), patch.into())), ..row }
    };
    let request = site.map_or(String::new(), |site| format!("One request of {}", site.text));
    let mut head = vec!["Device"];
    head.extend(columns().map(|at| NAMES[at]).chain([request.as_str()]));
    let note = if reports().any(|report| !report.complete) {
        "Some runs did not end, so their figures are those so far."
    } else if reports().any(is_estimated) {
        "Totals over the whole run, worked out from a part of it. Choose a device to open it."
    } else {
        "Totals over the whole run. Choose a device to open it."
    };
    table(
        "compare",
        "Every generation",
        note,
        &head,
        comparison.devices.iter().map(device_row).collect(),
    )
}
