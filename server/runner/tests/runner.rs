//! Runs tests with shell scripts in place of LLVM's tools. They print what LLVM 22's tools print.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;

use llvet_runner::{Options, Report, Status, Test, run_test, update_checks};
use llvet_toolchain::{Limits, Toolchain};
use tempfile::TempDir;

/// Its name must never be parsed by a shell.
const TEST_PATH: &str = "it's a \"$(touch injected)\" `dir`/a b.ll";

const CHECKS: &str = "; CHECK: define\n; CHECK-NEXT:   [[R:%.*]] = shl\n";
const FILECHECK_OUTPUT: &str = "/a b.ll:3:15: error: CHECK-NEXT: expected string not found in input
; CHECK-NEXT: [[R:%.*]] = shl
              ^
<stdin>:1:7: note: scanning from here
define i32 @f() {
      ^
<stdin>:2:2: note: possible intended match here
 %r = mul
 ^

Input file: <stdin>
Input was:
<<<<<<
          1: define i32 @f() { 
next:3'0           X~~~~~~~~~~~ error: no match found
          2:  %r = mul 
>>>>>>";

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write_script(
            "bin/llc",
            "echo 'Default target: x86_64-pc-linux-gnu\nRegistered Targets:\n  x86 - X86'",
        );
        project
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn write_script(&self, name: &str, script: &str) {
        let path = self.write(name, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn write_failing_tool(&self, name: &str, output: &str) {
        self.write_script(&format!("bin/{name}"), &format!("cat <<'END'\n{output}\nEND\nexit 1"));
    }

    fn create_options(&self) -> Options {
        let toolchain = Toolchain::new(Some(self.0.path().join("bin")));
        Options { toolchain, limits: Limits::default(), line_number: None, scripts_directory: None }
    }

    fn create_test(&self, text: &str) -> Test {
        Test { path: self.write(TEST_PATH, text), text: text.into(), is_saved: true }
    }

    fn run(&self, text: &str) -> Report {
        run_test(&self.create_test(text), &self.create_options())
    }

    /// The text and the message of each failure.
    fn list_failures<'a>(&self, text: &'a str) -> Vec<(&'a str, String)> {
        self.run(text).failures.into_iter().map(|it| (&text[it.range], it.message)).collect()
    }
}

#[test]
fn commands_run_as_in_lit_and_paths_stay_data() {
    let project = Project::new();
    project.write_script("bin/opt-22", "cat");
    for commands in [
        "opt < %s > %t.1 && cmp \"%s\" '%t.1' && ls %t.* %S/%basename_t",
        "echo a(b) #c $UNDEFINED 100%% | grep -F 'a(b) #c $UNDEFINED 100%%'",
        "for x in 1 2; do echo $x; done | test \"$(wc -l)\" -eq 2 && cat %s",
        "cd %T\n; RUN: touch marker\n; RUN: ls %T/marker",
        "%if system-windows || other %{ false %} %else %{ true %}",
        "test -e %t || (touch %t && false)\n; ALLOW_RETRIES: 1",
    ] {
        let report = project.run(&format!("; RUN: {commands}\n"));
        assert_eq!(report.status, Status::Passed, "{report:?}");
    }
    assert!(!project.0.path().join(TEST_PATH).with_file_name("injected").exists());
}

#[test]
fn conditions_are_honoured_or_reported() {
    let project = Project::new();
    for (lines, expected) in [
        ("false | true", Status::Failed),
        ("false\n; XFAIL: *", Status::ExpectedFailure),
        ("true\n; XFAIL: target={{x86.*}}", Status::UnexpectedPass),
        ("true\n; REQUIRES: x86-registered-target", Status::Passed),
        ("false\n; REQUIRES: arm-registered-target && other", Status::Unsupported),
        ("false\n; UNSUPPORTED: !asserts", Status::Unsupported),
        ("true\n; REQUIRES: other", Status::CouldNotRun),
        ("%clang_cc1 %s", Status::CouldNotRun),
        ("llc %s %prefixes", Status::CouldNotRun),
        ("true \\", Status::CouldNotRun),
    ] {
        assert_eq!(project.run(&format!("; RUN: {lines}\n")).status, expected, "{lines}");
    }
}

#[test]
fn a_missing_tool_is_named_with_the_setting() {
    let failures = Project::new().list_failures("; RUN: opt %s\n");
    assert_eq!(failures[0].0, "opt");
    assert!(failures[0].1.contains("'opt'") && failures[0].1.contains("llvet.toolchain.path"));
}

#[test]
fn a_failed_check_is_located_with_the_actual_output() {
    let project = Project::new();
    project.write_failing_tool("FileCheck", FILECHECK_OUTPUT);
    let text = format!("; RUN: FileCheck %s\n{CHECKS}");
    let [failure] = &project.run(&text).failures[..] else { panic!("expected one failure") };
    assert_eq!(&text[failure.range.clone()], "CHECK-NEXT:   [[R:%.*]] = shl");
    assert!(
        failure.message.ends_with("expected: [[R:%.*]] = shl\nclosest:  %r = mul  (output line 2)")
    );
    let output = failure.actual_output.as_ref().unwrap();
    assert_eq!((&*output.text, output.line_number), ("define i32 @f() {\n %r = mul\n", 2));
}

#[test]
fn errors_of_tools_are_located() {
    let project = Project::new();
    let text = "; RUN: true\n; RUN: opt %t/a.ll\n; RUN: split-file %s %t\n;--- a.ll\n\n  %a = add i8 %a, 1\n";
    project.write_script("bin/split-file", "true");
    let crash = "opt: Assertion `x' failed.\nPLEASE submit a bug report\nStack dump:\n0.\tProgram arguments: opt\n\
        1.\tRunning pass \"gvn\"\n #0 0x01 llvm::sys::PrintStackTrace()\n #1 0x02 abort\n #2 0x03 llvm::GVN::run()";
    for (output, expected_text, expected_message) in [
        (
            "opt: unknown pass name 'x'\nFileCheck error: '<stdin>' is empty.",
            "RUN: opt %t/a.ll",
            "opt: unknown pass name 'x'",
        ),
        ("opt: a.ll:2:3: error: bad\n  %a = add i8 %a, 1\n  ^", "%a = add i8 %a, 1", "bad"),
        (
            "opt: b.ll:2:3: error: bad\nother\n^",
            "RUN: opt %t/a.ll",
            "opt: b.ll:2:3: error: bad\nother\n^",
        ),
        (
            "Bad!\n  %a = add i8 %a, 1\ninput module is broken!",
            "%a = add i8 %a, 1",
            "Bad!\n  %a = add i8 %a, 1\ninput module is broken!",
        ),
        (
            crash,
            "RUN: opt %t/a.ll",
            "the tool crashed: opt: Assertion `x' failed.\nRunning pass \"gvn\"\n#2 0x03 llvm::GVN::run()",
        ),
    ] {
        project.write_failing_tool("opt", output);
        assert_eq!(project.list_failures(text), [(expected_text, expected_message.into())]);
    }
}

#[test]
fn a_timeout_fails_the_running_line() {
    let (project, text) = (Project::new(), "; RUN: sleep 600\n; XFAIL: *\n");
    let limits = Limits { timeout: Duration::from_millis(50), ..Limits::default() };
    let report =
        run_test(&project.create_test(text), &Options { limits, ..project.create_options() });
    assert_eq!(
        (report.status, &*report.failures[0].message),
        (Status::Failed, "the test exceeded the timeout of 50ms")
    );
}

#[test]
fn one_line_runs_after_those_that_it_needs() {
    let project = Project::new();
    let test = project.create_test("; RUN: false\n; RUN: touch %t\n; RUN: ls %t\n; RUN: false\n");
    let report = run_test(&test, &Options { line_number: Some(3), ..project.create_options() });
    assert_eq!(report.status, Status::Passed, "{report:?}");
}

#[test]
fn unsaved_text_runs_standalone_and_is_rejected_in_a_suite() {
    let project = Project::new();
    let text = b"; RUN: grep unsaved %s\n".to_vec();
    let test = Test { text, is_saved: false, ..project.create_test("; RUN: false\n") };
    assert_eq!(run_test(&test, &project.create_options()).status, Status::Passed);
    project.write("lit.cfg", "");
    let report = run_test(&test, &project.create_options());
    assert!(report.status == Status::CouldNotRun && report.failures[0].message.contains("save it"));
}

#[test]
fn a_suite_is_run_by_the_lit_of_its_build() {
    let project = Project::new();
    let text = format!("; RUN: %custom %s | FileCheck %s\n{CHECKS}");
    project.write("lit.cfg.py", "");
    project.write("lit.site.cfg.py.in", "");
    assert!(project.run(&text).notes[0].starts_with("no build configures the suite"));

    let (stars, log) = ("*".repeat(20), FILECHECK_OUTPUT.replace('\n', "\n# | "));
    project.write_failing_tool("llvm-lit", &format!(
        "-- Testing: 1 tests --\nFAIL: suite :: {TEST_PATH} (1 of 1)\n{stars} TEST FAILED {stars}\n\
         # RUN: at line 1\ncustom\n# executed command: FileCheck\n# | {log}\n{stars}"
    ));
    assert_eq!(project.list_failures(&text)[0].0, "CHECK-NEXT:   [[R:%.*]] = shl");

    project.write_failing_tool("llvm-lit", "fatal: unable to parse config file");
    let report = project.run(&text);
    assert!(
        report.status == Status::CouldNotRun && report.failures[0].message.ends_with("config file")
    );
}

#[test]
fn the_script_in_the_note_updates_a_copy() {
    let project = Project::new();
    let note = "; NOTE: Assertions have been autogenerated by ../update_test_checks.py UTC_ARGS: --version 5";
    let test = project.create_test(&format!("{note}\r\n; RUN: cat %S/../data/checks\r\n"));
    let get_error = |test| update_checks(test, &project.create_options()).unwrap_err().to_string();
    assert!(get_error(&test).contains("--llvm-utils"));

    project.write("data/checks", "; CHECK: new\n");
    project.write_script(
        "llvm/utils/update_test_checks.py",
        "cat ../data/checks >> \"$1\"; echo 'WARNING: w' >&2",
    );
    let update = update_checks(&test, &project.create_options()).unwrap();
    assert_eq!(update.text, [&test.text[..], b"; CHECK: new\r\n"].concat());
    assert_eq!(update.warnings, ["WARNING: w"]);
    assert_eq!(fs::read(&test.path).unwrap(), test.text);

    let other = project.create_test(&note.replace("update_test_checks", "other"));
    assert!(get_error(&other).contains("names no script"));
}
