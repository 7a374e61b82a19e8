//! `textDocument/signatureHelp`

use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;

const SIGNATURE: &str = "/textDocument/signatureHelp/signatureInformation";

pub fn options() -> SignatureHelpOptions {
    let triggers = vec!["(".into(), ",".into()];
    SignatureHelpOptions { trigger_characters: Some(triggers), ..Default::default() }
}

pub async fn help(server: &Server, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
    let answer = server.query_at(params.text_document_position_params, |view, offset| {
        let help = llvet_ide::signature_help(view.analysis, offset)?;
        let takes_offsets =
            view.editor.supports(&format!("{SIGNATURE}/parameterInformation/labelOffsetSupport"));
        // The label is ASCII, so its offsets are the same in every encoding.
        let parameter = |range: &std::ops::Range<usize>| {
            let label = match takes_offsets {
                true => ParameterInformationLabel::Tuple((range.start as u32, range.end as u32)),
                false => ParameterInformationLabel::String(help.label[range.clone()].into()),
            };
            ParameterInformation { label, documentation: None }
        };
        let documentation =
            view.editor.render(&help.documentation, &format!("{SIGNATURE}/documentationFormat"));
        let signature = SignatureInformation {
            parameters: Some(help.parameters.iter().map(parameter).collect()),
            label: help.label,
            documentation: documentation.map(Into::into),
            active_parameter: None,
        };
        Some(SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter: Some(ActiveParameter::Int(help.active as u32)),
        })
    });
    answer.await
}
