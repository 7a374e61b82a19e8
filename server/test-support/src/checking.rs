//! Property: any byte sequence can be checked and formatted.

use bstr::{BStr, ByteSlice};
use itertools::Itertools;
use llvet_ide::Document;
use llvet_ide::format::file_edits;
use llvet_verify::{Diagnostic, Edit, Settings, apply_edits};

/// Asserts that formatting changes only whitespace, preserves the diagnostics and is idempotent.
/// Returns whether formatting changed `text`.
pub fn check_and_format(text: &[u8], settings: &Settings) -> bool {
    let document = Document::new(text, settings);
    let before = diagnostics_within(&document, text);
    let edits = file_edits(&document, 0..text.len());
    if edits.is_empty() {
        return false;
    }
    let formatted = apply_within(text, &edits);
    let document = Document::new(&formatted, settings);
    let account = || format!("{}\nwas formatted as\n{}", BStr::new(text), formatted.as_bstr());
    let ink =
        |text: &[u8]| text.iter().filter(|byte| !byte.is_ascii_whitespace()).copied().collect_vec();
    assert!(ink(text) == ink(&formatted), "more than white space changed:\n{}", account());
    let rules = |all: &[Diagnostic]| {
        all.iter().map(|diagnostic| diagnostic.rule.name).sorted().collect_vec()
    };
    assert_eq!(rules(&before), rules(&document.diagnostics()), "{}", account());
    assert_eq!(file_edits(&document, 0..formatted.len()), [], "{}", account());
    true
}

/// The diagnostics, each of whose ranges must lie in `text`.
pub(crate) fn diagnostics_within(document: &Document, text: &[u8]) -> Vec<Diagnostic> {
    let all = document.diagnostics();
    for diagnostic in &all {
        let mut ranges =
            diagnostic.related.iter().map(|(range, _)| range).chain([&diagnostic.range]);
        let is_within = ranges.all(|range| text.get(range.clone()).is_some());
        assert!(is_within, "{} lies outside\n{}", describe(diagnostic), BStr::new(text));
    }
    all
}

/// Applies `edits`, which must be sorted and non-overlapping, to `text`.
pub(crate) fn apply_within(text: &[u8], edits: &[Edit]) -> Vec<u8> {
    let bounds = edits.iter().flat_map(|edit| [edit.range.start, edit.range.end]);
    assert!(bounds.chain([text.len()]).is_sorted(), "{edits:?} do not fit\n{}", BStr::new(text));
    apply_edits(text, edits)
}

pub(crate) fn describe(diagnostic: &Diagnostic) -> String {
    let Diagnostic { severity, rule, range, message, related, has_fix } = diagnostic;
    format!("{severity}[{}] at {range:?}: {message} {related:?} (fix: {has_fix})", rule.name)
}
