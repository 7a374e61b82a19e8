//! Arguments that point to special memory: `swifterror`, `inalloca` and `preallocated`.

use llvet_intrinsics::FunctionType;
use llvet_ir::AttributeKind::{InAlloca, Preallocated, SwiftError};
use llvet_ir::{Body, Definition, Flag, Instruction, Opcode, Operand, Span, find_attribute};

use super::CallContext;
use crate::call_scope::{Caller, Context};
use crate::limits::MAX_POINTER_CASTS;
use crate::rules::attributes::AttributeSet;
use crate::rules::pointer_casts::without_casts;
use crate::{CallScope, Checker, Rule, Safety, Scope, Severity};

pub static ARGUMENT_SLOT: Rule = Rule {
    name: "argument-slot",
    severity: Severity::Error,
    summary: "A `swifterror`, `inalloca` or `preallocated` argument is not set up or used as one.",
    explanation: "A `swifterror` argument is a `swifterror` parameter or `alloca`, which can only be \
        loaded from, stored to and passed on. The `alloca` of an `inalloca` argument is marked too. \
        A call with a `preallocated` argument has that bundle, or is `musttail`.",
    wrong: "declare void @g(ptr swifterror)\n\ndefine void @f() {\n  %e = alloca ptr\n  \
        call void @g(ptr swifterror %e)\n  ret void\n}\n",
    right: "declare void @g(ptr swifterror)\n\ndefine void @f() {\n  %e = alloca swifterror ptr\n  \
        call void @g(ptr swifterror %e)\n  ret void\n}\n",
};

const SLOTS: AttributeSet = AttributeSet::of(&[SwiftError, InAlloca, Preallocated]);

pub fn check_call(checker: &Checker, context: &CallContext, signature: FunctionType) {
    let call = context.call;
    let declared = context.direct_callee().map_or(&[][..], |callee| callee.attributes.all());
    if !call.details.attributes.all().iter().chain(declared).any(|it| SLOTS.has(it.kind)) {
        return;
    }
    let fixed = call.arguments.iter().take(signature.parameters.len());
    for (index, argument) in
        fixed.enumerate().filter(|(at, _)| context.argument_type(*at).is_pointer())
    {
        let has = |kind| context.attribute(index, kind).is_some();
        if has(SwiftError) {
            check_error_argument(checker, context.at.scope(), argument);
        }
        if has(InAlloca) && index + 1 == call.arguments.len() {
            check_alloca(checker, context.at.scope().body, argument, Flag::Inalloca);
        }
        if has(Preallocated) {
            let mut tags = call.details.bundles.iter().map(|bundle| bundle.tag.bytes());
            if tags.any(|tag| *tag == *b"preallocated")
                == call.instruction.flag(Flag::MustTail).is_some()
            {
                let message = "a 'preallocated' argument needs either a \"preallocated\" bundle or 'musttail', but not both";
                checker.report(&ARGUMENT_SLOT, argument.span, message);
                return;
            }
        }
    }
}

/// The instruction that defines the base object of `pointer`; `None` if a step cannot be analyzed.
fn base<'a>(body: &'a Body, mut pointer: &'a Operand) -> Option<Option<&'a Instruction>> {
    for _ in 0..MAX_POINTER_CASTS {
        match body.definition_of(without_casts(body, pointer)?) {
            Some(step)
                if step.opcode == Opcode::GetElementPtr && step.flag(Flag::Inbounds).is_some() =>
            {
                pointer = &step.operands[0];
            }
            source => return Some(source),
        }
    }
    None
}

/// Returns whether the argument may come from an `alloca`.
fn check_alloca(checker: &Checker, body: &Body, argument: &Operand, flag: Flag) -> bool {
    let Some(source) = base(body, argument) else { return true };
    let Some(alloca) = source.filter(|source| source.opcode == Opcode::Alloca) else {
        return false;
    };
    if alloca.flag(flag).is_none() {
        let message = format_args!("this argument is '{flag}', so its 'alloca' must be too");
        let report = checker.report(&ARGUMENT_SLOT, argument.span, message);
        report.related(alloca.opcode_span(), "allocated here");
        // A `swifterror` slot has restrictions that its other uses may violate.
        if flag == Flag::Inalloca {
            let (title, insertion_point) =
                ("Mark the 'alloca' as 'inalloca'", alloca.opcode_span().after());
            report.fix_by_replacing(Safety::Unsafe, title, insertion_point, " inalloca");
        }
    }
    true
}

fn check_error_argument(checker: &Checker, scope: &Scope, argument: &Operand) {
    if !check_alloca(checker, scope.body, argument, Flag::Swifterror)
        && find_swifterror_span(scope, argument).is_none()
        && !scope.function.is_broken
    {
        let message = "a 'swifterror' argument must be a 'swifterror' parameter or 'alloca'";
        checker.report(&ARGUMENT_SLOT, argument.span, message);
    }
}

/// Where the value is declared `swifterror`, if it is.
fn find_swifterror_span(scope: &Scope, operand: &Operand) -> Option<Span> {
    let local = &scope.body[operand.local()?];
    match local.definition {
        _ if !local.ty.is_pointer() => None,
        Definition::Parameter(index) => {
            let attributes = scope.function.attributes.parameter(index as usize);
            find_attribute(attributes, SwiftError).map(|attribute| attribute.span)
        }
        Definition::Instruction(id) => scope.body[id].flag(Flag::Swifterror),
        _ => None,
    }
}

pub fn check_error_slots(checker: &Checker, scope: &Scope, has_swift_error_alloca: bool) {
    if !has_swift_error_alloca
        && find_attribute(scope.function.attributes.all(), SwiftError).is_none()
    {
        return;
    }
    for user in &scope.body.instructions {
        for (index, operand) in user.operands.iter().enumerate() {
            let Some(keyword) = find_swifterror_span(scope, operand) else { continue };
            let message = match (user.opcode, user.as_call()) {
                (Opcode::Load, _) => continue,
                (Opcode::Store, _) if index == 1 => continue,
                (Opcode::Call | Opcode::Invoke, Some(call)) => {
                    let caller = Caller::new(scope);
                    let at =
                        CallScope::new(checker.view, &caller, call, Context::of(scope.body, call));
                    let context = CallContext::new(checker, &at);
                    if !(1..=call.arguments.len()).contains(&index)
                        || context.is_callee_erroneous
                        || context.attribute(index - 1, SwiftError).is_some()
                    {
                        continue;
                    }
                    "a 'swifterror' slot can only be passed as a 'swifterror' argument"
                }
                _ => "a 'swifterror' slot can only be loaded from, stored to or passed to a call",
            };
            checker.report(&ARGUMENT_SLOT, operand.span, message).related(keyword, "marked here");
        }
    }
}
