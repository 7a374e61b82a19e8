use serde_json::{Value, json};

use crate::client::Client;
use crate::project::Project;

/// Its second section has an error, and characters that take two UTF-16 units.
const FILE: &str = "; RUN: split-file %s %t
;--- first.ll
declare void @leaf()
;--- second.ll
declare void @leaf() ; second
define void @_Z4rootv(i8 %x) {
\"😀\": %y = add i8 %x, %x
  call void @leaf()
  oops
}
";

fn texts(client: &Client, list: &Value, pointer: &str) -> Vec<String> {
    let text = |item: &Value| client.text_in(item.pointer(pointer).unwrap()).to_owned();
    list.as_array().unwrap().iter().map(text).collect()
}

#[test]
fn definitions_references_and_highlights_stay_in_their_section() {
    let mut client = Client::with_file(FILE);
    let response = client.ask_at("textDocument/definition", "leaf()\n  oops", json!({}));
    assert_eq!(response[0]["range"]["start"], client.range_of("@leaf() ; second")["start"]);
    for (with_definition, count) in [(true, 3), (false, 2)] {
        let context = json!({ "context": { "includeDeclaration": with_definition } });
        let response = client.ask_at("textDocument/references", "%x", context);
        assert_eq!(texts(&client, &response, "/range"), vec!["%x"; count]);
    }
    let response = client.ask_at("textDocument/documentHighlight", "%x", json!({}));
    assert_eq!([&response[0]["kind"], &response[1]["kind"]], [3, 2]);
}

#[test]
fn a_debug_location_opens_the_source_if_it_exists() {
    let project = Project::new(&[]);
    let mut client = Client::start(json!({}));
    client.uri = project.uri("a.ll");
    client.open(
        "define void @f() {\n  ret void, !dbg !0\n}\n!0 = !DILocation(line: 7, column: 3, scope: !1)
!1 = !DIFile(filename: \"a b.c\", directory: \"gone\")",
    );
    assert_eq!(client.ask_at("textDocument/definition", "!dbg", json!({}))[0]["uri"], client.uri);
    project.write("a b.c", "");
    let response = client.ask_at("textDocument/definition", "!dbg", json!({}));
    assert!(response[0]["uri"].as_str().unwrap().ends_with("/a%20b.c"), "{response}");
    assert_eq!(response[0]["range"]["start"], json!({ "line": 6, "character": 2 }));
}

#[test]
fn a_debug_column_is_converted_from_bytes_to_the_encoding_of_the_client() {
    let project = Project::new(&[("a.c", "\u{feff}/*é*/x\r\n/*é😀*/x\n")]);
    for (encoding, line, column, character) in
        [("utf-16", 2, 11, 7), ("utf-8", 2, 11, 10), ("utf-16", 1, 10, 5), ("utf-16", 2, 0, 0)]
    {
        let general = json!({ "positionEncodings": [encoding] });
        let mut client = Client::start(json!({ "capabilities": { "general": general } }));
        client.uri = project.uri("a.ll");
        client.open(&format!(
            "!0 = !DILocation(line: {line}, column: {column}, scope: !1)
!1 = !DIFile(filename: \"a.c\", directory: \"\")"
        ));
        let response = client.ask_at("textDocument/definition", "line", json!({}));
        let expected = json!({ "line": line - 1, "character": character });
        assert_eq!(response[0]["range"]["start"], expected, "{encoding}");
    }
}

#[test]
fn rename_edits_the_file_or_says_why_not() {
    let mut client = Client::with_file(FILE);
    let range = client.ask_at("textDocument/prepareRename", "%x", json!({}));
    assert_eq!(client.text_in(&range), "x");
    let position = &range["start"];
    let taken =
        json!({ "textDocument": { "uri": client.uri }, "position": position, "newName": "y" });
    assert_eq!(client.error("textDocument/rename", taken)["message"], "'%y' is already defined");
    let edit = client.ask_at("textDocument/rename", "%x", json!({ "newName": "a b" }));
    client.apply(&edit);
    assert_eq!(client.text, FILE.replace("%x", "%\"a b\""));
}

#[test]
fn the_outline_is_a_tree_if_the_editor_supports_one() {
    let support = json!({ "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } });
    let mut client = Client::start(json!({ "capabilities": { "textDocument": support } }));
    client.open(FILE);
    let tree = client.ask("textDocument/documentSymbol", json!({}));
    let function = &tree[1]["children"][1];
    let names = [&tree[1]["name"], &function["name"]];
    assert_eq!(names, ["second.ll", "root() @_Z4rootv"]);
    assert_eq!(texts(&client, &function["children"], "/selectionRange"), ["\"😀\":"]);

    let list = Client::with_file(FILE).ask("textDocument/documentSymbol", json!({}));
    assert_eq!([&list[1]["name"], &list[1]["containerName"]], ["@leaf", "first.ll"]);
    assert_eq!(list[4]["name"], "root() @_Z4rootv");
}

#[test]
fn newer_kinds_of_symbol_go_only_to_an_editor_that_lists_kinds() {
    let lists = json!({ "symbolKind": { "valueSet": [23] } });
    let both =
        json!({ "textDocument": { "documentSymbol": lists }, "workspace": { "symbol": lists } });
    for (capabilities, kind) in [(both, 23), (json!({}), 5)] {
        let mut client = Client::start(json!({ "capabilities": capabilities }));
        client.open("%pair = type { i8, i8 }\n");
        assert_eq!(client.ask("textDocument/documentSymbol", json!({}))[0]["kind"], kind);
        assert_eq!(client.request("workspace/symbol", json!({ "query": "pair" }))[0]["kind"], kind);
    }
}

#[test]
fn workspace_symbols_are_found_by_demangled_name() {
    let mut client = Client::with_file(FILE);
    let response = client.request("workspace/symbol", json!({ "query": "root()" }));
    assert_eq!(texts(&client, &response, "/location/range"), ["@_Z4rootv"]);
}

#[test]
fn the_call_hierarchy_goes_both_ways() {
    let mut client = Client::with_file(FILE);
    let root = client.ask_at("textDocument/prepareCallHierarchy", "oops", json!({}));
    let callees = client.request("callHierarchy/outgoingCalls", json!({ "item": root[0] }));
    assert_eq!(texts(&client, &callees, "/fromRanges/0"), ["@leaf"]);
    let callers =
        client.request("callHierarchy/incomingCalls", json!({ "item": callees[0]["to"] }));
    assert_eq!(callers[0]["from"], root[0]);
}

#[test]
fn folds_and_selections_follow_the_structure() {
    let mut client = Client::with_file(FILE);
    let folds = client.ask("textDocument/foldingRange", json!({}));
    assert!(
        folds.as_array().unwrap().contains(&json!({ "startLine": 5, "endLine": 8 })),
        "{folds}"
    );
    let positions = [client.range_of("%x, %x")["start"].take(), client.position(0)];
    let selections = client.ask("textDocument/selectionRange", json!({ "positions": positions }));
    assert_eq!(client.text_in(&selections[0]["parent"]["range"]), "i8 %x");
    assert_eq!(texts(&client, &selections, "/range"), ["%x", ""]);
}

/// Each token as its text and type.
fn decode(client: &Client, tokens: &Value) -> Vec<String> {
    let types = &client.server["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
    let numbers: Vec<usize> = serde_json::from_value(tokens["data"].clone()).unwrap();
    let (mut line, mut column) = (0, 0);
    let show = |token: &[usize]| {
        line += token[0];
        column = token[1] + if token[0] == 0 { column } else { 0 };
        let at = |character| json!({ "line": line, "character": character });
        let range = json!({ "start": at(column), "end": at(column + token[2]) });
        format!("{} {}", client.text_in(&range), types[token[3]].as_str().unwrap())
    };
    numbers.chunks(5).map(show).collect()
}

#[test]
fn semantic_tokens_come_whole_or_by_range() {
    let mut client = Client::with_file(&format!("{FILE}/* a\n\nb */").replace('\n', "\r\n"));
    let range = client.range_of("%y");
    let line = client.ask("textDocument/semanticTokens/range", json!({ "range": range }));
    let line = decode(&client, &line);
    let expected = "\"😀\" label, %y variable, add keyword, i8 type, %x parameter, %x parameter";
    assert_eq!(line.join(", "), expected);
    let all = client.ask("textDocument/semanticTokens/full", json!({}));
    let all = decode(&client, &all).join(", ");
    assert!(all.starts_with("RUN: macro") && all.contains(expected), "{all}");
    assert!(all.ends_with("/* a comment, b */ comment"), "{all}");
}

#[test]
fn a_large_file_is_highlighted_by_range_only() {
    let comment = "x".repeat(llvet_ide::limits::MAX_HIGHLIGHTED_BYTES);
    let mut client = Client::with_file(&format!("!0 = !{{}}\n;{comment}"));
    let file = json!({ "textDocument": { "uri": client.uri } });
    let rejection = client.error("textDocument/semanticTokens/full", file);
    assert_eq!(rejection["message"], "a file over 1 MiB is highlighted by range");
    let range = client.range_of("!0");
    let tokens = client.ask("textDocument/semanticTokens/range", json!({ "range": range }));
    assert_eq!(decode(&client, &tokens), ["!0 decorator"]);
}
