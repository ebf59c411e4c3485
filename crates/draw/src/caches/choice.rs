//! Which lines, SMs and values of a frame are worth their room.

use alloc::vec::Vec;
use core::ops::Range;

use warplens_hardware::{LINE, lowest};
use warplens_model::{Frame, Line, LineCopy};

use crate::access::offset;

/// One SM's L1, or its texture cache.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holder {
    pub sm: u32,
    pub texture: bool,
}

impl Holder {
    pub fn of(copy: &LineCopy) -> Self {
        Self { sm: copy.sm, texture: copy.texture }
    }

    pub fn copy(self, line: &Line) -> Option<&LineCopy> {
        line.copies.iter().find(|copy| Self::of(copy) == self)
    }
}

pub fn is_stale(copy: &LineCopy) -> bool {
    !copy.stale.is_empty()
}

/// How many SMs hold a copy, in either of their caches.
pub fn sms(line: &Line) -> usize {
    line.copies.chunk_by(|a, b| a.sm == b.sm).count()
}

/// How many blocks wrote what the line now holds.
pub fn writers(line: &Line) -> usize {
    let first_of_its = |&(n, writer): &(usize, &Option<u64>)| !line.writers[..n].contains(writer);
    line.writers
        .iter()
        .enumerate()
        .filter(|(_, writer)| writer.is_some())
        .filter(first_of_its)
        .count()
}

/// The positions of the `most` highest scores, in their order. The earlier wins a tie.
pub fn best(scores: &[u32], most: usize) -> Vec<usize> {
    let beaten_by = |n: usize| {
        let beats =
            |&(other, &score): &(usize, &u32)| score > scores[n] || score == scores[n] && other < n;
        scores.iter().enumerate().filter(beats).count()
    };
    (0..scores.len()).filter(|&n| beaten_by(n) < most).collect()
}

fn interest(frame: &Frame, line: &Line) -> u32 {
    let running = frame.event.as_ref().map(|event| event.sm);
    let read_stale = line.copies.iter().any(|copy| Some(copy.sm) == running && is_stale(copy));
    let reasons = [
        line.touched && read_stale,
        line.copies.iter().any(is_stale),
        line.touched,
        writers(line) > 1,
        sms(line) > 1,
    ];
    reasons.iter().fold(0, |score, &reason| 2 * score + u32::from(reason))
}

pub fn lines(frame: &Frame, most: usize) -> Vec<&Line> {
    let scores: Vec<u32> = frame.lines.iter().map(|line| interest(frame, line)).collect();
    best(&scores, most).into_iter().map(|n| &frame.lines[n]).collect()
}

/// The caches to show, and how many others hold one of these lines.
pub fn holders(
    frame: &Frame,
    lines: &[&Line],
    focus: &Focus<'_>,
    most: usize,
) -> (Vec<Holder>, usize) {
    let mut all: Vec<Holder> = Vec::new();
    for holder in lines.iter().flat_map(|line| &line.copies).map(Holder::of) {
        if let Err(place) = all.binary_search(&holder) {
            all.insert(place, holder);
        }
    }
    let score = |holder: &Holder| {
        let running = frame.event.as_ref().is_some_and(|event| event.sm == holder.sm);
        let copy = holder.copy(focus.line);
        4 * u32::from(running)
            + 2 * u32::from(copy.is_some_and(is_stale))
            + u32::from(copy.is_some())
    };
    let scores: Vec<u32> = all.iter().map(score).collect();
    // A row that says "1 more" would take the room of that one.
    let most = if all.len() == most + 1 { all.len() } else { most };
    let shown: Vec<Holder> = best(&scores, most).into_iter().map(|n| all[n]).collect();
    let others = all.len() - shown.len();
    (shown, others)
}

/// The few values that are shown closely.
pub struct Focus<'a> {
    pub line: &'a Line,
    /// The stale copy that they were chosen for, and the position of its value.
    pub stale: Option<(&'a LineCopy, usize)>,
    pub values: Range<usize>,
}

impl<'a> Focus<'a> {
    /// Up to `count` values: round the one just read stale, any stale one, or the request's first.
    pub fn new(frame: &'a Frame, count: usize) -> Option<Self> {
        let line = *lines(frame, 1).first()?;
        let size = value_size(line);
        let asked = |lane: usize| {
            let within = offset(frame.request.as_ref()?, lane)?.wrapping_sub(line.offset) as u64;
            (line.touched && within < LINE).then(|| within as usize / size)
        };
        let event = frame.event.as_ref();
        let mut stale_copies = line.copies.iter().filter(|copy| is_stale(copy));
        let own = stale_copies.clone().find(|copy| event.is_some_and(|event| event.sm == copy.sm));
        let stale = own.or(stale_copies.next()).map(|copy| {
            let read = event.and_then(|event| asked(lowest(event.stale_lanes)));
            let read = read.filter(|&position| copy.stale.contains(&(position as u8)));
            (copy, read.unwrap_or(copy.stale[0].into()))
        });
        let position = stale.map(|(_, position)| position).or((0..32).find_map(asked)).unwrap_or(0);
        let first = position / count * count;
        Some(Self { line, stale, values: first..line.values.len().min(first + count) })
    }
}

/// The bytes in each of the line's values.
pub fn value_size(line: &Line) -> usize {
    (LINE as usize / line.values.len().max(1)).max(1)
}
