//! What follows from the path of an open file. It is read on a timer, never on a keystroke.

use llvet_verify::Settings;
use tower_lsp_server::gen_lsp_types::Uri;

use super::editor::Editor;
use crate::checkout::find_checkout_version;
use crate::config::Config;

#[derive(Clone, Default, PartialEq)]
pub struct FileSettings {
    pub config: Config,
    checkout_version: Option<u32>,
    /// The editor can fade the range of a diagnostic.
    can_fade: bool,
    /// `exclude` in `llvet.toml` matches the file.
    pub is_excluded: bool,
}

impl FileSettings {
    pub async fn load(editor: &Editor, uri: &Uri) -> Self {
        let config = editor.config(Some(uri)).await;
        let path = crate::uri::find_working_path(uri.as_ref());
        Self {
            checkout_version: path.as_deref().and_then(find_checkout_version),
            is_excluded: path
                .is_some_and(|path| config.compile_exclusions().is_ok_and(|it| it.contains(&path))),
            can_fade: editor.can_fade(),
            config,
        }
    }

    pub fn to_analysis_settings(&self) -> Settings {
        let (checkout_version, reports_unused) = (self.checkout_version, self.can_fade);
        Settings { editable: true, checkout_version, reports_unused, ..self.config.settings() }
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use serde_json::json;
    use tower_lsp_server::{LanguageServer, LspService};

    use super::*;
    use crate::lsp::Server;
    use crate::lsp::text_sync::{handle_change, handle_open};

    /// The server is not initialized, so no timer reloads the settings.
    #[test]
    fn an_edit_does_not_reload_the_settings() {
        let (service, _) = LspService::new(|client| Server::new(client, Config::default()));
        let (server, directory) = (service.inner(), tempfile::tempdir().unwrap());
        let write_config = |text| std::fs::write(directory.path().join("llvet.toml"), text);
        let path = directory.path().join("a.ll").to_str().unwrap().replace('\\', "/");
        let uri = Uri::from(format!("file:///{}", path.trim_start_matches('/')).as_str());
        let get_version = || {
            let query = server.query(uri.clone(), |file| Some(file.document.version().llvm));
            block_on(query).unwrap().unwrap().number()
        };
        write_config("llvm = 17").unwrap();
        let file = json!({ "uri": uri, "text": "" });
        block_on(handle_open(server, json!({ "textDocument": file })));
        assert_eq!(get_version(), 17);

        write_config("llvm = 19").unwrap();
        let params = json!({ "textDocument": file, "contentChanges": [{ "text": "; edited" }] });
        block_on(handle_change(server, params));
        assert_eq!(get_version(), 17);

        let params = serde_json::from_value(json!({ "changes": [] })).unwrap();
        block_on(server.did_change_watched_files(params));
        assert_eq!(get_version(), 19);
    }
}
