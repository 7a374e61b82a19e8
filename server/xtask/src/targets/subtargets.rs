//! Generates `subtargets.tsv`: the CPUs and features of every version, with their implications.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use llvet_intrinsics::format_rows;
use llvet_ir::Version;
use llvet_target::{NameKind, Target};
use regex::Regex;

use super::client::Client;
use super::profile::Profile;

/// For each feature, the others that it implies, directly or not.
type Closures = BTreeMap<String, BTreeSet<String>>;

pub fn generate_table(profiles: &[(Target, Profile)]) -> Result<Vec<String>> {
    let mut rows: BTreeMap<String, Vec<(Version, String)>> = BTreeMap::new();
    for version in Version::all() {
        let mut client = Client::new(version, "subtargets")?;
        for (target, profile) in profiles.iter().filter(|it| !it.1.variants.is_empty()) {
            let triple = &profile.variants[0].triple;
            let [cpus, features] = list_names(&client, triple)?;
            // LoongArch is not in the packages of LLVM 15.
            ensure!(!cpus.is_empty() || version == Version::OLDEST, "{version} lacks {target}");
            let flags = features.iter().map(|name| format!("+{name}")).join(" ");
            let mut list_enabled = |cpu: &str, feature: &str| -> Result<BTreeSet<String>> {
                let mut answer = client.send(&["features", triple, cpu, feature, &flags])?;
                // An alias of a CPU, such as `apple-m1`, has no features until it is resolved.
                if answer.as_deref() == Ok("") {
                    answer = client.send(&["default-features", triple, cpu, &flags])?;
                }
                let names = answer.map_err(|error| anyhow!("{triple} {cpu}{feature}: {error}"))?;
                Ok(names.split_whitespace().map(String::from).collect())
            };
            let mut closures = Closures::new();
            for name in &features {
                let mut implied = list_enabled("", &format!("+{name}"))?;
                ensure!(implied.remove(name), "+{name} has no effect in LLVM {version}");
                closures.insert(name.clone(), implied);
            }
            for (name, implied) in &profile.extra_implications {
                closures.get_mut(name).map(|closure| closure.insert(implied.clone()));
            }
            if let Some(pattern) = &profile.versioned_features {
                chain_versions(&mut closures, &Regex::new(pattern)?);
            }
            let mut add_row = |kind: NameKind, name: &str, implied: &BTreeSet<String>| {
                let versions = rows.entry(format!("{target}\t{kind}\t{name}")).or_default();
                versions.push((version, reduce_features(implied, &closures)));
            };
            closures.iter().for_each(|(name, implied)| add_row(NameKind::Feature, name, implied));
            for cpu in cpus.iter().chain(&profile.hidden_cpus).unique() {
                add_row(NameKind::Cpu, cpu, &list_enabled(cpu, "")?);
            }
        }
    }
    let lines = rows.into_iter().flat_map(|(key, rows)| format_rows(&key, rows.into_iter()));
    Ok(lines.collect())
}

/// The CPUs and the features, from the text that LLVM prints for the CPU `help`.
fn list_names(client: &Client, triple: &str) -> Result<[Vec<String>; 2]> {
    let help = client.capture_errors(&["features", triple, "help", "", ""])?;
    let (cpus, features) = help.split_once("Available features").unwrap_or_default();
    Ok([cpus, features].map(|section| {
        let lines = section.lines().filter(|line| line.starts_with("  "));
        lines.filter_map(|line| line.split_whitespace().next()).map(String::from).unique().collect()
    }))
}

/// Makes each feature that `pattern` matches imply those with the same prefix and a lower number.
fn chain_versions(closures: &mut Closures, pattern: &Regex) {
    let parse_version = |name: &String| {
        let prefix = pattern.captures(name)?[1].to_owned();
        Some((name[prefix.len()..].parse::<u32>().ok()?, prefix, name.clone()))
    };
    let versions = closures.keys().filter_map(parse_version).sorted().collect_vec();
    for [(_, lower_prefix, lower), (_, prefix, name)] in versions.iter().array_combinations() {
        if lower_prefix == prefix {
            closures.entry(name.clone()).or_default().insert(lower.clone());
        }
    }
}

/// The features of `set` that no other one implies.
fn reduce_features(set: &BTreeSet<String>, closures: &Closures) -> String {
    let implied: BTreeSet<_> = set.iter().filter_map(|name| closures.get(name)).flatten().collect();
    set.iter().filter(|name| !implied.contains(name)).join(" ")
}
