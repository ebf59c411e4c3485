//! A shared array as the rows and columns that its author has in mind, coloured by bank.

mod shape;

use alloc::{format, vec, vec::Vec};

use warplens_hardware::{Pass, classes, lanes, lowest};
use warplens_model::{Figures, Site, Space};
use warplens_words::counted;

use self::shape::{Ruler, Shape, pick};
use crate::access::{Access, Scene, describe_lane, offset, passes};
use crate::canvas::{Canvas, Rect};
use crate::caption::{Key, Sample};
use crate::picture::Picture;
use crate::text::{LABEL, LaneData, lane_span, lanes_named, shortened, width};

const LEFT_MARGIN: f64 = 26.0;
const PANEL_GAP: f64 = 14.0;
const MOST_ROWS: usize = 32;
const FEWEST_ROWS: i64 = 8;
/// Columns that no lane touches are left out to keep a cell this wide.
const NARROWEST_CELL: f64 = 7.0;
const WIDEST_CELL: f64 = 52.0;
const NARROWEST_LABELLED: f64 = 31.0;
/// Further down, the colours alone tell the banks. Hundreds of labels would be slow to paint.
const LABELS_PER_BANK: usize = 2;
/// Stops of the viridis scale, which reads in order to the colour-blind too.
const SCALE: [[u8; 3]; 5] =
    [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

/// Draws any request as if it were to shared memory. Beside a read stands the array's worst write,
/// and the other way round.
pub fn tile(scene: &Scene<'_>, access: Access<'_>) -> Picture {
    let writes = |access: &Access<'_>| access.request.op.writes(Space::Shared);
    let sites = || scene.report.sites.iter().filter(|site| Some(site.array) == access.array);
    let same_way = |site: &&Site| site.op.writes(Space::Shared) == writes(&access);
    let own = sites().filter(same_way).find(|site| site.worst.offsets == access.request.offsets);
    let others = sites().filter(|site| site.space == Space::Shared && !same_way(site));
    let other = others.rev().max_by_key(|site| site.figures.conflicts);
    let mut panels = vec![(access, own)];
    if let Some(site) = other {
        panels.insert(usize::from(writes(&access)), (Access::of_site(site), other));
    }
    let array = scene.array(access.array);
    let shape = Shape::new(scene.gpu, array, &panels);

    let mut canvas = Canvas::new(scene.width);
    let caption = shape.caption(array);
    let served: Vec<Vec<Pass>> =
        panels.iter().map(|panel| passes(scene.gpu, panel.0.request)).collect();
    let scale = |canvas: &mut Canvas, place: Rect| {
        for stop in 0..5 {
            let part = place.columns(stop, 1, 5);
            bank_cells(canvas, stop as u32, 5, &[part]);
        }
    };
    let banks = format!("bank 0 to {}", scene.gpu.banks() - 1);
    let mut keys: Vec<Key<'_>> =
        vec![(Sample::Drawn(&scale), &banks), (Sample::Box("mark"), "lane")];
    if served.iter().flatten().any(|pass| pass.phase != served[0].first().unwrap_or(pass).phase) {
        keys.push((Sample::Box("mark odd"), "every other phase"));
    }
    if served.iter().flatten().any(|pass| pass.conflict) {
        keys.push((Sample::Pill("stale"), "had to wait"));
    }
    let top = canvas.caption(&caption, &keys);

    let across = if canvas.width >= 560.0 { panels.len() } else { 1 };
    let each = (canvas.width + PANEL_GAP) / across as f64;
    let (mut bottom, mut has_unlabelled) = (top, false);
    for (n, &(access, site)) in panels.iter().enumerate() {
        let y = if n < across { top } else { bottom + 8.0 };
        let area = Rect::new((n % across) as f64 * each, y, each - PANEL_GAP - 1.0, 0.0);
        let role = if writes(&access) { "write" } else { "read" };
        canvas.open("side", format_args!("data-role=\"{role}\""), "");
        let panel = Panel { scene, access, shape, passes: &served[n] };
        panel.heading(&mut canvas, area, role, site);
        let (end, labels_stop) = panel.draw(&mut canvas, Rect { y: y + 32.0, ..area });
        (bottom, has_unlabelled) = (bottom.max(end), has_unlabelled || labels_stop);
        canvas.close();
    }
    if has_unlabelled {
        canvas.text(
            "muted",
            LEFT_MARGIN,
            bottom + 10.0,
            "Colour gives the bank where the labels stop.",
        );
        bottom += 16.0;
    }
    canvas.finish("tile", scene.title("Shared tile"), &caption, bottom + 2.0)
}

struct Panel<'a> {
    scene: &'a Scene<'a>,
    access: Access<'a>,
    shape: Shape,
    passes: &'a [Pass],
}

impl Panel<'_> {
    fn heading(&self, canvas: &mut Canvas, area: Rect, role: &str, site: Option<&Site>) {
        let (passes, conflicts) = match self.access.request.figures {
            Figures { wavefronts: 0, .. } => (
                self.passes.len() as u64,
                self.passes.iter().filter(|pass| pass.conflict).count() as u64,
            ),
            figures => (figures.wavefronts, figures.conflicts),
        };
        let cost = format!("{}, {}", counted(passes, "pass"), counted(conflicts, "conflict"));
        let name = format!("{role} {}", site.map_or("", |site| &site.text));
        let room = area.w - width(&cost, LABEL) - 16.0;
        canvas.text("", area.x + 1.0, area.y + 8.0, &shortened(&name, LABEL, room));
        canvas.text(
            if conflicts > 0 { "end bad" } else { "end muted" },
            area.right(),
            area.y + 8.0,
            &cost,
        );
    }

    /// Returns where it ends, and whether the banks' labels stop before that.
    fn draw(&self, canvas: &mut Canvas, area: Rect) -> (f64, bool) {
        let (shape, request) = (self.shape, self.access.request);
        let active = self.passes.iter().fold(0, |all, pass| all | pass.lanes);
        let at = |lane| offset(request, lane).unwrap_or(0);
        let span = (i64::from(request.width) / shape.cell).max(1);
        let (rows, columns): (Vec<i64>, Vec<i64>) =
            lanes(active).map(|lane| shape.place(at(lane))).unzip();
        let Some(&last_row) = rows.iter().max() else { return (area.y, false) };
        let room = area.w - LEFT_MARGIN;
        let row_count = shape.rows.unwrap_or(last_row.saturating_add(1).max(FEWEST_ROWS));
        let columns = pick(&columns, shape.pitch / shape.cell, (room / NARROWEST_CELL) as usize);
        let columns = Ruler::new(columns, area.x + LEFT_MARGIN, &|count, folds| {
            ((room - folds) / count).min(WIDEST_CELL)
        });
        let rows = Ruler::new(pick(&rows, row_count, MOST_ROWS), area.y, &|count, _| {
            if count > 16.0 { 12.0 } else { 16.0 }
        });
        let labels_stop = self.grid(canvas, &rows, &columns, area);

        let cell_of = |lane| at(lane).wrapping_sub(shape.start).div_euclid(shape.cell) as u64;
        let mut labelled: Vec<Rect> = Vec::new();
        let mut labels = Vec::new();
        for set in classes(active, &cell_of) {
            let lane = lowest(set);
            let (row, column) = shape.place(at(lane));
            let (x, right) =
                (columns.start(column), columns.start(column + span - 1) + columns.size);
            let mut cell = Rect::new(x, rows.start(row), right - x, rows.size);
            // A number that is wider than its cell spills over, unless it would meet another.
            let number = format!("{lane}");
            let spill = ((width(&number, LABEL) + 3.0 - cell.w) / 2.0).max(0.0);
            let mut text = cell.inset(-spill, 0.0);
            text.x = text.x.min(area.right() - text.w);
            let clear = |other: &Rect| {
                other.y != text.y
                    || (other.centre() - text.centre()).abs() + 0.1 >= (other.w + text.w) / 2.0
            };
            let beside = |other: usize| matches!(shape.place(at(other)), (r, c) if r == row && c.abs_diff(column) == 1);
            if !lanes(active).any(beside) {
                cell = text;
            }
            let ink = self.lanes(canvas, set, cell);
            if labelled.iter().all(clear) {
                labelled.push(text);
                labels.push((ink, text, number));
            }
        }
        for (ink, place, number) in labels {
            canvas.text(ink, place.centre(), place.middle(), &number);
        }
        (rows.end(), labels_stop)
    }

    /// Returns whether only some of the cells got their bank's label.
    fn grid(&self, canvas: &mut Canvas, rows: &Ruler, columns: &Ruler, area: Rect) -> bool {
        let (gpu, shape) = (self.scene.gpu, self.shape);
        let mut of_bank = vec![Vec::new(); gpu.banks() as usize];
        for (row, y) in rows.all() {
            let number = format!("{row}");
            let number = if width(&number, LABEL) < LEFT_MARGIN - 5.0 { &number } else { "…" };
            if rows.size > 12.0 || row % 2 == 0 {
                canvas.text("muted end", area.x + LEFT_MARGIN - 5.0, y + rows.size / 2.0, number);
            }
            for (column, x) in columns.all() {
                let byte = shape
                    .start
                    .wrapping_add(row.wrapping_mul(shape.pitch))
                    .wrapping_add(column * shape.cell);
                let cell = Rect::new(x, y, columns.size, rows.size).inset(0.4, 0.4);
                of_bank[gpu.bank_of(byte as u64) as usize].push(cell);
            }
        }
        let labels = if columns.size > NARROWEST_LABELLED { LABELS_PER_BANK } else { 0 };
        for (bank, cells) in of_bank.iter().enumerate() {
            bank_cells(canvas, bank as u32, gpu.banks(), cells);
            for &cell in cells.iter().take(labels) {
                canvas.label("faint", cell, &[&format!("b{bank}")]);
            }
        }
        let mut free_from = f64::MIN;
        for (column, x) in columns.all() {
            let number = format!("{}", column * shape.cell / shape.element);
            let right = x + width(&number, LABEL);
            if x >= free_from && right <= area.right() && (columns.size > 24.0 || column % 4 == 0) {
                canvas.text("muted", x + 1.0, area.y - 8.0, &number);
                free_from = right + 6.0;
            }
        }
        labels > 0 && of_bank.iter().any(|cells| cells.len() > labels)
    }

    /// Marks the lanes of one cell, and returns the class of the number that goes on the mark.
    fn lanes(&self, canvas: &mut Canvas, set: u32, cell: Rect) -> &'static str {
        let serving = || self.passes.iter().filter(|pass| pass.lanes >> lowest(set) & 1 == 1);
        let late = serving().any(|pass| pass.conflict);
        let phase = serving().next().map_or(0, |pass| pass.phase);
        let earlier =
            self.passes.iter().fold(0u32, |firsts, pass| firsts | 1 << lowest(pass.phase));
        let number = (earlier & ((1 << lowest(phase)) - 1)).count_ones();
        let who = match set.count_ones() {
            1 => describe_lane(self.scene, self.access, set.trailing_zeros()),
            _ => lanes_named(set),
        };
        let tip = format!("{who}; in the phase of {}", lanes_named(lane_span(phase)));
        let data =
            format_args!("data-phase=\"{number}\" data-conflict=\"{late}\" {}", LaneData(set));
        canvas.open("spot", data, &tip);
        let (class, ink) = match (late, number % 2) {
            (true, 0) => ("chip stale", "mid inverse light"),
            (true, _) => ("chip late", "mid"),
            (false, 0) => ("chip mark", "mid inverse light"),
            (false, _) => ("chip mark odd", "mid light"),
        };
        canvas.rounded(class, cell.inset(0.2, 0.2), if late { 4.5 } else { 1.0 });
        canvas.close();
        ink
    }
}

fn bank_cells(canvas: &mut Canvas, bank: u32, banks: u32, cells: &[Rect]) {
    let along = f64::from(bank) / f64::from(banks - 1) * 3.999;
    let (stop, part) = (along as usize, along - libm::floor(along));
    let channel =
        |n: usize| f64::from(SCALE[stop][n]) * (1.0 - part) + f64::from(SCALE[stop + 1][n]) * part;
    let colour = (0..3).fold(0, |colour, n| colour << 8 | channel(n) as u32);
    canvas
        .put(format_args!("<path class=\"bank\" data-bank=\"{bank}\" fill=\"#{colour:06x}\" d=\""));
    cells.iter().for_each(|&cell| canvas.trace(cell));
    canvas.body.push_str("\"/>");
}
