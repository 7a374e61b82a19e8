//! A module with its diagnostics, which are computed on first use and incrementally after edits.

mod accepting_versions;
mod fixes;
mod other_versions;
mod verification;
mod version_probe;

use std::ops::Range;
use std::sync::Arc;

use llvet_db::Module;
use llvet_ir::Bytes;
use verification::{LazyVerification, Verification};
pub use version_probe::DiagnosticCount;

use crate::checker::RawDiagnostic;
use crate::limits::MAX_DIAGNOSTICS;
use crate::rules::syntax::LIMIT;
use crate::{Diagnostic, Settings};

/// Cloning shares the items and their results.
#[derive(Clone)]
pub struct Analysis {
    module: Module,
    settings: Arc<Settings>,
    verification: LazyVerification,
}

impl Analysis {
    pub fn new(text: &[u8], settings: &Settings) -> Self {
        Self::of(Module::new(text, settings.version), settings)
    }

    /// Like [`Self::new`], but does not copy `text` unless `settings.editable` is set.
    pub fn sharing(text: &Bytes, settings: &Settings) -> Self {
        Self::of(Self::lower(text, settings), settings)
    }

    /// The first half of [`Self::sharing`]; [`Self::of`] is the second.
    pub fn lower(text: &Bytes, settings: &Settings) -> Module {
        match settings.editable {
            true => Module::new(text, settings.version),
            false => Module::sharing(text, settings.version),
        }
    }

    /// `module` is checked against `settings.version`, whichever version it was lowered for.
    pub fn of(mut module: Module, settings: &Settings) -> Self {
        if module.version() != settings.version {
            module.set_version(settings.version);
        }
        let module = module.with_custom_intrinsics(settings.custom_intrinsics.clone());
        let verification = LazyVerification::new(settings);
        Self { module, settings: settings.clone().into(), verification }
    }

    /// Applies other settings without lowering the module again.
    pub fn recheck(&mut self, settings: &Settings) {
        *self = Self::of(self.module.clone(), settings);
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Replaces `range` with `text`. The result equals that of analysing the new text from scratch.
    pub fn edit(&mut self, range: Range<usize>, text: &[u8]) {
        self.verification.invalidate(self.module.edit(range, text));
    }

    /// Computes the diagnostics now, unless they are current. A concurrent call waits for this one,
    /// so the inputs of a parallel map must not share an analysis that is not verified yet.
    pub fn verify(&self) {
        self.get_verification();
    }

    pub fn is_verified(&self) -> bool {
        self.verification.is_current()
    }

    fn get_verification(&self) -> &Verification {
        self.verification.get(&self.module, &self.settings)
    }

    fn list_raw_diagnostics(&self) -> Vec<&RawDiagnostic> {
        let all = self.get_verification().list_diagnostics(&self.module);
        self.sort_and_deduplicate(all.map(|(_, diagnostic)| diagnostic))
    }

    fn sort_and_deduplicate<'d>(
        &self,
        diagnostics: impl IntoIterator<Item = &'d RawDiagnostic>,
    ) -> Vec<&'d RawDiagnostic> {
        let mut diagnostics = Vec::from_iter(diagnostics);
        // Two checks may report the same error, as when two calls share an invalid node.
        diagnostics.sort_by_cached_key(|&it| (self.get_sort_key(it), &it.message));
        diagnostics.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        diagnostics
    }

    fn get_sort_key(&self, raw: &RawDiagnostic) -> (usize, usize, &'static str) {
        let range = self.module.range(raw.span);
        (range.start, range.end, raw.rule.name)
    }

    /// Whether some check may have dropped diagnostics because it exceeded `MAX_DIAGNOSTICS`.
    pub(crate) fn may_lack_diagnostics(&self) -> bool {
        self.get_verification().has_truncated_output()
    }

    /// Like [`Self::diagnostics`], without the limit on their number.
    pub(crate) fn all_diagnostics(&self) -> Vec<Diagnostic> {
        self.list_raw_diagnostics().into_iter().map(|raw| self.diagnostic(raw)).collect()
    }

    /// The diagnostics in source order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut raw_diagnostics = self.list_raw_diagnostics();
        let mut first_dropped = None;
        if raw_diagnostics.len() > MAX_DIAGNOSTICS {
            raw_diagnostics.sort_by_key(|raw| std::cmp::Reverse(raw.severity));
            first_dropped = Some(raw_diagnostics[MAX_DIAGNOSTICS]);
            raw_diagnostics.truncate(MAX_DIAGNOSTICS);
            raw_diagnostics.sort_by_key(|raw| self.get_sort_key(raw));
        }
        let notice = first_dropped.map(|raw| Diagnostic {
            rule: &LIMIT,
            message: format!(
                "further diagnostics are not shown: llvet's limit is {MAX_DIAGNOSTICS} per module"
            ),
            related: Vec::new(),
            has_fix: false,
            ..self.diagnostic(raw)
        });
        let mut diagnostics = Vec::from_iter(raw_diagnostics.iter().map(|it| self.diagnostic(it)));
        for (index, clause) in self.describe_accepting_versions(&raw_diagnostics) {
            diagnostics[index].message += &clause;
        }
        diagnostics.extend(notice);
        diagnostics
    }

    fn diagnostic(&self, raw: &RawDiagnostic) -> Diagnostic {
        let related =
            raw.related.iter().map(|(span, note)| (self.module.range(*span), note.clone()));
        Diagnostic {
            rule: raw.rule,
            severity: raw.severity,
            range: self.module.range(raw.span),
            message: raw.message.clone(),
            related: related.collect(),
            has_fix: raw.has_fix,
        }
    }
}
