//! `textDocument/inlayHint`

use llvet_ide::{HintKind, inlay_hints};
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::snapshot::View;

pub async fn list(server: &Server, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    let answer = server.query(params.text_document.uri, move |file| {
        let switches = &file.editor.settings().inlay_hints;
        let is_on = |kind: HintKind| {
            let switch = match kind {
                HintKind::ResultType => switches.result_types,
                HintKind::ParameterName => switches.parameter_names,
                HintKind::BlockNumber => switches.block_numbers,
                HintKind::SourcePosition => switches.source_positions,
            };
            switch.unwrap_or(kind.is_on_by_default())
        };
        let hints = file.views_in(params.range).flat_map(|(view, range)| {
            inlay_hints(view.analysis, range, is_on)
                .into_iter()
                .map(move |hint| convert(view, hint))
        });
        Some(hints.collect())
    });
    answer.await
}

fn convert(view: View, hint: llvet_ide::InlayHint) -> InlayHint {
    let position = view.position(hint.offset);
    let follows_code = matches!(hint.kind, HintKind::SourcePosition | HintKind::BlockNumber);
    InlayHint {
        position,
        label: Label::String(hint.label),
        kind: match hint.kind {
            HintKind::ResultType => Some(InlayHintKind::Type),
            HintKind::ParameterName => Some(InlayHintKind::Parameter),
            HintKind::BlockNumber | HintKind::SourcePosition => None,
        },
        padding_left: Some(follows_code && position.character > 0),
        padding_right: Some(hint.kind == HintKind::ParameterName),
        text_edits: None,
        tooltip: None,
        data: None,
    }
}
