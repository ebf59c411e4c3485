//! What several runs show together: devices side by side, an edit's effect, and other schedules.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Execution, Number, Report, Scenario, Schedule};

/// One scenario on several devices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Comparison {
    pub version: u32,
    pub devices: Vec<DeviceRun>,
    /// How the times compare, and what makes the rows unlike.
    #[serde(default)]
    pub summary: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DeviceRun {
    /// The device's name as `--arch` takes it.
    pub arch: String,
    /// Such as "Fermi, L1 on".
    pub label: String,
    pub report: Option<Report>,
    /// Its time against the quickest device's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_ratio: Option<f64>,
    /// Why there is no report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A run against its baseline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Difference {
    pub version: u32,
    pub summary: String,
    /// The run's time against the baseline's, if both have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_ratio: Option<f64>,
    /// Each figure that is not 0 in both runs.
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Change {
    /// Such as "bank conflicts".
    pub name: String,
    pub before: u64,
    pub after: u64,
    pub trend: Trend,
}

/// One scenario under several schedules.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Outcomes {
    pub version: u32,
    pub summary: String,
    /// The distinct results, in the order in which they were met.
    pub outcomes: Vec<Outcome>,
    /// Whether every execution that the memory model allows was tried.
    #[serde(default)]
    pub exhaustive: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Outcome {
    /// The first schedule that gave it.
    pub schedule: Schedule,
    pub seed: u32,
    /// The choices of a weak schedule.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reorder: Vec<u32>,
    /// The blocks of each launch that ran, if the launch was too large to run whole each time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<u32>,
    /// How many schedules gave it.
    pub runs: u32,
    /// What sets it apart, such as `out[0] = 0; 1 stale read`.
    pub summary: String,
    pub stale_reads: u64,
    pub deadlock: bool,
    pub stdout: String,
    /// The scalars of each buffer that was to be dumped.
    #[serde(default)]
    pub buffers: BTreeMap<String, Vec<Number>>,
    /// Present for a weak outcome: one that was seen only where accesses passed each other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub execution: Option<Execution>,
}

/// One step of the arithmetic from a warp's lanes to a launch's total.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Working {
    /// Such as "Sectors in all".
    pub name: String,
    /// Such as "128 requests × 5 sectors".
    pub sum: String,
    /// Such as "640".
    pub result: String,
    /// The counter of this device's profiler to which it adds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counter: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Trend {
    Better,
    #[default]
    Same,
    Worse,
}

impl Outcome {
    /// Makes `scenario` give this outcome.
    pub fn apply(&self, scenario: &mut Scenario) {
        scenario.schedule = self.schedule;
        scenario.seed = self.seed;
        scenario.reorder.clone_from(&self.reorder);
        scenario.sample = self.sample.or(scenario.sample);
        scenario.turns.clear();
    }
}
