//! Turns the programs in `sources/` into IR or executables with clang or rustc, once.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::{cache, llvm};

const SOURCES: &str = "server/xtask/sources";

/// Returns the compiler of `source`, set up to compile it with `flags`.
pub fn create_command(source: &str, flags: &str) -> Command {
    let mut command = match source.rsplit('.').next() {
        Some("rs") => Command::new("rustc"),
        Some("cpp") => Command::new(llvm::tool("clang++", llvm::TOOLCHAIN)),
        _ => Command::new(llvm::tool("clang", llvm::TOOLCHAIN)),
    };
    if source.ends_with(".rs") {
        command.args(["--edition=2024", "-Ccodegen-units=1", "-Cprefer-dynamic"]);
    }
    command.current_dir(crate::project_root().join(SOURCES));
    command.args(flags.split_whitespace()).arg(source);
    command
}

/// Makes `output` from `source`, unless the same compiler, text and flags made it before.
pub fn to_ir(source: &str, flags: &str, output: &Path) -> Result<()> {
    let emit = if source.ends_with(".rs") { "--emit=llvm-ir" } else { "-S -emit-llvm" };
    compile_cached(source, &format!("{emit} {flags}"), output)
}

/// Like [`to_ir`], but produces a native executable. Rust's standard library is linked dynamically.
pub fn to_executable(source: &str, flags: &str, output: &Path) -> Result<()> {
    compile_cached(source, &format!("{flags} -lm"), output)
}

fn compile_cached(source: &str, flags: &str, output: &Path) -> Result<()> {
    let mut command = create_command(source, flags);
    let version = llvm::output(Command::new(command.get_program()).arg("--version"))?;
    let text = fs::read_to_string(crate::project_root().join(SOURCES).join(source))?;
    let recipe = format!("{version}{flags}\n{text}");
    let stamp = output.with_added_extension("recipe");
    if output.exists() && fs::read_to_string(&stamp).ok().as_ref() != Some(&recipe) {
        fs::remove_file(output)?;
    }
    cache::ensure(output, |draft| {
        eprintln!("compiling {source} {flags}");
        llvm::output(command.arg("-o").arg(std::path::absolute(draft)?))?;
        Ok(fs::write(&stamp, &recipe)?)
    })
}
