use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::{cell::OnceCell, ops::Range};

use warplens_source::{Diagnostic, Span};

use super::{Block, Expr, Name, Path, Position, Signature, Type};

/// A declaration in a namespace, a class or a block. `int a, *b;` gives two, and the contents of
/// `extern "C" { }` stand in its place.
#[derive(Clone, Debug)]
pub struct Decl {
    pub span: Span,
    pub position: Position,
    /// The position after its last token.
    pub end: Position,
    /// `Some` of nothing for `template <>`. A member that is defined outside its class template
    /// has the class's parameters, then its own.
    pub template: Option<Vec<TemplateParameter>>,
    pub kind: DeclKind,
}

impl Decl {
    pub(crate) fn make_private(&mut self) {
        match &mut self.kind {
            DeclKind::Variable(variable) => variable.specifiers.is_private = true,
            DeclKind::Function(function) => Rc::make_mut(function).specifiers.is_private = true,
            _ => {}
        }
    }

    /// In a class, the data member that it declares.
    pub fn field(&self) -> Option<&Variable> {
        match &self.kind {
            DeclKind::Variable(variable) if !variable.specifiers.is_static => Some(variable),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum DeclKind {
    /// Also a field.
    Variable(Box<Variable>),
    /// `auto [a, b] = value;`
    Bindings {
        ty: Type,
        names: Vec<Name>,
        value: Option<Expr>,
    },
    Function(Rc<Function>),
    /// `typedef` or `using name = T`.
    Alias(Name, Type),
    Record(Rc<Record>),
    Enum(Rc<Enum>),
    /// The contents of an unnamed or inline namespace stand in its place.
    Namespace(Name, Vec<Decl>),
    NamespaceAlias(Name, Path),
    UsingNamespace(Path),
    /// `using a::b;`
    Using(Path),
    /// `template __global__ void k<float>(float*);`
    Instantiation(Path),
    StaticAssert(Expr, Option<String>),
    /// What could not be parsed. It is an error only for code that uses one of the names.
    Error {
        /// What it probably declares.
        names: Vec<Name>,
        /// It holds `__global__`.
        is_kernel: bool,
        error: Box<Diagnostic>,
    },
}

#[derive(Clone, Debug)]
pub struct TemplateParameter {
    pub span: Span,
    pub name: Option<Name>,
    pub is_pack: bool,
    /// The type of a value parameter; `None` for `typename` and for a template template parameter.
    pub ty: Option<Type>,
    pub default: Option<super::TemplateArgument>,
}

/// The words before a declarator that are no part of its type. Attributes other than alignment,
/// packing and launch bounds are dropped.
#[derive(Clone, Debug, Default)]
pub struct Specifiers {
    pub global: bool,
    pub device: bool,
    pub host: bool,
    pub shared: bool,
    pub constant: bool,
    pub managed: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_constexpr: bool,
    pub is_explicit: bool,
    pub is_virtual: bool,
    pub is_friend: bool,
    pub is_mutable: bool,
    pub is_packed: bool,
    /// A member that is `private` or `protected`.
    pub is_private: bool,
    /// The arguments of `__launch_bounds__`: the most threads in a block, the least blocks on an SM
    /// and the most in a cluster.
    pub launch_bounds: Vec<Expr>,
    /// The arguments of `__cluster_dims__`. With none, the launch must give them.
    pub cluster_dims: Option<Vec<Expr>>,
    /// From `__align__`, `alignas` and `__attribute__((aligned))`; the largest holds.
    pub alignments: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub specifiers: Specifiers,
    /// Its last segment is empty for an unnamed bit-field, and for the member that an anonymous
    /// struct or union declares.
    pub name: Path,
    pub ty: Type,
    pub bits: Option<Expr>,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug)]
pub enum Initializer {
    /// `= value`. Both `= {a, b}` and `{a, b}` give an [`super::ExprKind::List`].
    Value(Expr),
    /// `(a, b)`
    Arguments(Vec<Expr>),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub specifiers: Specifiers,
    pub kind: FunctionKind,
    /// Qualified outside its class, and with arguments if it is a specialisation.
    pub name: Path,
    pub signature: Signature,
    /// `None` for a prototype, and with `= default` or `= delete`.
    pub body: Option<Body>,
    pub is_defaulted: bool,
    pub is_deleted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Ordinary,
    Constructor,
    Destructor,
    /// `operator T()`, with `T` as the result.
    Conversion,
    /// The statements that stood outside any function, whose names may be undeclared. Device code
    /// becomes `__global__ void pasted()`, and host code a function named `pasted host`.
    Pasted,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub span: Span,
    pub name: Option<Name>,
    /// As written: arrays have not decayed. A pack is a [`super::TypeKind::Expansion`].
    pub ty: Type,
    pub default: Option<Expr>,
}

/// Tokens that [`crate::Tree::body`] parses when they are first needed.
#[derive(Clone, Debug)]
pub struct Body {
    pub span: Span,
    pub(crate) tokens: Range<usize>,
    /// The parameters of the function and of the templates around it.
    pub(crate) scope: Vec<crate::names::Binding>,
    pub(crate) parsed: OnceCell<Definition>,
}

#[derive(Clone, Debug, Default)]
pub struct Definition {
    /// A constructor's `: member(value), Base{a, b}`.
    pub initializers: Vec<(Path, Initializer)>,
    pub block: Block,
}

/// A struct, class or union.
#[derive(Clone, Debug)]
pub struct Record {
    pub span: Span,
    pub is_union: bool,
    /// With arguments if it is a specialisation.
    pub name: Option<Path>,
    pub alignments: Vec<Expr>,
    /// Those of the `typedef` that names it, which do not pad it.
    pub alias_alignments: Vec<Expr>,
    /// The most alignment that a field gets, from `packed` or `#pragma pack`.
    pub packing: Option<u32>,
    /// Some field is `private` or `protected`.
    pub hides_fields: bool,
    pub bases: Vec<Type>,
    /// `None` for `struct S;`.
    pub members: Option<Vec<Decl>>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub span: Span,
    pub name: Option<Name>,
    pub is_scoped: bool,
    /// It takes the narrowest integer that holds its values.
    pub is_packed: bool,
    pub underlying: Option<Type>,
    pub enumerators: Vec<Enumerator>,
}

#[derive(Clone, Debug)]
pub struct Enumerator {
    pub span: Span,
    pub name: Name,
    pub value: Option<Expr>,
}
