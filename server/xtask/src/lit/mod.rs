//! `cargo xtask lit`: compares llvet with FileCheck and lit on a directory of tests.
//!
//! It executes their `RUN` lines, so use it only on files that you trust.

mod agreement;
mod diagnostics;
mod mutants;
mod mutation;
pub mod reference;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use llvet_ir::Version;
use llvet_lit::{Script, is_llvm_tool};

use crate::conformance::corpus::list_paths;

/// The programs besides LLVM's that a sampled test may run.
const UTILITIES: &str = "cat cd cmp cp diff echo grep head mkdir mv rm sed sort tail touch";
/// Parts of the names of LLVM's tools that execute the test's code or open a socket.
const EXCLUDED_TOOLS: [&str; 4] = ["lli", "jitlink", "debuginfod", "exegesis"];

#[derive(Args)]
pub struct Arguments {
    measurement: Measurement,
    directory: PathBuf,
    /// The LLVM version whose tools run the tests.
    #[arg(long, default_value = "22")]
    llvm: Version,
    /// How many mutants (5,000), tests (1,000) or warnings (100) to sample.
    #[arg(long)]
    count: Option<usize>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Only paths that contain this text.
    #[arg(long, default_value = "")]
    filter: String,
    /// The executable to measure, instead of a release build.
    #[arg(long)]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Measurement {
    /// Mutate CHECK lines, and compare llvet's warnings with FileCheck's results.
    Mutants,
    /// Check that no test that passes gets an error, and print a sample of FileCheck warnings.
    Diagnostics,
    /// Break half of a sample of tests, and compare `llvet test` with lit.
    Agreement,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    match arguments.measurement {
        Measurement::Mutants => mutants::run(arguments),
        Measurement::Diagnostics => diagnostics::run(arguments),
        Measurement::Agreement => agreement::run(arguments),
    }
}

struct CorpusTest {
    /// Relative to the directory.
    name: String,
    text: String,
    script: Script,
}

impl Arguments {
    fn find_binary(&self) -> Result<PathBuf> {
        Ok(std::path::absolute(self.binary.clone().map_or_else(crate::bench::build, Ok)?)?)
    }

    /// The self-contained tests of at most `max_bytes`, in an order that the seed determines.
    fn sample_tests(&self, max_bytes: u64) -> Result<impl Iterator<Item = CorpusTest>> {
        let mut names = list_paths(&self.directory)?;
        names.retain(|name| name.contains(&self.filter) && !name.contains("/Inputs/"));
        fastrand::Rng::with_seed(self.seed).shuffle(&mut names);
        Ok(names.into_iter().filter_map(move |name| {
            let path = self.directory.join(&name);
            let text = (path.metadata().ok()?.len() <= max_bytes)
                .then(|| fs::read_to_string(path).ok())??;
            let script = Script::parse(text.as_bytes());
            let is_allowed = |program: &str| {
                is_llvm_tool(program) && !EXCLUDED_TOOLS.iter().any(|it| program.contains(it))
                    || UTILITIES.split(' ').any(|utility| utility == program)
            };
            let reads_sibling = script
                .commands
                .iter()
                .any(|it| ["%S", "%p", "%s."].iter().any(|path| it.text.contains(path)));
            let is_selected = script.is_test()
                && !reads_sibling
                && script.stages().all(|it| is_allowed(it.program_path()));
            is_selected.then_some(CorpusTest { name, text, script })
        }))
    }
}
