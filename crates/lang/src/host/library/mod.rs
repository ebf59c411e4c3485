//! CUDA's runtime and the standard library as host code sees them, written in C++ on top of the
//! `__builtin_` functions of `lower/host/intrinsics.rs`. Device code never sees these.

use warplens_syntax::BuiltIn;

pub(crate) const HEADERS: &[BuiltIn] = &[
    BuiltIn { names: "", text: include_str!("runtime.cuh") },
    BuiltIn {
        names: "copy copy_n fill fill_n iota sequence generate generate_n transform for_each reverse \
                sort stable_sort accumulate partial_sum inclusive_scan exclusive_scan max_element \
                min_element begin end size",
        text: include_str!("algorithms.cuh"),
    },
    BuiltIn {
        names: "vector host_vector device_vector universal_vector device_ptr device_pointer_cast \
                raw_pointer_cast unique_ptr shared_ptr make_unique make_shared",
        text: include_str!("containers.cuh"),
    },
    BuiltIn {
        names: "texture cudaArray* cudaCreateChannelDesc* cudaChannelFormatDesc cudaResourceDesc \
                cudaTextureDesc cudaCreateTextureObject cudaCreateSurfaceObject cudaMemcpy3D* \
                cudaMallocArray cudaMalloc3DArray",
        text: include_str!("textures.cuh"),
    },
    BuiltIn {
        names: "cudaLaunchKernelEx* cudaLaunchConfig_t cudaLaunchAttribute*",
        text: include_str!("clusters.cuh"),
    },
    // A program that asks for the function by name has the name only in a string.
    BuiltIn { names: "CUtensorMap* cuTensorMap*", text: include_str!("tensor_maps.cuh") },
];
