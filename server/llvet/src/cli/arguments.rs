//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use llvet_ir::Version;

/// Checks, fixes and formats textual LLVM IR, with no LLVM installed.
#[derive(Parser)]
#[command(name = "llvet", version)]
#[command(after_help = "Exit status: 0 no errors, 1 errors found, 2 could not run.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The LLVM version to check against [default: from llvet.toml, else detected]
    #[arg(long, global = true, value_name = "N")]
    pub llvm: Option<Version>,
    /// The directory of opt, llc and FileCheck [default: the checkout's build directory, else PATH]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(value_parser = parse_directory)]
    pub llvm_bin: Option<PathBuf>,
    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: Color,
}

/// The path is made absolute, because tools run in other directories.
pub fn parse_directory(path: &str) -> std::io::Result<PathBuf> {
    std::fs::read_dir(path).and_then(|_| std::path::absolute(path))
}

#[derive(Subcommand)]
pub enum Command {
    /// Report what LLVM would reject or silently change
    Check {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// Apply safe fixes in place, and report what remains
    Fix {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        options: FixOptions,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// Lay files out as LLVM prints them
    Fmt {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        options: FormatOptions,
    },
    /// Run lit tests, and show each failure on its line
    #[command(after_help = "Exit status: 0 no test failed, 1 a test failed, 2 could not run.")]
    Test {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        options: super::test::TestOptions,
    },
    /// Print a function's control-flow graph as Graphviz DOT
    Cfg {
        /// A file, or - for standard input
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
        /// Its symbol or its demangled name. Not needed if the file defines only one
        #[arg(long, value_name = "NAME")]
        function: Option<String>,
    },
    /// List the passes that changed each function in a dump
    Passes(super::passes::PassesArguments),
    /// Compare two modules function by function; exit with 1 if they differ
    Diff(super::diff::DiffArguments),
    /// Print a standalone module with one function and all that it needs
    Extract(super::extract::ExtractArguments),
    /// Describe an intrinsic, an instruction, an attribute or a rule
    Explain {
        /// Such as llvm.memcpy, getelementptr, or a rule's name from a diagnostic
        name: String,
    },
    /// Run the language server on standard input and output
    Server {
        /// Accepted for editors that always pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Inputs {
    /// Files, directories to search for .ll files, or - for standard input
    #[arg(value_name = "PATH", default_value = ".", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Also search what .gitignore and .ignore files exclude
    #[arg(long)]
    pub no_ignore: bool,
    /// Apply 'exclude' in llvet.toml to files that are named explicitly, too
    #[arg(long)]
    pub force_exclude: bool,
}

#[derive(Args, Clone, Copy)]
pub struct ReportOptions {
    /// Check the inputs as modules that are linked together, instead of [[link]] in llvet.toml
    #[arg(long)]
    pub link: bool,
    /// How to print diagnostics
    #[arg(long, default_value = "human")]
    pub format: Format,
    /// Print only errors
    #[arg(long, short)]
    pub quiet: bool,
    /// Print hints in the human format, which otherwise only counts them
    #[arg(long, conflicts_with = "quiet")]
    pub show_hints: bool,
    /// Exit with 1 if there are warnings; --quiet then prints them too
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Args, Clone, Copy)]
pub struct FixOptions {
    /// Also apply fixes that change the program or pick one of several repairs
    #[arg(long = "unsafe")]
    pub allow_unsafe: bool,
    /// Also fix lit tests, which are the files with RUN lines
    #[arg(long)]
    pub include_tests: bool,
    /// Print the changes as a unified diff, and write nothing
    #[arg(long)]
    pub diff: bool,
}

#[derive(Args, Clone, Copy)]
pub struct FormatOptions {
    /// Write nothing; list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    pub check: bool,
    /// Print the changes as a unified diff, and write nothing
    #[arg(long)]
    pub diff: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// With the source lines
    Human,
    /// One diagnostic a line
    Concise,
    /// An array of diagnostics
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

impl Color {
    pub fn write_global(self) {
        match self {
            Self::Auto => anstream::ColorChoice::Auto,
            Self::Always => anstream::ColorChoice::Always,
            Self::Never => anstream::ColorChoice::Never,
        }
        .write_global();
    }
}
