//! The uses and numbers of attribute groups.

use llvet_ir::{Attribute, EntityKind, GlobalKind};
use rustc_hash::FxHashMap;

use crate::Editor;
use crate::shared::Reservation;

#[derive(Default)]
pub(crate) struct GroupIndex {
    /// For each group, the number of references to it outside function bodies.
    use_counts: FxHashMap<u32, usize>,
    max_number: u32,
}

impl Editor<'_> {
    fn get_group_index(&self) -> &GroupIndex {
        self.indexes.groups.get_or_init(|| {
            let mut index = GroupIndex::default();
            for entity in self.module.entities() {
                let attributes = match (&entity.kind, entity.global().map(|it| &it.kind)) {
                    (EntityKind::AttributeGroup(number, _), _) => {
                        index.max_number = index.max_number.max(*number);
                        continue;
                    }
                    (_, Some(GlobalKind::Function(function))) => function.attributes.function(),
                    (_, Some(GlobalKind::Variable { attributes, .. })) => attributes,
                    _ => continue,
                };
                for number in attributes.iter().filter_map(Attribute::group) {
                    *index.use_counts.entry(number).or_default() += 1;
                    index.max_number = index.max_number.max(number);
                }
            }
            index
        })
    }

    /// Whether more than one global refers to the group `number`.
    pub fn is_group_shared(&self, number: u32) -> bool {
        self.get_group_index().use_counts.get(&number).is_some_and(|&count| count > 1)
    }

    /// A number that neither the module nor another fix of the batch gives to a group.
    pub fn reserve_group_number(&self) -> Option<u32> {
        let scope = (None, "#".to_owned());
        let mut suffixes = self.reservations.suffixes.borrow_mut();
        let last = suffixes.entry(scope).or_insert(self.get_group_index().max_number);
        loop {
            *last = last.checked_add(1)?;
            if self.reservations.insert(Reservation::Group(*last)) {
                return Some(*last);
            }
        }
    }
}
