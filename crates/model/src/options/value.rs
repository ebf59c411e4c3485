//! The text forms of option values.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use super::{
    choice::{choice_named, name_of, names_of},
    error::{BadItem, Cause, ValueError, expected},
    list::{offsets, whole_number, without_brackets, words},
};
use crate::{Accesses, Dlcm, Op, Schedule, Space, Theme, Turn, is_default};

/// A value that an option can hold.
pub(crate) trait Value: Sized {
    fn parse(text: &str) -> Result<Self, BadItem<'_>>;
    fn show(&self) -> String;
}

/// A place that holds a [`Value`], whatever its type.
pub(crate) trait Field {
    fn set(&mut self, text: &str) -> Result<(), ValueError>;
    /// `None` if it has its default.
    fn get(&self) -> Option<String>;
}

impl<T: Value + Default + PartialEq> Field for T {
    fn set(&mut self, text: &str) -> Result<(), ValueError> {
        *self = T::parse(text).map_err(|bad| bad.within(text))?;
        Ok(())
    }

    fn get(&self) -> Option<String> {
        (!is_default(self)).then(|| self.show())
    }
}

impl<T: Value> Value for Option<T> {
    fn parse(text: &str) -> Result<Self, BadItem<'_>> {
        T::parse(text).map(Some)
    }

    fn show(&self) -> String {
        self.as_ref().map(T::show).unwrap_or_default()
    }
}

impl Value for String {
    fn parse(text: &str) -> Result<Self, BadItem<'_>> {
        Ok(text.into())
    }

    fn show(&self) -> String {
        self.clone()
    }
}

/// A switch. As in HTML, it is on when it is there with no value.
impl Value for bool {
    fn parse(text: &str) -> Result<Self, BadItem<'_>> {
        match text {
            "" | "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(expected("true or false", text)),
        }
    }

    fn show(&self) -> String {
        String::new()
    }
}

macro_rules! whole_numbers {
    ($($type:ty)*) => {$(
        impl Value for $type {
            fn parse(text: &str) -> Result<Self, BadItem<'_>> {
                whole_number(text, Self::MAX.into()).map(|number| number as Self)
            }

            fn show(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
whole_numbers!(u8 u32 u64);

macro_rules! named_choices {
    ($($type:ty)*) => {$(
        impl Value for $type {
            fn parse(text: &str) -> Result<Self, BadItem<'_>> {
                let cause = Cause::NotOneOf(names_of::<Self>());
                choice_named(text).ok_or(BadItem { cause, item: text })
            }

            fn show(&self) -> String {
                name_of(self)
            }
        }
    )*};
}
named_choices!(Accesses Dlcm Op Schedule Space Theme);

fn joined<T>(items: &[T], show: fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(",")
}

/// `X[,Y[,Z]]`, also as `16x8x4` or `dim3(16, 8)`.
impl Value for [u32; 3] {
    fn parse(text: &str) -> Result<Self, BadItem<'_>> {
        const TIMES: [char; 3] = ['x', 'X', '×'];
        let inside = without_brackets(text).trim();
        let mut items = words(inside);
        let is_hexadecimal = |item: &&str| item.starts_with("0x") || item.starts_with("0X");
        if inside.contains(TIMES) && !inside.contains(',') && !items.iter().any(is_hexadecimal) {
            items = inside.split(TIMES).collect();
        }
        if !(1..=3).contains(&items.len()) {
            return Err(expected("one to three sizes, as in 32,8", text));
        }
        let mut sizes = [1; 3];
        for (size, item) in sizes.iter_mut().zip(items) {
            *size = Value::parse(item)?;
        }
        Ok(sizes)
    }

    fn show(&self) -> String {
        let last = self.iter().rposition(|&size| size != 1).unwrap_or(0);
        joined(&self[..=last], u32::show)
    }
}

impl Value for Vec<Option<i64>> {
    fn parse(text: &str) -> Result<Self, BadItem<'_>> {
        offsets(text)
    }

    fn show(&self) -> String {
        joined(self, |lane| lane.map_or("-".into(), |offset| offset.to_string()))
    }
}

/// `BLOCK:WARP,...`.
impl Value for Vec<Turn> {
    fn parse<'a>(text: &'a str) -> Result<Self, BadItem<'a>> {
        let turn = |word: &'a str| {
            let (block, warp) = word.split_once(':').ok_or(expected("BLOCK:WARP", word))?;
            Ok(Turn { block: Value::parse(block)?, warp: Value::parse(warp)? })
        };
        words(text).into_iter().map(turn).collect()
    }

    fn show(&self) -> String {
        joined(self, |turn| format!("{}:{}", turn.block, turn.warp))
    }
}

impl Value for Vec<u32> {
    fn parse(text: &str) -> Result<Self, BadItem<'_>> {
        words(without_brackets(text)).into_iter().map(Value::parse).collect()
    }

    fn show(&self) -> String {
        joined(self, u32::show)
    }
}

/// A list of names.
impl Value for Vec<String> {
    fn parse(text: &str) -> Result<Self, BadItem<'_>> {
        Ok(words(text).into_iter().filter(|word| !word.is_empty()).map(String::from).collect())
    }

    fn show(&self) -> String {
        self.join(",")
    }
}
