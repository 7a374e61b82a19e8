//! What an edit makes the query cache execute again.

use llvet_syntax::ITEM_BYTES;
use llvet_verify::{Analysis, Lints, Rule, RuleGroup, Settings, Severity};

static EVERY_BODY: Rule = Rule {
    name: "every-body",
    severity: Severity::Warning,
    summary: "",
    explanation: "",
    wrong: "",
    right: "",
};

static LINTS: [RuleGroup; 1] = [RuleGroup {
    rules: &[&EVERY_BODY],
    body: |checker, scope| _ = checker.report(&EVERY_BODY, scope.global.name_span, "linted"),
    ..RuleGroup::EMPTY
}];

/// A verified module with `declaration` and a function with `body` in separate items, after `old`
/// is replaced with `new`.
fn edit_declaration(
    declaration: &str,
    body: &str,
    [old, new]: [&str; 2],
    lints: Lints,
) -> Analysis {
    let padding = " ".repeat(ITEM_BYTES);
    let text =
        format!("{declaration}\ndefine void @f(ptr %p) {{\n{body}\n;{padding}\nret void\n}}");
    let settings = Settings { editable: true, lints, ..Settings::default() };
    let mut analysis = Analysis::new(text.as_bytes(), &settings);
    analysis.verify();
    let start = text.find(old).unwrap();
    analysis.edit(start..start + old.len(), new.as_bytes());
    analysis
}

/// The rules that `analysis` reports, which must be those of an analysis from scratch.
fn list_rules(analysis: &Analysis) -> Vec<&'static str> {
    let settings = Settings { editable: false, ..analysis.settings().clone() };
    let diagnostics = analysis.diagnostics();
    assert_eq!(diagnostics, Analysis::new(&analysis.module().to_bytes(), &settings).diagnostics());
    diagnostics.iter().map(|diagnostic| diagnostic.rule.name).collect()
}

fn check_without_body(declaration: &str, body: &str, edit: [&str; 2]) -> Vec<&'static str> {
    let analysis = edit_declaration(declaration, body, edit, Lints::default());
    {
        cov_mark::check_count!(body_checked, 0);
        cov_mark::check_count!(body_lowered_for_call, 0);
        analysis.verify();
    }
    list_rules(&analysis)
}

#[test]
fn no_rule_runs_until_diagnostics_are_requested() {
    let text = b"define void @f() {\nret void\n}";
    cov_mark::check_count!(body_checked, 1);
    let mut analysis = Analysis::new(text, &Settings { editable: true, ..Settings::default() });
    analysis.edit(13..14, b"g");
    analysis.edit(13..14, b"h");
    assert!(!analysis.is_verified());
    assert_eq!(analysis.diagnostics(), []);
}

#[test]
fn an_edit_of_a_callee_does_not_recheck_the_body() {
    let (declaration, call) = ("declare i32 @g(ptr)", "%r = call i32 @g(ptr noundef %p)");
    assert_eq!(check_without_body(declaration, call, ["i32", "i64"]), ["call-mismatch"]);
    assert_eq!(check_without_body(declaration, call, ["@g", "@h"]), ["undefined-name"]);
}

#[test]
fn an_edit_of_an_attached_node_does_not_recheck_the_body() {
    let nodes = "!0 = !{!1, !1, i64 0} !1 = !{!\"char\", !2, i64 0} !2 = !{} !3 = !{i8 0, i8 2}";
    let load = "load i8, ptr %p, !tbaa !0, !range !3";
    cov_mark::check!(deferred_check_without_body);
    assert_eq!(check_without_body(nodes, load, ["!2, i64 0", "!2, i64 1"]), ["tbaa"]);
    assert_eq!(check_without_body(nodes, load, ["i8 2", "i8 0"]), ["range-metadata"]);
}

#[test]
fn an_edit_of_an_attribute_group_does_not_recheck_the_body() {
    let (group, call) = ("declare void @g()\nattributes #0 = { cold }", "call void @g() #0");
    assert_eq!(check_without_body(group, call, ["cold", "optnone"]), ["attribute-conflict"]);
    assert_eq!(check_without_body(group, call, ["#0", "#1"]), ["undefined-attribute-group"]);
}

#[test]
fn an_edit_of_a_module_flag_does_not_recheck_the_body() {
    let flags = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"require-logical-pointer\", i32 0}";
    assert_eq!(check_without_body(flags, "%a = alloca i8", ["i32 0", "i32 1"]), ["module-flag"]);
}

#[test]
fn a_call_may_end_in_a_brace() {
    for call in ["call void @g(), !note !{}", "call void @g() [ \"tag\"({} {}) ], !note !{!{}}"] {
        assert_eq!(
            check_without_body("declare void @g()", call, ["void", "i8"]),
            ["call-mismatch"]
        );
    }
}

#[test]
fn an_intrinsic_that_loses_its_declaration_is_reported_once() {
    let calls = "call void @llvm.trap()\ncall void @llvm.trap()";
    let rules = check_without_body("declare void @llvm.trap()", calls, ["llvm.", ""]);
    assert_eq!(rules, ["undeclared-intrinsic"]);
}

#[test]
fn a_rule_on_a_call_sees_the_locals_of_the_whole_body() {
    cov_mark::check!(body_lowered_for_call);
    let body =
        "%a = alloca ptr\n%b = alloca inalloca ptr\ncall void @g(ptr %b)\ncall void @g(ptr %a)";
    let edit = ["ptr", "ptr inalloca(ptr)"];
    let analysis = edit_declaration("declare void @g(ptr)", body, edit, Lints::default());
    assert_eq!(list_rules(&analysis).iter().filter(|rule| **rule == "argument-slot").count(), 1);
}

#[test]
fn a_callee_that_is_also_an_operand_invalidates_the_body() {
    let (body, edit) = ("call void @g()\nstore ptr @g, ptr %p", ["()", "() addrspace(1)"]);
    let analysis = edit_declaration("declare void @g()", body, edit, Lints::default());
    assert_eq!(list_rules(&analysis), ["operand-type", "operand-type"]);
}

#[test]
fn lints_are_reported_only_for_a_function_without_errors() {
    let check = |declaration, edit| {
        list_rules(&edit_declaration(declaration, "call void @g()", edit, Lints(&LINTS)))
    };
    assert_eq!(check("declare void @g() addrspace(1)", ["addrspace(1)", ""]), ["every-body"]);
    assert_eq!(check("declare void @g()", ["()", "() addrspace(1)"]), ["operand-type"]);
    assert_eq!(check("declare void @h()", ["@h", "@g"]), ["every-body"]);
    assert_eq!(check("declare void @g()", ["@g", "@h"]), ["undefined-name"]);
}

#[test]
fn an_error_in_every_version_is_not_checked_against_each() {
    cov_mark::check!(intermediate_versions_skipped);
    let analysis = Analysis::new(b"@g = global i8 0, align 18", &Settings::default());
    let messages = Vec::from_iter(analysis.diagnostics().into_iter().map(|it| it.message));
    assert_eq!(messages, ["an alignment must be a power of two, and 18 is not"]);
}

#[test]
fn an_unclosed_body_masks_its_own_lints_and_not_those_of_the_next_function() {
    let text = "define void @f() {\nret void\ndefine void @g() {\nret void\n}";
    let settings = Settings { lints: Lints(&LINTS), ..Settings::default() };
    let diagnostics = Analysis::new(text.as_bytes(), &settings).diagnostics();
    let linted = diagnostics.iter().filter(|it| it.rule.name == EVERY_BODY.name);
    assert_eq!(Vec::from_iter(linted.map(|it| &text[it.range.clone()])), ["@g"]);
}

#[test]
fn no_lint_runs_on_an_unclosed_body() {
    static FAILING: [RuleGroup; 1] =
        [RuleGroup { body: |_, _| panic!("a lint ran"), ..RuleGroup::EMPTY }];
    let settings = Settings { lints: Lints(&FAILING), ..Settings::default() };
    let analysis = Analysis::new(b"define void @f() {\nret void\ndeclare void @g()", &settings);
    assert_eq!(list_rules(&analysis), ["syntax"]);
}
