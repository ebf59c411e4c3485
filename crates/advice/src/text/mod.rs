//! Reading and rewriting the user's text, token by token, so that all else stays as it was.

mod statements;
mod structure;
mod tokens;

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use warplens_model::{Hunk, Program, Scenario};

pub use statements::Statement;
pub use tokens::Tokens;

/// Replaces a range of bytes, which may be empty.
#[derive(Clone, PartialEq)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

/// The text of a header, or the main text.
pub fn of_file<'a>(scenario: &'a Scenario, file: Option<&str>) -> &'a str {
    match (&scenario.program, file) {
        (Program::Expr(expression), _) => &expression.index,
        (Program::Cuda(cuda), None) => &cuda.source,
        (Program::Cuda(cuda), Some(file)) => {
            cuda.other_files().find(|it| it.name == file).map_or("", |header| &header.text)
        }
        _ => "",
    }
}

/// The value of a decimal literal.
pub fn integer(text: &str) -> Option<i64> {
    text.trim_end_matches(['u', 'U', 'l', 'L']).parse().ok()
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

/// The line ending that a text uses.
pub fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Where the line that holds a byte starts.
pub fn line_start(text: &str, byte: usize) -> usize {
    let after_mark = if text.starts_with('\u{feff}') { 3.min(byte) } else { 0 };
    text[..byte].rfind('\n').map_or(after_mark, |at| at + 1)
}

/// In the order of the text, without repeats, and without any that overlaps an earlier one.
fn ordered(edits: &[Edit]) -> Vec<&Edit> {
    let mut ordered: Vec<&Edit> = Vec::new();
    for edit in edits {
        let at = ordered.partition_point(|it| it.bytes.end <= edit.bytes.start);
        let overlaps = ordered.get(at).is_some_and(|next| next.bytes.start < edit.bytes.end);
        if !overlaps && !ordered[..at].ends_with(&[edit]) {
            ordered.insert(at, edit);
        }
    }
    ordered
}

fn splice(text: &str, bytes: Range<usize>, edits: &[&Edit]) -> String {
    let (mut spliced, mut from) = (String::new(), bytes.start);
    for edit in edits {
        spliced += &text[from..edit.bytes.start];
        spliced += &edit.text;
        from = edit.bytes.end;
    }
    spliced + &text[from..bytes.end]
}

pub fn edited(text: &str, edits: &[Edit]) -> String {
    splice(text, 0..text.len(), &ordered(edits))
}

/// Where a byte of the edited text was before the edits. One that they put in is at their start.
pub fn unedited_byte(edits: &[Edit], byte: usize) -> usize {
    let (mut old, mut new) = (0, 0);
    for edit in ordered(edits) {
        let start = new + edit.bytes.start - old;
        if byte < start + edit.text.len() {
            return old + byte.min(start) - new;
        }
        (old, new) = (edit.bytes.end, start + edit.text.len());
    }
    old + byte - new
}

/// The lines that the edits change.
pub fn diff(text: &str, edits: &[Edit]) -> Vec<Hunk> {
    let line_end = |byte: usize| text[byte..].find('\n').map_or(text.len(), |at| byte + at + 1);
    let lines = |text: &str| -> Vec<String> { text.lines().map(Into::into).collect() };
    let edits = ordered(edits);
    let (mut line, mut counted) = (1, 0);
    let hunks = edits.chunk_by(|a, b| b.bytes.start < line_end(a.bytes.end)).map(|edits| {
        let start = line_start(text, edits[0].bytes.start);
        let bytes = start..line_end(edits[edits.len() - 1].bytes.end);
        let mut removed = lines(&text[bytes.clone()]);
        let mut added = lines(&splice(text, bytes, edits));
        if removed.last() == added.last() {
            removed.pop();
            added.pop();
        }
        line += text[counted..start].matches('\n').count() as u32;
        counted = start;
        Hunk { line, removed, added }
    });
    hunks.collect()
}
