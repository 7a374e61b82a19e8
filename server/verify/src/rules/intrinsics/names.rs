//! Unknown intrinsic names, and suffixes that do not match the overloaded types.

use itertools::Itertools;
use llvet_edit::Editor;
use llvet_intrinsics::{Instance, Intrinsic, Table, find_namespace, legacy, near_names};
use llvet_ir::{Call, Feature, Global, Name, Span, Type, Version};

use super::resolve::with_literal_result;
use super::rewrite::{self, Choice, Scale, Target};
use super::{Resolution, resolve};
use crate::limits::MAX_SUGGESTED_INTRINSICS;
use crate::rules::downgrade;
use crate::{Checker, NewerFeature, Report, Rule, Safety, Severity};

pub static SUFFIX: Rule = Rule {
    name: "intrinsic-suffix",
    severity: Severity::Warning,
    summary: "The suffix of an overloaded intrinsic does not spell its types.",
    explanation: "LLVM uses the types and silently renames the function, so the name misleads \
        its readers. Suffixes from the days of typed pointers, such as `p0i8`, are the usual \
        cause. A suffix that is missing, or right as far as it goes, is only a hint.",
    wrong: "declare i64 @llvm.ctpop.i32(i64)\n",
    right: "declare i64 @llvm.ctpop.i64(i64)\n",
};

pub static UNKNOWN: Rule = Rule {
    name: "unknown-intrinsic",
    severity: Severity::Warning,
    summary: "A function is named like an intrinsic, but this version of LLVM has no such intrinsic.",
    explanation: "LLVM accepts the declaration, and the program fails to compile or link. Names \
        that are neither close to a known one nor in one of LLVM's namespaces may belong to a \
        vendor's fork, and are not reported. A call without a declaration is an error.",
    wrong: "declare i32 @llvm.ctpopp.i32(i32)\n",
    right: "declare i32 @llvm.ctpop.i32(i32)\n",
};

/// The mangled name of an intrinsic with the valid type `ty`, if it differs from `name`.
pub fn renaming(checker: &Checker, intrinsic: Intrinsic, name: &Name, ty: &Type) -> Option<Name> {
    let instance =
        intrinsic.infer(name.bytes(), &[with_literal_result(checker.view, intrinsic, ty)]);
    // Typed pointers are parsed as opaque pointers, so their suffix cannot be derived.
    let may_be_typed = checker.view.has_typed_pointers()
        && instance.overloads.iter().any(|ty| ty.scalar().is_pointer() || ty.is_aggregate());
    instance.name().filter(|mangled| mangled != name && !may_be_typed)
}

/// Whether LLVM, when it remangles the name, builds a new call from the first argument alone.
pub fn is_call_rebuilt(checker: &Checker, call: Call, intrinsic: Intrinsic) -> bool {
    let version = checker.version();
    let is_rebuilt = match intrinsic.name() {
        "llvm.ctpop" => true,
        "llvm.ctlz" | "llvm.cttz" => {
            version.has(Feature::RebuiltZeroCounts) || call.arguments.len() == 1
        }
        _ => false,
    };
    is_rebuilt
        && call.reserved_name().is_some_and(|name| {
            let ty = match checker.view.global(name) {
                Some(global) => &global.value_type.value,
                None if version.has(Feature::UndeclaredIntrinsicInstances) => return false,
                None => &call.details.signature,
            };
            matches!(
                resolve(checker.view, name, ty),
                Resolution::Valid { is_well_named: false, .. }
            )
        })
}

pub fn report_suffix<'a>(
    checker: &'a Checker,
    span: Span,
    intrinsic: Intrinsic,
    name: &Name,
    mangled: &Name,
) -> Report<'a> {
    let suffix = |name: &Name| bstr::BString::from(&name.bytes()[intrinsic.name().len()..]);
    // A missing or partial suffix is not misleading.
    if mangled.bytes().strip_prefix(name.bytes()).is_some_and(|rest| rest.starts_with(b".")) {
        let lack = if suffix(name).is_empty() { "no suffix" } else { "only a part of its suffix" };
        let message = format_args!("the name has {lack}; LLVM renames it to @{mangled}");
        let report = checker.report(&SUFFIX, span, message);
        report.severity(Severity::Hint);
        return report;
    }
    let (found, expected) = (suffix(name), suffix(mangled));
    let report = checker.report(
        &SUFFIX,
        span,
        format_args!(
            "the suffix is '{found}', expected '{expected}'; LLVM renames the function to @{mangled}"
        ),
    );
    // A new intrinsic's name may extend an existing one.
    report.may_be_newer(NewerFeature::Intrinsic);
    report
}

pub fn report_declared_suffix(checker: &Checker, global: &Global, intrinsic: Intrinsic) {
    let Some(mangled) = renaming(checker, intrinsic, &global.name, &global.value_type.value) else {
        return;
    };
    report_suffix(checker, global.name_span, intrinsic, &global.name, &mangled).fix(
        Safety::Safe,
        format_args!("Rename to @{mangled}"),
        |editor| {
            // Such calls were intended for another function, or are accepted only while the name is
            // mismangled.
            if editor.is_called_otherwise(&global.name, &global.value_type.value) {
                return None;
            }
            let target = Target {
                ty: global.value_type.value.clone(),
                intrinsic: Some(intrinsic),
                name: Some(mangled.clone()),
            };
            crate::rules::legacy::drop_remangled_markers(editor, &global.name, intrinsic);
            swap_names(editor, global, &mangled)
                .unwrap_or_else(|| rewrite::redeclare(editor, global, &target))
        },
    );
}

/// The outer `None` unless the function named `mangled` must in turn take the name of `global`.
fn swap_names(editor: &mut Editor, global: &Global, mangled: &Name) -> Option<Option<()>> {
    let other = editor.view.global(mangled).filter(|other| other.is_declaration())?;
    let intrinsic = Intrinsic::lookup(mangled.bytes(), &editor.view)?;
    let overloads = intrinsic.signature().matches(&other.value_type)?;
    (intrinsic.mangled_name(&overloads)? == global.name.bytes()).then(|| {
        [(global, &other.name), (other, &global.name)].into_iter().try_for_each(|(from, to)| {
            editor.replace(from.name_span, format_args!("@{to}"))?;
            editor.redirect_uses(&from.name, to)
        })
    })
}

pub fn check_unknown_declaration(checker: &Checker, global: &Global) {
    let unknown = UnknownName::new(&global.name, &global.value_type.value, checker.view.into());
    if unknown.is_suspect {
        unknown.report(checker, global.name_span, Scale::Everywhere(&global.name));
    }
}

/// The message and suggestions for a name that the target version does not have.
pub struct UnknownName {
    message: String,
    suggestions: Vec<Instance>,
    /// The name is unlikely to be a vendor's intrinsic.
    pub is_suspect: bool,
}

impl UnknownName {
    pub fn new(name: &Name, ty: &Type, table: Table) -> Self {
        let version = table.version();
        let elsewhere = Intrinsic::lookup_in_any_version(name.bytes(), table);
        // A name that another version has is not a typo.
        let near = if elsewhere.is_none() { near_names(name.bytes(), table) } else { Vec::new() };
        let instances = near
            .iter()
            .take(MAX_SUGGESTED_INTRINSICS * 4)
            .map(|near| near.intrinsic.infer(&near.corrected, std::slice::from_ref(ty)));
        let former = elsewhere.into_iter().flat_map(|intrinsic| {
            let namesake = Intrinsic::lookup(intrinsic.name().as_bytes(), table);
            namesake.into_iter().chain(legacy::former_names(intrinsic, version))
        });
        let suggestions = instances
            .chain(
                former
                    .map(|former| former.infer(b"", std::slice::from_ref(ty)))
                    .filter(|former| former.ty == ty),
            )
            .sorted_by_key(|instance| instance.ty != ty)
            .take(MAX_SUGGESTED_INTRINSICS)
            .collect_vec();
        let advice = match (elsewhere, suggestions.first()) {
            (Some(intrinsic), None) => {
                format!("; {}", format_unsupported_message(intrinsic, version))
            }
            (Some(intrinsic), Some(former)) => {
                format!(
                    "; {}; {version} calls it @{}",
                    format_unsupported_message(intrinsic, version),
                    former.name_or_base()
                )
            }
            (None, Some(instance)) => format!("; did you mean @{}?", instance.name_or_base()),
            (None, None) => String::new(),
        };
        Self {
            is_suspect: !advice.is_empty() || find_namespace(name.bytes(), table).is_some(),
            message: format!("LLVM {version} has no intrinsic @{name}{advice}"),
            suggestions,
        }
    }

    pub fn report<'a>(&self, checker: &'a Checker, span: Span, scale: Scale) -> Report<'a> {
        let report = checker.report(&UNKNOWN, span, &self.message);
        report.may_be_newer(NewerFeature::Intrinsic);
        if downgrade::intrinsics::add_fix(checker, &report, scale) {
            return report;
        }
        for instance in &self.suggestions {
            let title = format_args!("Change to @{}", instance.name_or_base());
            report.fix(Safety::Unsafe, title, |editor| {
                rewrite::apply(
                    editor,
                    &Target { name: Some(instance.name_or_base()), ..instance.into() },
                    scale,
                    Choice::Preferred,
                )
            });
        }
        report
    }
}

/// Explains why a name that another version supports is not an intrinsic in `version`.
fn format_unsupported_message(intrinsic: Intrinsic, version: Version) -> String {
    let eras = intrinsic.history();
    if eras.iter().any(|era| (era.first..=era.last).contains(&version)) {
        let overloaded = eras.iter().filter(|era| era.intrinsic.is_overloaded());
        return format!("it takes a suffix only in LLVM {}", overloaded.format(", "));
    }
    match eras.iter().rfind(|era| era.last < version) {
        Some(era) => format!("it was removed after LLVM {}", era.last),
        None => format!("it was added in LLVM {}", eras[0].first),
    }
}
