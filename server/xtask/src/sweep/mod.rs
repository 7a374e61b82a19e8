//! Compares llvet with `llvm-as` on every intrinsic, once valid and once with one type changed.

mod batch;
mod cases;
mod legacy;
mod llvet;

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use itertools::{Itertools, izip};
use llvet_ir::Version;
use rayon::prelude::*;

use batch::{Batches, Probe, acceptance};
use cases::Case;

/// The share of `llvm-as`'s rejections that llvet must report.
const MIN_CAUGHT: f64 = 99.0;
/// The share of the rejected modules that `llvm-as` must accept after the fixes.
const MIN_FIXED: f64 = 95.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// The version to check against.
    #[arg(long, default_value_t)]
    llvm: Version,
    /// Also apply the preferred fixes to the rejected modules, and assemble the results.
    #[arg(long)]
    fix: bool,
    /// Sweep the legacy forms that the version upgrades, instead of its own intrinsics.
    #[arg(long, conflicts_with = "fix")]
    legacy: bool,
    /// Only the intrinsics whose name starts with this.
    #[arg(long, default_value = "llvm.")]
    prefix: String,
    /// Only a random sample of this many intrinsics.
    #[arg(long, value_name = "COUNT")]
    sample: Option<NonZeroUsize>,
    /// Selects the sample, the instances and the changes.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many modules to print of each kind of failure.
    #[arg(long, default_value_t = 5)]
    show: usize,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let &Arguments { llvm: version, seed, .. } = arguments;
    let mut batches = Batches::new(version)?;
    if arguments.legacy {
        batches.assembler.timeout = legacy::TIMEOUT;
        let [right, changed] = legacy::generate_cases(version, &arguments.prefix, seed)?
            .map(|cases| select_sample(cases, arguments));
        return compare_acceptance(&right, &changed, &batches, arguments)?.ensure_agreement();
    }
    let right = cases::all(version, &arguments.prefix, |intrinsic| Case::right(intrinsic, seed));
    let changed =
        cases::all(version, &arguments.prefix, |intrinsic| Case::changed(intrinsic, seed));
    let [right, changed] = [right, changed].map(|cases| select_sample(cases, arguments));
    let comparison = compare_acceptance(&right, &changed, &batches, arguments)?;
    if arguments.fix {
        let wrong = izip!(&changed, &right, &comparison.acceptances[right.len()..]);
        let (wrong, valid_cases): (Vec<_>, Vec<_>) = wrong
            .filter(|it| *it.2 == Some(false))
            .map(|(case, valid_case, _)| (case, valid_case))
            .unzip();
        check_fixes(&wrong, &valid_cases, &batches, arguments)?;
    }
    comparison.ensure_agreement()
}

/// Selects the same indices from lists of equal length.
fn select_sample<T>(mut cases: Vec<T>, arguments: &Arguments) -> Vec<T> {
    if let Some(count) = arguments.sample {
        fastrand::Rng::with_seed(arguments.seed).shuffle(&mut cases);
        cases.truncate(count.get());
    }
    cases
}

struct Comparison {
    /// The `llvm-as` results for the original cases and then for the changed ones.
    acceptances: Vec<Option<bool>>,
    agrees: bool,
}

impl Comparison {
    fn ensure_agreement(self) -> Result<()> {
        ensure!(self.agrees, "llvet disagrees with llvm-as");
        Ok(())
    }
}

/// Prints the disagreements and a summary.
fn compare_acceptance<P: Probe>(
    right: &[P],
    changed: &[P],
    batches: &Batches,
    arguments: &Arguments,
) -> Result<Comparison> {
    let version = arguments.llvm;
    ensure!(!right.is_empty(), "no intrinsic of LLVM {version} starts with {}", arguments.prefix);
    let mut acceptances = [batches.acceptances(right)?, batches.acceptances(changed)?].concat();
    let cases = right.iter().chain(changed).collect_vec();
    let ours: Vec<_> = cases
        .par_iter()
        .map(|case| llvet::errors(case.get_text(), version).into_iter().next())
        .collect();

    let (mut false_errors, mut missed) = (Vec::new(), Vec::new());
    for (case, assembler_result, error) in izip!(&cases, &mut acceptances, &ours) {
        if *assembler_result == Some(error.is_some()) {
            // A batch can attribute an error to the wrong case, so a disagreement is rerun alone.
            let alone = batches.assembler.check(case.get_text().as_bytes())?;
            *assembler_result = acceptance(&alone);
            match (*assembler_result, error) {
                (Some(true), Some(error)) => {
                    false_errors.push(format!("{error}\n{}", case.get_text()))
                }
                (Some(false), None) => missed.push(format!("llvm-as {alone}\n{}", case.get_text())),
                _ => {}
            }
        }
    }
    show("false error", &false_errors, arguments);
    show("missed", &missed, arguments);
    let count = |expected| {
        acceptances.iter().filter(|&&assembler_result| assembler_result == expected).count()
    };
    let (accepted, rejected) = (count(Some(true)), count(Some(false)));
    ensure!(accepted + rejected > 0, "llvm-as crashed on every module");
    let caught = percentage(rejected - missed.len(), rejected);
    println!(
        "LLVM {version}: {} modules, {accepted} accepted, {rejected} rejected, {} crashes; \
         {} false errors, {} missed ({caught:.2}% caught)",
        cases.len(),
        count(None),
        false_errors.len(),
        missed.len(),
    );
    Ok(Comparison { acceptances, agrees: false_errors.is_empty() && caught >= MIN_CAUGHT })
}

/// An error that the unchanged case in `valid_cases` has too, such as an argument that is not an
/// `alloca`, predates the fix. Fixing the signature only exposes it.
fn check_fixes(
    cases: &[&Case],
    valid_cases: &[&Case],
    batches: &Batches,
    arguments: &Arguments,
) -> Result<()> {
    let repairs: Vec<_> =
        cases.par_iter().map(|case| llvet::repair(&case.text, arguments.llvm)).collect();
    let fixed =
        izip!(cases, &repairs).map(|(case, repair)| Case { text: repair.text.clone(), ..**case });
    let acceptances = batches.acceptances(&fixed.collect_vec())?;
    let (mut worse, mut rejected, mut uncovered) = (Vec::new(), Vec::new(), 0);
    for (case, repair, assembler_result, valid_case) in
        izip!(cases, &repairs, acceptances, valid_cases)
    {
        let change = || format!("{}; became\n{}", case.text, repair.text);
        if !repair.new_errors.is_empty() {
            let own = llvet::errors(&valid_case.text, arguments.llvm);
            match repair.new_errors.iter().find(|error| !own.contains(error)) {
                Some(error) => worse.push(format!("{error}\n{}", change())),
                None => uncovered += 1,
            }
        }
        if assembler_result != Some(true) {
            let alone = batches.assembler.check(repair.text.as_bytes())?;
            if !alone.is_accepted() {
                rejected.push(format!("llvm-as {alone}\n{}", change()));
            }
        }
    }
    show("a fix added an error", &worse, arguments);
    show("not fixed", &rejected, arguments);
    let accepted = cases.len() - rejected.len();
    let share = percentage(accepted, cases.len());
    println!(
        "after the fixes llvm-as accepts {accepted} of {} modules ({share:.2}%); \
         a fix added an error to {}, and brought an older one to light in {uncovered}",
        cases.len(),
        worse.len(),
    );
    ensure!(worse.is_empty() && share >= MIN_FIXED, "the fixes fall short");
    Ok(())
}

fn show(kind: &str, failures: &[String], arguments: &Arguments) {
    for failure in failures.iter().take(arguments.show) {
        println!("; {kind}: {failure}");
    }
}

fn percentage(part: usize, whole: usize) -> f64 {
    if whole == 0 { 100.0 } else { 100.0 * part as f64 / whole as f64 }
}
