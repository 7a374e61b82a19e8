//! The LSP client: its capabilities, its settings, and messages to it.

use std::any::Any;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use dashmap::{DashMap, DashSet};
use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::future::{OptionFuture, join};
use futures::lock::Mutex;
use itertools::Itertools;
use llvet_ide::Markup;
use llvet_syntax::Encoding;
use serde_json::Value;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{MarkupContent, MarkupKind, MessageType, Uri};

use super::reported_errors::ReportedErrors;
use super::settings::EditorSettings;
use super::test_failures::TestRuns;
use crate::config::{Config, find_config_file};
use crate::plain_text::{printable, without_links};

pub struct Editor {
    pub client: Client,
    /// Held while diagnostics are published, so that none follow the clearing of a closed file.
    pub publishing: Mutex<()>,
    pub test_runs: TestRuns,
    /// The parameters of `initialize`.
    introduction: OnceLock<Value>,
    settings: RwLock<Arc<EditorSettings>>,
    flags: Config,
    shown_errors: DashSet<String>,
    settings_errors: ReportedErrors,
    /// By the path of an `llvet.toml`.
    config_errors: DashMap<PathBuf, ReportedErrors>,
    refresh_sender: UnboundedSender<()>,
    refresh_receiver: Mutex<UnboundedReceiver<()>>,
}

impl Editor {
    pub fn new(client: Client, flags: Config) -> Self {
        let (refresh_sender, refresh_receiver) = mpsc::unbounded();
        Self {
            client,
            refresh_sender,
            refresh_receiver: refresh_receiver.into(),
            flags,
            publishing: Mutex::default(),
            test_runs: TestRuns::default(),
            introduction: OnceLock::new(),
            settings: RwLock::default(),
            shown_errors: DashSet::new(),
            settings_errors: ReportedErrors::default(),
            config_errors: DashMap::new(),
        }
    }

    pub fn introduce(&self, params: Value) {
        self.introduction.get_or_init(|| params);
    }

    fn introduction(&self) -> &Value {
        self.introduction.get().unwrap_or(&Value::Null)
    }

    /// A client capability by its JSON pointer, such as `/textDocument/hover/contentFormat`.
    pub fn capability(&self, pointer: &str) -> &Value {
        self.introduction()["capabilities"].pointer(pointer).unwrap_or(&Value::Null)
    }

    /// Whether the capability at a JSON pointer is present and not `false`.
    pub fn supports(&self, pointer: &str) -> bool {
        !matches!(self.capability(pointer), Value::Null | Value::Bool(false))
    }

    /// Whether the capability at a JSON pointer is a list that contains `value`.
    pub fn lists(&self, pointer: &str, value: &str) -> bool {
        self.capability(pointer).as_array().is_some_and(|list| list.iter().any(|it| it == value))
    }

    /// As Markdown if the list of formats at `pointer` prefers it; `None` if `markup` is empty.
    pub fn render(&self, markup: &Markup, pointer: &str) -> Option<MarkupContent> {
        (!markup.is_empty()).then(|| match self.capability(pointer)[0] == "markdown" {
            true => MarkupContent { kind: MarkupKind::Markdown, value: markup.markdown() },
            false => MarkupContent { kind: MarkupKind::PlainText, value: markup.plain() },
        })
    }

    /// Whether the client implements the commands that run tests and show their output.
    pub fn has_test_commands(&self) -> bool {
        self.lists("/experimental/llvetCommands", "llvet.runTest")
    }

    pub fn pulls_diagnostics(&self) -> bool {
        self.supports("/textDocument/diagnostic")
    }

    /// Whether it renders the diagnostic tag `Unnecessary`.
    pub fn can_fade(&self) -> bool {
        let tags = self.capability("/textDocument/publishDiagnostics/tagSupport/valueSet");
        tags.as_array().is_some_and(|tags| tags.iter().any(|tag| tag == 1))
    }

    pub fn encoding(&self) -> Encoding {
        if self.lists("/general/positionEncodings", "utf-8") {
            Encoding::Utf8
        } else {
            Encoding::Utf16
        }
    }

    /// Whether the client counts `\r` as a column of the document `text`, contrary to the protocol.
    pub fn counts_carriage_return_as_column(&self, text: &str) -> bool {
        // Neovim separates lines with `\r` only under 'fileformat=mac'.
        let is_mac_format = || !text.contains('\n') && text.contains('\r');
        let name = &self.introduction()["clientInfo"]["name"];
        self.supports("/experimental/lineFeedsOnly")
            || name == "helix"
            || name == "Neovim" && !is_mac_format()
    }

    /// The directories of the workspace at `initialize`.
    pub fn list_workspace_roots(&self) -> Vec<Uri> {
        let introduction = self.introduction();
        let directories = introduction["workspaceFolders"].as_array().into_iter().flatten();
        let roots = directories.map(|it| &it["uri"]).chain([&introduction["rootUri"]]);
        roots.flat_map(Value::as_str).unique().map(Uri::from).collect()
    }

    /// The first directory of the workspace.
    pub fn get_workspace_root(&self) -> Option<PathBuf> {
        self.list_workspace_roots().iter().find_map(|uri| crate::uri::to_path(uri.as_ref()))
    }

    /// It is read only from `initialize`, because a workspace can supply later settings.
    pub fn is_workspace_trusted(&self) -> bool {
        self.introduction()["initializationOptions"]["workspaceTrusted"] != false
    }

    /// The editor's settings, and with lower precedence the `llvet.toml` nearest to the file or the
    /// workspace.
    pub async fn config(&self, file: Option<&Uri>) -> Config {
        let start = file.and_then(|uri| crate::uri::find_working_path(uri.as_ref()));
        let path = start.or_else(|| self.get_workspace_root()).and_then(|it| find_config_file(&it));
        let from_file = path.as_deref().map(Config::read).transpose();
        let error = from_file.as_ref().err().map(|error| format!("llvet ignores {error:#}"));
        let from_file = from_file.ok().flatten().unwrap_or_default();
        let mut config = self.settings().config.or(self.flags.or(from_file));
        let messages = config.load_intrinsics();
        let error = error.or(messages.error.map(|message| format!("llvet: {message}")));
        if let Some(warning) = messages.warning {
            self.show_error_once(format!("llvet: {warning}")).await;
        }
        for error in self.update_config_errors(path, error) {
            self.show_error(&error).await;
        }
        config
    }

    /// Records the current `error` of the `llvet.toml` at `path`, and returns it if it is new.
    fn update_config_errors(&self, path: Option<PathBuf>, error: Option<String>) -> Vec<String> {
        // Deleting a file corrects it too.
        self.config_errors.retain(|path, _| path.is_file());
        let Some(path) = path else { return Vec::new() };
        if error.is_none() {
            self.config_errors.remove(&path);
            return Vec::new();
        }
        self.config_errors.entry(path).or_default().update(Vec::from_iter(error))
    }

    pub fn settings(&self) -> Arc<EditorSettings> {
        self.settings.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Applies the `llvet` section of the editor's settings, and returns whether anything changed.
    pub async fn configure(&self, section: &Value) -> bool {
        let options = &self.introduction()["initializationOptions"];
        let (new, errors) = EditorSettings::parse(options, section);
        let has_changed = {
            let mut settings = self.settings.write().unwrap_or_else(PoisonError::into_inner);
            *std::mem::replace(&mut *settings, Arc::new(new)) != **settings
        };
        for error in self.settings_errors.update(errors) {
            self.show_error(&format!("llvet ignores {error}")).await;
        }
        has_changed
    }

    /// Shows an error to the user once, however many files trigger it.
    pub async fn show_error_once(&self, message: String) {
        if self.shown_errors.insert(message.clone()) {
            self.show_error(&message).await;
        }
    }

    pub async fn show_error(&self, message: &str) {
        self.client.show_message(MessageType::Error, without_links(&printable(message))).await;
    }

    /// Logs a caught panic, and returns the line.
    pub async fn log_panic(&self, payload: Box<dyn Any + Send>) -> String {
        let cause = payload.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        let line = format!("internal error in llvet: {cause}");
        self.client.log_message(MessageType::Error, &line).await;
        line
    }

    /// Asks the editor to fetch again what depends on settings, without waiting for its answers.
    pub fn refresh(&self) {
        self.refresh_sender.unbounded_send(()).ok();
    }

    /// Sends the requests for [`Self::refresh`], once for all calls that have queued up. Never ends.
    pub async fn send_refresh_requests(&self) {
        const MAX_MERGED_CALLS: usize = 1024;
        let can_refresh = |feature| self.supports(&format!("/workspace/{feature}/refreshSupport"));
        let send_requests = |_| async {
            let [diagnostics, hints] = ["diagnostics", "inlayHint"].map(can_refresh);
            let diagnostics = diagnostics.then(|| self.client.workspace_diagnostic_refresh());
            let hints = hints.then(|| self.client.inlay_hint_refresh());
            join(OptionFuture::from(diagnostics), OptionFuture::from(hints)).await;
        };
        let mut calls = self.refresh_receiver.lock().await;
        calls
            .by_ref()
            .ready_chunks(MAX_MERGED_CALLS)
            .for_each_concurrent(None, send_requests)
            .await;
    }
}
