//! A set of kinds of attribute in one integer, so that a valid list is checked without a search.

use llvet_ir::{Attribute, AttributeKind};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct AttributeSet(u128);

impl AttributeSet {
    pub const fn of(mut kinds: &[AttributeKind]) -> Self {
        let mut set = Self(0);
        while let [kind, rest @ ..] = kinds {
            set.insert(*kind);
            kinds = rest;
        }
        set
    }

    pub const fn insert(&mut self, kind: AttributeKind) {
        self.0 |= 1 << kind as u8;
    }

    pub fn has(self, kind: AttributeKind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl<'a> FromIterator<&'a Attribute> for AttributeSet {
    fn from_iter<I: IntoIterator<Item = &'a Attribute>>(attributes: I) -> Self {
        let mut set = Self::default();
        attributes.into_iter().for_each(|attribute| set.insert(attribute.kind));
        set
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    #[test]
    fn every_kind_has_a_bit() {
        assert!(llvet_ir::AttributeKind::iter().count() <= u128::BITS as usize);
    }
}
