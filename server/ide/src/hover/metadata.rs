//! Metadata with its references resolved, and source positions.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_db::View;
use llvet_ir::{Entity, EntityKind, Metadata, Name, NodeKind, Symbol};
use llvet_syntax::{Kind, Token};

use super::{excerpt, word};
use crate::Markup;
use crate::cursor::Cursor;
use crate::source_position::SourcePosition;

/// How many nodes are shown, the nearest first.
const MAX_NODES: usize = 10;

pub(super) fn describe(markup: &mut Markup, cursor: &Cursor, token: &Token) {
    let view = &cursor.view;
    let node = |token: &Token| {
        let number = Name::parse(token.text(cursor.text)[1..].trim_ascii()).number();
        view.definition(Symbol::Node(number.filter(|_| token.kind == Kind::MetadataId)?))
    };
    let next = cursor.tokens_from(token.range.end).next();
    let entity = match &next {
        _ if token.kind == Kind::MetadataId => node(token),
        Some(next) if next.text(cursor.text) == b"=" => view.module().entity_at(cursor.point),
        next => next.as_ref().and_then(node),
    };
    if let Some(entity) = entity {
        add_position(markup, view, entity);
        markup
            .code_block(reachable(view, entity).iter().map(|it| excerpt(view, it.span)).join("\n"));
    }
    word::describe(markup, cursor, token);
}

fn add_position(markup: &mut Markup, view: &View, entity: &Entity) -> Option<()> {
    let EntityKind::Node(_, node) = &entity.kind else { return None };
    let with_function = |position: &SourcePosition| match &position.function {
        Some(function) => format!("{position} in {}", function.as_bstr()),
        None => position.to_string(),
    };
    let own = with_function(&SourcePosition::of(view, node)?);
    let calls = SourcePosition::inlined_at(view, node);
    let calls = calls.iter().map(|call| format!("inlined at {}", with_function(call)));
    markup.code_block_in("text", std::iter::once(own).chain(calls).join("\n"));
    Some(())
}

/// An entity and the nodes that are reachable from it, breadth first.
fn reachable<'a>(view: &View<'a>, root: &'a Entity) -> Vec<&'a Entity> {
    let mut nodes = vec![root];
    let mut index = 0;
    while let Some(&entity) = nodes.get(index) {
        // Debug info reaches the whole program, so only its direct references are shown.
        let is_tuple =
            matches!(&entity.kind, EntityKind::Node(_, node) if node.kind == NodeKind::Tuple);
        for operand in entity.metadata().filter(|_| index == 0 || is_tuple) {
            operand.walk(&mut |operand| {
                if nodes.len() < MAX_NODES
                    && let Metadata::Reference(number) = operand.value
                    && let Some(target) = view.definition(Symbol::Node(number))
                    && !nodes.iter().any(|existing| existing.span == target.span)
                {
                    nodes.push(target);
                }
            });
        }
        index += 1;
    }
    nodes
}
