//! The simulator's messages as the page words them.

use warplens_words::capitalised;

/// With a capital letter and a full stop, unless it is a question.
pub fn sentence(words: &str) -> String {
    let stop = if words.ends_with('?') { "" } else { "." };
    capitalised(words.trim_end_matches('.').to_owned() + stop)
}

/// Whether a name occurs in the text as a whole word.
pub fn mentions(text: &str, name: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |(at, _): (usize, _)| {
        !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter)
    };
    text.match_indices(name).any(stands_alone)
}

pub fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}
