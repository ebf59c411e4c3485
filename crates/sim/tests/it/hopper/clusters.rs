//! Clusters and distributed shared memory.

use warplens_sim::{Kind, Scenario};

use super::{assert_says, caused_by, changed, in_clusters, on_hopper, sound};
use crate::support::{Case, found, values};

/// Each block reads what the next of its cluster wrote.
const EXCHANGE: &str = r#"__global__ void exchange(int* out) {
  __shared__ int own[64];
  unsigned blocks;
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
  own[threadIdx.x] = 100 * blockIdx.x + threadIdx.x;
  cluster_sync(); // written
  int theirs;
  asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(theirs)
               : "r"(in_block(offset_of(own + threadIdx.x), (rank_in_cluster() + 1) % blocks)));
  out[blockIdx.x * 64 + threadIdx.x] = theirs;
  cluster_sync(); // read
}"#;

fn exchange(source: &str, blocks: u32, each: u32) -> Case {
    in_clusters(on_hopper(source, blocks, 64), each).buffer("out", 64 * u64::from(blocks), "")
}

#[test]
fn a_block_reads_its_neighbours_memory() {
    for (blocks, each) in [(6, 3), (8, 8), (16, 16), (3, 1)] {
        // Five SMs hold few clusters at once, so places are used again.
        let case = exchange(EXCHANGE, blocks, each).with(|it| it.sms = Some(each.max(5)));
        let report = sound(&case);
        let next = |block| block / each * each + (block + 1) % each;
        let expected = (0..64 * blocks).map(|at| f64::from(100 * next(at / 64) + at % 64));
        assert_eq!(values(&report, "out"), Vec::from_iter(expected));
        let requests = [report.totals.remote_load.requests, report.totals.shared_load.requests];
        let all = 2 * u64::from(blocks);
        assert_eq!(requests, if each == 1 { [0, all] } else { [all, 0] });
        assert_eq!(report.totals.remote_load.sectors, 4 * requests[0]);
        assert_eq!(report.launches[0].cluster, Some([each, 1, 1]));
    }
}

#[test]
fn the_registers_place_a_block_in_its_cluster() {
    let names = [
        "cluster_ctarank",
        "cluster_nctarank",
        "cluster_ctaid.x",
        "cluster_ctaid.y",
        "cluster_ctaid.z",
        "clusterid.x",
        "clusterid.y",
        "clusterid.z",
        "nclusterid.y",
        "cluster_nctaid.y",
        "is_explicit_cluster",
    ];
    let read = |(at, name)| format!("asm(\"mov.u32 %0, %%{name};\" : \"=r\"(own[{at}]));");
    let source = format!(
        "__global__ void k(int* out) {{ int* own = out + 11 * (blockIdx.x + 4 * (blockIdx.y + 6 * blockIdx.z)); {} }}",
        String::from_iter(names.iter().enumerate().map(read))
    );
    let case =
        on_hopper(&source, 1, 1).with(|it| it.grid = Some([4, 6, 2])).buffer("out", 11 * 48, "");
    let report = sound(&case.cuda(|it| it.cluster = Some([2, 2, 2])));
    for (block, facts) in (0..).zip(values(&report, "out").chunks(11)) {
        let [x, y, z]: [u32; 3] = [block % 4, block / 4 % 6, block / 24];
        let expected = [x % 2 + 2 * (y % 2) + 4 * z, 8, x % 2, y % 2, z, x / 2, y / 2, 0, 3, 2, 1];
        assert_eq!(facts, expected.map(f64::from));
    }
}

#[test]
fn lanes_may_go_to_different_blocks_through_generic_pointers() {
    let source = r#"__global__ void k(int* out) {
      __shared__ int total;
      if (threadIdx.x == 0) total = 0;
      cluster_sync();
      int* theirs;
      unsigned rank, is_own;
      asm("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(&total), "r"(threadIdx.x % 4));
      asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(theirs));
      asm("{ .reg .pred p; isspacep.shared p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is_own) : "l"(theirs));
      atomicAdd(theirs, rank + 1000 * is_own);
      cluster_sync();
      if (threadIdx.x == 0) out[blockIdx.x] = total;
    }"#;
    let report = sound(&in_clusters(on_hopper(source, 4, 32), 4).buffer("out", 4, ""));
    assert_eq!(values(&report, "out"), [8000.0, 8032.0, 8064.0, 8096.0]);
}

#[test]
fn a_block_must_have_begun_and_not_have_ended() {
    let early =
        exchange(&changed(EXCHANGE, "cluster_sync(); // written", "__syncthreads();"), 2, 2);
    assert_says(&caused_by(&early, "absent-block").message, "may not have started yet");
    let late = exchange(&changed(EXCHANGE, "cluster_sync(); // read", ""), 2, 2);
    let finding = caused_by(&late, "absent-block");
    assert_eq!((finding.kind, finding.place.line), (Kind::Race, 9));
    assert_says(&finding.cure.unwrap(), "before any block ends");
}

#[test]
fn a_relaxed_barrier_keeps_blocks_alive_but_orders_no_data() {
    let relaxed = r#"asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");"#;
    sound(&exchange(&changed(EXCHANGE, "cluster_sync(); // read", relaxed), 2, 2));
    let report = exchange(&changed(EXCHANGE, "cluster_sync(); // written", relaxed), 2, 2).run();
    let race = found(&report, Kind::Race).unwrap();
    assert_eq!((race.place.line, race.other.as_ref().unwrap().line), (9, 6));
    let fenced = format!(r#"asm volatile("fence.acq_rel.cluster;" ::: "memory"); {relaxed}"#);
    sound(&exchange(&changed(EXCHANGE, "cluster_sync(); // written", &fenced), 2, 2));
}

#[test]
fn the_barrier_of_a_block_does_not_order_another_block() {
    let again = "__syncthreads(); own[threadIdx.x] = 0; cluster_sync();";
    let report = exchange(&changed(EXCHANGE, "cluster_sync(); // read", again), 2, 2).run();
    assert!(found(&report, Kind::Race).is_some());
}

#[test]
fn threads_that_end_or_come_late_do_not_hold_up_the_barrier() {
    let source = "__global__ void k(int* out) {
      if (threadIdx.x >= 40 + blockIdx.x) return;
      if (threadIdx.x % 2) { out[2 + 64 * blockIdx.x + threadIdx.x] = 1; cluster_sync(); } else cluster_sync();
      if (threadIdx.x == 0) out[blockIdx.x] = out[2 + 64 * (1 - blockIdx.x) + 39];
    }";
    let report = sound(&in_clusters(on_hopper(source, 2, 64), 2).buffer("out", 130, "0"));
    assert_eq!(values(&report, "out")[..2], [1.0, 1.0]);
}

#[test]
fn a_thread_that_never_arrives_is_named() {
    let source = "__global__ void k(volatile int* flag) {
      if (blockIdx.x == 1 && threadIdx.x >= 32) while (*flag == 0) {}
      cluster_sync();
      *flag = 1;
    }";
    let report = in_clusters(on_hopper(source, 2, 64), 2).buffer("flag", 1, "0").run();
    assert_says(
        &found(&report, Kind::Deadlock).unwrap().message,
        "thread 32 of block 1 does not arrive",
    );
}

#[test]
fn what_the_card_refuses_is_refused() {
    let refusal = |case: Case| case.error().message;
    assert_says(&refusal(exchange(EXCHANGE, 4, 2).on("ampere")), "clusters exist from CC 9.0");
    assert_says(&refusal(exchange(EXCHANGE, 34, 17)), "which allows 16 blocks");
    assert_says(
        &refusal(exchange(EXCHANGE, 5, 2)),
        "a grid of 5 is not a multiple of a cluster of 2",
    );
    assert_says(
        &refusal(exchange(EXCHANGE, 4, 4).with(|it| it.sms = Some(2))),
        "an SM for each block",
    );
    let beyond = changed(EXCHANGE, "% blocks", "");
    assert_says(&refusal(exchange(&beyond, 2, 2)), "rank 2, but its cluster has 2 blocks");
    let notes = exchange(EXCHANGE, 9, 9).run().findings;
    assert!(notes.iter().any(|it| it.message.contains("NonPortableClusterSizeAllowed")));

    let ptx = |directive| {
        let text = format!(".version 8.0\n.target sm_90\n.entry k() {directive} {{ ret; }}");
        Case(Scenario::cuda(&text)).on("hopper").launch(8, 32)
    };
    assert_eq!(ptx(".reqnctapercluster 4").run().launches[0].cluster, Some([4, 1, 1]));
    assert_says(
        &refusal(in_clusters(ptx(".reqnctapercluster 4"), 2)),
        "compiled for a cluster of 4, and not 2",
    );
    assert_says(&refusal(ptx(".explicitcluster")), "must be launched with a cluster shape");
    assert_says(&refusal(in_clusters(ptx(".maxclusterrank 2"), 4)), "past the launch bounds");
}

#[test]
fn estimates_and_samples_keep_clusters_whole() {
    let blocks = 3 << 18;
    let large = in_clusters(on_hopper(EXCHANGE, blocks, 64), 3);
    for case in [large.clone(), large.with(|it| it.sample = Some(10))] {
        let report = case.run();
        assert!(report.complete && found(&report, Kind::Race).is_none(), "{:?}", report.findings);
        assert!(report.sampled.unwrap().blocks_run.is_multiple_of(3));
        let (totals, warps) = (&report.totals, 2 * u64::from(blocks));
        assert_eq!([totals.remote_load.requests, totals.global_store.requests], [warps; 2]);
        assert_eq!(report.caches.dram_bytes_written, 128 * warps);
    }
}
