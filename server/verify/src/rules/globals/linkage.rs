//! Linkage, visibility and DLL storage, against the kind of global and against each other.

use llvet_ir::Linkage::*;
use llvet_ir::{
    AggregateKind, DllStorage, Feature, Global, GlobalKind, Operand, Preemption, Span, TypeKind,
    Value, Visibility,
};

use super::{add_unsafe_removal_fix, report_with_removal};
use crate::rules::constants::fold::{Number, fold};
use crate::rules::stop::{Checked, require};
use crate::{Checker, Rule, Safety, Severity};

pub static LINKAGE: Rule = Rule {
    name: "linkage",
    severity: Severity::Error,
    summary: "A linkage, visibility or DLL storage class is not valid for the global, or conflicts with the others.",
    explanation: "A declaration is `external` or `extern_weak`. A `private` or `internal` global is \
        not seen outside, so it has no visibility or DLL storage. `common` is for zeroed variables \
        and `appending` for arrays. `dllimport` is for what is defined elsewhere.",
    wrong: "declare internal void @f()\n",
    right: "declare void @f()\n",
};

pub fn check(checker: &Checker, global: &Global) -> Checked {
    check_kind(checker, global)?;
    let (qualifiers, version) = (&global.qualifiers, checker.version());
    let local = qualifiers.linkage.filter(|linkage| linkage.is_local()).map(|it| it.span);
    let visibility = qualifiers.visibility.filter(|it| it.value != Visibility::Default);
    conflict(checker, local, visibility.map(|it| it.span))?;
    let Some(storage) = qualifiers.rare().dll_storage else { return Ok(()) };
    let is_import = storage.value == DllStorage::Import;
    let is_strict = is_import || version.has(Feature::StrictDllExport);
    let dso_local =
        qualifiers.preemption.filter(|it| is_import && it.value == Preemption::DsoLocal);
    conflict(checker, local.filter(|_| is_strict), Some(storage.span))?;
    conflict(checker, Some(storage.span), dso_local.map(|it| it.span))?;
    if matches!(global.kind, GlobalKind::IFunc(_)) && !version.has(Feature::IFuncStorage) {
        return Ok(());
    }
    let hiding = visibility.filter(|it| is_strict && (is_import || it.value == Visibility::Hidden));
    conflict(checker, Some(storage.span), hiding.map(|it| it.span))?;
    if is_import && !global.is_defined_elsewhere() {
        let message = "'dllimport' is for a declaration, or an 'available_externally' definition";
        return report_with_removal(checker, &LINKAGE, storage.span, message);
    }
    Ok(())
}

fn conflict(checker: &Checker, kept: Option<Span>, wrong: Option<Span>) -> Checked {
    let (Some(kept), Some(wrong)) = (kept, wrong) else { return Ok(()) };
    let [kept_word, wrong_word] = [kept, wrong].map(|span| checker.view.text(span));
    let message = format_args!("'{wrong_word}' cannot be combined with '{kept_word}'");
    let report = checker.report(&LINKAGE, wrong, message);
    add_unsafe_removal_fix(checker, &report, wrong);
    add_unsafe_removal_fix(checker, &report, kept);
    report.stop()
}

fn check_kind(checker: &Checker, global: &Global) -> Checked {
    let Some(linkage) = global.qualifiers.linkage else { return Ok(()) };
    let reason = match (linkage.value, &global.kind) {
        (External, _) => return Ok(()),
        (ExternWeak, _) if global.is_declaration() => return Ok(()),
        (ExternWeak, _) => "is only for declarations",
        (Common, GlobalKind::Variable { is_constant: true, .. }) => "is not for a 'constant'",
        (Common, GlobalKind::Variable { initializer, .. }) => {
            return initializer
                .as_ref()
                .map_or(Ok(()), |it| check_common(checker, linkage.span, it));
        }
        (Appending, GlobalKind::Variable { .. }) => match global.value_type.kind() {
            TypeKind::Array { .. } | TypeKind::Unknown => return Ok(()),
            _ => "is only for arrays",
        },
        (Common | Appending, _) => "is only for variables",
        _ if global.is_declaration() => {
            "is for definitions; a declaration is 'external' or 'extern_weak'"
        }
        (AvailableExternally, GlobalKind::IFunc(_)) => "is not for an ifunc",
        (AvailableExternally, GlobalKind::Alias(_)) => {
            return require(checker, Feature::AvailableExternallyAliases, &LINKAGE, linkage.span);
        }
        _ => return Ok(()),
    };
    report_with_removal(
        checker,
        &LINKAGE,
        linkage.span,
        format_args!("'{}' {reason}", linkage.value),
    )
}

fn check_common(checker: &Checker, linkage: Span, initializer: &Operand) -> Checked {
    if may_be_zero(checker, initializer) {
        return Ok(());
    }
    let message = "a 'common' variable must be initialized with zero";
    let report = checker.report(&LINKAGE, initializer.span, message);
    report.fix_by_replacing(Safety::Unsafe, "Change 'common' to 'weak'", linkage, "weak");
    report.change_to(initializer.span, "zeroinitializer").stop()
}

/// False only if LLVM provably does not fold `constant` to all zeros.
pub fn may_be_zero(checker: &Checker, constant: &Operand) -> bool {
    match (fold(checker.view, constant), &constant.value) {
        (Some(Number::Integer(integer)), _) => integer == 0,
        (Some(Number::Float(float)), _) => float.to_bits() == 0,
        (_, Value::Null | Value::Zero | Value::None | Value::Unknown) => true,
        (_, Value::Integer(integer)) => *integer == 0 || !constant.ty.is_integer(),
        (_, Value::Float(_)) => {
            constant.evaluate_float(checker.view.version()).is_none_or(|it| it.bits == 0)
        }
        (_, Value::String(string)) => string.bytes().iter().all(|byte| *byte == 0),
        // LLVM parses `[]` as undefined.
        (_, Value::Aggregate(AggregateKind::Array, elements)) if elements.is_empty() => false,
        (
            _,
            Value::Aggregate(..)
            | Value::PackedAggregate(..)
            | Value::Splat(_)
            | Value::Expression(_),
        ) => constant.elements().all(|element| may_be_zero(checker, &element)),
        _ => false,
    }
}
