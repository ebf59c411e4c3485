//! Structs, classes and unions: their members and their layout.

use alloc::{format, string::String, vec::Vec};

use warplens_ir::Scalar;
use warplens_source::Span;
use warplens_syntax::ast::{self, Decl, DeclKind, FunctionKind, Initializer, TypeKind};

use super::{
    Category, Lowering, Operand, address_of,
    resolve::Layout,
    scope::{Entity, ScopeId, ScopeKind},
    template::Argument,
};
use crate::{
    error::{Result, fail, unsupported},
    types::{Bits, ClassId, Kind, Type},
};

/// What these are bound as. No identifier looks like them.
pub(super) const CONSTRUCTOR: &str = "the constructor";
pub(super) const DESTRUCTOR: &str = "the destructor";

pub(super) fn bound_name(function: &ast::Function) -> &str {
    match function.kind {
        FunctionKind::Constructor => CONSTRUCTOR,
        FunctionKind::Destructor => DESTRUCTOR,
        _ => &function.name.last().name,
    }
}

pub(super) struct Class<'a> {
    pub ty: Type,
    pub syntax: Option<&'a ast::Record>,
    pub scope: ScopeId,
    /// Functions that only the types of a call's arguments lead to.
    pub friends: ScopeId,
    /// The template and the arguments that it was made from.
    pub instance: Option<(u32, Vec<Argument>)>,
    /// The values of the parameters of the definition that was chosen for those arguments.
    pub bindings: Vec<Argument>,
    pub stage: Stage,
    /// Bases first.
    pub fields: Vec<Field<'a>>,
    pub is_union: bool,
    /// As a base it takes no room.
    is_empty: bool,
    /// Whether it or a part of it has code to run when it is made, copied, assigned or ended.
    pub constructs: bool,
    pub copies: bool,
    pub assigns: bool,
    pub destroys: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Named,
    Declaring,
    Declared,
    LayingOut,
    Complete(Layout),
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    /// Empty for a base and for an anonymous struct or union.
    pub name: &'a str,
    pub ty: Type,
    pub offset: u32,
    pub is_base: bool,
    pub default: Option<&'a Initializer>,
}

fn data_member(decl: &Decl) -> Option<&ast::Variable> {
    match &decl.kind {
        DeclKind::Variable(variable) if !variable.specifiers.is_static => Some(variable),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn class(&mut self, class: ClassId) -> &mut Class<'a> {
        &mut self.classes[class.0 as usize]
    }

    pub(super) fn new_class(&mut self, name: String, outer: ScopeId) -> ClassId {
        let id = ClassId(self.classes.len() as u32);
        let class = Class {
            ty: self.types.named(Kind::Class(id), name),
            syntax: None,
            scope: self.new_scope(outer, ScopeKind::Class(id)),
            friends: self.block_in(outer),
            instance: None,
            bindings: Vec::new(),
            stage: Stage::Named,
            fields: Vec::new(),
            is_union: false,
            is_empty: true,
            constructs: false,
            copies: false,
            assigns: false,
            destroys: false,
        };
        self.classes.push(class);
        id
    }

    /// The class that a definition in the present scope makes.
    pub(super) fn class_type(&mut self, record: &'a ast::Record) -> Type {
        let key = (address_of(record), self.scope, Vec::new());
        if let Some(&Entity::Type(ty)) = self.instances.get(&key) {
            return ty;
        }
        let name = record.name.as_ref().map_or("struct", |path| &path.last().name);
        let class = self.new_class(name.into(), self.scope);
        self.class(class).syntax = Some(record);
        let ty = self.class(class).ty;
        self.instances.insert(key, Entity::Type(ty));
        ty
    }

    /// The scope of a class, with its members declared.
    pub(super) fn members(&mut self, class: ClassId, span: Span) -> Result<ScopeId> {
        let scope = self.class(class).scope;
        if matches!(self.class(class).stage, Stage::Named) {
            self.class(class).stage = Stage::Declaring;
            let result = self
                .nested(span, |this| this.within(scope, |this| this.declare_members(class, span)));
            self.class(class).stage = if result.is_ok() { Stage::Declared } else { Stage::Named };
            result?;
        }
        Ok(scope)
    }

    fn declare_members(&mut self, class: ClassId, span: Span) -> Result<()> {
        self.choose_class_definition(class, span)?;
        let Class { ty, syntax, scope, .. } = *self.class(class);
        let Some((record, Some(members))) = syntax.map(|record| (record, &record.members)) else {
            return fail(span, format!("`{}` is declared but not defined", self.types.name(ty)));
        };
        self.charge(members.len());
        self.class(class).is_union = record.is_union;
        self.class(class).fields.clear();
        if let Some(path) = &record.name {
            self.bind(&path.last().name, Entity::Type(ty));
        }
        for base in &record.bases {
            for ty in self.expand_type(base)? {
                let Some(base_class) = self.types.class(ty) else {
                    return Err(self.mismatch(base.span, "a base must be a class", ty));
                };
                let inherited = self.members(base_class, base.span)?;
                self.scope_at(scope).imports.push(inherited);
                let base = Field { name: "", ty, offset: 0, is_base: true, default: None };
                self.class(class).fields.push(base);
            }
        }
        for member in members {
            match data_member(member) {
                Some(field) if field.name.last().name.is_empty() => {
                    let ty = self.resolve(&field.ty)?;
                    if let Some(anonymous) = self.types.class(ty) {
                        let inner = self.members(anonymous, member.span)?;
                        self.scope_at(scope).imports.push(inner);
                    }
                }
                Some(field) => self.bind(&field.name.last().name, Entity::Field(class)),
                None => self.declare(member),
            }
        }
        members.iter().try_for_each(|member| self.check_assertion(member))
    }

    pub(super) fn lay_out(&mut self, class: ClassId, span: Span) -> Result<Layout> {
        let scope = self.members(class, span)?;
        let stage = self.class(class).stage;
        match stage {
            Stage::Complete(layout) => return Ok(layout),
            Stage::LayingOut => return fail(span, "a struct cannot contain itself"),
            _ => self.class(class).stage = Stage::LayingOut,
        }
        let result = self.nested(span, |this| this.within(scope, |this| this.place_fields(class)));
        self.class(class).stage = result.as_ref().map_or(stage, |&layout| Stage::Complete(layout));
        result
    }

    fn place_fields(&mut self, class: ClassId) -> Result<Layout> {
        let Some(record) = self.class(class).syntax else {
            return Ok(Layout { size: 1, align: 1 });
        };
        let bases = self.class(class).fields.iter().filter(|field| field.is_base);
        let mut parts: Vec<_> = bases.map(|&base| (base, record.span, None)).collect();
        for member in record.members.iter().flatten() {
            if let Some(field) = data_member(member) {
                let (name, default) = (&*field.name.last().name, field.initializer.as_ref());
                let ty = self.resolve(&field.ty)?;
                parts.push((
                    Field { name, ty, offset: 0, is_base: false, default },
                    member.span,
                    Some(field),
                ));
            } else {
                self.note_special_member(class, member)?;
            }
        }

        let (mut bits, mut align, mut fields) = (0u64, 1, Vec::new());
        for (mut field, span, syntax) in parts {
            let start = if record.is_union { 0 } else { bits };
            let natural = self.layout(field.ty, span)?;
            let is_packed = syntax.is_some_and(|it| it.specifiers.is_packed);
            let packing = if is_packed { Some(1) } else { record.packing };
            if let Some(most) = packing.filter(|&most| most < natural.align) {
                field.ty = field.ty.packed(most.max(1));
            }
            let layout = self.layout(field.ty, span)?;
            let stated = syntax.map_or(&[][..], |it| &it.specifiers.alignments);
            let field_align = self.alignment(layout.align, stated)?;
            if let Some(count) = syntax.and_then(|it| it.bits.as_ref()) {
                bits = bits.max(self.place_bits(&mut field, start, count)?);
                if field.name.is_empty() {
                    continue;
                }
            } else if !(field.is_base && self.class_is(field.ty, span, |base| base.is_empty)?) {
                let offset = start.div_ceil(8).next_multiple_of(field_align.into());
                field.offset = self.checked_size(offset, span)?;
                bits = bits.max((offset + u64::from(layout.size)) * 8);
            }
            align = align.max(field_align);
            fields.push(field);
            self.inherit_duties(class, field);
        }
        (self.class(class).fields, self.class(class).is_empty) = (fields, bits == 0);
        let align = self.alignment(align, &record.alignments)?;
        let size = bits.div_ceil(8).max(1).next_multiple_of(align.into());
        Ok(Layout { size: self.checked_size(size, record.span)?, align })
    }

    /// Puts a bit-field at or after the bit `start`, and gives the bit after it.
    fn place_bits(&mut self, field: &mut Field, start: u64, count: &'a ast::Expr) -> Result<u64> {
        let Some(unit) = self.types.integer(field.ty) else {
            return Err(self.mismatch(count.span, "a bit-field needs an integer", field.ty));
        };
        if field.ty.packing().is_some() {
            return Err(unsupported(count.span, "a bit-field in a packed struct"));
        }
        let (span, room) = (count.span, u64::from(unit.size()) * 8);
        let count = self.constant_integer(count)? as u64;
        if count > room || count == 0 && !field.name.is_empty() {
            return fail(span, format!("this bit-field must have from 1 to {room} bits"));
        }
        let fits = count > 0 && start % room + count <= room;
        let start = if fits { start } else { start.next_multiple_of(room) };
        let (unit, value) = match (self.types.kind(field.ty), count) {
            (Kind::Enum { is_natural: true, .. }, _) if room == 32 => {
                (Scalar::U32, field.ty.plain())
            }
            (Kind::Enum { .. }, _) | (_, 33..) => (unit, field.ty.plain()),
            (_, 32) if matches!(unit, Scalar::U32 | Scalar::U64) => (unit, Type::UINT),
            _ => (unit, Type::INT),
        };
        let bits = Bits { unit, shift: (start % room) as u8, count: count as u8, value };
        field.ty = self.types.bit_field(bits).qualified_like(field.ty);
        field.offset = self.checked_size(start / room * room / 8, span)?;
        Ok(start + count)
    }

    fn note_special_member(&mut self, class: ClassId, member: &'a Decl) -> Result<()> {
        let function = match &member.kind {
            DeclKind::Function(function) => function,
            // It may have been a field, and then every offset after it would be wrong.
            DeclKind::Error { error, .. } => return Err(error.clone()),
            _ => return Ok(()),
        };
        if function.specifiers.is_virtual {
            return Err(unsupported(member.span, "a virtual function"));
        }
        let takes_reference = function.signature.parameters.first().is_some_and(|first| {
            matches!(first.ty.kind, TypeKind::Reference(_) | TypeKind::RvalueReference(_))
        });
        let class = self.class(class);
        match function.kind {
            _ if function.is_defaulted => {}
            FunctionKind::Constructor => {
                class.constructs = true;
                class.copies |= takes_reference && member.template.is_none();
            }
            FunctionKind::Destructor => class.destroys = true,
            _ => class.assigns |= &*function.name.last().name == "operator=",
        }
        Ok(())
    }

    fn inherit_duties(&mut self, class: ClassId, field: Field) {
        self.class(class).constructs |= field.default.is_some();
        let Some(part) = self.types.class(self.types.innermost(field.ty)) else { return };
        let Class { constructs, copies, assigns, destroys, .. } = *self.class(part);
        let class = self.class(class);
        if !class.is_union {
            class.constructs |= constructs;
            class.copies |= copies;
            class.assigns |= assigns;
            class.destroys |= destroys;
        }
    }

    /// Whether a class, or the class that an array holds, passes a test once it is laid out.
    pub(super) fn class_is(
        &mut self,
        ty: Type,
        span: Span,
        test: fn(&Class) -> bool,
    ) -> Result<bool> {
        let Some(class) = self.types.class(self.types.innermost(ty)) else { return Ok(false) };
        self.lay_out(class, span)?;
        Ok(test(self.class(class)))
    }

    pub(super) fn fields(&mut self, class: ClassId, span: Span) -> Result<Vec<Field<'a>>> {
        self.lay_out(class, span)?;
        let fields = self.class(class).fields.clone();
        self.charge(fields.len() / 16);
        Ok(fields)
    }

    /// Where in `ty` it has `part` as itself, a base or an anonymous member.
    pub(super) fn offset_of_part(&mut self, ty: Type, part: Type, span: Span) -> Option<u32> {
        if ty.plain() == part.plain() {
            return Some(0);
        }
        let class = self.types.class(ty).filter(|_| self.types.class(part).is_some())?;
        let fields = self.fields(class, span).ok()?;
        fields.iter().filter(|field| field.name.is_empty()).find_map(|field| {
            let inner = self.nested(span, |this| Ok(this.offset_of_part(field.ty, part, span)));
            Some(field.offset + inner.ok()??)
        })
    }

    /// An object as its base or anonymous member of this class.
    pub(super) fn part(&mut self, object: Operand, class: ClassId) -> Result<Operand> {
        let ty = self.class(class).ty;
        let Some(offset) = self.offset_of_part(object.ty, ty, object.span) else {
            let what = format!("this needs an object of `{}`", self.types.name(ty));
            return Err(self.mismatch(object.span, &what, object.ty));
        };
        Ok(self.subobject(object, ty, offset))
    }

    pub(super) fn subobject(&mut self, object: Operand, ty: Type, offset: u32) -> Operand {
        let category = match object.category {
            Category::Temporary => Category::Expiring,
            category => category,
        };
        let val = self.b.offset(object.val, offset.into());
        Operand { ty: ty.qualified_like(object.ty), val, category, ..object }
    }

    /// A field, or what it refers to.
    pub(super) fn field(&mut self, object: Operand, field: Field) -> Result<Operand> {
        let member = self.subobject(object, field.ty, field.offset);
        let align = self.layout(object.ty, object.span)?.align;
        self.b.note_member(member.val, align, field.offset);
        match self.types.referent(field.ty) {
            Some(ty) => Ok(Operand::place(ty, self.load(member)?.val, object.span)),
            None => Ok(member),
        }
    }

    pub(super) fn named_field(
        &mut self,
        object: Operand,
        class: ClassId,
        name: &str,
    ) -> Result<Operand> {
        self.layout(object.ty, object.span)?;
        let object = self.part(object, class)?;
        self.charge(self.classes[class.0 as usize].fields.len() / 32);
        match self.class(class).fields.iter().find(|field| field.name == name) {
            Some(&field) => self.field(object, field),
            None => fail(object.span, format!("`{name}` cannot be used here")),
        }
    }
}
