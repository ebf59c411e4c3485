//! Launch inference: a forgiving evaluator of host code.
//!
//! It follows `main` as far as values are known. Whatever it does not understand is unknown, and
//! nothing is an error. A loop that fills an array is run once, with its counter as a symbol, which
//! gives the contents as an expression.

mod calls;
mod contents;
mod expression;
mod launch;
mod limits;
mod loops;
mod plan;
mod program;
mod runtime;
mod statement;
mod store;
mod term;
mod types;
mod value;
mod vectors;

#[cfg(test)]
mod tests;

use alloc::{string::String, vec::Vec};
use core::cell::LazyCell;

use hashbrown::HashMap;
use warplens_source::{Diagnostic, Span};
use warplens_syntax::{Tree, ast};

pub use self::plan::{HostArgument, HostBuffer, HostLaunch, HostPlan};
use self::{
    contents::Memory,
    program::{Entry, Program},
    store::{Binding, Cell},
    value::Value,
};

/// What takes the whole of C++ to answer, at file scope.
pub(crate) trait Oracle {
    fn size_of(&mut self, ty: &ast::Type) -> Option<u64>;
    fn constant(&mut self, expr: &ast::Expr) -> Option<i64>;
}

struct Evaluator<'a> {
    tree: &'a Tree,
    program: &'a Program<'a>,
    oracle: &'a mut dyn Oracle,
    given: &'a [(String, i64)],
    plan: HostPlan,

    /// The names of the functions that are running, innermost last.
    scope: Vec<(&'a str, Binding<'a>)>,
    /// Where those of the innermost function start.
    frame: usize,
    /// The function that is running, by position in the program.
    function: usize,
    /// The cells of the global and the undeclared names that were met.
    globals: HashMap<&'a str, usize>,
    /// The same for `static` numbers in functions, by the place of their names.
    statics: Vec<(Span, usize)>,
    cells: Vec<Cell<'a>>,
    memories: Vec<Memory>,
    /// The answers that the oracle gave.
    sizes: Vec<(ast::Name, Option<i64>)>,
    questions: usize,
    /// A branch that would pass by the launches is turned towards them.
    is_steered: bool,
    /// No argument has replaced a value that the buffers may have been sized for.
    keeps_sizes: bool,
    returned: Value<'a>,
    sweep: loops::Sweep,
    calls_of_rand: u64,
    has_told_of_rand: bool,
    steps: u32,
    depth: u32,
}

struct Attempt {
    entries: Entry,
    argc: Option<i64>,
    is_steered: bool,
}

/// Every way from `main`, which knows the real sizes, goes before a start in the middle. A program
/// that stops for want of arguments is tried again with some.
const ATTEMPTS: [&[Attempt]; 2] = [
    &[
        Attempt { entries: Entry::Main, argc: Some(1), is_steered: false },
        Attempt { entries: Entry::Main, argc: None, is_steered: false },
        Attempt { entries: Entry::Main, argc: None, is_steered: true },
    ],
    &[
        Attempt { entries: Entry::Uncalled, argc: None, is_steered: false },
        Attempt { entries: Entry::Called, argc: None, is_steered: false },
    ],
];

/// `given` has values for names that the host code leaves open, and for the device's properties as
/// `.multiProcessorCount` and so on. If the program does not launch the `wanted` kernel, the plan is
/// that of a way to it.
pub(crate) fn infer(
    tree: &Tree,
    oracle: &mut dyn Oracle,
    given: &[(String, i64)],
    wanted: Option<&str>,
) -> HostPlan {
    let targets = [None, wanted].into_iter().take(1 + usize::from(wanted.is_some()));
    let programs: Vec<_> =
        targets.map(|target| LazyCell::new(move || Program::new(tree, target))).collect();
    let is_wanted = |launch: &HostLaunch| {
        let name = launch.kernel.split('<').next().and_then(|name| name.rsplit(':').next());
        wanted.is_none() || name == wanted
    };
    let mut first = None;
    for attempts in ATTEMPTS {
        for program in &programs {
            for &Attempt { entries, argc, is_steered } in attempts {
                let mut evaluator =
                    Evaluator { is_steered, ..Evaluator::new(tree, program, oracle, given) };
                program.entries(entries).for_each(|function| evaluator.enter(function, argc));
                let plan = evaluator.finish();
                if plan.launches.iter().any(is_wanted) {
                    return plan;
                }
                first.get_or_insert(plan);
            }
        }
    }
    first.unwrap_or_default()
}

impl<'a> Evaluator<'a> {
    fn new(
        tree: &'a Tree,
        program: &'a Program<'a>,
        oracle: &'a mut dyn Oracle,
        given: &'a [(String, i64)],
    ) -> Self {
        Self {
            tree,
            program,
            oracle,
            given,
            plan: HostPlan::default(),
            scope: Vec::new(),
            frame: 0,
            function: 0,
            globals: HashMap::new(),
            statics: Vec::new(),
            cells: Vec::new(),
            memories: Vec::new(),
            sizes: Vec::new(),
            questions: 0,
            is_steered: false,
            keeps_sizes: true,
            returned: Value::UNKNOWN,
            sweep: loops::Sweep::default(),
            calls_of_rand: 0,
            has_told_of_rand: false,
            steps: 0,
            depth: 0,
        }
    }

    /// Takes a step, if one is left.
    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_add(1);
        !self.is_spent() && self.depth < limits::DEPTH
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
