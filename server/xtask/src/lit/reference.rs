//! Runs the real lit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use llvet_ir::Version;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::llvm::{output, tool};

/// `TOOLS`, `TARGETS` and `TRIPLE` are replaced by what `llvm-config` prints.
const LIT_CONFIG: &str = r#"
import os, lit.formats
config.name = "corpus"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.environment["PATH"] = TOOLS + os.pathsep + os.environ["PATH"]
config.environment["LLVM_DISABLE_SYMBOLIZATION"] = "1"
config.substitutions += [("%llc_dwarf", "llc"), ("%lli", "lli"), ("%python", "python3")]
config.available_features |= {name.lower() + "-registered-target" for name in TARGETS.split()}
config.available_features |= {"default_triple", "object-emission", "shell", "system-linux", "target=" + TRIPLE}
if TRIPLE.startswith("x86_64"):
    config.available_features.add("x86_64-linux")
"#;

#[derive(Deserialize)]
struct LitReport {
    tests: Vec<LitResult>,
}

#[derive(Deserialize)]
pub struct LitResult {
    /// `corpus :: PATH`
    name: String,
    pub code: String,
    #[serde(default)]
    pub output: String,
}

fn query_llvm_config(version: Version, option: &str) -> Result<String> {
    Ok(output(Command::new(tool("llvm-config", version)).arg(option))?.trim().to_owned())
}

pub fn find_tool_directory(version: Version) -> Result<PathBuf> {
    Ok(query_llvm_config(version, "--bindir")?.into())
}

/// Makes `directory` a suite that runs the tools of `version`.
pub fn configure_suite(directory: &Path, version: Version) -> Result<()> {
    let mut config = LIT_CONFIG.to_owned();
    for (name, option) in
        [("TOOLS", "--bindir"), ("TARGETS", "--targets-built"), ("TRIPLE", "--host-target")]
    {
        config =
            config.replace(name, &serde_json::to_string(&query_llvm_config(version, option)?)?);
    }
    Ok(fs::write(directory.join("lit.cfg"), config)?)
}

/// Writes each text to its relative path below `directory`.
pub fn write_files<'a>(
    directory: &Path,
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> Result<()> {
    for (name, text) in files {
        let path = directory.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, text)?;
    }
    Ok(())
}

/// The result of each of `tests`, which are relative to the suite in `directory`.
pub fn run_lit(
    directory: &Path,
    version: Version,
    tests: &[&str],
) -> Result<FxHashMap<String, LitResult>> {
    if tests.is_empty() {
        return Ok(FxHashMap::default());
    }
    let report = tempfile::NamedTempFile::new()?;
    let mut lit = Command::new(tool("lit", version));
    lit.current_dir(directory).args(["--quiet", "--output"]).arg(report.path());
    let output = lit.args(tests).output().context("cannot run lit")?;
    let json = fs::read(report.path())?;
    ensure!(!json.is_empty(), "lit failed:\n{}", output.stderr.as_bstr());
    let results = serde_json::from_slice::<LitReport>(&json)?.tests.into_iter();
    Ok(results.map(|result| (result.name.replace("corpus :: ", ""), result)).collect())
}
