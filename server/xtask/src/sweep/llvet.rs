//! llvet's diagnostics and fixes for a case.

use itertools::Itertools;
use llvet_ir::Version;
use llvet_verify::{Analysis, Diagnostic, Settings, Severity, apply_edits, retain_valid_fixes};

/// A case has one mutation, so this many fixes suffice.
const MAX_FIXES: usize = 8;

pub struct Repair {
    pub text: String,
    /// The errors of each rule that has more of them after a fix.
    pub new_errors: Vec<String>,
}

fn analyse(text: &[u8], version: Version) -> (Analysis, Vec<Diagnostic>) {
    let analysis = Analysis::new(text, &Settings { version, ..Settings::default() });
    let mut errors = analysis.diagnostics();
    errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
    (analysis, errors)
}

fn describe(error: &Diagnostic) -> String {
    format!("[{}] {}", error.rule.name, error.message)
}

pub fn errors(text: &str, version: Version) -> Vec<String> {
    analyse(text.as_bytes(), version).1.iter().map(describe).collect()
}

/// Applies the preferred fix of the first error that has one, as a user would, until none is left.
pub fn repair(text: &str, version: Version) -> Repair {
    let (mut text, mut new_errors) = (text.as_bytes().to_vec(), Vec::new());
    let (mut analysis, mut errors) = analyse(&text, version);
    for _ in 0..MAX_FIXES {
        let mut fixable = analysis.fixes(0..text.len());
        retain_valid_fixes(&analysis, &mut fixable);
        let mut of_errors =
            fixable.iter().filter(|(diagnostic, _)| diagnostic.severity == Severity::Error);
        let Some(fix) = of_errors.find_map(|(_, fixes)| fixes.first()) else { break };
        let before = errors.iter().counts_by(|error| error.rule.name);
        text = apply_edits(&text, &fix.edits);
        (analysis, errors) = analyse(&text, version);
        let after = errors.iter().counts_by(|error| error.rule.name);
        let is_new = |error: &&Diagnostic| after.get(error.rule.name) > before.get(error.rule.name);
        new_errors.extend(errors.iter().filter(is_new).map(describe));
    }
    Repair { text: String::from_utf8_lossy(&text).into_owned(), new_errors }
}
