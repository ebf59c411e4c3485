//! A program without races gives only what some interleaving of its threads gives. The interleavings
//! are gone through here, apart from the simulator.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use super::*;

const CELLS: usize = 2;

/// Takes a cell's lock, notes the cell, and stores a value of its own there.
#[derive(Clone, Copy, Debug)]
struct Section {
    cell: usize,
    /// Which of the ways to write a lock it uses.
    style: usize,
}

fn value(thread: usize, section: usize) -> i64 {
    (10 * (thread + 1) + section) as i64
}

/// Thread `t` is the only one of a warp, in block `t / warps`.
fn source(threads: &[Vec<Section>], warps: usize) -> String {
    let mut text = format!(
        "__global__ void k(int* locks, int* cells, int* out) {{ if (threadIdx.x % 32) return;\nint t = blockIdx.x * {warps} + threadIdx.x / 32, old;\n"
    );
    for (thread, sections) in threads.iter().enumerate() {
        text += &format!("if (t == {thread}) {{\n");
        for (at, &Section { cell, style }) in sections.iter().enumerate() {
            let lock = format!("locks + {cell}");
            let take = match style % 2 {
                0 => format!("while (atomicCAS({lock}, 0, 1)) {{}} __threadfence();"),
                _ => format!(
                    r#"do asm volatile("atom.acquire.gpu.exch.b32 %0, [%1], 1;" : "=r"(old) : "l"({lock}) : "memory"); while (old);"#
                ),
            };
            let give = match style / 2 {
                0 => format!("__threadfence(); atomicExch({lock}, 0);"),
                _ => format!(
                    r#"asm volatile("st.release.gpu.s32 [%0], 0;" :: "l"({lock}) : "memory");"#
                ),
            };
            let (note, value) = (2 * thread + at, value(thread, at));
            text +=
                &format!("{take} out[{note}] = cells[{cell}]; cells[{cell}] = {value}; {give}\n");
        }
        text += "}\n";
    }
    text + "}"
}

fn interleave(
    threads: &[Vec<Section>],
    done: Vec<usize>,
    cells: [i64; CELLS],
    notes: Vec<i64>,
    all: &mut BTreeSet<Vec<i64>>,
) {
    let pending: Vec<_> = (0..threads.len()).filter(|&it| done[it] < threads[it].len()).collect();
    for &thread in &pending {
        let (mut done, mut cells, mut notes) = (done.clone(), cells, notes.clone());
        let (at, cell) = (done[thread], threads[thread][done[thread]].cell);
        notes[2 * thread + at] = std::mem::replace(&mut cells[cell], value(thread, at));
        done[thread] += 1;
        interleave(threads, done, cells, notes, all);
    }
    if pending.is_empty() {
        all.insert(notes);
    }
}

fn section() -> impl Strategy<Value = Section> {
    (0..CELLS, 0..4usize).prop_map(|(cell, style)| Section { cell, style })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 24, ..ProptestConfig::default() })]

    #[test]
    fn locked_sections_give_only_interleavings(threads in vec(vec(section(), 1..=2), 2..=3), warps in 1..=2usize) {
        let (mut expected, count) = (BTreeSet::new(), threads.len());
        interleave(&threads, vec![0; count], [0; CELLS], vec![0; 2 * count], &mut expected);
        let scenario = dumping(&source(&threads, warps), count.div_ceil(warps) as u32, 32 * warps as u32, 2 * count as u64);
        let start = warplens_sim::Simulation::new(&Scenario { schedule: Schedule::Weak, ..scenario }).unwrap();
        let (mut exploration, mut seen) = (warplens_sim::Exploration::default(), BTreeSet::new());
        for _ in 0..400 {
            let Some(choices) = exploration.next_choices() else { break };
            let mut run = start.clone();
            run.reorder(choices);
            run.run(u64::MAX).unwrap();
            if exploration.learn(&run) {
                let report = run.report();
                prop_assert!(report.findings.iter().all(|it| it.severity != Severity::Error), "{:#?}", report.findings);
                seen.insert(values(&Outcome { buffers: report.buffers, ..Outcome::default() }));
            }
        }
        prop_assert!(seen.is_subset(&expected), "{seen:?} against {expected:?}");
        prop_assert!(!exploration.is_exhausted() || seen == expected, "{seen:?} against {expected:?}");
    }
}
