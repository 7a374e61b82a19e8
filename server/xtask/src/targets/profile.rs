//! What the generator must be told about each target, from `profiles.toml`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use llvet_target::Target;
use serde::Deserialize;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// The spellings of the triple's first component.
    pub architectures: String,
    /// CPUs that LLVM accepts but does not list.
    pub hidden_cpus: Vec<String>,
    /// The CPU under which recall is measured.
    pub baseline_cpu: String,
    /// A regex for the features that select a mode or a tuning, and add no intrinsics.
    pub ignored_features: String,
    /// A regex for versions of an instruction set. LLVM compares their numbers, so each is treated
    /// as implying the previous one with the same capture group.
    pub versioned_features: Option<String>,
    /// Implications that LLVM's table may lack, as the implied feature by the implying one.
    pub extra_implications: BTreeMap<String, String>,
    /// A regex for the intrinsics that are not probed.
    pub skipped_intrinsics: Option<String>,
    /// Whether operands and results go through memory, for types that cannot be arguments.
    pub uses_memory: bool,
    /// The types to try for an intrinsic's main overloaded type, mangled.
    pub main_types: String,
    /// How the other overloaded types may derive from the main one, most likely first.
    pub derivations: String,
    /// Values to try for the `immarg` parameters, as for [`Hint::constants`].
    pub constants: Vec<String>,
    /// An intrinsic is probed on the first variant that compiles it. Without any, the tables have
    /// only the target's triples and layouts.
    pub variants: Vec<Variant>,
    /// Whether one variant may compile a call with features that another one lacks. A requirement
    /// then accepts the features of either.
    pub merges_variants: bool,
    pub hints: Vec<Hint>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Variant {
    pub triple: String,
    pub cpu: String,
    /// Flags that precede the probed ones.
    #[serde(default)]
    pub features: String,
    /// A regex for features that conflict with this variant.
    pub ignored_features: Option<String>,
}

/// How to call intrinsics for which the search finds no valid call.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    /// A regex for their names.
    pub names: String,
    /// One derivation or mangled type for each overloaded type.
    #[serde(default)]
    pub types: String,
    /// The values of the `immarg` parameters, of which the last is repeated. With the prefix `all`,
    /// every scalar integer parameter is a constant.
    #[serde(default)]
    pub constants: String,
}

pub fn load_profiles() -> Result<Vec<(Target, Profile)>> {
    let path = crate::project_root().join("server/xtask/src/targets/profiles.toml");
    let profiles: BTreeMap<String, Profile> = toml::from_str(&fs::read_to_string(path)?)?;
    profiles.into_iter().map(|(name, profile)| Ok((name.parse()?, profile))).collect()
}
