//! Compares the warnings about missing features with what LLVM compiles, on one call of each
//! intrinsic.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;
use llvet_ir::Version;
use llvet_target::{FeatureSet, NameKind, Target};
use llvet_verify::{Analysis, Settings, Severity};

use super::Selection;
use super::case::Case;
use super::client::Machine;
use super::harvest::harvest_cases;
use super::prober::Prober;
use super::requirements::probe_intrinsics;
use crate::llvm;

/// The targets whose recall must reach [`MIN_RECALL_PERCENT`].
const MAIN_TARGETS: [Target; 3] = [Target::X86, Target::AArch64, Target::RiscV];
const MIN_RECALL_PERCENT: f64 = 95.0;
/// Constant operands can make LLVM fold a harvested call to instructions that need no feature.
const MAX_FALSE_PER_THOUSAND_HARVESTED: usize = 5;
const MAX_EXAMPLES: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Take the calls from the `.ll` files in this directory, which the generator has not seen.
    #[arg(long, value_name = "DIRECTORY")]
    calls: Option<PathBuf>,
    /// The version of LLVM to compare with: 22 or later.
    #[arg(long, value_name = "N", default_value_t = llvm::TOOLCHAIN)]
    llvm: Version,
    /// Check at most this many intrinsics of each target.
    #[arg(long, value_name = "COUNT")]
    sample: Option<usize>,
    /// Confirm this many of libLLVM's results for each target with the `llc` executable.
    #[arg(long, value_name = "COUNT", default_value_t = 30)]
    confirm: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// A subtarget on which a call is tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Configuration {
    /// Features with which it compiles: a minimal set or, for a harvested call, all.
    Sufficient,
    Baseline,
    RandomCpu,
}

struct Observation {
    configuration: Configuration,
    machine: Machine,
    module: String,
    is_compiled: bool,
    is_reported: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    println!(
        "| Target | Intrinsics | False warnings | Caught at baseline | Caught on a random CPU |"
    );
    println!("|---|---|---|---|---|");
    let mut harvested = arguments.calls.as_deref().map(harvest_cases).transpose()?;
    let mut failures = Vec::new();
    for (target, profile) in arguments.selection.load_profiles()? {
        let mut random = fastrand::Rng::with_seed(arguments.seed);
        let mut prober = Prober::new(target, &profile, arguments.llvm)?;
        let mut cases = match &mut harvested {
            Some(calls) => calls.select_cases(&mut prober, &mut random)?,
            None => select_probed_cases(&mut prober, &mut random)?,
        };
        random.shuffle(&mut cases);
        cases.truncate(arguments.sample.unwrap_or(usize::MAX));
        let mut observations = Vec::new();
        for (case, machine) in &cases {
            observations.extend(observe_case(&mut prober, case, machine, &mut random)?);
        }
        failures.extend(print_row(target, cases.len(), &observations, harvested.is_some()));
        random.shuffle(&mut observations);
        if arguments.llvm == llvm::TOOLCHAIN {
            observations.iter().take(arguments.confirm).try_for_each(confirm_with_llc)?;
        }
    }
    ensure!(failures.is_empty(), "\n{}", failures.join("\n"));
    Ok(())
}

/// One of the generator's cases for each intrinsic, with a minimal set of features for it.
fn select_probed_cases(
    prober: &mut Prober,
    random: &mut fastrand::Rng,
) -> Result<Vec<(Case, Machine)>> {
    let mut selected = Vec::new();
    for cases in
        probe_intrinsics(prober, &Vec::new())?.into_iter().filter_map(|(_, cases)| cases.ok())
    {
        let probed = &cases[random.usize(..cases.len())];
        let sets: &[FeatureSet] = &probed.conjunction.sufficient_sets;
        let variant = &mut prober.variants[probed.case.variant];
        let machine = variant.get_machine(&probed.cpu, &sets[random.usize(..sets.len())]);
        selected.push((probed.case.clone(), machine));
    }
    Ok(selected)
}

fn observe_case(
    prober: &mut Prober,
    case: &Case,
    sufficient: &Machine,
    random: &mut fastrand::Rng,
) -> Result<Vec<Observation>> {
    let make_machine =
        |cpu: &str| Machine { cpu: cpu.into(), features: String::new(), ..sufficient.clone() };
    // A variant for another architecture, such as 32-bit RISC-V, has its own baseline.
    let variants = &prober.profile.variants;
    let is_gpu = !prober.target.list_cpu_groups().is_empty();
    let baseline = match is_gpu || variants[case.variant].cpu == variants[0].cpu {
        true => &prober.profile.baseline_cpu,
        false => &variants[case.variant].cpu,
    };
    let cpus = prober.target.list_names(NameKind::Cpu, prober.version).collect_vec();
    let machines = [
        (Configuration::Sufficient, sufficient.clone()),
        (Configuration::Baseline, make_machine(baseline)),
        (Configuration::RandomCpu, make_machine(cpus[random.usize(..cpus.len())].0)),
    ];
    let mut observations = Vec::new();
    for (configuration, machine) in machines {
        // A CPU may not suit the triple at all, as a 32-bit one does not suit `x86_64`.
        if !prober.is_valid(&machine)? {
            continue;
        }
        let result = prober.compile(case, &machine)?;
        let Machine { triple, cpu, features } = &machine;
        let mode = result.as_deref().unwrap_or_default();
        let attributes =
            format!("{mode} \"target-cpu\"=\"{cpu}\" \"target-features\"=\"{features}\"");
        let module = format!("target triple = \"{triple}\"\n{}", case.format(&attributes));
        let is_compiled = result.is_ok();
        // A call that compiles must be silent with the default version too.
        let is_reported = has_target_warning(&module, Some(prober.version))
            || is_compiled && has_target_warning(&module, None);
        observations.push(Observation { configuration, machine, module, is_compiled, is_reported });
    }
    Ok(observations)
}

fn has_target_warning(module: &str, version: Option<Version>) -> bool {
    let settings = Settings {
        version: version.unwrap_or_default(),
        is_version_implicit: version.is_none(),
        lints: llvet_lint::LINTS,
        ..Settings::default()
    };
    Analysis::new(module.as_bytes(), &settings).diagnostics().iter().any(|diagnostic| {
        diagnostic.severity == Severity::Warning
            && llvet_lint::get_target_rule_traits(diagnostic.rule).is_some()
    })
}

/// Prints the figures and examples of disagreements. Returns the requirements that are not met.
fn print_row(
    target: Target,
    intrinsic_count: usize,
    observations: &[Observation],
    is_harvested: bool,
) -> Vec<String> {
    let (compiled, failed): (Vec<_>, Vec<_>) = observations.iter().partition(|it| it.is_compiled);
    let false_warnings = compiled.iter().filter(|it| it.is_reported).collect_vec();
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    failed.iter().for_each(|it| groups.entry(it.configuration).or_default().push(*it));
    let compute_recall = |configuration| {
        let group = groups.get(&configuration).map_or(&[][..], Vec::as_slice);
        let caught_count = group.iter().filter(|it| it.is_reported).count();
        let percent = 100.0 * caught_count as f64 / group.len().max(1) as f64;
        (percent, format!("{caught_count} of {} ({percent:.1}%)", group.len()))
    };
    let [(percent, baseline), (_, random)] =
        [Configuration::Baseline, Configuration::RandomCpu].map(compute_recall);
    let false_count = format!("{} of {}", false_warnings.len(), compiled.len());
    println!("| {target} | {intrinsic_count} | {false_count} | {baseline} | {random} |");

    let describe = |it: &Observation| {
        let call = it.module.lines().find(|line| line.contains("call ")).unwrap_or_default();
        format!("{} {:.60}:{call:.200}", it.machine.cpu, it.machine.features)
    };
    let missed =
        groups.get(&Configuration::Baseline).into_iter().flatten().filter(|it| !it.is_reported);
    missed.take(MAX_EXAMPLES).for_each(|it| eprintln!("missed on {}", describe(it)));
    false_warnings
        .iter()
        .take(MAX_EXAMPLES)
        .for_each(|it| eprintln!("false warning on {}", describe(it)));
    let allowed_count =
        usize::from(is_harvested) * compiled.len() * MAX_FALSE_PER_THOUSAND_HARVESTED / 1000;
    let is_recall_low = MAIN_TARGETS.contains(&target) && percent < MIN_RECALL_PERCENT;
    let failures = [
        (false_warnings.len() > allowed_count).then(|| format!("{target} has false warnings")),
        is_recall_low.then(|| format!("the recall on {target} is below {MIN_RECALL_PERCENT}%")),
    ];
    failures.into_iter().flatten().collect()
}

fn confirm_with_llc(observation: &Observation) -> Result<()> {
    let Machine { triple, cpu, features } = &observation.machine;
    let flags = [format!("-mcpu={cpu}"), format!("-mattr={features}")];
    // This target ignores a function's attributes.
    let flags = flags.iter().map(String::as_str).filter(|_| triple.starts_with("nvptx"));
    let words = ["llc"].into_iter().chain(flags).collect_vec();
    let output = llvm::pipe(llvm::TOOLCHAIN, &words, observation.module.as_bytes())?;
    ensure!(
        output.is_some() == observation.is_compiled,
        "llc and libLLVM disagree on:\n{}",
        observation.module
    );
    Ok(())
}
