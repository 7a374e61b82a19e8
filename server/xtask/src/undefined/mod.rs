//! `cargo xtask undefined`: measures the rules on undefined behavior.

mod corpus;
mod llubi;
mod programs;
mod random_program;
mod values;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::bench;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    measurement: Measurement,
    /// Measure this binary instead of building one.
    #[arg(long, global = true)]
    binary: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Measurement {
    /// Check that the compiler output of correct programs has no warning.
    Programs(programs::Arguments),
    /// Compare with `opt -passes=lint` on a directory, with its RUN lines removed.
    Corpus(corpus::Arguments),
    /// Count the flagged tests of llubi, LLVM's checking interpreter.
    Llubi { directory: PathBuf },
    /// Confirm with `opt` the constants and the poison in seeded random programs.
    Values(values::Arguments),
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let get_binary = || arguments.binary.clone().map_or_else(bench::build, Ok);
    match &arguments.measurement {
        Measurement::Programs(arguments) => programs::run(arguments, &get_binary()?),
        Measurement::Corpus(arguments) => corpus::run(arguments, &get_binary()?),
        Measurement::Llubi { directory } => llubi::run(directory, &get_binary()?),
        Measurement::Values(arguments) => values::run(arguments),
    }
}

/// One element of the output of `llvet check --format json`.
#[derive(Deserialize)]
struct Diagnostic {
    path: PathBuf,
    line: usize,
    severity: String,
    rule: String,
    message: String,
}

impl Diagnostic {
    fn is_undefined_behavior(&self) -> bool {
        self.rule == "call-mismatch" || llvet_lint::is_undefined_behavior(&self.rule)
    }
}

fn check(binary: &Path, path: &Path) -> Result<Vec<Diagnostic>> {
    let output = Command::new(binary).args(["check", "--format", "json"]).arg(path).output()?;
    serde_json::from_slice(&output.stdout)
        .with_context(|| format!("llvet failed: {}", String::from_utf8_lossy(&output.stderr)))
}
