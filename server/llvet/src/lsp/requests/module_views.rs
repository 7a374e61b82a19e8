//! The requests that derive a text from modules: `llvet/compare`, `llvet/extract`,
//! `llvet/withoutMetadata` and `llvet/disassemble`.

use anyhow::{Context, anyhow};
use llvet_compare::{
    Callees, DiffOptions, ModuleIndex, compare_modules, extract_function, strip_metadata,
};
use llvet_toolchain::{disassemble, is_bitcode};
use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::{
    Position, TextDocumentIdentifier, TextDocumentPositionParams, Uri,
};
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::query::create_request_error;
use crate::lsp::snapshot::Snapshot;
use crate::lsp::worker_pool::JobGroup;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    text_document: TextDocumentIdentifier,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompareParams {
    old: TextDocumentIdentifier,
    new: TextDocumentIdentifier,
    #[serde(default)]
    debug_info: bool,
}

/// Both texts are empty if the modules are the same.
#[derive(Serialize)]
pub struct Comparison {
    before: String,
    after: String,
}

#[derive(Serialize)]
pub struct TextResult {
    pub text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StrippedResult {
    text: String,
    hidden_lines: Vec<[usize; 2]>,
}

pub fn decode_text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy_owned(bytes)
}

/// Reads a file that the editor has not opened.
pub fn read_from_disk(uri: &Uri) -> anyhow::Result<Vec<u8>> {
    let path =
        crate::uri::to_path(uri.as_ref()).context("the document is not open and is not a file")?;
    crate::cli::read_file(&path).with_context(|| format!("cannot read {}", path.display()))
}

impl Snapshot {
    /// The text of the module at `position`, with the offset in it; else that of the first module.
    pub fn copy_module_at(&self, position: Option<Position>) -> Option<(Vec<u8>, Option<usize>)> {
        let (analysis, offset) = match position.and_then(|position| self.view_at(position)) {
            Some((view, offset)) => (view.analysis, Some(offset)),
            None => (self.document.sections().first()?.analysis(), None),
        };
        Some((analysis.module().slice(0..analysis.module().len()).to_vec(), offset))
    }

    /// The function at `position` as a standalone module.
    pub fn extract_function_at(&self, position: Position) -> Option<String> {
        let (text, offset) = self.copy_module_at(Some(position))?;
        let index = ModuleIndex::new(&text);
        Some(decode_text(extract_function(
            &index,
            &index.find_function_at(offset?)?,
            Callees::Declared,
        )))
    }
}

impl Server {
    /// The text of an open document, or else of a file, which may be bitcode.
    async fn read_text(&self, uri: Uri) -> Result<Vec<u8>> {
        let copy_text = |file: &Snapshot| {
            let is_text = file.document.get_rejection().is_none();
            is_text.then(|| file.text.slice(0..usize::MAX).into_owned().into_bytes())
        };
        if let Some(text) = self.query(uri.clone(), copy_text).await? {
            return Ok(text);
        }
        let bytes = self.read_bytes(uri.clone()).await?;
        if is_bitcode(&bytes) { self.disassemble(&uri, bytes).await } else { Ok(bytes) }
    }

    async fn read_bytes(&self, uri: Uri) -> Result<Vec<u8>> {
        let group = JobGroup::Requests(Some(uri.clone()));
        self.compute(group, move || read_from_disk(&uri)).await?.map_err(create_request_error)
    }

    /// Opening a file must not run the tools of its checkout, so those are not searched.
    async fn disassemble(&self, uri: &Uri, bitcode: Vec<u8>) -> Result<Vec<u8>> {
        self.run_with_toolchain(uri, move |toolchain| disassemble(&toolchain, &bitcode)).await
    }
}

/// `None` if the file is not bitcode.
pub async fn disassemble_file(
    server: &Server,
    params: DocumentParams,
) -> Result<Option<TextResult>> {
    let uri = params.text_document.uri;
    let bytes = server.read_bytes(uri.clone()).await?;
    if !is_bitcode(&bytes) {
        return Ok(None);
    }
    Ok(Some(TextResult { text: decode_text(server.disassemble(&uri, bytes).await?) }))
}

pub async fn extract(
    server: &Server,
    at: TextDocumentPositionParams,
) -> Result<Option<TextResult>> {
    let answer =
        move |file: &Snapshot| Some(TextResult { text: file.extract_function_at(at.position)? });
    server.query(at.text_document.uri, answer).await
}

pub async fn hide_metadata(server: &Server, params: DocumentParams) -> Result<StrippedResult> {
    let uri = params.text_document.uri;
    let text = server.read_text(uri.clone()).await?;
    let work = move || {
        let stripped = strip_metadata(&text);
        let hidden_lines = stripped.hidden_lines.iter().map(|run| [run.start, run.end]).collect();
        StrippedResult { text: decode_text(stripped.text), hidden_lines }
    };
    server.compute(JobGroup::Requests(Some(uri)), work).await
}

pub async fn compare(server: &Server, params: CompareParams) -> Result<Comparison> {
    let CompareParams { old, new, debug_info } = params;
    let (old, new) = futures::try_join!(server.read_text(old.uri), server.read_text(new.uri))?;
    let work = move || {
        if let Some(cause) =
            [&old, &new].into_iter().find_map(|text| llvet_ide::explain_non_module(text))
        {
            return Err(anyhow!("cannot compare the files: {cause}"));
        }
        let options = DiffOptions { keeps_debug_info: debug_info, functions: None };
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for difference in
            compare_modules(&ModuleIndex::new(&old), &ModuleIndex::new(&new), options)?
        {
            let title = format!("; {} {}\n", difference.title, difference.describe());
            for (side, text) in
                [(&mut before, difference.old_text), (&mut after, difference.new_text)]
            {
                side.extend([title.as_bytes(), &text, b"\n"].concat());
            }
        }
        Ok(Comparison { before: decode_text(before), after: decode_text(after) })
    };
    server.compute(JobGroup::Requests(None), work).await?.map_err(create_request_error)
}
