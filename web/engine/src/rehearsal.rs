//! What a first visit asks of the worker. The build watches which functions that calls, and puts
//! all the others in a second file, which the page loads after its first picture (`web/split.mjs`).

use warplens_view::{Ask, Opening, Query, View, encode};
use wasm_bindgen::prelude::*;

use crate::opening::open;

const PROGRAMS: [&str; 6] = [
    "",
    "expr=idx",
    "expr=idx%2B1&block=64",
    "expr=idx*stride&arg=stride=2",
    "expr=lane*32%2Bwarp&space=shared",
    "offsets=0,4,128,-&space=shared",
];
/// One for each rule of coalescing.
const DEVICES: [&str; 5] = ["cc1.1", "cc1.3", "fermi", "kepler", "hopper"];
/// An embed on a phone, and the page on a desktop.
const WIDTHS: [u32; 2] = [360, 1000];

/// The encoded questions of all those visits, by position: each opens its link, and then shows it.
#[wasm_bindgen]
pub fn rehearsal_question(position: usize) -> Option<Vec<u8>> {
    let links = PROGRAMS.iter().flat_map(|it| DEVICES.map(|device| format!("{it}&arch={device}")));
    let links = PROGRAMS.map(String::from).into_iter().chain(links);
    let mut visits = links.flat_map(|link| WIDTHS.map(|width| (link.clone(), width)));
    let (link, width) = visits.nth(position / 2)?;
    let opening = Opening::Link(link);
    if position.is_multiple_of(2) {
        return Some(encode(&Ask::Open(1, opening)));
    }
    let query = Query {
        form: open(opening).ok().and_then(|opened| opened.form).expect("these links open"),
        views: vec![View::Transactions, View::Banks, View::Tile, View::Caches, View::Ordering],
        width,
        json: width == WIDTHS[0],
        ..Query::default()
    };
    Some(encode(&Ask::Show(Box::new(query))))
}
