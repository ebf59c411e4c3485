//! Errors and findings, each beside its source, and the fixes as diffs.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::Style;
use warplens_model::{
    Finding, Fix, Kind, MissingKind, Place, Problem, SettingName, Severity, options::name_of,
};
use warplens_words::grouped;

use super::{BAD, DIM, GOOD, Texts, WIDTH, paint, paragraph, printable};

/// Leaves room for the margin, and for a word such as `warning[bank-conflict]`.
const MESSAGE_WIDTH: usize = WIDTH - 24;

pub fn problem(problem: &Problem, texts: &Texts) -> String {
    // An expression's names are arguments, and a file's are defines.
    let flag = problem.undefined.as_ref().map(|name| match texts.is_expression {
        true => format!("--arg {name}=1"),
        false => format!("-D {name}=VALUE"),
    });
    let group = Group::with_title(Level::ERROR.primary_title(printable(&problem.message)))
        .elements(snippet(texts, &problem.place, AnnotationKind::Primary, None))
        .elements(problem.hint.as_deref().map(|hint| Level::HELP.message(with_flag(hint, flag))));
    render(group)
}

/// All the findings about one array carry the same fix. Each finding's first comes before the others.
pub fn distinct_fixes<'a>(findings: &[&'a Finding]) -> Vec<&'a Fix> {
    let first = findings.iter().flat_map(|finding| &finding.fix);
    let mut fixes = Vec::new();
    for fix in first.chain(findings.iter().flat_map(|finding| &finding.other_fixes)) {
        if !fixes.contains(&fix) {
            fixes.push(fix);
        }
    }
    fixes
}

/// What the verdict has said is not said again: the cure then takes the place of the message.
pub(super) fn finding(finding: &Finding, verdict: &str, texts: &Texts) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        _ => Level::NOTE,
    };
    let other_label = match finding.kind {
        Kind::StaleRead => "the newer value was stored here",
        Kind::BarrierDivergence => "the other barrier",
        _ => "the other access",
    };
    let other = finding.other.as_ref().filter(|other| **other != finding.place);
    let other = other.and_then(|at| snippet(texts, at, AnnotationKind::Context, Some(other_label)));
    let missing = finding.missing.iter().filter_map(|link| {
        let label = match link.kind {
            MissingKind::Release => "nothing releases before this",
            MissingKind::Acquire => "nothing acquires after this",
            MissingKind::Scope => "this scope is too narrow",
            // It belongs before one of the two accesses, which are shown already.
            _ => return None,
        };
        snippet(texts, &link.place, AnnotationKind::Context, Some(label))
    });
    let cure = finding.cure.as_deref();
    let cure = cure.map(|cure| with_flag(cure, finding.setting.as_ref().map(flag_for)));
    let (message, cure) = match cure {
        Some(cure) if verdict.contains(&finding.message) => (cure, None),
        cure => (wrapped(&finding.message), cure),
    };
    let title = level.secondary_title(message).id(name_of(finding.kind));
    let lesson =
        finding.lesson.as_ref().map(|name| format!("the playground's #lesson={name} shows it"));
    render(
        Group::with_title(title)
            .elements(snippet(texts, &finding.place, AnnotationKind::Primary, None))
            .elements(other)
            .elements(missing)
            .elements(cure.map(|cure| Level::HELP.message(cure)))
            .elements(lesson.map(|lesson| Level::NOTE.message(lesson))),
    )
}

/// As one would type it.
fn flag_for(setting: &SettingName) -> String {
    match (setting, setting.option()) {
        (SettingName::Fill(name), _) => format!("--fill {name}=random"),
        (SettingName::Accesses, _) => "--accesses written".into(),
        (_, (option, Some(name))) => format!("--{option} {name}=VALUE"),
        (_, (option, None)) => format!("--{option}"),
    }
}

fn with_flag(advice: &str, flag: Option<String>) -> String {
    let Some(flag) = flag else { return wrapped(advice) };
    let (sentence, stop) = advice.strip_suffix('.').map_or((advice, ""), |it| (it, "."));
    wrapped(&format!("{sentence} ({flag}){stop}"))
}

fn snippet<'a>(
    texts: &'a Texts,
    place: &Place,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Option<Snippet<'a, Annotation<'a>>> {
    let (text, range) = texts.find(place)?;
    Some(Snippet::source(&text.content).path(&text.name).annotation(kind.span(range).label(label)))
}

fn wrapped(message: &str) -> String {
    textwrap::fill(&printable(message), textwrap::Options::new(MESSAGE_WIDTH).break_words(false))
}

fn render(group: Group) -> String {
    Renderer::styled().render(&[group]) + "\n"
}

/// A fix without its lines.
pub fn fix_summary(fix: &Fix) -> String {
    fix_title(fix) + &fix_effects(fix)
}

fn fix_title(fix: &Fix) -> String {
    paragraph(GOOD.bold(), "", &format!("Verified fix: {}", fix.title))
}

pub(super) fn fix(fix: &Fix) -> String {
    let mut text = fix_title(fix);
    for hunk in &fix.diff {
        let file = fix.file.as_ref().map_or(String::new(), |file| format!("{file}, "));
        text += &(paint(DIM, &format!("  {file}line {}", hunk.line)) + "\n");
        for (style, sign, lines) in [(BAD, '-', &hunk.removed), (GOOD, '+', &hunk.added)] {
            for line in lines {
                text += &(paint(style, &format!("  {sign} {}", line.trim_end())) + "\n");
            }
        }
    }
    text + &fix_effects(fix)
}

fn fix_effects(fix: &Fix) -> String {
    let mut text = String::new();
    for effect in fix.effects.iter().filter(|effect| effect.before != effect.after) {
        let change =
            format!("{}: {} -> {}", effect.name, grouped(effect.before), grouped(effect.after));
        text += &paragraph(Style::new(), "  ", &change);
    }
    text + &paragraph(DIM, "  ", &fix.verified)
}
