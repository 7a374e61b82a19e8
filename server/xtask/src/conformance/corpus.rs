//! The plain modules of a directory, with their recorded `llvm-as` results.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use llvet_ir::Version;
use llvet_verify::fixture;
use walkdir::WalkDir;

use crate::llvm::AssemblerResult;

pub struct File {
    /// Relative to the directory.
    pub name: String,
    pub recorded: Option<AssemblerResult>,
}

/// In a fixed order, so that a seed always gives the same mutants.
pub fn plain_modules(directory: &Path, version: Version, filter: &str) -> Result<Vec<File>> {
    files(directory, version, filter, true)
}

/// The plain modules, or else the files that go through `split-file` or `sed`.
pub fn files(directory: &Path, version: Version, filter: &str, plain: bool) -> Result<Vec<File>> {
    let table = directory.join("verdicts.tsv");
    let mut files = match table.exists() {
        true => from_table(&String::from_utf8_lossy(&fs::read(table)?), version, plain)?,
        false => from_disk(directory, plain)?,
    };
    files.retain(|file| file.name.contains(filter));
    Ok(files)
}

/// The columns are path, shape, verdict and message; the third's heading names the version.
fn from_table(table: &str, version: Version, plain: bool) -> Result<Vec<File>> {
    let mut lines = table.lines();
    let is_same_version =
        lines.next().is_some_and(|header| header.contains(&format!(" {version}.")));
    let mut files = Vec::new();
    for line in lines {
        let mut columns = line.splitn(4, '\t');
        let mut column =
            || columns.next().with_context(|| format!("verdicts.tsv: too few columns in {line:?}"));
        let (name, file_kind, assembler_result, message) =
            (column()?, column()?, column()?, column().unwrap_or_default());
        let assembler_result = match assembler_result {
            "accept" => AssemblerResult::Accept,
            "accept-with-warning" => AssemblerResult::Warn { message: message.to_owned() },
            "reject" => AssemblerResult::rejection(
                message.rsplit("does not verify as correct! ").next().unwrap_or(message),
            ),
            _ => AssemblerResult::Crash,
        };
        if (file_kind == "module") == plain {
            files.push(File {
                name: name.to_owned(),
                recorded: is_same_version.then_some(assembler_result),
            });
        }
    }
    Ok(files)
}

/// Writes each fixture module for `version` to `output_directory`, as `FILE-LINE.ll`.
pub fn export_fixtures(version: Version, output_directory: &Path) -> Result<()> {
    let directory = crate::project_root().join("fixtures");
    for path in list_paths(&directory)? {
        let file = fs::read_to_string(directory.join(&path))?;
        let stem = path.trim_end_matches(".ll").replace(std::path::MAIN_SEPARATOR, "-");
        for case in fixture::cases(&file).into_iter().filter(|case| case.version == version) {
            fs::write(output_directory.join(format!("{stem}-{}.ll", case.line)), case.text)?;
        }
    }
    Ok(())
}

/// The `.ll` files under `directory`, relative to it and sorted.
pub fn list_paths(directory: &Path) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(directory).min_depth(1).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension() == Some("ll".as_ref()) && path.is_file() {
            paths.push(path.strip_prefix(directory)?.display().to_string());
        }
    }
    Ok(paths)
}

fn from_disk(directory: &Path, plain: bool) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for name in list_paths(directory)? {
        if is_plain(&String::from_utf8_lossy(&fs::read(directory.join(&name))?)) == plain {
            files.push(File { name, recorded: None });
        }
    }
    Ok(files)
}

/// A file that is split or rewritten before LLVM parses it has no `llvm-as` result of its own.
fn is_plain(text: &str) -> bool {
    let mut commands = text.lines().filter_map(|line| line.split_once("RUN:"));
    !commands
        .any(|(_, command)| matches!(command.split_whitespace().next(), Some("sed" | "split-file")))
}

#[test]
fn recorded_results_apply_only_to_their_version() {
    let table = "path\tshape\tllvm-as 22.1.8\tmessage\na.ll\tmodule\treject\t4:2: error: bad\nb.ll\tsed\taccept\t\n";
    let recorded = |number| {
        from_table(table, Version::of(number), true).unwrap().into_iter().map(|file| file.recorded)
    };
    assert!(
        recorded(22).eq([Some(AssemblerResult::Reject { line: Some(4), message: "bad".into() })])
    );
    assert!(recorded(19).eq([None]));
}
