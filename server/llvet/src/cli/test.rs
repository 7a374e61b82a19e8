//! `llvet test`

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, ValueHint};
use itertools::{Either, Itertools};
use llvet_lit::Script;
use llvet_runner::{
    Options, Report, Suite, Test, find_update_script_name, run_standalone, update_checks,
};
use llvet_toolchain::Limits;
use rayon::prelude::*;

use super::arguments::{Inputs, parse_directory};
use super::inputs::{self, Source};
use super::output::TestReporter;
use super::{Status, atomic_write, tell};
use crate::config::Config;

#[derive(Args)]
pub struct TestOptions {
    /// First regenerate the checks with the script that each test's NOTE line names
    #[arg(long)]
    update: bool,
    /// The directory of update_test_checks.py [default: llvm/utils in the checkout]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = parse_directory)]
    llvm_utils: Option<PathBuf>,
    /// Run only the RUN command that starts on this line, after those that it may need
    #[arg(long, value_name = "N")]
    line: Option<usize>,
    /// Stop a test after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::default().timeout.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Also print the commands and the output of each failed test
    #[arg(long, short)]
    verbose: bool,
    /// How to print the results
    #[arg(long, default_value = "human")]
    format: TestFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum TestFormat {
    /// Each result as soon as it is known, with the source lines of failures
    Human,
    /// An array of results
    Json,
}

struct NamedTest {
    name: String,
    test: Test,
    options: Options,
}

pub fn run(inputs: &Inputs, flags: &Config, options: &TestOptions) -> Result<Status> {
    ensure!(
        !inputs.has_stdin(),
        "'llvet test' needs the path of a test, and cannot read standard input"
    );
    let (tests, failures) =
        inputs::for_each(inputs, flags, |source| prepare_test(source, inputs, flags, options));
    let input_status = failures.get_status();
    let tests = Vec::from_iter(tests.into_iter().flatten());
    ensure!(!tests.is_empty() || input_status != Status::Clean, "found no file with a RUN line");

    let reporter =
        Mutex::new(TestReporter::new(options.format == TestFormat::Json, options.verbose));
    let add_report = |test: &NamedTest, report: Report| {
        reporter.lock().unwrap_or_else(PoisonError::into_inner).add(
            &test.name,
            &test.test.text,
            report,
        );
    };
    let (in_suites, standalone): (Vec<_>, Vec<_>) = tests.iter().partition_map(|test| {
        Suite::find(&test.test.path, &test.options)
            .map_or(Either::Right(test), |suite| Either::Left((suite, test)))
    });
    for (suite, members) in in_suites.into_iter().into_group_map() {
        let tests = Vec::from_iter(members.iter().map(|member| &member.test));
        suite.run(&tests, &members[0].options, |index, report| add_report(members[index], report));
    }
    let run_one = |test: &&NamedTest| add_report(test, run_standalone(&test.test, &test.options));
    standalone.par_iter().with_max_len(1).for_each(run_one);
    Ok(reporter.into_inner().unwrap_or_else(PoisonError::into_inner).finish()?.max(input_status))
}

/// Updates the test if `options` say so. `None` for a file in a directory that is not a test.
fn prepare_test(
    source: Source,
    inputs: &Inputs,
    flags: &Config,
    options: &TestOptions,
) -> Result<Option<NamedTest>> {
    let Source { path: Some(path), name, bytes, .. } = source else { return Ok(None) };
    let is_named = inputs.paths.contains(&path);
    // lit's suites keep their data files in directories of this name.
    let is_data = || {
        let relative = inputs.paths.iter().find_map(|root| path.strip_prefix(root).ok());
        relative.unwrap_or(&path).iter().any(|name| name == "Inputs")
    };
    if !is_named && (is_data() || !Script::parse(&bytes).is_test()) {
        return Ok(None);
    }
    // The directory is resolved, so that `..` does not hide the suite. lit keeps a link's name.
    let absolute = std::path::absolute(&path)?;
    let directory = crate::config::find_canonical_directory(&absolute)
        .context("cannot resolve the directory")?;
    let absolute = directory.join(absolute.file_name().unwrap_or_default());
    let run_options = Options {
        toolchain: flags.or(Config::nearest_to(&directory)?).create_toolchain(),
        limits: Limits { timeout: Duration::from_secs(options.timeout), ..Limits::default() },
        line_number: options.line,
        scripts_directory: options.llvm_utils.clone(),
    };
    let mut test = Test { path: absolute, text: bytes.to_vec(), is_saved: true };
    if options.update && (is_named || find_update_script_name(&test.text).is_some()) {
        update_file(&path, &mut test, &run_options)
            .with_context(|| format!("cannot update {name}"))?;
    }
    Ok(Some(NamedTest { name, test, options: run_options }))
}

fn update_file(path: &Path, test: &mut Test, options: &Options) -> Result<()> {
    let update = update_checks(test, options)?;
    update.warnings.iter().for_each(|warning| tell(format_args!("{}: {warning}", path.display())));
    if update.text != test.text {
        atomic_write::replace(path, &test.text, &update.text)?;
        tell(format_args!("updated {}", path.display()));
        test.text = update.text;
    }
    Ok(())
}
