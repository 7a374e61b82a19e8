//! `cargo xtask passes`: pass histories, dumps, `extract` and `diff`, compared with LLVM.

mod diff;
mod dumps;
mod extract;
mod history;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use itertools::Itertools;
use rayon::prelude::*;

use crate::conformance::corpus;
use crate::conformance::groups::{Groups, share};
use crate::llvm::{Assembler, TOOLCHAIN};

/// Larger modules cost more and show nothing new.
const MAX_MODULE_BYTES: usize = 40_000;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Check {
    /// The history from -print-after-all has every pass that -print-changed reports, and no dump of
    /// opt, clang or rustc has an error.
    History,
    /// No dump of llc has an error, on any target.
    Targets,
    /// llvm-as accepts each extracted function.
    Extract,
    /// Renumbered copies are equal, and mutants that LLVM prints differently are not.
    Diff,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A corpus of modules.
    directory: PathBuf,
    #[arg(long, value_delimiter = ',', default_value = "history,targets,extract,diff")]
    checks: Vec<Check>,
    /// How many valid modules that define a function to use.
    #[arg(long, default_value = "200")]
    sample: usize,
    #[arg(long, default_value = "1")]
    seed: u64,
    /// Only paths that contain this text.
    #[arg(long, default_value = "")]
    filter: String,
    /// Examples printed for each group.
    #[arg(long, default_value = "2")]
    examples: usize,
}

struct Sample {
    name: String,
    text: Vec<u8>,
}

/// The result of one comparison with LLVM.
struct Outcome {
    property: &'static str,
    /// The cause and an example, unless the property holds.
    exception: Option<(String, String)>,
}

impl Outcome {
    fn new(property: &'static str, exception: Option<(String, String)>) -> Self {
        Self { property, exception }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let assembler = Assembler::new(TOOLCHAIN)?;
    let samples = load_samples(arguments, &assembler)?;
    let mut outcomes = Vec::new();
    for check in &arguments.checks {
        let check_samples = |check: &(dyn Fn(&Sample) -> Result<Vec<Outcome>> + Sync)| {
            samples.par_iter().map(check).collect::<Result<Vec<_>>>()
        };
        let results = match check {
            Check::History => [check_samples(&history::check_module)?, history::check_programs()?]
                .into_iter()
                .flatten()
                .collect(),
            Check::Targets => dumps::check_targets()?,
            Check::Extract => {
                check_samples(&|sample| extract::check_module(&assembler, sample, arguments.seed))?
            }
            Check::Diff => check_samples(&|sample| diff::check_module(sample, arguments.seed))?,
        };
        outcomes.extend(results.into_iter().flatten());
    }
    let mut failure_count = 0;
    let by_property = outcomes.into_iter().into_group_map_by(|outcome| outcome.property);
    for (property, outcomes) in by_property.into_iter().sorted_by_key(|&(property, _)| property) {
        let (total, mut exceptions) = (outcomes.len(), Groups::default());
        for (cause, example) in outcomes.into_iter().filter_map(|outcome| outcome.exception) {
            exceptions.add(cause, example);
        }
        println!("{property}: {}", share(total - exceptions.total(), total));
        exceptions.print("Exceptions", arguments.examples);
        failure_count += if history::INFORMATIVE_PROPERTIES.contains(&property) {
            0
        } else {
            exceptions.total()
        };
    }
    ensure!(failure_count == 0, "{failure_count} comparisons failed");
    Ok(())
}

fn load_samples(arguments: &Arguments, assembler: &Assembler) -> Result<Vec<Sample>> {
    let mut files = corpus::plain_modules(&arguments.directory, TOOLCHAIN, &arguments.filter)?;
    fastrand::Rng::with_seed(arguments.seed).shuffle(&mut files);
    let mut samples = Vec::new();
    for file in files {
        let text = fs::read(arguments.directory.join(&file.name))?;
        if samples.len() == arguments.sample {
            break;
        } else if text.len() <= MAX_MODULE_BYTES
            && text.contains_str("\ndefine ")
            && file.recorded.map_or_else(|| assembler.check(&text), Ok)?.is_accepted()
        {
            samples.push(Sample { name: file.name, text });
        }
    }
    ensure!(!samples.is_empty(), "no valid module with a function matches --filter");
    Ok(samples)
}

/// The functions in IR that LLVM printed, by name, found independently of llvet.
fn split_functions(printed: &str) -> impl Iterator<Item = (&str, &str)> {
    let pattern = regex::regex!(
        r#"(?m)^(?:; Function Attrs.*\n)?define [^@\n]*@("[^"]*"|[-\w$.]+)\(.*\n(?:(?:[^}\n].*)?\n)*\}"#
    );
    pattern.captures_iter(printed).map(|captures| {
        let (text, [name]) = captures.extract();
        (name.trim_matches('"'), text)
    })
}

fn mask_metadata_and_group_numbers(text: &str) -> std::borrow::Cow<'_, str> {
    regex::regex!(r"(!| #)\d+").replace_all(text, "$1")
}
