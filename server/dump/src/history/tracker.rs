//! Finds the changes in the successive dumps of one function.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_parallel::check_cancelled;

use super::blocks::{BlockSet, find_loop_header, split_blocks};
use super::observations::{Observation, ObservationKind};
use super::{Change, ChangeKind};
use crate::Dump;
use crate::body::{Content, FunctionText, is_instruction, remove_slot_indexes};
use crate::heading::Event;
use crate::numbers::hash_renumbered;

pub(super) fn find_changes(
    dump: &Dump,
    observations: &[Observation],
    is_before_all: bool,
) -> Vec<Change> {
    let mut tracker = Tracker { dump, is_before_all, state: State::default(), changes: Vec::new() };
    for &Observation { section, kind } in observations {
        check_cancelled();
        match kind {
            ObservationKind::Function(index) => tracker.observe_function(section, index),
            ObservationKind::Blocks => tracker.observe_blocks(section),
            ObservationKind::Diff => tracker.observe_diff(section),
            ObservationKind::DeletedLoop => tracker.observe_deleted_loop(section),
            ObservationKind::Deleted => tracker.observe_deletion(section, ChangeKind::Deleted),
            ObservationKind::Missing => tracker.observe_deletion(section, ChangeKind::Missing),
            ObservationKind::Created | ObservationKind::OtherModule => {
                tracker.state =
                    State { is_created: kind == ObservationKind::Created, ..State::default() };
                continue;
            }
        }
        tracker.state.last_section = Some(section);
    }
    tracker.changes
}

struct Tracker<'a> {
    dump: &'a Dump,
    is_before_all: bool,
    state: State<'a>,
    changes: Vec<Change>,
}

/// A dump of the whole function.
#[derive(Clone, Copy)]
struct Snapshot<'a> {
    section: usize,
    function: &'a FunctionText,
}

#[derive(Default)]
struct State<'a> {
    is_created: bool,
    last_section: Option<usize>,
    /// IR and machine code are followed separately, since IR can be printed after selection.
    ir: Option<Snapshot<'a>>,
    machine_code: Option<Snapshot<'a>>,
    /// The blocks of `ir` with the changes of loop passes. Computed when a loop is printed.
    blocks: Option<BlockSet<'a>>,
    has_loop_changes: bool,
    instruction_count: Option<usize>,
}

impl<'a> Tracker<'a> {
    fn get_range(&self, snapshot: Snapshot) -> Range<usize> {
        self.dump.sections()[snapshot.section].to_absolute(&snapshot.function.range)
    }

    fn observe_function(&mut self, section: usize, index: usize) {
        let (sections, text) = (self.dump.sections(), &self.dump.text()[..]);
        let new = Snapshot { section, function: &sections[section].functions[index] };
        let range = self.get_range(new);
        let is_machine_code = sections[section].content == Content::MachineCode;
        let old = match is_machine_code {
            true => self.state.machine_code.replace(new).or(self.state.ir),
            false => self.state.ir.replace(new),
        };
        let (blocks, has_loop_changes) =
            (self.state.blocks.take(), std::mem::take(&mut self.state.has_loop_changes));
        let is_module = |it: Snapshot| sections[it.section].content == Content::Module;
        let kind = match old {
            None if self.state.is_created => Some(ChangeKind::Created),
            None => Some(ChangeKind::First),
            Some(_) if has_loop_changes && !is_machine_code => {
                let is_same = blocks.is_some_and(|it| it.contains_function(range.clone()));
                (!is_same).then_some(ChangeKind::ChangedAfterLoops)
            }
            Some(old) => (old.function.hash != new.function.hash
                || is_module(old)
                    && is_module(new)
                    && old.function.groups_hash != new.function.groups_hash)
                .then_some(ChangeKind::Changed),
        };
        let count = || match is_machine_code {
            true => count_machine_instructions(&text[range.clone()]),
            false => count_instructions(&text[range.clone()]),
        };
        match kind {
            Some(kind) => {
                let old = old.map(|old| (old.section, vec![self.get_range(old)]));
                self.push_change(kind, section, range.clone(), old, Some(count()));
            }
            None if has_loop_changes => self.state.instruction_count = Some(count()),
            None => {}
        }
    }

    fn observe_blocks(&mut self, section: usize) {
        let (sections, text) = (self.dump.sections(), &self.dump.text()[..]);
        let range = sections[section].range.clone();
        let same_loop = self.state.last_section.filter(|&last| self.is_same_loop(last, section));
        if let Some(last) = same_loop
            && (sections[last].text_id == sections[section].text_id
                || hash_renumbered(text[sections[last].range.clone()].trim_ascii())
                    == hash_renumbered(text[range.clone()].trim_ascii()))
        {
            return;
        }
        let function_range = self.state.ir.map_or(0..0, |it| self.get_range(it));
        let blocks = self.state.blocks.get_or_insert_with(|| BlockSet::new(text, function_range));
        let new_blocks = split_blocks(text, range.clone());
        let (old_section, old_blocks) = match same_loop {
            Some(last) => (Some(last), split_blocks(text, sections[last].range.clone())),
            None if blocks.contains_blocks(&new_blocks) => return,
            None => (self.state.ir.map(|it| it.section), blocks.find_counterparts(&new_blocks)),
        };
        blocks.replace(&old_blocks, &new_blocks);
        self.state.has_loop_changes = true;
        let [old_count, new_count] = [&old_blocks, &new_blocks].map(|blocks| {
            blocks.iter().map(|it| count_instructions(&text[it.clone()])).sum::<usize>()
        });
        let count =
            self.state.instruction_count.map(|it| (it + new_count).saturating_sub(old_count));
        let is_first = self.state.last_section.is_none();
        let kind = if is_first { ChangeKind::First } else { ChangeKind::ChangedBlocks };
        self.push_change(kind, section, range, old_section.map(|it| (it, old_blocks)), count);
    }

    fn is_same_loop(&self, first: usize, second: usize) -> bool {
        let [first, second] = [first, second].map(|index| {
            let section = &self.dump.sections()[index];
            let subject = &self.dump.text()[section.heading.as_ref()?.subject.clone()];
            let header = find_loop_header(&self.dump.text()[section.range.clone()]);
            Some((subject, header.filter(|_| section.content == Content::Blocks)?))
        });
        first.zip(second).is_some_and(|(first, second)| {
            first.1 == second.1
                || first.0 == second.0 && !first.0.is_empty() && !first.0.contains_str("<unnamed")
        })
    }

    fn observe_diff(&mut self, section: usize) {
        let range = self.dump.sections()[section].range.clone();
        let lines = || self.dump.text()[range.clone()].lines();
        let count = |other_mark| {
            lines().filter(|it| matches!(it, [mark, rest @ ..] if *mark != other_mark && is_instruction(rest))).count()
        };
        self.state.instruction_count = Some(count(b'+'));
        self.push_change(ChangeKind::Changed, section, range.clone(), None, Some(count(b'-')));
    }

    fn observe_deleted_loop(&mut self, section: usize) {
        let sections = self.dump.sections();
        let last =
            self.state.last_section.filter(|&last| sections[last].content == Content::Blocks);
        let old =
            last.map(|last| (last, split_blocks(self.dump.text(), sections[last].range.clone())));
        self.state.has_loop_changes = true;
        self.push_change(
            ChangeKind::DeletedLoop,
            section,
            self.get_heading_range(section),
            old,
            None,
        );
    }

    fn observe_deletion(&mut self, section: usize, kind: ChangeKind) {
        let old = self.state.ir.map(|old| (old.section, vec![self.get_range(old)]));
        self.push_change(kind, section, self.get_heading_range(section), old, Some(0));
    }

    fn get_heading_range(&self, section: usize) -> Range<usize> {
        self.dump.sections()[section].heading.as_ref().map_or(0..0, |it| it.range.clone())
    }

    fn push_change(
        &mut self,
        mut kind: ChangeKind,
        section: usize,
        range: Range<usize>,
        old: Option<(usize, Vec<Range<usize>>)>,
        instruction_count: Option<usize>,
    ) {
        let event = self.dump.sections()[section].heading.as_ref().map(|it| it.event);
        let mut pass_section = Some(section);
        if matches!(event, Some(Event::Before | Event::Start)) {
            pass_section = self.state.last_section.filter(|_| self.is_before_all);
            if kind == ChangeKind::First {
                kind = ChangeKind::Initial;
            }
        }
        let instruction_counts = [self.state.instruction_count, instruction_count];
        self.state.instruction_count = instruction_count.or(self.state.instruction_count);
        self.changes.push(Change { kind, section, range, instruction_counts, pass_section, old });
    }
}

fn count_instructions(text: &[u8]) -> usize {
    text.lines().filter(|line| is_instruction(line)).count()
}

fn count_machine_instructions(text: &[u8]) -> usize {
    const OTHER_LINES: [&str; 5] = ["successors:", "liveins:", "DBG_", ";", "}"];
    let text = remove_slot_indexes(text);
    let lines = text.lines().skip_while(|line| !line.starts_with(b"bb."));
    let indented = lines.filter(|line| line.starts_with(b"  ")).map(<[u8]>::trim_ascii);
    indented
        .filter(|code| !code.is_empty() && !OTHER_LINES.iter().any(|it| code.starts_with_str(it)))
        .count()
}
