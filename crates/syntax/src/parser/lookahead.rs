//! Decides between the readings of ambiguous C++ without parsing. Names may be unknown, since
//! headers are missing and constants undefined, and then the tokens around them decide.

use super::{DeclarationContext, Parser};
use crate::{
    names::Meaning,
    token::{Kind, Symbol as S},
};

/// Template arguments with more tokens than this, brackets aside, are not looked through.
const LONGEST_ARGUMENTS: usize = 200;

struct ScannedPath {
    end: usize,
    meaning: Meaning,
    /// It ends as in `A::A`.
    repeats: bool,
}

pub(super) struct ScannedType {
    pub end: usize,
    /// It starts with a keyword or a known type.
    pub is_known: bool,
    /// It has a `*` or a `&`.
    pub is_indirect: bool,
}

pub(super) fn is_indirection(symbol: S) -> bool {
    matches!(symbol, S::STAR | S::AMPERSAND | S::AND)
}

impl Parser<'_> {
    /// If the `<` at `open`, after a name with that meaning, opens template arguments: their end.
    pub(super) fn scan_arguments(&self, open: usize, meaning: Meaning) -> Option<usize> {
        let is_template = meaning.has(Meaning::TEMPLATE);
        if self.symbol_at(open) != S::LESS
            || self.symbol_at(open + 1) == S::LESS
            || !is_template && meaning.has(Meaning::VALUE)
        {
            return None;
        }
        let names_type = self.symbol_at(open + 1).within(S::VOID, S::UNSIGNED)
            && self.symbol_at(open + 2) != S::OPEN_PAREN;
        let is_sure = is_template && (names_type || !meaning.has(Meaning::VALUE));
        let (mut at, mut depth) = (open + 1, 1);
        for _ in 0..LONGEST_ARGUMENTS {
            match self.symbol_at(at) {
                S::LESS => {
                    let name = self.token_at(at - 1);
                    let meaning = self.meaning(name.symbol);
                    depth += i32::from(name.kind == Kind::Word && meaning != Meaning::VALUE);
                }
                S::GREATER if depth > 1 => depth -= 1,
                S::GREATER => {
                    // A class template may share its name with an enumerator or a member.
                    let declares = meaning.has(Meaning::TYPE)
                        && self.token_at(at + 1).is_identifier()
                        && matches!(
                            self.symbol_at(at + 2),
                            S::SEMICOLON | S::OPEN_BRACE | S::ASSIGN
                        );
                    return (is_sure || declares || self.may_follow_template(at + 1))
                        .then_some(at + 1);
                }
                S::AND | S::OR | S::QUESTION | S::COLON if !is_sure => return None,
                S::EMPTY | S::SEMICOLON | S::ASSIGN => return None,
                symbol if symbol.within(S::CLOSE_PAREN, S::CLOSE_BRACE) => return None,
                _ => {}
            }
            at = self.after(at);
        }
        is_sure.then_some(at)
    }

    /// Whether a `>` before this token is unlikely to be a comparison or a shift.
    fn may_follow_template(&self, at: usize) -> bool {
        match self.symbol_at(at) {
            S::OPEN_PAREN | S::SCOPE | S::OPEN_BRACE | S::SHIFT_LEFT | S::LESS => true,
            S::CLOSE_PAREN | S::COMMA | S::SEMICOLON => true,
            S::GREATER => self.in_angles,
            _ => false,
        }
    }

    /// Reads a name as a type's would be: any `<` after what is no value opens arguments.
    fn scan_path(&self, start: usize) -> Option<ScannedPath> {
        let mut at = start + usize::from(self.symbol_at(start) == S::SCOPE);
        let mut previous = S::EMPTY;
        loop {
            at += usize::from(self.symbol_at(at) == S::TEMPLATE);
            let name = Some(self.token_at(at)).filter(|name| name.is_identifier())?.symbol;
            let mut meaning =
                if at == start { self.meaning(name) } else { self.spellings.meaning(name).get() };
            if meaning == Meaning::UNKNOWN && self.spellings.text(name).ends_with("_t") {
                meaning = Meaning::TYPE;
            }
            let assumed = meaning.templated(meaning.may_be_type());
            at = self.scan_arguments(at + 1, assumed).unwrap_or(at + 1);
            let next = self.token_at(at + 1);
            if self.symbol_at(at) != S::SCOPE
                || !(next.is_identifier() || next.symbol == S::TEMPLATE)
            {
                return Some(ScannedPath { end: at, meaning, repeats: name == previous });
            }
            (at, previous) = (at + 1, name);
        }
    }

    /// Reads what may be a type with no declared name, such as `const float (*)[4]`.
    pub(super) fn scan_type(&self, start: usize) -> Option<ScannedType> {
        let (mut at, mut is_known, mut has_base) = (start, false, false);
        loop {
            let symbol = self.symbol_at(at);
            if symbol.within(S::VOID, S::RESTRICT) {
                is_known = true;
                has_base |= symbol.within(S::VOID, S::DECLTYPE);
                at = if symbol == S::DECLTYPE { self.after(at + 1) } else { at + 1 };
                // `decltype(x)::y` may be a value.
                if symbol == S::DECLTYPE && self.symbol_at(at) == S::SCOPE {
                    has_base = false;
                    is_known = at > start && self.symbol_at(start) == S::TYPENAME;
                }
            } else if has_base {
                break;
            } else {
                let path =
                    self.scan_path(at).filter(|path| is_known || path.meaning.may_be_type())?;
                is_known |= path.meaning.is_type();
                (at, has_base) = (path.end, true);
            }
        }
        let base_end = at;
        at = self.after_indirection(at);
        let opens_declarator = self.symbol_at(at) == S::OPEN_PAREN
            && is_indirection(self.symbol_at(at + 1))
            && self.symbol_at(self.after_indirection(at + 1)) == S::CLOSE_PAREN;
        if opens_declarator {
            at = self.after(at);
            at = if self.symbol_at(at) == S::OPEN_PAREN { self.after(at) } else { at };
        }
        let is_indirect = at > base_end;
        while self.symbol_at(at) == S::OPEN_BRACKET {
            at = self.after(at);
        }
        Some(ScannedType { end: at, is_known, is_indirect })
    }

    fn after_indirection(&self, mut at: usize) -> usize {
        while is_indirection(self.symbol_at(at)) || self.symbol_at(at).within(S::CONST, S::RESTRICT)
        {
            at += 1;
        }
        at
    }

    /// Whether the next tokens are a type in parentheses.
    pub(super) fn at_parenthesised_type(&self) -> bool {
        self.at(S::OPEN_PAREN)
            && self.scan_type(self.position + 1).is_some_and(|ty| {
                let next = self.token_at(ty.end + 1);
                let operand_follows = next.is_identifier()
                    || next.kind == Kind::Number
                    || next.symbol == S::OPEN_PAREN
                        && self.scan_type(ty.end + 2).is_some_and(|inner| {
                            inner.is_known && self.symbol_at(inner.end) == S::CLOSE_PAREN
                        });
                self.symbol_at(ty.end) == S::CLOSE_PAREN
                    && (ty.is_known || ty.is_indirect || operand_follows && !next.starts_line)
            })
    }

    /// Whether the tokens are like `(*name)[` or `(&name)(`.
    fn is_nested_declarator(&self, at: usize) -> bool {
        self.symbol_at(at) == S::OPEN_PAREN
            && is_indirection(self.symbol_at(at + 1))
            && matches!(self.symbol_at(self.after(at)), S::OPEN_BRACKET | S::OPEN_PAREN | S::ASSIGN)
    }

    pub(super) fn at_attribute_list(&self) -> bool {
        self.at(S::OPEN_BRACKET) && self.peek(1) == S::OPEN_BRACKET
    }

    /// Whether a declaration starts here, and not an expression.
    pub(super) fn at_declaration(&self) -> bool {
        let first = self.symbol();
        if first.within(S::VOID, S::UNSIGNED) && self.peek(1) == S::OPEN_PAREN {
            return self.is_nested_declarator(self.position + 1);
        }
        if first == S::DECLTYPE {
            return self
                .scan_type(self.position)
                .is_some_and(|ty| ty.is_known || self.token_at(ty.end).is_identifier());
        }
        if first.within(S::VOID, S::STATIC_ASSERT) || self.at_attribute_list() {
            return true;
        }
        let Some(path) = self.scan_path(self.position) else { return false };
        let next = self.token_at(path.end);
        if next.is_identifier()
            || next.symbol.within(S::VOID, S::LAUNCH_BOUNDS)
            || next.symbol == S::OPERATOR
        {
            return path.meaning != Meaning::VALUE || !next.starts_line;
        }
        if path.meaning.is_type() {
            return is_indirection(next.symbol) || self.is_nested_declarator(path.end);
        }
        let name = self.after_indirection(path.end);
        path.meaning.may_be_type()
            && self.token_at(name).is_identifier()
            && matches!(
                self.symbol_at(name + 1),
                S::ASSIGN
                    | S::SEMICOLON
                    | S::COMMA
                    | S::OPEN_BRACKET
                    | S::OPEN_PAREN
                    | S::COLON
                    | S::SCOPE
            )
    }

    /// Whether the name of a constructor, a destructor or a conversion starts here.
    pub(super) fn at_typeless_function(&self, context: DeclarationContext) -> bool {
        if matches!(context, DeclarationContext::Block | DeclarationContext::Parameter) {
            return false;
        }
        if let DeclarationContext::Class(class) = context
            && (self.at(S::TILDE)
                || self.at(S::OPERATOR)
                || self.at(class) && self.peek(1) == S::OPEN_PAREN)
        {
            return !self.is_nested_declarator(self.position + 1);
        }
        self.scan_path(self.position).is_some_and(|path| match self.symbol_at(path.end) {
            S::SCOPE => matches!(self.symbol_at(path.end + 1), S::TILDE | S::OPERATOR),
            S::OPEN_PAREN if context == DeclarationContext::File && !path.repeats => {
                // A deduction guide.
                self.symbol_at(self.after(path.end)) == S::ARROW
                    && self.symbol_at(self.after(path.end) + 1) == self.symbol()
            }
            next => next == S::OPEN_PAREN && path.repeats,
        })
    }

    /// Whether the `(` after a declared name opens parameters, and not a variable's arguments.
    pub(super) fn at_parameters(&self, context: DeclarationContext) -> bool {
        let first = self.position + 1;
        let follower = self.symbol_at(self.after(self.position));
        if matches!(context, DeclarationContext::Class(_) | DeclarationContext::Parameter)
            || matches!(follower, S::OPEN_BRACE | S::CONST | S::COLON | S::ARROW | S::NOEXCEPT)
            || matches!(self.peek(1), S::CLOSE_PAREN | S::ELLIPSIS)
            || self.peek(1).within(S::STRUCT, S::LAUNCH_BOUNDS)
        {
            return true;
        }
        self.scan_type(first).is_some_and(|ty| match self.symbol_at(ty.end) {
            S::COMMA | S::CLOSE_PAREN | S::ASSIGN | S::ELLIPSIS => ty.is_known || ty.is_indirect,
            S::OPEN_PAREN => ty.is_known && self.is_nested_declarator(ty.end),
            _ if !self.token_at(ty.end).is_identifier() => false,
            // `A * b` is a product or a parameter, and a keyword in a later one tells.
            _ if ty.is_indirect && !ty.is_known => {
                (first..self.after(self.position)).take(LONGEST_ARGUMENTS).any(|at| {
                    self.symbol_at(at) == S::COMMA
                        && self.symbol_at(at + 1).within(S::VOID, S::RESTRICT)
                        && self.symbol_at(at + 2) != S::OPEN_PAREN
                }) && context == DeclarationContext::File
            }
            _ => true,
        })
    }
}
