//! The order and scope with which each of CUDA's spellings reaches the IR. What is expected is what
//! nvcc 13.0 writes in its PTX for `sm_90`, with each polling loop taken once.

use crate::optimised;

/// The accesses to memory and the fences of a kernel, in the order of its text.
fn effects(body: &str) -> String {
    let text = format!(
        "using namespace cuda;
        struct alignas(8) Pair {{ int flag; float sum; }};
        __global__ void k(int* p, float* f, long* l) {{
            atomic_ref<int, thread_scope_device> a(*p);
            {body};
        }}"
    );
    let kernel = optimised(&text, "k");
    let effects = kernel.body.instructions().filter(|it| !it.op.is_pure());
    effects.map(|it| it.op.to_string()).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let compared = cases.iter().map(|&(body, expected)| (body, effects(body), expected));
    let wrong: Vec<_> = compared.filter(|(_, found, expected)| found != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_sequential_access_is_a_fence_and_then_the_access() {
    check(&[
        ("a.load()", "fence.sequential.device; load.4.acquire.device"),
        ("a = 1", "fence.sequential.device; store.4.relaxed.device"),
        ("a++", "fence.sequential.device; atomic.apply(add).i32.4.acquire.device"),
        ("a |= 1", "fence.sequential.device; atomic.apply(or).i32.4.acquire.device"),
        ("a.wait(0); a.notify_all()", "fence.sequential.device; load.4.acquire.device"),
        ("cuda::std::atomic_ref<int>(*p).load()", "fence.sequential.system; load.4.acquire.system"),
        (
            "atomic_ref<int, thread_scope_thread>(*p).store(1)",
            "fence.sequential.block; store.4.relaxed.block",
        ),
    ]);
}

#[test]
fn any_other_order_is_one_instruction() {
    check(&[
        ("a.load(memory_order_consume)", "load.4.acquire.device"),
        ("a.store(1, cuda::std::memory_order_release)", "store.4.release.device"),
        ("a.fetch_sub(1, memory_order_release)", "atomic.apply(add).i32.4.release.device"),
        ("a.fetch_max(1, memory_order_relaxed)", "atomic.apply(max).i32.4.relaxed.device"),
        (
            "((atomic<bool, thread_scope_block>*)p)->store(true, memory_order_release)",
            "store.4.release.block",
        ),
        (
            "((atomic<Pair, thread_scope_device>*)l)->load(memory_order_acquire)",
            "load.8.acquire.device",
        ),
        (
            "cuda::std::atomic_store_explicit((cuda::std::atomic_int*)p, 1, memory_order_release)",
            "store.4.release.system",
        ),
        (
            "atomic_ref<float, thread_scope_device>(*f).fetch_max(2, memory_order_acq_rel)",
            "load.4.relaxed.device; atomic.compareandswap.u32.4.acquirerelease.device",
        ),
    ]);
}

#[test]
fn a_comparison_takes_what_either_of_its_orders_asks() {
    let swap = |orders| effects(&format!("int e = 0; a.compare_exchange_strong(e, 1, {orders})"));
    for (orders, before, order) in [
        ("memory_order_release", "", "release"),
        ("memory_order_release, memory_order_acquire", "", "acquirerelease"),
        ("memory_order_relaxed, memory_order_acquire", "", "acquire"),
        ("memory_order_acquire, memory_order_seq_cst", "fence.sequential.device; ", "acquire"),
    ] {
        assert_eq!(swap(orders), format!("{before}atomic.compareandswap.i32.4.{order}.device"));
    }
}

#[test]
fn fences_and_the_older_atomics() {
    check(&[
        ("atomic_thread_fence(memory_order_seq_cst)", "fence.sequential.system"),
        (
            "atomic_thread_fence(memory_order_acquire, thread_scope_device)",
            "fence.acquirerelease.device",
        ),
        (
            "atomic_thread_fence(memory_order_release, thread_scope_block)",
            "fence.acquirerelease.block",
        ),
        ("atomic_thread_fence(memory_order_seq_cst, thread_scope_thread)", ""),
        ("atomic_thread_fence(memory_order_relaxed)", ""),
        ("__threadfence()", "fence.sequential.device"),
        ("__threadfence_cluster()", "fence.sequential.cluster"),
        ("__threadfence_system()", "fence.sequential.system"),
        ("atomicCAS_system(p, 0, 1)", "atomic.compareandswap.i32.4.relaxed.system"),
    ]);
}

#[test]
fn the_compilers_own_atomics() {
    check(&[
        ("__nv_atomic_load_n(p, __NV_ATOMIC_RELAXED)", "load.4.relaxed.system"),
        (
            "__nv_atomic_load_n(p, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_CLUSTER)",
            "fence.sequential.cluster; load.4.acquire.cluster",
        ),
        (
            "__nv_atomic_store_n(p, 1, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE)",
            "fence.sequential.device; store.4.relaxed.device",
        ),
        (
            "__nv_atomic_fetch_add(p, 1, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_THREAD)",
            "fence.sequential.block; atomic.apply(add).i32.4.acquire.block",
        ),
        (
            "__nv_atomic_add(p, 1, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE)",
            "atomic.apply(add).i32.4.acquirerelease.device",
        ),
        (
            "int e = 0; __nv_atomic_compare_exchange_n(p, &e, 1, false, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE)",
            "atomic.compareandswap.i32.4.release.device",
        ),
        (
            "__nv_atomic_thread_fence(__NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE)",
            "fence.sequential.device",
        ),
    ]);
}

#[test]
fn barriers_latches_and_semaphores() {
    check(&[
        (
            "((barrier<thread_scope_device>*)l)->arrive_and_wait()",
            "atomic.apply(add).u64.8.acquirerelease.device; atomic.apply(add).u64.8.relaxed.device; load.8.acquire.device",
        ),
        (
            "((latch<thread_scope_device>*)l)->arrive_and_wait()",
            "atomic.apply(add).i64.8.release.device; load.8.acquire.device; load.8.relaxed.device",
        ),
        (
            "auto& s = *(binary_semaphore<thread_scope_device>*)p; s.acquire(); s.release()",
            "atomic.exchange.i32.4.acquire.device; load.4.relaxed.device; store.4.release.device",
        ),
        (
            "auto& s = *(counting_semaphore<thread_scope_block, 8>*)l; s.try_acquire(); s.release()",
            "load.8.acquire.block; atomic.compareandswap.u64.8.acquire.block; atomic.apply(add).i64.8.release.block",
        ),
    ]);
}
