//! A whole file, and its kernels.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_ir::{Kernel, Op, Special, Storage, VariableId};
use warplens_source::{Diagnostic, FileId, Sources, Span};

use crate::{
    Result,
    function::Lowerer,
    limits,
    lines::Lines,
    names,
    syntax::{Function, Module, parse_module},
};

pub struct File<'a> {
    module: Module<'a>,
    sources: &'a Sources,
    id: FileId,
}

/// A kernel of the file.
pub struct Entry {
    /// As the file has it.
    pub symbol: String,
    /// Demangled.
    pub name: String,
    pub span: Span,
    /// The block that `.reqntid` demands.
    pub required_block: Option<[u32; 3]>,
}

impl<'a> File<'a> {
    /// The other `sources` are those that `.file` may name.
    ///
    /// # Errors
    /// If the text is not PTX, or is past a limit.
    pub fn parse(sources: &'a Sources, id: FileId) -> Result<Self> {
        let (text, start) = (sources.text(id), Span { file: id, start: 0, end: 0 });
        if text.len() > limits::FILE_BYTES {
            let message = format!("the PTX exceeds the limit of {} bytes", limits::FILE_BYTES);
            return Err(Diagnostic::new(start, message));
        }
        Ok(Self { module: parse_module(text, start)?, sources, id })
    }

    fn kernels(&self) -> impl Iterator<Item = &Function<'a>> {
        self.module.functions.iter().filter(|function| function.is_kernel)
    }

    pub fn entries(&self) -> Vec<Entry> {
        let entry = |kernel: &Function| Entry {
            symbol: kernel.name.into(),
            name: names::readable(kernel.name),
            span: kernel.span,
            required_block: kernel.required_block,
        };
        self.kernels().map(entry).collect()
    }

    /// The kernel at this position among the [`Self::entries`]. A parameter is a pointer, to bytes,
    /// if the PTX says so; others may be used as pointers too.
    ///
    /// # Errors
    /// If it uses something that is not modelled, or is past a limit.
    pub fn lower(&self, position: usize) -> Result<Kernel> {
        let missing = || Diagnostic::new(Span::default(), "the PTX has no such kernel");
        let function = self.kernels().nth(position).ok_or_else(missing)?;
        let lines = Lines::new(&self.module.files, self.sources, self.id);
        let mut lowerer = Lowerer::new(&self.module, &function.body, function.span, lines);
        lowerer.emitter.kernel.name = names::readable(function.name);
        lowerer.declare_parameters(function)?;
        lowerer.body()?;
        let mut kernel = lowerer.finish();
        let threads = |block: [u32; 3]| block.into_iter().fold(1, u32::saturating_mul);
        (kernel.is_ptx, kernel.max_block_threads) =
            (true, function.largest_block.or(function.required_block).map(threads));
        kernel.cluster = function.cluster;
        put_in_order(&mut kernel);
        Ok(kernel)
    }
}

/// Sorts what was added as it was first used: shared arrays by their declarations, and the pieces
/// of parameters by position.
fn put_in_order(kernel: &mut Kernel) {
    let variables = sort(&mut kernel.variables, |it| (it.storage != Storage::Shared, it.span));
    let parameters = sort(&mut kernel.parameters, |it| it.argument);
    let [threads, blocks] = &mut kernel.named_axes;
    for instruction in kernel.body.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        match &mut instruction.op {
            Op::Address(VariableId(id)) => *id = variables[*id as usize],
            Op::Parameter(position) => *position = parameters[*position as usize],
            Op::Special(Special::ThreadIdx(axis)) => *threads = (*axis + 1).max(*threads),
            Op::Special(Special::BlockIdx(axis)) => *blocks = (*axis + 1).max(*blocks),
            _ => {}
        }
    }
}

/// Gives each item's new position.
fn sort<T, Key: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> Key) -> Vec<u32> {
    let mut numbered: Vec<(usize, T)> = items.drain(..).enumerate().collect();
    numbered.sort_by_key(|(_, item)| key(item));
    let mut positions = vec![0; numbered.len()];
    for (new, (old, item)) in (0..).zip(numbered) {
        positions[old] = new;
        items.push(item);
    }
    positions
}
