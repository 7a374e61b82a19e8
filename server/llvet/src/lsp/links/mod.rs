//! The link groups of the open files.
//!
//! An open file updates its [`Project`] after each analysis. That rechecks the edited symbols, and
//! tells each other open member whose diagnostics have changed to publish them again.

mod closed_file;
mod project;
mod query;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, Weak};

use futures::executor::block_on;
use llvet_ide::link::FileName;
use llvet_ide::{Document, LinkDiagnostic};
use llvet_parallel::CancellationToken;
use llvet_syntax::Text;
use tower_lsp_server::gen_lsp_types::{DiagnosticRelatedInformation, Uri};

use super::editor::Editor;
use super::locking::lock;
use super::open_file::Mailbox;
use super::worker_pool::{JobGroup, WorkerPool};
use crate::config::Config;
use crate::exclusions::resolve_directory;
use closed_file::ClosedFile;
use project::{OpenMember, Project};
pub use query::{LinkScope, LinkedPosition};

/// The link diagnostics of an open file.
#[derive(Default, PartialEq)]
pub struct LinkReport {
    diagnostics: Vec<LinkDiagnostic>,
    /// For each of `diagnostics`, its locations in other files.
    pub related: Vec<Vec<DiagnosticRelatedInformation>>,
}

/// What a snapshot knows of its file's link groups. The default is for a file in none.
#[derive(Clone, Default)]
pub struct FileLinks {
    project: Weak<Project>,
    name: FileName,
    pub report: Arc<LinkReport>,
}

impl FileLinks {
    fn new(project: &Arc<Project>, name: FileName) -> Self {
        Self { project: Arc::downgrade(project), name, report: Arc::default() }
    }

    /// `document` with the diagnostics of the report.
    pub fn extend_document(&self, mut document: Arc<Document>) -> Arc<Document> {
        if !self.report.diagnostics.is_empty() {
            Arc::make_mut(&mut document).set_link_diagnostics(self.report.diagnostics.clone());
        }
        document
    }
}

/// A project lives as long as a [`Membership`] in it.
pub struct Projects {
    all: Mutex<Vec<Weak<Project>>>,
    editor: Arc<Editor>,
    pool: WorkerPool,
}

impl Projects {
    pub fn new(editor: Arc<Editor>, pool: WorkerPool) -> Self {
        Self { all: Mutex::default(), editor, pool }
    }

    /// `None` if no `[[link]]` of `config` matches the file of `mailbox`.
    pub fn join(self: &Arc<Self>, mailbox: &Arc<Mailbox>, config: &Config) -> Option<Membership> {
        let patterns = config.compile_link_patterns()?;
        let editor_path = crate::uri::to_path(mailbox.uri.as_ref())?;
        let path = resolve_directory(&editor_path).filter(|path| patterns.contains(path))?;
        let directory = patterns.directory.clone();
        let mut ancestors = editor_path.ancestors();
        let editor_directory =
            ancestors.find(|it| it.canonicalize().is_ok_and(|it| it == directory));

        let mut all = lock(&self.all);
        all.retain(|project| project.strong_count() > 0);
        let mut live = all.iter().filter_map(Weak::upgrade);
        let existing = live.find(|it| it.patterns == patterns);
        let project = existing.unwrap_or_else(|| {
            let editor_directory = editor_directory.unwrap_or(&directory).to_owned();
            let (settings, editor) = (config.settings(), self.editor.clone());
            let project = Arc::new(Project::new(patterns, editor_directory, settings, editor));
            all.push(Arc::downgrade(&project));
            project
        });
        drop(all);

        let (name, report) = (project.get_name(&path), Arc::<Mutex<_>>::default());
        let member = OpenMember {
            path,
            uri: mailbox.uri.clone(),
            mailbox: Arc::downgrade(mailbox),
            report: report.clone(),
            client_text: None,
        };
        project.open(name.clone(), member);
        Some(Membership { projects: self.clone(), project, name, report })
    }

    fn list(&self) -> Vec<Arc<Project>> {
        lock(&self.all).iter().filter_map(Weak::upgrade).collect()
    }

    /// The members of a group may be outside the workspace, where no editor watches them.
    pub fn poll(&self) {
        self.list().iter().filter(|it| it.is_poll_due()).for_each(|it| self.schedule_reload(it));
    }

    pub fn reload(&self) {
        self.list().iter().for_each(|project| self.schedule_reload(project));
    }

    fn schedule_reload(&self, project: &Arc<Project>) {
        let (project, editor) = (Arc::downgrade(project), self.editor.clone());
        self.pool.submit(JobGroup::LargeAnalysis, move || {
            // Under a token, lowering starts no thread of its own.
            let reload = || {
                CancellationToken::default().run(|| project.upgrade().inspect(|it| it.reload(None)))
            };
            if let Err(panic) = catch_unwind(AssertUnwindSafe(reload)) {
                block_on(editor.log_panic(panic));
            }
        });
    }

    fn find_closed(&self, uri: &Uri) -> Option<Arc<ClosedFile>> {
        let path = resolve_directory(&crate::uri::to_path(uri.as_ref())?)?;
        self.list().iter().find_map(|project| project.find_closed(&path))
    }
}

/// An open file's part in a project. When it is dropped, the file is read from disk again.
pub struct Membership {
    projects: Arc<Projects>,
    project: Arc<Project>,
    name: FileName,
    report: Arc<Mutex<Arc<LinkReport>>>,
}

impl Membership {
    pub fn update(&self, document: &Document, client_text: &Text) {
        self.project.update(&self.name, document, client_text);
    }

    /// The report is included only if `is_updated`: its ranges are those of the last update.
    pub fn get_links(&self, is_updated: bool) -> FileLinks {
        let report = if is_updated { lock(&self.report).clone() } else { Arc::default() };
        FileLinks { report, ..FileLinks::new(&self.project, self.name.clone()) }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        let (project, name, report) =
            (self.project.clone(), self.name.clone(), self.report.clone());
        let projects = self.projects.clone();
        // The file's queue may be locked here, and a project locks queues to notify its members.
        self.projects.pool.submit(JobGroup::Update, move || {
            project.close(&name, &report);
            projects.schedule_reload(&project);
        });
    }
}
