//! The pictures of a whole launch.

use warplens_draw::{Picture, Scene, limits, memory_chart};
use warplens_model::{Launch, Limit, Time};

use crate::cases::{gpu, report};
use crate::svg::list;

/// It takes 100 µs, and reads 64 MiB through every level.
pub fn launch() -> Launch {
    let limits =
        [(Limit::Dram, 80e3), (Limit::L2, 20e3), (Limit::Latency, 0.0), (Limit::Launch, 2650.0)];
    let time = Time { ns: 100e3, bound_by: Limit::Dram, limits: limits.into(), ..Time::default() };
    let mut launch = Launch { time: Some(time), ..Launch::default() };
    launch.totals.global_load.bytes_moved = 1 << 26;
    (launch.caches.l2.bytes_read, launch.caches.dram_bytes_read) = (1 << 26, 1 << 26);
    (launch.caches.l2.hits, launch.caches.l2.misses) = (1, 3);
    launch
}

fn drawn(view: fn(&Scene<'_>, &Launch) -> Picture, arch: &str, launch: &Launch) -> Picture {
    view(&Scene { gpu: &gpu(arch), report: &report("k"), width: 660 }, launch)
}

#[test]
fn each_limit_has_a_bar_and_the_bottleneck_is_named() {
    let picture = drawn(limits, "hopper", &launch());
    assert_eq!(list(&picture, "limit", &["data-bound"]), ["true", "false", "false", "false"]);
    assert!(picture.description.contains("DRAM: 80 µs, the bottleneck. L2: 20 µs."));
    assert!(drawn(limits, "hopper", &Launch::default()).description.contains("has no time"));
}

#[test]
fn the_memory_chart_has_the_levels_that_the_card_has() {
    let picture = drawn(memory_chart, "hopper", &launch());
    assert_eq!(list(&picture, "flow", &["data-bytes"]), ["67108864", "0"].repeat(3));
    assert!(
        ["25% of loads hit", "80%, the bottleneck"].iter().all(|it| picture.inline().contains(it))
    );
    assert!(!drawn(memory_chart, "cc1.3", &launch()).description.contains("L2"));
}

#[test]
fn the_memory_chart_tells_of_bulk_copies() {
    let mut launch = launch();
    assert!(!drawn(memory_chart, "hopper", &launch).description.contains("Bulk"));
    launch.totals.bulk.entry(Default::default()).or_default().shared_bytes = 512;
    assert!(drawn(memory_chart, "hopper", &launch).description.contains("Bulk copies move 512 "));
}
