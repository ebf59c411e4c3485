//! `wgmma`: four warps multiply a tile of 64 rows, and the tensor cores read its operands from
//! shared memory.

use alloc::vec;

use warplens_ir::{Async, Op, Product, Scalar, Width};

use crate::{Result, emitter::Datum, function::Lowerer, types::Type};

/// `m64n{n}k{k}`
fn shape_named(name: &str) -> Option<(u16, u8)> {
    let (n, k) = name.strip_prefix("m64n")?.split_once('k')?;
    Some((n.parse().ok()?, k.parse().ok()?)).filter(|(n, _)| (8..=256).contains(n) && n % 8 == 0)
}

impl Lowerer<'_> {
    pub(super) fn warpgroup(&mut self) -> Result<()> {
        self.since(90);
        self.pass_over(&["sync", "aligned"]);
        if self.take("mma_async") {
            return self.warpgroup_product();
        }
        let operation = self.need_one(&[
            ("fence", Async::FenceProducts),
            ("commit_group", Async::CommitProducts),
            ("wait_group", Async::WaitProducts),
        ])?;
        let left = (operation == Async::WaitProducts).then(|| self.constant(0)).transpose()?;
        self.start(operation, left.map(Datum::word).as_slice());
        Ok(())
    }

    fn warpgroup_product(&mut self) -> Result<()> {
        use Scalar::{Bf16, F16, F32, I8, I32, U8};
        let (n, k) = self.take_known(shape_named).ok_or_else(|| self.unsupported())?;
        let (sum, a, b) = (self.take_type()?, self.take_type()?, self.take_type()?);
        let is_known = matches!(
            (k, a.scalar, b.scalar, sum.scalar),
            (16, F16, F16, F16 | F32)
                | (16, Bf16, Bf16, F32)
                | (8, F32, F32, F32)
                | (32, I8 | U8, I8 | U8, I32)
        );
        if !is_known || a.is_pair || b.is_pair || sum.is_pair {
            return Err(self.unsupported());
        }
        let has_a_in_registers = self.operand(1)?.members().len() > 1;
        let mut product = Product {
            n,
            inputs: [a.scalar, b.scalar],
            transposed: [false; 2],
            accumulator: sum.scalar,
            has_a_in_registers,
            negates: a.is_float() && (self.constant(4)? == 1) != (self.constant(5)? == 1),
            saturates: sum.scalar == I32 && self.take("satfinite"),
        };
        if a.scalar.is_half() {
            let first = self.constant(6)? != 0;
            product.transposed =
                if has_a_in_registers { [false, first] } else { [first, self.constant(7)? != 0] };
        }
        let parts = sum.bytes() as usize * usize::from(n) / 8;
        let mut arguments = vec![self.input(2, Type::U64)?, self.input(3, Type::PREDICATE)?];
        if has_a_in_registers {
            arguments.extend(self.inputs(1, 4, Type::U32)?);
        } else {
            arguments.push(self.input(1, Type::U64)?);
        }
        arguments.extend(self.inputs(0, parts, Type::U32)?);
        let op = Op::Async(Async::Product(product));
        let sums = self.emitter.emit(op, &arguments, &vec![Width::W32; parts]);
        self.emitter.operations += parts;
        self.output(&sums, Type::U32)
    }
}
