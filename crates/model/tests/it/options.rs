use warplens_model::{Cuda, Fix, Number, Program, Scenario, Setting, options};

use crate::scenario;

fn cuda(option: &str, value: &str) -> Cuda {
    let Program::Cuda(cuda) = scenario(&[(option, value), ("source", "")]).program else {
        panic!()
    };
    cuda
}

fn refusal(mut scenario: Scenario, name: &str, value: &str) -> String {
    options::set(&mut scenario, name, value).unwrap_err().message
}

#[test]
fn a_list_of_arguments_takes_any_separator() {
    for text in ["n=8,m=min(a, 2)", "n=8 m=min(a, 2)", " n = 8;\n m = min(a, 2); "] {
        let args = scenario(&[("expr", "n"), ("args", text)]).args;
        assert_eq!(args, [Setting::new("n", "8"), Setting::new("m", "min(a, 2)")], "{text}");
    }
}

#[test]
fn a_comparison_does_not_start_a_new_item() {
    let fill = "i == 0 || i <= 2 || i != 5 ? 1 : i>=7";
    let buffers = cuda("fill", &format!("a={fill}, b=i")).buffers;
    assert_eq!(buffers[0].fill.as_deref(), Some(fill));
    assert_eq!(buffers[1].fill.as_deref(), Some("i"));
}

#[test]
fn a_define_is_read_as_a_compiler_reads_it() {
    assert_eq!(cuda("define", "FAST").defines, [Setting::new("FAST", "1")]);
    assert_eq!(cuda("define", "EMPTY=").defines, [Setting::new("EMPTY", "")]);
    assert_eq!(cuda("define", "AT(x,y)=x, y=1").defines, [Setting::new("AT(x,y)", "x, y=1")]);
    assert_eq!(cuda("defines", "A B=2").defines, [Setting::new("A", "1"), Setting::new("B", "2")]);
}

#[test]
fn a_buffer_has_a_count_and_an_offset() {
    let buffer = &cuda("buffer", "in=1024+3").buffers[0];
    assert_eq!((buffer.name.as_str(), buffer.count, buffer.offset), ("in", Some(1024), 3));
}

fn offsets(scenario: Scenario) -> Vec<Option<i64>> {
    let Program::Lanes(lanes) = scenario.program else { panic!() };
    lanes.offsets
}

#[test]
fn offsets_may_be_pasted_as_programs_print_them() {
    for text in [
        "0,-,-4,16",
        "[0, -, -4,\n 0x10]",
        "0 None -4 0X10",
        "(0, None, -4, 16)",
        "{0, null, -4, 16,};",
        "tensor([ 0, None, -4, 16], device='cuda:0')",
        "np.array([[0., None],\n       [-4., 16.0]], dtype=float32)",
    ] {
        let expected = [Some(0), None, Some(-4), Some(16)];
        assert_eq!(offsets(scenario(&[("offsets", text)])), expected, "{text}");
    }
}

#[test]
fn a_fix_replaces_the_offsets() {
    let mut lanes = scenario(&[("offsets", "0,128,-")]);
    Fix { source: "0,132,-".into(), ..Fix::default() }.apply(&mut lanes);
    assert_eq!(offsets(lanes), [Some(0), Some(132), None]);
}

#[test]
fn a_refusal_has_the_range_of_the_bad_item() {
    for (name, value, range) in [
        ("offsets", "0, 4, eight, 12", 6..11),
        ("offsets", "tensor([0, ..., 12])", 11..14),
        ("offsets", "0,,8", 2..2),
        ("block", " 16 x y", 6..7),
        ("args", "n=1 m=", 4..6),
    ] {
        let error = options::try_set(&mut scenario(&[("offsets", "0")]), name, value).unwrap_err();
        assert_eq!(error.range, range, "{value}");
    }
    assert_eq!(options::values("1, 2..x").unwrap_err().range, 6..7);
}

#[test]
fn a_block_may_be_written_with_times_signs() {
    for text in ["16x8x4", "16 X 8 × 4", "dim3(16, 8, 4)", "(16,8,4)", "0x10 8 4", "0x10,0x8,4"] {
        assert_eq!(scenario(&[("expr", "0"), ("block", text)]).block, Some([16, 8, 4]), "{text}");
    }
    assert_eq!(scenario(&[("expr", "0"), ("block", "10x20")]).block, Some([10, 20, 1]));
}

#[test]
fn sweep_values_are_sorted_and_take_any_separator() {
    for text in ["1 2 4", "1,2,4,", "4, 1..2, 2", "[1, 2, 4]", "1 .. 2  4", "2..4 : 2 1"] {
        assert_eq!(options::values(text).unwrap(), [1, 2, 4], "{text}");
    }
    for text in ["", ",", "4..1", "1..2:0", "0..99999"] {
        assert!(options::values(text).is_err(), "{text}");
    }
}

#[test]
fn whole_numbers_are_shown_to_their_last_digit() {
    assert_eq!(Number::from(u64::MAX).to_string(), "18446744073709551615");
    assert_eq!(Number::Signed(i64::MIN + 1).to_string(), "-9223372036854775807");
    assert_eq!(Number::Float(2f64.powi(60)).to_string(), "1152921504606846976");
    assert_eq!(Number::Float(0.1f32.into()).to_string(), "0.1");
}

#[test]
fn refusals_name_the_option_and_the_cause() {
    let lanes = scenario(&[("offsets", "0")]);
    for (scenario, name, value, cause) in [
        (Scenario::expr("0"), "grid", "1,2,3,4", "one to three sizes"),
        (Scenario::expr("0"), "block", "-1", "a whole number"),
        (Scenario::expr("0"), "bank-size", "256", "at most 255"),
        (Scenario::expr("0"), "space", "flash", "`shared`"),
        (Scenario::expr("0"), "arg", "n", "NAME=VALUE"),
        (Scenario::expr("0"), "turns", "3", "BLOCK:WARP"),
        (Scenario::expr("0"), "kernel", "k", "does not apply to an expression"),
        (Scenario::expr("0"), "colour", "red", "no such option"),
        (lanes, "offsets", "0,,8", "found nothing"),
    ] {
        let message = refusal(scenario, name, value);
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[test]
fn too_many_names_are_refused() {
    let many: String = (0..2000).map(|at| format!("n{at}=1 ")).collect();
    assert!(refusal(Scenario::expr("0"), "args", &many).contains("limit"));
}

#[test]
fn tensor_maps_are_listed_as_they_are_read() {
    let full =
        "a=in:half:64x32x2:box=16x8x1:strides=256x8192:steps=1x2x1:swizzle=32:offset=8:fill=nan";
    let both = format!("a=old:int:4:box=4; b = out : float : 8,8 : box=4X4; {full};");
    let mut given = Scenario::cuda("");
    options::set(&mut given, "tensor-maps", &both).unwrap();
    options::set(&mut given, "cluster", "2x2").unwrap();
    let listed = options::list(&given);
    let shown: Vec<_> = listed[1..].iter().map(|it| (&*it.name, &*it.value)).collect();
    assert_eq!(
        shown,
        [("cluster", "2,2"), ("tensor-map", "b=out:float:8x8:box=4x4"), ("tensor-map", full)]
    );
    for (wrong, why) in [
        ("a=in:half:64", "NAME=BUFFER:TYPE:EXTENTS:box=EXTENTS"),
        ("a=in:half:64:box=8:colour=3", "swizzle="),
        ("a=in:half:64xx2:box=8", "a whole number"),
    ] {
        let message = refusal(Scenario::cuda(""), "tensor-map", wrong);
        assert!(message.contains(why), "{message}");
    }
}
