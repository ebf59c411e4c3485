//! The names of a form's fields, which are those of the command line's options.

pub const INDEX: &str = "expr";
pub const TYPE: &str = "type";
pub const SPACE: &str = "space";
pub const OP: &str = "op";
pub const CONDITION: &str = "if";
pub const THEN_WRITE: &str = "then-write";

pub const OFFSETS: &str = "offsets";
pub const WIDTH: &str = "width";

pub const SOURCE: &str = "source";
pub const FILE_NAME: &str = "file";
pub const KERNEL: &str = "kernel";
pub const SHARED: &str = "shared";
pub const CLUSTER: &str = "cluster";
/// All of them, with `;` between them.
pub const TENSOR_MAPS: &str = "tensor-maps";
pub const DUMP: &str = "dump";

pub const ARCH: &str = "arch";
pub const DLCM: &str = "dlcm";
pub const BANK_SIZE: &str = "bank-size";
pub const L1_KB: &str = "l1-kb";
pub const SMS: &str = "sms";
pub const REGISTERS: &str = "registers";

pub const GRID: &str = "grid";
pub const BLOCK: &str = "block";
pub const SCHEDULE: &str = "schedule";
pub const SEED: &str = "seed";
pub const REORDER: &str = "reorder";
pub const TURNS: &str = "turns";
pub const ACCESSES: &str = "accesses";
pub const SAMPLE: &str = "sample";
pub const MAX_INSTRUCTIONS: &str = "max-instructions";

// Families of fields: each is followed by a name from the user's program.
pub const HEADER: &str = "header:";
/// A further source file of the same program.
pub const LINKED: &str = "linked:";
/// A macro, as a compiler's `-D` gives it.
pub const DEFINE: &str = "define:";
/// A value for a constant, which counts only while the code does not define that constant.
pub const CONSTANT: &str = "constant:";
pub const ARG: &str = "arg:";
pub const BUFFER: &str = "buffer:";
pub const FILL: &str = "fill:";
/// The values that a file gave a buffer, in the form that links have.
pub const DATA: &str = "data:";

/// The device and its switches, which stay as they are when the mode changes.
pub const DEVICE: [&str; 4] = [ARCH, DLCM, BANK_SIZE, L1_KB];

pub fn named(family: &str, name: &str) -> String {
    [family, name].concat()
}

/// Whether the field is a file in the editor.
pub fn is_file(field: &str) -> bool {
    field == SOURCE || other_file_name(field).is_some()
}

/// The name of the file that a field holds, unless that is the main one.
pub fn other_file_name(field: &str) -> Option<&str> {
    field.strip_prefix(LINKED).or(field.strip_prefix(HEADER))
}
