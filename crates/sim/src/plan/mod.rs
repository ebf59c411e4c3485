//! From a scenario to a workload. Each kind of input has a module that builds one.

mod buffers;
mod compile;
mod cuda;
mod data;
mod expression;
mod fill;
mod guess;
mod host_contents;
mod kernels;
mod lanes;
mod naming;
mod operation;
mod ptx;
mod texture;
mod writer;

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use warplens_hardware::{Device, Gpu};
use warplens_machine::{Budget, Workload, limits};
use warplens_model::{Dlcm, Failure, Place, Problem, Program, Report, Scenario, SettingName};

use self::compile::Compilation;
pub use self::guess::Guessed;
use crate::doubt::Doubts;

/// What a report must say of how its workload was come by.
#[derive(Clone, Default)]
pub struct Caveats {
    pub doubts: Doubts,
    pub compilation: Compilation,
}

/// The device that a scenario names, with its switches set.
///
/// # Errors
/// If there is no such device, or it lacks a choice that the scenario makes.
pub fn gpu(scenario: &Scenario) -> Result<Gpu, Failure> {
    let name = scenario.arch.as_deref().unwrap_or("hopper");
    let device = Device::find(name).ok_or_else(|| {
        let known: Vec<&str> = Device::representatives().map(|device| device.id).collect();
        let hint = match Device::similar(name).iter().map(|it| it.card).collect::<Vec<_>>() {
            cards if cards.is_empty() => {
                format!("use {}, a compute capability such as 3.5, or a card", known.join(", "))
            }
            cards => format!("the nearest names are: {}", cards.join(", ")),
        };
        setting_error(SettingName::Arch, format!("there is no architecture `{name}`"), Some(hint))
    })?;
    let l1_loads = scenario.dlcm.map(|dlcm| dlcm == Dlcm::Ca);
    Gpu::new(device, l1_loads, None)
        .map_err(|why| setting_error(SettingName::Dlcm, why.to_string(), None))?;
    let wrong_split = match scenario.l1_kb {
        Some(_) if !device.has_l1_split() => {
            Some(format!("the {} has no choice of L1 size: only Fermi and Kepler do", device.card))
        }
        None | Some(16 | 48) => None,
        Some(other) => Some(format!("L1 is 16 or 48 KB, not {other}")),
    };
    if let Some(why) = wrong_split {
        return Err(setting_error(SettingName::L1Size, why, None));
    }
    Gpu::new(device, l1_loads, scenario.bank_size)
        .map_err(|why| setting_error(SettingName::BankSize, why.to_string(), None))
}

/// The same device, with what the host code set in the run that gave this report.
pub fn gpu_as_run(gpu: Gpu, report: &Report) -> Gpu {
    Gpu { bank_bytes: report.bank_size.unwrap_or(gpu.bank_bytes), ..gpu }
}

pub fn workload(scenario: &Scenario) -> Result<(Workload, Caveats), Failure> {
    let gpu = gpu(scenario)?;
    let sms = scenario.sms.unwrap_or(gpu.device.sms);
    if !(1..=limits::SMS).contains(&sms) {
        let why = format!("the number of SMs is from 1 to {}, not {sms}", limits::SMS);
        return Err(setting_error(SettingName::Sms, why, None));
    }
    if scenario.sample == Some(0) {
        return Err(setting_error(
            SettingName::Sample,
            "a sample needs at least one block".into(),
            None,
        ));
    }
    let budget = &scenario.budget;
    let mut workload = Workload {
        sms,
        registers: scenario.registers,
        large_l1: scenario.l1_kb == Some(48),
        sample: scenario.sample,
        schedule: scenario.schedule,
        seed: scenario.seed,
        turns: scenario.turns.clone(),
        reorder: scenario.reorder.clone(),
        budget: Budget {
            instructions: budget.instructions.unwrap_or(limits::DEFAULT_INSTRUCTIONS),
            memory_bytes: budget.memory_bytes.unwrap_or(limits::DEFAULT_MEMORY_BYTES),
            output_bytes: budget.output_bytes.unwrap_or(limits::DEFAULT_OUTPUT_BYTES),
        },
        is_index_only: !matches!(scenario.program, Program::Cuda(_)),
        ..Workload::new(gpu)
    };
    let planned = match &scenario.program {
        Program::Cuda(file) if warplens_ptx::is_ptx(&file.source) => {
            ptx::plan(&mut workload, scenario, file)
        }
        Program::Cuda(file) => cuda::plan(&mut workload, scenario, file),
        Program::Expr(index) => {
            expression::plan(&mut workload, scenario, index).map(|()| Caveats::default())
        }
        Program::Lanes(request) => lanes::plan(&mut workload, request).map(|()| Caveats::default()),
        _ => return Err(Problem::new("this kind of program is not known").into()),
    };
    match planned {
        Ok(caveats) => Ok((workload, caveats)),
        Err(errors) => Err(Failure { kernels: workload.kernels, ..workload.text.failure(&errors) }),
    }
}

/// An error in a setting that has no text of its own.
fn setting_error(setting: SettingName, message: String, hint: Option<String>) -> Failure {
    Problem { place: Place::in_setting(setting), message, hint, ..Problem::default() }.into()
}
