//! Numbers, characters and strings.

use alloc::{format, string::String, vec::Vec};

use super::Parser;
use crate::{
    Result,
    ast::{ExprKind, Primitive},
    token::Kind,
};

impl Parser<'_> {
    pub(super) fn number(&mut self) -> Result<ExprKind> {
        let written = self.name(self.symbol());
        let text: String =
            written.chars().filter(|&c| c != '\'').map(|c| c.to_ascii_lowercase()).collect();
        let is_float = text.contains(['.', if text.starts_with("0x") { 'p' } else { 'e' }]);
        let number = if is_float { float(&text) } else { integer(&text, self.widens_integers) };
        let Some(number) = number else {
            let is_digits =
                !text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit());
            let fault = if is_digits { "does not fit in 64 bits" } else { "is not a valid number" };
            return Err(self.error(self.position, &format!("`{written:.40}` {fault}")));
        };
        self.advance();
        Ok(number)
    }

    pub(super) fn character(&mut self) -> Result<ExprKind> {
        let [byte] = unescape_bytes(self.spellings.text(self.symbol()))[..] else {
            return Err(
                self.error(self.position, "a character constant must hold exactly one byte")
            );
        };
        self.advance();
        Ok(ExprKind::Integer(byte as i8 as u64, Primitive::Char))
    }

    /// One or more string literals, joined.
    pub(super) fn string_literal(&mut self) -> ExprKind {
        let (mut bytes, mut is_wide) = (Vec::new(), false);
        while self.token().kind == Kind::String {
            let text = self.spellings.text(self.advance().symbol);
            is_wide |= text.starts_with(['L', 'u', 'U']) && !text.starts_with("u8");
            bytes.extend(unescape_bytes(text));
        }
        if is_wide { ExprKind::Unsupported("L\"...\"") } else { ExprKind::String(bytes) }
    }

    /// A string that is read as text, such as an `asm` statement's.
    pub(super) fn string(&mut self) -> Result<String> {
        match (self.token().kind, self.string_literal()) {
            (Kind::String, ExprKind::String(bytes)) => Ok(String::from_utf8_lossy(&bytes).into()),
            _ => Err(self.expected("a string")),
        }
    }
}

fn integer(text: &str, is_wide: bool) -> Option<ExprKind> {
    let body = text.trim_end_matches(['u', 'l']);
    let (is_unsigned, longs) = match &text[body.len()..] {
        "" => (false, 0),
        "u" => (true, 0),
        "l" => (false, 1),
        "ul" | "lu" => (true, 1),
        "ll" => (false, 2),
        "ull" | "llu" => (true, 2),
        _ => return None,
    };
    let longs = longs + u8::from(is_wide);
    let (digits, radix) = match body.as_bytes() {
        [b'0', b'x', ..] => (&body[2..], 16),
        [b'0', b'b', ..] => (&body[2..], 2),
        [b'0', ..] => (body, 8),
        _ => (body, 10),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let candidates = [
        (Primitive::Int, i32::MAX as u64, !is_unsigned && longs == 0),
        (Primitive::UnsignedInt, u32::MAX.into(), longs == 0 && (is_unsigned || radix != 10)),
        (Primitive::Long, i64::MAX as u64, !is_unsigned && longs < 2),
        (Primitive::UnsignedLong, u64::MAX, longs < 2),
        (Primitive::LongLong, i64::MAX as u64, !is_unsigned),
        (Primitive::UnsignedLongLong, u64::MAX, true),
    ];
    let (ty, ..) = candidates.into_iter().find(|&(_, most, allowed)| allowed && value <= most)?;
    Some(ExprKind::Integer(value, ty))
}

fn float(text: &str) -> Option<ExprKind> {
    let is_single = text.ends_with('f');
    let digits = text.strip_suffix(['f', 'l']).unwrap_or(text);
    let value = match digits.strip_prefix("0x") {
        Some(digits) if is_single => (hexadecimal_float(digits)? as f32).into(),
        Some(digits) => hexadecimal_float(digits)?,
        None if is_single => digits.parse::<f32>().ok()?.into(),
        None => digits.parse().ok()?,
    };
    Some(ExprKind::Float(value, if is_single { Primitive::Float } else { Primitive::Double }))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let mantissa = u64::from_str_radix(&format!("0{whole}{fraction}"), 16).ok()?;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    // In two steps, since the whole power of two may lie beyond a double's range.
    let power = |exponent: i64| f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52);
    Some(mantissa as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

/// The contents of a string literal that is given with its prefix and quotes.
pub(crate) fn unescape(literal: &str) -> String {
    String::from_utf8_lossy(&unescape_bytes(literal)).into_owned()
}

fn unescape_bytes(literal: &str) -> Vec<u8> {
    let quoted = literal.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let mut inner = quoted.chars();
    inner.next();
    inner.next_back();
    let mut rest = inner.as_str().as_bytes();
    if literal[..literal.len() - quoted.len()].ends_with('R') {
        let delimiter = rest.iter().position(|&byte| byte == b'(').map_or(0, |open| open + 1);
        return rest.get(delimiter..rest.len() - delimiter).unwrap_or_default().into();
    }
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, tail @ ..] = rest {
        rest = tail;
        let (b'\\', [escape, tail @ ..]) = (first, rest) else {
            bytes.push(*first);
            continue;
        };
        let (radix, most, digits) = match escape {
            b'0'..=b'7' => (8, 3, rest),
            b'x' => (16, 2, tail),
            b'u' => (16, 4, tail),
            b'U' => (16, 8, tail),
            _ => {
                let known = b"abtnvfr".iter().position(|letter| letter == escape);
                bytes.push(
                    known.map_or(if *escape == b'e' { 27 } else { *escape }, |at| at as u8 + 7),
                );
                rest = tail;
                continue;
            }
        };
        let values = digits.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (count, value) =
            values.fold((0, 0), |(count, value), digit| (count + 1, value * radix + digit));
        rest = &digits[count..];
        match char::from_u32(value).filter(|_| most >= 4) {
            Some(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            None => bytes.push(value as u8),
        }
    }
    bytes
}
