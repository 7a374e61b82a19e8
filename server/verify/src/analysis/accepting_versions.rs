//! Names the LLVM versions that accept the text of an error, by checking its item against each.

use itertools::Itertools;
use llvet_ir::{ItemId, Span, Version};
use llvet_parallel::map_in_turn;

use super::Analysis;
use crate::checker::RawDiagnostic;
use crate::{Lints, Severity};

/// Every keystroke repeats the comparison, so it covers only the first errors of small items.
const MAX_COMPARED_ERRORS: usize = 16;
const MAX_COMPARED_ITEM_BYTES: usize = 64 << 10;
/// Once the compared items have this size, no further item is added.
const MAX_COMPARED_BYTES: usize = 32 << 10;

struct ComparedError {
    index: usize,
    span: Span,
    entity: Span,
    /// The item that holds the error, and the one whose check reported it.
    items: [ItemId; 2],
}

impl Analysis {
    /// For each of `diagnostics` that other versions do not report, its index and a clause that
    /// names them.
    pub(super) fn describe_accepting_versions(
        &self,
        diagnostics: &[&RawDiagnostic],
    ) -> Vec<(usize, String)> {
        let is_small =
            |item: &ItemId| self.module.item_text(*item).len() <= MAX_COMPARED_ITEM_BYTES;
        let errors = diagnostics.iter().enumerate().filter(|(_, it)| needs_comparison(it));
        let errors =
            errors.take(MAX_COMPARED_ERRORS).filter_map(|(index, &&RawDiagnostic { span, .. })| {
                // The check of a function reports errors in the metadata that it uses.
                let mut all = self.get_verification().list_diagnostics(&self.module);
                let reporter = all.find(|(_, diagnostic)| diagnostic.span == span);
                let items = [span.item, reporter.map_or(span.item, |(item, _)| item)];
                let entity = self.module.entity_at(span)?.span;
                items.iter().all(is_small).then_some(ComparedError { index, span, entity, items })
            });
        let mut items = Vec::new();
        let has_budget = |error: &ComparedError| {
            let byte_count: usize = items.iter().map(|&it| self.module.item_text(it).len()).sum();
            let new_items = error.items.into_iter().dedup().filter(|it| !items.contains(it));
            let new_items = new_items.collect_vec();
            let fits = new_items.is_empty() || byte_count < MAX_COMPARED_BYTES;
            items.extend(new_items.into_iter().filter(|_| fits));
            fits
        };
        let mut errors = errors.take_while(has_budget).collect_vec();
        if errors.is_empty() {
            return Vec::new();
        }
        let check = |version| (version, self.check_in_version(version, &items, Lints::default()));
        let (ends, others): (Vec<_>, Vec<_>) = self
            .list_other_versions()
            .partition(|version| [Version::OLDEST, Version::LATEST].contains(version));
        let mut results = map_in_turn(ends, check);
        // Most errors are the same in every version, which the oldest and the latest show.
        let is_universal = |error: &ComparedError| {
            let is_same = |it: &RawDiagnostic| {
                (it.span, it.severity, &it.message)
                    == (error.span, Severity::Error, &diagnostics[error.index].message)
            };
            results.iter().all(|(_, reported)| reported.iter().any(is_same))
        };
        errors.retain(|error| !is_universal(error));
        if errors.is_empty() {
            #[cfg(debug_assertions)]
            cov_mark::hit!(intermediate_versions_skipped);
            return Vec::new();
        }
        results.extend(map_in_turn(others, check));
        results.sort_by_key(|(version, _)| *version);
        let mut accepting = vec![Vec::new(); errors.len()];
        for (version, reported) in results {
            let rejected = reported.iter().filter(|it| it.severity == Severity::Error);
            let rejected = rejected.map(|it| it.span).collect_vec();
            for (error, versions) in errors.iter().zip(&mut accepting) {
                // A new error in the same entity could be the same mistake, or hide it.
                let is_unrelated = |&other: &Span| {
                    !error.entity.contains(other)
                        || other != error.span && diagnostics.iter().any(|it| it.span == other)
                };
                versions.extend(rejected.iter().all(is_unrelated).then_some(version));
            }
        }
        let described = errors.iter().zip(accepting).filter(|(_, versions)| !versions.is_empty());
        described.map(|(error, versions)| (error.index, format_clause(&versions))).collect()
    }
}

/// The rules that typing triggers name the versions themselves where they matter.
fn needs_comparison(diagnostic: &RawDiagnostic) -> bool {
    diagnostic.severity == Severity::Error
        && !diagnostic.rule.is_triggered_while_typing()
        && !diagnostic.names_versions
}

/// Such as "; accepted by LLVM 15–16, 23 and later". `versions` is sorted.
fn format_clause(versions: &[Version]) -> String {
    let runs = versions.chunk_by(|first, second| first.number() + 1 == second.number());
    let runs = runs.map(|run| match (run[0], run[run.len() - 1]) {
        (first, Version::LATEST) => format!("{first} and later"),
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}–{last}"),
    });
    format!("; accepted by LLVM {}", runs.format(", "))
}
