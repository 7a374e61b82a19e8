//! `cargo xtask`: generators, comparisons with LLVM and benchmarks.

mod anchors;
mod bench;
mod cache;
mod comparisons;
mod compile;
mod compilers;
mod conformance;
mod constants;
mod diagnostics;
mod features;
mod fixtures;
mod intrinsics;
mod libllvm;
mod link;
mod lit;
mod llvm;
mod optimizer;
mod rule_pages;
mod sweep;
mod targets;
mod triples;
mod undefined;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use llvet_ir::Version;

/// Development tasks for llvet.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compare with llvm-as on every intrinsic, once right and once with one type changed.
    Sweep(sweep::Arguments),
    /// Time the release binary against llvm-as.
    Bench(bench::Arguments),
    /// Run the binary on extreme inputs, under caps on time and memory.
    Limits(bench::limits::Arguments),
    /// Check that clang's and rustc's output has no error or warning, and can be downgraded.
    Compilers(compilers::Arguments),
    /// Run each comparison of i1 through lli, before and after its rewrite as logic.
    Comparisons(comparisons::Arguments),
    /// Compare llvet with llvm-as on a directory, or on mutants of its files.
    Conformance(conformance::Arguments),
    /// Record a binary's diagnostics on a directory, or compare another binary's with the record.
    Diagnostics(diagnostics::Arguments),
    /// Confirm with LLVM the expected values in the test of lowered constants.
    Constants,
    /// Check on a corpus that fix and fmt change no program and break no test.
    Safety(conformance::safety::Arguments),
    /// Check the glossary's links against LLVM's HTML documentation.
    Anchors {
        #[arg(default_value = anchors::DEFAULT_DIRECTORY)]
        directory: PathBuf,
    },
    /// Compare pass histories, dumps, extracted functions and diffs with LLVM.
    Passes(optimizer::Arguments),
    /// Try the editor's features on a sample of a directory.
    Features(features::Arguments),
    /// Generate the table of intrinsics from the definitions of every version.
    Intrinsics(intrinsics::Arguments),
    /// Parse and verify standard input with a shared libLLVM, as llvm-as does.
    Assemble(libllvm::Arguments),
    /// Compare link errors with those of llvm-link on random modules.
    Link(link::Arguments),
    /// Check the fixtures' annotations and the rules' examples against llvm-as.
    Fixtures(fixtures::Arguments),
    /// Compare the warnings on CHECK lines with FileCheck, and `llvet test` with lit.
    Lit(lit::Arguments),
    /// Generate docs/rules.md.
    Rules(rule_pages::Arguments),
    /// Generate the tables of targets, or measure the warnings that rest on them.
    #[command(subcommand)]
    Targets(targets::Arguments),
    /// Compare the data layouts that are inferred from triples with those of opt.
    Triples(triples::Arguments),
    /// Measure the rules on undefined behavior.
    Undefined(undefined::Arguments),
    /// Run CI's checks: generated files, expectations, and seeded samples of the sweep and of mutants.
    Ci,
    /// Print the verdict of every version's llvm-as on a file.
    Verdicts { file: PathBuf },
}

const CI_TASKS: &[&str] = &[
    "rules --check",
    "anchors",
    "fixtures",
    "comparisons",
    "constants",
    "triples",
    "link --count 200",
    "undefined values --count 4",
    "sweep --sample 600 --llvm 22",
    "sweep --sample 600 --llvm 23",
    "sweep --legacy --sample 60 --llvm 22",
    "sweep --legacy --sample 60 --llvm 23",
    "conformance --mutate-each --llvm 22",
    "conformance --mutate-each --llvm 23",
];

fn main() -> ExitCode {
    let result = run(Task::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Sweep(arguments) => sweep::run(&arguments),
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Limits(arguments) => bench::limits::run(&arguments),
        Task::Compilers(arguments) => compilers::run(&arguments),
        Task::Comparisons(arguments) => comparisons::run(&arguments),
        Task::Conformance(arguments) => conformance::run(&arguments),
        Task::Diagnostics(arguments) => diagnostics::run(&arguments),
        Task::Constants => constants::run(),
        Task::Safety(arguments) => conformance::safety::run(&arguments),
        Task::Anchors { directory } => anchors::check(&directory),
        Task::Passes(arguments) => optimizer::run(&arguments),
        Task::Features(arguments) => features::run(&arguments),
        Task::Intrinsics(arguments) => intrinsics::run(&arguments),
        Task::Assemble(arguments) => libllvm::run(&arguments),
        Task::Link(arguments) => link::run(&arguments),
        Task::Fixtures(arguments) => fixtures::run(&arguments),
        Task::Lit(arguments) => lit::run(&arguments),
        Task::Rules(arguments) => rule_pages::run(&arguments),
        Task::Targets(arguments) => targets::run(&arguments),
        Task::Triples(arguments) => triples::run(&arguments),
        Task::Undefined(arguments) => undefined::run(&arguments),
        Task::Ci => CI_TASKS
            .iter()
            .try_for_each(|task| run(Task::parse_from(format!("xtask {task}").split(' ')))),
        Task::Verdicts { file } => print_verdicts(&file),
    }
}

fn print_verdicts(file: &Path) -> Result<()> {
    let text = std::fs::read(file)?;
    for version in Version::all() {
        match llvm::Assembler::new(version) {
            Ok(assembler) => println!("{version}: {}", assembler.check(&text)?),
            Err(error) => println!("{version}: {error}"),
        }
    }
    Ok(())
}

/// The root of the workspace.
fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in server/xtask")
}
