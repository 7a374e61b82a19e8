//! Changes the result type of a call, and keeps its users valid.

use itertools::Itertools;
use llvet_edit::Editor;
use llvet_intrinsics::{FunctionType, Intrinsic};
use llvet_ir::{AttachmentKind, Body, Call, Flag, Instruction, Type};

use super::fields::{self, Lines};
use super::{Choice, Target};
use crate::rules::intrinsics::undeclared::ensure_declared;

/// What `llvm.coro.end` used to return is the opposite of this one's result.
const IS_IN_RAMP: &str = "llvm.coro.is_in_ramp";

/// Attachments that describe the value, and are valid only for some types.
const TYPED_ATTACHMENTS: [AttachmentKind; 2] = [AttachmentKind::Fpmath, AttachmentKind::Range];

pub fn rewrite(
    editor: &mut Editor,
    body: &Body,
    call: Call,
    target: &Target,
    choice: Choice,
) -> Option<()> {
    let (instruction, expected) = (call.instruction, FunctionType::of(&target.ty)?);
    let (explicit_type, old, new) =
        (instruction.explicit_type()?, &instruction.ty, expected.result);
    if explicit_type.is_function() || expected.variadic {
        editor.replace(explicit_type.span, &target.ty)?;
    } else if old != new {
        editor.replace(explicit_type.span, new)?;
    }
    if old == new {
        return Some(());
    }
    // A `musttail` call must be returned as it is.
    if instruction.flag(Flag::MustTail).is_some() {
        return None;
    }
    delete_decorations(editor, call, new)?;
    let Some(local) = instruction.result else {
        // Without a name, the new result would take a number.
        let unused = editor.fresh_local(body, "unused");
        return editor.replace(instruction.span.before(), format_args!("%{unused} = "));
    };
    // LLVM's upgrades convert a result back to its old type whatever its users are.
    let is_upgrade = choice == Choice::Reinterpret && new != Type::VOID;
    let needs_old = is_upgrade || body.references_to(local).iter().any(|used| used.ty != new);
    if old == Type::VOID || !needs_old {
        return if new == Type::VOID { editor.remove_result(body, instruction) } else { Some(()) };
    }
    if let Some(extractions) =
        fields::extractions(editor, body, instruction, new).filter(|_| !is_upgrade)
    {
        return extractions.into_iter().try_for_each(|(user, index, field)| {
            editor.retype_operand(&user.operands[0], new)?;
            editor.replace(user.details().indices[0].span, index)?;
            if field == user.ty { Some(()) } else { convert(editor, body, user, &field, choice) }
        });
    }
    if is_upgrade && body.references_to(local).is_empty() {
        return rebuild(editor, body, instruction, target, choice);
    }
    convert(editor, body, instruction, new, choice).or_else(|| {
        choice
            .cast(new, old)
            .is_none()
            .then(|| rebuild(editor, body, instruction, target, choice))?
    })
}

/// For an instruction that now yields `new`. It changes nothing if there is no such cast.
fn convert(
    editor: &mut Editor,
    body: &Body,
    instruction: &Instruction,
    new: &Type,
    choice: Choice,
) -> Option<()> {
    if new.scalar() == Type::I1
        && choice == Choice::Preferred
        && editor.pass_boolean(body, instruction, new).is_some()
    {
        return Some(());
    }
    editor.convert_result(
        body,
        instruction,
        new,
        &instruction.ty,
        choice.cast(new, &instruction.ty)?,
    )
}

fn delete_decorations(editor: &mut Editor, call: Call, new: &Type) -> Option<()> {
    let is_fast_math = |flag: Flag| !matches!(flag, Flag::Tail | Flag::NoTail);
    let flags = call
        .instruction
        .flags
        .iter()
        .filter(|flag| is_fast_math(flag.value) && !new.scalar().is_float());
    let attributes = call.details.attributes.result().iter().map(|attribute| attribute.span);
    flags.map(|flag| flag.span).chain(attributes).try_for_each(|span| editor.delete_word(span))?;
    for attachment in &call.instruction.attachments {
        if TYPED_ATTACHMENTS.contains(&attachment.kind) {
            editor.delete_element(attachment.name_span.to(attachment.node.span))?;
        }
    }
    Some(())
}

/// Whether other instructions give exactly the result that the intrinsic has lost.
pub fn is_replaced_exactly(target: &Target, old: &Type) -> bool {
    let is_void =
        FunctionType::of(&target.ty).is_some_and(|function| function.result == Type::VOID);
    let name = target.intrinsic.map(Intrinsic::name);
    is_void && old == Type::I1 && matches!(name, Some("llvm.coro.end" | "llvm.coro.end.async"))
}

/// Where no single cast suffices: extracts the new result's fields and builds the old result under
/// its name.
fn rebuild(
    editor: &mut Editor,
    body: &Body,
    instruction: &Instruction,
    target: &Target,
    choice: Choice,
) -> Option<()> {
    let (old, new, local) =
        (&instruction.ty, FunctionType::of(&target.ty)?.result, instruction.result?);
    let is_out_of_turn = instruction.opcode.is_terminator() && body[local].name.number().is_some();
    if old == Type::TOKEN || is_out_of_turn {
        return None;
    }
    let raw = editor.fresh_local(body, "raw");
    let binding = if new == Type::VOID { String::new() } else { format!("%{raw} = ") };
    editor.replace(editor.binding(instruction)?, binding)?;

    let mut lines = Lines { editor, body, lines: Vec::new() };
    if is_replaced_exactly(target, old) {
        let is_in_ramp = lines.push("ramp", format!("call i1 @{IS_IN_RAMP}()"));
        lines.push("resumed", format!("xor i1 {is_in_ramp}, true"));
    } else {
        lines.convert(format!("%{raw}"), new, old, choice);
    }
    let mut lines = lines.lines;
    // The last instruction takes over the result's name.
    let last =
        lines.pop().map_or_else(|| format!("freeze {old} poison"), |(_, operation)| operation);
    lines.push((body[local].name.clone(), last));
    if is_replaced_exactly(target, old) {
        let caller = editor.module.entity_at(instruction.span)?.span;
        ensure_declared(editor, &IS_IN_RAMP.into(), &Type::function(Type::I1, [], false), caller)?;
    }
    let text = lines.iter().map(|(name, operation)| format!("%{name} = {operation}")).join("\n");
    editor.insert_after_definition(body, local, text)
}
