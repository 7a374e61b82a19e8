//! The parsed contents of a data layout string.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Type, TypeKind};

/// Widths are in bits and alignments in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub is_big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub global_space: u32,
    pub non_integral_spaces: BTreeSet<u32>,
    /// `ve`: a vector of a width that is not in `vectors` has the alignment of its element.
    pub has_element_aligned_vectors: bool,
    pub aggregate_alignment: u64,
    pub integers: BTreeMap<u64, u64>,
    pub floats: BTreeMap<u64, u64>,
    pub vectors: BTreeMap<u64, u64>,
    pub pointers: BTreeMap<u32, PointerLayout>,
    /// By an entry's letter and width.
    pub(super) preferred_alignments: BTreeMap<(u8, u64), u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub bits: u32,
    /// The width of an address, and of the arithmetic of `getelementptr`.
    pub index_bits: u32,
    pub alignment: u64,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            is_big_endian: false,
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
            non_integral_spaces: BTreeSet::new(),
            has_element_aligned_vectors: false,
            aggregate_alignment: 1,
            integers: [(8, 1), (16, 2), (32, 4), (64, 4)].into(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            pointers: [(0, PointerLayout { bits: 64, index_bits: 64, alignment: 8 })].into(),
            preferred_alignments: [((b'i', 64), 8), ((b'a', 0), 8)].into(),
        }
    }
}

impl DataLayout {
    /// An address space that is not described is like space 0.
    pub fn pointer(&self, address_space: u32) -> PointerLayout {
        *self.pointers.get(&address_space).unwrap_or_else(|| &self.pointers[&0])
    }

    /// The alignment that an entry prefers for a scalar or a struct; 1 if none does.
    pub fn get_preferred_alignment(&self, ty: &Type) -> u64 {
        let key = match *ty.kind() {
            TypeKind::Integer(bits) => (b'i', u64::from(bits).next_power_of_two().max(8)),
            TypeKind::Float(kind) => (b'f', kind.bits().into()),
            _ if ty.is_struct() => (b'a', 0),
            _ => return 1,
        };
        self.preferred_alignments.get(&key).copied().unwrap_or(1)
    }

    /// The alignment of the narrowest specified integer of at least `bits`, or else of the widest.
    pub fn integer_alignment(&self, bits: u64) -> u64 {
        let described = self.integers.range(bits..).next().or(self.integers.last_key_value());
        described.map_or(1, |(_, alignment)| *alignment)
    }
}
