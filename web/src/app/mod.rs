//! The page's state, and the messages that change it.

mod answers;
mod editing;
mod messages;
mod opening;
mod teaching;
mod wiring;

use gloo::{
    events::EventListener,
    timers::callback::{Interval, Timeout},
};
use js_sys::Promise;
use warplens_view::{
    Ask, Form, Mode, Moment, Opening, Query, ShareOptions, Span, View, decode, encode, field,
};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Element, HtmlElement};
use yew::{Component, Context, Html, NodeRef, html::Scope};

use self::{
    answers::Answers,
    opening::Keeping,
    wiring::{connect, listen},
};
pub use self::{
    editing::is_cuda,
    messages::{Dialog, Msg, Tab},
    teaching::Player,
};
use crate::{
    bridge, journal, lanes,
    lessons::Lesson,
    look::{Look, is_one_column},
    parts,
};

const PLAY_INTERVAL_MS: u32 = 450;

pub struct App {
    pub link: Scope<Self>,
    pub look: Look,
    /// What the worker was last asked, or is about to be.
    pub query: Query,
    pub answers: Answers,
    parked: Vec<Form>,
    keeping: Keeping,
    /// The last change that the worker offered, and the form before it.
    pub undo: Option<(String, Form)>,
    pub slider_bounds: Vec<(String, [i64; 2])>,
    /// The field in the editor.
    pub file: String,
    /// Where to put the cursor, with a count so that the same place can be asked for twice.
    pub reveal: (u32, Span),
    pub tab: Tab,
    /// The one picture that an embed shows at a time.
    pub picture: Option<View>,
    pub trying_schedules: bool,
    pub playing: Option<Interval>,
    pub lane: Option<(View, u32)>,
    pub dialog: Option<Dialog>,
    pub drafts: Vec<journal::Entry>,
    pub copied: &'static str,
    pub notice: Option<String>,
    pub lessons: Vec<Lesson>,
    pub player: Option<Player>,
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
        let look = Look::of(&journal::fragment());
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
            undo: None,
            slider_bounds: Vec::new(),
            file: field::SOURCE.into(),
            reveal: (0, Span::default()),
            tab: Tab::Pictures,
            picture: None,
            trying_schedules: false,
            playing: None,
            lane: None,
            dialog: None,
            drafts: Vec::new(),
            copied: "",
            notice: None,
            lessons: Vec::new(),
            player: None,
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
                self.slider_bounds.retain(|(known, _)| *known != field);
                self.slider_bounds.push((field.clone(), bounds));
                self.type_text(field, text);
            }
            Msg::Change(patch) => self.change(&patch),
            Msg::Apply(title, patch) => self.apply(title, &patch),
            Msg::Undo => self.undo(),
            Msg::Paste(source) => self.paste(&source),
            Msg::Mode(mode) => self.switch_mode(mode),
            Msg::Arch(arch) => self.switch_arch(arch),
            Msg::Turn(turns) => self.take_turn(turns),
            Msg::OpenAsKernel => self.open(Opening::AsKernel(self.form().clone())),
            Msg::ShowFile(file) => self.file = file,
            Msg::Reveal(span) => {
                self.show_file_of(&span);
                self.reveal = (self.reveal.0 + 1, span);
            }
            Msg::ReadFiles(files) => self.read_files(&files),
            Msg::Files(files) => self.open_files(files),

            Msg::Moment(moment) => {
                self.playing = None;
                self.revise(|app| app.query.moment = moment);
            }
            Msg::Show(moment) => {
                (self.tab, self.picture, self.wants_scroll) = (Tab::Pictures, None, true);
                self.handle(Msg::Moment(moment));
            }
            // In one column the pictures are far above the list.
            Msg::ChooseSite(site) if is_one_column() => self.handle(Msg::Show(Moment::Site(site))),
            Msg::ChooseSite(site) => self.handle(Msg::Moment(Moment::Site(site))),
            Msg::Jump(step) => {
                self.wants_scroll = true;
                (self.tab, self.picture) = (Tab::Timeline, Some(View::Caches));
                self.handle(Msg::Moment(Moment::Step(step)));
            }
            Msg::Play(on) => self.play(on),
            Msg::Tick => self.tick(),
            Msg::Stop(stopped) => self.revise(|app| app.query.stopped = stopped),
            Msg::Tab(tab) => self.revise(|app| (app.tab, app.query.stopped) = (tab, false)),
            Msg::Picture(view) => self.picture = Some(view),
            Msg::TrySchedules => self.revise(|app| app.trying_schedules ^= true),
            Msg::Sweep(options) => self.revise(|app| app.query.sweep = options),
            Msg::SweepPoint(value, arch) => {
                let study = self.answers.study(View::Sweep);
                let parameter = study.map(|it| it.parameters.chosen.clone()).unwrap_or_default();
                self.open(Opening::Point { form: self.form().clone(), parameter, value, arch });
            }
            Msg::Pin(on) => {
                self.answers.difference = None;
                self.revise(|app| app.query.baseline = on.then(|| app.form().clone()));
            }
            Msg::Inspect(place) => self.revise(|app| app.query.inspect = place),
            Msg::Lane(lane) => self.lane = lane,

            Msg::Dialog(dialog) => self.show_dialog(dialog),
            Msg::Share(options) => self.revise(|app| app.query.share = Some(options)),
            Msg::Copy(what, text) => {
                let failure = "The clipboard is blocked. Select the text and copy it by hand";
                self.after(bridge::copy(&text), failure, move |_| Msg::Copied(what));
            }
            Msg::Copied(what) => self.copied = what,
            Msg::Export(view, svg, as_png) => {
                let ending = if as_png { "png" } else { "svg" };
                let file = format!("warplens-{}.{ending}", view.name());
                bridge::ask(&encode(&Ask::Export { file, svg, dark: self.look.is_dark() }));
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
            Msg::Restore(entry) => {
                self.begin_entry();
                self.restore(*entry);
            }
            Msg::DeleteDraft(key) => self.delete_draft(&key),
            Msg::StartAfresh => self.start_afresh(),
            Msg::Persist => self.persist(),

            Msg::Lessons(lessons) => self.receive_lessons(lessons),
            Msg::Lesson(part) => self.go_to_lesson(part),
            Msg::Guess(choice) => self.guess(choice),

            Msg::Answer(bytes) => decode(&bytes).into_iter().for_each(|it| self.receive(it)),
            Msg::Restarted(crash) => self.recover(crash),
        }
    }

    /// Changes what is shown, and asks the worker for it.
    fn revise(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        self.ask();
    }

    fn ask(&mut self) {
        // What is about to be replaced is not worth running.
        let awaits_lesson = self.player.as_ref().is_some_and(Player::is_waiting);
        if self.keeping.is_opening() || awaits_lesson || self.is_refused() {
            return;
        }
        self.query.id += 1;
        self.query.width = self.stage_width();
        self.query.views = self.views();
        self.query.json = self.look.framed;
        self.query.lesson = self.player.as_ref().map(|player| player.place.clone());
        bridge::ask(&encode(&Ask::Show(Box::new(self.query.clone()))));
    }

    fn stage_width(&self) -> u32 {
        self.stage.cast::<Element>().map_or(0, |stage| stage.client_width() as u32)
    }

    pub fn views(&self) -> Vec<View> {
        let pictures = || vec![View::Transactions, View::Banks, View::Tile, View::Caches];
        match self.tab {
            _ if self.look.framed => self.look.views().unwrap_or_else(pictures),
            Tab::Pictures => pictures(),
            Tab::Timeline if self.trying_schedules => {
                vec![View::Caches, View::Timeline, View::Schedules]
            }
            Tab::Timeline => vec![View::Caches, View::Timeline],
            Tab::Counters => vec![View::Counters],
            Tab::Compare => vec![View::Compare],
            Tab::Sweep => vec![View::Sweep],
        }
    }

    /// The step that the pictures show, or are about to.
    pub fn step(&self) -> u64 {
        match self.query.moment {
            Moment::Step(step) => step.min(self.answers.outcome.steps),
            _ => self.answers.shot.step,
        }
    }

    fn play(&mut self, on: bool) {
        let link = self.link.clone();
        let tick = move || link.send_message(Msg::Tick);
        self.playing = on.then(|| Interval::new(PLAY_INTERVAL_MS, tick));
        let is_at_end = self.step() >= self.answers.outcome.steps;
        if on && (is_at_end || self.query.moment == Moment::Worst) {
            self.revise(|app| app.query.moment = Moment::Step(1));
        }
    }

    fn tick(&mut self) {
        let step = self.step();
        if step == self.answers.shot.step {
            self.revise(|app| app.query.moment = Moment::Step(step + 1));
        }
        if step + 1 >= self.answers.outcome.steps {
            self.playing = None;
        }
    }

    fn show_file_of(&mut self, span: &Span) {
        if field::is_file(&span.field) {
            self.file.clone_from(&span.field);
        }
    }

    fn show_dialog(&mut self, dialog: Option<Dialog>) {
        (self.dialog, self.copied, self.answers.share) = (dialog, "", None);
        let share = || ShareOptions { base: journal::base_address(), ..ShareOptions::default() };
        self.query.share = (dialog == Some(Dialog::Share)).then(share);
        match dialog {
            Some(Dialog::Lessons) => self.fetch_lessons(),
            Some(Dialog::Open) => {
                self.persist();
                self.drafts = journal::drafts();
            }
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
        let (link, then): (_, Box<dyn FnOnce(_) -> _>) = (self.link.clone(), Box::new(then));
        spawn_local(settle(promise, failure, then, link));
    }

    fn later(&self, milliseconds: u32, message: Msg) -> Timeout {
        let link = self.link.clone();
        Timeout::new(milliseconds, move || link.send_message(message))
    }
}

async fn settle(
    promise: Promise,
    failure: &str,
    then: Box<dyn FnOnce(JsValue) -> Msg>,
    link: Scope<App>,
) {
    link.send_message(match JsFuture::from(promise).await {
        Ok(value) => then(value),
        Err(cause) => Msg::Notice(Some(format!("{failure} ({}).", bridge::describe(&cause)))),
    });
}
