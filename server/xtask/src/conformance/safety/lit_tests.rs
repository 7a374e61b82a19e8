//! Runs lit on the tests that a default `fix` and `fmt` change, before and after.

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::Version;
use rustc_hash::FxHashSet;

use super::workspace::{Change, Corpus, Workspace};
use crate::conformance::corpus;
use crate::conformance::groups::Groups;
use crate::lit::reference;

/// Every affected test in these directories is run.
const CORE_DIRECTORIES: [&str; 3] = ["/Verifier/", "/Assembler/", "/Bitcode/"];

/// Only LLVM's own tests run with LLVM's tools alone.
const TEST_ROOT: &str = "llvm/test/";

pub fn check(corpus: &Corpus) -> Result<Groups> {
    let arguments = corpus.arguments;
    let templates = corpus::files(&arguments.directory, arguments.llvm, &arguments.filter, false)?;
    let files = corpus.modules.iter().chain(&templates).filter(|it| it.name.contains(TEST_ROOT));
    let workspace = corpus.create_workspace(files.map(|it| corpus.read(it)).try_collect()?)?;
    let changes = workspace.rewrite(&["fix", "fmt"])?;
    reference::configure_suite(workspace.path(), arguments.llvm)?;

    let is_core = |name: &&str| CORE_DIRECTORIES.iter().any(|directory| name.contains(directory));
    let (core, mut others): (Vec<_>, Vec<_>) =
        find_affected_tests(&workspace, &changes).partition(is_core);
    fastrand::Rng::with_seed(arguments.seed.into()).shuffle(&mut others);
    let mut passing = run_lit(&workspace, arguments.llvm, &core)?;
    let core_count = passing.len();
    // Some tests fail with this version anyway, so more are selected until the sample is full.
    while passing.len() < core_count + arguments.sample && !others.is_empty() {
        let count = (core_count + arguments.sample - passing.len()).min(others.len());
        passing.extend(run_lit(&workspace, arguments.llvm, &others.drain(..count).collect_vec())?);
    }
    ensure!(!passing.is_empty(), "no passing test under {TEST_ROOT} is affected by `fix` or `fmt`");
    changes.iter().try_for_each(|change| workspace.write(&change.name, &change.after))?;
    let still_passing = run_lit(&workspace, arguments.llvm, &passing)?;
    println!(
        "`fix` and `fmt` change {} of {} files. Of the affected tests that passed, {core_count} in \
         Verifier, Assembler and Bitcode and a sample of {} others, {} still pass",
        changes.len(),
        workspace.files().len(),
        passing.len() - core_count,
        still_passing.len()
    );
    let mut failures = Groups::default();
    for name in passing.iter().filter(|name| !still_passing.contains(name)) {
        failures.add("no longer passes", name.to_string());
    }
    Ok(failures)
}

/// The tests that changed, or that name a changed file in an `Inputs` directory.
fn find_affected_tests<'a>(
    workspace: &'a Workspace,
    changes: &[Change],
) -> impl Iterator<Item = &'a str> {
    let changed: FxHashSet<_> = changes.iter().map(|change| change.name.as_str()).collect();
    let inputs = changed.iter().filter_map(|name| name.split_once("Inputs/")).collect_vec();
    let tests = workspace.files().iter().filter(move |(name, text)| {
        let uses = |(directory, input): &(&str, &str)| {
            name.starts_with(directory) && text.contains_str(input)
        };
        !name.contains("/Inputs/")
            && text.contains_str("RUN:")
            && (changed.contains(name.as_str()) || inputs.iter().any(uses))
    });
    tests.map(|(name, _)| name.as_str())
}

/// Returns those of `tests` that pass.
fn run_lit<'a>(workspace: &Workspace, version: Version, tests: &[&'a str]) -> Result<Vec<&'a str>> {
    let results = reference::run_lit(workspace.path(), version, tests)?;
    Ok(tests
        .iter()
        .copied()
        .filter(|&name| results.get(name).is_some_and(|it| it.code == "PASS"))
        .collect())
}
