//! The buffers behind pointer parameters, as the host code made them.

mod names;
mod settings;
mod tensor_maps;

use alloc::{vec, vec::Vec};

use warplens_ir::Element;
use warplens_lang::HostBuffer;
use warplens_machine::{Array, Errors, Workload, address, limits};
use warplens_model::{Cuda, Origin, Space};
use warplens_source::Span;

use super::{host_contents, kernels::Draft};

pub struct Buffers<'a> {
    host: &'a [HostBuffer],
    /// Whether the host's sizes still go with the arguments.
    pub keeps_sizes: bool,
    /// The array of each host buffer.
    of_host: Vec<Option<u32>>,
}

/// A pointer parameter, or a texture reference.
pub struct Pointer<'a> {
    pub name: &'a str,
    pub span: Span,
    pub element: &'a Element,
}

impl<'a> Buffers<'a> {
    pub fn new(host: &'a [HostBuffer]) -> Self {
        Self { host, keeps_sizes: true, of_host: vec![None; host.len()] }
    }

    /// The buffer that the host bound to a texture reference.
    pub fn bound_to(&mut self, workload: &mut Workload, texture: &Pointer) -> Option<u32> {
        let buffer =
            self.host.iter().position(|it| it.textures.iter().any(|name| name == texture.name))?;
        Some(self.of_host(workload, buffer, texture))
    }

    fn of_host(&mut self, workload: &mut Workload, buffer: usize, first_use: &Pointer) -> u32 {
        *self.of_host[buffer].get_or_insert_with(|| {
            let HostBuffer { name, bytes, .. } = &self.host[buffer];
            let name = if name.is_empty() { first_use.name } else { name };
            let array = Array::new(name, Space::Global, first_use.span, first_use.element);
            let bytes = bytes.filter(|&bytes| bytes <= limits::BUFFER_BYTES);
            workload.add_array(Array { bytes, ..array })
        })
    }

    /// The array of the host buffer that is `passed`, or else one of the pointer's own.
    pub fn array_for(
        &mut self,
        workload: &mut Workload,
        pointer: &Pointer,
        passed: Option<usize>,
    ) -> u32 {
        if let Some(buffer) = passed {
            return self.of_host(workload, buffer, pointer);
        }
        let is_it = |array: &Array| array.declared == pointer.span && array.name == pointer.name;
        match workload.arrays.iter().position(is_it) {
            Some(known) => known as u32,
            None => workload.add_array(Array::new(
                pointer.name,
                Space::Global,
                pointer.span,
                pointer.element,
            )),
        }
    }

    /// Adds the buffers that kernels reach through pointers in memory, and fills all as the host did.
    fn fill_from_host(&mut self, workload: &mut Workload) {
        let host = self.host;
        let mut filled: Vec<_> =
            (0..host.len()).filter_map(|at| Some((at, self.of_host[at]?))).collect();
        for (at, symbol) in host.iter().enumerate().filter(|(_, buffer)| buffer.is_symbol) {
            let is_it = |array: &Array| {
                matches!(array.space, Space::Global | Space::Constant) && array.name == symbol.name
            };
            filled.extend(workload.arrays.iter().position(is_it).map(|array| (at, array as u32)));
        }
        let mut next = 0;
        while let Some(&(buffer, array)) = filled.get(next) {
            let Array { declared, element, .. } = workload.arrays[array as usize].clone();
            for pointer in &host[buffer].pointers {
                if self.of_host[pointer.buffer].is_none() {
                    let element = host[pointer.buffer].element.as_ref().unwrap_or(&element);
                    let first_use = Pointer { name: "buffer", span: declared, element };
                    filled
                        .push((pointer.buffer, self.of_host(workload, pointer.buffer, &first_use)));
                }
            }
            host_contents::fill(&mut workload.arrays[array as usize], &host[buffer], &self.of_host);
            next += 1;
        }
    }

    /// Gives each array its size and its contents, and each pointer its address.
    pub fn finish(
        mut self,
        workload: &mut Workload,
        given: &Cuda,
        drafts: &mut [Draft],
    ) -> Result<(), Errors> {
        self.fill_from_host(workload);
        for &array in self.of_host.iter().flatten().filter(|_| !self.keeps_sizes) {
            let array = &mut workload.arrays[array as usize];
            array.bytes = array.bytes.filter(|_| array.tiling.is_some());
        }
        for argument in drafts.iter_mut().flat_map(|draft| &mut draft.arguments) {
            if let Some(array) = argument.array.map(|at| &workload.arrays[at as usize]) {
                argument.origin =
                    if array.bytes.is_some() { Origin::Inferred } else { Origin::Assumed };
            }
        }
        names::give_way_to_parameters(workload, drafts);
        let maps = tensor_maps::prepare(workload, &given.tensor_maps, drafts)?;
        settings::apply(workload, &given.buffers, drafts)?;
        tensor_maps::encode(workload, &maps, drafts)?;
        for Draft { arguments, values, .. } in drafts {
            for (argument, value) in arguments.iter().zip(values) {
                *value = argument.array.map_or(*value, |array| address::of(array, *value as i64));
            }
        }
        Ok(())
    }
}
