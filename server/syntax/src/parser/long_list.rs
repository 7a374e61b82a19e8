//! The long arrays and structs of a global, parsed in chunks so that their whole tree is never
//! built.

use std::hint::select_unpredictable;
use std::ops::Range;

use itertools::Itertools;

use super::delimiters::{Delimiters, depth_step};
use super::grammar::GRAMMAR;
use super::lr::{LrParser, Stop};
use super::{Detail, Parser};
use crate::limits::MAX_NESTING;
use crate::{ITEM_BYTES, Kind, Node, Tree};

/// How much of a list stays in the tree around it.
const HEAD_BYTES: usize = 256;
const CHUNK_BYTES: usize = 2 * ITEM_BYTES;
/// A statement with a longer list is seldom in the parse cache, while the list's elements are.
const SHORT_LIST_BYTES: usize = 512;
/// A chunk's nesting is counted from its own start, so the limit holds only for shallow lists.
const MAX_DEPTH: usize = 16;

/// The elements between square brackets or braces, but for the first few.
pub struct LongList {
    /// Runs of elements, without the commas before them.
    pub chunks: Vec<Range<u32>>,
}

/// A comma at which a list that is still open may be split.
struct Boundary {
    depth: usize,
    comma: usize,
}

impl LongList {
    /// The long lists of an item that starts with a global.
    pub fn find_all(text: &[u8]) -> Vec<Self> {
        match text.trim_ascii_start().starts_with(b"@") {
            true => Self::find(text, 0..text.len() as u32),
            false => Vec::new(),
        }
    }

    /// The long lists in `range` that contain no other long list, in source order.
    fn find(text: &[u8], range: Range<u32>) -> Vec<Self> {
        // In a long text, short lists are left to the chunks of the enclosing list.
        let min_bytes = if range.len() > 4 * CHUNK_BYTES { CHUNK_BYTES } else { SHORT_LIST_BYTES };
        let (text, mut lists) = (&text[..range.end as usize], Vec::new());
        const NEVER: usize = usize::MAX;
        // By depth: the offset from which the open list is next split.
        let mut split_offsets = [NEVER; MAX_NESTING as usize + 2];
        let (mut boundaries, mut depth, mut position) =
            (Vec::<Boundary>::new(), 0, range.start as usize);
        for delimiter in Delimiters::from(text, position) {
            // An unmatched closing bracket makes `depth` wrap.
            let Some([next, inner]) =
                split_offsets.get_mut(depth..).and_then(<[_]>::first_chunk_mut)
            else {
                break;
            };
            while *next < delimiter.start
                && let from = position.max(*next)
                && let Some(distance) = memchr::memchr(b',', &text[from..delimiter.start])
            {
                boundaries.push(Boundary { depth, comma: from + distance });
                *next = from + distance + CHUNK_BYTES;
            }
            // Stored for every delimiter, to avoid a branch, and read only for an opening one.
            let byte = text[delimiter.start];
            let is_splittable = ((byte == b'[') | (byte == b'{')) & (depth < MAX_DEPTH);
            *inner = select_unpredictable(is_splittable, delimiter.start + HEAD_BYTES, NEVER);
            (depth, position) = (depth.wrapping_add_signed(depth_step(byte)), delimiter.end);
            if boundaries.last().is_some_and(|boundary| boundary.depth > depth) {
                let closed = boundaries
                    .split_off(boundaries.partition_point(|boundary| boundary.depth <= depth));
                if delimiter.start - closed[0].comma > min_bytes {
                    let ends =
                        closed.iter().map(|boundary| boundary.comma).chain([delimiter.start]);
                    let chunk = |[comma, end]: [usize; 2]| comma as u32 + 1..end as u32;
                    lists.push(Self { chunks: ends.array_windows().map(chunk).collect() });
                    boundaries.clear();
                    split_offsets.fill(NEVER);
                }
            }
        }
        lists
    }

    /// From its first comma to its closing bracket.
    pub fn range(&self) -> Range<u32> {
        self.chunks[0].start - 1..self.chunks[self.chunks.len() - 1].end
    }

    /// The outline of the item without the lists.
    pub fn parse_around<'a>(text: &'a [u8], lists: &[Self]) -> Tree<'a> {
        let mut lr_parser = LrParser::new(GRAMMAR.top_level);
        lr_parser.skipped = lists.iter().map(Self::range).collect();
        Parser::new(text, Detail::Outline, 0).module(lr_parser)
    }

    /// The list in `lists` that continues from the last child of `node`, an outline node.
    pub fn find_continuation<'l>(node: Node, lists: &'l [Self]) -> Option<&'l Self> {
        let end = lists.first().and_then(|_| node.children().last())?.range().end;
        let next = lists.get(lists.partition_point(|list| list.range().start < end));
        next.filter(|list| list.range().end < node.range().end)
    }

    /// Parses a `chunk` of a list of the kind `list_kind`. Returns a tree whose root has the
    /// elements, and the nested lists that it was parsed without; `None` on a syntax error.
    pub fn parse_chunk(
        text: &[u8],
        chunk: Range<u32>,
        list_kind: Kind,
    ) -> Option<(Tree<'_>, Vec<Self>)> {
        let (context, mut rest) = match list_kind.is_type() {
            true => (GRAMMAR.types, chunk.start - 1..chunk.end),
            false => (GRAMMAR.array, chunk.clone()),
        };
        let mut parser = Parser::new(text, Detail::Outline, 2 * chunk.len());
        let mut lr_parser = LrParser::new(context);
        let cached = parser.parse_cached_statements(&mut lr_parser, &mut rest);
        let lists = if rest.is_empty() { Vec::new() } else { Self::find(text, rest.clone()) };
        lr_parser.skipped = lists.iter().map(Self::range).collect();
        let Stop::End = lr_parser.run(&mut parser.builder, text, rest) else { return None };
        let others = lr_parser.take_statements(&mut parser.builder);
        let elements = parser.builder.join(cached, others);
        let tree = parser.into_tree(list_kind, chunk, elements);
        // Target types, whose parameters `GRAMMAR.types` parses, may end in integers.
        let last = tree.root().children().last()?;
        (last.kind().is_type() == list_kind.is_type()).then_some((tree, lists))
    }
}
