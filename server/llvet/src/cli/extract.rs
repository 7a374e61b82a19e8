//! `llvet extract`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Args, ValueHint};
use itertools::Itertools;
use llvet_compare::{Callees, ModuleIndex, extract_function};

use super::functions::select_function;
use super::inputs::Source;
use super::{Status, rewrite};
use crate::config::Config;

#[derive(Args)]
pub struct ExtractArguments {
    /// A module as text or bitcode, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Its symbol or its demangled name. Not needed if the file defines only one
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Keep the bodies of the functions that it calls, and of those that they call
    #[arg(long)]
    recursive: bool,
}

pub fn run(arguments: &ExtractArguments, flags: &Config) -> Result<Status> {
    let source = Source::read_module(&arguments.file, flags)?;
    let index = ModuleIndex::new(&source.bytes);
    let names = index.list_functions().map(|function| function.name).unique().collect_vec();
    let name = select_function(&names, arguments.function.as_deref(), &source.name)?;
    let function = index.list_functions().filter(|function| function.name == name).exactly_one();
    let function =
        function.map_err(|_| anyhow!("{} defines @{name} more than once", source.name))?;
    let callees = if arguments.recursive { Callees::Defined } else { Callees::Declared };
    rewrite::print_text(&extract_function(&index, &function, callees))?;
    Ok(Status::Clean)
}
