use warplens_advice::*;

use crate::support::*;

/// Block 0 caches `data`, block 1 overwrites it and raises a flag, and block 0 reads it again.
pub fn message_passing(read: &str) -> Scenario {
    let source = format!(
        "__global__ void k(int* data, volatile int* flag, int* out) {{
    if (blockIdx.x == 0) {{
        out[0] = {read};
        flag[0] = 1;
        while (flag[32] == 0) {{}}
        out[1] = {read};
    }} else {{
        while (flag[0] == 0) {{}}
        data[0] = 42;
        flag[32] = 1;
    }}
}}"
    );
    let out = Buffer { name: "out".into(), count: Some(2), dump: true, ..Buffer::default() };
    as_written(&source).launch([2, 1], [1, 1]).file(|it| it.buffers.push(out))
}

/// The titles of the cures, each of which must deliver the new value.
fn cures(scenario: &Scenario) -> String {
    let report = scenario.report();
    let finding = first(&report, Kind::StaleRead);
    let titles = finding.fix.iter().chain(&finding.other_fixes).map(|fix| {
        let after = scenario.fixed(fix).report();
        assert_eq!((after.totals.stale_reads, after.buffers["out"][1].to_f64()), (0, 42.0));
        assert!(!fix.verified.contains("safe") && fix.verified.contains("a real GPU"));
        fix.title.clone()
    });
    titles.collect::<Vec<_>>().join("\n")
}

#[test]
fn each_device_is_offered_the_cures_that_it_has() {
    let hopper = cures(&message_passing("data[0]"));
    for cure in ["volatile", "__ldcg", "__threadfence", "-dlcm=cg"] {
        assert!(hopper.contains(cure), "{hopper}");
    }
    let fermi = cures(&message_passing("*data").on("fermi"));
    assert!(fermi.contains("volatile") && fermi.contains("-dlcm=cg"), "{fermi}");
    assert!(!fermi.contains("__threadfence") && !fermi.contains("__ldcg"), "{fermi}");
}

#[test]
fn a_read_only_load_is_replaced() {
    let kepler = cures(&message_passing("__ldg(&data[0])").on("kepler"));
    assert!(kepler.contains("volatile") && kepler.contains("__ldcg") && !kepler.contains("dlcm"));
}

#[test]
fn a_cure_says_when_the_race_remains() {
    let report = message_passing("data[0]").on("fermi").report();
    assert!(
        first(&report, Kind::StaleRead).fix.as_ref().unwrap().verified.contains("A race remains")
    );
}

#[test]
fn a_wait_on_a_stale_flag_is_cured() {
    let source = "__global__ void k(int* flag, volatile int* go) {
        if (blockIdx.x == 0) { int seen = flag[0]; *go = 1; while (!seen) seen = flag[0]; }
        else { while (!*go) {} flag[0] = 1; }
    }";
    let scenario = as_written(source).launch([2, 1], [1, 1]);
    let report = scenario.report();
    let after = scenario.fixed(first(&report, Kind::Deadlock).fix.as_ref().unwrap()).report();
    assert!(after.complete && after.totals.stale_reads == 0);
}

#[test]
fn an_expression_is_cured_by_switching_l1_off() {
    let scenario = Scenario::expr("idx + 1").on("fermi").launch([2, 1], [32, 1]);
    let scenario = scenario.expression(|it| it.then_write = Some("idx".into()));
    let report = scenario.report();
    let fix = first(&report, Kind::StaleRead).fix.as_ref().unwrap();
    assert_eq!((fix.dlcm, fix.source.as_str()), (Some(Dlcm::Cg), "idx + 1"));
    assert_eq!(scenario.fixed(fix).report().totals.stale_reads, 0);
}
