//! Whether a launch runs whole or is estimated.

use alloc::{boxed::Box, format, rc::Rc};

use warplens_words::grouped;

use super::{Conductor, Outcome, Stage};
use crate::{
    estimate::{Forecast, Probe, Survey, Verdict},
    limits::{self, cost},
    machine::Spent,
    regularity::Regularity,
    workload::{Budget, Coverage, Launch},
};

impl Conductor {
    /// The launch in hand, and those after it.
    fn remaining(&self) -> &[Launch] {
        &self.machine.workload.launches[self.machine.state.launch..]
    }

    fn is_all_wanted(&self) -> bool {
        let workload = &self.machine.workload;
        workload.sample.is_some() || workload.arrays.iter().any(|array| !array.dumps.is_empty())
    }

    /// What is left of the run's budgets, less a reserve for later launches.
    fn budget_left(&self) -> Budget {
        let (budget, state) = (self.machine.workload.budget, &self.machine.state);
        let instructions = budget.instructions.saturating_sub(state.work);
        Budget {
            instructions: instructions
                - if self.remaining().len() > 1 { instructions / 8 } else { 0 },
            memory_bytes: budget.memory_bytes.saturating_sub(state.bytes),
            output_bytes: budget.output_bytes.saturating_sub(state.stdout.len() as u64),
        }
    }

    /// The most that the launch may need, and still run whole.
    fn affordable(&self) -> Budget {
        let (left, launch) = (self.budget_left(), self.machine.launch());
        if self.is_all_wanted() {
            return left;
        }
        let is_alike = |other: &&Launch| {
            Rc::ptr_eq(&other.kernel, &launch.kernel) && other.blocks_total == launch.blocks_total
        };
        let share = limits::WHOLE_WORK.saturating_sub(self.machine.state.work - self.surveyed_work)
            / self.remaining().iter().filter(is_alike).count() as u64;
        let gives_addresses =
            self.remaining()[1..].iter().any(|later| later.gathers_by_what(launch));
        let share = share * if gives_addresses { limits::INDEX_BONUS } else { 1 };
        let memory = limits::WHOLE_MEMORY_BYTES.saturating_sub(self.machine.state.bytes);
        Budget {
            instructions: left.instructions.min(share.max(limits::SMALL_WORK)),
            memory_bytes: left.memory_bytes.min(memory.max(limits::SMALL_MEMORY_BYTES)),
            ..left
        }
    }

    /// Launches that repeat an earlier one take nothing.
    fn survey_allowance(&self) -> u64 {
        let launches = self.remaining();
        let is_new =
            |&at: &usize| !launches[..at].iter().any(|earlier| launches[at].repeats(earlier));
        (limits::SURVEY_WORK.saturating_sub(self.surveyed_work)
            / (0..launches.len()).filter(is_new).count() as u64)
            .max(limits::SMALL_WORK)
            .min(self.budget_left().instructions / 3)
    }

    pub(super) fn choose(&mut self) {
        let (workload, launch) = (&self.machine.workload, self.machine.launch());
        let reserve = self.remaining().len() > 1 && !workload.is_index_only;
        self.work_limit = match reserve {
            true => self.machine.state.work + self.budget_left().instructions,
            false => u64::MAX,
        };
        let sampled = workload.sample.map(|it| u64::from(it.div_ceil(launch.cluster_blocks())));
        if let Some(clusters) = sampled.filter(|&it| it < launch.clusters.count()) {
            let regularity = Rc::new(Regularity::of(workload, launch));
            return self.run_together(Coverage::Spread(clusters), Some(regularity));
        }
        let has_phases = workload.launches.iter().any(|launch| launch.is_later_phase);
        let is_steered = !workload.turns.is_empty() || self.machine.state.weak.is_some();
        let needs_all = has_phases || is_steered || launch.kernel.program.has_grid_barrier();
        if needs_all || most_needed(launch).is_some_and(|most| most.fits(&self.affordable())) {
            return self.run_together(Coverage::Whole, None);
        }
        if let Some(outcome) = self.repeated_outcome().filter(|_| !self.is_all_wanted()) {
            self.machine
                .amend_course(|course| course.coverage = Coverage::Chosen(Default::default()));
            return self.close(outcome);
        }
        let (affordable, patience) =
            (self.affordable(), self.survey_allowance() / limits::LEAST_SAMPLES);
        self.stage =
            Stage::Probing(Box::new(Probe::new(self.machine.launch_alone(), affordable, patience)));
    }

    /// The estimate of an earlier launch with the same kernel, shape and arguments.
    fn repeated_outcome(&self) -> Option<Outcome> {
        let (launch, mut earlier) =
            (self.machine.launch(), self.machine.workload.launches.iter().zip(&self.outcomes));
        let (_, outcome) = earlier.find(|(it, outcome)| {
            it.course.is_surveyed() && outcome.is_complete && launch.repeats(it)
        })?;
        Some(outcome.repeated(launch))
    }

    pub(super) fn choose_by(&mut self, verdict: Verdict, regularity: Rc<Regularity>) {
        let (workload, launch) = (&self.machine.workload, self.machine.launch());
        let warps = launch.blocks_total.saturating_mul(launch.threads.len() as u64);
        let is_tried_whole = self.is_all_wanted() || warps <= limits::UNFORESEEN_WARPS;
        let block_cost = match verdict {
            Verdict::Needs(forecast) if !forecast.fits(&self.affordable()) => {
                self.refusal = self.is_all_wanted().then(|| self.refusal(forecast));
                forecast.block_cost
            }
            Verdict::Waits if !is_tried_whole => {
                let waves = 2 * launch.clusters_in_wave();
                return self.run_together(
                    Coverage::First(waves.min(launch.clusters.count())),
                    Some(regularity),
                );
            }
            Verdict::Fails if !is_tried_whole => 0,
            // Whoever sets a budget is told when the loop meets it.
            Verdict::Endless if workload.budget == Budget::default() => 0,
            _ => return self.run_together(Coverage::Whole, None),
        };
        let allowance = self.survey_allowance();
        let survey = Survey::new(regularity.clone(), launch.clusters.grid, allowance, block_cost);
        self.stage = Stage::Surveying(Box::new(survey));
        self.machine
            .amend_course(|course| course.survey(regularity, allowance / limits::LEAST_SAMPLES));
    }

    fn run_together(&mut self, coverage: Coverage, regularity: Option<Rc<Regularity>>) {
        self.stage = Stage::Together;
        self.machine
            .amend_course(|course| (course.coverage, course.regularity) = (coverage, regularity));
    }

    fn refusal(&self, forecast: Forecast) -> Spent {
        let (budget, left) = (self.machine.workload.budget, self.budget_left());
        let words = |limit, what| {
            let name = &self.machine.launch().kernel.name;
            let launch = if self.machine.workload.is_index_only {
                "The launch".into()
            } else {
                format!("The launch of {name}")
            };
            format!(
                "{launch} is only estimated, since running all of it would pass the budget of {} {what}",
                grouped(limit)
            )
        };
        if forecast.work > left.instructions {
            Spent::instructions(words(budget.instructions, "instructions"))
        } else if forecast.memory_bytes > left.memory_bytes {
            Spent::memory(words(budget.memory_bytes, "bytes of memory"))
        } else {
            Spent::output(words(budget.output_bytes, "bytes of output"))
        }
    }
}

/// A bound on what a launch needs, if it has no loop and prints nothing.
fn most_needed(launch: &Launch) -> Option<Forecast> {
    let program = &launch.kernel.program;
    let has_loops = launch.kernel.ir.body.loops().next().is_some();
    let warps = launch.blocks_total.saturating_mul(launch.threads.len() as u64);
    let lines = warps.saturating_mul(32 * program.accesses.len() as u64);
    let arithmetic = program.code.len() as u64 + cost::MMA * program.operations.len() as u64;
    (!has_loops && !program.prints() && !program.units.accesses_memory).then(|| Forecast {
        work: warps.saturating_mul(arithmetic).saturating_add(lines.saturating_mul(cost::LINE)),
        memory_bytes: lines.saturating_mul(cost::WRITTEN_LINE_BYTES),
        ..Forecast::default()
    })
}
