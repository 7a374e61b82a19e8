//! The folding ranges of a module.

use std::cmp::Reverse;
use std::mem::discriminant;
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_db::{Item, Module};
use llvet_ir::{Entity, EntityKind, Span};
use llvet_parallel::map_in_parallel;
use llvet_syntax::ast::{self, AstNode};
use llvet_syntax::{Kind, parse_body};

use crate::Document;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    pub range: Range<usize>,
    pub kind: FoldKind,
}

/// In descending priority, for editors that limit the number of folding ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FoldKind {
    /// A part of a `split-file` test or of a dump.
    Section,
    /// Types, globals, declarations, attribute groups or metadata, one after another.
    Run,
    /// A function, or another entity of several lines.
    Entity,
    /// Lines for lit or FileCheck.
    Directives,
    Comment,
    Block,
    /// The cases of a `switch`.
    Cases,
}

/// At most `limit` folds of a file, in its offsets, each before those inside it.
pub fn in_file(document: &Document, limit: usize) -> Vec<Fold> {
    let directives = document.directive_runs();
    let mut folds =
        directives.map(|range| Fold { range, kind: FoldKind::Directives }).collect_vec();
    for section in document.sections() {
        let whole =
            section.heading().map(|it| it.range.start..section.range().end.saturating_sub(1));
        folds.extend(whole.map(|range| Fold { range, kind: FoldKind::Section }));
    }
    for section in document.list_indexed_sections() {
        let inside = in_module(section.analysis().module()).into_iter();
        folds.extend(inside.map(|fold| Fold { range: section.to_file(fold.range), ..fold }));
    }
    folds.sort_by_key(|fold| fold.kind);
    folds.truncate(limit);
    folds.sort_by_key(|fold| (fold.range.start, Reverse(fold.range.end)));
    folds
}

fn in_module(module: &Module) -> Vec<Fold> {
    let mut folds =
        map_in_parallel(module.item_ids(), |&id| in_item(module, module.item(id))).concat();
    let runs = module.entities().chunk_by(|entity| run_of(entity));
    for (_, mut run) in runs.into_iter().filter(|(key, _)| key.is_some()) {
        if let (Some(first), Some(last)) = (run.next(), run.last()) {
            let range = module.range(first.span).start..module.range(last.span).end;
            let is_one_line =
                first.span.item == last.span.item && !has_lines(module, first.span.to(last.span));
            folds.extend((!is_one_line).then_some(Fold { range, kind: FoldKind::Run }));
        }
    }
    folds
}

/// Equal for entities that fold together; `None` for one that folds separately.
fn run_of(entity: &Entity) -> Option<impl PartialEq + use<>> {
    let kind = match &entity.kind {
        EntityKind::Setting(..) => return None,
        EntityKind::Node(..) | EntityKind::NamedMetadata(..) => None,
        kind => Some(discriminant(kind)),
    };
    let function = entity.global().and_then(|global| global.function());
    function.is_none_or(|it| it.body.is_none()).then_some((kind, function.is_some()))
}

fn in_item(module: &Module, item: &Item) -> Vec<Fold> {
    let mut folds = Vec::new();
    let mut add = |range: Range<u32>, kind| {
        let span = Span::new(item.id, range);
        folds.extend(has_lines(module, span).then(|| Fold { range: module.range(span), kind }));
    };
    for entity in &item.entities {
        let Some(body) = entity.global().and_then(|global| global.function()?.body) else {
            add(entity.span.start..entity.span.end, FoldKind::Entity);
            continue;
        };
        // The line of the closing brace stays in view.
        let inside =
            module.text(entity.span).strip_suffix(b"}").unwrap_or(module.text(entity.span));
        add(
            entity.span.start..entity.span.start + inside.trim_ascii_end().len() as u32,
            FoldKind::Entity,
        );

        let tree = parse_body(module.item_text(item.id), body.start..body.end);
        let mut block: Option<Range<u32>> = None;
        for statement in ast::FunctionBody::from_root(&tree).statements() {
            if statement.kind() == Kind::Label {
                block
                    .replace(statement.range())
                    .into_iter()
                    .for_each(|it| add(it, FoldKind::Block));
            } else if let Some(block) = &mut block {
                block.end = statement.range().end;
            }
            if statement.text().starts_with(b"switch") {
                add(statement.range(), FoldKind::Cases);
            }
        }
        block.into_iter().for_each(|last| add(last, FoldKind::Block));
    }
    comment_runs(module.item_text(item.id)).into_iter().for_each(|run| add(run, FoldKind::Comment));
    folds
}

fn comment_runs(text: &[u8]) -> Vec<Range<u32>> {
    let mut runs: Vec<Range<u32>> = Vec::new();
    let (mut start, mut is_in_run) = (0, false);
    for line in text.lines_with_terminator() {
        let is_comment = line.trim_ascii_start().starts_with(b";");
        let end = start + line.trim_ascii_end().len() as u32;
        match runs.last_mut() {
            Some(run) if is_comment && is_in_run => run.end = end,
            _ => runs.extend(is_comment.then_some(start..end)),
        }
        (start, is_in_run) = (start + line.len() as u32, is_comment);
    }
    runs
}

fn has_lines(module: &Module, span: Span) -> bool {
    module.text(span).find_byte(b'\n').is_some()
}
