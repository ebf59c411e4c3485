//! Long work, written as straight-line `async` code and advanced by fuel.

use alloc::{boxed::Box, rc::Rc};
use core::cell::{Cell, RefCell};
use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use warplens_model::{Failure, Scenario};
use warplens_sim::Simulation;

/// The most fuel that a simulation gets at once, and so the least that a run is charged.
const SLICE: u64 = 20_000;

/// The fuel of a task, as its work sees it.
#[derive(Default)]
pub struct Meter {
    left: Cell<u64>,
    spent: Cell<u64>,
    pub progress: Cell<f64>,
}

impl Meter {
    /// Waits until the caller has given fuel, and takes some.
    pub async fn spend(&self, fuel: u64) {
        poll_fn(|_| if self.left.get() > 0 { Poll::Ready(()) } else { Poll::Pending }).await;
        self.left.set(self.left.get().saturating_sub(fuel));
        self.spent.set(self.spent.get() + fuel);
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// It is not charged for, but it takes time, so it waits for fuel too.
    pub async fn compile(&self, scenario: &Scenario) -> Result<Simulation, Failure> {
        self.spend(0).await;
        Simulation::new(scenario)
    }

    /// Runs a simulation until it ends, or until the task has spent `until` in all.
    pub async fn run(&self, simulation: &mut Simulation, until: u64) -> Result<(), Failure> {
        while self.spent() < until {
            self.spend(SLICE).await;
            if simulation.run(SLICE)? {
                break;
            }
        }
        Ok(())
    }
}

/// What a task's work shares with its owner.
#[derive(Default)]
pub struct Desk<T> {
    pub meter: Meter,
    pub result: RefCell<T>,
}

pub struct Task<T> {
    pub desk: Rc<Desk<T>>,
    work: Option<Pin<Box<dyn Future<Output = ()>>>>,
}

impl<T: Default> Task<T> {
    pub fn new<F: Future<Output = ()> + 'static>(work: impl FnOnce(Rc<Desk<T>>) -> F) -> Self {
        let desk = Rc::new(Desk::default());
        Self { work: Some(Box::pin(work(desk.clone()))), desk }
    }

    /// Whether the work has ended.
    pub fn run(&mut self, fuel: u64) -> bool {
        self.desk.meter.left.set(fuel);
        let mut context = Context::from_waker(Waker::noop());
        if self.work.as_mut().is_some_and(|work| work.as_mut().poll(&mut context).is_ready()) {
            self.work = None;
            self.desk.meter.progress.set(1.0);
        }
        self.work.is_none()
    }
}
