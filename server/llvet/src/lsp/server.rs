//! The life cycle, and the list of requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use dashmap::DashMap;
use futures::channel::oneshot;
use serde_json::Value;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::{Client, LanguageServer};

use super::capabilities::capabilities;
use super::editor::Editor;
use super::links::Projects;
use super::open_file::{OpenFile, Task};
use super::requests;
use super::timer::start_timer;
use super::worker_pool::WorkerPool;
use super::workspace::Workspace;
use crate::config::Config;

const SETTINGS_SECTION: &str = "llvet";

pub struct Server {
    pub editor: Arc<Editor>,
    /// A guard of this map that is held across an `await` deadlocks.
    pub(super) files: Arc<DashMap<Uri, OpenFile>>,
    pub(super) pool: WorkerPool,
    pub(super) workspace: Arc<Workspace>,
    pub(super) projects: Arc<Projects>,
    pub(super) stored_dump: Arc<requests::pass_history::StoredDump>,
    /// Set by `didClose`, and cleared by the timer.
    pub(super) has_closed_file: Arc<AtomicBool>,
}

impl Server {
    pub fn new(client: Client, flags: Config) -> Self {
        let editor = Arc::new(Editor::new(client, flags));
        let pool = WorkerPool::start();
        Self {
            workspace: Arc::new(Workspace::new(editor.clone(), pool.clone())),
            projects: Arc::new(Projects::new(editor.clone(), pool.clone())),
            editor,
            files: Arc::default(),
            pool,
            stored_dump: Arc::default(),
            has_closed_file: Arc::default(),
        }
    }

    fn read_settings(&self) {
        self.files.iter().for_each(|file| file.send(Task::ReadSettings));
    }

    async fn configure(&self, section: &Value) {
        if self.editor.configure(section).await {
            self.read_settings();
            self.editor.refresh();
        }
    }

    async fn fetch_settings(&self) {
        let item = ConfigurationItem { scope_uri: None, section: Some(SETTINGS_SECTION.into()) };
        if self.editor.supports("/workspace/configuration")
            && let Ok(sections) = self.editor.client.configuration(vec![item]).await
            && let Some(section) = sections.first()
        {
            self.configure(section).await;
        }
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        // `framing` has put the parameters there, as they were sent.
        let params = params.capabilities.experimental.unwrap_or_default();
        let editor_process_id = serde_json::from_value(params["processId"].clone()).ok();
        self.editor.introduce(params);
        start_timer(self, editor_process_id);
        self.workspace.change_roots(&self.editor.list_workspace_roots(), &[]);
        self.editor.configure(&Value::Null).await;
        let server_info = ServerInfo { name: "llvet".into(), version: Some(crate::VERSION.into()) };
        Ok(InitializeResult {
            capabilities: capabilities(&self.editor),
            server_info: Some(server_info),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        futures::future::join(self.fetch_settings(), self.workspace.connect_client()).await;
    }

    async fn shutdown(&self) -> Result<()> {
        let settle = |file: &OpenFile| {
            let (sender, settled) = oneshot::channel();
            file.send(Task::Settle(sender));
            settled
        };
        let files: Vec<_> = self.files.iter().map(|file| settle(&file)).collect();
        futures::future::join_all(files).await;
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        match params.settings.get(SETTINGS_SECTION) {
            Some(section) => self.configure(section).await,
            None => self.fetch_settings().await,
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.read_settings();
        self.workspace.report_changes(&Vec::from_iter(params.changes.into_iter().map(|it| it.uri)));
        self.projects.reload();
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let [added, removed] = [params.event.added, params.event.removed]
            .map(|directories| Vec::from_iter(directories.into_iter().map(|it| it.uri)));
        self.workspace.change_roots(&added, &removed);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.editor.test_runs.failures.remove(&uri);
        self.has_closed_file.store(true, Ordering::SeqCst);
        self.workspace.report_closed(&uri);
        if self.files.remove(&uri).is_some() && !self.editor.pulls_diagnostics() {
            let _turn = self.editor.publishing.lock().await;
            if !self.files.contains_key(&uri) {
                self.editor.client.publish_diagnostics(uri, Vec::new(), None).await;
            }
        }
    }

    async fn goto_definition(
        &self,
        params: DefinitionParams,
    ) -> Result<Option<DefinitionResponse>> {
        requests::definition::find(self, params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        requests::references::list(self, params).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        requests::references::highlight(self, params).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResult>> {
        requests::rename::prepare(self, params).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        requests::rename::rename(self, params).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        requests::symbols::outline(self, params).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<WorkspaceSymbolResponse>> {
        requests::workspace_symbols::search(self, params).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        requests::call_hierarchy::prepare(self, params).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        requests::call_hierarchy::incoming(self, params).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        requests::call_hierarchy::outgoing(self, params).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        requests::folding::list(self, params).await
    }

    async fn selection_range(
        &self,
        params: SelectionRangeParams,
    ) -> Result<Option<Vec<SelectionRange>>> {
        requests::selection::list(self, params).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokens>> {
        requests::semantic_tokens::full(self, params).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokens>> {
        requests::semantic_tokens::range(self, params).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        requests::hover::hover(self, params).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        requests::completion::list(self, params).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        requests::signature_help::help(self, params).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        requests::inlay_hint::list(self, params).await
    }

    async fn diagnostic(
        &self,
        params: DocumentDiagnosticParams,
    ) -> Result<DocumentDiagnosticReport> {
        requests::diagnostic::pull(self, params).await
    }

    async fn code_action(
        &self,
        params: CodeActionParams,
    ) -> Result<Option<Vec<CodeActionResponse>>> {
        requests::code_action::list(self, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        requests::graph::lenses(self, params).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        requests::formatting::edits(self, params.text_document.uri, None).await
    }

    async fn range_formatting(
        &self,
        params: DocumentRangeFormattingParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        requests::formatting::edits(self, params.text_document.uri, Some(params.range)).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        requests::code_action::resolve(self, action).await
    }
}
