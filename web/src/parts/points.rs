//! The points of a sweep, which are lit and read out as lanes are.

use warplens_view::{Point, View};

use crate::app::Msg;

pub fn after_key(lines: &[Vec<Point>], key: &str, lane: u32) -> Option<Msg> {
    let (line, at) = position(lines, lane).unwrap_or_default();
    let last = lines.get(line)?.len().checked_sub(1)?;
    let (line, at) = match key {
        "ArrowRight" => (line, last.min(at + 1)),
        "ArrowLeft" => (line, at.saturating_sub(1)),
        "ArrowDown" => ((line + 1) % lines.len(), at),
        "ArrowUp" => ((line + lines.len() - 1) % lines.len(), at),
        "Home" => (line, 0),
        "End" => (line, last),
        "Enter" | " " => {
            let point = &lines[line][at];
            return Some(Msg::SweepPoint(point.value, point.arch.clone()));
        }
        _ => return None,
    };
    Some(Msg::Lane(Some((View::Sweep, lines[line].get(at)?.lane))))
}

pub fn words(lines: &[Vec<Point>], lane: u32) -> Option<&String> {
    position(lines, lane).map(|(line, at)| &lines[line][at].words)
}

/// The line that has this point, and where along it.
fn position(lines: &[Vec<Point>], lane: u32) -> Option<(usize, usize)> {
    let along = |points: &[Point]| points.iter().position(|point| point.lane == lane);
    lines.iter().enumerate().find_map(|(line, points)| Some((line, along(points)?)))
}
