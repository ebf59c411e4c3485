//! A launch's traffic from the SMs down to DRAM, with how busy each level is.

use alloc::{format, string::String, vec::Vec};

use warplens_model::{Figures, Launch, Level, Limit};
use warplens_words::{percent, size};

use crate::access::Scene;
use crate::canvas::{Canvas, Rect};
use crate::caption::Sample;
use crate::picture::Picture;
use crate::text::fitting;

const BOX_HEIGHT: f64 = 38.0;
const GAP: f64 = 38.0;
const WIDEST: u32 = 560;
const THICKEST_ARROW: f64 = 18.0;

struct Stage {
    name: String,
    limit: Limit,
    remark: String,
    /// Between it and the stage above.
    read: u64,
    written: u64,
}

pub fn memory_chart(scene: &Scene<'_>, launch: &Launch) -> Picture {
    let mut canvas = Canvas::new(scene.width.min(WIDEST));
    let mut caption =
        String::from("The bytes that the whole launch moves between the levels of memory.");
    if let copied @ 1.. = launch.totals.bulk.values().map(|it| it.shared_bytes).sum() {
        caption += &format!(
            " Bulk copies move {} into or out of shared memory, and none of it through the SMs.",
            size(copied)
        );
    }
    let top = canvas.caption(&caption, &[(Sample::Box("used"), "busy, as a share of the time")]);
    let stages = stages(scene, launch);
    let most = stages.iter().map(|stage| stage.read.max(stage.written)).max().unwrap_or(0).max(1);
    let mut description = caption;
    let mut place = Rect::new(1.0, top, canvas.width - 2.0, BOX_HEIGHT);
    for (depth, stage) in stages.iter().enumerate() {
        if depth > 0 {
            let gap = Rect::new(place.x, place.bottom(), place.w, GAP);
            arrows(&mut canvas, gap, stage, most);
            place.y = gap.bottom();
            let (read, written) = (size(stage.read), size(stage.written));
            description += &format!(" {}: {read} read and {written} written.", stage.name);
        }
        draw_stage(&mut canvas, place, stage, launch);
    }
    canvas.finish("memory-chart", scene.title("Memory chart"), &description, place.bottom() + 2.0)
}

fn stages(scene: &Scene<'_>, launch: &Launch) -> Vec<Stage> {
    let (device, totals, caches) = (scene.gpu.device, &launch.totals, &launch.caches);
    // As a profiler counts it, each pass moves a word from every bank.
    let shared = |figures: &Figures| figures.wavefronts * 4 * u64::from(scene.gpu.banks());
    let hits = |level: &Level| match level.hits + level.misses {
        0 => String::new(),
        lookups => format!("{} of loads hit", percent(level.hits, lookups)),
    };
    let stage = |name: &str, limit, remark, read, written| Stage {
        name: name.into(),
        limit,
        remark,
        read,
        written,
    };
    let mut stages = Vec::from([
        stage(
            "SMs",
            Limit::Issue,
            format!("{} instructions", warplens_words::grouped(launch.work.instructions)),
            0,
            0,
        ),
        stage(
            if device.l1.is_some() {
                "L1 and shared memory"
            } else {
                "Shared memory and load units"
            },
            Limit::L1,
            hits(&caches.l1),
            totals.global_load.bytes_moved
                + totals.texture_load.bytes_moved
                + totals.local_load.bytes_moved
                + shared(&totals.shared_load),
            totals.global_store.bytes_moved
                + totals.global_atomic.bytes_moved
                + totals.local_store.bytes_moved
                + shared(&totals.shared_store),
        ),
    ]);
    if device.l2_kb > 0 {
        let l2 = &caches.l2;
        stages.push(stage("L2", Limit::L2, hits(l2), l2.bytes_read, l2.bytes_written));
    }
    let peak = format!("at most {:.0} GB/s", device.bandwidth);
    stages.push(stage(
        "DRAM",
        Limit::Dram,
        peak,
        caches.dram_bytes_read,
        caches.dram_bytes_written,
    ));
    stages
}

fn draw_stage(canvas: &mut Canvas, place: Rect, stage: &Stage, launch: &Launch) {
    canvas.open("stage", format_args!(""), "");
    canvas.rounded("plain", place, 4.0);
    let (inner, first_line) = (place.inset(8.0, 0.0), place.y + 12.0);
    canvas.text("strong", inner.x, first_line, &stage.name);
    let room = inner.w - crate::text::width(&stage.name, 12.0) - 8.0;
    canvas.text("muted end", inner.right(), first_line, fitting(&[&stage.remark], room));
    if let Some(time) = &launch.time {
        let busy = (time.limits.get(&stage.limit).unwrap_or(&0.0) / time.ns).min(1.0);
        let meter = Rect::new(inner.x, place.y + 23.0, inner.w - 112.0, 8.0);
        canvas.rect("slot", meter);
        canvas.rect("used", Rect { w: meter.w * busy, ..meter });
        let (class, state) = if time.bound_by == stage.limit {
            ("bad end", ", the bottleneck")
        } else {
            ("end", " busy")
        };
        canvas.text(class, inner.right(), meter.middle(), &format!("{:.0}%{state}", 100.0 * busy));
    }
    canvas.close();
}

/// An arrow up for what is read and one down for what is written, each as thick as its bytes.
fn arrows(canvas: &mut Canvas, gap: Rect, stage: &Stage, most: u64) {
    let flows = [(stage.read, "read", -1.0), (stage.written, "written", 1.0)];
    for (bytes, verb, direction) in flows {
        let x = gap.centre() + direction * 18.0;
        let half = (THICKEST_ARROW * bytes as f64 / most as f64).max(1.0) / 2.0;
        let (tail, tip) = (
            gap.middle() - direction * (GAP / 2.0 - 2.0),
            gap.middle() + direction * (GAP / 2.0 - 2.0),
        );
        let neck = tip - direction * 9.0;
        let side = |sign: f64| {
            [(x + sign * half, tail), (x + sign * half, neck), (x + sign * (half + 4.0), neck)]
        };
        let outline = side(-1.0).into_iter().chain([(x, tip)]).chain(side(1.0).into_iter().rev());
        canvas.open("flow", format_args!("data-bytes=\"{bytes}\""), "");
        canvas.polyline(if bytes == 0 { "vacant" } else { "dot" }, &outline.collect::<Vec<_>>());
        let class = if direction < 0.0 { "end" } else { "" };
        canvas.text(class, x + direction * 18.0, gap.middle(), &format!("{} {verb}", size(bytes)));
        canvas.close();
    }
}
