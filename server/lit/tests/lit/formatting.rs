use llvet_lit::Script;

fn depends_on_layout(run_line: &str) -> bool {
    let text = format!("; RUN: {run_line}\n");
    llvet_lit::depends_on_layout(text.as_bytes(), &Script::parse(text.as_bytes()))
}

#[test]
fn tests_that_read_their_own_text_depend_on_it() {
    for run_line in [
        "not llvm-as %s 2>&1 | FileCheck %s",
        "env A=1 not --crash opt < %s",
        "opt -S %s | FileCheck %s\n; CHECK: [[@LINE+1]]",
        "opt -S %s | diff %s -",
        "grep -v '^  ret' %s | opt",
        "not grep foo %s",
        "sed -e 's/^;T1: //' %s | opt",
        "sed 3d < %s | opt",
        "cp %s %t.ll && %update_test_checks %t.ll",
        "%python %S/check.py %s",
        "FileCheck %s < %s",
        "FileCheck %s --input-file=%s",
        "FileCheck %s -input-file %s",
        "split-file %s %t\n; RUN: opt -S %t/a.ll | diff %t/b.ll -",
    ] {
        assert!(depends_on_layout(run_line), "{run_line}");
    }
}

#[test]
fn tests_that_only_parse_their_text_do_not() {
    for run_line in [
        "opt -S < %s 2>&1 | FileCheck %s",
        "llc %s -o - | not grep foo",
        "opt -S %s | sed 's/^ *//' | FileCheck --input-file=- %s",
        "sed 's/iXLen/i32/g' %s | llc | FileCheck %s",
        "split-file %s %t\n; RUN: llvm-as %t/a.ll",
    ] {
        assert!(!depends_on_layout(run_line), "{run_line}");
    }
}
