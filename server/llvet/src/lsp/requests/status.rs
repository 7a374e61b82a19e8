//! `llvet/status`: the server's version, and the LLVM version that a file is checked against.

use llvet_ide::DetectedVersion;
use llvet_ir::Version;
use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::TextDocumentIdentifier;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::file_settings::FileSettings;
use crate::lsp::file_state::Stage;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StatusParams {
    text_document: Option<TextDocumentIdentifier>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    version: &'static str,
    llvm: u8,
    source: &'static str,
    reason: String,
    newer_llvm: Option<u32>,
    supported_llvm: Vec<u8>,
}

pub async fn status(server: &Server, params: Option<StatusParams>) -> Result<Status> {
    let uri = params.and_then(|params| params.text_document).map(|file| file.uri);
    let detected = match uri.clone() {
        Some(uri) => {
            server
                .query_in_stage(Stage::Verified, uri, |file| Some(file.document.version().clone()))
                .await?
        }
        None => None,
    };
    let version = match (detected, uri) {
        (Some(version), _) => version,
        (None, Some(uri)) => {
            let settings = FileSettings::load(&server.editor, &uri).await;
            DetectedVersion::from_settings(&settings.to_analysis_settings())
        }
        (None, None) => {
            DetectedVersion::from_settings(&server.editor.config(None).await.settings())
        }
    };
    Ok(Status {
        version: crate::VERSION,
        llvm: version.llvm.number(),
        source: version.source.name(),
        reason: version.format_reason(),
        newer_llvm: version.newer_major(),
        supported_llvm: Version::all().map(Version::number).collect(),
    })
}
