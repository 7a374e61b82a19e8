//! Requests that span the files of a link group.

use std::sync::Arc;

use futures::future::join_all;
use llvet_ide::navigate::linked::{find_counterpart, find_linkable_at};
use llvet_ide::resolve::Target;
use llvet_ide::symbol_at;
use llvet_ir::Name;
use tower_lsp_server::gen_lsp_types::{Position, TextDocumentPositionParams};
use tower_lsp_server::jsonrpc::{Error, Result};

use super::project::Member;
use crate::lsp::Server;
use crate::lsp::file_state::Stage;
use crate::lsp::snapshot::{Snapshot, View};
use crate::lsp::worker_pool::JobGroup;

/// When a request needs the other members of a group.
#[derive(Clone, Copy)]
pub enum LinkScope {
    /// If the name at the position is a global that other modules can refer to.
    LinkableGlobal,
    /// If it is such a global, and only declared here.
    Declaration,
    /// If it is any global.
    AnyGlobal,
}

/// The position of a request, with the modules that are linked with its own.
#[derive(Clone, Copy)]
pub struct LinkedPosition<'a> {
    pub view: View<'a>,
    pub offset: usize,
    /// The other parts of the file, and within the [`LinkScope`], the other files.
    pub linked: &'a [View<'a>],
}

impl<'a> LinkedPosition<'a> {
    /// This position, then in each linked module that of the global which is named here.
    pub fn list_counterparts(self) -> impl Iterator<Item = (View<'a>, usize)> {
        let global = find_linkable_at(self.view.analysis, self.offset);
        let counterparts = self.linked.iter().filter_map(move |&other| {
            Some((other, find_counterpart(other.analysis.module(), &global?.name)?.start))
        });
        std::iter::once((self.view, self.offset)).chain(counterparts)
    }
}

impl LinkScope {
    fn find_name(self, file: &Snapshot, position: Position) -> Option<Name> {
        let (view, offset) = file.view_at(position)?;
        let global = || find_linkable_at(view.analysis, offset);
        match self {
            Self::LinkableGlobal => Some(global()?.name.clone()),
            Self::Declaration => {
                Some(global().filter(|it| it.is_defined_elsewhere())?.name.clone())
            }
            Self::AnyGlobal => match symbol_at(view.analysis, offset)?.target {
                Target::Global(name) => Some(name),
                _ => None,
            },
        }
    }
}

impl Server {
    /// Like [`Self::query_at`], but `answer` also gets the linked modules, and the file itself may be a
    /// member that is not open.
    pub async fn query_linked<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        scope: LinkScope,
        answer: impl FnOnce(LinkedPosition) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (uri, position, editor) = (at.text_document.uri, at.position, self.editor.clone());
        let group = JobGroup::Requests(Some(uri.clone()));
        let request_snapshot =
            |uri: &_| Some(self.files.get(uri)?.request_snapshot(Stage::Lowered));
        let file = match request_snapshot(&uri) {
            Some(snapshot) => Some(snapshot.await.map_err(|_closed| Error::content_modified())?),
            None => {
                let (projects, editor) = (self.projects.clone(), editor.clone());
                let load = move || Some(projects.find_closed(&uri)?.get_snapshot(&editor).clone());
                self.compute(group.clone(), load).await?
            }
        };
        let Some(file) = file.map(Arc::new) else { return Ok(None) };
        let (mut closed, mut pending) = (Vec::new(), Vec::new());
        if let Some(project) = file.links.project.upgrade() {
            let file = file.clone();
            let list = move || {
                Some(project.list_connected(&file.links.name, &scope.find_name(&file, position)?))
            };
            for member in self.compute(group.clone(), list).await?.into_iter().flatten() {
                match member {
                    Member::Open(uri) => pending.push(request_snapshot(&uri)),
                    Member::Closed(file) => closed.push(file),
                }
            }
        }
        // Without a member that has just been closed, a rename would be incomplete.
        let pending = pending.into_iter().collect::<Option<Vec<_>>>();
        let open = join_all(pending.ok_or_else(Error::content_modified)?).await.into_iter();
        let mut others = open
            .collect::<std::result::Result<Vec<_>, _>>()
            .map_err(|_closed| Error::content_modified())?;
        let answer = move || {
            others.extend(closed.iter().map(|file| file.get_snapshot(&editor).clone()));
            let (view, offset) = file.view_at(position)?;
            let in_file = file.document.list_linked_sections(view.section).map(|it| file.view(it));
            let linked = Vec::from_iter(in_file.chain(others.iter().flat_map(Snapshot::views)));
            answer(LinkedPosition { view, offset, linked: &linked })
        };
        self.compute(group, answer).await
    }
}
