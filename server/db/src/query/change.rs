//! What a query depends on, and what edits changed.

use itertools::Itertools;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::module::Key;
use llvet_ir::ItemId;

/// What was looked up through a view. Both lists are sorted.
#[derive(Clone)]
pub struct Dependencies {
    pub names: SmallVec<Key, 4>,
    /// The functions whose bodies were read.
    pub bodies: ThinVec<Key>,
}

/// What one or more edits did.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// The items that were removed or added. An added item may have the id of a removed one.
    pub(crate) replaced: Vec<ItemId>,
    /// The keys whose definitions changed. Sorted.
    pub(crate) changed: Vec<Key>,
    /// The keys that may be unchanged but are in a new item, so their spans are stale. Sorted.
    pub(crate) moved: Vec<Key>,
}

impl Change {
    /// Whether one of `dependencies` may have changed.
    pub(super) fn invalidates(&self, dependencies: &Dependencies) -> bool {
        intersect(&dependencies.names, &self.changed)
            || intersect(&dependencies.bodies, &self.moved)
    }

    /// Whether spans into one of `dependencies` may be stale.
    pub(super) fn moves(&self, dependencies: &Dependencies) -> bool {
        intersect(&dependencies.names, &self.moved)
    }

    /// Adds the keys of `later`.
    pub(super) fn merge_keys(&mut self, later: Self) {
        for (keys, more) in [(&mut self.changed, later.changed), (&mut self.moved, later.moved)] {
            *keys = keys.iter().copied().merge(more).dedup().collect();
        }
    }
}

/// Whether two sorted lists share a key.
fn intersect(first: &[Key], second: &[Key]) -> bool {
    let (short, long) = if first.len() < second.len() { (first, second) } else { (second, first) };
    short.iter().any(|key| long.binary_search(key).is_ok())
}
