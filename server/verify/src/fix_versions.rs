//! Keeps bulk fixes from breaking a module for another LLVM version that accepts it.
//!
//! Unless the user selected the version, the module may target any version that accepts it. A
//! module that is being edited may be accepted by none, so a version also counts if it reports no
//! more errors than the assumed one.

use std::cell::LazyCell;
use std::ops::Range;

use itertools::Itertools;
use llvet_db::Module;
use llvet_ir::{Entity, EntityKind, Version};
use rustc_hash::FxHashSet;

use crate::fix_all::{Candidate, nearest, select_disjoint};
use crate::fix_validation::{Errors, Origins};
use crate::limits::{
    MAX_BYTES_CHECKED_PER_VERSION, MAX_SAMPLED_ENTITIES_PER_KIND, MAX_SAMPLED_INTRINSICS,
};
use crate::rules::describe_upgrade;
use crate::{Analysis, Diagnostic, Edit, Settings, Severity, apply_edits};

/// A rule's name and a fix's title. Fixes of one kind write the same syntax, so they are withheld
/// together.
pub(crate) type FixKind = (&'static str, String);

pub(crate) fn get_kind((diagnostic, fix): &Candidate) -> FixKind {
    (diagnostic.rule.name, fix.title.clone())
}

pub(crate) struct VersionGuard<'a> {
    pub analysis: &'a Analysis,
    /// The text of `analysis`.
    pub text: &'a [u8],
}

impl VersionGuard<'_> {
    /// In a large module, finds most incompatible kinds before any fix is validated, which is much
    /// more expensive. Finds none in a small module.
    pub fn sample_incompatible(&self, fixes: &[Candidate]) -> FxHashSet<FixKind> {
        if !self.is_large() || !self.analysis.settings().is_version_implicit {
            return FxHashSet::default();
        }
        let disjoint = select_disjoint(&mut Default::default(), fixes);
        let disjoint = disjoint.into_iter().map(|(_, fix)| fix).collect_vec();
        let omissions = omit_unsampled(self.analysis.module(), &disjoint);
        // An excerpt of one huge function costs more than the validation that it could save.
        if 2 * omissions.iter().map(|edit| edit.range.len()).sum::<usize>() < self.text.len() {
            return FxHashSet::default();
        }
        self.compare_versions(&disjoint, &omissions)
    }

    fn is_large(&self) -> bool {
        self.text.len() > MAX_BYTES_CHECKED_PER_VERSION
    }

    /// The kinds among `fixes` that introduce an error for a version that the module may target.
    /// The edits of `fixes` must not overlap. Checks a small module whole, and of a large one a
    /// sample of the entities that each kind edits.
    pub fn find_incompatible(&self, fixes: &[&Candidate]) -> FxHashSet<FixKind> {
        if !self.analysis.settings().is_version_implicit || fixes.is_empty() {
            return FxHashSet::default();
        }
        let module = self.analysis.module();
        let omissions = if self.is_large() { omit_unsampled(module, fixes) } else { Vec::new() };
        self.compare_versions(fixes, &omissions)
    }

    /// Finds the incompatible kinds among `fixes` in the text that `omissions` leave.
    fn compare_versions(&self, fixes: &[&Candidate], omissions: &[Edit]) -> FxHashSet<FixKind> {
        let (module, settings) = (self.analysis.module(), self.analysis.settings());
        let is_omitted = |edit: &Edit| {
            let index = omissions.partition_point(|it| it.range.end <= edit.range.start);
            // An insertion at the start of an omitted entity belongs to that entity.
            let end = edit.range.end.max(edit.range.start + 1);
            omissions.get(index).is_some_and(|it| it.range.start < end)
        };
        let edits = fixes.iter().flat_map(|(_, fix)| &fix.edits).filter(|edit| !is_omitted(edit));
        let edits = edits.chain(omissions).sorted_by_key(|it| (it.range.start, it.range.end));
        // The user's severities are ignored, since LLVM ignores them.
        let excerpt_settings = Settings {
            version: settings.version,
            fragment: settings.fragment || !omissions.is_empty(),
            exhaustive: true,
            ..Settings::default()
        };
        let before = LazyCell::new(|| {
            Excerpt::new(self.text, &omissions.iter().collect_vec(), &excerpt_settings)
        });
        let after = Excerpt::new(self.text, &edits.collect_vec(), &excerpt_settings);

        // The number of errors before the edits, and the offsets of those that the edits add.
        let compare = |version: Version, new_errors: &[Diagnostic]| {
            let mut old_errors = before.find_errors(version);
            let error_count = old_errors.iter().filter(|it| !is_misnamed_intrinsic(it)).count();
            for error in &mut old_errors {
                error.range.start = before.origins.of(error.range.start).offset;
            }
            let fixed = fixes.iter().map(|(diagnostic, fix)| (diagnostic, fix));
            let added = Errors::of(module, &old_errors).added(new_errors, &after.origins, fixed);
            (error_count, added)
        };
        let mut assumed = None;
        let mut kinds = FxHashSet::default();
        let indexed = fixes.iter().copied().enumerate().collect_vec();
        let upgrades = fixes
            .iter()
            .filter(|(diagnostic, _)| diagnostic.rule.reports_auto_upgrade())
            .collect_vec();
        for version in self.analysis.list_other_versions() {
            let new_errors = after.find_errors(version);
            if new_errors.is_empty() && upgrades.is_empty() {
                continue;
            }
            let (assumed_count, assumed_added) = assumed.get_or_insert_with(|| {
                let (count, added) =
                    compare(settings.version, &after.find_errors(settings.version));
                (count, FxHashSet::from_iter(added))
            });
            let (error_count, mut added) = compare(version, &new_errors);
            if error_count > *assumed_count {
                continue;
            }
            // An upgrade preserves this version's program only if it auto-upgrades the same way.
            if !upgrades.is_empty() {
                let own = before.describe_upgrades(version);
                let differs =
                    |it: &&&Candidate| !own.contains(&describe_upgrade(&it.0, settings.version));
                kinds.extend(upgrades.iter().copied().filter(differs).map(|it| get_kind(it)));
            }
            // An error that the assumed version reports too is left to ordinary validation.
            added.retain(|offset| !assumed_added.contains(offset));
            // If neither version accepts the module, neither is the better guess for a repair.
            let allows_repairs = error_count > 0 && error_count == *assumed_count;
            let blamed = nearest(&indexed, &added).into_iter().map(|index| fixes[index]);
            let is_allowed = |it: &Candidate| allows_repairs && it.0.severity == Severity::Error;
            kinds.extend(blamed.filter(|candidate| !is_allowed(candidate)).map(get_kind));
        }
        kinds
    }
}

/// A module's text after some edits.
struct Excerpt {
    analysis: Analysis,
    origins: Origins,
}

impl Excerpt {
    fn new(text: &[u8], edits: &[&Edit], settings: &Settings) -> Self {
        let edits = edits.iter().copied();
        let analysis = Analysis::sharing(&apply_edits(text, edits.clone()).into(), settings);
        Self { analysis, origins: Origins::new(edits) }
    }

    fn describe_upgrades(&self, version: Version) -> FxHashSet<String> {
        let diagnostics = self.analysis.check_module_in_version(version);
        diagnostics
            .iter()
            .filter(|it| it.rule.reports_auto_upgrade())
            .map(|it| describe_upgrade(it, version))
            .collect()
    }

    /// A misnamed intrinsic counts as an error. No back end compiles a call of an unknown one, and
    /// LLVM's correction of a wrong suffix can break the call, as for `llvm.aarch64.sve.ld2.sret`.
    fn find_errors(&self, version: Version) -> Vec<Diagnostic> {
        let mut diagnostics = self.analysis.check_module_in_version(version);
        diagnostics.retain(|it| it.severity == Severity::Error || is_misnamed_intrinsic(it));
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
        diagnostics
    }
}

fn is_misnamed_intrinsic(diagnostic: &Diagnostic) -> bool {
    diagnostic.rule.reports_misnamed_intrinsic() && diagnostic.severity > Severity::Hint
}

/// Edits that delete all entities but the first few that each kind of fix edits, and those that
/// decide how LLVM parses other entities.
fn omit_unsampled(module: &Module, fixes: &[&Candidate]) -> Vec<Edit> {
    let mut intrinsic_count = 0;
    let mut is_context = |entity: &Entity| match &entity.kind {
        EntityKind::Setting(..) | EntityKind::AttributeGroup(..) => true,
        EntityKind::Global(global) if global.name.is_reserved() && global.function().is_some() => {
            intrinsic_count += 1;
            intrinsic_count <= MAX_SAMPLED_INTRINSICS
        }
        _ => false,
    };
    // Each entity owns the text up to the next one.
    let (starts, mut is_kept): (Vec<usize>, Vec<bool>) =
        module.entities().map(|it| (module.range(it.span).start, is_context(it))).unzip();
    let index_at = |offset: usize| starts.partition_point(|&it| it <= offset).saturating_sub(1);
    let by_kind = fixes.iter().into_group_map_by(|(it, fix)| (it.rule.name, &fix.title));
    for group in by_kind.values().filter(|_| !starts.is_empty()) {
        let edits = group.iter().flat_map(|(_, fix)| &fix.edits);
        let edited = edits.map(|it| index_at(it.range.start)..index_at(it.range.end) + 1).dedup();
        edited.take(MAX_SAMPLED_ENTITIES_PER_KIND).for_each(|indices| is_kept[indices].fill(true));
    }
    let ends = starts.iter().skip(1).copied().chain([module.len()]);
    let ranges = starts.iter().zip(ends).map(|(&start, end)| start..end);
    let omitted = ranges.zip(is_kept).filter(|(_, is_kept)| !is_kept).map(|(range, _)| range);
    let merge = |first: Range<usize>, second: Range<usize>| match first.end == second.start {
        true => Ok(first.start..second.end),
        false => Err((first, second)),
    };
    omitted.coalesce(merge).map(|range| Edit { range, text: Vec::new() }).collect()
}
