//! The IR as text, for snapshots and for debugging.

use alloc::{format, string::String, vec::Vec};
use core::fmt::{self, Display, Formatter};

use crate::{Access, CacheOp, Edge, Exit, Kernel, Op, Order, Semantics, Unroll, Value};

fn word(value: impl fmt::Debug) -> String {
    format!("{value:?}").to_lowercase().replace(' ', "")
}

impl Display for Semantics {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.order {
            Order::Weak => Ok(()),
            order => write!(out, ".{}.{}", word(order), word(self.scope)),
        }
    }
}

impl Display for Access {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, ".{}{}", self.bytes, self.semantics)?;
        if self.cache != CacheOp::Default {
            write!(out, ".{}", word(self.cache))?;
        }
        out.write_str(if self.volatile { ".volatile" } else { "" })
    }
}

impl Display for Op {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Const(bits) if *bits < 1 << 16 => write!(out, "const {bits}"),
            Self::Const(bits) => write!(out, "const {bits:#x}"),
            Self::Special(special) => out.write_str(&word(special)),
            Self::Unary(op, num) => write!(out, "{}.{}", word(op), word(num)),
            Self::Binary(op, num) => write!(out, "{}.{}", word(op), word(num)),
            Self::Compare(op, num) => write!(out, "{}.{}", word(op), word(num)),
            Self::Math(op, num) => write!(out, "{}.{}", word(op), word(num)),
            Self::Convert { from, to } => write!(out, "convert.{}.{}", word(to), word(from)),
            Self::Load(access) => write!(out, "load{access}"),
            Self::Store(access) => write!(out, "store{access}"),
            Self::CopyAsync(access) => write!(out, "copy{access}"),
            Self::Atomic { op, scalar, access } => {
                write!(out, "atomic.{}.{}{access}", word(op), word(scalar))
            }
            Self::Fence(semantics) => write!(out, "fence{semantics}"),
            Self::Async(operation) => out.write_str(&word(operation)),
            other => out.write_str(&word(other)),
        }
    }
}

/// Numbers values in their order of appearance, so that a snapshot does not show how they were made.
struct Names(Vec<Option<usize>>, usize);

impl Names {
    fn list(&mut self, values: &[Value]) -> String {
        let mut name = |value: &Value| {
            let number = self.0[value.0 as usize].get_or_insert_with(|| {
                self.1 += 1;
                self.1 - 1
            });
            format!("v{number}")
        };
        values.iter().map(&mut name).collect::<Vec<_>>().join(", ")
    }

    fn block(&mut self, number: usize, values: &[Value]) -> String {
        match values {
            [] => format!("block{number}"),
            _ => format!("block{number}({})", self.list(values)),
        }
    }

    fn edge(&mut self, edge: &Edge) -> String {
        self.block(edge.target(), &edge.arguments)
    }
}

impl Display for Kernel {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut names = Names(alloc::vec![None; self.body.widths.len()], 0);
        for variable in &self.variables {
            let (storage, size) = (word(variable.storage), variable.size());
            writeln!(out, "{storage} {}: {size} bytes, align {}", variable.name, variable.align)?;
        }
        for (number, block) in self.body.blocks.iter().enumerate() {
            write!(out, "{}:", names.block(number, &block.parameters))?;
            match block.unroll {
                Unroll::Unspecified => writeln!(out)?,
                unroll => writeln!(out, " unroll {}", word(unroll))?,
            }
            for instruction in &block.instructions {
                let results = names.list(&instruction.results);
                write!(out, "  {results}{}", if results.is_empty() { "" } else { " = " })?;
                match instruction.op {
                    Op::Parameter(at) => {
                        write!(out, "parameter {}", self.parameters[at as usize].name)
                    }
                    Op::Address(id) => {
                        write!(out, "address {}", self.variables[id.0 as usize].name)
                    }
                    ref op if instruction.arguments.is_empty() => write!(out, "{op}"),
                    ref op => write!(out, "{op} {}", names.list(&instruction.arguments)),
                }?;
                writeln!(out)?;
            }
            match &block.exit {
                Exit::Return => writeln!(out, "  return"),
                Exit::Jump(edge) => writeln!(out, "  jump {}", names.edge(edge)),
                Exit::Branch { condition, then, otherwise } => {
                    let condition = names.list(&[*condition]);
                    let [then, otherwise] = [then, otherwise].map(|edge| names.edge(edge));
                    writeln!(out, "  branch {condition}, {then}, {otherwise}")
                }
            }?;
        }
        Ok(())
    }
}
