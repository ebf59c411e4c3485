//! Bulk and tensor copies, and the instructions that write tensor maps.

use alloc::{format, vec};

use warplens_ir::{
    Access, Async, Atomic, Binary, BulkCopy, Direction, Op, Order, Scope, Semantics, Special,
    Width,
    tensor_map::{self, Field},
};

use crate::{
    Result,
    emitter::{Data, Datum},
    function::Lowerer,
    syntax::Operand,
    types::{Space, Type},
};

fn rank_named(name: &str) -> Option<u8> {
    name.strip_suffix('d')?.parse().ok().filter(|rank| (1..=5).contains(rank))
}

impl Lowerer<'_> {
    /// `cp.async.bulk` and `cp.reduce.async.bulk`, with their groups.
    pub(super) fn bulk_copy(&mut self) -> Result<()> {
        self.since(90);
        self.pass_over_hints();
        if self.take("commit_group") {
            self.start(Async::CommitCopies, &[]);
            return Ok(());
        }
        if self.take("wait_group") {
            let (only_reads, left) = (self.take("read"), self.constant(0)?);
            self.start(Async::WaitCopies { only_reads }, &[Datum::word(left)]);
            return Ok(());
        }
        // As for `prefetch`, the traffic is counted when the data is used.
        if self.take("prefetch") {
            self.instruction.modifiers.clear();
            return Ok(());
        }
        let copy = self.take_copy()?;
        let (near, far) = if copy.direction == Direction::Load { (0, 1) } else { (1, 0) };
        let near = self.address(near, Some(Space::Shared))?;
        let (far, extent) = match (copy.rank, copy.direction) {
            (0, direction) => {
                let space = (direction == Direction::Across).then_some(Space::Shared);
                (self.address(far, space)?, Data::from_slice(&[self.input(2, Type::U32)?]))
            }
            (rank, _) => self.tensor_operand(far, rank)?,
        };
        let mut arguments = vec![near, far, Datum::long(0), Datum::word(0)];
        let barrier = if copy.rank == 0 { 3 } else { 2 };
        if copy.direction != Direction::Store {
            arguments[BulkCopy::BARRIER] = self.address(barrier, Some(Space::Shared))?;
        }
        if copy.is_multicast {
            arguments[BulkCopy::BLOCKS] = self.input(barrier + 1, Type::of_bytes(2))?;
        }
        arguments.extend(extent);
        if copy.rank == 0 && copy.direction != Direction::Across {
            self.note_pointer(far);
        }
        self.start(Async::Copy(copy), &arguments);
        Ok(())
    }

    fn take_copy(&mut self) -> Result<BulkCopy> {
        let mut rank = 0;
        if self.take("tensor") {
            self.pass_over(&["tile"]);
            rank = self.take_known(rank_named).ok_or_else(|| self.unsupported())?;
        }
        let (direction, completion) = match (self.take_space(), self.take_space()) {
            (Some(Space::Global), Some(Space::Shared)) => (Direction::Store, "bulk_group"),
            (Some(Space::Shared), Some(Space::Global)) => {
                (Direction::Load, "mbarrier::complete_tx::bytes")
            }
            (Some(Space::Shared), Some(Space::Shared)) if rank == 0 => {
                (Direction::Across, "mbarrier::complete_tx::bytes")
            }
            _ => return Err(self.unsupported()),
        };
        self.need_one(&[(completion, ())])?;
        let mut reduction = None;
        if direction != Direction::Load && self.take("reduce") {
            self.pass_over(&["noftz"]);
            let op = self.take_reduction()?;
            let scalar = (rank == 0).then(|| self.take_type()).transpose()?.map(|ty| ty.scalar);
            if scalar.is_some_and(|it| !op.can_reduce_in_bulk(it)) {
                return Err(self.unsupported());
            }
            reduction = Some((op, scalar));
        }
        let is_multicast = direction == Direction::Load && self.take("multicast::cluster");
        // The operands of another mode would be misread.
        self.refuse_what_is_left()?;
        Ok(BulkCopy { direction, rank, reduction, is_multicast })
    }

    pub(super) fn take_reduction(&mut self) -> Result<Atomic> {
        self.need_one(&[
            ("add", Atomic::Apply(Binary::Add)),
            ("min", Atomic::Apply(Binary::Min)),
            ("max", Atomic::Apply(Binary::Max)),
            ("and", Atomic::Apply(Binary::And)),
            ("or", Atomic::Apply(Binary::Or)),
            ("xor", Atomic::Apply(Binary::Xor)),
            ("inc", Atomic::Increment),
            ("dec", Atomic::Decrement),
        ])
    }

    /// `[map, {x, y}]`
    fn tensor_operand(&mut self, position: usize, rank: u8) -> Result<(Datum, Data)> {
        let (map, corner) = match self.operand(position)? {
            Operand::Address(inner)
                if let [map, corner] = inner.members()
                    && corner.members().len() == usize::from(rank) =>
            {
                (map, corner.members())
            }
            _ => {
                let operand = position + 1;
                return Err(self.fault(&format!(
                    "needs a tensor map and {rank} coordinates in the brackets of operand {operand}"
                )));
            }
        };
        let map = match self.read(map, Type::U64)? {
            Datum::InParameter(argument, offset) => {
                self.tensor_map_in_parameter(argument, offset)?
            }
            pointer => pointer,
        };
        self.note_pointer(map);
        Ok((map, corner.iter().map(|it| self.read(it, Type::I32)).collect::<Result<_>>()?))
    }

    pub(super) fn tensor_map(&mut self) -> Result<()> {
        self.since(90);
        if self.need_one(&[("replace", true), ("cp_fenceproxy", false)])? {
            self.replace_field()
        } else {
            self.publish_tensor_map()
        }
    }

    fn map_access(&mut self, bytes: u32, is_store: bool) -> Access {
        Access::plain(bytes as u8, self.emitter.bypassing_site(bytes, is_store))
    }

    fn replace_field(&mut self) -> Result<()> {
        self.pass_over(&["tile", "b1024", "b32", "b64"]);
        let along_axis = [
            ("box_dim", Field::BoxExtent as fn(usize) -> Field),
            ("global_dim", Field::Extent),
            ("global_stride", Field::Stride),
            ("element_stride", Field::ElementStride),
        ];
        let (field, position) = match self.take_one(&along_axis) {
            Some(field) => match self.constant(1)? as usize {
                axis @ ..tensor_map::AXES => (field(axis), 2),
                _ => return Err(self.fault("names an axis that no tensor has")),
            },
            None => {
                let fields = [
                    ("global_address", Field::Address),
                    ("rank", Field::Rank),
                    ("elemtype", Field::DataType),
                    ("interleave_layout", Field::Interleave),
                    ("swizzle_mode", Field::Swizzle),
                    ("fill_mode", Field::Fill),
                ];
                (self.need_one(&fields)?, 1)
            }
        };
        let (space, bytes) = (self.take_space(), field.bytes() as u32);
        let (map, value) = (self.address(0, space)?, self.input(position, Type::of_bytes(bytes))?);
        if field == Field::Address {
            self.note_pointer(value);
        }
        let pointer = self.emitter.with(Binary::Add, map, field.offset() as u64);
        let access = self.map_access(bytes, true);
        self.emitter.emit(Op::Store(access), &[pointer, value], &[]);
        Ok(())
    }

    /// `tensormap.cp_fenceproxy`: each lane of the warp moves a word to global memory, and fences.
    fn publish_tensor_map(&mut self) -> Result<()> {
        self.pass_over(&["global", "shared::cta", "tensormap::generic", "sync", "aligned"]);
        let semantics =
            self.take_semantics(Semantics { order: Order::Release, scope: Scope::Device });
        if self.constant(2)? as usize != tensor_map::BYTES {
            return Err(self.fault("copies 128 bytes"));
        }
        let (to, from) = (self.address(0, None)?, self.address(1, Some(Space::Shared))?);
        let (load, store) = (self.map_access(4, false), self.map_access(4, true));
        let emitter = &mut self.emitter;
        let lane = emitter.special(Special::Lane);
        let lane = emitter.resize(lane, false, Width::W64);
        let offset = emitter.with(Binary::Shl, lane, 2);
        let [to, from] = [to, from].map(|start| emitter.unsigned(Binary::Add, start, offset));
        emitter.emit(Op::SyncWarp, &[Datum::word(u32::MAX)], &[]);
        let word = emitter.emit(Op::Load(load), &[from], &[Width::W32])[0];
        emitter.emit(Op::Store(store), &[to, word], &[]);
        emitter.emit(Op::SyncWarp, &[Datum::word(u32::MAX)], &[]);
        emitter.emit(Op::Fence(semantics), &[], &[]);
        Ok(())
    }

    /// `fence.proxy`. Of the proxies only the asynchronous one is told apart from the generic.
    pub(super) fn proxy_fence(&mut self) {
        if self.take("async") {
            self.since(90);
            let space = self.take_space();
            let (shared, global) = (space != Some(Space::Global), space != Some(Space::Shared));
            self.start(Async::ProxyFence { shared, global }, &[]);
        } else {
            self.instruction.modifiers.clear();
        }
    }
}
