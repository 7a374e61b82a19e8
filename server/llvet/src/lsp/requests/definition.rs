//! `textDocument/definition`

use std::path::{Component, Path};

use llvet_ide::navigate::linked::find_linkable_declaration;
use llvet_ide::navigate::{definitions, source_line};
use llvet_ir::Name;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use super::external_definition::{find_in_group, find_in_workspace};
use crate::lsp::Server;
use crate::lsp::links::{LinkScope, LinkedPosition};
use crate::lsp::snapshot::View;
use crate::uri;

/// A global that the module only declares, and that no linked module defines.
struct Unresolved {
    name: Name,
    is_at_declaration: bool,
}

pub async fn find(server: &Server, params: DefinitionParams) -> Result<Option<DefinitionResponse>> {
    let at = params.text_document_position_params;
    let (uri, position) = (at.text_document.uri.clone(), at.position);
    let answer = server.query_linked(at, LinkScope::Declaration, |at| {
        (!at.view.is_in_directive(at.offset)).then(|| find_without_index(at))
    });
    let Some((mut locations, unresolved)) = answer.await? else {
        return super::filecheck::find_definitions(server, uri, position).await;
    };
    if let Some(Unresolved { name, is_at_declaration }) = unresolved {
        let elsewhere = find_in_workspace(server, uri, name).await?;
        match elsewhere.len() {
            1.. if is_at_declaration => locations = elsewhere,
            // From a use, a list of unrelated tests would bury the declaration.
            1 => locations.extend(elsewhere),
            _ => {}
        }
    }
    Ok((!locations.is_empty()).then(|| Definition::LocationList(locations).into()))
}

fn find_without_index(
    LinkedPosition { view, offset, linked }: LinkedPosition,
) -> (Vec<Location>, Option<Unresolved>) {
    let find_in_dump = || {
        let definition = view.document.find_module_definition(view.section, offset)?;
        Some(view.view(definition.section).location(definition.definition_range))
    };
    if let Some(location) = in_source(view, offset).or_else(find_in_dump) {
        return (vec![location], None);
    }
    let ranges = definitions(view.analysis, offset);
    let is_at_declaration = ranges.iter().any(|range| (range.start..=range.end).contains(&offset));
    let global = ranges
        .first()
        .and_then(|range| find_linkable_declaration(view.analysis.module(), range.start));
    let in_module = ranges.into_iter().map(|range| view.location(range));
    let Some(global) = global else { return (in_module.collect(), None) };
    let in_group = find_in_group(linked, &global.name);
    match in_group.is_empty() {
        true => {
            (in_module.collect(), Some(Unresolved { name: global.name.clone(), is_at_declaration }))
        }
        false => (in_group.into_iter().map(|(view, range)| view.location(range)).collect(), None),
    }
}

fn in_source(view: View, offset: usize) -> Option<Location> {
    let source = source_line(view.analysis, offset)?;
    let module = uri::find_working_path(view.uri.as_ref());
    let path =
        source.candidates(module.as_deref().and_then(Path::parent)).find(|it| it.is_file())?;
    // Editors tell files apart by their URI, so `a/../b.c` would open a second copy.
    let has_detour = path.components().any(|part| part == Component::ParentDir);
    let path = if has_detour && cfg!(unix) { path.canonicalize().ok()? } else { path };
    let line = source.line.saturating_sub(1);
    let character = source.convert_column(&path, view.encoding);
    let start = Position { line, character };
    Some(Location { uri: uri::from_path(&path).into(), range: Range { start, end: start } })
}
