//! A weak execution: a column for each thread, with time running down. An access that was passed
//! has a line to the point at which it takes effect, after the one that passed it.

mod plan;

use alloc::{format, string::String, vec::Vec};

use warplens_model::{Deed, DeedKind, Execution, OvertakingKind};
use warplens_words::counted;

use self::plan::{Plan, Row};
use crate::access::Scene;
use crate::canvas::{Canvas, Rect};
use crate::caption::{Key, Sample};
use crate::picture::Picture;
use crate::text::{LABEL, fitting, wrapped};

const WIDEST: u32 = 860;
const WIDEST_COLUMN: f64 = 300.0;
/// The share of a column that is left free for the arrows, and the least in px.
const GUTTER_SHARE: f64 = 0.25;
const LEAST_GUTTER: f64 = 18.0;
const LINE_HEIGHT: f64 = 13.0;
const MOST_LINES: usize = 4;
const PADDING: f64 = 4.0;
const ROW_GAP: f64 = 6.0;
const ARROWHEAD: f64 = 6.0;

const KEYS: [Key<'static>; 3] = [
    (Sample::Drawn(&|canvas, place| sample(canvas, "flight", place)), "still on its way"),
    (Sample::Box("late"), "passed it"),
    (Sample::Drawn(&|canvas, place| sample(canvas, "message", place)), "is read by"),
];

pub fn ordering(scene: &Scene<'_>, execution: &Execution) -> Picture {
    let plan = Plan::new(execution);
    let mut canvas = Canvas::new(scene.width.min(WIDEST));
    let messages: Vec<_> = plan.overtakings.iter().map(|it| it.message.replace('`', "")).collect();
    let caption = messages.join(" ");
    let top = canvas.caption(&caption, &KEYS);
    let columns = Columns::new(canvas.width, plan.threads.len());

    let mut y = top;
    for (column, deed) in plan.threads.iter().enumerate() {
        let lines = columns.lines(&deed.thread);
        let heading = columns.place(column, top, lines.len());
        write(&mut canvas, heading, lines.iter().map(|line| ("strong", line.as_str())));
        y = y.max(heading.bottom());
    }
    let (first, mut boxes) = (y, Vec::new());
    let texts: Vec<_> = plan.rows.iter().map(|&row| Words::of(&plan, row, &columns)).collect();
    for (&row, words) in plan.rows.iter().zip(&texts) {
        let place = columns.place(plan.column(row), y + ROW_GAP, words.lines().count());
        boxes.push(place);
        y = place.bottom();
    }
    for column in 0..plan.threads.len() {
        let x = columns.place(column, 0.0, 0).centre();
        canvas.polyline("rule", &[(x, first), (x, y + ROW_GAP)]);
    }
    arrows(&mut canvas, &plan, &boxes, columns.gutter);
    for ((&row, words), &place) in plan.rows.iter().zip(&texts).zip(&boxes) {
        mark(&mut canvas, &plan, row, words, place);
    }

    let footnote = match plan.left_out {
        0 => String::from("Time runs down."),
        more => format!("Time runs down. Left out: {}.", counted(more as u64, "other step")),
    };
    canvas.text("muted", 0.0, y + ROW_GAP + 10.0, &footnote);
    let description = if caption.is_empty() { &footnote } else { &caption };
    canvas.finish("ordering", scene.title("Weak ordering"), description, y + ROW_GAP + 19.0)
}

struct Columns {
    box_width: f64,
    gutter: f64,
}

impl Columns {
    /// The last column has a gutter too, if it is the only one.
    fn new(width: f64, count: usize) -> Self {
        let count = count.max(2) as f64;
        let gutter = ((width / count).min(WIDEST_COLUMN) * GUTTER_SHARE).max(LEAST_GUTTER);
        let box_width = (width - 2.0 - gutter * (count - 1.0)) / count;
        Self { box_width: box_width.min(WIDEST_COLUMN - gutter), gutter }
    }

    fn place(&self, column: usize, y: f64, lines: usize) -> Rect {
        let x = 1.0 + column as f64 * (self.box_width + self.gutter);
        Rect::new(x, y, self.box_width, lines as f64 * LINE_HEIGHT + 2.0 * PADDING)
    }

    fn lines(&self, text: &str) -> Vec<String> {
        let mut lines = wrapped(text, LABEL, self.box_width - 2.0 * PADDING);
        lines.truncate(MOST_LINES);
        lines
    }
}

/// What stands in a row's box.
struct Words {
    deed: Vec<String>,
    note: String,
}

impl Words {
    fn of(plan: &Plan<'_>, row: Row<'_>, columns: &Columns) -> Self {
        let deed = plan.deed(row);
        let Row::Arrival(overtaking) = row else {
            let line = format!("line {}", deed.place.line);
            let whole = format!("{} · {line}", deed.semantics);
            let notes = [whole.as_str(), &deed.semantics, &line];
            let notes = if deed.semantics.is_empty() { &notes[2..] } else { &notes };
            let note = fitting(notes, columns.box_width - PADDING).into();
            return Self { deed: columns.lines(&action(deed)), note };
        };
        let (element, written, read) = (&deed.element, shown(deed.written), shown(deed.read));
        let arrival = match overtaking.kind {
            OvertakingKind::StorePassedLoad => format!("the load arrives, and gets {read}"),
            OvertakingKind::StorePassedStore => format!("{element} = {written} arrives last"),
            _ => format!("{element} = {written} arrives"),
        };
        Self { deed: columns.lines(&arrival), note: String::new() }
    }

    /// Each with its class.
    fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let note = (!self.note.is_empty()).then_some(("muted", self.note.as_str()));
        self.deed.iter().map(|line| ("", line.as_str())).chain(note)
    }
}

fn shown(value: Option<warplens_model::Number>) -> String {
    value.map_or("?".into(), |value| format!("{value}"))
}

fn action(deed: &Deed) -> String {
    let (element, written, read) = (&deed.element, shown(deed.written), shown(deed.read));
    match deed.kind {
        DeedKind::Load => format!("load {element} gets {read}"),
        DeedKind::Store => format!("store {element} = {written}"),
        DeedKind::Atomic if deed.written.is_none() => format!("atomic {element} gets {read}"),
        DeedKind::Atomic => format!("atomic {element} from {read} to {written}"),
        _ => "fence".into(),
    }
}

fn write<'a>(canvas: &mut Canvas, place: Rect, lines: impl Iterator<Item = (&'a str, &'a str)>) {
    for (n, (class, line)) in lines.enumerate() {
        let y = place.y + PADDING + (n as f64 + 0.5) * LINE_HEIGHT;
        canvas.text(&["mid ", class].concat(), place.centre(), y, line);
    }
}

fn mark(canvas: &mut Canvas, plan: &Plan<'_>, row: Row<'_>, words: &Words, place: Rect) {
    let deed = plan.deed(row);
    let is_among = |pick: fn(&warplens_model::Overtaking) -> u32| {
        plan.overtakings.iter().any(|it| row == Row::Deed(pick(it) as usize))
    };
    let (role, class) = match row {
        Row::Arrival(_) => ("arrival", "awaited"),
        _ if is_among(|it| it.fast) => ("fast", "late"),
        _ if is_among(|it| it.slow) => ("slow", "dirty"),
        _ if deed.kind == DeedKind::Fence => ("fence", "plain"),
        _ => ("access", "served"),
    };
    let Deed { step, thread, place: at, .. } = deed;
    let tip = format!("Step {step}, {thread}, line {}: {}", at.line, action(deed));
    canvas.open("event deed", format_args!("data-step=\"{step}\" data-role=\"{role}\""), &tip);
    canvas.rounded(class, place, 4.0);
    write(canvas, place, words.lines());
    canvas.rounded("target", place, 4.0);
    canvas.close();
}

/// Each runs along its first box's row and then down the gutter beside its second, so none crosses a box.
fn arrows(canvas: &mut Canvas, plan: &Plan<'_>, boxes: &[Rect], gutter: f64) {
    let arrow = |(to, &row): (usize, &Row<'_>)| match row {
        Row::Arrival(overtaking) => Some(("flight", plan.row_of(overtaking.slow)?, to)),
        Row::Deed(at) => {
            let from = plan.row_of(plan.deeds[at].source?)?;
            // A load that was passed is told what it got where it arrives.
            let is_news = from < to && plan.column(plan.rows[from]) != plan.column(row);
            is_news.then_some(("message", from, to))
        }
    };
    let arrows: Vec<_> = plan.rows.iter().enumerate().filter_map(arrow).collect();
    let gutter_of = |&(_, from, to): &(&str, usize, usize)| {
        let (from, to) = (plan.column(plan.rows[from]), plan.column(plan.rows[to]));
        if from < to { to - 1 } else { to }
    };
    for (n, this @ &(class, from, to)) in arrows.iter().enumerate() {
        let neighbours =
            |among: &[_]| among.iter().filter(|it| gutter_of(it) == gutter_of(this)).count();
        let share = (neighbours(&arrows[..n]) + 1) as f64 / (neighbours(&arrows) + 1) as f64;
        let (from, to) = (boxes[from], boxes[to]);
        let (end, away) = if from.x < to.x { (to.x, -1.0) } else { (to.right(), 1.0) };
        let start = if from.x > to.x { from.x } else { from.right() };
        let x = end + away * (ARROWHEAD + (gutter - ARROWHEAD) * share);
        // A store may be read by one thread and be on its way to another.
        let leaving = from.middle() + if class == "flight" { 3.0 } else { -3.0 };
        let y = to.middle();
        canvas.open("arrow", format_args!("data-kind=\"{class}\""), "");
        canvas.polyline(
            class,
            &[(start, leaving), (x, leaving), (x, y), (end + away * ARROWHEAD, y)],
        );
        arrowhead(canvas, class, (end, y), away);
        canvas.close();
    }
}

/// `away` is 1 if the shaft lies to the right of the tip, and -1 if to its left.
fn arrowhead(canvas: &mut Canvas, class: &str, (x, y): (f64, f64), away: f64) {
    let base = x + away * ARROWHEAD;
    canvas.polyline(&["tip ", class].concat(), &[(x, y), (base, y - 4.0), (base, y + 4.0)]);
}

fn sample(canvas: &mut Canvas, class: &str, place: Rect) {
    let y = place.middle();
    canvas.polyline(class, &[(place.x, y), (place.right() - ARROWHEAD, y)]);
    arrowhead(canvas, class, (place.right(), y), -1.0);
}
