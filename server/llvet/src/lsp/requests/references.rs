//! `textDocument/references` and `textDocument/documentHighlight`

use llvet_ide::navigate::{Reference, references};
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::links::{LinkScope, LinkedPosition};
use crate::lsp::snapshot::Snapshot;

pub async fn list(server: &Server, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
    let with_definition = params.context.include_declaration;
    let answer = move |at: LinkedPosition| {
        (!at.view.is_in_directive(at.offset)).then_some(())?;
        let locations = at.list_counterparts().flat_map(|(view, offset)| {
            let all = references(view.analysis, offset).into_iter();
            let requested =
                all.filter(move |reference| with_definition || !reference.is_definition);
            requested.map(move |reference| view.location(reference.range))
        });
        at.view.encode_answer(|| Some(Vec::from_iter(locations)))
    };
    let at = params.text_document_position_params;
    let Some(result) = server.query_linked(at.clone(), LinkScope::LinkableGlobal, answer).await?
    else {
        return super::filecheck::list_references(server, at, with_definition).await;
    };
    result.substitute();
    Ok(None)
}

pub async fn highlight(
    server: &Server,
    params: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    let TextDocumentPositionParams { text_document, position } =
        params.text_document_position_params;
    let answer = move |file: &Snapshot| {
        let highlight = |Reference { range, is_definition }| DocumentHighlight {
            range: file.file_range(range),
            kind: Some(if is_definition {
                DocumentHighlightKind::Write
            } else {
                DocumentHighlightKind::Read
            }),
        };
        if let Some(variable) = file.find_check_variable(position) {
            return Some(variable.references.into_iter().map(highlight).collect());
        }
        let (view, offset) = file.view_at(position)?;
        let to_file = |it: Reference| Reference { range: view.section.to_file(it.range), ..it };
        Some(references(view.analysis, offset).into_iter().map(to_file).map(highlight).collect())
    };
    server.query_whole_file(text_document.uri, answer).await
}
