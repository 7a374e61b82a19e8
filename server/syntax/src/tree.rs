//! The syntax tree of one item, as a flat array.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::Kind;

/// Any index from this one on refers to no node, so an offset can be added to every link.
pub(crate) const NO_NODE: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(crate) struct RawNode {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    pub first_child: u32,
    pub next_sibling: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    /// Empty if `kind` determines it.
    pub message: String,
    /// The keywords that are valid at the position of an unexpected word.
    pub keywords: Arc<[&'static str]>,
    /// How many bytes of the broken statement precede the error's start, and how many follow it.
    statement_extent: (u32, u32),
}

impl SyntaxError {
    pub(crate) fn new(kind: SyntaxErrorKind, message: String) -> Self {
        Self { kind, message, keywords: Arc::default(), statement_extent: (0, 0) }
    }

    pub(crate) fn set_statement_range(&mut self, error_start: u32, statement: Range<u32>) {
        self.statement_extent = (
            error_start.saturating_sub(statement.start),
            statement.end.saturating_sub(error_start),
        );
    }

    /// The statement, entity or function header that did not parse, for an error that starts at
    /// `error_start`. It is empty if the parser skipped none.
    pub fn get_statement_range(&self, error_start: u32) -> Range<u32> {
        error_start - self.statement_extent.0..error_start + self.statement_extent.1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    /// The token in the range does not belong there.
    Unexpected,
    /// Something is missing after the token in the range.
    Missing,
    /// The range is the last token of a function that lacks its `}`.
    UnclosedBody,
    UnclosedQuote,
    /// A label with a sigil, or with a space before its colon.
    MalformedLabel,
    ByteOrderMark,
    /// A run of non-ASCII spaces, which the parser skipped like ASCII ones.
    UnicodeSpace,
    TooDeep,
}

/// Comments are not nodes: they lie in the gaps between tokens.
pub struct Tree<'a> {
    pub(crate) text: &'a [u8],
    /// The root is last.
    pub(crate) nodes: Vec<RawNode>,
    pub errors: Vec<(Range<u32>, SyntaxError)>,
}

impl Tree<'_> {
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, raw: self.nodes.last().expect("a tree has a root") }
    }
}

/// An untyped node, for traversals of a whole tree. [`crate::ast`] accesses specific children.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree<'a>,
    raw: &'a RawNode,
}

impl<'a> Node<'a> {
    #[inline]
    pub fn kind(self) -> Kind {
        self.raw.kind
    }

    #[inline]
    pub fn range(self) -> Range<u32> {
        self.raw.start..self.raw.end
    }

    #[inline]
    pub fn text(self) -> &'a [u8] {
        &self.tree.text[self.raw.start as usize..self.raw.end as usize]
    }

    #[inline]
    pub(crate) fn first_child(self) -> Option<Self> {
        self.at(self.raw.first_child)
    }

    #[inline]
    pub(crate) fn next_sibling(self) -> Option<Self> {
        self.at(self.raw.next_sibling)
    }

    #[inline]
    pub fn children(self) -> Children<'a> {
        Children(self.first_child())
    }

    #[inline]
    pub fn is_leaf(self) -> bool {
        self.raw.first_child >= NO_NODE
    }

    /// The first leaf in this subtree.
    #[inline]
    pub fn first_token(self) -> Self {
        let mut node = self;
        while let Some(child) = node.first_child() {
            node = child;
        }
        node
    }

    /// This node and all below it, in the order of the text.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut pending = Vec::from_iter(self.first_child());
        std::iter::once(self).chain(std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.next_sibling());
            pending.extend(node.first_child());
            Some(node)
        }))
    }

    /// This node and those below it that touch `offset`, outermost first. Between two nodes
    /// the later one wins, unless it is punctuation.
    pub fn path_to(self, offset: u32) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |node| {
            node.children()
                .take_while(|child| child.raw.start <= offset)
                .filter(|child| offset <= child.raw.end)
                .max_by_key(|child| child.kind() != Kind::Punctuation)
        })
    }

    #[inline]
    fn at(self, index: u32) -> Option<Self> {
        self.tree.nodes.get(index as usize).map(|raw| Self { tree: self.tree, raw })
    }
}

#[derive(Clone)]
pub struct Children<'a>(Option<Node<'a>>);

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        let node = self.0?;
        self.0 = node.next_sibling();
        Some(node)
    }
}

/// An S-expression, with the text of each leaf.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_leaf() {
            return write!(f, "{}", bstr::BStr::new(self.text()));
        }
        write!(f, "({}", <&str>::from(self.kind()))?;
        self.children().try_for_each(|child| write!(f, " {child:?}"))?;
        f.write_str(")")
    }
}
