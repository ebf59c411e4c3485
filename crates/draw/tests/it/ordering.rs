//! The picture of a weak execution.

use warplens_draw::{Picture, Scene, ordering};
use warplens_model::{Deed, DeedKind, Execution, Number, Overtaking, OvertakingKind};

use crate::cases::{gpu, report};
use crate::svg::list;

fn deed(block: u64, kind: DeedKind, element: &str, value: i64) -> Deed {
    let value = Some(Number::Signed(value));
    Deed {
        block,
        thread: format!("thread 0 of block {block}"),
        kind,
        semantics: "relaxed, device".into(),
        element: element.into(),
        read: value.filter(|_| kind == DeedKind::Load),
        written: value.filter(|_| kind == DeedKind::Store),
        ..Deed::default()
    }
}

fn execution(mut deeds: Vec<Deed>, kind: OvertakingKind, slow: u32, fast: u32) -> Execution {
    (1..).zip(&mut deeds).for_each(|(step, deed)| deed.step = step);
    let message = "The store of `data[0]` was still on its way when the load passed it.".into();
    Execution { deeds, overtakings: vec![Overtaking { kind, slow, fast, message }] }
}

/// The flag is seen, and the data is not.
fn lost_message(data: &str) -> Execution {
    let deeds = vec![
        deed(0, DeedKind::Store, data, 1),
        deed(0, DeedKind::Store, "flag[0]", 1),
        Deed { source: Some(1), ..deed(1, DeedKind::Load, "flag[0]", 1) },
        deed(1, DeedKind::Fence, "", 0),
        deed(1, DeedKind::Load, data, 0),
    ];
    execution(deeds, OvertakingKind::LoadPassedStore, 0, 4)
}

fn load_buffering() -> Execution {
    let deeds = vec![
        Deed { source: Some(3), ..deed(0, DeedKind::Load, "x[0]", 1) },
        deed(0, DeedKind::Store, "y[0]", 1),
        Deed { source: Some(1), ..deed(1, DeedKind::Load, "y[0]", 1) },
        deed(1, DeedKind::Store, "x[0]", 1),
    ];
    execution(deeds, OvertakingKind::StorePassedLoad, 0, 3)
}

/// More threads and deeds than are drawn.
fn crowd() -> Execution {
    let deeds = (0..60).map(|at| deed(at % 10, DeedKind::Store, "x[0]", at as i64)).collect();
    execution(deeds, OvertakingKind::StorePassedStore, 2, 5)
}

pub fn executions(name: &str) -> [Execution; 4] {
    [lost_message(name), load_buffering(), crowd(), Execution::default()]
}

fn draw(execution: &Execution) -> Picture {
    ordering(&Scene { gpu: &gpu("hopper"), report: &report("a"), width: 700 }, execution)
}

#[test]
fn a_store_arrives_after_the_load_that_passed_it() {
    let picture = draw(&lost_message("data[0]"));
    let roles = ["slow/1", "access/2", "access/3", "fence/4", "fast/5", "arrival/1"];
    assert_eq!(list(&picture, "deed", &["data-role", "data-step"]), roles);
    let texts = list(&picture, "deed", &["text"]);
    assert!(texts[4].starts_with("load data[0] gets 0"), "{texts:?}");
    assert_eq!(texts[5], "data[0] = 1 arrives");
    assert_eq!(list(&picture, "arrow", &["data-kind"]), ["message", "flight"]);
    assert!(picture.description.starts_with("The store of data[0] was still on its way"));
}

#[test]
fn a_load_that_was_passed_gets_its_value_when_it_arrives() {
    let picture = draw(&load_buffering());
    assert_eq!(list(&picture, "deed", &["text"])[4], "the load arrives, and gets 1");
    assert_eq!(list(&picture, "arrow", &["data-kind"]), ["message", "flight"]);
}

#[test]
fn a_large_execution_keeps_its_overtaking_and_says_what_is_left_out() {
    let picture = draw(&crowd());
    let deeds = list(&picture, "deed", &["data-role", "data-step"]);
    assert_eq!(deeds[..3], ["slow/3", "fast/6", "arrival/3"]);
    assert!(picture.inline().contains("Left out: 44 other steps."));
}
