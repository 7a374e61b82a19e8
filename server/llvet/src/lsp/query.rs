//! Runs a request on snapshots, behind one guard for cancellation and panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use futures::channel::oneshot;
use futures::future::join_all;
use llvet_parallel::{CancellationToken, Cancelled, check_cancelled};
use serde::Serialize;
use tower_lsp_server::gen_lsp_types::{TextDocumentPositionParams, Uri};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

use super::Server;
use super::encoded_result::EncodedResult;
use super::file_state::Stage;
use super::snapshot::{Snapshot, View};
use super::worker_pool::JobGroup;
use crate::plain_text::without_links;

/// In a smaller file every request is quick, so it is answered even after an edit.
const MIN_SUPERSEDED_BYTES: usize = 256 << 10;

/// The error `RequestFailed`, whose `reason` editors show to the user.
pub fn create_request_error(reason: impl std::fmt::Display) -> Error {
    let message = without_links(&format!("{reason:#}")).into();
    Error { code: ErrorCode::ServerError(-32803), message, data: None }
}

/// The library cancels a request by dropping its future.
struct CancelOnDrop(CancellationToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Snapshot {
    /// In a large file, the next edit stops `answer`.
    pub fn encode_answer<T: Serialize>(
        &self,
        answer: impl FnOnce() -> Option<T>,
    ) -> Option<EncodedResult> {
        if self.text.len() >= MIN_SUPERSEDED_BYTES {
            self.revision.register(CancellationToken::current()?);
            check_cancelled();
        }
        Some(EncodedResult::encode(&answer()?))
    }
}

impl Server {
    /// [`Self::query_in_stage`] for a request that needs no diagnostics.
    pub async fn query<T: Send + 'static>(
        &self,
        uri: Uri,
        answer: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.query_in_stage(Stage::Lowered, uri, answer).await
    }

    /// Answers from the file as it is after all earlier edits; `None` if it is not open.
    ///
    /// A handler must call this before it awaits anything else, or later edits are applied first.
    pub async fn query_in_stage<T: Send + 'static>(
        &self,
        stage: Stage,
        uri: Uri,
        answer: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(snapshot) = self.files.get(&uri).map(|file| file.request_snapshot(stage)) else {
            return Ok(None);
        };
        let snapshot = snapshot.await.map_err(|_closed| Error::content_modified())?;
        self.compute(JobGroup::Requests(Some(uri)), move || answer(&snapshot)).await
    }

    /// Answers from the module at a position, given the offset in that module.
    pub async fn query_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        answer: impl FnOnce(View, usize) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.query(at.text_document.uri, move |snapshot| {
            let (view, offset) = snapshot.view_at(at.position)?;
            answer(view, offset)
        })
        .await
    }

    /// [`Self::query`] for a request that reads the whole file, and whose handler returns this
    /// result as it is: it is a placeholder for the [`EncodedResult`].
    pub async fn query_whole_file<T: Serialize + 'static>(
        &self,
        uri: Uri,
        answer: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        if let Some(result) = self.query_encoded(Stage::Lowered, uri, answer).await? {
            result.substitute();
        }
        Ok(None)
    }

    /// In a large file, the next edit stops `answer`, and the error is `ContentModified`.
    pub async fn query_encoded<T: Serialize + 'static>(
        &self,
        stage: Stage,
        uri: Uri,
        answer: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<EncodedResult>> {
        let answer = move |file: &Snapshot| file.encode_answer(|| answer(file));
        self.query_in_stage(stage, uri, answer).await
    }

    /// Answers from all open files.
    pub async fn query_all<T: Send + 'static>(
        &self,
        answer: impl FnOnce(&[Snapshot]) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let pending: Vec<_> =
            self.files.iter().map(|file| file.request_snapshot(Stage::Lowered)).collect();
        let snapshots: Vec<_> = join_all(pending).await.into_iter().flatten().collect();
        self.compute(JobGroup::Requests(None), move || answer(&snapshots)).await
    }

    /// Runs `work` on a worker. Dropping the future cancels it.
    pub(super) async fn compute<T: Send + 'static>(
        &self,
        group: JobGroup,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, outcome) = oneshot::channel();
        let token = CancellationToken::default();
        let _guard = CancelOnDrop(token.clone());
        self.pool.submit(group, move || {
            sender.send(catch_unwind(AssertUnwindSafe(|| token.run(work)))).ok();
        });
        match outcome.await.map_err(|_| Error::internal_error())? {
            Ok(answer) => answer.map_err(|Cancelled| Error::content_modified()),
            Err(panic) => {
                let message = self.editor.log_panic(panic).await.into();
                Err(Error { message, ..Error::internal_error() })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::RecvTimeoutError;
    use std::time::Duration;

    use futures::executor::block_on;
    use futures::future::{Either, LocalBoxFuture, join, select};
    use futures::{FutureExt, StreamExt};
    use serde_json::json;
    use tower_lsp_server::LspService;

    use super::*;
    use crate::lsp::text_sync::{handle_change, handle_open};

    #[test]
    fn a_panic_is_an_error_reply_and_a_log_line_and_the_file_survives() {
        let (service, mut socket) =
            LspService::new(|client| Server::new(client, Default::default()));
        let server = service.inner();
        let file =
            json!({ "uri": "untitled:a", "languageId": "llvm", "version": 1, "text": "; a" });
        block_on(handle_open(server, json!({ "textDocument": file })));

        let failing = server.query::<()>("untitled:a".into(), |_| panic!("out of luck"));
        let (reply, log) = block_on(join(failing, socket.next()));
        assert_eq!(reply.unwrap_err().message, "internal error in llvet: out of luck");
        assert_eq!(log.unwrap().method(), "window/logMessage");

        let length = server.query("untitled:a".into(), |file| Some(file.text.len()));
        assert_eq!(block_on(length), Ok(Some(3)));
    }

    /// Starts a request that analyses its file until it is cancelled, and calls `interrupt` with it
    /// once it runs. Returns when the worker has left it.
    fn interrupt_endless_request(
        interrupt: impl FnOnce(&Server, LocalBoxFuture<'_, Result<Option<()>>>),
    ) {
        let (service, _) = LspService::new(|client| Server::new(client, Default::default()));
        let server = service.inner();
        let file = json!({ "uri": "untitled:a", "text": "declare void @f() ;".to_owned() + &" ".repeat(1 << 20) });
        block_on(handle_open(server, json!({ "textDocument": file })));

        let (started_sender, started) = oneshot::channel();
        let (running_sender, running) = std::sync::mpsc::channel::<()>();
        let request = server.query_whole_file("untitled:a".into(), move |file| {
            let _running = running_sender;
            started_sender.send(()).unwrap();
            loop {
                llvet_ide::format::file_edits(&file.document, 0..1);
            }
        });
        let Either::Right((_, request)) = block_on(select(request.boxed_local(), started)) else {
            panic!("the request ended before it was interrupted");
        };
        interrupt(server, request);
        let timeout = Duration::from_secs(120);
        assert_eq!(running.recv_timeout(timeout), Err(RecvTimeoutError::Disconnected));
    }

    #[test]
    fn dropping_a_running_request_stops_its_worker() {
        interrupt_endless_request(|_, request| drop(request));
    }

    #[test]
    fn an_edit_stops_a_running_request() {
        interrupt_endless_request(|server, request| {
            let file = json!({ "uri": "untitled:a" });
            let params = json!({ "textDocument": file, "contentChanges": [{ "text": "" }] });
            block_on(handle_change(server, params));
            assert_eq!(block_on(request), Err(Error::content_modified()));
        });
    }

    #[test]
    fn closing_the_file_stops_a_running_request() {
        interrupt_endless_request(|server, request| {
            server.files.clear();
            assert_eq!(block_on(request), Err(Error::content_modified()));
        });
    }
}
