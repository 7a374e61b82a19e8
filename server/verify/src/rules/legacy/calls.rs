//! Calls of legacy forms that are still invalid after LLVM's auto-upgrade.

use llvet_intrinsics::FunctionType;
use llvet_intrinsics::legacy::{Change, Source, Step, Upgrade, sources};
use llvet_ir::{Feature, Name, Span, Type};

use super::expansion::has_typed_user;
use super::{fix, upgrade_of};
use crate::rules::intrinsics::check_immediate;
use crate::rules::intrinsics::rewrite::Scale;
use crate::{CallScope, Checker, Rule, Safety, Severity};

pub static LEGACY_CALL: Rule = Rule {
    name: "legacy-call",
    severity: Severity::Error,
    summary: "A call of an old form of an intrinsic is wrong after LLVM has upgraded it.",
    explanation: "LLVM drops or adds arguments as the old form demands, and then verifies the \
        call against the current intrinsic. The remaining types must fit that one, and a result \
        that it no longer has cannot be used. A form that LLVM expands into other instructions \
        needs the types that those take. A mistake that LLVM may not notice is a warning.",
    wrong: "declare float @llvm.ctlz.f32(float)\n\ndefine float @f(float %x) {\n  \
        %n = call float @llvm.ctlz.f32(float %x)\n  ret float %n\n}\n",
    right: "declare i32 @llvm.ctlz.i32(i32, i1)\n\ndefine i32 @f(i32 %x) {\n  \
        %n = call i32 @llvm.ctlz.i32(i32 %x, i1 false)\n  ret i32 %n\n}\n",
};

/// `declared` is the function type that `upgrade` is for: the call's own, if it has no declaration.
pub fn check(
    checker: &Checker,
    at: &CallScope,
    name: &Name,
    declared: &Type,
    upgrade: &Upgrade,
) -> Option<()> {
    let (call, successor, called) = (at.call, upgrade.successor?, &at.call.details.signature);
    let own = if called == declared {
        Some(upgrade.clone())
    } else {
        upgrade_of(checker.view, name, called)
    };
    let own = own.as_ref();
    let steps = match own.map_or(Change::Call(&[]), |own| own.change) {
        Change::Call(steps) => steps,
        Change::Splice => &[],
        _ => return None,
    };
    // LLVM builds a new marker from the pointer alone, or none at all.
    let is_marker = successor.name().starts_with("llvm.lifetime.");
    if called.is_unknown() || is_marker && own.is_some() {
        return None;
    }
    if is_marker && checker.version().has(Feature::SizedMarkerDeclarations) {
        let message =
            format_args!("@{name} is declared with a size, so its calls must pass one too");
        checker.report(&LEGACY_CALL, call.details.arguments_span, message).fix(
            Safety::Unsafe,
            "Drop the size everywhere",
            |editor| fix::upgrade(editor, name, upgrade, Scale::Everywhere(name)),
        );
        return None;
    }
    // It also rebuilds these from the call, whatever the declaration says.
    let is_rebuilt =
        successor.name().starts_with("llvm.masked.") || upgrade.change == Change::Splice;
    let model = own.filter(|_| is_rebuilt).unwrap_or(upgrade);
    let found = own.map_or(called, |own| &own.ty);
    if !(model.fits && found == model.ty) {
        report_misfit(checker, at, name, found, model, steps);
        return None;
    }
    for step in steps {
        if let &Step::DropZero(position) = step
            && let Some(argument) = call.arguments.get(position)
            && argument.unsigned() != Some(0)
            && !argument.is_unknown()
        {
            let (value, successor) = (checker.view.text(argument.span), successor.name());
            let message = format_args!(
                "argument {} is '{value}', expected zero: '{successor}' no longer has this parameter",
                position + 1
            );
            checker.report(&LEGACY_CALL, argument.span, message);
        }
    }
    let immediates = successor.attributes().immediates();
    if !immediates.is_empty() && upgrade.change != Change::Splice {
        let sources = sources(steps, call.arguments.len());
        for immediate in immediates {
            if let Some(&Source::Old(position)) = sources.get(immediate.parameter) {
                let range =
                    immediate.range.as_ref().map(|range| range.start.into()..range.end.into());
                check_immediate(checker, call, position, &call.arguments[position], range);
            }
        }
    }
    None
}

pub fn get_scale<'a>(at: &'a CallScope, name: &'a Name) -> Scale<'a> {
    match at.callee {
        Some(_) => Scale::Everywhere(name),
        None => Scale::Call(at),
    }
}

fn report_misfit(
    checker: &Checker,
    at: &CallScope,
    name: &Name,
    found: &Type,
    upgrade: &Upgrade,
    steps: &[Step],
) -> Option<()> {
    let (call, instance) = (at.call, upgrade.instance()?);
    let (found, expected, current) =
        (FunctionType::of(found)?, instance.function(), instance.intrinsic.name());
    // These upgrades build new calls from whichever arguments they find.
    let is_lenient = ["llvm.x86.xop.", "llvm.nvvm."]
        .iter()
        .any(|target| name.bytes().starts_with(target.as_bytes()));
    let report = |span: Span, description: std::fmt::Arguments| {
        let message = format_args!(
            "{description} once this old form is upgraded to '{current}', of type '{}'",
            instance.ty
        );
        checker.report(&LEGACY_CALL, span, message)
    };
    if found.parameters.len() != expected.parameters.len() {
        let (given, expected_count) = (found.parameters.len(), expected.parameters.len());
        if !is_lenient {
            report(
                call.details.arguments_span,
                format_args!("there are {given} arguments, expected {expected_count}"),
            );
        }
        return None;
    }
    let pairs = found.parameters.iter().zip(expected.parameters);
    let mut misfits = sources(steps, call.arguments.len()).into_iter().zip(pairs);
    if let Some((Source::Old(position), (found, expected))) =
        misfits.find(|(_, (found, expected))| found != expected)
    {
        let description =
            format_args!("argument {} is '{found}', expected '{expected}'", position + 1);
        report(call.arguments.get(position)?.type_span, description);
        return None;
    }
    let is_named = || {
        call.instruction
            .result
            .is_some_and(|result| at.scope().body[result].name.number().is_none())
    };
    let is_only_renamed = steps.is_empty() && name.bytes().starts_with(b"llvm.experimental.");
    let is_rejected_unused = || {
        is_only_renamed
            || current.starts_with("llvm.masked.")
            || expected.result == Type::VOID && is_named()
    };
    if found.result != expected.result && (at.is_result_used() || is_rejected_unused()) {
        let description =
            format_args!("the result is '{}', expected '{}'", found.result, expected.result);
        let scale = get_scale(at, name);
        let report = report(call.instruction.explicit_type()?.span, description);
        // A call that LLVM rebuilds has the right type, which only some users reveal.
        let is_rebuilt = (is_lenient || !steps.is_empty()) && expected.result != Type::VOID;
        let is_unchecked = match is_rebuilt {
            true => !is_rejected_unused() && !has_typed_user(at),
            false => steps.is_empty() && checker.version().has(Feature::AnyResultOfMisnamed),
        };
        if is_unchecked {
            report.severity(Severity::Warning);
        }
        report.fix(Safety::Unsafe, format_args!("Upgrade to '{}'", instance.ty), |editor| {
            fix::upgrade(editor, name, upgrade, scale)
        });
    }
    None
}
