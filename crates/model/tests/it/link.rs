use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use warplens_model::{limits::*, *};

use crate::{file::fixture_scenario, scenario};

/// A link of format 1, packed by Python's zlib. It must open for ever, so never rewrite it.
const FORMAT_1: &str = include_str!("../fixtures/format-1.link");

fn refusal(link: &str) -> String {
    Link::decode(link).unwrap_err().message
}

#[test]
fn format_1_opens() {
    let link = Link::decode(FORMAT_1).unwrap();
    assert_eq!((link.scenario, link.step), (Some(fixture_scenario()), Some(3)));
}

#[test]
fn a_short_scenario_is_readable() {
    let fragment = "expr=idx%2B1&arch=cc1.3&block=32,8&arg=n=2";
    let expected =
        scenario(&[("expr", "idx+1"), ("arch", "cc1.3"), ("block", "32,8"), ("arg", "n=2")]);
    assert_eq!(Link::decode(fragment).unwrap().scenario.as_ref(), Some(&expected));
    assert_eq!(Link::from(expected).encode(), fragment);
    assert_eq!(Link::decode("/site/#expr=idx+1").unwrap().scenario, Some(Scenario::expr("idx+1")));
}

#[test]
fn options_beside_a_lesson_change_its_scenario() {
    let link =
        Link::decode("lesson=strides&part=2&arch=kepler&readonly&views=banks,caches").unwrap();
    assert_eq!(
        (link.lesson.as_deref(), link.part, link.readonly),
        (Some("strides"), Some(2), true)
    );
    assert_eq!(link.views, Some(vec!["banks".into(), "caches".into()]));
    assert_eq!(link.scenario_or(Scenario::expr("idx")).unwrap().arch.as_deref(), Some("kepler"));
}

#[test]
fn a_link_cut_or_changed_anywhere_is_damaged() {
    let packed = FORMAT_1.split('&').next().unwrap();
    for at in "#v1=".len()..packed.len() {
        let other = if &packed[at..=at] == "A" { "B" } else { "A" };
        assert!(refusal(&packed[..at]).contains("damaged"), "cut at {at}");
        match Link::decode(&format!("{}{other}{}", &packed[..at], &packed[at + 1..])) {
            // Deflate has a few bits of padding.
            Ok(link) => assert_eq!(link.scenario, Some(fixture_scenario())),
            Err(problem) => assert!(problem.message.contains("damaged"), "changed at {at}"),
        }
    }
}

#[test]
fn newer_and_oversized_links_are_named_as_such() {
    assert!(refusal("v3=anything&novelty=1").contains("newer warplens"));
    assert!(refusal(&format!("expr={}", "1".repeat(MAX_LINK_BYTES))).contains("limit"));
    let expands =
        miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; MAX_SCENARIO_BYTES + 1], 1);
    assert!(
        refusal(&format!("v1={}", URL_SAFE_NO_PAD.encode(expands))).contains("limit of 16 MiB")
    );
}

#[test]
fn a_link_holds_one_program() {
    assert!(refusal("expr=idx&offsets=0").contains("does not apply"));
}

/// Mostly plausible, so that many scenarios take the readable form.
fn text() -> impl Strategy<Value = String> {
    prop_oneof![6 => "[a-c]{1,2}", 2 => "[a-c0-9 =&#%+,;<>\"\\n]{0,8}", 1 => any::<String>()]
}

fn seldom<T: Strategy>(value: T) -> impl Strategy<Value = Option<T::Value>> {
    option::weighted(0.2, value)
}

fn settings() -> impl Strategy<Value = Vec<Setting>> {
    vec((text(), text()).prop_map(|(name, value)| Setting::new(&name, &value)), 0..3)
}

fn programs() -> impl Strategy<Value = Program> {
    let space = || select(&[Space::Global, Space::Shared, Space::Texture]);
    let op = || select(&[Op::Load, Op::Store, Op::LdmatrixX4]);
    let header = (text(), text()).prop_map(|(name, text)| Header { name, text });
    let buffer = (text(), option::of(any::<u64>()), 0..2u64, option::of(text()), any::<bool>())
        .prop_map(|(name, count, offset, fill, dump)| Buffer {
            name,
            count,
            offset,
            fill,
            dump,
            element: dump.then(|| "half".into()),
            ..Buffer::default()
        });
    prop_oneof![
        (text(), seldom(text()), space(), op(), seldom(text()), seldom(text())).prop_map(
            |(index, element, space, op, condition, then_write)| {
                Program::Expr(Expression { index, element, space, op, condition, then_write })
            }
        ),
        (vec(any::<Option<i64>>(), 0..8), any::<Option<u8>>(), space(), op()).prop_map(
            |(offsets, width, space, op)| Program::Lanes(Lanes { offsets, width, space, op })
        ),
        (
            text(),
            seldom(text()),
            vec(header, 0..2),
            settings(),
            seldom(text()),
            seldom(any::<u32>()),
            vec(buffer, 0..3)
        )
            .prop_map(|(source, name, headers, defines, kernel, shared, buffers)| {
                let linked = headers.iter().skip(1).cloned().collect();
                Program::Cuda(Cuda {
                    source,
                    name,
                    headers,
                    linked,
                    defines,
                    kernel,
                    shared,
                    buffers,
                    cluster: shared.map(|blocks| [blocks, 1, 2]),
                    tensor_maps: Vec::new(),
                })
            }),
    ]
}

prop_compose! {
    fn scenarios()(
        program in programs(),
        (arch, dlcm, bank_size) in (seldom(text()), seldom(select(&[Dlcm::Ca, Dlcm::Cg])), seldom(any::<u8>())),
        [l1_kb, sms, registers, sample] in prop::array::uniform(seldom(any::<u32>())),
        [grid, block] in prop::array::uniform(seldom([0..3u32, 0..3, 0..3])),
        args in settings(),
        (schedule, seed, reorder) in (select(&[Schedule::RoundRobin, Schedule::Seeded, Schedule::Weak]), 0..3u32, vec(0..3u32, 0..3)),
        turns in vec((any::<u32>(), 0..32u32).prop_map(|(block, warp)| Turn { block, warp }), 0..3),
        accesses in select(&[Accesses::Auto, Accesses::Written, Accesses::Compiled]),
        [instructions, memory_bytes, output_bytes] in prop::array::uniform(seldom(any::<u64>())),
    ) -> Scenario {
        let budget = Budget { instructions, memory_bytes, output_bytes };
        Scenario { program, arch, dlcm, bank_size, l1_kb, sms, registers, grid, block, args, schedule, seed,
            turns, reorder, accesses, sample, budget }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Config::default() })]

    #[test]
    fn a_scenario_comes_back_from_its_link_and_its_file(scenario in scenarios(), step: Option<u64>) {
        prop_assert_eq!(file::read(&file::write(&scenario)), Ok(scenario.clone()));
        let mut link = Link::from(scenario);
        link.step = step;
        let fragment = link.encode();
        prop_assert!(fragment.bytes().all(|c| c.is_ascii_alphanumeric() || b"%&=-_.,:".contains(&c)));
        prop_assert_eq!(Link::decode(&fragment), Ok(link));
    }

    #[test]
    fn a_link_opens_as_mail_and_chat_deliver_it(
        scenario in scenarios(),
        (open, close) in select(&[("", ""), ("<", ">"), ("See <", ">."), ("(", "),"), ("[it](", ")"), ("\"", "\"?")]),
        margin in select(&["", "> ", ">> ", " > > ", "  "]),
        line_end in select(&["\n", "\r\n", " \n"]),
        width in 3..80usize,
    ) {
        let link = Link::from(scenario);
        let address = format!("/site/#{}", link.encode());
        let lines: Vec<_> = address.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
        let wrapped = lines.join(&format!("{line_end}{margin}"));
        let mail = format!("{margin}{open}{wrapped}{close}{line_end}");
        prop_assert_eq!(Link::decode(&mail), Ok(link));
    }
}

#[test]
fn empty_names_in_a_list_are_dropped() {
    assert_eq!(Link::decode("views=,banks,,").unwrap().encode(), "views=banks");
}

#[test]
fn a_full_stop_or_an_entity_is_no_part_of_a_link() {
    for text in ["#expr=idx%2B1.", "#expr=idx\u{200b}%2B1&amp;step=1", "'#expr=idx%2B1'"] {
        assert_eq!(Link::decode(text).unwrap().scenario, Some(Scenario::expr("idx+1")), "{text}");
    }
    let bracketed = Link::decode("(#expr=2*(idx+1))").unwrap();
    assert_eq!(bracketed.scenario, Some(Scenario::expr("2*(idx+1)")));
}

#[test]
fn what_could_open_as_something_else_is_named() {
    for (text, cause) in [
        ("#expr=idx%2B > 1", "stray space after `expr=idx%2B`"),
        ("#expr=idx%2B>1", "stray `>`"),
        ("#expr=idx&block=3 2", "stray space"),
        ("#expr=idx%2", "stray `%`"),
        ("#expr=idx\n\n1", "stray space"),
        ("#source=k&fill=a=i%2F2.", "full stop"),
        ("#source=k&fill=a=%40values.csv", "never reads"),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}

#[test]
fn cuda_that_mentions_a_link_is_no_link() {
    assert!(Link::is_in("> </site/#ex\n> pr=idx>\n") && Link::is_in("#lesson=strides"));
    for text in ["// /site/#expr=idx\n__global__ void k() {}", "#define A=1", "#include \"k.cu\""] {
        assert!(!Link::is_in(text), "{text}");
    }
}

#[test]
fn data_travels_in_a_link_and_in_a_file() {
    let scenario = scenario(&[("source", "k"), ("data", "a=i16:AQD+/w==")]);
    let Program::Cuda(cuda) = &scenario.program else { panic!() };
    let numbers: Vec<_> = cuda.buffers[0].data.as_ref().unwrap().numbers().collect();
    assert_eq!(numbers, [Number::Signed(1), Number::Signed(-2)]);
    assert_eq!(file::read(&file::write(&scenario)).as_ref(), Ok(&scenario));
    let link = Link::from(scenario);
    assert_eq!(Link::decode(&link.encode()), Ok(link));
}

#[test]
fn an_old_link_keeps_its_card() {
    let arch = |link: &str| Link::decode(link).unwrap().scenario.unwrap().arch.unwrap();
    assert_eq!(arch("#expr=idx&arch=12"), "1.2");
    let blackwell = Scenario { arch: Some("12".into()), ..Scenario::expr("idx") };
    assert_eq!(arch(&Link::from(blackwell).encode()), "12");
}
