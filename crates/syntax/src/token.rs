//! Tokens, and the table of their spellings.

use alloc::{rc::Rc, vec, vec::Vec};
use core::cell::Cell;

use hashbrown::HashMap;
use warplens_source::Span;

use crate::{ast::Name, names::Meaning};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// An identifier or a keyword.
    Word,
    Number,
    String,
    Character,
    Punctuation,
    /// A character that C has no use for.
    Stray,
    /// A line that opens or closes a Markdown code block.
    Fence,
    UnclosedComment,
    /// A misused macro. The spelling is the message, which counts only if a parser gets here.
    Fault,
    /// In a macro's body. The symbol is the parameter's position.
    Parameter,
    /// Follows the replacement of the macro that the symbol names.
    EndOfMacro,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub symbol: Symbol,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It named a macro inside that macro's own replacement, so it is never replaced.
    pub is_final: bool,
}

impl Token {
    pub fn new(kind: Kind, symbol: Symbol, span: Span) -> Self {
        Self { kind, symbol, span, starts_line: false, follows_space: true, is_final: false }
    }

    pub fn end(span: Span) -> Self {
        Self::new(Kind::End, Symbol::EMPTY, Span { start: span.end, ..span })
    }

    pub fn is_identifier(self) -> bool {
        self.kind == Kind::Word && self.symbol > Symbol::WHILE
    }
}

/// A spelling's position in [`Spellings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol(pub u32);

impl Symbol {
    /// Whether it lies in a run of the list below.
    pub fn within(self, first: Self, last: Self) -> bool {
        first.0 <= self.0 && self.0 <= last.0
    }
}

macro_rules! symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }

        // Some are reached only as part of a run.
        #[allow(dead_code)]
        impl Symbol {
            $(pub const $name: Self = Self(Position::$name as u32);)*
        }

        const FIXED: &str = concat!($($text, " "),*);
    };
}

symbols! {
    EMPTY ""
    // Binary operators, in the order of `BinaryOp`, then assignments in the same order.
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" AMPERSAND "&"
    PIPE "|" CARET "^" LESS "<" LESS_EQUAL "<=" GREATER ">" GREATER_EQUAL ">=" EQUAL "=="
    NOT_EQUAL "!=" AND "&&" OR "||" COMMA ","
    PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" STAR_ASSIGN "*=" SLASH_ASSIGN "/=" PERCENT_ASSIGN "%="
    LEFT_ASSIGN "<<=" RIGHT_ASSIGN ">>=" AND_ASSIGN "&=" OR_ASSIGN "|=" CARET_ASSIGN "^="
    ASSIGN "=" BANG "!" TILDE "~" INCREMENT "++" DECREMENT "--" ARROW "->"
    DOT "." ELLIPSIS "..." QUESTION "?" COLON ":" SCOPE "::" SEMICOLON ";" HASH "#" PASTE "##"
    OPEN_PAREN "(" OPEN_BRACKET "[" OPEN_BRACE "{" CLOSE_PAREN ")" CLOSE_BRACKET "]" CLOSE_BRACE "}"
    // Keywords that make up a primitive type.
    VOID "void" BOOL "bool" CHAR "char" SHORT "short" INT "int" LONG "long" FLOAT "float"
    DOUBLE "double" SIGNED "signed" UNSIGNED "unsigned"
    // Others that start a type.
    AUTO "auto" DECLTYPE "decltype" TYPENAME "typename" STRUCT "struct" CLASS "class" UNION "union"
    ENUM "enum" CONST "const" VOLATILE "volatile" RESTRICT "__restrict__"
    // Others that start a declaration, the last of them with parentheses.
    GLOBAL "__global__" DEVICE "__device__" HOST "__host__" SHARED "__shared__"
    CONSTANT "__constant__" MANAGED "__managed__" STATIC "static" EXTERN "extern"
    CONSTEXPR "constexpr" EXPLICIT "explicit" VIRTUAL "virtual" FRIEND "friend" TYPEDEF "typedef"
    NO_INLINE "__noinline__" INLINE "inline" MUTABLE "mutable"
    ALIGNAS "alignas" ATTRIBUTE "__attribute__" DECLSPEC "__declspec"
    CLUSTER_DIMS "__cluster_dims__" LAUNCH_BOUNDS "__launch_bounds__"
    TEMPLATE "template" USING "using" NAMESPACE "namespace" STATIC_ASSERT "static_assert"
    // The other keywords.
    STATIC_CAST "static_cast" REINTERPRET_CAST "reinterpret_cast" CONST_CAST "const_cast"
    DYNAMIC_CAST "dynamic_cast" SIZEOF "sizeof" ALIGNOF "alignof" OPERATOR "operator" THIS "this"
    TRUE "true" FALSE "false" NULLPTR "nullptr" NEW "new" DELETE "delete" THROW "throw"
    TYPEID "typeid" NOEXCEPT "noexcept" PUBLIC "public" PROTECTED "protected" PRIVATE "private"
    UNROLL "#unroll" ASM "asm" BREAK "break" CASE "case" CATCH "catch" CONTINUE "continue"
    DEFAULT "default" DO "do" ELSE "else" FOR "for" GOTO "goto" IF "if" RETURN "return"
    SWITCH "switch" TRY "try" WHILE "while"
    // Identifiers that are special somewhere.
    THREAD_IDX "threadIdx" BLOCK_IDX "blockIdx" BLOCK_DIM "blockDim" GRID_DIM "gridDim"
    SYNCTHREADS "__syncthreads" FINAL "final" OVERRIDE "override" DEFINED "defined"
    HAS_INCLUDE "__has_include" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__"
    LINE "__LINE__" FILE "__FILE__" COUNTER "__COUNTER__" PRAGMA "_Pragma"
    ZERO "0" ONE "1"
}

#[derive(Debug)]
pub(crate) struct Spellings {
    symbols: HashMap<Name, Symbol>,
    /// Each with all that it was declared as outside functions, in any namespace or class.
    entries: Vec<(Name, Cell<Meaning>)>,
    /// The symbols by [`initials`], so that a prefix is found without reading all.
    by_initials: Vec<Vec<Symbol>>,
}

const INITIALS: usize = 256;

/// A hash of the first three bytes.
fn initials(text: &str) -> usize {
    text.bytes().take(3).fold(0, |hash, byte| hash * 31 + usize::from(byte)) % INITIALS
}

impl Spellings {
    pub fn new() -> Self {
        let mut spellings = Self {
            symbols: HashMap::with_capacity(800),
            entries: Vec::new(),
            by_initials: vec![Vec::new(); INITIALS],
        };
        for text in FIXED.split(' ') {
            spellings.intern(text);
        }
        spellings
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let symbol = Symbol(self.entries.len() as u32);
            let name: Name = Rc::from(text);
            self.symbols.insert(name.clone(), symbol);
            self.entries.push((name, Cell::default()));
            self.by_initials[initials(text)].push(symbol);
            symbol
        })
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &Name {
        &self.entries[symbol.0 as usize].0
    }

    pub fn meaning(&self, symbol: Symbol) -> &Cell<Meaning> {
        &self.entries[symbol.0 as usize].1
    }

    /// Readies the table for reading the same text again.
    pub fn forget_meanings(&self) {
        self.entries.iter().for_each(|(_, meaning)| meaning.set(Meaning::UNKNOWN));
    }

    /// The prefix has at least three bytes.
    pub fn any_starts_with(&self, prefix: &str) -> bool {
        debug_assert!(prefix.len() >= 3);
        self.by_initials[initials(prefix)].iter().any(|&it| self.text(it).starts_with(prefix))
    }
}
