//! How far a thread can go on past a load without its value.

use warplens_ir::{self as ir, Scope, Semantics};
use warplens_model::Op;

use super::{Access, Instr, Program, Reg};

#[derive(Clone, Copy)]
pub struct Slack {
    /// The last write that it can make and that another thread might read, by position among the accesses.
    pub last_passed: u32,
    /// The widest acquire up to there, the load's own included.
    pub acquires: Option<Scope>,
}

fn acquired(Semantics { order, scope }: Semantics) -> Option<Scope> {
    order.acquires().then_some(scope)
}

impl Access {
    /// Whether another access stores just the registers that this one loads.
    pub fn is_stored_by(&self, other: &Self) -> bool {
        (other.op, other.width) == (Op::Store, self.width) && other.data == self.results
    }
}

impl Program {
    /// `None` if it can make no write. Any branch ends the slack, so no value comes out of thin air.
    /// It may store the value through a base that `is_unread`, since that can be made good afterwards.
    pub fn slack(&self, position: u32, is_unread: &dyn Fn(Reg) -> bool) -> Option<Slack> {
        let load = Some(&self.accesses[position as usize]).filter(|it| it.op == Op::Load)?;
        let is_loaded = |reg: &Reg| load.results.contains(reg);
        let only_notes =
            |access: &Access| load.is_stored_by(access) && is_unread(access.address.base);
        let touches = |access: &Access| {
            let address = [access.address.base, access.address.base.high()];
            address.iter().chain(&access.address.index).chain(&access.results).any(is_loaded)
                || access.data.iter().any(is_loaded) && !only_notes(access)
        };
        let start =
            self.code.iter().position(|it| matches!(*it, Instr::Access(at) if at == position))?;
        let (mut slack, mut acquires) = (None, acquired(load.semantics));
        for &instr in &self.code[start + 1..] {
            let is_free = match instr {
                Instr::Narrow { to, a, b, .. } => ![to, a, b].iter().any(is_loaded),
                Instr::Wide { to, a, b, .. } => {
                    ![to, a, b].iter().any(|reg| is_loaded(reg) || is_loaded(&reg.high()))
                }
                Instr::Select { to, condition, a, b } => {
                    ![to, condition, a, b].iter().any(is_loaded)
                }
                Instr::Special { to, .. } => !is_loaded(&to),
                Instr::Enter(_) => true,
                Instr::Effect(at) => match self.operations[at as usize].op {
                    ir::Op::Fence(semantics) => {
                        acquires = acquires.max(acquired(semantics));
                        true
                    }
                    _ => false,
                },
                Instr::Access(at) => {
                    let access = &self.accesses[at as usize];
                    let is_free =
                        matches!(access.op, Op::Load | Op::Store | Op::Atomic) && !touches(access);
                    acquires = acquires.max(acquired(access.semantics));
                    if is_free && access.op != Op::Load && !is_unread(access.address.base) {
                        slack = Some(Slack { last_passed: at, acquires });
                    }
                    is_free
                }
                _ => false,
            };
            if !is_free {
                break;
            }
        }
        slack
    }
}
