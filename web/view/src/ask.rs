//! From the page to the worker.

use serde::{Deserialize, Serialize};

use crate::{Form, LessonPart, Submission, Tab, Viewpoint};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ask {
    /// Replaces the query before it, and cancels whatever only that one needed.
    Show(Box<Query>),
    /// Answered by [`Answer::Opened`](crate::Answer::Opened).
    Open(u32, Opening),
    /// Replaces the submission before it. Answered by [`Answer::Graded`](crate::Answer::Graded).
    Grade(u32, Submission),
    /// Makes a file of a picture. Answered by [`Answer::Picture`](crate::Answer::Picture).
    Export { file: String, svg: String, context: String, dark: bool },
}

/// All that the page is showing. The worker keeps nothing that a query does not restate, so a
/// new worker can take over from one that crashed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub id: u32,
    pub form: Form,
    /// Counts the forms. Each one is answered in full, even if it equals the last.
    pub revision: u32,
    pub viewpoint: Viewpoint,
    /// The tab that goes without saying in a link: that of the lesson's step, or else the first.
    pub usual_tab: Tab,
    pub views: Vec<View>,
    /// The room for a picture, in CSS pixels.
    pub width: u32,
    /// The user pressed Stop.
    pub stopped: bool,
    pub baseline: Option<Form>,
    pub profile: Option<Profile>,
    /// A buffer to look into, and the first scalar to show.
    pub inspect: Option<(String, u64)>,
    pub lesson: Option<LessonPart>,
    /// Whether the form is still as the lesson gave it.
    pub unedited: bool,
    pub share: Option<ShareOptions>,
    /// Whether to send the JSON report, for an embedding page.
    pub json: bool,
}

/// A picture or a study.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum View {
    #[default]
    Transactions,
    Banks,
    Tile,
    Caches,
    Timeline,
    Schedules,
    Counters,
    Compare,
    Sweep,
    Limits,
    Memory,
    Profile,
    Ordering,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShareOptions {
    /// The playground's address, up to the fragment.
    pub base: String,
    pub views: String,
    pub controls: String,
    pub read_only: bool,
    pub theme: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Opening {
    /// An address's fragment.
    Link(String),
    /// A scenario file.
    File(String),
    /// An author's lesson, as TOML.
    LessonFile(String),
    /// A lesson step's scenario as JSON, the source that its steps share, and a link whose
    /// options apply on top.
    Lesson { scenario: String, source: String, link: String },
    /// A litmus test, by its name.
    Litmus(String),
    /// The kernel that does what this expression does.
    AsKernel(Form),
    /// This form with files as the contents of some of its buffers.
    Data { form: Form, files: Vec<DataFile> },
    /// This form on the card that a profile was taken on.
    Profile { form: Form, profile: Profile },
    /// This form with the swept parameter at one point.
    Point { form: Form, parameter: String, value: i64, arch: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    pub buffer: String,
    pub name: String,
    pub bytes: Vec<u8>,
    /// The bytes as the browser decodes them, in case the file is CSV.
    pub text: String,
}

/// A profiler's CSV file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub text: String,
}

impl View {
    /// Each with its name in links and its label.
    pub const ALL: [(Self, &str, &str); 13] = [
        (Self::Transactions, "transactions", "Transactions"),
        (Self::Banks, "banks", "Banks"),
        (Self::Tile, "tile", "Tile"),
        (Self::Caches, "caches", "Caches"),
        (Self::Timeline, "timeline", "Timeline"),
        (Self::Schedules, "schedules", "Other schedules"),
        (Self::Counters, "counters", "Counters"),
        (Self::Compare, "compare", "Compare"),
        (Self::Sweep, "sweep", "Sweep"),
        (Self::Limits, "limits", "Limits on time"),
        (Self::Memory, "memory", "Memory chart"),
        (Self::Profile, "profile", "Profile"),
        (Self::Ordering, "ordering", "Weak ordering"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn label(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}
