//! A buffer's contents as a function of position, worked out by the interpreter when a line is first touched.

use alloc::{format, vec, vec::Vec};

use warplens_ir::{self as ir, Scalar};
use warplens_model::Number;
use warplens_source::{Diagnostic, Span};

use crate::{
    bytecode::{self, Constant, Program, Row},
    warp::{
        Code, Stop, Warp,
        rows::{each, join},
    },
};

pub struct Formula {
    program: Program,
    constants: Vec<Row>,
    span: Span,
}

/// The formula's results as floats and as integers, each in a low and a high row.
pub struct Values([[Row; 2]; 2]);

impl Values {
    pub fn get(&self, lane: usize, kind: Scalar) -> Number {
        let [float, integer] = self.0.each_ref().map(|[low, high]| join(low[lane], high[lane]));
        match kind {
            _ if kind.is_float() => Number::Float(f64::from_bits(float)),
            Scalar::Bool => Number::Float(f64::from_bits(float)),
            _ => Number::Signed(integer as i64),
        }
    }
}

impl Formula {
    /// The position is `(blockIdx.y << 32 | blockIdx.x) + threadIdx.x`. The kernel stores its value
    /// twice: as a `double`, then as a `long long`.
    pub fn new(kernel: &ir::Kernel, span: Span) -> Self {
        let program = bytecode::compile(kernel);
        let constants = program.constant_rows(&|constant| match constant {
            Constant::Bits(bits) => bits,
            _ => 0,
        });
        Self { program, constants, span }
    }

    pub fn can_fail(&self) -> bool {
        !self.program.operations.is_empty()
    }

    /// For `count` positions from `first`.
    pub fn at(&self, first: i64, count: u32) -> Result<Values, Diagnostic> {
        const PATIENCE: u32 = 1000;
        let threads = [[each(|lane| lane as u32), [0; 32], [0; 32]]];
        let code = Code {
            cluster: &[1; 3],
            program: &self.program,
            instructions: &self.program.code,
            constants: &self.constants,
            threads: &threads,
        };
        let mut warp = Warp::default();
        (warp.registers, warp.patience) =
            (vec![[0; 32]; self.program.registers as usize], PATIENCE);
        warp.start(0, [first as u32, (first >> 32) as u32, 0], 0, u32::MAX >> (32 - count));
        let mut result = || match warp.advance(code, &mut 0, &mut []) {
            Stop::Access(at) if self.program.accesses.len() == 2 => {
                let data = &self.program.accesses[at as usize].data;
                Ok([0, 1].map(|half| *warp.row(code, data[half])))
            }
            Stop::DivisionByZero { lane, .. } => Err(Diagnostic::new(
                self.span,
                format!("division by zero, at i = {}", first + lane as i64),
            )),
            _ => Err(Diagnostic::new(self.span, "only arithmetic can be used here")),
        };
        Ok(Values([result()?, result()?]))
    }
}
