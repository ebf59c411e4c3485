//! All that can happen to the page.

use warplens_view::{Mode, Moment, Patch, ShareOptions, Span, SweepOptions, Tab, View};
use wasm_bindgen::JsValue;
use web_sys::FileList;

use super::Deed;
use crate::files::File;

#[derive(Clone)]
pub enum Msg {
    /// Typing or sliding: a run of these in one field is one entry of the history.
    Type(String, String),
    /// A slider is being dragged, and keeps these bounds until it is let go.
    Slide(String, String, [i64; 2]),
    ReleaseSlider,
    Change(Patch),
    /// A change that the worker offered, which can be undone, and what to call it.
    Apply(String, Patch),
    Undo,
    /// A whole new program, or a link to one.
    Paste(String),
    Mode(Mode),
    Arch(String),
    Turn(String),
    OpenAsKernel,
    ShowFile(String),
    RemoveFile(String),
    Reveal(Span),
    /// These two name a buffer if the files were chosen as its contents.
    ReadFiles(FileList, Option<String>),
    Files(Vec<File>, Option<String>),

    Moment(Moment),
    /// Brings up the pictures of a moment.
    Show(Moment),
    /// An access was chosen from the list.
    ChooseSite(u32),
    /// Shows a step on the timeline.
    Jump(u64),
    Play(bool),
    Tick,
    Stop(bool),
    Tab(Tab),
    Picture(View),
    Sweep(SweepOptions),
    SweepPoint(i64, String),
    Pin(bool),
    CloseProfile,
    Inspect(Option<(String, u64)>),
    /// The lane that is pointed at, and in which picture.
    Lane(Option<(View, u32)>),

    Dialog(Option<Dialog>),
    Share(ShareOptions),
    Copy(String),
    Copied(String),
    Export {
        view: View,
        svg: String,
        context: String,
        as_png: bool,
    },
    Notice(Option<String>),
    ToggleTheme,
    HostTheme(String),
    Resize,

    Navigate,
    Load(String),
    /// These three name a draft by its position in the Open dialog.
    OpenDraft(usize),
    DeleteDraft(usize),
    UndeleteDraft(usize),
    StartAfresh,
    Persist,

    Lessons(JsValue),
    Lesson(Option<(String, u32)>),
    /// Another part of the lesson that is open.
    Part(u32),
    Guess(Option<String>),
    Exercise(Deed),
    /// Opens a litmus test.
    Litmus(String),
    /// What a real card gave for one.
    Measured(String, JsValue),

    /// An encoded `Answer`.
    Answer(Vec<u8>),
    Restarted(Option<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Lessons,
    Open,
    Share,
    Terms,
}
