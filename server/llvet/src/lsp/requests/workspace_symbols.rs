//! `workspace/symbol`

use std::collections::HashSet;

use itertools::Itertools;
use llvet_ide::index::Entry;
use llvet_ide::navigate::symbols;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use super::symbols::{Kinds, format_label, information};
use crate::lsp::Server;
use crate::lsp::encoded_result::EncodedResult;
use crate::lsp::snapshot::Snapshot;
use crate::uri;

/// Editors ask again with each letter that is typed.
const MAX_RESULTS: usize = 1_000;

pub async fn search(
    server: &Server,
    params: WorkspaceSymbolParams,
) -> Result<Option<WorkspaceSymbolResponse>> {
    let kinds = Kinds::at(&server.editor, "/workspace/symbol/symbolKind/valueSet");
    let (workspace, query) = (server.workspace.clone(), params.query);
    let answer = move |files: &[Snapshot]| {
        // A revision would repeat the symbols of its file.
        let current = files.iter().filter(|it| uri::find_revision_path(it.uri.as_ref()).is_none());
        let in_open_files = current.flat_map(Snapshot::views).flat_map(|view| {
            let matches = symbols::search(view.analysis.module(), &query).into_iter();
            matches.map(move |(rank, symbol)| (rank, symbol, view))
        });
        let in_open_files = in_open_files.sorted_by_key(|it| it.0).map(|(rank, symbol, view)| {
            let label = format_label(symbol.name, symbol.demangled.as_deref());
            let container = view.section.heading().map(|heading| heading.title.clone());
            let location = view.location(symbol.name_range);
            (rank, information(label, kinds.of(symbol.kind), location, container))
        });
        let in_open_files = in_open_files.take(MAX_RESULTS).collect_vec();

        let (index, open_uris) = (workspace.read_index(), list_index_keys(files));
        let indexed = index.search(&query).filter(|(_, entry)| !open_uris.contains(&*entry.file));
        let indexed = indexed.map(|(rank, entry)| {
            let (name, demangled) = index.get_names(entry);
            let label = format_label(name, demangled);
            (rank, information(label, kinds.of(entry.kind), locate_entry(entry), None))
        });
        let best = in_open_files.into_iter().merge_by(indexed, |open, indexed| open.0 <= indexed.0);
        Some(EncodedResult::encode(&best.take(MAX_RESULTS).map(|it| it.1).collect_vec()))
    };
    if let Some(result) = server.query_all(answer).await? {
        result.substitute();
    }
    Ok(None)
}

/// The URIs of `files` as the index spells them. Their entries there may be out of date.
pub fn list_index_keys(files: &[Snapshot]) -> HashSet<String> {
    files
        .iter()
        .filter_map(|file| Some(uri::from_path(&uri::to_path(file.uri.as_ref())?)))
        .collect()
}

pub fn locate_entry(entry: &Entry) -> Location {
    let [start, end] = [entry.range.start, entry.range.end]
        .map(|position| Position { line: position.line, character: position.column });
    Location { uri: (*entry.file).into(), range: Range { start, end } }
}
