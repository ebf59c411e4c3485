mod errors;
mod host;
mod library;
mod limits;
mod lowering;
mod ordering;
mod pasted;

use warplens_ir::Kernel;
use warplens_lang::{Options, Unit};
use warplens_passes::{Accesses, optimise, verify};
use warplens_source::{Diagnostic, Sources};

/// Lowers a kernel, and checks that the IR is well-formed.
fn lower_with(
    text: &str,
    kernel: &str,
    defines: &[(&str, &str)],
) -> Result<Kernel, Vec<Diagnostic>> {
    let mut sources = Sources::default();
    sources.add("main.cu", text);
    let defines = defines.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let kernel =
        Unit::parse(&sources, &Options { defines, compute_capability: 90 })?.lower(kernel, None)?;
    assert_eq!(verify(&kernel), Ok(()));
    Ok(kernel)
}

/// With its locals in registers.
#[track_caller]
fn optimised(text: &str, kernel: &str) -> Kernel {
    let mut lowered =
        lower_with(text, kernel, &[]).unwrap_or_else(|errors| panic!("{kernel}: {errors:?}"));
    optimise(&mut lowered, Accesses::Written).unwrap();
    lowered
}

/// The text at which the first error of the kernel `k` points, and its message.
#[track_caller]
fn error(text: &str) -> (&str, String) {
    let error = lower_with(text, "k", &[]).map(|kernel| kernel.name).unwrap_err().remove(0);
    (&text[error.span.start as usize..error.span.end as usize], error.message)
}
