//! A request's part in finding races with bulk copies and `wgmma`.

use warplens_hardware::LINE;
use warplens_model::{Op, Space};

use super::Request;
use crate::{
    machine::{By, Inquest, Line, Mark},
    pattern::byte_mask,
    races::Viewpoint,
};

impl Request<'_> {
    /// Holds it against what the units have done, and if it `stays`, keeps it for what they will do.
    #[inline(never)]
    pub(super) fn meet_units(&mut self, stays: bool) {
        let (pattern, op, writes) = (self.pattern, self.access.op, self.writes());
        // Compilers hand what `cp.async` has written to `wgmma` with no fence.
        let by = By::Thread { needs_fence: writes && op != Op::CopyAsync };
        let (warp, step, span, is_atomic) =
            (self.resident.id, self.state.step, self.span(), op == Op::Atomic);
        let viewpoint = Viewpoint { seat: self.seat(), order: &self.resident.order };
        let (mut inquest, global) = Inquest::new(self.workload, self.launch, viewpoint, self.state);
        for used in &pattern.lines {
            let address = self.origin.wrapping_add_signed(used.distance);
            let number = address as u32 / LINE as u32;
            let (trace, line) = match self.binding.space {
                Space::Shared if number as usize >= self.block.lines.len() => continue,
                Space::Shared => (self.block.units.trace(number), Line::Shared(number)),
                _ => (global.entry(address).or_default(), Line::Global(address)),
            };
            let lanes_at = |bytes: u128| {
                let cells = pattern.cells(used).iter();
                let cells = cells.filter(|cell| byte_mask(cell.offset, pattern.width) & bytes != 0);
                cells.fold(0, |all, cell| all | cell.lanes)
            };
            let mark = Mark {
                bytes: used.bytes,
                warp,
                lanes: used.lanes,
                step,
                span,
                by,
                writes,
                is_atomic,
            };
            if stays {
                inquest.add(trace, line, mark, &lanes_at);
            } else {
                inquest.check(trace, line, &mark, &lanes_at);
            }
        }
    }
}
