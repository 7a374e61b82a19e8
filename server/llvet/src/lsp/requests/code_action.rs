//! `textDocument/codeAction` and `codeAction/resolve`

use std::collections::HashMap;

use llvet_ide::Refactoring;
use llvet_verify::{Diagnostic, Edit, Fix, Safety};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp_server::gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CodeActionTriggerKind,
};
use tower_lsp_server::jsonrpc::{Error, Result};

use super::{extract_action, fix_all};
use crate::lsp::Server;
use crate::lsp::coalesce::coalesce_edits;
use crate::lsp::file_state::Stage;
use crate::lsp::snapshot::Snapshot;

const QUICK_FIX: &str = "quickfix";
const FIX_ALL: &str = "source.fixAll.llvet";
/// Each refactoring has a kind of its own below this, so that a key can be bound to it.
const REWRITE: &str = "refactor.rewrite";

/// For a larger module, whole-module edits are precomputed only if the user requested actions.
const MAX_BYTES_REWRITTEN_UNASKED: usize = 256 << 10;

/// The operation of an action whose edit is slow to compute.
#[derive(Serialize, Deserialize)]
enum Work {
    FixAll,
    Refactor { name: String, range: lsp::Range },
}

impl Work {
    /// Edits of the file.
    fn edits(&self, file: &Snapshot) -> Option<Vec<Edit>> {
        match self {
            Self::FixAll => Some(fix_all::edits(file)),
            Self::Refactor { name, range } => {
                let (view, range) = file.views_in(*range).next()?;
                let edits = name.parse::<Refactoring>().ok()?.edits(view.analysis.module(), range);
                Some(coalesce_edits(&file.text, view.section.edits_to_file(edits?)?))
            }
        }
    }
}

/// The `data` of an action that the editor resolves later.
#[derive(Serialize, Deserialize)]
struct Postponed {
    uri: lsp::Uri,
    version: Option<i32>,
    work: Work,
}

pub fn options() -> lsp::CodeActionOptions {
    lsp::CodeActionOptions {
        code_action_kinds: Some(
            [QUICK_FIX, REWRITE, extract_action::KIND, FIX_ALL].map(kind).into(),
        ),
        resolve_provider: Some(true),
        ..Default::default()
    }
}

pub async fn list(
    server: &Server,
    params: lsp::CodeActionParams,
) -> Result<Option<Vec<lsp::CodeActionResponse>>> {
    let lsp::CodeActionParams { text_document, range, context, .. } = params;
    let answer = move |file: &Snapshot| {
        if file.sync_error.is_some() {
            return None;
        }
        let is_requested = |kind| !file.is_excluded && is_requested(&context, kind);
        let fixable = if is_requested(QUICK_FIX) { fixes_near(file, range) } else { Vec::new() };
        // Editors request actions at every cursor move, so this is computed only on explicit
        // request.
        let has_fix_all = if file.document.has_run_lines() {
            false
        } else if context.only.is_some() {
            is_requested(FIX_ALL) && file.document.diagnostics().iter().any(|it| it.has_fix)
        } else {
            let mut fixes = fixable.iter().flat_map(|(_, fixes)| fixes);
            resolves_edits(file) && fixes.any(|fix| fix.safety == Safety::Safe)
        };
        let mut actions = quick_fixes(file, fixable);
        if is_requested(QUICK_FIX) {
            actions.splice(..0, file.create_test_output_action(range));
            actions.extend(list_suppressions(file, range));
        }
        actions.extend(refactorings(file, range, &context));
        // It applies in every function, so the editor would always show its action indicator.
        let is_automatic = context.trigger_kind == Some(CodeActionTriggerKind::Automatic);
        if is_requested(extract_action::KIND) && !is_automatic {
            actions.extend(extract_action::create_action(file, range.start, resolves_edits(file)));
        }
        if has_fix_all {
            actions.extend(slow_action(file, "Apply all safe fixes", FIX_ALL, Work::FixAll));
        }
        Some(actions)
    };
    if let Some(result) = server.query_encoded(Stage::Verified, text_document.uri, answer).await? {
        result.substitute();
    }
    Ok(None)
}

pub async fn resolve(server: &Server, action: CodeAction) -> Result<CodeAction> {
    let Some(data) = action.data.clone() else { return Ok(action) };
    if let Ok(extraction) = serde_json::from_value(data.clone()) {
        return extract_action::resolve_action(server, action, extraction).await;
    }
    let Postponed { uri, version, work } =
        serde_json::from_value(data).map_err(|error| Error::invalid_params(error.to_string()))?;
    let result = server.query_encoded(Stage::Verified, uri, move |file| {
        (file.sync_error.is_none() && file.version == version).then(|| {
            let edit = file.file_workspace_edit(work.edits(file).unwrap_or_default());
            CodeAction { edit: Some(edit), ..action }
        })
    });
    result.await?.ok_or_else(Error::content_modified)?.substitute();
    Ok(CodeAction::default())
}

/// The fixes at `range`, or if it has none, those anywhere on its lines.
fn fixes_near(file: &Snapshot, range: lsp::Range) -> Vec<(Diagnostic, Vec<Fix>)> {
    let range = file.file_bytes(range);
    let mut fixable = file.document.fixes(range.clone());
    if fixable.iter().all(|(_, fixes)| fixes.is_empty()) {
        fixable = file.document.fixes(file.text.lines_around(range));
    }
    fixable
}

fn quick_fixes(file: &Snapshot, fixable: Vec<(Diagnostic, Vec<Fix>)>) -> Vec<CodeAction> {
    let mut actions: Vec<CodeAction> = Vec::new();
    // Several diagnostics may share a fix.
    let mut indices = HashMap::new();
    for (diagnostic, fixes) in fixable {
        let diagnostic = file.diagnostic(diagnostic);
        for (rank, fix) in fixes.into_iter().enumerate() {
            let index =
                *indices.entry((fix.title.clone(), fix.edits.clone())).or_insert(actions.len());
            match actions.get_mut(index) {
                Some(same) => same.diagnostics.get_or_insert_default().push(diagnostic.clone()),
                None => actions.push(CodeAction {
                    title: fix.title,
                    kind: Some(kind(QUICK_FIX)),
                    diagnostics: Some(vec![diagnostic.clone()]),
                    is_preferred: (rank == 0).then_some(true),
                    edit: Some(file.file_workspace_edit(fix.edits)),
                    ..Default::default()
                }),
            }
        }
    }
    actions
}

fn list_suppressions(file: &Snapshot, range: lsp::Range) -> Vec<CodeAction> {
    let lines = file.text.lines_around(file.file_bytes(range));
    let suggestions = file.document.suggest_suppressions(lines, &file.text).into_iter();
    let actions = quick_fixes(file, suggestions.map(|(it, fix)| (it, vec![fix])).collect());
    actions.into_iter().map(|action| CodeAction { is_preferred: None, ..action }).collect()
}

fn refactorings(
    file: &Snapshot,
    range: lsp::Range,
    context: &lsp::CodeActionContext,
) -> Vec<CodeAction> {
    let Some((view, inside)) = file.views_in(range).next() else { return Vec::new() };
    let kind_of = |refactoring| format!("{REWRITE}.{}", <&str>::from(refactoring));
    let is_cheap =
        resolves_edits(file) || view.analysis.module().len() <= MAX_BYTES_REWRITTEN_UNASKED;
    let is_welcome = |refactoring: Refactoring| match context.trigger_kind {
        _ if context.only.is_some() => is_requested(context, &kind_of(refactoring)),
        // The others apply almost anywhere, so the editor would always show its action indicator.
        Some(CodeActionTriggerKind::Automatic) => refactoring == Refactoring::ComparisonAsLogic,
        Some(_) => true,
        None => is_cheap || !refactoring.is_of_whole_module(),
    };
    let available = Refactoring::all()
        .filter(|&it| is_welcome(it) && view.section.may_refactor(it, inside.clone()));
    let action = |refactoring: Refactoring| {
        let work = Work::Refactor { name: <&str>::from(refactoring).into(), range };
        slow_action(file, refactoring.title(), &kind_of(refactoring), work)
    };
    available.filter_map(action).collect()
}

/// Deferred if the editor supports that. Otherwise computed now, and `None` if it has no edit.
fn slow_action(file: &Snapshot, title: &str, name: &str, work: Work) -> Option<CodeAction> {
    let mut action =
        CodeAction { title: title.into(), kind: Some(kind(name)), ..Default::default() };
    if resolves_edits(file) {
        action.data = Some(json!(Postponed { uri: file.uri.clone(), version: file.version, work }));
    } else {
        let edits = work.edits(file).filter(|edits| !edits.is_empty())?;
        action.edit = Some(file.file_workspace_edit(edits));
    }
    Some(action)
}

fn resolves_edits(file: &Snapshot) -> bool {
    file.editor.lists("/textDocument/codeAction/resolveSupport/properties", "edit")
}

fn kind(name: &str) -> CodeActionKind {
    CodeActionKind::Custom(name.to_owned().into())
}

fn is_requested(context: &lsp::CodeActionContext, kind: &str) -> bool {
    context.only.as_ref().is_none_or(|only| only.iter().any(|asked| covers(asked, kind)))
}

/// Kinds form a hierarchy: `source` covers `source.fixAll.llvet`.
fn covers(asked: &CodeActionKind, name: &str) -> bool {
    let asked = String::from(asked.clone());
    asked.is_empty()
        || name.strip_prefix(&asked).is_some_and(|it| it.is_empty() || it.starts_with('.'))
}
