//! `textDocument/prepareRename` and `textDocument/rename`

use itertools::Itertools;
use llvet_ide::filecheck::{RenamedSymbol, update_checks};
use llvet_ide::navigate::linked::find_linkable_at;
use llvet_ide::navigate::rename::{self, RejectionReason};
use llvet_verify::Edit;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use super::external_definition::find_in_group;
use crate::lsp::Server;
use crate::lsp::editor::Editor;
use crate::lsp::encoded_result::EncodedResult;
use crate::lsp::links::{LinkScope, LinkedPosition};
use crate::lsp::query::create_request_error;
use crate::lsp::snapshot::{Snapshot, View};
use crate::lsp::text_sync::format_sync_error;
use crate::plain_text::{printable, without_links};

type Rejectable<T> = std::result::Result<T, RejectionReason>;

pub fn options(editor: &Editor) -> RenameProvider {
    let options = RenameOptions { prepare_provider: Some(true), ..Default::default() };
    let can_prepare = editor.supports("/textDocument/rename/prepareSupport");
    if can_prepare { options.into() } else { true.into() }
}

pub async fn prepare(
    server: &Server,
    at: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResult>> {
    let result = server.query(at.text_document.uri, move |file| {
        if let Err(reason) = ensure_in_sync(file) {
            return Some(Err(reason));
        }
        if let Some(variable) = file.find_check_variable(at.position) {
            return Some(Ok(file.file_range(variable.range).into()));
        }
        let (view, offset) = file.view_at(at.position)?;
        let range = rename::prepare(view.analysis, offset).transpose()?;
        Some(range.map(|range| view.range(range).into()))
    });
    result.await?.transpose().map_err(create_request_error)
}

pub async fn rename(server: &Server, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let RenameParams { new_name, text_document_position_params: at, .. } = params;
    let name = new_name.clone();
    let answer = move |at: LinkedPosition| {
        (!at.view.is_in_directive(at.offset)).then(|| rename_in_group(at, &name))
    };
    let Some(result) = server.query_linked(at.clone(), LinkScope::LinkableGlobal, answer).await?
    else {
        let result = server.query(at.text_document.uri, move |file| {
            let result = file.rename_check_variable(at.position, &new_name)?;
            Some(ensure_in_sync(file).and(result))
        });
        return result.await?.transpose().map_err(create_request_error);
    };
    let (edit, warnings) = result.map_err(create_request_error)?;
    for warning in warnings {
        server
            .editor
            .client
            .show_message(MessageType::Warning, without_links(&printable(&warning)))
            .await;
    }
    edit.substitute();
    Ok(None)
}

fn ensure_in_sync(file: &Snapshot) -> Rejectable<()> {
    file.sync_error.map_or(Ok(()), |error| Err(format_sync_error(&file.uri, error)))
}

/// Also returns the warnings about checks that may need regenerating.
fn rename_in_group(at: LinkedPosition, new_name: &str) -> Rejectable<(EncodedResult, Vec<String>)> {
    let add_module_name = |view: View, reason| match std::ptr::eq(view.section, at.view.section) {
        true => reason,
        false => {
            let file_name = || view.uri.0.rsplit('/').next().unwrap_or_default();
            format!(
                "in {}: {reason}",
                view.section.heading().map_or_else(file_name, |it| &it.title)
            )
        }
    };
    let mut files: Vec<(View, Vec<Edit>)> = Vec::new();
    let mut warnings = Vec::new();
    for (view, offset) in at.list_counterparts() {
        ensure_in_sync(&view)?;
        let edits = rename::rename(view.analysis, offset, new_name);
        let edits = edits.map_err(|reason| add_module_name(view, reason))?;
        let mut edits =
            view.section.edits_to_file(edits).ok_or("part of this name is written by 'sed'")?;
        if view.document.has_run_lines()
            && !edits.is_empty()
            && let Some(symbol) = RenamedSymbol::find(view.section, offset, new_name)
        {
            let update = update_checks(view.read_text().as_bytes(), &symbol);
            edits.extend(update.edits);
            warnings.extend(update.warning);
        }
        match files.last_mut() {
            Some((last, all)) if last.uri == view.uri => all.extend(edits),
            _ => files.push((view, edits)),
        }
    }
    if let Some(old) = find_linkable_at(at.view.analysis, at.offset)
        && let name = rename::parse_global_name(new_name)?
        && name != old.name
        && let Some((view, _)) = find_in_group(at.linked, &name).first()
        && !find_in_group(&[&[at.view], at.linked].concat(), &old.name).is_empty()
    {
        return Err(add_module_name(*view, format!("'@{name}' is already defined")));
    }
    let edits = files.into_iter().map(|(view, edits)| {
        // A check can be about several linked parts of its test.
        view.file_workspace_edit(
            edits.into_iter().sorted_by_key(|edit| edit.range.start).dedup().collect(),
        )
    });
    let edit = EncodedResult::encode(&edits.reduce(merge_edits).unwrap_or_default());
    Ok((edit, warnings.into_iter().unique().collect()))
}

fn merge_edits(mut all: WorkspaceEdit, other: WorkspaceEdit) -> WorkspaceEdit {
    if let Some(changes) = other.changes {
        all.changes.get_or_insert_default().extend(changes);
    }
    if let Some(changes) = other.document_changes {
        all.document_changes.get_or_insert_default().extend(changes);
    }
    all
}
