//! What warplens has to say about a place in the text.

use alloc::{string::String, vec::Vec};
use core::{error::Error, fmt};

use serde::{Deserialize, Serialize};

use crate::{Dlcm, Program, Scenario};

/// Lines and columns count characters from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Place {
    /// Absent for the main text. Otherwise a header's name, or the option whose text it is:
    /// `--if`, `--then-write`, `--type`, `--kernel`, `--fill NAME` or `--arg NAME`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The setting whose value it is in, if it is in no file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setting: Option<crate::SettingName>,
    pub line: u32,
    pub column: u32,
    /// The range of UTF-8 bytes.
    pub start: u32,
    pub end: u32,
}

/// Why a scenario cannot run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Failure {
    pub version: u32,
    pub errors: Vec<Problem>,
    /// The file's kernels, if it was read that far.
    #[doc(hidden)]
    #[serde(skip)]
    pub kernels: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Problem {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// A name that needs a value: a define in a CUDA file, an argument in an expression.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undefined: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Finding {
    pub kind: Kind,
    pub severity: Severity,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    /// What to change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cure: Option<String>,
    /// The setting that the cure is to give or to change.
    #[serde(default, rename = "cure_setting", skip_serializing_if = "Option::is_none")]
    pub setting: Option<crate::SettingName>,
    /// The specific cause, such as `column-walk`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The lesson that shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson: Option<String>,
    /// Its access, by position in the report's sites.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<u32>,
    /// The other access of a race, the store behind a stale read, or the other barrier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<Place>,
    /// What would order the two accesses of a race.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<crate::Missing>,
    /// A constant that a launch needs and the file does not define.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undefined: Option<String>,
    /// The step at which it first happened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<u64>,
    /// About how much sooner the program would end once it was cured. Absent where the launch is
    /// too small for that to show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saves_ns: Option<f64>,
    /// Present only when it was verified by running it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// Further cures that were verified too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_fixes: Vec<Fix>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fix {
    /// What it does, such as "Pad each row of tile by 1 float".
    pub title: String,
    /// The whole new file, the new expression, or the lanes' new offsets as `0,16,-,48`.
    pub source: String,
    /// The header that `source` replaces, if it is not the main text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// A compiler option that is part of the fix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dlcm: Option<Dlcm>,
    /// The lines that change.
    pub diff: Vec<Hunk>,
    /// What it changes.
    pub effects: Vec<Effect>,
    /// How it was checked, and what the check cannot show.
    pub verified: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hunk {
    /// Where it starts in the old text.
    pub line: u32,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Effect {
    /// Such as "bank conflicts" or "blocks per SM".
    pub name: String,
    pub before: u64,
    pub after: u64,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    Uncoalesced,
    Misaligned,
    BankConflict,
    /// Lanes read different addresses of constant memory.
    ConstantSerialised,
    PartitionCamping,
    /// An array could not stay in registers.
    LocalMemory,
    /// Something other than a wasteful access holds the launch back.
    Bottleneck,
    /// It looks bad, and is not.
    Harmless,
    StaleRead,
    Race,
    /// Under the weak schedule, one access passed another.
    Reordered,
    /// Unordered threads all write the same value.
    SameValueWrite,
    OutOfBounds,
    BarrierDivergence,
    UninitialisedShared,
    UnfilledData,
    Deadlock,
    AssertionFailed,
    /// A loop does not end, or had not when the run was cut short.
    EndlessLoop,
    /// Of integers.
    DivisionByZero,
    /// The chosen device lacked a feature that the kernel uses.
    NewerFeature,
    /// Something was assumed in order to run.
    Assumption,
    /// A limit of the model that bears on this run.
    #[default]
    Note,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    /// The results may be wrong.
    Error,
    /// It costs time, or the figures may mislead.
    Warning,
    #[default]
    Note,
}

impl Fix {
    /// Changes the scenario that the fix was found for.
    pub fn apply(&self, scenario: &mut Scenario) {
        scenario.dlcm = self.dlcm.or(scenario.dlcm);
        let text = match (&mut scenario.program, &self.file) {
            (Program::Expr(expression), _) => Some(&mut expression.index),
            (Program::Cuda(cuda), None) => Some(&mut cuda.source),
            (Program::Cuda(cuda), Some(file)) => {
                let mut others = cuda.linked.iter_mut().chain(&mut cuda.headers);
                others.find(|other| other.name == *file).map(|other| &mut other.text)
            }
            (Program::Lanes(lanes), _) => {
                lanes.offsets = self.source.split(',').map(|offset| offset.parse().ok()).collect();
                None
            }
        };
        if let Some(text) = text {
            text.clone_from(&self.source);
        }
    }
}

impl Problem {
    /// A problem that has no more exact place than the start of the text.
    pub fn new(message: impl Into<String>) -> Self {
        let place = Place { line: 1, column: 1, ..Place::default() };
        Self { place, message: message.into(), ..Self::default() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl Error for Problem {}

/// One line for each problem.
impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<&str> = self.errors.iter().map(|it| it.message.as_str()).collect();
        out.write_str(&messages.join("\n"))
    }
}

impl Error for Failure {}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self { version: crate::VERSION, errors: alloc::vec![problem], kernels: Vec::new() }
    }
}
