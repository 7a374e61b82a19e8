//! The link groups of a command's inputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use llvet_ide::Document;
use llvet_ide::link::{ExternalLabel, FileName, LinkSet};
use llvet_ir::Bytes;
use llvet_parallel::map_in_turn;
use llvet_verify::Settings;
use rayon::prelude::*;

use super::failures::Failures;
use super::inputs::Source;
use super::tell;
use crate::exclusions::resolve_directory;

/// An input with its analysis.
pub struct LinkInput {
    pub source: Source,
    /// The text of `document`, which differs from that of `source` once it is fixed.
    pub text: Bytes,
    pub document: Document,
    /// For each of the document's link diagnostics, its locations in other files.
    pub labels: Vec<Vec<ExternalLabel>>,
    pub fix_titles: Vec<String>,
    pub withheld_count: usize,
}

impl LinkInput {
    pub fn new(source: Source, document: Document) -> Self {
        let (text, labels, fix_titles) = (source.bytes.clone(), Vec::new(), Vec::new());
        Self { source, text, document, labels, fix_titles, withheld_count: 0 }
    }

    /// Whether it may be in a link group. `links_all` is the flag `--link`.
    pub fn is_member(&self, links_all: bool) -> bool {
        links_all || self.source.link_patterns.is_some()
    }
}

/// The result for an input. A member of a link group stays in memory until all inputs are read.
pub enum Outcome<T> {
    Done(T),
    Pending(Box<LinkInput>),
}

impl<T: Send> Outcome<T> {
    pub fn get_pending(&mut self) -> Option<&mut LinkInput> {
        match self {
            Self::Done(_) => None,
            Self::Pending(input) => Some(input),
        }
    }

    /// Leaks the pending inputs: the process is about to exit, and freeing them takes long.
    pub fn finish_all(outcomes: Vec<Self>, finish: impl Fn(&LinkInput) -> T + Sync) -> Vec<T> {
        let has_pending = outcomes.iter().any(|outcome| matches!(outcome, Self::Pending(_)));
        let convert = |outcome| match outcome {
            Self::Done(result) => result,
            Self::Pending(input) => finish(Box::leak(input)),
        };
        // A single small file starts no threads.
        match has_pending {
            true => outcomes.into_par_iter().map(convert).collect(),
            false => outcomes.into_iter().map(convert).collect(),
        }
    }
}

#[derive(Default)]
pub struct Linker {
    set: LinkSet,
    /// The text of each member of a group.
    pub texts: HashMap<FileName, Bytes>,
}

impl Linker {
    /// With `links_all`, `inputs` are one group. Otherwise the groups are those in `llvet.toml`,
    /// and their members that are not among `inputs` are read too.
    pub fn new(inputs: &[&mut LinkInput], links_all: bool, failures: &mut Failures) -> Self {
        let mut linker = Self::default();
        let inputs = inputs.iter().map(|input| &**input).collect_vec();
        let groups = match links_all {
            // The same file under two paths would conflict with itself.
            true => {
                let identify =
                    |it: &&LinkInput| it.source.path.as_ref().and_then(|it| it.canonicalize().ok());
                vec![inputs.into_iter().unique_by(identify).map(get_name).collect()]
            }
            false => linker.load_configured_groups(&inputs, failures),
        };
        linker.set.set_groups(groups);
        linker
    }

    fn load_configured_groups(
        &mut self,
        inputs: &[&LinkInput],
        failures: &mut Failures,
    ) -> Vec<Vec<FileName>> {
        let resolve = |input: &LinkInput| resolve_directory(input.source.path.as_ref()?);
        let mut names: HashMap<PathBuf, FileName> =
            inputs.iter().filter_map(|input| Some((resolve(input)?, get_name(input)))).collect();
        let sources = inputs.iter().map(|input| &input.source);
        let configs = sources.filter_map(|it| Some((it.link_patterns.as_ref()?, &it.settings)));
        let mut groups = Vec::new();
        for (patterns, settings) in configs.unique_by(|(patterns, _)| &patterns.directory) {
            let expansion = patterns.expand(&[]);
            expansion.warnings.iter().for_each(|it| tell(format_args!("warning: {it}")));
            let has_input =
                |group: &Vec<PathBuf>| group.iter().any(|path| names.contains_key(path));
            groups.extend(expansion.groups.into_iter().filter(has_input).map(|it| (it, settings)));
        }
        let members =
            groups.iter().flat_map(|(paths, it)| paths.iter().map(move |path| (path, *it)));
        let others = members.filter(|(path, _)| !names.contains_key(*path)).unique_by(|it| it.0);
        let others = others.collect_vec();
        let loaded = map_in_turn(&others, |(path, settings)| load(path, settings));
        for ((path, _), result) in others.into_iter().zip(loaded) {
            let Ok((source, document)) = result.inspect_err(|error| failures.report(error)) else {
                continue;
            };
            let name = FileName::from(source.name);
            self.set.set_file(&name, &document, false);
            self.texts.insert(name.clone(), source.bytes);
            names.insert(path.clone(), name);
        }
        let list_names =
            |paths: &[PathBuf]| paths.iter().filter_map(|it| names.get(it).cloned()).collect();
        groups.iter().map(|(paths, _)| list_names(paths)).collect()
    }

    /// Gives each of `inputs` its link diagnostics. They must be those passed to [`Self::new`].
    pub fn check(&mut self, inputs: &mut [&mut LinkInput]) {
        for input in &*inputs {
            self.set.set_file(&get_name(input), &input.document, true);
            self.texts.insert(get_name(input), input.text.clone());
        }
        let mut all = self.set.check();
        for input in inputs {
            let diagnostics;
            (diagnostics, input.labels) =
                all.remove(&get_name(input)).into_iter().flatten().unzip();
            input.document.set_link_diagnostics(diagnostics);
        }
    }
}

fn get_name(input: &LinkInput) -> FileName {
    input.source.name.as_str().into()
}

/// Lowers a member without verifying it. `path` is absolute.
fn load(path: &Path, settings: &Settings) -> Result<(Source, Document)> {
    let current_directory = std::env::current_dir()?.canonicalize()?;
    let source =
        Source::read(path.strip_prefix(current_directory).unwrap_or(path), settings.clone())?;
    let document = Document::lower(&source.bytes, &source.settings);
    Ok((source, document))
}
