//! A comparison whose result is the mask of the next needs no cast between them.

use itertools::Itertools;
use llvet_edit::{Caller, Editor, conversions};
use llvet_intrinsics::FunctionType;
use llvet_ir::{Call, Instruction, Type};

use super::{Target, delete_attributes, sources};

/// Retypes each argument that is the result of a rewritten call and must have that result's new
/// type. The body in `caller` is updated too, so that later steps do not convert these arguments.
pub fn link(
    editor: &mut Editor,
    caller: &mut Caller,
    is_rewritten: impl Fn(&Call) -> bool,
    target: &Target,
) -> Option<()> {
    let expected = FunctionType::of(&target.ty)?;
    let new = expected.result;
    let mut links = Vec::new();
    let body = &caller.body;
    for call in caller.calls().filter(&is_rewritten) {
        let actual_types = call.arguments.iter().map(|argument| argument.ty.clone()).collect_vec();
        for (source, ty) in sources(&actual_types, expected).into_iter().zip(expected.parameters) {
            let Some(index) = source.filter(|_| ty == new && new.scalar() == Type::I1) else {
                continue;
            };
            let argument = &call.arguments[index];
            let producer = body.definition_of(argument).and_then(Instruction::as_call);
            if producer.filter(&is_rewritten).is_some_and(|call| call.instruction.ty == argument.ty)
                && !conversions(new, &argument.ty).is_empty()
            {
                editor.retype_operand(argument, new)?;
                let attributes = call.details.attributes.parameter(index);
                delete_attributes(editor, argument.type_span, attributes)?;
                links.push((body.instruction_at(call.instruction.span.start)?.index(), index + 1));
            }
        }
    }
    let Some(&(first, _)) = links.first() else { return Some(()) };
    let function = editor.module.entity_at(body.instructions[first].span)?.global()?.function()?;
    let mut linked = editor.view.lower_body(function);
    for (position, index) in links {
        linked.body.instructions[position].operands[index].ty = new.clone();
    }
    caller.body = linked.into();
    Some(())
}
