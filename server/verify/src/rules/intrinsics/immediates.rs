//! Arguments that must be constants, and their valid ranges.

use std::ops::Range;

use llvet_intrinsics::{FunctionType, Intrinsic, Pattern};
use llvet_ir::{
    Attribute, AttributeKind, Call, Feature, Global, Operand, Type, Value, find_attribute,
};

use super::names::is_call_rebuilt;
use crate::rules::constants::fold::{Literal, literal};
use crate::{Checker, Rule, Safety, Severity};

pub static IMMEDIATE: Rule = Rule {
    name: "immediate-argument",
    severity: Severity::Error,
    summary: "An argument that must be a constant is not one, or is out of its range.",
    explanation: "A parameter marked `immarg` becomes a part of the machine instruction, so its \
        argument must be an integer or floating-point constant; `undef`, `poison` and addresses do \
        not count. LLVM marks these parameters itself, whatever the declaration says.",
    wrong: "declare i32 @llvm.abs.i32(i32, i1)\n\ndefine i32 @f(i32 %x, i1 %flag) {\n  \
        %a = call i32 @llvm.abs.i32(i32 %x, i1 %flag)\n  ret i32 %a\n}\n",
    right: "declare i32 @llvm.abs.i32(i32, i1)\n\ndefine i32 @f(i32 %x) {\n  \
        %a = call i32 @llvm.abs.i32(i32 %x, i1 false)\n  ret i32 %a\n}\n",
};

pub fn check(checker: &Checker, call: Call, intrinsic: Intrinsic) {
    if is_call_rebuilt(checker, call, intrinsic) {
        return;
    }
    let (signature, immediates) = (intrinsic.signature(), intrinsic.attributes().immediates());
    let parameters = signature.parameters();
    // After a reported count or type mismatch, the argument indices are unreliable.
    let count = call.arguments.len();
    if count < parameters.len() || count > parameters.len() && !signature.is_variadic() {
        return;
    }
    for immediate in immediates {
        let index = immediate.parameter;
        let is_typed = |argument: &&Operand| !matches!(&parameters[index], Pattern::Fixed(ty) if ty != argument.ty);
        if let Some(argument) = call.arguments[..parameters.len()].get(index).filter(is_typed) {
            let range = immediate.range.as_ref().map(|range| range.start.into()..range.end.into());
            check_argument(checker, call, index, argument, range);
        }
    }
    check_immarg_attributes(checker, call, |index| {
        immediates.iter().any(|immediate| immediate.parameter == index)
    });
}

/// LLVM keeps the attributes on the declaration of an intrinsic that it does not recognize.
pub fn check_as_declared(checker: &Checker, call: Call, global: &Global) {
    let Some(function) = global.function() else { return };
    let is_immediate = |index| {
        find_attribute(function.attributes.parameter(index), AttributeKind::ImmArg).is_some()
    };
    for (index, argument) in
        call.arguments.iter().enumerate().filter(|&(index, _)| is_immediate(index))
    {
        check_argument(
            checker,
            call,
            index,
            argument,
            get_declared_range(checker, function.attributes.parameter(index)),
        );
    }
    check_immarg_attributes(checker, call, is_immediate);
}

/// The text of a constant that an immediate parameter of this type accepts.
pub fn placeholder(ty: &Type, lowest: i128) -> Option<String> {
    match ty {
        _ if ty == Type::I1 => Some((lowest != 0).to_string()),
        _ if ty.is_integer() => Some(lowest.to_string()),
        _ => ty.is_float().then(|| "zeroinitializer".into()),
    }
}

fn check_immarg_attributes(checker: &Checker, call: Call, is_immediate: impl Fn(usize) -> bool) {
    // LLVM ignores `immarg` on the variadic arguments of a call.
    let count =
        FunctionType::of(&call.details.signature).map_or(0, |function| function.parameters.len());
    for index in 0..count {
        let attribute =
            find_attribute(call.details.attributes.parameter(index), AttributeKind::ImmArg);
        if let Some(attribute) = attribute.filter(|_| !is_immediate(index)) {
            let message = format_args!(
                "argument {} is marked 'immarg', but the intrinsic's parameter is not",
                index + 1
            );
            checker.report(&IMMEDIATE, attribute.span, message).fix(
                Safety::Safe,
                "Remove 'immarg'",
                |editor| editor.delete_word(attribute.span),
            );
        }
    }
}

pub fn check_argument(
    checker: &Checker,
    call: Call,
    index: usize,
    argument: &Operand,
    range: Option<Range<i128>>,
) {
    let range = get_declared_range(checker, call.details.attributes.parameter(index)).or(range);
    let (position, text) = (index + 1, checker.view.text(argument.span));
    let report = match (&range, argument.signed()) {
        _ if argument.is_unknown() => return,
        _ if !is_immediate_value(argument) || literal(checker.view, argument) == Literal::No => {
            let message = format_args!(
                "argument {position} is '{text}', expected a constant number: the parameter is 'immarg'"
            );
            checker.report(&IMMEDIATE, argument.span, message)
        }
        (Some(range), Some(value)) if !contains(range, value, &argument.ty) => {
            let message = format_args!(
                "argument {position} is {text}, expected {} to {}",
                range.start,
                range.end - 1
            );
            checker.report(&IMMEDIATE, argument.span, message)
        }
        _ => return,
    };
    if let Some(value) = placeholder(&argument.ty, range.map_or(0, |range| range.start)) {
        report.fix_by_replacing(
            Safety::Unsafe,
            format_args!("Pass {value} instead"),
            argument.span,
            &value,
        );
    }
}

fn is_immediate_value(argument: &Operand) -> bool {
    // The parser folds an expression of plain numbers into a number.
    let mut is_plain = argument.ty.is_integer() || argument.ty.is_float();
    argument.walk(&mut |operand| {
        is_plain &= !matches!(
            operand.value,
            Value::Local(_)
                | Value::Global(_)
                | Value::Undef
                | Value::Poison
                | Value::BlockAddress(_)
        )
    });
    is_plain
}

/// A range may wrap around, as all arithmetic on the type does.
fn contains(range: &Range<i128>, value: i128, ty: &Type) -> bool {
    let unused = i128::BITS.saturating_sub(ty.scalar_bits().unwrap_or(i128::BITS));
    let from_start = |value: i128| value.wrapping_sub(range.start).cast_unsigned() << unused;
    from_start(range.end) == 0 || from_start(value) < from_start(range.end)
}

fn get_declared_range(checker: &Checker, attributes: &[Attribute]) -> Option<Range<i128>> {
    let range = find_attribute(attributes, AttributeKind::Range)
        .filter(|_| checker.version().has(Feature::ImmediateRanges))?;
    let range = range.range()?;
    let [lower, upper] = [range.lower, range.upper].map(|bound| i64::try_from(bound).ok());
    Some(lower?.into()..upper?.into())
}
