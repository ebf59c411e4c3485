//! Readings that are made before it is known whether the source makes them.

use core::ops::Range;

use super::Builder;

/// The values that a stretch of one block defines.
#[derive(Clone)]
pub(crate) struct Stretch {
    block: u32,
    values: Range<u32>,
}

impl Builder {
    pub(super) fn next_value(&self) -> u32 {
        self.kernel.body.widths.len() as u32
    }

    pub fn start_stretch(&self) -> Stretch {
        Stretch { block: self.state.block, values: self.next_value()..self.next_value() }
    }

    /// One that branches stays empty.
    pub fn end_stretch(&self, stretch: &mut Stretch) {
        if stretch.block == self.state.block {
            stretch.values.end = self.next_value();
        }
    }

    /// Leaves the stretch out of the kernel, unless the number that this gives is confirmed.
    pub fn withdraw(&mut self, stretch: Stretch) -> usize {
        self.withdrawn.push(stretch.values);
        self.withdrawn.len() - 1
    }

    pub fn confirm(&mut self, number: usize) {
        if self.is_emitting() {
            self.withdrawn[number] = 0..0;
        }
    }
}
