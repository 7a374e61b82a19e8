//! `cargo xtask safety`: checks that `llvet fix` and `llvet fmt` are safe by default.

mod lit_tests;
mod mutants;
mod printed;
mod workspace;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use llvet_ir::Version;
use rayon::prelude::*;

use super::groups::{Groups, normalized};
use crate::llvm::{Assembler, TOOLCHAIN};
use printed::Equality;
use workspace::{Change, Corpus};

#[derive(clap::Args)]
pub struct Arguments {
    /// A directory of .ll files; its verdicts.tsv is used if it has one.
    directory: PathBuf,
    /// The checks to run.
    #[arg(long, value_delimiter = ',', default_value = "programs,versions,mutants,tests")]
    checks: Vec<Check>,
    /// The llvet executable [default: a release build].
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The explicit version, and the one whose tools print modules and run tests.
    #[arg(long, default_value_t = TOOLCHAIN)]
    llvm: Version,
    /// Only the files whose path in the directory contains this.
    #[arg(long, default_value = "")]
    filter: String,
    /// How many mutants to fix.
    #[arg(long, value_name = "COUNT", default_value = "10000")]
    mutants: usize,
    /// How many changed tests to run outside Verifier, Assembler and Bitcode.
    #[arg(long, value_name = "COUNT", default_value = "1000")]
    sample: usize,
    #[arg(long, default_value = "1")]
    seed: u32,
    /// Examples to print for each group.
    #[arg(long, default_value = "2")]
    examples: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Check {
    /// LLVM prints the same program before and after safe fixes.
    Programs,
    /// Without --llvm, no version that accepted a file rejects it after a fix.
    Versions,
    /// No safe fix of a mutant deletes a function, instruction, argument or phi entry.
    Mutants,
    /// Lit tests that pass still pass after fix and fmt.
    Tests,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let corpus = Corpus::load(arguments)?;
    let mut failure_count = 0;
    for check in &arguments.checks {
        let failures = match check {
            Check::Programs => check_programs(&corpus)?,
            Check::Versions => check_versions(&corpus)?,
            Check::Mutants => mutants::check(&corpus)?,
            Check::Tests => lit_tests::check(&corpus)?,
        };
        failures.print("Failures", arguments.examples);
        failure_count += failures.total();
    }
    ensure!(failure_count == 0, "{failure_count} failures");
    Ok(())
}

fn check_programs(corpus: &Corpus) -> Result<Groups> {
    let mut failures = Groups::default();
    let workspace = corpus.copy_modules()?;
    for command in corpus.list_safe_commands() {
        let changes = workspace.rewrite(&[&command])?;
        let compare = |change| printed::compare(corpus.arguments.llvm, change);
        let results: Vec<_> = changes.par_iter().map(compare).collect::<Result<_>>()?;
        let (mut valid_count, mut same_count) = (0, 0);
        for (change, result) in changes.iter().zip(results) {
            valid_count += usize::from(result != Equality::InvalidBefore);
            same_count += usize::from(result == Equality::Same);
            if let Equality::Different { before, after } = result {
                let example = format!("{} ({command})\n- {before}\n+ {after}", change.name);
                failures.add(normalized(&after), example);
            }
        }
        ensure!(valid_count > 0, "`{command}` changes no valid module, so nothing was compared");
        println!("`{command}` changes {valid_count} valid modules; {same_count} print the same");
    }
    Ok(failures)
}

fn check_versions(corpus: &Corpus) -> Result<Groups> {
    let mut failures = Groups::default();
    let workspace = corpus.copy_modules()?;
    for command in ["fix --include-tests", "fix --include-tests --unsafe"] {
        let changes = workspace.rewrite(&[command])?;
        ensure!(!changes.is_empty(), "`{command}` changes no module, so nothing was compared");
        let mut rejection_count = 0;
        for version in Version::all() {
            let assembler = Assembler::new(version)?;
            let find_rejection = |change: &Change| -> Result<_> {
                let after = assembler.check(&change.after)?;
                let is_broken =
                    !after.is_accepted() && assembler.check(&change.before)?.is_accepted();
                Ok(is_broken.then(|| (after, format!("{} ({command}, {version})", change.name))))
            };
            let rejections: Vec<_> =
                changes.par_iter().map(find_rejection).collect::<Result<_>>()?;
            for (result, example) in rejections.into_iter().flatten() {
                rejection_count += 1;
                failures.add(normalized(&result.to_string()), format!("{example}\n{result}"));
            }
        }
        println!(
            "`{command}` changes {} modules; a version that accepted one rejects it {rejection_count} times",
            changes.len()
        );
    }
    Ok(failures)
}
