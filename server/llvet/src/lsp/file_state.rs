//! The text and the analysis of an open file, which one worker at a time owns.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures::executor::block_on;
use llvet_ide::Document;

use super::buffer::Buffer;
use super::content_change::{ContentChange, SyncError};
use super::editor::Editor;
use super::file_settings::FileSettings;
use super::links::{Membership, Projects};
use super::open_file::{Mailbox, Task};
use super::revision::Revision;
use super::snapshot::Snapshot;
use super::text_sync::format_sync_error;
use super::worker_pool::JobGroup;

/// An analysis of this much new text is a [`JobGroup::LargeAnalysis`].
const LARGE_ANALYSIS_BYTES: usize = 1 << 20;

/// How far the current text has been processed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Text,
    /// Enough for navigation.
    Lowered,
    /// The diagnostics and the LLVM version are final.
    Verified,
}

pub struct FileState {
    editor: Arc<Editor>,
    projects: Arc<Projects>,
    mailbox: Arc<Mailbox>,
    settings: FileSettings,
    /// Set if the file is in a link group.
    membership: Option<Membership>,
    version: Option<i32>,
    buffer: Buffer,
    /// Set from a change that could not be applied until the client sends the full text.
    sync_error: Option<SyncError>,
    /// The text as it was opened, until it is edited or analysed. It saves copying the rope.
    opened: Option<String>,
    /// `None` until the text is analysed with the current settings.
    document: Option<Arc<Document>>,
    is_verified: bool,
    is_published: bool,
}

impl FileState {
    pub fn new(editor: Arc<Editor>, projects: Arc<Projects>, mailbox: Arc<Mailbox>) -> Self {
        Self {
            editor,
            projects,
            mailbox,
            settings: FileSettings::default(),
            membership: None,
            version: None,
            buffer: Buffer::new("", false),
            sync_error: None,
            opened: None,
            document: None,
            is_verified: false,
            is_published: false,
        }
    }

    pub fn get_stage(&self) -> Stage {
        match self.document.is_some() && self.buffer.is_analysed() {
            true if self.is_verified => Stage::Verified,
            true => Stage::Lowered,
            false => Stage::Text,
        }
    }

    pub fn is_published(&self) -> bool {
        self.is_published
    }

    /// The group of a job that calls [`Self::lower`] now.
    pub fn get_analysis_group(&self) -> JobGroup {
        let (new_bytes, small_group) = match self.document {
            Some(_) => (self.buffer.count_unanalysed_bytes(), JobGroup::Update),
            None => (self.buffer.text.len(), JobGroup::SmallAnalysis),
        };
        if new_bytes >= LARGE_ANALYSIS_BYTES { JobGroup::LargeAnalysis } else { small_group }
    }

    /// A panic leaves the file out of sync.
    pub fn perform(&mut self, task: Task) {
        if self.run_guarded(|state| state.perform_unguarded(task)).is_none()
            && !self.mailbox.close_token.is_cancelled()
        {
            self.set_sync_error(Some("an internal error interrupted a change"));
        }
    }

    fn perform_unguarded(&mut self, task: Task) {
        match task {
            Task::Open { version, text } => {
                self.version = version;
                let text = text.map_err(|it| self.set_sync_error(Some(it))).unwrap_or_default();
                let is_column = self.editor.counts_carriage_return_as_column(&text);
                (self.buffer, self.opened) = (Buffer::new(&text, is_column), Some(text));
                self.read_settings();
            }
            Task::Change { version, changes } => {
                self.version = version;
                self.apply_changes(changes);
            }
            Task::LoseSync(error) => self.set_sync_error(Some(error)),
            Task::Resynchronize(_) if self.sync_error.is_none() => {}
            Task::Resynchronize(text) => self.apply_changes(vec![Ok(ContentChange::Full(text))]),
            Task::ReadSettings => self.read_settings(),
            Task::Republish if self.editor.pulls_diagnostics() => self.editor.refresh(),
            Task::Republish => self.is_published = false,
            Task::Snapshot(reply, ..) if reply.is_canceled() => {}
            Task::Snapshot(reply, revision, _) => drop(reply.send(self.create_snapshot(revision))),
            Task::Settle(_done) => self.publish(),
        }
    }

    /// Valid changes are applied even when out of sync, so that navigation stays approximately right.
    fn apply_changes(&mut self, changes: Vec<Result<ContentChange, SyncError>>) {
        let encoding = self.editor.encoding();
        let mut sync_error = self.sync_error;
        for change in changes {
            if let Ok(ContentChange::Full(_)) = change {
                sync_error = None;
            }
            let result = change.and_then(|change| self.buffer.change(change, encoding));
            sync_error = sync_error.or(result.err());
        }
        (self.opened, self.is_published) = (None, false);
        self.set_sync_error(sync_error);
    }

    fn set_sync_error(&mut self, error: Option<SyncError>) {
        if error.is_some() == self.sync_error.is_some() {
            return;
        }
        (self.sync_error, self.is_published) = (error, false);
        if let Some(error) = error {
            block_on(self.editor.show_error(&format_sync_error(&self.mailbox.uri, error)));
        }
        self.editor.refresh();
    }

    fn read_settings(&mut self) {
        let settings = block_on(FileSettings::load(&self.editor, &self.mailbox.uri));
        self.mailbox.set_settings(settings.clone());
        if settings != self.settings {
            self.membership = self.projects.join(&self.mailbox, &settings.config);
            (self.settings, self.is_published) = (settings, false);
            if self.document.take().is_some() {
                self.editor.refresh();
            }
        }
    }

    /// Lowers the current text. After a panic it starts from scratch, and after a second one the
    /// document is empty.
    pub fn lower(&mut self) {
        self.is_verified = false;
        let updated = self.document.take().and_then(|mut document| {
            self.run_guarded(|state| state.buffer.update(Arc::make_mut(&mut document)))?;
            Some(document)
        });
        self.document = Some(updated.unwrap_or_else(|| {
            self.buffer.mark_analysed();
            Arc::new(self.run_guarded(Self::lower_from_scratch).unwrap_or_default())
        }));
    }

    fn lower_from_scratch(&mut self) -> Document {
        let copy_text = || self.buffer.text.slice(0..usize::MAX).into_owned();
        let text = self.opened.take().unwrap_or_else(copy_text);
        Document::lower(&text.into(), &self.settings.to_analysis_settings())
    }

    /// Verifies the lowered text, while the mailbox answers navigation requests from a snapshot.
    /// After a panic it starts from scratch, and after a second one the document is empty.
    pub fn verify(&mut self) {
        let result = self.run_guarded(Self::verify_unguarded).or_else(|| {
            self.document = Some(self.run_guarded(Self::lower_from_scratch)?.into());
            self.run_guarded(Self::verify_unguarded)
        });
        if result.is_none() {
            self.mailbox.share_snapshot(None);
            self.document = Some(Arc::default());
        }
        self.is_verified = true;
    }

    fn verify_unguarded(&mut self) {
        self.mailbox.share_snapshot(Some(self.create_snapshot(Revision::default())));
        let document = self.document.get_or_insert_default();
        document.verify();
        if let Some(membership) = &self.membership {
            membership.update(document, self.buffer.get_client_text());
        }
        self.mailbox.share_snapshot(None);
        let document = Arc::make_mut(document);
        document.update_version();
        document.verify();
    }

    /// The current text must be lowered.
    fn create_snapshot(&self, revision: Revision) -> Snapshot {
        let links = self.membership.as_ref().map(|it| it.get_links(self.is_verified));
        let links = links.unwrap_or_default();
        Snapshot {
            document: links.extend_document(self.document.clone().unwrap_or_default()),
            links,
            uri: self.mailbox.uri.clone(),
            version: self.version,
            revision,
            text: self.buffer.text.clone(),
            client_text: self.buffer.get_client_text().clone(),
            sync_error: self.sync_error,
            is_excluded: self.settings.is_excluded,
            encoding: self.editor.encoding(),
            editor: self.editor.clone(),
        }
    }

    /// The current text must be verified.
    pub fn publish(&mut self) {
        if std::mem::replace(&mut self.is_published, true) || self.editor.pulls_diagnostics() {
            return;
        }
        let snapshot = self.create_snapshot(Revision::default());
        let diagnostics = self.run_guarded(|_| snapshot.diagnostics()).unwrap_or_default();
        block_on(async {
            let _turn = self.editor.publishing.lock().await;
            if !self.mailbox.close_token.is_cancelled() {
                let version = snapshot.version;
                self.editor.client.publish_diagnostics(snapshot.uri, diagnostics, version).await;
            }
        });
    }

    /// `None` if the file was closed during `work`, or if `work` panicked, which is logged.
    fn run_guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let token = self.mailbox.close_token.clone();
        let result = catch_unwind(AssertUnwindSafe(|| token.run(|| work(self)).ok()));
        result.map_err(|panic| block_on(self.editor.log_panic(panic))).ok()?
    }
}
