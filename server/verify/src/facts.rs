//! The facts that the checks of each item record for the module-wide checks, and their index.

use std::any::{Any, TypeId};
use std::collections::hash_map::Entry;
use std::sync::Arc;

use itertools::Itertools;
use llvet_db::{ItemSet, Module, QueryCache, Replacement};
use llvet_ir::ItemId;
use rustc_hash::FxHashMap;

use crate::check_query::CheckQuery;
use crate::checker::{CheckOutput, RawDiagnostic};

pub(crate) struct Fact {
    /// Stored inline, so that a search by type does not dereference each value.
    type_id: TypeId,
    value: Box<dyn Any + Send + Sync>,
    /// The numbers of the metadata nodes that no other fact of this type may own.
    owned_nodes: Box<[u32]>,
}

impl Fact {
    pub fn new(value: impl Any + Send + Sync, owned_nodes: Box<[u32]>) -> Self {
        Self { type_id: value.type_id(), value: Box::new(value), owned_nodes }
    }

    pub fn downcast<T: Any>(&self) -> Option<&T> {
        (self.type_id == TypeId::of::<T>()).then(|| self.value.downcast_ref())?
    }
}

/// It lets the module-wide checks, which run after every edit, skip most items.
#[derive(Clone, Default)]
pub(crate) struct FactIndex {
    /// For each type of fact, and for [`RawDiagnostic`], the items that have one.
    items_by_type: FxHashMap<TypeId, ItemSet>,
    owner_counts: FxHashMap<u32, u32>,
    /// The sum of `owner_counts`.
    total_owner_count: usize,
}

impl FactIndex {
    pub fn update(&mut self, Replacement { item, old, new }: Replacement<CheckOutput>) {
        for type_id in list_types(old) {
            self.items_by_type.entry(type_id).or_default().set(item, false);
        }
        for type_id in list_types(new) {
            self.items_by_type.entry(type_id).or_default().set(item, true);
        }
        if list_owned_nodes(old).eq(list_owned_nodes(new)) {
            return;
        }
        for number in list_owned_nodes(old) {
            if let Entry::Occupied(mut count) = self.owner_counts.entry(number) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
            self.total_owner_count -= 1;
        }
        for number in list_owned_nodes(new) {
            *self.owner_counts.entry(number).or_default() += 1;
            self.total_owner_count += 1;
        }
    }

    /// The items that have a fact or diagnostic of type `T`; `None` if there is none.
    pub fn get_items<T: Any>(&self) -> Option<&ItemSet> {
        self.items_by_type.get(&TypeId::of::<T>()).filter(|items| !items.is_empty())
    }
}

/// Each type occurs at least once.
fn list_types(outputs: &[Arc<CheckOutput>]) -> impl Iterator<Item = TypeId> {
    outputs.iter().flat_map(|output| {
        let diagnostic = output.diagnostics.first().map(|_| TypeId::of::<RawDiagnostic>());
        output.facts.iter().map(|fact| fact.type_id).dedup().chain(diagnostic)
    })
}

fn list_owned_nodes(outputs: &[Arc<CheckOutput>]) -> impl Iterator<Item = u32> {
    outputs.iter().flat_map(|output| &output.facts).flat_map(|fact| &fact.owned_nodes).copied()
}

/// The facts that the checks of a module recorded.
pub struct Facts<'a> {
    pub(crate) module: &'a Module,
    pub(crate) cache: &'a QueryCache<CheckQuery>,
    pub(crate) index: &'a FactIndex,
    /// Outputs that take the place of the cached ones of their items.
    pub(crate) overrides: &'a FxHashMap<ItemId, [Arc<CheckOutput>; 1]>,
}

impl<'a> Facts<'a> {
    /// Iterates lazily over the facts of type `T`, in source order.
    pub fn of<T: Any>(&self) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let &Self { module, cache, index, overrides } = self;
        let indexed = index.get_items::<T>();
        let items = if indexed.is_none() && overrides.is_empty() { &[] } else { module.item_ids() };
        let outputs = items.iter().flat_map(move |item| match overrides.get(item) {
            Some(outputs) => &outputs[..],
            None if indexed.is_some_and(|items| items.contains(*item)) => cache.get_outputs(*item),
            None => &[],
        });
        outputs.flat_map(|output| &output.facts).filter_map(Fact::downcast)
    }

    /// Whether two facts own the same node: see [`crate::Checker::record_owner`].
    pub fn has_shared_node(&self) -> bool {
        self.index.total_owner_count > self.index.owner_counts.len()
    }
}
