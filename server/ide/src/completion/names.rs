//! Top-level names other than values: types, attribute groups, comdats and metadata nodes.

use itertools::Itertools;
use llvet_ir::{Entity, EntityKind, Global, Name, Symbol};
use llvet_syntax::Kind;

use super::{Completion, CompletionContext, CompletionKind, MAX_NAMES, Rank};
use crate::hover::excerpt;

pub(super) fn add(context: &CompletionContext, items: &mut Vec<Completion>) {
    let view = &context.cursor.view;
    let types = context.takes_type() && context.allows(b'%');
    let groups = context.continues_with(Kind::GroupId)
        && context.allows(b'#')
        && super::words::get_attribute_position(context)
            == Some(llvet_ir::AttributePosition::Function)
        && context.statement.lists.len() == 1;
    let comdats = context.continues_with(Kind::ComdatName) && context.allows(b'$');
    let mut add_entity = |entity: &Entity, kind| {
        let item =
            entity.symbol().map(|symbol| Completion::new(symbol.to_string(), kind, Rank::Usual));
        let content = excerpt(view, entity.name_span.after().to(entity.span));
        let content = content.split_once("= ").map_or(&*content, |(_, content)| content);
        items.extend(item.map(|item| item.detail(content)));
    };
    if types || groups || comdats {
        let named = view.module().entities().filter_map(|entity| {
            let (matches, kind) = match &entity.kind {
                EntityKind::Type(definition) if types => {
                    (context.matches_name(&definition.name), CompletionKind::Type)
                }
                EntityKind::Comdat(name, _) if comdats => {
                    (context.matches_name(name), CompletionKind::Constant)
                }
                EntityKind::AttributeGroup(number, _) if groups => {
                    (context.matches_name(&Name::Number(*number)), CompletionKind::Attribute)
                }
                _ => return None,
            };
            matches.then_some((entity, kind))
        });
        named.take(MAX_NAMES).for_each(|(entity, kind)| add_entity(entity, kind));
    }
    if context.continues_with(Kind::MetadataId) && context.allows(b'!') {
        let nearby = view
            .module()
            .item(context.cursor.point.item)
            .entities
            .iter()
            .filter(|_| context.typed.is_empty());
        let numbered = numbers_starting_with(context.typed)
            .filter_map(|number| view.definition(Symbol::Node(number)));
        let fits = |entity: &&Entity| matches!(&entity.kind, EntityKind::Node(_, node) if super::debug_info::admits(context, node.kind));
        let nodes = nearby.chain(numbered).filter(fits).unique_by(|entity| entity.span);
        nodes.take(MAX_NAMES).for_each(|entity| add_entity(entity, CompletionKind::Metadata));
    }
}

pub(super) fn matching_globals<'a>(
    context: &CompletionContext<'a>,
) -> impl Iterator<Item = &'a Global> {
    let globals = context.allows(b'@').then(|| context.cursor.view.module().globals());
    globals.into_iter().flatten().filter(|global| context.matches_name(&global.name))
}

/// The numbers with up to two more digits. Trying these is quicker than reading a million nodes.
fn numbers_starting_with(digits: &[u8]) -> impl Iterator<Item = u32> {
    let ranges = match Name::parse(digits).number().map(u64::from) {
        None if digits.is_empty() => [0..100, 0..0, 0..0],
        None => [0..0, 0..0, 0..0],
        Some(0) => [0..1, 0..0, 0..0],
        Some(number) => [1, 10, 100].map(|scale| number * scale..(number + 1) * scale),
    };
    ranges.into_iter().flatten().filter_map(|number| number.try_into().ok())
}
