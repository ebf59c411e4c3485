use warplens_source::FileId;
use warplens_syntax::limits;

use crate::{parse, parse_files, print};

fn refusal(text: &str) -> String {
    parse_files(&[("a.cu", text)]).unwrap_err().message
}

/// Unoptimised frames are several times as large as those of the product.
fn with_stack(test: fn()) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_and_long_expressions_are_refused() {
    with_stack(|| {
        let tree = parse("");
        for piece in
            ["(", "-", "a[", "f(", "a=", "a?a:", "a+", "{", "(int)", "sizeof ", "f<g>(", "a.b."]
        {
            let error = tree.expression(&(piece.repeat(5000) + "a"), FileId::MAIN).unwrap_err();
            assert!(error.message.contains("nesting limit"), "{piece}: {}", error.message);
        }
        let chains = format!("{}a{}", "(".repeat(10), format!("{})", "+a".repeat(100)).repeat(10));
        assert!(tree.expression(&chains, FileId::MAIN).is_err());
        assert!(
            tree.expression(&format!("{}a{}", "(".repeat(200), ")".repeat(200)), FileId::MAIN)
                .is_ok()
        );
        assert!(tree.expression(&("a+".repeat(400) + "a"), FileId::MAIN).is_ok());
    });
}

#[test]
fn deep_statements_and_declarations_are_refused() {
    with_stack(|| {
        let pairs = [
            ("{", "}"),
            ("\n#pragma unroll\n[[a]]", ";"),
            ("if (a) b; else ", ";"),
            ("struct A {", "};"),
            ("namespace a {", "}"),
            ("[]{", "};"),
        ];
        for (open, close) in pairs {
            let text = format!("void f() {{ {}{} }}", open.repeat(2000), close.repeat(2000));
            assert!(print::tree(&parse(&text)).contains("nesting limit"), "{open}");
        }
        assert!(
            print::tree(&parse(&format!("int {}p;", "*".repeat(5000)))).contains("nesting limit")
        );
    });
}

#[test]
fn the_preprocessor_is_bounded() {
    let doubling: String = (0..40).map(|n| format!("#define M{n}(x) M{}(x##x)\n", n + 1)).collect();
    assert!(refusal(&(doubling + "M0(a)")).contains("macro expansion limit"));
    let nested = format!("#define F(x) x\n{}1{}", "F(".repeat(300), ")".repeat(300));
    assert!(refusal(&nested).contains("macro expansion nesting limit"));
    assert!(refusal("#include \"a.cu\"").contains("include depth limit"));
    assert!(refusal(&" ".repeat(limits::SOURCE_BYTES + 1)).contains("source size limit"));
}

/// Without a budget for recovery, each level would double the work.
#[test]
fn unclosed_blocks_inside_one_another_are_read_to_their_end() {
    for opener in ["x = ({ 1;", "f([&] { g();", "do {", "if (int x = [&] {", "enum e { a = [&] {"] {
        let text = format!("int first;\n{}", format!("{opener}\n").repeat(60));
        let printed = print::tree(&parse(&text));
        assert!(printed.contains("first: Int"), "{printed}");
    }
}
