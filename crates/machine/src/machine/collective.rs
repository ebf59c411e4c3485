//! Operations in which the lanes of a warp take part together.

use alloc::{format, vec};

use smallvec::SmallVec;
use warplens_hardware::lanes;
use warplens_ir::{Op, Shuffle, fold};
use warplens_source::Diagnostic;

use super::{Resident, State, mma};
use crate::{
    bytecode::{Operation, Reg, Row},
    findings,
    limits::cost,
    warp::rows::{blend, each, lanes_where, nonzero, spread},
    workload::Launch,
};

/// Each party is some lanes, at an operation by its position in the program. All are of one kind.
pub fn run(
    state: &mut State,
    launch: &Launch,
    resident: &mut Resident,
    parties: &[(u32, u32)],
) -> Result<(), Diagnostic> {
    let (code, warp) = (launch.code(), &mut resident.warp);
    let operation_at = |at: u32| &code.program.operations[at as usize];
    let (operation, active) =
        (operation_at(parties[0].1), parties.iter().fold(0, |all, party| all | party.0));
    let joined = |reg: &dyn Fn(&Operation) -> Reg| {
        let add = |row: Row, &(lanes, at): &(u32, u32)| {
            blend(&spread(lanes), warp.row(code, reg(operation_at(at))), &row)
        };
        parties[1..].iter().fold(*warp.row(code, reg(operation)), add)
    };
    let arguments: SmallVec<[Row; 4]> =
        (0..operation.arguments.len()).map(|at| joined(&|it| it.arguments[at].reg)).collect();
    let argument = |at: usize| &arguments[at];
    let result = match operation.op {
        Op::Shuffle(kind) => each(|lane| {
            let source = source_lane(kind, lane as u32, argument(2)[lane], argument(3)[lane]);
            // What an inactive lane gives is undefined. Sums that lean on it come out right on an H200.
            if active >> source & 1 != 0 { argument(1)[source] } else { 0 }
        }),
        Op::Ballot => {
            let votes = active & nonzero(argument(1));
            each(|lane| votes & argument(0)[lane])
        }
        Op::Match => {
            state.work += cost::LANEWISE * 8;
            let high = joined(&|it| {
                if it.arguments[1].wide { it.arguments[1].reg.high() } else { Reg::ZERO }
            });
            let value = |lane: usize| (argument(1)[lane], high[lane]);
            each(|lane| {
                active & argument(0)[lane] & lanes_where(|other| value(other) == value(lane))
            })
        }
        Op::Reduce(op, num) => each(|lane| {
            let values = lanes(active & argument(0)[lane]).map(|other| argument(1)[other].into());
            values.reduce(|a, b| fold::binary(op, num, a, b).unwrap_or(a)).unwrap_or(0) as u32
        }),
        Op::Mma(shape) => {
            if active != u32::MAX {
                let warp = findings::warp(launch, resident.id);
                let message =
                    format!("mma needs all 32 lanes, but {warp} has {}", active.count_ones());
                return Err(Diagnostic::new(operation.span, message));
            }
            state.work += cost::MMA;

            let mut results = vec![[0; 32]; operation.results.len()];
            mma::multiply(shape, &arguments, &mut results);
            for (to, row) in operation.results.iter().zip(&results) {
                warp.set(to.reg, row);
            }
            return Ok(());
        }
        _ => {
            let (mut pending, ended) = (active, !warp.paths.live());
            while pending != 0 {
                let together = argument(0)[pending.trailing_zeros() as usize];
                resident.order.meet(resident.id, together | ended, state.step, &mut state.work);
                pending &= !lanes_where(|lane| argument(0)[lane] == together);
            }
            return Ok(());
        }
    };
    for &(lanes, at) in parties {
        warp.set_lanes(operation_at(at).results[0].reg, &result, lanes);
    }
    Ok(())
}

/// As PTX's `shfl.sync` has it.
fn source_lane(kind: Shuffle, lane: u32, operand: u32, width: u32) -> usize {
    let segment = 32u32.wrapping_sub(width) % 32;
    let (first, operand) = (lane & segment, operand % 32);
    let last = first | !segment & 31;
    let source = match kind {
        Shuffle::Index => Some(first | operand & !segment),
        Shuffle::Up => lane.checked_sub(operand).filter(|&source| source >= first),
        Shuffle::Down => Some(lane + operand),
        Shuffle::Xor => Some(lane ^ operand),
    };
    source.filter(|&source| source <= last).unwrap_or(lane) as usize
}
