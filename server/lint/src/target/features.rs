//! Intrinsics that need a feature or a CPU that their function does not have.

use std::fmt::Display;

use itertools::Itertools;
use llvet_intrinsics::Intrinsic;
use llvet_ir::{Call, Global, Name, Span, Version};
use llvet_target::{
    FeatureTable, NameKind, OLDEST_PROBED, Requirement, Subtarget, Target, format_clauses,
};
use llvet_verify::{Checker, Facts, Rule, Safety, Severity};

use super::TargetAttributes;

pub static MISSING_FEATURE: Rule = Rule {
    name: "missing-feature",
    severity: Severity::Warning,
    summary: "A function uses what its `target-cpu` and `target-features` do not enable.",
    explanation: "The verifier accepts the intrinsic or the scalable vector, and `llc` then aborts, \
        often without naming it. The fix enables the feature for this function alone, which must \
        then run only on CPUs that have it. A function that names neither attribute is not \
        checked, because `llc` also takes them from `-mcpu` and `-mattr`.",
    wrong: "target triple = \"x86_64\"\ndeclare i32 @llvm.x86.bmi.bzhi.32(i32, i32)\n\
        define i32 @f(i32 %x) \"target-cpu\"=\"x86-64\" {\n  \
        %r = call i32 @llvm.x86.bmi.bzhi.32(i32 %x, i32 5)\n  ret i32 %r\n}\n",
    right: "target triple = \"x86_64\"\ndeclare i32 @llvm.x86.bmi.bzhi.32(i32, i32)\n\
        define i32 @f(i32 %x) \"target-cpu\"=\"x86-64\" \"target-features\"=\"+bmi2\" {\n  \
        %r = call i32 @llvm.x86.bmi.bzhi.32(i32 %x, i32 5)\n  ret i32 %r\n}\n",
};

/// Features of which one is required.
type Clause = Vec<&'static str>;

/// The features that an attribute enables. On WebAssembly they apply to the whole module.
struct ModuleWideFeatures(Vec<&'static str>);

/// A WebAssembly call whose missing features another function may enable.
struct DeferredCall {
    function: Name,
    span: Span,
    intrinsic: Intrinsic,
    clauses: Vec<Clause>,
}

/// A function that names its CPU or features.
pub(super) struct FeatureChecker<'a> {
    checker: &'a Checker<'a>,
    global: &'a Global,
    target: Target,
    attributes: TargetAttributes<'a>,
    /// For each version that the file may be meant for, the newest first. It is not empty.
    subtargets: Vec<(Version, Subtarget)>,
}

impl<'a> FeatureChecker<'a> {
    /// `None` if the features of the function `global` on `target` are not known.
    pub fn new(checker: &'a Checker<'a>, global: &'a Global, target: Target) -> Option<Self> {
        let function = global.function()?;
        let attributes = TargetAttributes::find(checker.view, function)?;
        let newest = checker.version();
        let oldest = if checker.is_version_implicit() { newest.min(OLDEST_PROBED) } else { newest };
        let versions = Version::all().rev().filter(|version| (oldest..=newest).contains(version));
        let subtargets = versions
            .filter_map(|it| Some((it, attributes.make_subtarget(target, it)?)))
            .collect_vec();
        let is_known =
            !subtargets.is_empty() && !checker.lacks_group(function.attributes.function());
        is_known.then_some(Self { checker, global, target, attributes, subtargets })
    }

    /// Reports `call` if no version compiles it. `None` if there is nothing to report.
    pub fn check_call(&self, call: Call, intrinsic: Intrinsic) -> Option<()> {
        let name = intrinsic.name();
        let overloads = intrinsic.signature().matches(&call.details.signature)?;
        let mut unmet = None;
        for (version, subtarget) in &self.subtargets {
            match Requirement::find(name, &overloads, *version) {
                Some(requirement) if !requirement.is_satisfied_by(subtarget) => {
                    unmet.get_or_insert((requirement, subtarget));
                }
                None if Intrinsic::lookup(name.as_bytes(), *version).is_none() => {}
                _ => return None,
            }
        }
        let ((requirement, subtarget), span) = (unmet?, call.callee.span);
        let clauses = requirement.list_missing_features(subtarget);
        if requirement.rejects_cpu(subtarget) {
            self.report_cpu(span, name, requirement, subtarget.exact_cpu()?);
        } else if self.target == Target::WebAssembly {
            let function = self.global.name.clone();
            self.checker.record(DeferredCall { function, span, intrinsic, clauses });
        } else {
            self.report_features(span, name, &clauses);
        }
        Some(())
    }

    /// Reports `subject` unless one of the features `names` is enabled.
    pub fn require_any(&self, span: Span, subject: impl Display, names: &[&'static str]) {
        let is_enabled = |name: &&str| self.subtargets.iter().any(|it| it.1.has_feature(name));
        if !names.iter().any(is_enabled) {
            self.report_features(span, subject, &[names.into()]);
        }
    }

    fn report_cpu(&self, span: Span, name: &str, requirement: Requirement, cpu: &str) {
        let cpus = requirement.format_cpus();
        let message = format_args!("'{name}' is not available on '{cpu}', only on {cpus}");
        let report = self.checker.report(&MISSING_FEATURE, span, message);
        if let Some(span) = self.attributes.get_cpu_span() {
            report.related(span, "the function's CPU");
        }
        let is_known = |cpu: &&str| {
            let versions = self.target.find_versions(NameKind::Cpu, cpu);
            versions.is_some_and(|versions| versions.contains(&self.checker.version()))
        };
        // Code for one GPU does not run on another, so this is never applied in bulk.
        if let Some(cpu) = requirement.list_cpus().into_iter().find(is_known) {
            let title = format_args!("Change the CPU of '@{}' to '{cpu}'", self.global.name);
            report.fix(Safety::Optional, title, |editor| self.attributes.set_cpu(editor, cpu));
        }
    }

    fn report_features(&self, span: Span, subject: impl Display, clauses: &[Clause]) {
        let (function, required) = (&self.global.name, format_clauses(clauses));
        let message =
            format_args!("'{subject}' requires {required}, which '@{function}' does not enable");
        let report = self.checker.report(&MISSING_FEATURE, span, message);
        if let Some(span) = self.attributes.get_span() {
            report.related(span, "this determines the function's features");
        }
        report.fix_giving_title(Safety::Unsafe, |editor| {
            let names = self.choose_features(&subject.to_string(), clauses);
            self.attributes.add_features(editor, &names)?;
            Some(format!("Enable +{} in '@{function}'", names.join(",+")))
        });
    }

    /// Few features that satisfy `clauses`, which `subject` requires.
    fn choose_features(&self, subject: &str, clauses: &[Clause]) -> Vec<&'static str> {
        let enable = |subtarget: &Subtarget, name: &str| {
            let mut extended = subtarget.clone();
            extended.enable_feature(name);
            extended
        };
        let list_unmet = |subtarget: &Subtarget| {
            let is_unmet = |clause: &&Clause| !clause.iter().any(|it| subtarget.has_feature(it));
            clauses.iter().filter(is_unmet).collect_vec()
        };
        let is_streaming = self.is_streaming();
        let choose_next = |subtarget: &Subtarget| {
            let candidates = list_unmet(subtarget).first()?.iter().copied();
            let name =
                candidates.filter(|name| subtarget.knows_feature(name)).min_by_key(|name| {
                    // The alternatives from SME apply only in streaming mode.
                    let is_from_sme = name.starts_with("sme") || name.starts_with("ssve");
                    let is_from_vendor = self.target == Target::RiscV && name.starts_with('x');
                    // LLVM selects some of NEON's intrinsics with MVE too, and the reverse.
                    let is_from_other_profile = matches!(*name, "neon" | "mve" | "mve.fp")
                        && name.starts_with("mve") != subject.starts_with("llvm.arm.mve.");
                    let extended = enable(subtarget, name);
                    (
                        is_from_other_profile,
                        is_from_sme != is_streaming,
                        is_from_vendor,
                        list_unmet(&extended).len(),
                        extended.count_features(),
                    )
                })?;
            // RISC-V's embedded subsets lack some vector types, so the full `v` comes first.
            let adds_vectors =
                !subtarget.has_feature("zve32x") && enable(subtarget, name).has_feature("zvl32b");
            Some(if adds_vectors { "v" } else { name })
        };
        let (mut subtarget, mut names) = (self.subtargets[0].1.clone(), Vec::new());
        while let Some(name) = choose_next(&subtarget) {
            subtarget.enable_feature(name);
            names.push(name);
        }
        names
    }

    fn is_streaming(&self) -> bool {
        let attributes = self.global.function().map_or(&[][..], |it| it.attributes.function());
        let mut keys = self.checker.view.with_groups(attributes).filter_map(|it| it.string_key());
        keys.any(|key| key == "aarch64_pstate_sm_enabled" || key == "aarch64_pstate_sm_body")
    }
}

/// Records what a WebAssembly attribute with the value `text` enables.
pub(super) fn record_module_wide(checker: &Checker, kind: NameKind, text: &str) {
    let table = FeatureTable::get(Target::WebAssembly, checker.version());
    let indices = text.split(',').filter_map(|entry| table.find_index(entry.strip_prefix('+')?));
    let set = match kind {
        NameKind::Cpu => table.find_cpu_features(text).unwrap_or_else(|| table.make_set([])),
        NameKind::Feature => table.make_set(indices),
    };
    let names = table.names().iter().enumerate().filter(|&(index, _)| set.contains(index));
    checker.record(ModuleWideFeatures(names.map(|(_, name)| *name).collect()));
}

/// Reports the WebAssembly calls whose features no function enables: `llc` merges those of all.
pub(super) fn report_deferred(checker: &Checker, facts: &Facts) {
    let mut calls = facts.of::<DeferredCall>().peekable();
    if calls.peek().is_none() {
        return;
    }
    let enabled = facts.of::<ModuleWideFeatures>().flat_map(|it| &it.0).unique().collect_vec();
    for DeferredCall { function, span, intrinsic, clauses } in calls {
        let is_unmet = |clause: &&Clause| !clause.iter().any(|name| enabled.contains(&name));
        let clauses = clauses.iter().filter(is_unmet).cloned().collect_vec();
        if let Some(global) = checker.view.global(function).filter(|_| !clauses.is_empty())
            && let Some(features) = FeatureChecker::new(checker, global, Target::WebAssembly)
        {
            features.report_features(*span, intrinsic.name(), &clauses);
        }
    }
}
