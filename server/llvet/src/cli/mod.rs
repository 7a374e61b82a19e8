//! The command line.

mod arguments;
mod atomic_write;
mod check;
mod coloured_diff;
mod diff;
mod explain;
mod extract;
mod failures;
mod fix;
mod format;
mod functions;
mod graph;
mod inputs;
mod linking;
mod named_input;
mod output;
mod passes;
mod patch;
mod rewrite;
mod test;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::config::Config;
use crate::plain_text::printable;
use arguments::{Arguments, Command};
pub use inputs::read_file;

/// The exit status. Of several, the last listed wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean,
    FoundErrors,
    CouldNotRun,
}

pub fn run() -> Status {
    let arguments = Arguments::parse();
    arguments.color.write_global();
    let flags = Config::for_version(arguments.llvm).with_llvm_bin(arguments.llvm_bin);
    let outcome = match arguments.command {
        Command::Server { .. } => crate::lsp::run(flags),
        Command::Check { inputs, report } => check::run(&inputs, &flags, report),
        Command::Fix { inputs, report, options } => fix::run(&inputs, &flags, report, options),
        Command::Fmt { inputs, options } => {
            format::run(&inputs, &flags.ignoring_intrinsics(), options)
        }
        Command::Test { inputs, options } => {
            test::run(&inputs, &flags.ignoring_intrinsics(), &options)
        }
        Command::Cfg { file, function } => {
            graph::run(&file, function.as_deref(), &flags.ignoring_intrinsics())
        }
        Command::Passes(arguments) => passes::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments, &flags.ignoring_intrinsics()),
        Command::Extract(arguments) => extract::run(&arguments, &flags.ignoring_intrinsics()),
        Command::Explain { name } => explain::run(&name, &flags),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "llvet", &mut script);
            print(&script).map(|()| Status::Clean)
        }
    };
    outcome.unwrap_or_else(|error| {
        complain(&error);
        Status::CouldNotRun
    })
}

fn print(bytes: &[u8]) -> Result<()> {
    write_all(io::stdout().lock(), bytes)
}

/// A closed pipe is not a failure: the exit status still reports the result.
fn write_all(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(()),
    }
}

/// Prints `line` to standard error.
fn tell(line: impl Display) {
    writeln!(io::stderr(), "{}", printable(&line.to_string())).ok();
}

fn complain(error: &anyhow::Error) {
    tell(format_args!("error: {error:#}"));
}
