//! Clusters: their registers, their barrier, and the addresses of their shared memory.

use warplens_ir::{
    Async, Atomic, BLOCK_TAG_SHIFT, Binary, Compare, Op, Order, Scalar, Special, Width,
};

use crate::{
    Result,
    emitter::{Data, Datum},
    function::Lowerer,
    types::{Space, Type},
};

impl Lowerer<'_> {
    /// A block that is launched in no cluster is a cluster of its own.
    pub(super) fn cluster_along_axis(&mut self, name: &str, axis: u8) -> Option<Datum> {
        let whole = match name {
            "%cluster_nctaid" => return Some(self.emitter.special(Special::ClusterDim(axis))),
            "%cluster_ctaid" => return Some(self.emitter.special(Special::InCluster(axis))),
            "%clusterid" => Special::BlockIdx(axis),
            "%nclusterid" => Special::GridDim(axis),
            _ => return None,
        };
        let [whole, each] = [whole, Special::ClusterDim(axis)].map(|it| self.emitter.special(it));
        Some(self.emitter.unsigned(Binary::Div, whole, each))
    }

    pub(super) fn cluster_register(&mut self, name: &str) -> Option<Datum> {
        let emitter = &mut self.emitter;
        Some(match name {
            "%cluster_ctarank" => emitter.special(Special::ClusterRank),
            "%is_explicit_cluster" => emitter.special(Special::HasCluster),
            "%cluster_nctarank" => {
                let [x, y, z] = [0, 1, 2].map(|axis| emitter.special(Special::ClusterDim(axis)));
                let layer = emitter.unsigned(Binary::Mul, x, y);
                emitter.unsigned(Binary::Mul, layer, z)
            }
            _ => return None,
        })
    }

    pub(super) fn cluster_barrier(&mut self) -> Result<()> {
        self.since(90);
        let operation = if self.need_one(&[("arrive", true), ("wait", false)])? {
            Async::ArriveInCluster { releases: self.take_order(Order::Release).releases() }
        } else {
            self.pass_over(&["acquire"]);
            Async::WaitForCluster
        };
        self.start(operation, &[]);
        Ok(())
    }

    fn tag_of(&mut self, address: Datum) -> Datum {
        if let Datum::Address(..) = address {
            return Datum::word(0);
        }
        let low = self.emitter.resize(address, false, Width::W32);
        self.emitter.pure(Op::TagOf, &[low], Width::W32)
    }

    /// The type and the address that `mapa` and `getctarank` are given, which may be generic.
    fn cluster_address(&mut self) -> Result<(Type, Datum)> {
        self.since(90);
        self.pass_over(&["shared::cluster"]);
        let ty = self.take_type()?;
        if ty.bytes() < 4 || ty.is_float() {
            return Err(self.unsupported());
        }
        Ok((ty, self.input(1, ty)?))
    }

    /// `mapa`. It is a sum, so that the address is still known to be in its array.
    pub(super) fn map_address(&mut self) -> Result<()> {
        let ((ty, address), rank) = (self.cluster_address()?, self.input(2, Type::U32)?);
        let (old, emitter) = (self.tag_of(address), &mut self.emitter);
        let new = emitter.pure(Op::TagOfRank, &[rank], Width::W32);
        let change = emitter.unsigned(Binary::Sub, new, old);
        let change = emitter.resize(change, true, ty.width());
        let mapped = emitter.unsigned(Binary::Add, address, change);
        self.output(&[mapped], ty)
    }

    /// Whether the address names a block, and the rank that it then names.
    fn named_rank(&mut self, address: Datum) -> (Datum, Datum) {
        let (tag, emitter) = (self.tag_of(address), &mut self.emitter);
        let number = emitter.with(Binary::Shr, tag, BLOCK_TAG_SHIFT.into());
        (tag, emitter.with(Binary::Sub, number, 1))
    }

    /// `getctarank`
    pub(super) fn rank_of_address(&mut self) -> Result<()> {
        let (_, address) = self.cluster_address()?;
        let ((is_named, named), emitter) = (self.named_rank(address), &mut self.emitter);
        let own = emitter.special(Special::ClusterRank);
        let rank = emitter.select(is_named, named, own);
        self.output(&[rank], Type::U32)
    }

    /// `isspacep`
    pub(super) fn is_in_space(&mut self) -> Result<()> {
        let in_any_block = self.instruction.modifiers.contains(&"shared::cluster");
        if self.take_space() != Some(Space::Shared) {
            return Err(self.unsupported());
        }
        let pointer = self.input(1, Type::U64)?;
        let mut is_there = self.emitter.pure(Op::IsShared, &[pointer], Width::W32);
        if !in_any_block {
            let ((is_named, named), emitter) = (self.named_rank(pointer), &mut self.emitter);
            let own = emitter.special(Special::ClusterRank);
            let names_own = emitter.compare(Compare::Eq, Type::U32.num(), named, own);
            let is_own = emitter.select(is_named, names_own, Datum::word(1));
            is_there = emitter.select(is_there, is_own, Datum::word(0));
        }
        self.output(&[is_there], Type::PREDICATE)
    }

    /// `st.async`, or `red.async` if it `reduces`.
    pub(super) fn send(&mut self, reduces: bool) -> Result<()> {
        self.since(90);
        self.pass_over(&["weak", "relaxed", "cluster"]);
        self.need_one(&[("mbarrier::complete_tx::bytes", ())])?;
        let (space, count) = (self.take_space(), self.take_one(&[("v2", 2), ("v4", 4)]));
        let op = reduces.then(|| self.take_reduction()).transpose()?;
        let ty = self.take_type()?;
        let is_known = match op {
            Some(_) if count.is_some() || ty.is_float() => false,
            Some(op) => {
                ty.bytes() == 4 || (op, ty.scalar) == (Atomic::Apply(Binary::Add), Scalar::U64)
            }
            None => ty.bytes() * count.unwrap_or(1) <= 16,
        };
        if !is_known || ty.bytes() < 4 {
            return Err(self.unsupported());
        }
        let mut arguments = Data::from_slice(&[self.address(0, space)?, self.address(2, space)?]);
        for element in self.inputs(1, count.unwrap_or(1) as usize, ty)? {
            arguments.extend(self.emitter.unpack(element, Type::U32, ty.bytes() / 4));
        }
        self.start(Async::Send(op.map(|op| (op, ty.scalar))), &arguments);
        Ok(())
    }
}
