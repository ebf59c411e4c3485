//! The settings of a scenario that a message can point at. Each front end words them for itself.

use alloc::{format, string::String};

use serde::{Deserialize, Serialize};

use crate::Place;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SettingName {
    Arch,
    Dlcm,
    BankSize,
    L1Size,
    Sms,
    Sample,
    Grid,
    Block,
    Offsets,
    Width,
    Type,
    Space,
    Op,
    Condition,
    ThenWrite,
    Kernel,
    Accesses,
    /// Each of these is for one name.
    Argument(String),
    Buffer(String),
    Fill(String),
    TensorMap(String),
    /// An option by the name that a link or a form gave, which may be unknown.
    Option(String),
}

impl SettingName {
    /// Its name among the [`options`](crate::options), and the name that it is for.
    pub fn option(&self) -> (&str, Option<&str>) {
        let alone = match self {
            Self::Argument(name) => return ("arg", Some(name)),
            Self::Buffer(name) => return ("buffer", Some(name)),
            Self::Fill(name) => return ("fill", Some(name)),
            Self::TensorMap(name) => return ("tensor-map", Some(name)),
            Self::Option(option) => option,
            Self::Arch => "arch",
            Self::Dlcm => "dlcm",
            Self::BankSize => "bank-size",
            Self::L1Size => "l1-kb",
            Self::Sms => "sms",
            Self::Sample => "sample",
            Self::Grid => "grid",
            Self::Block => "block",
            Self::Offsets => "offsets",
            Self::Width => "width",
            Self::Type => "type",
            Self::Space => "space",
            Self::Op => "op",
            Self::Condition => "if",
            Self::ThenWrite => "then-write",
            Self::Accesses => "accesses",
            Self::Kernel => "kernel",
        };
        (alone, None)
    }
}

impl Place {
    /// The start of a setting's value.
    pub fn in_setting(setting: SettingName) -> Self {
        // In JSON, `file` is documented to name such a text as the command line does.
        let file = match setting.option() {
            (option, Some(name)) => format!("--{option} {name}"),
            (option, None) => format!("--{option}"),
        };
        Self { file: Some(file), setting: Some(setting), line: 1, column: 1, start: 0, end: 0 }
    }
}
