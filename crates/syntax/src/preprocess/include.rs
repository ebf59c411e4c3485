//! `#include`, among the files that the user gave.

use alloc::{string::String, vec::Vec};

use warplens_source::{FileId, Span};

use super::Preprocessor;
use crate::{
    Result, limits,
    token::{Kind, Spellings, Symbol as S, Token},
};

/// The name in `"name"` or `<name>`, and whether it is the former.
pub(crate) fn header_name(tokens: &[Token], spellings: &Spellings) -> Option<(String, bool)> {
    let (first, rest) = tokens.split_first()?;
    if first.kind == Kind::String {
        let mut name = spellings.text(first.symbol).chars();
        name.next();
        name.next_back();
        return Some((name.as_str().into(), true));
    }
    let name = rest.iter().take_while(|token| token.symbol != S::GREATER);
    let name = name.map(|token| &**spellings.text(token.symbol));
    (first.symbol == S::LESS).then(|| (name.collect(), false))
}

/// Appends a path's folders and name, with `.` and `..` resolved.
fn walk<'a>(mut parts: Vec<&'a str>, path: &'a str) -> Vec<&'a str> {
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, span: Span, line: &[Token]) -> Result<()> {
        let name = match header_name(line, self.spellings) {
            None => {
                let line = self.expand_all(line, span)?;
                self.charge_for(&line, span)?;
                header_name(&line, self.spellings)
            }
            name => name,
        };
        // Web pages swallow `<stdio.h>` as a tag, which leaves a bare `#include`.
        let Some((name, _)) = name else { return Ok(()) };
        let found = self.resolve(&name, span.file);
        // Searching costs too, or a header could repeat it without end.
        self.included_bytes += 16 * self.files.len();
        let found = match found {
            Some(file) if self.included_once.contains(&file) => None,
            Some(file) => Some(file),
            None => {
                self.output.missing_includes.push(name);
                None
            }
        };
        self.included_bytes += found.map_or(0, |file| self.sources.text(file).len());
        if self.included_bytes > limits::INCLUDED_BYTES {
            return Err(
                limits::exceeded(span, "include size", limits::INCLUDED_BYTES, "bytes").into()
            );
        }
        let Some(file) = found else { return Ok(()) };
        if self.readers.len() > limits::INCLUDE_DEPTH {
            let error = limits::exceeded(span, "include depth", limits::INCLUDE_DEPTH, "files");
            return Err(error
                .with_hint("a header that includes itself needs `#pragma once`")
                .into());
        }
        self.open(self.files[file.0 as usize].clone());
        Ok(())
    }

    /// The file at that path from the includer's folder, or else the one whose path ends most like
    /// it: `-I` folders are not known here, and files dropped on the page have no folders.
    pub(super) fn resolve(&self, name: &str, includer: FileId) -> Option<FileId> {
        let mut folder = walk(Vec::new(), self.sources.name(includer));
        folder.pop();
        let wanted = walk(folder, name);
        let named = walk(Vec::new(), name);
        let (mut best, mut best_score) = (None, 0);
        for file in self.sources.ids() {
            let path = walk(Vec::new(), self.sources.name(file));
            if path == wanted {
                return Some(file);
            }
            let pairs = path.iter().rev().zip(named.iter().rev());
            let score = pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
            let score = 2 * score + usize::from(path == named);
            if score > best_score && file != includer && file != FileId::MAIN {
                (best, best_score) = (Some(file), score);
            }
        }
        best
    }
}
