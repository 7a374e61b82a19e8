//! What the tools in a test's `RUN` lines read.

use super::{UNDEFINED, list_messages, underlined};

fn create_test(commands: &str, body: &str) -> String {
    String::from_iter(commands.lines().map(|line| format!("; RUN: {line}\n"))) + body
}

#[test]
fn a_module_whose_text_is_unknown_has_only_a_hint() {
    for commands in [
        "sed '/nope/d' %s | opt",
        "sed s/nope/%{name}/ %s > %t\nopt %t",
        "grep -v nope %s | llvm-as",
        "%python %s | llc",
        "%run_template %s",
        "llvm-dis < %s.bc",
        "mlir-translate -import-llvm -split-input-file %s",
        "sh -c 'sed s/nope/x/ %s | opt'",
        "(echo '@g = global i8 0'; cat %s) | opt",
        "sed \"s/nope/$NAME/\" %s | opt",
        "%preprocess %s -o %t.ll\nllc < %t.ll",
        "cp %s %t\nsed -i 2d %t\nopt %t",
    ] {
        let text = create_test(commands, UNDEFINED);
        assert_eq!(
            (underlined(&text).len(), list_messages(&text, "unchecked-text").len()),
            (0, 1),
            "{commands}"
        );
    }
}

#[test]
fn one_command_with_a_known_input_suffices() {
    for commands in [
        "sed /nope/d %s | opt\nopt %s",
        "vendor-tool %s | FileCheck %t",
        "sed s/i32/bad/ %s | not opt\nopt %s",
    ] {
        assert_eq!(underlined(&create_test(commands, UNDEFINED)), ["%nope"], "{commands}");
    }
}

#[test]
fn a_joined_part_is_checked_except_for_its_external_names() {
    let caller = UNDEFINED.replace("  ret", "  call void @g()\n  ret");
    for join in [
        "cat %t/a.ll %t/b.ll | opt",
        "cat %t/*.ll | opt",
        "echo 'declare void @g()' >> %t/a.ll\nopt %t/a.ll",
    ] {
        let commands = format!("split-file %s %t\n{join}");
        assert_eq!(underlined(&create_test(&commands, &format!(";--- a.ll\n{caller}"))), ["%nope"]);
        assert_eq!(underlined(&create_test(&commands, ";--- a.ll\ndefine void @f() {\n")), [""; 0]);
    }
}

#[test]
fn errors_that_the_tools_flags_remove_are_dropped() {
    let body = "declare void @f()\n@p = global ptr addrspace(1) @f\n";
    for (commands, error_count) in [
        ("llc -mtriple=avr < %s", 0),
        ("opt -mtriple avr %s", 0),
        ("llc -mtriple=x86_64 %s", 1),
        ("llc -mtriple=avr %s\nllvm-as %s", 1),
    ] {
        assert_eq!(underlined(&create_test(commands, body)).len(), error_count, "{commands}");
    }
    assert_eq!(
        underlined(&create_test("opt -allow-incomplete-ir %s", "@p = global ptr @f\n")),
        [""; 0]
    );
}
