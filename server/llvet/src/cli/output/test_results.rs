//! Prints the results of `llvet test`.

use std::io;

use anstream::{AutoStream, ColorChoice};
use anyhow::Result;
use itertools::Itertools;
use llvet_runner::{Failure, Report, Status as TestStatus};
use llvet_syntax::LineColumns;
use llvet_verify::{Severity, counted};
use serde::Serialize;

use super::human;
use super::located::{Label, LocatedDiagnostic};
use crate::cli::{Status, tell, write_all};
use crate::plain_text::{printable, printable_json};

/// Its fields are the `json` format.
#[derive(Serialize)]
struct TestResult {
    path: String,
    status: &'static str,
    failures: Vec<Label>,
    notes: Vec<String>,
}

pub struct TestReporter {
    is_json: bool,
    is_verbose: bool,
    results: Vec<(TestStatus, TestResult)>,
    write_result: Result<()>,
}

impl TestReporter {
    pub fn new(is_json: bool, is_verbose: bool) -> Self {
        Self { is_json, is_verbose, results: Vec::new(), write_result: Ok(()) }
    }

    /// `text` is that of the test at `path`.
    pub fn add(&mut self, path: &str, text: &[u8], report: Report) {
        let Report { status, failures, notes, log } = report;
        let positions =
            LineColumns::new(text, failures.iter().flat_map(|it| [it.range.start, it.range.end]));
        let failures = failures
            .into_iter()
            .map(|Failure { range, message, .. }| Label::new(range, message, &positions));
        let result = TestResult {
            path: path.into(),
            status: status.as_str(),
            failures: failures.collect(),
            notes,
        };
        if !self.is_json && self.write_result.is_ok() {
            let log = if self.is_verbose && status >= TestStatus::Failed { &log } else { "" };
            let output = render(&result, text, log);
            self.write_result =
                write_all(AutoStream::always(io::stdout().lock()), output.as_bytes());
        }
        self.results.push((status, result));
    }

    pub fn finish(mut self) -> Result<Status> {
        self.write_result?;
        let statuses = Vec::from_iter(self.results.iter().map(|(status, _)| *status).sorted());
        if self.is_json {
            self.results.sort_by(|a, b| a.1.path.cmp(&b.1.path));
            let results = Vec::from_iter(self.results.iter().map(|(_, result)| result));
            write_all(io::stdout().lock(), printable_json(&results)?.as_bytes())?;
        } else if !statuses.is_empty() {
            let counts = statuses
                .iter()
                .dedup_with_count()
                .map(|(count, status)| format!("{count} {}", describe(*status)));
            tell(format_args!("{}: {}.", counted(statuses.len(), "test"), counts.format(", ")));
        }
        Ok(match statuses.last() {
            Some(TestStatus::CouldNotRun) => Status::CouldNotRun,
            Some(TestStatus::Failed | TestStatus::UnexpectedPass) => Status::FoundErrors,
            _ => Status::Clean,
        })
    }
}

fn describe(status: TestStatus) -> &'static str {
    match status {
        TestStatus::Passed => "passed",
        TestStatus::ExpectedFailure => "failed as expected",
        TestStatus::Unsupported => "unsupported",
        TestStatus::Failed => "failed",
        TestStatus::UnexpectedPass => "passed unexpectedly",
        TestStatus::CouldNotRun => "could not run",
    }
}

fn render(result: &TestResult, text: &[u8], log: &str) -> String {
    let is_coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let indent = |lines: &str| {
        String::from_iter(
            lines.lines().map(|it| format!("  {}\n", printable(&it.replace('\t', " ")))),
        )
    };
    let mut output = format!("{}: {}\n", result.status, printable(&result.path));
    for failure in &result.failures {
        let (summary, details) = failure.message.split_once('\n').unwrap_or((&failure.message, ""));
        let diagnostic = LocatedDiagnostic {
            path: result.path.clone(),
            severity: Severity::Error,
            rule: llvet_runner::FAILURE_CODE,
            main: Label {
                path: None,
                message: summary.into(),
                range: failure.range.clone(),
                ..*failure
            },
            related: Vec::new(),
            fixable: false,
            snippet: String::new(),
        };
        output += &format!(
            "{}\n{}\n",
            human::render(&diagnostic, text, &Default::default(), is_coloured),
            indent(details)
        );
    }
    output.extend(result.notes.iter().map(|note| indent(&format!("note: {note}"))));
    output + &indent(log)
}
