//! Generates `requirements.tsv`: the features and CPUs that each intrinsic needs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;
use llvet_intrinsics::{Intrinsic, format_rows};
use llvet_ir::{TypeKind, Version};
use llvet_target::{OLDEST_PROBED, Target, format_overload_key};
use regex::Regex;

use super::case::Case;
use super::learner::{Clause, Conjunction, Learner};
use super::prober::Prober;
use super::profile::Profile;
use super::search::Search;

/// A case with what it needs.
pub struct ProbedCase {
    pub case: Case,
    /// The CPU on which `conjunction` was learned.
    pub cpu: String,
    pub conjunction: Conjunction,
    /// Those of `conjunction`, weakened to hold on the other variants too.
    clauses: Vec<Clause>,
    /// The table's column of CPUs.
    cpu_ranges: String,
}

/// The cases of each intrinsic, or the error of the first call that was tried.
pub type ProbedIntrinsics = Vec<(Intrinsic, Result<Vec<ProbedCase>, String>)>;

/// `previous` is the result for an older version, or empty. Its cases save most of the search.
pub fn probe_intrinsics(
    prober: &mut Prober,
    previous: &ProbedIntrinsics,
) -> Result<ProbedIntrinsics> {
    let prefix = prober.target.get_intrinsic_prefix().expect("a probed target has intrinsics");
    let skipped = prober.profile.skipped_intrinsics.as_deref().map(Regex::new).transpose()?;
    let (mut search, mut learner) = (Search::new(prober)?, Learner::default());
    let mut results = Vec::new();
    for intrinsic in Intrinsic::starting_with(prefix.as_bytes(), prober.version) {
        let index = previous.binary_search_by_key(&intrinsic.name(), |(it, _)| it.name()).ok();
        let earlier = index.map(|index| &previous[index]);
        let cases = match earlier.filter(|(it, _)| it.signature() == intrinsic.signature()) {
            _ if skipped.as_ref().is_some_and(|it| it.is_match(intrinsic.name())) => {
                Err("skipped".into())
            }
            Some((_, Err(message))) => Err(message.clone()),
            Some((_, Ok(cases))) if let cases @ [_, ..] = &list_compiling(prober, cases)?[..] => {
                Ok(cases.into())
            }
            _ => search.find_cases(prober, intrinsic)?,
        };
        let mut probe_case = |case: Case| {
            let (cpu, cpu_ranges) = probe_cpus(prober, &case)?;
            let conjunction = learner.learn(prober, &case, &cpu)?;
            let mut clauses = conjunction.clauses.clone();
            if prober.profile.merges_variants {
                clauses = learner.merge_variants(prober, &case, clauses)?;
            }
            anyhow::Ok(ProbedCase { case, cpu, conjunction, clauses, cpu_ranges })
        };
        let probed = match cases {
            Ok(cases) => Ok(cases.into_iter().map(&mut probe_case).try_collect()?),
            Err(message) => Err(message),
        };
        results.push((intrinsic, probed));
    }
    Ok(results)
}

fn list_compiling(prober: &mut Prober, cases: &[ProbedCase]) -> Result<Vec<Case>> {
    let mut compiling = Vec::new();
    for ProbedCase { case, .. } in cases {
        compiling.extend(prober.compile_with_all_features(case)?.is_ok().then(|| case.clone()));
    }
    Ok(compiling)
}

/// The first CPU that compiles `case`, and the ranges of all that do. The ranges are empty if the
/// target is not a GPU, or if all its CPUs do.
fn probe_cpus(prober: &mut Prober, case: &Case) -> Result<(String, String)> {
    let mut machine = prober.variants[case.variant].get_full_machine();
    let default_cpu = machine.cpu.clone();
    let mut groups = Vec::new();
    for group in prober.target.list_cpu_groups() {
        let names = group.split(' ').collect_vec();
        machine.cpu = names[names.len() - 1].into();
        groups.push((prober.compile(case, &machine)?.is_ok(), names));
    }
    let Some((_, first_group)) = groups.iter().find(|group| group.0) else {
        return Ok((default_cpu, String::new()));
    };
    let runs = groups.chunk_by(|left, right| left.0 == right.0).filter(|run| run[0].0);
    let mut ranges = runs.filter(|run| run.len() < groups.len()).map(|run| {
        let names = run.iter().flat_map(|group| &group.1).collect_vec();
        [names[0], names[names.len() - 1]].iter().dedup().join("..")
    });
    Ok((first_group[0].into(), ranges.join(" ")))
}

/// The rows for the intrinsics of `target`. If `lists_failures`, prints those that never compiled.
pub fn generate_rows(
    target: Target,
    profile: &Profile,
    lists_failures: bool,
) -> Result<Vec<String>> {
    let mut versions_by_row: BTreeMap<(&str, String), BTreeSet<Version>> = BTreeMap::new();
    let mut results = Vec::new();
    for version in Version::all().filter(|&version| version >= OLDEST_PROBED) {
        let mut prober = Prober::new(target, profile, version)?;
        results = probe_intrinsics(&mut prober, &results)?;
        let compiled_count = results.iter().filter(|result| result.1.is_ok()).count();
        println!("{target} {version}: {compiled_count} of {} intrinsics compile", results.len());
        for (intrinsic, result) in &results {
            match result {
                Ok(cases) => format_columns(&prober, cases).into_iter().for_each(|columns| {
                    versions_by_row.entry((intrinsic.name(), columns)).or_default().insert(version);
                }),
                Err(message) if lists_failures => {
                    println!("  {version}\t{intrinsic:?}\t{}\t{message}", intrinsic.columns());
                }
                Err(_) => {}
            }
        }
    }
    let rows = versions_by_row.iter().flat_map(|((name, columns), versions)| {
        format_rows(name, versions.iter().map(|&version| (version, columns)))
    });
    Ok(rows.collect())
}

/// The columns of keys, features and CPUs, once for each requirement among `cases`.
fn format_columns(prober: &Prober, cases: &[ProbedCase]) -> Vec<String> {
    let mut keys: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for ProbedCase { case, clauses, cpu_ranges, .. } in cases {
        let format_clause =
            |clause: &Clause| clause.iter().map(|&it| prober.table.names()[it]).join("|");
        let features = clauses.iter().map(format_clause).join(",");
        let key = format_overload_key(prober.target, &case.overloads);
        keys.entry(format!("{features}\t{cpu_ranges}")).or_default().push(key);
    }
    // The requirement is assumed for all overloads if several element types agree, or if they can
    // differ only in the width of registers or the shape of tuples.
    let overloads = &cases[0].case.overloads;
    let has_element_type = overloads.iter().any(|ty| ty.is_vector() || ty.is_float());
    let is_tuple = overloads.iter().any(|ty| matches!(ty.kind(), TypeKind::Target { .. }));
    let is_universal = match prober.target.list_cpu_groups() {
        [] => keys.len() == 1 && (cases.len() > 1 || !has_element_type || is_tuple),
        _ => overloads.is_empty(),
    };
    keys.remove("\t");
    let format_keys = |keys: &Vec<String>| keys.iter().sorted().join(";");
    (keys.iter())
        .map(|(rest, keys)| {
            if is_universal {
                format!("*\t{rest}")
            } else {
                format!("{}\t{rest}", format_keys(keys))
            }
        })
        .collect()
}
