//! `passes`, `diff`, `extract`, and bitcode as input.

use serde_json::{Value, json};

use crate::pass_samples::{BITCODE_22, BITCODE_23, DUMP, MODULE};
use crate::project::Project;

#[test]
fn passes_lists_and_prints_the_changes_of_a_function() {
    let project = Project::new(&[("opt.log", DUMP)]);
    let run = project.run("passes opt.log --function area --diff");
    let expected = "\
@_ZN3geo4areaEi (geo::area(int))
     line    instructions  pass
        1               3  FirstPass (first dump)
       19          3 -> 2  DCEPass
 define i32 @_ZN3geo4areaEi(i32 %0) {
-  %old.2 = add i32 %0, 0
   %2 = load i32, ptr @counter
   ret i32 %2
 }
";
    assert_eq!((run.code, run.stdout.as_str()), (0, expected));
    assert!(
        project.run("passes opt.log --diff --color always").stdout.contains("\x1b[31m-  %old.2")
    );
}

#[test]
fn passes_prints_json_and_filters_by_pass() {
    let run = Project::new(&[]).run_with_input("passes - --format json --pass dce", DUMP);
    let expected = json!([{
        "pass": "DCEPass", "function": "_ZN3geo4areaEi", "line": 19, "demangled": "geo::area(int)",
        "kind": "changed", "instructions_before": 3, "instructions_after": 2,
    }]);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), expected);
}

#[test]
fn unsuitable_input_is_an_error() {
    let overloads =
        "define void @_Z1fi() {\n  ret void\n}\ndefine void @_Z1fl() {\n  ret void\n}\n";
    let project = Project::new(&[("opt.log", DUMP), ("a.ll", MODULE), ("overloads.ll", overloads)]);
    for (arguments, message) in [
        ("passes a.ll", "a.ll is not a pass dump"),
        ("passes opt.log --function absent", "no function 'absent'"),
        ("diff a.ll opt.log", "this is a pass dump"),
        ("diff a.ll absent.ll", "cannot read absent.ll"),
        ("diff a.ll a.ll --function absent", "no function 'absent'"),
        ("extract a.ll", "choose one with --function"),
        ("extract overloads.ll --function f", "'f' is ambiguous"),
    ] {
        let run = project.run(arguments);
        assert!(run.code == 2 && run.stderr.contains(message), "{arguments}: {run:?}");
    }
    assert!(project.run("extract overloads.ll --function f(long)").stdout.contains("@_Z1fl"));
}

#[test]
fn diff_exits_with_1_only_if_the_modules_differ() {
    let renamed = MODULE.replace("%sum", "%total").replace("!0", "!7");
    let changed = renamed.replace("add i32", "sub i32");
    let project =
        Project::new(&[("a.ll", MODULE), ("renamed.ll", &renamed), ("changed.ll", &changed)]);
    for arguments in ["diff a.ll renamed.ll", "diff a.ll changed.ll --function twice"] {
        let run = project.run(arguments);
        assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (0, "", ""));
    }
    let run = project.run("diff a.ll changed.ll");
    assert_eq!(run.code, 1);
    assert!(run.stdout.starts_with("--- a.ll\n+++ changed.ll\n@@ @add changed @@\n"), "{run:?}");
    assert!(
        run.stdout.contains("\n-  %total = add i32 %a, %b\n+  %total = sub i32 %a, %b\n"),
        "{run:?}"
    );
}

#[test]
fn extract_and_cfg_take_demangled_names() {
    let project = Project::new(&[("a.ll", MODULE), ("opt.log", DUMP)]);
    let extracted = project.run("extract a.ll --function twice(int)").stdout;
    assert!(extracted.contains("\ndeclare i32 @add(i32, i32)\n"), "{extracted}");
    assert_eq!(project.run_with_input("check -", &extracted).code, 0);
    assert!(
        project.run("extract a.ll --function twice --recursive").stdout.contains("define i32 @add")
    );
    assert_eq!(
        project.run("cfg opt.log --function geo::area").stdout.matches("digraph").count(),
        3
    );
}

#[test]
fn bitcode_without_a_suitable_tool_names_the_version() {
    let project = Project::new(&[("bin/empty", "")]);
    let wrapper = [&b"\xde\xc0\x17\x0b\0\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0"[..], BITCODE_22].concat();
    for (bitcode, version) in [(BITCODE_22, 22), (BITCODE_23, 23), (&wrapper, 22)] {
        project.write("a.bc", bitcode);
        let run = project.run("check a.bc --llvm-bin bin");
        assert!(
            run.code == 2 && run.stderr.contains(&format!("needs llvm-dis {version} or newer")),
            "{run:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn named_bitcode_is_disassembled_and_never_rewritten() {
    use crate::pass_samples::write_tool;
    let project = Project::new(&[("a.ll", MODULE)]);
    project.write("a.bc", BITCODE_22);
    write_tool(&project, "llvm-dis", "echo 'llvm-dis: error: Unknown attribute kind' >&2; exit 1");
    assert!(project.run("check a.bc --llvm-bin bin").stderr.contains("Unknown attribute kind"));
    write_tool(&project, "llvm-dis-22", "true");
    assert!(project.run("check a.bc --llvm-bin bin").stderr.contains("contains no module"));
    write_tool(&project, "llvm-dis-22", "cat a.ll");
    for arguments in
        ["check a.bc", "diff a.bc a.ll", "cfg a.bc --function add", "extract a.bc --function add"]
    {
        let run = project.run(&format!("{arguments} --llvm-bin bin"));
        assert_eq!(run.code, 0, "{arguments}: {run:?}");
    }
    for command in ["fix", "fmt"] {
        assert_ne!(project.run(&format!("{command} a.bc --llvm-bin bin")).code, 0);
    }
    assert_eq!(project.read("a.bc"), BITCODE_22);
}
