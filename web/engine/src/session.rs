//! Keeps the page's latest query answered, doing the most urgent thing first.

use std::mem::{replace, take};

use warplens_model::{Failure, Report, Scenario};
use warplens_view::{Activity, Mode, Moment, Query, Update, View, field};

use crate::{
    FUEL, absence,
    camera::{self, Camera},
    counters, device, form, json, outcome, profile,
    run::Run,
    schedules, sharing,
    studies::Task,
    time,
};

/// How long the worker goes without listening.
const SLICE_MS: f64 = 8.0;
/// How long a picture waits for the rest of its answer, which spares the page a repaint.
const GRACE_MS: f64 = 1.0;
/// How long new words wait for their pictures, so that both appear together.
const PATIENCE_MS: f64 = 50.0;
/// How long the search for fixes leaves the processor to the page, which is painting a new picture.
const PAINT_MS: f64 = 40.0;
/// Work that ends sooner than this shows no progress bar.
const QUIET_MS: f64 = 300.0;
const PROGRESS_MS: f64 = 150.0;

/// What has yet to be done for the latest query.
#[derive(Default)]
struct Due {
    scenario: bool,
    outcome: bool,
    shot: bool,
    link: bool,
    /// Counters, a buffer's contents, the studies so far and the difference from the baseline.
    tables: bool,
    share: bool,
    json: bool,
}

enum Baseline {
    Running(Box<Run>),
    Ended(Box<Report>),
}

#[derive(Default)]
pub struct Session {
    query: Query,
    /// As the form gives it, before free names have values.
    scenario: Option<Scenario>,
    run: Option<Run>,
    camera: Camera,
    tasks: Vec<Task>,
    baseline: Option<Baseline>,
    due: Due,
    update: Update,
    is_busy: bool,
    has_sent_cards: bool,
    rest_ms: f64,
    /// The step and the site that the last shot showed.
    step: u64,
    site: Option<u32>,
    asked_at: f64,
    sent_at: f64,
    /// When new words began to wait for their pictures.
    waiting_since: Option<f64>,
}

impl Session {
    /// How long to wait before the next slice, if there is work for one.
    pub fn rest_ms(&self) -> Option<f64> {
        self.is_busy.then_some(self.rest_ms)
    }

    pub fn take(&mut self, query: Query, now: f64) {
        let old = replace(&mut self.query, query);
        let query = &self.query;
        (self.is_busy, self.rest_ms, self.asked_at, self.sent_at) = (true, 0.0, now, 0.0);
        self.due.scenario |= query.form != old.form || query.revision != old.revision;
        self.due.scenario |= old.stopped && self.run.is_none();
        self.due.shot |= (&query.viewpoint.moment, &query.views, query.width)
            != (&old.viewpoint.moment, &old.views, old.width);
        (self.due.link, self.due.tables, self.due.share) = (true, true, true);
        let is_same_sweep = (&query.viewpoint.sweep.parameter, &query.viewpoint.sweep.values)
            == (&old.viewpoint.sweep.parameter, &old.viewpoint.sweep.values);
        self.tasks.retain(|task| {
            query.views.contains(&task.view) && (is_same_sweep || task.view != View::Sweep)
        });
        if query.baseline != old.baseline {
            self.baseline = None;
        }
        // Its words say whether the check goes on.
        self.due.outcome |= query.stopped != old.stopped;
        if query.stopped && !old.stopped {
            self.due.shot = false;
            if self.run.as_mut().is_some_and(Run::glimpse) {
                self.report_changed();
            }
        }
    }

    /// Works for one slice. `now` gives milliseconds.
    pub fn work(&mut self, now: &dyn Fn() -> f64) -> Option<Update> {
        let (mut until, mut has_picture) = (now() + SLICE_MS, false);
        let mut progress = None;
        while self.is_busy {
            progress = self.advance(now());
            self.is_busy = progress.is_some();
            // A picture goes out soon after it is drawn, with whatever else has ended by then.
            if self.update.shot.is_some() && !replace(&mut has_picture, true) {
                until = now() + GRACE_MS;
            }
            if now() >= until {
                break;
            }
        }
        let only_fixes_are_left =
            self.run.as_ref().is_some_and(|run| !run.is_running()) && self.tasks.is_empty();
        self.rest_ms = if has_picture && only_fixes_are_left { PAINT_MS } else { 0.0 };
        self.flush(progress, now())
    }

    /// Does one small thing. Returns what it is in the middle of, or `None` if all is done.
    fn advance(&mut self, now: f64) -> Option<(String, f64)> {
        if take(&mut self.due.scenario) {
            self.begin(now);
            return Some(Default::default());
        }
        let (query, run) = (&self.query, self.run.as_mut()?);
        if let Some(shown) = run.shown.as_ref().filter(|_| self.due.shot) {
            self.update.shot = self.camera.shoot(query, run, shown);
            self.due.shot = self.update.shot.is_none();
            return Some((if self.due.shot { "Replaying" } else { "" }.into(), 0.0));
        }
        if query.stopped {
            return None;
        }
        if run.has_answer()
            && let Some(progress) = self.advance_studies(now)
        {
            return Some(progress);
        }
        let run = self.run.as_mut()?;
        if run.is_searching() {
            // While a picture waits to be sent, only a search with nothing to try may end.
            self.due.outcome |= run.search(if self.update.shot.is_some() { 0 } else { FUEL });
            return Some(("Looking for fixes".into(), 0.0));
        }
        if !run.is_running() {
            return None;
        }
        let progress = run.progress();
        match run.advance(now) {
            Ok(true) => self.report_changed(),
            Ok(false) => {}
            Err(failure) => {
                let launched = run.unfinished_report();
                self.fail(&failure);
                // An assumed argument or an unfilled buffer may be the cause, so each needs its field.
                if let Some(report) = launched {
                    self.update.launch =
                        Some(outcome::launch_fields(self.query.form.mode(), &report));
                    self.update.kernels = report.kernels;
                }
            }
        }
        Some(progress)
    }

    fn begin(&mut self, now: f64) {
        self.update.device = device::of_form(&self.query.form);
        let scenario = match form::to_scenario(&self.query.form) {
            Ok(scenario) => scenario,
            Err(failure) => {
                self.scenario = None;
                return self.fail(&failure);
            }
        };
        if self.scenario.as_ref() == Some(&scenario) && self.run.is_some() {
            self.due.outcome = true;
            self.due.shot = true;
            return;
        }
        // The list of other schedules stays while its entries are replayed.
        let is_replay = |old| schedules::differ_only_in_schedule(old, &scenario);
        self.tasks.retain(|task| {
            task.view == View::Schedules && self.scenario.as_ref().is_some_and(is_replay)
        });
        // The old run's memory is free before the new one takes its own.
        (self.run, self.camera) = Default::default();
        self.scenario = Some(scenario.clone());
        // It was stopped while compiling, and this worker has replaced the one that was stuck.
        if self.query.stopped {
            self.update.problems = Some(Vec::new());
            return;
        }
        match Run::new(&self.query.form, scenario, now) {
            // A figure in someone else's page does not keep their processor busy.
            Ok(run) if self.query.json => self.run = Some(run.unchecked()),
            Ok(run) => self.run = Some(run),
            Err(failure) => self.fail(&failure),
        }
    }

    fn fail(&mut self, failure: &Failure) {
        (self.run, self.camera, self.tasks) = Default::default();
        self.update.problems = Some(form::problems(&self.query.form, failure));
        self.update.kernels.clone_from(&failure.kernels);
        self.update.json = self.query.json.then(|| json(failure));
    }

    fn report_changed(&mut self) {
        self.camera = Camera::default();
        (self.due.outcome, self.due.shot, self.due.tables) = (true, true, true);
    }

    fn advance_studies(&mut self, now: f64) -> Option<(String, f64)> {
        let (query, run) = (&self.query, self.run.as_ref()?);
        let shown = run.shown.as_ref()?;
        for &view in &query.views {
            if self.tasks.iter().all(|task| task.view != view) {
                self.tasks.extend(Task::new(view, query, run, shown));
            }
        }
        if let Some(task) = self.tasks.iter_mut().find(|task| !task.is_done) {
            task.advance();
            self.due.tables |= task.is_done || now - self.sent_at.max(self.asked_at) > PROGRESS_MS;
            return Some(task.progress());
        }
        self.advance_baseline(now)
    }

    /// The baseline is the run that was on the page, unless a new worker has to make it again.
    fn advance_baseline(&mut self, now: f64) -> Option<(String, f64)> {
        let (form, run) = (self.query.baseline.as_ref()?, self.run.as_ref()?);
        let ended = |run: &Run| {
            run.shown.as_ref().map(|shown| Baseline::Ended(Box::new(shown.report.clone())))
        };
        self.baseline = match self.baseline.take() {
            Some(Baseline::Running(mut again)) => match again.advance(now) {
                Ok(_) if !again.has_answer() => Some(Baseline::Running(again)),
                _ => ended(&again).or(Some(Baseline::Ended(Box::default()))),
            },
            Some(ended) => {
                self.baseline = Some(ended);
                return None;
            }
            None if *form == self.query.form && run.has_answer() => ended(run),
            None if *form == self.query.form => return None,
            None => Some(Baseline::Running(Box::new(
                Run::new(form, form::to_scenario(form).ok()?, now).ok()?,
            ))),
        };
        self.due.tables = true;
        Some(("Running the baseline".into(), 0.0))
    }

    fn flush(&mut self, progress: Option<(String, f64)>, now: f64) -> Option<Update> {
        let shown = self.run.as_ref().and_then(|run| Some((run, run.shown.as_ref()?)));
        if let Some((run, shown)) = shown.filter(|_| self.due.outcome && self.due.shot) {
            if now - *self.waiting_since.get_or_insert(now) < PATIENCE_MS {
                return None;
            }
            self.update.shot = Some(camera::sketch(&self.query, run, shown, ""));
        }
        self.waiting_since = None;
        // The device's switches are not worth a repaint of their own.
        let device = self.update.device.take();
        let has_news = self.update != Update::default() || self.due.outcome && shown.is_some();
        self.update.device = device;
        let is_quiet = now - self.asked_at < QUIET_MS;
        if self.is_busy && !has_news && (is_quiet || now - self.sent_at < PROGRESS_MS) {
            return None;
        }
        self.sent_at = now;
        self.update.cards = (!replace(&mut self.has_sent_cards, true)).then(device::menu);
        self.describe_run();
        self.describe_link();
        let form = &self.query.form;
        self.update.is_ptx = self.update.problems.is_some()
            && form.mode() == Mode::Kernel
            && warplens_ptx::is_ptx(form.text(field::SOURCE));
        let (label, fraction) = progress.filter(|_| !is_quiet).unwrap_or_default();
        let activity =
            self.is_busy.then_some(Activity { label, percent: (100.0 * fraction) as u8 });
        Some(Update { id: self.query.id, activity, ..take(&mut self.update) })
    }

    fn describe_run(&mut self) {
        let (query, update) = (&self.query, &mut self.update);
        let Some((run, shown)) = self.run.as_ref().and_then(|run| Some((run, run.shown.as_ref()?)))
        else {
            return;
        };
        if let Some(shot) = &mut update.shot {
            shot.absent = absence::reasons(&query.views, &shown.report, shot);
            (self.step, self.site) = (shot.step, shot.pick.map(|pick| pick.site));
            (self.due.link, self.due.tables) = (true, true);
        }
        if take(&mut self.due.outcome) {
            (update.outcome, update.problems) =
                (Some(outcome::outcome(query, run, shown)), Some(Vec::new()));
            (self.due.share, self.due.json) = (true, query.json);
        }
        // The host hears of each run once, when it has its fixes.
        if !run.is_running() && !run.is_searching() && take(&mut self.due.json) {
            update.json = Some(json(&shown.report));
        }
        if !take(&mut self.due.tables) {
            return;
        }
        update.studies = self.tasks.iter().map(|task| task.study(query, run)).collect();
        if query.views.contains(&View::Counters) {
            let site = self.site.filter(|&site| (site as usize) < shown.report.sites.len());
            update.studies.push(counters::counters(
                run,
                shown,
                site.or(shown.report.ranking.first().copied()),
            ));
        }
        for &view in query.views.iter().filter(|it| matches!(it, View::Limits | View::Memory)) {
            update.studies.push(time::study(view, query, run, &shown.report));
        }
        if let Some(file) = query.profile.as_ref().filter(|_| query.views.contains(&View::Profile))
        {
            update.studies.extend(profile::study(file, &shown.report));
        }
        update.contents =
            query.inspect.as_ref().map(|(name, first)| counters::contents(shown, name, *first));
        if let Some(Baseline::Ended(baseline)) = &self.baseline {
            update.difference = Some(counters::against_baseline(baseline, &shown.report));
        }
    }

    /// A program with an error in it has a link too, to ask for help with.
    fn describe_link(&mut self) {
        let Some(scenario) = self.run.as_ref().map(|run| &run.scenario).or(self.scenario.as_ref())
        else {
            return;
        };
        let query = &self.query;
        // A link names what the pictures came to show.
        let moment = match &query.viewpoint.moment {
            Moment::Request(_) | Moment::Step(_) if self.run.is_some() => Moment::Step(self.step),
            Moment::SiteText(_) if !query.unedited => self.site.map_or(Moment::Worst, Moment::Site),
            other => other.clone(),
        };
        if take(&mut self.due.link) {
            self.update.link = Some(sharing::fragment(query, scenario, &moment));
        }
        if let Some(options) = query.share.as_ref().filter(|_| take(&mut self.due.share)) {
            let shown = self.run.as_ref().and_then(|run| run.shown.as_ref());
            self.update.share = Some(sharing::share(query, options, scenario, &moment, shown));
        }
    }
}
