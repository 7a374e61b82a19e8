//! The analyses of a dump's sections. Sections with the same text share one.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use llvet_dump::{Content, Dump};
use llvet_ir::Bytes;
use llvet_verify::{Analysis, Diagnostic, Settings};
use rustc_hash::FxHashMap;

use crate::document::{DetectedVersion, Document};

/// Blocks that were dumped alone are analysed inside this function.
const BLOCKS_PREFIX: &[u8] = b"define void @loop() {\n";
const BLOCKS_SUFFIX: &[u8] = b"\n}";

pub struct DumpState {
    pub dump: Arc<Dump>,
    /// From the first module. A section whose syntax is newer is checked against a newer version.
    pub version: DetectedVersion,
    pub(super) settings: Settings,
    /// By text id.
    results: Vec<TextResults>,
    /// Those that are reported, with offsets in the file.
    pub(super) diagnostics: OnceLock<Vec<Diagnostic>>,
}

#[derive(Default)]
struct TextResults {
    /// Kept only for sections that a request has read.
    analysis: OnceLock<Box<Analysis>>,
    diagnostics: OnceLock<Arc<[Diagnostic]>>,
}

/// Unlike `OnceLock::get_or_init`, it never blocks: `compute` may run jobs of the thread pool that
/// need the same cell.
pub(super) fn get_or_compute<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

impl DumpState {
    pub fn new(dump: Dump, settings: &Settings) -> Self {
        // An edit scans the dump again, so no analysis is ever edited. Unused code is not
        // faded, since only its first copy would be.
        let settings = Settings { editable: false, reports_unused: false, ..settings.clone() };
        let first = dump.sections().iter().find(|section| section.content == Content::Module);
        let module =
            first.map(|it| Analysis::lower(&dump.text().slice(it.range.clone()), &settings));
        let version = DetectedVersion::find_lower_bound(&settings, module.iter()).0;
        let text_count = dump.sections().iter().map(|it| it.text_id + 1).max().unwrap_or(0);
        let results = (0..text_count).map(|_| TextResults::default()).collect();
        Self { dump: dump.into(), version, settings, results, diagnostics: OnceLock::new() }
    }

    /// Takes over the diagnostics of the sections that an edit left unchanged.
    pub fn reuse_diagnostics(&self, old: &Self) {
        if self.version != old.version {
            return;
        }
        let cached = old.list_results().filter_map(|(key, it)| Some((key, it.diagnostics.get()?)));
        let cached = FxHashMap::from_iter(cached);
        for (key, results) in self.list_results() {
            if let Some(&diagnostics) = cached.get(&key) {
                #[cfg(debug_assertions)]
                cov_mark::hit!(dump_diagnostics_reused);
                results.diagnostics.get_or_init(|| diagnostics.clone());
            }
        }
    }

    /// Each distinct text once.
    fn list_results(&self) -> impl Iterator<Item = ((Content, &[u8]), &TextResults)> {
        let mut is_listed = vec![false; self.results.len()];
        let distinct = self
            .dump
            .sections()
            .iter()
            .filter(move |it| !std::mem::replace(&mut is_listed[it.text_id], true));
        distinct.map(|it| {
            ((it.content, &self.dump.text()[it.range.clone()]), &self.results[it.text_id])
        })
    }

    fn get_results(&self, index: usize) -> &TextResults {
        &self.results[self.dump.sections()[index].text_id]
    }

    fn analyse(&self, index: usize) -> Analysis {
        #[cfg(debug_assertions)]
        cov_mark::hit!(dump_section_analysed);
        let section = &self.dump.sections()[index];
        let mut text = self.dump.text().slice(section.range.clone());
        if section.content == Content::Blocks {
            text = Bytes::from([BLOCKS_PREFIX, &text, BLOCKS_SUFFIX].concat());
        }
        let fragment = section.content != Content::Module;
        let analysis = Analysis::sharing(
            &text,
            &Settings { fragment, ..self.version.apply_to(&self.settings) },
        );
        match section.content {
            Content::Blocks => analysis,
            _ => Document::raise_module_version(analysis, &self.version),
        }
    }

    /// With offsets in the section's analysis, which is dropped unless a request has read it.
    pub(super) fn get_section_diagnostics(&self, index: usize) -> &[Diagnostic] {
        let results = self.get_results(index);
        get_or_compute(&results.diagnostics, || match results.analysis.get() {
            Some(analysis) => analysis.diagnostics().into(),
            None => self.analyse(index).diagnostics().into(),
        })
    }

    /// Converts a range of a section's analysis to a range of the dump's text.
    pub(super) fn map_to_dump(&self, index: usize, range: Range<usize>) -> Range<usize> {
        let Range { start, end } = self.dump.sections()[index].range;
        let convert =
            |offset: usize| (start + offset.saturating_sub(self.get_prefix_length(index))).min(end);
        convert(range.start)..convert(range.end)
    }

    fn get_prefix_length(&self, index: usize) -> usize {
        if self.dump.sections()[index].content == Content::Blocks { BLOCKS_PREFIX.len() } else { 0 }
    }
}

/// One section of a dump.
#[derive(Clone)]
pub struct DumpSource {
    pub state: Arc<DumpState>,
    /// In the sections of the dump.
    pub index: usize,
}

impl DumpSource {
    pub fn describe_pass(&self) -> Option<String> {
        let dump = &self.state.dump;
        let heading = dump.sections()[self.index].heading.as_ref()?;
        Some(dump.text().get(heading.title.start..heading.pass.end)?.to_str_lossy().into_owned())
    }

    pub fn get_analysis(&self) -> &Analysis {
        let cell = &self.state.get_results(self.index).analysis;
        get_or_compute(cell, || Box::new(self.state.analyse(self.index))).as_ref()
    }

    /// Whether the analysed text is the file's own.
    pub fn is_verbatim(&self) -> bool {
        !self.state.dump.has_log_markup() && self.state.get_prefix_length(self.index) == 0
    }

    pub fn map_to_file(&self, range: Range<usize>) -> Range<usize> {
        self.state.dump.map_to_file(self.state.map_to_dump(self.index, range))
    }

    pub fn map_to_analysis(&self, file_range: Range<usize>) -> Range<usize> {
        let (dump, prefix_length) = (&self.state.dump, self.state.get_prefix_length(self.index));
        let Range { start, end } = dump.sections()[self.index].range;
        let convert = |offset| dump.map_from_file(offset).clamp(start, end) - start + prefix_length;
        convert(file_range.start)..convert(file_range.end)
    }

    /// Whether an edit of the analysed text has the same effect on the file.
    pub fn can_edit(&self, range: &Range<usize>, inserted: &[u8]) -> bool {
        let file_range = self.map_to_file(range.clone());
        self.map_to_analysis(file_range.clone()) == *range
            && file_range.len() == range.len()
            && !(self.state.dump.has_log_markup() && inserted.contains(&b'\n'))
    }
}
