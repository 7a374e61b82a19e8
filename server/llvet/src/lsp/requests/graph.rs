//! `llvet/cfg`, and the code lens that opens it.

use llvet_ide::graph::{Graph, definitions};
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{
    CodeLens, CodeLensParams, Command, TextDocumentPositionParams,
};
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::query::create_request_error;
use crate::lsp::snapshot::{Snapshot, View};

pub async fn graph(server: &Server, at: TextDocumentPositionParams) -> Result<Option<Value>> {
    let answer = |view: View, offset| {
        let pass = view.section.describe_pass();
        Some(Graph::at(view.analysis, offset)?.map(|it| describe(view, &Graph { pass, ..it })))
    };
    server.query_at(at, answer).await?.transpose().map_err(create_request_error)
}

fn describe(view: View, graph: &Graph) -> Value {
    let blocks = graph.blocks.iter().enumerate().map(|(id, block)| {
        json!({
            "id": id,
            "name": block.name,
            "range": view.range(block.range.clone()),
            "lines": block.lines,
            "hasError": block.has_error,
        })
    });
    let edges = graph.edges.iter().map(|edge| {
        json!({ "from": edge.from, "to": edge.to, "label": edge.label, "back": edge.is_back })
    });
    json!({
        "function": graph.function,
        "demangled": graph.demangled,
        "pass": graph.pass,
        "range": view.range(graph.range.clone()),
        "dot": graph.dot(),
        "blocks": Value::from_iter(blocks),
        "edges": Value::from_iter(edges),
    })
}

pub async fn lenses(server: &Server, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    let answer = |file: &Snapshot| {
        let mut lenses = super::lit_test::list_lenses(file);
        if file.editor.settings().graph_lens {
            lenses.extend(file.views().flat_map(lenses_of));
        }
        Some(lenses)
    };
    server.query_whole_file(params.text_document.uri, answer).await
}

fn lenses_of(view: View<'_>) -> impl Iterator<Item = CodeLens> {
    let module = view.analysis.module();
    definitions(module).map(move |function| {
        let range = view.range(module.range(function.name_span));
        let command = Command {
            title: "Control-flow graph".into(),
            tooltip: None,
            command: "llvet.showGraph".into(),
            arguments: Some(vec![json!(view.uri), json!(range.start)]),
        };
        CodeLens { range, command: Some(command), data: None }
    })
}
