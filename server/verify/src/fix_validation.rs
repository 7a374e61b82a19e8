//! Fix validation: determines whether edits introduced an error, and where.

use std::ops::Range;

use itertools::Itertools;
use llvet_db::Module;
use llvet_ir::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::{MAX_TRIED_BYTES, MIN_VALIDATED_QUICK_FIXES};
use crate::rules::MaskingError;
use crate::{Analysis, Diagnostic, Edit, Fix, Rule, Settings, Severity, apply_edits};

/// Edits this far apart are applied separately, to avoid rechecking the text between them.
const DISTANT_BYTES: usize = 64 << 10;

/// Each edit is estimated to cost as much as checking the module's size divided by this.
const EDIT_COST_DIVISOR: usize = 32;

/// Keeps only the fixes that introduce no error. A heuristic fix can be wrong in ways that only
/// checking its result shows, so once the validation budget is spent, the rest are dropped too.
pub fn retain_valid_fixes(analysis: &Analysis, fixable: &mut [(Diagnostic, Vec<Fix>)]) {
    if fixable.is_empty() {
        return;
    }
    let errors = Errors::of(analysis.module(), &analysis.all_diagnostics());
    let mut checked_bytes = 0;
    // Several diagnostics may share a fix.
    let mut results: FxHashMap<Vec<Edit>, bool> = FxHashMap::default();
    for (diagnostic, fixes) in fixable {
        fixes.retain(|fix| {
            if let Some(&is_valid) = results.get(&fix.edits) {
                return is_valid;
            }
            if checked_bytes > MAX_TRIED_BYTES && results.len() >= MIN_VALIDATED_QUICK_FIXES {
                return false;
            }
            let (fixed, cost) = analyse_incrementally(analysis, &fix.edits).unwrap_or_else(|| {
                let text = apply_edits(&analysis.module().to_bytes(), &fix.edits);
                let settings = Settings { editable: false, ..analysis.settings().clone() };
                (Analysis::new(&text, &settings), text.len())
            });
            checked_bytes += cost;
            let (after, origins) = (fixed.all_diagnostics(), Origins::new(&fix.edits));
            let is_valid = errors.added(&after, &origins, [(&*diagnostic, fix)]).is_empty();
            results.insert(fix.edits.clone(), is_valid);
            is_valid
        });
    }
}

/// The analysis after `edits`, and its cost in bytes checked. `None` if analysing the new text from
/// scratch is cheaper.
pub(crate) fn analyse_incrementally(
    analysis: &Analysis,
    edits: &[Edit],
) -> Option<(Analysis, usize)> {
    let module = analysis.module();
    let runs = edits.chunk_by(|edit, next| next.range.start - edit.range.end < DISTANT_BYTES);
    let extent = |run: &[Edit]| run[0].range.start..run[run.len() - 1].range.end;
    let cost = |range: Range<usize>| match module.point(range.start) {
        Some(start) if analysis.settings().editable => {
            module.item_text(start.item).len().max(range.len()) + module.len() / EDIT_COST_DIVISOR
        }
        _ => module.len(),
    };
    let cost = runs.clone().map(extent).map(cost).sum();
    // An edit records dependencies and copies its text, so each byte costs more than from scratch.
    if 2 * cost >= module.len() {
        return None;
    }
    let mut fixed = analysis.clone();
    for run in runs.rev() {
        let range = extent(run);
        let inside = |edit: &Edit| Edit {
            range: edit.range.start - range.start..edit.range.end - range.start,
            text: edit.text.clone(),
        };
        let text = apply_edits(&module.slice(range.clone()), &run.iter().map(inside).collect_vec());
        fixed.edit(range, &text);
    }
    Some((fixed, cost))
}

/// Maps offsets in an edited text back to the original. Holds each edit's new and old range.
pub(crate) struct Origins(Vec<(Range<usize>, Range<usize>)>);

#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub offset: usize,
    /// An edit wrote this text, and `offset` is where that edit starts.
    pub is_inserted: bool,
}

impl Origins {
    pub fn new<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Self {
        let (mut new_end, mut old_end) = (0, 0);
        let ranges = edits.into_iter().map(|edit| {
            let start = new_end + edit.range.start - old_end;
            (new_end, old_end) = (start + edit.text.len(), edit.range.end);
            (start..new_end, edit.range.clone())
        });
        Self(ranges.collect())
    }

    /// The range of the old text that a non-empty `range` came from, with the whole of each edit
    /// that it overlaps.
    pub fn map_range(&self, range: Range<usize>) -> Range<usize> {
        let (start, last) = (self.of(range.start).offset, range.end - 1);
        let end = match self.find_last_edit(last) {
            Some((new, old)) if last < new.end => old.end,
            _ => self.of(last).offset + 1,
        };
        start..end.max(start + 1)
    }

    /// The last edit whose new range starts at or before `offset`.
    fn find_last_edit(&self, offset: usize) -> Option<&(Range<usize>, Range<usize>)> {
        self.0[..self.0.partition_point(|(new, _)| new.start <= offset)].last()
    }

    pub fn of(&self, offset: usize) -> Origin {
        match self.find_last_edit(offset) {
            Some((new, old)) if offset < new.end => Origin { offset: old.start, is_inserted: true },
            Some((new, old)) => Origin { offset: old.end + offset - new.end, is_inserted: false },
            None => Origin { offset, is_inserted: false },
        }
    }
}

/// The errors before the edits. Lines move and messages change, so they count by entity and rule.
pub(crate) struct Errors<'a> {
    module: &'a Module,
    counts: FxHashMap<(Option<Span>, &'static str), usize>,
    locations: FxHashSet<(usize, &'static str)>,
    total: usize,
}

impl<'a> Errors<'a> {
    pub fn of(module: &'a Module, diagnostics: &[Diagnostic]) -> Self {
        let (counts, locations) = Default::default();
        let mut all = Self { module, counts, locations, total: 0 };
        for error in errors(diagnostics) {
            let (offset, rule) = (error.range.start, error.rule.name);
            *all.counts.entry((all.entity_at(offset), rule)).or_default() += 1;
            all.locations.insert((offset, rule));
            all.total += 1;
        }
        all
    }

    /// The offsets in the old text of the errors in `diagnostics` that the fixes in `applied` introduced.
    pub fn added<'d>(
        &self,
        diagnostics: &[Diagnostic],
        origins: &Origins,
        applied: impl IntoIterator<Item = (&'d Diagnostic, &'d Fix)>,
    ) -> Vec<usize> {
        let masking_errors = applied
            .into_iter()
            .filter_map(|(diagnostic, fix)| MaskingError::classify(diagnostic.rule, fix.safety))
            .unique()
            .collect_vec();
        let may_uncover = errors(diagnostics).count() <= self.total;
        let is_uncovered = |origin: Origin, rule: &Rule| {
            may_uncover && masking_errors.iter().any(|error| error.masks(rule, origin.is_inserted))
        };
        let groups = errors(diagnostics)
            .map(|error| (origins.of(error.range.start), error.rule))
            .filter(|(origin, rule)| !is_uncovered(*origin, rule))
            .map(|(origin, rule)| ((self.entity_at(origin.offset), rule.name), origin.offset))
            .into_group_map();
        let mut added = Vec::new();
        for (key, offsets) in groups {
            if offsets.len() > self.counts.get(&key).copied().unwrap_or(0) {
                let is_new = |offset: &usize| !self.locations.contains(&(*offset, key.1));
                let new = offsets.iter().copied().filter(is_new).collect_vec();
                added.extend(if new.is_empty() { offsets } else { new });
            }
        }
        added
    }

    fn entity_at(&self, offset: usize) -> Option<Span> {
        Some(self.module.entity_at(self.module.point(offset)?)?.span)
    }
}

fn errors(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
}
