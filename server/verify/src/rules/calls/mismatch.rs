//! A call whose type is not that of its callee. LLVM accepts it. A lint compares the conventions.

use llvet_intrinsics::FunctionType;
use llvet_ir::{Flag, Function, Global, Type};

use super::CallContext;
use crate::limits::MAX_COMPARED_PARAMETERS;
use crate::rules::intrinsics::rewrite::{self, Scale, Target};
use crate::rules::intrinsics::signature_use::SignatureUse;
use crate::rules::syntax::CalleePointer;
use crate::{Checker, Rule, Safety, Severity};

pub static CALL_MISMATCH: Rule = Rule {
    name: "call-mismatch",
    severity: Severity::Warning,
    summary: "A call has another type or calling convention than the function that it names.",
    explanation: "LLVM accepts such a call, but converts nothing: the callee may get garbage, and \
        the optimizer may delete the call. A call of a variadic function spells out the function \
        type, and every call repeats the callee's convention.",
    wrong: "declare i32 @printf(ptr, ...)\n\ndefine void @f(ptr %s) {\n  \
        call i32 @printf(ptr %s, i32 1)\n  ret void\n}\n",
    right: "declare i32 @printf(ptr, ...)\n\ndefine void @f(ptr %s) {\n  \
        call i32 (ptr, ...) @printf(ptr %s, i32 1)\n  ret void\n}\n",
};

fn named_callee<'a>(context: &CallContext<'a>) -> Option<(&'a Global, &'a Function)> {
    let is_plain = !context.is_intrinsic && !context.is_callee_erroneous;
    context.callee.filter(|_| is_plain && context.call.callee.global().is_some())
}

pub fn check_signature(checker: &Checker, context: &CallContext, called: FunctionType) {
    let Some((global, _)) = named_callee(context) else { return };
    let (call, declared) = (context.call, &global.value_type.value);
    if declared == call.details.signature
        || FunctionType::of(declared).is_none_or(|declared| {
            declared.parameters.len() > MAX_COMPARED_PARAMETERS
                || is_idiom(context, global, declared, called)
        })
        || call.arguments.iter().any(|argument| context.at.has_type_mismatch(argument))
    {
        return;
    }
    if FunctionType::of(declared).is_some_and(|declared| {
        !declared.result.is_pointer() || declared.variadic && !called.variadic
    }) && let Some(pointer) = CalleePointer::find(checker, call.instruction)
    {
        let message = format_args!(
            "'@{}' has type '{declared}'; {}",
            global.name,
            CalleePointer::EXPLANATION
        );
        return pointer.add_fix(&checker.report(&CALL_MISMATCH, context.type_span(), message));
    }
    let signature_use = SignatureUse::of_call(context.at);
    let mismatches = SignatureUse::list_mismatches(&signature_use.ty, declared);
    // A missing `...` explains the extra arguments.
    let is_variadic =
        |mismatch: &&_| matches!(mismatch, llvet_intrinsics::SignatureMismatch::Variadic { .. });
    let Some(&mismatch) = mismatches.iter().find(is_variadic).or(mismatches.first()) else {
        return;
    };
    let message =
        format_args!("{} in declared signature '{declared}'", signature_use.describe(mismatch));
    let report = checker.report(&CALL_MISMATCH, signature_use.span(mismatch, declared), message);
    report.related(global.name_span, "declared here");
    let target = |ty: &Type| Target { ty: ty.clone(), intrinsic: None, name: None };
    // A `musttail` call must keep the type of its caller.
    if call.instruction.flag(Flag::MustTail).is_none() {
        let options = rewrite::list_options(&[&signature_use], &target(declared), true);
        rewrite::add_fixes(&report, &options, &target(declared), Scale::Call(context.at));
    }
    if global.is_declaration() {
        let title = format_args!("Declare '@{}' as '{}'", global.name, signature_use.ty);
        report.fix(Safety::Optional, title, |editor| {
            rewrite::redeclare(editor, global, &target(&signature_use.ty))
        });
    }
}

/// Whether the mismatch is one that compilers emit intentionally.
fn is_idiom(
    context: &CallContext,
    global: &Global,
    declared: FunctionType,
    called: FunctionType,
) -> bool {
    let is_thunk = context.call.details.ellipsis.is_some();
    let has_no_prototype = declared.variadic && declared.parameters.is_empty();
    // C calls a function without a prototype as a variadic one, even if it is defined later.
    let is_called_without_prototype = called.variadic
        && !declared.variadic
        && called.parameters.len() == context.call.arguments.len();
    is_thunk
        || global.name.bytes().starts_with(b"objc_msgSend")
        || (declared.result == called.result && (has_no_prototype || is_called_without_prototype))
}
