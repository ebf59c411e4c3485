//! Takes a machine through its launches. It decides how much of each runs, and keeps the figures.

mod choice;
mod outcome;

use alloc::{boxed::Box, format, rc::Rc, vec::Vec};

use warplens_source::Diagnostic;

pub use self::outcome::Outcome;
use crate::{
    estimate::{Probe, Survey, take_sample},
    machine::{End, Halt, Machine, Spent},
    workload::Workload,
};

#[derive(Clone)]
pub struct Conductor {
    pub machine: Machine,
    /// Of the launches that have ended.
    outcomes: Vec<Outcome>,
    stage: Stage,
    /// The part of the machine's work that went into surveys.
    surveyed_work: u64,
    /// The work at which the running launch is given up, so that later ones have their turn.
    work_limit: u64,
    /// Why the running launch is estimated, though all of it was asked for.
    refusal: Option<Spent>,
}

#[derive(Clone)]
enum Stage {
    Probing(Box<Probe>),
    /// The blocks run side by side, as on a GPU.
    Together,
    Surveying(Box<Survey>),
}

impl Conductor {
    pub fn new(workload: Workload) -> Self {
        let mut conductor = Self {
            machine: Machine::new(Rc::new(workload)),
            outcomes: Vec::new(),
            stage: Stage::Together,
            surveyed_work: 0,
            work_limit: u64::MAX,
            refusal: None,
        };
        conductor.choose();
        conductor
    }

    /// Spends about `fuel`. Where the slices fall changes nothing.
    pub fn run(&mut self, mut fuel: u64) -> Result<(), Diagnostic> {
        while self.machine.end.is_none() && fuel > 0 {
            if let Stage::Probing(probe) = &mut self.stage {
                if let Some(verdict) = probe.run(&mut fuel) {
                    let regularity = probe.regularity.clone();
                    self.choose_by(verdict, regularity);
                }
                continue;
            }
            match self.machine.halt.clone() {
                Some(Halt::Undecided) => self.choose(),
                Some(Halt::OutOfBlocks) => self.go_on(),
                Some(Halt::Misled(why)) => self.give_up(End::Stopped(why)),
                Some(Halt::Uncountable | Halt::Endless) => self.give_up(self.uncountable()),
                None if self.machine.state.work >= self.work_limit => {
                    self.give_up(End::Spent(self.share_spent()));
                }
                None => {
                    let before = self.machine.state.work;
                    self.machine.run(fuel.min(self.work_limit - before), u32::MAX)?;
                    fuel = fuel.saturating_sub(self.machine.state.work - before);
                }
            }
        }
        Ok(())
    }

    /// The blocks that were to run have ended.
    fn go_on(&mut self) {
        let outcome = match &mut self.stage {
            Stage::Surveying(survey) => {
                if self.machine.state.observation.is_some() {
                    survey.add(take_sample(&mut self.machine));
                }
                if let Some([x, y, z]) = survey.next_block() {
                    let [columns, rows, _] = self.machine.launch().clusters.grid.map(u64::from);
                    return self.machine.choose_block(x + columns * (y + rows * z));
                }
                self.surveyed_work +=
                    survey.samples.values().map(|sample| sample.cost).sum::<u64>();
                outcome::of_survey(&mut self.machine, survey)
            }
            _ => outcome::of_blocks_together(&mut self.machine),
        };
        match outcome {
            Some(outcome) => self.close(outcome),
            None => self.give_up(self.uncountable()),
        }
    }

    fn close(&mut self, mut outcome: Outcome) {
        outcome.shortfall = outcome.shortfall.or(self.refusal.take().map(End::Spent));
        self.outcomes.push(outcome);
        self.stage = Stage::Together;
        self.machine.amend_course(|course| course.is_closed = true);
    }

    fn give_up(&mut self, why: End) {
        self.outcomes.push(Outcome { shortfall: Some(why), ..self.so_far() });
        (self.stage, self.refusal) = (Stage::Together, None);
        self.machine.take_counts();
        self.machine.give_up_launch();
    }

    fn uncountable(&self) -> End {
        let name = &self.machine.launch().kernel.name;
        End::Stopped(format!("The launch of {name} makes too many requests to count."))
    }

    fn share_spent(&self) -> Spent {
        let name = &self.machine.launch().kernel.name;
        Spent::instructions(format!(
            "The launch of {name} met its share of the budget of instructions"
        ))
    }

    /// What has really run of a launch that has not ended.
    fn so_far(&self) -> Outcome {
        let mut counts = self.machine.counts();
        if let Stage::Surveying(survey) = &self.stage {
            survey.samples.values().for_each(|sample| counts.add(&sample.counts, 1));
        }
        Outcome { counts, ..Outcome::default() }
    }

    /// For each launch that has begun.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let is_running =
            self.machine.has_begun_launch() && self.outcomes.len() == self.machine.state.launch;
        self.outcomes.iter().cloned().chain(is_running.then(|| self.so_far())).collect()
    }

    /// Why the figures are not all that was asked for.
    pub fn shortfall(&self) -> Option<&End> {
        let own = self.machine.end.as_ref().filter(|end| !matches!(end, End::Finished));
        own.or_else(|| self.outcomes.iter().find_map(|outcome| outcome.shortfall.as_ref()))
    }
}
