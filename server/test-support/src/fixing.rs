//! Property: fixes introduce no errors.

use bstr::{BStr, ByteSlice};
use itertools::Itertools;
use llvet_ide::Document;
use llvet_verify::{Diagnostic, Safety, Settings, Severity};

use crate::checking::{apply_within, describe};

/// Each fix costs an analysis from scratch, and a text's fixes for one rule are similar.
const DIAGNOSTICS_PER_RULE: usize = 2;

/// Asserts that no fix introduces an error, alone or in bulk, and that bulk fixing is idempotent.
/// Returns the number of fixes that were applied alone.
pub fn apply_fixes(text: &[u8], settings: &Settings) -> usize {
    let document = Document::new(text, settings);
    let before = errors(&document);
    let fixable = document.fixes(0..text.len());
    let mut fix_count = 0;
    let by_rule = fixable.iter().into_group_map_by(|(diagnostic, _)| diagnostic.rule.name);
    for (diagnostic, fixes) in
        by_rule.values().flat_map(|fixable| fixable.iter().take(DIAGNOSTICS_PER_RULE))
    {
        for fix in fixes {
            fix_count += 1;
            let fixed = apply_within(text, &fix.edits);
            let after = errors(&Document::new(&fixed, settings));
            assert!(
                after.len() <= before.len(),
                "'{}' for {} adds an error: {:#?}\n{}\nbecame\n{}",
                fix.title,
                describe(diagnostic),
                after
                    .iter()
                    .filter(|it| before.iter().all(|old| old.message != it.message))
                    .map(describe)
                    .collect_vec(),
                BStr::new(text),
                fixed.as_bstr()
            );
        }
    }
    for safety in [Safety::Safe, Safety::Unsafe].into_iter().filter(|_| !fixable.is_empty()) {
        let mut document = document.clone();
        let fixed = document.fix_all(text, safety).text;
        let account = || format!("{}\nbecame\n{}", BStr::new(text), fixed.as_bstr());
        assert!(
            errors(&document).len() <= before.len(),
            "{safety:?} fixes add an error\n{}",
            account()
        );
        let again = document.fix_all(&fixed, safety).titles;
        assert!(again.is_empty(), "a second run applies {again:?}\n{}", account());
    }
    fix_count
}

fn errors(document: &Document) -> Vec<Diagnostic> {
    document
        .diagnostics()
        .into_iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .collect()
}
