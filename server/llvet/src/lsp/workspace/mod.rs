//! The index of the workspace's `.ll` files, which one worker at a time updates in the background.

mod crawler;
mod progress;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::executor::block_on;
use futures::future::join;
use llvet_ide::index::SymbolIndex;
use llvet_ide::limits::MAX_INDEXED_NAME_BYTES;
use tower_lsp_server::gen_lsp_types::Uri;

use super::editor::Editor;
use super::locking::lock;
use super::poll_interval::PollInterval;
use super::worker_pool::{JobGroup, WorkerPool};
use crate::file_stamp::FileStamp;
use crate::uri;
use crawler::{Crawler, FileChange};
use progress::Progress;

/// How long a request waits for an update of the index before it uses the partial index.
const UPDATE_TIMEOUT: Duration = Duration::from_secs(1);

/// The number of files between two progress reports.
const PROGRESS_STEP: usize = 500;

pub struct Workspace {
    editor: Arc<Editor>,
    pool: WorkerPool,
    index: RwLock<SymbolIndex>,
    crawler: Mutex<Crawler>,
    schedule: Mutex<Schedule>,
    /// Notified when [`Schedule::is_stale`] is cleared.
    updated: Condvar,
    progress_sender: UnboundedSender<Progress>,
    progress_receiver: Mutex<Option<UnboundedReceiver<Progress>>>,
}

#[derive(Default)]
struct Schedule {
    roots: Vec<PathBuf>,
    pending: Option<Update>,
    is_running: bool,
    /// An update is pending or running for a known change, as opposed to a poll.
    is_stale: bool,
    poll_interval: PollInterval,
}

#[derive(Default)]
struct Update {
    /// Indexed files that are read again, whatever their stamps.
    paths: BTreeSet<PathBuf>,
    /// Files that need a walk if they are not indexed, since ignore files may exclude them.
    possibly_new_paths: BTreeSet<PathBuf>,
    walks_roots: bool,
    shows_progress: bool,
}

impl Workspace {
    pub fn new(editor: Arc<Editor>, pool: WorkerPool) -> Self {
        let (progress_sender, progress_receiver) = mpsc::unbounded();
        let (index, crawler, schedule, updated) = Default::default();
        let progress_receiver = Mutex::new(Some(progress_receiver));
        Self { editor, pool, index, crawler, schedule, updated, progress_sender, progress_receiver }
    }

    /// Registers the file watcher, and forwards progress for the rest of the session.
    pub async fn connect_client(&self) {
        let events = lock(&self.progress_receiver).take();
        if let Some(events) = events {
            let editor = &self.editor;
            join(progress::register_watcher(editor), progress::forward_progress(editor, events))
                .await;
        }
    }

    /// `added` and `removed` are the URIs of workspace directories.
    pub fn change_roots(self: &Arc<Self>, added: &[Uri], removed: &[Uri]) {
        let [added, removed] = [added, removed].map(convert_to_paths);
        if added.is_empty() && removed.is_empty() {
            return;
        }
        self.request_update(|schedule| {
            schedule.roots.retain(|root| !removed.contains(root));
            schedule.roots.extend(added);
            schedule.is_stale = true;
            let update = schedule.pending.get_or_insert_default();
            (update.walks_roots, update.shows_progress) = (true, true);
        });
    }

    /// For files that the editor has seen created, changed or deleted.
    pub fn report_changes(self: &Arc<Self>, uris: &[Uri]) {
        let paths = convert_to_paths(uris);
        self.request_update(|schedule| {
            schedule.is_stale = true;
            let update = schedule.pending.get_or_insert_default();
            update.possibly_new_paths.extend(paths.iter().cloned());
            update.paths.extend(paths);
        });
    }

    /// The index answers for `uri` from now on, and the file may have just been saved.
    pub fn report_closed(self: &Arc<Self>, uri: &Uri) {
        self.request_update(|schedule| {
            schedule.is_stale = true;
            schedule.pending.get_or_insert_default().paths.extend(uri::to_path(uri.as_ref()));
        });
    }

    /// Not every editor watches files, and none reports the files of a renamed directory.
    pub fn poll(self: &Arc<Self>) {
        self.request_update(|schedule| {
            if !schedule.is_running && !schedule.roots.is_empty() && schedule.poll_interval.is_due()
            {
                schedule.pending.get_or_insert_default().walks_roots = true;
            }
        });
    }

    /// Blocks until known changes are indexed, for at most [`UPDATE_TIMEOUT`].
    pub fn read_index(&self) -> RwLockReadGuard<'_, SymbolIndex> {
        let schedule = lock(&self.schedule);
        drop(self.updated.wait_timeout_while(schedule, UPDATE_TIMEOUT, |it| it.is_stale));
        self.index.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn request_update(self: &Arc<Self>, change_schedule: impl FnOnce(&mut Schedule)) {
        let mut schedule = lock(&self.schedule);
        change_schedule(&mut schedule);
        if schedule.pending.is_some() && !std::mem::replace(&mut schedule.is_running, true) {
            let workspace = self.clone();
            // Sharing this group's limit leaves a worker for keystrokes.
            self.pool.submit(JobGroup::LargeAnalysis, move || workspace.run_updates());
        }
    }

    fn run_updates(&self) {
        loop {
            let mut schedule = lock(&self.schedule);
            let Some(update) = schedule.pending.take() else {
                (schedule.is_running, schedule.is_stale) = (false, false);
                return self.updated.notify_all();
            };
            let roots = schedule.roots.clone();
            drop(schedule);
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.run_update(update, &roots))) {
                block_on(self.editor.log_panic(panic));
            }
        }
    }

    fn run_update(&self, update: Update, roots: &[PathBuf]) {
        let mut crawler = lock(&self.crawler);
        let report = |event| {
            if update.shows_progress {
                self.progress_sender.unbounded_send(event).ok();
            }
        };
        report(Progress::Begin);
        let indexed = update.paths.iter().filter(|path| crawler.contains(path));
        let mut changes = Vec::from_iter(indexed.map(|path| (path.clone(), FileStamp::read(path))));
        if update.walks_roots || update.possibly_new_paths.iter().any(|it| !crawler.contains(it)) {
            changes.extend(self.walk_roots(&crawler, roots));
        }
        let (file_count, encoding) = (changes.len(), self.editor.encoding());
        for (done_count, change) in changes.into_iter().enumerate() {
            if done_count % PROGRESS_STEP == 0 {
                report(Progress::Report { done_count, file_count });
            }
            if !crawler.apply(change, &self.index, encoding) {
                block_on(self.editor.show_error_once(format!(
                    "llvet indexes only part of the workspace: its names exceed {} MiB. \
                     Add directories to 'exclude' in llvet.toml.",
                    MAX_INDEXED_NAME_BYTES >> 20
                )));
            }
        }
        report(Progress::End);
    }

    fn walk_roots(&self, crawler: &Crawler, roots: &[PathBuf]) -> Vec<FileChange> {
        let start = Instant::now();
        let changes = crawler.find_changes(roots);
        lock(&self.schedule).poll_interval = PollInterval::after_poll(start);
        changes
    }
}

fn convert_to_paths(uris: &[Uri]) -> Vec<PathBuf> {
    uris.iter().filter_map(|uri| uri::to_path(uri.as_ref())).collect()
}
