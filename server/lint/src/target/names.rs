//! CPUs and features that the target does not know.

use llvet_ir::{Attribute, Spanned, StringLiteral, Version};
use llvet_target::{FeatureTable, NameKind, Target};
use llvet_verify::suggest::{did_you_mean, nearest};
use llvet_verify::{Checker, Rule, Severity};

use super::attributes::{CPU, FEATURES, get_value};
use super::triple::find_target;
use super::{add_replacement, features, find_part_span};

pub static UNKNOWN_CPU: Rule = Rule {
    name: "unknown-cpu",
    severity: Severity::Warning,
    summary: "`target-cpu` or `tune-cpu` names no CPU of the target.",
    explanation: "`llc` ignores the name and compiles for a generic CPU, or aborts. A CPU that \
        only other LLVM versions know is a hint, and only if the version is selected.",
    wrong: "target triple = \"x86_64\"\ndeclare void @f() \"target-cpu\"=\"skylak\"\n",
    right: "target triple = \"x86_64\"\ndeclare void @f() \"target-cpu\"=\"skylake\"\n",
};

pub static UNKNOWN_FEATURE: Rule = Rule {
    name: "unknown-feature",
    severity: Severity::Warning,
    summary: "An entry of `target-features` is no feature of the target, or lacks its sign.",
    explanation: "The value is a list such as `+avx2,-fma`. `llc` ignores an unknown feature, and \
        up to LLVM 21 does not enable one that has no sign. A feature that only other versions \
        know is a hint, and only if the version is selected.",
    wrong: "target triple = \"x86_64\"\ndeclare void @f() \"target-features\"=\"+avx51f\"\n",
    right: "target triple = \"x86_64\"\ndeclare void @f() \"target-features\"=\"+avx512f\"\n",
};

/// From this version on, the verifier reports a feature without a sign as an error.
const FIRST_VERSION_REQUIRING_SIGNS: Version = Version::of(22);
/// The maximum number of entries of one attribute that are searched for a suggestion.
const MAX_UNKNOWN_FEATURES: usize = 16;

pub(super) fn check_attributes(checker: &Checker, attributes: &[Attribute]) {
    for attribute in attributes {
        let Some(key) = attribute.string_key() else { continue };
        let kind = match () {
            () if key == FEATURES => NameKind::Feature,
            () if key == CPU || key == "tune-cpu" => NameKind::Cpu,
            () => continue,
        };
        let target = find_target(checker.view).filter(|target| target.has_subtargets());
        let (Some(target), Some(literal)) = (target, get_value(attribute)) else { continue };
        let bytes = literal.bytes();
        let Ok(text) = str::from_utf8(&bytes) else { continue };
        if target == Target::WebAssembly && key != "tune-cpu" {
            features::record_module_wide(checker, kind, text);
        }
        let value = AttributeValue { checker, target, kind, literal, text };
        match kind {
            NameKind::Cpu if matches!(text, "" | "generic") => {}
            NameKind::Cpu => value.check_name(text, true),
            NameKind::Feature => value.check_features(),
        }
    }
}

struct AttributeValue<'a> {
    checker: &'a Checker<'a>,
    target: Target,
    kind: NameKind,
    literal: Spanned<&'a StringLiteral>,
    text: &'a str,
}

impl AttributeValue<'_> {
    fn check_features(&self) {
        let table = FeatureTable::get(self.target, self.checker.version());
        let is_valid = |entry: &str| {
            entry.strip_prefix(['+', '-']).is_some_and(|name| table.find_index(name).is_some())
        };
        let entries = self.text.split(',').filter(|entry| !entry.is_empty() && !is_valid(entry));
        for entry in entries.take(MAX_UNKNOWN_FEATURES) {
            match entry.strip_prefix(['+', '-']) {
                Some(name) => self.check_name(name, entry.starts_with('+')),
                None if self.checker.version() >= FIRST_VERSION_REQUIRING_SIGNS => {}
                None => self.report_unsigned(entry),
            }
        }
    }

    fn report_unsigned(&self, entry: &str) {
        let sign = if entry.trim_start().starts_with('-') { '-' } else { '+' };
        let name = entry.trim_start().trim_start_matches(['+', '-']);
        let suggestion = self.suggest_name(name).map(|name| format!("{sign}{name}"));
        let span = find_part_span(self.literal, self.text, entry);
        let ending = did_you_mean(suggestion.as_ref());
        let message = format_args!("feature '{entry}' does not start with '+' or '-'{ending}");
        let report = self.checker.report(&UNKNOWN_FEATURE, span, message);
        suggestion.as_ref().inspect(|it| add_replacement(&report, self.literal, span, it));
    }

    /// Disabling an unknown feature has no effect, so unless `is_enabled`, only a typo is reported.
    fn check_name(&self, name: &str, is_enabled: bool) {
        let Self { checker, target, kind, .. } = *self;
        let rule = if kind == NameKind::Cpu { &UNKNOWN_CPU } else { &UNKNOWN_FEATURE };
        let span = find_part_span(self.literal, self.text, name);
        let version = checker.version();
        if let Some(versions) = target.find_versions(kind, name) {
            if is_enabled && !checker.is_version_implicit() && !versions.contains(&version) {
                let (first, last) = versions.into_inner();
                let others = match first == last {
                    true => format!("LLVM {first} does"),
                    false => format!("LLVM {first} to {last} do"),
                };
                let message = format_args!(
                    "LLVM {version} does not have the {target} {kind} '{name}'; {others}"
                );
                checker.report(rule, span, message).severity(Severity::Hint);
            }
            return;
        }
        let suggestion = self.suggest_name(name);
        if !checker.is_newer_file() && (is_enabled || suggestion.is_some()) {
            let ending = did_you_mean(suggestion);
            let report = checker.report(
                rule,
                span,
                format_args!("unknown {target} {kind} '{name}'{ending}"),
            );
            suggestion.inspect(|it| add_replacement(&report, self.literal, span, it));
        }
    }

    /// The valid name that `name` equals but for case and blanks, or else the nearest one.
    fn suggest_name(&self, name: &str) -> Option<&'static str> {
        let name = name.trim().to_ascii_lowercase();
        let list_names =
            || self.target.list_names(self.kind, self.checker.version()).map(|it| it.0);
        (list_names().find(|other| other.eq_ignore_ascii_case(&name)))
            .or_else(|| nearest(name.as_bytes(), list_names()))
    }
}
