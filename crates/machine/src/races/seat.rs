//! Where a warp stands among the others, which decides whom a scope includes.

use warplens_ir::Scope;

#[derive(Clone, Copy)]
pub struct Seat {
    /// 32 times its block's rank, plus its number. The blocks of a cluster have consecutive ranks.
    pub warp: u32,
    /// The step of its block's latest barrier.
    pub barrier: u32,
    pub cluster_blocks: u32,
    /// Whether a warp's lanes run in step, as they did before Volta.
    pub lockstep: bool,
}

impl Seat {
    /// The narrowest scope that holds another warp too.
    pub fn distance(self, other: u32) -> Scope {
        let (ours, theirs) = (self.warp / 32, other / 32);
        if ours == theirs {
            Scope::Block
        } else if ours / self.cluster_blocks == theirs / self.cluster_blocks {
            Scope::Cluster
        } else {
            Scope::Device
        }
    }

    /// Its block, its cluster and the device, each by its position in `SCOPES` and by a name that
    /// all its members share.
    pub(super) fn domains(self) -> impl Iterator<Item = (usize, u64)> {
        let block = self.warp / 32;
        let cluster = (self.cluster_blocks > 1).then_some((1, block / self.cluster_blocks));
        let domains = [Some((0, block)), cluster, Some((2, 0))].into_iter().flatten();
        domains.map(|(level, number)| (level, (level as u64) << 32 | u64::from(number)))
    }

    /// The lanes that learn and publish as one with these.
    pub(super) fn companions(self, lanes: u32) -> u32 {
        if self.lockstep { u32::MAX } else { lanes }
    }
}
