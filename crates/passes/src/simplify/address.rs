//! Brings addresses to the shape that the simulator folds into an access:
//! `base + extend(index) * size + constant`.

use warplens_ir::{Binary, Num, Op, Storage, Value, Variable, Width};

use super::Builder;

impl Builder<'_> {
    fn variable(&self, pointer: Value) -> Option<&Variable> {
        match self.definition(pointer)? {
            (Op::Address(id), _) => self.variables.get(id.0 as usize),
            _ => None,
        }
    }

    /// Whether the load `beyond` this pointer lies at a constant place within a local variable.
    pub fn is_inside_local(&self, pointer: Value, beyond: u64, load: &Op) -> bool {
        let (Op::Load(access), (base, offset)) = (load, self.offset(pointer)) else { return false };
        self.variable(base).is_some_and(|variable| {
            let end = offset.saturating_add(beyond).saturating_add(access.bytes.into());
            variable.storage == Storage::Local && end <= variable.size()
        })
    }

    /// `(index, size)`, if the value is `extend(index) * size`.
    fn scaled_index(&self, value: Value) -> Option<(Value, u64)> {
        let (wide, size) = self.factor(value);
        Some((self.extended(wide)?, size)).filter(|_| size < 1 << 31)
    }

    /// Adds an index to a pointer into shared, constant or local memory in 32 bits, as the hardware
    /// does. All the subscripts of an array then make one index, and their constants one offset.
    pub fn index_array(&mut self, pointer: Value, step: Value) -> Option<Value> {
        let (mut index, mut size) = self.scaled_index(step)?;
        let (base, earlier) = match self.operands(Binary::Add, pointer) {
            Some((base, earlier)) => (base, Some(self.scaled_index(earlier)?)),
            None => (pointer, None),
        };
        if self.variable(base)?.storage == Storage::Global {
            return None;
        }
        if let Some((row, pitch)) = earlier {
            let common = 1 << (size | pitch).trailing_zeros();
            let row = self.with_constant(Binary::Mul, row, pitch / common);
            let column = self.with_constant(Binary::Mul, index, size / common);
            (index, size) = (self.binary(Binary::Add, row, column), common);
        }
        let (index, offset) = self.offset(index);
        let offset = (Width::W32.signed_value(offset) as u64).wrapping_mul(size);
        let wide = self.resize(index, true, Width::W64);
        let bytes = self.with_constant(Binary::Mul, wide, size);
        let element = self.intern(Op::Binary(Binary::Add, Num::U64), &[base, bytes], Width::W64);
        Some(self.with_constant(Binary::Add, element, offset))
    }
}
