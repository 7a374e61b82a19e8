//! The failures of each file's last test run, which are shown among its diagnostics.

use std::ops::Range;

use bstr::ByteSlice;
use dashmap::DashMap;
use futures::lock::Mutex;
use llvet_lit::lines::find_line_end;
use llvet_runner::{FAILURE_CODE, Failure};
use llvet_syntax::{Encoding, Position};
use serde_json::json;
use tower_lsp_server::gen_lsp_types as lsp;

use super::snapshot::Snapshot;

#[derive(Default)]
pub struct TestRuns {
    pub failures: DashMap<lsp::Uri, Vec<AnchoredFailure>>,
    /// Held during a run, so that tests occupy one worker and leave one for other tools.
    pub turn: Mutex<()>,
}

/// A failure that follows its line through edits elsewhere, and disappears if that is edited.
#[derive(Clone)]
pub struct AnchoredFailure {
    pub message: String,
    /// The closest line of the actual output, counted from 0.
    pub output_line: Option<usize>,
    line: u32,
    /// How many lines follow it.
    later_line_count: u32,
    line_text: String,
    /// Byte offsets into `line_text`.
    columns: Range<usize>,
}

impl AnchoredFailure {
    /// `failure` has offsets into `text`.
    pub fn new(text: &[u8], failure: &Failure) -> Self {
        let Range { start, end } = failure.range;
        let line_start = text[..start].rfind_byte(b'\n').map_or(0, |index| index + 1);
        let count_lines = |text: &[u8]| text.find_iter("\n").count() as u32;
        Self {
            message: failure.message.clone(),
            output_line: failure.actual_output.as_ref().map(|it| it.line_number.saturating_sub(1)),
            line: count_lines(&text[..start]),
            later_line_count: count_lines(&text[start..]),
            line_text: text[line_start..find_line_end(text, start)].to_str_lossy().into_owned(),
            columns: start - line_start..end - line_start,
        }
    }

    /// Its range in the text that was run.
    pub fn get_original_range(&self, encoding: Encoding) -> lsp::Range {
        let [start, end] = [self.columns.start, self.columns.end].map(|column| {
            let before = self.line_text.get(..column).unwrap_or_default();
            let width =
                if encoding == Encoding::Utf16 { before.encode_utf16().count() } else { column };
            lsp::Position { line: self.line, character: width as u32 }
        });
        lsp::Range { start, end }
    }

    /// Its range in `file`, if the line is unchanged and the edits were all above or all below it.
    fn locate(&self, file: &Snapshot) -> Option<Range<usize>> {
        let last_line = file.text.position(file.text.len(), Encoding::Utf8).line;
        [self.line, last_line.saturating_sub(self.later_line_count)].into_iter().find_map(|line| {
            let start = file.text.offset(Position { line, column: 0 }, Encoding::Utf8);
            let current = file.text.slice(file.text.lines_around(start..start));
            (current.trim_end_matches(['\r', '\n']) == self.line_text)
                .then(|| start + self.columns.start..start + self.columns.end)
        })
    }
}

impl Snapshot {
    /// Each failure that still applies, with its line in the actual output.
    fn list_test_failures(&self) -> Vec<(lsp::Diagnostic, Option<usize>)> {
        let failures = self.editor.test_runs.failures.get(&self.uri).map(|it| it.clone());
        let convert = |failure: AnchoredFailure| {
            let diagnostic = lsp::Diagnostic {
                range: self.file_range(failure.locate(self)?),
                severity: Some(lsp::DiagnosticSeverity::Error),
                code: Some(lsp::Code::String(FAILURE_CODE.into())),
                source: Some("llvet".into()),
                message: failure.message.into(),
                ..Default::default()
            };
            Some((diagnostic, failure.output_line))
        };
        failures.into_iter().flatten().filter_map(convert).collect()
    }

    pub fn list_test_diagnostics(&self) -> impl Iterator<Item = lsp::Diagnostic> {
        self.list_test_failures().into_iter().map(|(diagnostic, _)| diagnostic)
    }

    /// The action for a failure on the lines of `range`, if the client implements its command.
    pub fn create_test_output_action(&self, range: lsp::Range) -> Option<lsp::CodeAction> {
        self.editor.has_test_commands().then_some(())?;
        let lines = range.start.line..=range.end.line;
        let mut failures = self
            .list_test_failures()
            .into_iter()
            .filter(|it| lines.contains(&it.0.range.start.line));
        let (diagnostic, output_line) =
            failures.find_map(|(diagnostic, line)| Some((diagnostic, line?)))?;
        let title = String::from("Open the actual output beside the test");
        Some(lsp::CodeAction {
            title: title.clone(),
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic]),
            command: Some(lsp::Command {
                title,
                tooltip: None,
                command: "llvet.showTestOutput".into(),
                arguments: Some(vec![json!(self.uri), json!(output_line)]),
            }),
            ..Default::default()
        })
    }
}
