//! The periodic work: polling settings and files, releasing memory, and exiting with the editor.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use dashmap::DashMap;
use futures::executor::block_on;
use tower_lsp_server::gen_lsp_types::Uri;

use super::Server;
use super::editor::Editor;
use super::file_settings::FileSettings;
use super::open_file::{OpenFile, Task};
use super::worker_pool::WorkerPool;

const INTERVAL: Duration = Duration::from_secs(1);

/// For how many intervals after a `didClose` memory is released. Workers free the file meanwhile.
const RELEASE_INTERVALS: u32 = 3;

pub fn start_timer(server: &Server, editor_process_id: Option<i32>) {
    let (editor, files, pool) = (server.editor.clone(), server.files.clone(), server.pool.clone());
    let (workspace, projects) = (server.workspace.clone(), server.projects.clone());
    let has_closed_file = server.has_closed_file.clone();
    // An editor outside our container is not visible from the start.
    let editor_process_id = editor_process_id.filter(|&id| is_process_alive(id));
    thread::spawn(move || {
        let mut remaining_releases = 0;
        // Another process may keep our input open after the editor has exited.
        while editor_process_id.is_none_or(is_process_alive) {
            thread::sleep(INTERVAL);
            poll_settings(&editor, &files);
            workspace.poll();
            projects.poll();
            if has_closed_file.swap(false, Ordering::SeqCst) {
                remaining_releases = RELEASE_INTERVALS;
            }
            if remaining_releases > 0 {
                remaining_releases -= 1;
                release_memory(&pool);
            }
        }
        std::process::exit(1);
    });
}

/// Few editors can watch the directories above the workspace.
fn poll_settings(editor: &Editor, files: &DashMap<Uri, OpenFile>) {
    // The map is not locked during file-system access.
    let mailboxes = Vec::from_iter(files.iter().map(|file| Arc::clone(&file.mailbox)));
    for mailbox in mailboxes {
        if !mailbox.has_settings(&block_on(FileSettings::load(editor, &mailbox.uri))) {
            mailbox.send(Task::ReadSettings);
        }
    }
}

/// mimalloc returns free pages to the system only while their thread allocates, or on request.
fn release_memory(pool: &WorkerPool) {
    llvet_lower::clear_templates();
    pool.broadcast(|| mimalloc::collect(true));
    rayon::spawn_broadcast(|_| mimalloc::collect(true));
}

#[cfg(unix)]
fn is_process_alive(id: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    Pid::from_raw(id.max(0)).is_some_and(|id| test_kill_process(id) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn is_process_alive(_id: i32) -> bool {
    false
}
