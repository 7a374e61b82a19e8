use serde_json::{Value, json};

use crate::client::Client;
use crate::project::Project;
use crate::samples::UNDEFINED;

fn version(client: &mut Client) -> Value {
    client.ask("llvet/status", json!({}))["llvm"].take()
}

#[test]
fn a_changed_file_takes_effect_without_a_notification_from_the_editor() {
    let project = Project::new(&[("llvet.toml", "llvm = 19"), ("a b/a.ll", "")]);
    let mut client = Client::start(json!({}));
    client.uri = project.uri("a%20b/a.ll");
    client.open(UNDEFINED);
    let rule = client.diagnostics()[0]["code"].take();
    assert_eq!(version(&mut client), 19);

    project.write("nearer", format!("[rules]\n{rule} = 'hint'"));
    std::fs::rename(project.path("nearer"), project.path("a b/llvet.toml")).unwrap();
    assert_eq!(client.diagnostics()[0]["severity"], 4);
    assert_eq!(version(&mut client), 23);
}

#[test]
fn editor_settings_override_the_file() {
    let project = Project::new(&[("llvet.toml", "llvm = 19")]);
    let options = json!({ "llvm": 17, "rules": [], "server": { "path": "x" } });
    let mut client =
        Client::start(json!({ "initializationOptions": options, "rootUri": project.uri("") }));
    client.open(UNDEFINED);
    let rule = client.diagnostics()[0]["code"].as_str().unwrap().to_owned();
    assert_eq!(version(&mut client), 17);

    let settings = json!({ "llvet": { "llvm": null, "rules": { rule: "off" } } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    assert!(client.diagnostics().is_empty());
    assert_eq!(version(&mut client), 19);
}

#[test]
fn settings_are_fetched_and_pulled_diagnostics_refreshed() {
    let workspace = json!({ "configuration": true, "diagnostics": { "refreshSupport": true } });
    let capabilities = json!({ "workspace": workspace, "textDocument": { "diagnostic": {} } });
    let mut client = Client::start(json!({ "capabilities": capabilities }));
    let request = client.receive("workspace/configuration");
    assert_eq!(request["params"]["items"], json!([{ "section": "llvet" }]));
    client.send(json!({ "id": request["id"], "result": [{ "llvm": 16 }] }));
    client.receive("workspace/diagnostic/refresh");
    assert_eq!(version(&mut client), 16);
}

#[test]
fn invalid_settings_are_reported_and_checking_continues() {
    let project = Project::new(&[("llvet.toml", "\nlvm = 19")]);
    let mut client = Client::start(json!({ "initializationOptions": { "llvm": 9 } }));
    let shown = client.receive("window/showMessage").to_string();
    assert!(shown.contains("unknown LLVM version '9'"), "{shown}");

    client.uri = project.uri("a.ll");
    client.open(UNDEFINED);
    let shown = client.receive("window/showMessage").to_string();
    assert!(shown.contains("llvet.toml:2:1: unknown field `lvm`"), "{shown}");
    assert_eq!(client.diagnostics().len(), 1);
}

#[test]
fn an_invalid_key_is_not_shown_as_a_link() {
    let project = Project::new(&[("llvet.toml", "'[Fix it](command:run)' = 1")]);
    let mut client = Client::start(json!({}));
    client.uri = project.uri("a.ll");
    client.open(UNDEFINED);
    let shown = client.receive("window/showMessage").to_string();
    assert!(shown.contains("`[Fix it] (command:run)`"), "{shown}");
}

#[test]
fn an_invalid_entry_is_named_and_the_others_apply() {
    let options = json!({
        "llvm": 17,
        "graphLens": "yes",
        "rules": { "undefined-local": "hint", "no-such-rule": "off", "syntax": "loud" },
        "inlayHints": { "resultTypes": true, "blockNumbers": 3 },
    });
    let mut client = Client::start(json!({ "initializationOptions": options }));
    for name in ["graphLens", "rules.no-such-rule", "rules.syntax", "inlayHints.blockNumbers"] {
        client.wait_for(|message| message.to_string().contains(&format!("'llvet.{name}'")));
    }
    client.open(&UNDEFINED.replace("  ret", "  %y = icmp eq i32 %x, 1\n  ret"));
    assert_eq!(version(&mut client), 17);
    assert_eq!(client.diagnostics()[0]["severity"], 4);
    let hints =
        client.ask("textDocument/inlayHint", json!({ "range": client.range_of(&client.text) }));
    assert!(hints[1]["label"].as_str().unwrap().contains("i1"), "{hints}");

    let settings = json!({ "llvet": { "llvm": 19, "rules": "off" } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    client.wait_for(|message| message.to_string().contains("'llvet.rules': expected an object"));
    assert_eq!(version(&mut client), 19);
}

#[test]
fn an_error_in_the_file_is_shown_once_and_again_when_it_returns() {
    let project = Project::new(&[("llvet.toml", "lvm = 19")]);
    let mut client = Client::start(json!({}));
    client.uri = project.uri("a.ll");
    client.open(UNDEFINED);
    // The replacement is atomic, because the server's timer may read the file at any moment.
    let replace_config = |client: &mut Client, text: Option<&str>| {
        match text {
            Some(text) => {
                project.write("new", text);
                std::fs::rename(project.path("new"), project.path("llvet.toml")).unwrap();
            }
            None => std::fs::remove_file(project.path("llvet.toml")).unwrap(),
        }
        client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
        version(client)
    };
    client.receive("window/showMessage");
    replace_config(&mut client, Some("lvm = 19"));
    assert!(client.unread.iter().all(|message| message["method"] != "window/showMessage"));
    for (correction, expected_version) in [(Some("llvm = 19"), 19), (None, 23)] {
        assert_eq!(replace_config(&mut client, correction), expected_version);
        replace_config(&mut client, Some("lvm = 19"));
        client.wait_for(|message| message.to_string().contains("unknown field `lvm`"));
    }
}

#[test]
fn an_invalid_setting_is_shown_again_when_it_returns() {
    let mut client = Client::start(json!({}));
    for llvm in [9, 19, 9] {
        let settings = json!({ "llvet": { "llvm": llvm } });
        client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    }
    for _ in 0..2 {
        let shown = client.receive("window/showMessage").to_string();
        assert!(shown.contains("unknown LLVM version '9'"), "{shown}");
    }
}

#[test]
fn a_revision_has_the_settings_of_its_file_and_no_workspace_symbols() {
    let project = Project::new(&[("llvet.toml", "llvm = 19"), ("a.ll", "")]);
    let mut client = Client::start(json!({}));
    client.uri = project.uri("a.ll").replace("file://", "git:") + "?%7B%22ref%22:%22HEAD%22%7D";
    client.open(UNDEFINED);
    assert_eq!(client.diagnostics().len(), 1);
    assert_eq!(version(&mut client), 19);
    assert_eq!(client.request("workspace/symbol", json!({ "query": "f" })), json!([]));
}
