//! `llvet fmt`

use anyhow::Result;
use llvet_ide::format::file_edits;
use llvet_verify::apply_edits;
use llvet_verify::counted;

use super::arguments::{FormatOptions, Inputs};
use super::rewrite::Printout;
use super::{Status, inputs, rewrite, tell};
use crate::config::Config;
use crate::plain_text::printable;

pub fn run(inputs: &Inputs, flags: &Config, options: FormatOptions) -> Result<Status> {
    let only_looks = options.check || options.diff;
    let (outcomes, failures) = inputs::for_each(inputs, flags, |source| {
        let document = source.readable_document()?;
        if document.is_flex_lexer() {
            tell(format_args!("Skipped {}: it is a flex lexer, not LLVM IR.", source.name));
        }
        let edits = file_edits(&document, 0..source.bytes.len());
        let to_print = match (edits.is_empty(), &source.path) {
            (true, path) if only_looks || path.is_some() => Printout::Nothing,
            _ if options.check && !options.diff => {
                Printout::Text(format!("{}\n", printable(&source.name)).into())
            }
            _ => rewrite::deliver(&source, &apply_edits(&source.bytes, &edits), options.diff)?,
        };
        Ok((!edits.is_empty(), document.depends_on_layout(), to_print))
    });

    rewrite::print_all(outcomes.iter().map(|(.., to_print)| to_print))?;
    let changed = outcomes.iter().filter(|(is_changed, ..)| *is_changed).count();
    if !inputs.has_stdin() && !outcomes.is_empty() {
        let verb = if only_looks { "Would reformat" } else { "Reformatted" };
        tell(format_args!("{verb} {changed} of {}.", counted(outcomes.len(), "file")));
    }
    let skipped_count = outcomes.iter().filter(|(_, is_skipped, _)| *is_skipped).count();
    if skipped_count > 0 {
        tell(format_args!(
            "Skipped {} that formatting could break.",
            counted(skipped_count, "test")
        ));
    }
    Ok(if options.check && changed > 0 { Status::FoundErrors } else { Status::Clean }
        .max(failures.get_status()))
}
