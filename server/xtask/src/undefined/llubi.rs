//! The tests of llubi that end in undefined behavior should be flagged, and the clean ones not.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::check;
use crate::conformance::corpus::list_paths;

const MIN_FLAGGED_PERCENT: usize = 70;

pub fn run(directory: &Path, binary: &Path) -> Result<()> {
    // Flagged and total.
    let (mut undefined, mut clean) = ((0, 0), (0, 0));
    for name in list_paths(directory)? {
        let path = directory.join(&name);
        let text = fs::read_to_string(&path)?;
        let is_undefined = text.contains("Immediate UB detected");
        if !is_undefined && (text.contains("not llubi") || text.contains("poison")) {
            continue;
        }
        // The diagnostics are hints, as the files have RUN lines.
        let is_flagged = check(binary, &path)?.iter().any(|it| it.is_undefined_behavior());
        if is_flagged != is_undefined {
            println!("{}: {name}", if is_flagged { "false alarm" } else { "missed" });
        }
        let counts = if is_undefined { &mut undefined } else { &mut clean };
        *counts = (counts.0 + usize::from(is_flagged), counts.1 + 1);
    }
    println!("flagged {} of {} tests that end in undefined behavior", undefined.0, undefined.1);
    println!("flagged {} of {} tests that run cleanly without poison", clean.0, clean.1);
    ensure!(undefined.1 > 0, "{} has no test of llubi", directory.display());
    ensure!(
        100 * undefined.0 >= MIN_FLAGGED_PERCENT * undefined.1 && clean.0 == 0,
        "expected {MIN_FLAGGED_PERCENT}% of the first and none of the second"
    );
    Ok(())
}
