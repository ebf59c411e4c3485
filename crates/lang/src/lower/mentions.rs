//! The unqualified names that a lambda's body uses, and so may capture.

use alloc::vec::Vec;

use warplens_syntax::ast::{
    Block, Decl, DeclKind, Expr, ExprKind, Initializer, Path, Stmt, StmtKind,
};

pub(super) fn mentions(body: &Block) -> Vec<&Path> {
    let mut names = Names(Vec::new());
    names.block(body);
    names.0
}

struct Names<'a>(Vec<&'a Path>);

impl<'a> Names<'a> {
    fn block(&mut self, block: &'a Block) {
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    fn all(&mut self, exprs: &[Option<&'a Expr>]) {
        exprs.iter().flatten().for_each(|expr| self.expression(expr));
    }

    fn list(&mut self, exprs: &'a [Expr]) {
        exprs.iter().for_each(|expr| self.expression(expr));
    }

    fn statement(&mut self, statement: &'a Stmt) {
        let (exprs, inner) = match &statement.kind {
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) => {
                ([Some(value), None], [None; 2])
            }
            StmtKind::If { condition, then, otherwise, .. } => {
                ([Some(condition), None], [Some(&**then), otherwise.as_deref()])
            }
            StmtKind::Loop(it) => {
                ([it.condition.as_ref(), it.step.as_ref()], [it.init.as_ref(), Some(&it.body)])
            }
            StmtKind::RangeFor(it) => ([Some(&it.range), None], [Some(&it.body), None]),
            StmtKind::Switch(value, body) => ([Some(value), None], [Some(&**body), None]),
            StmtKind::Decl(decls) => return decls.iter().for_each(|decl| self.declaration(decl)),
            StmtKind::Block(block) => return self.block(block),
            StmtKind::Asm(asm) => {
                return asm
                    .outputs
                    .iter()
                    .chain(&asm.inputs)
                    .for_each(|it| self.expression(&it.value));
            }
            _ => return,
        };
        self.all(&exprs);
        inner.into_iter().flatten().for_each(|statement| self.statement(statement));
    }

    fn initializer(&mut self, initializer: Option<&'a Initializer>) {
        match initializer {
            Some(Initializer::Value(value)) => self.expression(value),
            Some(Initializer::Arguments(arguments)) => self.list(arguments),
            None => {}
        }
    }

    fn declaration(&mut self, decl: &'a Decl) {
        match &decl.kind {
            DeclKind::Variable(variable) => self.initializer(variable.initializer.as_ref()),
            DeclKind::Bindings { value, .. } => self.all(&[value.as_ref()]),
            _ => {}
        }
    }

    fn expression(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Name(path) => self.0.extend(path.simple().map(|_| path)),
            ExprKind::Unary(_, a)
            | ExprKind::Member { object: a, .. }
            | ExprKind::Cast(_, _, a)
            | ExprKind::Delete(a)
            | ExprKind::Designated(_, a)
            | ExprKind::Expansion(a) => self.expression(a),
            ExprKind::Binary(_, a, b) | ExprKind::Assign(_, a, b) | ExprKind::Index(a, b) => {
                self.all(&[Some(a), Some(b)]);
            }
            ExprKind::Conditional(a, b, c) => self.all(&[Some(a), Some(b), Some(c)]),
            ExprKind::Fold { left, right, .. } => self.all(&[left.as_deref(), right.as_deref()]),
            ExprKind::Call(callee, arguments) => {
                self.expression(callee);
                self.list(arguments);
            }
            ExprKind::Construct { arguments, .. } | ExprKind::List(arguments) => {
                self.list(arguments)
            }
            ExprKind::Lambda(lambda) => {
                lambda.captures.iter().for_each(|capture| self.all(&[capture.value.as_ref()]));
                self.block(&lambda.body);
            }
            ExprKind::Launch(launch) => {
                self.expression(&launch.kernel);
                self.list(&launch.configuration);
                self.list(&launch.arguments);
            }
            ExprKind::New(_, count, initializer) => {
                self.all(&[count.as_deref()]);
                self.initializer(initializer.as_deref());
            }
            ExprKind::NewAt(address, _, initializer) => {
                self.expression(address);
                self.initializer(initializer.as_deref());
            }
            ExprKind::Statements(block) => self.block(block),
            _ => {}
        }
    }
}
