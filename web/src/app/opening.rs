//! Opening links, files and drafts, and keeping the address and the draft up to date.

use gloo::timers::callback::Timeout;
use js_sys::Date;
use warplens_view::{Ask, Form, Mode, Moment, Opened, Opening, encode, field};
use web_sys::FileList;

use super::{App, Msg, Tab};
use crate::{
    bridge,
    journal::{self, Entry, Throttle},
    look::Look,
};

/// As for a scenario file. The simulator has its own, lower limit on source.
const MOST_FILE_BYTES: u32 = 16 << 20;
/// A change of address keeps the browser busy, so it waits for the picture to be painted.
const AFTER_PAINT_MS: u32 = 30;

#[derive(Default)]
pub struct Keeping {
    /// What the worker is opening, and the number that its answer will carry.
    opening: Option<Opening>,
    opening_id: u32,
    /// The key under which edits are stored.
    draft: Option<String>,
    /// The field whose edits share the history's current entry.
    typing_in: String,
    throttle: Throttle,
    /// A write that is still to come.
    unwritten: Option<Timeout>,
    has_warned: bool,
    /// The address is a link that could not be opened. It stays until the user does something.
    pub is_refused: bool,
}

impl Keeping {
    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    pub fn is_unwritten(&self) -> bool {
        self.unwritten.is_some()
    }

    pub fn cancel_opening(&mut self) {
        self.opening = None;
    }
}

impl App {
    /// The page has loaded, or its address has changed.
    pub(super) fn navigate(&mut self) {
        // The entry that a waiting write was meant for is no longer the current one.
        (self.keeping.unwritten, self.keeping.is_refused) = (None, false);
        self.keeping.typing_in.clear();
        let fragment = journal::fragment();
        let latest_draft = || journal::drafts().into_iter().next().filter(|_| fragment.is_empty());
        let kept = if self.look.framed { None } else { Entry::current().or_else(latest_draft) };
        match kept {
            Some(entry) => {
                self.look.apply_theme();
                self.restore(entry);
            }
            None => self.load(fragment),
        }
    }

    pub(super) fn load(&mut self, fragment: String) {
        let old = std::mem::replace(&mut self.look, Look::of(&fragment));
        self.look.theme = self.look.theme.take().or(old.theme);
        self.look.apply_theme();
        (self.keeping.draft, self.notice, self.picture) = (None, None, None);
        self.keeping.is_refused = false;
        match self.look.mistake().filter(|_| self.look.framed) {
            Some(mistake) => self.refuse_link(mistake),
            None => self.open(Opening::Link(fragment)),
        }
    }

    /// The full page goes on with what it had. An embed must not show what nobody asked for.
    pub(super) fn refuse_link(&mut self, message: String) {
        if self.look.framed {
            bridge::tell_failure(&message);
        }
        (self.player, self.dialog, self.notice) = (None, None, Some(message));
        self.keeping.is_refused = true;
        self.form_changed();
    }

    /// Whether an embed has only a message to show.
    pub fn is_refused(&self) -> bool {
        self.look.framed && self.keeping.is_refused
    }

    pub(super) fn restore(&mut self, entry: Entry) {
        self.replace_form(entry.form);
        (self.parked, self.keeping.draft, self.dialog) = (entry.parked, entry.draft, None);
        self.query.moment = entry.step.map_or(Moment::Worst, Moment::Step);
        self.query.unedited = self.keeping.draft.is_none();
        self.resume_lesson(entry.lesson);
        self.form_changed();
    }

    pub(super) fn start_afresh(&mut self) {
        self.begin_new_work();
        (self.dialog, self.player, self.tab) = (None, None, Tab::Pictures);
        self.replace_form(Form::starter(Mode::Expression));
        self.parked.clear();
        self.form_changed();
    }

    pub(super) fn open(&mut self, opening: Opening) {
        self.keeping.opening = Some(opening);
        self.keeping.opening_id += 1;
        self.repeat_opening();
    }

    pub(super) fn repeat_opening(&self) {
        if let Some(opening) = &self.keeping.opening {
            bridge::ask(&encode(&Ask::Open(self.keeping.opening_id, opening.clone())));
        }
    }

    pub(super) fn receive_opened(&mut self, id: u32, opened: Result<Opened, String>) {
        let is_awaited = id == self.keeping.opening_id;
        let Some(opening) = self.keeping.opening.take_if(|_| is_awaited) else { return };
        let Opened { form, step, lesson } = match opened {
            Ok(opened) => opened,
            Err(message) if matches!(opening, Opening::Link(_) | Opening::Lesson { .. }) => {
                return self.refuse_link(message);
            }
            Err(message) => {
                self.notice = Some(message);
                return self.ask();
            }
        };
        let Some(form) = form else {
            if let (Some(place), Opening::Link(link)) = (lesson, opening) {
                self.start_lesson(place, link, false);
            }
            return;
        };
        match opening {
            Opening::AsKernel(_) => {
                self.begin_new_work();
                return self.replace_program(form);
            }
            Opening::Point { parameter, value, .. } => {
                self.tab = Tab::Pictures;
                return self.apply(format!("{parameter} = {value}"), &self.form().patch_to(&form));
            }
            Opening::File(_) => {
                self.begin_new_work();
                self.player = None;
            }
            Opening::Link(_) => self.resume_lesson(lesson),
            Opening::Lesson { .. } => {}
        }
        self.query.unedited = matches!(opening, Opening::Lesson { .. });
        self.replace_form(form);
        let site = self.lesson_site().filter(|_| self.query.unedited);
        self.query.moment = step.map(Moment::Step).or(site).unwrap_or_default();
        self.form_changed();
    }

    pub(super) fn read_files(&self, files: &FileList) {
        let read = bridge::read_files(files, MOST_FILE_BYTES);
        self.after(read, "The file could not be read", |files| {
            Msg::Files(serde_wasm_bindgen::from_value(files).unwrap_or_default())
        });
    }

    /// A scenario file opens as it is. Otherwise the first file that is no header is the program,
    /// and the others become tabs.
    pub(super) fn open_files(&mut self, mut files: Vec<(String, String)>) {
        (self.dialog, self.notice) = (None, None);
        let ends_in = |name: &str, endings: &[&str]| {
            let name = name.to_ascii_lowercase();
            endings.iter().any(|ending| name.ends_with(ending))
        };
        if let Some((_, json)) = files.iter().find(|(name, _)| ends_in(name, &[".json"])) {
            return self.open(Opening::File(json.clone()));
        }
        let headers = [".h", ".cuh", ".hpp", ".hxx", ".inl", ".inc"];
        match files.iter().position(|(name, _)| !ends_in(name, &headers)) {
            Some(main) => self.paste(&files.remove(main).1),
            None => self.switch_mode(Mode::Kernel),
        }
        let tab = |(name, text): (String, _)| (field::named(field::HEADER, &name), Some(text));
        if !files.is_empty() {
            self.change(&files.into_iter().map(tab).collect());
        }
    }

    /// What follows is not the same piece of work, so it must not overwrite its draft.
    pub(super) fn begin_new_work(&mut self) {
        self.begin_entry();
        self.keeping.draft = None;
    }

    /// Back will return to what is shown now.
    pub(super) fn begin_entry(&mut self) {
        self.keeping.typing_in.clear();
        if !self.look.framed {
            self.persist();
            Entry { draft: None, ..self.entry() }.write(None, true);
            if std::mem::take(&mut self.keeping.is_refused) {
                self.notice = None;
            }
            self.persist_soon();
        }
    }

    pub(super) fn begin_typing(&mut self, field: &str) {
        if self.keeping.typing_in != field {
            self.begin_entry();
            self.keeping.typing_in = field.into();
        }
    }

    pub(super) fn keep_as_draft(&mut self) {
        if !self.look.framed {
            self.keeping.draft.get_or_insert_with(journal::new_draft);
            self.persist_soon();
        }
    }

    pub(super) fn delete_draft(&mut self, key: &str) {
        journal::delete_draft(key);
        self.keeping.draft.take_if(|own| own == key);
        self.drafts = journal::drafts();
    }

    pub(super) fn receive_link(&mut self, link: Result<String, String>) {
        if self.look.framed {
            link.iter().for_each(|fragment| bridge::tell_link(fragment));
        } else {
            self.persist_soon();
        }
        self.answers.link = Some(link);
        if self.keeping.unwritten.is_some() && self.keeping.throttle.admit() {
            self.keeping.unwritten = Some(self.later(AFTER_PAINT_MS, Msg::Persist));
        }
    }

    fn persist_soon(&mut self) {
        if self.keeping.unwritten.is_none() {
            self.keeping.unwritten = Some(self.later(journal::WRITE_INTERVAL_MS, Msg::Persist));
        }
    }

    pub(super) fn persist(&mut self) {
        if self.keeping.unwritten.take().is_none() || self.keeping.is_refused {
            return;
        }
        // An address that cannot hold the scenario must not name an older one.
        let fragment = self.answers.link.as_ref().map(|link| link.as_deref().unwrap_or_default());
        let is_safe = self.entry().write(fragment, false);
        if !is_safe && !std::mem::replace(&mut self.keeping.has_warned, true) {
            let notice = "The browser's storage is full or blocked, so this is not kept as a draft. \
                To keep it, use Share to copy its link or save it as a file.";
            self.link.send_message(Msg::Notice(Some(notice.into())));
        }
    }

    fn entry(&self) -> Entry {
        let is_chosen = !matches!(self.query.moment, Moment::Worst);
        Entry {
            draft: self.keeping.draft.clone(),
            saved_at: Date::now(),
            form: self.form().clone(),
            parked: self.parked.clone(),
            step: is_chosen.then(|| self.step()),
            lesson: self.query.lesson.clone(),
        }
    }
}
