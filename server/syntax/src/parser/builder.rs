//! Fills the flat node array.

use std::ops::Range;

use crate::Kind;
use crate::tree::{NO_NODE, RawNode};

/// A linked run of nodes that have no parent yet.
#[derive(Clone, Copy)]
pub(super) struct Siblings {
    first: u32,
    last: u32,
}

impl Siblings {
    pub const NONE: Self = Self { first: NO_NODE, last: NO_NODE };
}

pub(super) struct Builder {
    pub nodes: Vec<RawNode>,
    pub keeps_punctuation: bool,
}

impl Builder {
    #[inline(always)]
    pub fn node(&mut self, kind: Kind, range: Range<u32>, children: Siblings) -> Siblings {
        let index = self.nodes.len() as u32;
        self.nodes.push(RawNode {
            kind,
            start: range.start,
            end: range.end,
            first_child: children.first,
            next_sibling: NO_NODE,
        });
        Siblings { first: index, last: index }
    }

    #[inline(always)]
    pub fn leaf(&mut self, kind: Kind, range: Range<u32>) -> Siblings {
        if kind == Kind::Punctuation && !self.keeps_punctuation {
            return Siblings::NONE;
        }
        self.node(kind, range, Siblings::NONE)
    }

    /// Adds the nodes of another builder, whose ranges are indices into `offsets`.
    #[inline(always)]
    pub fn copy<const N: usize>(
        &mut self,
        nodes: &[RawNode],
        roots: Siblings,
        offsets: &[u32; N],
    ) -> Siblings {
        let base = self.nodes.len() as u32;
        self.nodes.extend(nodes.iter().map(|node| RawNode {
            kind: node.kind,
            // The remainder eliminates the bounds check.
            start: offsets[node.start as usize % N],
            end: offsets[node.end as usize % N],
            first_child: node.first_child + base,
            next_sibling: node.next_sibling + base,
        }));
        Siblings { first: roots.first + base, last: roots.last + base }
    }

    #[inline(always)]
    pub fn join(&mut self, left: Siblings, right: Siblings) -> Siblings {
        if right.first >= NO_NODE {
            return left;
        }
        let Some(last) = self.nodes.get_mut(left.last as usize) else {
            return right;
        };
        last.next_sibling = right.first;
        Siblings { first: left.first, last: right.last }
    }
}
