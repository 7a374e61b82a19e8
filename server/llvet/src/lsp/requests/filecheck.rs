//! The answers to standard requests at a FileCheck directive, where the IR has only a comment.

use std::borrow::Cow;

use llvet_ide::filecheck::{self, VariableReferences};
use llvet_ide::navigate::rename::RejectionReason;
use tower_lsp_server::{gen_lsp_types as lsp, jsonrpc};

use crate::lsp::Server;
use crate::lsp::snapshot::{Snapshot, View};

pub async fn find_definitions(
    server: &Server,
    uri: lsp::Uri,
    position: lsp::Position,
) -> jsonrpc::Result<Option<lsp::DefinitionResponse>> {
    let answer = server.query(uri, move |file| {
        let definitions = file.find_check_variable(position)?.definitions.into_iter();
        Some(
            lsp::Definition::LocationList(
                definitions.map(|range| file.file_location(range)).collect(),
            )
            .into(),
        )
    });
    answer.await
}

pub async fn list_references(
    server: &Server,
    at: lsp::TextDocumentPositionParams,
    with_definitions: bool,
) -> jsonrpc::Result<Option<Vec<lsp::Location>>> {
    let answer = server.query(at.text_document.uri, move |file| {
        let references = file.find_check_variable(at.position)?.references.into_iter();
        let requested = references.filter(|reference| with_definitions || !reference.is_definition);
        Some(requested.map(|reference| file.file_location(reference.range)).collect())
    });
    answer.await
}

impl View<'_> {
    /// `offset` is in the module.
    pub fn is_in_directive(&self, offset: usize) -> bool {
        self.document.is_in_directive(self.section.to_file(offset..offset).start)
    }
}

impl Snapshot {
    /// It copies the rope, so a request calls it only after a cheaper test.
    pub fn read_text(&self) -> Cow<'_, str> {
        self.text.slice(0..self.text.len())
    }

    fn to_offset(&self, position: lsp::Position) -> usize {
        self.file_bytes(lsp::Range { start: position, end: position }).start
    }

    /// Calls `answer` with the text and the offset, if `position` is in a directive.
    fn query_directive<T>(
        &self,
        position: lsp::Position,
        answer: impl FnOnce(&[u8], usize) -> Option<T>,
    ) -> Option<T> {
        let offset = self.to_offset(position);
        self.document
            .is_in_directive(offset)
            .then(|| answer(self.read_text().as_bytes(), offset))?
    }

    pub fn find_check_variable(&self, position: lsp::Position) -> Option<VariableReferences> {
        self.query_directive(position, filecheck::find_variable)
    }

    pub fn describe_check(&self, position: lsp::Position) -> Option<lsp::Hover> {
        let hover = self.query_directive(position, filecheck::describe)?;
        let contents = self.editor.render(&hover.markup, "/textDocument/hover/contentFormat")?;
        Some(lsp::Hover { contents: contents.into(), range: Some(self.file_range(hover.range)) })
    }

    pub fn rename_check_variable(
        &self,
        position: lsp::Position,
        name: &str,
    ) -> Option<Result<lsp::WorkspaceEdit, RejectionReason>> {
        let edits = self.query_directive(position, |text, offset| {
            filecheck::rename_variable(text, offset, name)
        })?;
        Some(edits.map(|edits| self.file_workspace_edit(edits)))
    }

    /// `None` unless `position` is in a comment of a test.
    pub fn complete_check(
        &self,
        position: lsp::Position,
    ) -> Option<llvet_ide::completion::Completions> {
        let offset = self.to_offset(position);
        let is_in_comment =
            || self.text.slice(self.text.lines_around(offset..offset).start..offset).contains(';');
        (self.document.has_run_lines() && is_in_comment())
            .then(|| filecheck::list_completions(self.read_text().as_bytes(), offset))?
    }
}
