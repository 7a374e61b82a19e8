//! The requirements of a calling convention on the functions and calls that use it.

use llvet_ir::AttributeKind::{ByRef, ByVal, InAlloca, InReg, Preallocated, StructRet};
use llvet_ir::ConventionLimit::*;
use llvet_ir::{
    AttributeLists, CallingConvention, Function, Global, Span, Spanned, Type, TypeKind,
    find_attribute,
};

use super::CallContext;
use crate::rules::attributes::reject;
use crate::rules::metadata::kernels::is_annotated_kernel;
use crate::rules::stop::Checked;
use crate::{Checker, Report, Rule, Safety, Severity};

pub static CALLING_CONVENTION: Rule = Rule {
    name: "calling-convention",
    severity: Severity::Error,
    summary: "A function or a call does something that its calling convention rules out.",
    explanation: "`fastcc` and `coldcc` take no variable arguments. A GPU kernel returns `void` and \
        cannot be called. An `x86_intrcc` handler takes its frame `byval`.",
    wrong: "declare fastcc void @f(i32, ...)\n",
    right: "declare void @f(i32, ...)\n",
};

fn report_invalid<'a>(
    checker: &'a Checker,
    explicit: Spanned<CallingConvention>,
    span: Span,
    message: impl std::fmt::Display,
) -> Report<'a> {
    let report = checker.report(&CALLING_CONVENTION, span, message);
    if span != explicit.span {
        report.related(explicit.span, "the convention is here");
    }
    let title = "Use the C calling convention";
    report.fix(Safety::Unsafe, title, |editor| editor.delete_word(explicit.span));
    report
}

fn check_keyword(
    checker: &Checker,
    explicit: Spanned<CallingConvention>,
    attributes: &AttributeLists,
) -> Checked {
    let (text, version) = (checker.view.text(explicit.span), checker.version());
    let keyword = text.split(|byte| *byte == b'(').next().unwrap_or_default().trim_ascii();
    if let Some(readers) = CallingConvention::readers(keyword).filter(|it| !it.contains(&version)) {
        let message = version.format_unsupported_message(format_args!("'{text}'"), readers);
        return report_invalid(checker, explicit, explicit.span, message)
            .mark_versions_named()
            .stop();
    }
    // Without a length LLVM skips the next token, which still parses only if it is an attribute.
    if text == "riscv_vls_cc" && attributes.result().is_empty() {
        let message = "'riscv_vls_cc' needs a vector length";
        let report = checker.report(&CALLING_CONVENTION, explicit.span, message);
        let title = "Change to 'riscv_vls_cc(128)'";
        return report.fix_by_replacing(Safety::Safe, title, explicit.span.after(), "(128)").stop();
    }
    Ok(())
}

pub fn is_callable(checker: &Checker, convention: CallingConvention) -> bool {
    !convention.limits(checker.version()).any(|limit| limit == NoCalls)
}

pub fn check_call(checker: &Checker, context: &CallContext) -> Checked {
    let Some(explicit) = context.call.details.convention else { return Ok(()) };
    check_keyword(checker, explicit, &context.call.details.attributes)?;
    if is_callable(checker, explicit.value) || !context.is_verified(checker) {
        return Ok(());
    }
    let message = format_args!("'{}' is for entry points, which cannot be called", explicit.value);
    report_invalid(checker, explicit, explicit.span, message).stop()
}

pub fn check_function(checker: &Checker, global: &Global, function: &Function) -> Checked {
    let Some(explicit) = function.convention else { return Ok(()) };
    check_keyword(checker, explicit, &function.attributes)?;
    let TypeKind::Function { result, .. } = global.value_type.kind() else { return Ok(()) };
    let convention = explicit.value;
    let first = function.parameters.first();
    let first_has = |kind| find_attribute(function.attributes.parameter(0), kind).is_some();
    for limit in convention.limits(checker.version()) {
        let (span, demand) = match (limit, function.ellipsis, first) {
            (VoidResult, ..) if !result.agrees(&Type::VOID) => {
                (global.value_type.span, "must return 'void'")
            }
            (FixedArguments, Some(ellipsis), _) => (ellipsis, "cannot take variable arguments"),
            (FrameFirst, _, Some(first)) if !first_has(ByVal) => {
                (first.span, "takes its first parameter 'byval'")
            }
            (MaskFirst, ..)
                if first.is_none_or(|it| !it.ty.agrees(&Type::I1)) || first_has(InReg) =>
            {
                let span = first.map_or(function.parameters_span, |first| first.span);
                (span, "takes an 'i1' without 'inreg' as its first parameter")
            }
            (NoStructResult | NoStackArguments, ..) => {
                check_attributes(checker, global, function, convention, limit);
                continue;
            }
            _ => continue,
        };
        if is_annotated_kernel(checker.view, global) {
            return Ok(());
        }
        return report_invalid(
            checker,
            explicit,
            span,
            format_args!("a function with '{convention}' {demand}"),
        )
        .stop();
    }
    Ok(())
}

fn check_attributes(
    checker: &Checker,
    global: &Global,
    function: &Function,
    convention: CallingConvention,
    limit: llvet_ir::ConventionLimit,
) {
    for (index, parameter) in function.parameters.iter().enumerate() {
        for attribute in function.attributes.parameter(index) {
            let stack = || Some(checker.view.data_layout().alloca_space);
            let position = match (limit, attribute.kind) {
                (NoStructResult, StructRet)
                | (NoStackArguments, ByVal | InAlloca | Preallocated) => "",
                (NoStackArguments, ByRef) if parameter.ty.address_space() == stack() => {
                    " in the address space of the stack"
                }
                _ => continue,
            };
            if is_annotated_kernel(checker.view, global) {
                return;
            }
            let reason = format_args!("cannot be used{position} with '{convention}'");
            reject(checker, &CALLING_CONVENTION, attribute, reason);
        }
    }
}
