//! The statements around a token, and how to put another beside one.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use super::{Edit, Tokens, line_start, newline};

#[derive(Clone)]
pub struct Statement {
    pub tokens: Range<usize>,
    /// Whether it stands between braces, and is not the bare body of a branch or a loop.
    is_in_list: bool,
    /// Whether it is in a branch of its function, which not every thread need take.
    pub is_conditional: bool,
}

impl Tokens<'_> {
    /// Those of its function that hold a token, the outermost first. Blocks in braces are left out.
    pub fn statements_around(&self, at: usize) -> Vec<Statement> {
        let body = self.function(at).1;
        let mut list = body.start + usize::from(self.at(body.start) == "{")..body.end;
        let (mut around, mut is_in_list, mut is_conditional) = (Vec::new(), true, false);
        while let Some(tokens) = self.statement_among(list, at) {
            let start = tokens.start;
            if self.at(start) == "{" {
                (list, is_in_list) = (start + 1..tokens.end - 1, true);
                continue;
            }
            around.push(Statement { tokens: tokens.clone(), is_in_list, is_conditional });
            let Some(mut inner) = self.body_start(start) else { break };
            let after = self.statement_end(inner);
            if self.at(start) == "if" && at > after {
                inner = after + 1;
            }
            is_conditional |= matches!(self.at(start), "if" | "switch");
            (list, is_in_list) = (inner..self.statement_end(inner), false);
        }
        around
    }

    pub fn is_loop(&self, statement: &Statement) -> bool {
        matches!(self.at(statement.tokens.start), "for" | "while" | "do")
    }

    fn statement_among(&self, list: Range<usize>, at: usize) -> Option<Range<usize>> {
        let mut start = list.start;
        while list.contains(&at) && start <= at {
            let end = if self.in_directive(start) { start + 1 } else { self.statement_end(start) };
            if at < end {
                return (!self.in_directive(start)).then_some(start..end);
            }
            start = end;
        }
        None
    }

    /// Where the statement that a branch or a loop governs starts.
    fn body_start(&self, start: usize) -> Option<usize> {
        let header = start + 1 + usize::from(self.at(start + 1) == "constexpr");
        let body = match self.at(start) {
            "if" | "for" | "while" | "switch" => self.close(header) + 1,
            "do" => start + 1,
            _ => return None,
        };
        (body..self.all().end).find(|&at| !self.in_directive(at))
    }

    fn statement_end(&self, mut at: usize) -> usize {
        let past_semicolon = |from: usize| {
            let end = self.outer(from..self.all().end).find(|&at| matches!(self.at(at), ";" | "}"));
            end.unwrap_or(self.all().end) + 1
        };
        // The branches and loops that have begun, whose bodies have not ended.
        let mut open = Vec::new();
        loop {
            while let Some(body) = self.body_start(at) {
                open.push(self.at(at));
                at = body;
            }
            at = if self.at(at) == "{" { self.close(at) + 1 } else { past_semicolon(at) };
            loop {
                match open.pop() {
                    None => return at,
                    Some("if") if self.at(at) == "else" => break at += 1,
                    Some("do") => at = past_semicolon(at),
                    Some(_) => {}
                }
            }
        }
    }

    /// A line break and the indent where a statement starts a line, and otherwise a space.
    pub fn separator(&self, statement: usize) -> String {
        let byte = self.bytes(statement..statement).start;
        let indent = &self.text[line_start(self.text, byte)..byte];
        if indent.trim().is_empty() {
            format!("{}{indent}", newline(self.text))
        } else {
            " ".into()
        }
    }

    pub fn put_before(&self, statement: &Statement, new: &str) -> Vec<Edit> {
        let Statement { tokens, is_in_list, .. } = statement.clone();
        if !is_in_list {
            return self.wrap(tokens, &format!("{{ {new} "), " }").into();
        }
        // `#pragma unroll` must stay next to its loop.
        let mut directive = (0..tokens.start).rev().take_while(|&at| self.in_directive(at));
        let pragma = directive.find(|&at| self.starts_directive(at));
        let start = pragma.filter(|at| self.at(at + 1) == "pragma").unwrap_or(tokens.start);
        let [before, _] =
            self.wrap(start..tokens.end, &format!("{new}{}", self.separator(start)), "");
        [before].into()
    }

    pub fn put_after(&self, statement: &Statement, new: &str) -> Vec<Edit> {
        let Statement { tokens, is_in_list, .. } = statement.clone();
        if !is_in_list {
            return self.wrap(tokens, "{ ", &format!(" {new} }}")).into();
        }
        let [_, after] =
            self.wrap(tokens.clone(), "", &format!("{}{new}", self.separator(tokens.start)));
        [after].into()
    }
}
