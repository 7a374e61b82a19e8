use serde_json::{Value, json};

use crate::client::Client;

const MODULE: &str = "\
define i32 @\"é[x](y)\"(i32 %n) {
  %less = icmp slt i32 %n, 0
  %zeros = call i32 @llvm.ctlz.i32(i32 %n, i1 false)
  %size = call i32 @llvm.ab ; unfinished
  ret i32 %zeros
}
";

fn rich_client() -> Client {
    let mut client = Client::start(json!({ "capabilities": { "textDocument": {
        "hover": { "contentFormat": ["markdown"] },
        "completion": { "completionItem": { "snippetSupport": true } },
        "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } },
    } } }));
    client.open(MODULE);
    client
}

#[test]
fn hover_is_markdown_only_for_clients_that_show_it() {
    let mut client = rich_client();
    let hover = client.ask_at("textDocument/hover", "%n) {", json!({}));
    assert_eq!(client.text_in(&hover["range"]), "%n");
    assert!(hover["contents"]["value"].as_str().unwrap().starts_with("```llvm\ni32 %n\n```"));

    let hover = Client::with_file(MODULE).ask_at("textDocument/hover", "%n) {", json!({}));
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert!(hover["contents"]["value"].as_str().unwrap().starts_with("i32 %n\n"));

    let formats = json!({ "hover": { "contentFormat": ["plaintext", "markdown"] } });
    let mut client = Client::start(json!({ "capabilities": { "textDocument": formats } }));
    client.open(MODULE);
    assert_eq!(client.ask_at("textDocument/hover", "%n) {", json!({})), hover);
}

#[test]
fn completion_writes_the_call_and_its_declaration() {
    let first = |client: &mut Client| {
        client.ask_at("textDocument/completion", " ; unfinished", json!({}))["items"][0].clone()
    };
    let mut client = rich_client();
    let item = first(&mut client);
    assert_eq!(client.text_in(&item["textEdit"]["range"]), "@llvm.ab");
    assert_eq!(item["textEdit"]["newText"], "@llvm.abs.i32(i32 ${1:%value}, i1 ${2:false})");
    assert_eq!(item["insertTextFormat"], 2);
    assert_eq!(
        item["additionalTextEdits"][0]["newText"].as_str().unwrap().trim(),
        "declare i32 @llvm.abs.i32(i32, i1)"
    );

    let plain = first(&mut Client::with_file(MODULE));
    assert_eq!(plain["textEdit"]["newText"], "@llvm.abs.i32(i32 %value, i1 false)");
}

#[test]
fn signature_help_marks_the_parameter() {
    let help = rich_client().ask_at("textDocument/signatureHelp", "i1 false", json!({}));
    let signature = &help["signatures"][0];
    assert_eq!(signature["label"], "i32 @llvm.ctlz.i32(i32 %value, i1 %is_zero_poison)");
    assert_eq!(
        (&help["activeParameter"], &signature["parameters"][1]["label"]),
        (&json!(1), &json!([31, 49]))
    );
}

#[test]
fn inlay_hints_follow_their_switches() {
    let labels = |switches: Value| {
        let mut client =
            Client::start(json!({ "initializationOptions": { "inlayHints": switches } }));
        client.open(MODULE);
        let hints =
            client.ask("textDocument/inlayHint", json!({ "range": client.range_of(MODULE) }));
        Value::from_iter(hints.as_array().unwrap().iter().map(|hint| hint["label"].clone()))
    };
    assert_eq!(labels(json!({})), json!(["0:", "value:", "is_zero_poison:"]));
    assert_eq!(
        labels(json!({ "resultTypes": true, "parameterNames": false, "blockNumbers": false })),
        json!([": i1"])
    );
}

#[test]
fn every_completion_range_contains_the_cursor_in_a_sed_template() {
    let text = "; RUN: sed -e s/TYPE/i32/g -e s/FLAG//g -e 's/TAIL/, 1/' %s | opt -S\n\
        define TYPE @f(TYPE %a) {\n  %b = add FLAG TYPE %aTAIL\n  FLAGret TYPE %b\n}\n";
    let mut client = Client::with_file(text);
    let mut item_count = 0;
    for offset in text.find("define").unwrap()..text.len() {
        let cursor = client.position(offset);
        let list = client.ask("textDocument/completion", json!({ "position": cursor }));
        for item in list["items"].as_array().into_iter().flatten() {
            let range = &item["textEdit"]["range"];
            let positions = [&range["start"], &cursor, &range["end"]];
            let has_cursor = positions.iter().all(|it| it["line"] == cursor["line"])
                && positions.is_sorted_by_key(|it| it["character"].as_u64());
            assert!(has_cursor, "{cursor} is outside {range}");
            item_count += 1;
        }
    }
    assert!(item_count > 0);
}
