//! Generates the tables in `server/target/data`, and measures the warnings that rest on them.

mod builtins;
mod case;
mod client;
mod corpus;
mod harvest;
mod learner;
mod prober;
mod profile;
mod recall;
mod registers;
mod requirements;
mod search;
mod subtargets;
mod triples;
mod worker;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use llvet_ir::Version;
use llvet_target::{FeatureTable, Target};

use profile::{Profile, load_profiles};

#[derive(clap::Subcommand)]
pub enum Arguments {
    /// Generate the tables by probing the libLLVM of each version.
    Generate {
        /// The tables to write. Later ones depend on `subtargets`.
        #[arg(
            long,
            value_delimiter = ',',
            default_value = "subtargets,triples,registers,builtins,requirements"
        )]
        tables: Vec<Table>,
        #[command(flatten)]
        selection: Selection,
        /// Also take builtins from this output of `llvm-tblgen --dump-json`. Can be repeated.
        #[arg(long, value_name = "FILE")]
        records: Vec<PathBuf>,
        /// List the intrinsics for which no call compiles.
        #[arg(long)]
        list_failures: bool,
    },
    /// Compare the warnings about missing features with what LLVM compiles.
    Recall(recall::Arguments),
    /// Check that no test in a directory that llc compiles has a warning about its target.
    Corpus(corpus::Arguments),
    /// Answer probes on standard input with a shared libLLVM.
    #[command(hide = true)]
    Worker { library: PathBuf },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Table {
    Subtargets,
    Triples,
    Registers,
    Builtins,
    Requirements,
}

#[derive(clap::Args)]
pub struct Selection {
    /// Probe only the intrinsics of these targets, such as `X86,RISCV`.
    #[arg(long, value_delimiter = ',')]
    targets: Vec<Target>,
}

impl Selection {
    /// The selected targets whose intrinsics are probed.
    fn load_profiles(&self) -> Result<Vec<(Target, Profile)>> {
        let mut profiles = load_profiles()?;
        profiles.retain(|(target, profile)| {
            !profile.variants.is_empty()
                && (self.targets.is_empty() || self.targets.contains(target))
        });
        Ok(profiles)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    match arguments {
        Arguments::Generate { tables, selection, records, list_failures } => {
            let profiles = load_profiles()?;
            tables.iter().try_for_each(|table| match table {
                Table::Subtargets => {
                    write_table("subtargets", subtargets::generate_table(&profiles)?)
                }
                Table::Triples => triples::write_tables(&profiles),
                Table::Registers => write_table("registers", registers::generate_table(&profiles)?),
                Table::Builtins => write_table("builtins", builtins::generate_table(records)?),
                Table::Requirements => update_requirements(selection, *list_failures),
            })
        }
        Arguments::Recall(arguments) => recall::run(arguments),
        Arguments::Corpus(arguments) => corpus::run(arguments),
        Arguments::Worker { library } => worker::run(library),
    }
}

/// Replaces the rows of the selected targets, and keeps the others.
fn update_requirements(selection: &Selection, lists_failures: bool) -> Result<()> {
    for (target, profile) in selection.load_profiles()? {
        let mut rows = requirements::generate_rows(target, &profile, lists_failures)?;
        let table = fs::read_to_string(get_table_path("requirements"))?;
        let is_kept = |row: &&str| Target::of_intrinsic(row.as_bytes()) != Some(target);
        rows.extend(table.lines().filter(is_kept).map(String::from));
        rows.sort();
        write_table("requirements", rows)?;
    }
    Ok(())
}

fn get_table_path(name: &str) -> PathBuf {
    crate::project_root().join(format!("server/target/data/{name}.tsv"))
}

fn write_table(name: &str, rows: impl IntoIterator<Item = String>) -> Result<()> {
    let text: String = rows.into_iter().map(|row| row.trim_end().to_owned() + "\n").collect();
    Ok(fs::write(get_table_path(name), text)?)
}

/// Reads the table from disk, where it may be newer than the one that is compiled in.
fn load_feature_table(target: Target, version: Version) -> Result<&'static FeatureTable> {
    let table = fs::read_to_string(get_table_path("subtargets"))?.leak();
    Ok(Box::leak(FeatureTable::parse(table, target, version).into()))
}
