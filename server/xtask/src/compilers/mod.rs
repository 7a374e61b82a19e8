//! `cargo xtask compilers`: fresh clang and rustc output must have no error and no warning.

mod downgrade;
mod own_crates;
mod programs;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use llvet_ide::Document;
use llvet_ir::Version;
use llvet_verify::{Diagnostic, Settings, Severity};

use crate::compile;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only the files whose names contain this, such as `riscv`, `crate-` or `O2-g`.
    #[arg(long, default_value = "")]
    filter: String,
    /// Also migrate each file to these versions, as `llvet fix --unsafe --llvm N` does.
    #[arg(long, value_name = "N", value_delimiter = ',')]
    downgrade: Vec<Version>,
}

/// A file of compiler output.
struct Sample {
    path: PathBuf,
    /// The sample's program, compiled natively, if `lli` can run the IR.
    executable: Option<PathBuf>,
}

/// Diagnostics printed for one file.
const MAX_EXAMPLES: usize = 3;

pub fn run(arguments: &Arguments) -> Result<()> {
    let samples = compile_samples(&arguments.filter)?;
    ensure!(!samples.is_empty(), "no file's name contains {:?}", arguments.filter);
    let settings =
        Settings { is_version_implicit: true, lints: llvet_lint::LINTS, ..Settings::default() };
    let mut clean_count = 0;
    for Sample { path, .. } in &samples {
        let mut diagnostics = Document::new(&fs::read(path)?, &settings).diagnostics();
        diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Hint);
        clean_count += usize::from(diagnostics.is_empty());
        print_examples(path, &diagnostics);
    }
    println!("{clean_count} of {} files have no error or warning", samples.len());
    let mut is_successful = clean_count == samples.len();
    for &version in &arguments.downgrade {
        is_successful &= downgrade::check_samples(&samples, version)?;
    }
    ensure!(is_successful, "some compiler output failed the checks above");
    Ok(())
}

/// Compiles the samples that are not cached.
pub fn list_sample_paths() -> Result<Vec<PathBuf>> {
    Ok(compile_samples("")?.into_iter().map(|sample| sample.path).collect())
}

fn compile_samples(filter: &str) -> Result<Vec<Sample>> {
    let is_selected =
        |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().contains(filter));
    let mut samples = Vec::new();
    for program in programs::list_programs().into_iter().filter(|it| is_selected(&it.output)) {
        compile::to_ir(program.source, &program.flags, &program.output)?;
        let executable = program.is_runnable.then(|| program.output.with_extension("exe"));
        if let Some(executable) = &executable {
            compile::to_executable(program.source, &program.flags, executable)?;
        }
        samples.push(Sample { path: program.output, executable });
    }
    for build in own_crates::list_builds().filter(|build| is_selected(&build.output)) {
        build.emit_ir()?;
        samples.push(Sample { path: build.output, executable: None });
    }
    Ok(samples)
}

fn print_examples(path: &Path, diagnostics: &[Diagnostic]) {
    for Diagnostic { severity, rule, message, .. } in diagnostics.iter().take(MAX_EXAMPLES) {
        println!("{}: {severity}[{}]: {message}", path.display(), rule.name);
    }
}
