//! `textDocument/completion`

use llvet_ide::completion::{Completion, CompletionKind, completions};
use llvet_verify::Edit;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::snapshot::{Snapshot, View};

const ITEM: &str = "/textDocument/completion/completionItem";

pub fn options() -> CompletionOptions {
    let triggers = "[%@!#$.".chars().map(String::from).collect();
    CompletionOptions { trigger_characters: Some(triggers), ..Default::default() }
}

pub async fn list(server: &Server, params: CompletionParams) -> Result<Option<CompletionResponse>> {
    let at = params.text_document_position_params;
    let trigger = params.context.and_then(|context| context.trigger_character);
    let answer = server.query(at.text_document.uri, move |file| {
        file.sync_error.is_none().then_some(())?;
        let (view, range, list) = match file.complete_check(at.position) {
            Some(list) => (None, file.file_range(list.range.clone()), list),
            // It starts a FileCheck variable, and nothing in IR.
            None if trigger.as_deref() == Some("[") => return None,
            None => {
                let (view, offset) = file.view_at(at.position)?;
                let list = completions(view.analysis, offset)?;
                let edit = Edit { range: list.range.clone(), text: Vec::new() };
                (Some(view), view.text_edits(vec![edit])?.pop()?.range, list)
            }
        };
        // Inside text that `sed` replaces, the range maps to a position beside the cursor.
        let cursor = file.file_bytes(Range { start: at.position, end: at.position }).start;
        let replaced = file.file_bytes(range);
        (replaced.start..=replaced.end).contains(&cursor).then_some(())?;
        let items = list.items.into_iter().enumerate();
        let items =
            items.filter_map(|(rank, item)| convert(file, view, range, rank, item)).collect();
        // The list contains only the best matches for what is typed so far.
        Some(CompletionList { is_incomplete: true, items, ..Default::default() }.into())
    });
    answer.await
}

/// `view` is the module of the item, unless that is for FileCheck.
fn convert(
    file: &Snapshot,
    view: Option<View>,
    range: Range,
    rank: usize,
    item: Completion,
) -> Option<CompletionItem> {
    let snippet = item.insertion.with_placeholders();
    let snippet = snippet.filter(|_| file.editor.supports(&format!("{ITEM}/snippetSupport")));
    let edit = TextEdit { range, new_text: snippet.unwrap_or(item.insertion.plain()).into() };
    let documentation =
        file.editor.render(&item.documentation, &format!("{ITEM}/documentationFormat"));
    Some(CompletionItem {
        kind: Some(kind(item.kind)),
        detail: Some(item.detail).filter(|detail| !detail.is_empty()),
        documentation: documentation.map(Into::into),
        sort_text: Some(format!("{rank:04}")),
        insert_text_format: snippet.map(|_| InsertTextFormat::Snippet),
        text_edit: Some(edit.into()),
        additional_text_edits: Some(
            view.map_or(Some(Vec::new()), |view| view.text_edits(item.edits))?,
        )
        .filter(|edits| !edits.is_empty()),
        filter_text: Some(item.label.clone()),
        label: item.label,
        ..Default::default()
    })
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Keyword => CompletionItemKind::Keyword,
        CompletionKind::Type => CompletionItemKind::Class,
        CompletionKind::Constant => CompletionItemKind::Value,
        CompletionKind::Variable => CompletionItemKind::Variable,
        CompletionKind::Block | CompletionKind::Metadata => CompletionItemKind::Reference,
        CompletionKind::Function => CompletionItemKind::Function,
        CompletionKind::Attribute => CompletionItemKind::Property,
        CompletionKind::Field => CompletionItemKind::Field,
    }
}
