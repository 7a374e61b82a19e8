//! `llvet passes`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::styling::Style;
use clap::{Args, ValueEnum, ValueHint};
use itertools::Itertools;
use llvet_dump::{Change, Dump};
use llvet_ide::demangle_all;
use llvet_ir::Name;
use llvet_parallel::{map_in_parallel, map_in_turn};
use llvet_syntax::LineColumns;
use llvet_verify::Settings;
use serde::Serialize;

use super::coloured_diff::{HUNK_STYLE, TITLE_STYLE, format_diff, format_line, print_coloured};
use super::functions::{format_function, select_functions};
use super::inputs::Source;
use super::{Status, print, tell};
use crate::plain_text::printable_json;

#[derive(Args)]
pub struct PassesArguments {
    /// The output of -print-after-all or a related option, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    dump: PathBuf,
    /// List only this function, given by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// List only the passes whose name contains this text, ignoring case
    #[arg(long, value_name = "TEXT")]
    pass: Option<String>,
    /// Print each change
    #[arg(long)]
    diff: bool,
    /// How to print the list
    #[arg(long, default_value = "human")]
    format: PassesFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum PassesFormat {
    /// A table for each function
    Human,
    /// An array of changes
    Json,
}

struct Listing<'a> {
    name: Name,
    demangled: Option<String>,
    changes: Vec<&'a Change>,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    pass: String,
    function: String,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    demangled: Option<&'a str>,
    kind: &'static str,
    instructions_before: Option<usize>,
    instructions_after: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

struct Printer<'a> {
    dump: &'a Dump,
    lines: LineColumns,
    includes_diffs: bool,
}

pub fn run(arguments: &PassesArguments) -> Result<Status> {
    let source = Source::read(&arguments.dump, Settings::default())?;
    let dump = Dump::scan(&source.bytes).with_context(|| {
        let cause = llvet_ide::explain_non_module(&source.bytes);
        let cause = cause.as_deref().unwrap_or("it has no '*** IR Dump' heading; save the standard error of -print-after-all or -print-changed");
        format!("{} is not a pass dump: {cause}", source.name)
    })?;
    let listings = select_changes(&dump, arguments, &source.name)?;
    let changes = listings.iter().flat_map(|listing| &listing.changes);
    let lines =
        LineColumns::new(dump.text(), changes.map(|it| dump.sections()[it.section].get_start()));
    let printer = Printer { dump: &dump, lines, includes_diffs: arguments.diff };
    if arguments.format == PassesFormat::Json {
        let rows = map_in_turn(&listings, |it| printer.list_json_changes(it));
        print(printable_json(&rows.iter().flatten().collect_vec())?.as_bytes())?;
    } else if listings.is_empty() {
        tell(format_args!("{} shows no matching change of a function.", source.name));
    } else {
        for (index, listing) in listings.iter().enumerate() {
            print_coloured(&format!(
                "{}{}",
                if index > 0 { "\n" } else { "" },
                printer.format_table(listing)
            ))?;
        }
    }
    Ok(Status::Clean)
}

fn select_changes<'a>(
    dump: &'a Dump,
    arguments: &PassesArguments,
    file_name: &str,
) -> Result<Vec<Listing<'a>>> {
    let names = dump.functions().iter().map(|function| function.to_name()).collect_vec();
    let selected = arguments
        .function
        .as_ref()
        .map(|it| select_functions(&names, it, file_name))
        .transpose()?;
    let functions = dump.functions().iter().zip(names);
    let functions = functions
        .filter(|(_, name)| selected.as_ref().is_none_or(|it| it.contains(name)))
        .collect_vec();
    let demangled = demangle_all(&functions.iter().map(|(it, _)| &it.name[..]).collect_vec());
    let listings = functions.into_iter().zip(demangled).map(|((function, name), demangled)| {
        let filter = arguments.pass.as_deref().unwrap_or_default();
        let changes = function.changes.iter().filter(|change| dump.matches_filter(change, filter));
        Listing { name, demangled, changes: changes.collect() }
    });
    Ok(listings.filter(|listing| !listing.changes.is_empty()).collect())
}

impl Printer<'_> {
    fn get_heading_line(&self, change: &Change) -> usize {
        self.lines.get(self.dump.sections()[change.section].get_start()).line
    }

    fn format_change_diff(&self, change: &Change) -> Option<String> {
        (self.includes_diffs && change.kind.has_previous_text()).then(|| {
            let [old, new] = self.dump.format_change(change);
            format_diff(&old, &new)
        })
    }

    fn list_json_changes<'a>(&self, listing: &'a Listing) -> Vec<JsonChange<'a>> {
        let changes = listing.changes.iter().filter(|change| change.kind.is_caused_by_pass());
        let rows = changes.map(|change| JsonChange {
            pass: self.dump.format_pass(change),
            function: match &listing.name {
                Name::Number(number) => number.to_string(),
                name => String::from_utf8_lossy(name.bytes()).into_owned(),
            },
            line: self.get_heading_line(change),
            demangled: listing.demangled.as_deref(),
            kind: change.kind.name(),
            instructions_before: change.instruction_counts[0],
            instructions_after: change.instruction_counts[1],
            diff: self
                .format_change_diff(change)
                .map(|it| anstream::adapter::strip_str(&it).to_string()),
        });
        rows.collect()
    }

    fn format_table(&self, listing: &Listing) -> String {
        let format_row = |change: &&Change| {
            let (line, counts) =
                (self.get_heading_line(change), change.format_instruction_counts());
            let remark = Some(change.kind.describe()).filter(|it| !it.is_empty());
            let remark = remark.map(|remark| format!(" ({remark})")).unwrap_or_default();
            let row = format!("{line:>9}  {counts:>14}  {}{remark}", self.dump.format_pass(change));
            let style = if self.includes_diffs { HUNK_STYLE } else { Style::new() };
            format_line(style, &row) + &self.format_change_diff(change).unwrap_or_default()
        };
        let rows = match self.includes_diffs {
            true => map_in_parallel(&listing.changes, format_row).concat(),
            false => listing.changes.iter().map(format_row).collect(),
        };
        let title =
            format_line(TITLE_STYLE, &format_function(&listing.name, listing.demangled.clone()));
        format!("{title}{:>9}  {:>14}  pass\n{rows}", "line", "instructions")
    }
}
