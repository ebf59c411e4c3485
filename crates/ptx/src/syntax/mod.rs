//! PTX as it is written.

mod body;
mod lexer;
mod module;
mod operand;

use alloc::{boxed::Box, vec::Vec};

use hashbrown::HashMap;
pub use lexer::starts_with_directive;
pub use module::{parse_inline, parse_module};
use warplens_ir::{Binary, ClusterRule};
use warplens_source::Span;

use crate::types::{Space, Type};

#[derive(Default)]
pub struct Module<'a> {
    pub functions: Vec<Function<'a>>,
    pub variables: HashMap<&'a str, Declaration<'a>>,
    /// The paths that `.file` gives numbers to.
    pub files: Vec<(u32, &'a str)>,
    /// Whether it has `.version` or `.target`. Compiler Explorer leaves them out, with most other
    /// directives.
    pub has_header: bool,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub span: Span,
    pub is_kernel: bool,
    pub results: Vec<Declaration<'a>>,
    pub parameters: Vec<Declaration<'a>>,
    /// `.reqntid` and `.maxntid`.
    pub required_block: Option<[u32; 3]>,
    pub largest_block: Option<[u32; 3]>,
    pub cluster: ClusterRule,
    pub body: Body<'a>,
}

#[derive(Clone)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub span: Span,
    pub space: Space,
    /// `None` for a type that is not modelled, such as `.texref` or a vector register.
    pub ty: Option<Type>,
    pub align: Option<u32>,
    /// Outermost first, with 0 for `[]`.
    pub extents: Vec<u32>,
    /// For `%r<9>`, the number of registers.
    pub family: Option<u32>,
    /// The scalars of its initialiser.
    pub initial: Vec<Operand<'a>>,
    /// Whether it is a parameter with `.ptr`.
    pub is_pointer: bool,
}

/// A pair of braces, by its order of opening. The function's own is 0.
pub type ScopeId = u32;

#[derive(Default)]
pub struct Body<'a> {
    pub statements: Vec<Statement<'a>>,
    /// The scope around each scope.
    pub parents: Vec<Option<ScopeId>>,
    pub declarations: HashMap<(ScopeId, &'a str), Declaration<'a>>,
    /// The position of the statement after each label.
    pub labels: HashMap<(ScopeId, &'a str), usize>,
    /// The lists that `.branchtargets` names.
    pub branch_tables: HashMap<&'a str, Vec<&'a str>>,
    /// The statements that follow a `.pragma "nounroll"`.
    pub rolled: Vec<usize>,
}

impl Body<'_> {
    /// The scope and those around it, innermost first.
    pub fn scopes(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        core::iter::successors(Some(scope), |&inner| self.parents[inner as usize])
    }
}

pub struct Statement<'a> {
    pub scope: ScopeId,
    pub span: Span,
    /// What the last `.loc` said: its own place, and then that of the call that it was inlined at.
    pub origin: [Option<SourceLine>; 2],
    pub guard: Option<Operand<'a>>,
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone)]
pub enum Operand<'a> {
    /// A register, a variable, a function or a label.
    Name(&'a str),
    /// Such as `%tid.x`.
    Component(&'a str, &'a str),
    Integer(u64),
    /// `0f` and the bits of a `float`.
    Single(u32),
    Double(f64),
    Not(Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    /// `[a]`
    Address(Box<Self>),
    /// `{a, b}`, `(a, b)` and `a|b`.
    Vector(Vec<Self>),
    List(Vec<Self>),
    Both(Box<[Self; 2]>),
}

impl<'a> Operand<'a> {
    /// The members of a vector or a list, or else the operand alone.
    pub fn members(&self) -> &[Self] {
        match self {
            Self::Vector(members) | Self::List(members) => members,
            Self::Both(both) => &both[..],
            other => core::slice::from_ref(other),
        }
    }

    pub fn name(&self) -> Option<&'a str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    pub fn visit_names(&self, visit: &mut dyn FnMut(&'a str)) {
        match self {
            Self::Name(name) => visit(name),
            Self::Not(inner) | Self::Address(inner) => inner.visit_names(visit),
            Self::Binary(_, both) | Self::Both(both) => {
                both.iter().for_each(|inner| inner.visit_names(visit));
            }
            Self::Vector(all) | Self::List(all) => all.iter().for_each(|it| it.visit_names(visit)),
            Self::Component(..) | Self::Integer(_) | Self::Single(_) | Self::Double(_) => {}
        }
    }
}

impl<'a> Statement<'a> {
    /// The names that it may write: those of its first operand, unless that is an address.
    pub fn destinations(&self) -> impl Iterator<Item = &'a str> {
        let first = self.operands.first().map_or(&[][..], Operand::members);
        first.iter().flat_map(Operand::members).filter_map(Operand::name)
    }
}
