//! The files of a CUDA program.

use alloc::{format, string::String, vec::Vec};

use warplens_hardware::DEVICES;
use warplens_lang::Include;
use warplens_model::{Cuda, Header, Program, Scenario};
use warplens_source::Sources;

const ARCHITECTURE_MACRO: &str = "__CUDA_ARCH__";

pub(crate) fn sources(program: &Cuda) -> Sources {
    let mut sources = Sources::default();
    let unnamed = || if warplens_ptx::is_ptx(&program.source) { "kernel.ptx" } else { "kernel.cu" };
    sources.add(program.name.as_deref().unwrap_or_else(|| unnamed()), &program.source);
    for file in &program.linked {
        sources.add_linked(&file.name, &file.text);
    }
    for header in &program.headers {
        sources.add(&header.name, &header.text);
    }
    sources
}

/// Adds to a CUDA scenario the headers that its preprocessor reaches with its defines, on any device.
/// `find` is asked for each, and names it by its path from the main file or from a folder of headers.
/// Nothing under `#if 0` is asked for.
///
/// # Errors
/// The first that `find` gives.
pub fn load_headers<E>(
    scenario: &mut Scenario,
    find: &mut dyn FnMut(Include) -> Result<Option<Header>, E>,
) -> Result<(), E> {
    let Program::Cuda(program) = &mut scenario.program else { return Ok(()) };
    let mut sources = sources(program);
    let given = sources.ids().count();
    let mut failure = None;
    let mut load = |sources: &mut Sources, capability: Option<u8>| {
        let architecture =
            capability.map(|cc| (ARCHITECTURE_MACRO.into(), format!("{}", 10 * u32::from(cc))));
        let own = program.defines.iter().map(|it| (it.name.clone(), it.value.clone()));
        let defines: Vec<(String, String)> = architecture.into_iter().chain(own).collect();
        warplens_lang::load_headers(sources, &defines, &mut |include| match find(include) {
            Ok(header) => header.map(|header| (header.name, header.text)),
            Err(error) => {
                failure.get_or_insert(error);
                None
            }
        });
    };
    load(&mut sources, None);
    // A comparison, or whoever opens a link, runs the same files on other devices.
    if sources.ids().any(|file| sources.text(file).contains(ARCHITECTURE_MACRO)) {
        let mut capabilities: Vec<u8> = DEVICES.iter().map(|device| device.cc).collect();
        capabilities.sort_unstable();
        capabilities.dedup();
        for capability in capabilities {
            load(&mut sources, Some(capability));
        }
    }
    let header = |file| Header { name: sources.name(file).into(), text: sources.text(file).into() };
    program.headers.extend(sources.ids().skip(given).map(header));
    failure.map_or(Ok(()), Err)
}
