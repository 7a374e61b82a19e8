use llvet_lit::filecheck::{Checks, Problem, ProblemKind};
use llvet_lit::{Script, split_file};

fn list_problems(text: &str) -> Vec<Problem> {
    let script = Script::parse(text.as_bytes());
    let parts = split_file::list_parts(text.as_bytes(), &script);
    Checks::parse(text.as_bytes(), &script, &parts).list_problems()
}

/// Checks a text in which `«` and `»` enclose the range of each problem, all of one `kind`.
#[track_caller]
fn assert_problems(kind: ProblemKind, marked: &str) {
    for marked in [marked.to_owned(), marked.replace('\n', "\r\n")] {
        let mut text = marked.replace(['«', '»'], "");
        for problem in list_problems(&text).into_iter().rev() {
            assert_eq!(problem.kind, kind, "{problem:?} in\n{marked}");
            text.insert(problem.range.end, '»');
            text.insert(problem.range.start, '«');
        }
        assert_eq!(text, marked);
    }
}

/// Each line of `directives` becomes a comment.
fn create_test(options: &str, directives: &str) -> String {
    let comments = String::from_iter(directives.lines().map(|line| format!("; {line}\n")));
    format!("; RUN: llvm-dis < %t | FileCheck %s {options}\n{comments}")
}

fn apply_repair(text: &str) -> String {
    let repair = list_problems(text).remove(0).repair.expect("expected a repair");
    let mut text = text.to_owned();
    text.replace_range(repair.range, &repair.text);
    assert!(list_problems(&text).is_empty(), "{text}");
    text
}

#[test]
fn invalid_patterns_are_reported() {
    for directives in [
        "«CHECK:»  ",
        "CHECK: a\nCHECK-EMPTY:« b»",
        "CHECK: a «{{».* b",
        "CHECK: «[[»A:.* b",
        "CHECK: «[[A:.*]» b",
        "CHECK: «[[A B]]»",
        "CHECK: «[[1]]»",
        "CHECK: «[[A:*]]»\nCHECK: [[A]]",
        "CHECK: «{{a|}}»",
        "CHECK: «{{(a}}»",
        "CHECK: «{{a**}}»",
        "CHECK: «{{[z-a]}}»",
        "CHECK: «{{[[:number:]]}}»",
        "CHECK: «{{a{2}}»}",
        "CHECK: «[[@LINE*2]]»",
        "CHECK: «[[#%q,N:]]»",
        "CHECK: «[[#1+]]»",
        "CHECK: «[[#pow(1,2)]]»",
        "CHECK: [[#N:]] [[#«N»]]",
        "CHECK: [[#N:]]\nCHECK: [[«N»:.*]]",
        "CHECK: [[#N:]]\nCHECK: [[#%x,«N»:]]",
        "CHECK: [[#N:]] [[#%x,M:]]\nCHECK: [[#N+«M»]]",
        "CHECK-LABEL: @f(«[[A:.*]]»)",
        "CHECK-LABEL: «[[@LINE]]»",
    ] {
        assert_problems(ProblemKind::InvalidPattern, &create_test("", directives));
    }
}

#[test]
fn valid_patterns_are_accepted() {
    let directives = "CHECK: {{[]a-]|()b{1,2}[[:space:]]+}} [[A:[a-z]+]] [[[A]]] [[B:]] ]] }}\n\
        CHECK{LITERAL}: [[ {{\nCOM: CHECK: [[\nCHECK-COUNT-2: [[@LINE-1]] [[#@LINE + 1]] [[#]]\n\
        CHECK-LABEL: {{.*}} [[#%#.8x, N:]]\nCHECK: [[#%d,M:==max(N, -0x1f)-(N+1)]]\nCHECK-EMPTY:";
    assert_problems(ProblemKind::InvalidPattern, &create_test("", directives));
}

#[test]
fn invalid_directives_are_reported() {
    for (options, directives) in [
        ("", "CHECK-DAG: a\n«CHECK-NEXT:» b\nCHECK-SAME: c"),
        ("", "CHECK: a\n«CHECK-NOT-NEXT:» b\n«CHECK-COUNT-0:» c"),
        ("--check-prefix A\n; RUN: FileCheck %s -check-prefixes=A,B", "B: a\n«A-NEXT:» b"),
        ("%prefixes", "CHECK-NEXT: a\nB-NEXT: b"),
    ] {
        assert_problems(ProblemKind::InvalidDirective, &create_test(options, directives));
    }
}

#[test]
fn two_suffixes_are_a_misspelling() {
    assert_problems(ProblemKind::Misspelling, &create_test("", "CHECK: a\n«CHECK-LABEL-NOT»: b"));
}

#[test]
fn undefined_variables_are_reported_once() {
    for (options, directives) in [
        ("", "CHECK: [[«A»]] [[A:.*]] [[A]]\nCHECK: [[#«B»+1]] [[#B]]"),
        ("", "CHECK: [[A:.*]]\nCHECK: [[#«A»]]"),
        ("", "CHECK-NOT: [[A]] [[B:.*]]\nCHECK: [[A:.*]] [[«B»]]"),
        ("-DA=1 -D#%x,N=2 -D B=", "CHECK: [[A]] [[B]] [[#N]] [[«C»]]"),
        ("--enable-var-scope", "CHECK: [[A:a]] [[$B:b]]\nCHECK-LABEL: f\nCHECK: [[«A»]] [[$B]]"),
        ("--check-prefix=A\n; RUN: FileCheck %s --check-prefix=B", "A: [[X:x]]\nB: [[«X»]]"),
        ("%{defines}", "CHECK: [[A]]"),
    ] {
        assert_problems(ProblemKind::UndefinedVariable, &create_test(options, directives));
    }
}

#[test]
fn prefixes_without_directives_are_reported() {
    for text in [
        create_test("--check-prefixes=A,«B»", "A: a\nCOM: B: b"),
        create_test("--check-prefixes=A,B --allow-unused-prefixes", "A: a"),
        create_test("--implicit-check-not=a", ""),
        "; RUN: llc < %s | «FileCheck» %s\n".into(),
        "; RUN: llc < %s | FileCheck %S/other.txt\n".into(),
        "; RUN: split-file %s %t\n; RUN: «FileCheck» %t/a\n; RUN: FileCheck %t/b\n;--- a\n;--- b\n; CHECK: b\n"
            .into(),
    ] {
        assert_problems(ProblemKind::MissingChecks, &text);
    }
}

#[test]
fn only_labels_that_nothing_creates_are_stale() {
    let functions = "define void @first() {\n  ret void\n}\n";
    for (command, label) in [
        ("opt -S -passes='function(gvn)' < %s", "@«second»("),
        ("opt -S -passes=gvn %s", "define {{[^@]+}}@«firs»("),
        ("opt -S -passes=gvn %s", "@firs"),
        ("opt -S -passes=ipsccp %s", "@first.specialized.1("),
        ("opt -S -passes=coro-split %s", "@second("),
        ("llvm-link -S %s %S/other.ll", "@second("),
        ("llc < %s", "«second»:"),
        ("llc < %s", "_first:"),
        ("llc -stop-after=isel < %s", "name:"),
    ] {
        let text = format!("; RUN: {command} | FileCheck %s\n; CHECK-LABEL: {label}\n{functions}");
        assert_problems(ProblemKind::StaleLabel, &text);
    }
}

#[test]
fn directives_without_filecheck_are_reported_unless_something_may_read_them() {
    assert_problems(ProblemKind::NotRun, "; RUN: opt -S %s\n; «CHECK-LABEL»: a\n; CHECK: b\n");
    for command in ["opt -S %s | %check", "grep CHECK %s > %t", "%python %S/run.py %s"] {
        assert_problems(ProblemKind::NotRun, &format!("; RUN: {command}\n; CHECK: a\n"));
    }
}

#[test]
fn repairs_remove_their_problem() {
    for (text, expected) in [
        ("; RUN: opt -S %s\n; CHECK: a\n".into(), "opt -S %s | FileCheck %s\n"),
        ("; RUN: opt < %s | FileCheck %s\n; CHECK: a\n".into(), "opt -S <"),
        (create_test("", "CHECK: a\nCHECK_NEXT: b"), "CHECK-NEXT: b"),
        (create_test("", "CHECK: a\nChECK-NEXT: b"), "CHECK-NEXT: b"),
        (create_test("", "CHECK{LITERL}: [[a"), "CHECK{LITERAL}: [[a"),
        (create_test("", "CHECK-NEXT: a"), "CHECK: a"),
        (create_test("", "CHECK: [[R:.*]] [[RR]]"), "[[R]]"),
        (create_test("", "CHECK-LABEL: @f(i32 [[X:.*]])"), "@f(i32\n; CHECK-SAME: [[X"),
        (create_test("--check-prefixes=A,B", "B: b"), "prefixes=B\n"),
        (
            "; RUN: llc < %s | FileCheck %s\ndefine void @new() {\n; CHECK-LABEL: old:\n".into(),
            "new:",
        ),
    ] {
        let repaired = apply_repair(&text);
        assert!(repaired.contains(expected), "{repaired}");
    }
}
