//! Requests, frames and sweeps to draw.

use warplens_draw::{Access, Picture, Scene};
use warplens_hardware::{Device, Gpu};
use warplens_model::{
    Array, Event, EventKind, Frame, Launch, Line, LineCopy, Measured, MeasuredPoint, Number, Op,
    Point, Pricing, Report, Request, Series, Site, Space, Sweep,
};

pub fn gpu(arch: &str) -> Gpu {
    Gpu::from(Device::find(arch).expect("a device"))
}

/// A load of element `index(lane)` by every lane.
pub fn load(width: u8, index: impl Fn(i64) -> i64) -> Request {
    let offsets = (0..32).map(|lane| Some(index(lane) * i64::from(width))).collect();
    Request { width, offsets, ..Request::default() }
}

pub fn report(name: &str) -> Report {
    let array = Array { name: name.into(), element_size: 4, ..Array::default() };
    let launch = Launch { kernel: name.into(), block: [32, 1, 1], ..Launch::default() };
    Report { arrays: vec![array], launches: vec![launch.clone(), launch], ..Report::default() }
}

pub type View = fn(&Scene<'_>, Access<'_>) -> Picture;

pub fn draw(view: View, arch: &str, request: &Request, width: u32) -> Picture {
    let (gpu, mut request) = (gpu(arch), request.clone());
    if request.pricing == Pricing::CachedLoad {
        request.pricing = gpu.load_path().into();
    }
    let access = Access { request: &request, array: Some(0), hit_lanes: 0, stale_lanes: 0 };
    view(&Scene { gpu: &gpu, report: &report("a"), width }, access)
}

/// A transpose through `float tile[side][pitch]`: its write, then its read.
pub fn transpose(name: &str, side: i64, pitch: i64) -> Report {
    let site = |op, text: String, index: &dyn Fn(i64) -> i64| {
        let mut worst = load(4, index);
        (worst.op, worst.space) = (op, Space::Shared);
        Site { text, op, space: Space::Shared, worst, ..Site::default() }
    };
    let mut report = report(name);
    report.sites = vec![
        site(Op::Store, format!("{name}[y][x]"), &|lane| lane / side * pitch + lane % side),
        site(Op::Load, format!("{name}[x][y]"), &|lane| lane % side * pitch + lane / side),
    ];
    let array = &mut report.arrays[0];
    (array.space, array.extents) = (Space::Shared, vec![side as u32, pitch as u32]);
    array.bytes = Some((4 * side * pitch) as u64);
    report
}

/// Blocks on `sms` SMs have read `idx + 1` and written `idx`, and block 0 reads again.
pub fn neighbours(sms: u32, cached: bool) -> Frame {
    let line = |n: u32| {
        let values = |added: i64| {
            (0..32).map(|i| Number::Signed(i64::from(32 * n) + i + added)).collect::<Vec<_>>()
        };
        let written = n < 2;
        let copy = |sm: u32| match written && sm != n {
            true => LineCopy {
                sm,
                sectors: 1,
                values: values(0),
                stale: (0..8).collect(),
                ..LineCopy::default()
            },
            false => LineCopy {
                sm,
                sectors: 15,
                values: values(if written { 1000 } else { 0 }),
                ..LineCopy::default()
            },
        };
        let holders = (0..sms).filter(|&sm| cached && (sm == n || sm + 1 == n || sm > 1));
        Line {
            offset: 128 * i64::from(n),
            touched: n < 2,
            values: values(if written { 1000 } else { 0 }),
            dram: values(0),
            l2_sectors: 15,
            dirty_sectors: if written { 15 } else { 0 },
            writers: (0..128)
                .filter(|_| written)
                .map(|byte| Some(u64::from(n + byte % (sms - 1))))
                .collect(),
            copies: holders.map(copy).collect(),
            ..Line::default()
        }
    };
    let event = Event { step: 5, stale_lanes: u32::from(cached) << 31, ..Event::default() };
    Frame {
        event: Some(event),
        request: Some(load(4, |lane| lane + 1)),
        lines: (0..sms.min(15) + 1).map(line).collect(),
        ..Frame::default()
    }
}

pub fn events(sms: u32) -> Vec<Event> {
    let event = |step: u64| Event {
        step,
        sm: step as u32 % sms,
        launch: u32::from(step > 20),
        kind: match step % 11 {
            7 => EventKind::Barrier,
            9 => EventKind::DeviceFence,
            10 if step > 40 => EventKind::BulkCopy,
            _ => EventKind::Request,
        },
        op: [Op::Load, Op::Store, Op::Load, Op::Atomic][step as usize / 2 % 4],
        space: if step % 11 == 6 { Space::Shared } else { Space::Global },
        hit_lanes: u32::from(step % 8 == 4),
        stale_lanes: u32::from(step == 12) << 31,
        ..Event::default()
    };
    (1..=60).map(event).collect()
}

pub fn strides(name: &str) -> Sweep {
    let series = |(arch, worst): (&str, u64)| {
        let point = |value: i64| Point {
            value,
            bytes_used: 128,
            bytes_moved: 128 * worst.min(value as u64),
            ..Point::default()
        };
        Series {
            arch: arch.into(),
            label: format!("{arch} {name}"),
            points: (1..=32).map(point).collect(),
        }
    };
    let at = |(value, percent)| MeasuredPoint { value, percent, ..MeasuredPoint::default() };
    let points = [(1, 100.0), (2, 54.0), (4, 25.0), (16, 6.0), (64, 3.0)].map(at).into();
    Sweep {
        parameter: name.into(),
        series: [("cc1.3", 16), ("fermi", 32), ("kepler", 8), ("hopper", 8)].map(series).into(),
        measured: vec![Measured {
            arch: "cc1.3".into(),
            card: "GTX 280".into(),
            points,
            ..Measured::default()
        }],
        ..Sweep::default()
    }
}
