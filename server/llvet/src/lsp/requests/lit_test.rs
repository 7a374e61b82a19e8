//! `llvet/runTest` and `llvet/updateChecks`, and the code lenses that send them.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use bstr::ByteSlice;
use llvet_ide::limits::MAX_FILE_BYTES;
use llvet_lit::Script;
use llvet_runner::{Options, Test, find_update_script_name};
use llvet_toolchain::{Limits, Toolchain};
use llvet_verify::Edit;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{CodeLens, Command, TextDocumentIdentifier, Uri};
use tower_lsp_server::jsonrpc::Result;

use crate::line_diff::find_changed_lines;
use crate::lsp::Server;
use crate::lsp::editor::Editor;
use crate::lsp::open_file::Task;
use crate::lsp::query::create_request_error;
use crate::lsp::snapshot::Snapshot;
use crate::lsp::test_failures::AnchoredFailure;
use crate::lsp::text_sync::format_sync_error;
use crate::plain_text::mask_invalid_utf8;

/// How much of the end of a log is sent to the editor.
const MAX_LOG_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestParams {
    text_document: TextDocumentIdentifier,
    /// The first line of one `RUN` command, counted from 0.
    line: Option<usize>,
}

pub async fn run_test(server: &Server, params: TestParams) -> Result<Value> {
    let (uri, editor) = (params.text_document.uri, server.editor.clone());
    let (path, open_text) = (resolve_test_path(&editor, &uri), read_open_text(server, &uri).await?);
    let _turn = server.editor.test_runs.turn.lock().await;
    let run = move |toolchain| {
        let test = load_test(path, open_text)?;
        let options = Options {
            line_number: params.line.map(|it| it.saturating_add(1)),
            ..create_options(&editor, toolchain)
        };
        let report = llvet_runner::run_test(&test, &options);
        let failures =
            Vec::from_iter(report.failures.iter().map(|it| AnchoredFailure::new(&test.text, it)));
        let descriptions = failures.iter().map(|failure| {
            let range = failure.get_original_range(editor.encoding());
            json!({ "range": range, "message": failure.message, "outputLine": failure.output_line })
        });
        let log_start =
            report.log.ceil_char_boundary(report.log.len().saturating_sub(MAX_LOG_BYTES));
        let result = json!({
            "status": report.status.as_str(),
            "failures": Value::from_iter(descriptions),
            "notes": report.notes,
            "log": report.log[log_start..],
            "actualOutput": report.failures.iter().find_map(|it| Some(&*it.actual_output.as_ref()?.text)),
        });
        Ok((result, failures))
    };
    let (result, failures) = server.run_with_toolchain(&uri, run).await?;
    server.editor.test_runs.failures.insert(uri.clone(), failures);
    if let Some(file) = server.files.get(&uri) {
        file.send(Task::Republish);
    }
    server.editor.refresh();
    Ok(result)
}

pub async fn update_checks(server: &Server, params: TestParams) -> Result<Value> {
    let (uri, editor) = (params.text_document.uri, server.editor.clone());
    let open_text = read_open_text(server, &uri)
        .await?
        .ok_or_else(|| create_request_error("the file is not open"))?;
    let path = resolve_test_path(&editor, &uri);
    let _turn = server.editor.test_runs.turn.lock().await;
    let run = move |toolchain| {
        let test = load_test(path, Some(open_text))?;
        let update = llvet_runner::update_checks(&test, &create_options(&editor, toolchain))?;
        Ok((test.text, update))
    };
    let (old, update) = server.run_with_toolchain(&uri, run).await?;
    let create_edit = move |file: &Snapshot| {
        (file.sync_error.is_none() && file.read_text().as_bytes() == old).then_some(())?;
        let changes = find_changed_lines(&old, &update.text).into_iter();
        let edits = Vec::from_iter(
            changes.map(|(range, new)| Edit { range, text: update.text[new].to_vec() }),
        );
        let edit = (!edits.is_empty()).then(|| file.file_workspace_edit(edits));
        Some(json!({ "edit": edit, "warnings": update.warnings }))
    };
    let result = server.query(uri, create_edit).await?;
    result.ok_or_else(|| {
        create_request_error("the file changed while the script ran, so nothing was updated")
    })
}

/// `None` if the file is not open.
async fn read_open_text(server: &Server, uri: &Uri) -> Result<Option<String>> {
    let text = server.query(uri.clone(), |file| {
        Some(match file.sync_error {
            Some(error) => Err(format_sync_error(&file.uri, error)),
            None => Ok(file.read_text().into_owned()),
        })
    });
    text.await?.transpose().map_err(create_request_error)
}

/// An untitled buffer is treated as a new file in the workspace.
fn resolve_test_path(editor: &Editor, uri: &Uri) -> PathBuf {
    let untitled =
        || editor.get_workspace_root().unwrap_or_else(std::env::temp_dir).join("untitled.ll");
    crate::uri::to_path(uri.as_ref()).unwrap_or_else(untitled)
}

fn load_test(path: PathBuf, open_text: Option<String>) -> anyhow::Result<Test> {
    let read = || {
        ensure!(
            path.metadata()?.len() <= MAX_FILE_BYTES as u64,
            "it exceeds the limit on file size"
        );
        Ok(std::fs::read(&path)?)
    };
    let (text, is_saved) = match (open_text, read()) {
        (None, saved) => (
            mask_invalid_utf8(&saved.with_context(|| format!("cannot read {}", path.display()))?),
            true,
        ),
        (Some(text), Err(_)) => (text, false),
        (Some(text), Ok(saved)) => {
            // Editors drop a byte-order mark, and normalize line terminators and invalid bytes.
            let list_lines = |text: &[u8]| {
                let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
                Vec::from_iter(text.lines().map(|line| line.to_str_lossy().into_owned()))
            };
            let is_saved = list_lines(text.as_bytes()) == list_lines(&saved);
            (text, is_saved)
        }
    };
    Ok(Test { path, text: text.into(), is_saved })
}

fn create_options(editor: &Editor, toolchain: Toolchain) -> Options {
    let (settings, defaults) = (editor.settings(), Limits::default());
    let timeout = settings.test.timeout.map(|seconds| Duration::from_secs(seconds.get()));
    Options {
        toolchain,
        limits: Limits { timeout: timeout.unwrap_or(defaults.timeout), ..defaults },
        line_number: None,
        scripts_directory: editor.resolve_path_setting(&settings.toolchain.utils_path),
    }
}

pub fn list_lenses(file: &Snapshot) -> Vec<CodeLens> {
    if !file.document.has_run_lines() || !file.editor.has_test_commands() {
        return Vec::new();
    }
    let create_lens = |offset: usize, title: &str, command: &str, line: Option<usize>| {
        let arguments = [json!(file.uri)].into_iter().chain(line.map(Value::from)).collect();
        let command = Command {
            title: title.into(),
            tooltip: None,
            command: command.into(),
            arguments: Some(arguments),
        };
        CodeLens { range: file.file_range(offset..offset), command: Some(command), data: None }
    };
    let text = file.read_text();
    let mut lenses = vec![create_lens(0, "Run test", "llvet.runTest", None)];
    if find_update_script_name(text.as_bytes()).is_some() {
        lenses.push(create_lens(0, "Update checks", "llvet.updateChecks", None));
    }
    lenses.extend(Script::parse(text.as_bytes()).commands.iter().map(|command| {
        create_lens(
            command.range.start,
            "Run this line",
            "llvet.runTest",
            Some(command.line_number - 1),
        )
    }));
    lenses
}
