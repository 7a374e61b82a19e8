//! A file as one or more modules: a plain file, a `split-file` or `sed` test, or a dump of passes.

mod dumps;
mod editing;
mod expected_errors;
mod fixing;
mod flex;
mod layout;
mod linking;
mod not_text;
mod rewrite;
mod rules;
mod section;
mod suppression;
mod target_flags;
mod test_layout;
mod test_lines;
#[cfg(test)]
mod tests;
mod tool_layout;
mod unchecked;
mod version;

use std::ops::Range;
use std::sync::Arc;

use llvet_dump::Dump;
use llvet_ir::Bytes;
use llvet_lit::link_commands::LinkCommand;
use llvet_lit::{Script, split_file};
use llvet_parallel::map_in_turn;
use llvet_verify::limits::MAX_DIAGNOSTICS;
use llvet_verify::{Analysis, Diagnostic, Fix, Settings};

pub use dumps::ModuleDefinition;
pub use layout::Heading;
pub use linking::LinkDiagnostic;
pub use rewrite::differing_ranges;
pub use section::Section;
pub(crate) use suppression::Suppressions;
pub use test_lines::Directive;
pub use version::{DetectedVersion, Producer, VersionSource};

use dumps::DumpState;
use flex::Preamble;
use layout::Layout;
use section::Plan;
use version::SearchState;

/// Its offsets count from the start of the file. The default one is empty.
#[derive(Clone, Default)]
pub struct Document {
    /// As the caller gave them. Each section has them with `version` applied.
    settings: Settings,
    version: DetectedVersion,
    search: SearchState,
    sections: Vec<Section>,
    /// Set for a pass dump.
    dump: Option<Arc<DumpState>>,
    directives: Vec<Directive>,
    /// Those that a `RUN` line gives to FileCheck.
    check_prefixes: Vec<String>,
    /// Diagnostics about the file, rather than about a module in it.
    file_diagnostics: Vec<(Diagnostic, Vec<Fix>)>,
    suppressions: Suppressions,
    /// Their inputs are indices in `sections`.
    link_commands: Vec<LinkCommand>,
    /// The conflicts with other files.
    link_diagnostics: Vec<LinkDiagnostic>,
    /// An edit that starts at or before this offset can change the layout.
    volatile_until: usize,
    is_rejected: bool,
    has_run_lines: bool,
    target_flags: target_flags::TargetFlags,
    depends_on_layout: bool,
    kind: DocumentKind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum DocumentKind {
    /// A single unexpanded module that is not a test.
    Plain,
    /// A test, or a file in parts.
    #[default]
    Test,
    Dump,
    FlexLexer,
}

/// Why `text` cannot be read as one module: it is binary, too large, or a pass dump.
pub fn explain_non_module(text: &[u8]) -> Option<String> {
    let is_dump = || {
        llvet_dump::contains_marker(text)
            && !Script::parse(text).is_test()
            && Dump::scan(&Bytes::copy_from_slice(text)).is_some()
    };
    let rejection =
        rules::get_rejection(text, text.len()).map(|(diagnostic, _)| diagnostic.message);
    rejection.or_else(|| {
        is_dump().then(|| "this is a pass dump, not one module; see 'llvet passes'".into())
    })
}

impl Document {
    pub fn new(text: &[u8], settings: &Settings) -> Self {
        Self::sharing(&Bytes::copy_from_slice(text), settings)
    }

    /// Like [`Self::new`], but shares `text` instead of copying it.
    pub fn sharing(text: &Bytes, settings: &Settings) -> Self {
        let mut document = Self::lower(text, settings);
        document.update_version();
        document
    }

    /// A document for navigation, which has run no rule. Its version is only a lower bound until
    /// [`Self::update_version`].
    pub fn lower(text: &Bytes, settings: &Settings) -> Self {
        let (mut document, plans) = Self::lay_out(text, || text.clone(), settings);
        if document.dump.is_some() {
            return document;
        }
        let (plans, modules): (Vec<_>, Vec<_>) = map_in_turn(plans, |plan| {
            let module = plan.lower(|range| text.slice(range), settings);
            (plan, module)
        })
        .into_iter()
        .unzip();
        document.version = DetectedVersion::find_lower_bound(settings, modules.iter()).0;
        let settings = document.version.apply_to(settings);
        let lowered = plans.into_iter().zip(modules);
        document.sections = lowered.map(|(plan, module)| plan.check(module, &settings)).collect();
        document
    }

    /// Computes the diagnostics of the sections that lack them, in parallel.
    pub fn verify(&self) {
        if let Some(dump) = &self.dump {
            dump.get_diagnostics();
            return;
        }
        let analyses = self.sections.iter().map(Section::analysis);
        map_in_turn(Vec::from_iter(analyses.filter(|it| !it.is_verified())), Analysis::verify);
    }

    pub fn version(&self) -> &DetectedVersion {
        &self.version
    }

    /// The document without its sections, and the plans for those sections. A dump has its sections
    /// and no plans. `share_text` returns `text`.
    fn lay_out(
        text: &[u8],
        share_text: impl FnOnce() -> Bytes,
        settings: &Settings,
    ) -> (Self, Vec<Plan>) {
        let mut document = Self { settings: settings.clone(), ..Self::default() };
        if let Some(rejection) = rules::get_rejection(text, text.len()) {
            return document.reject(rejection);
        }
        let is_marked = layout::could_matter(text);
        let script = if is_marked { Script::parse(text) } else { Script::default() };
        let parts = if is_marked { split_file::list_parts(text, &script) } else { Vec::new() };
        match flex::scan_preamble(text) {
            Preamble::Flex if !script.is_test() => {
                document.file_diagnostics.extend(rules::report_flex_lexer(settings));
                document.kind = DocumentKind::FlexLexer;
                return (document, Vec::new());
            }
            Preamble::Flex => document.volatile_until = usize::MAX,
            Preamble::IrUntil(end) => document.volatile_until = end,
        }
        let (layout, expansions) = if !is_marked {
            (Layout::whole(text, DocumentKind::Plain), Vec::new())
        } else if let Some(layout) = test_layout::lay_out(text, &script, &parts) {
            // Tests quote the headings of dumps in their comments.
            layout
        } else if !llvet_dump::contains_marker(text) {
            (Layout::whole(text, DocumentKind::Plain), Vec::new())
        } else if let Some(dump) = Dump::scan(&share_text()) {
            (document.open_dump(dump), Vec::new())
        } else {
            // Whether headings are only quoted depends on the whole module.
            (Layout { is_volatile: true, ..Layout::whole(text, DocumentKind::Plain) }, Vec::new())
        };
        document.read_script(text, &script, &parts);
        let mut expansions = expansions.into_iter();
        document.link_commands =
            linking::list_link_commands(text, &layout.parts, document.has_run_lines);
        if is_marked {
            let starts = layout.parts.iter().map(|part| part.range.start);
            let section_starts =
                Vec::from_iter(starts.chain(document.sections.iter().map(|it| it.range().start)));
            let (suppressions, invalid) = Suppressions::parse(text, &section_starts, settings);
            document.suppressions = suppressions;
            document.file_diagnostics.extend(invalid);
        }
        let omissions = layout.omissions.into_iter().take(MAX_DIAGNOSTICS);
        document
            .file_diagnostics
            .extend(omissions.filter_map(|it| rules::report_omission(it, settings)));
        document.kind = layout.kind;
        // Whether a file without `RUN` lines is split depends on the code before its first part.
        if layout.is_volatile || !script.is_test() && !parts.is_empty() {
            document.volatile_until = usize::MAX;
        }
        let plans =
            layout.parts.into_iter().map(|part| Plan::new(part, expansions.next().flatten()));
        (document, plans.collect())
    }

    fn reject(mut self, cause: (Diagnostic, Vec<Fix>)) -> (Self, Vec<Plan>) {
        (self.file_diagnostics, self.is_rejected) = (vec![cause], true);
        (self, Vec::new())
    }

    /// Such a file has no sections, so nothing edits it.
    pub fn is_flex_lexer(&self) -> bool {
        self.kind == DocumentKind::FlexLexer
    }

    /// Why the file was not analysed at all. This is also its only diagnostic.
    pub fn get_rejection(&self) -> Option<&str> {
        self.is_rejected.then(|| self.file_diagnostics[0].0.message.as_str())
    }

    /// In the order of the file.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The sections that `range` touches, each with the intersection in section offsets.
    pub fn sections_in(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (&Section, Range<usize>)> {
        let first = self.sections.partition_point(|section| section.range().end < range.start);
        let touched =
            self.sections[first..].iter().take_while(move |it| it.range().start <= range.end);
        touched.map(move |section| (section, section.to_analysis(range.start..range.end)))
    }

    /// The lines for lit and FileCheck, in order.
    pub fn directives(&self) -> &[Directive] {
        &self.directives
    }

    /// Each range of two or more directives of one kind on consecutive lines.
    pub fn directive_runs(&self) -> impl Iterator<Item = Range<usize>> {
        let runs = self.directives.chunk_by(|a, b| b.continues_run && a.is_check == b.is_check);
        runs.filter_map(|run| match run {
            [first, .., last] => Some(first.keyword.start..last.rest.end),
            _ => None,
        })
    }

    /// In the order of the file.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all = self.collect_with_suppressed();
        let unused = self.suppressions.report_unused(&all, &self.settings);
        all.extend(unused.into_iter().map(|(hint, _)| hint));
        self.suppressions.retain_unsuppressed(&mut all);
        all.sort_by_key(|it| it.range.start);
        all
    }

    fn collect_with_suppressed(&self) -> Vec<Diagnostic> {
        self.verify();
        let mut all: Vec<_> =
            self.file_diagnostics.iter().map(|(diagnostic, _)| diagnostic.clone()).collect();
        all.extend(self.report_raised_version());
        all.extend(self.collect_link_diagnostics().into_iter().map(|it| it.diagnostic));
        if let Some(dump) = &self.dump {
            all.extend_from_slice(dump.get_diagnostics());
            return all;
        }
        for section in &self.sections {
            let in_section = section.analysis().diagnostics();
            all.extend(in_section.into_iter().filter_map(|it| self.adapt_diagnostic(section, it)));
        }
        all
    }

    /// Maps a diagnostic of `section` to the file.
    fn adapt_diagnostic(
        &self,
        section: &Section,
        mut diagnostic: Diagnostic,
    ) -> Option<Diagnostic> {
        if self.has_run_lines || self.kind == DocumentKind::Dump {
            rules::demote_undefined_behavior(&mut diagnostic, &self.settings);
        }
        self.target_flags.adjust(&mut diagnostic, section).then_some(())?;
        section.diagnostic_to_file(diagnostic)
    }
}
