//! Caches, the timeline and sweeps.

use warplens_draw::{Picture, Scene, caches, sweep, timeline, timeline_capacity};
use warplens_model::Metric;

use crate::cases::{events, gpu, neighbours, report, strides};
use crate::svg::{find, list};

fn caches_of(arch: &str, sms: u32) -> Picture {
    let scene = Scene { gpu: &gpu(arch), report: &report("a"), width: 900 };
    caches(&scene, &neighbours(sms, scene.gpu.l1_loads))
}

#[test]
fn a_stale_copy_stands_beside_the_current_value() {
    let picture = caches_of("fermi", 2);
    let copies = list(&picture, "copy", &["data-sm", "data-offset", "data-state"]);
    assert_eq!(copies, ["0/0/valid", "0/128/stale", "1/128/valid", "1/256/valid"]);
    assert_eq!(list(&picture, "l2", &["data-state"]), ["dirty", "dirty", "valid"]);
    let values = list(&picture, "value", &["data-state", "text"]);
    assert!(values.contains(&"stale/32".into()) && values.contains(&"dirty/1032".into()));
    assert_eq!(picture.description, "SM 0 holds a stale a[32]: 32, where memory has 1032");
}

#[test]
fn a_missing_or_bypassed_level_is_shown() {
    let absent = |arch| list(&caches_of(arch, 2), "absent", &["data-level", "data-why"]);
    assert_eq!(absent("cc1.3"), ["l1/missing", "l2/missing"]);
    assert_eq!(absent("kepler"), ["l1/bypassed"]);
    assert!(absent("fermi").is_empty());
}

#[test]
fn of_132_sms_only_a_few_get_a_row() {
    let picture = caches_of("hopper", 132);
    assert!(picture.height < 260);
    assert!(picture.inline().contains(">128 more<"));
    assert_eq!(list(&picture, "writers", &["data-blocks"]), ["128", "128"]);
}

#[test]
fn lines_and_values_far_into_an_array_keep_their_names() {
    let scene = Scene { gpu: &gpu("hopper"), report: &report("output"), width: 780 };
    let mut frame = neighbours(15, true);
    frame.lines.iter_mut().for_each(|line| line.offset += 4 * 8_000_000);
    let picture = caches(&scene, &frame);
    let headings = list(&picture, "strong", &["text"]);
    assert!(headings.contains(&"output[8000032…]".into()), "{headings:?}");
    assert_eq!(list(&picture, "zoomed", &["text"]), ["[…032]", "[…033]", "[…034]", "[…035]"]);
}

#[test]
fn the_timeline_keeps_to_a_window_round_the_current_step() {
    let scene = Scene { gpu: &gpu("hopper"), report: &report("k"), width: 900 };
    let picture = timeline(&scene, &events(132), 30);
    let steps = list(&picture, "event", &["data-step", "data-kind", "data-stale"]);
    assert_eq!(steps.len(), timeline_capacity(900));
    for wanted in ["12/request/true", "18/barrier/false", "20/fence/false"] {
        assert!(steps.contains(&wanted.into()), "{wanted}");
    }
    assert_eq!(list(&picture, "current", &["data-step"]), ["30"]);
    assert_eq!(list(&picture, "launch", &["data-launch"]), ["0", "1"]);
    assert!(picture.height < 240);
}

#[test]
fn a_sweep_has_a_point_for_each_run_and_the_measurements_in_its_range() {
    let mut strides = strides("stride");
    strides.series[1].points[3].error = Some("too large".into());
    let picture = sweep(&strides, Metric::Efficiency, 900);
    let points = list(&picture, "point", &["data-arch", "data-x"]);
    assert_eq!(points.len(), 4 * 32 - 1);
    assert!(points.contains(&"fermi/3".into()) && !points.contains(&"fermi/4".into()));
    assert_eq!(list(&picture, "measured", &["data-value"]), ["1", "2", "4", "16"]);

    let floor = sweep(&strides, Metric::TimeFloor, 900);
    assert!(floor.description.contains("floor") && find(&floor, "measured").is_empty());
}

#[test]
fn a_bulk_copy_is_not_drawn_as_a_fence() {
    let scene = Scene { gpu: &gpu("hopper"), report: &report("a"), width: 900 };
    let picture = timeline(&scene, &events(2), 43);
    assert_eq!(list(&picture, "current", &["data-kind", "text"]), ["unit/C"]);
    assert!(picture.description.ends_with("issues an asynchronous copy"));
    assert!(list(&picture, "legend", &["text"])[0].ends_with("Copy, Mbarrier, Product"));
}
