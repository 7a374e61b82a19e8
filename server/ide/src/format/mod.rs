//! Lays a module out as LLVM prints it. Only the white space between tokens ever changes.

mod gap;
mod layout;

use std::ops::Range;

use bstr::ByteSlice;
use gap::Gap;
use llvet_db::{Item, Module};
use llvet_edit::Editor;
use llvet_ir::{Entity, Span};
use llvet_parallel::map_in_parallel;
use llvet_syntax::{Detail, Kind, Node, parse};
use llvet_verify::Edit;

use crate::resolve::spans_in;
use crate::{Document, differing_ranges};

/// The edits that format the lines which a range touches, in the order of the text.
pub fn edits(module: &Module, range: Range<usize>) -> Vec<Edit> {
    let ids = module.item_ids();
    let spans = spans_in(module, range);
    let first = ids.iter().position(|&id| spans.first().is_some_and(|span| span.item == id));
    let followers = ids.iter().skip(first.unwrap_or_default() + 1).map(|&id| Some(module.item(id)));
    let work: Vec<_> = spans.into_iter().zip(followers.chain([None])).collect();
    map_in_parallel(&work, |&(span, next)| format_item(module, span, next)).concat()
}

/// The edits that format a range of a file, in the file's offsets. A lit test that depends on its
/// layout gets none.
pub fn file_edits(document: &Document, range: Range<usize>) -> Vec<Edit> {
    if document.depends_on_layout() {
        return Vec::new();
    }
    let in_sections = document.sections_in(range).flat_map(|(section, range)| {
        edits(section.analysis().module(), range).into_iter().filter_map(|edit| {
            // The whitespace next to a `sed` replacement may be the only separator of two words.
            let around = edit.range.start.saturating_sub(1)..edit.range.end + 1;
            section.edit_to_file(Edit { range: around, text: Vec::new() })?;
            section.edit_to_file(edit)
        })
    });
    in_sections.collect()
}

fn format_item(module: &Module, within: Span, next: Option<&Item>) -> Vec<Edit> {
    let (item, editor) = (module.item(within.item), Editor::new(module));
    let text = module.item_text(within.item);
    let whole = Span { start: 0, end: text.len() as u32, ..within };
    let tree = parse(text, Detail::Full);
    let mut formatter = Formatter {
        text,
        newline: editor.newline(whole.before()),
        previous: None,
        scratch: Vec::new(),
        edits: Vec::new(),
    };
    if !tree.root().is_leaf() {
        formatter.node(tree.root(), Gap::line(0));
    }
    let defines = |entity: Option<&Entity>| entity.is_some_and(|it| it.head() != it.span);
    let is_apart =
        next.is_some_and(|next| defines(item.entities.last()) || defines(next.entities.first()));
    formatter.gap(text.len(), Gap::Line { indentation: 0, is_apart }, true);

    let line_start = text[..within.start as usize].rfind_byte(b'\n').map_or(0, |it| it + 1);
    // A selection of whole lines ends at the start of the next one.
    let last = Span { start: within.end.saturating_sub(1).max(within.start), ..within };
    let lines = line_start..editor.line(last.before()).end as usize;
    let base = module.range(whole).start;
    let mut edits = formatter.edits;
    edits.retain(|edit| {
        let is_before_end = edit.range.start < lines.end || lines.end == text.len();
        lines.start <= edit.range.start && is_before_end
    });
    edits.iter_mut().for_each(|edit| edit.range = base + edit.range.start..base + edit.range.end);
    edits
}

struct Formatter<'a> {
    text: &'a [u8],
    newline: &'static [u8],
    /// The last token, or the last statement that did not parse.
    previous: Option<Node<'a>>,
    scratch: Vec<u8>,
    edits: Vec<Edit>,
}

impl<'a> Formatter<'a> {
    /// `gap` belongs before the node.
    fn node(&mut self, node: Node<'a>, gap: Gap) {
        // A broken header may have no body.
        if node.range().is_empty() {
            return;
        }
        let is_broken = node.kind() == Kind::Error;
        let mut children = node.children();
        let Some(mut before) = children.next().filter(|_| !is_broken) else {
            let gap = if is_broken { Gap::Unchanged } else { gap };
            self.gap(node.range().start as usize, gap, false);
            self.previous = Some(node);
            return;
        };
        self.node(before, gap);
        for after in children {
            self.node(after, layout::between(node, before, after));
            before = after;
        }
    }

    /// Rewrites the text from the previous token up to `end`.
    fn gap(&mut self, end: usize, mut gap: Gap, ends_item: bool) {
        let start = self.previous.map_or(0, |previous| previous.range().end as usize);
        let old = &self.text[start..end];
        if matches!((gap, old), (Gap::None, []) | (Gap::Space, b" ")) {
            return;
        }
        // Error recovery depends on lines, so none is split or joined after a syntax error.
        if self.previous.is_some_and(|previous| previous.kind() == Kind::Error) {
            gap = match gap {
                Gap::Line { indentation, .. } if old.contains(&b'\n') => Gap::line(indentation),
                _ => Gap::Unchanged,
            };
        }
        let position = gap::TokenPosition {
            starts_line: self.previous.is_none(),
            may_stay_on_line: ends_item,
            label: self.previous.filter(|it| it.kind() == Kind::Label).map(Node::text),
            newline: self.newline,
        };
        self.scratch.clear();
        if gap.write(old, &position, &mut self.scratch).is_none() || self.scratch == old {
            return;
        }
        // One edit per line, so that range formatting changes only the lines in its range.
        let is_alike = self.scratch.split_str("\n").count() == old.split_str("\n").count();
        let max_segments = if is_alike { usize::MAX } else { 1 };
        let mut offset = start;
        for (old, new) in
            old.splitn_str(max_segments, "\n").zip(self.scratch.splitn_str(max_segments, "\n"))
        {
            if old != new {
                let (removed, inserted) = differing_ranges(old, new);
                let range = offset + removed.start..offset + removed.end;
                self.edits.push(Edit { range, text: new[inserted].to_vec() });
            }
            offset += old.len() + 1;
        }
    }
}
