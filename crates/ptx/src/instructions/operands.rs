//! Reads and writes the operands of the instruction in hand.

use alloc::format;

use warplens_ir::{Binary, Compare, Num, Op, Special, Storage, Width};

use crate::{
    Result,
    emitter::{Data, Datum},
    function::Lowerer,
    syntax::Operand,
    types::{Space, Type},
    variables::literal,
};

impl<'a> Lowerer<'a> {
    pub(super) fn operand(&self, position: usize) -> Result<&'a Operand<'a>> {
        self.instruction.operands.get(position).ok_or_else(|| self.fault("lacks an operand"))
    }

    fn along_axis(&mut self, name: &str, component: &str) -> Option<Datum> {
        let axis = ["x", "y", "z"].iter().position(|it| *it == component)? as u8;
        Some(match name {
            "%tid" => self.emitter.special(Special::ThreadIdx(axis)),
            "%ntid" => self.emitter.special(Special::BlockDim(axis)),
            "%ctaid" => self.emitter.special(Special::BlockIdx(axis)),
            "%nctaid" => self.emitter.special(Special::GridDim(axis)),
            _ => return self.cluster_along_axis(name, axis),
        })
    }

    fn special(&mut self, name: &str) -> Option<Datum> {
        if let Some(known) = self.cluster_register(name) {
            return Some(known);
        }
        let emitter = &mut self.emitter;
        Some(match name {
            "%laneid" => emitter.special(Special::Lane),
            "%smid" => emitter.special(Special::Sm),
            "%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo" => {
                emitter.special(Special::Clock)
            }
            "%dynamic_smem_size" => emitter.special(Special::DynamicSharedBytes),
            "%warpid" => emitter.warp_in_block(),
            "WARP_SZ" => Datum::word(32),
            "%clock_hi" | "%globaltimer_hi" => Datum::word(0),
            _ => {
                let (pattern, invert) = match name.strip_prefix("%lanemask_")? {
                    "eq" => (1, 0),
                    "ge" => (!0, 0),
                    "gt" => (!1, 0),
                    "lt" => (!0, !0),
                    "le" => (!1, !0),
                    _ => return None,
                };
                let lane = emitter.special(Special::Lane);
                let mask = emitter.unsigned(Binary::Shl, Datum::word(pattern), lane);
                emitter.with(Binary::Xor, mask, invert)
            }
        })
    }

    /// The bits of an operand, in whatever width it has.
    fn read_as_it_is(&mut self, operand: &'a Operand<'a>, ty: Type) -> Result<Datum> {
        match operand {
            Operand::Name(name) => match self.register(name) {
                Some(at) => Ok(self.get_register(at, ty.width())),
                None if let Some(special) = self.special(name) => Ok(special),
                None => self.variable(name)?.ok_or_else(|| self.undeclared(name)),
            },
            Operand::Component(name, component) => self
                .along_axis(name, component)
                .ok_or_else(|| self.undeclared(&format!("{name}.{component}"))),
            Operand::Not(inner) => {
                let datum = self.read(inner, Type::PREDICATE)?;
                Ok(self.emitter.is(datum, Compare::Eq, 0))
            }
            Operand::Binary(op, both) if !ty.is_float() => {
                let num = if ty.width() == Width::W32 { Num::I32 } else { Num::I64 };
                let whole = Type::of_bytes(ty.bytes().max(4));
                let (a, b) = (self.read(&both[0], whole)?, self.read(&both[1], whole)?);
                Ok(self.emitter.binary(*op, num, a, b))
            }
            Operand::List(members) | Operand::Vector(members) if members.len() == 1 => {
                self.read_as_it_is(&members[0], ty)
            }
            other => literal(other, ty)
                .map(Datum::long)
                .ok_or_else(|| self.fault("needs a register or a number")),
        }
    }

    pub fn read(&mut self, operand: &'a Operand<'a>, ty: Type) -> Result<Datum> {
        let datum = self.read_as_it_is(operand, ty)?;
        let is_exact =
            ty == Type::PREDICATE && operand.name().is_some_and(|name| self.is_predicate(name));
        Ok(if is_exact { datum } else { self.emitter.fit(datum, ty) })
    }

    pub fn input(&mut self, position: usize, ty: Type) -> Result<Datum> {
        self.read(self.operand(position)?, ty)
    }

    /// The operands from the second on.
    pub(super) fn sources<const COUNT: usize>(&mut self, ty: Type) -> Result<[Datum; COUNT]> {
        let mut sources = [Datum::word(0); COUNT];
        for (source, position) in sources.iter_mut().zip(1..) {
            *source = self.input(position, ty)?;
        }
        Ok(sources)
    }

    /// The members of a vector operand, which must number `count`.
    fn members(&self, position: usize, count: usize) -> Result<&'a [Operand<'a>]> {
        let members = self.operand(position)?.members();
        if members.len() != count {
            let (operand, found) = (position + 1, members.len());
            return Err(
                self.fault(&format!("needs {count} registers in operand {operand}, not {found}"))
            );
        }
        Ok(members)
    }

    pub(super) fn inputs(&mut self, position: usize, count: usize, ty: Type) -> Result<Data> {
        self.members(position, count)?.iter().map(|member| self.read(member, ty)).collect()
    }

    pub(super) fn constant(&mut self, position: usize) -> Result<u32> {
        let (bits, operand) = (self.input(position, Type::U32)?.constant(), position + 1);
        bits.map(|bits| bits as u32)
            .ok_or_else(|| self.fault(&format!("needs a constant as operand {operand}")))
    }

    pub fn write(&mut self, operand: &'a Operand<'a>, datum: Datum, ty: Type) -> Result<()> {
        let name = operand.name().ok_or_else(|| self.fault("needs a register for its result"))?;
        self.write_register(name, datum, ty)
    }

    /// Writes the first operand, which is a vector if there are several values.
    pub(super) fn output(&mut self, data: &[Datum], ty: Type) -> Result<()> {
        let members = self.members(0, data.len())?;
        members.iter().zip(data).try_for_each(|(member, &datum)| self.write(member, datum, ty))
    }

    /// Writes `d` or `d|p`.
    pub(super) fn output_with_predicate(
        &mut self,
        datum: Datum,
        ty: Type,
        predicate: Datum,
    ) -> Result<()> {
        let Operand::Both(both) = self.operand(0)? else { return self.output(&[datum], ty) };
        self.write(&both[0], datum, ty)?;
        self.write(&both[1], predicate, Type::PREDICATE)
    }

    /// A 32-bit offset in the block's shared memory as a generic pointer. Where it is plain which
    /// array it was made from, the pointer is into that, so that the array's bounds are checked.
    pub(super) fn shared_pointer(&mut self, offset: Datum) -> Datum {
        let emitter = &mut self.emitter;
        let is_shared = |id: &warplens_ir::VariableId| {
            matches!(
                emitter.kernel.variables[id.0 as usize].storage,
                Storage::Shared | Storage::DynamicShared
            )
        };
        let array = emitter.array_of(offset).filter(is_shared);
        if let (Some(_), Datum::Address(..)) = (array, offset) {
            return offset;
        }
        let mut offset = emitter.resize(offset, false, Width::W32);
        let start = match array {
            Some(array) => {
                let start = emitter.resize(Datum::Address(array, 0), false, Width::W32);
                offset = emitter.unsigned(Binary::Sub, offset, start);
                Datum::Address(array, 0)
            }
            None => emitter.pure(Op::SharedPointer, &[Datum::word(0)], Width::W64),
        };
        let distance = emitter.resize(offset, true, Width::W64);
        emitter.unsigned(Binary::Add, start, distance)
    }

    /// `[base + offset]` as a generic pointer.
    pub(super) fn address(&mut self, position: usize, space: Option<Space>) -> Result<Datum> {
        let sum = match self.operand(position)? {
            Operand::Address(inner) if let [sum] = inner.members() => sum,
            _ => {
                return Err(self
                    .fault(&format!("needs an address in brackets as operand {}", position + 1)));
            }
        };
        if space != Some(Space::Shared) {
            return self.read(sum, Type::U64);
        }
        let (base, offset) = match sum {
            Operand::Binary(Binary::Add, both) if let Operand::Integer(offset) = both[1] => {
                (&both[0], offset)
            }
            _ => (sum, 0),
        };
        let base = self.read_as_it_is(base, Type::U32)?;
        let pointer = self.shared_pointer(base);
        Ok(self.emitter.with(Binary::Add, pointer, offset))
    }
}
