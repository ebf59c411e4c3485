//! The worker's answers, without a browser.

use std::cell::Cell;

use warplens_model::{Scenario, Site, options};
use warplens_view::{Form, Mode, Moment, Opening, Query, Update, View, Viewpoint};

use crate::{form, opening::open, session::Session, words};

/// Every update for one query, on a clock that ticks a millisecond whenever it is read.
fn updates(session: &mut Session, query: Query) -> Vec<Update> {
    let clock = Cell::new(0.0);
    let now = || clock.replace(clock.get() + 1.0);
    session.take(query, now());
    let mut updates = Vec::new();
    while session.rest_ms().is_some() {
        updates.extend(session.work(&now));
    }
    updates
}

fn query(form: Form) -> Query {
    let views = vec![View::Transactions, View::Banks, View::Caches];
    Query { id: 1, form, views, width: 800, ..Query::default() }
}

fn at_step(step: u64) -> Viewpoint {
    Viewpoint { moment: Moment::Step(step), ..Viewpoint::default() }
}

fn answer(form: Form) -> Vec<Update> {
    updates(&mut Session::default(), query(form))
}

#[test]
fn every_starter_runs_and_its_words_come_with_its_pictures() {
    for mode in Mode::ALL {
        let updates = answer(Form::starter(mode));
        assert_eq!(updates[0].problems, Some(Vec::new()));
        assert!(updates[0].outcome.is_some());
        // The offsets are in shared memory, which leaves the caches empty.
        let pictures = if mode == Mode::Lanes { 2 } else { 3 };
        assert_eq!(updates[0].shot.as_ref().unwrap().pictures.len(), pictures);
        assert_eq!(updates.last().unwrap().activity, None);
    }
}

#[test]
fn a_free_name_gets_a_value_that_the_link_keeps() {
    let updates = answer(Form::new(&[("expr", "idx*stride"), ("arg:deleted", "5")]));
    assert_eq!(updates[0].link, Some(Ok("expr=idx%2Astride&arg=stride=1".into())));
}

#[test]
fn settings_for_another_kernel_do_not_stop_this_one() {
    let source =
        "__global__ void f(int* a, int n) { a[n] = 0; } __global__ void g(int* b) { *b = 0; }";
    let fields = [("source", source), ("kernel", "g"), ("arg:n", "5"), ("fill:a", "1")];
    assert_eq!(answer(Form::new(&fields))[0].problems, Some(Vec::new()));
}

#[test]
fn a_wrong_setting_for_this_kernel_stops_it() {
    let source = ("source", "__global__ void f(int* a, int n) { a[n] = 0; }");
    for fields in [
        [source, ("arg:n", "1.5")],
        [source, ("arg:n", "2 +")],
        [source, ("buffer:a", "99999999999999999")],
        [source, ("block", "64,64")],
        [source, ("grid", "1,0")],
        [("expr", "idx * n"), ("arg:n", "2 +")],
        [("expr", "idx * n"), ("arg:n", "m")],
    ] {
        let problems = answer(Form::new(&fields)).remove(0).problems.unwrap();
        assert_eq!(problems.first().map(|it| &*it.span.field), Some(fields[1].0), "{fields:?}");
    }
}

#[test]
fn a_problem_names_its_field_and_counts_characters() {
    let place = |fields| {
        let problems = answer(Form::new(fields)).into_iter().find_map(|update| update.problems);
        let span = problems.unwrap().remove(0).span;
        (span.field, span.column)
    };
    assert_eq!(place(&[("expr", "idx"), ("grid", "4,x")]).0, "grid");
    assert_eq!(place(&[("expr", "idx"), ("if", "/* é */ lane < )")]), ("if".into(), 16));
}

#[test]
fn a_problem_is_worded_for_the_page() {
    let problem = |fields| answer(Form::new(fields)).remove(0).problems.unwrap().remove(0);
    assert_eq!(problem(&[("expr", "idx"), ("grid", "0")]).span.field, "grid");
    assert!(problem(&[("expr", "idx"), ("grid", "x")]).message.starts_with("Expected"));
    assert!(problem(&[("expr", "threadidx.x")]).hint.ends_with('?'));
    assert!(problem(&[("expr", "idx ** 2")]).hint.contains("`x * x`"));
}

#[test]
fn advice_names_the_pages_controls_and_no_flag() {
    let source = "__global__ void f(int* a, int* at) { for (;;) a[*at] += 1; }
                  __global__ void g() {}";
    let updates = answer(Form::new(&[("source", source), ("max-instructions", "5000")]));
    let outcome = updates.into_iter().filter_map(|update| update.outcome).next_back().unwrap();
    let words = format!("{:?} {:?}", outcome.caveats, outcome.findings);
    for place in ["“Device and schedule”", "“Launch”", "“Buffers and their contents”"] {
        assert!(words.contains(place) && !words.contains("--"), "{words}");
    }
}

#[test]
fn an_index_made_only_of_sliders_gets_a_caveat() {
    let caveats = |index| answer(Form::new(&[("expr", index)])).remove(0).outcome.unwrap().caveats;
    assert_eq!(["row * n + col", "idx * n", "0"].map(|index| caveats(index).len()), [1, 0, 0]);
}

#[test]
fn a_large_launch_is_estimated_first_and_ends_exact() {
    let form = Form::new(&[("expr", "idx * 32"), ("grid", "3000"), ("block", "256")]);
    let updates = answer(form);
    let outcomes = updates.iter().filter_map(|update| update.outcome.as_ref());
    let ended: Vec<_> = outcomes.filter(|outcome| outcome.basis.is_some()).collect();
    let (first, last) = (ended[0], ended[ended.len() - 1]);
    let labels = [first, last].map(|outcome| outcome.basis.clone().unwrap().label);
    assert_eq!(labels, ["estimated", "exact"]);
    // 3,000 blocks of 8 warps, whose lanes have a sector each.
    for outcome in [first, last] {
        assert!(outcome.sites[0].cost.starts_with("24,000 requests, 768,000 transactions"));
    }
    assert_eq!(last.steps, 24_000);
}

#[test]
fn a_new_query_drops_the_old_run() {
    let mut session = Session::default();
    session.take(query(Form::new(&[("expr", "idx"), ("grid", "60000"), ("block", "256")])), 0.0);
    let clock = Cell::new(0.0);
    session.work(&|| clock.replace(clock.get() + 1.0));
    let updates = updates(&mut session, Query { id: 2, ..query(Form::new(&[("expr", "idx")])) });
    assert!(updates.iter().all(|update| update.id == 2));
    assert!(updates.iter().filter_map(|update| update.outcome.as_ref()).all(|it| it.steps == 1));
}

#[test]
fn a_step_beyond_the_end_shows_the_last() {
    let asked = Query { viewpoint: at_step(99), ..query(Form::starter(Mode::Expression)) };
    assert_eq!(updates(&mut Session::default(), asked)[0].shot.as_ref().unwrap().step, 2);
}

#[test]
fn the_timelines_last_page_is_full_and_stays_while_its_steps_are_chosen() {
    let mut session = Session::default();
    let mut steps_shown = |step| -> Vec<u64> {
        let form = Form::new(&[("expr", "idx"), ("grid", "100")]);
        let asked = Query { viewpoint: at_step(step), views: vec![View::Timeline], ..query(form) };
        let shot = updates(&mut session, asked).into_iter().find_map(|update| update.shot);
        let svg = shot.unwrap().pictures.pop().unwrap().svg;
        let number = |rest: &str| rest.split('"').next().unwrap().parse().unwrap();
        svg.split("data-step=\"").skip(1).map(number).collect()
    };
    let capacity = warplens_draw::timeline_capacity(800) as u64;
    let last_page = Vec::from_iter(101 - capacity..=100);
    assert_eq!(steps_shown(100), last_page);
    assert_eq!(steps_shown(last_page[0]), last_page);
    assert_eq!(steps_shown(2), Vec::from_iter(1..=capacity));
}

#[test]
fn neither_side_of_a_race_is_listed_as_good() {
    let source = "__global__ void k(int* a, int* b) { if (blockIdx.x) *a = 1; else *b = *a; }";
    let updates = answer(Form::new(&[("source", source), ("grid", "2"), ("block", "1")]));
    let sites = updates.into_iter().find_map(|update| update.outcome).unwrap().sites;
    assert_eq!(sites.len(), 3);
    for site in sites {
        assert_eq!(site.excess, if site.text == "*a" { "!" } else { "" });
    }
}

#[test]
fn a_scenario_survives_the_form() {
    let mut scenario = Scenario::cuda("__global__ void k(float* a, float* b, int n) {}\r\n");
    let settings = [
        ("header", "a:b.h=int x = 1;"),
        ("define", "EMPTY="),
        ("define", "N=8"),
        ("arg", "n=3"),
        ("buffer", "a=16+1"),
        ("fill", "a=i == 2"),
        ("dump", "a,b"),
        ("turns", "1:0,0:0"),
        ("grid", "4,4"),
    ];
    for (name, value) in settings {
        options::set(&mut scenario, name, value).unwrap();
    }
    let back = form::to_scenario(&form::from_scenario(&scenario)).unwrap();
    options::set(&mut scenario, "define", "EMPTY= ").unwrap();
    assert_eq!(back, scenario);
}

#[test]
fn an_expression_costs_the_same_as_a_kernel() {
    let cases: [&[(&str, &str)]; 12] = [
        &[("expr", "lane % 4 * 8"), ("op", "atomic")],
        &[("expr", "lane * 64"), ("type", "half"), ("op", "stmatrix.x2")],
        &[("expr", "idx * 2"), ("type", "float4"), ("op", "cp.async")],
        &[("expr", "idx * 2"), ("op", "cp.async"), ("space", "shared")],
        &[("expr", "idx + 1"), ("grid", "2"), ("arch", "cc1.3")],
        &[
            ("expr", "lane * stride + warp"),
            ("arg:stride", "32"),
            ("block", "8,8"),
            ("space", "shared"),
        ],
        &[("expr", "idx * 2"), ("op", "store"), ("type", "float4"), ("if", "lane < 20")],
        &[("expr", "lane % 4"), ("space", "constant")],
        &[("expr", "idx + 3"), ("space", "texture"), ("arch", "kepler")],
        &[
            ("expr", "swizzle(3, 3, 3, lane * 64)"),
            ("type", "half"),
            ("op", "ldmatrix.x4"),
            ("space", "shared"),
        ],
        &[("expr", "idx + 1"), ("then-write", "idx"), ("grid", "2"), ("arch", "fermi")],
        &[("expr", "idx + 1"), ("then-write", "idx"), ("grid", "2"), ("type", "int2")],
    ];
    for fields in cases {
        let figures = |form: &Form| {
            let report = warplens_sim::simulate(&form::to_scenario(form).unwrap());
            let report = report.unwrap_or_else(|failure| panic!("{form:?}: {failure:?}"));
            let is_of_a = |site: &&Site| report.arrays[site.array as usize].name == "a";
            (report.sites.iter().find(is_of_a).unwrap().figures, report.totals.stale_reads)
        };
        let form = Form::new(fields);
        let kernel = open(Opening::AsKernel(form.clone())).unwrap().form.unwrap();
        assert_eq!(kernel.mode(), Mode::Kernel);
        assert_eq!(figures(&kernel), figures(&form), "{kernel:?}");
    }
}

#[test]
fn only_a_whole_word_is_a_mention() {
    assert!(words::mentions("a[n+1]", "n") && !words::mentions("a[lane]", "n"));
}

#[test]
fn a_picture_does_not_wait_for_the_search_for_fixes() {
    let source = "__global__ void k(int* a) { __shared__ int t[32][32];
        t[threadIdx.x][0] = threadIdx.x; __syncthreads(); a[threadIdx.x] = t[31 - threadIdx.x][0]; }";
    let mut session = Session::default();
    session.take(query(Form::new(&[("source", source), ("block", "32")])), 0.0);
    // So slow a clock that the whole search would fit into the picture's grace.
    let clock = Cell::new(0.0);
    let now = || clock.replace(clock.get() + 1e-4);
    let has_fix = |update: &Update| {
        update.outcome.iter().flat_map(|it| &it.findings).any(|it| !it.fixes.is_empty())
    };
    let first = session.work(&now).unwrap();
    assert!(first.shot.is_some() && !has_fix(&first));
    let later = std::iter::from_fn(|| session.rest_ms().map(|_| session.work(&now)));
    assert!(later.flatten().any(|update| has_fix(&update)));
}

#[test]
fn a_buffer_with_a_number_in_its_name_takes_its_settings() {
    let source = "__global__ void k(float* out, const int* at) { out[at[threadIdx.x]] = 1; }
        int main() {
            float* out; int* d_idx;
            cudaMalloc(&out, 4096); cudaMalloc(&d_idx, 128);
            cudaMemset(d_idx, 0, 128); k<<<1, 32>>>(out, d_idx);
            cudaMemset(d_idx, 0, 128); k<<<1, 32>>>(out, d_idx);
        }";
    let form = Form::new(&[("source", source), ("fill:d_idx#1", "i * 8")]);
    let report = warplens_sim::simulate(&form::to_scenario(&form).unwrap()).unwrap();
    // Each lane of the first launch writes a sector of its own, and all of the second write one.
    let sectors = |launch: usize| report.launches[launch].totals.global_store.sectors;
    assert_eq!((sectors(0), sectors(1)), (32, 1));
}

fn litmus_form(name: &str) -> Form {
    open(Opening::Litmus(name.into())).unwrap().form.unwrap()
}

fn litmus_of(form: Form) -> Option<warplens_view::Litmus> {
    answer(form).into_iter().find_map(|update| update.outcome).unwrap().litmus
}

#[test]
fn a_litmus_test_is_known_after_a_link_but_not_after_an_edit() {
    let mut form = litmus_form(warplens_view::FIRST_LITMUS_TEST);
    let link = answer(form.clone()).into_iter().find_map(|update| update.link).unwrap().unwrap();
    let litmus = litmus_of(open(Opening::Link(link)).unwrap().form.unwrap()).unwrap();
    assert_eq!(litmus.name, warplens_view::FIRST_LITMUS_TEST);
    assert_eq!(litmus.endings.iter().filter(|ending| ending.is_shown).count(), 1);

    form.set("source", Some(&form.text("source").replace("ld.relaxed", "ld.acquire")));
    assert_eq!(litmus_of(form), None);
}

#[test]
fn each_litmus_test_lists_what_it_asks_and_its_menus_lead_to_tests() {
    let first = litmus_of(litmus_form("sb.weak.first.cta.warps")).unwrap();
    for choice in first.menus.iter().flat_map(|(_, menu)| &menu.choices) {
        let litmus = litmus_of(litmus_form(&choice.value)).expect(&choice.value);
        assert!(litmus.endings[0].is_asked, "{}", choice.value);
    }
}

#[test]
fn tensor_maps_and_a_cluster_come_back_from_a_form() {
    let mut scenario = Scenario::cuda("__global__ void k() {}");
    let maps = "a=in:float:64x64:box=32x8; b=out:half:64:box=64:swizzle=128";
    for (name, value) in [("tensor-maps", maps), ("cluster", "2,1,1"), ("fill", "in=i")] {
        options::try_set(&mut scenario, name, value).unwrap();
    }
    assert_eq!(form::to_scenario(&form::from_scenario(&scenario)).unwrap(), scenario);
}
