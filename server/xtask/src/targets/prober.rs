//! Compiles cases for one target and version under chosen sets of features.

use std::rc::Rc;

use anyhow::Result;
use itertools::Itertools;
use llvet_ir::Version;
use llvet_target::{FeatureSet, FeatureTable, Target};
use regex::Regex;
use rustc_hash::FxHashMap;

use super::case::Case;
use super::client::{Answer, Client, Machine};
use super::load_feature_table;
use super::profile::{Profile, Variant};

const EMPTY_FUNCTION: &str = "define void @f() { ret void }";
/// The attribute of a function that runs in SME's streaming mode.
const STREAMING: &str = "\"aarch64_pstate_sm_enabled\"";

/// A variant of the profile, with the features that are probed on it.
pub struct ProbedVariant<'a> {
    pub variant: &'a Variant,
    table: &'static FeatureTable,
    /// The indices of features that can all be enabled at once, those with few implications first.
    pub universe: Vec<usize>,
    /// The feature strings that were built, by set.
    flags: FxHashMap<FeatureSet, Rc<str>>,
    pub full_set: FeatureSet,
}

impl ProbedVariant<'_> {
    /// Enables the features of the universe that are in `set`, and disables its other ones.
    pub fn get_machine(&mut self, cpu: &str, set: &FeatureSet) -> Machine {
        if !self.flags.contains_key(set) {
            let (enabled, disabled): (Vec<_>, Vec<_>) =
                self.universe.iter().partition(|&&index| set.contains(index));
            let format_flag = |sign, index: usize| format!("{sign}{}", self.table.names()[index]);
            let flags = (self.variant.features.split_terminator(',').map(String::from))
                .chain(disabled.into_iter().map(|index| format_flag('-', index)))
                .chain(enabled.into_iter().map(|index| format_flag('+', index)));
            self.flags.insert(set.clone(), flags.collect_vec().join(",").into());
        }
        let features = self.flags[set].to_string();
        Machine { triple: self.variant.triple.clone(), cpu: cpu.into(), features }
    }

    pub fn get_full_machine(&mut self) -> Machine {
        self.get_machine(&self.variant.cpu, &self.full_set.clone())
    }
}

pub struct Prober<'a> {
    pub target: Target,
    pub version: Version,
    pub profile: &'a Profile,
    pub table: &'static FeatureTable,
    pub variants: Vec<ProbedVariant<'a>>,
    pub client: Client,
}

impl<'a> Prober<'a> {
    pub fn new(target: Target, profile: &'a Profile, version: Version) -> Result<Self> {
        let table = load_feature_table(target, version)?;
        let mut client = Client::new(version, &target.to_string())?;
        let variants = (profile.variants.iter())
            .map(|variant| select_features(&mut client, table, profile, variant))
            .collect::<Result<_>>()?;
        Ok(Self { target, version, profile, table, variants, client })
    }

    /// The attributes under which `machine` compiles `case`, or the first error.
    pub fn compile(&mut self, case: &Case, machine: &Machine) -> Result<Answer> {
        let modes: &[&str] = match self.target {
            Target::AArch64 if !machine.features.contains("+sme") => &[""],
            Target::AArch64 if case.intrinsic.name().contains(".sme.") => &[STREAMING, ""],
            Target::AArch64 if case.intrinsic.name().contains(".sve.") => &["", STREAMING],
            _ => &[""],
        };
        let mut first_error = None;
        for &attributes in modes {
            match self.client.compile(machine, &case.format(attributes))? {
                Ok(_) => return Ok(Ok(attributes.into())),
                Err(message) => first_error.get_or_insert(message),
            };
        }
        Ok(Err(first_error.unwrap_or_default()))
    }

    pub fn compile_with_all_features(&mut self, case: &Case) -> Result<Answer> {
        let machine = self.variants[case.variant].get_full_machine();
        self.compile(case, &machine)
    }

    /// Whether `case` compiles for `cpu` with `set`. If not even an empty function does, the set is
    /// invalid and counts as sufficient, so that no requirement is concluded from it.
    pub fn is_sufficient(&mut self, case: &Case, cpu: &str, set: &FeatureSet) -> Result<bool> {
        let machine = self.variants[case.variant].get_machine(cpu, set);
        if self.compile(case, &machine)?.is_ok() {
            return Ok(true);
        }
        // An invalid set on NVPTX is a PTX version that is too old for the CPU.
        Ok(self.target != Target::Nvptx && !self.is_valid(&machine)?)
    }

    /// Whether `machine` compiles an empty function.
    pub fn is_valid(&mut self, machine: &Machine) -> Result<bool> {
        Ok(self.client.compile(machine, EMPTY_FUNCTION)?.is_ok())
    }
}

/// Selects the features that are not ignored, and that LLVM accepts together.
fn select_features<'a>(
    client: &mut Client,
    table: &'static FeatureTable,
    profile: &Profile,
    variant: &'a Variant,
) -> Result<ProbedVariant<'a>> {
    let patterns = variant.ignored_features.iter().chain([&profile.ignored_features]);
    let patterns: Vec<_> = patterns.map(|pattern| Regex::new(pattern)).try_collect()?;
    let indices = 0..table.names().len();
    let count_implied = |&index: &usize| {
        let set = table.make_set([index]);
        indices.clone().filter(|&other| set.contains(other)).count()
    };
    let candidates = (indices.clone())
        .filter(|&index| !patterns.iter().any(|pattern| pattern.is_match(table.names()[index])))
        .sorted_by_cached_key(count_implied)
        .collect_vec();
    let make_variant = |universe: Vec<usize>| {
        let full_set = table.make_set(universe.iter().copied());
        ProbedVariant { variant, table, universe, flags: FxHashMap::default(), full_set }
    };
    let mut is_valid = |universe: &[usize]| -> Result<bool> {
        let machine = make_variant(universe.into()).get_full_machine();
        Ok(client.compile(&machine, EMPTY_FUNCTION)?.is_ok())
    };
    if is_valid(&candidates)? {
        return Ok(make_variant(candidates));
    }
    // A feature may require a later one without implying it, so the rejected ones are retried.
    let mut universe = Vec::new();
    for &index in candidates.iter().chain(&candidates) {
        if !universe.contains(&index) && is_valid(&[&universe[..], &[index]].concat())? {
            universe.push(index);
        }
    }
    Ok(make_variant(candidates.into_iter().filter(|index| universe.contains(index)).collect()))
}
