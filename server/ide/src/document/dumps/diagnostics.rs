//! Checks each version of a function once, and reports a diagnostic only where it first appears.

use std::borrow::Cow;

use itertools::Itertools;
use llvet_dump::{Content, Dump};
use llvet_parallel::map_in_turn;
use llvet_verify::{Diagnostic, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::{DumpState, get_or_compute};
use crate::document::rules::{demote_undefined_behavior, holds_for_lone_blocks};

/// The name of a function, or `None` for what is outside functions.
type Owner<'a> = Option<Cow<'a, [u8]>>;

/// How often each rule and message occurs in an owner.
type Counts = FxHashMap<(&'static str, String), usize>;

/// A section that differs from what was checked before it.
struct NovelSection<'a> {
    index: usize,
    /// The owners that were printed before with other text.
    changed: FxHashSet<Owner<'a>>,
}

impl DumpState {
    pub fn get_diagnostics(&self) -> &[Diagnostic] {
        get_or_compute(&self.diagnostics, || {
            let sections = list_novel_sections(&self.dump);
            let indices = sections.iter().map(|section| section.index);
            let distinct =
                indices.unique_by(|&index| self.dump.sections()[index].text_id).collect_vec();
            map_in_turn(distinct, |index| self.get_section_diagnostics(index).len());
            let mut reporter =
                Reporter { state: self, counts: Default::default(), reported: Vec::new() };
            sections.iter().for_each(|section| reporter.add_section(section));
            reporter.reported
        })
    }
}

fn list_novel_sections(dump: &Dump) -> Vec<NovelSection<'_>> {
    let (mut hashes, mut last_module) = (FxHashMap::default(), None);
    let sections = dump.sections().iter().enumerate().filter_map(|(index, section)| {
        let text = &dump.text()[section.range.clone()];
        let mut changed = FxHashSet::default();
        let mut is_novel = match section.content {
            Content::Diff | Content::MachineCode => return None,
            Content::Module => {
                let previous = last_module.replace(section.text_id);
                changed.extend(previous.map(|_| None));
                previous != Some(section.text_id)
            }
            Content::Functions => section.has_code_outside_functions(text),
            Content::Blocks => {
                let owner = dump.find_owner(index);
                changed.insert(owner.map(|it| dump.functions()[it].name[..].into()));
                owner.is_none() || dump.list_section_changes(index).next().is_some()
            }
        };
        for function in section.functions.iter() {
            let previous = hashes.insert(function.get_name(text), function.hash);
            if previous != Some(function.hash) {
                changed.extend(previous.map(|_| Some(function.get_name(text))));
                is_novel = true;
            }
        }
        is_novel.then_some(NovelSection { index, changed })
    });
    sections.collect()
}

struct Reporter<'a> {
    state: &'a DumpState,
    /// The diagnostics in the last module, and in the last later dump of each function. They are
    /// separate because a function without its module has fewer.
    counts: [FxHashMap<Owner<'a>, Counts>; 2],
    reported: Vec<Diagnostic>,
}

impl<'a> Reporter<'a> {
    fn add_section(&mut self, novel: &NovelSection<'a>) {
        let (state, index) = (self.state, novel.index);
        let (dump, section) = (&*state.dump, &state.dump.sections()[index]);
        let text = &dump.text()[section.range.clone()];
        let mut new_counts = FxHashMap::<Owner, Counts>::default();
        for diagnostic in state.get_section_diagnostics(index) {
            let owner = match section.content {
                Content::Blocks if !holds_for_lone_blocks(diagnostic.rule) => continue,
                Content::Blocks => {
                    dump.find_owner(index).map(|it| dump.functions()[it].name[..].into())
                }
                _ => section
                    .find_function(section.range.start + diagnostic.range.start)
                    .map(|it| it.get_name(text)),
            };
            let key = (diagnostic.rule.name, remove_numbering(&diagnostic.message));
            let old_count = self.counts.iter().filter_map(|it| it.get(&owner)?.get(&key)).max();
            let count = new_counts.entry(owner.clone()).or_default().entry(key).or_default();
            *count += 1;
            if old_count.is_none_or(|old_count| *old_count < *count) {
                self.report(diagnostic.clone(), index, !novel.changed.contains(&owner));
            }
        }
        let [module_counts, function_counts] = &mut self.counts;
        if section.content == Content::Module {
            (*module_counts, *function_counts) = (new_counts, FxHashMap::default());
            return;
        }
        for function in section.functions.iter() {
            function_counts.remove(&Some(function.get_name(text)));
        }
        for (owner, counts) in new_counts {
            function_counts.entry(owner).or_default().extend(counts);
        }
    }

    fn report(&mut self, mut diagnostic: Diagnostic, section: usize, is_first: bool) {
        let dump = &self.state.dump;
        let related = diagnostic.related.iter_mut().map(|(range, _)| range);
        for range in related.chain([&mut diagnostic.range]) {
            *range = dump.map_to_file(self.state.map_to_dump(section, range.clone()));
        }
        demote_undefined_behavior(&mut diagnostic, &self.state.settings);
        if diagnostic.severity != Severity::Hint
            && let Some(origin) = dump.describe_origin(section, is_first)
        {
            diagnostic.message += &format!(" ({origin})");
        }
        self.reported.push(diagnostic);
    }
}

/// `message` without the digits of names such as `%5` and `!12`, which passes renumber.
fn remove_numbering(message: &str) -> String {
    let mut follows_sigil = false;
    let is_kept = |character: &char| {
        let is_number = follows_sigil && character.is_ascii_digit();
        follows_sigil = is_number || matches!(character, '%' | '!' | '#');
        !is_number
    };
    message.chars().filter(is_kept).collect()
}
