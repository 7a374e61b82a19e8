//! The only way for a request to run the user's tools.

use std::path::PathBuf;

use llvet_toolchain::Toolchain;
use tower_lsp_server::gen_lsp_types::Uri;
use tower_lsp_server::jsonrpc::Result;

use super::Server;
use super::editor::Editor;
use super::query::create_request_error;
use super::worker_pool::JobGroup;

impl Server {
    /// Runs `work` on a worker, with the toolchain that the settings of the file at `uri` select.
    /// Cancelling the request kills its processes. It fails in an untrusted workspace.
    pub async fn run_with_toolchain<T: Send + 'static>(
        &self,
        uri: &Uri,
        work: impl FnOnce(Toolchain) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let editor = &self.editor;
        if !editor.is_workspace_trusted() {
            return Err(create_request_error("llvet runs no tools in an untrusted workspace"));
        }
        let mut config = editor.config(Some(uri)).await;
        if let Some(directory) = editor.resolve_path_setting(&editor.settings().toolchain.path) {
            config = config.with_llvm_bin(Some(directory));
        }
        let job = move || work(config.create_toolchain());
        self.compute(JobGroup::Tools, job).await?.map_err(create_request_error)
    }
}

impl Editor {
    /// The absolute path for a setting that may start with `~/` or be relative to the workspace.
    /// `None` if `setting` is empty.
    pub fn resolve_path_setting(&self, setting: &str) -> Option<PathBuf> {
        let path = match setting.strip_prefix("~/") {
            Some(relative) => std::env::home_dir()?.join(relative),
            None if setting.is_empty() => return None,
            None => self.get_workspace_root().unwrap_or_default().join(setting),
        };
        std::path::absolute(path).ok()
    }
}
