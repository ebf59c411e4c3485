//! The points of a sweep, which are lit and read out as lanes are.

use warplens_view::View;

use crate::app::Msg;

/// Points are numbered after a warp's lanes: by value, and within a value by device.
pub const FIRST: u32 = 32;

pub fn after_key(devices: &[String], values: &[String], key: &str, point: u32) -> Option<Msg> {
    let (lines, last) = (devices.len(), values.len().checked_sub(1)?);
    let at = point.saturating_sub(FIRST) as usize;
    let (value, line) = (at.checked_div(lines)?.min(last), at % lines);
    let (value, line) = match key {
        "ArrowRight" => (last.min(value + 1), line),
        "ArrowLeft" => (value.saturating_sub(1), line),
        "ArrowDown" => (value, (line + 1) % lines),
        "ArrowUp" => (value, (line + lines - 1) % lines),
        "Home" => (0, line),
        "End" => (last, line),
        "Enter" | " " => {
            let value = values[value].parse().ok()?;
            return Some(Msg::SweepPoint(value, devices[line].clone()));
        }
        _ => return None,
    };
    Some(Msg::Lane(Some((View::Sweep, FIRST + (value * lines + line) as u32))))
}
