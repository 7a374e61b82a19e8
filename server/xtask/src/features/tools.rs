//! Runs LLVM's tools on a text, and compares what they print.

use anyhow::Result;

use super::TestCase;

/// [`crate::llvm::pipe`] with the version of `case`.
pub fn pipe(case: &TestCase, words: &[&str], input: &[u8]) -> Result<Option<Vec<u8>>> {
    crate::llvm::pipe(case.settings.version, words, input)
}

/// The first line that differs.
pub fn difference(old: &[u8], new: &[u8]) -> String {
    let [old, new] = [old, new].map(String::from_utf8_lossy);
    let pair =
        old.split_inclusive('\n').zip(new.split_inclusive('\n')).find(|(old, new)| old != new);
    pair.map_or_else(String::new, |(old, new)| format!("{old:?} became {new:?}"))
}
