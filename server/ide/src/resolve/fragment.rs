//! Parses as little as is needed to know the syntax of a span.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_db::Module;
use llvet_ir::{Entity, Span};
use llvet_syntax::{Detail, Node, parse, parse_body, starts_statement};

/// A body up to this size is parsed whole.
const SMALL_BODY_BYTES: usize = 16 * 1024;

/// The tree of an entity without its body, or of a run of statements in its body.
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    pub entity: &'a Entity,
    pub root: Node<'a>,
    /// Where the text of the tree starts in the item.
    base: u32,
}

impl Fragment<'_> {
    pub fn span(&self, node: Node) -> Span {
        let range = node.range();
        Span::new(self.entity.span.item, self.base + range.start..self.base + range.end)
    }

    /// An offset of the item as one of the tree.
    pub fn offset(&self, in_item: u32) -> u32 {
        in_item.saturating_sub(self.base)
    }
}

/// Visits fragments that together contain all the syntax that touches a span.
pub fn fragments(module: &Module, within: Span, visit: &mut impl FnMut(Fragment)) {
    let item = module.item(within.item);
    let first = item.entities.partition_point(|entity| entity.span.end < within.start);
    for entity in item.entities[first..].iter().take_while(|it| it.span.start <= within.end) {
        let (head, base) = (entity.head(), entity.span.start);
        let body = entity.global().and_then(|global| global.function()?.body);
        if within.start <= head.end {
            let with_empty_body = body.map(|_| [module.text(head), b"{}"].concat());
            let text = with_empty_body.as_deref().unwrap_or(module.text(head));
            visit(Fragment { entity, root: parse(text, Detail::Outline).root(), base });
        }
        if let Some(body) = body.filter(|body| body.start <= within.end) {
            let text = module.item_text(body.item);
            let tree = parse_body(text, statements_around(text, body, within));
            visit(Fragment { entity, root: tree.root(), base: 0 });
        }
    }
}

/// Widens the part of `within` that lies in `body` to lines that start a statement.
fn statements_around(text: &[u8], body: Span, within: Span) -> Range<u32> {
    // A line inside a block comment only looks like a statement.
    if body.in_item().len() <= SMALL_BODY_BYTES || text[body.in_item()].contains_str("/*") {
        return body.start..body.end;
    }
    let [start, end] = [within.start, within.end].map(|it| it.clamp(body.start, body.end) as usize);
    let starts_one = |&line: &usize| {
        let length = text[line..].find_byte(b'\n').unwrap_or(text.len() - line);
        starts_statement(text, line as u32..(line + length) as u32)
    };
    let earlier = memchr::memrchr_iter(b'\n', &text[body.start as usize..start]);
    let later = memchr::memchr_iter(b'\n', &text[end..body.end as usize]);
    let first = earlier.map(|newline| body.start as usize + newline + 1).find(starts_one);
    let last = later.map(|newline| end + newline + 1).find(starts_one);
    first.map_or(body.start, |line| line as u32)..last.map_or(body.end, |line| line as u32)
}

/// A range of the whole text as one span for each item that it lies in.
pub fn spans_in(module: &Module, range: Range<usize>) -> Vec<Span> {
    let last = range.end.saturating_sub(1).max(range.start);
    let (Some(first), Some(last)) = (module.point(range.start), module.point(last)) else {
        return Vec::new();
    };
    let mut spans = Vec::new();
    for &id in module.item_ids().iter().skip_while(|&&id| id != first.item) {
        let start = if id == first.item { first.start } else { 0 };
        let length = module.item_text(id).len() as u32;
        if id == last.item {
            spans.push(Span::new(id, start..length.min(last.end + u32::from(!range.is_empty()))));
            break;
        }
        spans.push(Span::new(id, start..length));
    }
    spans
}
