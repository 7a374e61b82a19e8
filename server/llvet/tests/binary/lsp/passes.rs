//! Pass histories, derived views, and the output of LLVM's tools.

use serde_json::{Value, json};

use crate::client::Client;
use crate::pass_samples::{DUMP, MODULE};
use crate::project::Project;

fn list_strings<'a>(array: &'a Value, key: &str) -> Vec<&'a str> {
    array.as_array().unwrap().iter().map(|element| element[key].as_str().unwrap()).collect()
}

#[test]
fn a_dump_has_a_history_to_step_through() {
    let mut client = Client::with_file(DUMP);
    let history = client.ask("llvet/passHistory", json!({}));
    assert_eq!(history["functions"][0]["demangled"], "geo::area(int)");
    assert_eq!(list_strings(&history["functions"][0]["changes"], "pass"), ["FirstPass", "DCEPass"]);

    let next = client.ask_at("llvet/passChange", "IdlePass", json!({ "direction": "next" }));
    assert_eq!((&next["pass"], &next["position"]["line"]), (&json!("DCEPass"), &json!(19)));
    let filtered = json!({ "direction": "next", "filter": "gvn" });
    assert_eq!(client.ask_at("llvet/passChange", "IdlePass", filtered), Value::Null);
    let current = client.ask_at("llvet/passChange", "ret i32 %2", json!({ "includesTexts": true }));
    assert!(
        current["before"].as_str().unwrap().contains("add")
            && !current["after"].as_str().unwrap().contains("add")
    );
    let previous = client
        .ask("llvet/passChange", json!({ "function": 0, "change": 1, "direction": "previous" }));
    assert_eq!(previous["pass"], "FirstPass");

    client.replace("DCEPass", "ADCEPass");
    assert_eq!(
        client.ask("llvet/passHistory", json!({}))["functions"][0]["changes"][1]["pass"],
        "ADCEPass"
    );
}

#[test]
fn a_dump_that_is_not_open_is_read_from_disk() {
    let (project, mut client) = (Project::new(&[("opt.log", DUMP)]), Client::start(json!({})));
    client.uri = project.uri("opt.log");
    let id = client.ask("llvet/passHistory", json!({}))["historyId"].clone();
    assert_eq!(
        client.ask("llvet/passChange", json!({ "historyId": id, "change": 1 }))["pass"],
        "DCEPass"
    );
}

#[test]
fn the_outline_omits_sections_that_change_nothing() {
    let capabilities = json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } } });
    let mut client = Client::start(json!({ "capabilities": capabilities }));
    for (padding, children) in [(0, 4), (3 << 20, 2)] {
        client.open(&format!("{DUMP};{}", "-".repeat(padding)));
        let outline = client.ask("textDocument/documentSymbol", json!({}));
        assert_eq!(
            list_strings(&outline, "name"),
            ["After FirstPass on [module]", "After DCEPass on _ZN3geo4areaEi"]
        );
        assert_eq!(list_strings(&outline[0]["children"], "name").len(), children);
    }
}

#[test]
fn globals_are_found_in_the_module_above() {
    let mut client = Client::with_file(DUMP);
    let needle = "@counter\n  ret i32 %2";
    let definition = client.ask_at("textDocument/definition", needle, json!({}));
    assert_eq!(definition[0]["range"], client.range_of("@counter"));
    let hover = client.ask_at("textDocument/hover", needle, json!({}));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("@counter = global i32 0"));
    assert_eq!(hover["range"]["start"], client.range_of(needle)["start"]);
}

#[test]
fn unsaved_text_is_compared_and_shown_without_metadata() {
    let (project, mut client) = (Project::new(&[("old.ll", MODULE)]), Client::with_file(MODULE));
    let params = json!({ "old": { "uri": project.uri("old.ll") }, "new": { "uri": client.uri } });
    assert_eq!(
        client.request("llvet/compare", params.clone()),
        json!({ "before": "", "after": "" })
    );
    client.replace("add i32", "mul i32");
    assert!(
        client.request("llvet/compare", params)["after"]
            .as_str()
            .unwrap()
            .starts_with("; @add changed\n")
    );

    let stripped = client.ask("llvet/withoutMetadata", json!({}));
    assert_eq!(stripped["hiddenLines"], json!([[8, 9]]));
    assert!(!stripped["text"].as_str().unwrap().contains('!'));
}

#[test]
fn a_partial_view_has_no_diagnostics() {
    let mut client = Client::start(json!({}));
    client.uri = "llvet-view:/after.ll?1".into();
    client.open("@g = global ptr @missing\n");
    assert_eq!(client.diagnostics(), Vec::<Value>::new());
}

#[test]
fn the_extract_action_creates_a_new_file() {
    let project = Project::new(&[("a.extracted-1.ll", "")]);
    let workspace = json!({ "workspaceEdit": { "resourceOperations": ["create"] } });
    let code_action = json!({ "resolveSupport": { "properties": ["edit"] } });
    let capabilities =
        json!({ "workspace": workspace, "textDocument": { "codeAction": code_action } });
    let mut client = Client::start(json!({ "capabilities": capabilities }));
    client.uri = project.uri("a.ll");
    client.open(MODULE);
    assert_eq!(client.code_actions("!0 = ", Some("refactor.extract")), Vec::<Value>::new());
    let action = client.code_actions("call", Some("refactor.extract")).remove(0);
    let changes = &client.request("codeAction/resolve", action)["edit"]["documentChanges"];
    assert_eq!(changes[0], json!({ "kind": "create", "uri": project.uri("a.extracted-2.ll") }));
    assert!(changes[1]["edits"][0]["newText"].as_str().unwrap().contains("declare i32 @add"));
}

#[cfg(unix)]
mod tools {
    use super::*;
    use crate::pass_samples::{BITCODE_22, write_tool};

    fn start_client(project: &Project, is_trusted: bool) -> Client {
        let options =
            json!({ "toolchain": { "path": project.path("bin") }, "workspaceTrusted": is_trusted });
        let mut client = Client::start(json!({ "initializationOptions": options }));
        client.open(MODULE);
        client
    }

    #[test]
    fn a_tool_gets_the_function_at_the_cursor_and_the_arguments() {
        let project = Project::new(&[]);
        write_tool(
            &project,
            "opt",
            "printf '[%s]' \"$@\" >&2; text=$(cat); echo \"$text\"; echo \"$text\" >&2",
        );
        write_tool(&project, "llc", "echo 'no such target' >&2; exit 1");
        let mut client = start_client(&project, true);
        let params = json!({ "tool": "opt", "arguments": "default<O2> '-x=a b'" });
        let output = client.ask_at("llvet/toolOutput", "call", params);
        let [text, messages] = ["text", "messages"].map(|key| output[key].as_str().unwrap());
        assert_eq!(output["function"], "_Z5twicei");
        assert!(text.contains("declare i32 @add"), "{text}");
        assert!(messages.contains("define i32 @add"), "{messages}");
        write_tool(&project, "opt-23", "printf '[%s]' \"$@\"");
        let params =
            json!({ "tool": "opt", "arguments": "default<O2> '-x=a b'", "wholeModule": true });
        assert_eq!(
            client.ask("llvet/toolOutput", params)["text"],
            "[-S][-passes=default<O2>][-x=a b]"
        );

        let output = client.ask("llvet/toolOutput", json!({ "tool": "llc", "function": "add" }));
        assert_eq!(output["messages"], "llc exited with status 1\nno such target\n");
    }

    #[test]
    fn a_pipeline_that_crashes_has_a_history() {
        let project = Project::new(&[("dump", DUMP)]);
        let script =
            "case \"$*\" in *loop-func-scope*) echo \"Unknown argument $*\" >&2; exit 1;; esac";
        write_tool(
            &project,
            "opt",
            &format!("{script}\ncat {} >&2; exit 3", project.path("dump").display()),
        );
        let mut client = start_client(&project, true);
        let history = client.ask("llvet/pipelineHistory", json!({ "arguments": "dce" }));
        assert_eq!(history["warning"], "opt exited with status 3");
        let params = json!({ "historyId": history["historyId"], "change": 1 });
        assert_eq!(client.ask("llvet/passChange", params)["pass"], "DCEPass");
    }

    #[test]
    fn bitcode_is_disassembled_only_in_a_trusted_workspace() {
        let project = Project::new(&[("script.bc", "1 + 1\n")]);
        project.write("a.bc", BITCODE_22);
        write_tool(&project, "llvm-dis", "echo '; text'");
        let params = |name| json!({ "textDocument": { "uri": project.uri(name) } });
        let mut client = start_client(&project, true);
        assert_eq!(client.request("llvet/disassemble", params("a.bc"))["text"], "; text\n");
        assert_eq!(client.request("llvet/disassemble", params("script.bc")), Value::Null);
        let error = start_client(&project, false).error("llvet/disassemble", params("a.bc"));
        assert!(error["message"].as_str().unwrap().contains("untrusted"));
    }
}
