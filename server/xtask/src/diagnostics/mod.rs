//! `cargo xtask diagnostics`: records the diagnostics of one binary and compares those of another.

mod record;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use llvet_ir::Version;
use rayon::prelude::*;
use record::{Record, collect_diagnostics, diff_diagnostics, read_record, write_record};

use crate::conformance::corpus;
use crate::conformance::groups::Groups;
use crate::llvm::Assembler;

#[derive(clap::Args)]
pub struct Arguments {
    action: Action,
    /// A directory of .ll files.
    directory: PathBuf,
    /// The directory of the record, which has one file for each version.
    record: PathBuf,
    /// The llvet executable [default: a release build].
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The LLVM versions [default: all].
    #[arg(long, value_name = "N", value_delimiter = ',')]
    llvm: Vec<Version>,
    /// Only the files whose path in the directory contains this.
    #[arg(long, default_value = "")]
    filter: String,
    /// Files to print for each rule.
    #[arg(long, default_value = "10")]
    examples: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Action {
    /// Write the record.
    Record,
    /// List the differences from the record, and fail if there is one.
    Compare,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { directory, filter, .. } = arguments;
    let mut paths = corpus::list_paths(directory)?;
    paths.retain(|path| path.contains(filter));
    ensure!(!paths.is_empty(), "no .ll path in {} contains {filter:?}", directory.display());
    let binary =
        std::path::absolute(arguments.binary.clone().map_or_else(crate::bench::build, Ok)?)?;
    let is_selected =
        |version: &Version| arguments.llvm.is_empty() || arguments.llvm.contains(version);
    let mut differences = Groups::default();
    for version in Version::all().filter(is_selected) {
        let actual = collect_diagnostics(&binary, directory, &paths, version)?;
        let count: usize = actual.values().map(|file| file.diagnostics.len()).sum();
        println!("LLVM {version}: {count} diagnostics in {} files", paths.len());
        match arguments.action {
            Action::Record => write_record(&actual, &arguments.record, version)?,
            Action::Compare => {
                let mut recorded = read_record(&arguments.record, version)?;
                recorded.retain(|path, _| path.contains(filter));
                add_differences(&recorded, &actual, directory, version, &mut differences)?;
            }
        }
    }
    differences.print("Differences, counted by file and version", arguments.examples);
    ensure!(differences.total() == 0, "the diagnostics differ from the record");
    if arguments.action == Action::Compare {
        println!("the diagnostics equal the record");
    }
    Ok(())
}

/// Adds an entry to `differences` for each file and rule whose diagnostics changed.
fn add_differences(
    recorded: &Record,
    actual: &Record,
    directory: &Path,
    version: Version,
    differences: &mut Groups,
) -> Result<()> {
    for path in recorded.keys() {
        ensure!(actual.contains_key(path), "{path} is recorded but does not exist");
    }
    let mut changed_paths = Vec::new();
    for (path, file) in actual {
        let old = recorded.get(path).with_context(|| format!("{path} is not in the record"))?;
        ensure!(old.content_hash == file.content_hash, "{path} changed since it was recorded");
        if old.diagnostics != file.diagnostics {
            changed_paths.push(path);
        }
    }
    if changed_paths.is_empty() {
        return Ok(());
    }
    let assembler = Assembler::new(version)?;
    let assemble = |path: &&String| assembler.check(&fs::read(directory.join(path))?);
    let results: Vec<_> = changed_paths.par_iter().map(assemble).collect::<Result<_>>()?;
    for (path, result) in changed_paths.into_iter().zip(results) {
        let changes = diff_diagnostics(&recorded[path].diagnostics, &actual[path].diagnostics);
        for (rule, changes) in changes.into_group_map_by(|&(_, diagnostic)| &diagnostic.rule) {
            let list = changes.iter().map(|(change, it)| format!("{change} {it}")).join(", ");
            differences.add(rule, format!("{path}\nllvm-as {version} {result}\n{list}"));
        }
    }
    Ok(())
}
