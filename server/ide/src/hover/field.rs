//! The field of a struct that an index of `getelementptr`, `extractvalue` or `insertvalue` selects.

use llvet_ir::{Instruction, Opcode, Span, Type};

use super::abbreviate_type;
use crate::Markup;
use crate::cursor::Cursor;

pub(super) fn describe(markup: &mut Markup, cursor: &Cursor, token: Span) -> Option<()> {
    let (view, body) = (&cursor.view, cursor.body()?);
    let (mut ty, indices) = path(&body[body.instruction_at(token.start)?])?;
    for (span, index) in indices {
        if span == token {
            let index = index?;
            let field = view.struct_body(ty).and_then(|_| view.member(ty, index))?;
            markup.text(format_args!("Field {index} of {}", abbreviate_type(ty)));
            markup.fact("Type", [abbreviate_type(field)]);
            let offset = *view.field_offsets(ty)?.get(index as usize)?;
            markup.fact("Offset", [offset]);
            return Some(());
        }
        // An array has one type at every index, be it a variable or past the end.
        ty = match view.struct_body(ty) {
            Some(_) => view.member(ty, index?)?,
            None => ty.kind().components().next()?,
        };
    }
    None
}

/// An index with its value, if that is constant.
type Index = (Span, Option<u64>);

/// The outermost type, and the indices that lead into it.
fn path(instruction: &Instruction) -> Option<(&Type, Vec<Index>)> {
    if instruction.opcode == Opcode::GetElementPtr {
        let indices = instruction.operands.iter().skip(2);
        let indices = indices.map(|it| (it.span, it.unsigned().and_then(|it| it.try_into().ok())));
        return Some((instruction.explicit_type()?.value, indices.collect()));
    }
    let indices = instruction.details().indices.iter().map(|it| (it.span, Some(it.value)));
    Some((&instruction.operands.first()?.ty, indices.collect()))
}
