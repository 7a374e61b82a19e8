//! The items of a module, in the order of the text.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use bytes::Bytes;
use llvet_ir::{Entity, EntityKind, ItemId, Span};
use llvet_lower::{Environment, SideTables, SourceMap, lower_outline};
use llvet_syntax::{block_comments, has_open_comment};

use super::symbols::Entry;
use crate::ItemSet;

/// A range of text that starts at a top-level entity, and its IR except for function bodies.
pub struct Item {
    pub id: ItemId,
    /// A handle to the source map's text, with which an edit compares a replaced item.
    pub(super) text: Bytes,
    pub entities: Vec<Entity>,
    pub side_tables: SideTables,
    pub(super) entries: Vec<Entry>,
    pub(super) is_all_metadata: bool,
    pub(super) affects_environment: bool,
    has_open_comment: bool,
    pub(super) entities_with_pointees: OnceLock<Vec<Entity>>,
}

impl Item {
    pub(super) fn new(id: ItemId, shared: Bytes, environment: &Environment) -> Self {
        let text = &*shared;
        let (entities, mut side_tables) = lower_outline(id, &shared, environment, false);
        let has_opener = text.contains_str("/*");
        if has_opener {
            side_tables.block_comments = block_comments(text).map(|it| Span::new(id, it)).collect();
        }
        let mut entries = Vec::with_capacity(entities.len());
        let named = |(entity, index)| Entry::new(entity, EntityId { item: id, index });
        entries.extend(entities.iter().zip(0..).filter_map(named));
        Self {
            id,
            entries,
            is_all_metadata: entities
                .iter()
                .all(|entity| matches!(entity.kind, EntityKind::Node(..))),
            affects_environment: entities.iter().any(Environment::is_affected_by),
            has_open_comment: has_opener && has_open_comment(text),
            entities_with_pointees: OnceLock::new(),
            entities,
            side_tables,
            text: shared,
        }
    }

    /// The entity that holds or touches a span.
    pub fn entity_at(&self, span: Span) -> Option<&Entity> {
        let after = self.entities.partition_point(|entity| entity.span.start <= span.start);
        self.entities[..after].last().filter(|entity| entity.span.contains(span))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct EntityId {
    pub item: ItemId,
    pub index: u32,
}

#[derive(Clone, Default)]
pub(super) struct Items {
    /// Indexed by id.
    slots: Vec<Option<Arc<Item>>>,
    pub source_map: SourceMap,
    pub with_open_comment: ItemSet,
}

impl Items {
    #[inline]
    pub fn get(&self, id: ItemId) -> &Arc<Item> {
        self.slots[id.index()].as_ref().expect("a span does not outlive its item")
    }

    #[inline]
    pub fn entity(&self, id: EntityId) -> &Entity {
        &self.get(id.item).entities[id.index as usize]
    }

    /// The items that `other` does not share, in source order.
    pub fn list_missing_from(&self, other: &Self) -> Vec<Arc<Item>> {
        let items = self.source_map.item_ids().iter().map(|&id| (id, self.get(id)));
        let missing = items.filter(|(id, item)| {
            !matches!(other.slots.get(id.index()), Some(Some(other)) if Arc::ptr_eq(item, other))
        });
        missing.map(|(_, item)| item.clone()).collect()
    }

    /// Makes it equal to `source`, which has the items `added` instead of `removed`.
    pub fn synchronize(&mut self, source: &Self, removed: &[Arc<Item>], added: &[Arc<Item>]) {
        removed.iter().for_each(|item| self.slots[item.id.index()] = None);
        self.slots.resize(source.slots.len(), None);
        added.iter().for_each(|item| self.slots[item.id.index()] = Some(item.clone()));
        self.with_open_comment.clone_from(&source.with_open_comment);
        self.source_map.synchronize(&source.source_map);
    }

    /// Replaces `indices` of the source map's items with `items`.
    pub fn replace(&mut self, indices: Range<usize>, items: &[Arc<Item>]) {
        for id in &self.source_map.item_ids()[indices.clone()] {
            self.slots[id.index()] = None;
            self.with_open_comment.set(*id, false);
        }
        for item in items {
            self.slots.resize(self.slots.len().max(item.id.index() + 1), None);
            self.slots[item.id.index()] = Some(item.clone());
            self.with_open_comment.set(item.id, item.has_open_comment);
        }
        self.source_map.replace(indices, items.iter().map(|item| (item.id, item.text.clone())));
    }
}
