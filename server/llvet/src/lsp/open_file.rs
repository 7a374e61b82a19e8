//! An open file: a queue of tasks, which at most one worker at a time performs in order.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use futures::channel::oneshot;
use llvet_parallel::CancellationToken;
use tower_lsp_server::gen_lsp_types::Uri;

use super::Server;
use super::content_change::{ContentChange, SyncError};
use super::file_settings::FileSettings;
use super::file_state::{FileState, Stage};
use super::locking::lock;
use super::revision::Revision;
use super::snapshot::Snapshot;
use super::worker_pool::{JobGroup, WorkerPool};

pub enum Task {
    /// The first task. If `text` is an error, the file starts empty and out of sync.
    Open {
        version: Option<i32>,
        text: Result<String, SyncError>,
    },
    Change {
        version: Option<i32>,
        changes: Vec<Result<ContentChange, SyncError>>,
    },
    /// A change to this file may have been lost.
    LoseSync(SyncError),
    /// The full text, used only if the file is out of sync.
    Resynchronize(String),
    ReadSettings,
    /// Another member of a link group has changed this file's diagnostics.
    Republish,
    Snapshot(oneshot::Sender<Snapshot>, Revision, Stage),
    /// Dropped once the diagnostics of all earlier changes are published.
    Settle(oneshot::Sender<()>),
}

impl Task {
    fn get_required_stage(&self) -> Stage {
        match self {
            Self::Snapshot(reply, _, stage) if !reply.is_canceled() => *stage,
            Self::Settle(_) => Stage::Verified,
            _ => Stage::Text,
        }
    }
}

/// Dropping it cancels the file's analysis and frees its state.
pub struct OpenFile {
    pub mailbox: Arc<Mailbox>,
    revision: Revision,
}

impl OpenFile {
    pub fn new(
        server: &Server,
        uri: Uri,
        version: Option<i32>,
        text: Result<String, SyncError>,
    ) -> Self {
        let queue = Queue { tasks: VecDeque::new(), idle_state: None, shared_snapshot: None };
        let mailbox = Arc::new(Mailbox {
            uri,
            close_token: CancellationToken::default(),
            settings: Mutex::default(),
            pool: server.pool.clone(),
            queue: Mutex::new(queue),
        });
        let state = FileState::new(server.editor.clone(), server.projects.clone(), mailbox.clone());
        lock(&mailbox.queue).idle_state = Some(Box::new(state));
        mailbox.send(Task::Open { version, text });
        Self { mailbox, revision: Revision::default() }
    }

    pub fn send(&self, task: Task) {
        self.mailbox.send(task);
    }

    pub fn send_changes(
        &mut self,
        version: Option<i32>,
        changes: Vec<Result<ContentChange, SyncError>>,
    ) {
        self.revision.supersede();
        self.send(Task::Change { version, changes });
    }

    /// The file after all tasks sent so far. The sender is dropped if the file is closed first.
    pub fn request_snapshot(&self, stage: Stage) -> oneshot::Receiver<Snapshot> {
        let (reply, snapshot) = oneshot::channel();
        self.send(Task::Snapshot(reply, self.revision.clone(), stage));
        snapshot
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        self.revision.supersede();
        self.mailbox.close_token.cancel();
        let mut queue = lock(&self.mailbox.queue);
        queue.tasks.clear();
        self.mailbox.schedule(&mut queue);
    }
}

/// What the threads share of an open file.
pub struct Mailbox {
    pub uri: Uri,
    /// Cancelled when the file is closed.
    pub close_token: CancellationToken,
    /// `None` until a worker has loaded them.
    settings: Mutex<Option<FileSettings>>,
    pool: WorkerPool,
    queue: Mutex<Queue>,
}

struct Queue {
    tasks: VecDeque<Task>,
    /// `None` while a job owns the state.
    idle_state: Option<Box<FileState>>,
    /// The file before `tasks`, while a job verifies it.
    shared_snapshot: Option<Snapshot>,
}

impl Queue {
    /// Answers the requests for [`Stage::Lowered`] that no queued change precedes.
    fn answer_from_shared_snapshot(&mut self) {
        let Some(snapshot) = &self.shared_snapshot else { return };
        let mut index = 0;
        while let Some(task @ (Task::Snapshot(..) | Task::Settle(_))) = self.tasks.get(index) {
            if task.get_required_stage() == Stage::Verified {
                index += 1;
            } else if let Some(Task::Snapshot(reply, revision, _)) = self.tasks.remove(index) {
                reply.send(Snapshot { revision, ..snapshot.clone() }).ok();
            }
        }
    }
}

impl Mailbox {
    pub fn send(self: &Arc<Self>, task: Task) {
        let mut queue = lock(&self.queue);
        queue.tasks.push_back(task);
        queue.answer_from_shared_snapshot();
        self.schedule(&mut queue);
    }

    /// Until it is withdrawn with `None`, `snapshot` answers requests without the file's state.
    pub fn share_snapshot(&self, snapshot: Option<Snapshot>) {
        let mut queue = lock(&self.queue);
        queue.shared_snapshot = snapshot;
        queue.answer_from_shared_snapshot();
    }

    /// Also `true` before the first load, which is pending then.
    pub fn has_settings(&self, settings: &FileSettings) -> bool {
        lock(&self.settings).as_ref().is_none_or(|current| current == settings)
    }

    pub fn set_settings(&self, settings: FileSettings) {
        *lock(&self.settings) = Some(settings);
    }

    fn schedule(self: &Arc<Self>, queue: &mut Queue) {
        if let Some(state) = queue.idle_state.take() {
            self.submit(JobGroup::Update, state);
        }
    }

    fn submit(self: &Arc<Self>, group: JobGroup, state: Box<FileState>) {
        let mailbox = self.clone();
        self.pool.submit(group.clone(), move || mailbox.run_tasks(&group, state));
    }

    /// Performs the queued tasks, then lowers, verifies and publishes. `group` is that of this job.
    fn run_tasks(self: &Arc<Self>, group: &JobGroup, mut state: Box<FileState>) {
        loop {
            let (mut queue, stage) = (lock(&self.queue), state.get_stage());
            if self.close_token.is_cancelled() {
                return;
            }
            let task = queue.tasks.pop_front_if(|task| task.get_required_stage() <= stage);
            if task.is_none() && stage == Stage::Verified && state.is_published() {
                queue.idle_state = Some(state);
                return;
            }
            drop(queue);
            match task {
                Some(task) => state.perform(task),
                None if stage == Stage::Verified => state.publish(),
                None if stage == Stage::Lowered => state.verify(),
                None => match state.get_analysis_group() {
                    required if required != JobGroup::Update && required != *group => {
                        return self.submit(required, state);
                    }
                    // The queue is read again before publishing, as this version may be stale then.
                    _ => state.lower(),
                },
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use tower_lsp_server::LspService;

    use super::*;

    #[test]
    fn during_verification_only_navigation_before_the_next_change_is_answered() {
        let (service, _) = LspService::new(|client| Server::new(client, Default::default()));
        let file = OpenFile::new(service.inner(), "untitled:a".into(), None, Ok("; a".into()));
        let shared_snapshot = block_on(file.request_snapshot(Stage::Lowered)).ok();
        let mut queue = Queue { tasks: VecDeque::new(), idle_state: None, shared_snapshot };
        let mut receivers = [Stage::Verified, Stage::Lowered, Stage::Lowered].map(|stage| {
            let (reply, receiver) = oneshot::channel();
            queue.tasks.push_back(Task::Snapshot(reply, Revision::default(), stage));
            receiver
        });
        queue.tasks.insert(2, Task::Change { version: None, changes: Vec::new() });

        queue.answer_from_shared_snapshot();
        let are_answered = receivers.each_mut().map(|it| it.try_recv().unwrap().is_some());
        assert_eq!((are_answered, queue.tasks.len()), ([false, true, false], 3));
    }
}
