//! Formatting preserves semantics, is idempotent, and agrees with LLVM's printer.

use anyhow::Result;
use llvet_ide::{Document, format};
use llvet_verify::apply_edits;

use super::TestCase;
use super::tools::{difference, pipe};

pub fn check(case: &mut TestCase, is_valid: bool) -> Result<()> {
    let once = formatted(case, &case.text);
    let twice = formatted(case, &once);
    case.record("formatting twice equals once", once == twice, || difference(&once, &twice));
    let is_same = ink(&once).eq(ink(&case.text));
    case.record("formatting changes only white space", is_same, String::new);
    if !is_valid {
        return Ok(());
    }
    // Some modules that verify crash the writer of bitcode, or its reader.
    let Some(bitcode) = pipe(case, &["llvm-as"], &case.text)? else { return Ok(()) };
    let is_same = once == case.text || pipe(case, &["llvm-as"], &once)?.as_ref() == Some(&bitcode);
    case.record("a formatted file assembles to the same bitcode", is_same, String::new);
    if let Some(printed) = pipe(case, &["llvm-dis"], &bitcode)? {
        let again = formatted(case, &printed);
        case.record("llvm-dis's output is left alone", again == printed, || {
            difference(&printed, &again)
        });
    }
    Ok(())
}

fn formatted(case: &TestCase, text: &[u8]) -> Vec<u8> {
    apply_edits(text, &format::file_edits(&Document::new(text, &case.settings), 0..text.len()))
}

fn ink(text: &[u8]) -> impl Iterator<Item = &u8> {
    text.iter().filter(|byte| !byte.is_ascii_whitespace())
}
