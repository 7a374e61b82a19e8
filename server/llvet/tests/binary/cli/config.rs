use serde_json::Value;

use crate::project::Project;
use crate::samples::UNDEFINED;

#[test]
fn each_file_follows_its_nearest_settings() {
    let project =
        Project::new(&["a.ll", "soft/deep/b.ll", "soft/off/c.ll"].map(|it| (it, UNDEFINED)));
    let list_diagnostics =
        || serde_json::from_str::<Vec<Value>>(&project.run("check --format json").stdout).unwrap();
    let rule = &list_diagnostics()[0]["rule"];
    project.write("soft/llvet.toml", format!("[rules]\n{rule} = 'warning'"));
    project.write("soft/off/llvet.toml", format!("[rules]\n{rule} = 'off'"));
    assert_eq!(
        Vec::from_iter(list_diagnostics().iter().map(|it| &it["severity"])),
        ["error", "warning"]
    );
    assert_eq!(project.run("check soft").code, 0);
    assert_eq!(project.run("check soft/../a.ll").code, 1);
}

#[test]
fn an_invalid_key_or_value_is_named_with_its_line() {
    let project = Project::new(&[("a.ll", ""), ("b/c.ll", "")]);
    for (text, expected) in [
        ("\nlvm = 19", ":2:1: unknown field `lvm`, expected one of `llvm`, `rules`"),
        ("llvm = 14", ":1:8: unknown LLVM version '14', expected one of 15, 16"),
        ("llvm = '19'", ":1:8: unknown LLVM version '\"19\"', expected one of 15, 16"),
        ("[rules]\n\nsyntx = 'off'", ":3:1: unknown rule `syntx`, the closest is `syntax`"),
        ("[rules]\nsyntax = 'no'", ":2:10: unknown level \"no\", expected \"error\", "),
        ("[rules]\nsyntax = false", ":2:10: unknown level false, expected \"error\", "),
        ("[rules", ":1:7: "),
    ] {
        project.write("llvet.toml", text);
        let run = project.run("check");
        assert_eq!((run.code, run.stderr.lines().count()), (2, 1), "{run:?}");
        assert!(run.stderr.contains(&format!("llvet.toml{expected}")), "{run:?}");
    }
}

#[test]
fn a_comment_in_the_settings_need_not_be_utf_8() {
    let project = Project::new(&[("a.ll", "")]);
    project.write("llvet.toml", b"# caf\xe9\r\nllvm = 19\r\n");
    assert_eq!(project.run("check").code, 0);
}

#[test]
fn an_unknown_version_lists_the_supported_ones() {
    let run = Project::new(&[]).run("check --llvm 14");
    assert!(run.code == 2 && run.stderr.contains("15, 16, 17, 18, 19, 20, 21, 22"), "{run:?}");
}
