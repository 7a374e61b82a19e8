use serde_json::json;

use crate::client::Client;
use crate::project::Project;

const DIVISION: &str = "define i32 @f(i32 %x) {\n  %r = udiv i32 %x, 0\n  ret i32 %r\n}\n";
const UNUSED: &str = "define void @f() {\n  %x = add i8 1, 1\n  ret void\ndead:\n  ret void\n}\n";

#[test]
fn undefined_behavior_is_a_hint_in_a_lit_test() {
    let mut client = Client::with_file(DIVISION);
    assert_eq!(client.diagnostics()[0]["severity"], 2);
    client.replace("define", "; RUN: opt %s\ndefine");
    let [hint] = &client.diagnostics()[..] else { panic!("expected one diagnostic") };
    assert_eq!((&hint["code"], &hint["severity"]), (&json!("invalid-division"), &json!(4)));
}

#[test]
fn a_configured_severity_applies_in_a_lit_test() {
    let test = format!("; RUN: opt %s\n{DIVISION}");
    let config = "[rules]\ninvalid-division = \"error\"\n";
    let project = Project::new(&[("a.ll", &test), ("llvet.toml", config)]);
    assert_eq!(project.run("check a.ll").code, 1);
}

#[test]
fn unused_code_is_faded_only_in_an_editor_that_can() {
    let diagnostics = json!({ "tagSupport": { "valueSet": [1, 2] } });
    let capabilities = json!({ "textDocument": { "publishDiagnostics": diagnostics } });
    let mut client = Client::start(json!({ "capabilities": capabilities }));
    client.open(UNUSED);
    let faded = client.diagnostics();
    assert!(faded.iter().all(|it| it["tags"] == json!([1]) && it["severity"] == 4), "{faded:?}");
    let ranges = Vec::from_iter(faded.iter().map(|it| client.text_in(&it["range"])));
    assert_eq!(ranges, ["%x = add i8 1, 1", "dead:\n  ret void"]);

    assert!(Client::with_file(UNUSED).diagnostics().is_empty());
    let suppressed = format!("; llvet: ignore-file[unused-value]\n{UNUSED}");
    let run = Project::new(&[("a.ll", &suppressed)]).run("check --format json a.ll");
    assert_eq!(run.stdout.trim(), "[]");
}

#[test]
fn hover_shows_what_is_known_of_a_value() {
    let mut client = Client::with_file(
        "define void @f(i8 %x) {\n  %buf = alloca [10 x i8], align 4\n  \
         %field = getelementptr i16, ptr %buf, i64 3\n  store i8 -2, ptr %field\n  \
         %loaded = load i8, ptr %field\n  %shifted = shl i8 %x, 8\n  %sum = add i8 %shifted, 1\n  \
         %lanes = insertelement <3 x i8> <i8 1, i8 poison, i8 3>, i8 %x, i8 2\n  ret void\n}\n",
    );
    for (name, facts) in [
        ("%field", &["Base: %buf", "Offset: 6", "Object size: 10 bytes", "Alignment: 2"][..]),
        ("%loaded", &["Value: -2"]),
        ("%sum", &["Value: poison", "the shift amount 8", "Source: %shifted = shl i8 %x, 8"]),
        ("%lanes", &["Value: <1, poison, ?>"]),
    ] {
        let hover = client.ask_at("textDocument/hover", name, json!({})).to_string();
        assert!(facts.iter().all(|fact| hover.contains(fact)), "{hover}");
    }
}
