use serde_json::{Value, json};

use crate::client::Client;
use crate::project::Project;
use crate::samples::{LINK_CONFIG, LINK_LIBRARY, LINK_MAIN};

fn create_project() -> Project {
    Project::new(&[
        ("llvet.toml", LINK_CONFIG),
        ("main.ll", LINK_MAIN),
        ("runtime/lib.ll", LINK_LIBRARY),
        ("unrelated.ll", LINK_LIBRARY),
    ])
}

fn open_main(project: &Project, capabilities: Value) -> Client {
    let mut client =
        Client::start(json!({ "rootUri": project.uri(""), "capabilities": capabilities }));
    client.uri = project.uri("main.ll");
    client.open(LINK_MAIN);
    client
}

/// Skips the diagnostics of `uri` until they are those of `expected_rules`.
fn wait_for_rules(client: &mut Client, uri: &str, expected_rules: &[&str]) -> Value {
    loop {
        let mut message = client.wait_for(|message| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
        });
        let diagnostics = message["params"]["diagnostics"].take();
        if diagnostics.as_array().unwrap().iter().map(|it| &it["code"]).eq(expected_rules) {
            return diagnostics;
        }
    }
}

/// Each location as its file name and line.
fn describe(locations: &Value) -> Vec<String> {
    let describe_one = |location: &Value| {
        let name = location["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{name}:{}", location["range"]["start"]["line"])
    };
    locations.as_array().unwrap().iter().map(describe_one).collect()
}

const ALL_RULES: [&str; 3] = ["link-declaration", "link-declaration", "link-duplicate"];

#[test]
fn diagnostics_link_a_closed_member_and_have_fixes() {
    let project = create_project();
    let capabilities =
        json!({ "textDocument": { "publishDiagnostics": { "relatedInformation": true } } });
    let mut client = open_main(&project, capabilities);
    let diagnostics = client.diagnostics();
    assert_eq!(Vec::from_iter(diagnostics.iter().map(|it| &it["code"])), ALL_RULES);
    let location = &diagnostics[2]["relatedInformation"][0]["location"];
    assert_eq!(location["uri"], project.uri("runtime/lib.ll"));
    assert_eq!(location["range"]["start"], json!({ "line": 4, "character": 12 }));

    let actions = client.code_actions("i32 @helper", Some("quickfix"));
    assert_eq!(actions[0]["title"], "Declare and call '@helper' as it is defined");
    assert_eq!(actions[1]["title"], "Ignore 'link-declaration' on this line");
    client.apply(&actions[0]["edit"]);
    assert_eq!(client.diagnostics().len(), 2);
}

#[test]
fn edits_closing_and_changes_on_disk_update_the_other_members() {
    let project = create_project();
    let (main, library) = (project.uri("main.ll"), project.uri("runtime/lib.ll"));
    let mut client = open_main(&project, json!({}));
    wait_for_rules(&mut client, &main, &ALL_RULES);
    client.uri = library.clone();
    client.open(LINK_LIBRARY);
    wait_for_rules(&mut client, &library, &["link-duplicate"]);
    client.replace("void @dup", "internal void @dup");
    wait_for_rules(&mut client, &main, &ALL_RULES[..2]);
    client.replace("global i32", "global i64");
    wait_for_rules(&mut client, &main, &ALL_RULES[..1]);

    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": library } }));
    wait_for_rules(&mut client, &main, &ALL_RULES);
    project.write("runtime/lib.ll", "");
    wait_for_rules(&mut client, &main, &[]);
    project.write("runtime/new.ll", "@main = global i8 0\n");
    wait_for_rules(&mut client, &main, &["link-duplicate"]);
    project.write("llvet.toml", "");
    wait_for_rules(&mut client, &main, &[]);
}

#[test]
fn a_client_that_pulls_is_told_to_refresh() {
    let project = create_project();
    let capabilities = json!({
        "textDocument": { "diagnostic": {} },
        "workspace": { "diagnostics": { "refreshSupport": true } },
    });
    let mut client = open_main(&project, capabilities);
    let count_diagnostics = |client: &mut Client| {
        let params = json!({ "textDocument": { "uri": project.uri("main.ll") } });
        client.request("textDocument/diagnostic", params)["items"].as_array().unwrap().len()
    };
    assert_eq!(count_diagnostics(&mut client), 3);
    client.uri = project.uri("runtime/lib.ll");
    client.open("");
    client.receive("workspace/diagnostic/refresh");
    assert_eq!(count_diagnostics(&mut client), 0);
}

#[test]
fn navigation_spans_the_group_and_no_other_file() {
    let project = create_project();
    let mut client = open_main(&project, json!({}));
    let definitions = client.ask_at("textDocument/definition", "@helper(i32 1)", json!({}));
    assert_eq!(describe(&definitions), ["lib.ll:1"]);
    let mut list_references = |with_declarations| {
        let params = json!({ "context": { "includeDeclaration": with_declarations } });
        describe(&client.ask_at("textDocument/references", "@count", params))
    };
    assert_eq!(list_references(true), ["main.ll:2", "main.ll:5", "lib.ll:0"]);
    assert_eq!(list_references(false), ["main.ll:5"]);

    let items = client.ask_at("textDocument/prepareCallHierarchy", "@helper", json!({}));
    assert_eq!(describe(&items), ["lib.ll:1"]);
    let callers = client.request("callHierarchy/incomingCalls", json!({ "item": items[0] }));
    assert_eq!(describe(&json!([callers[0]["from"]])), ["main.ll:3"]);
    let callees =
        client.request("callHierarchy/outgoingCalls", json!({ "item": callers[0]["from"] }));
    assert_eq!(callees[0]["to"], items[0]);
}

#[test]
fn rename_follows_a_symbol_through_groups_that_share_a_file() {
    let project = create_project();
    project.write(
        "llvet.toml",
        format!("{LINK_CONFIG}[[link]]\nfiles = [\"second.ll\", \"runtime/*.ll\"]\n"),
    );
    project.write("second.ll", LINK_MAIN);
    project.write("runtime/local.ll", "@helper = internal global i8 0\n@taken = global i8 0\n");
    let mut client = open_main(&project, json!({}));
    let mut list_renamed_files = |name| {
        let edit = client.ask_at("textDocument/rename", name, json!({ "newName": "new" }));
        let uris = edit["changes"].as_object().unwrap().keys();
        let mut names = Vec::from_iter(uris.map(|uri| uri.rsplit('/').next().unwrap().to_owned()));
        names.sort();
        names
    };
    assert_eq!(list_renamed_files("@helper"), ["lib.ll", "main.ll", "second.ll"]);
    assert_eq!(list_renamed_files("@main"), ["main.ll"]);

    let position = client.range_of("@main")["start"].clone();
    let params =
        json!({ "textDocument": { "uri": client.uri }, "position": position, "newName": "taken" });
    let error = client.error("textDocument/rename", params);
    assert_eq!(error["message"], "in local.ll: '@taken' is already defined");
}

#[test]
fn navigation_spans_the_parts_that_a_run_line_links() {
    let mut client = Client::with_file(&format!(
        "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
         ;--- a.ll\n{LINK_MAIN};--- b.ll\n{LINK_LIBRARY};--- c.ll\n{LINK_LIBRARY}"
    ));
    let definitions = client.ask_at("textDocument/definition", "@helper", json!({}));
    assert_eq!(describe(&definitions), ["untitled:test.ll:13"]);
    let edit = client.ask_at("textDocument/rename", "@helper", json!({ "newName": "new" }));
    client.apply(&edit);
    assert_eq!(["@new", "@helper"].map(|name| client.text.matches(name).count()), [3, 1]);
}
