use serde_json::{Value, json};

use crate::project::Project;
use crate::samples::{LINK_CONFIG, LINK_LIBRARY, LINK_MAIN};

fn create_project() -> Project {
    Project::new(&[("main.ll", LINK_MAIN), ("runtime/lib.ll", LINK_LIBRARY)])
}

/// The location and the rule of each diagnostic.
fn list_diagnostics(project: &Project, arguments: &str) -> Vec<String> {
    let run = project.run(&format!("{arguments} --format concise"));
    run.stdout.lines().map(|line| line.split_inclusive(']').next().unwrap().to_owned()).collect()
}

const EXPECTED: [&str; 3] = [
    "main.ll:1:9: warning[link-declaration]",
    "main.ll:3:26: warning[link-declaration]",
    "main.ll:9:13: error[link-duplicate]",
];

#[test]
fn files_are_linked_only_on_request() {
    let project = create_project();
    assert_eq!(project.run("check .").code, 0);
    assert_eq!(project.run("check --link .").code, 1);
    assert_eq!(list_diagnostics(&project, "check --link runtime main.ll"), EXPECTED);
    assert_eq!(project.run("check --link main.ll ./main.ll").code, 0);
    project.write("llvet.toml", LINK_CONFIG);
    project.write("unrelated/main.ll", LINK_MAIN);
    assert_eq!(list_diagnostics(&project, "check ."), EXPECTED);
}

#[test]
fn a_conflict_with_a_file_that_is_not_an_input_is_reported_in_the_input() {
    let project = create_project();
    project.write("llvet.toml", LINK_CONFIG);
    assert_eq!(list_diagnostics(&project, "check main.ll"), EXPECTED);
    let in_library = list_diagnostics(&project, "check runtime/lib.ll");
    assert!(in_library.len() == 3 && in_library.iter().all(|it| it.starts_with("runtime/lib.ll:")));
}

#[test]
fn every_format_links_the_other_file() {
    let project = create_project();
    let run = |format| project.run(&format!("check --link runtime main.ll --format {format}"));
    for format in ["human", "concise", "github"] {
        assert!(run(format).stdout.contains("runtime/lib.ll:5:13"), "{format}");
    }
    assert!(run("human").stdout.contains("define fastcc i64 @helper"));
    assert!(run("human").stderr.contains("2 with a fix: see `llvet fix --unsafe --diff --link`"));
    let diagnostics: Value = serde_json::from_str(&run("json").stdout).unwrap();
    let related = json!([{
        "path": "runtime/lib.ll", "message": "defined here",
        "line": 5, "column": 13, "endLine": 5, "endColumn": 17,
    }]);
    assert_eq!(diagnostics[2]["related"], related);
    assert_eq!([0, 1, 2].map(|index| diagnostics[index]["fixable"] == true), [true, true, false]);
    let log: Value = serde_json::from_str(&run("sarif").stdout).unwrap();
    let location = &log["runs"][0]["results"][2]["relatedLocations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "runtime/lib.ll");
}

#[test]
fn an_unsafe_fix_repairs_the_declarations() {
    let project = create_project();
    assert_eq!(list_diagnostics(&project, "fix --link runtime main.ll"), EXPECTED);
    let remaining = list_diagnostics(&project, "fix --unsafe --link runtime main.ll");
    assert!(matches!(&remaining[..], [only] if only.ends_with("error[link-duplicate]")));
    assert_eq!(list_diagnostics(&project, "check --link runtime main.ll"), remaining);
    let text = String::from_utf8(project.read("main.ll")).unwrap();
    assert!(text.starts_with("declare fastcc i64 @helper(ptr, i64)\n"), "{text}");
    assert_eq!(project.read("runtime/lib.ll"), LINK_LIBRARY.as_bytes());
}

#[test]
fn suppressions_and_severities_apply() {
    let project = create_project();
    project
        .write("runtime/lib.ll", format!("; llvet: ignore-file[link-duplicate]\n{LINK_LIBRARY}"));
    assert_eq!(list_diagnostics(&project, "check ."), [""; 0]);
    project.write("llvet.toml", format!("rules.link-declaration = \"off\"\n{LINK_CONFIG}"));
    assert_eq!(list_diagnostics(&project, "check ."), [""; 0]);
}

#[test]
fn mistakes_in_a_link_table_are_named() {
    let project = create_project();
    project.write("llvet.toml", "[[link]]\nfiles = [\"*.ll\", \"lib.ll\"]\n");
    let run = project.run("check .");
    assert!(
        run.code == 0 && run.stderr.contains("'lib.ll' under [[link]] matches no file"),
        "{run:?}"
    );
    for text in ["[[link]]\nfile = []\n", "[[link]]\nfiles = [\"[a.ll\"]\n"] {
        project.write("llvet.toml", text);
        let run = project.run("check .");
        assert!(run.code == 2 && run.stderr.contains("llvet.toml:2:"), "{run:?}");
    }
}
