//! Clusters and tensor maps as host code, a kernel or a scenario gives them.

use warplens_sim::{Origin, Scenario, SettingName, options};

use crate::support::{Case, values, verdicts};

/// Loads a box of 4 by 2 integers from (4, 1), through whatever `MAP` is.
const SHOW: &str = "namespace cde = cuda::device::experimental;
    __constant__ CUtensorMap fixed;
    __global__ void k(int* out, PARAMETER) {
        __shared__ alignas(128) int tile[8];
        __shared__ cuda::barrier<cuda::thread_scope_block> landed;
        init(&landed, 1);
        cde::fence_proxy_async_shared_cta();
        cde::cp_async_bulk_tensor_2d_global_to_shared(tile, MAP, 4, 1, landed);
        landed.wait(cuda::device::barrier_arrive_tx(landed, 1, sizeof tile));
        for (int i = 0; i < 8; i++) out[i] = tile[i];
    }";

const BY_VALUE: [&str; 2] = ["const __grid_constant__ CUtensorMap map", "&map"];

fn given(source: &str, settings: &[(&str, &str)]) -> Case {
    Case(Scenario::cuda(source)).with(|scenario| {
        settings.iter().for_each(|(name, value)| options::set(scenario, name, value).unwrap());
    })
}

fn show([parameter, map]: [&str; 2], settings: &[(&str, &str)]) -> Case {
    let source = SHOW.replace("PARAMETER", parameter).replace("MAP", map);
    given(&source, settings).launch(1, 1).buffer("out", 8, "")
}

#[test]
fn a_map_may_be_a_parameter_a_pointers_target_or_a_variable() {
    for (spelling, name) in [
        (BY_VALUE, "map"),
        (BY_VALUE, "1"),
        (["const CUtensorMap* map", "map"], "map"),
        (["int unused", "&fixed"], "fixed"),
    ] {
        let map = format!("{name}=in:int:8x3:box=4x2");
        let report = show(spelling, &[("tensor-map", &map), ("fill", "in=i")]).run();
        assert_eq!(values(&report, "out"), [12, 13, 14, 15, 20, 21, 22, 23].map(f64::from));
        assert_eq!(verdicts(&report), [], "{spelling:?}");
    }
}

#[test]
fn a_tensor_may_have_padded_rows_and_start_inside_a_buffer() {
    let map = ("tensor-map", "map=in:int:6x3:box=4x2:strides=48:offset=4");
    let report = show(BY_VALUE, &[map, ("buffer", "in=200+100"), ("fill", "in=i")]).run();
    assert_eq!(values(&report, "out"), [120, 121, 0, 0, 132, 133, 0, 0].map(f64::from));
}

#[test]
fn a_tensor_may_lie_within_another_buffer() {
    let map = ("tensor-map", "map=in:int:8x3:box=4x2");
    let spelling = ["const __grid_constant__ CUtensorMap map, int* all", "&map"];
    let report = show(spelling, &[map, ("buffers", "all=64 in=@all+40"), ("fill", "all=i")]).run();
    assert_eq!(values(&report, "out"), [52, 53, 54, 55, 60, 61, 62, 63].map(f64::from));
}

#[test]
fn a_map_that_nothing_describes_is_asked_for() {
    for spelling in [BY_VALUE, ["const CUtensorMap* map", "map"]] {
        let problem = show(spelling, &[]).error();
        assert_eq!(problem.message, "`map` is a tensor map, and nothing says what it describes");
        assert_eq!(problem.place.line, 3);
        assert!(problem.hint.unwrap().contains("map=in:float:"));
    }
}

#[test]
fn a_wrong_map_is_refused_at_its_setting() {
    for (map, why) in [
        ("other=in:int:8x3:box=4x2", "is no parameter or variable"),
        ("map=map:int:8x3:box=4x2", "needs a tensor in global memory"),
        ("map=in:word:8x3:box=4x2", "`word` is no scalar type"),
        ("map=in:int:8x3:box=4", "needs 2 numbers for its box, and has 1"),
        ("map=in:int:7x3:box=4x2", "a stride of 28 bytes"),
        ("map=in:int:8x0:box=4x2", "no elements along axis 1"),
        ("map=in:int:8x3:box=4x2:offset=1", "not a multiple of 16"),
        ("map=in:int:8x3:box=4x2:swizzle=48", "not of 32, 64 or 128"),
        ("map=in:int:4x4x4x4x4x4:box=4", "has 6 axes"),
        ("map=in:int:4x4000000000x4000000000:box=4x1x1", "past a buffer's limit"),
    ] {
        let problem = show(BY_VALUE, &[("tensor-map", map)]).error();
        assert!(problem.message.contains(why), "{map}: {}", problem.message);
        assert!(matches!(problem.place.setting, Some(SettingName::TensorMap(_))));
    }
}

#[test]
fn a_cluster_comes_from_the_scenario_the_launch_or_the_kernel() {
    let kernel = |attribute: &str| {
        format!(
            "template <int N = 3> __global__ void {attribute} k(int* out) {{
                if (blockIdx.x + threadIdx.x == 0) *out = cooperative_groups::this_cluster().num_blocks();
            }}"
        )
    };
    let launched = kernel("")
        + "int main() {
            int* out;
            cudaMalloc(&out, 4);
            cudaLaunchAttribute all[2] = {};
            all[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
            all[0].val.programmaticStreamSerializationAllowed = 1;
            all[1].id = cudaLaunchAttributeClusterDimension;
            all[1].val.clusterDim = {4, 1, 1};
            cudaLaunchConfig_t config{8, 32, 0, cudaStreamPerThread, all, 2};
            void* arguments[] = {&out};
            cudaLaunchKernelExC(&config, (void*)k<3>, arguments);
        }";
    for (case, blocks, grid) in [
        (given(&kernel(""), &[]), 1.0, (4, Origin::Assumed)),
        (given(&kernel("__cluster_dims__(N)"), &[]), 3.0, (6, Origin::Assumed)),
        (given(&kernel("__cluster_dims__()"), &[("cluster", "8")]), 8.0, (8, Origin::Assumed)),
        (given(&launched, &[]), 4.0, (8, Origin::Inferred)),
        (given(&launched, &[("cluster", "2")]), 2.0, (8, Origin::Inferred)),
    ] {
        let report = case.buffer("out", 1, "").run();
        assert_eq!(values(&report, "out"), [blocks]);
        assert_eq!((report.launches[0].grid[0], report.launches[0].grid_origin), grid);
    }
    assert!(given(&kernel("__cluster_dims__(0)"), &[]).error().message.contains("1 or more"));
}
