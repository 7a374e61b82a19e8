//! A set of items that is cheap to test for every item of a module.

use llvet_ir::ItemId;

#[derive(Clone, Default)]
pub struct ItemSet {
    /// By item index.
    is_member: Vec<bool>,
    member_count: usize,
}

impl ItemSet {
    #[inline]
    pub fn contains(&self, item: ItemId) -> bool {
        self.is_member.get(item.index()) == Some(&true)
    }

    pub fn is_empty(&self) -> bool {
        self.member_count == 0
    }

    pub fn set(&mut self, item: ItemId, is_member: bool) {
        self.member_count += usize::from(is_member);
        self.member_count -= usize::from(self.contains(item));
        self.is_member.resize(self.is_member.len().max(item.index() + 1), false);
        self.is_member[item.index()] = is_member;
    }
}
