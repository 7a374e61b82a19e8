//! A diagnostic with its lines and columns. Its fields are the `json` format.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use llvet_ide::link::{ExternalLabel, FileName};
use llvet_ir::Bytes;
use llvet_syntax::LineColumns;
use llvet_verify::rules::file::{FLEX_LEXER, UNCHECKED_TEXT};
use llvet_verify::{Diagnostic, Severity};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
pub struct LocatedDiagnostic {
    pub path: String,
    #[serde(serialize_with = "serialize_severity")]
    pub severity: Severity,
    pub rule: &'static str,
    #[serde(flatten)]
    pub main: Label,
    pub related: Vec<Label>,
    pub fixable: bool,
    /// The `human` format, which is rendered while the file's text is in memory.
    #[serde(skip)]
    pub snippet: String,
}

/// A message about a range of text. The end column is exclusive.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    /// Set if it is in another file than its diagnostic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub message: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    #[serde(skip)]
    pub range: Range<usize>,
}

impl Label {
    pub fn new(range: Range<usize>, message: String, positions: &LineColumns) -> Self {
        let (start, end) = (positions.get(range.start), positions.get(range.end));
        let (line, column, end_line, end_column) = (start.line, start.column, end.line, end.column);
        Self { path: None, message, line, column, end_line, end_column, range }
    }
}

/// A converter for each of `labels`. `texts` has the text of their files.
pub fn locate_external_labels<'a>(
    labels: impl Iterator<Item = &'a ExternalLabel>,
    texts: &HashMap<FileName, Bytes>,
) -> impl Fn(&ExternalLabel) -> Label {
    let by_file =
        labels.into_group_map_by(|label| &label.file).into_iter().map(|(file, labels)| {
            let offsets = labels.iter().flat_map(|label| [label.range.start, label.range.end]);
            (file, LineColumns::new(&texts[file], offsets))
        });
    let positions: HashMap<_, _> = by_file.collect();
    move |ExternalLabel { file, range, message }| Label {
        path: Some(file.to_string()),
        ..Label::new(range.clone(), (*message).into(), &positions[file])
    }
}

impl LocatedDiagnostic {
    pub fn new(path: &str, diagnostic: Diagnostic, positions: &LineColumns) -> Self {
        let create_label = |(range, message)| Label::new(range, message, positions);
        Self {
            path: path.to_owned(),
            severity: diagnostic.severity,
            rule: diagnostic.rule.name,
            main: create_label((diagnostic.range, diagnostic.message)),
            related: diagnostic.related.into_iter().map(create_label).collect(),
            fixable: diagnostic.has_fix,
            snippet: String::new(),
        }
    }

    /// Whether it says that some text was not checked.
    pub fn is_omission(&self) -> bool {
        [UNCHECKED_TEXT.name, FLEX_LEXER.name].contains(&self.rule)
    }
}

fn serialize_severity<S: Serializer>(
    severity: &Severity,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(severity)
}
