//! Statements.

use alloc::{format, vec::Vec};

use warplens_source::Span;
use warplens_syntax::ast::*;

use super::{
    Evaluator,
    store::{Binding, Place},
    types::Ty,
};

const TURNED: &str = "the program goes another way here, but the way to the launch is taken";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

impl<'a> Evaluator<'a> {
    /// Whether the text in the span, in the running function, may lead to a launch.
    pub(super) fn may_launch(&mut self, span: Span) -> bool {
        let launches = &self.program.functions[self.function].launches;
        self.steps += launches.len() as u32 / 128;
        launches.iter().any(|launch| {
            launch.file == span.file && span.start < launch.end && launch.start < span.end
        })
    }

    pub(super) fn block(&mut self, block: &'a Block) -> Flow {
        self.statements(&block.statements)
    }

    fn statements(&mut self, all: &'a [Stmt]) -> Flow {
        let mark = self.scope.len();
        let flow = all.iter().map(|statement| self.run(statement)).find(|&flow| flow != Flow::Next);
        self.scope.truncate(mark);
        flow.unwrap_or(Flow::Next)
    }

    pub(super) fn run(&mut self, statement: &'a Stmt) -> Flow {
        if !self.step() {
            return Flow::Return;
        }
        self.depth += 1;
        let flow = self.execute(statement);
        self.depth -= 1;
        flow
    }

    fn execute(&mut self, statement: &'a Stmt) -> Flow {
        match &statement.kind {
            StmtKind::Expr(expr) => drop(self.value(expr)),
            StmtKind::Decl(all) => all.iter().for_each(|decl| self.declare(decl)),
            StmtKind::Block(block) => return self.block(block),
            StmtKind::If { condition, then, otherwise, .. } => {
                return self.branch(condition, then, otherwise.as_deref());
            }
            StmtKind::Loop(parts) => return self.run_loop(statement.span, parts),
            StmtKind::RangeFor(parts) => return self.run_range(statement.span, parts),
            StmtKind::Switch(value, body) => return self.switch(value, body),
            StmtKind::Break => return Flow::Break,
            StmtKind::Continue => return Flow::Continue,
            StmtKind::Return(value) => {
                self.returned =
                    value.as_ref().map_or(super::Value::UNKNOWN, |value| self.value(value));
                return Flow::Return;
            }
            StmtKind::Error(error) if self.may_launch(statement.span) => {
                self.say(error.span, &format!("a launch here is passed over: {}", error.message));
            }
            _ => {}
        }
        Flow::Next
    }

    pub(super) fn declare(&mut self, decl: &'a Decl) {
        match &decl.kind {
            DeclKind::Variable(variable) => {
                let name = &*variable.name.last().name;
                let Variable { specifiers, ty, .. } = &**variable;
                let is_static_variable =
                    specifiers.is_static && !specifiers.is_constexpr && !ty.qualifiers.is_const;
                let cell = match (&ty.kind, &variable.initializer) {
                    (TypeKind::Reference(_), Some(Initializer::Value(referent))) => {
                        self.referent(referent)
                    }
                    (TypeKind::Primitive(_), _) if is_static_variable => {
                        self.static_number(variable)
                    }
                    _ => {
                        let cell = self.cell(name, Ty::Unknown);
                        self.scope.push((name, Binding::Cell(cell)));
                        return self.initialize(cell, variable, false);
                    }
                };
                self.scope.push((name, Binding::Cell(cell)));
            }
            DeclKind::Alias(name, ty) => {
                let ty = self.resolve(ty);
                self.scope.push((name, Binding::Type(ty)));
            }
            _ => {}
        }
    }

    fn static_number(&mut self, variable: &'a Variable) -> usize {
        self.steps += self.statics.len() as u32 / 128;
        if let Some(&(_, cell)) = self.statics.iter().find(|(span, _)| *span == variable.name.span)
        {
            return cell;
        }
        let cell = self.cell(&variable.name.last().name, Ty::Unknown);
        self.statics.push((variable.name.span, cell));
        self.initialize(cell, variable, true);
        cell
    }

    /// The cell that a reference binds to. For an array's element it is a copy, and a store to
    /// that leaves the array's contents unknown.
    pub(super) fn referent(&mut self, expr: &'a Expr) -> usize {
        match self.place(expr) {
            Place::Cell(cell) => cell,
            Place::Element(pointer) => {
                let value = self.read(&pointer);
                let cell = self.temporary(value);
                self.cells[cell].copy_of = Some(pointer.memory);
                cell
            }
        }
    }

    /// A condition that cannot be known is mostly a check for an error or for an option, so it is
    /// taken to be false, unless that would pass by the launches.
    fn branch(&mut self, condition: &'a Expr, then: &'a Stmt, otherwise: Option<&'a Stmt>) -> Flow {
        let is_taken = match self.value(condition).truth() {
            Some(truth) if self.is_steered && !self.sweep.is_on() => {
                let [then, otherwise] = self.arms_launch(then, otherwise);
                let is_turned = then != otherwise && then != truth;
                if is_turned {
                    self.say(condition.span, TURNED);
                }
                truth != is_turned
            }
            Some(truth) => truth,
            None if self.sweep.is_on() => {
                return self.run_doubtful(&mut core::iter::once(then).chain(otherwise), Flow::Next);
            }
            None => {
                let launches = self.arms_launch(then, otherwise);
                if launches != [false; 2] {
                    let outcome = if launches[0] { "true" } else { "false" };
                    self.say(
                        condition.span,
                        &format!("this condition is not known, so it is assumed to be {outcome}"),
                    );
                }
                launches[0] || !launches[1] && otherwise.is_some_and(leaves)
            }
        };
        if is_taken { Some(then) } else { otherwise }.map_or(Flow::Next, |arm| self.run(arm))
    }

    fn arms_launch(&mut self, then: &Stmt, otherwise: Option<&Stmt>) -> [bool; 2] {
        [Some(then), otherwise].map(|arm| arm.is_some_and(|arm| self.may_launch(arm.span)))
    }

    /// Runs what only some turns of a sweep may run. An arm that ends by `stays` makes no exit.
    fn run_doubtful(&mut self, arms: &mut dyn Iterator<Item = &'a Stmt>, stays: Flow) -> Flow {
        let was_doubtful = core::mem::replace(&mut self.sweep.is_doubtful, true);
        let falls_through =
            arms.fold(true, |all, arm| all & [Flow::Next, stays].contains(&self.run(arm)));
        // What follows an early exit may not be run either.
        self.sweep.is_doubtful = was_doubtful || !falls_through;
        Flow::Next
    }

    fn switch(&mut self, selector: &'a Expr, body: &'a Stmt) -> Flow {
        let StmtKind::Block(Block { statements, .. }) = &body.kind else { return Flow::Next };
        self.steps += statements.len() as u32;
        let value = self.value(selector).integer();
        let is_turned = self.is_steered && !self.sweep.is_on() && self.may_launch(body.span);
        let start = if let Some(value) = value {
            let labels: Vec<_> = statements.iter().map(|statement| &statement.kind).collect();
            let matches = |label: &&'a StmtKind| matches!(*label, StmtKind::Case(case) if self.value(case).integer() == Some(value));
            labels
                .iter()
                .position(matches)
                .or_else(|| labels.iter().position(|label| matches!(label, StmtKind::Default)))
        } else if self.sweep.is_on() {
            return self.run_doubtful(&mut statements.iter(), Flow::Break);
        } else {
            let remark = "this value is not known, so the first case with a launch is assumed";
            self.launching_case(statements).inspect(|_| self.say(selector.span, remark))
        };
        let passes_by = is_turned
            && start.is_none_or(|start| {
                let rest = &statements[start..];
                let end = rest.iter().position(ends_case).map_or(rest.len(), |last| last + 1);
                self.launching_case(&rest[..end]).is_none()
            });
        let start = match passes_by {
            true => self.launching_case(statements).inspect(|_| self.say(selector.span, TURNED)),
            false => start,
        };
        match start.map(|start| self.statements(&statements[start..])) {
            None | Some(Flow::Break) => Flow::Next,
            Some(flow) => flow,
        }
    }

    /// Where the first case with a launch starts.
    fn launching_case(&mut self, statements: &[Stmt]) -> Option<usize> {
        let launch = statements.iter().position(|statement| self.may_launch(statement.span))?;
        let is_label = |it: &Stmt| matches!(it.kind, StmtKind::Case(_) | StmtKind::Default);
        Some(statements[..launch].iter().rposition(is_label).unwrap_or(launch))
    }
}

fn last_of(statement: &Stmt) -> &StmtKind {
    match &statement.kind {
        StmtKind::Block(block) => block.statements.last().map_or(&statement.kind, last_of),
        kind => kind,
    }
}

/// Whether it ends with a `return`, as the branch for an error does.
fn leaves(statement: &Stmt) -> bool {
    matches!(last_of(statement), StmtKind::Return(_))
}

fn ends_case(statement: &Stmt) -> bool {
    matches!(last_of(statement), StmtKind::Return(_) | StmtKind::Break)
}
