use serde_json::{Value, json};

use crate::project::Project;
use crate::samples::UNDEFINED;

#[test]
fn human_shows_the_line_and_is_coloured_only_on_request() {
    let project = Project::new(&[("a.ll", UNDEFINED)]);
    let plain = project.run("check a.ll").stdout;
    assert!(plain.contains(" --> a.ll:2:11\n"), "{plain}");
    assert!(plain.contains("2 |   ret i32 %nope\n  |           ^^^^^\n"), "{plain}");
    assert!(project.run("check --color always a.ll").stdout.contains('\x1b'));
}

#[test]
fn human_truncates_a_huge_line_and_keeps_its_column() {
    let gap = " ".repeat(1_000_000);
    let text = format!("define i32 @f() {{{gap}ret i32 %nope{gap}}}");
    let output = Project::new(&[("a.ll", &text)]).run("check a.ll").stdout;
    assert!(output.len() < 2_000 && output.contains("a.ll:1:1000026"), "{output}");
}

#[test]
fn json_and_sarif_give_the_same_position() {
    let project = Project::new(&[("a b.ll", UNDEFINED)]);
    let parse = |format| -> Value {
        serde_json::from_str(&project.run(&format!("check --format {format}")).stdout).unwrap()
    };
    let diagnostic = &parse("json")[0];
    let fields =
        ["path", "severity", "line", "column", "endLine", "endColumn"].map(|key| &diagnostic[key]);
    assert_eq!(json!(fields), json!(["a b.ll", "error", 2, 11, 2, 16]));

    let run = &parse("sarif")["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], diagnostic["rule"]);
    let region = json!({ "startLine": 2, "startColumn": 11, "endLine": 2, "endColumn": 16 });
    let location = json!({ "artifactLocation": { "uri": "a%20b.ll" }, "region": region });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], location);
}

#[cfg(unix)]
#[test]
fn names_and_text_cannot_inject_terminal_or_workflow_commands() {
    let text = "define i32 @f() {\n  ret i32 %\"\x1b[2J\\0A::error::x\" ; \x1b[0m\u{9b}\u{202e}\n}";
    let project = Project::new(&[("a,b%\n::error::\x1b\u{9b}.ll", text)]);
    for format in ["human", "concise", "github", "json", "sarif"] {
        let run = project.run(&format!("check --format {format}"));
        assert!(run.code == 1 && !run.stdout.contains(['\x1b', '\u{9b}', '\u{202e}']), "{run:?}");
        assert!(!run.stdout.contains("\n::error::"), "{run:?}");
    }
    let annotation = project.run("check --format github").stdout;
    let start = r"::error file=a%2Cb%25\n%3A%3Aerror%3A%3A\u{1b}\u{9b}.ll,line=2,endLine=2,col=11,";
    assert!(annotation.starts_with(start) && annotation.lines().count() == 1, "{annotation}");
}

#[test]
fn the_title_of_a_fix_is_not_a_workflow_command() {
    let text = "define i8 @f(i8 %\"##[error]name\") {\n  ret i8 %\"##[error]nam\"\n}";
    let run = Project::new(&[("a.ll", text)]).run("fix --unsafe --format github");
    assert_eq!(run.stderr, "fixed a.ll: Change to '%\"##\\[error]name\"'\n");
}
