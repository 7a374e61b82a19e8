//! Applies fixes in bulk.
//!
//! A round depends on its text alone, and the last one changes nothing. So a second run changes
//! nothing either.

use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::fix_validation::{Errors, Origins, analyse_incrementally};
use crate::fix_versions::{VersionGuard, get_kind};
use crate::limits::{
    MAX_FIX_ROUNDS, MAX_FIXED_BYTES, MAX_TRIED_BYTES, MAX_VERSION_RETRIES, MIN_FAILED_VALIDATIONS,
    MIN_FIX_ROUNDS,
};
use crate::rules::MaskingError;
use crate::{Analysis, Diagnostic, Edit, Fix, Safety, Settings, apply_edits};

pub(crate) type Candidate = (Diagnostic, Fix);

#[derive(Default)]
pub struct Fixed {
    pub text: Vec<u8>,
    pub titles: Vec<String>,
    /// How often the module was rechecked to validate fixes.
    pub validation_count: usize,
    /// How many fixes were left out because another LLVM version would reject their result.
    pub withheld_count: usize,
    /// The analysis of `text`; `None` if that is the original.
    pub analysis: Option<Analysis>,
    /// The edits of each round.
    origins: Vec<Origins>,
}

impl Fixed {
    /// A predicate that tells whether the fixes removed a diagnostic of the original text, given
    /// its rule's name and its start offset.
    pub fn find_resolved(&self) -> impl Fn(&str, usize) -> bool + use<> {
        let remaining = self.analysis.as_ref().map(|analysis| {
            let diagnostics = analysis.all_diagnostics().into_iter();
            let by_rule = diagnostics.map(|diagnostic| {
                let start = diagnostic.range.start..diagnostic.range.start + 1;
                let original = self.origins.iter().rfold(start, |range, it| it.map_range(range));
                (diagnostic.rule.name, original)
            });
            by_rule.into_group_map()
        });
        move |rule, offset| {
            remaining.as_ref().is_some_and(|remaining| {
                let ranges = remaining.get(rule).map_or(&[][..], Vec::as_slice);
                let index = ranges.partition_point(|range| range.end <= offset);
                ranges.get(index).is_none_or(|range| offset < range.start)
            })
        }
    }
}

/// Applies fixes no riskier than `limit` until none is left. A fix is skipped if it would introduce
/// an error or not resolve its diagnostic. Unless the user selected the version, so is one that
/// would break the module for another version.
pub fn fix_all(analysis: &Analysis, limit: Safety) -> Fixed {
    fix_selected(analysis, limit, |_, _| {})
}

/// [`fix_all`], but in each round `select` gets the current text and may remove candidate fixes.
pub fn fix_selected(
    analysis: &Analysis,
    limit: Safety,
    select: impl Fn(&[u8], &mut Vec<(Diagnostic, Fix)>),
) -> Fixed {
    let settings = Settings { editable: false, exhaustive: true, ..analysis.settings().clone() };
    let mut fixed = Fixed { text: analysis.module().to_bytes(), ..Fixed::default() };
    let complete = analysis.may_lack_diagnostics().then(|| Analysis::new(&fixed.text, &settings));
    for number in 1..=MAX_FIX_ROUNDS {
        let analysis = fixed.analysis.as_ref().or(complete.as_ref()).unwrap_or(analysis);
        let mut fixes = analysis.bulk_fixes(limit);
        select(&fixed.text, &mut fixes);
        let guard = VersionGuard { analysis, text: &fixed.text };
        let mut incompatible = guard.sample_incompatible(&fixes);
        let mut accepted = None;
        for _ in 0..MAX_VERSION_RETRIES {
            let is_compatible = |it: &&Candidate| !incompatible.contains(&get_kind(it));
            let compatible = fixes.iter().filter(is_compatible).collect_vec();
            fixed.withheld_count = fixes.len() - compatible.len();
            if compatible.is_empty() {
                break;
            }
            let round = Round::run(analysis, &fixed.text, &settings, compatible);
            fixed.validation_count += round.validation_count;
            let rejected = guard.find_incompatible(&round.applied);
            if rejected.is_empty() {
                accepted = Some(round);
                break;
            }
            incompatible.extend(rejected);
        }
        let Some(Round { result: Some((text, analysis)), mut applied, edits, .. }) = accepted
        else {
            break;
        };
        applied.sort_by_key(|(diagnostics, _)| diagnostics.range.start);
        fixed.titles.extend(applied.into_iter().map(|(_, fix)| fix.title.clone()));
        fixed.origins.push(Origins::new(edits.into_values()));
        (fixed.text, fixed.analysis) = (text, Some(analysis));
        if number >= MIN_FIX_ROUNDS && number * fixed.text.len() > MAX_FIXED_BYTES {
            break;
        }
    }
    fixed
}

/// Adds to `edits` those of each fix that touches no edit in it, and returns these fixes with their
/// indices. Adjacent fixes may depend on each other, so the later one is deferred to the next
/// round, unless both adjacent edits are deletions.
pub(crate) fn select_disjoint<'a>(
    edits: &mut BTreeMap<usize, &'a Edit>,
    fixes: impl IntoIterator<Item = &'a Candidate>,
) -> Vec<(usize, &'a Candidate)> {
    let mut selected = Vec::new();
    for (index, candidate) in fixes.into_iter().enumerate() {
        let is_free = |edit: &Edit| {
            let before = edits.range(..=edit.range.end).rev().map(|(_, other)| other);
            before.take_while(|other| other.range.end >= edit.range.start).all(|other| {
                let is_adjacent =
                    other.range.end == edit.range.start || other.range.start == edit.range.end;
                is_adjacent && other.text.is_empty() && edit.text.is_empty()
            })
        };
        if candidate.1.edits.iter().all(is_free) {
            edits.extend(candidate.1.edits.iter().map(|edit| (edit.range.start, edit)));
            selected.push((index, candidate));
        }
    }
    selected
}

/// The state of one round of applying the fixes built for `text`.
struct Round<'a> {
    analysis: &'a Analysis,
    text: &'a [u8],
    settings: &'a Settings,
    errors: Errors<'a>,
    /// By their start in `text`.
    edits: BTreeMap<usize, &'a Edit>,
    applied: Vec<&'a Candidate>,
    /// `text` with `edits`.
    result: Option<(Vec<u8>, Analysis)>,
    validation_count: usize,
}

impl<'a> Round<'a> {
    /// `text` is that of `analysis`.
    fn run(
        analysis: &'a Analysis,
        text: &'a [u8],
        settings: &'a Settings,
        fixes: Vec<&'a Candidate>,
    ) -> Self {
        let errors = Errors::of(analysis.module(), &analysis.all_diagnostics());
        let (edits, applied) = Default::default();
        let mut round = Self {
            analysis,
            text,
            settings,
            errors,
            edits,
            applied,
            result: None,
            validation_count: 0,
        };
        // These may uncover any error, which would hide one that another fix introduces.
        let (syntax_fixes, others) = fixes.into_iter().partition(|(diagnostic, fix)| {
            MaskingError::classify(diagnostic.rule, fix.safety) == Some(MaskingError::Syntax)
        });
        round.apply_valid_fixes(syntax_fixes);
        if round.applied.is_empty() {
            round.apply_valid_fixes(others);
        }
        round
    }

    /// Validates all `fixes` at once. If that introduces errors, it retries with the fixes far from
    /// those errors, and then bisects the rest.
    fn apply_valid_fixes(&mut self, fixes: Vec<&'a Candidate>) {
        let mut failures_left =
            MIN_FAILED_VALIDATIONS.max(MAX_TRIED_BYTES / self.text.len().max(1));
        let mut groups = VecDeque::from([(fixes, false)]);
        while let Some((group, was_cleared)) = groups.pop_front().filter(|_| failures_left > 0) {
            let Err(blamed) = self.try_together(&group) else { continue };
            failures_left -= 1;
            // Every fix is suspect, and bisection cannot reach single fixes within the budget.
            let is_hopeless = blamed.len() == group.len() && group.len() > failures_left;
            if group.len() == 1 || is_hopeless {
                continue;
            }
            // A fix can introduce an error far from its edits. If a group without suspects still
            // fails validation, bisect it.
            let (mut suspects, mut cleared) = (Vec::new(), Vec::new());
            for (index, fix) in group.into_iter().enumerate() {
                let is_suspect = was_cleared || blamed.contains(&index);
                if is_suspect { &mut suspects } else { &mut cleared }.push(fix);
            }
            groups.push_front((cleared, true));
            let (first, second) = suspects.split_at(suspects.len() / 2);
            groups.extend([(first.to_vec(), false), (second.to_vec(), false)]);
        }
    }

    /// Applies the non-overlapping `fixes`, or returns the indices of those that fail validation.
    fn try_together(&mut self, fixes: &[&'a Candidate]) -> Result<(), FxHashSet<usize>> {
        let mut edits = self.edits.clone();
        let used = select_disjoint(&mut edits, fixes.iter().copied());
        if used.is_empty() {
            return Ok(());
        }
        let edited = apply_edits(self.text, edits.values().copied());
        if edited == self.text {
            return Err(used.iter().map(|(index, _)| *index).collect());
        }
        self.validation_count += 1;
        let incremental = self.analysis.settings().editable.then(|| {
            analyse_incrementally(self.analysis, &edits.values().copied().cloned().collect_vec())
        });
        let fixed = match incremental.flatten() {
            Some((fixed, _)) if !fixed.may_lack_diagnostics() => fixed,
            _ => Analysis::new(&edited, self.settings),
        };
        let (diagnostics, origins) =
            (fixed.all_diagnostics(), Origins::new(edits.values().copied()));
        let applied_fixes =
            self.applied.iter().chain(used.iter().map(|(_, fix)| fix)).map(|it| (&it.0, &it.1));
        let added_errors = self.errors.added(&diagnostics, &origins, applied_fixes);
        let mut blamed = nearest(&used, &added_errors);
        blamed.extend(ineffective(&used, &diagnostics, &origins));
        if !blamed.is_empty() {
            return Err(blamed);
        }
        (self.result, self.edits) = (Some((edited, fixed)), edits);
        self.applied.extend(used.into_iter().map(|(_, candidate)| candidate));
        Ok(())
    }
}

/// For each offset, the fix that has the nearest edit.
pub(crate) fn nearest(fixes: &[(usize, &Candidate)], offsets: &[usize]) -> FxHashSet<usize> {
    let edits = fixes
        .iter()
        .flat_map(|&(index, (_, fix))| fix.edits.iter().map(move |edit| (&edit.range, index)))
        .sorted_by_key(|(range, _)| range.start)
        .collect_vec();
    let nearest = |&offset: &usize| {
        let after = edits.partition_point(|(range, _)| range.start <= offset);
        let around = edits[after.saturating_sub(1)..].iter().take(2);
        around.min_by_key(|(range, _)| offset.abs_diff(offset.clamp(range.start, range.end)))
    };
    offsets.iter().filter_map(nearest).map(|(_, index)| *index).collect()
}

/// The indices of the `fixes` whose diagnostic is still in `diagnostics`.
fn ineffective(
    fixes: &[(usize, &Candidate)],
    diagnostics: &[Diagnostic],
    origins: &Origins,
) -> Vec<usize> {
    // The text that a fix inserted may have the same error as the text that it replaced.
    let get_original_offset = |diagnostic: &Diagnostic| {
        Some(origins.of(diagnostic.range.start)).filter(|it| !it.is_inserted).map(|it| it.offset)
    };
    let left: FxHashSet<_> =
        diagnostics.iter().filter_map(|it| Some((get_original_offset(it)?, &it.message))).collect();
    let is_left = |old: &Diagnostic| left.contains(&(old.range.start, &old.message));
    fixes.iter().filter(|(_, (old, _))| is_left(old)).map(|(index, _)| *index).collect()
}
