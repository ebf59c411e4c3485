//! The page's state, and the messages that change it.

mod answers;
mod editing;
mod exercising;
mod keeping;
mod measuring;
mod messages;
mod opening;
mod teaching;
mod viewing;
mod wiring;

use gloo::{
    events::EventListener,
    timers::callback::{Interval, Timeout},
};
use js_sys::Promise;
use warplens_view::{
    Ask, Form, Mode, Moment, Opening, Query, ShareOptions, Span, Tab, View, decode, encode, field,
};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, HtmlElement};
use yew::{Component, Context, Html, NodeRef, html::Scope};

use self::{
    answers::Answers,
    keeping::Keeping,
    measuring::Measuring,
    opening::Opener,
    wiring::{connect, listen},
};
pub use self::{
    editing::{is_cuda, is_link},
    exercising::Deed,
    keeping::ListedDraft,
    measuring::Measured,
    messages::{Dialog, Msg},
    teaching::Player,
};
use crate::{
    bridge,
    journal::history,
    lanes,
    lessons::Lesson,
    look::{Look, is_one_column},
    parts,
};

pub struct App {
    pub link: Scope<Self>,
    pub look: Look,
    /// What the worker was last asked, or is about to be.
    pub query: Query,
    pub answers: Answers,
    parked: Vec<Form>,
    keeping: Keeping,
    measuring: Measuring,
    opener: Opener,
    /// The last change that the worker offered, and the form before it.
    pub undo: Option<(String, Form)>,
    /// The slider that is being dragged, and its bounds.
    pub dragged: Option<(String, [i64; 2])>,
    /// The field in the editor.
    pub file: String,
    /// Where to put the cursor, with a count so that the same place can be asked for twice.
    pub reveal: (u32, Span),
    /// The one picture that an embed shows at a time.
    pub picture: Option<View>,
    pub playing: Option<Interval>,
    pub lane: Option<(View, u32)>,
    pub dialog: Option<Dialog>,
    pub drafts: Vec<ListedDraft>,
    /// The text that was last put on the clipboard.
    pub copied: Option<String>,
    pub notice: Option<String>,
    pub lessons: Vec<Lesson>,
    pub player: Option<Player>,
    /// Counts the answers that were sent to be graded.
    submissions: u32,
    pub stage: NodeRef,
    pub dialog_node: NodeRef,
    pub tab_bar: NodeRef,
    /// Once the next pictures are there, they are to be brought into view.
    wants_scroll: bool,
    pub undo_node: NodeRef,
    /// The button that had the focus is about to go, so Undo takes it over.
    wants_undo_focus: bool,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        let look = Look::of(&history::fragment());
        link.send_message(Msg::Navigate);
        connect(&link, &look);
        Self {
            _listeners: listen(&link, &look),
            link,
            look,
            query: Query { form: Form::starter(Mode::Expression), ..Query::default() },
            answers: Answers::default(),
            parked: Vec::new(),
            keeping: Keeping::default(),
            measuring: Measuring::default(),
            opener: Opener::default(),
            undo: None,
            dragged: None,
            file: field::SOURCE.into(),
            reveal: (0, Span::default()),
            picture: None,
            playing: None,
            lane: None,
            dialog: None,
            drafts: Vec::new(),
            copied: None,
            notice: None,
            lessons: Vec::new(),
            player: None,
            submissions: 0,
            stage: NodeRef::default(),
            dialog_node: NodeRef::default(),
            tab_bar: NodeRef::default(),
            wants_scroll: false,
            undo_node: NodeRef::default(),
            wants_undo_focus: false,
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Msg) -> bool {
        let is_same_lane = matches!(&message, Msg::Lane(lane) if *lane == self.lane);
        self.handle(message);
        !is_same_lane
    }

    fn view(&self, _: &Context<Self>) -> Html {
        parts::page(self)
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        parts::sync_dialog(self);
        if self.answers.id == self.query.id && std::mem::take(&mut self.wants_scroll) {
            self.tab_bar.cast::<Element>().inspect(|bar| bar.scroll_into_view());
        }
        if std::mem::take(&mut self.wants_undo_focus) {
            let _ = self.undo_node.cast::<HtmlElement>().map(|button| button.focus());
        }
        lanes::light(self.lane.map(|(_, lane)| lane));
        // The column of pictures is narrower beside a kernel.
        let mode = Some(self.form().mode());
        if std::mem::replace(&mut self.answers.measured_for, mode) != mode {
            self.link.send_message(Msg::Resize);
        }
    }
}

impl App {
    pub fn form(&self) -> &Form {
        &self.query.form
    }

    fn handle(&mut self, message: Msg) {
        match message {
            Msg::Type(field, text) => self.type_text(field, text),
            Msg::Slide(field, text, bounds) => {
                self.dragged = Some((field.clone(), bounds));
                self.type_text(field, text);
            }
            Msg::ReleaseSlider => self.dragged = None,
            Msg::Change(patch) => self.change(&patch),
            Msg::Apply(title, patch) => self.apply(title, &patch),
            Msg::Undo => self.undo(),
            Msg::Paste(source) => self.paste(&source),
            Msg::Mode(mode) => self.switch_mode(mode),
            Msg::Arch(arch) => self.switch_arch(arch),
            Msg::Turn(turns) => self.take_turn(turns),
            Msg::OpenAsKernel => self.open(Opening::AsKernel(self.form().clone())),
            Msg::ShowFile(file) => self.file = file,
            Msg::RemoveFile(file) => self.remove_file(file),
            Msg::Reveal(span) => {
                self.show_file_of(&span);
                self.reveal = (self.reveal.0 + 1, span);
            }
            Msg::ReadFiles(files, buffer) => self.read_files(&files, buffer),
            Msg::Files(files, buffer) => self.open_files(files, buffer),

            Msg::Moment(moment) => self.show_moment(moment),
            Msg::Show(moment) => self.bring_up(Tab::Pictures, None, moment),
            // In one column the pictures are far above the list.
            Msg::ChooseSite(site) if is_one_column() => {
                self.bring_up(Tab::Pictures, None, Moment::Site(site))
            }
            Msg::ChooseSite(site) => self.show_moment(Moment::Site(site)),
            Msg::Jump(step) => self.bring_up(Tab::Timeline, Some(View::Caches), Moment::Step(step)),
            Msg::Play(on) => self.play(on),
            Msg::Tick => self.tick(),
            Msg::Stop(stopped) => self.revise(|app| app.query.stopped = stopped),
            Msg::Tab(tab) => self.show_tab(tab),
            Msg::Picture(view) => self.picture = Some(view),
            Msg::Sweep(options) => self.revise(|app| app.query.viewpoint.sweep = options),
            Msg::SweepPoint(..) if self.look.read_only => {}
            Msg::SweepPoint(value, arch) => {
                let study = self.answers.study(View::Sweep);
                let parameter = study.map(|it| it.parameters.chosen.clone()).unwrap_or_default();
                self.open(Opening::Point { form: self.form().clone(), parameter, value, arch });
            }
            Msg::Pin(on) => {
                self.answers.difference = None;
                self.revise(|app| app.query.baseline = on.then(|| app.form().clone()));
            }
            Msg::CloseProfile => self.revise(|app| app.query.profile = None),
            Msg::Inspect(place) => self.revise(|app| app.query.inspect = place),
            Msg::Lane(lane) => self.lane = lane,

            Msg::Dialog(dialog) => self.show_dialog(dialog),
            Msg::Share(options) => self.revise(|app| app.query.share = Some(options)),
            Msg::Copy(text) => {
                let failure = "The clipboard is blocked. Select the text and copy it by hand";
                self.after(bridge::copy(&text), failure, move |_| Msg::Copied(text));
            }
            Msg::Copied(text) => self.copied = Some(text),
            Msg::Export { view, svg, context, as_png } => {
                let ending = if as_png { "png" } else { "svg" };
                let file = format!("warplens-{}.{ending}", view.name());
                let dark = self.look.is_dark();
                bridge::ask(&encode(&Ask::Export { file, svg, context, dark }));
            }
            Msg::Notice(notice) => self.notice = notice,
            Msg::ToggleTheme => self.look.toggle_theme(),
            Msg::HostTheme(theme) => {
                self.look.theme = Some(theme);
                self.look.apply_theme();
            }
            Msg::Resize if self.stage_width() != self.query.width => self.revise(|_| {}),
            Msg::Resize => {}

            Msg::Navigate => self.navigate(),
            Msg::Load(fragment) => self.load(fragment),
            Msg::OpenDraft(position) => self.open_draft(position),
            Msg::DeleteDraft(position) => self.delete_draft(position),
            Msg::UndeleteDraft(position) => self.undelete_draft(position),
            Msg::StartAfresh => self.start_afresh(),
            Msg::Persist => self.persist(),

            Msg::Lessons(lessons) => self.receive_lessons(lessons),
            Msg::Lesson(part) => self.go_to_lesson(part),
            Msg::Part(part) => self.go_to_part(part),
            Msg::Guess(choice) => self.guess(choice),
            Msg::Exercise(deed) => self.work_on_exercise(deed),
            Msg::Litmus(name) => self.open(Opening::Litmus(name)),
            Msg::Measured(test, counts) => self.receive_measured(test, counts),

            Msg::Answer(bytes) => {
                if let Some(answer) = decode(&bytes) {
                    self.receive(answer);
                }
            }
            Msg::Restarted(crash) => self.recover(crash),
        }
    }

    /// Changes what is shown, and asks the worker for it.
    fn revise(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        self.persist_soon();
        self.ask();
    }

    fn ask(&mut self) {
        // What is about to be replaced is not worth running.
        if self.is_opening() || self.is_refused() {
            return;
        }
        self.query.id += 1;
        self.query.width = self.stage_width();
        self.query.views = self.views();
        self.query.usual_tab = self.lesson_viewpoint().tab;
        self.query.json = self.look.framed;
        self.query.lesson = self.player.as_ref().map(|player| player.place.clone());
        bridge::ask(&encode(&Ask::Show(Box::new(self.query.clone()))));
    }

    fn stage_width(&self) -> u32 {
        self.stage.cast::<Element>().map_or(0, |stage| stage.client_width() as u32)
    }

    fn show_file_of(&mut self, span: &Span) {
        if field::is_file(&span.field) {
            self.file.clone_from(&span.field);
        }
    }

    fn show_dialog(&mut self, dialog: Option<Dialog>) {
        self.dialog = dialog;
        self.copied = None;
        self.answers.share = None;
        let share = || ShareOptions { base: history::base_address(), ..ShareOptions::default() };
        self.query.share = (dialog == Some(Dialog::Share)).then(share);
        match dialog {
            Some(Dialog::Lessons) => self.fetch_lessons(),
            Some(Dialog::Open) => self.list_drafts(),
            Some(Dialog::Terms) => {}
            Some(Dialog::Share) | None => self.ask(),
        }
    }

    /// Sends a message when the promise is kept, or gives notice of the failure.
    fn after(
        &self,
        promise: Promise,
        failure: &'static str,
        then: impl FnOnce(JsValue) -> Msg + 'static,
    ) {
        self.link.send_future(async move {
            match JsFuture::from(promise).await {
                Ok(value) => then(value),
                Err(cause) => {
                    Msg::Notice(Some(format!("{failure} ({}).", bridge::describe(&cause))))
                }
            }
        });
    }

    fn later(&self, milliseconds: u32, message: Msg) -> Timeout {
        let link = self.link.clone();
        Timeout::new(milliseconds, move || link.send_message(message))
    }
}
