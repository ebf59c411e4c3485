//! A report as the page shows it.

use warplens_model::{self as model, Kind, Origin, Report, Severity, Space, options::name_of};
use warplens_view::{self as view, Buffer, Form, Input, Mode, Outcome, Patch, Query, Tone, field};
use warplens_words::{counted, grouped, percent, tenths};

use crate::{
    basis::basis,
    form::{defines, missing_field, span, text_at},
    run::{Run, Shown},
    words::{mentions, sentence},
};

/// More than this would slow the page, and the report under Share has it all.
const MOST_OUTPUT_BYTES: usize = 20_000;
const THREAD_NAMES: [&str; 6] = ["idx", "tid", "lane", "warp", "threadIdx", "blockIdx"];

pub fn first_stale(report: &Report) -> Option<u64> {
    report.findings.iter().filter(|it| it.kind == Kind::StaleRead).filter_map(|it| it.step).min()
}

pub fn outcome(query: &Query, run: &Run, shown: &Shown) -> Outcome {
    let form = &query.form;
    let report = &shown.report;
    let (inputs, buffers) = launch_fields(form.mode(), report);
    let kept = report.stdout.floor_char_boundary(MOST_OUTPUT_BYTES);
    let rest = match (kept < report.stdout.len(), report.stdout_partial) {
        (true, _) => "\n… (the rest is in the JSON report)",
        (false, true) => "\n… (partial: only a part of the launch has run)",
        (false, false) => "",
    };
    // The gravest first, and otherwise in the report's order.
    let findings =
        [Severity::Error, Severity::Warning, Severity::Note].into_iter().flat_map(|severity| {
            report.findings.iter().filter(move |finding| finding.severity == severity)
        });
    Outcome {
        // The basis tells of an estimate.
        summary: report.summary_without_sample().into(),
        basis: basis(run, shown, query.stopped),
        caveats: caveats(form, run, shown),
        findings: findings.map(|it| finding(form, report, it)).collect(),
        sites: report.ranking.iter().map(|&index| site(form, report, index)).collect(),
        copies: crate::counters::bulk_copies(report),
        is_compiled: report.accesses == model::Accesses::Compiled,
        kernels: report.kernels.clone(),
        launches: report.launches.iter().map(|launch| launch.kernel.clone()).collect(),
        inputs,
        buffers,
        unused_constants: unused_constants(form, &run.scenario),
        steps: report.steps,
        first_stale: first_stale(report),
        stdout: [&report.stdout[..kept], rest].concat(),
        litmus: crate::litmus::describe(&run.scenario, report),
    }
}

fn unused_constants(form: &Form, scenario: &model::Scenario) -> Vec<String> {
    let is_used = |name: &str| defines(scenario).iter().any(|define| define.name == name);
    let unused = form.family(field::CONSTANT).filter(|(name, _)| !is_used(name));
    unused.map(|(name, _)| field::named(field::CONSTANT, name)).collect()
}

pub fn launch_fields(mode: Mode, report: &Report) -> (Vec<Input>, Vec<Buffer>) {
    let buffers = report.arrays.iter().filter(|array| is_buffer(array) && mode == Mode::Kernel);
    let buffer = |it: &model::Array| Buffer { name: it.name.clone(), element: it.element.clone() };
    (inputs(mode, report), buffers.map(buffer).collect())
}

pub fn is_buffer(array: &model::Array) -> bool {
    !matches!(array.space, Space::Shared | Space::Local)
}

fn caveats(form: &Form, run: &Run, shown: &Shown) -> Vec<String> {
    let mut caveats = Vec::new();
    caveats.extend(why_incomplete(shown));
    // Whoever types `row * n + col` means the thread's row and column.
    let has_sliders = !run.scenario.args.is_empty();
    let varies = |name: &&str| mentions(form.text(field::INDEX), name);
    if form.mode() == Mode::Expression && has_sliders && !THREAD_NAMES.iter().any(varies) {
        let words = "Every thread has the same index, since a slider has one value for them all. \
                     Use `idx`, `lane` or `threadIdx.x` for what differs.";
        caveats.push(words.into());
    }
    caveats
}

fn why_incomplete(Shown { report, simulation, .. }: &Shown) -> Option<String> {
    if simulation.is_none() {
        return Some("Not complete: these are the figures so far.".into());
    }
    let is_fatal = |it: &model::Finding| {
        matches!(it.kind, Kind::Deadlock | Kind::AssertionFailed | Kind::EndlessLoop)
    };
    let why = report.stopped.as_deref()?;
    let (why, remedy) = match report.spent_budget {
        Some(model::BudgetKind::Instructions) => (why, " Raise it under “Device and schedule”."),
        Some(_) => (why, " The command line can raise it."),
        None if report.findings.iter().any(is_fatal) => ("The run cannot go on.", ""),
        None => (why, ""),
    };
    Some(["Not complete. ", why, remedy].concat())
}

fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Error,
        Severity::Warning => Tone::Warning,
        _ => Tone::Plain,
    }
}

/// Where the simulator's cure names a flag, this names the page's control.
fn cure(form: &Form, report: &Report, finding: &model::Finding) -> String {
    let Some(cure) = &finding.cure else { return String::new() };
    // The note that the first of several kernels was chosen stands at that kernel's name.
    let is_about_choice = || {
        let name = text_at(form, &span(form, &finding.place).field, &finding.place);
        matches!(&report.kernels[..], [first, _, ..] if first.rsplit(':').next() == Some(name))
    };
    match finding.kind {
        Kind::UnfilledData => "Fill it under “Buffers and their contents”, with an expression in \
                               `i`, or with `index`, `random` or `permutation`."
            .into(),
        Kind::Assumption if is_about_choice() => "Choose another kernel under “Launch”.".into(),
        _ => sentence(cure),
    }
}

fn finding(form: &Form, report: &Report, finding: &model::Finding) -> view::Finding {
    view::Finding {
        kind: name_of(finding.kind),
        tone: tone(finding.severity),
        span: span(form, &finding.place),
        other: finding.other.as_ref().map(|other| span(form, other)),
        message: sentence(&finding.message),
        cure: cure(form, report, finding),
        lesson: finding.lesson.clone().unwrap_or_default(),
        site: finding.site,
        step: finding.step,
        missing: finding.undefined.as_ref().map(|name| missing_field(form, name)),
        fixes: finding.fix.iter().chain(&finding.other_fixes).map(|it| fix(form, it)).collect(),
    }
}

fn fix(form: &Form, fix: &model::Fix) -> view::Fix {
    let mut diff = Vec::new();
    for hunk in &fix.diff {
        diff.extend((form.mode() == Mode::Kernel).then(|| format!("@line {}", hunk.line)));
        diff.extend(hunk.removed.iter().map(|line| format!("- {line}")));
        diff.extend(hunk.added.iter().map(|line| format!("+ {line}")));
    }
    let mut patch = Patch::new();
    let file =
        span(form, &model::Place { file: fix.file.clone(), ..model::Place::default() }).field;
    let is_list = form.mode() == Mode::Lanes;
    let text = if is_list { fix.source.replace(',', ", ") } else { fix.source.clone() };
    patch.push((file, Some(text)));
    if let Some(dlcm) = fix.dlcm {
        diff.push(format!("+ -dlcm={}", name_of(dlcm)));
        patch.push((field::DLCM.into(), Some(name_of(dlcm))));
    }
    let effect =
        |it: &model::Effect| format!("{} {} → {}", it.name, grouped(it.before), grouped(it.after));
    view::Fix {
        title: fix.title.clone(),
        diff,
        effects: fix.effects.iter().map(effect).collect(),
        verified: fix.verified.clone(),
        patch,
    }
}

pub fn kind_of(site: &model::Site) -> String {
    let whose = if site.remote { "another block's " } else { "" };
    format!("{whose}{} {}", name_of(site.space), name_of(site.op))
}

fn site(form: &Form, report: &Report, index: u32) -> view::Site {
    let site = &report.sites[index as usize];
    let figures = &site.figures;
    let requests = counted(figures.requests, "request");
    let mut cost = match figures.bytes_moved {
        _ if site.removed => "removed by the compiler".into(),
        0 => format!(
            "{requests}, {}, {}",
            counted(figures.wavefronts, "wavefront"),
            counted(figures.conflicts, "conflict")
        ),
        moved => {
            let (transactions, used) =
                (counted(figures.transactions, "transaction"), percent(figures.bytes_used, moved));
            format!("{requests}, {transactions}, {used} of bytes used")
        }
    };
    if site.stale_reads > 0 {
        cost += &format!(", {}", counted(site.stale_reads, "stale read"));
    }
    let is_warned =
        report.findings.iter().any(|it| it.site == Some(index) && it.severity != Severity::Note);
    let is_about_it = |it: &model::Finding| {
        it.site == Some(index) || it.place == site.place || it.other.as_ref() == Some(&site.place)
    };
    let has_error =
        report.findings.iter().any(|it| it.severity == Severity::Error && is_about_it(it));
    let is_ideal = figures.excess() <= 1.0;
    let merged = |place| {
        let span = span(form, place);
        let text = format!("{} (line {})", text_at(form, &span.field, place), span.line);
        (span, text)
    };
    view::Site {
        index,
        span: span(form, &site.place),
        text: site.text.clone(),
        kind: kind_of(site),
        cost,
        excess: match is_ideal {
            _ if site.stale_reads > 0 => "stale".into(),
            true if has_error => "!".into(),
            true => String::new(),
            false => tenths(figures.excess()) + "×",
        },
        times_ideal: figures.excess(),
        tone: match (is_ideal, is_warned) {
            _ if site.stale_reads > 0 || has_error => Tone::Error,
            (true, _) => Tone::Good,
            (false, true) => Tone::Warning,
            (false, false) => Tone::Plain,
        },
        merged: site.merged.iter().map(merged).collect(),
    }
}

/// The value that each field had. One that differs from launch to launch has none to show.
fn inputs(mode: Mode, report: &Report) -> Vec<Input> {
    let mut inputs: Vec<Input> = Vec::new();
    let mut add = |field: String, value: String, origin: Origin| {
        let is_labelled = mode == Mode::Kernel && origin != Origin::Given;
        let origin = if is_labelled { name_of(origin) } else { String::new() };
        match inputs.iter_mut().find(|input| input.field == field) {
            Some(input) if input.value != value => {
                (input.value, input.origin) = (String::new(), "varies".into())
            }
            Some(_) => {}
            None => {
                inputs.push(Input { texture: texture_of(report, &field), field, value, origin })
            }
        }
    };
    for launch in &report.launches {
        add(field::GRID.into(), sizes(launch.grid), launch.grid_origin);
        add(field::BLOCK.into(), sizes(launch.block), launch.block_origin);
        if let Some(cluster) = launch.cluster {
            add(field::CLUSTER.into(), sizes(cluster), Origin::Inferred);
        }
        if launch.dynamic_shared > 0 {
            add(
                field::SHARED.into(),
                launch.dynamic_shared.to_string(),
                launch.dynamic_shared_origin,
            );
        }
        for argument in &launch.arguments {
            if let Some(value) = argument.value {
                add(field::named(field::ARG, &argument.name), value.to_string(), argument.origin);
            }
            let array = argument.array.and_then(|at| report.arrays.get(at as usize));
            if let Some((array, bytes)) =
                array.and_then(|array| array.bytes.map(|bytes| (array, bytes)))
            {
                let elements = bytes / u64::from(array.element_size.max(1));
                add(
                    field::named(field::BUFFER, &array.name),
                    elements.to_string(),
                    argument.origin,
                );
            }
        }
    }
    for array in &report.arrays {
        if let Some(fill) = &array.fill {
            add(field::named(field::FILL, &array.name), fill.clone(), Origin::Inferred);
        }
    }
    inputs
}

/// A texture's settings are arguments named after its pointer, as in `image.width`.
fn texture_of(report: &Report, field: &str) -> String {
    let Some(name) = field.strip_prefix(field::ARG).filter(|name| name.contains('.')) else {
        return String::new();
    };
    let is_owner = |it: &&model::Argument| {
        it.array.is_some() && name.strip_prefix(&it.name).is_some_and(|rest| rest.starts_with('.'))
    };
    let mut arguments = report.launches.iter().flat_map(|launch| &launch.arguments);
    arguments.find(is_owner).map(|it| it.name.clone()).unwrap_or_default()
}

fn sizes(sizes: [u32; 3]) -> String {
    match sizes {
        [x, 1, 1] => x.to_string(),
        [x, y, 1] => format!("{x},{y}"),
        [x, y, z] => format!("{x},{y},{z}"),
    }
}
