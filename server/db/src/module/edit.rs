//! Applies an edit to a module, and reports what it changed.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use llvet_ir::{Entity, EntityKind, Symbol};
use llvet_syntax::{has_open_comment, split_into_items, starts_entity};

use super::{Item, Key, Module};
use crate::Change;

impl Module {
    /// Replaces a range of bytes, and lowers again only the items that it touches.
    pub fn edit(&mut self, range: Range<usize>, replacement: &[u8]) -> Change {
        self.bodies.clear_requested();
        self.data_layout = Arc::default();
        let (run, text) = self.touched_text(range.clone(), replacement);
        let old: Vec<Arc<Item>> =
            self.item_ids()[run.clone()].iter().map(|&id| self.items.get(id).clone()).collect();
        let had_typed_pointers = self.has_typed_pointers();
        let text = Bytes::from(text);
        // An item that shared the buffer would keep the text of the others alive.
        let keep = |slice: &[u8]| match slice.len() == text.len() {
            true => text.clone(),
            false => Bytes::copy_from_slice(slice),
        };
        let new = self.replace_items(run, &text, split_into_items(&text), &keep);
        let has_new_mode = had_typed_pointers != self.has_typed_pointers();
        if has_new_mode || old.iter().chain(&new).any(|item| item.affects_environment) {
            let environment = self.find_environment();
            if has_new_mode || environment != *self.environment {
                let mut replaced = self.item_ids().to_vec();
                replaced.extend(old.iter().map(|item| item.id));
                *self = Self::lowered_in(
                    environment,
                    &self.to_bytes(),
                    &Bytes::copy_from_slice,
                    self.version,
                )
                .with_custom_intrinsics(self.custom_intrinsics.clone());
                replaced.extend(self.item_ids());
                return Change { replaced, ..Change::default() };
            }
        }
        compare(&old, &new)
    }

    /// The range of items that must be split again, and its text after the edit.
    fn touched_text(&self, range: Range<usize>, replacement: &[u8]) -> (Range<usize>, Vec<u8>) {
        let (map, count) = (self.source_map(), self.item_ids().len());
        let mut run =
            map.find_item_index(range.start)..count.min(map.find_item_index(range.end) + 1);
        if !self.items.with_open_comment.is_empty() {
            run = 0..count;
        }
        loop {
            let offset = |position: usize| {
                self.item_ids().get(position).map_or(self.len(), |&id| map.item_start(id))
            };
            let before = map.chunks(offset(run.start)..range.start);
            let after = map.chunks(range.end..offset(run.end));
            let text = Vec::from_iter(before.chain([replacement]).chain(after)).concat();
            // The item with the edit's end keeps its last newline, so the next one still starts a line.
            if run.start > 0 && !starts_entity(&text) {
                run.start -= 1;
            } else if run.end < count && has_open_comment(&text) {
                run.end = count;
            } else {
                return (run, text);
            }
        }
    }
}

fn compare(old: &[Arc<Item>], new: &[Arc<Item>]) -> Change {
    type EntityInItem<'a> = (&'a Item, &'a Entity);
    fn entities(items: &[Arc<Item>]) -> Vec<EntityInItem<'_>> {
        items
            .iter()
            .flat_map(|item| item.entities.iter().map(move |entity| (&**item, entity)))
            .collect()
    }
    let (old_entities, new_entities) = (entities(old), entities(new));
    let symbols = |is_same: fn(&EntityInItem, &EntityInItem) -> bool| {
        let differing = without_common_ends(&old_entities, &new_entities, is_same);
        differing.filter_map(|(_, entity)| entity.symbol())
    };
    let all = symbols(|_, _| false);
    let content = symbols(|(old_item, old), (new_item, new)| {
        old.is_broken == new.is_broken
            && old_item.text[old.head().in_item()] == new_item.text[new.head().in_item()]
    });
    let kinds = symbols(|(_, old), (_, new)| match (&old.kind, &new.kind) {
        (EntityKind::Node(old_number, old), EntityKind::Node(new_number, new)) => {
            (old_number, old.kind) == (new_number, new.kind)
        }
        _ => old.symbol() == new.symbol(),
    });
    let kinds =
        kinds.filter(|it| matches!(it, Symbol::Node(_))).map(|it| Key::of(it).to_kind_key());
    let mut moved: Vec<Key> = all.map(Key::of).collect();
    let mut changed: Vec<Key> = content.map(Key::of).chain(kinds).collect();
    moved.sort_unstable();
    changed.sort_unstable();
    Change { replaced: old.iter().chain(new).map(|item| item.id).collect(), changed, moved }
}

fn without_common_ends<'a, T>(
    old: &'a [T],
    new: &'a [T],
    is_same: fn(&T, &T) -> bool,
) -> impl Iterator<Item = &'a T> {
    let prefix = old.iter().zip(new).take_while(|(old, new)| is_same(old, new)).count();
    let (old, new) = (&old[prefix..], &new[prefix..]);
    let suffix =
        old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| is_same(old, new)).count();
    old[..old.len() - suffix].iter().chain(&new[..new.len() - suffix])
}
