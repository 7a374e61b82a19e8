//! `textDocument/hover`

use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;

pub async fn hover(server: &Server, params: HoverParams) -> Result<Option<Hover>> {
    let TextDocumentPositionParams { text_document, position } =
        params.text_document_position_params;
    let answer = server.query(text_document.uri, move |file| {
        if let Some(hover) = file.describe_check(position) {
            return Some(hover);
        }
        let (view, offset) = file.view_at(position)?;
        let hover = match view.document.find_module_definition(view.section, offset) {
            Some(definition) if !definition.is_intrinsic => {
                let (analysis, name) = (definition.section.analysis(), definition.definition_range);
                llvet_ide::Hover {
                    range: definition.use_range,
                    ..llvet_ide::hover(analysis, name.start)?
                }
            }
            _ => llvet_ide::hover(view.analysis, offset)?,
        };
        let contents = view.editor.render(&hover.markup, "/textDocument/hover/contentFormat")?;
        Some(Hover { contents: contents.into(), range: Some(view.range(hover.range)) })
    });
    answer.await
}
