//! The two sides of a change, for a line diff.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;

use super::blocks::split_blocks;
use super::{Change, ChangeKind};
use crate::Dump;
use crate::body::{Content, list_groups, parse_group_definition, remove_slot_indexes};
use crate::numbers::create_listing;

impl Dump {
    /// The text before and after `change`. The former has the numbering of the latter.
    pub fn format_change(&self, change: &Change) -> [Vec<u8>; 2] {
        let content = self.sections()[change.section].content;
        let new_ranges = match (change.kind, content) {
            (_, Content::Diff) => {
                return b"+-".map(|it| remove_marks(&self.text()[change.range.clone()], it));
            }
            (ChangeKind::DeletedLoop | ChangeKind::Deleted | ChangeKind::Missing, _) => Vec::new(),
            (_, Content::Blocks) => split_blocks(self.text(), change.range.clone()),
            _ => vec![change.range.clone()],
        };
        let Some((old_section, old_ranges)) = &change.old else {
            return [Vec::new(), self.join_ranges(change.section, &new_ranges)];
        };
        let sides = [(*old_section, old_ranges), (change.section, &new_ranges)];
        let has_groups =
            sides.iter().all(|&(it, _)| self.sections()[it].content == Content::Module);
        let [old, new] = sides.map(|(section, ranges)| {
            let mut text = self.join_ranges(section, ranges);
            if has_groups {
                text.extend(self.format_groups(section, &text));
            }
            create_listing(text, content != Content::MachineCode)
        });
        [old.rename_like(&new), new.text]
    }

    /// Separates the ranges by blank lines, and ends each line with a line feed alone.
    fn join_ranges(&self, section: usize, ranges: &[Range<usize>]) -> Vec<u8> {
        let mut text = Vec::new();
        for range in ranges {
            text.extend((!text.is_empty()).then_some(b'\n'));
            for line in self.text()[range.clone()].lines() {
                text.extend_from_slice(line);
                text.push(b'\n');
            }
        }
        if self.sections()[section].content == Content::MachineCode {
            remove_slot_indexes(&text)
        } else {
            text
        }
    }

    /// The definitions, in the module of `section`, of the attribute groups that `function` uses.
    fn format_groups(&self, section: usize, function: &[u8]) -> Vec<u8> {
        let section = &self.sections()[section];
        let index_line =
            |line| Some((parse_group_definition(line)?.0, self.text().slice_ref(line)));
        let definitions = section.group_lines.get_or_init(|| {
            self.text()[section.range.clone()].lines().filter_map(index_line).collect()
        });
        let used = list_groups(function).unique().filter_map(|number| definitions.get(&number));
        used.flat_map(|line| [&line[..], b"\n"].concat()).collect()
    }
}

/// One side of the output of `-print-changed=diff`: its lines but those with `other_mark`.
fn remove_marks(diff: &[u8], other_mark: u8) -> Vec<u8> {
    let lines = diff.lines().filter(|line| line.first() != Some(&other_mark));
    lines.flat_map(|line| [line.get(1..).unwrap_or_default(), b"\n"].concat()).collect()
}
