//! PTX's types and state spaces.

use warplens_ir::{Num, Scalar, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    /// Two halves in 32 bits.
    pub is_pair: bool,
}

impl Type {
    pub const PREDICATE: Self = Self::of(Scalar::Bool);
    pub const U8: Self = Self::of(Scalar::U8);
    pub const I32: Self = Self::of(Scalar::I32);
    pub const U32: Self = Self::of(Scalar::U32);
    pub const U64: Self = Self::of(Scalar::U64);

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, is_pair: false }
    }

    pub fn named(name: &str) -> Option<Self> {
        let scalar = match name {
            "pred" => Scalar::Bool,
            "b8" | "u8" => Scalar::U8,
            "s8" => Scalar::I8,
            "b16" | "u16" | "u16x2" => Scalar::U16,
            "s16" | "s16x2" => Scalar::I16,
            "b32" | "u32" => Scalar::U32,
            "s32" => Scalar::I32,
            "b64" | "u64" => Scalar::U64,
            "s64" => Scalar::I64,
            "f16" | "f16x2" => Scalar::F16,
            "bf16" | "bf16x2" => Scalar::Bf16,
            "f32" | "tf32" => Scalar::F32,
            "f64" => Scalar::F64,
            _ => return None,
        };
        Some(Self { scalar, is_pair: name.ends_with("x2") })
    }

    /// The unsigned type of so many bytes.
    pub fn of_bytes(bytes: u32) -> Self {
        Self::of(match bytes {
            1 => Scalar::U8,
            2 => Scalar::U16,
            4 => Scalar::U32,
            _ => Scalar::U64,
        })
    }

    /// One of a pair, or else the type itself.
    pub fn single(self) -> Self {
        Self::of(self.scalar)
    }

    pub fn count(self) -> u32 {
        1 + u32::from(self.is_pair)
    }

    pub fn bytes(self) -> u32 {
        self.scalar.size() * self.count()
    }

    pub fn bits(self) -> u32 {
        8 * self.bytes()
    }

    /// How an operation reads its bits. A half must be widened first.
    pub fn num(self) -> Num {
        match self.scalar {
            Scalar::I8 | Scalar::I16 | Scalar::I32 => Num::I32,
            Scalar::I64 => Num::I64,
            Scalar::U64 | Scalar::Pointer => Num::U64,
            Scalar::F32 => Num::F32,
            Scalar::F64 => Num::F64,
            _ => Num::U32,
        }
    }

    /// The type that it is computed in.
    pub fn working(self) -> Num {
        if self.scalar.is_half() { Num::F32 } else { self.num() }
    }

    pub fn width(self) -> Width {
        self.num().width()
    }

    pub fn is_signed(self) -> bool {
        self.num().is_signed()
    }

    pub fn is_float(self) -> bool {
        self.scalar.is_float()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Register,
    Parameter,
    Local,
    Shared,
    Global,
    Constant,
}

impl Space {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "reg" => Self::Register,
            "param" | "param::entry" | "param::func" => Self::Parameter,
            "local" => Self::Local,
            // An address tells by itself which block's memory it is in.
            "shared" | "shared::cta" | "shared::cluster" => Self::Shared,
            "global" => Self::Global,
            "const" => Self::Constant,
            _ => return None,
        })
    }
}
