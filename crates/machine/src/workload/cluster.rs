//! The clusters of a launch. One that has none is taken to have clusters of one block.

use alloc::{format, string::String};

use warplens_hardware::{Device, PORTABLE_CLUSTER_BLOCKS};
use warplens_model::Origin;
use warplens_source::Diagnostic;

use super::{Kernel, Shape, Workload, coordinates, spelled, volume};

/// How a grid is cut into clusters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Clusters {
    /// The blocks of one, and the clusters of the grid.
    pub extents: [u32; 3],
    pub grid: [u32; 3],
    pub blocks: u32,
}

impl Clusters {
    pub fn of(shape: &Shape) -> Self {
        let extents = shape.cluster.map_or([1; 3], |(extents, _)| extents);
        let grid = [0, 1, 2].map(|axis| shape.grid.0[axis] / extents[axis]);
        Self { extents, grid, blocks: volume(extents) as u32 }
    }

    pub fn count(self) -> u64 {
        volume(self.grid)
    }

    /// The linear index of a cluster's block, by its rank there.
    #[inline]
    pub fn block(self, cluster: u64, rank: u64) -> u64 {
        if self.blocks == 1 {
            return cluster;
        }
        let (outer, inner) = (coordinates(cluster, self.grid), coordinates(rank, self.extents));
        (0..3).rev().fold(0, |linear, axis| {
            let each = u64::from(self.extents[axis]);
            (linear * u64::from(self.grid[axis]) + u64::from(outer[axis])) * each
                + u64::from(inner[axis])
        })
    }

    /// The cluster that a block is in.
    pub fn around(self, block: u64) -> u64 {
        let at = coordinates(block, [0, 1, 2].map(|axis| self.grid[axis] * self.extents[axis]));
        (0..3).rev().fold(0, |linear, axis| {
            linear * u64::from(self.grid[axis]) + u64::from(at[axis] / self.extents[axis])
        })
    }
}

fn misfit(device: &Device, sms: u32, kernel: &Kernel, shape: &Shape) -> Option<String> {
    let (rule, name, card) = (kernel.ir.cluster, &kernel.name, device.card);
    let Some((extents, _)) = shape.cluster else {
        return rule.is_explicit.then(|| format!("`{name}` must be launched with a cluster shape"));
    };
    let (blocks, cluster) = (volume(extents), format!("a cluster of {}", spelled(extents)));
    let most = device.cluster_blocks();
    Some(if blocks == 0 {
        format!("{cluster} is empty")
    } else if let Some(required) = rule.required.filter(|&it| it != extents) {
        format!(
            "`{name}` is compiled for a cluster of {}, and not {}",
            spelled(required),
            spelled(extents)
        )
    } else if most == 1 && blocks > 1 {
        format!("clusters exist from CC 9.0, and the {card} is CC {}", device.cc_text())
    } else if blocks > most.into() {
        format!("{cluster} is too large for the {card}, which allows {most} blocks")
    } else if let Some(most) = rule.most_blocks.filter(|&most| blocks > most.into()) {
        format!("{cluster} is past the launch bounds of `{name}`, which allow {most} blocks")
    } else if blocks > sms.into() {
        format!("{cluster} needs an SM for each block, but the card is given {sms}")
    } else {
        let axis = (0..3).find(|&axis| !shape.grid.0[axis].is_multiple_of(extents[axis]))?;
        let (grid, axis) = (spelled(shape.grid.0), ["x", "y", "z"][axis]);
        format!("a grid of {grid} is not a multiple of {cluster} in {axis}")
    })
}

impl Workload {
    /// Gives a launch the shape that its kernel requires, unless it has one, and checks that.
    pub(super) fn settle_cluster(
        &mut self,
        kernel: &Kernel,
        shape: &mut Shape,
    ) -> Result<Clusters, Diagnostic> {
        let required = kernel.ir.cluster.required.map(|extents| (extents, Origin::Inferred));
        shape.cluster = shape.cluster.or(required);
        if let Some(message) = misfit(self.gpu.device, self.sms, kernel, shape) {
            return Err(Diagnostic::new(shape.span, message));
        }
        let clusters = Clusters::of(shape);
        if clusters.blocks > PORTABLE_CLUSTER_BLOCKS {
            self.note(&Diagnostic::new(
                shape.span,
                format!(
                    "A cluster of more than {PORTABLE_CLUSTER_BLOCKS} blocks launches only once the host has set cudaFuncAttributeNonPortableClusterSizeAllowed."
                ),
            ));
        }
        Ok(clusters)
    }
}
