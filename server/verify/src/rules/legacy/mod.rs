//! Legacy forms of intrinsics, which LLVM auto-upgrades as it parses them.

mod calls;
mod expand;
mod expansion;
mod fix;

pub(super) use calls::LEGACY_CALL;
pub(super) use expand::expand;
pub(super) use fix::drop_remangled_markers;
use llvet_db::View;
use llvet_intrinsics::FunctionType;
use llvet_intrinsics::legacy::{Change, Upgrade};
use llvet_ir::{Entity, Name, Span, Type, Version};

use super::intrinsics::rewrite::{self, Choice, Scale, Target};
use super::intrinsics::{Resolution, resolve, with_literal_result};
use crate::{CallScope, Checker, Diagnostic, Rule, RuleGroup, Safety, Severity};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[&LEGACY_INTRINSIC, &LEGACY_CALL],
    entity: check_declaration,
    call: check_call,
    ..RuleGroup::EMPTY
};

pub(super) static LEGACY_INTRINSIC: Rule = Rule {
    name: "legacy-intrinsic",
    severity: Severity::Warning,
    summary: "An intrinsic has the name or signature of an older LLVM, and is silently rewritten.",
    explanation: "LLVM upgrades such forms when it reads a file, but not when a front end builds \
        them through its API, so the same module can pass `llvm-as` and fail in memory. The fix \
        writes what LLVM would make of it. If the file targets an older LLVM, choose that \
        version instead.",
    wrong: "declare i32 @llvm.ctlz.i32(i32)\n",
    right: "declare i32 @llvm.ctlz.i32(i32, i1)\n",
};

fn check_declaration(checker: &Checker, entity: &Entity) {
    if let Some(global) = entity.global()
        && global.name.is_reserved()
        && global.function().is_some()
        && global.is_declaration()
    {
        let name = &global.name;
        check_form(checker, name, &global.value_type, global.name_span, Scale::Everywhere(name));
    }
}

fn check_call(checker: &Checker, at: &CallScope) {
    let Some(name) = at.call.reserved_name() else { return };
    let ty = at.callee.map_or(&at.call.details.signature, |global| &global.value_type);
    if at.callee.is_none() {
        check_form(checker, name, ty, at.call.callee.span, Scale::Call(at));
    }
    if let Resolution::Legacy(upgrade) = &resolve(checker.view, name, ty)
        && expansion::check(checker, at, name, upgrade).is_none()
    {
        calls::check(checker, at, name, ty, upgrade);
    }
}

fn check_form(checker: &Checker, name: &Name, ty: &Type, span: Span, scale: Scale) {
    match resolve(checker.view, name, ty) {
        // Every compiler before LLVM 19 emits these, and their conversion to records is lossless.
        Resolution::Legacy(Upgrade { change: Change::DebugRecord, .. }) => {}
        Resolution::Legacy(upgrade) => report_upgrade(checker, name, &upgrade, span, scale),
        Resolution::Valid { intrinsic, .. } => {
            let literal = with_literal_result(checker.view, intrinsic, ty);
            if let (true, Some(new)) = (literal != ty, FunctionType::of(&literal)) {
                let (version, result) = (checker.version(), new.result);
                let message = format_args!(
                    "@{name} has an old form of result, which LLVM {version} silently turns into the plain struct '{result}'"
                );
                let target = Target { ty: literal.clone(), intrinsic: Some(intrinsic), name: None };
                let report = checker.report(&LEGACY_INTRINSIC, span, message);
                report.fix(
                    Safety::Safe,
                    format_args!("Change the result to '{result}'"),
                    |editor| fix::upgrade_struct_result(editor, &target, scale),
                );
                report.fix(
                    Safety::Optional,
                    format_args!("Change the result to '{result}' and retype its users"),
                    |editor| rewrite::apply(editor, &target, scale, Choice::Preferred),
                );
            }
        }
        _ => {}
    }
}

/// The message of `upgrade` without `version`, so that the upgrades of two versions can be compared.
pub(crate) fn describe_upgrade(upgrade: &Diagnostic, version: Version) -> String {
    upgrade.message.replacen(&format!("LLVM {version} "), "", 1)
}

fn report_upgrade(checker: &Checker, name: &Name, upgrade: &Upgrade, span: Span, scale: Scale) {
    let version = checker.version();
    let message = match upgrade.change {
        Change::Deleted => {
            format_args!("@{name} no longer exists, and LLVM {version} silently deletes its calls")
        }
        _ => format_args!(
            "@{name} is an old form, which LLVM {version} silently turns into {upgrade}"
        ),
    };
    let since = match upgrade.since > Version::OLDEST {
        true => format_args!("; it changed in LLVM {}", upgrade.since),
        false => format_args!(""),
    };
    let report = checker.report(&LEGACY_INTRINSIC, span, format_args!("{message}{since}"));
    if !matches!(upgrade.change, Change::Expanded(_)) {
        let title = match upgrade.change {
            Change::Deleted => format_args!("Delete it"),
            _ => format_args!("Upgrade to {upgrade}"),
        };
        for (safety, differs) in [(Safety::Safe, false), (Safety::Unsafe, true)] {
            report.fix(safety, title, |editor| {
                (fix::differs_from_llvm(editor, upgrade, scale) == differs).then_some(())?;
                fix::upgrade(editor, name, upgrade, scale)
            });
        }
    }
}

/// The auto-upgrade for a call of `name`, which depends on the call's own type `ty`.
fn upgrade_of(view: &View, name: &Name, ty: &Type) -> Option<Upgrade> {
    match resolve(view, name, ty) {
        Resolution::Legacy(upgrade) => Some(upgrade),
        _ => None,
    }
}
