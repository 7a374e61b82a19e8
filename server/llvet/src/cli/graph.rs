//! `llvet cfg`

use std::path::Path;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ide::graph::{Graph, definitions};

use super::functions::select_function;
use super::inputs::Source;
use super::{Status, rewrite};
use crate::config::Config;

/// A dump or a `split-file` test may define the function many times; each gets its graph.
pub fn run(path: &Path, name: Option<&str>, flags: &Config) -> Result<Status> {
    let source = Source::read_named(path, flags)?;
    let document = source.readable_document()?;
    if document.is_flex_lexer() {
        bail!("{} is a flex lexer, not LLVM IR", source.name);
    }
    let (name, sections) = match document.dump() {
        // Only the sections that print the function are analysed.
        Some(dump) => {
            let names = dump.functions().iter().map(|function| function.to_name()).collect_vec();
            let name = select_function(&names, name, &source.name)?;
            let label = format!("@{name}(");
            let sections = document
                .sections()
                .iter()
                .filter(|it| source.bytes[it.range()].contains_str(&label));
            (name, sections.collect_vec())
        }
        None => {
            let functions =
                document.sections().iter().flat_map(|it| definitions(it.analysis().module()));
            let names = functions.map(|function| function.name.clone()).unique().collect_vec();
            (select_function(&names, name, &source.name)?, document.sections().iter().collect())
        }
    };
    let graphs = sections.into_iter().flat_map(|section| {
        let analysis = section.analysis();
        let functions = definitions(analysis.module()).filter(|function| function.name == name);
        functions.filter_map(move |function| {
            Some(
                Graph::of(analysis, function)?
                    .map(|it| Graph { pass: section.describe_pass(), ..it }),
            )
        })
    });
    let text: String = graphs.map_ok(|graph| graph.dot()).try_collect()?;
    rewrite::print_text(text.as_bytes())?;
    Ok(Status::Clean)
}
