//! `llvet/passHistory`, `llvet/pipelineHistory` and `llvet/passChange`

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, bail};
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_dump::{Change, ChangeId, Direction, Dump};
use llvet_ide::demangle_all;
use llvet_syntax::LineColumns;
use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::{Position, TextDocumentIdentifier};
use tower_lsp_server::jsonrpc::Result;

use super::module_views::{decode_text, read_from_disk};
use super::tool_output::{Tool, ToolInput, ToolParams};
use crate::lsp::Server;
use crate::lsp::query::create_request_error;
use crate::lsp::snapshot::Snapshot;
use crate::lsp::worker_pool::JobGroup;

const NOT_A_DUMP: &str = "this file is not a pass dump: it has no '*** IR Dump' heading";
/// LLVM 20 added it. Without it, a loop pass prints only its loop.
const LOOP_SCOPE_OPTION: &str = "-print-loop-func-scope";
const MAX_MESSAGE_LINES: usize = 4;

/// The last dump that is not an open document, with its id: a pipeline's, or a file's that is too
/// large for the editor to send.
#[derive(Default)]
pub struct StoredDump(Mutex<Option<(u64, Arc<Dump>)>>);

impl StoredDump {
    fn replace(&self, dump: Arc<Dump>) -> u64 {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let id = slot.as_ref().map_or(1, |(id, _)| id + 1);
        *slot = Some((id, dump));
        id
    }

    fn get(&self, id: u64) -> Option<Arc<Dump>> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
            .filter(|it| it.0 == id)
            .map(|it| it.1)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryParams {
    text_document: TextDocumentIdentifier,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct History {
    /// Set unless the dump is an open document.
    history_id: Option<u64>,
    functions: Vec<FunctionItem>,
    /// Why the pipeline ended early.
    warning: Option<String>,
}

#[derive(Serialize)]
struct FunctionItem {
    name: String,
    demangled: Option<String>,
    changes: Vec<ChangeItem>,
}

#[derive(Serialize)]
struct ChangeItem {
    pass: String,
    kind: &'static str,
    remark: &'static str,
    instructions: String,
    line: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeParams {
    text_document: TextDocumentIdentifier,
    history_id: Option<u64>,
    /// The starting point is either this, or `function` and `change`.
    position: Option<Position>,
    #[serde(default)]
    function: usize,
    #[serde(default)]
    change: usize,
    #[serde(default)]
    direction: DirectionParam,
    #[serde(default)]
    filter: String,
    #[serde(default)]
    includes_texts: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum DirectionParam {
    Next,
    Previous,
    #[default]
    Current,
}

#[derive(Serialize)]
pub struct ChangeResult {
    function: usize,
    change: usize,
    name: String,
    pass: String,
    /// Set if the dump is an open document.
    position: Option<Position>,
    before: Option<String>,
    after: Option<String>,
}

pub async fn list_history(server: &Server, params: HistoryParams) -> Result<History> {
    let uri = params.text_document.uri;
    let answer = |file: &Snapshot| Some(file.document.dump().map(|dump| describe_history(dump)));
    if let Some(history) = server.query(uri.clone(), answer).await? {
        return history.ok_or_else(|| create_request_error(NOT_A_DUMP));
    }
    let (group, stored) = (JobGroup::Requests(Some(uri.clone())), server.stored_dump.clone());
    let work = move || {
        anyhow::Ok(store_history(
            &stored,
            Dump::scan(&read_from_disk(&uri)?.into()).context(NOT_A_DUMP)?,
        ))
    };
    server.compute(group, work).await?.map_err(create_request_error)
}

pub async fn run_pipeline(server: &Server, params: ToolParams) -> Result<History> {
    let stored = server.stored_dump.clone();
    let work = move |input: ToolInput| {
        let mut output = input.run(&["-disable-output", "-print-changed", LOOP_SCOPE_OPTION])?;
        if output.stderr.lines().next().is_some_and(|line| line.contains_str(LOOP_SCOPE_OPTION)) {
            output = input.run(&["-disable-output", "-print-changed"])?;
        }
        let warning =
            (!output.termination.is_success()).then(|| input.describe_termination(&output));
        let stderr = output.stderr.into();
        let Some(dump) = Dump::scan(&stderr) else {
            let messages =
                stderr.lines().take(MAX_MESSAGE_LINES).map(<[u8]>::to_str_lossy).join("\n");
            bail!("{}\n{messages}", warning.as_deref().unwrap_or("opt ran no pass"));
        };
        Ok(History { warning, ..store_history(&stored, dump) })
    };
    server.run_on_tool_input(Tool::Opt, params, work).await
}

fn store_history(stored: &StoredDump, dump: Dump) -> History {
    let history = describe_history(&dump);
    History { history_id: Some(stored.replace(dump.into())), ..history }
}

fn describe_history(dump: &Dump) -> History {
    let changes = dump.functions().iter().flat_map(|function| &function.changes);
    let lines = LineColumns::new(dump.text(), changes.map(|change| change.range.start));
    let describe_change = |change: &Change| ChangeItem {
        pass: dump.format_pass(change),
        kind: change.kind.name(),
        remark: change.kind.describe(),
        instructions: change.format_instruction_counts(),
        line: lines.get(change.range.start).line - 1,
    };
    let demangled = demangle_all(&dump.functions().iter().map(|it| &it.name[..]).collect_vec());
    let functions =
        dump.functions().iter().zip(demangled).map(|(function, demangled)| FunctionItem {
            name: format!("@{}", function.to_name()),
            demangled,
            changes: function.changes.iter().map(describe_change).collect(),
        });
    History { history_id: None, functions: functions.collect(), warning: None }
}

pub async fn find_change(server: &Server, params: ChangeParams) -> Result<Option<ChangeResult>> {
    let uri = params.text_document.uri.clone();
    let Some(id) = params.history_id else {
        let answer = move |file: &Snapshot| {
            Some(file.document.dump().map(|dump| resolve_change(dump, Some(file), &params)))
        };
        return server
            .query(uri, answer)
            .await?
            .flatten()
            .ok_or_else(|| create_request_error(NOT_A_DUMP));
    };
    let dump = server
        .stored_dump
        .get(id)
        .ok_or_else(|| create_request_error("a later history has replaced this one"))?;
    server
        .compute(JobGroup::Requests(Some(uri)), move || resolve_change(&dump, None, &params))
        .await
}

fn resolve_change(
    dump: &Dump,
    file: Option<&Snapshot>,
    params: &ChangeParams,
) -> Option<ChangeResult> {
    let direction = match params.direction {
        DirectionParam::Next => Direction::Next,
        DirectionParam::Previous => Direction::Previous,
        DirectionParam::Current => Direction::Current,
    };
    let id = match file.zip(params.position) {
        Some((file, position)) => {
            let range = tower_lsp_server::gen_lsp_types::Range { start: position, end: position };
            dump.find_change(
                dump.map_from_file(file.file_bytes(range).start),
                direction,
                &params.filter,
            )?
        }
        None => {
            let id = ChangeId { function: params.function, change: params.change };
            dump.find_adjacent_change(id, direction, &params.filter)?
        }
    };
    let change = dump.get_change(id)?;
    let [before, after] = match params.includes_texts {
        true => dump.format_change(change).map(|text| Some(decode_text(text))),
        false => [None, None],
    };
    Some(ChangeResult {
        function: id.function,
        change: id.change,
        name: format!("@{}", dump.functions()[id.function].to_name()),
        pass: dump.format_pass(change),
        position: file.map(|file| file.file_position(dump.map_to_file(change.range.clone()).start)),
        before,
        after,
    })
}
