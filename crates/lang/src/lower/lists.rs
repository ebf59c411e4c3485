//! Lists in braces, whose elements run in order.

use alloc::vec::Vec;

use warplens_source::Span;
use warplens_syntax::ast::{Expr, ExprKind};

use super::{Category, Item, Lowering, Operand, snapshots::only_reads};
use crate::{builder::Val, error::Result, types::Type};

impl<'a> Lowering<'a> {
    pub(super) fn list(&mut self, exprs: &'a [Expr], span: Span) -> Result<Operand> {
        let (mut items, mut taken) = (Vec::<Item>::with_capacity(exprs.len()), 0);
        for expr in exprs {
            let (name, value) = match &expr.kind {
                ExprKind::Designated(name, value) => (Some(&**name), &**value),
                ExprKind::Expansion(pattern) => (None, &**pattern),
                _ => (None, expr),
            };
            let mut add = |this: &mut Self| {
                if !only_reads(value) {
                    this.take_snapshots(&mut items[taken..])?;
                    taken = items.len();
                }
                items.push((name, this.expression(value)?));
                Ok(())
            };
            if matches!(expr.kind, ExprKind::Expansion(_)) {
                // Measuring the pack tries the pattern too.
                let length =
                    self.measure(expr.span, &mut |this| this.expression(value).map(drop))?;
                self.expand_to(length, &mut add)?;
            } else {
                self.nested(expr.span, add)?;
            }
        }
        Ok(self.new_list(items, span))
    }

    fn take_snapshots(&mut self, items: &mut [Item<'a>]) -> Result<()> {
        for (_, item) in items {
            if let Some(inner) = self.items(*item) {
                let mut inner = inner.to_vec();
                self.nested(item.span, |this| this.take_snapshots(&mut inner))?;
                *item = self.new_list(inner, item.span);
            } else {
                *item = self.with_snapshot(*item)?;
            }
        }
        Ok(())
    }

    pub(super) fn new_list(&mut self, items: Vec<Item<'a>>, span: Span) -> Operand {
        self.lists.push(items);
        Operand::new(Type::VOID, Val::int(self.lists.len() as u32 - 1), Category::List, span)
    }

    pub(super) fn items(&self, operand: Operand) -> Option<&[Item<'a>]> {
        let at = operand.val.constant().filter(|_| operand.category == Category::List)?;
        Some(&self.lists[at as usize])
    }
}
