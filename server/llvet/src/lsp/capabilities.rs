//! The server's capabilities.

use llvet_syntax::Encoding;
use tower_lsp_server::gen_lsp_types::*;

use super::editor::Editor;
use super::requests;

pub fn capabilities(editor: &Editor) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Incremental),
        ..Default::default()
    };
    let diagnostics = DiagnosticOptions {
        identifier: Some("llvet".into()),
        // Otherwise the server says when an edit has changed another member of a link group.
        inter_file_dependencies: !editor.supports("/workspace/diagnostics/refreshSupport"),
        ..Default::default()
    };
    let directories = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(true.into()),
    };
    ServerCapabilities {
        position_encoding: Some(match editor.encoding() {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(requests::completion::options()),
        signature_help_provider: Some(requests::signature_help::options()),
        inlay_hint_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        document_highlight_provider: Some(true.into()),
        document_symbol_provider: Some(true.into()),
        workspace_symbol_provider: Some(true.into()),
        call_hierarchy_provider: Some(true.into()),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        rename_provider: Some(requests::rename::options(editor)),
        semantic_tokens_provider: Some(requests::semantic_tokens::options().into()),
        diagnostic_provider: editor.pulls_diagnostics().then(|| diagnostics.into()),
        workspace: Some(WorkspaceOptions {
            workspace_folders: Some(directories),
            ..Default::default()
        }),
        code_action_provider: Some(requests::code_action::options().into()),
        code_lens_provider: (editor.settings().graph_lens || editor.has_test_commands())
            .then(CodeLensOptions::default),
        document_formatting_provider: Some(true.into()),
        document_range_formatting_provider: Some(true.into()),
        ..Default::default()
    }
}
