//! `textDocument/diagnostic`

use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::file_state::Stage;

pub async fn pull(
    server: &Server,
    params: DocumentDiagnosticParams,
) -> Result<DocumentDiagnosticReport> {
    let items = server
        .query_in_stage(Stage::Verified, params.text_document.uri, |file| Some(file.diagnostics()))
        .await?;
    let report = RelatedFullDocumentDiagnosticReport {
        related_documents: None,
        full_document_diagnostic_report: FullDocumentDiagnosticReport {
            result_id: None,
            items: items.unwrap_or_default(),
        },
    };
    Ok(report.into())
}
