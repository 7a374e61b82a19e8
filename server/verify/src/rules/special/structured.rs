//! `llvm.structured.*`: allocation and indexing by type, for targets without a memory layout.

use llvet_db::StructBody;
use llvet_ir::{AttributeKind, Operand, Type, TypeKind, find_attribute};

use super::attributes::INTRINSIC_ATTRIBUTE;
use super::{IntrinsicCall, Row, since};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(23, "structured.alloca", |context| {
        let attribute = find_attribute(context.call.details.attributes.result(), AttributeKind::ElementType);
        let rest = "needs 'elementtype(…)' on its result, which gives the allocated type";
        context.require(attribute.is_some(), &INTRINSIC_ATTRIBUTE, context.result().span, rest)
    }),
    since(23, "structured.gep", |context| {
        let source = *context.element_type(0, &[])?;
        (1..context.arguments.len()).try_fold(source, |ty, index| check_index(context, ty, index)).map(drop)
    }),
];

/// Returns the element of `ty` that the argument at `position` selects.
fn check_index<'t>(context: &'t IntrinsicCall, ty: &'t Type, position: usize) -> Option<&'t Type> {
    let index: &Operand = &context.arguments[position];
    context.expect(context.ty(position), index.ty.is_integer(), "an integer index")?;
    let fields = match (ty.kind(), context.view.struct_body(ty)) {
        (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }, _) => {
            return Some(element);
        }
        (TypeKind::Unknown, _) | (_, Some(StructBody::Unknown)) => return None,
        (_, Some(StructBody::Fields { fields, .. })) => fields,
        (_, Some(StructBody::Opaque)) => &[],
        (_, None) => {
            context.needs(
                index,
                false,
                format_args!("no further index, as '{ty}' has no elements"),
            );
            return None;
        }
    };
    let field = index.unsigned().and_then(|index| fields.get(usize::try_from(index).ok()?));
    let expected =
        format_args!("a constant index below {}, the field count of '{ty}'", fields.len());
    context.value(position, field.is_some(), expected)?;
    field
}
