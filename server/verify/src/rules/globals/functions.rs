//! The parameters and result of an ordinary function.

use llvet_ir::{
    AttributeKind, Definition, Feature, Function, Global, Span, Type, TypeKind, find_attribute,
};

use crate::{Checker, Rule, Severity};

pub static INTRINSIC_ONLY_TYPE: Rule = Rule {
    name: "intrinsic-only-type",
    severity: Severity::Error,
    summary: "An ordinary function or call has a type that only intrinsics can pass.",
    explanation: "`token`, `metadata`, `x86_amx` and target types that act as tokens have no form \
        that a calling convention could pass or return.",
    wrong: "declare void @f(token)\n",
    right: "declare void @f(ptr)\n",
};

pub static NAKED_FUNCTION: Rule = Rule {
    name: "naked-function",
    severity: Severity::Error,
    summary: "A `naked` function uses one of its parameters.",
    explanation: "Such a function has no prologue, so its parameters are only where the calling \
        convention left them. Read them in inline assembly.",
    wrong: "define i32 @f(i32 %x) naked {\n  ret i32 %x\n}\n",
    right: "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n",
};

pub fn check_types(checker: &Checker, global: &Global, function: &Function) {
    if global.name.is_reserved() {
        return;
    }
    if let TypeKind::Function { result, .. } = global.value_type.kind() {
        check_ordinary_type(checker, result, global.value_type.span);
    }
    for parameter in &function.parameters {
        check_ordinary_type(checker, &parameter.ty.value, parameter.ty.span);
    }
}

#[inline]
pub fn check_ordinary_type(checker: &Checker, ty: &Type, span: Span) {
    if matches!(ty.kind(), TypeKind::Metadata | TypeKind::X86Amx)
        || ty.is_token_like(checker.version())
    {
        let message = format_args!("only an intrinsic can take or return '{ty}'");
        checker.report(&INTRINSIC_ONLY_TYPE, span, message);
    }
}

/// It lowers the body of a naked function itself, so that no body depends on an attribute group.
pub fn check_naked(checker: &Checker, function: &Function) {
    if function.parameters.is_empty() || !checker.version().has(Feature::UnusedNakedParameters) {
        return;
    }
    let attributes = checker.view.with_groups(function.attributes.function());
    let Some(naked) = find_attribute(attributes, AttributeKind::Naked) else { return };
    let body = checker.view.lower_body(function).body;
    let mut uses = body.instructions.iter().flat_map(|user| &user.operands).filter(|operand| {
        operand
            .local()
            .is_some_and(|local| matches!(body[local].definition, Definition::Parameter(_)))
    });
    if let Some(first) = uses.next() {
        let report = checker.report(
            &NAKED_FUNCTION,
            first.span,
            "a 'naked' function cannot use its parameters",
        );
        report.related(naked.span, "'naked' is here");
        for other in uses {
            report.related(other.span, "another use");
        }
    }
}
