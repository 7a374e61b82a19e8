//! The lines that end the `human` format.

use itertools::Itertools;
use llvet_ide::{DetectedVersion, VersionSource};
use llvet_verify::{Severity, counted};

use super::FileReport;

/// One line for each LLVM version and source of it, such as the producer.
pub fn describe_versions(files: &[FileReport]) -> Vec<String> {
    let get_key = |version: &&DetectedVersion| (version.llvm, version.source.name());
    let versions = files.iter().filter_map(|file| file.version.as_ref()).sorted_by_key(get_key);
    let versions = versions.collect_vec();
    let groups = versions.chunk_by(|first, second| get_key(first) == get_key(second));
    let describe = |group: &[&DetectedVersion]| {
        let scope = match group.len() {
            count if count == versions.len() => String::new(),
            count => format!(" for {}", counted(count, "file")),
        };
        let reason = group.iter().map(|version| version.format_reason()).all_equal_value();
        let reason =
            reason.unwrap_or_else(|_| format!("detected from each {}", group[0].source.name()));
        format!("Used LLVM {}{scope}: {reason}.", group[0].llvm)
    };
    groups.map(describe).collect()
}

/// `has_hidden_hints` is true if some hints were counted but not printed. `links_all` is the flag
/// `--link`.
pub fn describe_totals(files: &[FileReport], has_hidden_hints: bool, links_all: bool) -> String {
    let diagnostics = files.iter().flat_map(|file| &file.diagnostics);
    let counts = diagnostics.clone().counts_by(|diagnostic| diagnostic.severity);
    let totals = [Severity::Error, Severity::Warning, Severity::Hint].map(|severity| match counts
        .get(&severity)
    {
        Some(&count) => Some(counted(count, &severity.to_string()).to_string()),
        None => (severity == Severity::Error).then(|| "no errors".into()),
    });
    let mut line = format!("Checked {}: ", counted(files.len(), "file"));
    line += &totals.iter().flatten().join(", ");
    line += if has_hidden_hints { " (--show-hints prints them)." } else { "." };
    let partial = files.iter().filter(|file| file.diagnostics.iter().any(|it| it.is_omission()));
    if let count @ 1.. = partial.count() {
        line += &format!(" Not fully checked: {}.", counted(count, "file"));
    }
    if let count @ 1.. = diagnostics.filter(|diagnostic| diagnostic.fixable).count() {
        let flags = format_version_flag(files) + if links_all { " --link" } else { "" };
        line += &format!(" {count} with a fix: see `llvet fix --unsafe --diff{flags}`.");
    }
    line
}

/// ` --llvm N` if that version was selected for all files. Without it, `fix` would not migrate.
fn format_version_flag(files: &[FileReport]) -> String {
    match files.iter().filter_map(|file| file.version.as_ref()).all_equal_value() {
        Ok(DetectedVersion { llvm, source: VersionSource::Explicit }) => format!(" --llvm {llvm}"),
        _ => String::new(),
    }
}
