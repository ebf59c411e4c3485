//! The search for runs in which accesses pass each other.

use core::ops::ControlFlow;

use warplens_model::{Failure, Outcome, Scenario, Schedule};
use warplens_sim::{Exploration, Simulation};

use crate::bounds::WEAK_SEEDS;
use crate::task::Meter;

/// Is shown each run that ended, with the scenario that gives it again.
pub type Visit<'a> = &'a mut dyn FnMut(&Scenario, Result<&Simulation, Failure>) -> ControlFlow<()>;

/// Goes through every execution if half of `fuel` is enough, and gives whether it was. Otherwise it
/// spends the rest on seeded runs, which reach further into a large program.
pub async fn search(meter: &Meter, scenario: &Scenario, fuel: u64, visit: Visit<'_>) -> bool {
    let mut scenario = scenario.clone();
    Outcome { schedule: Schedule::Weak, ..Outcome::default() }.apply(&mut scenario);
    let Ok(start) = meter.compile(&scenario).await else { return false };
    let (mut exploration, until) = (Exploration::default(), meter.spent() + fuel / 2);
    while let Some(choices) = exploration.next_choices() {
        let mut simulation = start.clone();
        simulation.reorder(choices.clone());
        scenario.reorder = choices;
        let Some(ended) = run(meter, &mut simulation, until).await else { break };
        if exploration.learn(&simulation)
            && visit(&scenario, ended.map(|()| &simulation)).is_break()
        {
            break;
        }
        if exploration.is_exhausted() {
            return true;
        }
    }
    scenario.reorder.clear();
    let until = meter.spent() + fuel / 2;
    for seed in 1..=WEAK_SEEDS {
        scenario.seed = seed;
        let Ok(mut simulation) = meter.compile(&scenario).await else { break };
        let Some(ended) = run(meter, &mut simulation, until).await else { break };
        if visit(&scenario, ended.map(|()| &simulation)).is_break() {
            break;
        }
    }
    false
}

/// `None` if the fuel ran out first.
async fn run(
    meter: &Meter,
    simulation: &mut Simulation,
    until: u64,
) -> Option<Result<(), Failure>> {
    let ended = meter.run(simulation, until).await.and_then(|()| simulation.run(0));
    ended.map(|has_ended| has_ended.then_some(())).transpose()
}
