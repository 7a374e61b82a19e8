use serde_json::{Value, json};

use crate::client::Client;

const VARIABLES: &str = "; RUN: opt -S %s | FileCheck %s -DTY=i32 --check-prefixes=CHECK,WIDE
; CHECK: [[R:%.*]] = add [[TY]] [[#N:]]
; WIDE: use [[R]], [[S:%.*]]
; CHECK: [[R:%r]] = sub
; CHECK: ret [[R]] [[S]]
";

fn list_lines(locations: &Value) -> Vec<u64> {
    let locations = locations.as_array().unwrap().iter();
    locations.map(|location| location["range"]["start"]["line"].as_u64().unwrap()).collect()
}

fn rename(client: &mut Client, needle: &str, name: &str) {
    let edit = client.ask_at("textDocument/rename", needle, json!({ "newName": name }));
    client.apply(&edit);
}

#[test]
fn a_variable_resolves_to_the_definition_that_reaches_it() {
    let in_preamble = format!("; RUN: split-file %s %t\n{VARIABLES};--- a.ll\n");
    for (text, first_line) in [(VARIABLES, 0), (&in_preamble, 1)] {
        let mut client = Client::with_file(text);
        let mut find_definition =
            |needle| list_lines(&client.ask_at("textDocument/definition", needle, json!({})));
        assert_eq!(
            [find_definition("R]] [[S"), find_definition("TY]]")],
            [[first_line + 3], [first_line]]
        );
        let context = json!({ "context": { "includeDeclaration": true } });
        let references = client.ask_at("textDocument/references", "R]],", context);
        assert_eq!(list_lines(&references), [first_line + 1, first_line + 2]);
        let hover = client.ask_at("textDocument/hover", "S]]", json!({})).to_string();
        assert!(hover.contains("[[S:%.*]]"), "{hover}");
    }
}

#[test]
fn renaming_a_variable_never_captures_another() {
    let mut client = Client::with_file(VARIABLES);
    rename(&mut client, "R]],", "SUM");
    rename(&mut client, "TY]]", "TYPE");
    assert_eq!(client.text, VARIABLES.replacen("[[R", "[[SUM", 2).replace("TY", "TYPE"));
    for name in ["S", "N", "a b"] {
        let position = client.range_of("R:%r")["start"].clone();
        client.error(
            "textDocument/rename",
            json!({ "textDocument": { "uri": client.uri }, "position": position, "newName": name }),
        );
    }
}

#[test]
fn directives_and_variables_are_completed() {
    for (typed, expected) in [
        ("; WIDE-N", json!(["WIDE-NEXT: ", "WIDE-NOT: "])),
        ("; CHECK: [[", json!(["R]]", "S]]", "TY]]"])),
        ("; CHECK: [[#1+", json!(["N"])),
        ("; This", json!([])),
    ] {
        let mut client = Client::with_file(&format!("{VARIABLES}{typed}"));
        let position = client.position(client.text.len());
        let list = client.ask("textDocument/completion", json!({ "position": position }));
        let items = list["items"].as_array().unwrap().iter();
        assert_eq!(Value::from_iter(items.map(|it| it["textEdit"]["newText"].clone())), expected);
    }
}

#[test]
fn renaming_a_symbol_updates_its_checks_or_warns() {
    let text = "; RUN: opt -S %s | FileCheck %s
; CHECK-LABEL: @f(
; CHECK: add i8 %x, %xy
define i8 @f(i8 %x) {
  ret i8 %x
}
define i8 @f2(i8 %x) {
; CHECK-LABEL: @f2(
; CHECK: call i8 @f(i8 %x)
; CHECK: @f2.cold
  ret i8 %x
}
";
    let mut client = Client::with_file(text);
    rename(&mut client, "%x) {", "value");
    rename(&mut client, "@f(i8 %value", "g");
    let expected = text
        .replacen("%x,", "%value,", 1)
        .replacen("%x)", "%value)", 1)
        .replacen("%x\n", "%value\n", 1);
    assert_eq!(client.text, expected.replace("@f(", "@g("));
    assert!(client.unread.iter().all(|message| message["method"] != "window/showMessage"));

    rename(&mut client, "@f2(i8", "h");
    let message = client.receive("window/showMessage")["params"]["message"].to_string();
    assert!(client.text.contains("CHECK-LABEL: @h(") && message.contains("line 10"), "{message}");
}
