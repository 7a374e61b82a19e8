//! Checks that no test that `llc` compiles as its `RUN` lines say has a warning about its target.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use itertools::Itertools;
use llvet_lit::Script;
use serde::Deserialize;

use crate::llvm;

const MAX_EXAMPLES: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    directory: PathBuf,
    /// The llvet to run, instead of a release build of this checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

/// An entry of `llvet check --format json`.
#[derive(Deserialize)]
struct Diagnostic {
    path: PathBuf,
    line: usize,
    rule: String,
    severity: String,
    message: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let binary = arguments.binary.clone().map_or_else(crate::bench::build, Ok)?;
    let mut command = Command::new(binary);
    let output = command.args(["check", "--format", "json"]).arg(&arguments.directory).output()?;
    let diagnostics: Vec<Diagnostic> = serde_json::from_slice(&output.stdout)?;
    let rules = llvet_lint::rules().filter(|it| llvet_lint::get_target_rule_traits(it).is_some());
    let rule_names = rules.map(|rule| rule.name).collect_vec();
    let mut groups: BTreeMap<_, Vec<&Diagnostic>> = BTreeMap::new();
    for diagnostic in diagnostics.iter().filter(|it| rule_names.contains(&it.rule.as_str())) {
        groups.entry((&diagnostic.severity, &diagnostic.rule)).or_default().push(diagnostic);
    }
    let mut false_count = 0;
    for ((severity, rule), group) in groups {
        let files = group.into_iter().unique_by(|it| &it.path).collect_vec();
        println!("{severity}[{rule}]: {} files", files.len());
        for (index, Diagnostic { path, line, message, .. }) in files.into_iter().enumerate() {
            let is_false = severity != "hint" && is_compiled_by_run_lines(path)?;
            false_count += usize::from(is_false);
            if is_false || index < MAX_EXAMPLES {
                let note = if is_false { " (but llc compiles it)" } else { "" };
                println!("  {}:{line}: {message}{note}", path.display());
            }
        }
    }
    ensure!(false_count == 0, "{false_count} tests that llc compiles have a warning");
    println!("No test that llc compiles has a warning about its target");
    Ok(())
}

/// Whether the test runs `llc`, and each such run succeeds on the whole file.
fn is_compiled_by_run_lines(path: &Path) -> Result<bool> {
    let text = fs::read(path)?;
    let script = Script::parse(&text);
    let stages = script.stages().filter(|stage| stage.program().contains("llc")).collect_vec();
    for stage in &stages {
        // The input and the output are pipes here.
        let arguments = stage.arguments().iter().map(String::as_str);
        let flags = arguments
            .filter(|word| !matches!(*word, "-o" | "-" | "/dev/null") && !word.contains('%'));
        let words = ["llc"].into_iter().chain(flags).collect_vec();
        if llvm::pipe(llvm::TOOLCHAIN, &words, &text)?.is_none() {
            return Ok(false);
        }
    }
    Ok(!stages.is_empty())
}
