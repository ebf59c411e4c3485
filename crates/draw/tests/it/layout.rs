//! What holds for every picture, at every width.

use std::collections::BTreeSet;

use warplens_draw::{
    Access, Picture, Scene, Theme, banks, caches, glimpse, limits, memory_chart, ordering, sweep,
    tile, timeline, transactions,
};
use warplens_hardware::DEVICES;
use warplens_model::{Frame, Metric, Op, Request, Space};

use crate::cases::{View, draw, events, gpu, load, neighbours, report, strides, transpose};
use crate::svg::list;

fn requests() -> Vec<(&'static str, Request)> {
    let changed = |mut request: Request, change: fn(&mut Request)| {
        change(&mut request);
        request
    };
    vec![
        ("cc1.1", load(4, |lane| lane + 1)),
        ("cc1.3", load(4, |lane| lane + 1)),
        ("fermi", load(4, |lane| lane + 1)),
        ("kepler", load(4, |lane| 2 * lane - 3)),
        ("fermi", load(4, |lane| lane * 1024)),
        ("cc1.1", load(4, |_| 5)),
        ("hopper", load(4, |lane| lane / 4 * 50)),
        ("fermi", load(16, |lane| lane)),
        ("cc1.3", load(8, |lane| lane * 4)),
        ("hopper", changed(load(16, |lane| lane * 8), |it| it.op = Op::LdmatrixX4)),
        ("hopper", changed(load(4, |lane| lane % 5), |it| it.space = Space::Constant)),
        ("hopper", changed(load(1, |lane| lane * 37 % 64), |it| it.offsets.truncate(20))),
        ("hopper", changed(load(4, |lane| lane), |it| it.offsets.clear())),
        ("cc1.3", load(4, |lane| (lane - 16) << 56)),
    ]
}

/// Every kind of picture, with `name` wherever a user's text can stand.
fn pictures(name: &str, width: u32) -> Vec<Picture> {
    let mut pictures = Vec::new();
    for view in [transactions as View, banks, tile] {
        pictures.extend(requests().iter().map(|(arch, request)| draw(view, arch, request, width)));
    }
    for (arch, mut request) in requests() {
        for space in [request.space, Space::Shared] {
            request.space = space;
            pictures.push(glimpse(&gpu(arch), &request, 160));
        }
    }
    let report = &report(name);
    for (arch, sms) in [("fermi", 2), ("hopper", 132), ("kepler", 2), ("cc1.3", 2)] {
        let scene = Scene { gpu: &gpu(arch), report, width };
        pictures.push(caches(&scene, &neighbours(sms, scene.gpu.l1_loads)));
    }
    let scene = Scene { gpu: &gpu("hopper"), report, width };
    pictures.push(caches(&scene, &Frame::default()));
    for launch in [crate::time::launch(), Default::default()] {
        pictures.extend([limits(&scene, &launch), memory_chart(&scene, &launch)]);
    }
    pictures.extend([2, 132].map(|sms| timeline(&scene, &events(sms), 17)));
    pictures.extend([timeline(&scene, &events(2), 43), timeline(&scene, &[], 0)]);
    pictures.extend(crate::ordering::executions(name).map(|it| ordering(&scene, &it)));
    for (side, pitch) in [(32, 32), (32, 33), (16, 17)] {
        let report = &transpose(name, side, pitch);
        pictures.push(tile(&Scene { report, ..scene }, Access::of_site(&report.sites[1])));
    }
    pictures.push(sweep(&strides(name), Metric::Efficiency, width));
    pictures.push(sweep(&Default::default(), Metric::DramBytes, width));
    pictures
}

fn assert_inside(picture: &Picture) {
    let svg = picture.inline();
    assert!(!svg.contains("NaN") && !svg.contains("style=") && !svg.contains(" id="));
    assert!(!picture.description.is_empty());
    for node in roxmltree::Document::parse(&svg).expect("XML").descendants() {
        let number = |name| node.attribute(name).map_or(0.0, |it| it.parse::<f64>().unwrap());
        let (x, y) = (number("x"), number("y"));
        let mut corners = vec![(x, y), (x + number("width"), y + number("height"))];
        let points = node.attribute("points").unwrap_or("").split(' ');
        let points = points.filter_map(|point| point.split_once(','));
        corners.extend(points.map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())));
        let inside = |(x, y): &(f64, f64)| {
            (0.0..=f64::from(picture.width) + 0.5).contains(x)
                && (0.0..=picture.height.into()).contains(y)
        };
        assert!(corners.iter().all(inside), "{node:?} in {} at {}", picture.title, picture.width);
    }
}

/// Also leaves a contact sheet for each width in the target directory's `tmp`, to be looked at.
#[test]
fn everything_lies_inside_its_picture() {
    for width in [280, 360, 660, 900, 1600] {
        let mut sheet =
            format!("<meta charset=utf-8><style>{}</style>", include_str!("../../pictures.css"));
        for picture in pictures("tile", width) {
            assert_inside(&picture);
            sheet += &picture.inline();
        }
        std::fs::write(format!("{}/pictures-{width}.html", env!("CARGO_TARGET_TMPDIR")), sheet)
            .unwrap();
    }
}

#[test]
fn any_request_fits_and_shows_every_lane() {
    let mut state = 7u64;
    let mut below = |end: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % end
    };
    for device in DEVICES.iter().cycle().take(100) {
        let (width, reach) = (1 << below(5), 2 << below(14));
        let mut request = load(width, |_| 0);
        for offset in &mut request.offsets {
            *offset = (below(8) > 0).then(|| (below(reach) as i64 - 3) * i64::from(width));
        }
        request.op = [Op::Load, Op::Store, Op::Atomic][below(3) as usize];
        let active: BTreeSet<usize> =
            (0..32).filter(|&lane| request.offsets[lane].is_some()).collect();
        for (view, class) in
            [(transactions as View, "transaction"), (banks, "word"), (tile, "spot")]
        {
            let picture = draw(view, device.id, &request, 260 + below(900) as u32);
            assert_inside(&picture);
            let lanes = list(&picture, class, &["data-lanes"]).join(" ");
            let shown: BTreeSet<usize> =
                lanes.split(' ').map(|lane| lane.parse().unwrap()).collect();
            assert_eq!(shown, active, "{} of {request:?}", picture.title);
        }
    }
}

#[test]
fn markup_in_names_stays_text() {
    let markup = "<b>&\"'\u{1}";
    let mut shown = 0;
    for picture in pictures(markup, 900) {
        for svg in [picture.inline(), picture.standalone(Theme::Auto)] {
            let document = roxmltree::Document::parse(&svg).expect("well-formed XML");
            assert!(!document.descendants().any(|node| node.has_tag_name("b")));
            shown += document
                .descendants()
                .filter_map(|node| node.text())
                .filter(|text| text.contains("<b>&\"'"))
                .count();
        }
    }
    assert!(shown > 0);
}

#[test]
fn a_file_with_a_fixed_theme_spells_out_its_colours() {
    let picture = draw(transactions, "fermi", &load(4, |lane| lane), 600);
    for (theme, paper) in [(Theme::Light, "#ffffff"), (Theme::Dark, "#14171c")] {
        let file = picture.standalone(theme);
        assert!(file.contains(&format!(".paper {{ fill: {paper}; }}")));
        assert!(!file.contains("var(") && !file.contains("light-dark("));
        assert!(file.contains(">Transactions on Fermi</text>"));
    }
}
