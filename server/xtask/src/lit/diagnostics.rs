//! Checks that no passing test gets an error, and samples FileCheck warnings for review.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::Script;
use serde::Deserialize;

use super::Arguments;
use super::reference::{configure_suite, run_lit, write_files};

#[derive(Deserialize)]
struct Diagnostic {
    path: String,
    severity: String,
    rule: String,
    line: usize,
    message: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut llvet = Command::new(arguments.find_binary()?);
    llvet.current_dir(&arguments.directory).args([
        "check",
        "--format=json",
        "--llvm",
        &arguments.llvm.to_string(),
    ]);
    let mut diagnostics: Vec<Diagnostic> = serde_json::from_slice(&llvet.output()?.stdout)?;
    diagnostics.retain(|it| it.path.contains(&arguments.filter) && !it.path.contains("/Inputs/"));
    let read = |path: &str| fs::read(arguments.directory.join(path));

    let mut warnings =
        Vec::from_iter(diagnostics.iter().filter(|it| it.rule.starts_with("filecheck-")));
    for (rule, count) in warnings.iter().map(|it| &it.rule).counts().into_iter().sorted() {
        println!("{count:6} {rule}");
    }
    fastrand::Rng::with_seed(arguments.seed).shuffle(&mut warnings);
    for Diagnostic { path, line, message, .. } in
        warnings.into_iter().take(arguments.count.unwrap_or(100))
    {
        let text = read(path)?;
        println!(
            "{path}:{line}: {message}\n    {:.120}",
            text.lines().nth(line - 1).unwrap_or_default().to_str_lossy()
        );
    }

    let errors =
        diagnostics.iter().filter(|it| it.severity == "error").dedup_by(|a, b| a.path == b.path);
    let mut tests: Vec<_> =
        errors.map(|error| read(&error.path).map(|text| (error, text))).try_collect()?;
    tests.retain(|(_, text)| Script::parse(text).is_test());
    let suite = tempfile::tempdir()?;
    configure_suite(suite.path(), arguments.llvm)?;
    write_files(suite.path(), tests.iter().map(|(error, text)| (&*error.path, &**text)))?;
    let results =
        run_lit(suite.path(), arguments.llvm, &tests.iter().map(|it| &*it.0.path).collect_vec())?;
    let passing = tests
        .iter()
        .map(|it| it.0)
        .filter(|error| results[&error.path].code == "PASS")
        .collect_vec();
    for Diagnostic { path, line, message, .. } in &passing {
        println!("passes, but has an error: {path}:{line}: {message}");
    }
    println!("{} tests have an error, and {} of them pass under lit.", tests.len(), passing.len());
    ensure!(passing.is_empty(), "a test that passes has an error");
    Ok(())
}
