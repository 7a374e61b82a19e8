//! One version of an open file, and conversions between its offsets and the protocol's positions.

use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::sync::Arc;

use bstr::ByteSlice;
use llvet_ide::{Document, Section, differing_ranges};
use llvet_parallel::check_cancelled;
use llvet_syntax::{Encoding, Position, Text};
use llvet_verify::{Analysis, Edit};
use tower_lsp_server::gen_lsp_types as lsp;

use super::content_change::SyncError;
use super::editor::Editor;
use super::links::FileLinks;
use super::revision::Revision;

/// Its offsets count from the start of the file; those of a [`View`], from the start of a module.
#[derive(Clone)]
pub struct Snapshot {
    pub uri: lsp::Uri,
    pub version: Option<i32>,
    pub revision: Revision,
    pub text: Text,
    /// Has the byte offsets of `text`, and the lines and columns that the client counts.
    pub client_text: Text,
    /// If set, `text` may differ from the client's, so no edit may be sent.
    pub sync_error: Option<SyncError>,
    /// `exclude` in `llvet.toml` matches the file: it gets no diagnostics, fixes or formatting.
    pub is_excluded: bool,
    pub encoding: Encoding,
    pub document: Arc<Document>,
    pub editor: Arc<Editor>,
    pub links: FileLinks,
}

impl Snapshot {
    /// A range whose ends are swapped is put in order.
    pub fn file_bytes(&self, range: lsp::Range) -> Range<usize> {
        let [start, end] = [range.start, range.end].map(|end| {
            let position = Position { line: end.line, column: end.character };
            self.client_text.offset(position, self.encoding)
        });
        start.min(end)..start.max(end)
    }

    /// Checks for cancellation, as every long answer converts many positions.
    pub fn file_position(&self, offset: usize) -> lsp::Position {
        check_cancelled();
        convert_position(self.client_text.position(offset, self.encoding))
    }

    /// Checks for cancellation, like [`Self::file_position`].
    pub fn file_range(&self, range: Range<usize>) -> lsp::Range {
        check_cancelled();
        let [start, end] =
            self.client_text.locate_range(range, self.encoding).map(convert_position);
        lsp::Range { start, end }
    }

    pub fn file_location(&self, range: Range<usize>) -> lsp::Location {
        lsp::Location { uri: self.uri.clone(), range: self.file_range(range) }
    }

    pub fn file_text_edits(&self, edits: Vec<Edit>) -> Vec<lsp::TextEdit> {
        let convert = |edit: Edit| lsp::TextEdit {
            range: self.file_range(edit.range),
            new_text: String::from_utf8_lossy(&edit.text).into_owned(),
        };
        edits
            .into_iter()
            .flat_map(|edit| self.split_at_carriage_returns(edit))
            .map(convert)
            .collect()
    }

    /// Leaves the `\r` bytes that `edit` preserves untouched. Clients normalize line terminators in
    /// inserted text, which would change a string literal that contains a raw `\r`.
    fn split_at_carriage_returns(&self, edit: Edit) -> Vec<Edit> {
        let is_lone = |index: usize| edit.text.get(index + 1) != Some(&b'\n');
        if !edit.text.find_iter(b"\r").any(is_lone) {
            return vec![edit];
        }
        let old = self.text.slice(edit.range.clone());
        let old_segments = Vec::from_iter(old.split('\r'));
        let new_segments = Vec::from_iter(edit.text.split(|&byte| byte == b'\r'));
        if old_segments.len() != new_segments.len() {
            return vec![edit];
        }
        let mut start = edit.range.start;
        let edits = old_segments.into_iter().zip(new_segments).filter_map(|(old, new)| {
            let (removed, inserted) = differing_ranges(old.as_bytes(), new);
            let range = start + removed.start..start + removed.end;
            start += old.len() + 1;
            (old.as_bytes() != new).then(|| Edit { range, text: new[inserted].to_vec() })
        });
        edits.collect()
    }

    /// Versioned if the editor supports that, so that it cannot be applied to newer text.
    pub fn file_workspace_edit(&self, edits: Vec<Edit>) -> lsp::WorkspaceEdit {
        let (uri, edits) = (self.uri.clone(), self.file_text_edits(edits));
        if !self.editor.supports("/workspace/workspaceEdit/documentChanges") {
            let changes = Some(HashMap::from([(uri, edits)]));
            return lsp::WorkspaceEdit { changes, ..Default::default() };
        }
        let change = lsp::TextDocumentEdit {
            text_document: lsp::OptionalVersionedTextDocumentIdentifier {
                version: self.version,
                text_document_identifier: lsp::TextDocumentIdentifier { uri },
            },
            edits: edits.into_iter().map(Into::into).collect(),
        };
        lsp::WorkspaceEdit { document_changes: Some(vec![change.into()]), ..Default::default() }
    }

    /// Every module in the file, unless it is a large dump.
    pub fn views(&self) -> impl Iterator<Item = View<'_>> {
        self.document.list_indexed_sections().iter().map(|section| self.view(section))
    }

    /// The modules that `range` touches, each with its intersection with `range`.
    pub fn views_in(&self, range: lsp::Range) -> impl Iterator<Item = (View<'_>, Range<usize>)> {
        let sections = self.document.sections_in(self.file_bytes(range));
        sections.map(|(section, range)| (self.view(section), range))
    }

    /// The module at `position`, and the offset in it.
    pub fn view_at(&self, position: lsp::Position) -> Option<(View<'_>, usize)> {
        let (view, range) = self.views_in(lsp::Range { start: position, end: position }).last()?;
        Some((view, range.start))
    }

    pub fn view<'a>(&'a self, section: &'a Section) -> View<'a> {
        View { snapshot: self, section, analysis: section.analysis() }
    }
}

fn convert_position(Position { line, column }: Position) -> lsp::Position {
    lsp::Position { line, character: column }
}

/// One module of a file. It converts the offsets that features of `analysis` return.
#[derive(Clone, Copy)]
pub struct View<'a> {
    snapshot: &'a Snapshot,
    pub section: &'a Section,
    pub analysis: &'a Analysis,
}

impl Deref for View<'_> {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        self.snapshot
    }
}

impl View<'_> {
    pub fn position(&self, offset: usize) -> lsp::Position {
        self.file_position(self.section.to_file(offset..offset).start)
    }

    pub fn range(&self, range: Range<usize>) -> lsp::Range {
        self.file_range(self.section.to_file(range))
    }

    pub fn location(&self, range: Range<usize>) -> lsp::Location {
        self.file_location(self.section.to_file(range))
    }

    /// `None` if an edit would change a `sed` replacement.
    pub fn text_edits(&self, edits: Vec<Edit>) -> Option<Vec<lsp::TextEdit>> {
        Some(self.file_text_edits(self.section.edits_to_file(edits)?))
    }
}
