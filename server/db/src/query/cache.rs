//! The memos of all items of a module.

use std::sync::Arc;

use llvet_ir::ItemId;
use llvet_parallel::map_in_parallel;
use rustc_hash::FxHashSet;

use super::filter::{DependencyFilter, DependencyFilters};
use super::{Change, Memo, Query};
use crate::{ItemSet, Module};

/// The IR of a batch of this much text fits in a core's second-level cache.
const MAX_BATCH_BYTES: usize = 20 << 10;
/// Batches shrink until there are this many, so that the threads finish together.
const MIN_BATCH_COUNT: usize = 32;

/// Cloning shares the memos.
#[derive(Clone)]
pub struct QueryCache<Q: Query> {
    /// Without it no dependency is recorded, and an edit invalidates every memo.
    is_incremental: bool,
    /// By item index.
    entries: Vec<Option<Arc<Entry<Q>>>>,
    filters: DependencyFilters,
    /// The items with a memo that depends on source offsets, which the filters do not track.
    position_dependent: ItemSet,
    /// The items whose entry belongs to an earlier text.
    replaced: FxHashSet<ItemId>,
    /// The edits since the last [`Self::revalidate`].
    pending: Change,
}

/// The root memo of an item, and what the cache needs to know of its whole tree.
struct Entry<Q: Query> {
    root: Memo<Q>,
    outputs: Box<[Arc<Q::Output>]>,
    filter: Option<Box<DependencyFilter>>,
    is_position_dependent: bool,
}

/// The outputs of `item` before and after a revalidation.
pub struct Replacement<'a, Output> {
    pub item: ItemId,
    pub old: &'a [Arc<Output>],
    pub new: &'a [Arc<Output>],
}

impl<Q: Query> Entry<Q> {
    fn new(root: Memo<Q>) -> Self {
        let (mut outputs, mut filter, mut is_position_dependent) = (Vec::new(), None, false);
        root.walk(false, &mut |memo, is_hidden| {
            outputs.extend(memo.output.clone().filter(|_| !is_hidden));
            is_position_dependent |=
                memo.has_foreign_spans() || !memo.dependencies.bodies.is_empty();
            for key in &memo.dependencies.names {
                filter.get_or_insert_with(|| Box::new(DependencyFilter::EMPTY)).add(key);
            }
        });
        Self { root, outputs: outputs.into(), filter, is_position_dependent }
    }
}

impl<Q: Query> QueryCache<Q> {
    pub fn new(is_incremental: bool) -> Self {
        let (entries, position_dependent, replaced, pending) = Default::default();
        let filters = DependencyFilters::EMPTY;
        Self { is_incremental, entries, filters, position_dependent, replaced, pending }
    }

    /// The outputs of the queries on `item` as of the last [`Self::revalidate`].
    pub fn get_outputs(&self, item: ItemId) -> &[Arc<Q::Output>] {
        self.entries.get(item.index()).and_then(Option::as_ref).map_or(&[], |it| &it.outputs)
    }

    /// Records an edit of the module. It executes nothing.
    pub fn invalidate(&mut self, change: Change) {
        self.replaced.extend(&change.replaced);
        self.pending.merge_keys(change);
    }

    /// Executes the queries that are missing or invalid, and reports each item whose outputs it
    /// replaced to `on_replace`. If it is cancelled, the cache stays as it was.
    pub fn revalidate(
        &mut self,
        module: &Module,
        context: &Q::Context,
        mut on_replace: impl FnMut(Replacement<Q::Output>),
    ) {
        let may_be_invalid = |&id: &ItemId| {
            self.get_reusable_root(id).is_none()
                || self.filters.may_be_invalid(id, &self.pending)
                || self.position_dependent.contains(id)
        };
        let candidates = Vec::from_iter(module.item_ids().iter().copied().filter(may_be_invalid));
        let batches = split_into_batches(module, &candidates);
        let updates = map_in_parallel(&batches, |batch| self.evaluate(batch, module, context));
        for (id, entry) in updates.into_iter().flatten() {
            self.replaced.remove(&id);
            self.set_entry(id, Some(entry), &mut on_replace);
        }
        for id in std::mem::take(&mut self.replaced) {
            self.set_entry(id, None, &mut on_replace);
        }
        self.pending = Change::default();
    }

    /// The entries of `batch` that are new or have changed.
    fn evaluate(
        &self,
        batch: &[ItemId],
        module: &Module,
        context: &Q::Context,
    ) -> Vec<(ItemId, Arc<Entry<Q>>)> {
        let (mut roots, mut new_items) = (Vec::new(), Vec::new());
        for &id in batch {
            let item = module.item(id);
            match self.get_reusable_root(id) {
                Some(root) => roots.extend(
                    root.revalidate(item, module, context, &self.pending).map(|root| (id, root)),
                ),
                None => new_items.push(item),
            }
        }
        let view = if self.is_incremental { module.recording_view() } else { module.view() };
        for (item, evaluation) in new_items.iter().zip(Q::execute_roots(&new_items, &view, context))
        {
            roots.push((item.id, Memo::new(Q::ROOT, evaluation, module.view())));
        }
        roots.into_iter().map(|(id, root)| (id, Arc::new(Entry::new(root)))).collect()
    }

    fn get_reusable_root(&self, id: ItemId) -> Option<&Memo<Q>> {
        let entry = self.entries.get(id.index())?.as_ref()?;
        (self.is_incremental && !self.replaced.contains(&id)).then_some(&entry.root)
    }

    fn set_entry(
        &mut self,
        item: ItemId,
        new: Option<Arc<Entry<Q>>>,
        on_replace: &mut impl FnMut(Replacement<Q::Output>),
    ) {
        self.entries.resize(self.entries.len().max(item.index() + 1), None);
        let old = std::mem::replace(&mut self.entries[item.index()], new.clone());
        let [old_filter, new_filter] = [&old, &new].map(|it| it.as_ref()?.filter.as_deref());
        if old_filter != new_filter {
            self.filters.set(item, new_filter.unwrap_or(&DependencyFilter::EMPTY));
        }
        self.position_dependent.set(item, new.as_ref().is_some_and(|it| it.is_position_dependent));
        let [old, new] = [&old, &new].map(|it| it.as_ref().map_or(&[][..], |it| &it.outputs));
        on_replace(Replacement { item, old, new });
    }
}

fn split_into_batches<'a>(module: &Module, items: &'a [ItemId]) -> Vec<&'a [ItemId]> {
    let get_length = |&id: &ItemId| module.item_text(id).len();
    let total_bytes: usize = items.iter().map(get_length).sum();
    let (batch_bytes, mut filled_bytes) = (MAX_BATCH_BYTES.min(total_bytes / MIN_BATCH_COUNT), 0);
    let ends_batch = |id: &ItemId| {
        filled_bytes += get_length(id);
        let is_full = filled_bytes >= batch_bytes;
        if is_full {
            filled_bytes = 0;
        }
        is_full
    };
    items.split_inclusive(ends_batch).collect()
}
