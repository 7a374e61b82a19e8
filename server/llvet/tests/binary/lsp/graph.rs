use serde_json::{Value, json};

use crate::client::Client;
use crate::samples::{LOOP, create_function};

#[test]
fn the_lens_leads_to_the_graph() {
    let mut client = Client::start(json!({ "initializationOptions": { "graphLens": true } }));
    client.open(&format!(";--- a.ll\ndeclare void @g()\n{}", LOOP.replace("ret void", "ret ?")));
    let lenses = client.ask("textDocument/codeLens", json!({}));
    let [lens] = &lenses.as_array().unwrap()[..] else { panic!("{lenses}") };
    let command = &lens["command"];
    assert!(command["command"] == "llvet.showGraph" && command["arguments"][0] == client.uri);

    let graph = client.ask("llvet/cfg", json!({ "position": command["arguments"][1] }));
    let branch = "br i1 %again, label %body, label %done";
    let range = client.range_of(&format!("body:\n  {branch}"));
    assert_eq!(
        graph["blocks"][1],
        json!({ "id": 1, "name": "body", "range": range, "lines": [branch], "hasError": false })
    );
    assert_eq!(graph["blocks"][2]["hasError"], true);
    assert_eq!(graph["edges"][1], json!({ "from": 1, "to": 1, "label": "true", "back": true }));
    assert_eq!(client.ask_at("llvet/cfg", "@g", json!({})), Value::Null);
}

#[test]
fn no_lens_is_returned_unless_requested() {
    assert_eq!(Client::with_file(LOOP).server["capabilities"].get("codeLensProvider"), None);
}

#[test]
fn the_title_has_the_demangled_name_and_the_pass() {
    let function = "define void @_Z4rootv() {\n  ret void\n}\n";
    let mut client = Client::with_file(&format!(";--- a.ll\n{function}"));
    let graph = client.ask_at("llvet/cfg", "ret", json!({}));
    assert_eq!([&graph["demangled"], &graph["pass"]], [&json!("root()"), &Value::Null]);

    client.open(&format!("; *** IR Dump After GVNPass on _Z4rootv ***\n{function}"));
    let graph = client.ask_at("llvet/cfg", "ret", json!({}));
    assert_eq!([&graph["function"], &graph["pass"]], ["_Z4rootv", "After GVNPass"]);
    assert!(graph["dot"].as_str().unwrap().contains(r#"label="root()\nAfter GVNPass""#), "{graph}");
}

#[test]
fn a_function_past_the_limit_fails_the_request() {
    let mut client = Client::with_file(&create_function(5_001));
    let params = json!({ "textDocument": { "uri": client.uri }, "position": client.position(0) });
    let error = client.error("llvet/cfg", params);
    assert!(error.to_string().contains("'@f' has 5001 blocks"), "{error}");
}
