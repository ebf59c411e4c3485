//! The lines that start with `#`.

use alloc::{format, vec::Vec};

use warplens_source::{Diagnostic, Span};

use super::{Preprocessor, expand::Macro};
use crate::{
    Result, limits,
    token::{Kind, Symbol as S, Token},
};

impl Preprocessor<'_> {
    pub(super) fn directive(&mut self, hash: Span, line: &[Token]) -> Result<()> {
        let Some((name, rest)) = line.split_first() else { return Ok(()) };
        let span = hash.to(line[line.len() - 1].span);
        let name = self.spellings.text(name.symbol).clone();
        if self.conditional(&name, span, rest)? || !self.is_active() {
            return Ok(());
        }
        match &*name {
            "define" => self.define(span, rest)?,
            "undef" => self.output.macros.set(macro_name(span, rest)?, None),
            "include" | "include_next" | "import" => self.include(span, rest)?,
            "pragma" => self.pragma(span, rest),
            "error" => {
                return Err(Diagnostic::new(span, format!("#error {}", self.spell(rest))).into());
            }
            "warning" => self.note(span, &format!("#warning {}", self.spell(rest))),
            "line" | "ident" => {}
            _ if line[0].kind == Kind::Number => {}
            _ => self.note(span, &format!("`#{name}` is no directive, so its line is passed over")),
        }
        Ok(())
    }

    fn define(&mut self, span: Span, line: &[Token]) -> Result<()> {
        let name = macro_name(span, line)?;
        let mut body = &line[1..];
        let mut definition = Macro::default();
        let mut parameters = Vec::new();
        if body.first().is_some_and(|open| open.symbol == S::OPEN_PAREN && !open.follows_space) {
            let malformed = || Diagnostic::new(span, "this macro's parameter list is malformed");
            let close =
                body.iter().position(|t| t.symbol == S::CLOSE_PAREN).ok_or_else(malformed)?;
            for parameter in body[1..close].split(|t| t.symbol == S::COMMA).filter(|_| close > 1) {
                let (symbol, is_variadic) = match parameter {
                    _ if definition.is_variadic => return Err(malformed().into()),
                    [dots] if dots.symbol == S::ELLIPSIS => (S::VA_ARGS, true),
                    [name] if name.kind == Kind::Word => (name.symbol, false),
                    [name, dots] if dots.symbol == S::ELLIPSIS => (name.symbol, true),
                    _ => return Err(malformed().into()),
                };
                parameters.push(symbol);
                definition.is_variadic = is_variadic;
            }
            if parameters.len() > limits::MACRO_PARAMETERS {
                let most = limits::MACRO_PARAMETERS;
                return Err(limits::exceeded(span, "macro parameter", most, "parameters").into());
            }
            definition.parameters = Some(parameters.len());
            body = &body[close + 1..];
        }
        let resolve = |token: &Token| match parameters.iter().position(|&p| p == token.symbol) {
            Some(position) => Token { kind: Kind::Parameter, symbol: S(position as u32), ..*token },
            None => *token,
        };
        definition.body = body.iter().map(resolve).collect();
        self.output.macros.set(name, Some(definition.into()));
        Ok(())
    }

    pub(super) fn pragma(&mut self, span: Span, line: &[Token]) {
        let Some((name, rest)) = line.split_first() else { return };
        match &**self.spellings.text(name.symbol) {
            "once" if !self.included_once.contains(&span.file) => {
                self.included_once.push(span.file)
            }
            "pack" => self.pack(rest),
            "push_macro" => self.save_macro(rest, true),
            "pop_macro" => self.save_macro(rest, false),
            // The parser reads it as a keyword with the count in parentheses.
            "unroll" | "nounroll" => {
                let is_off = self.spellings.text(name.symbol).starts_with('n');
                let token = |kind, symbol| Token::new(kind, symbol, span);
                self.pending.push(token(Kind::Punctuation, S::CLOSE_PAREN));
                self.pending.extend(rest.iter().rev());
                self.pending.extend(is_off.then(|| token(Kind::Number, S::ONE)));
                self.pending.push(token(Kind::Punctuation, S::OPEN_PAREN));
                self.pending.push(token(Kind::Word, S::UNROLL));
            }
            _ => {}
        }
    }

    fn save_macro(&mut self, arguments: &[Token], is_push: bool) {
        let [_, quoted, _] = arguments else { return };
        let quoted = self.spellings.text(quoted.symbol).clone();
        let name = self.spellings.intern(quoted.trim_matches('"'));
        let saved = self.pushed_macros.entry(name.0).or_default();
        if is_push {
            saved.push(self.output.macros.get(name).cloned());
        } else if let Some(definition) = saved.pop() {
            self.output.macros.set(name, definition);
        }
    }

    fn pack(&mut self, arguments: &[Token]) {
        let current = self.output.packings.last().and_then(|&(_, packing)| packing);
        let mut packing = None;
        for argument in arguments {
            match &**self.spellings.text(argument.symbol) {
                "push" => {
                    self.pushed_packings.push(current);
                    packing = current;
                }
                "pop" => packing = self.pushed_packings.pop().flatten(),
                text => {
                    packing = text.parse().ok().filter(|n: &u32| n.is_power_of_two()).or(packing)
                }
            }
        }
        self.output.packings.push((self.output.tokens.len(), packing));
    }
}

pub(super) fn macro_name(span: Span, line: &[Token]) -> Result<S> {
    match line.first() {
        Some(name) if name.kind == Kind::Word => Ok(name.symbol),
        _ => Err(Diagnostic::new(span, "expected the name of a macro").into()),
    }
}
