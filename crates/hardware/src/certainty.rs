//! How well each rule is known for each device.

use crate::Device;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// This project measured it on this card.
    Measured,
    /// NVIDIA says so.
    Documented,
    /// Carried over from another generation or a third party's model.
    Assumed,
}

impl Certainty {
    pub fn name(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Documented => "documented",
            Self::Assumed => "assumed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Transactions of global loads and stores.
    Coalescing,
    /// Passes of shared accesses of up to 4 bytes.
    Banks,
    /// Passes of 8- and 16-byte shared accesses and `ldmatrix`.
    WideBanks,
    /// Transactions and passes of atomics.
    Atomics,
    /// Sectors and passes of `cp.async`.
    AsyncCopies,
    /// Passes of constant loads.
    Constant,
    /// When an L1 returns an old value.
    Staleness,
    /// Which line a full cache evicts.
    Replacement,
}

impl Device {
    pub fn certainty(&self, rule: Rule) -> Certainty {
        match rule {
            Rule::Replacement => Certainty::Assumed,
            Rule::Constant => Certainty::Documented,
            _ if self.cc == 90 => Certainty::Measured,
            Rule::Atomics | Rule::AsyncCopies => Certainty::Assumed,
            Rule::WideBanks | Rule::Staleness if self.cc >= 50 => Certainty::Assumed,
            _ => Certainty::Documented,
        }
    }
}
