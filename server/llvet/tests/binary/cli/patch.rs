//! The output of `--diff`, applied by the real `patch`.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::project::Project;
use crate::samples::{UNTIDY, VALID};

/// Runs `fmt --diff` on `paths` in the directory `work`, pipes it to `patch_command`, and returns
/// the standard error of both.
fn apply_diff(project: &Project, paths: &[&str], patch_command: &str) -> String {
    let script = format!("\"$0\" fmt --diff \"$@\" | {patch_command} --force");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_llvet")]).args(paths);
    let output = shell.current_dir(project.path("work")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn absolute_paths_parent_components_and_links_apply() {
    let names = ["work/a.ll", "work/b.ll", "work/real/c.ll", "work/real/d.ll"];
    let project = Project::new(&names.map(|name| (name, UNTIDY)));
    symlink("real/c.ll", project.path("work/link.ll")).unwrap();
    symlink(project.path("work/real"), project.path("work/linked")).unwrap();
    let absolute = project.path("work/a.ll");
    let paths = [absolute.to_str().unwrap(), "../work/b.ll", "link.ll", "real/c.ll", "linked/d.ll"];
    assert_eq!(apply_diff(&project, &paths, "patch -p0"), "Would reformat 5 of 5 files.\n");
    names.iter().for_each(|name| assert_eq!(project.read(name), VALID.as_bytes(), "{name}"));
    assert!(project.path("work/link.ll").is_symlink());
}

#[test]
fn a_file_outside_the_current_directory_applies_with_the_printed_command() {
    let names = ["work/a.ll", "outside.ll"];
    let project = Project::new(&names.map(|name| (name, UNTIDY)));
    symlink("../outside.ll", project.path("work/link.ll")).unwrap();
    assert!(apply_diff(&project, &["."], "patch -d / -p0").contains("'patch -d / -p0'"));
    names.iter().for_each(|name| assert_eq!(project.read(name), VALID.as_bytes(), "{name}"));
}

#[test]
fn names_with_special_characters_apply() {
    let names = ["a b", " c", "\"d", "e\tf", "g\nh", "i\x1b", "j\\k", "é"];
    let names = names.map(|name| format!("work/{name}.ll"));
    let project = Project::new(&names.each_ref().map(|name| (&**name, UNTIDY)));
    apply_diff(&project, &["."], "patch -p0");
    names.iter().for_each(|name| assert_eq!(project.read(name), VALID.as_bytes(), "{name:?}"));
}
