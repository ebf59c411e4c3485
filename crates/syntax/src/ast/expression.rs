use alloc::{boxed::Box, rc::Rc, vec::Vec};

use warplens_source::Span;

use super::{Block, Name, Path, Primitive, Segment, Signature, TemplateParameter, Type};

/// Parentheses leave no node. They lie inside the span of the enclosing expression only.
#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
    pub is_parenthesised: bool,
}

impl Expr {
    pub fn new(span: Span, kind: ExprKind) -> Self {
        Self { span, kind, is_parenthesised: false }
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// With the type that C gives it where `long` has 64 bits. Characters too, as `Char`.
    Integer(u64, Primitive),
    /// `Float` or `Double`. A `Float` was rounded to `f32` straight from its digits.
    Float(f64, Primitive),
    Bool(bool),
    /// Unescaped, with adjacent literals joined.
    String(Vec<u8>),
    Nullptr,
    This,
    Name(Path),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `a = b`, or `a op= b`.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// `T(x)` is a call too when `T` is a name: look it up to tell.
    Call(Box<Expr>, Vec<Expr>),
    Member {
        object: Box<Expr>,
        arrow: bool,
        member: Segment,
    },
    Cast(CastKind, Box<Type>, Box<Expr>),
    /// `float(x)`, `typename T::U(x)` and `decltype(y)(x)`; braced, `T{x}` and `(T){x}`.
    Construct {
        ty: Box<Type>,
        arguments: Vec<Expr>,
        braced: bool,
    },
    /// `{a, b}`
    List(Vec<Expr>),
    /// `.field = value` in a list.
    Designated(Name, Box<Expr>),
    /// `sizeof(name)` lands here if the name is not known as a type: look it up to tell.
    SizeOfValue(Box<Expr>),
    SizeOfType(Box<Type>),
    /// `sizeof...(pack)`
    SizeOfPack(Name),
    AlignOf(Box<Type>),
    /// `x...`
    Expansion(Box<Expr>),
    /// `(left op ... op right)`, where one side may be missing.
    Fold {
        op: BinaryOp,
        left: Option<Box<Expr>>,
        right: Option<Box<Expr>>,
    },
    Lambda(Rc<Lambda>),
    Launch(Box<Launch>),
    /// `({ statements; value; })`
    Statements(Box<Block>),
    /// `new T` or `new T[count]`, with its initialiser. In `new T[count][4]` the type is `T[4]`.
    New(Box<Type>, Option<Box<Expr>>, Option<Box<super::Initializer>>),
    /// `new (address) T`, with its initialiser.
    NewAt(Box<Expr>, Box<Type>, Option<Box<super::Initializer>>),
    /// `delete pointer` or `delete[] pointer`
    Delete(Box<Expr>),
    /// Well-formed, but only its name is kept: `throw`, `typeid` and the like.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
    Dereference,
    AddressOf,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Comma,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        const SYMBOLS: [&str; 19] = [
            "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=",
            "&&", "||", ",",
        ];
        SYMBOLS[self as usize]
    }

    /// Whether it is a comparison or a logical operator.
    pub fn gives_truth(self) -> bool {
        (Self::Less as u8..=Self::Or as u8).contains(&(self as u8))
    }

    /// Its result on 64-bit integers, or `None` for a division by zero.
    pub fn apply(self, a: i64, b: i64, is_unsigned: bool) -> Option<i64> {
        let order = if is_unsigned { (a as u64).cmp(&(b as u64)) } else { a.cmp(&b) };
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder if b == 0 => return None,
            Self::Divide if is_unsigned => (a as u64 / b as u64) as i64,
            Self::Divide => a.wrapping_div(b),
            Self::Remainder if is_unsigned => (a as u64 % b as u64) as i64,
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight if is_unsigned => (a as u64).wrapping_shr(b as u32) as i64,
            Self::ShiftRight => a.wrapping_shr(b as u32),
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::Less => order.is_lt().into(),
            Self::LessEqual => order.is_le().into(),
            Self::Greater => order.is_gt().into(),
            Self::GreaterEqual => order.is_ge().into(),
            Self::Equal => order.is_eq().into(),
            Self::NotEqual => order.is_ne().into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::Or => (a != 0 || b != 0).into(),
            Self::Comma => b,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastKind {
    /// `(T)x`
    C,
    Static,
    Reinterpret,
    Const,
    Dynamic,
    /// `object.Base::member` is the member of such a cast of the object.
    Base,
}

#[derive(Clone, Debug)]
pub struct Lambda {
    pub span: Span,
    /// `[&]` or `[=]`.
    pub default_capture: Option<CaptureMode>,
    pub captures: Vec<Capture>,
    pub template: Vec<TemplateParameter>,
    /// The result is `Auto` unless it is stated.
    pub signature: Signature,
    pub is_mutable: bool,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureMode {
    Value,
    Reference,
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub span: Span,
    /// May be `this`, which is by `Reference` unless written `*this`.
    pub name: Name,
    pub mode: CaptureMode,
    pub value: Option<Expr>,
}

/// `kernel<<<grid, block, shared, stream>>>(arguments)`
#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: Expr,
    pub configuration: Vec<Expr>,
    pub arguments: Vec<Expr>,
}
