//! Compares `llvet test` with lit: the result, the line of the failure, and the time.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Arguments;
use super::mutation::break_check;
use super::reference::{LitResult, configure_suite, find_tool_directory, run_lit, write_files};
use crate::llvm::tool;

const MAX_TEST_BYTES: u64 = 30_000;
/// Every test runs standalone. One in this many also runs in the suite, or is timed.
const SUITE_INTERVAL: usize = 5;
const TIMING_INTERVAL: usize = 25;
const MIN_SPEEDUP: f64 = 2.0;

#[derive(Deserialize)]
struct TestResult {
    path: String,
    status: String,
    failures: Vec<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    line: usize,
    message: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (mut random, mut tests) = (fastrand::Rng::with_seed(arguments.seed), Vec::new());
    for test in arguments.sample_tests(MAX_TEST_BYTES)? {
        let text = if tests.len() % 2 == 0 {
            Some(test.text)
        } else {
            break_check(&test.text, &mut random)
        };
        tests.extend(text.map(|text| (test.name, text)));
        if tests.len() == arguments.count.unwrap_or(1000) {
            break;
        }
    }
    ensure!(!tests.is_empty(), "no test in {} matches", arguments.directory.display());
    let (suite, standalone) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let (suite, standalone) = (suite.path(), standalone.path());
    for directory in [suite, standalone] {
        write_files(directory, tests.iter().map(|(name, text)| (name.as_str(), text.as_bytes())))?;
    }
    configure_suite(suite, arguments.llvm)?;
    let names = Vec::from_iter(tests.iter().map(|(name, _)| name.as_str()));
    let expected = run_lit(suite, arguments.llvm, &names)?;
    println!("lit: {:?}", expected.values().map(|result| &result.code).counts());

    let (binary, tools) = (arguments.find_binary()?, find_tool_directory(arguments.llvm)?);
    let create_llvet = |directory: &Path, names: &[&str]| {
        let mut llvet = Command::new(&binary);
        llvet.current_dir(directory).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        llvet.args(["test", "--format=json", "--llvm-bin"]).arg(&tools).args(names);
        llvet
    };
    let suite_names = Vec::from_iter(names.iter().copied().step_by(SUITE_INTERVAL));
    let mut difference_count = 0;
    for (mode, directory, names) in
        [("standalone", standalone, &names), ("in the suite", suite, &suite_names)]
    {
        let results: Vec<TestResult> =
            serde_json::from_slice(&create_llvet(directory, names).output()?.stdout)?;
        ensure!(results.len() == names.len(), "{mode}: expected {} results", names.len());
        difference_count += compare(mode, &results, &expected);
    }

    let measure = |mut command: Command| {
        let start = Instant::now();
        command.output().map(|_| start.elapsed().as_secs_f64() * 1000.0)
    };
    let mut times = Vec::new();
    for name in names.iter().step_by(TIMING_INTERVAL) {
        let mut lit = Command::new(tool("lit", arguments.llvm));
        lit.current_dir(suite).args(["--verbose", name]);
        times.push((measure(lit)?, measure(create_llvet(standalone, &[name]))?));
    }
    let find_median = |key: fn(&(f64, f64)) -> f64| {
        times.iter().map(key).sorted_by(f64::total_cmp).nth(times.len() / 2).unwrap_or_default()
    };
    let speedup = find_median(|(lit, llvet)| lit / llvet);
    println!(
        "One file, median of {}: lit {:.0} ms, llvet {:.0} ms; the median ratio is {speedup:.1}",
        times.len(),
        find_median(|times| times.0),
        find_median(|times| times.1),
    );
    ensure!(
        difference_count == 0 && speedup >= MIN_SPEEDUP,
        "expected no difference, and a ratio of {MIN_SPEEDUP}"
    );
    Ok(())
}

/// Prints the differences and the totals, and returns the number of differences.
fn compare(mode: &str, results: &[TestResult], expected: &FxHashMap<String, LitResult>) -> usize {
    let (mut difference_count, mut declined_count, mut located_count) = (0, 0, 0);
    for TestResult { path, status, failures } in results {
        let LitResult { code, output, .. } = &expected[path];
        let check_line = find_failed_check(output, path).filter(|_| code == "FAIL");
        if status == "UNRESOLVED" && code != "UNRESOLVED" && code != "PASS" {
            // Only a suite defines what the test needs, and lit's does not either.
            declined_count += 1;
        } else if status != code
            || check_line.is_some_and(|line| failures.iter().all(|it| it.line != line))
        {
            difference_count += 1;
            let failures =
                failures.iter().map(|it| format!("line {}: {:?}", it.line, it.message)).join("; ");
            println!(
                "{mode}: {path}: lit has {code} on line {check_line:?}, llvet {status} {failures}"
            );
        } else {
            located_count += usize::from(check_line.is_some());
        }
    }
    println!(
        "{mode}: {} tests, {difference_count} differ, {declined_count} could not run and do not pass under lit; \
         {located_count} failures are on the line that FileCheck names",
        results.len()
    );
    difference_count
}

/// The line of the first check that lit's `output` reports as failed in the test `name`.
fn find_failed_check(output: &str, name: &str) -> Option<usize> {
    output.lines().find_map(|line| {
        let (location, message) =
            line.strip_prefix("# | /")?.split_once(name)?.1.split_once(": error: ")?;
        let is_mismatch = [
            "string not found",
            "string found",
            "is not on the",
            "is on the same",
            "undefined variable",
        ];
        is_mismatch
            .iter()
            .any(|it| message.contains(it))
            .then(|| location.split(':').nth(1)?.parse().ok())?
    })
}
