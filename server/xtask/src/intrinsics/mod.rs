//! Generates the tables in `server/intrinsics/data` from each version's own definitions.

mod anchors;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use llvet_intrinsics::tablegen::parse_definitions;
use llvet_intrinsics::{Intrinsic, format_rows};
use llvet_ir::Version;

use crate::llvm;

#[derive(clap::Args)]
pub struct Arguments {
    /// Regenerate only the rows of this version, and keep the others. Can be repeated.
    #[arg(long, value_name = "N")]
    llvm: Vec<Version>,
    /// Read the records of the one `--llvm` version from this output of
    /// `llvm-tblgen --dump-json`, instead of running its `llvm-tblgen`.
    #[arg(long, value_name = "FILE", requires = "llvm")]
    records: Option<PathBuf>,
    /// Write nothing, and fail if a table is out of date.
    #[arg(long)]
    check: bool,
    /// Also refresh the documentation links, from this directory of LLVM's HTML pages.
    #[arg(long, value_name = "DIRECTORY")]
    docs: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    ensure!(
        arguments.records.is_none() || arguments.llvm.len() == 1,
        "--records needs exactly one --llvm"
    );
    let mut rows: BTreeMap<String, Vec<(Version, String)>> = BTreeMap::new();
    for version in Version::all() {
        let intrinsics = if arguments.llvm.is_empty() || arguments.llvm.contains(&version) {
            generate_rows(version, arguments).with_context(|| format!("in LLVM {version}"))?
        } else {
            Intrinsic::all(version).map(|it| (it.name().into(), it.columns().into())).collect()
        };
        println!("LLVM {version}: {} intrinsics", intrinsics.len());
        for (name, columns) in intrinsics {
            rows.entry(name).or_default().push((version, columns));
        }
    }
    let lines = rows.iter().flat_map(|(name, versions)| {
        format_rows(name, versions.iter().map(|(version, columns)| (*version, columns)))
    });
    let table: String = lines.map(|line| line + "\n").collect();
    store("intrinsics.tsv", &table, arguments)?;
    if let Some(directory) = &arguments.docs {
        store(
            "anchors.tsv",
            &anchors::table(directory, |name| rows.contains_key(name))?,
            arguments,
        )?;
    }
    Ok(())
}

/// The name and the columns of each intrinsic. Fails if any record cannot be converted completely.
fn generate_rows(version: Version, arguments: &Arguments) -> Result<Vec<(String, String)>> {
    let json = match &arguments.records {
        Some(path) => fs::read_to_string(path).with_context(|| path.display().to_string())?,
        None => dump_records(version)?,
    };
    let mut rows = Vec::new();
    for definition in parse_definitions(&json)? {
        let properties = definition.unknown_properties.iter();
        let properties = properties.map(|name| format!("unknown property '{name}'"));
        let errors = definition.type_errors.iter().cloned().chain(properties).join(", ");
        if !errors.is_empty() {
            bail!("{}: {errors}", definition.name);
        }
        let columns = definition.format_columns(version);
        rows.push((definition.name, columns));
    }
    Ok(rows)
}

pub fn dump_records(version: Version) -> Result<String> {
    let include = llvm::find_include_directory(version)?;
    let mut command = Command::new(llvm::tool("llvm-tblgen", version));
    command.args(["--dump-json", "-I"]).arg(&include).arg(include.join("llvm/IR/Intrinsics.td"));
    llvm::output(&mut command)
}

fn store(file: &str, text: &str, arguments: &Arguments) -> Result<()> {
    let path = crate::project_root().join("server/intrinsics/data").join(file);
    if arguments.check {
        ensure!(fs::read_to_string(path)? == text, "{file} is stale: run `cargo xtask intrinsics`");
        return Ok(());
    }
    Ok(fs::write(path, text)?)
}
