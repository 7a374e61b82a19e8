//! An edit of a callee or an attribute group updates the lints without rechecking a body.

use llvet_lint::LINTS;
use llvet_syntax::ITEM_BYTES;
use llvet_verify::{Analysis, Settings};

/// The rules that are reported after `old` becomes `new` in `declarations`, which precede a
/// function with `body` in another item.
fn edit_declarations(declarations: &str, body: &str, [old, new]: [&str; 2]) -> Vec<&'static str> {
    let padding = " ".repeat(ITEM_BYTES);
    let text = format!(
        "{declarations}\ndefine void @f(ptr %p) #0 {{\n{body}\n;{padding}\nret void\n}}\n\
         attributes #0 = {{ cold }}\n"
    );
    let settings = Settings { editable: true, lints: LINTS, ..Settings::default() };
    let mut analysis = Analysis::new(text.as_bytes(), &settings);
    assert_eq!(analysis.diagnostics(), []);
    let expected = Analysis::new(text.replacen(old, new, 1).as_bytes(), &settings).diagnostics();

    let start = text.find(old).unwrap();
    analysis.edit(start..start + old.len(), new.as_bytes());
    {
        cov_mark::check_count!(body_checked, 0);
        analysis.verify();
    }
    assert_eq!(analysis.diagnostics(), expected);
    expected.iter().map(|diagnostic| diagnostic.rule.name).collect()
}

#[test]
fn an_edit_of_the_group_of_a_function_does_not_recheck_its_body() {
    for (attribute, rule) in
        [("naked", "naked-function"), ("memory(none)", "contradicted-attribute")]
    {
        assert_eq!(edit_declarations("", "store i8 0, ptr %p", ["cold", attribute]), [rule]);
    }
}

#[test]
fn an_edit_of_a_callee_rechecks_only_its_calls() {
    for (call, edit, rule) in [
        ("call void @g(ptr null)", ["(ptr", "(ptr nonnull"], "violated-constraint"),
        ("call void @g(ptr %p)", ["(ptr", "(ptr byval(i8)"], "abi-mismatch"),
        ("call void @g(ptr %p)", ["declare", "declare fastcc"], "call-mismatch"),
    ] {
        assert_eq!(edit_declarations("declare void @g(ptr)", call, edit), [rule]);
    }
}

#[test]
fn an_error_in_a_call_hides_the_lints_without_rechecking_the_body() {
    let padding = " ".repeat(ITEM_BYTES);
    let create_text = |qualifier: &str| {
        format!(
            "declare void @g() {qualifier}\ndeclare fastcc void @h()\ndefine void @f() {{\n\
             call void @h()\ncall void @g()\n;{padding}\nret void\n}}\n\
             define void @k() {{\ncall void @h()\nret void\n}}\n"
        )
    };
    let settings = Settings { editable: true, lints: LINTS, ..Settings::default() };
    let analyse = |qualifier| Analysis::new(create_text(qualifier).as_bytes(), &settings);
    let [valid, invalid] = ["", "addrspace(1)"].map(|qualifier| analyse(qualifier).diagnostics());
    assert!(valid[0].message.starts_with("2 calls"), "{valid:?}");
    assert!(invalid.iter().any(|it| it.message.starts_with("this call")), "{invalid:?}");

    let start = "declare void @g() ".len();
    let mut analysis = analyse("addrspace(1)");
    analysis.verify();
    // The lints have not run on the function yet, so this edit checks its body.
    analysis.edit(start..start + "addrspace(1)".len(), b"");
    assert_eq!(analysis.diagnostics(), valid);
    cov_mark::check_count!(body_checked, 0);
    for (old, new, expected) in [("", "addrspace(1)", invalid), ("addrspace(1)", "", valid)] {
        analysis.edit(start..start + old.len(), new.as_bytes());
        assert_eq!(analysis.diagnostics(), expected);
    }
}
