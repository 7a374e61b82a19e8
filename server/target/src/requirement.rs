//! The features and CPUs without which `llc` cannot compile a call of an intrinsic.

use itertools::Itertools;
use llvet_ir::{Type, Version};

use crate::table::{find_lines, parse_versions, split_columns};
use crate::{Subtarget, Target};

/// Columns: intrinsic, versions, overload keys, features and CPUs.
static REQUIREMENTS: &str = include_str!("../data/requirements.tsv");

/// The oldest version whose intrinsics were probed. Older ones use its rows.
pub const OLDEST_PROBED: Version = Version::of(22);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement {
    target: Target,
    /// The keys of the overloads that it applies to, separated by `;`, or `*` for all.
    keys: &'static str,
    /// Clauses that must all hold, separated by `,`. Each lists alternatives, separated by `|`.
    features: &'static str,
    /// Ranges such as `gfx908..gfx950` in the order of [`Target::list_cpu_groups`], or empty.
    cpus: &'static str,
}

/// Identifies the overloads of an intrinsic that are assumed to have one requirement: those with
/// the same element types or, on a GPU, the same types.
pub fn format_overload_key(target: Target, overloads: &[Type]) -> String {
    if !target.list_cpu_groups().is_empty() {
        return overloads.iter().join(", ");
    }
    let has_vectors = overloads.iter().any(|ty| ty.is_vector());
    let names = overloads.iter().filter_map(|ty| match has_vectors {
        true => ty.is_vector().then(|| format!("<{}>", ty.scalar())),
        false => (ty.is_integer() || ty.is_float()).then(|| ty.to_string()),
    });
    names.sorted().dedup().join(", ")
}

impl Requirement {
    /// The requirements of the overloads of the intrinsic whose name without a suffix is `name`.
    pub fn list(name: &str, version: Version) -> impl Iterator<Item = Self> + use<> {
        let target = Target::of_intrinsic(name.as_bytes());
        let rows = find_lines(REQUIREMENTS, format!("{name}\t")).map(split_columns);
        rows.filter_map(move |[versions, keys, features, cpus]| {
            let is_current = parse_versions(versions).contains(&version.max(OLDEST_PROBED));
            is_current.then_some(Self { target: target?, keys, features, cpus })
        })
    }

    /// `None` if the overload requires nothing, or was not probed.
    pub fn find(name: &str, overloads: &[Type], version: Version) -> Option<Self> {
        Self::list(name, version).find(|requirement| {
            requirement.list_overload_keys().is_none_or(|mut keys| {
                keys.contains(format_overload_key(requirement.target, overloads).as_str())
            })
        })
    }

    /// `None` if it applies to all overloads.
    pub fn list_overload_keys(self) -> Option<impl Iterator<Item = &'static str>> {
        (self.keys != "*").then(|| self.keys.split(';'))
    }

    /// Each clause is a list of features of which one is required.
    pub fn list_clauses(self) -> impl Iterator<Item = Vec<&'static str>> {
        self.features.split_terminator(',').map(|clause| clause.split('|').collect())
    }

    /// The clauses that `subtarget` does not satisfy. A clause is skipped if the subtarget's version
    /// lacks one of its features, which then had another name or meaning.
    pub fn list_missing_features(self, subtarget: &Subtarget) -> Vec<Vec<&'static str>> {
        let is_missing =
            |name: &&str| !subtarget.has_feature(name) && subtarget.knows_feature(name);
        self.list_clauses().filter(|clause| clause.iter().all(is_missing)).collect()
    }

    /// The CPUs that support the intrinsic; empty if it does not depend on the CPU.
    pub fn list_cpus(self) -> Vec<&'static str> {
        let mut cpus = Vec::new();
        for range in self.cpus.split_whitespace() {
            let (first, last) = range.split_once("..").unwrap_or((range, range));
            let probed = self.list_probed_cpus().skip_while(|&cpu| cpu != first);
            cpus.extend(probed.take_while_inclusive(|&cpu| cpu != last));
        }
        cpus
    }

    /// Whether the CPU of `subtarget` was probed, and does not support the intrinsic.
    pub fn rejects_cpu(self, subtarget: &Subtarget) -> bool {
        subtarget.exact_cpu().is_some_and(|cpu| {
            !self.cpus.is_empty()
                && self.list_probed_cpus().contains(cpu)
                && !self.list_cpus().contains(&cpu)
        })
    }

    pub fn is_satisfied_by(self, subtarget: &Subtarget) -> bool {
        !self.rejects_cpu(subtarget) && self.list_missing_features(subtarget).is_empty()
    }

    /// The supporting CPUs for a message, such as `gfx908 to gfx950, gfx1250`.
    pub fn format_cpus(self) -> String {
        self.cpus.replace(' ', ", ").replace("..", " to ")
    }

    fn list_probed_cpus(self) -> impl Iterator<Item = &'static str> {
        self.target.list_cpu_groups().iter().flat_map(|group| group.split(' '))
    }
}

/// Such as `+avx512vl and (+avx512vnni or +avxvnni)`.
pub fn format_clauses(clauses: &[Vec<&str>]) -> String {
    let format_clause = |clause: &Vec<&str>| match clause.join(" or +") {
        text if clause.len() > 1 && clauses.len() > 1 => format!("(+{text})"),
        text => format!("+{text}"),
    };
    clauses.iter().map(format_clause).join(" and ")
}
