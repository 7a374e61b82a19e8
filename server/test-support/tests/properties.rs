use bstr::ByteSlice;
use llvet_ide::Document;
use llvet_ir::Version;
use llvet_test_support::formats::{DUMPS, INTRINSIC_RECORDS, InputFormat, LIT_TESTS};
use llvet_test_support::{
    EditGenerator, Sample, Session, apply_fixes, check_and_format, run_test_cases, samples,
};
use llvet_verify::Settings;

const EDITS_PER_TEST_CASE: usize = 50;
const EDITS_PER_LINE: usize = 12;

#[test]
fn edits_give_the_diagnostics_of_a_fresh_open() {
    #[cfg(debug_assertions)]
    cov_mark::check!(section_edited_without_rescan);
    run_test_cases(60, |random| {
        let mut session = Session::open(&Sample::any_file(random));
        let mut edit_generator = EditGenerator::new(random);
        for _ in 0..EDITS_PER_TEST_CASE {
            session.edit(&edit_generator.edit(session.text()));
        }
    });
}

#[test]
fn edits_of_a_callee_reach_its_calls() {
    #[cfg(debug_assertions)]
    cov_mark::check!(calls_rechecked_without_body);
    edit_what_is_used("declare ", "call ");
}

#[test]
fn edits_of_a_node_reach_its_attachments() {
    edit_what_is_used(" = !{", ", !");
}

#[test]
fn edits_of_a_numbered_node_recheck_its_attachments_without_the_body() {
    #[cfg(debug_assertions)]
    cov_mark::check!(deferred_check_without_body);
    edit_what_is_used(" = !{", ", !tbaa !0");
}

/// Edits the rest of a line with `definition`, in a sample that has `usage` too.
fn edit_what_is_used(definition: &str, usage: &str) {
    let has_both = |it: &&Sample| it.text.contains(definition) && it.text.contains(usage);
    let users = Vec::from_iter(samples().iter().filter(has_both));
    run_test_cases(150, |random| {
        let sample = random.choice(&users).unwrap().apart();
        let start = random.choice(Vec::from_iter(sample.text.match_indices(definition))).unwrap().0;
        let after = sample.text[start..].split_once('\n').map_or(0, |(_, rest)| rest.len() + 1);
        let (mut session, mut edit_generator) =
            (Session::open(&sample), EditGenerator::new(random));
        for _ in 0..EDITS_PER_LINE {
            let mut edit =
                edit_generator.edit(&session.text()[start..session.text().len() - after]);
            edit.range = start + edit.range.start..start + edit.range.end;
            session.edit(&edit);
        }
    });
}

#[test]
fn broken_text_is_checked_and_formatted() {
    let mut changed_count = 0;
    run_test_cases(1_000, |random| {
        let sample = Sample::any(random);
        let text = EditGenerator::spoil(random, sample.text.as_bytes());
        changed_count += usize::from(check_and_format(&text, &sample.settings()));
    });
    assert!(changed_count > 0, "formatting changed no input");
}

#[test]
fn fixes_of_broken_text_add_no_error() {
    let mut fix_count = 0;
    run_test_cases(200, |random| {
        let sample = Sample::any(random);
        fix_count +=
            apply_fixes(&EditGenerator::spoil(random, sample.text.as_bytes()), &sample.settings());
    });
    assert!(fix_count > 0, "no input had a fix");
}

#[test]
fn broken_lit_tests_are_checked_fixed_and_navigated() {
    check_mutants(&LIT_TESTS);
}

#[test]
fn broken_dumps_have_a_history() {
    check_mutants(&DUMPS);
}

#[test]
fn broken_intrinsic_records_are_rejected_or_usable() {
    check_mutants(&INTRINSIC_RECORDS);
}

fn check_mutants(format: &InputFormat) {
    let settings = Settings { lints: llvet_lint::LINTS, ..Settings::default() };
    let mut recognized_count = 0;
    run_test_cases(200, |random| {
        let mut text = format.choose_seed(random).to_vec();
        (0..random.u8(1..=3)).for_each(|_| format.mutate(&mut text, random));
        recognized_count += usize::from((format.check)(&text, &settings));
    });
    assert!(recognized_count > 0, "no mutant kept its format");
}

#[test]
fn every_sample_as_editors_save_it_gives_the_same_diagnostics() {
    for sample in samples() {
        let list_diagnostics = |text: &[u8]| -> Vec<_> {
            let all = Document::new(text, &sample.settings()).diagnostics().into_iter();
            let line = |offset| text[..offset].find_iter("\n").count();
            all.map(|diagnostic| {
                (line(diagnostic.range.start), diagnostic.rule.name, diagnostic.has_fix)
            })
            .collect()
        };
        let clean = sample.text.as_bytes();
        let lines = clean.trim_ascii_end().lines().map(|line| match line.strip_prefix(b"  ") {
            Some(code) if !code.contains(&b';') => [b"\t", code, b" ; caf\xe9"].concat(),
            _ => line.to_vec(),
        });
        let saved = bstr::join("\r\n", lines);
        assert_eq!(list_diagnostics(clean), list_diagnostics(&saved), "{}", sample.text);
    }
}

#[test]
fn formatting_does_not_make_a_dump_look_like_a_diff() {
    let text = b"; *** IR Dump After C on f ***\n  %a = wrong\n  %b = wrong }\"\n\t\n";
    check_and_format(text, &Settings::default());
}

#[test]
fn a_declaration_after_an_open_function_stays_apart_from_the_log() {
    let text = b"; *** IR Dump After C on f ***\n\
        define void @f() {\n  call i8 @llvm.stacksave.p0()\nRunning pass\n!0\n";
    apply_fixes(text, &Settings { version: Version::of(17), ..Settings::default() });
}
