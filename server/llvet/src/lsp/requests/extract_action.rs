//! The code action that extracts a function into a module of its own.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp_server::gen_lsp_types::{CodeAction, Position, Uri};
use tower_lsp_server::jsonrpc::{Error, Result};

use crate::lsp::Server;
use crate::lsp::snapshot::Snapshot;

pub const KIND: &str = "refactor.extract.function";
const TITLE: &str = "Extract function into a standalone module";
/// Our editor plugins implement it, and show the module without writing a file.
const COMMAND: &str = "llvet.extractFunction";
const MAX_FILE_NAME_SUFFIX: usize = 1_000;

/// The `data` of an action whose edit the editor resolves later.
#[derive(Serialize, Deserialize)]
pub struct Extraction {
    uri: Uri,
    extract_at: Position,
}

pub fn create_action(
    file: &Snapshot,
    position: Position,
    resolves_edits: bool,
) -> Option<CodeAction> {
    let (view, offset) = file.view_at(position).filter(|_| file.document.dump().is_none())?;
    let module = view.analysis.module();
    module.entity_at(module.point(offset)?)?.global()?.function()?.body.as_ref()?;
    let mut action = json!({ "title": TITLE, "kind": KIND });
    if file.editor.lists("/experimental/llvetCommands", COMMAND) {
        action["command"] =
            json!({ "title": TITLE, "command": COMMAND, "arguments": [file.uri, position] });
    } else if !file.editor.lists("/workspace/workspaceEdit/resourceOperations", "create") {
        return None;
    } else if resolves_edits {
        find_output_uri(file)?;
        action["data"] = json!(Extraction { uri: file.uri.clone(), extract_at: position });
    } else {
        action["edit"] = create_edit(file, position)?;
    }
    serde_json::from_value(action).ok()
}

pub async fn resolve_action(
    server: &Server,
    action: CodeAction,
    extraction: Extraction,
) -> Result<CodeAction> {
    let answer = move |file: &Snapshot| {
        serde_json::from_value(create_edit(file, extraction.extract_at)?).ok()
    };
    let edit = server.query(extraction.uri, answer).await?.ok_or_else(Error::content_modified)?;
    Ok(CodeAction { edit: Some(edit), ..action })
}

/// A file beside `file` that does not exist yet.
fn find_output_uri(file: &Snapshot) -> Option<String> {
    let path = crate::uri::to_path(file.uri.as_ref())?;
    let mut candidates = (1..MAX_FILE_NAME_SUFFIX)
        .map(|number| path.with_extension(format!("extracted-{number}.ll")));
    Some(crate::uri::from_path(&candidates.find(|candidate| !candidate.exists())?))
}

fn create_edit(file: &Snapshot, position: Position) -> Option<serde_json::Value> {
    let (uri, start) = (find_output_uri(file)?, Position::default());
    let edit = json!({ "range": { "start": start, "end": start }, "newText": file.extract_function_at(position)? });
    Some(json!({ "documentChanges": [
        { "kind": "create", "uri": uri },
        { "textDocument": { "uri": uri, "version": null }, "edits": [edit] },
    ] }))
}
