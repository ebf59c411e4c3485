//! Reads and writes of whole objects. A type's alignment decides how wide its accesses are.

use alloc::{format, string::String, vec, vec::Vec};

use smallvec::SmallVec;
use warplens_ir::{CacheOp, Construct, Element, Num, Scalar, Semantics, Storage, Unary, Width};
use warplens_source::Span;

use super::Lowering;
use crate::{
    builder::{Object, ObjectId, Transfer, Val, Vals},
    error::{Result, fail},
    limits,
    operand::{Category, Operand},
    resolve::type_syntax::Layout,
    types::{Kind, Type, num},
};

const WIDEST_ACCESS: u32 = 16;

/// A scalar inside an object.
pub(super) struct Leaf {
    pub offset: u32,
    pub ty: Type,
    pub scalar: Scalar,
    /// Such as `.size[2]`.
    pub path: String,
}

/// What a search for the scalars of an object gathers.
#[derive(Default)]
pub(super) struct Leaves {
    pub found: Vec<Leaf>,
    pub with_paths: bool,
    /// Takes every member of a union, not only the first.
    pub overlapping: bool,
    /// Takes a tensor map as one leaf.
    pub keeps_maps_whole: bool,
}

impl Leaves {
    /// What an argument of a launch is passed as.
    pub fn of_argument() -> Self {
        Self { with_paths: true, keeps_maps_whole: true, ..Self::default() }
    }
}

/// One access of those that move an object.
struct Piece {
    offset: u32,
    bytes: u8,
    parts: SmallVec<[Width; 4]>,
}

pub(super) fn transfer(place: Operand, bytes: u32, object_size: u32, cache: CacheOp) -> Transfer {
    let (bytes, volatile, span) = (bytes as u8, place.ty.is_volatile(), place.span);
    let (semantics, construct) = (Semantics::WEAK, Construct::Element);
    Transfer { bytes, cache, volatile, semantics, construct, span, object_size }
}

/// One of the accesses that move a whole struct.
fn piece_transfer(place: Operand, piece: &Piece, object_size: u32, cache: CacheOp) -> Transfer {
    Transfer {
        construct: Construct::Whole,
        ..transfer(place, piece.bytes.into(), object_size, cache)
    }
}

impl Lowering<'_> {
    pub(super) fn new_object(
        &mut self,
        name: &str,
        ty: Type,
        storage: Storage,
        span: Span,
    ) -> Result<ObjectId> {
        let is_wide = storage == Storage::Local && ty.plain() == Type::LONG_DOUBLE;
        let ty = if is_wide { Type::DOUBLE.qualified_like(ty) } else { ty };
        let Layout { size, align } = self.resolver().layout(ty, span)?;
        let object = self.b.new_object(Object::new(name, span, storage, ty, size, align));
        if storage == Storage::Local {
            self.begin_life(object);
        }
        Ok(object)
    }

    /// A new local object with no name and no value.
    pub(super) fn temporary(&mut self, ty: Type, span: Span) -> Result<Operand> {
        let object = self.new_object("temporary", ty.plain(), Storage::Local, span)?;
        Ok(Operand::new(ty.plain(), Val::Address(object, 0), Category::Temporary, span))
    }

    /// A new local scalar that starts with a value.
    pub(super) fn scalar_variable(
        &mut self,
        name: &str,
        ty: Type,
        value: Operand,
    ) -> Result<Operand> {
        let object = self.new_object(name, ty, Storage::Local, value.span)?;
        let place = Operand::place(ty, Val::Address(object, 0), value.span);
        let scalar = self.scalar_of(place)?;
        let transfer = transfer(place, scalar.size(), scalar.size(), CacheOp::Default);
        // The evaluator of host code must see the user's variables, to give them values and names.
        let is_fixed =
            !matches!(value.val, Val::Value(_)) && (ty.is_const() || self.frame.is_built_in);
        if self.host.is_active && self.b.is_emitting() && !is_fixed {
            self.b.store(place.val, transfer, &[value.val]);
        } else {
            self.b.store_first(object, transfer, scalar, value.val);
        }
        Ok(place)
    }

    /// Gives a value an address.
    pub(super) fn in_memory(&mut self, operand: Operand) -> Result<Operand> {
        if operand.is_in_memory() {
            return Ok(operand);
        }
        let place = self.scalar_variable("temporary", operand.ty, operand)?;
        Ok(Operand { category: Category::Expiring, ..place })
    }

    pub(super) fn scalar_of(&self, operand: Operand) -> Result<Scalar> {
        match self.types.scalar(operand.ty) {
            Some(scalar) => Ok(scalar),
            None if operand.category == Category::List => {
                fail(operand.span, "a list in braces cannot be used here")
            }
            None => Err(self.types.mismatch(
                operand.span,
                "a number or a pointer is needed",
                operand.ty,
            )),
        }
    }

    /// Reads a scalar, and turns an array or a function into a pointer. Others stay as they are.
    pub(super) fn load(&mut self, operand: Operand) -> Result<Operand> {
        if operand.is_in_memory() && self.types.scalar(operand.ty).is_some() {
            if operand.snapshot.is_some() {
                return Ok(self.as_evaluated(operand));
            }
            return self.read(operand, CacheOp::Default);
        }
        let decayed = self.types.decayed(operand.ty);
        Ok(if decayed == operand.ty {
            operand
        } else {
            Operand::value(decayed, operand.val, operand.span)
        })
    }

    /// Reads an object of any type into a register or a temporary.
    pub(super) fn read(&mut self, place: Operand, cache: CacheOp) -> Result<Operand> {
        if let Kind::Bits(bits) = self.types.kind(place.ty) {
            return self.read_bits(place, bits);
        }
        let Some(scalar) = self.aligned_scalar(place.ty) else {
            let copy = self.temporary(place.ty, place.span)?;
            self.copy_bytes(copy, place, [CacheOp::Default, cache])?;
            return if self.types.scalar(copy.ty).is_some() { self.load(copy) } else { Ok(copy) };
        };
        if let Some(val) = self.b.first_value(place.val, scalar) {
            return Ok(Operand::value(place.ty, val, place.span));
        }
        let transfer = transfer(place, scalar.size(), scalar.size(), cache);
        let bits = self.b.load(place.val, transfer, &[num(scalar).width()])[0];
        self.note_precision(scalar, bits);
        let val = match scalar {
            Scalar::I8 => self.b.unary(Unary::SignExtend8, Num::I32, bits),
            Scalar::I16 => self.b.unary(Unary::SignExtend16, Num::I32, bits),
            _ => bits,
        };
        Ok(Operand::value(place.ty, val, place.span))
    }

    /// Writes a value or a copy of an object that has the place's type.
    pub(super) fn write(&mut self, place: Operand, value: Operand, cache: CacheOp) -> Result<()> {
        if let Kind::Bits(bits) = self.types.kind(place.ty) {
            return self.write_bits(place, bits, value);
        }
        let Some(scalar) = self.aligned_scalar(place.ty) else {
            let value = self.in_memory(value)?;
            return self.copy_bytes(place, value, [cache, CacheOp::Default]);
        };
        self.b.store(place.val, transfer(place, scalar.size(), scalar.size(), cache), &[value.val]);
        Ok(())
    }

    /// The scalar, if one access can move it.
    fn aligned_scalar(&self, ty: Type) -> Option<Scalar> {
        self.types.scalar(ty).filter(|scalar| ty.packing().is_none_or(|most| most >= scalar.size()))
    }

    /// All is read before anything is written, as the compiler orders it.
    fn copy_bytes(&mut self, to: Operand, from: Operand, cache: [CacheOp; 2]) -> Result<()> {
        let size = self.resolver().size_of(to.ty, to.span)?;
        let pieces = self.pieces(to.ty.qualified_like(from.ty), to.span)?;
        let mut values = Vec::new();
        for piece in &pieces {
            let pointer = self.b.offset(from.val, piece.offset.into());
            let transfer = piece_transfer(from, piece, size, cache[1]);
            values.push(self.b.load(pointer, transfer, &piece.parts));
        }
        for (piece, parts) in pieces.iter().zip(values) {
            let pointer = self.b.offset(to.val, piece.offset.into());
            self.b.store(pointer, piece_transfer(to, piece, size, cache[0]), &parts);
        }
        Ok(())
    }

    pub(super) fn clear(&mut self, place: Operand) -> Result<()> {
        if self.types.as_array(place.ty).is_some() {
            return self.each_element(place, 0, &|this, element| this.clear(element));
        }
        if self.types.scalar(place.ty).is_some() {
            let zero = self.zero(place.ty, place.span);
            let zero = self.cast_scalar(zero, place.ty)?;
            return self.write(place, zero, CacheOp::Default);
        }
        let size = self.resolver().size_of(place.ty, place.span)?;
        for piece in self.pieces(place.ty, place.span)? {
            let pointer = self.b.offset(place.val, piece.offset.into());
            let zeros: Vals = piece.parts.iter().map(|&width| Val::Const(0, width)).collect();
            let transfer = piece_transfer(place, &piece, size, CacheOp::Default);
            self.b.store(pointer, transfer, &zeros);
        }
        Ok(())
    }

    /// Cuts a type at its alignment, and leaves out the pieces that are all padding.
    fn pieces(&mut self, ty: Type, span: Span) -> Result<Vec<Piece>> {
        let Layout { size, align } = self.resolver().layout(ty, span)?;
        let leaves =
            self.all_leaves(ty, Leaves { overlapping: true, ..Leaves::default() }, span)?;
        let bytes = align.min(WIDEST_ACCESS);
        // For each piece, whether it holds anything, and whether all of that has 64 bits.
        let mut is_wide = vec![None; (size / bytes).min(limits::STEPS) as usize];
        self.budget.charge(is_wide.len() / 16);
        for leaf in leaves {
            let end = (leaf.offset + leaf.scalar.size()).div_ceil(bytes);
            let Some(slots) = is_wide.get_mut((leaf.offset / bytes) as usize..end as usize) else {
                return Err(self.exceed(
                    span,
                    "a struct is too large to copy",
                    limits::STEPS as usize,
                ));
            };
            for slot in slots {
                *slot = Some(slot.unwrap_or(true) && leaf.scalar.size() == 8 && bytes >= 8);
            }
        }
        let piece = |(at, is_wide): (usize, Option<bool>)| {
            let (width, count) =
                if is_wide? { (Width::W64, bytes / 8) } else { (Width::W32, bytes.div_ceil(4)) };
            let parts = SmallVec::from_elem(width, count as usize);
            Some(Piece { offset: at as u32 * bytes, bytes: bytes as u8, parts })
        };
        Ok(is_wide.into_iter().enumerate().filter_map(piece).collect())
    }

    pub(super) fn all_leaves(&mut self, ty: Type, mut it: Leaves, span: Span) -> Result<Vec<Leaf>> {
        self.gather(ty, 0, "", &mut it, span)?;
        if it.found.len() > limits::STRUCT_SCALARS {
            return Err(self.exceed(span, "a struct has too many scalars", limits::STRUCT_SCALARS));
        }
        Ok(it.found)
    }

    /// Stops once it has more than the limit.
    fn gather(
        &mut self,
        ty: Type,
        offset: u32,
        path: &str,
        it: &mut Leaves,
        span: Span,
    ) -> Result<()> {
        if it.found.len() > limits::STRUCT_SCALARS {
            return Ok(());
        }
        let is_map = it.keeps_maps_whole && self.is_tensor_map(ty);
        if let Some(scalar) = self.types.scalar(ty).or(is_map.then_some(Scalar::Pointer)) {
            let ty = if matches!(self.types.kind(ty), Kind::Bits(_)) {
                Type::number(scalar)
            } else {
                ty
            };
            let is_covered =
                it.found.last().is_some_and(|last| offset < last.offset + last.scalar.size());
            if it.overlapping || !is_covered {
                it.found.push(Leaf { offset, ty, scalar, path: path.into() });
            }
            return self.step(span);
        }
        self.nested(span, |this| {
            if let Some((element, extent)) = this.types.as_array(ty) {
                let size = this.resolver().size_of(element, span)?;
                for at in 0..extent {
                    let path = if it.with_paths { format!("{path}[{at}]") } else { String::new() };
                    this.gather(element, offset + at * size, &path, it, span)?;
                    if it.found.len() > limits::STRUCT_SCALARS {
                        break;
                    }
                }
            } else if let Some(class) = this.types.class(ty) {
                let only_first = this.symbols.class(class).is_union && !it.overlapping;
                for field in this.resolver().fields(class, span)?.iter().take(if only_first {
                    1
                } else {
                    !0
                }) {
                    let is_named = it.with_paths && !field.name.is_empty();
                    let path =
                        if is_named { format!("{path}.{}", field.name) } else { path.into() };
                    this.gather(field.ty, offset + field.offset, &path, it, span)?;
                }
            }
            Ok(())
        })
    }

    /// How the simulator sees a type. A huge struct counts as an array of its first scalar.
    pub(super) fn element(&mut self, ty: Type, span: Span) -> Result<Element> {
        if self.is_tensor_map(ty) {
            return Ok(warplens_ir::tensor_map::element());
        }
        let Layout { size, align } = self.resolver().layout(ty, span)?;
        let mut leaves = Leaves::default();
        self.gather(ty, 0, "", &mut leaves, span)?;
        if leaves.found.len() > limits::STRUCT_SCALARS {
            return self.element(leaves.found[0].ty, span);
        }
        let scalars = leaves.found.iter().map(|leaf| (leaf.offset, leaf.scalar)).collect();
        Ok(Element { name: self.types.name(ty.plain()), size, align, scalars })
    }
}
