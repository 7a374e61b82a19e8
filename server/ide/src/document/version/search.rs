//! Raises a file's version from its producer's to the oldest one that supports its syntax.
//!
//! A version supports the file better than another if it reports fewer errors, or else fewer
//! warnings. An error that every version reports therefore changes nothing. Versions are compared on
//! a sample of the items that have diagnostics, and only the winner checks the whole file.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::ops::{Add, Range};

use llvet_ir::{ItemId, Version};
use llvet_verify::rules::file::DETECTED_VERSION;
use llvet_verify::{Analysis, Diagnostic, DiagnosticCount};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::{DetectedVersion, VersionSource};
use crate::document::{Document, Section, rules};

const MAX_SAMPLED_MESSAGES_PER_RULE: usize = 8;

/// Items by the index of their section.
type Sample = BTreeMap<usize, Vec<ItemId>>;

/// What an edit needs in order to tell that the version is still right, without a new search.
#[derive(Clone, Default)]
pub struct SearchState {
    has_searched: bool,
    /// The range of the producer string in the file.
    producer_range: Option<Range<usize>>,
    /// The section index and the item that required raising the version.
    witness: Option<(usize, ItemId)>,
    /// The hash of the version-dependent diagnostics that newer versions were last compared on.
    diagnostics_hash: u64,
}

impl Document {
    /// Sets `self.version`, and checks the sections again if they were checked against another.
    pub(in crate::document) fn detect_version(&mut self) {
        let lower_bound = self.refresh_lower_bound();
        self.set_version(lower_bound);
        self.raise_version();
    }

    /// `analysis`, checked against the version that its syntax requires, from `lower_bound` on.
    pub(in crate::document) fn raise_module_version(
        analysis: Analysis,
        lower_bound: &DetectedVersion,
    ) -> Analysis {
        let (settings, version) = (analysis.settings().clone(), lower_bound.clone());
        let mut document = Self {
            settings,
            version,
            sections: vec![Section::from_analysis(analysis)],
            ..Self::default()
        };
        document.raise_version();
        document.sections.remove(0).into_analysis()
    }

    fn raise_version(&mut self) {
        (self.search.has_searched, self.search.witness) = (true, None);
        if !self.can_raise_version() {
            return;
        }
        let mut best = (self.count_diagnostics(), self.version.llvm, None);
        while let Some((version, sample)) = self.find_better_version() {
            #[cfg(debug_assertions)]
            cov_mark::hit!(version_raised);
            let witness = self.find_witness(version, &sample);
            self.set_version(DetectedVersion { llvm: version, ..self.version.clone() });
            let count = self.count_diagnostics();
            if count < best.0 {
                best = (count, version, witness);
            }
        }
        let (_, version, witness) = best;
        self.set_version(DetectedVersion { llvm: version, ..self.version.clone() });
        (self.search.witness, self.search.diagnostics_hash) = (witness, self.hash_diagnostics());
    }

    /// Detects the version, unless the producer and the required syntax are those of the last call.
    pub fn update_version(&mut self) {
        if self.dump.is_some() {
            return;
        }
        if !self.search.has_searched
            || self.refresh_lower_bound().source != self.version.source
            || self.has_lost_witness()
            || self.may_need_newer_version()
        {
            self.detect_version();
        }
    }

    /// The hint on the producer string of a file that is checked against a newer version.
    pub(in crate::document) fn report_raised_version(&self) -> Option<Diagnostic> {
        let range = self.search.producer_range.clone().filter(|_| self.version.is_raised())?;
        let (version, reason) = (self.version.llvm, self.version.format_reason());
        let message = format!("checked against LLVM {version}: {reason}");
        Some(
            rules::create_diagnostic(
                &DETECTED_VERSION,
                range,
                message,
                Vec::new(),
                &self.settings,
            )?
            .0,
        )
    }

    fn refresh_lower_bound(&mut self) -> DetectedVersion {
        let modules = self.sections.iter().map(|section| section.analysis().module());
        let (version, location) = DetectedVersion::find_lower_bound(&self.settings, modules);
        self.search.producer_range =
            location.map(|(index, range)| self.sections[index].to_file(range));
        version
    }

    fn set_version(&mut self, version: DetectedVersion) {
        let settings = version.apply_to(&self.settings);
        self.version = version;
        if self.sections.iter().any(|section| !section.has_version_of(&settings)) {
            self.sections.iter_mut().for_each(|section| section.recheck(&settings));
        }
    }

    fn can_raise_version(&self) -> bool {
        matches!(self.version.source, VersionSource::Producer(_))
            && self.version.llvm < Version::LATEST
    }

    fn has_lost_witness(&self) -> bool {
        self.search.witness.is_some_and(|(index, item)| {
            let module = self.sections.get(index).map(|section| section.analysis().module());
            !module.is_some_and(|module| module.item_ids().contains(&item))
                || !self.requires_version(self.version.llvm, index, item)
        })
    }

    fn may_need_newer_version(&mut self) -> bool {
        self.can_raise_version() && {
            let hash = self.hash_diagnostics();
            std::mem::replace(&mut self.search.diagnostics_hash, hash) != hash
                && self.find_better_version().is_some()
        }
    }

    /// The oldest newer version that reports the least on a sample, if that is an improvement.
    fn find_better_version(&self) -> Option<(Version, Sample)> {
        let (current, sample) = (self.version.llvm, self.collect_sample());
        let mut best = (self.count_in_sample(current, &sample), current);
        for version in Version::all().filter(|&version| version > current) {
            if best.0 > DiagnosticCount::ZERO {
                best = best.min((self.count_in_sample(version, &sample), version));
            }
        }
        (best.1 != current).then_some((best.1, sample))
    }

    /// The shortest item in `sample` that requires `version`, since every edit checks it again.
    fn find_witness(&self, version: Version, sample: &Sample) -> Option<(usize, ItemId)> {
        let items =
            sample.iter().flat_map(|(&index, items)| items.iter().map(move |&it| (index, it)));
        let mut items = Vec::from_iter(items);
        items.sort_by_key(|&(index, it)| {
            self.sections[index].analysis().module().item_text(it).len()
        });
        items.into_iter().find(|&(index, item)| self.requires_version(version, index, item))
    }

    /// Whether the version before `version` reports more in `item` than `version` does.
    fn requires_version(&self, version: Version, section_index: usize, item: ItemId) -> bool {
        let analysis = self.sections[section_index].analysis();
        let previous = Version::of(version.number() - 1);
        analysis.count_in_version(previous, &[item]) > analysis.count_in_version(version, &[item])
    }

    fn collect_sample(&self) -> Sample {
        let mut messages_by_rule = FxHashMap::<_, FxHashSet<_>>::default();
        let mut sample = Sample::new();
        for (index, section) in self.comparable_sections() {
            for (item, rule, message) in section.analysis().list_version_dependent() {
                let messages = messages_by_rule.entry(rule).or_default();
                if messages.len() < MAX_SAMPLED_MESSAGES_PER_RULE && messages.insert(message) {
                    let items = sample.entry(index).or_default();
                    items.extend((!items.contains(&item)).then_some(item));
                }
            }
        }
        sample
    }

    fn count_in_sample(&self, version: Version, sample: &Sample) -> DiagnosticCount {
        let counts = sample.iter().map(|(&index, items)| {
            self.sections[index].analysis().count_in_version(version, items)
        });
        counts.fold(DiagnosticCount::ZERO, Add::add)
    }

    fn count_diagnostics(&self) -> DiagnosticCount {
        let counts =
            self.comparable_sections().map(|(_, it)| it.analysis().count_version_dependent());
        counts.fold(DiagnosticCount::ZERO, Add::add)
    }

    fn hash_diagnostics(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for (_, section) in self.comparable_sections() {
            section.analysis().hash_version_dependent(&mut hasher);
        }
        hasher.finish()
    }

    fn comparable_sections(&self) -> impl Iterator<Item = (usize, &Section)> {
        self.verify();
        self.sections.iter().enumerate()
    }
}
