//! The words before a declarator: storage, attributes and the base type.

use alloc::{boxed::Box, format, vec, vec::Vec};

use super::{DeclarationContext, Parser, path::plain};
use crate::{
    Result,
    ast::*,
    names::Meaning,
    token::{Kind, Symbol as S},
};

#[derive(Default)]
pub(super) struct Head {
    pub specifiers: Specifiers,
    pub is_typedef: bool,
    /// `None` before a constructor, a destructor or a conversion.
    pub ty: Option<Type>,
    /// The class or the enumeration that it declares.
    pub declared: Option<DeclKind>,
}

#[derive(Default)]
pub(super) struct Attributes {
    pub alignments: Vec<Expr>,
    pub is_packed: bool,
    pub launch_bounds: Vec<Expr>,
    pub cluster_dims: Option<Vec<Expr>>,
}

/// How often each keyword from `void` to `unsigned` was seen.
#[derive(Default)]
struct Keywords([u8; 10]);

impl Keywords {
    fn count(&self, keyword: S) -> u8 {
        self.0[(keyword.0 - S::VOID.0) as usize]
    }

    fn any(&self) -> bool {
        self.0 != [0; 10]
    }

    fn primitive(&self) -> Option<Primitive> {
        use Primitive as P;
        let has = |keyword| self.count(keyword) > 0;
        let bases = [S::VOID, S::BOOL, S::CHAR, S::INT, S::FLOAT, S::DOUBLE];
        let bases: u32 = bases.iter().map(|&base| u32::from(self.count(base))).sum();
        let has_sign = has(S::SIGNED) || has(S::UNSIGNED);
        let integer = |signed, unsigned| if has(S::UNSIGNED) { unsigned } else { signed };
        let is_integer = bases == 0 || has(S::INT);
        Some(match (self.count(S::SHORT), self.count(S::LONG)) {
            _ if bases > 1 => return None,
            (0, 0) if is_integer => integer(P::Int, P::UnsignedInt),
            (1, 0) if is_integer => integer(P::Short, P::UnsignedShort),
            (0, 1) if is_integer => integer(P::Long, P::UnsignedLong),
            (0, 2) if is_integer => integer(P::LongLong, P::UnsignedLongLong),
            (0, 0) if has(S::CHAR) && has_sign => integer(P::SignedChar, P::UnsignedChar),
            _ if has_sign => return None,
            (0, 0) if has(S::CHAR) => P::Char,
            (0, 0) if has(S::VOID) => P::Void,
            (0, 0) if has(S::BOOL) => P::Bool,
            (0, 0) if has(S::FLOAT) => P::Float,
            (0, 0) => P::Double,
            (0, 1) if has(S::DOUBLE) => P::LongDouble,
            _ => return None,
        })
    }
}

impl Parser<'_> {
    /// A type with no declarator at all.
    pub(super) fn base_type(&mut self) -> Result<Type> {
        self.head(DeclarationContext::Parameter, false)?.ty.ok_or_else(|| self.expected("a type"))
    }

    pub(super) fn head(
        &mut self,
        context: DeclarationContext,
        is_template: bool,
    ) -> Result<Box<Head>> {
        let start = self.position;
        let mut head = Box::<Head>::default();
        let mut attributes = Attributes::default();
        let mut qualifiers = Qualifiers::default();
        let mut keywords = Keywords::default();
        let mut kind = None;
        let mut may_skip_macro =
            matches!(context, DeclarationContext::File | DeclarationContext::Class(_));
        loop {
            self.attributes(&mut attributes)?;
            let token = self.token();
            if self.qualifier(&mut qualifiers) || self.specifier(&mut head) {
                continue;
            }
            if kind.is_none() && token.symbol.within(S::VOID, S::UNSIGNED) {
                let count = &mut keywords.0[(self.advance().symbol.0 - S::VOID.0) as usize];
                *count = count.saturating_add(1);
                continue;
            }
            if kind.is_some() || keywords.any() || self.at_typeless_function(context) {
                break;
            }
            // A macro from a missing header, as in `EXPORT void f()`.
            if token.is_identifier()
                && self.meaning(token.symbol) == Meaning::UNKNOWN
                && self.peek(1).within(S::VOID, S::UNSIGNED)
                && core::mem::take(&mut may_skip_macro)
            {
                self.advance();
                continue;
            }
            kind = Some(match token.symbol {
                S::STRUCT | S::CLASS | S::UNION => self.nested(|parser| {
                    parser.record(&mut head, &mut attributes, context, is_template)
                })?,
                S::ENUM => self.nested(|parser| parser.enumeration(&mut head, context))?,
                S::AUTO | S::DECLTYPE | S::TYPENAME | S::SCOPE => self.named_type()?,
                _ if token.is_identifier() => self.named_type()?,
                _ => return Err(self.expected("a type")),
            });
        }
        let span = self.span_from(start);
        if keywords.any() {
            let invalid = || self.error(start, "these keywords do not make a type together");
            kind = Some(TypeKind::Primitive(keywords.primitive().ok_or_else(invalid)?));
        }
        head.specifiers.alignments = attributes.alignments;
        head.specifiers.is_packed = attributes.is_packed;
        head.specifiers.launch_bounds = attributes.launch_bounds;
        head.specifiers.cluster_dims = attributes.cluster_dims;
        head.ty = kind.map(|kind| Type { span, kind, qualifiers });
        Ok(head)
    }

    fn named_type(&mut self) -> Result<TypeKind> {
        self.eat(S::TYPENAME);
        let start = self.position;
        if self.eat(S::AUTO) {
            return Ok(TypeKind::Auto);
        }
        if !self.eat(S::DECLTYPE) {
            return self.path(true).map(TypeKind::Named);
        }
        if self.peek(1) == S::AUTO {
            self.skip();
            return Ok(TypeKind::DecltypeAuto);
        }
        self.expect(S::OPEN_PAREN)?;
        let operand = self.enclosed(S::CLOSE_PAREN)?;
        let ty = plain(self.span_from(start), TypeKind::Decltype(operand));
        if !self.at(S::SCOPE) {
            return Ok(ty.kind);
        }
        let mut path = self.path(false)?;
        let arguments = Some(vec![TemplateArgument::Type(ty)]);
        path.segments.insert(0, Segment { name: "__type".into(), arguments });
        self.grow()?;
        Ok(TypeKind::Named(Path { span: self.span_from(start), global: false, ..path }))
    }

    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) -> bool {
        *match self.symbol() {
            S::CONST => &mut qualifiers.is_const,
            S::VOLATILE => &mut qualifiers.is_volatile,
            S::RESTRICT => &mut qualifiers.is_restrict,
            _ => return false,
        } = true;
        self.advance();
        true
    }

    pub(super) fn specifier(&mut self, head: &mut Head) -> bool {
        let specifiers = &mut head.specifiers;
        let mut ignored = false;
        *match self.symbol() {
            S::EXTERN if self.token_at(self.position + 1).kind == Kind::String => {
                self.advance();
                &mut ignored
            }
            S::GLOBAL => &mut specifiers.global,
            S::DEVICE => &mut specifiers.device,
            S::HOST => &mut specifiers.host,
            S::SHARED => &mut specifiers.shared,
            S::CONSTANT => &mut specifiers.constant,
            S::MANAGED => &mut specifiers.managed,
            S::STATIC => &mut specifiers.is_static,
            S::EXTERN => &mut specifiers.is_extern,
            S::CONSTEXPR => &mut specifiers.is_constexpr,
            S::EXPLICIT => &mut specifiers.is_explicit,
            S::VIRTUAL => &mut specifiers.is_virtual,
            S::FRIEND => &mut specifiers.is_friend,
            S::TYPEDEF => &mut head.is_typedef,
            S::MUTABLE => &mut specifiers.is_mutable,
            S::NO_INLINE | S::INLINE => &mut ignored,
            _ => return false,
        } = true;
        self.advance();
        true
    }

    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Result<()> {
        loop {
            match self.symbol() {
                S::OPEN_BRACKET if self.at_attribute_list() => {
                    let end = self.after(self.position);
                    self.position += 2;
                    self.attribute_list(end, found)?;
                }
                S::LAUNCH_BOUNDS => {
                    self.advance();
                    self.expect(S::OPEN_PAREN)?;
                    found.launch_bounds = self.list(S::CLOSE_PAREN, Self::assignment)?;
                }
                S::CLUSTER_DIMS => {
                    self.advance();
                    self.expect(S::OPEN_PAREN)?;
                    found.cluster_dims = Some(self.list(S::CLOSE_PAREN, Self::assignment)?);
                }
                S::ALIGNAS => {
                    self.advance();
                    found.alignments.push(self.alignment()?);
                }
                S::ATTRIBUTE | S::DECLSPEC => self.vendor_attributes(found)?,
                _ => return Ok(()),
            }
        }
    }

    fn alignment(&mut self) -> Result<Expr> {
        let is_type = self.at_parenthesised_type();
        self.expect(S::OPEN_PAREN)?;
        if !is_type {
            return self.enclosed(S::CLOSE_PAREN).map(|expr| *expr);
        }
        let ty = self.type_name()?;
        self.expect(S::CLOSE_PAREN)?;
        Ok(Expr::new(ty.span, ExprKind::AlignOf(Box::new(ty))))
    }

    /// `__attribute__((...))` or `__declspec(...)`.
    fn vendor_attributes(&mut self, found: &mut Attributes) -> Result<()> {
        let end = self.after(self.position + 1);
        self.advance();
        while self.eat(S::OPEN_PAREN) {}
        self.attribute_list(end, found)
    }

    fn attribute_list(&mut self, end: usize, found: &mut Attributes) -> Result<()> {
        while self.position < end {
            let at = self.position;
            let name = self.name(self.symbol());
            self.skip();
            match name.trim_matches('_') {
                "aligned" | "align" if self.at(S::OPEN_PAREN) => {
                    found.alignments.push(self.alignment()?)
                }
                "aligned" => {
                    let kind = ExprKind::Integer(16, Primitive::Int);
                    found.alignments.push(Expr::new(self.span_from(at), kind));
                }
                "packed" => found.is_packed = true,
                "vector_size" | "ext_vector_type" | "mode" | "no_unique_address" | "cleanup" => {
                    return Err(self.error(at, &format!("the attribute `{name}` is not supported")));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn void(&self, start: usize) -> Type {
        plain(self.span_from(start), TypeKind::Primitive(Primitive::Void))
    }
}
