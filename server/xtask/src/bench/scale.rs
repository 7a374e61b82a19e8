//! The rows that time each command and request on [`SCALE_INPUTS`].

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::client::Client;
use super::editor::create_range;
use super::process::{self, Cost};
use super::scale_inputs::SCALE_INPUTS;
use super::table::Rows;

const URI: &str = "untitled:scale.ll";
const SCREEN_LINES: usize = 60;
/// `RequestFailed` and `RequestCancelled`: for a graph, and for semantic tokens, past their limits.
const REJECTION_CODES: [i32; 2] = [-32803, -32800];

/// The arguments before the path, and the highest valid exit status. `cfg` may reject the function.
const COMMANDS: [(&str, i32); 4] =
    [("check", 0), ("fmt --check", 1), ("fix --diff", 1), ("cfg --function f", 2)];

/// The text before each cursor: a value, a global, a block, a definition and a FileCheck variable.
const CURSOR_PREFIXES: [&str; 5] =
    ["= add i32 %", "call void @", ", label %", "define i32 @", "ret i32 [["];

const CURSOR_METHODS: [&str; 15] = [
    "textDocument/hover",
    "textDocument/definition",
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/selectionRange",
    "textDocument/references",
    "textDocument/documentHighlight",
    "textDocument/prepareRename",
    "textDocument/rename",
    "textDocument/prepareCallHierarchy",
    "textDocument/semanticTokens/range",
    "textDocument/inlayHint",
    "textDocument/rangeFormatting",
    "llvet/cfg",
    "llvet/extract",
];

const FILE_METHODS: [&str; 9] = [
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/semanticTokens/full",
    "textDocument/codeLens",
    "textDocument/formatting",
    "textDocument/diagnostic",
    "workspace/symbol",
    "llvet/status",
    "llvet/withoutMetadata",
];

pub fn measure_all(binary: &Path, run_count: usize) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let [path, reference_path] = ["input.ll", "reference.ll"].map(|it| directory.path().join(it));
    for input in &SCALE_INPUTS {
        let text = (input.create_text)();
        fs::write(&path, &text)?;
        fs::write(&reference_path, input.create_reference.map_or(text.clone(), |it| it()))?;
        let measure_median = |measure: &dyn Fn() -> Result<Cost>| {
            let costs = (0..run_count).map(|_| measure()).collect::<Result<Vec<_>>>()?;
            anyhow::Ok(Cost::median(&costs).seconds)
        };
        let assembler_seconds = measure_median(&|| process::assemble(&reference_path))?;
        let add_row = |measure: &str, seconds: f64, file_count: u8| {
            let reference = assembler_seconds * f64::from(file_count);
            Rows(input.name).speed(measure, seconds, reference, Some(1.0));
        };
        let measure_command = |words: &str, worst_status: i32, file_count: u8| {
            let seconds = measure_median(&|| {
                let paths = vec![&path; file_count.into()];
                process::run(Command::new(binary).args(words.split(' ')).args(paths), worst_status)
            })?;
            add_row(words, seconds, file_count);
            anyhow::Ok(())
        };
        COMMANDS.into_iter().try_for_each(|(words, status)| measure_command(words, status, 1))?;
        let mut session = Session::open(binary, &text)?;
        session.send_module_requests(&text)?;
        if input.name == "dump" {
            measure_command("passes", 0, 1)?;
            session.send_at("llvet/passHistory", (0, 0))?;
            session.send_at("llvet/passChange", find_cursor(&text, "add").context("no cursor")?)?;
        } else {
            measure_command("extract --function f", 0, 1)?;
            measure_command("diff", 0, 2)?;
            let params = json!({ "old": { "uri": URI }, "new": { "uri": URI } });
            add_row("llvet/compare", session.client.time_request("llvet/compare", params)?.1, 2);
        }
        session.times.iter().for_each(|(measure, seconds)| add_row(measure, *seconds, 1));
    }
    Ok(())
}

/// The line and column after `prefix`, in the second half of `text` if it occurs there.
fn find_cursor(text: &str, prefix: &str) -> Option<(usize, usize)> {
    let middle = text.len() / 2;
    let start = text[middle..].find(prefix).map(|it| middle + it).or_else(|| text.find(prefix))?;
    let before = &text[..start + prefix.len()];
    let line_start = before.rfind('\n').map_or(0, |index| index + 1);
    Some((before.matches('\n').count(), before.len() - line_start))
}

/// A server with one input open.
struct Session {
    client: Client,
    /// The seconds of the slowest request of each kind.
    times: Vec<(String, f64)>,
}

impl Session {
    fn open(binary: &Path, text: &str) -> Result<Self> {
        let mut client = Client::start(Command::new(binary).arg("server"))?;
        let settings = json!({ "settings": { "llvet": { "graphLens": true } } });
        client.notify("workspace/didChangeConfiguration", settings)?;
        let start = client.open(URI, text)?;
        let (_, seconds) = client.diagnostics(start)?;
        Ok(Self { client, times: vec![("didOpen".into(), seconds)] })
    }

    fn send(&mut self, measure: &str, method: &str, params: Value) -> Result<Value> {
        let (mut response, seconds) = self.client.time_request(method, params)?;
        let error = &response["error"];
        let is_rejected = REJECTION_CODES.iter().any(|code| error["code"] == *code);
        ensure!(error.is_null() || is_rejected, "{method} failed: {error}");
        let measure = measure.trim_start_matches("textDocument/");
        match self.times.iter_mut().find(|(other, _)| other == measure) {
            Some((_, slowest)) => *slowest = seconds.max(*slowest),
            None => self.times.push((measure.into(), seconds)),
        }
        Ok(response["result"].take())
    }

    /// The parameters are the union of those of all methods.
    fn send_at(&mut self, method: &str, cursor: (usize, usize)) -> Result<Value> {
        let position = &create_range(cursor, 0, 0)["start"];
        let params = json!({
            "textDocument": { "uri": URI }, "position": position, "positions": [position],
            "range": create_range((cursor.0, 0), SCREEN_LINES, 0),
            "context": { "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false },
            "options": { "tabSize": 2, "insertSpaces": true },
            "newName": "renamed", "query": "fun",
        });
        self.send(method, method, params)
    }

    fn send_module_requests(&mut self, text: &str) -> Result<()> {
        let cursors = Vec::from_iter(CURSOR_PREFIXES.iter().filter_map(|it| find_cursor(text, it)));
        for &cursor in &cursors {
            for method in CURSOR_METHODS {
                let result = self.send_at(method, cursor)?;
                if method.ends_with("CallHierarchy") && result[0].is_object() {
                    for method in ["callHierarchy/incomingCalls", "callHierarchy/outgoingCalls"] {
                        self.send(method, method, json!({ "item": result[0] }))?;
                    }
                }
            }
        }
        for method in FILE_METHODS {
            self.send_at(method, (0, 0))?;
        }
        self.resolve_code_actions(cursors[0])
    }

    fn resolve_code_actions(&mut self, cursor: (usize, usize)) -> Result<()> {
        let params = json!({
            "textDocument": { "uri": URI }, "range": create_range(cursor, 0, 0),
            "context": { "diagnostics": [], "only": ["quickfix", "refactor", "source"] },
        });
        let actions = self.send("codeAction", "textDocument/codeAction", params)?;
        for action in actions.as_array().into_iter().flatten().filter(|it| it["data"].is_object()) {
            let measure = format!("resolve {}", action["kind"].as_str().unwrap_or_default());
            self.send(&measure, "codeAction/resolve", action.clone())?;
        }
        Ok(())
    }
}
