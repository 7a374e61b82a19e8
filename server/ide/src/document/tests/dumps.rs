//! No text that resembles IR passes silently.

use super::{UNDEFINED, VALID, list_messages, open, titles, underlined};

const HEADING: &str = "; *** IR Dump After A on f ***\n";
const MODULE_HEADING: &str = "; *** IR Dump After A on [module] ***\n; ModuleID = 'a.c'\n";

fn list_omissions(text: &str) -> Vec<(&str, String)> {
    list_messages(text, "unchecked-text")
}

#[test]
fn a_misspelled_entity_does_not_end_its_section() {
    for entity in [
        "defne void @g() {\n  ret void\n}",
        "Define void @g() {\n  ret void\n}",
        "void @g() {\n  ret void\n}",
        "declar void @g()",
        "atributes #0 = { nounwind }",
        "target tripel = \"x86_64\"",
        "g = global i32 0",
        "0 = !{}",
    ] {
        let text = format!("{MODULE_HEADING}{entity}\n{UNDEFINED}");
        let errors = underlined(&text);
        assert!(errors.len() == 2 && entity.contains(errors[0]), "{entity}: {errors:?}");
        assert_eq!((errors[1], list_omissions(&text)), ("%nope", vec![]));
    }
}

#[test]
fn an_unindented_instruction_does_not_end_its_function() {
    let text = format!("{HEADING}define i32 @f() {{\nret i32 %nope\n}}\nRunning pass: B on f\n");
    assert_eq!(underlined(&text), ["%nope"]);
}

#[test]
fn an_indented_dump_is_checked_and_a_diff_is_not() {
    let indent = |text: &str| String::from_iter(text.lines().map(|line| format!("  {line}\n")));
    for dump in
        [format!("{HEADING}{}", indent(UNDEFINED)), indent(&format!("{HEADING}{UNDEFINED}"))]
    {
        assert_eq!(underlined(&dump.repeat(2)), ["%nope"]);
    }
    for diff in
        [" entry:\n   ret i32 %x\n", " entry:\n-  ret i32 %x\n+  ret i32 0\nRunning pass: B\n"]
    {
        let text = format!("{HEADING}{diff}");
        assert_eq!(titles(&text), [""; 0]);
        assert_eq!(list_omissions(&text)[0].1, "diffs are not checked: 1 section of this dump");
    }
}

#[test]
fn a_heading_quoted_inside_a_module_is_a_comment() {
    let text =
        format!("declare void @g()\n{HEADING}@a = global ptr @g\n@b = global ptr @missing\n");
    assert_eq!((underlined(&text), list_omissions(&text)), (vec!["@missing"], vec![]));
}

#[test]
fn ir_before_the_first_heading_is_checked() {
    assert_eq!(underlined(&format!("{UNDEFINED}{HEADING}{VALID}")), ["%nope"]);
}

#[test]
fn each_kind_of_partial_check_is_reported_once() {
    let sections = format!(
        "{HEADING}{VALID}{MODULE_HEADING}{VALID}; *** IR Dump After B on loop ***\n\
        ; Loop:\nbody:\n  br label %body\n# *** IR Dump After C (c) ***:\n# Machine code for f\n"
    );
    let text = sections.repeat(2);
    let messages = Vec::from_iter(list_omissions(&text).into_iter().map(|(_, message)| message));
    let expected = ["module-level names are not checked", "only the syntax", "machine code is not"];
    assert_eq!(messages.len(), expected.len(), "{messages:?}");
    for (message, start) in messages.iter().zip(expected) {
        assert!(message.starts_with(start) && message.contains("2 sections"), "{message}");
    }
}

#[test]
fn ir_outside_the_sections_is_reported() {
    let log = "Running pass: B on f\n";
    assert_eq!(list_omissions(&format!("{log}{MODULE_HEADING}{VALID}{log}")), []);
    for text in [
        format!("{MODULE_HEADING}{log}{UNDEFINED}"),
        format!("{log}{UNDEFINED}{MODULE_HEADING}"),
        format!("; RUN: split-file %s %t\n{UNDEFINED};--- a.ll\n"),
    ] {
        let lines = Vec::from_iter(list_omissions(&text).into_iter().map(|(line, _)| line));
        assert_eq!(lines, ["define i32 @f(i32 %x) {"], "{text}");
    }
}

#[test]
fn a_split_file_part_with_another_name_is_reported_if_it_resembles_ir() {
    let text = format!("; RUN: split-file %s %t\n;--- input\n{VALID};--- main.c\nint f(void) {{\n");
    assert_eq!(Vec::from_iter(list_omissions(&text).iter().map(|it| it.0)), [";--- input"]);
}

#[test]
fn other_sed_scripts_are_reported() {
    let run = |script| format!("; RUN: sed 's/iXLen/{script}/' %s | llc\n");
    assert_eq!(list_omissions(&run("i32").repeat(2)), []);
    let text = run("i32") + &run("i64");
    assert_eq!(list_omissions(&text)[0].0, run("i64")[2..].trim_end());
}

#[test]
fn a_dump_with_colours_and_a_log_prefix_is_checked() {
    let lines = format!("{HEADING}{VALID}{HEADING}{UNDEFINED}");
    let text =
        String::from_iter(lines.lines().map(|line| format!("[12:00:01] \x1b[1m{line}\x1b[0m\n")));
    assert_eq!(underlined(&text), ["%nope"]);

    let commented = String::from_iter(lines.lines().map(|line| format!("; CHECK: {line}\n")));
    assert_eq!(open(&commented).diagnostics(), []);
}

#[test]
fn a_flex_lexer_has_one_message_and_no_module() {
    let license = "/* Licensed to\n define the tokens. */\n".repeat(500);
    for start in ["%{\nint n;\n%}\n%%\n", "%option noyywrap\n", "D [0-9]\n%%\n"] {
        let document = open(&format!("{license}{start}{{D}}+ {{ return 1; }}\n"));
        let rules = Vec::from_iter(document.diagnostics().iter().map(|it| it.rule.name));
        assert_eq!((rules, document.sections().len()), (vec!["flex-lexer"], 0));
    }
    for module in ["%option = type { i8 }\n", "module asm \"\n%%\n\"\n"] {
        assert_eq!(open(module).diagnostics(), []);
    }
}

#[test]
fn a_persisting_error_is_reported_once_with_its_pass() {
    let section = |pass: &str, text: &str| format!("; *** IR Dump After {pass} on f ***\n{text}");
    let longer = UNDEFINED.replace("  ret", "  fence seq_cst\n  ret");
    let text = [
        section("A", VALID),
        section("B", UNDEFINED),
        section("C", &longer),
        format!("{MODULE_HEADING}{longer}"),
        format!("{MODULE_HEADING}{VALID}"),
        section("D", UNDEFINED),
    ];
    let text = text.concat();
    let messages = list_messages(&text, "undefined-local").into_iter().map(|it| it.1);
    let origins = Vec::from_iter(messages.map(|it| it.rsplit('(').next().unwrap().to_owned()));
    assert_eq!(origins, ["introduced by B)", "introduced by D)"]);
}

#[test]
fn each_version_of_a_function_is_analysed_once_and_on_demand() {
    let section =
        |number| format!("{HEADING}define void @f() {{\n  ret void, !dbg !{number}\n}}\n");
    let mut text = String::from_iter((0..50).map(section));
    let mut document = {
        cov_mark::check_count!(dump_section_analysed, 0);
        open(&text)
    };
    {
        cov_mark::check_count!(dump_section_analysed, 1);
        document.diagnostics();
    }
    cov_mark::check!(dump_diagnostics_reused);
    cov_mark::check_count!(dump_section_analysed, 0);
    let end = text.len();
    text += HEADING;
    document.edit(end..end, HEADING.as_bytes(), &llvet_syntax::Text::new(&text));
    document.diagnostics();
}

#[test]
fn a_section_with_newer_syntax_than_the_producer_has_no_error() {
    let text = format!(
        "{MODULE_HEADING}!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version 17.0.1\"}}\n\
        {HEADING}define void @f(ptr captures(none) %p) {{\n  ret void\n}}\n"
    );
    assert_eq!((open(&text).version().llvm.number(), underlined(&text)), (17, vec![]));
}
