//! Finds changes by their position in the dump.

use super::Change;
use crate::Dump;

/// Indices in [`Dump::functions`] and in that function's changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangeId {
    pub function: usize,
    pub change: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Next,
    Previous,
    /// The change that gave the function the text that it has at the offset.
    Current,
}

impl Dump {
    /// The changes that the section with index `section` shows.
    pub fn list_section_changes(&self, section: usize) -> impl Iterator<Item = ChangeId> {
        let timeline = &self.history.timeline;
        let rest = &timeline[timeline.partition_point(|&(it, _)| it < section)..];
        rest.iter().take_while(move |&&(it, _)| it == section).map(|&(_, id)| id)
    }

    /// The index of the function that a section of blocks belongs to.
    pub fn find_owner(&self, section: usize) -> Option<usize> {
        let owners = &self.history.owners;
        owners.binary_search_by_key(&section, |&(it, _)| it).ok().map(|index| owners[index].1)
    }

    /// Whether the pass of `change` contains `filter`, ignoring case.
    pub fn matches_filter(&self, change: &Change, filter: &str) -> bool {
        filter.is_empty()
            || self.format_pass(change).to_lowercase().contains(&filter.to_lowercase())
    }

    /// The nearest change of the function at `offset` that matches `filter`. Outside any function,
    /// the changes of all functions count.
    pub fn find_change(
        &self,
        offset: usize,
        direction: Direction,
        filter: &str,
    ) -> Option<ChangeId> {
        let section = self.find_section(offset);
        let is_match =
            |id: &ChangeId| self.get_change(*id).is_some_and(|it| self.matches_filter(it, filter));
        // A change before the bound is at or before the offset, or for `Previous`, before it.
        let bound = section.map_or(0, |it| it + usize::from(direction != Direction::Previous));
        let select =
            |split: usize, count: usize, get_id: &dyn Fn(usize) -> ChangeId| match direction {
                Direction::Next => (split..count).map(get_id).find(is_match),
                _ => (0..split).map(get_id).rfind(is_match),
            };
        match section.and_then(|section| self.find_function_at(section, offset)) {
            Some(function) => {
                let changes = &self.functions()[function].changes;
                let split = changes.partition_point(|it| it.section < bound);
                select(split, changes.len(), &|change| ChangeId { function, change })
            }
            None => {
                let timeline = &self.history.timeline;
                let split = timeline.partition_point(|&(it, _)| it < bound);
                select(split, timeline.len(), &|index| timeline[index].1)
            }
        }
    }

    /// The nearest other change of the same function that matches `filter`.
    pub fn find_adjacent_change(
        &self,
        id: ChangeId,
        direction: Direction,
        filter: &str,
    ) -> Option<ChangeId> {
        self.get_change(id)?;
        let changes = &self.functions()[id.function].changes;
        let is_match = |&index: &usize| self.matches_filter(&changes[index], filter);
        let change = match direction {
            Direction::Next => (id.change + 1..changes.len()).find(is_match)?,
            Direction::Previous => (0..id.change).rfind(is_match)?,
            Direction::Current => id.change,
        };
        Some(ChangeId { change, ..id })
    }

    /// The heading of a section with a single function counts as part of that function.
    fn find_function_at(&self, section_index: usize, offset: usize) -> Option<usize> {
        let section = &self.sections()[section_index];
        let function = match &section.functions[..] {
            [] => return self.find_owner(section_index),
            [only] => only,
            _ => section.find_function(offset)?,
        };
        let name = function.get_name(&self.text()[section.range.clone()]);
        self.functions().iter().position(|history| history.name == *name)
    }
}
