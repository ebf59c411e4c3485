//! A level of the hierarchy, and what it shows of a line and of its values.

use alloc::{format, string::String, vec::Vec};

use warplens_model::{Line, Number};
use warplens_words::counted;

use super::choice::{Focus, Holder, is_stale, sms, value_size, writers};
use crate::canvas::{Canvas, Rect};

/// How many colours `pictures.css` has for things that are only to be told apart.
pub const COLOURS: u64 = 8;

pub enum Row {
    Cache(Holder),
    /// The caches that have no row of their own: how many, and those that have.
    Others(usize, Vec<Holder>),
    Absent {
        level: &'static str,
        why: &'static str,
        words: [&'static str; 2],
    },
    L2,
    Dram,
    Writers,
}

impl Row {
    pub fn name(&self) -> String {
        match self {
            Self::Cache(Holder { sm, texture: false }) => format!("SM {sm} L1"),
            Self::Cache(Holder { sm, texture: true }) => format!("SM {sm} tex"),
            Self::Others(count, _) => format!("{count} more"),
            Self::Absent { level, .. } => level.to_ascii_uppercase(),
            Self::L2 => "L2".into(),
            Self::Dram => "DRAM".into(),
            Self::Writers => "written by".into(),
        }
    }

    /// Draws the whole of a line as this level has it.
    pub fn line(&self, canvas: &mut Canvas, line: &Line, cell: Rect) {
        let (array, offset) = (line.array, line.offset);
        let open = |canvas: &mut Canvas, class, more: &str, state: &str| {
            let data = format_args!(
                "{more}data-array=\"{array}\" data-offset=\"{offset}\" data-state=\"{state}\""
            );
            canvas.open(class, data, &format!("{}: bytes from {offset}, {state}", self.name()));
        };
        match self {
            Self::Cache(holder) => {
                let Some(copy) = holder.copy(line) else { return canvas.rect("vacant", cell) };
                let state = if is_stale(copy) { "stale" } else { "valid" };
                let stale_sector =
                    |&position: &u8| 1 << (usize::from(position) * value_size(line) / 32);
                let stale = copy.stale.iter().map(stale_sector).fold(0, |all, bit| all | bit);
                open(canvas, "copy", &format!("data-sm=\"{}\" ", holder.sm), state);
                sectors(canvas, cell, copy.sectors, stale, "stale", sms(line));
            }
            Self::L2 if line.l2_sectors == 0 => return canvas.rect("vacant", cell),
            Self::L2 => {
                open(canvas, "l2", "", if line.dirty_sectors == 0 { "valid" } else { "dirty" });
                sectors(canvas, cell, line.l2_sectors, line.dirty_sectors, "dirty", 0);
            }
            Self::Dram => {
                let behind = line.dirty_sectors != 0;
                open(canvas, "dram", "", if behind { "behind" } else { "current" });
                canvas.rect("panel", cell);
                canvas.label("muted", cell, &[if behind { "behind L2" } else { "current" }]);
            }
            Self::Others(_, shown) => {
                let hidden =
                    || line.copies.iter().filter(|copy| !shown.contains(&Holder::of(copy)));
                let (held, stale) =
                    (hidden().count(), hidden().filter(|copy| is_stale(copy)).count());
                let copies = counted(held as u64, "copy");
                let both = format!("{copies}, {stale} stale");
                match (held, stale) {
                    (0, _) => {}
                    (_, 0) => canvas.label("muted", cell, &[&copies]),
                    _ => canvas.label("bad", cell, &[&both, &format!("{stale} stale")]),
                }
                return;
            }
            Self::Writers => return byte_writers(canvas, line, cell),
            Self::Absent { .. } => return,
        }
        canvas.close();
    }

    /// Draws one value of the focus as this level has it.
    pub fn value(&self, canvas: &mut Canvas, focus: &Focus<'_>, position: usize, cell: Rect) {
        let line = focus.line;
        let byte = position * value_size(line);
        let has = |sectors: u8| sectors >> (byte / 32) & 1 == 1;
        let stale_here = |stale: &[u8]| stale.contains(&(position as u8));
        let (class, ink, values) = match self {
            Self::Cache(holder) => match holder.copy(line).filter(|copy| has(copy.sectors)) {
                Some(copy) if stale_here(&copy.stale) => ("stale", "inverse", &copy.values),
                Some(copy) => ("valid", "", &copy.values),
                None => return canvas.rect("vacant", cell),
            },
            Self::L2 if !has(line.l2_sectors) => return canvas.rect("vacant", cell),
            Self::L2 => {
                let wanted = line.copies.iter().any(|copy| stale_here(&copy.stale));
                let class = if has(line.dirty_sectors) { "dirty" } else { "valid" };
                (class, if wanted { "strong" } else { "" }, &line.values)
            }
            Self::Dram if line.dram.get(position) == line.values.get(position) => {
                ("panel", "", &line.dram)
            }
            Self::Dram => ("panel", "muted struck", &line.dram),
            Self::Writers => {
                if let Some(&Some(block)) = line.writers.get(byte) {
                    canvas.rect(&format!("tint c{}", block % COLOURS), cell);
                    canvas.label(
                        "",
                        cell.inset(2.0, 0.0),
                        &[&format!("block {block}"), &format!("b{block}"), &format!("{block}")],
                    );
                }
                return;
            }
            Self::Others(..) | Self::Absent { .. } => return,
        };
        let Some(&value) = values.get(position) else { return };
        let [exact, rounded, short] = spellings(value);
        canvas.open("value", format_args!("data-state=\"{class}\""), &exact);
        canvas.rounded(class, cell, if class == "stale" { cell.h / 2.0 } else { 0.0 });
        canvas.label(ink, cell.inset(1.0, 0.0), &[&exact, &rounded, &short, "…"]);
        canvas.close();
    }
}

/// A value in full, and ever shorter. The shorter ones say that they are not exact.
pub fn spellings(value: Number) -> [String; 3] {
    let number = value.to_f64();
    let rounded = match number.abs() {
        0.01..1000.0 => format!("{number:.2}…"),
        _ => format!("~{number:.1e}"),
    };
    [format!("{value}"), rounded, format!("~{number:.0e}")]
}

/// A line's four sectors: vacant, valid, or in the `marked` ones another state, which is named.
/// `holders` is how many SMs have the line, where that is to be told.
fn sectors(canvas: &mut Canvas, cell: Rect, held: u8, marked: u8, state: &str, holders: usize) {
    let class_of = |sector: &usize| match (marked >> sector & 1, held >> sector & 1) {
        (1, _) => state,
        (_, 1) => "valid",
        _ => "vacant",
    };
    let (long, short) = (format!("valid, 1 of {holders} copies"), format!("1 of {holders}"));
    for run in [0, 1, 2, 3].chunk_by(|a, b| class_of(a) == class_of(b)) {
        let (class, place) = (class_of(&run[0]), cell.columns(run[0], run.len(), 4));
        canvas.rect(class, place);
        let later = Vec::from_iter(run[1..].iter().map(|&sector| cell.columns(sector, 1, 4)));
        canvas.compound("axis", &later, &|canvas, sector| {
            canvas.plot("M# #v3M# #v-3", &[sector.x, sector.y, sector.x, sector.bottom()]);
        });
        let place = place.inset(1.0, 0.0);
        match class {
            "stale" => canvas.label("inverse", place, &["stale", "!"]),
            "dirty" => canvas.label("", place, &["dirty", "d"]),
            "valid" if holders > 1 => canvas.label("", place, &[&long, &short, "valid"]),
            "valid" => canvas.label("", place, &["valid"]),
            _ => {}
        }
    }
}

fn byte_writers(canvas: &mut Canvas, line: &Line, cell: Rect) {
    let count = writers(line);
    let Some(first) = line.writers.iter().flatten().next() else { return };
    let name = if count == 1 { format!("block {first}") } else { format!("{count} blocks") };
    let data = format_args!("data-offset=\"{}\" data-blocks=\"{count}\"", line.offset);
    canvas.open("writers", data, &format!("Written by {name}"));
    let mut byte = 0;
    for run in line.writers.chunk_by(|a, b| a == b) {
        if let Some(block) = run[0] {
            let bytes = cell.columns(byte, run.len(), line.writers.len());
            canvas.rect(&format!("tint c{}", block % COLOURS), bytes);
        }
        byte += run.len();
    }
    canvas.label(if count > 1 { "halo" } else { "" }, cell, &[&name]);
    canvas.close();
}
