//! `llvet diff`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueHint};
use itertools::Itertools;
use llvet_compare::{DiffOptions, Difference, ModuleIndex, compare_modules};
use llvet_ide::demangle_all;
use llvet_ir::Name;
use llvet_parallel::map_in_parallel;

use super::Status;
use super::coloured_diff::{HUNK_STYLE, TITLE_STYLE, format_diff, format_line, print_coloured};
use super::functions::select_functions;
use super::inputs::Source;
use crate::config::Config;

#[derive(Args)]
pub struct DiffArguments {
    /// A module as text or bitcode, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    old: PathBuf,
    #[arg(value_hint = ValueHint::FilePath)]
    new: PathBuf,
    /// Compare only this function, given by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Also compare debug info
    #[arg(long)]
    debug_info: bool,
}

pub fn run(arguments: &DiffArguments, flags: &Config) -> Result<Status> {
    let paths = [&arguments.old, &arguments.new];
    ensure!(paths != [Path::new("-"); 2], "only one of OLD and NEW can be standard input");
    let [old, new] = paths.map(|path| Source::read_module(path, flags));
    let sources = [old?, new?];
    let [old, new] = sources.each_ref().map(|source| ModuleIndex::new(&source.bytes));
    let select = |query| {
        let names = new.list_functions().chain(old.list_functions()).map(|it| it.name).unique();
        select_functions(
            &names.collect_vec(),
            query,
            &format!("{} or {}", sources[0].name, sources[1].name),
        )
    };
    let functions = arguments.function.as_deref().map(select).transpose()?;
    let options =
        DiffOptions { keeps_debug_info: arguments.debug_info, functions: functions.as_deref() };
    let differences = compare_modules(&old, &new, options)?;
    if differences.is_empty() {
        return Ok(Status::Clean);
    }
    let header = sources
        .iter()
        .zip(["---", "+++"])
        .map(|(it, mark)| format_line(TITLE_STYLE, &format!("{mark} {}", it.name)));
    let symbols = differences.iter().map(|it| it.global.as_ref().map_or(&[][..], Name::bytes));
    let named = differences.iter().zip(demangle_all(&symbols.collect_vec())).collect_vec();
    let hunks = map_in_parallel(&named, |(it, name)| format_difference(it, name.as_deref()));
    print_coloured(&header.chain(hunks).join(""))?;
    Ok(Status::FoundErrors)
}

fn format_difference(difference: &Difference, demangled: Option<&str>) -> String {
    let demangled = demangled.map(|name| format!(" {name}")).unwrap_or_default();
    let title = format!("@@ {} {} @@{demangled}", difference.title, difference.describe());
    format_line(HUNK_STYLE, &title) + &format_diff(&difference.old_text, &difference.new_text)
}
