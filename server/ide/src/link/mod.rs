//! Files that are linked together: which are in a group, and where each conflict is reported.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use llvet_db::Replica;
use llvet_ir::Name;
use llvet_lint::link::{Conflict, LinkChecker, Member, find_linkable};
use llvet_verify::Severity;
use llvet_verify::limits::{MAX_DIAGNOSTICS, MAX_RELATED};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Document;
use crate::document::{LinkDiagnostic, Suppressions};

/// Identifies a file, and names it in messages.
pub type FileName = Arc<str>;

/// Link groups, which may share files. The default has none.
#[derive(Default)]
pub struct LinkSet {
    files: FxHashMap<FileName, LinkedFile>,
    groups: Vec<Group>,
    /// An error is reported in both of its files, since an editor shows one file at a time.
    pub reports_errors_twice: bool,
}

struct LinkedFile {
    module: Replica,
    suppressions: Suppressions,
    is_reported: bool,
}

struct Group {
    names: Vec<FileName>,
    name_set: FxHashSet<FileName>,
    checker: LinkChecker,
    /// `None` if a member has changed since the last check.
    conflicts: Option<Vec<(Conflict, [FileName; 2])>>,
}

/// A location in another file that a diagnostic refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExternalLabel {
    pub file: FileName,
    pub range: Range<usize>,
    pub message: &'static str,
}

/// The link diagnostics of one file, each with its labels, in the order that
/// [`Document::set_link_diagnostics`] requires.
pub type FileDiagnostics = Vec<(LinkDiagnostic, Vec<ExternalLabel>)>;

impl LinkSet {
    /// Each group lists its files in the order of linking. A name without a file is skipped.
    pub fn set_groups(&mut self, groups: Vec<Vec<FileName>>) {
        if !self.groups.iter().map(|group| &group.names).eq(&groups) {
            let create = |names: Vec<FileName>| Group {
                name_set: names.iter().cloned().collect(),
                names,
                checker: LinkChecker::default(),
                conflicts: None,
            };
            self.groups = groups.into_iter().map(create).collect();
        }
    }

    /// Adds or updates a file. After an edit, the next check takes time in proportion to that edit.
    /// Unless `is_reported` is set, the file's conflicts are reported in the other file involved.
    pub fn set_file(&mut self, name: &FileName, document: &Document, is_reported: bool) {
        let Some((module, suppressions)) = document.get_linkable_module() else {
            return self.remove_file(name);
        };
        let groups = self.groups.iter_mut().filter(|group| group.name_set.contains(name));
        let mut groups = groups.collect_vec();
        let is_incremental = self.files.get_mut(name).is_some_and(|file| {
            (file.suppressions, file.is_reported) = (suppressions.clone(), is_reported);
            file.module.synchronize(module, |entity| {
                groups.iter_mut().for_each(|group| group.checker.invalidate(entity));
            })
        });
        for group in groups {
            group.conflicts = None;
            if !is_incremental {
                group.checker = LinkChecker::default();
            }
        }
        self.files.entry(name.clone()).or_insert_with(|| LinkedFile {
            module: Replica::new(module),
            suppressions: suppressions.clone(),
            is_reported,
        });
    }

    pub fn remove_file(&mut self, name: &FileName) {
        if self.files.remove(name).is_some() {
            for group in self.groups.iter_mut().filter(|group| group.name_set.contains(name)) {
                (group.checker, group.conflicts) = Default::default();
            }
        }
    }

    /// The diagnostics of each reported file that has any.
    pub fn check(&mut self) -> FxHashMap<FileName, FileDiagnostics> {
        for group in self.groups.iter_mut().filter(|group| group.conflicts.is_none()) {
            let files = group.names.iter().filter_map(|name| self.files.get_key_value(name));
            let (names, members): (Vec<_>, Vec<_>) =
                files.map(|(name, file)| (name, Member { name, module: &file.module })).unzip();
            let conflicts = group.checker.check(&members).into_iter().map(|conflict| {
                let names = conflict.sides.each_ref().map(|side| names[side.member].clone());
                (conflict, names)
            });
            group.conflicts = Some(conflicts.collect());
        }
        let conflicts = self.groups.iter().flat_map(|group| group.conflicts.iter().flatten());
        let mut matchers = FxHashMap::default();
        let mut all: FxHashMap<FileName, FileDiagnostics> = FxHashMap::default();
        for (conflict, names) in conflicts {
            let files = names.each_ref().map(|name| &self.files[name]);
            let diagnostics = [0, 1].map(|side| LinkDiagnostic::new(conflict, side));
            let is_suppressed = [0, 1].into_iter().any(|side| {
                let matcher = matchers.entry(&names[side]);
                let matcher = matcher.or_insert_with(|| files[side].suppressions.build_matcher());
                matcher.is_suppressed(&diagnostics[side].diagnostic)
            });
            let is_repeated = self.reports_errors_twice && conflict.severity == Severity::Error;
            let is_reported = [true, is_repeated || !files[0].is_reported];
            for (side, diagnostic) in diagnostics.into_iter().enumerate() {
                if is_reported[side] && files[side].is_reported && !is_suppressed {
                    let (file, other) = (names[1 - side].clone(), &conflict.sides[1 - side]);
                    let label =
                        ExternalLabel { file, range: other.range.clone(), message: other.label };
                    all.entry(names[side].clone()).or_default().push((diagnostic, vec![label]));
                }
            }
        }
        all.values_mut().for_each(merge_at_same_location);
        all
    }

    /// The other files in the groups of `file`, and in the groups of each file among those that has
    /// a global `name`, and so on.
    pub fn list_connected(&self, file: &FileName, name: &Name) -> Vec<FileName> {
        let (mut connected, mut visited) = (Vec::new(), FxHashSet::from_iter([file]));
        let mut remaining_groups = self.groups.iter().collect_vec();
        let mut worklist = vec![file];
        while let Some(current) = worklist.pop() {
            let groups = remaining_groups.extract_if(.., |group| group.name_set.contains(current));
            for other in groups.flat_map(|group| &group.names).filter(|it| visited.insert(it)) {
                let Some(LinkedFile { module, .. }) = self.files.get(other) else { continue };
                connected.push(other.clone());
                worklist.extend(find_linkable(module, name).map(|_| other));
            }
        }
        connected
    }
}

/// A definition that conflicts with many files gets one diagnostic, which links them all.
fn merge_at_same_location(diagnostics: &mut FileDiagnostics) {
    diagnostics.sort_by_key(|(it, _)| LinkDiagnostic::get_key(&it.diagnostic));
    diagnostics.dedup_by(|(later, new_labels), (earlier, labels)| {
        let [later, earlier] = [later, earlier].map(|it| LinkDiagnostic::get_key(&it.diagnostic));
        if later == earlier && labels.len() < MAX_RELATED && !labels.contains(&new_labels[0]) {
            labels.append(new_labels);
        }
        later == earlier
    });
    diagnostics.truncate(MAX_DIAGNOSTICS);
}
