use serde_json::{Value, json};

use crate::client::Client;
use crate::samples::{UNDEFINED, VALID};

const PUBLISH: &str = "textDocument/publishDiagnostics";

fn range(start: (u64, u64), end: (u64, u64)) -> Value {
    let [start, end] =
        [start, end].map(|(line, column)| json!({ "line": line, "character": column }));
    json!({ "start": start, "end": end })
}

#[test]
fn an_error_follows_edits_and_is_cleared_on_close() {
    let mut client = Client::with_file(VALID);
    assert!(client.diagnostics().is_empty());
    client.replace("ret i32 %x", "ret i32 %nope");
    let [error] = &client.diagnostics()[..] else { panic!("expected one error") };
    assert_eq!((client.text_in(&error["range"]), &error["severity"]), ("%nope", &json!(1)));
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri } }));
    assert_eq!(client.receive(PUBLISH)["params"]["diagnostics"], json!([]));
}

#[test]
fn columns_are_in_the_negotiated_encoding() {
    let text = "define i32 @\"😀\"() { ret i32 %nope }";
    for (proposed, agreed, column) in
        [(json!(["utf-16", "utf-8"]), "utf-8", 31), (json!([]), "utf-16", 29)]
    {
        let capabilities = json!({ "general": { "positionEncodings": proposed } });
        let mut client = Client::start(json!({ "capabilities": capabilities }));
        assert_eq!(client.server["capabilities"]["positionEncoding"], agreed);
        client.open(text);
        assert_eq!(client.diagnostics()[0]["range"], range((0, column), (0, column + 5)));
        client.change(json!([{ "range": range((0, column), (0, column + 5)), "text": "0" }]));
        assert!(client.diagnostics().is_empty());
    }
}

#[test]
fn lone_surrogates_and_invalid_bytes_keep_their_columns() {
    let mut client = Client::start(json!({}));
    let file = json!({ "uri": client.uri, "languageId": "llvm", "version": 0, "text": "TEXT" });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": file } });
    let message = message.to_string();
    let (before, after) = message.split_once("TEXT").unwrap();
    let text = b"define i32 @\\\"\\ud83d\\ud83d\\ude00\xff\\\"() { ret i32 %nope }";
    client.send_body(&[before.as_bytes(), text, after.as_bytes()].concat());
    assert_eq!(client.diagnostics()[0]["range"], range((0, 31), (0, 36)));
}

#[test]
fn positions_past_the_end_are_clamped() {
    let mut client = Client::with_file(VALID);
    client.change(json!([
        { "range": range((1, 10), (1, u64::MAX)), "text": "%nope" },
        { "range": range((99, 0), (98, 5)), "text": "; end" },
    ]));
    let diagnostics = client.diagnostics();
    assert_eq!((diagnostics.len(), &diagnostics[0]["range"]), (1, &range((1, 10), (1, 15))));
}

#[test]
fn a_burst_of_edits_is_published_in_order_and_matches_reopening() {
    let mut client = Client::with_file("");
    let typed = format!("; é😀\n{UNDEFINED}");
    for (offset, character) in typed.char_indices() {
        let end = client.position(offset);
        client.apply(&json!([{ "range": { "start": end, "end": end }, "newText": character }]));
    }
    let diagnostics = client.diagnostics();
    assert!(client.unread.iter().map(|message| message["params"]["version"].as_i64()).is_sorted());
    assert_eq!(diagnostics, Client::with_file(&typed).diagnostics());

    client.change(json!([{ "text": typed.replace("😀", "😁\n") }]));
    assert_eq!(client.diagnostics()[0]["range"]["start"]["line"], 3);
}

#[test]
fn an_editor_that_pulls_gets_nothing_pushed() {
    let mut client =
        Client::start(json!({ "capabilities": { "textDocument": { "diagnostic": {} } } }));
    assert!(client.server["capabilities"]["diagnosticProvider"].is_object());
    client.open(UNDEFINED);
    let report = client.ask("textDocument/diagnostic", json!({}));
    assert_eq!(report["kind"], "full");
    assert_eq!(client.text_in(&report["items"][0]["range"]), "%nope");
    client.request("shutdown", Value::Null);
    assert!(client.unread.is_empty(), "{:?}", client.unread);
}

#[test]
fn any_uri_comes_back_as_it_was_sent() {
    let mut client = Client::start(json!({}));
    for uri in [
        "file:///a b/[c].ll",
        "file:///a%20b/%5B%ff.ll",
        "file:///c%3A/a.ll",
        "file:///C:/a.ll",
        "untitled:Untitled-1",
    ] {
        client.uri = uri.into();
        client.open(UNDEFINED);
        assert_eq!(client.diagnostics().len(), 1, "{uri}");
    }
}

#[test]
fn each_part_of_a_split_file_is_its_own_module() {
    let text = format!(
        "; RUN: split-file %s %t\n;--- a.ll\n{VALID};--- b.txt\nprose\n;--- c.ll\n{UNDEFINED}"
    );
    let mut client = Client::with_file(&text);
    let diagnostics = client.diagnostics();
    assert_eq!((diagnostics.len(), &diagnostics[0]["range"]), (1, &client.range_of("%nope")));
}
