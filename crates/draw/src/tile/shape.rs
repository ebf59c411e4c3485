//! A tile's rows and columns, and which of them are shown.

use alloc::{format, string::String, vec::Vec};

use warplens_hardware::Gpu;
use warplens_model::{Array, Site, Space};
use warplens_words::counted;

use crate::access::{Access, array_name};

/// The space that stands for rows or columns left out.
const FOLD: f64 = 3.0;

/// How bytes are laid out as a tile.
#[derive(Clone, Copy)]
pub struct Shape {
    pub start: i64,
    /// Bytes in a row and in a cell.
    pub pitch: i64,
    pub cell: i64,
    pub element: i64,
    pub rows: Option<i64>,
    /// Where the pitch came from, for the caption.
    origin: &'static str,
}

impl Shape {
    pub fn new(gpu: &Gpu, array: Option<&Array>, panels: &[(Access<'_>, Option<&Site>)]) -> Self {
        let narrowest = panels.iter().map(|panel| panel.0.request.width.max(1)).min().unwrap_or(4);
        let element = array.map_or(narrowest.into(), |array| i64::from(array.element_size.max(1)));
        let declared = array.and_then(|array| match array.extents[..] {
            [_, .., last] if last > 0 => Some(i64::from(last) * element),
            _ => None,
        });
        let inferred = panels.iter().filter_map(|panel| row_stride(panel.0)).max();
        let pitch = declared.or(inferred).unwrap_or((4 * gpu.banks()).into());
        let bytes =
            array.filter(|array| array.space == Space::Shared).and_then(|array| array.bytes);
        Self {
            start: array
                .filter(|array| array.space == Space::Shared)
                .map_or(0, |array| array.start),
            pitch,
            cell: i64::from(narrowest).min(1 << pitch.trailing_zeros()),
            element,
            rows: bytes.map(|bytes| bytes.div_ceil(pitch as u64) as i64),
            origin: match (declared, inferred) {
                (Some(_), _) => "",
                (_, Some(_)) => ", as the lanes suggest",
                _ => ", once across the banks",
            },
        }
    }

    /// The row and the column of a byte.
    pub fn place(self, offset: i64) -> (i64, i64) {
        let within = offset.wrapping_sub(self.start);
        (within.div_euclid(self.pitch), within.rem_euclid(self.pitch) / self.cell)
    }

    pub fn caption(self, array: Option<&Array>) -> String {
        let name = array.map_or("Shared memory".into(), |it| format!("Array {}", array_name(it)));
        let how = self.origin;
        format!(
            "{name} in rows of {} bytes{how}; a cell is {}",
            self.pitch,
            counted(self.cell as u64, "byte")
        )
    }
}

/// The length of a row, if the lanes step from row to row. A swizzle makes their steps uneven,
/// round a power of two.
fn row_stride(access: Access<'_>) -> Option<i64> {
    let least = 32.max(2 * u64::from(access.request.width));
    let offsets: Vec<i64> = access.request.offsets.iter().flatten().copied().collect();
    let rows: Vec<i64> =
        offsets.chunk_by(|a, b| a.abs_diff(*b) < least).map(|row| row[0]).collect();
    let steps = rows.windows(2).filter_map(|pair| pair[1].checked_sub(pair[0]));
    let steps: Vec<i64> = steps.filter(|step| (1..1 << 32).contains(step)).collect();
    let first = *steps.first()?;
    if steps.iter().all(|&step| step == first) {
        return Some(first);
    }
    let mean = steps.iter().sum::<i64>() / steps.len() as i64;
    Some(1 << (mean + mean / 2).ilog2())
}

/// Up to `most` of the positions below `end`, in order: those wanted, then those that follow them,
/// then those before.
pub fn pick(wanted: &[i64], end: i64, most: usize) -> Vec<i64> {
    let mut picked: Vec<i64> = Vec::new();
    for distance in (0..most as i64).chain((1..most as i64).map(|distance| -distance)) {
        for position in wanted.iter().map(|position| position.saturating_add(distance)) {
            if (distance == 0 || picked.len() < most && (0..end).contains(&position))
                && let Err(place) = picked.binary_search(&position)
            {
                picked.insert(place, position);
            }
        }
    }
    picked
}

/// The rows or the columns that are shown, and where each begins.
pub struct Ruler {
    positions: Vec<i64>,
    starts: Vec<f64>,
    pub size: f64,
}

impl Ruler {
    pub fn new(positions: Vec<i64>, from: f64, size: &dyn Fn(f64, f64) -> f64) -> Self {
        let folded = |n: usize| n > 0 && positions[n - 1].abs_diff(positions[n]) > 1;
        let folds = (0..positions.len()).filter(|&n| folded(n)).count();
        let size = size(positions.len() as f64, folds as f64 * FOLD);
        let mut next = from;
        let start = |n| {
            next += size + if folded(n) { FOLD } else { 0.0 };
            next - size
        };
        Self { starts: (0..positions.len()).map(start).collect(), positions, size }
    }

    pub fn all(&self) -> impl Iterator<Item = (i64, f64)> {
        self.positions.iter().copied().zip(self.starts.iter().copied())
    }

    pub fn start(&self, position: i64) -> f64 {
        self.all()
            .find(|&(shown, _)| shown >= position)
            .map_or(self.end() - self.size, |(_, at)| at)
    }

    pub fn end(&self) -> f64 {
        self.starts.last().map_or(0.0, |start| start + self.size)
    }
}
