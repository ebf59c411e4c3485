//! Words and numbers: how they are spelled, and how much room they take.

use alloc::{format, string::String, vec::Vec};
use core::fmt::{self, Display, Write};

use warplens_hardware::lanes;

/// The font sizes of `pictures.css`, in px.
pub const LABEL: f64 = 11.0;
pub const CAPTION: f64 = 12.5;

/// Text as XML character data, or as an attribute's value.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut written = 0;
        for (at, character) in self.0.char_indices() {
            let escape = match character {
                '&' => "&amp;",
                '<' => "&lt;",
                '>' => "&gt;",
                '"' => "&quot;",
                // XML cannot hold these at all.
                '\0'..' ' | '\u{fffe}' | '\u{ffff}' => " ",
                _ => continue,
            };
            out.write_str(&self.0[written..at])?;
            out.write_str(escape)?;
            written = at + character.len_utf8();
        }
        out.write_str(&self.0[written..])
    }
}

/// An estimate from Helvetica's metrics, which the stylesheet's fonts share.
pub fn width(text: &str, size: f64) -> f64 {
    let em = |character| match character {
        'i' | 'j' | 'l' | '\'' | '|' => 0.23,
        ' ' | '.' | ',' | ':' | ';' | '!' | '[' | ']' | '/' | 'f' | 't' | 'I' | '·' => 0.28,
        'r' | '(' | ')' | '-' => 0.34,
        'c' | 'k' | 's' | 'v' | 'x' | 'y' | 'z' => 0.5,
        '+' | '=' | '<' | '>' | '×' | '−' => 0.59,
        'm' | 'M' | '%' => 0.87,
        'W' | '@' => 1.0,
        'w' | 'A'..='Z' | '&' => 0.72,
        '\0'..='~' | '–' => 0.556,
        _ => 1.0,
    };
    size * text.chars().map(em).sum::<f64>()
}

/// The first spelling that fits in `room`, or nothing.
pub fn fitting<'a>(spellings: &[&'a str], room: f64) -> &'a str {
    spellings.iter().copied().find(|text| width(text, LABEL) <= room).unwrap_or("")
}

/// As much of the text as fits in `room`.
pub fn shortened(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.into();
    }
    let mut left = room - size;
    let fits = |character: &char| {
        left -= width(character.encode_utf8(&mut [0; 4]), size);
        left >= 0.0
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The lines of a paragraph.
pub fn wrapped(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line, size) + size * 0.28 + width(word, size) <= room => {
                line.extend([" ", word]);
            }
            _ => lines.push(shortened(word, size, room)),
        }
    }
    lines
}

/// A mask's lanes as runs: `0–3, 8`.
pub fn lane_runs(mut mask: u32) -> String {
    let mut runs = Vec::new();
    while mask != 0 {
        let first = mask.trailing_zeros();
        let last = first + (mask >> first).trailing_ones() - 1;
        runs.push(if first == last { format!("{first}") } else { format!("{first}–{last}") });
        mask &= u32::MAX << last << 1;
    }
    runs.join(", ")
}

/// `lane 3`, or `lanes 0–3, 8`.
pub fn lanes_named(mask: u32) -> String {
    format!("{} {}", if mask.count_ones() == 1 { "lane" } else { "lanes" }, lane_runs(mask))
}

/// The first to the last lane of a mask, which is shorter than naming them all.
pub fn lane_span(mask: u32) -> u32 {
    lanes(mask).next().map_or(0, |first| u32::MAX << first & u32::MAX >> mask.leading_zeros())
}

/// The attributes by which the page finds the marks of some lanes.
pub struct LaneData(pub u32);

impl Display for LaneData {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.count_ones() == 1 {
            write!(out, "data-lane=\"{}\" ", self.0.trailing_zeros())?;
        }
        out.write_str("data-lanes=\"")?;
        for (n, lane) in lanes(self.0).enumerate() {
            write!(out, "{}{lane}", if n == 0 { "" } else { " " })?;
        }
        out.write_char('"')
    }
}
