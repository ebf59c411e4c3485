//! The arithmetic that real files put around their memory instructions.

use warplens_ir::{Binary, Compare, Math, Num, Op, Scalar, Unary};

use super::Asm;
use super::operands::Type;
use crate::builder::{Val, Vals};
use crate::error::Result;

#[derive(Clone, Copy)]
enum Form {
    Unary(Unary),
    Binary(Binary),
    Math(Math),
    /// One over the operand, or over its square root.
    Reciprocal {
        of_root: bool,
    },
    MultiplyAdd,
}

impl Form {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "add" => Self::Binary(Binary::Add),
            "sub" => Self::Binary(Binary::Sub),
            "mul" => Self::Binary(Binary::Mul),
            "div" => Self::Binary(Binary::Div),
            "rem" => Self::Binary(Binary::Rem),
            "min" => Self::Binary(Binary::Min),
            "max" => Self::Binary(Binary::Max),
            "and" => Self::Binary(Binary::And),
            "or" => Self::Binary(Binary::Or),
            "xor" => Self::Binary(Binary::Xor),
            "shl" => Self::Binary(Binary::Shl),
            "shr" => Self::Binary(Binary::Shr),
            "neg" => Self::Unary(Unary::Negate),
            "not" => Self::Unary(Unary::Not),
            "abs" => Self::Unary(Unary::Abs),
            "popc" => Self::Unary(Unary::CountOnes),
            "clz" => Self::Unary(Unary::LeadingZeros),
            "brev" => Self::Unary(Unary::ReverseBits),
            "sqrt" => Self::Math(Math::Sqrt),
            "ex2" => Self::Math(Math::Exp2),
            "lg2" => Self::Math(Math::Log2),
            "sin" => Self::Math(Math::Sin),
            "cos" => Self::Math(Math::Cos),
            "tanh" => Self::Math(Math::Tanh),
            "rcp" => Self::Reciprocal { of_root: false },
            "rsqrt" => Self::Reciprocal { of_root: true },
            "mad" | "fma" => Self::MultiplyAdd,
            _ => return None,
        })
    }

    fn inputs(self) -> usize {
        match self {
            Self::Binary(_) => 2,
            Self::MultiplyAdd => 3,
            _ => 1,
        }
    }

    fn suits(self, ty: Type) -> bool {
        use Binary::{Add, Div, Max, Min, Mul, Sub};
        match self {
            Self::Math(_) | Self::Reciprocal { .. } => ty.scalar.is_float(),
            Self::Binary(Add | Sub | Mul | Div | Min | Max)
            | Self::Unary(Unary::Negate | Unary::Abs)
            | Self::MultiplyAdd => true,
            _ => !ty.scalar.is_float(),
        }
    }
}

impl Asm<'_> {
    pub(super) fn arithmetic(&mut self, name: &str) -> Result<()> {
        self.pass_over(&["rn", "ftz", "approx", "full"]);
        let mut ty = self.take_type()?;
        let result = match name {
            "setp" => return self.set_predicate(ty),
            "selp" => {
                let (a, b, condition) =
                    (self.input(1, ty)?, self.input(2, ty)?, self.input(3, Type::PREDICATE)?);
                self.b.select(condition, a, b)
            }
            "lop3" => self.look_up()?,
            "bfe" if !ty.num().is_signed() => self.extract_field(ty)?,
            "prmt" => self.permute_bytes()?,
            _ => match Form::named(name).filter(|form| form.suits(ty)) {
                Some(form) if ty.scalar.is_float() => self.real(form, ty)?,
                Some(form) => self.integer(form, &mut ty)?,
                None => return Err(self.unsupported()),
            },
        };
        self.output(&[result], ty)
    }

    fn apply(&mut self, form: Form, num: Num, vals: &[Val]) -> Val {
        match form {
            Form::Unary(op) => self.b.unary(op, num, vals[0]),
            Form::Binary(op) => self.b.binary(op, num, vals[0], vals[1]),
            Form::Math(function) => self.b.pure(Op::Math(function, num), vals, num.width()),
            Form::MultiplyAdd => self.apply(Form::Math(Math::Fma), num, vals),
            Form::Reciprocal { of_root } => {
                let below =
                    if of_root { self.apply(Form::Math(Math::Sqrt), num, vals) } else { vals[0] };
                let one = self.b.convert(Num::I32, num, Val::int(1));
                self.b.binary(Binary::Div, num, one, below)
            }
        }
    }

    /// Halves are worked on as floats, one of a pair at a time.
    fn real(&mut self, form: Form, ty: Type) -> Result<Val> {
        let (single, count) = (Type::of(ty.scalar), 1 + u32::from(ty.is_pair));
        let num = if ty.scalar.is_half() { Num::F32 } else { ty.num() };
        let mut results = Vals::new();
        for half in 0..count as usize {
            let mut vals = Vals::new();
            for position in 1..=form.inputs() {
                let val = self.input(position, ty)?;
                let val = self.unpack(val, single, count)[half];
                vals.push(self.b.widen(val, ty.scalar));
            }
            let result = self.apply(form, num, &vals);
            results.push(self.b.narrow(result, ty.scalar));
        }
        Ok(if ty.is_pair { self.pack(&results, single, Type::U32) } else { results[0] })
    }

    /// A `.wide` product changes `ty` to that of its result.
    fn integer(&mut self, form: Form, ty: &mut Type) -> Result<Val> {
        let read = |position| self.input(position, *ty);
        let mut vals = (1..=form.inputs().min(2)).map(read).collect::<Result<Vals>>()?;
        if !matches!(form, Form::Binary(Binary::Mul) | Form::MultiplyAdd) {
            return Ok(self.apply(form, ty.num(), &vals));
        }
        let signed = ty.num().is_signed();
        let op = match (self.take_one(&["lo", "hi", "wide"]), ty.bytes()) {
            (Some(0), _) => Binary::Mul,
            (Some(1), 4 | 8) => Binary::MulHigh,
            (Some(2), 4) => {
                *ty = Type::of(if signed { Scalar::I64 } else { Scalar::U64 });
                vals.iter_mut().for_each(|val| *val = self.fit(*val, signed, *ty));
                Binary::Mul
            }
            _ => return Err(self.unsupported()),
        };
        let product = self.b.binary(op, ty.num(), vals[0], vals[1]);
        if form.inputs() == 2 {
            return Ok(product);
        }
        let addend = self.input(3, *ty)?;
        Ok(self.b.binary(Binary::Add, ty.num(), product, addend))
    }

    fn set_predicate(&mut self, ty: Type) -> Result<()> {
        use Compare::{Eq, Ge, Gt, Le, Lt, Ne};
        let test = self.take_one(&["eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"]);
        let test = test.filter(|_| !ty.scalar.is_half()).ok_or_else(|| self.unsupported())?;
        let (a, b) = (self.input(1, ty)?, self.input(2, ty)?);
        let holds = match [Eq, Ne, Lt, Le, Gt, Ge, Lt, Le, Gt, Ge][test] {
            // Unlike C's, it is false for a NaN.
            Ne if ty.scalar.is_float() => {
                let [below, above] = [Lt, Gt].map(|test| self.b.compare(test, ty.num(), a, b));
                self.b.binary(Binary::Or, Num::U32, below, above)
            }
            test => self.b.compare(test, ty.num(), a, b),
        };
        self.output(&[holds], Type::PREDICATE)
    }

    /// `lop3`: any function of three bits, by its truth table.
    fn look_up(&mut self) -> Result<Val> {
        let table = self.constant(4)?;
        let mut result = Val::int(0);
        for row in (0..8).filter(|row| table >> row & 1 == 1) {
            let mut matching = Val::int(!0);
            for position in 1..=3 {
                let val = self.input(position, Type::U32)?;
                let val = self.with(
                    Binary::Xor,
                    val,
                    if row >> (3 - position) & 1 == 1 { 0 } else { !0 },
                );
                matching = self.b.binary(Binary::And, Num::U32, matching, val);
            }
            result = self.b.binary(Binary::Or, Num::U32, result, matching);
        }
        Ok(result)
    }

    fn extract_field(&mut self, ty: Type) -> Result<Val> {
        let (val, num) = (self.input(1, ty)?, ty.num());
        let [start, length] =
            [self.input(2, ty)?, self.input(3, ty)?].map(|val| self.with(Binary::And, val, 255));
        let shifted = self.b.binary(Binary::Shr, num, val, start);
        let above = self.b.binary(Binary::Shr, num, shifted, length);
        let above = self.b.binary(Binary::Shl, num, above, length);
        Ok(self.b.binary(Binary::Xor, num, shifted, above))
    }

    /// `prmt`: each nibble picks one of eight bytes, or with its top bit that byte's sign.
    fn permute_bytes(&mut self) -> Result<Val> {
        let words = [self.input(1, Type::U32)?, self.input(2, Type::U32)?];
        let (bytes, picks) = (self.pack(&words, Type::U32, Type::U64), self.input(3, Type::U32)?);
        let picked = [0, 4, 8, 12].map(|at| {
            let pick = self.with(Binary::Shr, picks, at);
            let (index, wants_sign) =
                (self.with(Binary::And, pick, 7), self.with(Binary::And, pick, 8));
            let shift = self.with(Binary::Shl, index, 3);
            let shift = self.fit(shift, false, Type::U64);
            let byte = self.b.binary(Binary::Shr, Num::U64, bytes, shift);
            let byte = self.fit(byte, false, Type::of(Scalar::I8));
            let sign = self.with(Binary::Shr, byte, 8);
            self.b.select(wants_sign, sign, byte)
        });
        Ok(self.pack(&picked, Type::of(Scalar::U8), Type::U32))
    }
}
