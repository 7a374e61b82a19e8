//! The results of calls.

use llvet_ir::{Attribute, AttributeKind, Call, find_attribute};

use super::Evaluator;
use super::memory::Contents;
use crate::fold::integer;
use crate::{Callee, Extent, Known, Origin};

/// The least alignment that the allocators of C and C++ give.
const HEAP_ALIGNMENT: u64 = 8;

/// A call with more arguments is not tested for `allocsize`.
const MAX_ALLOCATOR_ARGUMENTS: usize = 3;

impl<'a> Evaluator<'a> {
    /// A library function counts only if the module declares it and does not disable builtins.
    pub(super) fn identify_callee(&self, call: Call) -> Callee {
        let callee = Callee::classify(call);
        if callee == Callee::Other || call.reserved_name().is_some() {
            return callee;
        }
        let global = call.callee.global().and_then(|name| self.view.global(name));
        let Some(function) = global.and_then(|it| it.function()).filter(|it| it.body.is_none())
        else {
            return Callee::Other;
        };
        let attributes = [call.details.attributes.function(), function.attributes.function()];
        let has = |kind| {
            attributes.iter().any(|it| find_attribute(self.view.with_groups(it), kind).is_some())
        };
        let is_disabled = has(AttributeKind::NoBuiltin) && !has(AttributeKind::Builtin);
        if is_disabled { Callee::Other } else { callee }
    }

    pub(super) fn evaluate_call(
        &mut self,
        call: Call<'a>,
        callee: Callee,
        arguments: &[Known],
    ) -> Known {
        let result = match callee {
            Callee::Identity if call.instruction.ty == call.arguments[0].ty => Some(arguments[0]),
            Callee::Integer(intrinsic) => {
                let width = self.get_scalar_width(&call.instruction.ty);
                match (width, arguments[0], arguments[1]) {
                    (_, poison @ Known::Poison(_), _) | (_, _, poison @ Known::Poison(_)) => {
                        Some(poison)
                    }
                    (Some(width @ ..=u128::BITS), Known::Bits(left), Known::Bits(right)) => {
                        let folded = integer::fold_intrinsic(intrinsic, width, left, right);
                        Some(self.convert_folded(call.instruction, folded))
                    }
                    _ => None,
                }
            }
            _ if !call.instruction.ty.is_pointer() => None,
            Callee::Allocate { factors, is_zeroed } => {
                let contents = if is_zeroed { Contents::Fill(0) } else { Contents::Uninitialized };
                let size = multiply_arguments(arguments, factors.iter().copied());
                self.allocate(call, size, contents)
            }
            Callee::Reallocate => {
                self.allocate(call, multiply_arguments(arguments, [1]), Contents::Unknown)
            }
            Callee::Other => self.evaluate_custom_allocation(call, arguments),
            _ => None,
        };
        result.unwrap_or(Known::Unknown)
    }

    fn allocate(&mut self, call: Call, size: Option<u64>, contents: Contents<'a>) -> Option<Known> {
        let span = self.body[call.instruction.result?].span;
        let extent = Extent { size, alignment: HEAP_ALIGNMENT, ..Extent::unknown(span) };
        let pointer = self.create_object(Origin::Heap, extent);
        self.initialize(pointer, contents);
        Some(pointer)
    }

    /// An object of the size that `allocsize` gives. The callee is looked up only if the call has
    /// the form of an allocation of constant size, so that few bodies depend on their callees.
    fn evaluate_custom_allocation(&mut self, call: Call, arguments: &[Known]) -> Option<Known> {
        let is_size = |(operand, value): (&llvet_ir::Operand, &Known)| {
            operand.ty.is_integer() && matches!(value, Known::Bits(2..))
        };
        if call.arguments.len() > MAX_ALLOCATOR_ARGUMENTS
            || !call.arguments.iter().zip(arguments).any(is_size)
        {
            return None;
        }
        let function = self.view.global(call.callee.global()?)?.function()?;
        let attributes = self.view.with_groups(function.attributes.function());
        let Attribute { arguments: indices, .. } =
            find_attribute(attributes, AttributeKind::AllocSize)?;
        let indices = indices.iter().filter_map(|it| usize::try_from(it.to_i128()?).ok());
        let size = multiply_arguments(arguments, indices);
        let span = self.body[call.instruction.result?].span;
        Some(self.create_object(Origin::Opaque, Extent { size, ..Extent::unknown(span) }))
    }
}

fn multiply_arguments(
    arguments: &[Known],
    indices: impl IntoIterator<Item = usize>,
) -> Option<u64> {
    indices.into_iter().try_fold(1_u64, |product, index| {
        product.checked_mul(arguments.get(index)?.bits()?.try_into().ok()?)
    })
}
