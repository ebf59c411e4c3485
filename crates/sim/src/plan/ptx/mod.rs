//! A PTX file. It has no host code, so one kernel is launched as the scenario says.

mod pointers;

use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};

use warplens_ir::{Kernel, Parameter, ParameterKind, Role, Scalar};
use warplens_machine::{Errors, Workload, spelled};
use warplens_model::{Cuda, Origin, Scenario, SettingName};
use warplens_ptx::{Entry, File, element_of};
use warplens_source::{Diagnostic, FileId, Span};

use super::{
    Caveats,
    compile::Compiler,
    kernels::{GivenArguments, Program},
    naming,
};

pub fn plan(workload: &mut Workload, scenario: &Scenario, file: &Cuda) -> Result<Caveats, Errors> {
    let sources = crate::files::sources(file);
    workload.text.sources = sources.clone();
    let ptx = File::parse(&sources, FileId::MAIN).map_err(|error| vec![error])?;
    let entries = ptx.entries();
    workload.kernels = distinct_names(&entries);
    let position = choose(workload, &entries, file.kernel.as_deref())?;
    let mut kernel = ptx.lower(position).map_err(|error| vec![error])?;
    warplens_passes::simplify(&mut kernel).map_err(|error| vec![error])?;
    pointers::infer(&mut kernel);
    // Triton reads all three axes of the grid to find its scratch memory, so the third tells nothing.
    kernel.named_axes[1] = kernel.named_axes[1].min(2);
    follow_settings(&mut kernel, scenario, file);

    let mut compiler = Compiler::new(scenario.accesses, workload.gpu.device);
    let kernels = vec![compiler.optimise(kernel)?];
    let mut given = GivenArguments::read(&mut workload.text, scenario)?;
    given.name_positions(&kernels[0]);
    given.check_all_are_used(&kernels, &|_| false)?;
    let block = block(&entries[position], scenario)?;
    let launched = Scenario { block, program: Default::default(), ..scenario.clone() };
    let launches = vec![(0, None)];
    let program =
        Program { scenario: &launched, file, kernels, launches, host_buffers: &[], given };
    let doubts = program.plan(workload)?;
    if block != scenario.block {
        workload.launches[0].shape.block.1 = Origin::Inferred;
    }
    Ok(Caveats { doubts, compilation: compiler.finish(&workload.text) })
}

/// Overloads demangle to one name, so they keep those of the file.
fn distinct_names(entries: &[Entry]) -> Vec<String> {
    let mut counts = BTreeMap::<&str, u32>::new();
    entries.iter().for_each(|entry| *counts.entry(&entry.name).or_default() += 1);
    let name = |entry: &Entry| {
        if counts[&*entry.name] == 1 { entry.name.clone() } else { entry.symbol.clone() }
    };
    entries.iter().map(name).collect()
}

fn choose(
    workload: &mut Workload,
    entries: &[Entry],
    wanted: Option<&str>,
) -> Result<usize, Errors> {
    let Some(first) = entries.first() else {
        let error = Diagnostic::new(Span::default(), "there is no kernel here");
        return Err(vec![error.with_hint("in PTX a kernel is an `.entry`")]);
    };
    let Some(wanted) = wanted else {
        if entries.len() > 1 {
            let message = format!(
                "The file has {} kernels, and the first, {}, is run.",
                entries.len(),
                first.name
            );
            let note = Diagnostic::new(first.span, message).with_hint("Choose another kernel.");
            workload.note_about(&note, Some(SettingName::Kernel));
        }
        return Ok(0);
    };
    let squeezed = wanted.replace(' ', "");
    let is_exact =
        |entry: &Entry| entry.symbol == wanted || entry.name.replace(' ', "") == squeezed;
    // The namespaces and the template arguments may be left out.
    let is_meant = |entry: &Entry| {
        let name = entry.name.replace(' ', "");
        let name =
            if squeezed.contains('<') { &name } else { name.split('<').next().unwrap_or(&name) };
        name.strip_suffix(&squeezed).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
    };
    entries.iter().position(is_exact).or_else(|| entries.iter().position(is_meant)).ok_or_else(
        || {
            let hint = format!("the kernels are: {}", workload.kernels.join(", "));
            let error = workload.text.error_in(
                SettingName::Kernel,
                wanted,
                format!("there is no kernel `{wanted}`"),
            );
            vec![error.with_hint(hint)]
        },
    )
}

/// What the scenario gives a value is a number, and what it gives a buffer is a pointer.
fn follow_settings(kernel: &mut Kernel, scenario: &Scenario, file: &Cuda) {
    let declared = kernel.parameters.clone();
    let names = |setting: &str, parameter: &Parameter| {
        naming::at_position(setting, &declared).map_or(setting, |it| &it.name) == parameter.name
    };
    let maps = file.tensor_maps.iter().flat_map(|it| [&it.name, &it.buffer]);
    let pointers = file.buffers.iter().map(|it| &it.name).chain(maps);
    for parameter in kernel.parameters.iter_mut().filter(|it| it.role == Role::Plain) {
        match parameter.kind {
            ParameterKind::Pointer { .. }
                if scenario.args.iter().any(|it| names(&it.name, parameter)) =>
            {
                parameter.kind = ParameterKind::Scalar(Scalar::I64);
            }
            ParameterKind::Scalar(Scalar::I64)
                if pointers.clone().any(|it| names(it, parameter)) =>
            {
                let element = element_of(Scalar::U8);
                parameter.kind =
                    ParameterKind::Pointer { element, is_const: false, restrict: false };
            }
            _ => {}
        }
    }
}

fn block(entry: &Entry, scenario: &Scenario) -> Result<Option<[u32; 3]>, Errors> {
    match (scenario.block, entry.required_block) {
        (Some(given), Some(required)) if given != required => {
            let (given, required) = (spelled(given), spelled(required));
            let message =
                format!("`{}` is compiled for a block of {required}, and not {given}", entry.name);
            Err(vec![Diagnostic::new(entry.span, message)])
        }
        (given, required) => Ok(given.or(required)),
    }
}
