//! A file's link diagnostics and their fixes: those from its own `llvm-link` commands, and those
//! from a [`crate::link::LinkSet`].

use std::ops::Range;

use itertools::Itertools;
use llvet_db::Module;
use llvet_lint::link::{Conflict, LinkChecker, Member, Repair};
use llvet_lit::Script;
use llvet_lit::link_commands::{LinkCommand, find_link_commands};
use llvet_verify::{
    Analysis, Diagnostic, Fix, Safety, Settings, Severity, apply_edits, retain_valid_fixes,
};

use super::fixing::FixedFile;
use super::layout::{Scope, SectionRange};
use super::rewrite::Rewrite;
use super::{Document, Section, Suppressions};
use crate::limits::{MAX_LINK_FIX_ATTEMPTS, MAX_LINK_QUICK_FIXES};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkDiagnostic {
    pub(crate) diagnostic: Diagnostic,
    section_index: usize,
    repairs: Vec<Repair>,
}

impl LinkDiagnostic {
    /// `conflict` at its side `side_index`, for a file that is one module.
    pub(crate) fn new(conflict: &Conflict, side_index: usize) -> Self {
        let side = &conflict.sides[side_index];
        let diagnostic = Diagnostic {
            rule: conflict.rule,
            severity: conflict.severity,
            range: side.range.clone(),
            message: conflict.message.clone(),
            related: Vec::new(),
            has_fix: side.repairs.iter().any(|repair| repair.get_safety() != Safety::Optional),
        };
        Self { diagnostic, section_index: 0, repairs: side.repairs.clone() }
    }

    /// Unique among the link diagnostics of a file, and ordered by position.
    pub(crate) fn get_key(diagnostic: &Diagnostic) -> (usize, usize, &'static str) {
        (diagnostic.range.start, diagnostic.range.end, diagnostic.rule.name)
    }
}

/// The commands that link `parts`, which are those of `text`.
pub(super) fn list_link_commands(
    text: &[u8],
    parts: &[SectionRange],
    is_test: bool,
) -> Vec<LinkCommand> {
    if !is_test || parts.iter().all(|part| part.heading.is_none()) {
        return Vec::new();
    }
    let script = Script::parse(text);
    let names =
        parts.iter().zip(0..).filter_map(|(it, index)| Some((&*it.heading.as_ref()?.title, index)));
    find_link_commands(&script, names)
}

/// The range of a section in the file, and its new text.
type SectionText = (Range<usize>, Vec<u8>);

impl Document {
    /// `None` unless the whole file is one module, so that `llvm-link` could read it.
    pub(crate) fn get_linkable_module(&self) -> Option<(&Module, &Suppressions)> {
        let [section] = self.sections() else { return None };
        let is_whole = section.scope() == Scope::Module && section.range().start == 0;
        (is_whole && !section.is_expanded())
            .then(|| (section.analysis().module(), &self.suppressions))
    }

    /// The conflicts with other files. They hold until the next edit, which the caller must not make.
    pub fn set_link_diagnostics(&mut self, diagnostics: Vec<LinkDiagnostic>) {
        self.link_diagnostics = diagnostics;
    }

    /// The index of `diagnostic` among those given to [`Self::set_link_diagnostics`].
    pub fn find_link_diagnostic(&self, diagnostic: &Diagnostic) -> Option<usize> {
        let get_key = |it: &LinkDiagnostic| LinkDiagnostic::get_key(&it.diagnostic);
        self.link_diagnostics
            .binary_search_by_key(&LinkDiagnostic::get_key(diagnostic), get_key)
            .ok()
    }

    /// The other sections that a `RUN` line links with `section`, which must be of this document.
    pub fn list_linked_sections(&self, section: &Section) -> impl Iterator<Item = &Section> {
        let index = self.sections.element_offset(section);
        let groups = self.link_commands.iter().map(|command| &command.inputs);
        let groups = groups.filter(move |group| index.is_some_and(|it| group.contains(&it)));
        let others = groups.flatten().unique().filter(move |&&other| Some(other) != index);
        others.map(|&other| &self.sections[other])
    }

    /// With the configured severities, and including those that are suppressed.
    pub(super) fn collect_link_diagnostics(&self) -> Vec<LinkDiagnostic> {
        let of_commands = self.link_commands.iter().flat_map(|command| {
            let sections = command.inputs.iter().map(|&index| &self.sections[index]);
            let members = sections.map(|section| Member {
                name: section.heading().map_or("", |heading| &heading.title),
                module: section.analysis().module(),
            });
            let conflicts = LinkChecker::default().check(&members.collect_vec()).into_iter();
            conflicts.map(|conflict| {
                let indices = conflict.sides.each_ref().map(|it| command.inputs[it.member]);
                (self.locate_conflict(&conflict, indices), command.is_negated)
            })
        });
        let all = self.link_diagnostics.iter().map(|it| (it.clone(), false)).chain(of_commands);
        let all = all.sorted_by_key(|(_, is_expected)| *is_expected);
        let all = all.unique_by(|(it, _)| LinkDiagnostic::get_key(&it.diagnostic));
        let configure = |(mut link, is_expected): (LinkDiagnostic, bool)| {
            let diagnostic = &mut link.diagnostic;
            let is_expected = is_expected && diagnostic.severity == Severity::Error;
            if let Some(&severity) = self.settings.severities.get(diagnostic.rule.name) {
                diagnostic.severity = severity?;
            }
            if is_expected {
                diagnostic.severity = Severity::Hint;
                diagnostic.message += " (expected: a RUN line requires 'llvm-link' to fail)";
            }
            Some(link)
        };
        all.filter_map(configure).collect()
    }

    /// `section_indices` has the section of each side of `conflict`.
    fn locate_conflict(&self, conflict: &Conflict, section_indices: [usize; 2]) -> LinkDiagnostic {
        let [range, other_range] = [0, 1].map(|side| {
            self.sections[section_indices[side]].to_file(conflict.sides[side].range.clone())
        });
        let mut link = LinkDiagnostic::new(conflict, 0);
        link.section_index = section_indices[0];
        link.diagnostic.range = range;
        link.diagnostic.related = vec![(other_range, conflict.sides[1].label.into())];
        link
    }

    /// The link diagnostics that touch `range`, with their valid fixes.
    pub(super) fn list_link_fixes(&self, range: &Range<usize>) -> Vec<(Diagnostic, Vec<Fix>)> {
        let touching = self.collect_link_diagnostics().into_iter().filter(|it| {
            it.diagnostic.range.start <= range.end && range.start <= it.diagnostic.range.end
        });
        let build = |LinkDiagnostic { diagnostic, section_index, repairs }| {
            let section = &self.sections[section_index];
            let fixes = repairs.iter().filter_map(|it| it.build_fix(section.analysis().module()));
            let mut candidates = [(diagnostic, fixes.collect())];
            retain_valid_fixes(section.analysis(), &mut candidates);
            let [(diagnostic, fixes)] = candidates;
            let to_file = |fix: Fix| Some(Fix { edits: section.edits_to_file(fix.edits)?, ..fix });
            (diagnostic, fixes.into_iter().filter_map(to_file).collect())
        };
        touching.take(MAX_LINK_QUICK_FIXES).map(build).collect()
    }

    /// Applies the unsafe fixes of the link diagnostics. `text` is that of the file. The document
    /// then lacks the diagnostics from [`Self::set_link_diagnostics`], if anything was fixed.
    pub fn fix_links(&mut self, text: &[u8]) -> FixedFile {
        let (replacements, fixed) = self.repair_sections();
        let (text, _) = Rewrite::apply(text, replacements);
        if !fixed.is_empty() {
            *self = Self::new(&text, &self.settings);
        }
        let titles = fixed.into_iter().map(|link| link.repairs[0].title.clone()).collect();
        FixedFile { text, titles, withheld_count: 0 }
    }

    /// Leaves `has_fix` set only on those of `diagnostics` that [`Self::fix_links`] would fix.
    pub(super) fn confirm_link_fixes(&self, diagnostics: Vec<&mut Diagnostic>) {
        let is_fixed_in_bulk = !diagnostics.is_empty() && !self.has_run_lines();
        let fixed = if is_fixed_in_bulk { self.repair_sections().1 } else { Vec::new() };
        let keys =
            fixed.iter().map(|it| LinkDiagnostic::get_key(&it.diagnostic)).sorted().collect_vec();
        for diagnostic in diagnostics {
            diagnostic.has_fix = keys.binary_search(&LinkDiagnostic::get_key(diagnostic)).is_ok();
        }
    }

    /// The repaired sections, and the diagnostics that were fixed.
    fn repair_sections(&self) -> (Vec<SectionText>, Vec<LinkDiagnostic>) {
        let matcher = self.suppressions.build_matcher();
        let mut all = self.collect_link_diagnostics();
        all.retain(|it| it.diagnostic.has_fix && !matcher.is_suppressed(&it.diagnostic));
        all.sort_by_key(|it| it.section_index);
        let (mut replacements, mut fixed) = (Vec::new(), Vec::new());
        for links in all.chunk_by(|left, right| left.section_index == right.section_index) {
            let section = &self.sections[links[0].section_index];
            let mut analysis = section.analysis().clone();
            let repaired = repair_by_bisection(&mut analysis, links);
            if !repaired.is_empty() {
                // Attributes are adapted only once the types match.
                try_repairs(&mut analysis, &repaired);
                replacements.push((section.range(), analysis.module().to_bytes()));
                fixed.extend(repaired);
            }
        }
        (replacements, fixed)
    }
}

/// Returns those of `links` whose repairs were applied to `analysis`.
fn repair_by_bisection(analysis: &mut Analysis, links: &[LinkDiagnostic]) -> Vec<LinkDiagnostic> {
    let (mut batches, mut repaired) = (vec![links], Vec::new());
    for _ in 0..MAX_LINK_FIX_ATTEMPTS {
        let Some(batch) = batches.pop() else { break };
        if try_repairs(analysis, batch) {
            repaired.extend_from_slice(batch);
        } else if batch.len() > 1 {
            let (first, second) = batch.split_at(batch.len() / 2);
            batches.extend([second, first]);
        }
    }
    repaired
}

/// Applies the preferred repair of each of `links`, unless they overlap or introduce an error.
fn try_repairs(analysis: &mut Analysis, links: &[LinkDiagnostic]) -> bool {
    let repairs = links.iter().map(|link| &link.repairs[0]).collect_vec();
    let Some(edits) = Repair::build_edits(&repairs, analysis.module()) else { return false };
    let fix = Fix { title: String::new(), safety: Safety::Unsafe, edits };
    let mut candidates = [(links[0].diagnostic.clone(), vec![fix])];
    retain_valid_fixes(analysis, &mut candidates);
    let Some(fix) = candidates[0].1.first() else { return false };
    let settings = Settings::clone(analysis.settings());
    *analysis = Analysis::new(&apply_edits(&analysis.module().to_bytes(), &fix.edits), &settings);
    true
}
