//! The client's part in indexing: it shows the progress, and reports changes on disk.

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use serde_json::json;
use tower_lsp_server::gen_lsp_types::{ProgressToken, Registration};

use crate::lsp::editor::Editor;

pub enum Progress {
    Begin,
    Report { done_count: usize, file_count: usize },
    End,
}

/// Never returns while the sender of `events` exists.
pub async fn forward_progress(editor: &Editor, mut events: UnboundedReceiver<Progress>) {
    if !editor.supports("/window/workDoneProgress") {
        return;
    }
    let (mut ongoing, mut token_count) = (None, 0);
    while let Some(event) = events.next().await {
        match event {
            Progress::Begin => {
                token_count += 1;
                let token = ProgressToken::String(format!("llvet/index/{token_count}"));
                if editor.client.create_work_done_progress(token.clone()).await.is_ok() {
                    let progress = editor.client.progress(token, "Indexing LLVM IR");
                    ongoing = Some(progress.with_percentage(0).begin().await);
                }
            }
            Progress::Report { done_count, file_count } => {
                if let Some(progress) = &ongoing {
                    let message = format!("{done_count}/{file_count} files");
                    let percentage = (100 * done_count / file_count) as u32;
                    progress.report_with_message(message, percentage).await;
                }
            }
            Progress::End => {
                if let Some(progress) = ongoing.take() {
                    progress.finish().await;
                }
            }
        }
    }
}

pub async fn register_watcher(editor: &Editor) {
    if editor.supports("/workspace/didChangeWatchedFiles/dynamicRegistration") {
        let registration = Registration {
            id: "llvet/watcher".into(),
            method: "workspace/didChangeWatchedFiles".into(),
            register_options: Some(json!({ "watchers": [{ "globPattern": "**/*.ll" }] })),
        };
        editor.client.register_capability(vec![registration]).await.ok();
    }
}
