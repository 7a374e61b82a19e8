//! Adds, drops and converts the arguments of a call.

use itertools::Itertools;
use llvet_edit::{Editor, Element, find_pointee};
use llvet_intrinsics::{FunctionType, Immediate, Intrinsic};
use llvet_ir::{AttributeKind, Body, Call, Opcode, Operand, Type, Value, find_attribute};

use super::{Choice, Target, delete_attributes, sources};
use crate::CallScope;
use crate::rules::intrinsics::immediates;

/// Placeholders for parameters whose values the verifier restricts: the prefix of the intrinsic's
/// name, the parameter's type, its index from the end if that matters, and the value.
const PLACEHOLDERS: &[(&str, Type, Option<usize>, &str)] = &[
    ("llvm.amdgcn.cooperative.atomic.", Type::METADATA, None, "!{!\"\"}"),
    ("llvm.convert.to.arbitrary.fp", Type::METADATA, Some(1), "!\"round.tonearest\""),
    ("llvm.convert.", Type::METADATA, None, "!\"Float8E5M2\""),
    ("llvm.experimental.constrained.", Type::METADATA, Some(0), "!\"fpexcept.strict\""),
    ("llvm.experimental.constrained.fcmp", Type::METADATA, None, "!\"oeq\""),
    ("llvm.experimental.constrained.", Type::METADATA, None, "!\"round.dynamic\""),
    ("llvm.fptrunc.round", Type::METADATA, None, "!\"round.tonearest\""),
    ("llvm.lifetime.", Type::I64, None, "-1"),
    ("llvm.masked.", Type::I32, None, "1"),
    ("llvm.vp.fcmp", Type::METADATA, None, "!\"oeq\""),
    ("llvm.vp.icmp", Type::METADATA, None, "!\"eq\""),
    ("llvm.", Type::METADATA, None, "!{}"),
    ("llvm.", Type::TOKEN, None, "none"),
];

pub fn rewrite(
    editor: &mut Editor,
    body: &Body,
    call: Call,
    target: &Target,
    choice: Choice,
) -> Option<()> {
    let expected = FunctionType::of(&target.ty)?;
    let actual_types = call.arguments.iter().map(|argument| argument.ty.clone()).collect_vec();
    let mut sources = sources(&actual_types, expected);
    // The types alone do not show that the missing argument is the preceding rounding mode.
    if let [.., before @ Some(_), last @ None] = &mut sources[..]
        && expected.parameters.last() == Some(&Type::METADATA)
        && call.arguments[(*before)?]
            .metadata()
            .and_then(|it| it.metadata_string())
            .is_some_and(|it| it.bytes().starts_with(b"fpexcept."))
    {
        std::mem::swap(before, last);
    }
    let mut elements = Vec::new();
    for (position, (source, ty)) in sources.into_iter().zip(expected.parameters).enumerate() {
        let Some(index) = source else {
            elements.push(Element::New(format!(
                "{ty} {}",
                create_placeholder(editor, body, call, target, position)?
            )));
            continue;
        };
        elements.push(Element::Kept(index));
        let argument = &call.arguments[index];
        if argument.ty == ty {
            continue;
        }
        let is_immediate = immediate(target, position).is_some();
        let value = match (
            retyped_constant(argument, ty)
                .filter(|_| choice != Choice::Reinterpret || !ty.is_float()),
            choice.cast(editor.actual_type(body, argument), ty),
        ) {
            (Some(constant), _) => Some(constant),
            // Only the type annotation is incorrect.
            _ if editor.actual_type(body, argument) == ty => {
                editor.retype_operand(argument, ty)?;
                None
            }
            // LLVM's upgrades fold the cast of a constant, as its parser folds this expression.
            (None, Some(Opcode::BitCast))
                if choice == Choice::Reinterpret && argument.is_constant() =>
            {
                Some(format!(
                    "bitcast ({} {} to {ty})",
                    argument.ty,
                    editor.view.text(argument.span)
                ))
            }
            (None, Some(cast)) if !is_immediate => {
                editor.convert_operand(body, call.instruction, index + 1, ty, cast)?;
                None
            }
            _ => Some(create_placeholder(editor, body, call, target, position)?),
        };
        match value {
            Some(value) => editor.replace(argument.full_span(), format_args!("{ty} {value}"))?,
            None => delete_attributes(
                editor,
                argument.type_span,
                call.details.attributes.parameter(index),
            )?,
        }
    }
    if expected.variadic {
        elements.extend((expected.parameters.len()..actual_types.len()).map(Element::Kept));
    }
    let spans = call.arguments.iter().map(Operand::full_span).collect_vec();
    editor.reshape_list(call.details.arguments_span, &spans, &elements)
}

fn immediate(target: &Target, position: usize) -> Option<&'static Immediate> {
    target
        .intrinsic?
        .attributes()
        .immediates()
        .iter()
        .find(|immediate| immediate.parameter == position)
}

/// The value of `argument` as a constant of type `to`, if that needs no cast.
fn retyped_constant(argument: &Operand, to: &Type) -> Option<String> {
    /// Every floating-point type that takes decimal literals holds the integers up to this.
    const EXACT_IN_ANY_FLOAT: i128 = 256;
    let number = match argument.value {
        Value::Boolean(boolean) => i128::from(boolean),
        Value::Integer(integer) => integer.into(),
        Value::Zero if to.is_vector() => return Some("zeroinitializer".into()),
        _ => return None,
    };
    let bits = to.scalar_bits().filter(|_| !to.is_vector())?;
    if to.is_float() {
        return (bits <= 64 && number.abs() <= EXACT_IN_ANY_FLOAT).then(|| format!("{number}.0"));
    }
    let fits = bits >= 64 || (-(1 << (bits - 1))..1 << bits).contains(&number);
    immediates::placeholder(to, number).filter(|_| fits)
}

/// A placeholder value for a parameter that no argument can be converted to.
fn create_placeholder(
    editor: &mut Editor,
    body: &Body,
    call: Call,
    target: &Target,
    position: usize,
) -> Option<String> {
    let parameters = FunctionType::of(&target.ty)?.parameters;
    let (ty, from_end) = (&parameters[position], parameters.len() - 1 - position);
    let name = target.intrinsic.map_or("llvm.", Intrinsic::name);
    // Up to LLVM 21, the masked accesses took their pointer's alignment as an argument.
    let alignment = find_attribute(call.details.attributes.all(), AttributeKind::Align);
    if let Some(alignment) =
        alignment.filter(|_| name.starts_with("llvm.masked.") && ty == Type::I32)
    {
        return Some(alignment.unsigned()?.to_string());
    }
    let listed = PLACEHOLDERS.iter().find(|(prefix, listed, index_from_end, _)| {
        name.starts_with(prefix)
            && listed == ty
            && index_from_end.is_none_or(|index_from_end| index_from_end == from_end)
    });
    if let Some((.., value)) = listed {
        return Some((*value).into());
    }
    if let Some(immediate) = immediate(target, position) {
        return immediates::placeholder(
            ty,
            immediate.range.as_ref().map_or(0, |range| range.start.into()),
        );
    }
    if ty != Type::X86_AMX {
        return Some("poison".into());
    }
    // A tile cannot be a constant.
    let tile = editor.fresh_local(body, "tile");
    editor.insert_instruction_before(
        call.instruction,
        format!("%{tile} = bitcast <256 x i32> poison to {ty}"),
    )?;
    Some(format!("%{tile}"))
}

/// Passes the value where a call passes its address, and a comparison with zero where `i1` is
/// expected. Returns the fix's title; `None` unless that gives the call the type `signature`.
pub fn pass_values(editor: &mut Editor, at: &CallScope, signature: &Type) -> Option<&'static str> {
    let (call, expected) = (at.call, FunctionType::of(signature)?);
    let is_result_right = call.instruction.explicit_type()?.value == expected.result;
    (is_result_right && !expected.variadic && call.arguments.len() == expected.parameters.len())
        .then_some(())?;
    let (body, mut title) = (at.scope().body, None);
    for ((argument, ty), index) in call.arguments.iter().zip(expected.parameters).zip(1..) {
        if argument.ty == ty {
            continue;
        }
        if find_pointee(&editor.view, body, argument).is_some() {
            editor.load_operand(body, call.instruction, index, ty)?;
            title = Some("Load the value at this address");
        } else {
            argument.local()?;
            editor.test_operand(body, call.instruction, index, ty)?;
            title.get_or_insert("Test whether it is not zero");
        }
        delete_attributes(
            editor,
            argument.type_span,
            call.details.attributes.parameter(index - 1),
        )?;
    }
    title
}
