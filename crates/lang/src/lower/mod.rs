//! Turns functions into IR in one walk over their statements, with every call inlined. It asks
//! [`crate::resolve`] what each name, type and call means.
//!
//! A function is checked each time that it is inlined. The same walk evaluates constants and finds
//! the types of expressions, with the builder in another mode.
//!
//! The walk recurses, so large and rare cases are `#[inline(never)]`: that keeps its frames small.

mod access;
mod aggregates;
mod arithmetic;
mod asm;
mod atomics;
mod bit_fields;
mod call;
mod casts;
mod conditional;
mod constant;
mod convert;
mod copies;
mod decltype;
mod evaluator;
mod expression;
mod formula;
mod function_pointers;
mod host;
mod initialize;
mod inline;
mod intrinsics;
mod kernel;
mod lambda;
mod lifetime;
mod lists;
mod loops;
mod members;
mod mentions;
mod operators;
mod packs;
mod pasted;
mod print;
mod rounding;
mod snapshots;
mod statement;
mod statics;
mod tensor;
mod tensor_maps;
mod texture;
mod unknown;
mod variable;

use alloc::{format, vec::Vec};

use hashbrown::HashMap;
use warplens_source::{Diagnostic, FileId, Span};
use warplens_syntax::Tree;

use self::{host::Host, inline::Frame};
use crate::{
    budget::Budget,
    builder::{Builder, Val},
    error::{Error, Result, error},
    limits,
    operand::Operand,
    resolve::{Resolver, scope::ScopeId, symbols::Symbols},
    types::Types,
};

pub(crate) use asm::AsmOperand;
pub(crate) use host::HostRequest;
pub(crate) use kernel::Request;

pub(crate) struct Lowering<'a> {
    types: Types,
    symbols: Symbols<'a>,
    budget: Budget,

    b: Builder,
    /// The innermost function, and those that called it.
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    lifetimes: Lifetimes,
    /// Each with its number for the builder.
    snapshots: Vec<(Operand, usize)>,

    interface: KernelInterface,
    host: Host<'a>,
    remarks: Remarks,
}

#[derive(Default)]
struct Lifetimes {
    /// Live objects with destructors, oldest first.
    cleanups: Vec<Operand>,
    /// For those that only some lanes make, the flag that says so.
    guards: HashMap<Val, Operand>,
}

/// What a kernel takes from outside.
#[derive(Default)]
struct KernelInterface {
    parameters: Vec<warplens_ir::Parameter>,
    /// The value of each parameter that is a texture object or a setting of one, and its position.
    textures: Vec<(Val, usize)>,
    /// Each tensor map in a struct that is passed by value: its place in the copy, and its address.
    member_maps: Vec<(Val, Val)>,
    /// In statements that were pasted without a kernel, the scope of their undeclared names.
    pasted: Option<ScopeId>,
    /// An undeclared array that is first met inside a subscript holds integers.
    subscript_depth: u32,
}

#[derive(Default)]
struct Remarks {
    notes: Vec<Diagnostic>,
    /// Constants that nothing defines. Lowering goes on, to find them all.
    undefined: Vec<Diagnostic>,
    /// Those among the template arguments of the kernel that is being tried.
    missing_arguments: Vec<Diagnostic>,
}

impl<'a> Lowering<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut lowering = Self {
            types: Types::new(),
            symbols: Symbols::new(tree),
            budget: Budget::new(),
            b: Builder::new(),
            frame: Frame::default(),
            callers: Vec::new(),
            lifetimes: Lifetimes::default(),
            snapshots: Vec::new(),
            interface: KernelInterface::default(),
            host: Host::default(),
            remarks: Remarks::default(),
        };
        lowering.resolver().declare_file(&tree.declarations);
        lowering.symbols.is_indexing = false;
        lowering
    }

    fn resolver(&mut self) -> Resolver<'_, 'a> {
        Resolver::new(self)
    }

    fn exceed(&mut self, span: Span, what: &str, limit: usize) -> Error {
        let span = self.b.locate(span);
        let message = format!("{what} (the limit is {limit})");
        self.budget.exceeded.get_or_insert_with(|| error(span, message)).clone()
    }

    /// Counts work against the limits.
    fn step(&mut self, span: Span) -> Result<()> {
        self.budget.charge(1);
        let (what, limit) = if let Some(exceeded) = &self.budget.exceeded {
            return Err(exceeded.clone());
        } else if self.b.constant_bytes > limits::CONSTANT_BYTES {
            ("constants and initialisers take too many bytes", limits::CONSTANT_BYTES)
        } else if let Some(span) = self.b.not_constant() {
            return Err(constant::not_constant(span));
        } else if self.budget.steps > self.budget.patience {
            return Err(constant::not_constant(span));
        } else if self.budget.depth >= limits::NESTING {
            let what = "calls, templates and expressions are nested too deeply";
            return Err(self.too_deep(span, what, limits::NESTING as usize));
        } else if self.budget.is_spent() {
            ("inlining calls and evaluating constants takes too many steps", limits::STEPS as usize)
        } else if self.b.instructions > limits::INSTRUCTIONS {
            ("with its calls inlined, the kernel has too many instructions", limits::INSTRUCTIONS)
        } else {
            return Ok(());
        };
        Err(self.exceed(span, what, limit))
    }

    /// Every cycle of calls passes through here. An error in built-in text moves out to `span`.
    fn nested<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend(span)?;
        let mut result = work(self);
        self.ascend(span, result.as_mut().err());
        result
    }

    #[inline(never)]
    fn descend(&mut self, span: Span) -> Result<()> {
        self.step(span).map(|()| self.budget.depth += 1)
    }

    #[inline(never)]
    fn ascend(&mut self, span: Span, error: Option<&mut Error>) {
        self.budget.depth -= 1;
        if let Some(error) = error.filter(|error| error.span.file == FileId::BUILT_IN) {
            error.span = span;
        }
    }

    fn within<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = core::mem::replace(&mut self.symbols.scope, scope);
        let result = work(self);
        self.symbols.scope = outer;
        result
    }

    fn note(&mut self, span: Span, message: &str) {
        if self.remarks.notes.last().is_none_or(|last| last.message != message) {
            self.remarks.notes.push(Diagnostic::new(self.b.locate(span), message));
        }
    }
}
