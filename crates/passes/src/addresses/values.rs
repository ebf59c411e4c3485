//! Each integer value as a [`Sum`].
//!
//! A first sweep leaves the variables of loops opaque. It shows what one turn does to each, so that
//! a second sweep can write a counter as its first value plus its step for each turn.

use alloc::vec::Vec;

use warplens_ir::{
    Binary, Formula, Instruction, Irregular, Num, Op, Special, Unary, Value, Width,
    analysis::{Definitions, Graph, PerValue},
};

use super::{
    dependence::Dependences,
    sum::{Factor, Product, Sum},
};
use crate::{bits, limits};

const SCALING: Irregular = Irregular::DOUBLES.union(Irregular::HALVES);

/// What one turn does to a variable of its loop.
#[derive(Clone, Default)]
enum Change {
    #[default]
    Unknown,
    Adds(Sum),
    Scales(Irregular),
}

pub struct Values {
    pub sums: PerValue<Sum>,
    /// For a value that is fixed for the launch, how to compute its bits.
    formulas: PerValue<Option<Vec<Op>>>,
    /// For an opaque value that all threads share: whether it doubles or halves with a loop. For
    /// one that they do not: whether a thread's index is multiplied by such a value within it.
    scaling: PerValue<Irregular>,
    possible: PerValue<u64>,
    changes: PerValue<Change>,
}

impl Values {
    pub fn new(graph: &Graph, definitions: &Definitions, dependences: &Dependences) -> Self {
        let function = definitions.function;
        let mut values = Self {
            sums: PerValue::new(function, Sum::default()),
            formulas: PerValue::new(function, None),
            scaling: PerValue::new(function, Irregular::empty()),
            possible: PerValue::new(function, 0),
            changes: PerValue::new(function, Change::Unknown),
        };
        values.sweep(graph, definitions, dependences);
        let mut has_loops = false;
        for (header, _) in function.loops() {
            has_loops = true;
            for &variable in &function.blocks[header].parameters {
                values.changes[variable] = values.change(variable, graph, definitions);
            }
        }
        if has_loops {
            values.sweep(graph, definitions, dependences);
        }
        values
    }

    fn change(&self, variable: Value, graph: &Graph, definitions: &Definitions) -> Change {
        let Some((_, next)) = definitions.carried(variable, graph) else { return Change::Unknown };
        let (own, header) = (Factor::Opaque(variable), definitions.block(variable));
        let is_invariant = |sum: &Sum| {
            sum.factors().all(|factor| match factor {
                Factor::Opaque(value) | Factor::Power(value) => definitions.block(value) < header,
                _ => true,
            })
        };
        let multiple = |value: Value| {
            let times = self.sums[value].coefficient(own);
            let rest = self.sums[value].plus(&Sum::of(own), times.checked_neg()?)?;
            (times != 0 && is_invariant(&rest)).then_some((times, rest))
        };
        match (multiple(next), definitions.instruction(next)) {
            (Some((1, step)), _) => Change::Adds(step),
            (Some((2.., _)), _) => Change::Scales(Irregular::DOUBLES),
            (
                _,
                Some(Instruction {
                    op: Op::Binary(Binary::Shr | Binary::Div, _), arguments, ..
                }),
            ) if multiple(arguments[0]).is_some() => Change::Scales(Irregular::HALVES),
            _ => Change::Unknown,
        }
    }

    fn sweep(&mut self, graph: &Graph, definitions: &Definitions, dependences: &Dependences) {
        let function = definitions.function;
        for (index, block) in function.blocks.iter().enumerate() {
            for &parameter in &block.parameters {
                self.possible[parameter] = bits::all(function.width(parameter));
                let counted = self.counter(parameter, index, graph, definitions);
                self.sums[parameter] =
                    counted.unwrap_or_else(|| Sum::of(Factor::Opaque(parameter)));
                self.scaling[parameter] = match self.changes[parameter] {
                    Change::Scales(scaling) => scaling,
                    _ => self.inherited(parameter, definitions.incoming(parameter), dependences),
                };
            }
            for instruction in &block.instructions {
                for &result in &instruction.results {
                    self.instruction(instruction, result, definitions, dependences);
                }
            }
        }
    }

    fn counter(&self, value: Value, header: usize, graph: &Graph, of: &Definitions) -> Option<Sum> {
        let (Change::Adds(step), Some((first, _))) =
            (&self.changes[value], of.carried(value, graph))
        else {
            return None;
        };
        let step = step.substitute(&|factor| match factor {
            Factor::Opaque(outer) => self.sums[outer].clone(),
            other => Sum::of(other),
        })?;
        self.sums[first].plus(&step.times(&Sum::of(Factor::Turn(header)))?, 1)
    }

    fn instruction(
        &mut self,
        instruction: &Instruction,
        result: Value,
        definitions: &Definitions,
        dependences: &Dependences,
    ) {
        let (Instruction { op, arguments, .. }, width) =
            (instruction, definitions.function.width(result));
        let inputs = [0, 1, 2].map(|at| arguments.get(at).map_or(0, |&it| self.possible[it]));
        let constant = arguments.get(1).and_then(|&second| definitions.constant(second));
        self.possible[result] = bits::possible(op, width, inputs, constant);
        self.formulas[result] = self.formula_of(instruction);
        let whole = match self.formulas[result] {
            Some(_) => Factor::Fixed(result),
            None => Factor::Opaque(result),
        };
        self.sums[result] = self.arithmetic(instruction, width).unwrap_or_else(|| Sum::of(whole));
        self.scaling[result] = match *op {
            // `n >> level` halves as the level rises.
            Op::Binary(Binary::Shr, _) if dependences.values[result].threads == 0 => {
                reversed(self.trend(arguments[1])) | self.inherited(result, arguments, dependences)
            }
            Op::Binary(Binary::Div, _) if dependences.values[result].threads == 0 => {
                let [above, below] =
                    [0, 1].map(|at| self.inherited(result, &arguments[at..=at], dependences));
                above | reversed(below)
            }
            _ if op.is_pure() => self.inherited(result, arguments, dependences),
            _ => Irregular::empty(),
        };
    }

    fn arithmetic(
        &self,
        Instruction { op, arguments, .. }: &Instruction,
        width: Width,
    ) -> Option<Sum> {
        let sum = |at: usize| &self.sums[arguments[at]];
        match *op {
            Op::Const(bits) => Some(Sum::constant(width.signed_value(bits))),
            Op::Special(Special::ThreadIdx(axis)) => Some(Sum::of(Factor::Thread(axis))),
            Op::Special(Special::BlockIdx(axis)) => Some(Sum::of(Factor::Block(axis))),
            Op::SharedPointer => Some(sum(0).clone()),
            Op::Convert { from, to } if !from.is_float() && !to.is_float() => Some(sum(0).clone()),
            Op::Unary(Unary::Negate, num) if !num.is_float() => Sum::default().plus(sum(0), -1),
            Op::Unary(Unary::Not, _) => Sum::constant(-1).plus(sum(0), -1),
            Op::Binary(op, num) if !num.is_float() => match op {
                Binary::Add => sum(0).plus(sum(1), 1),
                Binary::Sub => sum(0).plus(sum(1), -1),
                Binary::Mul => sum(0).times(sum(1)),
                // Compilers write a sum that carries nothing like this.
                Binary::Or if self.possible[arguments[0]] & self.possible[arguments[1]] == 0 => {
                    sum(0).plus(sum(1), 1)
                }
                Binary::Shl => sum(0).times(&match sum(1).as_constant() {
                    Some(count @ 0..62) => Sum::constant(1 << count),
                    _ => Sum::of(Factor::Power(arguments[1])),
                }),
                _ => None,
            },
            _ => None,
        }
    }

    fn formula_of(&self, Instruction { op, arguments, .. }: &Instruction) -> Option<Vec<Op>> {
        let is_fixed = match op {
            Op::Special(which) => matches!(
                which,
                Special::BlockDim(_)
                    | Special::GridDim(_)
                    | Special::ClusterDim(_)
                    | Special::HasCluster
                    | Special::DynamicSharedBytes
            ),
            Op::Const(_) | Op::Parameter(_) | Op::Address(_) | Op::Select => true,
            Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Convert { .. } => true,
            _ => false,
        };
        let mut operations = Vec::new();
        for &argument in arguments.iter().filter(|_| is_fixed) {
            operations.extend_from_slice(self.formulas[argument].as_ref()?);
        }
        operations.push(op.clone());
        (is_fixed && operations.len() <= limits::FORMULA_OPERATIONS).then_some(operations)
    }

    /// Whether the factor is the same throughout the launch.
    pub fn is_fixed(&self, factor: Factor) -> bool {
        matches!(factor, Factor::Fixed(value) | Factor::Power(value) if self.formulas[value].is_some())
    }

    /// Adds the coefficient times the fixed factors among these to a formula.
    pub fn add_term(
        &self,
        formula: &mut Formula,
        product: &[Factor],
        coefficient: i64,
        of: &Definitions,
    ) {
        let (is_first, operations) = (formula.is_zero(), &mut formula.0);
        operations.push(Op::Const(coefficient as u64));
        for &factor in product.iter().filter(|&&factor| self.is_fixed(factor)) {
            let (Factor::Fixed(value) | Factor::Power(value)) = factor else { continue };
            operations.extend(self.formulas[value].iter().flatten().cloned());
            if of.function.width(value) == Width::W32 {
                operations.push(Op::Convert { from: Num::I32, to: Num::I64 });
            }
            let op = if factor == Factor::Power(value) { Binary::Shl } else { Binary::Mul };
            operations.push(Op::Binary(op, Num::I64));
        }
        if !is_first {
            operations.push(Op::Binary(Binary::Add, Num::I64));
        }
    }

    /// What happens to two to the power of a value as its loops go on.
    fn trend(&self, exponent: Value) -> Irregular {
        let of_term = |(product, coefficient): &(Product, i64)| match product[..] {
            [Factor::Turn(_)] if *coefficient > 0 => Irregular::DOUBLES,
            [Factor::Turn(_)] => Irregular::HALVES,
            _ => Irregular::empty(),
        };
        self.sums[exponent].0.iter().map(of_term).collect()
    }

    fn scaling_of(&self, factor: Factor) -> Irregular {
        match factor {
            Factor::Opaque(value) => self.scaling[value],
            Factor::Power(exponent) => self.trend(exponent),
            _ => Irregular::empty(),
        }
    }

    /// Whether the sum multiplies a thread's index by something that doubles or halves.
    pub fn scales_thread(&self, sum: &Sum, dependences: &Dependences) -> Irregular {
        let by_thread = |factor: &Factor| match *factor {
            Factor::Thread(_) => true,
            Factor::Opaque(value) | Factor::Power(value) => dependences.values[value].threads != 0,
            _ => false,
        };
        let terms = sum.0.iter().filter(|(product, _)| product.iter().any(by_thread));
        terms.flat_map(|(product, _)| product).map(|&factor| self.scaling_of(factor)).collect()
    }

    fn inherited(&self, result: Value, sources: &[Value], dependences: &Dependences) -> Irregular {
        let of_source = |&source: &Value| match dependences.values[result].threads {
            0 => self.sums[source].factors().map(|factor| self.scaling_of(factor)).collect(),
            _ => self.scales_thread(&self.sums[source], dependences),
        };
        sources.iter().map(of_source).collect()
    }
}

fn reversed(scaling: Irregular) -> Irregular {
    if scaling.is_empty() || scaling == SCALING { scaling } else { scaling ^ SCALING }
}
