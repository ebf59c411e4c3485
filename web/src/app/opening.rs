//! Opening links, files and drafts.

use warplens_view::{
    Ask, DataFile, Form, Mode, Opened, Opening, Profile, Tab, Viewpoint, encode, field,
};
use web_sys::FileList;

use super::{App, Msg, Player};
use crate::{
    bridge,
    files::{self, Chosen, File},
    journal::{
        Entry,
        drafts::{self, Draft},
        history,
    },
    look::Look,
};

/// As for a scenario file. The simulator has its own, lower limit on source.
const MOST_FILE_BYTES: u32 = 16 << 20;
/// Data and profiles go to the worker at each key, and data must fit the browser's storage too.
const MOST_DATA_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Opener {
    /// What the worker is opening, and the number that its answer will carry.
    opening: Option<Opening>,
    id: u32,
    /// The address is a link that could not be opened. It stays until the user does something.
    pub is_refused: bool,
}

impl Opener {
    pub fn cancel(&mut self) {
        self.opening = None;
    }
}

impl App {
    /// Whether the form is about to be replaced.
    pub(super) fn is_opening(&self) -> bool {
        self.opener.opening.is_some() || self.player.as_ref().is_some_and(Player::is_waiting)
    }

    /// The page has loaded, or its address has changed.
    pub(super) fn navigate(&mut self) {
        self.leave_entry();
        self.opener.is_refused = false;
        let fragment = history::fragment();
        if self.look.framed {
            return self.load(fragment);
        }
        let latest_draft = || fragment.is_empty().then(drafts::all)?.into_iter().next();
        match history::current().or_else(latest_draft) {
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
        self.notice = None;
        self.picture = None;
        self.opener.is_refused = false;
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
        self.player = None;
        self.dialog = None;
        self.notice = Some(message);
        self.opener.is_refused = true;
        self.form_changed();
    }

    /// Whether an embed has only a message to show.
    pub fn is_refused(&self) -> bool {
        self.look.framed && self.opener.is_refused
    }

    pub(super) fn open_draft(&mut self, position: usize) {
        let Some(mut entry) = self.drafts.get(position).map(|it| it.entry.clone()) else { return };
        let mode = entry.work.form.mode();
        entry.work = entry.work.with_own_form_shown();
        if entry.work.form.mode() != mode {
            entry.viewpoint = Viewpoint::default();
        }
        self.begin_entry();
        self.restore(entry);
    }

    fn restore(&mut self, entry: Entry) {
        self.change_draft(Draft::of(&entry));
        self.replace_form(entry.work.form);
        self.parked = entry.work.parked;
        self.dialog = None;
        self.query.viewpoint = entry.viewpoint;
        self.query.unedited = entry.lesson.as_ref().is_some_and(|lesson| lesson.is_unedited);
        self.resume_lesson(entry.lesson.as_ref().map(|lesson| lesson.place.clone()));
        self.form_changed();
        // The form may still be that of the step before.
        if let Some(lesson) = entry.lesson.filter(|it| it.is_asking && it.is_unedited) {
            self.start_lesson(lesson.place, String::new(), false);
        }
    }

    pub(super) fn start_afresh(&mut self) {
        self.begin_new_work();
        self.dialog = None;
        self.player = None;
        self.replace_form(Form::starter(Mode::Expression));
        self.query.viewpoint.tab = Tab::Pictures;
        self.parked.clear();
        self.form_changed();
    }

    pub(super) fn open(&mut self, opening: Opening) {
        self.opener.opening = Some(opening);
        self.opener.id += 1;
        self.repeat_opening();
    }

    pub(super) fn repeat_opening(&self) {
        if let Some(opening) = &self.opener.opening {
            bridge::ask(&encode(&Ask::Open(self.opener.id, opening.clone())));
        }
    }

    pub(super) fn receive_opened(&mut self, id: u32, opened: Result<Opened, String>) {
        let is_awaited = id == self.opener.id;
        let Some(opening) = self.opener.opening.take_if(|_| is_awaited) else { return };
        let Opened { form, tab, moment, sweep, lesson } = match opened {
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
            match (lesson, opening) {
                (Some(place), Opening::Link(link)) => self.start_lesson(place, link, false),
                (Some(place), _) => {
                    self.begin_new_work();
                    self.start_lesson(place, String::new(), false);
                }
                (None, _) => {}
            }
            return;
        };
        match opening {
            Opening::AsKernel(_) => {
                self.begin_new_work();
                return self.replace_program(form);
            }
            Opening::Point { parameter, value, .. } => {
                self.apply(format!("{parameter} = {value}"), &self.form().patch_to(&form));
                return self.show_tab(Tab::Pictures);
            }
            Opening::Data { .. } => return self.change(&self.form().patch_to(&form)),
            Opening::Profile { profile, .. } => {
                self.query.profile = Some(profile);
                self.change(&self.form().patch_to(&form));
                return self.show_tab(Tab::Counters);
            }
            Opening::File(_) => {
                self.begin_new_work();
                self.player = None;
            }
            Opening::Litmus(_) => {
                self.begin_new_work();
                (self.player, self.dialog) = (None, None);
                // Whoever is choosing among tests stays at their menus.
                self.wants_scroll = self.answers.outcome.litmus.is_none();
            }
            Opening::Link(_) => {
                self.change_draft(None);
                self.resume_lesson(lesson);
            }
            Opening::Lesson { .. } | Opening::LessonFile(_) => self.change_draft(None),
        }
        self.query.unedited = matches!(opening, Opening::Lesson { .. });
        self.replace_form(form);
        let usual = self.lesson_viewpoint();
        self.query.viewpoint = Viewpoint {
            tab: tab.unwrap_or(usual.tab),
            moment: moment.unwrap_or(usual.moment),
            sweep,
        };
        self.form_changed();
        if self.query.unedited {
            self.take_up_exercise();
        }
    }

    pub(super) fn read_files(&self, files: &FileList, buffer: Option<String>) {
        let read = bridge::read_files(files, MOST_FILE_BYTES);
        self.after(read, "The file could not be read", |files| {
            Msg::Files(serde_wasm_bindgen::from_value(files).unwrap_or_default(), buffer)
        });
    }

    /// The files are for `buffer`, if they were chosen beside one.
    pub(super) fn open_files(&mut self, files: Vec<File>, buffer: Option<String>) {
        let buffer_for = |file: &File| {
            let mut buffers = self.answers.outcome.buffers.iter().map(|it| &it.name);
            buffer.as_ref().or(buffers.find(|it| file.buffer_name() == Some(it))).cloned()
        };
        match files.iter().map(buffer_for).collect::<Option<Vec<String>>>() {
            Some(buffers) => {
                let data = files.into_iter().zip(buffers).map(|(file, it)| file.into_data(it));
                self.open_data(data.collect());
            }
            None => self.open_program(files),
        }
    }

    fn open_data(&mut self, files: Vec<DataFile>) {
        self.dialog = None;
        self.notice = files.iter().find(|file| file.bytes.len() > MOST_DATA_BYTES).map(|file| {
            let (name, most) = (&file.name, MOST_DATA_BYTES >> 20);
            format!("`{name}` is above the page's limit of {most} MiB on data. The command line takes more.")
        });
        if self.notice.is_none() {
            self.open(Opening::Data { form: self.form().clone(), files });
        }
    }

    fn open_profile(&mut self, profile: Profile) {
        let (name, most) = (&profile.name, MOST_DATA_BYTES >> 20);
        self.notice = if self.form().mode() != Mode::Kernel {
            Some(format!("Open the program that `{name}` belongs to first."))
        } else if profile.text.len() > MOST_DATA_BYTES {
            Some(format!(
                "`{name}` is above the page's limit of {most} MiB. The command line takes more."
            ))
        } else {
            self.open(Opening::Profile { form: self.form().clone(), profile });
            None
        };
    }

    fn open_program(&mut self, files: Vec<File>) {
        let (chosen, left_out) = files::choose(files);
        self.dialog = None;
        match chosen {
            Chosen::Nothing => {}
            Chosen::Scenario(json) => self.open(Opening::File(json)),
            Chosen::Lesson(toml) => self.open(Opening::LessonFile(toml)),
            Chosen::Profile(profile) => return self.open_profile(profile),
            Chosen::Program { main, others } => {
                let mut form =
                    Form::new(&[(field::SOURCE, &main.text), (field::FILE_NAME, &main.name)]);
                form.apply(&others.into_iter().map(File::into_tab).collect());
                self.begin_new_work();
                self.player = None;
                self.replace_program(form);
            }
            Chosen::Headers(headers) => {
                self.switch_mode(Mode::Kernel);
                // They may take the place of tabs that were typed in.
                self.begin_new_work();
                self.query.form.apply(&headers.into_iter().map(File::into_tab).collect());
                self.edited();
            }
        }
        self.notice = files::left_out_notice(&left_out);
    }
}
