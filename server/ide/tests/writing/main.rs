//! Hover, completion, signature help and inlay hints, on `module.ll`. A `‸` marks the cursor.

mod completion;
mod hints;
mod hover;
mod llvm_23;
mod random_positions;
mod targets;

use llvet_ir::Version;
use llvet_verify::{Analysis, Settings};

const MODULE: &str = include_str!("module.ll");
const CURSOR: char = '‸';

fn analyse(text: &str, version: u8) -> Analysis {
    Analysis::new(
        text.as_bytes(),
        &Settings { version: Version::of(version), ..Settings::default() },
    )
}

/// The text without its cursor, analysed, and the cursor's offset.
fn at(marked: &str) -> (Analysis, usize) {
    at_version(marked, 22)
}

fn at_version(marked: &str, version: u8) -> (Analysis, usize) {
    (analyse(&marked.replace(CURSOR, ""), version), marked.find(CURSOR).expect("a cursor"))
}

/// The module with the cursor in the first occurrence of some text.
fn marked(text: &str) -> String {
    let unmarked = text.replace(CURSOR, "");
    assert!(MODULE.contains(&unmarked), "{unmarked}");
    MODULE.replacen(&unmarked, text, 1)
}

/// The module with a new line in the block `left`, before its terminator.
fn typing(line: &str) -> String {
    MODULE.replacen("  br label %join", &format!("  {line}\n  br label %join"), 1)
}
