//! A `musttail` call reuses its caller's frame, so caller and callee must be compatible.

use llvet_intrinsics::FunctionType;
use llvet_ir::AttributeKind::{self, *};
use llvet_ir::{Attribute, Feature, Flag, Opcode, Span, Value, find_attribute};

use super::CallContext;
use crate::rules::debug_calls::skip_debug_calls;
use crate::{Checker, Rule, Safety, Severity};

pub static MUSTTAIL: Rule = Rule {
    name: "musttail",
    severity: Severity::Error,
    summary: "A `musttail` call cannot be a tail call.",
    explanation: "Its result is returned at once. It has the calling convention and the type of its \
        caller, and passes each argument in the same way, such as `byval` or `inreg`. With `tailcc` \
        and `swifttailcc` the parameters may differ. Plain `tail` is only a hint, and asks for \
        none of this.",
    wrong: "declare void @g(i32)\n\ndefine void @f() {\n  musttail call void @g(i32 1)\n  ret void\n}\n",
    right: "declare void @g(i32)\n\ndefine void @f() {\n  tail call void @g(i32 1)\n  ret void\n}\n",
};

/// The attributes that change how an argument is passed, and whether `tailcc` allows each.
#[rustfmt::skip]
const PASSING: [(AttributeKind, bool); 10] = [
    (StructRet, true), (ByVal, true), (AlignStack, true), (SwiftSelf, true), (SwiftAsync, true),
    (InAlloca, false), (InReg, false), (SwiftError, false), (Preallocated, false), (ByRef, false),
];

type MustTailError = (Span, std::string::String);

/// `...` among the arguments forwards those of a variadic caller.
pub fn check_ellipsis(checker: &Checker, context: &CallContext) {
    let (call, caller) = (context.call, context.at.function);
    let forwards = caller.ellipsis.is_some() && call.instruction.flag(Flag::MustTail).is_some();
    match call.details.ellipsis {
        _ if caller.is_broken => {}
        Some(ellipsis) if !forwards => {
            let message = "only a 'musttail' call in a variadic function can pass on '...'";
            let report = checker.report(&MUSTTAIL, ellipsis, message);
            report.fix(Safety::Unsafe, "Remove '...'", |editor| editor.delete_element(ellipsis));
        }
        None if forwards && context.signature.is_none_or(|signature| signature.variadic) => {
            let list = call.details.arguments_span;
            let close = Span { start: list.end - 1, ..list };
            let message =
                "a 'musttail' call in a variadic function must end its arguments with '...'";
            let text = if call.arguments.is_empty() { "..." } else { ", ..." };
            let report = checker.report(&MUSTTAIL, close, message);
            report.fix_by_replacing(Safety::Safe, "Add '...'", close.before(), text);
        }
        _ => {}
    }
}

pub fn check(checker: &Checker, context: &CallContext, called: FunctionType, keyword: Span) {
    let Some(caller) = FunctionType::of(&context.at.global.value_type.value) else { return };
    let call = context.call;
    if call.details.ellipsis.is_some() && !caller.variadic {
        return;
    }
    let error = find_header_error(context, caller, called, keyword)
        .or_else(|| find_return_error(checker, context, keyword))
        .or_else(|| match call.convention().keyword() {
            "tailcc" | "swifttailcc" => find_tail_convention_error(context, called),
            _ => find_parameter_error(context, caller, called),
        });
    let Some((span, demand)) = error else { return };
    let report = checker.report(&MUSTTAIL, span, format_args!("a 'musttail' call {demand}"));
    report.related(context.at.global.name_span, "the caller");
    if (0..call.arguments.len()).all(|index| context.attribute(index, Preallocated).is_none()) {
        report.fix(Safety::Unsafe, "Change to 'tail', which is only a hint", |editor| {
            call.details.ellipsis.map_or(Some(()), |ellipsis| editor.delete_element(ellipsis))?;
            editor.replace(keyword, "tail")
        });
    }
}

fn find_header_error(
    context: &CallContext,
    caller: FunctionType,
    called: FunctionType,
    keyword: Span,
) -> Option<MustTailError> {
    let (call, convention) = (context.call, context.at.function.calling_convention());
    Some(if matches!(call.callee.value, Value::InlineAssembly(_)) {
        (keyword, "cannot be of inline assembly".into())
    } else if caller.variadic != called.variadic {
        (context.type_span(), "is variadic exactly if its caller is".into())
    } else if caller.result != called.result {
        let (theirs, own) = (caller.result, called.result);
        (context.type_span(), format!("must return '{theirs}' as its caller does, not '{own}'"))
    } else if convention != call.convention() {
        let span = call.details.convention.map_or(keyword, |explicit| explicit.span);
        (span, format!("must use '{convention}' as its caller does, not '{}'", call.convention()))
    } else {
        return None;
    })
}

fn find_return_error(
    checker: &Checker,
    context: &CallContext,
    keyword: Span,
) -> Option<MustTailError> {
    let (body, mut result) = (context.at.scope().body, context.call.instruction.result);
    let index = body.instruction_at(context.call.instruction.span.start)?.index();
    let rest = &body.instructions[index + 1..body[context.call.instruction.block].instructions.end];
    let mut rest = skip_debug_calls(checker.view, rest);
    // A missing terminator has been reported.
    let mut next = rest.next()?;
    if next.opcode == Opcode::BitCast && result.is_some() && next.operands[0].local() == result {
        if !checker.version().has(Feature::MustTailBitCasts) {
            return Some((
                next.opcode_span(),
                "must be followed by 'ret', not by 'bitcast'".into(),
            ));
        }
        result = next.result;
        next = rest.next()?;
    }
    match (next.opcode, next.operands.first()) {
        (Opcode::Invalid, _) | (Opcode::Ret, None) => None,
        (Opcode::Ret, Some(value)) => {
            let is_reported =
                result.is_none() || value.local().is_some_and(|local| body[local].ty.is_unknown());
            let is_fine = value.local() == result
                || matches!(value.value, Value::Undef | Value::Poison | Value::Unknown);
            (!is_fine && !is_reported).then(|| (value.span, "must have its result returned".into()))
        }
        (opcode, _) => Some((keyword, format!("must be followed by 'ret', not '{opcode}'"))),
    }
}

fn find_tail_convention_error(
    context: &CallContext,
    called: FunctionType,
) -> Option<MustTailError> {
    let (caller, convention) = (context.at.function, context.call.convention());
    let own = (0..caller.parameters.len()).flat_map(|index| caller.attributes.parameter(index));
    let passed =
        (0..called.parameters.len()).flat_map(|at| context.call.details.attributes.parameter(at));
    if let Some(wrong) = own.chain(passed).find(|it| PASSING.contains(&(it.kind, false))) {
        let demand = format!("with '{convention}' rules out '{}' on it and its caller", wrong.kind);
        return Some((wrong.span, demand));
    }
    called
        .variadic
        .then(|| (context.type_span(), format!("with '{convention}' cannot be variadic")))
}

fn find_parameter_error(
    context: &CallContext,
    caller: FunctionType,
    called: FunctionType,
) -> Option<MustTailError> {
    let (call, count) = (context.call, caller.parameters.len());
    if !context.is_intrinsic {
        if called.parameters.len() != count {
            let found = called.parameters.len();
            let demand =
                format!("must have as many parameters as its caller: {count}, not {found}");
            return Some((call.details.arguments_span, demand));
        }
        let mut pairs = caller.parameters.iter().enumerate();
        if let Some((index, ty)) = pairs.find(|(at, ty)| !context.argument_type(*at).agrees(ty)) {
            let argument = &call.arguments[index];
            let demand =
                format!("must pass '{ty}' here as its caller takes, not '{}'", argument.ty);
            return Some((argument.type_span, demand));
        }
    }
    (0..count).find_map(|index| {
        let theirs = context.at.function.attributes.parameter(index);
        let kind = difference(theirs, call.details.attributes.parameter(index))?;
        let span =
            call.arguments.get(index).map_or(call.details.arguments_span, |it| it.full_span());
        Some((span, format!("must have the same '{kind}' on argument {} as its caller", index + 1)))
    })
}

/// An attribute by which two arguments are passed differently.
fn difference(one: &[Attribute], other: &[Attribute]) -> Option<AttributeKind> {
    let value = |list: &[Attribute], kind| {
        find_attribute(list.iter().rev(), kind)
            .map(|it| it.arguments.first().map(|it| it.value.clone()))
    };
    let is_in_memory = value(one, ByVal).or(value(one, ByRef)).is_some();
    let mut kinds = PASSING.iter().map(|row| row.0).chain(is_in_memory.then_some(Align));
    kinds.find(|&kind| value(one, kind) != value(other, kind))
}
