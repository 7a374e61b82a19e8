//! The arguments of a call, against the function type that the call itself gives.

use llvet_intrinsics::FunctionType;
use llvet_ir::{Operand, Span, Type, TypeKind};

use super::CallContext;
use crate::rules::attributes::max_argument_alignment;
use crate::rules::globals::check_ordinary_type;
use crate::rules::intrinsics::rewrite::{self, Choice, Scale, Target};
use crate::rules::stop::{Checked, Reported};
use crate::rules::syntax::INVALID_TYPE;
use crate::{Checker, Rule, Safety, Severity, counted};

pub static CALL_ARGUMENTS: Rule = Rule {
    name: "call-arguments",
    severity: Severity::Error,
    summary: "The arguments of a call do not fit the function type that it spells out.",
    explanation: "A call that starts with a whole function type, as that of a variadic function \
        does, passes one argument of each listed type. More may follow only after `...`.",
    wrong: "declare void @log(i32, ...)\n\ndefine void @f() {\n  \
        call void (i32, ...) @log(i64 1)\n  ret void\n}\n",
    right: "declare void @log(i32, ...)\n\ndefine void @f() {\n  \
        call void (i32, ...) @log(i32 1)\n  ret void\n}\n",
};

pub fn check(checker: &Checker, context: &CallContext) -> Checked {
    let call = context.call;
    if let Some(result) = call.instruction.explicit_type()
        && matches!(result.kind(), TypeKind::Label | TypeKind::Metadata)
    {
        let message = format_args!("'{}' cannot be the result of a call", result.value);
        return checker.report(&INVALID_TYPE, result.span, message).stop();
    }
    let is_spelt_out =
        call.instruction.explicit_type().is_some_and(|explicit| explicit.is_function());
    let Some(signature) = context.signature.filter(|_| is_spelt_out) else { return Ok(()) };
    let Some((span, mismatch)) = find_first_mismatch(context, signature) else { return Ok(()) };
    let ty = &call.details.signature;
    let declared = context.callee.map(|(global, _)| &global.value_type.value).filter(|it| it != ty);
    // The intrinsic rules report the type, and the name rules report an operand type mismatch.
    if (context.is_intrinsic && declared.is_some())
        || call.arguments.iter().any(|it| it.type_span == span && context.at.has_type_mismatch(it))
    {
        return Err(Reported);
    }
    let report = checker.report(&CALL_ARGUMENTS, span, format_args!("{mismatch} in '{ty}'"));
    report.related(context.type_span(), "the call's function type");
    if let Some(declared) = declared
        && let Some(theirs) = FunctionType::of(declared)
        && theirs.result == signature.result
        && find_first_mismatch(context, theirs).is_none()
    {
        let title = format_args!("Change the function type to '{declared}', as declared");
        report.fix_by_replacing(Safety::Unsafe, title, context.type_span(), declared);
    }
    let target = Target { ty: ty.clone(), intrinsic: None, name: None };
    let title = format_args!("Convert, add or drop arguments to fit '{ty}'");
    report.fix(Safety::Unsafe, title, |editor| {
        (!context.is_intrinsic && call.details.ellipsis.is_none()).then_some(())?;
        rewrite::apply(editor, &target, Scale::Call(context.at), Choice::Preferred)
    });
    report.stop()
}

fn find_first_mismatch(context: &CallContext, signature: FunctionType) -> Option<(Span, String)> {
    let (arguments, expected) = (context.call.arguments, signature.parameters.len());
    let differs = |(argument, ty): (&Operand, &Type)| !argument.ty.agrees(ty);
    if let Some(index) = arguments.iter().zip(signature.parameters).position(differs) {
        let (argument, ty) = (&arguments[index], &signature.parameters[index]);
        let mismatch = format!("argument {} is '{}', expected '{ty}'", index + 1, argument.ty);
        return Some((argument.type_span, mismatch));
    }
    let span = match arguments.get(expected) {
        Some(extra) if !signature.variadic => extra.full_span(),
        _ if arguments.len() < expected => context.call.details.arguments_span,
        _ => return None,
    };
    Some((span, format!("{} given, expected {expected}", counted(arguments.len(), "argument"))))
}

/// The types that only an intrinsic can take or return.
pub fn check_types(checker: &Checker, context: &CallContext, signature: FunctionType) {
    if context.is_intrinsic || context.is_callee_erroneous {
        return;
    }
    let arguments = context.call.arguments.iter().take(signature.parameters.len());
    let types = arguments.map(|argument| (&argument.ty, argument.type_span));
    // The declaration of a direct callee has been reported for the same types.
    let is_indirect = context.direct_callee().is_none();
    for (index, (ty, span)) in
        [(signature.result, context.type_span())].into_iter().chain(types).enumerate()
    {
        if ty.is_vector() || ty.is_aggregate() {
            check_alignment(checker, ty, span);
        } else if is_indirect && (index == 0 || *ty.kind() != TypeKind::X86Amx) {
            check_ordinary_type(checker, ty, span);
        }
    }
}

fn check_alignment(checker: &Checker, ty: &Type, span: Span) {
    let limit = max_argument_alignment(checker.version());
    if let Some(layout) = checker.view.layout(ty).filter(|layout| layout.alignment > limit) {
        let message = format_args!(
            "'{ty}' is aligned to {} bytes, but a call can pass or return at most {limit}",
            layout.alignment
        );
        checker.report(&CALL_ARGUMENTS, span, message);
    }
}
