//! Checks a lowered module against LLVM versions other than that of its analysis.

use std::sync::Arc;

use llvet_ir::{ItemId, Version};
use rustc_hash::FxHashMap;

use super::Analysis;
use crate::check_query::check_uncached;
use crate::checker::RawDiagnostic;
use crate::{Diagnostic, Lints, Settings};

impl Analysis {
    pub(crate) fn list_other_versions(&self) -> impl Iterator<Item = Version> {
        Version::all().filter(|&version| version != self.settings.version)
    }

    /// What `version` reports in the whole module, in source order. Only the analysis's own
    /// version includes lints.
    pub(crate) fn check_module_in_version(&self, version: Version) -> Vec<Diagnostic> {
        let diagnostics = self.check_in_version(version, self.module.item_ids(), Lints::default());
        self.sort_and_deduplicate(&diagnostics)
            .into_iter()
            .map(|raw| self.diagnostic(raw))
            .collect()
    }

    /// What `version` reports in `items` and in the module-wide checks. A lint may report
    /// under a verifier's rule, so a caller that compares warnings must pass its `lints`.
    pub(super) fn check_in_version(
        &self,
        version: Version,
        items: &[ItemId],
        lints: Lints,
    ) -> Vec<RawDiagnostic> {
        let verification = self.get_verification();
        if version == self.settings.version {
            let in_items = items.iter().flat_map(|&item| verification.list_item_diagnostics(item));
            return in_items.chain(&*verification.module_diagnostics).cloned().collect();
        }
        let settings = Settings { version, lints, ..Settings::clone(&self.settings) };
        let mut module = self.module.clone();
        module.set_version(version);
        // The module-wide checks read the facts that these items record under `version`.
        let check =
            |&item| (item, [Arc::new(check_uncached(&module, &settings, None, item, |_| true))]);
        let outputs = FxHashMap::from_iter(items.iter().map(check));
        let in_module = verification.check_module(&module, &settings, None, &outputs).diagnostics;
        let in_items = outputs.values().flat_map(|[output]| &output.diagnostics);
        in_items.cloned().chain(in_module).collect()
    }
}
