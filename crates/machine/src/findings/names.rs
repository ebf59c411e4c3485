//! How findings name threads, elements and places.

use alloc::{format, string::String};

use warplens_source::Span;

use super::{Actor, Scene};
use crate::workload::{Array, Launch, Workload, coordinates};

fn index(at: [u32; 3], extents: [u32; 3]) -> String {
    match (at, extents) {
        ([x, ..], [_, 1, 1]) => format!("{x}"),
        ([x, y, _], [.., 1]) => format!("({x}, {y})"),
        ([x, y, z], _) => format!("({x}, {y}, {z})"),
    }
}

pub fn block(launch: &Launch, warp: u32) -> String {
    index(launch.block_index((warp / 32).into()), launch.shape.grid.0)
}

pub fn thread(launch: &Launch, warp: u32, lane: usize) -> String {
    let extents = launch.shape.block.0;
    let at = coordinates(u64::from(warp % 32 * 32) + lane as u64, extents);
    format!("thread {} of block {}", index(at, extents), block(launch, warp))
}

pub fn warp(launch: &Launch, warp: u32) -> String {
    format!("warp {} of block {}", warp % 32, block(launch, warp))
}

/// Such as " on line 3", or nothing for an expression.
pub fn on_line(workload: &Workload, span: Span) -> String {
    let place = workload.text.place(span);
    match place.file {
        _ if workload.is_index_only => String::new(),
        Some(file) => format!(" on line {} of {file}", place.line),
        None => format!(" on line {}", place.line),
    }
}

/// Such as `tile[3][0]`.
pub fn element(array: &Array, offset: i64) -> String {
    let mut position = (offset - array.start).div_euclid(array.element.size.into());
    if array.extents.is_empty() && array.bytes == Some(array.element.size.into()) && position == 0 {
        return array.name.clone();
    }
    let mut subscripts = String::new();
    for &extent in array.extents.iter().skip(1).rev() {
        let extent = i64::from(extent.max(1));
        subscripts.insert_str(0, &format!("[{}]", position.rem_euclid(extent)));
        position = position.div_euclid(extent);
    }
    format!("{}[{position}]{subscripts}", array.name)
}

impl Actor {
    pub(super) fn thread(&self, workload: &Workload) -> String {
        thread(&workload.launches[self.launch], self.warp, self.lanes.trailing_zeros() as usize)
    }

    pub(super) fn sm(&self, workload: &Workload) -> u32 {
        workload.launches[self.launch].sm((self.warp / 32).into())
    }

    pub(super) fn verb(&self) -> &'static str {
        if self.writes { "writes" } else { "reads" }
    }
}

impl Scene<'_> {
    pub(super) fn target(&self) -> &Array {
        &self.workload.arrays[self.array as usize]
    }

    pub(super) fn element(&self) -> String {
        element(self.target(), self.offset)
    }

    /// Such as "thread 3 of block 0 reads a[4]".
    pub(super) fn deed(&self) -> String {
        format!("{} {} {}", self.actor.thread(self.workload), self.actor.verb(), self.element())
    }
}
