//! `llvet check` against `opt -passes=lint`, and its growth on what the lints analyse.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use llvet_test_support::StressInput;

use super::process::{self, Cost};
use super::table::{Rows, milliseconds};
use crate::llvm;

const STRESS_INPUTS: [&str; 5] = [
    "chain of blocks",
    "ladder of loops",
    "allocas with lifetimes",
    "variables in a ladder of loops",
    "fields of one object",
];

fn measure(command: &mut Command, run_count: usize) -> Result<Cost> {
    let costs = (0..run_count).map(|_| process::run(command, 0));
    Ok(Cost::median(&costs.collect::<Result<Vec<_>>>()?))
}

pub fn compare_with_opt(
    rows: &Rows,
    path: &Path,
    check: Cost,
    assembler: Cost,
    run_count: usize,
) -> Result<()> {
    let mut command = Command::new(llvm::tool("opt", llvm::TOOLCHAIN));
    let lint = measure(command.args(["-passes=lint", "-disable-output"]).arg(path), run_count)?;
    rows.speed("check, against llvm-as", check.seconds, assembler.seconds, Some(3.0));
    rows.speed("check, against opt -passes=lint", check.seconds, lint.seconds, Some(4.0));
    Ok(())
}

pub fn measure_growth(binary: &Path, run_count: usize) -> Result<()> {
    let file = tempfile::Builder::new().suffix(".ll").tempfile()?;
    for name in STRESS_INPUTS {
        let [large, small] = [100_000, 10_000].map(|count| -> Result<f64> {
            fs::write(&file, StressInput::named(name).text(count))?;
            Ok(measure(Command::new(binary).arg("check").arg(file.path()), run_count)?
                .processor_seconds)
        });
        let measure = "check, processor time of 100,000 against 10,000";
        Rows(name).bounded(measure, [large?, small?], milliseconds, 15.0);
    }
    Ok(())
}
