//! Calls of a declared intrinsic, which must have exactly the declared type.

use llvet_intrinsics::{FunctionType, Intrinsic};
use llvet_ir::{Call, Feature, Global, Type};

use super::declarations::CallOfWrongDeclaration;
use super::resolve::with_literal_result;
use super::rewrite::{self, Choice, Scale, Target};
use super::signature_use::{Role, SignatureUse, format_version_note};
use super::{Resolution, immediates, names, resolve, undeclared};
use crate::{CallScope, Checker, Rule, Safety, Severity};

pub static CALL: Rule = Rule {
    name: "intrinsic-call",
    severity: Severity::Error,
    summary: "A call's result or arguments are not those of its intrinsic.",
    explanation: "An ordinary function may be called at another type than it is declared with, but \
        an intrinsic may not. Each instance of an overloaded intrinsic is a function of its own, \
        with its own suffix. A call of a variadic intrinsic spells out the function type.",
    wrong: "declare i32 @llvm.ctpop.i32(i32)\n\ndefine i32 @f(i16 %x) {\n  \
        %n = call i32 @llvm.ctpop.i32(i16 %x)\n  ret i32 %n\n}\n",
    right: "declare i32 @llvm.ctpop.i32(i32)\n\ndefine i32 @f(i32 %x) {\n  \
        %n = call i32 @llvm.ctpop.i32(i32 %x)\n  ret i32 %n\n}\n",
};

pub fn check(checker: &Checker, at: &CallScope, global: &Global) {
    let call = at.call;
    let (declared, called) = (&global.value_type.value, &call.details.signature);
    let intrinsic = match resolve(checker.view, &global.name, declared) {
        Resolution::Valid { intrinsic, .. } => Some(intrinsic),
        Resolution::Wrong(intrinsic) => {
            checker.record(CallOfWrongDeclaration {
                name: global.name.clone(),
                signature_use: SignatureUse::of_call(at),
            });
            return immediates::check(checker, call, intrinsic);
        }
        Resolution::Unknown => None,
        Resolution::Legacy(_) | Resolution::Defaulted | Resolution::Broken => return,
    };
    match intrinsic {
        Some(intrinsic) => immediates::check(checker, call, intrinsic),
        None => immediates::check_as_declared(checker, call, global),
    }
    if !called.agrees(declared) {
        report_mismatch(checker, at, global, intrinsic);
    }
}

/// Remangling a name replaces the calls, which may hide an incorrect result or argument count.
fn is_hidden_by_remangling(
    checker: &Checker,
    call: Call,
    signature_use: &SignatureUse,
    global: &Global,
    intrinsic: Intrinsic,
) -> bool {
    let declared = &global.value_type.value;
    let (Some(expected), Some(actual)) =
        (FunctionType::of(declared), FunctionType::of(&signature_use.ty))
    else {
        return false;
    };
    if names::is_call_rebuilt(checker, call, intrinsic) {
        return actual.parameters.first() == expected.parameters.first()
            && (actual.result == expected.result
                || signature_use.role == Role::Call { is_used: false });
    }
    (actual.parameters, actual.variadic) == (expected.parameters, expected.variadic)
        && checker.version().has(Feature::AnyResultOfMisnamed)
        && !call.instruction.ty.is_struct()
        && names::renaming(checker, intrinsic, &global.name, declared).is_some()
}

fn report_mismatch(
    checker: &Checker,
    at: &CallScope,
    global: &Global,
    intrinsic: Option<Intrinsic>,
) {
    let (call, signature_use, declared) =
        (at.call, &SignatureUse::of_call(at), &global.value_type.value);
    let seen = |ty: &Type| {
        intrinsic.map_or_else(
            || ty.clone(),
            |intrinsic| with_literal_result(checker.view, intrinsic, ty),
        )
    };
    let kind = if intrinsic.is_some() { "canonical" } else { "declared" };
    let sibling = intrinsic.and_then(|intrinsic| {
        intrinsic
            .instantiate(&intrinsic.signature().matches_in(&signature_use.ty, checker.version())?)
    });
    // An explicit function type may itself be the error.
    let has_arguments_for = |ty: &Type| {
        let parameters = FunctionType::of(ty).map_or(&[][..], |function| function.parameters);
        let given = call.arguments.iter().map(|argument| &argument.ty);
        given.take(parameters.len()).eq(parameters)
    };
    let sibling = sibling.filter(|it| it.ty != seen(declared) && has_arguments_for(&it.ty));
    let target = Target { ty: declared.clone(), intrinsic, name: None };
    // LLVM's auto-upgrade of a named struct result fixes the calls that already have the literal
    // struct.
    let expected = if seen(declared) == signature_use.ty { &signature_use.ty } else { declared };
    let is_accepted = intrinsic
        .is_some_and(|it| is_hidden_by_remangling(checker, call, signature_use, global, it));
    let options = rewrite::list_options(&[signature_use], &target, is_accepted);
    for mismatch in SignatureUse::list_mismatches(&signature_use.ty, expected) {
        let note = intrinsic.map(|intrinsic| {
            format_version_note(intrinsic, &signature_use.ty, mismatch, checker.version())
        });
        let message = format_args!(
            "{} in {kind} signature '{declared}'{}",
            signature_use.describe(mismatch),
            note.unwrap_or_default()
        );
        let report = checker.report(&CALL, signature_use.span(mismatch, declared), message);
        report.related(global.name_span, "declared here");
        if is_accepted {
            report.severity(Severity::Warning);
        }
        if let Some(sibling) = &sibling
            && sibling.name().as_ref() == Some(&global.name)
        {
            // The suffix matches the type of the call.
            let title = format_args!("Change the declaration to '{}'", sibling.ty);
            report.fix(Safety::Unsafe, title, |editor| {
                let scale = Scale::Everywhere(&global.name);
                rewrite::apply(editor, &sibling.into(), scale, Choice::Preferred)
            });
        } else if let Some(sibling) = &sibling
            && let Some(name) = sibling.name()
        {
            report.fix(
                if is_accepted { Safety::Unsafe } else { Safety::Safe },
                format_args!("Call @{name}, which has these types"),
                |editor| {
                    undeclared::ensure_declared(editor, &name, &sibling.ty, global.span)?;
                    editor.replace(call.callee.span, format_args!("@{name}"))
                },
            );
        }
        rewrite::add_fixes(&report, &options, &target, Scale::Call(at));
    }
}
