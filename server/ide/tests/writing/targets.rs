//! Hover, `explain`, completion and `RUN` lines, where they concern the target.

use llvet_ide::completion::completions;
use llvet_ide::{Document, explain, hover};
use llvet_ir::Version;
use llvet_syntax::Text;
use llvet_verify::{Safety, Settings, Severity};

use crate::{CURSOR, at};

const X86: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

/// A function that lacks `+bmi2`.
const BZHI: &str = "define i32 @f(i32 %x) \"target-cpu\"=\"x86-64\" {\n  \
    %r = call i32 @llvm.x86.bmi.bzhi.32(i32 %x, i32 %x)\n  ret i32 %r\n}\n\
    declare i32 @llvm.x86.bmi.bzhi.32(i32, i32)\n";

/// The text after accepting each completion, in order.
fn list_results(marked: &str) -> Vec<String> {
    let (analysis, offset) = at(marked);
    let Some(completions) = completions(&analysis, offset) else { return Vec::new() };
    let apply = |insertion: &str| {
        let mut text = marked.replace(CURSOR, "");
        text.replace_range(completions.range.clone(), insertion);
        text
    };
    completions.items.iter().map(|item| apply(item.insertion.plain())).collect()
}

fn open(text: &str) -> Document {
    let lints = llvet_lint::LINTS;
    let settings =
        Settings { lints, editable: true, is_version_implicit: true, ..Settings::default() };
    Document::new(text.as_bytes(), &settings)
}

fn list_diagnostics(document: &Document) -> Vec<(&'static str, Severity)> {
    document.diagnostics().iter().map(|it| (it.rule.name, it.severity)).collect()
}

#[test]
fn explain_finds_an_intrinsic_by_its_builtin() {
    let page = explain("__builtin_ia32_pmaddwd256", Version::LATEST).unwrap().plain();
    assert!(page.contains("@llvm.x86.avx2.pmadd.wd("), "{page}");
    assert!(page.contains("Requires: +avx2\n\nC builtin: __builtin_ia32_pmaddwd256\n"), "{page}");
}

#[test]
fn hover_shows_the_requirement_of_the_instance_and_explain_those_of_all() {
    let vector = "<vscale x 1 x i64>";
    let (analysis, offset) = at(&format!(
        "declare {vector} @llvm.riscv.‸vadd.nxv1i64.nxv1i64.i64({vector}, {vector}, {vector}, i64)"
    ));
    let page = hover(&analysis, offset).unwrap().markup.plain();
    assert!(page.contains("Requires: +zve64x\n"), "{page}");
    let page = explain("riscv.vadd", Version::LATEST).unwrap().plain();
    assert!(page.contains("+zve32x") && page.contains("+zve64x"), "{page}");
}

#[test]
fn completion_replaces_one_feature_and_skips_those_that_are_listed() {
    let make_line =
        |list: &str| format!("{X86}attributes #0 = {{ \"target-features\"=\"{list}\" }}");
    let results = list_results(&make_line("+avx512f,+avx512v‸x,-fma"));
    assert!(results.contains(&make_line("+avx512f,+avx512vl,-fma")));
    assert!(
        results.iter().all(|it| it.contains("\"+avx512f,+avx512v") && it.ends_with(",-fma\" }"))
    );
    assert_eq!(list_results(&make_line("+fma4,-fma‸"))[0], make_line("+fma4,-fma"));
    assert!(!list_results(&make_line("+fma4,+fm‸")).contains(&make_line("+fma4,+fma4")));
}

#[test]
fn completion_offers_the_cpus_of_the_target() {
    let line = "declare void @f() \"target-cpu\"=\"";
    let results = list_results(&format!("{X86}{line}skyl‸"));
    assert_eq!(results[0], format!("{X86}{line}skylake"));
    assert!(list_results(&format!("{X86}{line}cortex‸\"")).is_empty());
    assert!(list_results(&format!("{X86}; {line}skyl‸")).is_empty());
}

#[test]
fn completion_offers_triples_their_components_and_their_layout() {
    let make_line = |triple: &str| format!("target triple = \"{triple}\"");
    assert_eq!(list_results(&make_line("nvptx‸"))[0], make_line("nvptx64-nvidia-cuda"));
    assert_eq!(
        list_results(&make_line("mips-mti-freeb‸-gnu")),
        [make_line("mips-mti-freebsd-gnu")]
    );
    let results = list_results(&format!("{X86}target datalayout = \"‸\""));
    assert!(matches!(&results[..], [only] if only.contains("\"e-m:e-p270")), "{results:?}");
}

#[test]
fn completion_ranks_usable_intrinsics_first() {
    let find_first = |cpu: &str| {
        let text =
            format!("{X86}define void @f() \"target-cpu\"=\"{cpu}\" {{\n  call @pmadd.wd‸\n}}");
        let (analysis, offset) = at(&text);
        completions(&analysis, offset).unwrap().items.remove(0).label
    };
    assert_eq!(find_first("x86-64"), "@llvm.x86.mmx.pmadd.wd");
    assert_eq!(find_first("haswell"), "@llvm.x86.avx2.pmadd.wd");
}

#[test]
fn a_run_line_that_may_supply_the_feature_silences_the_warning() {
    for (command, expected) in [
        ("llc < %s", Some(Severity::Warning)),
        ("llc -mtriple=x86_64-apple-macosx %s", Some(Severity::Warning)),
        ("not --crash llc %s", Some(Severity::Hint)),
        ("opt -S %s", Some(Severity::Hint)),
        ("llc -mattr=+bmi2 %s", None),
        ("llc --mcpu haswell %s", None),
        ("llc -mtriple i686 %s", None),
        ("llc %{flags} %s", None),
        ("%lli %s", None),
    ] {
        let document = open(&format!("; RUN: {command}\n{X86}{BZHI}"));
        let expected = Vec::from_iter(expected.map(|severity| ("missing-feature", severity)));
        assert_eq!(list_diagnostics(&document), expected, "{command}");
    }
}

#[test]
fn editing_a_run_line_updates_the_warning_and_the_fixes() {
    let (before, after) = ("; RUN: llc", format!(" %s\n{X86}{BZHI}"));
    let mut document = open(&format!("{before}{after}"));
    assert_eq!(list_diagnostics(&document).len(), 1);
    let (inserted, offset) = (" -mattr=+bmi2", before.len());
    let text = format!("{before}{inserted}{after}");
    document.edit(offset..offset, inserted.as_bytes(), &Text::new(&text));
    assert_eq!(list_diagnostics(&document), []);
    assert!(document.fixes(0..text.len()).is_empty());
    assert!(document.fix_all(text.as_bytes(), Safety::Unsafe).titles.is_empty());
}

#[test]
fn names_of_other_versions_are_silent_unless_a_version_is_selected() {
    let text =
        format!("{X86}declare void @f() \"target-features\"=\"+prefetchwt1,+avx10.1-256\"\n");
    assert_eq!(list_diagnostics(&open(&text)), []);
}
