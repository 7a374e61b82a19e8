//! Bulk fixing terminates, and its number of rechecks does not grow with the number of errors.

use llvet_ir::limits::MAX_ALIAS_NODES;
use llvet_test_support::StressInput;
use llvet_verify::limits::{MAX_DIAGNOSTICS, MAX_TRIED_BYTES};
use llvet_verify::{Analysis, Fixed, Safety, Settings, fix_all, retain_valid_fixes};

fn analyse(text: impl AsRef<[u8]>) -> Analysis {
    Analysis::new(text.as_ref(), &Settings { editable: true, ..Settings::default() })
}

fn fix(text: impl AsRef<[u8]>) -> Fixed {
    fix_all(&analyse(text), Safety::Unsafe)
}

fn rules(text: impl AsRef<[u8]>) -> Vec<&'static str> {
    analyse(text).diagnostics().iter().map(|diagnostic| diagnostic.rule.name).collect()
}

#[test]
fn many_errors_are_fixed_with_few_validations() {
    for name in [
        "casts needed on one line",
        "locals defined twice",
        "many wrong intrinsics",
        "misspelt locals in a chain",
        "named stores",
        "operands of the wrong type",
        "misplaced phis",
        "undeclared intrinsics",
        "values that need casts",
        "wrong intrinsics in one function",
    ] {
        let fixed = fix(StressInput::named(name).text(200));
        assert_eq!(rules(&fixed.text), [""; 0], "{name}");
        assert!(fixed.validation_count <= 2, "{name}: {} validations", fixed.validation_count);
    }
}

#[test]
fn fixes_that_cannot_be_correct_are_not_validated() {
    for name in ["misspelt locals", "phis that lack entries", "unclosed braces"] {
        assert_eq!(fix(StressInput::named(name).text(200)).validation_count, 0, "{name}");
    }
}

#[test]
fn errors_past_the_diagnostic_limit_are_fixed_in_the_same_round() {
    let fixed = fix(StressInput::named("missing terminators").text(2 * MAX_DIAGNOSTICS + 10));
    assert_eq!((fixed.validation_count, rules(&fixed.text)), (1, vec![]));
}

#[test]
fn fixes_that_introduce_errors_are_skipped_and_a_second_run_changes_nothing() {
    let count = 500;
    let fixed = fix(StressInput::named("fixes that introduce errors").text(count));
    assert_eq!(fixed.titles, vec!["Change to '%count'"; count]);
    assert_eq!(rules(&fixed.text), vec!["undefined-local"; count]);
    assert!(fixed.validation_count <= 5, "{} validations", fixed.validation_count);
    assert_eq!(fix(&fixed.text).titles, [""; 0]);
}

#[test]
fn a_fix_in_one_function_does_not_mask_an_error_added_to_another() {
    let lacking = "define void @g() {\n  br label %b\nb:\n  %p = phi i8\n  ret void\n}\n";
    let fixed = fix(StressInput::named("fixes that introduce errors").text(1) + lacking);
    assert_eq!((fixed.titles.len(), rules(&fixed.text)), (2, vec!["undefined-local"]));
}

#[test]
fn quick_fixes_are_validated_in_a_module_too_large_to_check_again() {
    let invalid = StressInput::named("fixes that introduce errors").text(1);
    let padding = format!("declare void @padding()\n;{}\n", "a".repeat(MAX_TRIED_BYTES));
    let spacing = StressInput::named("globals").text(1_000);
    let analysis = analyse([&*invalid, &spacing, &padding].concat());
    let mut fixable = analysis.fixes(0..invalid.len());
    retain_valid_fixes(&analysis, &mut fixable);
    assert_eq!(Vec::from_iter(fixable.iter().map(|(_, fixes)| fixes.len())), [1, 0]);
}

#[test]
fn quick_fixes_are_validated_even_if_one_costs_more_than_the_budget() {
    let padding = format!("  ;{}\n", "a".repeat(MAX_TRIED_BYTES));
    let invalid = StressInput::named("fixes that introduce errors").text(1);
    let analysis = analyse(invalid.replace("\n}", &format!("\n{padding}}}")));
    let mut fixable = analysis.fixes(0..analysis.module().len());
    retain_valid_fixes(&analysis, &mut fixable);
    assert_eq!(Vec::from_iter(fixable.iter().map(|(_, fixes)| fixes.len())), [1, 0]);
}

#[test]
fn an_alias_past_its_limit_is_named_once() {
    let diagnostics = analyse(StressInput::named("doubling type aliases").text(40)).diagnostics();
    let [only] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert_eq!(only.rule.name, "limit");
    assert!(only.message.contains(&MAX_ALIAS_NODES.to_string()), "{}", only.message);
}
