//! The allocations that launches are given, as the buffers of the plan.

use alloc::{format, string::String, vec::Vec};

use hashbrown::HashMap;
use warplens_ir::tensor_map::{self, TensorMap};
use warplens_source::Span;

use super::{
    Evaluator, HostBuffer, HostContents, HostPlan, HostPointer,
    contents::{Contents, Fill},
    limits,
    needs::Urgency,
    program::{PartKind, VariableRole},
    value::{AllocationId, Doubt},
};
use crate::types::Type;

/// A tensor map with zeros for its address, from the word at each offset.
pub(super) fn map_bytes(mut word_at: impl FnMut(i64) -> Option<u64>) -> Option<MapBytes> {
    let mut bytes = [0; tensor_map::BYTES];
    for (word, at) in bytes.as_chunks_mut().0.iter_mut().zip((0..).step_by(4)).skip(2) {
        *word = (word_at(at)? as u32).to_le_bytes();
    }
    Some(bytes)
}

type MapBytes = [u8; tensor_map::BYTES];

impl Evaluator<'_> {
    /// A tensor has the type that it was allocated with, or else the one that its map names.
    pub(super) fn tensor_element(&mut self, id: AllocationId, map: Option<MapBytes>) -> Type {
        let named = map.and_then(|bytes| TensorMap::decode(&bytes).ok());
        let named = named.map_or(Type::BYTE, |map| Type::number(map.element.scalar()));
        self.allocation(id).element.map_or(named, Type::plain)
    }

    /// The buffer for an allocation that a kernel sees as objects of a type. Those that its
    /// pointers lead to become buffers too.
    pub(super) fn buffer(
        &mut self,
        span: Span,
        id: AllocationId,
        seen_as: Option<Type>,
    ) -> Option<usize> {
        let mut unscanned = Vec::new();
        let position = self.add_buffer(span, id, seen_as, &mut unscanned);
        let mut next = 0;
        while let Some(&(id, ty)) = unscanned.get(next) {
            self.link(span, id, ty, &mut unscanned);
            next += 1;
        }
        position
    }

    fn add_buffer(
        &mut self,
        span: Span,
        id: AllocationId,
        seen_as: Option<Type>,
        unscanned: &mut Vec<(AllocationId, Type)>,
    ) -> Option<usize> {
        if !seen_as.is_some_and(Type::is_const) {
            self.handed_over.insert(id);
        }
        let allocation = &mut self.allocations[id.0 as usize];
        let is_written = core::mem::take(&mut allocation.is_written);
        // Copying the same data again changes nothing, unless a kernel may have written in between.
        let old = allocation.buffer.and_then(|old| self.plan.buffers[old].contents.as_ref());
        let is_same =
            !allocation.is_spoilt && old.is_some_and(|old| old.0.is_same(&allocation.contents));
        if allocation.buffer.is_some() && (!is_written || is_same) {
            return allocation.buffer;
        }
        let survey = allocation.contents.survey(allocation.range());
        self.steps += allocation.contents.cells.len() as u64 / 4;
        let (bytes, contents, size_doubt) =
            (allocation.bytes, allocation.contents.clone(), allocation.size_doubt);
        let own_type = allocation.element;
        if let Some(old) = allocation.buffer
            && (allocation.is_pinned || survey.doubts.contains(&Doubt::Device))
        {
            let name = &self.plan.buffers[old].name;
            self.say(
                span,
                &format!("what the host writes to `{name}` before this launch is not followed"),
            );
            return Some(old);
        } else if self.plan.buffers.len() >= limits::BUFFERS {
            return None;
        }
        if self.has_stand_ins
            && survey.has_values
            && !core::mem::replace(&mut self.has_told_of_rand, true)
        {
            self.say(span, "seeded random numbers stand in for those of `rand()`");
        }
        let typed = [seen_as, own_type].into_iter().flatten();
        let shape = typed.filter_map(|ty| Some((ty, self.layouts.shape(ty)?))).next();
        let holds_reals = shape
            .as_ref()
            .is_some_and(|(_, it)| it.element.scalars.iter().all(|(_, scalar)| scalar.is_float()));
        let urgency = if holds_reals { Urgency::Slight } else { Urgency::Great };
        survey.doubts.iter().for_each(|&doubt| self.blame(doubt, urgency));
        size_doubt.into_iter().for_each(|doubt| self.blame(doubt, Urgency::Great));
        unscanned.extend(shape.as_ref().filter(|_| survey.has_values).map(|&(ty, _)| (id, ty)));
        let buffer = HostBuffer {
            name: self.name_of(id),
            is_symbol: self.variable(id).is_some_and(|it| it.role == VariableRole::Symbol),
            bytes: bytes.map(|bytes| bytes as u64),
            element: shape.map(|(_, shape)| shape.element.clone()),
            contents: survey.has_values.then_some(HostContents(contents)),
            has_unknown_values: !survey.doubts.is_empty(),
            ..HostBuffer::default()
        };
        self.allocation(id).buffer = Some(self.plan.buffers.len());
        self.allocation(id).is_spoilt = false;
        self.plan.buffers.push(buffer);
        self.allocation(id).buffer
    }

    /// Finds the pointers in a new buffer.
    fn link(
        &mut self,
        span: Span,
        id: AllocationId,
        ty: Type,
        unscanned: &mut Vec<(AllocationId, Type)>,
    ) {
        let (Some(shape), Some(own)) = (self.layouts.shape(ty), self.allocation(id).buffer) else {
            return;
        };
        let points = |kind| matches!(kind, PartKind::Pointer(_) | PartKind::TensorMap);
        let slots: Vec<_> = shape
            .parts
            .iter()
            .filter(|it| points(it.kind))
            .map(|it| (it.offset, it.kind))
            .collect();
        if slots.is_empty() {
            return;
        }
        let (contents, size) =
            (self.allocation(id).contents.clone(), i64::from(shape.element.size));
        let end = contents.extent().min(self.allocation(id).range().end);
        let count = (end + size - 1) / size;
        let scanned = count.min(limits::POINTERS / slots.len() as i64);
        let (mut pointers, mut is_whole) = (Vec::new(), scanned == count);
        self.steps += scanned as u64;
        for (start, &(offset, kind)) in
            (0..scanned).flat_map(|at| slots.iter().map(move |slot| (at * size, slot)))
        {
            let Some((target, byte_offset)) = self.place(&contents.read(start + offset, 8)) else {
                continue;
            };
            let to = match kind {
                PartKind::Pointer(to) => to,
                _ => {
                    let bytes = map_bytes(|at| contents.read(start + offset + at, 4).known());
                    self.tensor_element(target, bytes)
                }
            };
            match self.add_buffer(span, target, Some(to), unscanned) {
                Some(buffer) => {
                    self.plan.buffers[buffer].has_unknown_values |= self.has_lost_stores;
                    pointers.push(HostPointer { at: start + offset, buffer, byte_offset });
                }
                None => is_whole = false,
            }
            self.allocation(target).is_pinned = true;
        }
        self.plan.buffers[own].pointers = pointers;
        self.plan.buffers[own].has_unknown_values |= !is_whole;
    }

    /// After a launch, the host no longer knows what the kernel may have written.
    pub(super) fn hand_over(&mut self) {
        for id in core::mem::take(&mut self.handed_over) {
            let allocation = &mut self.allocations[id.0 as usize];
            let unknown = Contents::filled(allocation.range(), Fill::Unknown(Doubt::Device));
            let old = core::mem::replace(&mut allocation.contents, unknown);
            allocation.is_spoilt = true;
            // Its pointers are taken to stay, or no later launch could be given what they lead to.
            for pointer in allocation.buffer.iter().flat_map(|&it| &self.plan.buffers[it].pointers)
            {
                allocation.contents.write(pointer.at, 8, old.read(pointer.at, 8));
            }
        }
    }

    /// Makes the buffers' names unique. The last of each name keeps it.
    pub(super) fn finish(mut self) -> HostPlan {
        let mut later: HashMap<String, usize> = HashMap::new();
        for buffer in &self.plan.buffers {
            *later.entry(buffer.name.clone()).or_default() += 1;
        }
        let totals = later.clone();
        for buffer in &mut self.plan.buffers {
            buffer.bytes = buffer.bytes.filter(|_| self.keeps_sizes);
            let Some(left) = later.get_mut(&buffer.name) else { continue };
            *left -= 1;
            if *left > 0 && !buffer.name.is_empty() {
                buffer.name = format!("{}#{}", buffer.name, totals[&buffer.name] - *left);
            }
        }
        self.plan
    }
}
