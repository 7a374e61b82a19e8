//! Compares LLVM versions on a few items of a module, for version detection.

use std::hash::{Hash, Hasher};
use std::ops::Add;

use llvet_ir::{ItemId, Version};

use super::Analysis;
use crate::checker::RawDiagnostic;
use crate::{NewerFeature, Severity};

/// The errors and warnings that a newer version might not report. Errors are compared first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct DiagnosticCount {
    errors: usize,
    warnings: usize,
}

impl DiagnosticCount {
    pub const ZERO: Self = Self { errors: 0, warnings: 0 };

    fn of<'a>(diagnostics: impl Iterator<Item = &'a RawDiagnostic>) -> Self {
        diagnostics.fold(Self::ZERO, |count, diagnostic| {
            let errors = usize::from(diagnostic.severity == Severity::Error);
            count + Self { errors, warnings: 1 - errors }
        })
    }
}

impl Add for DiagnosticCount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { errors: self.errors + other.errors, warnings: self.warnings + other.warnings }
    }
}

impl Analysis {
    /// Each diagnostic that depends on the version, with the item whose check reported it.
    fn version_dependent(&self) -> impl Iterator<Item = (ItemId, &RawDiagnostic)> {
        let all = self.get_verification().list_diagnostics(&self.module);
        all.filter(|(_, diagnostic)| self.depends_on_version(diagnostic))
    }

    /// All versions share one grammar, so a parse error does not depend on the version.
    fn depends_on_version(&self, diagnostic: &RawDiagnostic) -> bool {
        diagnostic.severity > Severity::Hint
            && diagnostic.newer_feature != Some(NewerFeature::Syntax)
            && diagnostic.rule.can_indicate_newer_version()
            && !self.settings.lints.contains(diagnostic.rule)
    }

    /// The item, rule name and message of each diagnostic that depends on the version.
    pub fn list_version_dependent(&self) -> impl Iterator<Item = (ItemId, &'static str, &str)> {
        self.version_dependent().map(|(item, it)| (item, it.rule.name, it.message.as_str()))
    }

    pub fn count_version_dependent(&self) -> DiagnosticCount {
        DiagnosticCount::of(self.version_dependent().map(|(_, diagnostic)| diagnostic))
    }

    pub fn hash_version_dependent(&self, hasher: &mut impl Hasher) {
        self.version_dependent().for_each(|(_, diagnostic)| diagnostic.message.hash(hasher));
    }

    /// Counts what `version` reports in `items` and in the module-wide checks.
    pub fn count_in_version(&self, version: Version, items: &[ItemId]) -> DiagnosticCount {
        let diagnostics = self.check_in_version(version, items, self.settings.lints);
        DiagnosticCount::of(diagnostics.iter().filter(|it| self.depends_on_version(it)))
    }
}
