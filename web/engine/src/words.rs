//! Figures as text.

/// With its thousands grouped.
pub fn grouped(number: u64) -> String {
    let mut text = number.to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// Such as "1 request" or "1,024 requests".
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// To one decimal place, which is left out if it is 0.
pub fn tenths(number: f64) -> String {
    let tenths = (number * 10.0 + 0.5) as u64;
    match tenths % 10 {
        0 => grouped(tenths / 10),
        digit => format!("{}.{digit}", grouped(tenths / 10)),
    }
}

pub fn percent(part: u64, whole: u64) -> String {
    if whole == 0 { "–".into() } else { tenths(100.0 * part as f64 / whole as f64) + "%" }
}

/// With a capital letter and a full stop, unless it is a question.
pub fn sentence(words: &str) -> String {
    let stop = if words.ends_with('?') { "" } else { "." };
    let mut text = words.trim_end_matches('.').to_owned() + stop;
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}

/// The simulator's advice names flags of the command line. This names the page's controls.
pub fn without_flags(words: &str) -> String {
    const PLACES: [(&str, &str); 4] = [
        ("; --max-instructions ", ". Raise it under “Device and schedule”."),
        ("; --max-", ". The command line can raise it."),
        (" (--kernel)", " under “Launch”."),
        (" (--fill ", ", under “Buffers and their contents”."),
    ];
    let named = PLACES.iter().find_map(|(flag, place)| Some([words.split_once(flag)?.0, place]));
    sentence(&named.unwrap_or([words, ""]).concat())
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
