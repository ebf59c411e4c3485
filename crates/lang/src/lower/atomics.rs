//! The built-in functions for atomics, fences and the single bytes of `memcpy`.

use warplens_ir::{Access, Atomic, Binary, CacheOp, Construct, Op, Order, Scope, Semantics, Width};
use warplens_source::Span;

use super::{
    Lowering,
    access::{Leaves, transfer},
};
use crate::{
    builder::{Transfer, Val, Vals},
    error::Result,
    limits,
    operand::Operand,
    types::Type,
};

// The headers choose among these by position.
const ATOMICS: [Atomic; 11] = [
    Atomic::Apply(Binary::Add),
    Atomic::Apply(Binary::Sub),
    Atomic::Apply(Binary::Min),
    Atomic::Apply(Binary::Max),
    Atomic::Apply(Binary::And),
    Atomic::Apply(Binary::Or),
    Atomic::Apply(Binary::Xor),
    Atomic::Exchange,
    Atomic::CompareAndSwap,
    Atomic::Increment,
    Atomic::Decrement,
];

const SCOPES: [Scope; 4] = [Scope::Block, Scope::Device, Scope::System, Scope::Cluster];

const ORDERS: [Order; 5] =
    [Order::Relaxed, Order::Acquire, Order::Release, Order::AcquireRelease, Order::Sequential];

impl Lowering<'_> {
    pub(super) fn memory_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Option<Operand>> {
        match (name, arguments) {
            ("atomic", &[scope, order, op, pointer, ref operands @ ..])
                if matches!(operands.len(), 1 | 2) =>
            {
                let (semantics, op) = (self.semantics(scope, order)?, self.pick(op, &ATOMICS)?);
                return self.atomic(op, semantics, pointer, operands, span).map(Some);
            }
            ("atomic_load", &[scope, order, pointer]) => {
                let (place, transfer) = self.strong_transfer(scope, order, pointer, span)?;
                let (bits, width) = word_of(transfer.object_size);
                let loaded = self.b.load(place.val, transfer, &[width])[0];
                return self.reinterpret(Operand::value(bits, loaded, span), place.ty).map(Some);
            }
            ("atomic_store", &[scope, order, pointer, value]) => {
                let (place, transfer) = self.strong_transfer(scope, order, pointer, span)?;
                let value = self.convert(value, place.ty)?;
                let bits = self.reinterpret(value, word_of(transfer.object_size).0)?;
                self.b.store(place.val, transfer, &[bits.val]);
            }
            ("fence", &[scope, order]) => {
                self.b.emit(Op::Fence(self.semantics(scope, order)?), &[], &[]);
            }
            // A local that is cleared byte by byte would be kept in registers as bytes too.
            ("are_local_words", &[pointer, bytes]) => {
                let is_few = |bytes: u64| bytes.is_multiple_of(4) && bytes <= limits::CLEARED_BYTES;
                let are_words =
                    self.b.is_local_word(pointer.val) && bytes.val.constant().is_some_and(is_few);
                return Ok(Some(Operand::value(Type::BOOL, Val::int(are_words.into()), span)));
            }
            ("load_byte", &[pointer]) => {
                let place = self.dereference(pointer, span)?;
                let byte = self.b.load(place.val, byte_transfer(place), &[Width::W32])[0];
                return Ok(Some(Operand::value(Type::UINT, byte, span)));
            }
            ("store_byte", &[pointer, value]) => {
                let place = self.dereference(pointer, span)?;
                self.b.store(place.val, byte_transfer(place), &[value.val]);
            }
            _ => return Ok(None),
        }
        Ok(Some(Operand::void(span)))
    }

    fn semantics(&self, scope: Operand, order: Operand) -> Result<Semantics> {
        Ok(Semantics { order: self.pick(order, &ORDERS)?, scope: self.pick(scope, &SCOPES)? })
    }

    fn strong_transfer(
        &mut self,
        scope: Operand,
        order: Operand,
        pointer: Operand,
        span: Span,
    ) -> Result<(Operand, Transfer)> {
        let place = self.dereference(pointer, span)?;
        let size = self.resolver().size_of(place.ty, span)?;
        if !matches!(size, 1 | 2 | 4 | 8) {
            return Err(self.types.mismatch(span, "an atomic needs 1, 2, 4 or 8 bytes", place.ty));
        }
        let semantics = self.semantics(scope, order)?;
        Ok((place, Transfer { semantics, ..transfer(place, size, size, CacheOp::Default) }))
    }

    fn atomic(
        &mut self,
        op: Atomic,
        semantics: Semantics,
        pointer: Operand,
        operands: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let place = self.dereference(pointer, span)?;
        let size = self.resolver().size_of(place.ty, span)?;
        let is_sum = op == Atomic::Apply(Binary::Add);
        let scalar = match &self.all_leaves(place.ty, Leaves::default(), span)?[..] {
            [only] => only.scalar,
            [first, rest @ ..]
                if is_sum
                    && matches!(size, 4 | 8 | 16)
                    && first.scalar.is_float()
                    && rest.iter().all(|leaf| leaf.scalar == first.scalar) =>
            {
                first.scalar
            }
            _ => {
                return Err(self.types.mismatch(
                    span,
                    "an atomic operation needs a number",
                    place.ty,
                ));
            }
        };
        let site = self.b.site(span, size, true);
        let access = Access { semantics, ..Access::plain(size as u8, site) };
        let op = Op::Atomic { op, scalar, access };
        if size == 16 {
            return self.widest_atomic(op, place, operands[0], span);
        }
        let (bits, width) = word_of(size);
        let mut values = Vals::from_slice(&[place.val]);
        for &operand in operands {
            let value = self.convert(operand, place.ty)?;
            values.push(self.reinterpret(value, bits)?.val);
        }
        self.b.at(span);
        let old = self.b.emit(op, &values, &[width])[0];
        self.reinterpret(Operand::value(bits, old, span), place.ty)
    }

    /// Sixteen bytes fit no one value, so they pass through a temporary.
    fn widest_atomic(
        &mut self,
        op: Op,
        place: Operand,
        operand: Operand,
        span: Span,
    ) -> Result<Operand> {
        const WORDS: [Width; 4] = [Width::W32; 4];
        let (value, buffer) = (self.convert(operand, place.ty)?, self.temporary(place.ty, span)?);
        self.write(buffer, value, CacheOp::Default)?;
        let whole = transfer(buffer, 16, 16, CacheOp::Default);
        let mut values = self.b.load(buffer.val, whole, &WORDS);
        values.insert(0, place.val);
        let old = self.b.emit(op, &values, &WORDS);
        self.b.store(buffer.val, whole, &old);
        Ok(buffer)
    }
}

/// The unsigned type that holds so many bytes in a register.
fn word_of(size: u32) -> (Type, Width) {
    if size == 8 { (Type::ULONG, Width::W64) } else { (Type::UINT, Width::W32) }
}

fn byte_transfer(place: Operand) -> Transfer {
    Transfer { construct: Construct::Bytes, ..transfer(place, 1, 1, CacheOp::Default) }
}
