//! The passes that changed each function.

mod blocks;
mod navigation;
mod observations;
mod texts;
mod tracker;

use std::ops::Range;

use itertools::Itertools;
use llvet_ir::{Name, parse_name_number};
use llvet_parallel::map_in_parallel;

pub use navigation::{ChangeId, Direction};

use crate::Dump;
use crate::heading::Event;

#[derive(Default)]
pub(crate) struct History {
    /// In the order of their first dump.
    functions: Vec<FunctionHistory>,
    /// Every change with the index of its section, in the order of the dump.
    timeline: Vec<(usize, ChangeId)>,
    /// For each section of blocks or diff, its index and that of its function, in order.
    owners: Vec<(usize, usize)>,
}

pub struct FunctionHistory {
    /// The symbol, without a sigil or quotes.
    pub name: Vec<u8>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// The first dump of the function, printed before a pass.
    Initial,
    /// The first dump of the function, printed after a pass that may have changed it.
    First,
    Created,
    Changed,
    /// Only a loop or a region was printed.
    ChangedBlocks,
    /// The function was last printed whole before loop passes changed it, so the diff includes
    /// their changes.
    ChangedAfterLoops,
    DeletedLoop,
    Deleted,
    /// A module lacks the function, which an earlier call-graph pass may have deleted.
    Missing,
}

impl ChangeKind {
    /// Whether the pass of the change can have caused it.
    pub fn is_caused_by_pass(self) -> bool {
        !matches!(self, Self::Initial | Self::Missing)
    }

    /// Whether the dump shows what the function was before the change.
    pub fn has_previous_text(self) -> bool {
        !matches!(self, Self::Initial | Self::First)
    }

    /// The name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Initial => "initial",
            Self::First => "first",
            Self::Created => "created",
            Self::Changed => "changed",
            Self::ChangedBlocks => "changed-blocks",
            Self::ChangedAfterLoops => "changed-after-loops",
            Self::DeletedLoop => "deleted-loop",
            Self::Deleted => "deleted",
            Self::Missing => "missing",
        }
    }

    /// A remark for a list of changes; empty for an ordinary one.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Initial | Self::First => "first dump",
            Self::Created => "created",
            Self::Changed => "",
            Self::ChangedBlocks => "in a loop or region",
            Self::ChangedAfterLoops => "with the loop passes before it",
            Self::DeletedLoop => "deleted a loop",
            Self::Deleted | Self::Missing => "deleted",
        }
    }
}

pub struct Change {
    pub kind: ChangeKind,
    /// The index of the section that shows the result.
    pub section: usize,
    /// The changed function or blocks in that section, or its heading if nothing is printed.
    pub range: Range<usize>,
    /// Of the whole function, before and after. `None` where the dump does not tell.
    pub instruction_counts: [Option<usize>; 2],
    /// The index of the section whose heading names the pass; `None` if no heading does.
    pass_section: Option<usize>,
    /// The text before the change, and the index of the section with its first range.
    old: Option<(usize, Vec<Range<usize>>)>,
}

impl FunctionHistory {
    pub fn to_name(&self) -> Name {
        parse_name_number(&self.name).map_or_else(|| Name::Text(self.name[..].into()), Name::Number)
    }
}

impl Change {
    /// Such as `30 -> 14`, or one number if the count did not change.
    pub fn format_instruction_counts(&self) -> String {
        match self.instruction_counts {
            [Some(before), Some(after)] if before != after => format!("{before} -> {after}"),
            [_, after] => after.map(|count| count.to_string()).unwrap_or_default(),
        }
    }
}

pub(crate) fn build_history(dump: &Dump) -> History {
    let observed = observations::collect_observations(dump);
    let functions = map_in_parallel(&observed.functions, |(name, observations)| FunctionHistory {
        name: name.to_vec(),
        changes: tracker::find_changes(dump, observations, observed.is_before_all),
    });
    let timeline = functions.iter().enumerate().flat_map(|(function, history)| {
        let changes = history.changes.iter().enumerate();
        changes.map(move |(change, it)| (it.section, ChangeId { function, change }))
    });
    History { timeline: timeline.sorted_unstable().collect(), functions, owners: observed.owners }
}

impl Dump {
    pub fn functions(&self) -> &[FunctionHistory] {
        &self.history.functions
    }

    pub fn get_change(&self, id: ChangeId) -> Option<&Change> {
        self.functions().get(id.function)?.changes.get(id.change)
    }

    /// The pass of `change`, or a phrase such as `before GVNPass` if the dump does not name it.
    pub fn format_pass(&self, change: &Change) -> String {
        let section = change.pass_section.unwrap_or(change.section);
        let pass = self.get_pass(section);
        match change.pass_section {
            Some(_) if change.kind == ChangeKind::Missing => format!("{pass} or earlier"),
            Some(_) => pass,
            None if self.is_start(section) => "input".into(),
            None => format!("before {pass}"),
        }
    }

    /// A phrase that says which pass made the text of a section differ from the text before it.
    /// `is_first` tells that there is no earlier text. `None` for a section without a heading.
    pub fn describe_origin(&self, section: usize, is_first: bool) -> Option<String> {
        let (event, pass) =
            (self.sections()[section].heading.as_ref()?.event, self.get_pass(section));
        Some(match event {
            Event::Start => "already in the input".into(),
            Event::Before => format!("first seen before {pass}"),
            Event::After if is_first => format!("first seen after {pass}"),
            Event::After => format!("introduced by {pass}"),
            _ => return None,
        })
    }

    fn is_start(&self, section: usize) -> bool {
        let heading = self.sections()[section].heading.as_ref();
        heading.is_some_and(|it| it.event == Event::Start)
    }

    fn get_pass(&self, section: usize) -> String {
        let range = self.sections()[section].heading.as_ref().map_or(0..0, |it| it.pass.clone());
        String::from_utf8_lossy(&self.text()[range]).into_owned()
    }
}
