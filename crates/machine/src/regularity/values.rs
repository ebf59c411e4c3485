//! What a launch fixes about a kernel's values before any thread runs.

use alloc::vec::Vec;

use warplens_ir::{
    Async, Binary, Function, Op, Value, Width,
    analysis::{Definitions, PerValue},
    fold,
};
use warplens_model::Space;

use crate::{
    address,
    bytecode::Constant,
    workload::{Launch, Workload},
};

/// Its result says only when a warp goes on, and not what it then does.
pub fn is_wait(op: &Op) -> bool {
    matches!(op, Op::Async(Async::TestBarrier { .. }))
}

/// The array that a value points into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    None,
    /// By the first address of its window.
    Window(u64),
    Several,
}

impl Target {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, target) | (target, Self::None) => target,
            (a, b) if a == b => a,
            _ => Self::Several,
        }
    }
}

pub struct Values<'a> {
    pub definitions: Definitions<'a>,
    workload: &'a Workload,
    launch: &'a Launch,
    constants: PerValue<Option<u64>>,
    targets: PerValue<Target>,
    steering: PerValue<bool>,
}

impl<'a> Values<'a> {
    pub fn new(workload: &'a Workload, launch: &'a Launch) -> Self {
        let function = &launch.kernel.ir.body;
        let mut values = Self {
            definitions: Definitions::new(function),
            workload,
            launch,
            constants: PerValue::new(function, None),
            targets: PerValue::new(function, Target::None),
            steering: PerValue::new(function, false),
        };
        values.fold_constants();
        while values.follow_pointers() {}
        let pointers = function.instructions().flat_map(super::addressing);
        let conditions = function.blocks.iter().filter_map(|block| block.exit.condition());
        values.steering = values.sources(pointers.copied().chain(conditions).collect());
        values
    }

    /// The blocks from one cluster to the next along an axis.
    pub fn cluster_extent(&self, axis: u8) -> i64 {
        self.launch.clusters.extents[usize::from(axis)].into()
    }

    pub fn function(&self) -> &'a Function {
        self.definitions.function
    }

    /// Its value as a signed integer, if that is the same throughout the launch.
    pub fn constant(&self, value: Value) -> Option<i64> {
        Some(self.function().width(value).signed_value(self.constants[value]?))
    }

    /// Whether an address or a branch is computed from it.
    pub fn steers(&self, value: Value) -> bool {
        self.steering[value]
    }

    pub fn space(&self, pointer: Value) -> Option<Space> {
        let Target::Window(start) = self.targets[pointer] else { return None };
        self.workload.space_of(start)
    }

    /// Whether a load through it gives the same to every block, at any time in the launch.
    pub fn is_read_only(&self, pointer: Value) -> bool {
        let Target::Window(start) = self.targets[pointer] else { return false };
        let is_spared = |written: &Vec<u32>| !written.contains(&address::array(start));
        match self.space(pointer) {
            Some(Space::Global) => self.launch.written.as_ref().is_some_and(is_spared),
            space => space == Some(Space::Constant),
        }
    }

    /// Marks `pending` and all that they are computed from.
    pub fn sources(&self, mut pending: Vec<Value>) -> PerValue<bool> {
        let mut marked = PerValue::new(self.function(), false);
        while let Some(value) = pending.pop() {
            if !core::mem::replace(&mut marked[value], true) {
                let instruction = self.definitions.instruction(value).filter(|it| !is_wait(&it.op));
                pending.extend(instruction.iter().flat_map(|it| &it.arguments));
                pending.extend(self.definitions.incoming(value));
            }
        }
        marked
    }

    fn fold_constants(&mut self) {
        for instruction in self.function().instructions() {
            let [result] = instruction.results[..] else { continue };
            let arguments: Option<Vec<u64>> =
                instruction.arguments.iter().map(|&value| self.constants[value]).collect();
            self.constants[result] = match Constant::of(&instruction.op) {
                Some(constant) => Some(self.launch.value_of(constant)),
                None => arguments.and_then(|bits| fold::apply(&instruction.op, &bits)),
            };
        }
    }

    /// Gives whether it learnt anything, as it may again where a loop carries a pointer.
    fn follow_pointers(&mut self) -> bool {
        let mut has_changed = false;
        for block in &self.function().blocks {
            let results = block.instructions.iter().flat_map(|instruction| &instruction.results);
            for &value in block.parameters.iter().chain(results) {
                let target = self.target(value);
                has_changed |= core::mem::replace(&mut self.targets[value], target) != target;
            }
        }
        has_changed
    }

    fn target(&self, value: Value) -> Target {
        let of_any = |values: &[Value]| {
            values.iter().fold(Target::None, |target, &from| target.or(self.targets[from]))
        };
        if self.function().width(value) == Width::W32 {
            return Target::None;
        }
        let Some(instruction) = self.definitions.instruction(value) else {
            return of_any(self.definitions.incoming(value));
        };
        match instruction.op {
            Op::Parameter(_) | Op::Address(_) => self.constants[value]
                .filter(|&bits| self.workload.space_of(bits).is_some())
                .map_or(Target::None, |bits| Target::Window(address::window_start(bits))),
            Op::SharedPointer => Target::Window(address::window_start(address::SHARED_WINDOW)),
            Op::Binary(Binary::Add | Binary::Sub, _) | Op::Select => of_any(&instruction.arguments),
            _ => Target::None,
        }
    }
}
