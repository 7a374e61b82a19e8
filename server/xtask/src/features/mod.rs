//! `cargo xtask features`: the editor's features on a sample of a directory, with LLVM as the
//! oracle.

mod formatting;
mod positions;
mod refactoring;
mod renaming;
mod sections;
mod tools;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use llvet_ir::Version;
use llvet_verify::Settings;
use rayon::prelude::*;

use crate::conformance::{corpus, guard::guarded};
use crate::llvm::Assembler;

#[derive(clap::Args)]
pub struct Arguments {
    /// A directory of .ll files.
    directory: PathBuf,
    /// What to try.
    #[arg(long, value_enum, default_value = "editing")]
    mode: Mode,
    /// How many files to sample.
    #[arg(long, default_value = "500")]
    sample: usize,
    /// How many random positions to ask about in each.
    #[arg(long, default_value = "20")]
    positions: usize,
    /// Only the files whose path in the directory contains this.
    #[arg(long, default_value = "")]
    filter: String,
    #[arg(long, default_value = "1")]
    seed: u64,
    /// The version to check against.
    #[arg(long, default_value_t)]
    llvm: Version,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Mode {
    /// Formatting, renaming, and requests at random positions.
    Editing,
    /// Each refactoring, on every file that it changes.
    Refactorings,
    /// The files that go through split-file or sed. Needs GNU sed.
    Tests,
    /// What opt dumps while it works on each file.
    Dumps,
}

/// A check that was made, and what was wrong if it failed.
type Check = (String, Option<String>);

/// One file under test.
struct TestCase {
    text: Vec<u8>,
    settings: Settings,
    assembler: Arc<Assembler>,
    random: fastrand::Rng,
    checks: Vec<Check>,
}

impl TestCase {
    fn record(&mut self, check: impl Into<String>, holds: bool, failure: impl FnOnce() -> String) {
        self.checks.push((check.into(), (!holds).then(failure)));
    }

    fn run(mut self, mode: Mode, positions: usize) -> Result<Vec<Check>> {
        let is_valid = self.assembler.check(&self.text)?.is_accepted();
        match mode {
            Mode::Editing => {
                formatting::check(&mut self, is_valid)?;
                if is_valid {
                    renaming::check(&mut self)?;
                }
                positions::check(&mut self, positions);
            }
            Mode::Tests => sections::check_test(&mut self)?,
            Mode::Refactorings if is_valid => refactoring::check(&mut self)?,
            Mode::Dumps if is_valid => sections::check_dump(&mut self)?,
            Mode::Refactorings | Mode::Dumps => {}
        }
        Ok(self.checks)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let is_plain = arguments.mode != Mode::Tests;
    let mut files =
        corpus::files(&arguments.directory, arguments.llvm, &arguments.filter, is_plain)?;
    ensure!(!files.is_empty(), "no file for this mode has {:?} in its path", arguments.filter);
    fastrand::Rng::with_seed(arguments.seed).shuffle(&mut files);
    files.truncate(arguments.sample);
    let assembler = Arc::new(Assembler::new(arguments.llvm)?);
    // A pool of its own: these threads wait for llvet, which needs the global one.
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let try_file = |file: &corpus::File| {
        let text = fs::read(arguments.directory.join(&file.name))?;
        let case = TestCase {
            random: fastrand::Rng::with_seed(arguments.seed ^ text.len() as u64),
            text,
            settings: Settings { version: arguments.llvm, ..Settings::default() },
            assembler: assembler.clone(),
            checks: Vec::new(),
        };
        let Arguments { mode, positions, .. } = *arguments;
        let outcome = guarded(&file.name, move || case.run(mode, positions));
        let failure = outcome.as_ref().err().cloned();
        let mut checks = outcome.unwrap_or(Ok(Vec::new()))?;
        checks.push(("a file causes no panic or hang".into(), failure));
        Ok(checks)
    };
    let results: Vec<_> = pool.install(|| files.par_iter().map(try_file).collect::<Result<_>>())?;

    let mut tally: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for (file, checks) in files.iter().zip(results) {
        for (check, message) in checks {
            let (made, failed) = tally.entry(check.clone()).or_default();
            (*made, *failed) = (*made + 1, *failed + usize::from(message.is_some()));
            message.inspect(|message| println!("{}: not so that {check}: {message}", file.name));
        }
    }
    println!("{:>8} {:>7}", "checks", "failed");
    tally.iter().for_each(|(check, (made, failed))| println!("{made:>8} {failed:>7}  {check}"));
    ensure!(tally.values().all(|&(_, failed)| failed == 0), "some checks failed");
    // The check for panics is made on every file.
    ensure!(tally.len() > 1, "no check of this mode applied to any sampled file");
    Ok(())
}
