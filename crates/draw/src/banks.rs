//! Shared memory's banks across, and the passes that a request takes over them down.

use alloc::{format, string::String, vec, vec::Vec};
use core::ops::Range;

use warplens_hardware::{self as hardware, Gpu, Pass, classes, lanes, lowest};
use warplens_model::Request;
use warplens_words::counted;

use crate::access::{Access, Scene, addresses, describe_lane, passes};
use crate::canvas::{Canvas, Rect};
use crate::caption::Sample;
use crate::picture::Picture;
use crate::text::{LaneData, fitting, lane_runs, lane_span, lanes_named};

const LEFT_MARGIN: f64 = 38.0;
/// Below this width of a word, the banks go on two panels of 16.
const NARROWEST_BANK: f64 = 15.0;
const HEADER_HEIGHT: f64 = 15.0;
const ROW_HEIGHT: f64 = 19.0;
const PHASE_GAP: f64 = 4.0;
/// With more passes than this, most become slivers without lane numbers.
const MOST_FULL_ROWS: usize = 8;

/// Draws any request as if it were to shared memory.
pub fn banks(scene: &Scene<'_>, access: Access<'_>) -> Picture {
    let passes = passes(scene.gpu, access.request);
    let drawing = Drawing { scene, access, request: addresses(access.request) };
    let rows = drawing.rows(&passes);
    let caption = caption(access.request, &passes);
    let mut keys = vec![(Sample::Box("served"), "lane served")];
    if passes.iter().any(|pass| pass.conflict) {
        keys.push((Sample::Box("late"), "had to wait"));
    }
    if rows.iter().flat_map(|row| &row.words).any(|word| word.joined) {
        keys.push((Sample::Pill("joined"), "lanes share a word"));
    }
    let mut canvas = Canvas::new(scene.width);
    let top = canvas.caption(&caption, &keys);

    let count = scene.gpu.banks();
    let room = canvas.width - LEFT_MARGIN - if canvas.width < 480.0 { 56.0 } else { 84.0 };
    let span = rows.first().and_then(|row| row.words.first()).map_or(1, |word| word.span);
    let across = if room / f64::from(count / span) < NARROWEST_BANK { 16 } else { count };
    let height = rows.last().map_or(0.0, |row| row.y + row.height);
    let mut panels = Vec::new();
    for first in (0..count).step_by(across as usize) {
        let y = top + HEADER_HEIGHT + panels.len() as f64 * (height + HEADER_HEIGHT + 6.0);
        let panel =
            Panel { banks: first..first + across, area: Rect::new(LEFT_MARGIN, y, room, height) };
        let mut words = rows.iter().flat_map(|row| &row.words);
        if first == 0 || words.any(|word| panel.banks.contains(&word.bank)) {
            panel.grid(&mut canvas, &rows);
            panels.push(panel);
        }
    }
    for (number, row) in rows.iter().enumerate() {
        drawing.row(&mut canvas, &panels, row, number + 1);
    }
    for panel in &panels {
        panel.queues(&mut canvas, &rows);
    }
    panels[0].notes(&mut canvas, &rows);
    let mut bottom = panels[panels.len() - 1].area.bottom() + 3.0;
    if panels.len() as u32 * across < count {
        let unused = format!("Banks {across} to {} are not used.", count - 1);
        canvas.text("muted", LEFT_MARGIN, bottom + 8.0, &unused);
        bottom += HEADER_HEIGHT;
    }
    canvas.finish("banks", scene.title("Shared-memory banks"), &caption, bottom)
}

fn same_phase(a: &Pass, b: &Pass) -> bool {
    (a.phase, a.offset) == (b.phase, b.offset)
}

/// The cost in words, which tell conflicts from the passes that a request needs anyway.
pub fn caption(request: &Request, passes: &[Pass]) -> String {
    let conflicts = passes.iter().filter(|pass| pass.conflict).count();
    let counts = request.figures;
    if counts.wavefronts > 0
        && (counts.wavefronts, counts.conflicts) != (passes.len() as u64, conflicts as u64)
    {
        let (all, conflicts) =
            (counted(counts.wavefronts, "pass"), counted(counts.conflicts, "conflict"));
        return format!(
            "{all} and {conflicts}, since a copy's source counts too. Drawn as a plain store:"
        );
    }
    let needed = passes.len() - conflicts;
    let all = counted(passes.len() as u64, "pass");
    let in_phase = |phase: &[Pass]| phase.iter().filter(|pass| pass.conflict).count() + 1;
    let ways = passes.chunk_by(same_phase).map(in_phase).max().unwrap_or(1);
    match (needed, conflicts) {
        (0, _) => "No lane is active.".into(),
        (1, 0) => "1 pass (wavefront), no conflict".into(),
        (_, 0) => format!("{all} (wavefronts), all of them needed: no conflict"),
        _ => format!("{all} (wavefronts) where {needed} would do: {ways}-way conflict"),
    }
}

/// What one pass takes from one bank, or from the neighbouring banks of a wide access.
pub struct Word {
    pub bank: u32,
    pub span: u32,
    lanes: u32,
    /// Whether several lanes have one word. Kepler's banks can also give two words at once.
    joined: bool,
}

pub fn words(gpu: &Gpu, request: &hardware::Request, pass: &Pass) -> Vec<Word> {
    let address = |lane: usize| request.addresses[lane].wrapping_add(pass.offset.into());
    let bank_bytes = u32::from(gpu.bank_bytes);
    let word = |lanes: u32| Word {
        bank: gpu.bank_of(address(lowest(lanes))),
        span: u32::from(pass.bytes).div_ceil(bank_bytes),
        lanes,
        joined: classes(lanes, &|lane| address(lane) / u64::from(bank_bytes)).count()
            < lanes.count_ones() as usize,
    };
    classes(pass.lanes, &|lane| gpu.bank_of(address(lane)).into()).map(word).collect()
}

struct Row {
    pass: Pass,
    phase: usize,
    words: Vec<Word>,
    /// From the top of a panel.
    y: f64,
    height: f64,
}

impl Row {
    fn is_sliver(&self) -> bool {
        self.height < ROW_HEIGHT
    }
}

struct Drawing<'a> {
    scene: &'a Scene<'a>,
    access: Access<'a>,
    request: hardware::Request,
}

impl Drawing<'_> {
    fn rows(&self, passes: &[Pass]) -> Vec<Row> {
        let phases = passes.chunk_by(same_phase).count();
        let sliver = libm::floor(96.0 / passes.len() as f64).clamp(1.0, 6.0);
        let (mut rows, mut y) = (Vec::new(), 0.0);
        for (phase, of_phase) in passes.chunk_by(same_phase).enumerate() {
            for (n, &pass) in of_phase.iter().enumerate() {
                let words = words(self.scene.gpu, &self.request, &pass);
                let full = passes.len() <= MOST_FULL_ROWS
                    || n < (4 / phases).clamp(1, 2)
                    || phases == 1 && n + 1 == of_phase.len();
                let two_lines =
                    words.iter().any(|word| word.span < 2 && word.lanes.count_ones() > 1);
                let height = match (full, two_lines) {
                    (true, true) => ROW_HEIGHT + 11.0,
                    (true, false) => ROW_HEIGHT,
                    (false, _) => sliver,
                };
                rows.push(Row { pass, phase, words, y, height });
                y += height;
            }
            y += PHASE_GAP;
        }
        rows
    }

    fn row(&self, canvas: &mut Canvas, panels: &[Panel], row: &Row, number: usize) {
        let Row { phase, pass: Pass { conflict, .. }, .. } = *row;
        canvas.open(
            "pass",
            format_args!("data-phase=\"{phase}\" data-conflict=\"{conflict}\""),
            "",
        );
        for panel in panels {
            let band = panel.band(row);
            if !row.is_sliver() {
                let spellings = [&*format!("pass {number}"), &format!("{number}")];
                let label = fitting(&spellings[usize::from(number > 1)..], LEFT_MARGIN - 4.0);
                canvas.text("muted end", band.x - 5.0, band.middle(), label);
            }
            if row.words.is_empty() && !row.is_sliver() {
                canvas.label(
                    "muted halo",
                    band,
                    &["an extra pass, which this kind of access always takes", "extra pass"],
                );
            }
            for word in row.words.iter().filter(|word| panel.banks.contains(&word.bank)) {
                let first = (word.bank - panel.banks.start) as usize;
                let cell = band.columns(first, word.span as usize, panel.banks.len());
                self.word(canvas, word, cell, row);
            }
            // A lone broadcast has the room to say who reads it.
            if let [word] = &row.words[..]
                && word.joined
                && !row.is_sliver()
                && panel.banks.contains(&word.bank)
            {
                panel.remark(
                    canvas,
                    band,
                    word,
                    &format!("one word for {}", lanes_named(word.lanes)),
                );
            }
        }
        canvas.close();
    }

    fn word(&self, canvas: &mut Canvas, word: &Word, cell: Rect, row: &Row) {
        let (bank, count) = (word.bank, word.lanes.count_ones());
        let tip = match count {
            1 => describe_lane(self.scene, self.access, word.lanes.trailing_zeros()),
            _ => format!("Bank {bank} serves {} at once", lanes_named(word.lanes)),
        };
        canvas.open("word", format_args!("data-bank=\"{bank}\" {}", LaneData(word.lanes)), &tip);
        let class = match (row.pass.conflict, word.joined) {
            (true, _) => "chip late",
            (false, true) => "chip joined",
            (false, false) => "chip served",
        };
        if row.is_sliver() {
            let class = if row.pass.conflict { "chip sliver" } else { class };
            canvas.rect(class, Rect { h: (row.height - 1.0).max(1.0), ..cell.inset(1.0, 0.0) });
            return canvas.close();
        }
        canvas.rounded(class, cell.inset(1.0, 1.5), if word.joined { 8.0 } else { 2.0 });
        let first = format!("{}", lowest(word.lanes));
        let rest = match lanes(word.lanes).nth(1) {
            Some(second) if count == 2 => format!("{second}"),
            _ => format!("+{}", count - 1),
        };
        if count == 1 || word.span > 1 {
            canvas.label(
                "",
                cell,
                &[&lane_runs(word.lanes), &format!("{first}+{}", count - 1), &first],
            );
        } else {
            canvas.label("", Rect { y: cell.y - 5.5, ..cell }, &[&first]);
            canvas.label("", Rect { y: cell.y + 5.5, ..cell }, &[&rest, "+"]);
        }
        canvas.close();
    }
}

struct Panel {
    banks: Range<u32>,
    area: Rect,
}

impl Panel {
    fn band(&self, row: &Row) -> Rect {
        Rect { y: self.area.y + row.y, h: row.height, ..self.area }
    }

    fn around(&self, rows: &[Row]) -> Rect {
        let (first, last) = (self.band(&rows[0]), self.band(&rows[rows.len() - 1]));
        Rect { h: last.bottom() - first.y, ..first }
    }

    fn grid(&self, canvas: &mut Canvas, rows: &[Row]) {
        let across = self.banks.len();
        let header = Rect { y: self.area.y - HEADER_HEIGHT, h: HEADER_HEIGHT - 2.0, ..self.area };
        canvas.text("muted end", header.x - 5.0, header.middle(), "bank");
        for (column, bank) in self.banks.clone().enumerate() {
            let late = rows.iter().filter(|row| row.pass.conflict).flat_map(|row| &row.words);
            let mut late = late.map(|word| word.bank..word.bank + word.span);
            let class = if late.any(|banks| banks.contains(&bank)) { "bad" } else { "muted" };
            let cell = header.columns(column, 1, across);
            if cell.w >= NARROWEST_BANK - 2.0 {
                canvas.label(class, cell, &[&format!("{bank}")]);
            } else if bank % 4 == 0 {
                canvas.text(class, cell.x, cell.middle(), &format!("{bank}"));
            }
        }
        for phase in rows.chunk_by(|a, b| a.phase == b.phase) {
            let area = self.around(phase);
            let slot = |column| area.columns(column, 1, across).inset(0.5, 0.0);
            canvas.rects("slot", &Vec::from_iter((0..across).map(slot)));
        }
    }

    fn remark(&self, canvas: &mut Canvas, band: Rect, word: &Word, remark: &str) {
        let first = (word.bank - self.banks.start) as usize;
        let cell = band.columns(first, word.span as usize, self.banks.len());
        let (class, x, room) = match cell.centre() < band.centre() {
            true => ("halo", cell.right() + 5.0, band.right() - cell.right()),
            false => ("halo end", cell.x - 5.0, cell.x - band.x),
        };
        canvas.text(class, x, cell.middle(), fitting(&[remark], room - 5.0));
    }

    /// Names the lanes of slivers that queue at one bank.
    fn queues(&self, canvas: &mut Canvas, rows: &[Row]) {
        for run in rows.chunk_by(|a, b| a.is_sliver() && b.is_sliver()) {
            let (area, mut words) = (self.around(run), run.iter().flat_map(|row| &row.words));
            if let Some(first) = words.next().filter(|word| self.banks.contains(&word.bank))
                && run[0].is_sliver()
                && area.h >= 12.0
                && words.all(|word| word.bank == first.bank)
            {
                let lanes = run.iter().fold(0, |all, row| all | row.pass.lanes);
                self.remark(canvas, area, first, &format!("{} in turn", lanes_named(lanes)));
            }
        }
    }

    /// In the right margin: each phase's lanes, and a bracket round its conflicts.
    fn notes(&self, canvas: &mut Canvas, rows: &[Row]) {
        let x = self.area.right() + 4.0;
        let room = canvas.width - x - 11.0;
        let several = rows.last().is_some_and(|row| row.phase > 0);
        for phase in rows.chunk_by(|a, b| a.phase == b.phase) {
            if several {
                let (pass, y) = (phase[0].pass, self.band(&phase[0]).middle());
                let span = lane_span(pass.phase);
                let later_bytes = format!("{}, +{} B", lane_runs(span), pass.offset);
                let name = if pass.offset > 0 { later_bytes } else { lanes_named(span) };
                canvas.text("muted", x + 2.0, y, fitting(&[&name, &lane_runs(span)], room + 9.0));
            }
            for run in phase.chunk_by(|a, b| a.pass.conflict == b.pass.conflict) {
                if run[0].pass.conflict {
                    let (area, count) = (self.around(run), run.len() as u64);
                    let (top, bottom) = (area.y + 1.0, area.bottom() - 1.0);
                    canvas.polyline(
                        "bracket",
                        &[(x, top), (x + 3.0, top), (x + 3.0, bottom), (x, bottom)],
                    );
                    let spellings = [&*counted(count, "conflict"), &format!("{count} extra")];
                    let label = if area.h < 10.0 { "" } else { fitting(&spellings, room) };
                    canvas.text("bad", x + 7.0, area.middle(), label);
                }
            }
        }
    }
}
