//! From a scenario to compiled kernels, their launches and their arrays. Nothing here changes during
//! a run.

mod array;
mod assume;
mod buffers;
mod cuda;
mod expression;
mod fill;
mod kernel;
mod lanes;
mod launch;
mod text;
mod texture;

use alloc::{format, string::String, vec, vec::Vec};

use warplens_hardware::{Device, Gpu};
use warplens_model::{Dlcm, Failure, Finding, Program, Scenario, Schedule, Space, Turn};

pub use self::{
    array::{Array, Contents},
    launch::{Launch, coordinates},
    text::{Text, option_error},
};
use crate::{address, limits};

#[derive(Clone)]
pub struct Plan {
    pub gpu: Gpu,
    pub sms: u32,
    pub schedule: Schedule,
    pub seed: u32,
    pub turns: Vec<Turn>,
    pub budget: Budget,
    pub text: Text,
    pub arrays: Vec<Array>,
    /// Never empty, once the plan is made.
    pub launches: Vec<Launch>,
    pub kernels: Vec<String>,
    /// What was assumed.
    pub notes: Vec<Finding>,
    /// Whether the user gave only addresses, and no program that could race or be uninitialised.
    pub is_index_only: bool,
}

#[derive(Clone, Copy)]
pub struct Budget {
    pub instructions: u64,
    pub memory_bytes: u64,
    pub output_bytes: u64,
}

/// The device that a scenario names, with its switches set.
///
/// # Errors
/// If there is no such device, or it lacks a choice that the scenario makes.
pub fn gpu(scenario: &Scenario) -> Result<Gpu, Failure> {
    let name = scenario.arch.as_deref().unwrap_or("hopper");
    let device = Device::find(name).ok_or_else(|| {
        let known: Vec<&str> = Device::representatives().map(|device| device.id).collect();
        let hint = format!("use {}, a compute capability such as 3.5, or a card", known.join(", "));
        option_error("--arch", format!("there is no architecture `{name}`"), Some(hint))
    })?;
    let l1_loads = scenario.dlcm.map(|dlcm| dlcm == Dlcm::Ca);
    Gpu::new(device, l1_loads, None).map_err(|why| option_error("--dlcm", why, None))?;
    let wrong_split = match scenario.l1_kb {
        Some(_) if !device.has_l1_split() => {
            Some(format!("the {} has no choice of L1 size: only Fermi and Kepler do", device.card))
        }
        None | Some(16 | 48) => None,
        Some(other) => Some(format!("L1 is 16 or 48 KB, not {other}")),
    };
    if let Some(why) = wrong_split {
        return Err(option_error("--l1-kb", why, None));
    }
    Gpu::new(device, l1_loads, scenario.bank_size)
        .map_err(|why| option_error("--bank-size", why, None))
}

impl Plan {
    pub fn new(scenario: &Scenario) -> Result<Self, Failure> {
        let gpu = gpu(scenario)?;
        let sms = scenario.sms.unwrap_or(gpu.device.sms);
        if !(1..=limits::SMS).contains(&sms) {
            let why = format!("the number of SMs is from 1 to {}, not {sms}", limits::SMS);
            return Err(option_error("--sms", why, None));
        }
        if scenario.sample == Some(0) {
            return Err(option_error("--sample", "a sample needs at least one block".into(), None));
        }
        let budget = &scenario.budget;
        let mut plan = Self {
            gpu,
            sms,
            schedule: scenario.schedule,
            seed: scenario.seed,
            turns: scenario.turns.clone(),
            budget: Budget {
                instructions: budget.instructions.unwrap_or(limits::DEFAULT_INSTRUCTIONS),
                memory_bytes: budget.memory_bytes.unwrap_or(limits::DEFAULT_MEMORY_BYTES),
                output_bytes: budget.output_bytes.unwrap_or(limits::DEFAULT_OUTPUT_BYTES),
            },
            text: Text::default(),
            arrays: Vec::new(),
            launches: Vec::new(),
            kernels: Vec::new(),
            notes: Vec::new(),
            is_index_only: !matches!(scenario.program, Program::Cuda(_)),
        };
        let planned = match &scenario.program {
            Program::Cuda(file) => cuda::plan(&mut plan, scenario, file),
            Program::Expr(index) => expression::plan(&mut plan, scenario, index),
            Program::Lanes(request) => {
                let (scenario, index) = lanes::as_expression(scenario, request)?;
                expression::plan(&mut plan, &scenario, &index)
                    .map(|()| lanes::relabel(&mut plan, request))
            }
            _ => Err(vec![plan.text.error_in("program", "", "this kind of program is not known")]),
        };
        if let Err(errors) = planned {
            let mut failure = plan.text.failure(&errors);
            failure.kernels = plan.kernels;
            return Err(failure);
        }
        Ok(plan)
    }

    #[inline(always)]
    pub fn space_of(&self, address: u64) -> Option<Space> {
        match self.arrays.get(address::array(address) as usize) {
            Some(array) => Some(array.space),
            None => address::same_window(address, address::SHARED_WINDOW).then_some(Space::Shared),
        }
    }

    /// Whether a warp that polls lets the others run without being made to.
    pub fn takes_fair_turns(&self) -> bool {
        matches!(self.schedule, Schedule::RoundRobin | Schedule::Seeded)
    }
}
