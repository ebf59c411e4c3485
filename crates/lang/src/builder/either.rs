//! Pointers from `c ? a : b` where one side is a local. nvcc reads such a local from its register,
//! so a load through the pointer branches instead, and the local need not stay in memory.

use warplens_ir::{Storage, Width};

use super::{Builder, Transfer, Val, Vals};

/// A load is split into no more branches than this.
const MOST_ARMS: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Either {
    condition: Val,
    arms: [Val; 2],
    count: u32,
}

impl Builder {
    /// The number of the next value, if lanes are about to part.
    pub fn fork(&self, condition: Val) -> Option<u32> {
        (self.is_emitting() && condition.constant().is_none()).then(|| self.next_value())
    }

    /// The pointer, if it may lead to a local and holds on both sides of the fork.
    pub fn local_pointer(&self, pointer: Val, fork: Option<u32>) -> Option<Val> {
        let is_local = match pointer {
            Val::Address(object, _) => self.objects[object.0 as usize].storage == Storage::Local,
            Val::Value(value) => value.0 < fork? && self.eithers.contains_key(&value),
            _ => false,
        };
        fork.filter(|_| is_local).map(|_| pointer)
    }

    pub fn either(&mut self, condition: Val, arms: [Val; 2]) -> Val {
        let pointer = self.select(condition, arms[0], arms[1]);
        let count = arms.iter().map(|&arm| self.find_either(arm).map_or(1, |it| it.count)).sum();
        if let (Val::Value(value), ..=MOST_ARMS) = (pointer, count) {
            self.eithers.insert(value, Either { condition, arms, count });
        }
        pointer
    }

    fn find_either(&self, pointer: Val) -> Option<Either> {
        let Val::Value(value) = pointer else { return None };
        self.eithers.get(&value).copied()
    }

    pub(super) fn arms(&self, pointer: Val) -> Option<(Val, [Val; 2])> {
        self.find_either(pointer).filter(|_| self.is_emitting()).map(|it| (it.condition, it.arms))
    }

    pub(super) fn load_either(
        &mut self,
        pointer: Val,
        transfer: Transfer,
        parts: &[Width],
    ) -> Option<Vals> {
        let (condition, [a, b]) = self.arms(pointer)?;
        let (then, otherwise) = self.branch(condition);
        self.join(then);
        let first = self.load(a, transfer, parts);
        let done = self.leave();
        self.join(otherwise);
        let mut values = self.load(b, transfer, parts);
        self.merge(done, &first, &mut values);
        Some(values)
    }
}
