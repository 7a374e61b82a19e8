//! Where `fix` and `fmt` put the new text of a file.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::atomic_write;
use super::inputs::Source;
use super::patch::{FilePatch, format_patch};
use crate::plain_text::printable;

/// What goes to standard output for one input.
pub enum Printout {
    Nothing,
    Text(Vec<u8>),
    Patch(FilePatch),
}

/// Writes `new` in place, or returns what to print instead: a diff, or the text from standard input.
pub fn deliver(source: &Source, new: &[u8], as_diff: bool) -> Result<Printout> {
    match &source.path {
        None if !as_diff => Ok(Printout::Text(new.to_vec())),
        _ if new == source.bytes => Ok(Printout::Nothing),
        Some(path) if !as_diff => {
            atomic_write::replace(path, &source.bytes, new)
                .with_context(|| format!("cannot write {}", source.name))?;
            Ok(Printout::Nothing)
        }
        _ => FilePatch::new(source, new).map(Printout::Patch),
    }
}

pub fn print_all<'a>(printouts: impl Iterator<Item = &'a Printout>) -> Result<()> {
    let mut patches = Vec::new();
    for printout in printouts {
        match printout {
            Printout::Nothing => {}
            Printout::Text(text) => print_text(text)?,
            Printout::Patch(patch) => patches.push(patch),
        }
    }
    if patches.is_empty() { Ok(()) } else { print_text(&format_patch(&patches)?) }
}

/// Prints text from a file: every byte to a pipe, but no escape code to a terminal.
pub fn print_text(text: &[u8]) -> Result<()> {
    if !io::stdout().is_terminal() || text.is_empty() {
        return super::print(text);
    }
    let lines = String::from_utf8_lossy(text).lines().map(printable).join("\n");
    super::print((lines + "\n").as_bytes())
}
