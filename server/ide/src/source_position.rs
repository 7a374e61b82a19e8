//! Where in the source program a debug-info node points.

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;
use llvet_db::View;
use llvet_ir::{Field, Metadata, MetadataNode, NodeKind};

/// Ends a walk along scopes or inlined calls, which may be a cycle in a broken module.
const MAX_CHAIN_LENGTH: usize = 100;

pub struct SourcePosition<'a> {
    /// Empty if no scope names one.
    pub file: Cow<'a, [u8]>,
    /// What a relative `file` starts from.
    pub directory: Cow<'a, [u8]>,
    pub line: u64,
    pub column: Option<u64>,
    pub function: Option<Cow<'a, [u8]>>,
}

impl<'a> SourcePosition<'a> {
    /// For a `!DILocation`, or any node with a line.
    pub fn of(view: &View<'a>, node: &'a MetadataNode) -> Option<Self> {
        let number = |field| match node.field(field)?.value {
            Metadata::Unsigned(number) => Some(number),
            _ => None,
        };
        let text = |node: &'a MetadataNode, field| Some(node.field(field)?.string()?.bytes());
        let line = number(Field::Line).or((node.kind == NodeKind::DILocation).then_some(0))?;
        let mut files = chain(view, node, Field::Scope).filter_map(|scope| match scope.kind {
            NodeKind::DIFile => Some(scope),
            _ => view.resolve(scope.field(Field::File)?),
        });
        let function = chain(view, node, Field::Scope)
            .skip(1)
            .find(|scope| scope.kind == NodeKind::DISubprogram);
        let file = files.next();
        Some(Self {
            file: file.and_then(|file| text(file, Field::Filename)).unwrap_or_default(),
            directory: file.and_then(|file| text(file, Field::Directory)).unwrap_or_default(),
            line,
            column: number(Field::Column).filter(|&column| column > 0),
            function: function.and_then(|function| text(function, Field::Name)),
        })
    }

    /// The positions of the calls that a location was inlined into, innermost first.
    pub fn inlined_at(view: &View<'a>, node: &'a MetadataNode) -> Vec<Self> {
        chain(view, node, Field::InlinedAt)
            .skip(1)
            .filter_map(|call| Self::of(view, call))
            .collect()
    }
}

/// `node` and the nodes reached by repeatedly following one field.
fn chain<'a>(
    view: &View<'a>,
    node: &'a MetadataNode,
    field: Field,
) -> impl Iterator<Item = &'a MetadataNode> {
    std::iter::successors(Some(node), move |node| view.resolve(node.field(field)?))
        .take(MAX_CHAIN_LENGTH)
}

/// `file:line:column`.
impl fmt::Display for SourcePosition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let file = if self.file.is_empty() { b"?".as_bstr() } else { self.file.as_bstr() };
        write!(f, "{file}:{}", self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}
