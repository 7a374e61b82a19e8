//! Bloom filters over the dependencies of each item, so that an edit visits few unaffected items.

use llvet_ir::ItemId;

use super::Change;
use crate::module::Key;

/// An item depends on about 100 names. At three bits each, the false positive rate is about 1%.
const WORD_COUNT: usize = 64;

#[derive(PartialEq)]
pub struct DependencyFilter([u64; WORD_COUNT]);

impl DependencyFilter {
    pub const EMPTY: Self = Self([0; WORD_COUNT]);

    pub fn add(&mut self, key: &Key) {
        let (index, bits) = locate_key(key);
        self.0[index] |= bits;
    }
}

/// The index of the word that holds `key`, and its bits in that word.
fn locate_key(key: &Key) -> (usize, u64) {
    let hash = key.spread() as usize;
    let get_bit = |shift: u32| 1 << ((hash >> shift) % 64);
    (hash % WORD_COUNT, get_bit(6) | get_bit(12) | get_bit(18))
}

/// A filter for each item, stored word by word so that testing a key reads contiguous memory.
#[derive(Clone)]
pub struct DependencyFilters([Vec<u64>; WORD_COUNT]);

impl DependencyFilters {
    pub const EMPTY: Self = Self([const { Vec::new() }; WORD_COUNT]);

    pub fn set(&mut self, item: ItemId, filter: &DependencyFilter) {
        for (row, word) in self.0.iter_mut().zip(filter.0) {
            row.resize(row.len().max(item.index() + 1), 0);
            row[item.index()] = word;
        }
    }

    /// `false` if `change` changed none of the names that `item` depends on.
    pub fn may_be_invalid(&self, item: ItemId, change: &Change) -> bool {
        change.changed.iter().map(locate_key).any(|(index, bits)| {
            self.0[index].get(item.index()).is_some_and(|word| word & bits == bits)
        })
    }
}
