//! Each target's CPUs and features, and the features that they imply.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use itertools::Itertools;
use llvet_ir::Version;
use strum::EnumCount;

use crate::Target;
use crate::table::{find_lines, parse_versions, split_columns};

/// Columns: target, [`NameKind`], name, versions, and the features that it directly implies.
static SUBTARGETS: &str = include_str!("../data/subtargets.tsv");

const VERSION_COUNT: usize = (Version::LATEST.number() - Version::OLDEST.number()) as usize + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum NameKind {
    #[strum(serialize = "CPU")]
    Cpu,
    #[strum(serialize = "feature")]
    Feature,
}

impl Target {
    /// Whether the tables list this target's CPUs and features.
    pub fn has_subtargets(self) -> bool {
        find_lines(SUBTARGETS, format!("{self}\t")).next().is_some()
    }

    /// The versions that know the CPU or feature `name`, from the first to the last.
    pub fn find_versions(self, kind: NameKind, name: &str) -> Option<RangeInclusive<Version>> {
        find_lines(SUBTARGETS, format!("{self}\t{kind}\t{name}\t"))
            .filter(|_| !name.contains('\t'))
            .map(|rest| parse_versions(split_columns::<1>(rest)[0]))
            .reduce(|first, last| *first.start()..=*last.end())
    }

    /// The CPUs or features of `version`, sorted, each with the features that it directly implies.
    pub fn list_names(
        self,
        kind: NameKind,
        version: Version,
    ) -> impl Iterator<Item = (&'static str, &'static str)> {
        list_rows(SUBTARGETS, self, kind, version)
    }
}

fn list_rows(
    table: &'static str,
    target: Target,
    kind: NameKind,
    version: Version,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    (find_lines(table, format!("{target}\t{kind}\t")).map(split_columns))
        .filter(move |[_, versions, _]| parse_versions(versions).contains(&version))
        .map(|[name, _, implied]| (name, implied))
}

/// The enabled features, by their index in a [`FeatureTable`]. It is closed under implication.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FeatureSet(Vec<bool>);

impl FeatureSet {
    pub fn contains(&self, index: usize) -> bool {
        self.0[index]
    }
}

/// The CPUs and features of one target in one version.
#[derive(Debug)]
pub struct FeatureTable {
    cpus: Vec<(&'static str, &'static str)>,
    names: Vec<&'static str>,
    /// For each feature, the indices of those that it directly implies.
    implications: Vec<Vec<usize>>,
    /// The inverse of `implications`.
    dependents: Vec<Vec<usize>>,
}

impl FeatureTable {
    /// The table is built on first use.
    pub fn get(target: Target, version: Version) -> &'static Self {
        static TABLES: [[OnceLock<Box<FeatureTable>>; VERSION_COUNT]; Target::COUNT] =
            [const { [const { OnceLock::new() }; VERSION_COUNT] }; Target::COUNT];
        TABLES[target as usize][usize::from(version.number() - Version::OLDEST.number())]
            .get_or_init(|| Self::parse(SUBTARGETS, target, version).into())
    }

    /// `table` has the format of `subtargets.tsv`.
    pub fn parse(table: &'static str, target: Target, version: Version) -> Self {
        let (names, implied): (Vec<_>, Vec<_>) =
            list_rows(table, target, NameKind::Feature, version).unzip();
        let find_index = |name| names.binary_search(&name).expect("an implied feature has a row");
        let implications = (implied.into_iter())
            .map(|list| list.split_whitespace().map(find_index).collect_vec())
            .collect_vec();
        let mut dependents = vec![Vec::new(); names.len()];
        for (index, implied) in implications.iter().enumerate() {
            implied.iter().for_each(|&other| dependents[other].push(index));
        }
        let cpus = list_rows(table, target, NameKind::Cpu, version).collect();
        Self { cpus, names, implications, dependents }
    }

    /// The names of the features, in the order of their indices.
    pub fn names(&self) -> &[&'static str] {
        &self.names
    }

    pub fn find_index(&self, name: &str) -> Option<usize> {
        self.names.binary_search(&name).ok()
    }

    /// The features with `indices`, and those that they imply.
    pub fn make_set(&self, indices: impl IntoIterator<Item = usize>) -> FeatureSet {
        let mut set = FeatureSet(vec![false; self.names.len()]);
        indices.into_iter().for_each(|index| self.enable(&mut set, index));
        set
    }

    /// `None` if `cpu` is unknown.
    pub fn find_cpu_features(&self, cpu: &str) -> Option<FeatureSet> {
        let (_, features) = self.cpus[self.cpus.binary_search_by_key(&cpu, |row| row.0).ok()?];
        Some(self.make_set(features.split_whitespace().filter_map(|it| self.find_index(it))))
    }

    /// Applies `+feature`, which also enables what the feature implies.
    pub fn enable(&self, set: &mut FeatureSet, index: usize) {
        if !std::mem::replace(&mut set.0[index], true) {
            self.implications[index].iter().for_each(|&implied| self.enable(set, implied));
        }
    }

    /// Applies `-feature`, which also disables what implies the feature.
    pub fn disable(&self, set: &mut FeatureSet, index: usize) {
        if std::mem::replace(&mut set.0[index], false) {
            self.dependents[index].iter().for_each(|&dependent| self.disable(set, dependent));
        }
    }
}
