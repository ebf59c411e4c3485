use alloc::{boxed::Box, string::String, vec::Vec};

use warplens_source::{Diagnostic, Span};

use super::{Decl, Expr};

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub span: Span,
    pub statements: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

/// A declaration in a header, as in `if (init; c)` or `if (int x = f())`, is moved into a block
/// around the statement.
#[derive(Clone, Debug)]
pub enum StmtKind {
    Empty,
    Expr(Expr),
    /// One for each declarator.
    Decl(Vec<Decl>),
    Block(Block),
    If {
        is_constexpr: bool,
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    /// `for`, `while` and `do`.
    Loop(Box<Loop>),
    RangeFor(Box<RangeFor>),
    Switch(Expr, Box<Stmt>),
    /// Labels are statements of their own, before the one that they mark.
    Case(Expr),
    Default,
    Label(super::Name),
    Goto(super::Name),
    Break,
    Continue,
    Return(Option<Expr>),
    Asm(Box<Asm>),
    /// A statement that could not be parsed. Those after it are intact.
    Error(Box<Diagnostic>),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub unroll: Unroll,
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// A `do` loop.
    pub tests_last: bool,
}

#[derive(Clone, Debug)]
pub struct RangeFor {
    pub unroll: Unroll,
    /// A `Variable` or a `Bindings` with no initialiser.
    pub element: Decl,
    pub range: Expr,
    pub body: Stmt,
}

/// `#pragma unroll`
#[derive(Clone, Debug, Default)]
pub enum Unroll {
    #[default]
    Unstated,
    Full,
    By(Expr),
}

#[derive(Clone, Debug)]
pub struct Asm {
    pub template: String,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
}

#[derive(Clone, Debug)]
pub struct AsmOperand {
    /// Such as `=r`, `+f` or `n`.
    pub constraint: String,
    pub value: Expr,
}
