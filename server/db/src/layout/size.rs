//! Sizes, alignments and field offsets. What does not fit in 64 bits is `u64::MAX`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use llvet_ir::{DataLayout, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::is_scalar;
use crate::{StructBody, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The bits of a value, such as 1 for `i1`.
    pub bits: u64,
    /// The bytes from one element of an array to the next.
    pub size: u64,
    /// The alignment that the ABI requires, in bytes.
    pub alignment: u64,
    /// The sizes are to be multiplied by `vscale`.
    pub is_scalable: bool,
}

impl Layout {
    fn of_bits(bits: u64, alignment: u64) -> Self {
        Self { bits, size: align(bits.div_ceil(8), alignment), alignment, is_scalable: false }
    }

    /// A width that the data layout does not describe is aligned to its own size.
    fn natural(bits: u64, described: &BTreeMap<u64, u64>) -> Self {
        let alignment = described.get(&bits).copied();
        Self::of_bits(bits, alignment.unwrap_or(bits.div_ceil(8).next_power_of_two()))
    }
}

impl View<'_> {
    /// `None` if `root` is unsized or contains an unknown type.
    pub fn layout(&self, root: &Type) -> Option<Layout> {
        self.compute_layout(root, self.data_layout(), &self.layouts.layouts)
    }

    pub(super) fn compute_layout(
        &self,
        root: &Type,
        data: &DataLayout,
        cache: &RefCell<FxHashMap<Type, Option<Layout>>>,
    ) -> Option<Layout> {
        let lay_out_scalar = |ty: &Type| self.combine_layouts(ty, data, &|_| None);
        if is_scalar(root) {
            return lay_out_scalar(root);
        } else if !self.is_sized(root) {
            return None;
        }
        self.fold(root, &mut cache.borrow_mut(), [&None; 2], |ty, _, layouts| {
            self.combine_layouts(ty, data, &|component| match is_scalar(component) {
                true => lay_out_scalar(component),
                false => layouts[component],
            })
        })
    }

    /// Where each field of a struct starts, in bytes.
    pub fn field_offsets(&self, ty: &Type) -> Option<Vec<u64>> {
        self.compute_field_offsets(ty, &|field| self.layout(field))
    }

    pub(super) fn compute_field_offsets(
        &self,
        ty: &Type,
        of: &dyn Fn(&Type) -> Option<Layout>,
    ) -> Option<Vec<u64>> {
        of(ty)?;
        let mut offsets = Vec::new();
        self.lay_out_fields(ty, of, |offset| offsets.push(offset))?;
        Some(offsets)
    }

    fn combine_layouts(
        &self,
        ty: &Type,
        data: &DataLayout,
        of: &dyn Fn(&Type) -> Option<Layout>,
    ) -> Option<Layout> {
        Some(match ty.kind() {
            TypeKind::Integer(bits) | TypeKind::Byte(bits) => {
                Layout::of_bits((*bits).into(), data.integer_alignment((*bits).into()))
            }
            TypeKind::Float(kind) => Layout::natural(kind.bits().into(), &data.floats),
            TypeKind::Pointer(space) => {
                let pointer = data.pointer(*space);
                Layout::of_bits(pointer.bits.into(), pointer.alignment)
            }
            TypeKind::X86Mmx => Layout::natural(64, &data.vectors),
            TypeKind::X86Amx => Layout::of_bits(8192, 64),
            TypeKind::Vector { lanes, scalable, element } => {
                let element = of(element)?;
                let bits = element.bits.saturating_mul((*lanes).into());
                let layout =
                    if data.has_element_aligned_vectors && !data.vectors.contains_key(&bits) {
                        Layout::of_bits(bits, element.alignment)
                    } else {
                        Layout::natural(bits, &data.vectors)
                    };
                Layout { is_scalable: *scalable, ..layout }
            }
            TypeKind::Array { length, element } => {
                let element = of(element)?;
                let size = element.size.saturating_mul(*length);
                Layout { bits: size.saturating_mul(8), size, ..element }
            }
            TypeKind::Target { .. } => {
                // A target type is laid out as a scalar, or as a vector or array of scalars.
                let layout = ty.target_properties(self.version())?.layout;
                self.combine_layouts(&layout, data, &|scalar| {
                    self.combine_layouts(scalar, data, &|_| None)
                })?
            }
            _ => self.lay_out_fields(ty, of, |_| {})?,
        })
    }

    fn lay_out_fields(
        &self,
        ty: &Type,
        of: &dyn Fn(&Type) -> Option<Layout>,
        mut visit_offset: impl FnMut(u64),
    ) -> Option<Layout> {
        let StructBody::Fields { fields, packed } = self.struct_body(ty)? else { return None };
        let (mut end, mut alignment, mut is_scalable) = (0, 1, false);
        for field in fields {
            let field = of(field)?;
            if !packed {
                end = align(end, field.alignment);
                alignment = alignment.max(field.alignment);
            }
            visit_offset(end);
            end = end.saturating_add(field.size);
            is_scalable |= field.is_scalable;
        }
        let bits = align(end, alignment).saturating_mul(8);
        if !packed {
            alignment = alignment.max(self.data_layout().aggregate_alignment);
        }
        Some(Layout { bits, size: align(end, alignment), alignment, is_scalable })
    }
}

fn align(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}
