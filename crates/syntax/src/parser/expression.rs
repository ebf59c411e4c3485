//! Expressions, by precedence climbing.

use alloc::{boxed::Box, vec, vec::Vec};

use super::{Parser, path::plain};
use crate::{
    Result,
    ast::{BinaryOp, CastKind, Expr, ExprKind, Initializer, Launch, Path, Type, TypeKind, UnaryOp},
    token::{Kind, Symbol as S},
};

const COMMA: u8 = 1;
const ASSIGNMENT: u8 = 2;
const CONDITIONAL: u8 = 3;

/// Each operator with how tightly it binds, in the order of their symbols.
const BINARY: [(BinaryOp, u8); 19] = [
    (BinaryOp::Add, 12),
    (BinaryOp::Subtract, 12),
    (BinaryOp::Multiply, 13),
    (BinaryOp::Divide, 13),
    (BinaryOp::Remainder, 13),
    (BinaryOp::ShiftLeft, 11),
    (BinaryOp::ShiftRight, 11),
    (BinaryOp::BitAnd, 8),
    (BinaryOp::BitOr, 6),
    (BinaryOp::BitXor, 7),
    (BinaryOp::Less, 10),
    (BinaryOp::LessEqual, 10),
    (BinaryOp::Greater, 10),
    (BinaryOp::GreaterEqual, 10),
    (BinaryOp::Equal, 9),
    (BinaryOp::NotEqual, 9),
    (BinaryOp::And, 5),
    (BinaryOp::Or, 4),
    (BinaryOp::Comma, COMMA),
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.operand(COMMA).map(|expr| *expr)
    }

    /// An expression with no comma, or a braced list.
    pub(super) fn assignment(&mut self) -> Result<Expr> {
        self.operand(ASSIGNMENT).map(|expr| *expr)
    }

    /// An expression with no assignment either, as a bit-field's width is.
    pub(super) fn conditional(&mut self) -> Result<Expr> {
        self.operand(CONDITIONAL).map(|expr| *expr)
    }

    pub(super) fn argument(&mut self) -> Result<Expr> {
        let start = self.position;
        let mut value = self.operand(ASSIGNMENT)?;
        if self.eat(S::ELLIPSIS) {
            value = self.node(start, ExprKind::Expansion(value));
        }
        Ok(*value)
    }

    /// An expression and the bracket that closes it.
    pub(super) fn enclosed(&mut self, close: S) -> Result<Box<Expr>> {
        let outer = core::mem::replace(&mut self.in_angles, false);
        let mut inner = self.operand(COMMA)?;
        if close == S::CLOSE_PAREN && !self.at(close) && self.peek(1) == S::ELLIPSIS {
            inner = self.fold(Some(inner))?;
        }
        self.in_angles = outer;
        self.expect(close).map(|()| inner)
    }

    fn node(&self, start: usize, kind: ExprKind) -> Box<Expr> {
        Box::new(Expr::new(self.span_from(start), kind))
    }

    fn operand(&mut self, weakest: u8) -> Result<Box<Expr>> {
        self.nested(|parser| parser.binary(weakest))
    }

    /// The binary operator that comes next, its strength, and its number of tokens.
    fn binary_operator(&self) -> Option<(BinaryOp, u8, usize)> {
        let (mut symbol, mut length) = (self.symbol(), 1);
        if symbol == S::GREATER {
            let next = self.token_at(self.position + 1);
            if self.in_angles || next.symbol == S::GREATER && self.peek(2) == S::GREATER {
                return None;
            }
            if next.symbol == S::GREATER && !next.follows_space {
                (symbol, length) = (S::SHIFT_RIGHT, 2);
            }
        }
        let &(op, strength) = BINARY.get(symbol.0.wrapping_sub(S::PLUS.0) as usize)?;
        Some((op, strength, length))
    }

    fn binary(&mut self, weakest: u8) -> Result<Box<Expr>> {
        let start = self.position;
        let mut left = self.unary()?;
        loop {
            let operator = self.token();
            let kind = if let Some((op, strength, length)) = self.binary_operator() {
                if strength < weakest || self.peek(length) == S::ELLIPSIS {
                    return Ok(left);
                }
                self.position += length;
                ExprKind::Binary(op, left, self.operand(strength + 1)?)
            } else if weakest <= ASSIGNMENT && operator.symbol.within(S::PLUS_ASSIGN, S::ASSIGN) {
                self.advance();
                let op = BINARY[(operator.symbol.0 - S::PLUS_ASSIGN.0) as usize].0;
                let op = (operator.symbol != S::ASSIGN).then_some(op);
                ExprKind::Assign(op, left, self.operand(ASSIGNMENT)?)
            } else if weakest <= CONDITIONAL && self.eat(S::QUESTION) {
                ExprKind::Conditional(left, self.enclosed(S::COLON)?, self.operand(ASSIGNMENT)?)
            } else {
                return Ok(left);
            };
            self.grow()?;
            left = self.node(start, kind);
            // Where only the operator is a macro's own, the expression is still the macro's.
            left.span = left.span.to(operator.span);
        }
    }

    /// The rest of a fold, from the operator before the dots, or from the dots if they come first.
    fn fold(&mut self, left: Option<Box<Expr>>) -> Result<Box<Expr>> {
        let start = self.position;
        self.eat(S::ELLIPSIS);
        let (op, _, length) = self.binary_operator().ok_or_else(|| self.expected("an operator"))?;
        self.position += length;
        if left.is_some() {
            self.expect(S::ELLIPSIS)?;
            self.position += self.binary_operator().map_or(0, |(.., length)| length);
        }
        let right = if self.at(S::CLOSE_PAREN) && left.is_some() {
            None
        } else {
            Some(self.nested(Self::unary)?)
        };
        self.grow()?;
        Ok(self.node(start, ExprKind::Fold { op, left, right }))
    }

    fn unary(&mut self) -> Result<Box<Expr>> {
        let start = self.position;
        let op = match self.symbol() {
            S::PLUS => UnaryOp::Plus,
            S::MINUS => UnaryOp::Negate,
            S::BANG => UnaryOp::Not,
            S::TILDE => UnaryOp::Complement,
            S::STAR => UnaryOp::Dereference,
            S::AMPERSAND => UnaryOp::AddressOf,
            S::INCREMENT => UnaryOp::PreIncrement,
            S::DECREMENT => UnaryOp::PreDecrement,
            S::SIZEOF | S::ALIGNOF | S::NEW | S::DELETE | S::THROW => {
                return self.keyword_operator();
            }
            S::OPEN_PAREN if self.at_parenthesised_type() => return self.cast(),
            _ => {
                let primary = self.primary()?;
                return self.postfix(start, primary);
            }
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        Ok(self.node(start, ExprKind::Unary(op, operand)))
    }

    fn parenthesised_type(&mut self) -> Result<Box<Type>> {
        self.expect(S::OPEN_PAREN)?;
        let ty = self.type_name()?;
        self.expect(S::CLOSE_PAREN).map(|()| Box::new(ty))
    }

    fn cast(&mut self) -> Result<Box<Expr>> {
        let start = self.position;
        let ty = self.parenthesised_type()?;
        if self.at(S::OPEN_BRACE) {
            let literal = self.construct(ty)?;
            return self.postfix(start, self.node(start, literal));
        }
        let operand = self.nested(Self::unary)?;
        Ok(self.node(start, ExprKind::Cast(CastKind::C, ty, operand)))
    }

    fn keyword_operator(&mut self) -> Result<Box<Expr>> {
        let start = self.position;
        let kind = match self.advance().symbol {
            S::SIZEOF if self.eat(S::ELLIPSIS) => {
                self.expect(S::OPEN_PAREN)?;
                let pack = self.identifier()?;
                self.expect(S::CLOSE_PAREN)?;
                ExprKind::SizeOfPack(self.name(pack))
            }
            S::SIZEOF if self.at_parenthesised_type() => {
                ExprKind::SizeOfType(self.parenthesised_type()?)
            }
            S::SIZEOF => ExprKind::SizeOfValue(self.nested(Self::unary)?),
            S::ALIGNOF if self.scan_type(self.position + 1).is_some() => {
                ExprKind::AlignOf(self.parenthesised_type()?)
            }
            S::ALIGNOF => {
                let operand = self.nested(Self::unary)?;
                ExprKind::AlignOf(Box::new(plain(operand.span, TypeKind::Decltype(operand))))
            }
            S::NEW => self.allocation()?,
            S::DELETE => {
                if self.at(S::OPEN_BRACKET) {
                    self.skip();
                }
                ExprKind::Delete(self.nested(Self::unary)?)
            }
            _ => {
                if !self.at(S::SEMICOLON) {
                    self.operand(ASSIGNMENT)?;
                }
                ExprKind::Unsupported("throw")
            }
        };
        Ok(self.node(start, kind))
    }

    fn allocation(&mut self) -> Result<ExprKind> {
        let mut placement = if self.at(S::OPEN_PAREN) { self.arguments()? } else { Vec::new() };
        let is_address = |it: &Expr| match &it.kind {
            ExprKind::Name(path) => &*path.last().name != "nothrow",
            _ => true,
        };
        let address = placement.pop().filter(|it| placement.is_empty() && is_address(it));
        let base = self.base_type()?;
        let element = self.pointers(base)?;
        let count =
            if self.eat(S::OPEN_BRACKET) { Some(self.enclosed(S::CLOSE_BRACKET)?) } else { None };
        let mut extents = Vec::new();
        while self.eat(S::OPEN_BRACKET) {
            self.grow()?;
            extents.push(self.enclosed(S::CLOSE_BRACKET)?);
        }
        let ty = extents.into_iter().rev().fold(element, |element, extent| {
            plain(element.span, TypeKind::Array(Box::new(element), Some(extent)))
        });
        let initializer = if self.at(S::OPEN_PAREN) {
            Some(Initializer::Arguments(self.arguments()?))
        } else if self.at(S::OPEN_BRACE) {
            Some(Initializer::Value(*self.nested(Self::primary)?))
        } else {
            None
        };
        let (ty, initializer) = (Box::new(ty), initializer.map(Box::new));
        Ok(match address {
            Some(address) if count.is_none() => ExprKind::NewAt(Box::new(address), ty, initializer),
            _ => ExprKind::New(ty, count, initializer),
        })
    }

    fn member(&mut self, mut object: Box<Expr>, arrow: bool) -> Result<ExprKind> {
        let start = self.position;
        let mut segments = alloc::vec![self.segment(false, true)?];
        while self.eat(S::SCOPE) {
            segments.push(self.segment(false, true)?);
        }
        let member = segments.remove(segments.len() - 1);
        if segments.is_empty() {
            return Ok(ExprKind::Member { object, arrow, member });
        }
        let (whole, span) = (object.span, self.span_from(start));
        if arrow {
            object = Box::new(Expr::new(whole, ExprKind::Unary(UnaryOp::Dereference, object)));
            self.grow()?;
        }
        let base = Path { span, position: self.order(start), global: false, segments };
        let cast =
            ExprKind::Cast(CastKind::Base, Box::new(plain(span, TypeKind::Named(base))), object);
        self.grow()?;
        Ok(ExprKind::Member { object: Box::new(Expr::new(whole, cast)), arrow: false, member })
    }

    fn postfix(&mut self, start: usize, mut left: Box<Expr>) -> Result<Box<Expr>> {
        loop {
            let kind = match self.symbol() {
                S::OPEN_BRACKET => {
                    self.advance();
                    ExprKind::Index(left, self.enclosed(S::CLOSE_BRACKET)?)
                }
                S::OPEN_PAREN => ExprKind::Call(left, self.arguments()?),
                S::DOT | S::ARROW => {
                    let arrow = self.advance().symbol == S::ARROW;
                    self.member(left, arrow)?
                }
                S::INCREMENT | S::DECREMENT => {
                    let adds = self.advance().symbol == S::INCREMENT;
                    ExprKind::Unary(
                        if adds { UnaryOp::PostIncrement } else { UnaryOp::PostDecrement },
                        left,
                    )
                }
                _ => match self.stream.launch_opener(self.position).filter(|_| !self.at_end()) {
                    Some(length) => self.launch(*left, length)?,
                    None => return Ok(left),
                },
            };
            self.grow()?;
            left = self.node(start, kind);
        }
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.expect(S::OPEN_PAREN)?;
        self.list(S::CLOSE_PAREN, Self::argument)
    }

    fn launch(&mut self, kernel: Expr, opener_length: usize) -> Result<ExprKind> {
        self.position += opener_length;
        let mut configuration = vec![self.assignment()?];
        while self.eat(S::COMMA) {
            configuration.push(self.assignment()?);
        }
        if !(0..3).all(|_| self.eat(S::GREATER)) {
            return Err(self.expected("`>>>`"));
        }
        // Posts often write `kernel<<<grid, block>>>(...)`.
        let mut arguments = Vec::new();
        if self.at(S::OPEN_PAREN) && self.peek(1) == S::ELLIPSIS {
            self.skip();
        } else {
            arguments = self.arguments()?;
        }
        Ok(ExprKind::Launch(Box::new(Launch { kernel, configuration, arguments })))
    }

    fn primary(&mut self) -> Result<Box<Expr>> {
        let start = self.position;
        if !self.eat(S::OPEN_PAREN) {
            let kind = self.atom()?;
            return Ok(self.node(start, kind));
        }
        let inner = match self.symbol() {
            S::ELLIPSIS => self.fold(None)?,
            S::OPEN_BRACE => {
                let block = self.nested(Self::block)?;
                self.node(start, ExprKind::Statements(Box::new(block)))
            }
            _ => {
                let mut inner = self.enclosed(S::CLOSE_PAREN)?;
                inner.is_parenthesised = true;
                return Ok(inner);
            }
        };
        self.expect(S::CLOSE_PAREN).map(|()| inner)
    }

    fn atom(&mut self) -> Result<ExprKind> {
        let token = self.token();
        let constant = match token.symbol {
            _ if token.kind == Kind::Number => return self.number(),
            _ if token.kind == Kind::Character => return self.character(),
            _ if token.kind == Kind::String => return Ok(self.string_literal()),
            _ if token.is_identifier() => return self.named(),
            S::SCOPE | S::OPERATOR => return self.named(),
            S::OPEN_BRACE => return self.braced().map(ExprKind::List),
            S::OPEN_BRACKET => return self.lambda(),
            symbol if symbol.within(S::STATIC_CAST, S::DYNAMIC_CAST) => return self.named_cast(),
            symbol if symbol.within(S::VOID, S::TYPENAME) => return self.conversion(),
            S::TRUE | S::FALSE => ExprKind::Bool(token.symbol == S::TRUE),
            S::NULLPTR => ExprKind::Nullptr,
            S::THIS => ExprKind::This,
            S::TYPEID | S::NOEXCEPT => {
                self.advance();
                ExprKind::Unsupported(if token.symbol == S::TYPEID { "typeid" } else { "noexcept" })
            }
            _ => return Err(self.expected("an expression")),
        };
        self.skip();
        Ok(constant)
    }

    fn named(&mut self) -> Result<ExprKind> {
        let path = self.path(false)?;
        if !self.at(S::OPEN_BRACE) || self.token().starts_line {
            return Ok(ExprKind::Name(path));
        }
        self.construct(Box::new(plain(path.span, TypeKind::Named(path))))
    }

    fn conversion(&mut self) -> Result<ExprKind> {
        let start = self.position;
        let ty = self.base_type()?;
        match self.symbol() {
            _ if self.symbol_at(start) == S::DECLTYPE
                && let TypeKind::Named(member) = ty.kind =>
            {
                Ok(ExprKind::Name(member))
            }
            S::OPEN_PAREN | S::OPEN_BRACE => self.construct(Box::new(ty)),
            _ => {
                self.position = start;
                Err(self.expected("an expression"))
            }
        }
    }

    fn construct(&mut self, ty: Box<Type>) -> Result<ExprKind> {
        let braced = self.at(S::OPEN_BRACE);
        let arguments = if braced { self.braced()? } else { self.arguments()? };
        Ok(ExprKind::Construct { ty, arguments, braced })
    }

    fn named_cast(&mut self) -> Result<ExprKind> {
        let kinds = [CastKind::Static, CastKind::Reinterpret, CastKind::Const, CastKind::Dynamic];
        let kind = kinds[(self.advance().symbol.0 - S::STATIC_CAST.0) as usize];
        self.expect(S::LESS)?;
        let ty = Box::new(self.type_name()?);
        self.expect(S::GREATER)?;
        self.expect(S::OPEN_PAREN)?;
        Ok(ExprKind::Cast(kind, ty, self.enclosed(S::CLOSE_PAREN)?))
    }

    fn braced(&mut self) -> Result<Vec<Expr>> {
        self.expect(S::OPEN_BRACE)?;
        self.list(S::CLOSE_BRACE, |parser| {
            let start = parser.position;
            if !parser.eat(S::DOT) {
                return parser.argument();
            }
            let field = parser.identifier()?;
            parser.eat(S::ASSIGN);
            let value = parser.operand(ASSIGNMENT)?;
            Ok(*parser.node(start, ExprKind::Designated(parser.name(field), value)))
        })
    }
}
