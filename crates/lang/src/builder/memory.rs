//! Objects, and loads and stores that fold when the object's contents are known.

use alloc::{string::String, vec::Vec};

use warplens_ir::{
    Access, CacheOp, Construct, Op, Scalar, Semantics, Site, SiteId, Storage, VariableId, Width,
};
use warplens_source::Span;

use super::{Builder, Mode, Val, Vals};
use crate::{limits, types::Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId(pub u32);

/// Something with an address. It becomes a variable of the kernel if the address is used.
pub(crate) struct Object {
    pub name: String,
    pub span: Span,
    pub storage: Storage,
    pub ty: Type,
    pub size: u32,
    pub align: u32,
    /// Its leading bytes, if an evaluation made it. The rest are 0.
    pub bytes: Vec<u8>,
    /// `bytes` are its contents for ever.
    pub is_frozen: bool,
    pub is_used: bool,
    /// It holds a pointer into itself, so its bytes cannot just move.
    pub points_at_itself: bool,
    /// A scalar's first value, as long as nothing can have changed it.
    first: Option<First>,
}

#[derive(Clone, Copy)]
struct First {
    val: Val,
    scalar: Scalar,
    /// `None` for a constant. A variable's first value does not hold in a later loop, which may
    /// yet turn out to change it.
    epoch: Option<u32>,
}

impl Object {
    pub fn new(name: &str, span: Span, storage: Storage, ty: Type, size: u32, align: u32) -> Self {
        let (name, bytes) = (name.into(), Vec::new());
        let (is_frozen, is_used, points_at_itself, first) = (false, false, false, None);
        Self {
            name,
            span,
            storage,
            ty,
            size,
            align,
            bytes,
            is_frozen,
            is_used,
            points_at_itself,
            first,
        }
    }

    pub(super) fn expose(&mut self) {
        self.is_used = true;
        self.forget();
    }

    fn forget(&mut self) {
        self.first.take_if(|first| first.epoch.is_some());
    }
}

/// One load or store.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub bytes: u8,
    pub cache: CacheOp,
    pub volatile: bool,
    pub semantics: Semantics,
    pub construct: Construct,
    pub span: Span,
    pub object_size: u32,
}

/// In an evaluation a pointer is a number: this bit, then the object, then 32 bits of offset.
const EVALUATED_POINTER: u64 = 1 << 62;

fn byte_count(width: Width, transfer: Transfer) -> usize {
    usize::from(transfer.bytes).min(if width == Width::W32 { 4 } else { 8 })
}

impl Builder {
    pub fn new_object(&mut self, mut object: Object) -> ObjectId {
        object.span = self.locate(object.span);
        self.objects.push(object);
        ObjectId(self.objects.len() as u32 - 1)
    }

    pub fn object(&mut self, object: ObjectId) -> &mut Object {
        &mut self.objects[object.0 as usize]
    }

    /// The name of the object that a pointer points into.
    pub fn name_at(&self, pointer: Val) -> &str {
        self.target(pointer).map_or("", |(object, _)| &self.objects[object.0 as usize].name)
    }

    pub(super) fn bits(&self, val: Val) -> Option<u64> {
        match val {
            Val::Address(object, offset) if self.state.mode == Mode::Evaluate => {
                Some((EVALUATED_POINTER | u64::from(object.0) << 32).wrapping_add(offset as u64))
            }
            _ => val.constant(),
        }
    }

    /// The object that a pointer is known to point into, and how far.
    pub fn target(&self, pointer: Val) -> Option<(ObjectId, i64)> {
        match pointer {
            Val::Address(object, offset) => Some((object, offset)),
            Val::Const(bits, _) => {
                let object = (bits ^ EVALUATED_POINTER) >> 32;
                (object < self.objects.len() as u64)
                    .then_some((ObjectId(object as u32), (bits & 0xffff_ffff) as i64))
            }
            _ => None,
        }
    }

    /// 1 if a pointer is to the shared memory of any block of the cluster, and else 0.
    pub fn is_shared(&mut self, pointer: Val) -> Val {
        let Some((object, _)) = self.target(pointer) else {
            return self.pure(Op::IsShared, &[pointer], Width::W32);
        };
        let storage = self.object(object).storage;
        Val::int(matches!(storage, Storage::Shared | Storage::DynamicShared).into())
    }

    /// Whether a pointer is known to be to an aligned word of a local variable.
    pub fn is_local_word(&mut self, pointer: Val) -> bool {
        let Val::Address(id, offset) = pointer else { return false };
        let object = self.object(id);
        object.storage == Storage::Local && object.align >= 4 && offset % 4 == 0
    }

    fn is_being_evaluated(&self, object: ObjectId) -> bool {
        self.state.mode == Mode::Evaluate && object.0 >= self.state.first_object
    }

    /// The object and the offset, if the bytes there are known and the access lies within them.
    fn known_bytes(&self, pointer: Val, transfer: Transfer) -> Option<(ObjectId, usize)> {
        let (id, offset) = self.target(pointer)?;
        let object = &self.objects[id.0 as usize];
        let fits = (0..=i64::from(object.size) - i64::from(transfer.bytes)).contains(&offset);
        (fits && (object.is_frozen || self.is_being_evaluated(id))).then_some((id, offset as usize))
    }

    /// Notes that a pointer is to a member of a struct, whose alignment lets nvcc merge accesses.
    pub fn note_member(&mut self, pointer: Val, align: u32, offset: u32) {
        if let Val::Value(value) = pointer {
            let align = align.min(16);
            self.members.insert(value, (self.state.block, (align as u8, (offset % align) as u8)));
        }
    }

    fn access(&mut self, pointer: Val, transfer: Transfer, is_store: bool) -> Access {
        let noted = if let Val::Value(value) = pointer { self.members.get(&value) } else { None };
        let member =
            noted.filter(|(block, _)| *block == self.state.block).map(|&(_, member)| member);
        let Transfer { bytes, cache, volatile, semantics, construct, span, object_size } = transfer;
        let construct = match construct {
            Construct::Element if noted.is_some() => Construct::Member,
            other => other,
        };
        self.at(span);
        let site = self.member_site(span, object_size, is_store, construct, member);
        Access { bytes, cache, volatile, semantics, site }
    }

    /// A site for one that the PTX reader made.
    pub fn site_like(&mut self, site: &Site, is_store: bool) -> SiteId {
        if !site.bypasses_load_store_unit || !self.is_emitting() {
            return self.site(site.span, site.object_size, is_store);
        }
        let site = Site { span: self.locate(site.span), ..site.clone() };
        self.kernel.sites.push(site);
        SiteId(self.kernel.sites.len() as u32 - 1)
    }

    /// Whether what a pointer leads to can change from here on.
    pub fn may_change(&self, pointer: Val) -> bool {
        let object = self.target(pointer).map(|(id, _)| id);
        match self.state.mode {
            _ if !self.state.reachable => false,
            Mode::Emit => object.is_none_or(|id| !self.objects[id.0 as usize].ty.is_const()),
            Mode::Evaluate => object.is_some_and(|id| self.is_being_evaluated(id)),
            Mode::Dry => false,
        }
    }

    /// A scalar variable's value, if it is still the first.
    pub fn first_value(&self, pointer: Val, scalar: Scalar) -> Option<Val> {
        let Val::Address(object, 0) = pointer else { return None };
        let first = self.objects[object.0 as usize].first?;
        let holds = first.scalar == scalar && first.epoch.is_none_or(|epoch| epoch == self.epoch);
        holds.then_some(first.val)
    }

    pub fn load(&mut self, pointer: Val, transfer: Transfer, parts: &[Width]) -> Vals {
        if let Some((object, mut at)) = self.known_bytes(pointer, transfer) {
            let bytes = &self.objects[object.0 as usize].bytes;
            let read = |&width: &Width| {
                let start = at;
                at += byte_count(width, transfer);
                let byte = |at| u64::from(bytes.get(at).copied().unwrap_or(0));
                Val::Const((start..at).rev().fold(0, |bits, at| bits << 8 | byte(at)), width)
            };
            return parts.iter().map(read).collect();
        }
        if let Some(values) = self.load_either(pointer, transfer, parts) {
            return values;
        }
        let is_register = matches!(pointer, Val::Address(object, 0)
            if self.object(object).storage == Storage::Local
                && self.object(object).size == u32::from(transfer.bytes));
        let access = self.access(pointer, transfer, false);
        self.append(Op::Load(access), &[pointer], parts, is_register && !transfer.volatile)
    }

    pub fn store(&mut self, pointer: Val, transfer: Transfer, parts: &[Val]) {
        if let Val::Address(object, _) = pointer
            && self.state.reachable
        {
            self.object(object).forget();
            self.object(object).points_at_itself |=
                matches!(parts, [Val::Address(to, _)] if *to == object);
        }
        if self.is_evaluating() && self.evaluate_store(pointer, transfer, parts).is_some() {
            return;
        }
        let access = self.access(pointer, transfer, true);
        let arguments: Vals = [pointer].iter().chain(parts).copied().collect();
        self.emit(Op::Store(access), &arguments, &[]);
    }

    fn evaluate_store(&mut self, pointer: Val, transfer: Transfer, parts: &[Val]) -> Option<()> {
        let (object, mut at) = self.known_bytes(pointer, transfer)?;
        if !self.is_being_evaluated(object) {
            return None;
        }
        for &part in parts {
            let bits = self.bits(part)?;
            let end = at + byte_count(self.width(part), transfer);
            let bytes = &mut self.objects[object.0 as usize].bytes;
            if bytes.len() < end && (bits != 0 || at < bytes.len()) {
                self.constant_bytes = self.constant_bytes.saturating_add(end - bytes.len());
                if self.constant_bytes > limits::CONSTANT_BYTES {
                    return None;
                }
                bytes.resize(end, 0);
            }
            if let Some(bytes) = bytes.get_mut(at..end) {
                bytes.copy_from_slice(&bits.to_le_bytes()[..end - at]);
            }
            at = end;
        }
        Some(())
    }

    /// Gives a new scalar variable its first value. If every read of it gets that value from
    /// [`Self::first_value`], the variable and this store are left out of the kernel.
    pub fn store_first(&mut self, id: ObjectId, transfer: Transfer, scalar: Scalar, val: Val) {
        if self.is_emitting() {
            let (block, access) = (self.state.block, self.access(Val::long(0), transfer, true));
            let value = self.value(block, val);
            let address = self.define(block, Op::Address(VariableId(id.0)), &[], Width::W64);
            self.push(block, Op::Store(access), &[address, value], &[]);
        } else {
            self.store(Val::Address(id, 0), transfer, &[val]);
        }
        let epoch = (!self.object(id).ty.is_const()).then_some(self.epoch);
        // An evaluation may change a variable through a pointer that is only a number.
        if !transfer.volatile && (epoch.is_none() || !self.is_being_evaluated(id)) {
            self.object(id).first = Some(First { val, scalar, epoch });
        }
    }
}
