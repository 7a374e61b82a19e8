//! `textDocument/prepareCallHierarchy`, `callHierarchy/incomingCalls` and `callHierarchy/outgoingCalls`

use llvet_ide::navigate::calls::{self, Calls};
use llvet_ide::navigate::linked::find_linkable_declaration;
use llvet_ide::navigate::symbols::Symbol;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use super::external_definition::find_in_group;
use super::symbols::Kinds;
use crate::lsp::Server;
use crate::lsp::links::{LinkScope, LinkedPosition};
use crate::lsp::snapshot::View;

pub async fn prepare(
    server: &Server,
    params: CallHierarchyPrepareParams,
) -> Result<Option<Vec<CallHierarchyItem>>> {
    let answer = |LinkedPosition { view, offset, linked }: LinkedPosition| {
        let function = calls::function_at(view.analysis, offset)?;
        Some(vec![create_definition_item(view, function, linked)])
    };
    server.query_linked(params.text_document_position_params, LinkScope::Declaration, answer).await
}

pub async fn incoming(
    server: &Server,
    params: CallHierarchyIncomingCallsParams,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    let answer = |at: LinkedPosition| {
        let all = at.list_counterparts().flat_map(|(view, offset)| {
            calls::incoming(view.analysis, offset).into_iter().map(
                move |Calls { function, sites }| {
                    let from_ranges = sites.into_iter().map(|site| view.range(site)).collect();
                    CallHierarchyIncomingCall { from: create_item(view, function), from_ranges }
                },
            )
        });
        at.view.encode_answer(|| Some(Vec::from_iter(all)))
    };
    let result = server.query_linked(locate_item(params.item), LinkScope::LinkableGlobal, answer);
    if let Some(result) = result.await? {
        result.substitute();
    }
    Ok(None)
}

pub async fn outgoing(
    server: &Server,
    params: CallHierarchyOutgoingCallsParams,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    let answer = |LinkedPosition { view, offset, linked }: LinkedPosition| {
        let convert = |Calls { function, sites }| CallHierarchyOutgoingCall {
            to: create_definition_item(view, function, linked),
            from_ranges: sites.into_iter().map(|site| view.range(site)).collect(),
        };
        view.encode_answer(|| {
            Some(Vec::from_iter(calls::outgoing(view.analysis, offset).into_iter().map(convert)))
        })
    };
    let result = server.query_linked(locate_item(params.item), LinkScope::AnyGlobal, answer);
    if let Some(result) = result.await? {
        result.substitute();
    }
    Ok(None)
}

fn locate_item(function: CallHierarchyItem) -> TextDocumentPositionParams {
    let text_document = TextDocumentIdentifier { uri: function.uri };
    TextDocumentPositionParams { text_document, position: function.selection_range.start }
}

/// The item of `function`, or if it is a declaration, of its definition in one of `linked`.
fn create_definition_item(view: View, function: Symbol, linked: &[View]) -> CallHierarchyItem {
    let find_definition = || {
        (!linked.is_empty()).then_some(())?;
        let global = find_linkable_declaration(view.analysis.module(), function.name_range.start)?;
        let (other, range) = find_in_group(linked, &global.name).into_iter().next()?;
        Some(create_item(other, calls::function_at(other.analysis, range.start)?))
    };
    find_definition().unwrap_or_else(|| create_item(view, function))
}

fn create_item(view: View, symbol: Symbol) -> CallHierarchyItem {
    CallHierarchyItem {
        kind: Kinds::Basic.of(symbol.kind),
        name: symbol.name,
        detail: symbol.demangled,
        uri: view.uri.clone(),
        range: view.range(symbol.range),
        selection_range: view.range(symbol.name_range),
        tags: None,
        data: None,
    }
}
