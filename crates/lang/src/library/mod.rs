//! CUDA's device library, written in CUDA on top of the `__builtin_` intrinsics.
//!
//! Each header opens with a comment that lists the names which load it. A header that mentions
//! another's names loads that one too, so it must stand after it here.

use warplens_syntax::BuiltIn;

macro_rules! header {
    ($name:literal) => {
        split(include_str!(concat!($name, ".cuh")))
    };
}

/// `make_float1` to `make_float4`, apart for each scalar because most files want only one.
#[rustfmt::skip]
macro_rules! makers {
    ($v:literal, $t:literal) => {
        BuiltIn {
            names: concat!("make_", $v, "1 make_", $v, "2 make_", $v, "3 make_", $v, "4"),
            text: concat!(
                $v, "1 make_", $v, "1(", $t, " x) { return {x}; }",
                $v, "2 make_", $v, "2(", $t, " x, ", $t, " y) { return {x, y}; }",
                $v, "3 make_", $v, "3(", $t, " x, ", $t, " y, ", $t, " z) { return {x, y, z}; }",
                $v, "4 make_", $v, "4(", $t, " x, ", $t, " y, ", $t, " z, ", $t, " w) { return {x, y, z, w}; }",
            ),
        }
    };
}

/// One text serves both 16-bit formats, under the macros that stand before each reading of it.
const HALVES: BuiltIn = header!("halves");

pub(crate) const HEADERS: &[BuiltIn] = &[
    header!("constants"),
    header!("traits"),
    header!("limits"),
    header!("utility"),
    header!("min_max"),
    header!("math"),
    header!("math_special"),
    header!("math_intrinsics"),
    header!("conversions"),
    header!("rounding"),
    header!("functional"),
    header!("bits"),
    makers!("char", "signed char"),
    makers!("uchar", "unsigned char"),
    makers!("short", "short"),
    makers!("ushort", "unsigned short"),
    makers!("int", "int"),
    makers!("uint", "unsigned"),
    makers!("long", "long"),
    makers!("ulong", "unsigned long"),
    makers!("longlong", "long long"),
    makers!("ulonglong", "unsigned long long"),
    makers!("float", "float"),
    makers!("double", "double"),
    header!("complex"),
    header!("helper_math"),
    BuiltIn { names: HALVES.names, text: include_str!("halves_bfloat.cuh") },
    HALVES,
    // Later, so that half wins where a float argument could become either.
    BuiltIn { names: HALVES.names, text: include_str!("halves_half.cuh") },
    HALVES,
    header!("memory"),
    header!("texture_types"),
    header!("textures"),
    header!("texture_arrays"),
    header!("random"),
    header!("atomics"),
    header!("ordered"),
    header!("nv_atomics"),
    header!("scopes"),
    header!("atomic_ref"),
    header!("atomic_functions"),
    header!("semaphores"),
    header!("mbarrier"),
    header!("barrier"),
    header!("synchronisation"),
    header!("warp"),
    header!("cluster"),
    header!("cooperative_groups"),
    header!("pipeline"),
    header!("memcpy_async"),
    header!("tensor_map"),
    header!("ptx"),
    header!("bulk_copies"),
    header!("wmma"),
    header!("cub_warp"),
    header!("cub_block"),
    header!("cub_tiles"),
    header!("torch"),
];

/// Whether a name is one of CUDA's, or of a library that comes with it, that is not built in.
pub(crate) fn is_left_out(name: &str) -> bool {
    const PREFIXES: &str = "at:: c10:: torch:: cub:: thrust:: cute:: cutlass:: cuda:: cg:: cooperative_groups:: \
        tex1D tex2D tex3D texCubemap surfCubemap curand __nv_fp __mbarrier_ __nv_atomic_ cudaMalloc cudaDeviceSynchronize";
    matches!(name, "malloc" | "free")
        || PREFIXES.split(' ').any(|prefix| name.trim_start_matches(':').starts_with(prefix))
}

/// Parts a header into the names of its opening comment and the rest.
const fn split(header: &'static str) -> BuiltIn {
    let mut end = 0;
    while !matches!(header.as_bytes().split_at(end).1, [b' ', b'*', b'/', ..]) {
        end += 1;
    }
    let (comment, rest) = header.split_at(end);
    BuiltIn { names: comment.split_at("/*".len()).1, text: rest.split_at(" */".len()).1 }
}
