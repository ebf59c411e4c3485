//! Declarations, wherever they stand.

use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::cell::OnceCell;

use super::{
    DeclarationContext, Parser,
    declarator::Declarator,
    path::single,
    specifiers::{Attributes, Head},
};
use crate::{
    Result,
    ast::*,
    limits,
    names::Meaning,
    token::{Kind, Symbol as S},
};

impl Parser<'_> {
    /// The declarations of a namespace or a class, up to its closing brace.
    fn members(&mut self, context: DeclarationContext, out: &mut Vec<Decl>) -> Result<()> {
        self.members_with_access(context, false, out).map(drop)
    }

    /// Says whether a field is other than `public`, as the first members are if `is_hidden`.
    pub(super) fn members_with_access(
        &mut self,
        context: DeclarationContext,
        mut is_hidden: bool,
        out: &mut Vec<Decl>,
    ) -> Result<bool> {
        let open = self.position;
        self.expect(S::OPEN_BRACE)?;
        let close = self.stream.partner(open).filter(|&close| close < self.end);
        if close.is_none() && context != DeclarationContext::File {
            return Err(self.unclosed(open));
        }
        let outer = self.end;
        self.end = close.unwrap_or(outer);
        let mut hides_fields = false;
        while !self.at_end() {
            if self.symbol().within(S::PUBLIC, S::PRIVATE) && self.peek(1) == S::COLON {
                is_hidden = !self.at(S::PUBLIC);
                self.position += 2;
            } else {
                let count = out.len();
                self.declaration_or_error(context, out);
                if is_hidden {
                    out[count..].iter_mut().for_each(Decl::make_private);
                }
                hides_fields |= is_hidden && out[count..].iter().any(|it| it.field().is_some());
            }
        }
        self.end = outer;
        self.advance();
        Ok(hides_fields)
    }

    pub(super) fn declaration_or_error(
        &mut self,
        context: DeclarationContext,
        out: &mut Vec<Decl>,
    ) {
        let (start, count, mark) = (self.position, out.len(), self.locals.mark());
        let result = self.nested(|parser| parser.declaration(context, out));
        self.locals.restore(mark);
        if let Err(error) = result {
            out.truncate(count);
            out.push(self.failed_declaration(start, error));
        }
    }

    pub(super) fn declaration(
        &mut self,
        context: DeclarationContext,
        out: &mut Vec<Decl>,
    ) -> Result<()> {
        let (start, count) = (self.position, out.len());
        if self.peek(1) == S::NAMESPACE && self.eat(S::INLINE) {
            self.advance();
            self.optional_identifier();
            return self.members(context, out);
        }
        if self.peek(1) == S::TEMPLATE {
            self.eat(S::EXTERN);
        }
        let mut template: Option<Vec<_>> = None;
        while self.eat(S::TEMPLATE) {
            if !self.at(S::LESS) {
                return self.instantiation(start, out);
            }
            template.get_or_insert_default().extend(self.template_parameters()?);
        }
        match self.symbol() {
            S::SEMICOLON => self.skip(),
            S::NAMESPACE => self.namespace(out)?,
            S::EXTERN
                if self.token_at(self.position + 1).kind == Kind::String
                    && self.peek(2) == S::OPEN_BRACE =>
            {
                self.position += 2;
                self.members(DeclarationContext::File, out)?;
            }
            S::USING | S::STATIC_ASSERT => {
                let kind = if self.advance().symbol == S::USING {
                    self.using(context, template.is_some())?
                } else {
                    self.static_assertion()?
                };
                self.expect(S::SEMICOLON)?;
                out.push(self.decl(start, kind));
            }
            _ => {
                if !self.declarators(start, context, template.is_some(), out)? {
                    self.expect(S::SEMICOLON)?;
                }
            }
        }
        if let Some(first) = out.get_mut(count).filter(|_| template.is_some()) {
            first.template = template;
        }
        Ok(())
    }

    pub(super) fn decl(&self, start: usize, kind: DeclKind) -> Decl {
        let (position, end) = (self.order(start), self.order(self.position));
        Decl { span: self.span_from(start), position, end, template: None, kind }
    }

    fn instantiation(&mut self, start: usize, out: &mut Vec<Decl>) -> Result<()> {
        let base = self
            .head(DeclarationContext::Parameter, false)?
            .ty
            .ok_or_else(|| self.expected("a type"))?;
        let name = match base.kind {
            TypeKind::Named(class) if self.at(S::SEMICOLON) => Some(class),
            _ => {
                self.declarator(
                    base,
                    Some(DeclarationContext::Parameter),
                    &mut Attributes::default(),
                )?
                .name
            }
        };
        self.expect(S::SEMICOLON)?;
        out.extend(name.map(|name| self.decl(start, DeclKind::Instantiation(name))));
        Ok(())
    }

    fn namespace(&mut self, out: &mut Vec<Decl>) -> Result<()> {
        let start = self.position;
        self.advance();
        if self.at(S::OPEN_BRACE) {
            return self.members(DeclarationContext::File, out);
        }
        let name = self.identifier()?;
        let name = self.name(name);
        let mut members = Vec::new();
        let kind = if self.eat(S::ASSIGN) {
            let target = self.path(true)?;
            self.expect(S::SEMICOLON)?;
            DeclKind::NamespaceAlias(name, target)
        } else {
            if self.at(S::SCOPE) {
                self.nested(|parser| parser.namespace(&mut members))?;
            } else {
                self.members(DeclarationContext::File, &mut members)?;
            }
            DeclKind::Namespace(name, members)
        };
        out.push(self.decl(start, kind));
        Ok(())
    }

    fn using(&mut self, context: DeclarationContext, is_template: bool) -> Result<DeclKind> {
        if self.eat(S::NAMESPACE) {
            return self.path(true).map(DeclKind::UsingNamespace);
        }
        if self.peek(1) != S::ASSIGN {
            self.eat(S::TYPENAME);
            return self.path(true).map(DeclKind::Using);
        }
        let name = self.identifier()?;
        self.advance();
        let ty = self.type_name()?;
        self.declare(name, Meaning::TYPE.templated(is_template), context);
        Ok(DeclKind::Alias(self.name(name), ty))
    }

    fn static_assertion(&mut self) -> Result<DeclKind> {
        self.expect(S::OPEN_PAREN)?;
        let condition = self.assignment()?;
        let message = if self.eat(S::COMMA) { Some(self.string()?) } else { None };
        self.expect(S::CLOSE_PAREN)?;
        Ok(DeclKind::StaticAssert(condition, message))
    }

    /// A type and all that is declared with it. Says whether it ended with a function's body.
    pub(super) fn declarators(
        &mut self,
        start: usize,
        context: DeclarationContext,
        is_template: bool,
        out: &mut Vec<Decl>,
    ) -> Result<bool> {
        let mut head = self.head(context, is_template)?;
        let declared = head.declared.take();
        let is_anonymous =
            matches!(&declared, Some(DeclKind::Record(record)) if record.name.is_none());
        let declares_type = declared.is_some() || head.specifiers.is_friend;
        out.extend(declared.map(|kind| self.decl(start, kind)));
        let Some(base) = head.ty.take() else {
            let kind = self.typeless_function(head.specifiers)?;
            return Ok(self.push_declared(start, kind, out));
        };
        if self.at(S::SEMICOLON) && declares_type {
            if is_anonymous && !head.is_typedef {
                let name = single(self.name(S::EMPTY), base.span);
                let variable = Variable {
                    specifiers: head.specifiers,
                    name,
                    ty: base,
                    bits: None,
                    initializer: None,
                };
                out.push(self.decl(start, DeclKind::Variable(Box::new(variable))));
            }
            return Ok(false);
        }
        let base_tokens = self.position - start;
        for copies in 0.. {
            // Each declarator gets a copy of the type, and that must stay linear in the text.
            let is_shared = matches!(base.kind, TypeKind::Record(_) | TypeKind::Enum(_))
                && head.specifiers.alignments.is_empty();
            if !is_shared && base_tokens.min(copies) > limits::LONG_DECLARATION {
                let (span, most) = (self.token().span, limits::LONG_DECLARATION);
                return Err(
                    limits::exceeded(span, "declaration", most, "names for one long type").into()
                );
            }
            let kind = self
                .nested(|parser| parser.declared(&mut head, base.clone(), context, is_template))?;
            if self.push_declared(start, kind, out) {
                return Ok(true);
            }
            if !self.eat(S::COMMA) {
                break;
            }
        }
        Ok(false)
    }

    /// Says whether it has a body.
    fn push_declared(&self, start: usize, kind: DeclKind, out: &mut Vec<Decl>) -> bool {
        let has_body = matches!(&kind, DeclKind::Function(function) if function.body.is_some());
        out.push(self.decl(start, kind));
        has_body
    }

    fn declared(
        &mut self,
        head: &mut Head,
        base: Type,
        context: DeclarationContext,
        is_template: bool,
    ) -> Result<DeclKind> {
        let mark = self.locals.mark();
        let is_auto = matches!(base.kind, TypeKind::Auto);
        let base = self.pointers(base)?;
        if is_auto && self.eat(S::OPEN_BRACKET) {
            return self.bindings(base, context);
        }
        // As in `float* __device__ f()`.
        while self.specifier(head) {}
        let mut attributes = Attributes::default();
        let Declarator { name, ty, .. } = self.declarator(base, Some(context), &mut attributes)?;
        let mut specifiers = head.specifiers.clone();
        specifiers.alignments.append(&mut attributes.alignments);
        specifiers.is_packed |= attributes.is_packed;
        specifiers.launch_bounds.append(&mut attributes.launch_bounds);
        specifiers.cluster_dims = specifiers.cluster_dims.or(attributes.cluster_dims);
        let name = match name {
            Some(name) => name,
            None if self.at(S::COLON) => single(self.name(S::EMPTY), ty.span),
            None => return Err(self.expected("a name")),
        };
        let ty = match ty.kind {
            TypeKind::Function(signature) if !head.is_typedef => {
                self.declare_path(
                    Some(&name),
                    Meaning::FUNCTION.templated(is_template),
                    DeclarationContext::File,
                );
                let function = self.function(specifiers, FunctionKind::Ordinary, name, *signature);
                self.locals.restore(mark);
                return function;
            }
            _ => ty,
        };
        self.locals.restore(mark);
        if head.is_typedef {
            if let Some(alignment) = specifiers.alignments.first()
                && !matches!(ty.kind, TypeKind::Record(_))
            {
                let message = "an alignment on a typedef is not supported";
                let error = warplens_source::Diagnostic::new(alignment.span, message);
                return Err(error.with_hint("put it on the struct or on the variable").into());
            }
            self.declare_path(Some(&name), Meaning::TYPE, context);
            return Ok(DeclKind::Alias(name.last().name.clone(), ty));
        }
        self.declare_path(
            Some(&name),
            if is_template { Meaning::TEMPLATE } else { Meaning::VALUE },
            context,
        );
        let has_bits = matches!(context, DeclarationContext::Class(_)) && self.eat(S::COLON);
        let bits = if has_bits { Some(self.conditional()?) } else { None };
        let is_list = matches!(ty.kind, TypeKind::Auto)
            && self.at(S::ASSIGN)
            && self.peek(1) == S::OPEN_BRACE;
        let mut initializer = self.initializer()?;
        if let (true, Some(Initializer::Value(list))) = (is_list, &mut initializer) {
            list.kind = ExprKind::Unsupported("std::initializer_list");
        }
        Ok(DeclKind::Variable(Box::new(Variable { specifiers, name, ty, bits, initializer })))
    }

    pub(super) fn initializer(&mut self) -> Result<Option<Initializer>> {
        Ok(if self.eat(S::ASSIGN) || self.at(S::OPEN_BRACE) {
            Some(Initializer::Value(self.assignment()?))
        } else if self.at(S::OPEN_PAREN) {
            Some(Initializer::Arguments(self.arguments()?))
        } else {
            None
        })
    }

    fn bindings(&mut self, ty: Type, context: DeclarationContext) -> Result<DeclKind> {
        let mut names = Vec::new();
        self.separated(S::CLOSE_BRACKET, &mut |parser| {
            let name = parser.identifier()?;
            parser.declare(name, Meaning::VALUE, context);
            names.push(parser.name(name));
            Ok(())
        })?;
        let value = if self.eat(S::ASSIGN) { Some(self.assignment()?) } else { None };
        Ok(DeclKind::Bindings { ty, names, value })
    }

    fn typeless_function(&mut self, specifiers: Specifiers) -> Result<DeclKind> {
        let start = self.position;
        let name = self.path(true)?;
        let (kind, result) = match &*name.last().name {
            "operator" => {
                let base = self.base_type()?;
                (FunctionKind::Conversion, self.pointers(base)?)
            }
            name if name.starts_with('~') => (FunctionKind::Destructor, self.void(start)),
            _ => (FunctionKind::Constructor, self.void(start)),
        };
        let signature = self.signature(result)?;
        self.function(specifiers, kind, name, signature)
    }

    fn function(
        &mut self,
        specifiers: Specifiers,
        kind: FunctionKind,
        name: Path,
        signature: Signature,
    ) -> Result<DeclKind> {
        let stand_in = self.eat(S::ASSIGN).then(|| self.advance().symbol);
        let mut is_defaulted = stand_in == Some(S::DEFAULT);
        let start = self.position;
        if self.eat(S::COLON) {
            // A brace after a name is an initialiser's; the body's comes after a bracket.
            let mut previous = S::COLON;
            while !(self.at_end() || self.at(S::SEMICOLON)) {
                let follows_item = matches!(previous, S::OPEN_PAREN | S::OPEN_BRACE | S::ELLIPSIS);
                if follows_item && self.at(S::OPEN_BRACE) {
                    break;
                }
                previous = self.symbol();
                self.skip();
            }
        }
        let mut body = None;
        if is_defaulted && name.segments.len() > 1 && signature.parameters.is_empty() {
            // Outside its class, it is the same as an empty body.
            let parsed = OnceCell::from(Definition::default());
            body = Some(Body { span: name.span, tokens: start..start, scope: Vec::new(), parsed });
            is_defaulted = false;
        } else if self.at(S::OPEN_BRACE) {
            if self.stream.partner(self.position).is_some() {
                self.skip();
            } else if specifiers.global || specifiers.device {
                return Err(self.unclosed(self.position));
            } else {
                self.skip_unclosed();
            }
            let (span, scope) = (self.span_from(start), self.locals.snapshot());
            body =
                Some(Body { span, tokens: start..self.position, scope, parsed: OnceCell::new() });
        }
        Ok(DeclKind::Function(Rc::new(Function {
            specifiers,
            kind,
            name,
            signature,
            body,
            is_defaulted,
            is_deleted: stand_in == Some(S::DELETE),
        })))
    }
}
