//! `llvet/toolOutput`: what the user's `opt` or `llc` makes of a function or a module.

use std::process::Command;

use anyhow::{Context, bail};
use llvet_compare::{Callees, ModuleIndex, extract_function};
use llvet_toolchain::{Limits, Output, Toolchain, run_process};
use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::{Position, TextDocumentIdentifier};
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::query::create_request_error;
use crate::lsp::snapshot::Snapshot;

/// The IR to run a tool on, and how.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolParams {
    pub text_document: TextDocumentIdentifier,
    /// Selects the module, and by default the function.
    position: Option<Position>,
    /// From an earlier result, so that a refresh keeps its function.
    function: Option<String>,
    #[serde(default)]
    whole_module: bool,
    /// As in a shell. For `opt`, a first word that is not an option is the pipeline.
    #[serde(default)]
    pub arguments: String,
}

#[derive(Deserialize)]
pub struct ToolOutputParams {
    tool: Tool,
    #[serde(flatten)]
    input: ToolParams,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Opt,
    Llc,
}

#[derive(Serialize)]
pub struct ToolOutput {
    text: String,
    function: Option<String>,
    /// The tool's warnings, or the reason for its failure.
    messages: String,
    success: bool,
}

/// A module for a tool's standard input.
pub struct ToolInput {
    tool: Tool,
    toolchain: Toolchain,
    text: Vec<u8>,
    function: Option<String>,
    arguments: Vec<String>,
}

impl Server {
    /// Runs `work` on a worker that may wait for processes.
    pub async fn run_on_tool_input<T: Send + 'static>(
        &self,
        tool: Tool,
        params: ToolParams,
        work: impl FnOnce(ToolInput) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let uri = params.text_document.uri.clone();
        let file = self.query(uri.clone(), |file| Some(file.clone())).await?;
        let file = file.ok_or_else(|| create_request_error("the file is not open"))?;
        self.run_with_toolchain(&uri, move |toolchain| {
            work(ToolInput::new(tool, toolchain, &file, params)?)
        })
        .await
    }
}

impl ToolInput {
    fn new(
        tool: Tool,
        mut toolchain: Toolchain,
        file: &Snapshot,
        params: ToolParams,
    ) -> anyhow::Result<Self> {
        let mut arguments =
            shlex::split(&params.arguments).context("the arguments have an unclosed quote")?;
        if let Some(first) =
            arguments.first_mut().filter(|it| tool == Tool::Opt && !it.starts_with('-'))
        {
            first.insert_str(0, "-passes=");
        }
        let (mut text, offset) =
            file.copy_module_at(params.position).context("the file has no module")?;
        let mut function = None;
        if !params.whole_module {
            let index = ModuleIndex::new(&text);
            let entry = match &params.function {
                Some(name) => Some(
                    index
                        .find_function(name)
                        .with_context(|| format!("@{name} is no longer defined"))?,
                ),
                None => offset.and_then(|offset| index.find_function_at(offset)),
            };
            if let Some(entry) = entry {
                // The optimizer needs the callees in order to inline them.
                let callees = if tool == Tool::Opt { Callees::Defined } else { Callees::Declared };
                (text, function) =
                    (extract_function(&index, &entry, callees), Some(entry.name.to_string()));
            }
        }
        if let Some(path) = crate::uri::to_path(file.uri.as_ref()) {
            toolchain = toolchain.with_checkout_of(&path);
        }
        let toolchain = toolchain.with_version(Some(file.document.version().llvm.number().into()));
        Ok(Self { tool, toolchain, text, function, arguments })
    }

    /// Whatever files the tool writes are deleted afterwards.
    pub fn run(&self, options: &[&str]) -> anyhow::Result<Output> {
        let directory = tempfile::tempdir()?;
        let mut command = Command::new(self.toolchain.find_tool(self.get_tool_name())?);
        command.args(options).args(&self.arguments).current_dir(&directory);
        run_process(command, &self.text, Limits::default())
    }

    /// Such as `opt exited with status 1`.
    pub fn describe_termination(&self, output: &Output) -> String {
        format!("{} {}", self.get_tool_name(), output.termination)
    }

    fn get_tool_name(&self) -> &'static str {
        match self.tool {
            Tool::Opt => "opt",
            Tool::Llc => "llc",
        }
    }
}

pub async fn get_tool_output(server: &Server, params: ToolOutputParams) -> Result<ToolOutput> {
    let ToolOutputParams { tool, input } = params;
    let work = move |input: ToolInput| {
        let output = input.run(if tool == Tool::Opt { &["-S"] } else { &[] })?;
        let success = output.termination.is_success();
        let mut messages = String::from_utf8_lossy(&output.stderr).into_owned();
        if !success {
            messages = format!("{}\n{messages}", input.describe_termination(&output));
        }
        let mut text = output.stdout;
        if llvet_toolchain::is_bitcode(&text) || text.contains(&0) {
            bail!("the output is binary; remove the arguments that select it");
        }
        if let Some(name) = input.function.as_ref().filter(|_| tool == Tool::Opt) {
            let index = ModuleIndex::new(&text);
            if let Some(entry) = index.find_function(name) {
                text = extract_function(&index, &entry, Callees::Declared);
            }
        }
        Ok(ToolOutput {
            text: String::from_utf8_lossy(&text).into_owned(),
            function: input.function,
            messages,
            success,
        })
    };
    server.run_on_tool_input(tool, input, work).await
}
