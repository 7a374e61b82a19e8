//! Errors in a module that a `RUN` line requires LLVM to reject.

use llvet_verify::Severity;

use super::{UNDEFINED, open};

/// A verifier error: the parser accepts it.
const NOT_DOMINATED: &str = "define i8 @f() {\n  %a = add i8 %a, 1\n  ret i8 %a\n}\n";

fn list_severities(commands: &str, body: &str) -> Vec<Severity> {
    let run_lines = String::from_iter(commands.lines().map(|line| format!("; RUN: {line}\n")));
    let diagnostics = open(&format!("{run_lines}{body}")).diagnostics();
    for diagnostic in &diagnostics {
        assert_eq!(
            diagnostic.message.contains("(expected: "),
            diagnostic.severity == Severity::Hint
        );
    }
    diagnostics.into_iter().map(|diagnostic| diagnostic.severity).collect()
}

#[test]
fn errors_are_hints_if_rejection_is_expected() {
    for commands in [
        "not llvm-as < %s 2>&1 | FileCheck %S/checks",
        "not --crash opt -passes=verify %s -o /dev/null",
        "not llc -mtriple=x86_64 %s\nnot /usr/bin/opt-19 %s\ngrep add %s",
        "env A=1 not %clang_cc1 -emit-obj %s",
        "%if x86 %{ not llc %s %}",
        "cat %s | not llvm-as",
        "opt -disable-verify %s",
        "opt -disable-verify %s -o %t.bc\nllvm-lto -thinlto-action=thinlink -o %t.index %t.bc",
        "not llvm-as %s\nllvm-as -disable-verify < %s | llvm-dis | FileCheck %S/checks",
        "sed 's/XLEN/64/' %s > %t.ll\nnot llvm-as %t.ll",
        "llvm-as -disable-verify %s -o %t.bc\nnot opt %t.bc",
    ] {
        assert_eq!(list_severities(commands, NOT_DOMINATED), [Severity::Hint], "{commands}");
    }
}

#[test]
fn errors_stay_if_any_command_needs_a_valid_module() {
    for commands in [
        "opt -S %s | not grep add",
        "not grep mul %s",
        "not FileCheck %s < %t",
        "not llvm-as %S/Inputs/other.ll",
        "not not llvm-as %s",
        "llvm-as < %s | not llc",
        "not llc -mtriple=avr %s\nllc -mtriple=x86_64 %s",
        "not llc %s\nvendor-tool %s",
    ] {
        assert_eq!(list_severities(commands, NOT_DOMINATED), [Severity::Error], "{commands}");
    }
    let must_parse = "llvm-as -disable-verify < %s | not opt";
    assert_eq!(list_severities(must_parse, UNDEFINED), [Severity::Error]);
}

#[test]
fn each_split_file_part_has_its_own_expectation() {
    let commands = "split-file %s %t && cd %t\nnot llvm-as %t/bad.ll\nllvm-as %t/not-bad.ll\n\
        not opt both.ll && opt both.ll\nnot opt sub/bad.ll";
    let names = ["bad", "not-bad", "both", "sub/bad", "unused"];
    let parts = String::from_iter(names.map(|name| format!(";--- {name}.ll\n{UNDEFINED}")));
    let [hint, error] = [Severity::Hint, Severity::Error];
    assert_eq!(list_severities(commands, &parts), [hint, error, error, hint, error]);
}
