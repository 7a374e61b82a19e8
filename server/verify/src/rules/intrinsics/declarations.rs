//! Declarations whose type is not an instance of their intrinsic.
//!
//! The calls determine the severity and suggest the intended type, so the diagnostics are computed
//! for the whole module, from facts that only invalid declarations and their calls record.

use itertools::Itertools;
use llvet_intrinsics::{FunctionType, Instance, Intrinsic};
use llvet_ir::{Feature, Global, Name};
use rustc_hash::FxHashMap;

use super::calls::CALL;
use super::resolve::with_literal_result;
use super::rewrite::{self, Scale, Target};
use super::signature_use::{SignatureUse, format_version_note};
use crate::rules::{debug_info, downgrade};
use crate::{Checker, Facts, NewerFeature, Rule, Severity};

pub static SIGNATURE: Rule = Rule {
    name: "intrinsic-signature",
    severity: Severity::Error,
    summary: "An intrinsic is declared with a type that it does not have.",
    explanation: "The result and each parameter must be those that LLVM defines, and the types of \
        an overloaded intrinsic must agree with each other. The canonical signature is that of the \
        instance that the suffix, the parameters and the calls point to. Before LLVM 23, a \
        declaration that nothing calls is not checked, and gets only a warning.",
    wrong: "declare i16 @llvm.ctpop.i32(i32)\n\ndefine i16 @f(i32 %x) {\n  \
        %n = call i16 @llvm.ctpop.i32(i32 %x)\n  ret i16 %n\n}\n",
    right: "declare i32 @llvm.ctpop.i32(i32)\n\ndefine i32 @f(i32 %x) {\n  \
        %n = call i32 @llvm.ctpop.i32(i32 %x)\n  ret i32 %n\n}\n",
};

struct WrongDeclaration {
    name: Name,
    intrinsic: Intrinsic,
    signature_use: SignatureUse,
}

pub struct CallOfWrongDeclaration {
    pub name: Name,
    pub signature_use: SignatureUse,
}

pub fn record(checker: &Checker, global: &Global, intrinsic: Intrinsic) {
    let Some(function) = global.function() else { return };
    let signature_use = SignatureUse::of_declaration(global, function);
    checker.record(WrongDeclaration { name: global.name.clone(), intrinsic, signature_use });
}

pub fn report(checker: &Checker, facts: &Facts) {
    let mut declarations = facts.of::<WrongDeclaration>().peekable();
    if declarations.peek().is_none() {
        return;
    }
    let mut calls: FxHashMap<&Name, Vec<&SignatureUse>> = FxHashMap::default();
    for call in facts.of::<CallOfWrongDeclaration>() {
        calls.entry(&call.name).or_default().push(&call.signature_use);
    }
    // A duplicate declaration is a separate error.
    for declaration in declarations.unique_by(|declaration| &declaration.name) {
        report_one(checker, declaration, &calls.remove(&declaration.name).unwrap_or_default());
    }
}

fn report_one(checker: &Checker, declaration: &WrongDeclaration, calls: &[&SignatureUse]) {
    let WrongDeclaration { name, intrinsic, signature_use: declared } = declaration;
    let seen = |signature_use: &SignatureUse| {
        with_literal_result(checker.view, *intrinsic, &signature_use.ty)
    };
    let signature_uses = [&[declared], calls].concat();
    let types = signature_uses.iter().map(|signature_use| seen(signature_use)).collect_vec();
    let instance = intrinsic.infer_correction(name.bytes(), &types);
    let target = Target::from(&instance);

    // LLVM strips these calls, with debug info of another version, before it verifies.
    let is_stripped =
        name.bytes().starts_with(b"llvm.dbg.") && !debug_info::is_verified(checker.view);
    let is_rejected = checker.version().has(Feature::CheckedUnusedIntrinsics)
        || !calls.is_empty() && !is_stripped
        || attributes_misfit(checker, &instance, declared)
        || is_wrong_pointer_query(*intrinsic, declared);
    let options = rewrite::list_options(&signature_uses, &target, !is_rejected);
    let declared_type = seen(declared);
    let declared_mismatches = SignatureUse::list_mismatches(&declared_type, &instance.ty);
    for &mismatch in &declared_mismatches {
        let note = format_version_note(*intrinsic, &declared_type, mismatch, checker.version());
        let message = format_args!(
            "{} in canonical signature '{}'{note}",
            declared.describe(mismatch),
            instance.ty
        );
        let report = checker.report(&SIGNATURE, declared.span(mismatch, &instance.ty), message);
        report.may_be_newer(NewerFeature::Signature);
        if !is_rejected {
            report.severity(Severity::Warning);
        }
        for call in calls {
            report.related(call.name, "called here");
        }
        downgrade::intrinsics::add_fix(checker, &report, Scale::Everywhere(name));
        rewrite::add_fixes(&report, &options, &target, Scale::Everywhere(name));
    }
    // A mismatch that a call shares with the declaration is reported only at the declaration.
    for call in calls.iter().filter(|call| call.ty != declared.ty && !is_stripped) {
        for mismatch in SignatureUse::list_mismatches(&seen(call), &instance.ty) {
            if !declared_mismatches.contains(&mismatch) {
                let message = format_args!(
                    "{} in canonical signature '{}'",
                    call.describe(mismatch),
                    instance.ty
                );
                let report = checker.report(&CALL, call.span(mismatch, &instance.ty), message);
                report.related(declared.name, "declared here");
                rewrite::add_fixes(&report, &options, &target, Scale::Everywhere(name));
            }
        }
    }
}

/// Older versions put the intrinsic's attributes on any declaration, and then verify them.
fn attributes_misfit(checker: &Checker, instance: &Instance, declared: &SignatureUse) -> bool {
    checker.version().has(Feature::AttributesOnWrongIntrinsics)
        && FunctionType::of(&declared.ty)
            .is_some_and(|function| !instance.intrinsic.attributes().fit(function))
}

/// LLVM checks the declarations of these two even if nothing calls them.
fn is_wrong_pointer_query(intrinsic: Intrinsic, declared: &SignatureUse) -> bool {
    let query = intrinsic.name().strip_prefix("llvm.experimental.gc.get.pointer.");
    query.zip(FunctionType::of(&declared.ty)).is_some_and(|(query, function)| {
        let [pointer] = function.parameters else { return true };
        let result = function.result;
        !(pointer.is_pointer()
            && if query == "base" { result == pointer } else { result.is_integer() })
    })
}
