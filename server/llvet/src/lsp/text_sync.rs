//! `didOpen`, `didChange` and `didSave`, parsed from raw JSON so that none is dropped silently.

use serde_json::Value;
use tower_lsp_server::gen_lsp_types::Uri;

use super::Server;
use super::content_change::{ContentChange, SyncError, parse_changes, take_text};
use super::open_file::{OpenFile, Task};

pub const DID_OPEN: &str = "llvet/internal/didOpen";
pub const DID_CHANGE: &str = "llvet/internal/didChange";
pub const DID_SAVE: &str = "llvet/internal/didSave";

/// The name under which the handler of `method` is registered. The library reserves the
/// protocol's own names for its typed handlers.
pub fn find_internal_method(method: &str) -> Option<&'static str> {
    match method {
        "textDocument/didOpen" => Some(DID_OPEN),
        "textDocument/didChange" => Some(DID_CHANGE),
        "textDocument/didSave" => Some(DID_SAVE),
        _ => None,
    }
}

pub async fn handle_open(server: &Server, mut params: Value) {
    let Some(uri) = parse_uri(&params) else {
        let message = "llvet cannot check a document: the editor's 'didOpen' has no valid 'uri'";
        return server.editor.show_error_once(message.into()).await;
    };
    let text = take_text(&mut params["textDocument"]).ok_or("'didOpen' has no 'text' string");
    server.files.remove(&uri);
    let file = OpenFile::new(server, uri.clone(), parse_version(&params), text);
    server.files.insert(uri, file);
}

pub async fn handle_change(server: &Server, mut params: Value) {
    let Some(uri) = parse_uri(&params) else {
        // The change may be for any open file.
        let error = "a 'didChange' is unreadable or has no valid 'uri'";
        return server.files.iter().for_each(|file| file.send(Task::LoseSync(error)));
    };
    let version = parse_version(&params);
    let mut changes = parse_changes(params["contentChanges"].take());
    if let Some(mut file) = server.files.get_mut(&uri) {
        return file.send_changes(version, changes);
    }
    let last_full = changes.iter().rposition(|it| matches!(it, Ok(ContentChange::Full(_))));
    let mut changes = changes.drain(last_full.unwrap_or(0)..);
    let text = match changes.next() {
        Some(Ok(ContentChange::Full(text))) => Ok(text),
        _ => Err("'didChange' came without a 'didOpen'"),
    };
    let mut file = OpenFile::new(server, uri.clone(), version, text);
    file.send_changes(version, changes.collect());
    server.files.insert(uri, file);
}

pub async fn handle_save(server: &Server, mut params: Value) {
    if let Some(file) = parse_uri(&params).and_then(|uri| server.files.get(&uri))
        && let Some(text) = take_text(&mut params)
    {
        file.send(Task::Resynchronize(text));
    }
}

pub fn format_sync_error(uri: &Uri, error: SyncError) -> String {
    let uri: &str = uri.as_ref();
    let file_name = uri.rsplit('/').next().unwrap_or(uri);
    format!(
        "llvet is out of sync with '{file_name}': {error}. \
         Checks and edits are disabled until the file is closed and reopened."
    )
}

fn parse_uri(params: &Value) -> Option<Uri> {
    params["textDocument"]["uri"].as_str().map(Uri::from)
}

fn parse_version(params: &Value) -> Option<i32> {
    params["textDocument"]["version"].as_i64()?.try_into().ok()
}
