//! What the worker has said.

use std::rc::Rc;

use warplens_view::{
    Activity, Answer, CardGroup, Device, Mode, Outcome, Problem, Share, Shot, Span, Study, Table,
    Update, View,
};

use super::{App, Msg};
use crate::bridge;

/// The last good answer to each part of the query.
#[derive(Default)]
pub struct Answers {
    /// The query that was last answered.
    pub(super) id: u32,
    /// The first query to have the present form.
    form_id: u32,
    /// Whether `problems`, and without any the outcome too, are those of the present form.
    pub are_current: bool,
    /// The program has been replaced since the outcome came.
    pub(super) are_of_another_program: bool,
    /// The first query of the form that last crashed the worker.
    crashed_on: Option<u32>,
    pub measured_for: Option<Mode>,
    pub activity: Option<Activity>,
    pub link: Option<Result<String, String>>,
    pub device: Device,
    pub cards: Rc<Vec<CardGroup>>,
    pub problems: Vec<Problem>,
    pub is_ptx: bool,
    pub outcome: Outcome,
    pub shot: Shot,
    studies: Vec<Study>,
    pub difference: Option<Table>,
    pub contents: Option<Table>,
    pub share: Option<Share>,
}

impl Answers {
    /// Whether the results are not those of the text that is shown.
    pub fn are_outdated(&self) -> bool {
        !self.problems.is_empty() || self.are_of_another_program
    }

    pub fn study(&self, view: View) -> Option<&Study> {
        self.studies.iter().find(|study| study.view == view)
    }

    /// The form has changed, and query `next_id` will be the first to say so.
    pub(super) fn outdate(&mut self, next_id: u32) {
        self.form_id = next_id;
        self.are_current = false;
    }

    /// What another program's run inferred and counted says nothing about this one.
    fn forget_run(&mut self) {
        self.outcome = Outcome::default();
        self.shot = Shot::default();
        self.studies.clear();
        self.difference = None;
        self.contents = None;
    }
}

impl App {
    /// For styles, and for whoever waits on the page.
    pub fn state(&self) -> &'static str {
        let answers = &self.answers;
        let is_waiting = answers.id < self.query.id || !answers.are_current;
        let is_blank = answers.outcome.summary.is_empty() && answers.problems.is_empty();
        if self.is_refused() {
            "error"
        } else if is_blank && self.notice.is_none() {
            "starting"
        } else if is_waiting
            || self.awaits_lessons()
            || self.awaits_measured()
            || self.check().is_some_and(|check| check.mark.is_none())
            || self.is_opening()
            || self.keeping.is_unwritten()
            || answers.activity.is_some()
        {
            "working"
        } else if answers.problems.is_empty() {
            "done"
        } else {
            "error"
        }
    }

    pub(super) fn receive(&mut self, answer: Answer) {
        match answer {
            Answer::Update(update) if update.id >= self.answers.id => self.absorb(*update),
            Answer::Update(_) => {}
            Answer::Opened(id, opened) => self.receive_opened(id, opened),
            Answer::Graded(id, mark) => self.receive_mark(id, mark),
            Answer::Picture { file, svg } if file.ends_with(".png") => {
                let saved = bridge::save_png(&file, &svg);
                self.after(saved, "The picture could not be saved", |_| Msg::Notice(None));
            }
            Answer::Picture { file, svg } => bridge::save_text(&file, "image/svg+xml", &svg),
        }
    }

    fn absorb(&mut self, update: Update) {
        let answers = &mut self.answers;
        let is_current = update.id >= answers.form_id;
        answers.id = update.id;
        answers.activity = update.activity;
        if let Some(device) = update.device {
            answers.device = device;
        }
        if let Some(cards) = update.cards {
            answers.cards = Rc::new(cards);
        }
        if let Some(problems) = update.problems {
            (answers.problems, answers.is_ptx) = (problems, update.is_ptx);
            answers.are_current = is_current;
            let is_first_answer = is_current && std::mem::take(&mut answers.are_of_another_program);
            if !answers.problems.is_empty() {
                if is_first_answer {
                    answers.forget_run();
                }
                answers.outcome.kernels = update.kernels;
            }
        }
        if let Some(launch) = update.launch {
            (answers.outcome.inputs, answers.outcome.buffers) = launch;
        }
        if let Some(outcome) = update.outcome {
            answers.outcome = outcome;
        }
        for study in update.studies {
            answers.studies.retain(|old| old.view != study.view);
            answers.studies.push(study);
        }
        answers.difference = update.difference.or(answers.difference.take());
        answers.contents = update.contents.or(answers.contents.take());
        answers.share = update.share.or(answers.share.take());
        self.fetch_measured();
        if let Some(shot) = update.shot {
            self.show_shot(shot);
        }
        if let Some(json) = update.json.filter(|_| is_current) {
            bridge::tell_result(&json);
        }
        if let Some(link) = update.link.filter(|_| is_current) {
            self.receive_link(link);
        }
    }

    fn show_shot(&mut self, mut shot: Shot) {
        // A picture that takes a while keeps its place, so that the page does not jump.
        for picture in shot.pictures.iter_mut().filter(|picture| picture.svg.is_empty()) {
            let old = self.answers.shot.pictures.iter().find(|old| old.view == picture.view);
            if let Some(old) = old.filter(|_| picture.sentence.is_empty()) {
                picture.svg.clone_from(&old.svg);
            }
        }
        // The editor follows a step into another file, but never leaves one that is being edited.
        let is_chosen = self.query.id > self.answers.form_id && shot.step != self.answers.shot.step;
        if let Some(span) = shot.span.as_ref().filter(|_| is_chosen) {
            self.show_file_of(span);
        }
        self.answers.shot = shot;
    }

    /// Asks a new worker again, unless this very form has now crashed two of them.
    pub(super) fn recover(&mut self, crash: Option<String>) {
        let form_id = Some(self.answers.form_id);
        match crash {
            Some(cause) if self.answers.crashed_on == form_id => {
                self.opener.cancel();
                self.answers.problems = vec![Problem {
                    span: Span::default(),
                    message: format!("The simulator crashed on this input ({cause})."),
                    hint: "It has been restarted, and your text is intact. Edit it to go on."
                        .into(),
                    missing: None,
                }];
                self.answers.id = self.query.id;
                self.answers.are_current = true;
                self.answers.activity = None;
                return;
            }
            Some(_) => self.answers.crashed_on = form_id,
            None => {}
        }
        self.repeat_opening();
        self.repeat_submission();
        self.ask();
    }
}
