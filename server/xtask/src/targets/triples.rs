//! Generates the tables of triples: `components.tsv`, `architectures.tsv` and `layouts.tsv`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use itertools::Itertools;
use llvet_intrinsics::format_rows;
use llvet_ir::Version;
use llvet_target::{Component, Target};

use super::client::Client;
use super::profile::Profile;
use super::{load_feature_table, write_table};
use crate::llvm;

/// No enumeration of `llvm::Triple` has more values.
const MAX_ENUMERATOR_COUNT: usize = 100;

/// The spellings that LLVM accepts for each component after the architecture, but never prints.
const ALIASES: [&str; 3] = ["sie", "macos visionos win32", "androideabi"];
const FORMATS: &str = "coff elf goff macho spirv wasm xcoff";

/// The layout in each version; empty if the version cannot tell.
type Layouts = Vec<String>;

struct Versions(Vec<Client>);

/// The architectures and vendors whose layout differs from that of an unknown vendor.
const VENDOR_KEYS: [&str; 2] = ["spirv64-amd", "spirv64-intel"];

impl Versions {
    fn probe_layouts(&mut self, triple: &str) -> Result<Layouts> {
        let clients = self.0.iter_mut();
        let probe = |client: &mut Client| match client.send(&["layout", triple])? {
            Ok(layout) => Ok(layout),
            Err(_) => Ok(client.send(&["computed-layout", triple])?.unwrap_or_default()),
        };
        clients.map(probe).collect()
    }

    /// The names of the component at `position` in any version.
    fn list_names(&mut self, position: usize) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for client in &mut self.0 {
            for value in 1..MAX_ENUMERATOR_COUNT {
                names.extend(client.send(&["name", &position.to_string(), &value.to_string()])?);
            }
        }
        let aliases = position.checked_sub(1).map_or("", |index| ALIASES[index]);
        names.extend(aliases.split_whitespace().map(String::from));
        Ok(names)
    }

    /// Groups `names` by the layouts of their triples. The group that equals `unknown` is last, and
    /// has the names `*`.
    fn group_by_layouts<'a>(
        &mut self,
        names: impl Iterator<Item = &'a str>,
        format_triple: impl Fn(&str) -> String,
    ) -> Result<Vec<(Vec<&'a str>, Layouts)>> {
        let mut groups: BTreeMap<Layouts, Vec<&str>> = BTreeMap::new();
        for name in names {
            groups.entry(self.probe_layouts(&format_triple(name))?).or_default().push(name);
        }
        let default = self.probe_layouts(&format_triple("unknown"))?;
        groups.remove(&default);
        let groups = groups.into_iter().map(|(layouts, names)| (names, layouts));
        Ok(groups.sorted().chain([(vec!["*"], default)]).collect())
    }
}

pub fn write_tables(profiles: &[(Target, Profile)]) -> Result<()> {
    let clients = Version::all().map(|version| Client::new(version, "triples"));
    let mut versions = Versions(clients.collect::<Result<_>>()?);
    let (systems, environments) = (versions.list_names(2)?, versions.list_names(3)?);
    let components = [
        (Component::Vendor, versions.list_names(1)?.iter().join(" ")),
        (Component::System, systems.iter().join(" ")),
        (Component::Environment, environments.iter().join(" ")),
        (Component::Format, FORMATS.into()),
    ];
    write_table("components", components.iter().map(|(a, b)| format!("{a}\t{b}")).sorted())?;

    let mut architectures: BTreeMap<_, _> =
        versions.list_names(0)?.into_iter().map(|name| (name, String::new())).collect();
    // Architectures with equal rows share those of the first.
    let mut layout_keys: BTreeMap<Vec<String>, &str> = BTreeMap::new();
    for (target, profile) in profiles {
        for name in profile.architectures.split_whitespace() {
            let rows =
                probe_architecture(&mut versions, &format!("{name}-"), &systems, &environments)?;
            let layout_key = layout_keys.entry(rows).or_insert(name);
            let features = list_implied_features(&mut versions, *target, name)?;
            architectures.insert(name.into(), format!("{target}\t{layout_key}\t{features}"));
        }
    }
    write_table("architectures", architectures.iter().map(|(a, b)| format!("{a}\t{b}")))?;
    let mut blocks = Vec::from_iter(layout_keys);
    for key in VENDOR_KEYS {
        blocks.push((probe_architecture(&mut versions, key, &systems, &environments)?, key));
    }
    let blocks = blocks.iter().sorted_by_key(|(_, key)| *key);
    write_table(
        "layouts",
        blocks.flat_map(|(rows, key)| rows.iter().map(move |row| format!("{key}\t{row}"))),
    )
}

/// The rows of `layouts.tsv` for triples that start with `head`, which is an architecture, a hyphen
/// and an optional vendor. They lack their key.
fn probe_architecture(
    versions: &mut Versions,
    head: &str,
    systems: &BTreeSet<String>,
    environments: &BTreeSet<String>,
) -> Result<Vec<String>> {
    let mut rows = Vec::new();
    let systems = systems.iter().map(String::as_str);
    for (systems, _) in versions.group_by_layouts(systems, |it| format!("{head}-{it}"))? {
        let prefix = format!("{head}-{}", systems[0].replace('*', "unknown"));
        let environments = environments.iter().map(String::as_str).chain(["coff", "elf", "macho"]);
        for (names, layouts) in
            versions.group_by_layouts(environments, |it| format!("{prefix}-{it}"))?
        {
            let key = format!("{}\t{}", systems.join(" "), names.join(" "));
            rows.extend(format_rows(&key, Version::all().zip(layouts)));
        }
    }
    Ok(rows)
}

/// The features that the name of `architecture` enables. On other targets than these, it only
/// selects a default CPU.
fn list_implied_features(
    versions: &mut Versions,
    target: Target,
    architecture: &str,
) -> Result<String> {
    if !matches!(target, Target::Arm | Target::X86) {
        return Ok(String::new());
    }
    let index = Version::all().position(|it| it == llvm::TOOLCHAIN).expect("it is supported");
    let table = load_feature_table(target, llvm::TOOLCHAIN)?;
    let flags = table.names().iter().map(|name| format!("+{name}")).join(" ");
    // An architecture of a later version implies what the one that it extends does.
    let triple = architecture.trim_end_matches("_lfi");
    let answer = versions.0[index].send(&["default-features", triple, "generic", &flags])?;
    answer.map_err(|error| anyhow!("{architecture}: {error}"))
}
