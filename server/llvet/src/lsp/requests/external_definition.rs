//! The definitions of a global that a module only declares.

use itertools::Itertools;
use llvet_ide::navigate::linked::find_definition;
use llvet_ir::Name;
use tower_lsp_server::gen_lsp_types::{Location, Uri};
use tower_lsp_server::jsonrpc::Result;

use super::workspace_symbols::{list_index_keys, locate_entry};
use crate::lsp::Server;
use crate::lsp::snapshot::{Snapshot, View};

/// A directory of tests has thousands of definitions of a name such as `@foo`.
const MAX_DEFINITIONS: usize = 100;

/// The modules among `views` whose definition of `name` the linker may choose, each with the
/// offsets of that name.
pub fn find_in_group<'a>(
    views: &[View<'a>],
    name: &Name,
) -> Vec<(View<'a>, std::ops::Range<usize>)> {
    let definitions = views.iter().filter_map(|&view| {
        let (precedence, range) = find_definition(view.analysis.module(), name)?;
        Some((precedence, (view, range)))
    });
    definitions.min_set_by_key(|it| it.0).into_iter().map(|it| it.1).collect()
}

/// The definitions in the open files and in the workspace, those nearest to `origin` first.
pub async fn find_in_workspace(server: &Server, origin: Uri, name: Name) -> Result<Vec<Location>> {
    let workspace = server.workspace.clone();
    let answer = move |files: &[Snapshot]| {
        let in_open_files = files.iter().flat_map(Snapshot::views).filter_map(|view| {
            Some(view.location(find_definition(view.analysis.module(), &name)?.1))
        });
        let (index, open_uris) = (workspace.read_index(), list_index_keys(files));
        let indexed = index.find_exported(&name).filter(|it| !open_uris.contains(&*it.file));
        let get_key = |Location { uri, range }: &Location| {
            let components = uri.0.split('/').zip(origin.0.split('/'));
            let shared_count = components.take_while(|(left, right)| left == right).count();
            (std::cmp::Reverse(shared_count), uri.0.len(), uri.0.clone(), range.start.line)
        };
        let all = in_open_files.chain(indexed.map(locate_entry));
        Some(all.sorted_by_cached_key(get_key).take(MAX_DEFINITIONS).collect())
    };
    Ok(server.query_all(answer).await?.unwrap_or_default())
}
