//! Builds the fixes of diagnostics, by running their checks again.

use std::ops::Range;

use itertools::Itertools;
use llvet_ir::{ItemId, Span};
use llvet_parallel::map_in_turn;
use rustc_hash::FxHashSet;

use super::Analysis;
use crate::check_query::check_uncached;
use crate::checker::RawDiagnostic;
use crate::fix_request::FixRequest;
use crate::report::remove_word;
use crate::{Diagnostic, Fix, Safety, Severity};

/// Bulk fixes are built in one shard for each this many bytes of text, in parallel.
const MIN_SHARD_BYTES: usize = 1 << 20;

/// Each shard has its own indexes of the module. The count must not depend on the machine, since
/// it can change which fresh names the fixes get.
const MAX_SHARDS: usize = 4;

/// The checks that reported a diagnostic.
#[derive(Clone, Copy)]
enum Reporter {
    Item(ItemId),
    Module,
}

impl Analysis {
    /// The diagnostics that touch `range` and have fixes, each with the preferred fix first.
    pub fn fixes(&self, range: Range<usize>) -> Vec<(Diagnostic, Vec<Fix>)> {
        let request = FixRequest::quick(range);
        let built = self.list_reporters().flat_map(|it| self.build_fixes(it, &request));
        self.sort_fixes(built.collect())
    }

    /// For each diagnostic its first fix within `limit`, built so that all can be applied together.
    pub(crate) fn bulk_fixes(&self, limit: Safety) -> Vec<(Diagnostic, Fix)> {
        let mut all = self.get_verification().list_diagnostics(&self.module);
        let has_errors = all.any(|(_, diagnostic)| diagnostic.severity == Severity::Error);
        let request = FixRequest::bulk(limit, has_errors);
        let shard_count = (self.module.len() / MIN_SHARD_BYTES).clamp(1, MAX_SHARDS);
        let reporters = self.list_reporters().collect_vec();
        let mut built = Vec::new();
        if shard_count == 1 {
            built.extend(reporters.iter().flat_map(|&it| self.build_fixes(it, &request)));
        } else {
            // The module-wide checks come last in `reporters` and can take longest.
            let (items, module) = reporters.split_at(reporters.len() - 1);
            let chunks = items.chunks(items.len().div_ceil(shard_count).max(1));
            let mut shards =
                map_in_turn(&[module].into_iter().chain(chunks).collect_vec(), |shard| {
                    let request = FixRequest::bulk(limit, has_errors);
                    let build =
                        |&it| (it, self.build_fixes(it, &request), request.take_new_reservations());
                    shard.iter().map(build).collect_vec()
                });
            shards.rotate_left(1);
            for (reporter, diagnostics, reservations) in shards.into_iter().flatten() {
                // If an earlier shard took the same name, these fixes are built again.
                match request.try_merge_reservations(reservations) {
                    true => built.extend(diagnostics),
                    false => built.extend(self.build_fixes(reporter, &request)),
                }
            }
        }
        let sorted = self.sort_fixes(built).into_iter();
        sorted.filter_map(|(diagnostic, mut fixes)| Some((diagnostic, fixes.pop()?))).collect()
    }

    fn list_reporters(&self) -> impl Iterator<Item = Reporter> {
        let items = self.get_verification().items_with_diagnostics().iter();
        items.map(|&item| Reporter::Item(item)).chain([Reporter::Module])
    }

    /// The diagnostics of `reporter` for which `request` builds a fix.
    fn build_fixes(&self, reporter: Reporter, request: &FixRequest) -> Vec<RawDiagnostic> {
        let is_requested = |diagnostic: &RawDiagnostic| {
            (diagnostic.has_fix || !request.is_batch())
                && request.covers(&self.module.range(diagnostic.span))
        };
        let (verification, Self { module, settings, .. }) = (self.get_verification(), self);
        let mut diagnostics = match reporter {
            Reporter::Item(item) => {
                let all = verification.list_item_diagnostics(item);
                self.build_item_fixes(item, all.filter(|it| is_requested(it)), request)
            }
            Reporter::Module if verification.module_diagnostics.iter().any(is_requested) => {
                let overrides = Default::default();
                verification
                    .check_module(module, settings, Some(request), &overrides)
                    .diagnostics
                    .into()
            }
            Reporter::Module => return Vec::new(),
        };
        diagnostics.retain(|it| !it.fixes.is_empty() && !verification.is_masked(module, it));
        diagnostics
    }

    /// Runs only those checks of `item` that the fixes of the `requested` diagnostics need.
    fn build_item_fixes<'d>(
        &self,
        item: ItemId,
        requested: impl Iterator<Item = &'d RawDiagnostic>,
        request: &FixRequest,
    ) -> Vec<RawDiagnostic> {
        let (mut built, pending): (Vec<_>, Vec<_>) = requested
            .map(|diagnostic| self.build_word_removal(diagnostic, request).ok_or(diagnostic))
            .partition_result();
        if pending.is_empty() {
            return built;
        }
        let find_function = |it: &RawDiagnostic| self.find_reporting_function(item, it.span);
        let functions: Option<FxHashSet<Span>> = pending.into_iter().map(find_function).collect();
        let includes_body = |span| functions.as_ref().is_none_or(|it| it.contains(&span));
        built.retain(|it| find_function(it).is_some_and(|span| !includes_body(span)));
        let Self { module, settings, .. } = self;
        built.extend(
            check_uncached(module, settings, Some(request), item, includes_body).diagnostics,
        );
        built
    }

    /// `diagnostic` with the fix of [`crate::Report::fix_by_removing_word`], for a bulk request.
    fn build_word_removal(
        &self,
        diagnostic: &RawDiagnostic,
        request: &FixRequest,
    ) -> Option<RawDiagnostic> {
        let safety = diagnostic.word_removal.filter(|_| request.is_batch())?;
        let (title, edits) =
            request.build(&self.module, safety, diagnostic.severity, true, |editor| {
                remove_word(editor, diagnostic.span)
            })?;
        Some(RawDiagnostic { fixes: vec![Fix { title, safety, edits }], ..diagnostic.clone() })
    }

    /// The span of the function definition in `item` whose body contains the diagnostic at `span`.
    /// A diagnostic elsewhere may come from the check of any body.
    fn find_reporting_function(&self, item: ItemId, span: Span) -> Option<Span> {
        let entity = self.module.entity_at(span).filter(|_| span.item == item)?;
        let body = entity.global()?.function()?.body?;
        (body.start < span.start && span.end < body.end).then_some(entity.span)
    }

    fn sort_fixes(&self, mut diagnostics: Vec<RawDiagnostic>) -> Vec<(Diagnostic, Vec<Fix>)> {
        diagnostics.sort_by_cached_key(|it| self.module.range(it.span).start);
        diagnostics.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        diagnostics.into_iter().map(|it| (self.diagnostic(&it), it.fixes)).collect()
    }
}
