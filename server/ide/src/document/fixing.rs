//! The fixes of a file's modules, as edits of the file.

use std::ops::Range;

use llvet_ir::Bytes;
use llvet_verify::{Analysis, Diagnostic, Fix, Fixed, Safety};

use super::rewrite::Rewrite;
use super::{Document, DocumentKind, Section};
use crate::limits::MAX_CONFIRMED_FIXES;

/// The result of [`Document::fix_all`].
#[derive(Default)]
pub struct FixedFile {
    pub text: Vec<u8>,
    /// Of the fixes that were applied.
    pub titles: Vec<String>,
    /// How many fixes were left out because another LLVM version would reject their result.
    pub withheld_count: usize,
}

impl Document {
    /// The diagnostics that touch `range`, each with its fixes, the preferred one first.
    pub fn fixes(&self, range: Range<usize>) -> Vec<(Diagnostic, Vec<Fix>)> {
        let touches = |other: &Range<usize>| other.start <= range.end && range.start <= other.end;
        let mut all: Vec<_> =
            self.file_diagnostics.iter().filter(|it| touches(&it.0.range)).cloned().collect();
        if self.suppressions.touches(&range) {
            let unused =
                self.suppressions.report_unused(&self.collect_with_suppressed(), &self.settings);
            all.extend(unused.into_iter().filter(|(hint, _)| touches(&hint.range)));
        }
        for (section, range) in self.sections_in(range.clone()) {
            let fix_to_file =
                |fix: Fix| Some(Fix { edits: section.edits_to_file(fix.edits)?, ..fix });
            let mut fixable = section.analysis().fixes(range);
            llvet_verify::retain_valid_fixes(section.analysis(), &mut fixable);
            all.extend(fixable.into_iter().filter_map(|(diagnostic, fixes)| {
                let fixes = fixes.into_iter().filter_map(fix_to_file).collect();
                Some((self.adapt_diagnostic(section, diagnostic)?, fixes))
            }));
        }
        all.extend(self.list_link_fixes(&range));
        let matcher = self.suppressions.build_matcher();
        all.retain(|(diagnostic, _)| !matcher.is_suppressed(diagnostic));
        all
    }

    /// Whether the file is a lit test. Its errors and legacy forms may be what it tests, so nothing
    /// fixes it in bulk unless the user asks.
    pub fn has_run_lines(&self) -> bool {
        self.has_run_lines
    }

    /// Applies fixes until none is left. `text` is that of the file.
    pub fn fix_all(&mut self, text: &[u8], safety: Safety) -> FixedFile {
        let (text, titles) = self.fix_directives(text, safety);
        let (text, mut file) = (&*text, FixedFile { titles, ..FixedFile::default() });
        let mut replacements = Vec::new();
        let mut last_analysis = None;
        for section in self.get_fixable_sections() {
            let fixed = self.fix_section(section, safety);
            file.withheld_count += fixed.withheld_count;
            if !fixed.titles.is_empty() {
                replacements.push((section.range(), fixed.text));
                file.titles.extend(fixed.titles);
                last_analysis = fixed.analysis;
            }
        }
        (file.text, _) = Rewrite::apply(text, replacements);
        if let Some(analysis) = last_analysis {
            *self = self.reopen(&file.text, analysis);
        }
        file
    }

    /// The document for the fixed `text`. A plain module is not analysed again: `analysis` is the
    /// one that validated the last fixes.
    fn reopen(&self, text: &[u8], analysis: Analysis) -> Self {
        let (mut document, mut plans) =
            Self::lay_out(text, || Bytes::copy_from_slice(text), &self.settings);
        let is_plain = self.kind == DocumentKind::Plain && document.kind == DocumentKind::Plain;
        let Some(plan) = plans.pop().filter(|_| is_plain) else {
            return Self::new(text, &self.settings);
        };
        document.sections = vec![plan.adopt(analysis)];
        document.detect_version();
        document
    }

    /// Leaves `has_fix` set only on those of `diagnostics` that `llvet fix --unsafe` would remove.
    /// They must be in the order of the file.
    pub fn confirm_fixes(&self, diagnostics: &mut [Diagnostic]) {
        let with_fix = diagnostics.iter_mut().filter(|it| it.has_fix);
        let (of_links, mut candidates): (Vec<_>, Vec<_>) =
            with_fix.partition(|it| llvet_lint::link::RULES.contains(&it.rule));
        self.confirm_link_fixes(of_links);
        candidates.iter_mut().for_each(|diagnostic| diagnostic.has_fix = false);
        if candidates.len() > MAX_CONFIRMED_FIXES {
            return;
        }
        for section in self.get_fixable_sections().filter(|_| !self.has_run_lines) {
            let range = section.range();
            let start = candidates.partition_point(|it| it.range.start < range.start);
            let end = candidates.partition_point(|it| it.range.start <= range.end);
            if start < end {
                let fixed = self.fix_section(section, Safety::Unsafe);
                let is_resolved = fixed.find_resolved();
                for diagnostic in &mut candidates[start..end] {
                    let offset = diagnostic.range.start - range.start;
                    diagnostic.has_fix = is_resolved(diagnostic.rule.name, offset);
                }
            }
        }
    }

    /// Leaves suppressed diagnostics unfixed.
    fn fix_section(&self, section: &Section, safety: Safety) -> Fixed {
        llvet_verify::fix_selected(section.analysis(), safety, |text, fixes| {
            let suppressions = self.suppressions.parse_fixed_module(text);
            let matcher = suppressions.build_matcher();
            fixes.retain_mut(|(it, _)| {
                !matcher.is_suppressed(it) && self.target_flags.adjust(it, section)
            });
        })
    }

    /// The sections whose analysed text is the file's own.
    fn get_fixable_sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.is_read_verbatim())
    }
}
