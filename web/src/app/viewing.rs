//! Which views are shown, and at which moment of the run.

use gloo::timers::callback::Interval;
use warplens_view::{Moment, Tab, View};

use super::{App, Msg};

const PLAY_INTERVAL_MS: u32 = 450;
const PICTURES: [View; 5] =
    [View::Transactions, View::Banks, View::Tile, View::Caches, View::Ordering];

fn views_of(tab: Tab) -> &'static [View] {
    match tab {
        Tab::Pictures => &PICTURES,
        Tab::Timeline => &[View::Ordering, View::Caches, View::Timeline],
        Tab::Schedules => &[View::Schedules, View::Ordering, View::Caches, View::Timeline],
        Tab::Counters => &[View::Counters],
        Tab::Time => &[View::Limits, View::Memory],
        Tab::Compare => &[View::Compare],
        Tab::Sweep => &[View::Sweep],
    }
}

impl App {
    pub fn tab(&self) -> Tab {
        self.query.viewpoint.tab
    }

    pub fn moment(&self) -> &Moment {
        &self.query.viewpoint.moment
    }

    pub fn views(&self) -> Vec<View> {
        let of_tab = views_of(self.tab());
        match self.look.views() {
            Some(named) if self.look.framed => named,
            // An embed has no tabs, and a lesson's words may speak of its pictures too.
            _ if self.look.framed && self.player.is_some() => {
                let others = of_tab.iter().filter(|view| !PICTURES.contains(view));
                PICTURES.iter().chain(others).copied().collect()
            }
            _ if self.tab() == Tab::Counters && self.query.profile.is_some() => {
                vec![View::Profile, View::Counters]
            }
            _ => of_tab.to_vec(),
        }
    }

    /// The step that the pictures show, or are about to.
    pub fn step(&self) -> u64 {
        match *self.moment() {
            Moment::Step(step) => step.min(self.answers.outcome.steps),
            _ => self.answers.shot.step,
        }
    }

    pub(super) fn show_tab(&mut self, tab: Tab) {
        self.query.stopped = false;
        // Their list stands above the pictures, and its button below them.
        self.wants_scroll = tab == Tab::Schedules;
        self.revise(|app| app.query.viewpoint.tab = tab);
    }

    pub(super) fn show_moment(&mut self, moment: Moment) {
        self.playing = None;
        self.revise(|app| app.query.viewpoint.moment = moment);
    }

    /// Shows a moment on a tab, or in an embed as one picture, and scrolls there.
    pub(super) fn bring_up(&mut self, tab: Tab, picture: Option<View>, moment: Moment) {
        if !self.look.framed {
            self.query.viewpoint.tab = tab;
        }
        self.picture = picture;
        self.wants_scroll = true;
        self.show_moment(moment);
    }

    pub(super) fn play(&mut self, on: bool) {
        let link = self.link.clone();
        let tick = move || link.send_message(Msg::Tick);
        self.playing = on.then(|| Interval::new(PLAY_INTERVAL_MS, tick));
        let is_at_end = self.step() >= self.answers.outcome.steps;
        if on && (is_at_end || *self.moment() == Moment::Worst) {
            self.revise(|app| app.query.viewpoint.moment = Moment::Step(1));
        }
    }

    pub(super) fn tick(&mut self) {
        let step = self.step();
        if step == self.answers.shot.step {
            self.revise(|app| app.query.viewpoint.moment = Moment::Step(step + 1));
        }
        if step + 1 >= self.answers.outcome.steps {
            self.playing = None;
        }
    }
}
