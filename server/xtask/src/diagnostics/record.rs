//! The diagnostics of one llvet binary for one LLVM version, as stored on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use llvet_ir::Version;
use serde::{Deserialize, Serialize};

/// The number of paths in one invocation of llvet.
const BATCH_SIZE: usize = 500;

/// The compared keys of `llvet check --format json`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    severity: String,
    pub rule: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { line, column, end_line, end_column, severity, .. } = self;
        write!(f, "{severity} at {line}:{column}-{end_line}:{end_column}")
    }
}

#[derive(Serialize, Deserialize)]
pub struct FileRecord {
    /// Distinguishes a changed input from a changed diagnostic.
    pub content_hash: String,
    /// Sorted.
    pub diagnostics: Vec<Diagnostic>,
}

/// By path, relative to the input directory.
pub type Record = BTreeMap<String, FileRecord>;

#[derive(Deserialize)]
struct OutputEntry {
    path: String,
    #[serde(flatten)]
    diagnostic: Diagnostic,
}

/// Runs `binary` on `paths`, which are relative to `directory`.
pub fn collect_diagnostics(
    binary: &Path,
    directory: &Path,
    paths: &[String],
    version: Version,
) -> Result<Record> {
    let mut record = Record::new();
    for path in paths {
        let content_hash = blake3::hash(&fs::read(directory.join(path))?).to_string();
        record.insert(path.clone(), FileRecord { content_hash, diagnostics: Vec::new() });
    }
    for batch in paths.chunks(BATCH_SIZE) {
        let output = Command::new(binary)
            .args(["check", "--format", "json", "--llvm", &version.to_string(), "--"])
            .args(batch)
            .current_dir(directory)
            .output()
            .with_context(|| format!("cannot run {}", binary.display()))?;
        ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "`llvet check --llvm {version}` failed ({}) on the batch that starts at {}:\n{}",
            output.status,
            batch[0],
            output.stderr.as_bstr()
        );
        for OutputEntry { path, diagnostic } in serde_json::from_slice::<Vec<_>>(&output.stdout)? {
            let file = record.get_mut(&path).with_context(|| format!("unexpected path {path}"))?;
            file.diagnostics.push(diagnostic);
        }
    }
    record.values_mut().for_each(|file| file.diagnostics.sort());
    Ok(record)
}

fn get_record_path(record_directory: &Path, version: Version) -> PathBuf {
    record_directory.join(format!("llvm-{version}.json"))
}

pub fn write_record(record: &Record, record_directory: &Path, version: Version) -> Result<()> {
    let path = get_record_path(record_directory, version);
    fs::create_dir_all(record_directory)?;
    fs::write(&path, serde_json::to_vec(record)?)
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn read_record(record_directory: &Path, version: Version) -> Result<Record> {
    let path = get_record_path(record_directory, version);
    let parse = || -> Result<Record> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    parse().with_context(|| format!("cannot read {}", path.display()))
}

/// The multiset difference of two sorted lists: the removed and the added diagnostics.
pub fn diff_diagnostics<'a>(
    recorded: &'a [Diagnostic],
    actual: &'a [Diagnostic],
) -> impl Iterator<Item = (&'static str, &'a Diagnostic)> {
    use itertools::EitherOrBoth::{Both, Left, Right};
    itertools::merge_join_by(recorded, actual, |left, right| left.cmp(right)).filter_map(|pair| {
        match pair {
            Left(diagnostic) => Some(("removed", diagnostic)),
            Right(diagnostic) => Some(("added", diagnostic)),
            Both(..) => None,
        }
    })
}

#[test]
fn a_changed_span_or_count_is_a_difference() {
    let create_diagnostic = |end_column| Diagnostic {
        line: 1,
        column: 1,
        end_line: 1,
        end_column,
        severity: "error".into(),
        rule: "syntax".into(),
    };
    let (recorded, actual) = ([2, 2, 3].map(create_diagnostic), [2, 4].map(create_diagnostic));
    let differences =
        diff_diagnostics(&recorded, &actual).map(|(change, it)| (change, it.end_column));
    assert_eq!(Vec::from_iter(differences), [("removed", 2), ("removed", 3), ("added", 4)]);
    assert_eq!(diff_diagnostics(&recorded, &recorded).count(), 0);
}
