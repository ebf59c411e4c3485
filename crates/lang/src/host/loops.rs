//! Loops. A short one is followed turn by turn. A long one is swept: its body is run once for all
//! turns, with the counter as a symbol.

use alloc::{format, vec::Vec};

use warplens_source::Span;
use warplens_syntax::ast::*;

use super::{
    Evaluator, HostLaunch, limits,
    statement::Flow,
    store::{Binding, Place},
    term::Term,
    value::{Pointer, Value},
};

#[derive(Default)]
pub(super) struct Sweep {
    /// The number of turns of each loop that is being swept, outermost first.
    pub turns: Vec<i64>,
    /// The first cell that was made inside the innermost one.
    first_cell: Option<usize>,
    /// Counts the outermost sweeps.
    pub number: u32,
    /// A first pass is finding what the turns change, since none of that can be read as it was.
    pub is_probing: bool,
    /// It is not known whether what is being run would be.
    pub is_doubtful: bool,
}

impl Sweep {
    pub fn is_on(&self) -> bool {
        self.first_cell.is_some()
    }

    /// Whether a value that is stored in the cell would hold for some turns only.
    pub fn outlives(&self, cell: usize) -> bool {
        self.is_doubtful || self.first_cell.is_some_and(|first| cell < first)
    }
}

/// `for (...; counter < bound; counter += step)`
struct Counted {
    counter: usize,
    first: i64,
    step: i64,
    turns: i64,
}

/// Whether it only stores to arrays.
fn is_fill(statement: &Stmt) -> bool {
    let is_store = |expr: &Expr| matches!(&expr.kind, ExprKind::Assign(None, target, _) if matches!(target.kind, ExprKind::Index(..)));
    match &statement.kind {
        StmtKind::Block(block) => block.statements.iter().all(is_fill),
        StmtKind::Expr(expr) => is_store(expr),
        kind => matches!(kind, StmtKind::Decl(_) | StmtKind::Empty),
    }
}

fn holds_loop(statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Block(block) => block.statements.iter().any(holds_loop),
        // `do { } while (0)` is a macro's wrapping.
        StmtKind::Loop(parts) => !parts.tests_last,
        _ => false,
    }
}

fn is_same(a: &HostLaunch, b: &HostLaunch) -> bool {
    (a.span, a.grid, a.block, a.shared_bytes) == (b.span, b.grid, b.block, b.shared_bytes)
        && a.kernel == b.kernel
        && a.arguments == b.arguments
}

impl<'a> Evaluator<'a> {
    pub(super) fn run_loop(&mut self, span: Span, parts: &'a Loop) -> Flow {
        let mark = self.scope.len();
        parts.init.as_ref().map(|init| self.run(init));
        let counted = self.count(parts);
        let launches = self.may_launch(span) && !self.sweep.is_on();
        let is_long = |counted: &Counted| {
            counted.turns > limits::TURNS
                || self.sweep.is_on()
                || counted.turns > limits::REPEATS && is_fill(&parts.body)
                || holds_loop(&parts.body)
        };
        let flow = match counted {
            Some(Counted { turns: 0, .. }) => Flow::Next,
            Some(counted) if !launches && is_long(&counted) => self.sweep(parts, Some(counted)),
            _ => self.follow(span, parts, launches, counted.map(|counted| counted.turns)),
        };
        self.scope.truncate(mark);
        flow
    }

    fn count(&mut self, parts: &'a Loop) -> Option<Counted> {
        let ExprKind::Binary(op, counter, bound) = &parts.condition.as_ref()?.kind else {
            return None;
        };
        let name =
            |expr: &'a Expr| if let ExprKind::Name(path) = &expr.kind { Some(path) } else { None };
        let (stepped, step) = match &parts.step.as_ref()?.kind {
            ExprKind::Unary(UnaryOp::PreIncrement | UnaryOp::PostIncrement, operand) => {
                (operand, 1)
            }
            ExprKind::Assign(Some(BinaryOp::Add), target, step) => {
                (target, self.value(step).integer()?)
            }
            _ => return None,
        };
        let counter = self.variable(name(counter)?);
        let first = self.cells[counter].value.integer().filter(|_| step > 0)?;
        let bound = self
            .value(bound)
            .integer()
            .filter(|_| name(stepped).is_some_and(|stepped| self.variable(stepped) == counter))?;
        let last = match op {
            BinaryOp::Less | BinaryOp::NotEqual => bound.checked_sub(1)?,
            BinaryOp::LessEqual => bound,
            _ => return None,
        };
        let turns =
            if last < first { 0 } else { (last.checked_sub(first)? / step).checked_add(1)? };
        Some(Counted { counter, first, step, turns })
    }

    fn follow(&mut self, span: Span, parts: &'a Loop, launches: bool, turns: Option<i64>) -> Flow {
        let mut previous = 0..0;
        let mut repeats = 0;
        for turn in 0..=limits::TURNS {
            let is_tested = turn > 0 || !parts.tests_last;
            let holds = match parts.condition.as_ref().filter(|_| is_tested) {
                Some(condition) => self.value(condition).truth(),
                None => Some(true),
            };
            let is_lost = turn == limits::TURNS || holds.is_none() && (turn > 0 || !launches);
            match holds {
                Some(false) => return Flow::Next,
                _ if !launches && (is_lost || self.sweep.is_on() && is_tested) => {
                    return self.sweep(parts, None);
                }
                _ if is_lost || turn > 1 && turns > Some(limits::TURNS) => {
                    return self.cut(span, turn, turns);
                }
                _ => {}
            }
            let start = self.plan.launches.len();
            match self.run(&parts.body) {
                Flow::Break => return Flow::Next,
                Flow::Return => return Flow::Return,
                Flow::Next | Flow::Continue => {}
            }
            let (earlier, new) = (&self.plan.launches[previous], &self.plan.launches[start..]);
            if !new.is_empty()
                && new.len() == earlier.len()
                && new.iter().zip(earlier).all(|(a, b)| is_same(a, b))
            {
                repeats += 1;
                if repeats >= limits::REPEATS || turns > Some(limits::REPEATS) {
                    self.plan.launches.truncate(start);
                    return self.cut(span, turn, turns);
                }
            }
            previous = start..self.plan.launches.len();
            parts.step.as_ref().map(|step| self.value(step));
        }
        Flow::Next
    }

    fn cut(&mut self, span: Span, followed: i64, turns: Option<i64>) -> Flow {
        let message = match turns {
            Some(turns) => {
                format!("this loop of launches is followed for {followed} of its {turns} turns")
            }
            None => format!("this loop of launches is followed only up to turn {followed}"),
        };
        self.say(span, &message);
        Flow::Next
    }

    fn sweep(&mut self, parts: &'a Loop, counted: Option<Counted>) -> Flow {
        self.sweep_turns(counted, &mut |this| {
            let flow = this.run(&parts.body);
            // The body may have changed the counter or its bound.
            this.sweep.is_doubtful |= matches!(flow, Flow::Break | Flow::Return)
                || parts
                    .condition
                    .as_ref()
                    .is_some_and(|test| this.value(test).primitive().is_none());
            parts.step.as_ref().map(|step| this.value(step));
        });
        Flow::Next
    }

    /// Replaces each of that many elements by what `change` makes of it.
    pub(super) fn sweep_array(
        &mut self,
        first: &Pointer<'a>,
        turns: Option<i64>,
        change: &mut dyn FnMut(&mut Self, Value<'a>) -> Option<Value<'a>>,
    ) {
        let counter = self.temporary(Value::long(0));
        let counted = turns.map(|turns| Counted { counter, first: 0, step: 1, turns });
        self.sweep_turns(counted.filter(|it| it.turns > 0), &mut |this| {
            let element = this.offset(first, &this.cells[counter].value.clone());
            let old = this.read(&element);
            let new = change(this, old).unwrap_or(Value::UNKNOWN);
            this.write(&element, &new);
        });
    }

    fn sweep_turns(&mut self, counted: Option<Counted>, turn: &mut dyn FnMut(&mut Self)) {
        let counted = counted.filter(|_| self.sweep.turns.len() < limits::COUNTERS);
        let Sweep { first_cell, is_probing, is_doubtful, .. } = self.sweep;
        let level = self.sweep.turns.len();
        self.sweep.number += u32::from(first_cell.is_none());
        self.sweep.turns.extend(counted.as_ref().map(|counted| counted.turns));
        // An outer probe will come back here in its second pass.
        self.sweep.is_probing = true;
        loop {
            let (lasting, calls_of_rand) =
                (self.globals.len() + self.statics.len(), self.calls_of_rand);
            self.sweep.is_doubtful |= counted.is_none();
            self.sweep.first_cell = Some(self.cells.len());
            if let Some(Counted { counter, first, step, .. }) = counted {
                let value = Term::counter(level).binary(BinaryOp::Multiply, &Value::long(step));
                self.assign(counter, value.binary(BinaryOp::Add, &Value::long(first)));
            }
            turn(self);
            if is_probing || !self.sweep.is_probing {
                break;
            }
            // A variable that was first met in this pass has not yet been seen to change.
            self.sweep.is_probing = self.globals.len() + self.statics.len() > lasting;
            if self.sweep.is_probing {
                self.calls_of_rand = calls_of_rand;
            }
        }
        let may_have_left = self.sweep.is_doubtful;
        self.sweep.turns.truncate(level);
        (self.sweep.first_cell, self.sweep.is_probing, self.sweep.is_doubtful) =
            (first_cell, is_probing, is_doubtful);
        if let Some(Counted { counter, first, step, turns }) = counted {
            let last = Value::long(first.wrapping_add(step.wrapping_mul(turns)));
            self.store(&Place::Cell(counter), if may_have_left { Value::UNKNOWN } else { last });
        }
    }

    /// `for (auto& x : array)`
    fn sweep_range(&mut self, parts: &'a RangeFor, name: &'a str, array: &Pointer<'a>) -> Flow {
        let length = self.length(array);
        self.sweep_array(array, length, &mut |this, old| {
            let cell = this.cell(name, array.element.clone());
            this.cells[cell].value = old;
            this.scope.push((name, Binding::Cell(cell)));
            this.sweep.is_doubtful |= this.run(&parts.body) != Flow::Next;
            this.scope.pop();
            Some(this.cells[cell].value.clone())
        });
        Flow::Next
    }

    pub(super) fn run_range(&mut self, span: Span, parts: &'a RangeFor) -> Flow {
        let mut values = Vec::new();
        match (&parts.range.kind, self.value(&parts.range)) {
            (ExprKind::List(items), _) => values = self.values(items),
            (_, Value::Pointer(array)) => {
                let cells: Vec<_> =
                    self.memories[array.memory].elements.iter().map(|&(_, cell)| cell).collect();
                values.extend(cells.into_iter().map(|cell| self.load(&Place::Cell(cell))));
                if let DeclKind::Variable(element) = &parts.element.kind
                    && let TypeKind::Reference(_) | TypeKind::RvalueReference(_) = element.ty.kind
                {
                    // A row of an array is a pointer here, with no end of its own.
                    let is_whole = matches!(parts.range.kind, ExprKind::Name(_))
                        && self.type_of_expr(&parts.range).is_container();
                    if is_whole && values.is_empty() && !self.may_launch(span) {
                        return self.sweep_range(parts, &element.name.last().name, &array);
                    }
                    self.forget(array.memory);
                }
            }
            _ => {}
        }
        if values.is_empty() && self.may_launch(span) {
            self.cut(span, 1, None);
            values.push(Value::UNKNOWN);
        }
        for value in values {
            let mark = self.scope.len();
            self.declare(&parts.element);
            if let Some(&(_, Binding::Cell(cell))) = self.scope.get(mark) {
                self.assign(cell, value);
            }
            let flow = self.run(&parts.body);
            self.scope.truncate(mark);
            match flow {
                Flow::Break => break,
                Flow::Return => return flow,
                Flow::Next | Flow::Continue => {}
            }
        }
        Flow::Next
    }
}
