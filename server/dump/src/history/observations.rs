//! Assigns each section to the functions that it shows.

use std::borrow::Cow;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_parallel::check_cancelled;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::Content;
use crate::heading::{Event, Heading};
use crate::{Dump, DumpSection};

#[derive(Clone, Copy)]
pub(super) struct Observation {
    pub section: usize,
    pub kind: ObservationKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ObservationKind {
    /// The index in the section's functions.
    Function(usize),
    /// Precedes the first dump of the function in a module that was printed without it before.
    Created,
    /// Precedes the first dump of a function of this name in another module.
    OtherModule,
    Blocks,
    Diff,
    DeletedLoop,
    Deleted,
    Missing,
}

#[derive(Default)]
pub(super) struct Observations<'a> {
    pub functions: Vec<(Cow<'a, [u8]>, Vec<Observation>)>,
    /// For each section of blocks or diff, its index and that of its function.
    pub owners: Vec<(usize, usize)>,
    /// Whether the dump looks like the output of `-print-before-all` alone.
    pub is_before_all: bool,
}

pub(super) fn collect_observations(dump: &Dump) -> Observations<'_> {
    let mut collector = Collector { text: dump.text(), ..Collector::default() };
    for (index, section) in dump.sections().iter().enumerate() {
        check_cancelled();
        if let Some(heading) = &section.heading {
            collector.section = index;
            collector.add_section(section, heading);
        }
    }
    let headings = || dump.sections().iter().filter_map(|section| section.heading.as_ref());
    let is_before_all = headings().all(|heading| heading.event == Event::Before)
        && !headings().map(|heading| &dump.text()[heading.pass.clone()]).all_equal();
    Observations { is_before_all, ..collector.observations }
}

#[derive(Default)]
struct Collector<'a> {
    text: &'a [u8],
    observations: Observations<'a>,
    indices: FxHashMap<Cow<'a, [u8]>, usize>,
    section: usize,
    /// The first line of the last printed module.
    module_id: Option<&'a [u8]>,
    /// The indices of the functions that the current module is known to define.
    live: FxHashSet<usize>,
    /// Whether a call-graph pass has run since the module was last printed.
    has_call_graph_pass: bool,
    /// The function that was last printed or named alone. Older headings of loops name none.
    current: Option<Cow<'a, [u8]>>,
    is_in_loop: bool,
}

impl<'a> Collector<'a> {
    fn add_section(&mut self, section: &'a DumpSection, heading: &Heading) {
        let (text, subject) =
            (&self.text[section.range.clone()], &self.text[heading.subject.clone()]);
        let loop_function = heading.get_loop_function(self.text);
        if !subject.is_empty() {
            self.is_in_loop = loop_function.is_some();
            self.has_call_graph_pass |= subject.starts_with(b"(");
        }
        let is_function = self.indices.contains_key(subject) && section.content != Content::Blocks;
        if let Some(name) = loop_function.or(is_function.then_some(subject)) {
            self.current = Some(name.into());
        }
        match (heading.event, section.content) {
            (Event::Notice, _) => {}
            (Event::Invalidated, _) if self.is_in_loop => {
                self.observe_current(ObservationKind::DeletedLoop)
            }
            (Event::Invalidated, _) => {}
            (Event::Deleted, _) => {
                if let Some(index) =
                    self.indices.get(subject).copied().filter(|it| self.live.remove(it))
                {
                    self.push(index, ObservationKind::Deleted);
                }
            }
            (_, Content::Blocks) => self.observe_current(ObservationKind::Blocks),
            (_, Content::Diff) => {
                // A diff does not name its function, so the subject must.
                let component = subject.strip_prefix(b"(").and_then(|it| it.strip_suffix(b")"));
                let name = loop_function.or(component).unwrap_or(subject);
                if !name.is_empty() && !name.starts_with(b"Loop at ") {
                    self.current =
                        (name != b"[module]" && !name.contains_str(", ")).then(|| name.into());
                }
                if text.lines().any(|line| matches!(line, [b'+' | b'-', ..])) {
                    self.observe_current(ObservationKind::Diff);
                }
            }
            (_, Content::Module) => self.add_module(section, text),
            (_, Content::Functions | Content::MachineCode) => {
                let names = section.functions.iter().map(|it| it.get_name(text)).collect_vec();
                // Any other function here is the output of a `print` pass.
                let named = names.iter().position(|name| **name == *subject);
                for index in named.map_or(0..names.len(), |index| index..index + 1) {
                    self.observe(names[index].clone(), ObservationKind::Function(index));
                    self.current = Some(names[index].clone());
                }
            }
        }
    }

    fn add_module(&mut self, section: &'a DumpSection, text: &'a [u8]) {
        let module_id = text.trim_ascii_start().lines().next();
        if self.module_id.is_some() && self.module_id != module_id {
            (self.live, self.module_id) = Default::default();
        }
        let functions = section.functions.iter().enumerate();
        let present = functions
            .map(|(index, it)| self.observe(it.get_name(text), ObservationKind::Function(index)));
        let present = FxHashSet::from_iter(present);
        let kind = if self.has_call_graph_pass {
            ObservationKind::Missing
        } else {
            ObservationKind::Deleted
        };
        for index in &self.live - &present {
            self.push(index, kind);
        }
        (self.live, self.module_id, self.has_call_graph_pass) = (present, module_id, false);
    }

    fn observe_current(&mut self, kind: ObservationKind) {
        if let Some(name) = self.current.clone() {
            let index = self.observe(name, kind);
            self.observations.owners.push((self.section, index));
        }
    }

    /// Returns the index of the function.
    fn observe(&mut self, name: Cow<'a, [u8]>, kind: ObservationKind) -> usize {
        let functions = &mut self.observations.functions;
        let index = *self.indices.entry(name).or_insert_with_key(|name| {
            functions.push((name.clone(), Vec::new()));
            functions.len() - 1
        });
        if self.live.insert(index) {
            let is_created = self.module_id.is_some();
            self.push(
                index,
                if is_created { ObservationKind::Created } else { ObservationKind::OtherModule },
            );
        }
        self.push(index, kind);
        index
    }

    fn push(&mut self, function: usize, kind: ObservationKind) {
        self.observations.functions[function].1.push(Observation { section: self.section, kind });
    }
}
