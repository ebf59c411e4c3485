//! Which blocks of a launch run. A run settles that as it goes, and a replay follows it.

use alloc::{rc::Rc, vec::Vec};

use crate::{
    bytecode::Instr,
    regularity::{Loop, Regularity},
};

#[derive(Clone, Default)]
pub struct Course {
    pub coverage: Coverage,
    /// Present if the launch is estimated.
    pub regularity: Option<Rc<Regularity>>,
    /// The work after which a chosen block carries even irregular loops forward.
    pub patience: u64,
    /// Whether no more blocks will be chosen.
    pub is_closed: bool,
    /// The step after which it was given up.
    pub last_step: Option<u32>,
}

/// It goes by whole clusters, which are single blocks in most launches.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Coverage {
    #[default]
    Undecided,
    Whole,
    /// So many together, spread evenly from the first to the last.
    Spread(u64),
    /// So many together, from the start of the grid.
    First(u64),
    /// These, one at a time and with their loops carried forward.
    Chosen(Vec<u64>),
}

impl Course {
    pub(crate) fn survey(&mut self, regularity: Rc<Regularity>, patience: u64) {
        (self.regularity, self.patience) = (Some(regularity), patience);
        self.coverage = Coverage::Chosen(Vec::new());
    }

    pub fn is_surveyed(&self) -> bool {
        matches!(self.coverage, Coverage::Chosen(_))
    }

    /// The kernel's code with an estimate's marks, if that is what runs.
    #[inline]
    pub(crate) fn marked_code(&self) -> Option<&[Instr]> {
        self.regularity
            .as_ref()
            .filter(|_| self.is_surveyed())
            .map(|regularity| &regularity.code[..])
    }

    /// A position in the code that runs, as one in the kernel's own.
    pub(crate) fn unmarked_position(&self, position: u32) -> u32 {
        let before = self.marked_code().map_or(&[][..], |code| &code[..position as usize]);
        position - before.iter().filter(|instr| matches!(instr, Instr::Mark(_))).count() as u32
    }

    pub(crate) fn shape_of_loop(&self, number: u32) -> &Loop {
        &self.regularity.as_ref().map_or(&[][..], |regularity| &regularity.loops)[number as usize]
    }
}
