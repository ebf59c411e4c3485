//! Launch inference. The front end lowers host code to IR as it does a kernel, and this runs that
//! IR as far as its values are known. It knows no C++.
//!
//! A value is known, unknown for a stated reason, or a formula in the turns of loops. A long loop is
//! swept: its body runs once with the turn as a symbol, which gives arrays as formulas. What a sweep
//! or an unknown condition leaves open stays unknown, unless it reaches a launch. Then the program
//! is run again, with that loop followed turn by turn or that condition guessed.

mod buffers;
mod contents;
mod decisions;
mod describe;
pub(crate) mod entries;
mod execute;
mod journal;
mod launch;
pub(crate) mod library;
pub(crate) mod limits;
mod loops;
mod memory;
mod needs;
mod paths;
mod plan;
pub(crate) mod program;
mod random;
mod sweep;
mod term;
mod value;

use alloc::{rc::Rc, string::String, vec::Vec};

use hashbrown::HashSet;
use warplens_ir::BlockId;
use warplens_source::{Diagnostic, Span};
use warplens_syntax::{Tree, ast::Path};

pub use self::plan::{
    HostArgument, HostBuffer, HostContents, HostLaunch, HostMap, HostPlan, HostPointer,
};
pub(crate) use self::value::Doubt;
use self::{
    entries::{Entry, Launchers},
    execute::Code,
    journal::Journal,
    memory::Allocation,
    needs::{Needs, Settled},
    paths::Guard,
    program::{Layouts, Program},
    random::Generator,
    value::{AllocationId, Value},
};
use crate::lower::{HostRequest, Lowering};

/// One way of running a program.
#[derive(Clone, Copy, Default)]
struct Attempt<'t> {
    /// `argc` is unknown, rather than 1.
    has_arguments: bool,
    /// A branch that would pass by the launches is turned towards them.
    is_steered: bool,
    /// Only the launches of this kernel attract a guess.
    target: Option<&'t str>,
}

struct Evaluator<'p> {
    program: &'p Program,
    code: &'p Code,
    layouts: &'p mut dyn Layouts,
    attempt: Attempt<'p>,
    settled: &'p Settled,

    /// By SSA value.
    values: Vec<Value>,
    allocations: Vec<Allocation>,
    guard: Guard,
    stamps: u32,
    /// Orders the births of variables and the passes of sweeps.
    clock: u64,
    steps: u64,
    /// About as many as the code so far would have taken if all its loops were run turn by turn.
    work: u64,
    /// The outermost running loop whose launches, if it has any, are not followed.
    enclosing_loop: Option<BlockId>,
    are_launches_muted: bool,
    sweep: Journal,
    /// A loop that was too long to follow wrote through pointers that it read from a table.
    has_lost_stores: bool,

    generator: Option<Rc<Generator>>,
    is_seed_unknown: bool,
    has_stand_ins: bool,
    has_told_of_rand: bool,
    /// For a kernel by name, or for all.
    bank_widths: Vec<(Option<String>, u32)>,

    /// Some branch was guessed or turned, so the program may never reach the state that it is in.
    has_guessed: bool,
    plan: HostPlan,
    /// What the launch in hand may write.
    handed_over: HashSet<AllocationId>,
    /// No argument has replaced a value that the buffers may have been sized for.
    keeps_sizes: bool,
    needs: Needs,
}

/// `given` has values for names that the host code leaves open, and for the device's properties as
/// `.multiProcessorCount` and so on. If the program does not launch the `wanted` kernel, the plan is
/// that of a way to it.
pub(crate) fn infer(
    tree: &Tree,
    constants: &[(String, Path)],
    given: &[(String, i64)],
    wanted: Option<&str>,
) -> HostPlan {
    let is_wanted = |launch: &HostLaunch| {
        let name = launch.kernel.split('<').next().and_then(|name| name.rsplit(':').next());
        wanted.is_none() || name == wanted
    };
    let targets = &[None, wanted][..1 + usize::from(wanted.is_some())];
    let launchers: Vec<_> = targets.iter().map(|&target| Launchers::find(tree, target)).collect();
    // Every way from `main`, which knows the real sizes, goes before a start in the middle.
    let mut starts = alloc::vec![(launchers[0].entries(Entry::Main), targets, Entry::Main)];
    for (at, launchers) in launchers.iter().enumerate() {
        let start = |entry| (launchers.entries(entry), &targets[at..=at], entry);
        starts.extend([Entry::Uncalled, Entry::Called].map(start));
    }
    let (mut first, mut steps) = (None, 0);
    for (entries, targets, entry) in starts.iter().filter(|(entries, ..)| !entries.is_empty()) {
        let mut lowering = Lowering::new(tree);
        let mut program = lowering.host_program(HostRequest {
            entries,
            launchers: &launchers[0],
            constants,
            given,
        });
        let code = Code::new(&mut program);
        // A program that stops for want of arguments is tried again with some.
        let ways = &[(false, false), (true, false), (true, true)]
            [..if *entry == Entry::Main { 3 } else { 1 }];
        for (&target, &(has_arguments, is_steered)) in
            targets.iter().flat_map(|it| ways.iter().map(move |way| (it, way)))
        {
            let attempt = Attempt { has_arguments, is_steered, target };
            let plan = run(&program, &code, &mut lowering, attempt, &mut steps, &is_wanted);
            if plan.launches.iter().any(is_wanted) || plan.error.is_some() && target == wanted {
                return plan;
            }
            first.get_or_insert(plan);
        }
    }
    first.unwrap_or_default()
}

/// Runs the program until no doubt that could be settled reaches a launch.
fn run(
    program: &Program,
    code: &Code,
    layouts: &mut dyn Layouts,
    attempt: Attempt,
    steps: &mut u64,
    is_wanted: &dyn Fn(&HostLaunch) -> bool,
) -> HostPlan {
    let mut settled = Settled::default();
    for runs_left in (0..limits::RUNS).rev() {
        let mut evaluator = Evaluator::new(program, code, layouts, attempt, &settled, *steps);
        evaluator.run_region(code.whole(), &Guard::ALWAYS, &mut |_, _| None);
        let is_spent = evaluator.is_spent();
        if let Some(last) =
            evaluator.plan.launches.last().filter(|_| is_spent || program.is_cut_short)
        {
            evaluator.say(last.span, "the host code is too long to follow beyond this launch");
            evaluator.plan.has_launches_left_out = true;
        }
        *steps = evaluator.steps.min(limits::FOLLOWED_STEPS);
        let has_wanted = evaluator.plan.launches.iter().any(is_wanted);
        let needs = core::mem::take(&mut evaluator.needs);
        let plan = evaluator.finish();
        let must_cut = plan.launches.len() >= limits::LAUNCHES && !settled.cuts_all_loops;
        settled.cuts_all_loops |= must_cut;
        if !settled.take_on(&needs, has_wanted) && !must_cut || runs_left == 0 {
            return plan;
        }
        settled.guesses_all = runs_left <= 2;
    }
    HostPlan::default()
}

impl<'p> Evaluator<'p> {
    fn new(
        program: &'p Program,
        code: &'p Code,
        layouts: &'p mut dyn Layouts,
        attempt: Attempt<'p>,
        settled: &'p Settled,
        steps: u64,
    ) -> Self {
        Self {
            program,
            code,
            layouts,
            attempt,
            settled,
            values: code.fixed.clone(),
            allocations: program.variables.iter().map(Allocation::of_variable).collect(),
            guard: Guard::ALWAYS,
            stamps: 0,
            clock: 0,
            steps,
            work: 0,
            has_lost_stores: false,
            enclosing_loop: None,
            are_launches_muted: false,
            sweep: Journal::default(),
            generator: None,
            is_seed_unknown: false,
            has_stand_ins: false,
            has_told_of_rand: false,
            bank_widths: Vec::new(),
            plan: HostPlan { notes: program.notes.clone(), ..HostPlan::default() },
            has_guessed: false,
            handed_over: HashSet::new(),
            keeps_sizes: true,
            needs: Needs::default(),
        }
    }

    fn is_spent(&self) -> bool {
        self.steps > limits::STEPS || self.plan.launches.len() >= limits::LAUNCHES
    }

    fn note(&mut self, note: Diagnostic) {
        let notes = &mut self.plan.notes;
        let repeats = |old: &Diagnostic| {
            old.message == note.message && (old.span == note.span || note.undefined.is_some())
        };
        if notes.len() < warplens_syntax::limits::NOTES && !notes.iter().any(repeats) {
            notes.push(note);
        }
    }

    fn say(&mut self, span: Span, message: &str) {
        self.note(Diagnostic::new(span, message));
    }
}
