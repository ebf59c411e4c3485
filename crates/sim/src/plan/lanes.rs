//! One request that is given lane by lane.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_ir::{
    self as ir, Binary, Block, BlockId, Compare, Edge, Element, Exit, Num, Scalar, SiteId, Special,
    Width,
};
use warplens_machine::{Errors, Shape, Subject, Workload, limits};
use warplens_model::{Lanes, Op, Origin, SettingName, Space};
use warplens_source::Span;

use super::{
    operation::{self, Operation},
    writer::Writer,
};

/// Far beyond any card's shared memory, and still within its window of addresses.
const LARGEST_SHARED_OFFSET: u64 = 1 << 30;

pub fn plan(workload: &mut Workload, request: &Lanes) -> Result<(), Errors> {
    let spell = |offset: &Option<i64>| offset.map_or("-".into(), |offset| format!("{offset}"));
    let list: Vec<String> = request.offsets.iter().map(spell).collect();
    let text = &mut workload.text;
    text.subject = Subject::Offsets;
    let span = text.add("offsets", &list.join(","));
    let mut refusal = |setting, why: String| vec![text.error_in(setting, "", why)];
    let operation = Operation::new(request.op, request.space)
        .map_err(|(setting, why)| refusal(setting, why.into()))?;
    let element = element(request).map_err(|why| refusal(SettingName::Width, why))?;
    let offsets = offsets(request, operation, element.size)
        .map_err(|why| refusal(SettingName::Offsets, why))?;

    let mut kernel = kernel(&offsets, &element, span);
    operation.apply(&mut kernel, &element, span);
    operation.add_arrays(workload, &element, span, false);
    let shape = Shape {
        span,
        grid: ([1, 1, 1], Origin::Assumed),
        block: ([32, 1, 1], Origin::Assumed),
        dynamic_shared: (0, Origin::Given),
        cluster: None,
    };
    operation::launch(workload, kernel, shape, &[])
}

fn element(request: &Lanes) -> Result<Element, String> {
    let is_matrix = request.op.matrices().is_some();
    let width = request.width.unwrap_or(if is_matrix { 16 } else { 4 });
    let (name, scalar) = match (request.op, width) {
        _ if is_matrix && width != 16 => return Err("a row of a matrix is 16 bytes".into()),
        (Op::Atomic, 2) => ("half", Scalar::F16),
        (Op::Atomic, 4) => ("unsigned", Scalar::U32),
        (Op::Atomic, 8) => ("unsigned long long", Scalar::U64),
        (Op::Atomic, _) => return Err(format!("an atomic updates 2, 4 or 8 bytes, not {width}")),
        (Op::CopyAsync, 1 | 2) => {
            return Err(format!("`cp.async` copies 4, 8 or 16 bytes, not {width}"));
        }
        (_, 1) => ("char", Scalar::I8),
        (_, 2) => ("short", Scalar::I16),
        (_, 4) => ("float", Scalar::F32),
        (_, 8) => ("uint2", Scalar::U32),
        (_, 16) => ("uint4", Scalar::U32),
        _ => return Err(format!("a lane takes 1, 2, 4, 8 or 16 bytes, not {width}")),
    };
    let size = u32::from(width);
    let scalars = (0..size).step_by(scalar.size() as usize).map(|at| (at, scalar)).collect();
    Ok(Element { name: name.into(), size, align: size, scalars })
}

/// Each lane that takes part, with its offset.
fn offsets(request: &Lanes, operation: Operation, width: u32) -> Result<Vec<(u32, i64)>, String> {
    let count = request.offsets.len();
    if !(1..=32).contains(&count) {
        return Err(format!("give from 1 to 32 offsets, one for each lane, not {count}"));
    }
    let used = request.op.matrices().map_or(32, |matrices| 8 * u32::from(matrices));
    let most =
        if operation.space == Space::Shared { LARGEST_SHARED_OFFSET } else { limits::BUFFER_BYTES };
    let active =
        (0..used).zip(&request.offsets).filter_map(|(lane, offset)| Some((lane, (*offset)?)));
    let checked = active.map(|(lane, offset)| {
        if offset % i64::from(width) != 0 {
            Err(format!("lane {lane} is misaligned: its offset, {offset}, is not a multiple of the width, {width}"))
        } else if offset.unsigned_abs() > most {
            Err(format!("lane {lane} is at {offset}, and an offset is limited to {most}"))
        } else {
            Ok((lane, offset))
        }
    });
    checked.collect()
}

/// Each lane picks its offset, and those that have one load from there.
fn kernel(offsets: &[(u32, i64)], element: &Element, span: Span) -> ir::Kernel {
    let mut widths = Vec::new();
    let mut entry = Writer::new(&mut widths, span);
    let lane = entry.special(Special::ThreadIdx(0));
    let (mut offset, mut takes_part) =
        (entry.constant(0, Width::W64), entry.constant(0, Width::W32));
    for &(number, bytes) in offsets {
        let (number, own) =
            (entry.constant(number.into(), Width::W32), entry.constant(bytes as u64, Width::W64));
        let is_it =
            entry.value(ir::Op::Compare(Compare::Eq, Num::U32), &[lane, number], Width::W32);
        offset = entry.value(ir::Op::Select, &[is_it, own, offset], Width::W64);
        takes_part = entry.binary(Binary::Or, takes_part, is_it);
    }
    let base = entry.value(ir::Op::Parameter(0), &[], Width::W64);
    let pointer = entry.binary(Binary::Add, base, offset);
    let part = if element.scalars[0].1.size() == 8 { Width::W64 } else { Width::W32 };
    let access = ir::Access::plain(element.size as u8, SiteId(0));
    let load =
        entry.instruction(ir::Op::Load(access), &[pointer], &vec![part; element.scalars.len()]);

    let to = |block| Edge { to: BlockId(block), arguments: Vec::new() };
    let branch = Exit::Branch { condition: takes_part, then: to(1), otherwise: to(2) };
    let blocks = vec![
        Block { instructions: entry.instructions, exit: branch, ..Block::default() },
        Block { instructions: vec![load], exit: Exit::Jump(to(2)), ..Block::default() },
        Block::default(),
    ];
    let pointer = |argument| ir::Parameter {
        name: String::new(),
        span,
        argument,
        kind: ir::ParameterKind::Pointer {
            element: element.clone(),
            is_const: false,
            restrict: false,
        },
        role: ir::Role::Plain,
    };
    ir::Kernel {
        span,
        parameters: vec![pointer(0), pointer(1)],
        sites: vec![ir::Site { span, object_size: element.size, ..ir::Site::default() }],
        body: ir::Function { blocks, widths },
        ..ir::Kernel::default()
    }
}
