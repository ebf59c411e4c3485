//! What running all of a launch would take, from a few of its blocks on a machine of their own.

use alloc::{rc::Rc, vec, vec::Vec};

use super::{extrapolate::Extrapolation, sample::Sample};
use crate::{
    limits::{self, cost},
    machine::{Halt, Machine},
    regularity::Regularity,
    workload::{Budget, Coverage, Workload, coordinates},
};

#[derive(Clone)]
pub struct Probe {
    machine: Machine,
    pub regularity: Rc<Regularity>,
    /// The blocks that are still to run, last first.
    blocks: Vec<u64>,
    /// It stops as soon as a block shows that the launch needs more than this.
    affordable: Budget,
    forecast: Forecast,
}

/// By the dearest block that was tried.
#[derive(Clone, Copy, Default)]
pub struct Forecast {
    pub work: u64,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    /// What one block takes with its loops carried forward.
    pub block_cost: u64,
}

pub enum Verdict {
    Needs(Forecast),
    /// A block waits for another.
    Waits,
    /// A block has a fault, perhaps only for want of what earlier launches write.
    Fails,
    Endless,
}

impl Forecast {
    pub fn fits(&self, budget: &Budget) -> bool {
        self.work <= budget.instructions
            && self.memory_bytes <= budget.memory_bytes
            && self.output_bytes <= budget.output_bytes
    }
}

impl Probe {
    /// `workload` has the one launch.
    pub fn new(mut workload: Workload, affordable: Budget, patience: u64) -> Self {
        let regularity = Rc::new(Regularity::of(&workload, &workload.launches[0]));
        let launch = &mut workload.launches[0];
        let [x, y, z] = launch.clusters.grid.map(u64::from);
        let middle = x / 2 + x * (y / 2 + y * (z / 2));
        // In a small grid, two more blocks would be much of the work.
        let blocks = if launch.clusters.count() > 32 {
            vec![0, launch.clusters.count() - 1]
        } else {
            Vec::new()
        };
        launch.course.survey(regularity.clone(), patience);
        launch.course.coverage = Coverage::Chosen(vec![middle]);
        workload.budget = Budget::default();
        let machine = Machine::new(Rc::new(workload));
        Self { machine, regularity, blocks, affordable, forecast: Forecast::default() }
    }

    /// Takes what it spends from `fuel`. `None` if that ran out.
    pub fn run(&mut self, fuel: &mut u64) -> Option<Verdict> {
        loop {
            let before = self.machine.state.work;
            let left = self.affordable.instructions.min(limits::PROBE_WORK).saturating_sub(before);
            let result = self.machine.run(left.min(*fuel), u32::MAX);
            let work = self.machine.state.work;
            *fuel = fuel.saturating_sub(work - before);
            match self.machine.halt {
                Some(Halt::Endless) => return Some(Verdict::Endless),
                Some(Halt::OutOfBlocks) => self.take_block(),
                Some(Halt::Misled(_)) if self.machine.is_stalled() => return Some(Verdict::Waits),
                Some(Halt::Uncountable) => {
                    return Some(Verdict::Needs(Forecast { work: u64::MAX, ..self.forecast }));
                }
                _ if result.is_err()
                    || self.machine.halt.is_some()
                    || self.machine.end.is_some() =>
                {
                    return Some(Verdict::Fails);
                }
                _ if work - before < left => return None,
                _ => {
                    let blocks = self.machine.workload.launches[0].clusters.count();
                    let work =
                        self.machine.counts().work.saturating_mul(blocks).max(self.forecast.work);
                    let block_cost = limits::PROBE_WORK;
                    return Some(Verdict::Needs(Forecast {
                        work: work + 1,
                        block_cost,
                        ..self.forecast
                    }));
                }
            }
            match self.blocks.pop().filter(|_| self.forecast.fits(&self.affordable)) {
                Some(block) => self.machine.choose_block(block),
                None => return Some(Verdict::Needs(self.forecast)),
            }
        }
    }

    fn take_block(&mut self) {
        let output = core::mem::take(&mut self.machine.state.stdout).len() as u64;
        let sample = take_sample(&mut self.machine);
        let (workload, known) = (&*self.machine.workload, &mut self.forecast);
        let launch = &workload.launches[0];
        known.work = known.work.max(sample.counts.work.saturating_mul(launch.clusters.count()));
        known.block_cost = known.block_cost.max(sample.cost);
        // Often only one block prints, so the first alone is not multiplied.
        let printing = if sample.block == [0; 3] { 1 } else { launch.clusters.count() };
        known.output_bytes = known.output_bytes.max(output.saturating_mul(printing));
        let most_lines = known.work / cost::LINE;
        if known.fits(&self.affordable)
            && most_lines * cost::WRITTEN_LINE_BYTES > self.affordable.memory_bytes
        {
            let whole = Extrapolation { workload, launch, regularity: &self.regularity };
            let bytes = whole.grid(&whole.one_class(sample), &[]).memory_bytes();
            known.memory_bytes = known.memory_bytes.max(bytes);
        }
    }
}

/// The block that a machine has just ended.
pub fn take_sample(machine: &mut Machine) -> Sample {
    let cost = machine.work_since_counts();
    let (counts, seen) = (machine.take_counts(), machine.state.observation.take());
    let (launch, seen) = (machine.launch(), *seen.unwrap_or_default());
    let block = coordinates(launch.linear_cluster(seen.rank), launch.clusters.grid).map(u64::from);
    Sample::new(block, counts, cost, seen)
}
