//! The instructions that reach memory or order it.

use warplens_ir::{
    Access, Atomic, Binary, CacheOp, Compare, Op, Order, Scope, Semantics, SiteId, Width,
};

use crate::{
    Result,
    emitter::{Data, Datum},
    function::Lowerer,
    syntax::Operand,
    types::{Space, Type},
};

/// What a load, a store or an atomic moves for each lane.
#[derive(Clone, Copy)]
struct Shape {
    element: Type,
    count: u32,
}

impl Shape {
    fn bytes(self) -> u32 {
        self.element.bytes() * self.count
    }

    /// The values that the IR moves are elements, or words that hold several.
    fn parts(self) -> &'static [Width] {
        match self.element.width() {
            Width::W32 => &[Width::W32; 4][..self.bytes().div_ceil(4) as usize],
            Width::W64 => &[Width::W64; 2][..self.count as usize],
        }
    }

    fn in_each_part(self) -> u32 {
        self.count / self.parts().len() as u32
    }
}

impl Lowerer<'_> {
    /// Hints for prefetching and eviction change nothing that is counted.
    pub(super) fn pass_over_hints(&mut self) {
        if self.take("L2::cache_hint") {
            self.instruction.operands =
                self.instruction.operands.split_last().map_or(&[], |it| it.1);
        }
        self.instruction
            .modifiers
            .retain(|hint| !hint.starts_with("L1::") && !hint.starts_with("L2::"));
    }

    fn take_scope(&mut self) -> Option<Scope> {
        use Scope::{Block, Cluster, Device, System};
        self.take_one(&[
            ("cta", Block),
            ("cluster", Cluster),
            ("gl", Device),
            ("gpu", Device),
            ("sys", System),
        ])
    }

    pub(super) fn take_semantics(&mut self, default: Semantics) -> Semantics {
        use Order::{Acquire, AcquireRelease, Relaxed, Release, Sequential};
        let orders = [
            ("relaxed", Relaxed),
            ("acquire", Acquire),
            ("release", Release),
            ("acq_rel", AcquireRelease),
            ("sc", Sequential),
        ];
        let order = self.take_one(&orders).inspect(|_| self.since(70));
        Semantics {
            order: order.unwrap_or(default.order),
            scope: self.take_scope().unwrap_or(default.scope),
        }
    }

    fn take_shape(&mut self) -> Result<Shape> {
        self.pass_over_hints();
        let count = self.take_one(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1);
        let shape = Shape { element: self.take_type()?, count };
        if shape.bytes() > 16 { Err(self.fault("moves more than 16 bytes")) } else { Ok(shape) }
    }

    fn typed_site(&mut self, shape: Shape, is_store: bool) -> SiteId {
        let site = self.emitter.site(shape.bytes(), is_store);
        self.emitter.kernel.sites[site.0 as usize].scalar = Some(shape.element.scalar);
        site
    }

    fn take_access(&mut self, shape: Shape, is_store: bool) -> Access {
        use CacheOp::{All, Global, ReadOnly, Streaming, Volatile};
        self.pass_over(&["weak"]);
        let operators = [
            ("ca", All),
            ("wb", All),
            ("cg", Global),
            ("cs", Streaming),
            ("lu", Streaming),
            ("cv", Volatile),
            ("wt", Volatile),
        ];
        let mut cache = self.take_one(&operators).inspect(|_| self.since(20)).unwrap_or_default();
        if self.take("nc") {
            self.since(35);
            cache = if cache == Global { Global } else { ReadOnly };
        }
        let (volatile, semantics) =
            (self.take("volatile") || self.take("mmio"), self.take_semantics(Semantics::WEAK));
        let site = self.typed_site(shape, is_store);
        Access { bytes: shape.bytes() as u8, cache, volatile, semantics, site }
    }

    fn packed_inputs(&mut self, position: usize, shape: Shape) -> Result<Data> {
        let elements = self.inputs(position, shape.count as usize, shape.element)?;
        let mut pack = |some: &[Datum]| match some {
            &[only] => only,
            _ => self.emitter.pack(some, shape.element.bytes(), Width::W32),
        };
        Ok(elements.chunks(shape.in_each_part() as usize).map(&mut pack).collect())
    }

    fn unpacked_output(&mut self, parts: Data, shape: Shape) -> Result<()> {
        let unpack = |part| self.emitter.unpack(part, shape.element, shape.in_each_part());
        let elements: Data = parts.into_iter().flat_map(unpack).collect();
        self.output(&elements, shape.element)
    }

    pub(super) fn load(&mut self) -> Result<()> {
        let (space, shape) = (self.take_space(), self.take_shape()?);
        let pointer = self.address(1, space)?;
        let pointer = self.through_tensor_map(pointer);
        if let Datum::InParameter(argument, start) = pointer {
            let offset = |at: u32| start.saturating_add((at * shape.element.bytes()).into());
            let members =
                (0..shape.count).map(|at| self.read_parameter(argument, offset(at), shape.element));
            let members = members.collect::<Result<Data>>()?;
            return self.output(&members, shape.element);
        }
        let access = self.take_access(shape, false);
        let parts = self.emitter.emit(Op::Load(access), &[pointer], shape.parts());
        self.unpacked_output(parts, shape)
    }

    pub(super) fn store(&mut self) -> Result<()> {
        let (space, shape) = (self.take_space(), self.take_shape()?);
        let (pointer, access) = (self.address(0, space)?, self.take_access(shape, true));
        let mut arguments = self.packed_inputs(1, shape)?;
        if let Datum::Address(variable, start) = pointer {
            let offsets = (0..)
                .map(|at: i64| start.wrapping_add(at * i64::from(shape.element.bytes().max(4))));
            self.stored.extend(
                offsets.zip(&arguments).map(|(offset, &datum)| ((variable, offset), datum)),
            );
        }
        arguments.insert(0, pointer);
        self.emitter.emit(Op::Store(access), &arguments, &[]);
        Ok(())
    }

    pub(super) fn atomic(&mut self, returns: bool) -> Result<()> {
        use Binary::{Add, And, Max, Min, Or, Xor};
        self.pass_over(&["noftz"]);
        let (space, shape) = (self.take_space(), self.take_shape()?);
        let applied = self.take_one(&[
            ("add", Add),
            ("min", Min),
            ("max", Max),
            ("and", And),
            ("or", Or),
            ("xor", Xor),
        ]);
        let others = [
            ("exch", Atomic::Exchange),
            ("cas", Atomic::CompareAndSwap),
            ("inc", Atomic::Increment),
            ("dec", Atomic::Decrement),
        ];
        let op = applied.map_or_else(|| self.need_one(&others), |op| Ok(Atomic::Apply(op)))?;
        let scalar = shape.element.scalar;
        let is_vector = shape.bytes() > scalar.size();
        if scalar.size() < 2
            || is_vector && (applied.is_none() || !scalar.is_float() || scalar.size() == 8)
        {
            return Err(self.unsupported());
        }
        let semantics =
            self.take_semantics(Semantics { order: Order::Relaxed, scope: Scope::Device });
        let first = usize::from(returns);
        let mut arguments = Data::from_slice(&[self.address(first, space)?]);
        arguments.extend(self.packed_inputs(first + 1, shape)?);
        if op == Atomic::CompareAndSwap {
            arguments.extend(self.packed_inputs(first + 2, shape)?);
        }
        let site = self.typed_site(shape, true);
        let access = Access { semantics, ..Access::plain(shape.bytes() as u8, site) };
        let results = if returns { shape.parts() } else { &[] };
        let old = self.emitter.emit(Op::Atomic { op, scalar, access }, &arguments, results);
        if returns { self.unpacked_output(old, shape) } else { Ok(()) }
    }

    /// `cvta`. Every pointer is generic here, but for offsets in shared memory.
    pub(super) fn convert_address(&mut self) -> Result<()> {
        let (from_generic, space, ty) = (self.take("to"), self.take_space(), self.take_type()?);
        let address = self.input(1, ty)?;
        let address = match space {
            Some(Space::Shared) if from_generic => self.emitter.resize(address, false, Width::W32),
            Some(Space::Shared) => self.shared_pointer(address),
            Some(Space::Parameter) => self.through_tensor_map(address),
            Some(Space::Global) if from_generic => {
                self.note_pointer(address);
                address
            }
            _ => address,
        };
        self.output(&[address], ty)
    }

    /// `cp.async` and its groups.
    pub(super) fn copy(&mut self) -> Result<()> {
        if self.take("bulk") {
            return self.bulk_copy();
        }
        self.since(80);
        self.pass_over_hints();
        if let Some(cache) = self.take_one(&[("ca", CacheOp::All), ("cg", CacheOp::Global)]) {
            return self.start_copy(cache);
        }
        if self.take("mbarrier") {
            return self.arrive_after_copies();
        }
        let (commits, waits) = self.need_one(&[
            ("commit_group", (true, false)),
            ("wait_all", (true, true)),
            ("wait_group", (false, true)),
        ])?;
        if commits {
            self.emitter.emit(Op::CommitCopies, &[], &[]);
        }
        if waits {
            let in_flight = if commits { Datum::word(0) } else { self.input(0, Type::U32)? };
            self.emitter.emit(Op::WaitCopies, &[in_flight], &[]);
        }
        Ok(())
    }

    fn start_copy(&mut self, cache: CacheOp) -> Result<()> {
        let (target, source) = (self.take_space(), self.take_space());
        let (to, from, bytes) =
            (self.address(0, target)?, self.address(1, source)?, self.constant(2)?);
        if bytes != 16 && (cache == CacheOp::Global || !matches!(bytes, 4 | 8)) {
            return Err(self.fault("copies 16 bytes, or with `.ca` also 4 or 8"));
        }
        let is_predicate = |this: &mut Self, operand: &Operand<'_>, name| {
            matches!(operand, Operand::Not(_))
                || Option::is_some_and(name, |name| this.is_predicate(name))
        };
        let read = match self.instruction.operands.get(3) {
            None => Datum::word(bytes),
            Some(ignore) if is_predicate(self, ignore, ignore.name()) => {
                let ignore = self.input(3, Type::PREDICATE)?;
                let reads = self.emitter.is(ignore, Compare::Eq, 0);
                self.emitter.select(reads, Datum::word(bytes), Datum::word(0))
            }
            Some(_) => self.input(3, Type::U32)?,
        };
        let access =
            Access { cache, ..Access::plain(bytes as u8, self.emitter.site(bytes, false)) };
        self.emitter.emit(Op::CopyAsync(access), &[to, from, read], &[]);
        Ok(())
    }

    pub(super) fn fence(&mut self) -> Result<()> {
        if self.take("proxy") {
            self.proxy_fence();
            return Ok(());
        }
        // A barrier is ready for every thread that runs after its initialisation.
        if self.take("mbarrier_init") {
            self.instruction.modifiers.clear();
            return Ok(());
        }
        self.pass_over(&["sync_restrict::shared::cta", "sync_restrict::shared::cluster"]);
        let scope = self.take_scope().ok_or_else(|| self.unsupported())?;
        let order = if self.instruction.opcode == "membar" {
            Order::Sequential
        } else {
            Order::AcquireRelease
        };
        let semantics = self.take_semantics(Semantics { order, scope });
        self.emitter.emit(Op::Fence(semantics), &[], &[]);
        Ok(())
    }
}
