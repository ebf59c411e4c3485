//! Drops stores that nothing can see, and makes those of a loop once after it.

use alloc::vec::Vec;

use warplens_ir::{Async, Edge, Effects, Exit, Instruction, Op};

use super::{
    Edits, Program,
    locations::{Location, SHARED},
};
use crate::limits;

pub fn plain_store(program: &Program, instruction: &Instruction) -> Option<Location> {
    program.locations.plain(instruction).filter(|_| matches!(instruction.op, Op::Store(_)))
}

/// Drops a store if its block stores to the same place again before anything may read it.
pub fn drop_overwritten(program: &Program, edits: &mut Edits) {
    for (index, block) in program.function.blocks.iter().enumerate() {
        let mut later: Vec<(Location, &Instruction)> = Vec::new();
        for (at, instruction) in block.instructions.iter().enumerate().rev() {
            if let Some(location) = plain_store(program, instruction) {
                if let Some((_, last)) = later.iter().find(|(other, _)| *other == location) {
                    edits.remove((index, at));
                    edits.absorb_access(last, instruction);
                } else if later.len() < limits::REMEMBERED_ACCESSES {
                    later.push((location, instruction));
                }
            } else if let Some(read) = program.locations.touches(instruction) {
                later.retain(|(location, _)| !location.may_overlap(read));
            }
        }
    }
}

/// Drops the stores to shared arrays that nothing reads. A bulk copy or a `wgmma` may read any.
pub fn drop_unread(program: &Program, edits: &mut Edits) {
    let mut read = 0;
    for instruction in program.function.blocks.iter().flat_map(|block| &block.instructions) {
        if let Op::Async(Async::Copy(_) | Async::Product(_)) = instruction.op {
            return;
        } else if instruction.op.effects().contains(Effects::READS)
            && !instruction.results.is_empty()
        {
            read |= program.locations.touches(instruction).map_or(0, |location| location.roots);
        }
    }
    for (index, block) in program.function.blocks.iter().enumerate() {
        for (at, instruction) in block.instructions.iter().enumerate() {
            if plain_store(program, instruction).is_some_and(|p| p.is_within(SHARED & !read)) {
                edits.remove((index, at));
            }
        }
    }
}

/// Moves a store that every iteration makes to one place, which nothing else in the loop may touch,
/// to the loop's only exit.
pub fn sink_out_of_loops(program: &Program, edits: &mut Edits) {
    let Program { function, graph, definitions, locations } = program;
    for header in 0..function.blocks.len() {
        let Some(latch) = graph.latch(header) else { continue };
        let (body, last) = (&function.blocks[header..latch], &function.blocks[latch]);
        let Some(exit) = last.exit.edges().map(Edge::target).find(|&to| to > latch) else {
            continue;
        };
        let leaves =
            |exit: &Exit| matches!(exit, Exit::Return) || exit.edges().any(|e| e.target() > latch);
        if body.iter().any(|block| leaves(&block.exit)) {
            continue;
        }
        let instructions = body.iter().chain([last]).flat_map(|block| &block.instructions);
        let touched: Vec<Location> = instructions.filter_map(|i| locations.touches(i)).collect();
        if touched.len() > limits::REMEMBERED_ACCESSES {
            continue;
        }
        for index in
            (header..=latch).filter(|&b| graph.innermost[b] == header && graph.dominates(b, latch))
        {
            for (at, store) in function.blocks[index].instructions.iter().enumerate() {
                if let Some(location) = plain_store(program, store)
                    && definitions.block(store.arguments[0]) < header
                    && touched.iter().filter(|other| other.may_overlap(location)).count() == 1
                {
                    edits.remove((index, at));
                    edits.insert((exit, 0), store.clone());
                }
            }
        }
    }
}
