//! Lowers the long arrays, structs and struct types of a global in parallel chunks.

use std::ops::Range;

use llvet_ir::{Bytes, Entity, ItemId, StringPool};
use llvet_parallel::map_in_batches;
use llvet_syntax::{LongList, Node, Tree};

use super::body::Gap;
use super::{Lowerer, SideTables};
use crate::Environment;

/// The lists that a tree was parsed without.
#[derive(Default)]
pub(super) struct LongLists<'a> {
    all: &'a [LongList],
    lowered_count: usize,
}

/// `None` if the item has no long list, or an error that is best reported from the whole tree.
pub(super) fn lower_item(
    item: ItemId,
    text: &Bytes,
    environment: &Environment,
) -> Option<(Vec<Entity>, SideTables)> {
    let all = Some(LongList::find_all(text)).filter(|all| !all.is_empty())?;
    let tree = Some(LongList::parse_around(text, &all)).filter(|tree| tree.errors.is_empty())?;
    let mut lowerer = Lowerer::new(item, StringPool::sharing(text), environment);
    lowerer.long_lists.all = &all;
    let entities = lowerer.entities(&tree);
    if lowerer.long_lists.lowered_count < all.len() {
        return None;
    }
    #[cfg(debug_assertions)]
    cov_mark::hit!(list_lowered_in_chunks);
    Some((entities, lowerer.side_tables))
}

/// The capacity for `chunk_count` chunks like the first, which has `first_length` elements. It is
/// an overestimate: growing a vector copies it, while unused capacity costs no memory.
pub(super) fn estimate_length(first_length: usize, chunk_count: usize) -> usize {
    first_length * (chunk_count * 5 / 4)
}

impl Lowerer<'_> {
    /// If the list `node` continues in chunks, calls `lower` on the tree of each in parallel, and
    /// passes the results to `append` in order: the first with the chunk count, the others with 0.
    #[inline]
    pub(super) fn lower_list_chunks<T: Send>(
        &mut self,
        node: Node,
        lower: impl for<'c> Fn(&mut Lowerer<'c>, &'c Tree<'c>) -> T + Sync,
        mut append: impl FnMut(T, usize),
    ) {
        let Some(list) = LongList::find_continuation(node, self.long_lists.all) else { return };
        let (Self { item, environment, .. }, text) = (&*self, self.strings.item_text());
        let (item, environment, kind) = (*item, *environment, node.kind());
        let lower_chunk = |range: &Range<u32>| {
            let (tree, nested_lists) = LongList::parse_chunk(text, range.clone(), kind)?;
            let mut lowerer = Lowerer::new(item, StringPool::sharing(text), environment);
            lowerer.long_lists.all = &nested_lists;
            let lowered = lower(&mut lowerer, &tree);
            let is_valid = lowerer.side_tables.lowering_errors.is_empty()
                && lowerer.long_lists.lowered_count == nested_lists.len();
            is_valid.then_some((lowered, lowerer.side_tables))
        };
        let (mut chunk_count, mut is_valid) = (list.chunks.len(), true);
        map_in_batches(&list.chunks, lower_chunk, |chunk| {
            let Some((lowered, side_tables)) = chunk else { return is_valid = false };
            let capacity = estimate_length(side_tables.type_uses.len(), chunk_count);
            self.side_tables.type_uses.reserve(capacity);
            append(lowered, std::mem::take(&mut chunk_count));
            Gap::END.fill_side_tables(&mut self.side_tables, side_tables);
        });
        self.long_lists.lowered_count += usize::from(is_valid);
    }
}
