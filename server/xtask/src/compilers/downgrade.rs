//! Migrates compiler output to an older version, and checks the result with that version's tools.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use llvet_ide::Document;
use llvet_ir::Version;
use llvet_verify::{Safety, Settings, Severity};

use super::{Sample, print_examples};
use crate::llvm::{self, Assembler, AssemblerResult};

const MIN_ACCEPTED_PERCENT: usize = 98;

/// Returns whether enough samples assemble, and every runnable one behaves as it does natively.
pub fn check_samples(samples: &[Sample], version: Version) -> Result<bool> {
    let (assembler, settings) =
        (Assembler::new(version)?, Settings { version, ..Settings::default() });
    let (mut accepted_count, mut clean_count, mut run_count, mut equal_count) = (0, 0, 0, 0);
    for Sample { path, executable } in samples {
        let original = fs::read(path)?;
        let mut document = Document::new(&original, &settings);
        let text = document.fix_all(&original, Safety::Unsafe).text;
        let assembler_result = assembler.check(&text)?;
        let mut remaining = document.diagnostics();
        remaining.retain(|diagnostic| diagnostic.severity != Severity::Hint);
        print_examples(path, &remaining);
        if assembler_result != AssemblerResult::Accept {
            println!("{}: LLVM {version} {assembler_result}", path.display());
        }
        accepted_count += usize::from(assembler_result.is_accepted());
        clean_count +=
            usize::from(assembler_result == AssemblerResult::Accept && remaining.is_empty());
        if let Some(executable) = executable {
            let expected = capture_behavior(&mut Command::new(executable))?;
            let actual = interpret_module(&text, version)?;
            run_count += 1;
            equal_count += usize::from(actual == expected);
            if actual != expected {
                println!(
                    "{}: lli {version} gives {actual:?}, expected {expected:?}",
                    path.display()
                );
            }
        }
    }
    println!(
        "LLVM {version}: accepts {accepted_count} of {}, {clean_count} with no warning from \
        llvm-as or llvet; lli behaves like the native program on {equal_count} of {run_count}",
        samples.len()
    );
    Ok(100 * accepted_count >= MIN_ACCEPTED_PERCENT * samples.len() && equal_count == run_count)
}

fn interpret_module(text: &[u8], version: Version) -> Result<(Option<i32>, String)> {
    let mut module = tempfile::NamedTempFile::new()?;
    module.write_all(text)?;
    let mut command = Command::new(llvm::tool("lli", version));
    let library = find_rust_library()?;
    capture_behavior(command.arg("--dlopen").arg(library).arg(module.path()))
}

/// The exit code and the standard output.
fn capture_behavior(command: &mut Command) -> Result<(Option<i32>, String)> {
    let library = find_rust_library()?;
    command.env("LD_LIBRARY_PATH", library.parent().unwrap_or(Path::new(".")));
    let output = command.stdin(Stdio::null()).output()?;
    Ok((output.status.code(), String::from_utf8_lossy(&output.stdout).into_owned()))
}

/// Rust's standard library as a shared object.
fn find_rust_library() -> Result<PathBuf> {
    let directory = llvm::output(Command::new("rustc").arg("--print=target-libdir"))?;
    let mut paths = fs::read_dir(directory.trim())?.flatten().map(|entry| entry.path());
    paths.find(|path| path.extension().is_some_and(|it| it == "so")).context("libstd.so is missing")
}
