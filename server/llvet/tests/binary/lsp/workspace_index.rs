use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::Client;
use crate::project::Project;

/// Only so that a broken server fails a test instead of hanging it.
const TIMEOUT: Duration = Duration::from_secs(120);

fn define(name: &str) -> String {
    format!("\ndefine void @{name}() {{ ret void }}\n")
}

fn start(project: &Project, capabilities: Value) -> Client {
    let directories = json!([{ "uri": project.uri(""), "name": "project" }]);
    Client::start(json!({ "workspaceFolders": directories, "capabilities": capabilities }))
}

/// Repeats a search for all symbols until it gives `expected_names`.
fn wait_for_symbols(client: &mut Client, expected_names: &[&str]) -> Value {
    let start = Instant::now();
    loop {
        let symbols = client.request("workspace/symbol", json!({ "query": "" }));
        let mut names =
            Vec::from_iter(symbols.as_array().unwrap().iter().map(|it| it["name"].as_str()));
        names.sort();
        if names.into_iter().flatten().eq(expected_names.iter().copied()) {
            return symbols;
        }
        assert!(start.elapsed() < TIMEOUT, "{symbols}, expected {expected_names:?}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn symbols_cover_unopened_files_and_follow_the_disk() {
    let project = Project::new(&[
        ("a b/a.ll", &define("_Z1fv")),
        ("build/b.ll", &define("ignored")),
        ("generated/c.ll", &define("excluded")),
        (".gitignore", "build\n"),
        ("llvet.toml", "exclude = [\"generated/**\"]\n"),
    ]);
    let mut client = start(&project, json!({}));
    let symbols = wait_for_symbols(&mut client, &["f() @_Z1fv"]);
    assert_eq!(symbols[0]["location"]["uri"], project.uri("a%20b/a.ll"));
    assert_eq!(symbols[0]["location"]["range"]["start"], json!({ "line": 1, "character": 12 }));

    client.uri = project.uri("a b/a.ll");
    client.open(&define("unsaved"));
    wait_for_symbols(&mut client, &["@unsaved"]);
    project.write("a b/a.ll", define("saved"));
    project.write("new.ll", define("created"));
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri } }));
    wait_for_symbols(&mut client, &["@created", "@saved"]);
    std::fs::remove_dir_all(project.path("a b")).unwrap();
    wait_for_symbols(&mut client, &["@created"]);

    let event = json!({ "added": [], "removed": [{ "uri": project.uri(""), "name": "project" }] });
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    wait_for_symbols(&mut client, &[]);
}

#[test]
fn the_client_shows_progress_and_watches_files() {
    let project = Project::new(&[("a.ll", &define("old"))]);
    let capabilities = json!({
        "window": { "workDoneProgress": true },
        "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } },
    });
    let mut client = start(&project, capabilities);
    for method in ["client/registerCapability", "window/workDoneProgress/create"] {
        let id = client.receive(method)["id"].take();
        client.send(json!({ "id": id, "result": null }));
    }
    let kinds = [(); 3].map(|()| client.receive("$/progress")["params"]["value"]["kind"].take());
    assert_eq!(kinds, ["begin", "report", "end"]);

    // With the same size and modification time, only the event reveals the change.
    let modified = project.path("a.ll").metadata().unwrap().modified().unwrap();
    project.write("a.ll", define("new"));
    let file = std::fs::File::options().append(true).open(project.path("a.ll")).unwrap();
    file.set_modified(modified).unwrap();
    let changes = json!([{ "uri": project.uri("a.ll"), "type": 2 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    wait_for_symbols(&mut client, &["@new"]);
}

#[test]
fn a_declaration_leads_to_the_definitions_elsewhere() {
    let project = Project::new(&[
        ("far/a.ll", &(define("f") + "@g = global i8 0\n")),
        ("near/b.ll", &(define("f") + "@g = internal global i8 0\n")),
    ]);
    let mut client = start(&project, json!({}));
    wait_for_symbols(&mut client, &["@f", "@f", "@g", "@g"]);
    client.uri = project.uri("near/main.ll");
    client.open("declare void @f()\ndeclare void @h()\n@g = external global i8\n@uses = global [2 x ptr] [ptr @f, ptr @g]");
    let mut list_files = |needle| {
        let locations = client.ask_at("textDocument/definition", needle, json!({}));
        let uris = locations.as_array().unwrap().iter().map(|it| it["uri"].as_str().unwrap());
        Vec::from_iter(uris.map(|uri| uri.rsplit('/').next().unwrap().to_owned()))
    };
    assert_eq!(list_files("@f()"), ["b.ll", "a.ll"]);
    assert_eq!(list_files("@g ="), ["a.ll"]);
    assert_eq!(list_files("@h"), ["main.ll"]);
    assert_eq!(list_files("@f,"), ["main.ll"]);
    assert_eq!(list_files("@g]"), ["main.ll", "a.ll"]);
}
