//! From the worker to the page. Text is plain, and the page shows it as text; only [`Picture::svg`]
//! and [`Row::svg`] are markup, which the drawing code has escaped.

use serde::{Deserialize, Serialize};

use crate::{
    Form, LessonPart, Litmus, Mark, Moment, Patch, Pick, Replays, SweepOptions, Tab, View,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Update(Box<Update>),
    Opened(u32, Result<Opened, String>),
    Graded(u32, Mark),
    Picture { file: String, svg: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    /// Absent if a link names only a lesson.
    pub form: Option<Form>,
    /// These two are absent where a link leaves them to the lesson, or to their defaults.
    pub tab: Option<Tab>,
    pub moment: Option<Moment>,
    pub sweep: SweepOptions,
    pub lesson: Option<LessonPart>,
}

/// What has changed since the last update.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Update {
    /// That of the last query taken.
    pub id: u32,
    /// What the worker is still doing for this query.
    pub activity: Option<Activity>,
    /// The address's fragment, or why there can be none.
    pub link: Option<Result<String, String>>,
    pub device: Option<Device>,
    /// Every device. It is sent once, with the first.
    pub cards: Option<Vec<CardGroup>>,
    /// Sent for each new form, and empty if it runs.
    pub problems: Option<Vec<Problem>>,
    /// Sent with them: whether the main file is PTX.
    pub is_ptx: bool,
    /// With problems, the kernels that the text has now.
    pub kernels: Vec<String>,
    /// With a fault at run time, the inputs and buffers of the launch that had it.
    pub launch: Option<(Vec<Input>, Vec<Buffer>)>,
    pub outcome: Option<Outcome>,
    pub shot: Option<Shot>,
    pub studies: Vec<Study>,
    pub difference: Option<Table>,
    pub contents: Option<Table>,
    pub share: Option<Share>,
    /// The JSON report, or the JSON failure.
    pub json: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub label: String,
    pub percent: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// As `--arch` takes it.
    pub id: String,
    /// The first device of its generation.
    pub generation: String,
    /// Its name where there is room for one word or two.
    pub short_name: String,
    pub description: String,
    pub l1: Option<Switch>,
    pub bank_size: Option<Switch>,
    pub has_l1_split: bool,
    /// Tensor maps came with them.
    pub has_clusters: bool,
    pub sms: u32,
}

/// One of a device's switches, with values as its field takes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    pub present: String,
    /// The value that the device has when the field is empty.
    pub usual: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardGroup {
    pub name: String,
    pub cards: Vec<Choice>,
}

/// An entry of a menu.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

/// A stretch of one field's text. Lines and columns count characters from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub field: String,
    pub line: u32,
    pub column: u32,
    pub length: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    pub hint: String,
    /// A field that would give the missing value.
    pub missing: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Warning,
    Error,
}

/// How the figures of a large launch were come by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// `exact` or `estimated`.
    pub label: String,
    pub words: String,
}

/// A run as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub summary: String,
    pub basis: Option<Basis>,
    /// Such as that it was cut short.
    pub caveats: Vec<String>,
    pub findings: Vec<Finding>,
    /// The most wasteful first.
    pub sites: Vec<Site>,
    /// The bulk copies, which make no requests and so are not among them.
    pub copies: Table,
    /// Whether they are counted as compiled, by the form's choice or by the device's.
    pub is_compiled: bool,
    pub kernels: Vec<String>,
    /// The names of the kernels launched, in order.
    pub launches: Vec<String>,
    /// The value that each field had in this run, if the form did not give it.
    pub inputs: Vec<Input>,
    pub buffers: Vec<Buffer>,
    /// The fields of constants that the code now defines for itself, or no longer uses.
    pub unused_constants: Vec<String>,
    pub steps: u64,
    pub first_stale: Option<u64>,
    pub stdout: String,
    /// The litmus test that the program is, if it is one.
    pub litmus: Option<Litmus>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// As the JSON report has it.
    pub kind: String,
    pub tone: Tone,
    pub span: Span,
    pub other: Option<Span>,
    pub message: String,
    pub cure: String,
    pub lesson: String,
    pub site: Option<u32>,
    pub step: Option<u64>,
    /// A field that would give a value that was missing.
    pub missing: Option<String>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub title: String,
    /// Lines that begin with `@`, `-` or `+`.
    pub diff: Vec<String>,
    pub effects: Vec<String>,
    pub verified: String,
    pub patch: Patch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// Its position in the report.
    pub index: u32,
    pub span: Span,
    pub text: String,
    /// Such as "shared load".
    pub kind: String,
    pub cost: String,
    /// Its cost over the ideal one, such as "32×", or "stale" or "!". Empty if all is well.
    pub excess: String,
    /// That ratio as a number, which is 1 if nothing is wasted.
    pub times_ideal: f64,
    pub tone: Tone,
    /// As compiled: the source accesses that became it, each with its text.
    pub merged: Vec<(Span, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub field: String,
    pub value: String,
    /// `inferred`, `assumed`, or empty.
    pub origin: String,
    /// The texture or surface that it describes, or empty.
    pub texture: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    pub name: String,
    pub element: String,
}

/// One moment of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub step: u64,
    /// Where the request or the event is in the source.
    pub span: Option<Span>,
    pub pick: Option<Pick>,
    /// How many blocks the launch has, and how many warps each of them.
    pub blocks: u64,
    pub warps: u32,
    /// Why this is not the request that was asked for.
    pub notice: String,
    pub pictures: Vec<Picture>,
    /// The pictures that were asked for and have nothing to show, each with the reason.
    pub absent: Vec<(View, String)>,
    /// The warps that could take the next step: a label, and the field `turns` that has it do so.
    pub ready: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub view: View,
    pub heading: String,
    /// What part of the run it shows.
    pub context: String,
    pub sentence: String,
    /// Empty while it is being worked out.
    pub svg: String,
    /// Each lane's thread, index, address and bank, if it shows a request.
    pub lanes: Vec<String>,
}

/// Tables, or a plot, about the run or about runs like it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Study {
    pub view: View,
    pub summary: String,
    pub pictures: Vec<Picture>,
    pub tables: Vec<Table>,
    /// For a sweep: what can be swept and what it can be plotted against.
    pub parameters: Menu,
    pub metrics: Menu,
    /// The points of each of the sweep's lines.
    pub lines: Vec<Vec<Point>>,
    /// For the other schedules of a litmus test.
    pub replays: Option<Replays>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Its `data-lane` in the picture.
    pub lane: u32,
    pub value: i64,
    pub arch: String,
    pub words: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Menu {
    pub chosen: String,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub title: String,
    pub note: String,
    pub head: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub cells: Vec<String>,
    pub tone: Tone,
    pub svg: String,
    /// A button's label and what it changes.
    pub action: Option<(String, Patch)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub markdown: String,
    pub snippet: String,
    /// The address of the embedded page that the snippet shows.
    pub preview: String,
    pub scenario: String,
    pub report: String,
}
