use serde_json::json;

use crate::client::Client;
use crate::samples::{VALID, WITH_BYTE_ORDER_MARK, WRONG_COMPARISON};

const FIX_ALL: &str = "source.fixAll.llvet";

#[test]
fn an_invalid_intrinsic_is_typed_underlined_explained_and_fixed() {
    let mut client = Client::with_file(VALID);
    assert!(client.diagnostics().is_empty());
    client.replace(VALID, WRONG_COMPARISON);
    let [error] = &client.diagnostics()[..] else { panic!("expected one error") };
    assert_eq!(error["range"], client.range_of("<vscale x 2 x i32>"));

    let hover = client.ask_at("textDocument/hover", "llvm.vp.icmp", json!({})).to_string();
    assert!(hover.contains("<vscale x 2 x i1> @llvm.vp.icmp.nxv2i32"), "{hover}");

    let actions = client.code_actions("<vscale x 2 x i32>", Some("quickfix"));
    assert_eq!((&actions[0]["isPreferred"], &actions[0]["diagnostics"][0]), (&json!(true), error));
    assert_eq!(client.code_actions("declare", Some("quickfix")), actions, "elsewhere on the line");
    client.apply(&actions[0]["edit"]);
    assert!(client.diagnostics().is_empty(), "{}", client.text);
    assert!(client.text.contains("; é😀\n") && client.text.contains("zext"), "{}", client.text);
}

#[test]
fn fix_all_carries_its_edit_for_an_editor_that_cannot_resolve() {
    let file = |module| format!("; é\n;--- a.ll\n{module};--- b.ll\n{module}");
    let mut client = Client::with_file(&file(WITH_BYTE_ORDER_MARK));
    let actions = client.code_actions("ret", Some("source.fixAll"));
    assert_eq!((actions.len(), &actions[0]["kind"]), (1, &json!(FIX_ALL)));
    client.apply(&actions[0]["edit"]);
    assert_eq!(client.text, file(VALID));
    assert!(client.code_actions("ret", Some(FIX_ALL)).is_empty());
}

#[test]
fn fix_all_is_resolved_later_but_only_for_its_own_version() {
    let capabilities = json!({
        "textDocument": { "codeAction": { "resolveSupport": { "properties": ["edit"] } } },
        "workspace": { "workspaceEdit": { "documentChanges": true } },
    });
    let mut client = Client::start(json!({ "capabilities": capabilities }));
    client.open(WITH_BYTE_ORDER_MARK);
    let action = client.code_actions("ret", Some(FIX_ALL)).remove(0);
    assert_eq!(action.get("edit"), None);
    let edit = client.request("codeAction/resolve", action.clone())["edit"].take();
    assert_eq!(edit["documentChanges"][0]["textDocument"]["version"], client.version);
    client.apply(&edit);
    assert_eq!(client.text, VALID);
    assert_eq!(client.error("codeAction/resolve", action)["code"], -32801);
}

#[test]
fn refactorings_carry_their_edits_or_are_resolved() {
    let resolving = json!({ "textDocument": { "codeAction": { "resolveSupport": { "properties": ["edit"] } } } });
    let start = ";--- a.ll\ndeclare i8* @other()\n;--- b.ll\n; é😀\n";
    for capabilities in [json!({}), resolving] {
        let mut client = Client::start(json!({ "capabilities": capabilities }));
        client.open(&format!(
            "{start}declare void @unused()\n\
            define i8* @f(i8*) {{\n  %7 = freeze i8* %0, !dbg !0\n  ret i8* %7\n}}\n\
            !0 = !DILocation(scope: !1)\n!1 = distinct !DISubprogram()\n"
        ));
        let context = json!({ "diagnostics": [], "triggerKind": 2 });
        let params = json!({ "range": client.range_of("define"), "context": context });
        let light_bulb = client.ask("textDocument/codeAction", params).to_string();
        assert!(!light_bulb.contains("refactor"), "{light_bulb}");
        let names = [
            "renumber",
            "nameValues",
            "opaquePointers",
            "removeUnusedDeclarations",
            "stripDebugInfo",
        ];
        for name in names {
            let kind = format!("refactor.rewrite.{name}");
            let mut action = client.code_actions("define", Some("refactor")).remove(0);
            assert_eq!(action["kind"], kind);
            assert_eq!(action.get("edit").is_some(), capabilities == json!({}));
            action = client.request("codeAction/resolve", action);
            client.apply(&action["edit"]);
        }
        let function = "define ptr @f(ptr %arg0) {\nentry:\n  %freeze2 = freeze ptr %arg0\n  \
            ret ptr %freeze2\n}\n";
        assert_eq!(client.text, format!("{start}{function}"));
        assert!(client.code_actions("define", None).is_empty());
    }
}

#[test]
fn fix_all_applies_the_safe_fixes_and_no_others() {
    let module = |suffix, number| {
        format!(
            "declare i8 @llvm.ctpop.{suffix}(i8)\ndefine i16 @f(i8) {{\n  \
            %{number} = call i8 @llvm.ctpop.{suffix}(i8 %0) ; é😀\n  ret i16 %{number}\n}}\n"
        )
    };
    let mut client = Client::with_file(&module("i32", 1));
    let actions = client.code_actions("declare", Some(FIX_ALL));
    client.apply(&actions[0]["edit"]);
    assert_eq!(client.text, module("i8", 2));
    assert_eq!(client.diagnostics().len(), 1, "the choice of a cast is left to the user");
}

#[test]
fn fix_all_is_suggested_only_with_a_safe_fix() {
    let support = json!({ "codeAction": { "resolveSupport": { "properties": ["edit"] } } });
    for (text, is_available) in [(WITH_BYTE_ORDER_MARK, true), (WRONG_COMPARISON, false)] {
        let mut client = Client::start(json!({ "capabilities": { "textDocument": support } }));
        client.open(text);
        let actions = client.code_actions("de", None);
        assert_eq!(actions.iter().any(|action| action["kind"] == FIX_ALL), is_available, "{text}");
    }
}

#[test]
fn fix_all_skips_tests_and_older_versions_but_quick_fixes_remain() {
    let test = "; RUN: opt -S %s\ndeclare i8 @llvm.ctpop.i32(i8)\n";
    for (text, position) in [(test, "@llvm"), ("declare void @f(ptr nocapture)\n", "nocapture")] {
        let mut client = Client::with_file(text);
        assert!(client.code_actions(position, Some(FIX_ALL)).is_empty(), "{text}");
        assert_eq!(client.code_actions(position, Some("quickfix"))[0]["isPreferred"], true);
    }
}
