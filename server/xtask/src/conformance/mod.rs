//! `cargo xtask conformance`: compares llvet's results with those of `llvm-as`.

mod compare;
pub mod corpus;
mod fixes;
pub mod groups;
pub mod guard;
mod llvet;
pub mod mutate;
mod report;
pub mod safety;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use compare::Case;
pub use compare::Comparison;
use corpus::File;
use llvet_ir::Version;
use mutate::Mutant;
use rayon::prelude::*;
pub use report::Extra;

#[derive(clap::Args)]
pub struct Arguments {
    /// A directory of .ll files; its verdicts.tsv is used if it has one [default: the modules in
    /// fixtures/ that hold for the version].
    directory: Option<PathBuf>,
    /// The version to check against.
    #[arg(long, default_value_t)]
    llvm: Version,
    /// Only the files whose path in the directory contains this.
    #[arg(long, default_value = "")]
    filter: String,
    /// Compare this many single mutations of valid files instead.
    #[arg(long, value_name = "COUNT")]
    mutate: Option<NonZeroUsize>,
    /// Compare one mutant of each valid file instead. It depends only on the file's text and --seed.
    #[arg(long, conflicts_with = "mutate")]
    mutate_each: bool,
    #[arg(long, default_value = "1")]
    seed: u32,
    /// Where disagreeing mutants go [default: target/mutants].
    #[arg(long, value_name = "DIRECTORY")]
    save: Option<PathBuf>,
    /// Also apply the fixes and check their results.
    #[arg(long)]
    fix: bool,
    /// Further lists to print.
    #[arg(long, value_delimiter = ',')]
    show: Vec<Extra>,
    /// Examples to print for each group.
    #[arg(long, default_value = "2")]
    examples: usize,
    /// Fail if a smaller percentage of LLVM's rejections is caught.
    #[arg(long, default_value = "99")]
    min_caught: f64,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let fixture_directory = tempfile::tempdir()?;
    if arguments.directory.is_none() {
        corpus::export_fixtures(arguments.llvm, fixture_directory.path())?;
    }
    let directory = arguments.directory.as_deref().unwrap_or(fixture_directory.path());
    let files = corpus::plain_modules(directory, arguments.llvm, &arguments.filter)?;
    ensure!(!files.is_empty(), "no plain module's path contains {:?}", arguments.filter);
    let comparison = Comparison::new(arguments.llvm, arguments.fix)?;
    let run = Run { arguments, directory, files, comparison };
    let (report, fix_report) = match arguments.mutate {
        Some(count) => run.comparison.run(count.get(), |index| run.draw_mutant(index))?,
        None if arguments.mutate_each => {
            let mutants = run.mutate_each_file()?;
            run.comparison.run(mutants.len(), |index| {
                let (file, mutant) = &mutants[index];
                run.create_mutant_case(file, mutant, index)
            })?
        }
        None => run.comparison.run(run.files.len(), |index| run.read(&run.files[index]))?,
    };
    report.print(arguments.examples, &arguments.show);
    if arguments.fix {
        fix_report.print(arguments.examples);
    }
    ensure!(report.count_compared() > 0, "llvm-as gave no result on any module");
    let failure_count =
        report.false_errors.total() + report.failures.total() + fix_report.failures();
    ensure!(
        failure_count == 0 && report.catches(arguments.min_caught),
        "llvet disagrees with LLVM {}",
        arguments.llvm
    );
    Ok(())
}

struct Run<'a> {
    arguments: &'a Arguments,
    directory: &'a Path,
    files: Vec<File>,
    comparison: Comparison,
}

impl Run<'_> {
    fn read(&self, file: &File) -> Result<Case> {
        self.comparison.read(
            &self.directory.join(&file.name),
            file.name.clone(),
            file.recorded.clone(),
        )
    }

    /// The text of `file`, or `None` unless LLVM accepts it.
    fn read_valid(&self, file: &File) -> Result<Option<Vec<u8>>> {
        let Case { text, assembler_result, .. } = self.read(file)?;
        let is_valid =
            assembler_result.is_accepted() && self.comparison.assembler.parses_all_of(&text);
        Ok(is_valid.then(|| text.to_vec()))
    }

    fn draw_mutant(&self, index: usize) -> Result<Case> {
        let (seed, read_valid) = (self.arguments.seed, |file: &File| self.read_valid(file));
        let (file, mutant) = mutate::draw(self.directory, &self.files, seed, index, read_valid)?;
        self.create_mutant_case(file, &mutant, index)
    }

    fn mutate_each_file(&self) -> Result<Vec<(&File, Mutant)>> {
        let mutants = self.files.par_iter().map(|file| {
            let text = self.read_valid(file)?;
            let mutant =
                text.and_then(|text| mutate::mutate_by_content(&text, self.arguments.seed));
            Ok(mutant.map(|mutant| (file, mutant)))
        });
        mutants.filter_map(Result::transpose).collect()
    }

    fn create_mutant_case(&self, file: &File, mutant: &Mutant, index: usize) -> Result<Case> {
        let Arguments { seed, llvm, save, .. } = self.arguments;
        let output_directory =
            save.clone().unwrap_or_else(|| crate::project_root().join("target/mutants"));
        fs::create_dir_all(&output_directory)?;
        let path = output_directory.join(format!("llvm{llvm}-seed{seed}-{index}.ll"));
        Ok(Case {
            name: file.name.clone(),
            assembler_result: self.comparison.assembler.check(mutant.text.as_bytes())?,
            text: mutant.text.as_bytes().into(),
            mutation: Some((mutant.change.clone(), path)),
        })
    }
}
