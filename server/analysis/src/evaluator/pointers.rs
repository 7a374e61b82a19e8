//! Sizes of types, and arithmetic on pointers.

use llvet_db::View;
use llvet_ir::{AttributeKind, Function, Instruction, Linkage, Type, TypeKind, find_attribute};

use super::Evaluator;
use crate::{Extent, Known, Origin, Pointer, sign_extend, truncate};

/// Whether `function` may access the address 0 in address space 0.
pub fn is_null_valid(view: &View, function: &Function) -> bool {
    let attributes = view.with_groups(function.attributes.function());
    find_attribute(attributes, AttributeKind::NullPointerIsValid).is_some()
}

impl<'a> Evaluator<'a> {
    /// The number of bytes that a load or store of `ty` accesses; `None` if it is scalable.
    pub fn get_store_size(&self, ty: &Type) -> Option<u64> {
        match ty.kind() {
            TypeKind::Integer(_) | TypeKind::Pointer(_) => {
                Some(self.get_scalar_width(ty)?.div_ceil(8).into())
            }
            _ => Some(self.view.target_layout(ty).filter(|it| !it.is_scalable)?.bits.div_ceil(8)),
        }
    }

    /// The distance in bytes between array elements of type `ty`; `None` if it is scalable.
    pub(super) fn get_allocation_size(&self, ty: &Type) -> Option<u64> {
        Some(self.view.target_layout(ty).filter(|it| !it.is_scalable)?.size)
    }

    /// Evaluates `getelementptr`. An address that violates `inbounds` is not treated as poison,
    /// because passes compute such addresses speculatively.
    pub(super) fn evaluate_address(
        &mut self,
        instruction: &'a Instruction,
        base: Known,
        indices: &[Known],
    ) -> Option<Known> {
        if let Some(&poison) = [base].iter().chain(indices).find(|it| it.is_poison()) {
            return Some(poison);
        }
        let TypeKind::Pointer(space) = *instruction.ty.kind() else { return None };
        let offset = self.compute_offset(instruction, indices);
        let width = self.view.target_data_layout().pointer(space).index_bits.clamp(1, 64);
        let add = |start: i64| {
            Some(sign_extend(start.wrapping_add(offset?).cast_unsigned().into(), width) as i64)
        };
        match base {
            _ if offset == Some(0) => Some(base),
            Known::Pointer(Pointer { object, offset: start }) => {
                Some(Known::Pointer(Pointer { object, offset: start.and_then(add) }))
            }
            Known::Undef(_) => Some(base),
            Known::Bits(0) => {
                let offset = add(0);
                let extent = Extent::unknown(instruction.operands[0].span);
                let object = self.create_object(Origin::Null, extent).pointer()?.object;
                Some(Known::Pointer(Pointer { object, offset }))
            }
            Known::Bits(address) if truncate(address, width) == address => {
                Some(Known::Bits(truncate(add(address as i64)?.cast_unsigned().into(), width)))
            }
            _ => None,
        }
    }

    fn compute_offset(&self, instruction: &'a Instruction, indices: &[Known]) -> Option<i64> {
        let mut ty = instruction.explicit_type()?.value;
        let mut offset = 0_i64;
        for (position, (operand, index)) in
            instruction.operands[1..].iter().zip(indices).enumerate()
        {
            let index = sign_extend(index.bits()?, self.get_scalar_width(&operand.ty)?) as i64;
            let step = if position > 0 && ty.is_struct() {
                let start = match index {
                    0 => 0,
                    _ => *self.view.target_field_offsets(ty)?.get(index as usize)?,
                };
                ty = self.view.contents(ty).get(index as usize)?;
                start.cast_signed()
            } else {
                if position > 0 {
                    ty = self.view.contents(ty).first()?;
                }
                match index {
                    0 => 0,
                    _ => index.wrapping_mul(self.get_allocation_size(ty)?.cast_signed()),
                }
            };
            offset = offset.wrapping_add(step);
        }
        Some(offset)
    }

    /// The result of an `icmp eq` or `icmp ne` of `pointer` and `other`.
    pub(super) fn compare_pointers(
        &self,
        comparison: &Instruction,
        pointer: Pointer,
        other: Known,
    ) -> Option<bool> {
        let predicate = comparison.int_predicate().filter(|it| it.is_equality())?;
        let is_inside = |pointer: Pointer| {
            let size = self.get_object(pointer.object).extent.size;
            Some(u64::try_from(pointer.offset?).ok()? < size.unwrap_or(1))
        };
        let object = self.get_object(pointer.object);
        let ordering = match other {
            Known::Pointer(other) if other.object == pointer.object => {
                pointer.offset?.cmp(&other.offset?)
            }
            Known::Bits(0) => {
                let has_address = match object.origin {
                    Origin::Global(global) => global.linkage() != Linkage::ExternWeak,
                    _ => object.is_on_stack(),
                };
                let is_nonnull = has_address
                    && is_inside(pointer)?
                    && comparison.operands[0].ty.address_space() == Some(0)
                    && !is_null_valid(self.view, self.function);
                is_nonnull.then_some(std::cmp::Ordering::Greater)?
            }
            _ => return None,
        };
        Some(predicate.evaluate(ordering))
    }
}
