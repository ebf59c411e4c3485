//! From one launch to the next, and what whoever runs the machine decides between them.

use alloc::{rc::Rc, vec, vec::Vec};

use super::{Doubt, End, Halt, Machine, dispatch::Progress, scheduler::Scheduler};
use crate::{
    counts::Counts,
    races::Flags,
    request::Binding,
    workload::{Course, Coverage, Launch, Workload},
};

impl Machine {
    /// The one that is running, or is next.
    pub fn launch(&self) -> &Launch {
        &self.workload.launches[self.state.launch]
    }

    pub fn has_begun_launch(&self) -> bool {
        self.progress.has_begun
    }

    /// Settles more of the launch's course, and goes on by it.
    pub fn amend_course(&mut self, amend: impl FnOnce(&mut Course)) {
        amend(&mut Rc::make_mut(&mut self.workload).launches[self.state.launch].course);
        self.halt = None;
        self.go_on(&self.workload.clone());
    }

    pub fn choose_block(&mut self, block: u64) {
        self.amend_course(|course| {
            if let Coverage::Chosen(blocks) = &mut course.coverage {
                blocks.push(block);
            }
        });
    }

    pub fn give_up_launch(&mut self) {
        let (step, workload) = (self.state.step, self.workload.clone());
        self.name_long_loop(&workload);
        drop(workload);
        self.drop_blocks();
        self.amend_course(|course| (course.is_closed, course.last_step) = (true, Some(step)));
    }

    pub(super) fn drop_blocks(&mut self) {
        self.scheduler = Scheduler::new(&self.workload);
        self.blocks.clear();
        self.warps.clear();
        self.progress.resident = 0;
    }

    /// A workload of this launch only, with its course still open.
    pub fn launch_alone(&mut self) -> Workload {
        let mut launch = self.launch().clone();
        launch.course = Course::default();
        let workload = Rc::make_mut(&mut self.workload);
        let launches = core::mem::take(&mut workload.launches);
        let alone = Workload { launches: vec![launch], ..workload.clone() };
        workload.launches = launches;
        alone
    }

    /// No block is running. Starts the next, or the next launch, as far as those are settled.
    pub(super) fn go_on(&mut self, workload: &Workload) {
        while self.end.is_none() {
            let launch = &workload.launches[self.state.launch];
            if launch.course.coverage == Coverage::Undecided {
                return self.halt = Some(Halt::Undecided);
            }
            if !self.progress.has_begun {
                self.begin_launch(workload, launch);
            }
            self.fill_places(launch);
            if self.progress.resident > 0 {
                return;
            }
            if !launch.course.is_closed {
                return self.halt = Some(Halt::OutOfBlocks);
            }
            self.end_launch(workload, launch);
        }
    }

    fn begin_launch(&mut self, workload: &Workload, launch: &Launch) {
        let state = &mut self.state;
        (state.horizon, state.flags, state.doubt) =
            (state.step, Flags::default(), Doubt::default());
        state.findings.doubted.clear();
        state.weak.iter_mut().for_each(|weak| weak.drain());
        state.units = Default::default();
        state.tally.start_launch(state.step, launch.kernel.ir.body.blocks.len());
        self.bindings = vec![Binding::NONE; launch.kernel.program.accesses.len()];
        let mut l1 = launch.l1_geometry(workload);
        if launch.course.is_surveyed() {
            // A block that runs alone has its share of L1, and finds L2 as a profiler leaves it.
            l1 = l1.map(|l1| l1.share(launch.blocks_per_sm() as u32));
            state.caches.empty_l2(&mut state.lines);
        }
        if !launch.is_later_phase {
            state.caches.start_launch(workload.sms, l1);
        }
        self.make_places(launch);
    }

    fn end_launch(&mut self, workload: &Workload, launch: &Launch) {
        self.state.observation = None;
        self.state.mark_uncomputed(workload, launch);
        if self.state.launch + 1 == workload.launches.len() {
            return self.end = Some(End::Finished);
        }
        if launch.course.is_surveyed() {
            self.state.caches.empty_l2(&mut self.state.lines);
        }
        self.state.launch += 1;
        self.progress = Progress::default();
    }

    /// What has been counted since the counts were last taken.
    pub fn counts(&self) -> Counts {
        let tally = &self.state.tally;
        let mut counts = Counts {
            sites: tally.sites.iter().map(|site| site.counts).collect::<Vec<_>>(),
            entries: tally.entries.clone(),
            traffic: self.state.caches.traffic(),
            work: (self.work_since_counts().saturating_add(tally.carried_work))
                .saturating_sub(tally.guard_work),
            atomic_sectors: tally.atomic_sectors.clone(),
            busiest_atomic_sector: 0,
            round_trips: tally.round_trips,
        };
        counts.traffic.add(&tally.carried_traffic, 1);
        counts
    }

    pub fn work_since_counts(&self) -> u64 {
        self.state.work - self.state.tally.first_work
    }

    pub fn take_counts(&mut self) -> Counts {
        let counts = self.counts();
        self.state.caches.reset_traffic();
        self.state.tally.reset_counts(self.state.work);
        counts
    }

    /// From 0 to 1.
    pub fn share_done(&self) -> f64 {
        let within = match self.launch().course.coverage {
            Coverage::Chosen(_) => 0.5,
            _ => self.progress.finished as f64 / self.launch().blocks_run().max(1) as f64,
        };
        let done = (self.state.launch as f64 + within) / self.workload.launches.len() as f64;
        let spent = self.state.work as f64 / self.workload.budget.instructions as f64;
        if self.end.is_some() { 1.0 } else { spent.max(done).min(1.0) }
    }
}
