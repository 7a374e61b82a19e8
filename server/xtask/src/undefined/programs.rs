//! The compiler output of correct programs must have no warning of undefined behavior.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use itertools::iproduct;

use super::{Diagnostic, check};
use crate::{cache, compile, compilers, llvm};

#[derive(clap::Args)]
pub struct Arguments {
    /// SQLite's `sqlite3.c`, as in the crate libsqlite3-sys.
    #[arg(long)]
    sqlite: PathBuf,
    /// The executable of Zig 0.15.
    #[arg(long, default_value = "zig")]
    zig: PathBuf,
}

/// `xtask compilers` covers levels 0 and 2 of these sources.
const SOURCES: [&str; 5] =
    ["inventory.c", "containers.cpp", "patterns.cpp", "words.rs", "arithmetic.rs"];
const OTHER_LEVELS: [&str; 4] = ["1", "3", "s", "z"];
const SQLITE_FLAGS: [&str; 6] = ["-O0", "-O1", "-O2 -g", "-O3", "-Os", "-Oz"];
const ZIG_MODES: [&str; 4] = ["Debug", "ReleaseSafe", "ReleaseFast", "ReleaseSmall"];

pub fn run(arguments: &Arguments, binary: &Path) -> Result<()> {
    let mut paths = compilers::list_sample_paths()?;
    paths.extend(compile_programs(arguments)?);
    let (mut byte_count, mut warning_count, mut hint_count) = (0, 0, 0);
    for path in &paths {
        byte_count += fs::metadata(path)?.len();
        let diagnostics =
            check(binary, path)?.into_iter().filter(Diagnostic::is_undefined_behavior);
        for Diagnostic { line, severity, rule, message, .. } in diagnostics {
            if severity == "hint" {
                hint_count += 1;
            } else {
                warning_count += 1;
                println!("{}:{line}: {severity}[{rule}]: {message}", path.display());
            }
        }
    }
    println!(
        "{warning_count} warnings and {hint_count} hints in {} files of {} MB",
        paths.len(),
        byte_count / 1_000_000
    );
    ensure!(warning_count == 0, "compiler output has warnings");
    Ok(())
}

fn compile_programs(arguments: &Arguments) -> Result<Vec<PathBuf>> {
    let directory = cache::get_directory("programs");
    let mut paths = Vec::new();
    for (source, level) in iproduct!(SOURCES, OTHER_LEVELS) {
        let option = if source.ends_with(".rs") { "-Copt-level=" } else { "-DCOPIES=1 -O" };
        let path = paths.push_mut(directory.join(format!("{source}-O{level}.ll")));
        compile::to_ir(source, &format!("{option}{level}"), path)?;
    }
    for flags in SQLITE_FLAGS {
        let path = paths.push_mut(directory.join(format!("sqlite{}.ll", flags.replace(' ', ""))));
        cache::ensure(path, |draft| {
            let mut command = Command::new(llvm::tool("clang", llvm::TOOLCHAIN));
            command.args(["-w", "-S", "-emit-llvm"]).args(flags.split(' ')).arg(&arguments.sqlite);
            llvm::output(command.arg("-o").arg(draft)).map(drop)
        })?;
    }
    for mode in ZIG_MODES {
        cache::ensure(paths.push_mut(directory.join(format!("zig-{mode}.ll"))), |draft| {
            let mut command = Command::new(&arguments.zig);
            command.args(["build-obj", "-fllvm", "-fno-emit-bin", "-O", mode]);
            command.arg(format!("-femit-llvm-ir={}", draft.display()));
            command.arg("--cache-dir").arg(cache::get_directory("zig"));
            llvm::output(
                command.arg(crate::project_root().join("server/xtask/sources/collections.zig")),
            )
            .map(drop)
        })?;
    }
    Ok(paths)
}
