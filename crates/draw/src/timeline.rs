//! A window of a run's steps, on a track for each SM.

use alloc::{format, string::String, vec::Vec};

use warplens_model::{Event, EventKind, Op, Space};
use warplens_words::grouped;

use crate::access::Scene;
use crate::caches::choice::best;
use crate::canvas::{Canvas, Rect};
use crate::caption::{Key, Sample};
use crate::picture::Picture;
use crate::text::{CAPTION, LABEL, lanes_named, shortened, width, wrapped};

const LEFT_MARGIN: f64 = 52.0;
const STEP_WIDTH: f64 = 20.0;
const WIDEST_STEP: f64 = 44.0;
const TRACK_HEIGHT: f64 = 22.0;
const MOST_TRACKS: usize = 6;

/// How many events fit in a timeline of this width.
pub fn timeline_capacity(width: u32) -> usize {
    ((Canvas::new(width).width - LEFT_MARGIN) / STEP_WIDTH) as usize
}

/// Of more events than fit, it shows those round `step`.
pub fn timeline(scene: &Scene<'_>, events: &[Event], step: u64) -> Picture {
    let capacity = timeline_capacity(scene.width).min(events.len());
    let before = events.partition_point(|event| event.step < step);
    let events =
        &events[before.saturating_sub(capacity / 2).min(events.len() - capacity)..][..capacity];
    let current = events.iter().find(|event| event.step == step);

    let mut canvas = Canvas::new(scene.width);
    let caption = match current {
        Some(event) => describe_step(scene, event),
        None if events.is_empty() => "Nothing touches memory.".into(),
        None => "Before the first step".into(),
    };
    // The caption has a fixed room below the tracks, so that stepping moves nothing.
    let has_units = events.iter().any(|event| unit_letter(event.kind).is_some());
    let mut top = canvas.caption("", &KEYS[..KEYS.len() - usize::from(!has_units)]);
    let room = canvas.width - LEFT_MARGIN;
    let each = (room / capacity.max(1) as f64).min(WIDEST_STEP);
    let launches = scene.report.launches.len() > 1;
    top += if launches { 14.0 } else { 0.0 };
    let (sms, others) = tracks(events, step);
    let height = (sms.len() + usize::from(others > 0)) as f64 * TRACK_HEIGHT;
    let column = |n: usize| Rect::new(LEFT_MARGIN + n as f64 * each, top, each, height);
    let middle = |track: usize| top + (track as f64 + 0.5) * TRACK_HEIGHT;

    let names = sms
        .iter()
        .map(|sm| format!("SM {sm}"))
        .chain((others > 0).then(|| format!("{others} more")));
    for (track, name) in names.enumerate() {
        let y = middle(track);
        canvas.text("end", LEFT_MARGIN - 7.0, y, &name);
        canvas.polyline("rule", &[(LEFT_MARGIN, y), (canvas.width, y)]);
    }
    let numbers_y = top + height + 9.0;
    canvas.text(
        "muted end",
        LEFT_MARGIN - 7.0,
        numbers_y,
        if events.is_empty() { "" } else { "step" },
    );
    let mut free_from = LEFT_MARGIN - 3.0;
    for (n, event) in events.iter().enumerate() {
        if launches && (n == 0 || events[n - 1].launch != event.launch) {
            let span = events[n..].iter().take_while(|next| next.launch == event.launch).count();
            launch(&mut canvas, scene, event, Rect { w: span as f64 * each, ..column(n) });
        }
        let track = sms.iter().position(|&sm| sm == event.sm).unwrap_or(sms.len());
        mark(&mut canvas, scene, event, step, column(n), middle(track));
        let number = format!("{}", event.step);
        let (x, reach) = (column(n).centre(), width(&number, LABEL) / 2.0);
        let wanted = event.step % 5 == 0 || each > 2.0 * reach + 16.0;
        if wanted && x - reach >= free_from && x + reach <= canvas.width {
            canvas.text("muted mid", x, numbers_y, &number);
            free_from = x + reach + 8.0;
        }
    }
    let caption_lines = if canvas.width < 560.0 { 3 } else { 1 };
    let lines = match caption_lines {
        1 => alloc::vec![shortened(&caption, CAPTION, canvas.width - 2.0)],
        _ => wrapped(&caption, CAPTION, canvas.width - 2.0),
    };
    for (n, line) in (1..=caption_lines).zip(&lines) {
        canvas.text("caption", 0.0, numbers_y + 17.0 * f64::from(n), line);
    }
    let bottom = numbers_y + 17.0 * f64::from(caption_lines) + 9.0;
    canvas.finish("timeline", scene.title("Timeline"), &caption, bottom)
}

/// The last is given only where it is needed.
const KEYS: [Key<'static>; 7] = [
    (Sample::Box("served"), "global: Load, Store, Atomic"),
    (Sample::Box("hit"), "L1 hit"),
    (Sample::Pill("stale"), "stale read"),
    (Sample::Box("plain"), "shared: Read, Write"),
    (Sample::Drawn(&barrier), "barrier"),
    (Sample::Drawn(&fence), "fence"),
    (Sample::Box("dirty"), "Copy, Mbarrier, Product"),
];

/// What stands for an operation of one of Hopper's units, which work apart from the warps.
fn unit_letter(kind: EventKind) -> Option<&'static str> {
    match kind {
        EventKind::BulkCopy => Some("C"),
        EventKind::Mbarrier => Some("M"),
        EventKind::Product => Some("P"),
        _ => None,
    }
}

/// The SMs that get a track, and how many share the last one.
fn tracks(events: &[Event], step: u64) -> (Vec<u32>, usize) {
    let mut sms: Vec<u32> = Vec::new();
    for event in events {
        if let Err(place) = sms.binary_search(&event.sm) {
            sms.insert(place, event.sm);
        }
    }
    let interest = |event: &Event| match event.step.abs_diff(step) {
        0 => u32::MAX,
        _ if event.stale_lanes != 0 => u32::MAX - 1,
        distance => u32::MAX / 2 - distance.min(1000) as u32,
    };
    let score =
        |&sm: &u32| events.iter().filter(|event| event.sm == sm).map(interest).fold(0, u32::max);
    let scores: Vec<u32> = sms.iter().map(score).collect();
    let most = if sms.len() > MOST_TRACKS { MOST_TRACKS - 1 } else { MOST_TRACKS };
    (best(&scores, most).into_iter().map(|n| sms[n]).collect(), sms.len().saturating_sub(most))
}

fn launch(canvas: &mut Canvas, scene: &Scene<'_>, event: &Event, span: Rect) {
    let name = scene.report.launches.get(event.launch as usize).map_or("", |launch| &launch.kernel);
    canvas.open("launch", format_args!("data-launch=\"{}\"", event.launch), name);
    canvas.polyline("boundary", &[(span.x, span.y - 15.0), (span.x, span.bottom())]);
    canvas.text("muted", span.x + 4.0, span.y - 9.0, &shortened(name, LABEL, span.w - 6.0));
    canvas.close();
}

fn mark(canvas: &mut Canvas, scene: &Scene<'_>, event: &Event, step: u64, column: Rect, y: f64) {
    let stale = event.stale_lanes != 0;
    let kind = match event.kind {
        EventKind::Request => "request",
        EventKind::Barrier | EventKind::GridBarrier | EventKind::ClusterBarrier => "barrier",
        kind if unit_letter(kind).is_some() => "unit",
        _ => "fence",
    };
    let class = match event.step {
        this if this == step => "event current",
        this if this > step => "event later",
        _ => "event",
    };
    let Event { step, sm, .. } = event;
    let data = format_args!(
        "data-step=\"{step}\" data-sm=\"{sm}\" data-kind=\"{kind}\" data-stale=\"{stale}\""
    );
    canvas.open(class, data, &describe_step(scene, event));
    canvas.rounded("target", column.inset(0.5, -1.0), 3.0);
    let place = Rect::new(column.centre() - 8.0, y - 8.0, 16.0, 16.0);
    let letter = match (event.op.writes(event.space), event.space) {
        _ if event.op == Op::Atomic => "A",
        (true, Space::Shared) => "W",
        (false, Space::Shared) => "R",
        (true, _) => "S",
        (false, _) => "L",
    };
    match kind {
        "barrier" => barrier(canvas, place),
        "fence" => fence(canvas, place),
        "unit" => {
            canvas.rounded("dirty", place, 2.5);
            canvas.label("", place, unit_letter(event.kind).as_slice());
        }
        _ if stale => {
            canvas.rounded("stale", place, 8.0);
            canvas.label("inverse", place, &["!"]);
        }
        _ => {
            let class = match event.space {
                Space::Shared => "plain",
                _ if event.hit_lanes != 0 => "hit",
                _ => "served",
            };
            canvas.rounded(class, place, 2.5);
            canvas.label("", place, &[letter]);
        }
    }
    canvas.close();
}

fn barrier(canvas: &mut Canvas, place: Rect) {
    canvas.rect("ink", Rect { x: place.centre() - 2.0, w: 4.0, ..place });
}

fn fence(canvas: &mut Canvas, place: Rect) {
    let (x, y, reach) = (place.centre(), place.middle(), place.h * 0.45);
    canvas.polyline("ink", &[(x - reach, y), (x, y - reach), (x + reach, y), (x, y + reach)]);
}

/// Who took a step and what it did, without a full stop.
pub fn describe_step(scene: &Scene<'_>, event: &Event) -> String {
    let site = event.site.and_then(|site| scene.report.sites.get(site as usize));
    let verb = match event.op {
        Op::Atomic => "updates",
        op if op.writes(event.space) => "stores",
        _ => "loads",
    };
    let mut deed = match event.kind {
        EventKind::Request => {
            let text = site.map(|site| shortened(&site.text, LABEL, 240.0));
            format!("{verb} {}", text.as_deref().unwrap_or("its elements"))
        }
        EventKind::Barrier => "reaches a barrier".into(),
        EventKind::GridBarrier => "reaches a barrier of the grid".into(),
        EventKind::ClusterBarrier => "reaches the barrier of its cluster".into(),
        EventKind::Mbarrier => "uses an mbarrier".into(),
        EventKind::BulkCopy => "issues an asynchronous copy".into(),
        EventKind::Product => "issues or commits a wgmma".into(),
        EventKind::ProxyFence => "passes a proxy fence".into(),
        EventKind::BlockFence => "passes a block fence".into(),
        _ => "passes a device fence".into(),
    };
    if event.stale_lanes != 0 {
        deed += &format!(": stale in {}", lanes_named(event.stale_lanes));
    }
    let Event { block, warp, sm, .. } = event;
    format!("Step {}: SM {sm}, block {block}, warp {warp} {deed}", grouped(event.step))
}
