//! Hover and completion for the syntax that LLVM 23 adds.

use expect_test::expect;
use llvet_ide::completion::completions;
use llvet_ide::hover;

use crate::at_version;

fn in_function(statement: &str) -> String {
    format!("define void @f(ptr %p) {{\n  {statement}\n  ret void\n}}")
}

fn get_hover_text(text: &str) -> String {
    let (analysis, offset) = at_version(text, 23);
    hover(&analysis, offset).map(|it| it.markup.plain().replace("\n\n", " | ")).unwrap_or_default()
}

fn list_labels(text: &str, version: u8) -> Vec<String> {
    let (analysis, offset) = at_version(text, version);
    completions(&analysis, offset).into_iter().flat_map(|it| it.items).map(|it| it.label).collect()
}

#[test]
fn hover_gives_the_value_of_a_float_literal() {
    let constants = [
        "float ‸f0x3FC00000",
        "half ‸0x1.8p3",
        "float ‸0.1",
        "float ‸0.5",
        "double ‸-inf",
        "float ‸+qnan",
        "half ‸-snan(0x3)",
        "x86_fp80 ‸+nan(0x5)",
    ];
    let lines =
        constants.map(|it| format!("{it}: {}\n", get_hover_text(&format!("@g = global {it}"))));
    expect![[r#"
        float ‸f0x3FC00000: 1.5
        half ‸0x1.8p3: 12.0 | Bits: 0x4A00
        float ‸0.1: 0.10000000149011612 | The nearest float to the literal. | Bits: 0x3DCCCCCD
        float ‸0.5: 
        double ‸-inf: -inf | Bits: 0xFFF0000000000000
        float ‸+qnan: NaN | A positive quiet NaN with payload 0x0. | Bits: 0x7FC00000
        half ‸-snan(0x3): NaN | A negative signaling NaN with payload 0x3. | Bits: 0xFC03
        x86_fp80 ‸+nan(0x5): NaN | A positive quiet NaN with payload 0x5. | Bits: 0x7FFFC000000000000005
    "#]].assert_eq(&lines.concat());
}

#[test]
fn hover_explains_each_new_word() {
    for (text, expected) in [
        ("@g = global ‸b32 0".into(), "Raw memory contents"),
        ("@g = global ‸b32 0".into(), "Size: 4 bytes"),
        ("declare void @f() ‸prefalign(16)".into(), "guarantees nothing"),
        ("declare void @f() denormal_fpenv(ieee|‸dynamic)".into(), "at run time"),
        ("declare void @f() denormal_fpenv(‸float: ieee)".into(), "modes that apply to"),
        ("module asm(‸target_cpu: \"x\") \"nop\"".into(), "The CPU"),
        (
            in_function("atomicrmw ‸elementwise add ptr %p, <2 x i8> poison monotonic"),
            "each element",
        ),
        (
            in_function("atomicrmw elementwise ‸fmaximumnum ptr %p, <2 x half> poison monotonic"),
            "any NaN",
        ),
        (in_function("call i8 ‸@llvm.pext.i8(i8 1, i8 2)"), "Extracts the bits"),
    ] {
        let actual = get_hover_text(&text);
        assert!(actual.contains(expected), "{text}: {actual}");
    }
}

#[test]
fn new_words_are_suggested_only_in_llvm_23() {
    for (text, label) in [
        (in_function("%x = load b‸"), "b8"),
        (in_function("%x = fadd float +i‸"), "+inf"),
        (in_function("%x = fadd float 1.0, nan‸"), "+qnan"),
        (in_function("%x = sitofp ‸"), "nnan"),
        (in_function("%x = atomicrmw ‸"), "elementwise"),
        (in_function("%x = atomicrmw ‸"), "fminimumnum"),
        ("declare void @f() pre‸".into(), "prefalign"),
        ("declare void @f() de‸".into(), "denormal_fpenv"),
        ("declare void @f() denormal_fpenv(ieee|‸)".into(), "positivezero"),
        ("declare void @f() memory(‸)".into(), "target_mem"),
        ("module asm(‸".into(), "target_features"),
        ("!0 = distinct !DICompileUnit(‸)".into(), "dialect"),
    ] {
        let is_available =
            [22, 23].map(|version| list_labels(&text, version).contains(&label.into()));
        assert_eq!(is_available, [false, true], "{label} in {text}");
    }
    let modes = ["ieee", "preservesign", "positivezero", "dynamic", "float"];
    assert_eq!(list_labels("declare void @f() denormal_fpenv(‸)", 23), modes);
}
