//! PTX has no pointer types. Which parameters are pointers, and what arrays hold, follows from use.

use alloc::{vec, vec::Vec};

use warplens_ir::{
    Binary, Instruction, Kernel, Op, ParameterKind, Role, Scalar, Unary, Value, Width,
    analysis::{Definitions, PerValue},
};
use warplens_ptx::element_of;

/// How surely a value is a pointer that was made from a parameter or a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    No,
    Perhaps,
    Surely,
}

/// The kernel's locals must be in registers.
pub fn infer(kernel: &mut Kernel) {
    let definitions = Definitions::new(&kernel.body);
    let (certainty, kinds) = (certainties(kernel, &definitions), kinds(kernel));
    let mut accesses: Vec<(Value, Scalar)> = Vec::new();
    for instruction in kernel.body.instructions() {
        let scalar = accessed_scalar(kernel, instruction, &kinds);
        if let Op::Async(unit) = instruction.op {
            accesses.extend(unit.global_pointer(&instruction.arguments).map(|it| (it, scalar)));
        }
        accesses.extend(
            instruction.arguments[..instruction.op.pointer_count()].iter().map(|&it| (it, scalar)),
        );
    }
    // Floats are often moved as plain bits, so an access that shows one tells the most.
    accesses.sort_by_key(|(_, scalar)| !scalar.is_float());
    let (mut is_seen, mut found) = (PerValue::new(&kernel.body, false), Vec::new());
    for (pointer, scalar) in accesses {
        let mut pending = vec![pointer];
        while let Some(value) = pending.pop() {
            if certainty[value] == Certainty::No || core::mem::replace(&mut is_seen[value], true) {
                continue;
            }
            match definitions.instruction(value) {
                None => pending.extend(definitions.incoming(value)),
                Some(Instruction { op: Op::Select, arguments, .. }) => {
                    pending.extend(&arguments[1..])
                }
                Some(Instruction { op, arguments, .. }) if arguments.is_empty() => {
                    found.push((op.clone(), scalar))
                }
                Some(step) => pending
                    .extend(step.arguments.iter().find(|&&it| certainty[it] == certainty[value])),
            }
        }
    }
    let floats = kernel.body.instructions().filter_map(|instruction| match instruction.op {
        Op::Parameter(position) => Some((position as usize, kinds[instruction.results[0]]?)),
        _ => None,
    });
    for (position, scalar) in floats.collect::<Vec<_>>() {
        let kind = &mut kernel.parameters[position].kind;
        if matches!(*kind, ParameterKind::Scalar(own) if !own.is_float() && own.size() == scalar.size())
        {
            *kind = ParameterKind::Scalar(scalar);
        }
    }
    found.into_iter().for_each(|(root, scalar)| give_element(kernel, &root, scalar));
}

fn give_element(kernel: &mut Kernel, root: &Op, scalar: Scalar) {
    let element = element_of(scalar);
    match *root {
        Op::Parameter(position) if kernel.parameters[position as usize].role == Role::Plain => {
            kernel.parameters[position as usize].kind =
                ParameterKind::Pointer { element, is_const: false, restrict: false };
        }
        Op::Address(id) => {
            // Compilers declare every array as bytes.
            let variable = &mut kernel.variables[id.0 as usize];
            if let ([bytes], 1) = (&mut variable.extents[..], variable.element.size)
                && bytes.is_multiple_of(element.size)
            {
                (*bytes, variable.element) = (*bytes / element.size, element);
            }
        }
        _ => {}
    }
}

fn certainties(kernel: &Kernel, definitions: &Definitions) -> PerValue<Certainty> {
    let mut certainty = PerValue::new(&kernel.body, Certainty::No);
    for block in &kernel.body.blocks {
        for &parameter in &block.parameters {
            let incoming = definitions.incoming(parameter).iter().map(|&it| certainty[it]);
            certainty[parameter] = incoming.max().unwrap_or(Certainty::No);
        }
        for Instruction { op, arguments, results, .. } in &block.instructions {
            let Some(&result) = results.first().filter(|&&it| kernel.body.width(it) == Width::W64)
            else {
                continue;
            };
            let of = |at: usize| certainty[arguments[at]];
            certainty[result] = match *op {
                Op::Parameter(position) => match kernel.parameters[position as usize].kind {
                    ParameterKind::Pointer { .. } => Certainty::Surely,
                    ParameterKind::Scalar(_) => Certainty::Perhaps,
                },
                // What is added to one of these is no pointer itself.
                Op::Address(_) | Op::SharedPointer => Certainty::Surely,
                Op::Binary(Binary::Add | Binary::Or | Binary::And, _) => of(0).max(of(1)),
                Op::Binary(Binary::Sub, _) if of(1) < of(0) => of(0),
                Op::Select => of(1).max(of(2)),
                _ => Certainty::No,
            };
        }
    }
    certainty
}

/// The kind of float that each value is computed or used as, if any.
fn kinds(kernel: &Kernel) -> PerValue<Option<Scalar>> {
    let mut kinds = PerValue::new(&kernel.body, None);
    let float = |num: warplens_ir::Num| {
        num.is_float().then_some(if num.width() == Width::W32 { Scalar::F32 } else { Scalar::F64 })
    };
    for Instruction { op, arguments, results, .. } in kernel.body.instructions() {
        let (taken, given) = match *op {
            Op::Unary(Unary::FromHalf, _) => (Some(Scalar::F16), Some(Scalar::F32)),
            Op::Unary(Unary::FromBfloat, _) => (Some(Scalar::Bf16), Some(Scalar::F32)),
            Op::Unary(Unary::ToHalf, _) => (Some(Scalar::F32), Some(Scalar::F16)),
            Op::Unary(Unary::ToBfloat, _) => (Some(Scalar::F32), Some(Scalar::Bf16)),
            Op::Unary(_, num) | Op::Binary(_, num) | Op::Math(_, num) => (float(num), float(num)),
            Op::Compare(_, num) => (float(num), None),
            Op::Convert { from, to } => (float(from), float(to)),
            Op::Mma(shape) => (None, Some(shape.accumulator).filter(|it| it.is_float())),
            _ => continue,
        };
        arguments.iter().for_each(|&value| kinds[value] = kinds[value].or(taken));
        results.iter().for_each(|&value| kinds[value] = given);
    }
    // What a masked load gives meets another value before it is used, and a loop's sum leaves it so.
    let mut passed = Vec::new();
    for edge in kernel.body.blocks.iter().flat_map(|block| block.exit.edges()) {
        passed.extend(kernel.body.blocks[edge.target()].parameters.iter().zip(&edge.arguments));
    }
    for (&parameter, &argument) in passed.iter().rev().chain(&passed).copied() {
        let kind = kinds[parameter].or(kinds[argument]);
        (kinds[parameter], kinds[argument]) = (kind, kinds[argument].or(kind));
    }
    kinds
}

fn accessed_scalar(
    kernel: &Kernel,
    instruction: &Instruction,
    kinds: &PerValue<Option<Scalar>>,
) -> Scalar {
    let named =
        instruction.op.access().and_then(|access| kernel.sites[access.site.0 as usize].scalar);
    let named = named.unwrap_or(Scalar::I32);
    let mut data = instruction.results.iter().chain(instruction.arguments.iter().skip(1));
    let used = data.find_map(|&value| kinds[value]).filter(|it| it.size() == named.size());
    used.unwrap_or(match named {
        Scalar::U32 => Scalar::I32,
        Scalar::U64 => Scalar::I64,
        other => other,
    })
}
