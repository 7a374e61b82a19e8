//! The table from top-level names to the entities that define them.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use llvet_ir::{Entity, EntityKind, NodeKind, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{EntityId, Item, Items};

/// The hash of something that a check can depend on. A collision costs only a needless check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(u32);

impl Key {
    pub(crate) fn of(symbol: Symbol) -> Self {
        match symbol {
            Symbol::Node(number) => Self(number),
            _ => Self(FxBuildHasher.hash_one(symbol) as u32),
        }
    }

    /// The key for a node's existence and kind, which change less often than its content.
    pub(crate) fn to_kind_key(self) -> Self {
        Self(!self.0)
    }

    /// The table takes a slot from the low bits and a tag from the high ones.
    pub(crate) fn spread(self) -> u64 {
        FxBuildHasher.hash_one(self.0)
    }
}

/// An entity that has a name.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub key: Key,
    pub id: EntityId,
    /// Stored here, as most uses of a node need only its kind.
    pub node_kind: Option<NodeKind>,
}

impl Entry {
    pub fn new(entity: &Entity, id: EntityId) -> Option<Self> {
        let node_kind = match &entity.kind {
            EntityKind::Node(_, node) => Some(node.kind),
            _ => None,
        };
        Some(Self { key: Key::of(entity.symbol()?), id, node_kind })
    }

    /// `key` must be that of `symbol`.
    #[inline]
    fn defines(&self, items: &Items, key: Key, symbol: Symbol) -> bool {
        self.key == key
            && match symbol {
                Symbol::Node(_) => self.node_kind.is_some(),
                _ => items.entity(self.id).symbol() == Some(symbol),
            }
    }
}

#[derive(Clone, Default)]
pub(super) struct Symbols {
    /// First definitions of nodes by number. Nodes are used near where they are defined, so
    /// this misses the cache far less than a hash table.
    nodes: Vec<Option<Entry>>,
    /// First definitions of all else, and of the nodes that came with too high a number.
    others: HashTable<Entry>,
    /// Further definitions, in the order of the text.
    later: FxHashMap<Key, Vec<Entry>>,
}

impl Symbols {
    #[inline]
    pub fn first(&self, items: &Items, key: Key, symbol: Symbol) -> Option<&Entry> {
        if let Symbol::Node(number) = symbol
            && let Some(Some(entry)) = self.nodes.get(number as usize)
        {
            return Some(entry);
        }
        self.others.find(key.spread(), |entry| entry.defines(items, key, symbol))
    }

    pub fn later<'a, 's>(
        &'a self,
        items: &'a Items,
        symbol: Symbol<'s>,
    ) -> impl DoubleEndedIterator<Item = &'a Entity> + use<'a, 's> {
        let candidates =
            (!self.later.is_empty()).then(|| self.later.get(&Key::of(symbol))).flatten();
        let entities =
            candidates.map_or(&[][..], Vec::as_slice).iter().map(|it| items.entity(it.id));
        entities.filter(move |entity| entity.symbol() == Some(symbol))
    }

    /// `items` must contain the `new` items, at their final positions.
    pub fn add(&mut self, items: &Items, new: &[Arc<Item>]) {
        let entries = || new.iter().flat_map(|item| &item.entries);
        let nodes = entries().filter(|entry| entry.node_kind.is_some()).count();
        self.nodes.resize(self.nodes.len().max(nodes), None);
        self.others.reserve(entries().count() - nodes, |entry| entry.key.spread());
        entries().for_each(|&entry| self.insert(items, entry));
    }

    /// `items` must still hold the item.
    pub fn remove(&mut self, items: &Items, item: &Item) {
        for &Entry { key, id, .. } in &item.entries {
            let dense = self.nodes.get_mut(key.0 as usize);
            if dense.and_then(|slot| slot.take_if(|existing| existing.id == id)).is_none() {
                match self.others.find_entry(key.spread(), |existing| existing.id == id) {
                    Ok(entry) => drop(entry.remove()),
                    Err(_) => continue,
                }
            }
            for heir in self.later.remove(&key).into_iter().flatten() {
                if heir.id.item != item.id {
                    self.insert(items, heir);
                }
            }
        }
        if !self.later.is_empty() {
            for key in item.entries.iter().map(|entry| entry.key).collect::<FxHashSet<_>>() {
                let outside = |entry: &Entry| entry.id.item != item.id;
                self.later.entry(key).and_modify(|later| later.retain(outside));
            }
        }
    }

    fn insert(&mut self, items: &Items, mut entry: Entry) {
        let key = entry.key;
        let is_same = |existing: &Entry| {
            existing.key == key
                && items.entity(existing.id).symbol() == items.entity(entry.id).symbol()
        };
        let dense = self.nodes.get_mut(key.0 as usize).filter(|_| entry.node_kind.is_some());
        let first = match (self.others.find_mut(key.spread(), is_same), dense) {
            (Some(first), _) | (None, Some(Some(first))) => first,
            (None, Some(free)) => return *free = Some(entry),
            (None, None) => {
                self.others.insert_unique(key.spread(), entry, |entry| entry.key.spread());
                return;
            }
        };
        let get_position =
            |entry: &Entry| (items.source_map.item_start(entry.id.item), entry.id.index);
        if get_position(&entry) < get_position(first) {
            std::mem::swap(first, &mut entry);
        }
        let later = self.later.entry(key).or_default();
        later.insert(
            later.partition_point(|other| get_position(other) < get_position(&entry)),
            entry,
        );
    }
}
