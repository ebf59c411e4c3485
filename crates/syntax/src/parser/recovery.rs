//! Finds the end of what could not be parsed, so that the rest is still read.

use alloc::{boxed::Box, vec::Vec};
use core::mem::replace;

use warplens_source::Diagnostic;

use super::Parser;
use crate::{
    ast::{Decl, DeclKind},
    token::Symbol as S,
};

impl Parser<'_> {
    /// Whether a line starts here that is surely the start of a declaration of device code.
    fn at_fresh_declaration(&self) -> bool {
        let mut at = self.position;
        while at < self.position + 4
            && matches!(self.symbol_at(at), S::STATIC | S::INLINE | S::VOID | S::HOST)
        {
            at += 1;
        }
        let is_linkage = self.at(S::EXTERN) && self.peek(2) == S::GLOBAL;
        self.token().starts_line
            && (is_linkage
                || matches!(self.symbol_at(at), S::GLOBAL | S::DEVICE | S::CONSTANT | S::TEMPLATE))
    }

    /// Skips a function's body that has no closing brace.
    pub(super) fn skip_unclosed(&mut self) {
        while !(self.at_end() || self.at_fresh_declaration() || self.at(S::GLOBAL)) {
            self.skip();
        }
    }

    /// Unclosed brackets inside one another would each have the rest read twice, so going back
    /// from where the error was met has a budget.
    fn limit_rereading(&mut self, reached: usize) {
        match self.rereads_left.checked_sub(reached.saturating_sub(self.position)) {
            Some(left) => self.rereads_left = left,
            None => self.position = reached.min(self.end),
        }
    }

    pub(super) fn skip_statement(&mut self, start: usize) {
        let reached = replace(&mut self.position, start);
        self.in_angles = false;
        while !self.at_end() {
            let symbol = self.symbol();
            self.skip();
            let ends = symbol == S::SEMICOLON
                || symbol == S::OPEN_BRACE
                    && !matches!(self.symbol(), S::SEMICOLON | S::COMMA | S::CLOSE_PAREN);
            if ends && !self.at(S::ELSE) || self.at_fresh_declaration() || self.at(S::GLOBAL) {
                break;
            }
        }
        self.limit_rereading(reached);
    }

    /// Skips the declaration at `start`, and records the error under the names that it may declare.
    pub(super) fn failed_declaration(&mut self, start: usize, error: Box<Diagnostic>) -> Decl {
        let reached = replace(&mut self.position, start);
        self.in_angles = false;
        let mut names = Vec::new();
        let (mut is_kernel, mut is_function, mut is_type) = (false, false, false);
        // Within template brackets or an initialiser, no name is being declared.
        let (mut angles, mut in_value) = (0u32, false);
        let mut has_begun = false;
        while !(self.at_end() || has_begun && self.at_fresh_declaration()) {
            let token = self.token();
            if token.symbol == S::OPEN_BRACE && self.stream.partner(self.position).is_none() {
                self.skip_unclosed();
                break;
            }
            self.skip();
            match token.symbol {
                S::SEMICOLON => break,
                S::OPEN_BRACE if is_function || !is_type && !in_value => break,
                S::CLOSE_BRACE => break,
                S::GLOBAL => is_kernel = true,
                S::LESS if !in_value => angles += 1,
                S::GREATER => angles = angles.saturating_sub(1),
                _ if angles > 0 => {}
                S::STRUCT | S::CLASS | S::UNION | S::ENUM => is_type = true,
                S::OPERATOR => is_function = true,
                S::ASSIGN | S::COMMA => in_value = token.symbol == S::ASSIGN,
                _ if token.is_identifier() => {
                    has_begun = true;
                    let next = self.symbol();
                    let is_declared = !self.token().is_identifier()
                        && !next.within(S::VOID, S::RESTRICT)
                        && !matches!(next, S::STAR | S::AMPERSAND | S::SCOPE);
                    if is_declared && !is_function && !in_value {
                        if next == S::OPEN_PAREN {
                            names.clear();
                            is_function = true;
                        }
                        names.push(self.name(token.symbol));
                    }
                }
                _ => {}
            }
        }
        self.position = self.position.max(self.end.min(start + 1));
        self.limit_rereading(reached);
        self.decl(start, DeclKind::Error { names, is_kernel, error })
    }
}
