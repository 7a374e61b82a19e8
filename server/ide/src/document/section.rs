//! One module of a file, with offsets mapped between the two.

use std::ops::Range;
use std::sync::Arc;

use llvet_db::Module;
use llvet_ir::Bytes;
use llvet_verify::{Analysis, Diagnostic, Edit, Settings};

use super::dumps::DumpSource;
use super::layout::{Heading, Scope, SectionRange};
use super::rewrite::{Rewrite, differing_ranges};
use super::tool_layout::TargetErrors;
use crate::refactor::{ApplicabilityCache, Refactoring};

/// The text that is analysed where it is not the file's own, and the steps that made it.
#[derive(Clone)]
pub(super) struct Expansion {
    pub text: Vec<u8>,
    pub steps: Vec<Rewrite>,
}

#[derive(Clone)]
enum AnalysisSource {
    Owned(Arc<Analysis>),
    /// It is never edited: an edit of a dump makes new sections.
    Dump(DumpSource),
}

#[derive(Clone)]
pub struct Section {
    part: SectionRange,
    expansion: Option<Expansion>,
    analysis: AnalysisSource,
    /// Both caches are cleared whenever `analysis` changes.
    applicability: ApplicabilityCache,
    target_errors: TargetErrors,
}

/// A part of a file that is not analysed yet.
pub(super) struct Plan {
    part: SectionRange,
    expansion: Option<Expansion>,
}

impl Plan {
    pub fn new(part: SectionRange, expansion: Option<Expansion>) -> Self {
        Self { part, expansion }
    }

    pub fn range(&self) -> &Range<usize> {
        &self.part.range
    }

    /// `slice` returns the bytes in a range of the file.
    pub fn lower(&self, slice: impl Fn(Range<usize>) -> Bytes, settings: &Settings) -> Module {
        let text = match &self.expansion {
            Some(expansion) => Bytes::copy_from_slice(&expansion.text),
            None => slice(self.part.range.clone()),
        };
        Analysis::lower(&text, settings)
    }

    /// `module` is the result of [`Self::lower`].
    pub fn check(self, module: Module, settings: &Settings) -> Section {
        let settings = Settings { fragment: self.part.scope != Scope::Module, ..settings.clone() };
        self.adopt(Analysis::of(module, &settings))
    }

    /// Takes over `analysis`, which must be that of this part's text, as a whole module.
    pub fn adopt(self, analysis: Analysis) -> Section {
        self.into_section(Arc::new(analysis))
    }

    /// Takes over the analysis of `old`, which was this part before `replaced` became `inserted`.
    pub fn reuse(
        self,
        old: Section,
        replaced: &Range<usize>,
        inserted: &[u8],
    ) -> Result<Section, Box<Self>> {
        let Section { part, expansion, analysis: AnalysisSource::Owned(mut analysis), .. } = old
        else {
            return Err(self.into());
        };
        let was = part.range;
        let moved = |offset: usize| offset + inserted.len() - replaced.len();
        let is = &self.part.range;
        match (&expansion, &self.expansion) {
            _ if part.scope != self.part.scope => return Err(self.into()),
            (Some(old), Some(new)) if old.text == new.text => {}
            (Some(old), Some(new)) => {
                let (old, differing) = differing_ranges(&old.text, &new.text);
                Arc::make_mut(&mut analysis).edit(old, &new.text[differing]);
            }
            (None, None) if was.end <= replaced.start && was == *is => {}
            (None, None)
                if replaced.end <= was.start && *is == (moved(was.start)..moved(was.end)) => {}
            (None, None)
                if was.start <= replaced.start
                    && replaced.end <= was.end
                    && *is == (was.start..moved(was.end)) =>
            {
                let within = replaced.start - was.start..replaced.end - was.start;
                Arc::make_mut(&mut analysis).edit(within, inserted);
            }
            _ => return Err(self.into()),
        }
        Ok(self.into_section(analysis))
    }

    fn into_section(self, analysis: Arc<Analysis>) -> Section {
        let Self { part, expansion } = self;
        let analysis = AnalysisSource::Owned(analysis);
        Section {
            part,
            expansion,
            analysis,
            applicability: ApplicabilityCache::default(),
            target_errors: TargetErrors::default(),
        }
    }
}

impl Section {
    pub(super) fn from_dump(part: SectionRange, source: DumpSource) -> Self {
        let analysis = AnalysisSource::Dump(source);
        Self {
            part,
            expansion: None,
            analysis,
            applicability: ApplicabilityCache::default(),
            target_errors: TargetErrors::default(),
        }
    }

    /// A section that is a whole file.
    pub(super) fn from_analysis(analysis: Analysis) -> Self {
        Plan::new(SectionRange::new(None, 0..analysis.module().len(), Scope::Module), None)
            .adopt(analysis)
    }

    pub(super) fn into_analysis(self) -> Analysis {
        match self.analysis {
            AnalysisSource::Owned(analysis) => Arc::unwrap_or_clone(analysis),
            AnalysisSource::Dump(source) => source.get_analysis().clone(),
        }
    }

    /// A section of a dump is analysed by the first call.
    pub fn analysis(&self) -> &Analysis {
        match &self.analysis {
            AnalysisSource::Owned(analysis) => analysis,
            AnalysisSource::Dump(source) => source.get_analysis(),
        }
    }

    fn get_dump_source(&self) -> Option<&DumpSource> {
        match &self.analysis {
            AnalysisSource::Owned(_) => None,
            AnalysisSource::Dump(source) => Some(source),
        }
    }

    /// The `;--- name.ll` or `*** IR Dump …` line above it. Its range is in the file.
    pub fn heading(&self) -> Option<&Heading> {
        self.part.heading.as_ref()
    }

    /// For a section of a dump, its heading up to the name of the pass: `After GVNPass`.
    pub fn describe_pass(&self) -> Option<String> {
        self.get_dump_source()?.describe_pass()
    }

    /// Where its text is in the file.
    pub fn range(&self) -> Range<usize> {
        self.part.range.clone()
    }

    pub(super) fn scope(&self) -> Scope {
        self.part.scope
    }

    pub(super) fn has_version_of(&self, settings: &Settings) -> bool {
        let current = self.analysis().settings();
        (current.version, current.newer_version) == (settings.version, settings.newer_version)
    }

    pub(super) fn recheck(&mut self, settings: &Settings) {
        let settings =
            Settings { fragment: self.analysis().settings().fragment, ..settings.clone() };
        self.analysis_mut().recheck(&settings);
    }

    /// Whether the analysed text differs from the file's.
    pub(super) fn is_expanded(&self) -> bool {
        self.expansion.is_some() || self.get_dump_source().is_some_and(|it| !it.is_verbatim())
    }

    /// Whether the tools read the file's own text.
    pub(super) fn is_read_verbatim(&self) -> bool {
        !self.is_expanded() && !self.part.expectation.is_input_unknown
    }

    pub(super) fn analysis_mut(&mut self) -> &mut Analysis {
        (self.applicability, self.target_errors) = Default::default();
        match &mut self.analysis {
            AnalysisSource::Owned(analysis) => Arc::make_mut(analysis),
            AnalysisSource::Dump(_) => unreachable!("the sections of a dump are never edited"),
        }
    }

    /// For an edit inside a section that is not expanded.
    pub(super) fn edit(&mut self, replaced: Range<usize>, inserted: &[u8]) {
        let within = self.to_analysis(replaced.clone());
        self.part.range.end = self.part.range.end + inserted.len() - replaced.len();
        self.analysis_mut().edit(within, inserted);
    }

    /// The section's ranges in the file.
    pub(super) fn ranges_mut(&mut self) -> impl Iterator<Item = &mut Range<usize>> {
        let SectionRange { heading, range, .. } = &mut self.part;
        heading.iter_mut().map(|heading| &mut heading.range).chain([range])
    }

    fn steps(&self) -> impl DoubleEndedIterator<Item = &Rewrite> {
        self.expansion.iter().flat_map(|expansion| &expansion.steps)
    }

    /// The range in the file of a range in the analysis.
    pub fn to_file(&self, range: Range<usize>) -> Range<usize> {
        if let Some(source) = self.get_dump_source() {
            return source.map_to_file(range);
        }
        let range = self.steps().rfold(range, |range, step| step.back(range));
        let Range { start, end } = self.part.range;
        (start + range.start).min(end)..(start + range.end).min(end)
    }

    /// The range in the analysis of a range in the file, clamped to this section.
    pub fn to_analysis(&self, range: Range<usize>) -> Range<usize> {
        if let Some(source) = self.get_dump_source() {
            return source.map_to_analysis(range);
        }
        let Range { start, end } = self.part.range;
        let range = range.start.clamp(start, end) - start..range.end.clamp(start, end) - start;
        self.steps().fold(range, |range, step| step.forward(range))
    }

    /// `None` if the edit would change text that is not in the file, such as a `sed` replacement.
    pub fn edit_to_file(&self, edit: Edit) -> Option<Edit> {
        self.get_dump_source()
            .is_none_or(|it| it.can_edit(&edit.range, &edit.text))
            .then_some(())?;
        let mut steps = self.steps().rev();
        steps.try_fold(edit.range.clone(), |range, step| {
            (!step.overlaps(&range)).then(|| step.back(range))
        })?;
        Some(Edit { range: self.to_file(edit.range), ..edit })
    }

    pub fn edits_to_file(&self, edits: Vec<Edit>) -> Option<Vec<Edit>> {
        edits.into_iter().map(|edit| self.edit_to_file(edit)).collect()
    }

    /// Whether a refactoring may have edits for a range of the analysis.
    pub fn may_refactor(&self, refactoring: Refactoring, range: Range<usize>) -> bool {
        // What appears unused in a template or a module fragment may have uses elsewhere.
        let is_whole = self.part.scope == Scope::Module && self.is_read_verbatim();
        self.part.scope != Scope::Blocks
            && (is_whole || !refactoring.is_of_whole_module())
            && self.applicability.may_apply(refactoring, self.analysis().module(), range)
    }

    /// `None` if the diagnostic may be caused by text that the dump omits.
    pub(super) fn diagnostic_to_file(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        (!self.part.expectation.is_input_unknown).then_some(())?;
        if self.part.scope == Scope::Blocks && !super::rules::holds_for_lone_blocks(diagnostic.rule)
        {
            return None;
        }
        if let Some(triple) = &self.part.tool_triple
            && self.target_errors.excludes(&diagnostic, self.analysis(), triple)
        {
            return None;
        }
        if self.part.expectation.covers(&diagnostic, self.analysis().settings()) {
            self.part.expectation.mark_as_expected(&mut diagnostic);
        }
        let related = diagnostic.related.iter_mut().map(|(range, _)| range);
        for range in related.chain([&mut diagnostic.range]) {
            *range = self.to_file(range.clone());
        }
        Some(diagnostic)
    }
}
