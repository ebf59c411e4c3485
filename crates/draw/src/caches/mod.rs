//! Each SM's L1 over L2 over DRAM: whole lines on the left, and a few of their values on the right.

pub mod choice;
pub mod rows;

use alloc::{format, string::String, vec::Vec};

use warplens_hardware::LINE;
use warplens_model::{Frame, Line};
use warplens_words::counted;

use self::choice::{Focus, Holder, sms, value_size, writers};
use self::rows::{Row, spellings};
use crate::access::{Scene, array_name, element_index, element_name};
use crate::canvas::{Canvas, Rect};
use crate::caption::Sample;
use crate::picture::Picture;
use crate::text::{LABEL, width};

const LEFT_MARGIN: f64 = 66.0;
const HEADER_HEIGHT: f64 = 19.0;
const CELL_HEIGHT: f64 = 19.0;
const LINE_GAP: f64 = 6.0;
const NARROWEST_LINE: f64 = 66.0;
const WIDEST_LINE: f64 = 220.0;
const MOST_CACHES: usize = 4;
/// From this width the values stand beside the lines, and not below them.
const SIDE_BY_SIDE: f64 = 560.0;

pub fn caches(scene: &Scene<'_>, frame: &Frame) -> Picture {
    let mut canvas = Canvas::new(scene.width);
    let title = scene.title("Caches");
    let room = canvas.width - LEFT_MARGIN - 1.0;
    let beside = canvas.width >= SIDE_BY_SIDE;
    let values = if canvas.width >= 800.0 { 8 } else { 4 };
    let Some(focus) = Focus::new(frame, values) else {
        let caption = "No global memory has been touched yet.";
        let top = canvas.caption(caption, &[]);
        let rows = levels(scene, frame, Vec::new(), 0);
        let bottom =
            table(&mut canvas, frame, &rows, top - HEADER_HEIGHT, true, &|canvas, row, band| {
                canvas.rect(if matches!(row, Row::Dram) { "panel" } else { "vacant" }, band);
            });
        return canvas.finish("caches", title, caption, bottom);
    };
    let values_width = if beside { values as f64 * 44.0 + 24.0 } else { 0.0 };
    let lines_room = room - values_width + LINE_GAP;
    // Fewer lines that name their arrays say more than many that do not.
    let named = frame.lines.iter().map(|line| width(&line_names(scene, line)[1], LABEL) + 6.0);
    let narrowest = named.fold(NARROWEST_LINE, f64::max).min(WIDEST_LINE);
    let lines = choice::lines(frame, ((lines_room / (narrowest + LINE_GAP)) as usize).max(1));
    let (holders, others) = choice::holders(frame, &lines, &focus, MOST_CACHES);
    let mut rows = levels(scene, frame, holders, others);
    if lines.iter().any(|line| writers(line) > 1) || focus.stale.is_some() {
        rows.push(Row::Writers);
    }

    let caption = caption(scene, frame, &focus, &lines);
    let keys = [
        (Sample::Box("valid"), "valid"),
        (Sample::Pill("stale"), "stale"),
        (Sample::Box("dirty"), "dirty"),
        (Sample::Box("vacant"), "not held"),
    ];
    let cached = scene.gpu.device.l2_kb > 0 || lines.iter().any(|line| !line.copies.is_empty());
    let top = canvas.caption(&caption, if cached { &keys } else { &[] });
    let pitch = (lines_room / lines.len() as f64).min(WIDEST_LINE);
    let line_cell =
        |n: usize, band: Rect| Rect { x: band.x + n as f64 * pitch, w: pitch - LINE_GAP, ..band };
    let values_x =
        if beside { LEFT_MARGIN + pitch * lines.len() as f64 + 18.0 } else { LEFT_MARGIN };
    let value_cell = |position: usize, band: Rect| {
        let all = Rect { x: values_x, w: band.right() - values_x, ..band };
        all.columns(position - focus.values.start, 1, focus.values.len()).inset(0.75, 0.0)
    };
    let draw_values = |canvas: &mut Canvas, row: &Row, band: Rect| {
        for position in focus.values.clone() {
            row.value(canvas, &focus, position, value_cell(position, band));
        }
    };

    let mut header = Rect::new(LEFT_MARGIN, top, room, HEADER_HEIGHT - 6.0);
    canvas.text("muted end", LEFT_MARGIN - 7.0, header.middle(), "128 B line");
    for (n, line) in lines.iter().enumerate() {
        line_heading(&mut canvas, scene, line, line_cell(n, header), &focus);
    }
    let mut bottom = table(&mut canvas, frame, &rows, top, true, &|canvas, row, band| {
        for (n, line) in lines.iter().enumerate() {
            row.line(canvas, line, line_cell(n, band));
        }
        if beside {
            draw_values(canvas, row, band);
        }
    });
    if !beside {
        header.y = bottom + 8.0;
        rows.retain(|row| !matches!(row, Row::Absent { .. } | Row::Others(..)));
        bottom = table(&mut canvas, frame, &rows, header.y, false, &draw_values);
    }
    for position in focus.values.clone() {
        let [whole, bare, ending] = value_names(scene, focus.line, position);
        let cell = value_cell(position, header);
        canvas.label("zoomed", cell, &[&whole, &bare, &ending]);
        canvas.rect("zoom", Rect::new(cell.x - 0.75, cell.bottom() + 1.0, cell.w + 1.5, 2.0));
    }
    canvas.finish("caches", title, &caption, bottom)
}

/// The rows from the SMs down to DRAM, with the levels that the device lacks or loads go past.
fn levels(scene: &Scene<'_>, frame: &Frame, holders: Vec<Holder>, others: usize) -> Vec<Row> {
    let absent = |level, why, words| Row::Absent { level, why, words };
    let mut rows: Vec<Row> = holders.iter().copied().map(Row::Cache).collect();
    let in_l1 = holders.iter().any(|holder| !holder.texture);
    if others > 0 {
        rows.push(Row::Others(others, holders));
    }
    if scene.gpu.device.l1.is_none() {
        rows.push(absent(
            "l1",
            "missing",
            [
                "This device has no L1, so no copy of a global load can go stale",
                "no L1 on this device",
            ],
        ));
    } else if !in_l1 && !scene.gpu.l1_loads {
        rows.push(absent(
            "l1",
            "bypassed",
            [
                "L1 is off: global loads go past it to L2, which all SMs share",
                "off: loads go past it to L2",
            ],
        ));
    } else if rows.is_empty() {
        let sm = frame.event.as_ref().map_or(0, |event| event.sm);
        rows.push(Row::Cache(Holder { sm, texture: false }));
    }
    rows.push(match scene.gpu.device.l2_kb {
        0 => absent(
            "l2",
            "missing",
            ["It has no L2 either: every transaction goes to DRAM", "no L2: all goes to DRAM"],
        ),
        _ => Row::L2,
    });
    rows.push(Row::Dram);
    rows
}

/// Names each row and has `cells` fill it. Returns where the table ends.
fn table(
    canvas: &mut Canvas,
    frame: &Frame,
    rows: &[Row],
    top: f64,
    mark_running: bool,
    cells: &dyn Fn(&mut Canvas, &Row, Rect),
) -> f64 {
    let running = frame.event.as_ref().filter(|_| mark_running).map(|event| event.sm);
    let mut y = top + HEADER_HEIGHT;
    for (n, row) in rows.iter().enumerate() {
        if n > 0 && matches!(row, Row::L2 | Row::Dram | Row::Absent { .. }) {
            y += 4.0;
        }
        let band = Rect::new(LEFT_MARGIN, y, canvas.width - LEFT_MARGIN - 1.0, CELL_HEIGHT);
        let class = match row {
            Row::Cache(holder) if Some(holder.sm) == running => "end strong",
            Row::Cache(_) | Row::L2 | Row::Dram => "end",
            _ => "end muted",
        };
        canvas.text(class, LEFT_MARGIN - 7.0, band.middle(), &row.name());
        if let Row::Absent { level, why, words } = row {
            canvas.open("absent", format_args!("data-level=\"{level}\" data-why=\"{why}\""), "");
            canvas.rounded("vacant", band, 3.0);
            canvas.label("muted", band, words);
            canvas.close();
        } else {
            cells(canvas, row, band);
        }
        y += CELL_HEIGHT + 3.0;
    }
    y - 1.0
}

/// A line's elements, in bold if the request touched it, over a mark of the values shown closely.
fn line_heading(
    canvas: &mut Canvas,
    scene: &Scene<'_>,
    line: &Line,
    cell: Rect,
    focus: &Focus<'_>,
) {
    let [whole, start, bare] = line_names(scene, line);
    let class = if line.touched { "strong" } else { "muted" };
    canvas.label(class, cell.inset(2.0, 0.0), &[&whole, &start, &bare]);
    if core::ptr::eq(line, focus.line) {
        let mark = cell.columns(focus.values.start, focus.values.len(), line.values.len().max(1));
        canvas.rect("zoom", Rect { y: cell.bottom() + 1.0, h: 2.0, ..mark });
    }
}

/// A line by its elements, ever shorter.
fn line_names(scene: &Scene<'_>, line: &Line) -> [String; 3] {
    let Some(array) = scene.array(Some(line.array)) else { return Default::default() };
    let [first, last] =
        [0, LINE as i64 - 1].map(|byte| element_index(array, line.offset.wrapping_add(byte)));
    let name = array_name(array);
    [
        format!("{name}[{first}] to {name}[{last}]"),
        format!("{name}[{first}…]"),
        format!("[{first}…]"),
    ]
}

/// A value by its element if it is one, and else by its byte, ever shorter.
fn value_names(scene: &Scene<'_>, line: &Line, position: usize) -> [String; 3] {
    let offset = line.offset.wrapping_add((position * value_size(line)) as i64);
    let ending = |number: i64| format!("{:03}", number.unsigned_abs() % 1000);
    match scene.array(Some(line.array)) {
        Some(array) if array.element_size as usize == value_size(line) => {
            let index = element_index(array, offset);
            [element_name(array, offset), format!("[{index}]"), format!("[…{}]", ending(index))]
        }
        _ => [format!("byte {offset}"), format!("+{offset}"), format!("+…{}", ending(offset))],
    }
}

/// It counts only among the lines shown, since a frame does not hold them all.
fn caption(scene: &Scene<'_>, frame: &Frame, focus: &Focus<'_>, lines: &[&Line]) -> String {
    let count = |test: &dyn Fn(&Line) -> bool| lines.iter().filter(|line| test(line)).count();
    let all = frame.lines.len() as u64 + frame.more_lines;
    let hidden = (lines.len() as u64) < all;
    let scope = match hidden {
        true => format!("{} of {} shown", lines.len(), counted(all, "line")),
        false => counted(all, "line"),
    };
    if let Some((copy, position)) = focus.stale {
        let spelled = |values: &[_]| {
            let [exact, rounded, _] = spellings(values.get(position).copied().unwrap_or_default());
            if exact.len() > 14 { rounded } else { exact }
        };
        let [name, ..] = value_names(scene, focus.line, position);
        let (old, new) = (spelled(&copy.values), spelled(&focus.line.values));
        let stale = format!("SM {} holds a stale {name}: {old}, where memory has {new}", copy.sm);
        return if hidden { format!("{stale} ({scope})") } else { stale };
    }
    if scene.gpu.device.l2_kb == 0 && count(&|line| !line.copies.is_empty()) == 0 {
        return scope + ", in no cache";
    }
    let mut parts = Vec::new();
    if let shared @ 1.. = count(&|line| sms(line) > 1) {
        parts.push(format!("{shared} held by several SMs"));
    }
    if let shared @ 1.. = count(&|line| writers(line) > 1) {
        parts.push(format!("{shared} written by several blocks"));
    }
    parts.push("no stale copy".into());
    format!("{scope}: {}", parts.join(", "))
}
