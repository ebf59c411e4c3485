//! From the operands of a bulk copy to the chunks that it moves, or to what the hardware faults on.

use alloc::{format, vec::Vec};

use warplens_hardware::LINE;
use warplens_ir::{
    BulkCopy, Direction,
    tensor_map::{self, AXES, TensorMap},
};
use warplens_model::Space;
use warplens_source::Diagnostic;

use super::{
    Issue, Spot,
    boxes::{self, Chunk},
    landing::{CHUNK, Reduction},
};
use crate::{address, machine::Machine};

/// A box starts at a multiple of this in shared memory.
const BOX_ALIGN: u32 = 128;

/// One lane's copy, once its operands are known to be sound.
pub(super) struct Plan {
    pub lane: usize,
    pub near: Spot,
    pub chunks: Vec<Chunk>,
    pub tensor: Option<(TensorMap, [i64; AXES])>,
    pub reduction: Reduction,
}

impl Machine {
    fn near_end(
        &mut self,
        issue: Issue,
        lane: usize,
        align: u32,
        bytes: u64,
    ) -> Result<Spot, Diagnostic> {
        let near = self.spot(issue, (BulkCopy::NEAR, lane), ("an end of a bulk copy", align))?;
        let most = issue.workload.gpu.device.limits.shared_per_block;
        if bytes > most.into() {
            let what = format!(
                "copies {bytes} bytes at once, but a block has at most {most} of shared memory"
            );
            return Err(self.fault(issue, lane, &what));
        }
        self.check_shared_bounds(issue, (BulkCopy::NEAR, lane), near.offset, bytes as u32);
        Ok(near)
    }

    pub(super) fn plan_run(
        &mut self,
        issue: Issue,
        copy: BulkCopy,
        lane: usize,
    ) -> Result<Plan, Diagnostic> {
        let [far, bytes] =
            [BulkCopy::FAR, BulkCopy::EXTENT].map(|at| self.argument(issue, at, lane));
        if !bytes.is_multiple_of(CHUNK.into()) {
            let what =
                format!("makes a bulk copy of {bytes} bytes, which is not a multiple of {CHUNK}");
            return Err(self.fault(issue, lane, &what));
        }
        let near = self.near_end(issue, lane, CHUNK, bytes)?;
        if copy.direction != Direction::Across {
            self.check_global_end(issue, lane, far, "the other end of a bulk copy")?;
        }
        let reduction = copy.reduction.and_then(|(op, scalar)| Some((op, scalar?)));
        let chunks = boxes::of_run(near.offset, far, bytes as u32);
        Ok(Plan { lane, near, chunks, tensor: None, reduction })
    }

    fn check_global_end(
        &self,
        issue: Issue,
        lane: usize,
        address: u64,
        what: &str,
    ) -> Result<(), Diagnostic> {
        if issue.workload.space_of(address) != Some(Space::Global) {
            return Err(self.fault(
                issue,
                lane,
                &format!("gives {what} that lies in no array of global memory"),
            ));
        }
        if !address.is_multiple_of(CHUNK.into()) {
            let (name, offset) = (
                &issue.workload.arrays[address::array(address) as usize].name,
                address::offset(address),
            );
            let what = format!(
                "has a misaligned address: a bulk copy starts at byte {offset} of {name}, which is not a multiple of {CHUNK}"
            );
            return Err(self.fault(issue, lane, &what).with_hint("the hardware faults on it"));
        }
        Ok(())
    }

    fn read_tensor_map(&mut self, issue: Issue, lane: usize) -> Result<TensorMap, Diagnostic> {
        let (workload, pointer) = (issue.workload, self.argument(issue, BulkCopy::FAR, lane));
        if !matches!(workload.space_of(pointer), Some(Space::Global | Space::Constant)) {
            let what = "gives a tensor map that is not in global or constant memory";
            let hint =
                "a map that is passed by value must be a `const __grid_constant__` parameter";
            return Err(self.fault(issue, lane, what).with_hint(hint));
        }
        let (name, align) =
            (&workload.arrays[address::array(pointer) as usize].name, tensor_map::ALIGN);
        if !pointer.is_multiple_of(align.into()) {
            let what = format!(
                "has a misaligned address: the tensor map in {name} is not at a multiple of {align}"
            );
            return Err(self.fault(issue, lane, &what));
        }
        let mut bytes = [0; tensor_map::BYTES];
        for (part, address) in
            bytes.chunks_mut(align as usize).zip((pointer..).step_by(align as usize))
        {
            if !address::same_window(address, pointer) {
                break;
            }
            let id = self.touch_line(workload, address)?;
            let words = &self.state.lines.get(id).data[(address % LINE) as usize / 4..];
            part.chunks_mut(4)
                .zip(words)
                .for_each(|(to, word)| to.copy_from_slice(&word.to_le_bytes()));
        }
        TensorMap::decode(&bytes).map_err(|why| {
            let error = self.fault(issue, lane, &format!("copies by the tensor map in {name}, which {why}"));
            let hint = "describe its tensor with the setting for tensor maps, or in host code with `cuTensorMapEncodeTiled`";
            if bytes == [0; tensor_map::BYTES] { error.with_hint(hint) } else { error }
        })
    }

    pub(super) fn plan_box(
        &mut self,
        issue: Issue,
        copy: BulkCopy,
        lane: usize,
    ) -> Result<Plan, Diagnostic> {
        let (map, rank) = (self.read_tensor_map(issue, lane)?, usize::from(copy.rank));
        let (scalar, mut corner) = (map.element.scalar(), [0; AXES]);
        for (axis, at) in corner.iter_mut().enumerate().take(rank) {
            *at = (self.argument(issue, BulkCopy::EXTENT + axis, lane) as i32).into();
        }
        let (start, reduction) =
            (corner[0] * i64::from(scalar.size()), copy.reduction.map(|(op, _)| (op, scalar)));
        let misfit = if map.rank != rank {
            Some(format!("gives {rank} coordinates for a tensor map of rank {}", map.rank))
        } else if start % i64::from(CHUNK) != 0 {
            Some(format!(
                "starts a box at byte {start} of its rows, which is not a multiple of {CHUNK}"
            ))
        } else if copy.direction == Direction::Store && corner.iter().any(|&at| at < 0) {
            Some("stores a box at a negative coordinate, which only a load may have".into())
        } else if reduction.is_some_and(|(op, scalar)| !op.can_reduce_in_bulk(scalar)) {
            Some(
                "makes a reduction that the copy engine does not have for the tensor's type".into(),
            )
        } else {
            None
        };
        if let Some(what) = misfit {
            return Err(self.fault(issue, lane, &what));
        }
        self.check_global_end(issue, lane, map.address, "a tensor")?;
        let near = self.near_end(issue, lane, BOX_ALIGN, boxes::span(&map))?;
        let mut chunks = boxes::of_box(&map, corner, near.offset);
        // An H100 stores the whole of a chunk in which a row of the tensor ends.
        if copy.direction == Direction::Store {
            chunks.iter_mut().for_each(|chunk| chunk.bytes = chunk.bytes.next_multiple_of(CHUNK));
        }
        Ok(Plan { lane, near, chunks, tensor: Some((map, corner)), reduction })
    }
}
