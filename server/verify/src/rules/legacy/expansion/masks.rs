//! AVX-512's masks, which are integers with one bit for each lane.

use llvet_ir::Type;

use super::builder::{Builder, Input, Value, make_vector};

/// The rounding argument that selects the current mode, for which LLVM needs no target intrinsic.
const CURRENT_ROUNDING_MODE: i128 = 4;

impl Builder<'_> {
    /// The argument at `index` as the `i1` lanes for `vector`.
    pub fn mask(&self, index: usize, vector: impl Input) -> Value {
        let (lanes, mask) = (self.count_fixed_lanes(&vector), self.beside(index, vector));
        // A mask for up to four lanes is narrowed by a shuffle.
        let bits = mask.count_bits();
        if lanes > 4 {
            self.require_mask_type(&mask, mask.ty.is_integer() && bits == lanes, lanes);
        } else {
            self.require_mask_type(
                &self.foldable(index),
                mask.ty.is_integer() && bits >= lanes.div_ceil(2),
                lanes,
            );
        }
        mask.with_type(make_vector(lanes, &Type::I1))
    }

    fn require_mask_type(&self, mask: &Value, holds: bool, lanes: u32) {
        if !holds {
            self.exact(mask, &get_mask_type(lanes));
        }
    }

    /// LLVM ignores a mask of all ones, and with it the value for inactive lanes.
    pub fn is_masked(&self, index: usize) -> bool {
        self.get_integer(index) != Some(-1)
    }

    /// `value` in the lanes that the argument at `mask` enables, and `inactive` in the others.
    pub fn select(&self, value: Value, inactive: impl Input, mask: usize) -> Value {
        if !self.is_masked(mask) {
            return value;
        }
        let value = self.same(self.beside(value, mask), inactive);
        self.mask(mask, &value);
        value
    }

    /// Applies the last two arguments, if there are `count`, as inactive lanes and mask.
    pub fn select_if_count(&self, value: Value, count: usize) -> Value {
        match self.count_arguments() == count {
            true => self.select(value, count - 2, count - 1),
            false => value,
        }
    }

    /// Converts a vector of `i1` to a mask, after combining it with the argument at `mask`.
    pub fn pack_bits(&self, bits: Value, mask: Option<usize>) -> Value {
        if let Some(mask) = mask.filter(|&mask| self.is_masked(mask)) {
            self.mask(mask, &bits);
        }
        bits.with_type(get_mask_type(self.count_fixed_lanes(&bits)))
    }

    pub fn has_rounding_mode(&self, index: usize) -> bool {
        self.count_arguments() == index + 1
            && self.get_integer(index) != Some(CURRENT_ROUNDING_MODE)
    }

    /// A call of one of the intrinsics `llvm.x86.NAMES`, with the arguments at `indices`.
    pub fn call_x86(&self, names: &str, indices: &[usize]) -> Value {
        let arguments = Vec::from_iter(indices.iter().map(|&index| self.argument(index)));
        self.call_named("llvm.x86.", names, &arguments)
    }
}

fn get_mask_type(lanes: u32) -> Type {
    Type::integer(lanes.max(8))
}
