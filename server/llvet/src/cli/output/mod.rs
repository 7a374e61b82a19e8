//! Prints diagnostics in each of the formats.

mod human;
mod lines;
mod located;
mod sarif;
mod summary;
mod test_results;

use std::io;

use anstream::{AutoStream, ColorChoice};
use anyhow::Result;
use itertools::Itertools;
use llvet_ide::DetectedVersion;
use llvet_syntax::LineColumns;
use llvet_verify::Severity;

use super::arguments::{Format, ReportOptions};
use super::failures::Failures;
use super::linking::{LinkInput, Linker};
use super::{Status, tell, write_all};
use crate::plain_text::printable_json;
use located::{LocatedDiagnostic, locate_external_labels};
pub use test_results::TestReporter;

/// How many hints on unchecked text the `human` format prints without `--show-hints`.
const MAX_PRINTED_OMISSIONS: usize = 20;

/// All that printing needs to know about one file, so that its text can be dropped.
pub struct FileReport {
    diagnostics: Vec<LocatedDiagnostic>,
    /// `None` if the file holds no module.
    version: Option<DetectedVersion>,
}

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Reporter {
    options: ReportOptions,
    stream: Stream,
    is_coloured: bool,
}

impl Reporter {
    pub fn new(options: ReportOptions, stream: Stream) -> Self {
        let colour = match stream {
            Stream::Stdout => AutoStream::choice(&io::stdout()),
            Stream::Stderr => AutoStream::choice(&io::stderr()),
        };
        Self { options, stream, is_coloured: colour != ColorChoice::Never }
    }

    /// Whether a diagnostic of `severity` makes the exit status 1.
    fn is_failure(&self, severity: Severity) -> bool {
        severity == Severity::Error || severity == Severity::Warning && self.options.deny_warnings
    }

    /// Whether the `human` format prints a diagnostic of `severity` with its source lines.
    fn shows_snippet(&self, severity: Severity) -> bool {
        severity > Severity::Hint || self.options.show_hints
    }

    pub fn create_report(&self, input: &LinkInput, linker: &Linker) -> FileReport {
        let (path, text, document) = (&input.source.name, &input.text[..], &input.document);
        let mut diagnostics = document.diagnostics();
        diagnostics
            .retain(|diagnostic| !self.options.quiet || self.is_failure(diagnostic.severity));
        // Confirming costs a dry run of `fix`, and only JSON and the summary show the result.
        let has_summary = self.options.format == Format::Human && !self.options.quiet;
        if has_summary || self.options.format == Format::Json {
            document.confirm_fixes(&mut diagnostics);
        }
        let ranges = diagnostics.iter().flat_map(|diagnostic| {
            diagnostic.related.iter().map(|(range, _)| range).chain([&diagnostic.range])
        });
        let positions = LineColumns::new(text, ranges.flat_map(|range| [range.start, range.end]));
        let external = locate_external_labels(input.labels.iter().flatten(), &linker.texts);
        let located_diagnostics = diagnostics.into_iter().map(|diagnostic| {
            let labels = document.find_link_diagnostic(&diagnostic).map(|it| &input.labels[it]);
            let mut located = LocatedDiagnostic::new(path, diagnostic, &positions);
            located.related.extend(labels.into_iter().flatten().map(&external));
            if self.options.format == Format::Human && self.shows_snippet(located.severity) {
                located.snippet = human::render(&located, text, &linker.texts, self.is_coloured);
            }
            located
        });
        let version = (!document.sections().is_empty()).then(|| document.version().clone());
        FileReport { diagnostics: located_diagnostics.collect(), version }
    }

    pub fn print(&self, files: &[FileReport], failures: &Failures) -> Result<Status> {
        let located_diagnostics: Vec<&LocatedDiagnostic> =
            files.iter().flat_map(|file| &file.diagnostics).collect();
        let each = located_diagnostics.iter().copied();
        let mut hidden_count = 0;
        let text: String = match self.options.format {
            Format::Human => {
                let (shown, hints): (Vec<_>, Vec<_>) =
                    each.partition(|it| self.shows_snippet(it.severity));
                let omissions = hints.iter().copied().filter(|hint| hint.is_omission());
                let omissions = omissions.unique_by(|hint| (&hint.path, &hint.main.message));
                let omissions =
                    Vec::from_iter(omissions.take(MAX_PRINTED_OMISSIONS).map(lines::concise));
                hidden_count = hints.len() - omissions.len();
                let snippets = shown.iter().flat_map(|diagnostic| [&diagnostic.snippet, "\n\n"]);
                snippets.chain(omissions.iter().map(String::as_str)).collect()
            }
            Format::Concise => each.map(lines::concise).collect(),
            Format::Github => each.map(lines::github).collect(),
            Format::Json => printable_json(&located_diagnostics)?,
            Format::Sarif => printable_json(&sarif::create_log(&located_diagnostics, failures))?,
        };
        // The choice is made already; this only turns on escape codes in a Windows console.
        match self.stream {
            Stream::Stdout => write_all(AutoStream::always(io::stdout().lock()), text.as_bytes())?,
            Stream::Stderr => write_all(AutoStream::always(io::stderr().lock()), text.as_bytes())?,
        }
        if self.options.format == Format::Human && !self.options.quiet && !files.is_empty() {
            summary::describe_versions(files).into_iter().for_each(tell);
            tell(summary::describe_totals(files, hidden_count > 0, self.options.link));
        }
        let has_failures =
            located_diagnostics.iter().any(|located| self.is_failure(located.severity));
        Ok(if has_failures { Status::FoundErrors } else { Status::Clean }
            .max(failures.get_status()))
    }
}
