//! Metadata as it appears in the source. The rules check which fields a node may have.

use num_bigint::BigInt;

use crate::{
    AttachmentKind, DebugWord, Field, ItemId, NodeKind, Operand, Span, StringLiteral, Vocabulary,
};

#[derive(Clone, Debug)]
pub struct MetadataNode {
    pub kind: NodeKind,
    /// From the `!` to the closing bracket.
    pub span: Span,
    pub is_distinct: bool,
    /// It did not parse: `operands` is empty, and nothing may be concluded from that.
    pub is_broken: bool,
    pub operands: Box<[MetadataOperand]>,
}

/// An element of a tuple, a field of a debug-info node, or metadata that code refers to.
#[derive(Clone, Debug)]
pub struct MetadataOperand {
    pub value: Metadata,
    /// The value alone.
    pub span: Span,
    pub field: Field,
    /// The field's name is stored as a distance and a length, as there are millions of these.
    pub name_distance: u16,
    pub name_length: u8,
}

const _: () = assert!(size_of::<MetadataOperand>() <= 32);

#[derive(Clone, Debug)]
pub enum Metadata {
    Null,
    /// `!7`.
    Reference(u32),
    /// An inline node.
    Node(Box<MetadataNode>),
    /// `!"text"`, or in a field `"text"`.
    String(StringLiteral),
    /// `i32 7`, `ptr @g` or `i32 %x`.
    Value(Box<Operand>),

    /// An integer without a type, in a field.
    Unsigned(u64),
    /// An integer with a `-` or an `s0x` prefix, in a field.
    Signed(i64),
    /// An integer that needs more than 64 bits, in a field.
    BigInteger(Box<BigInt>),
    Boolean(bool),
    /// A word such as `DW_TAG_member`; `None` if no version has it.
    Word(Option<&'static DebugWord>),
    /// `DIFlagA | DIFlagB`, if all its members are words of one vocabulary that every version has.
    /// `first_length` is the length of the first word, for diagnostics.
    Flags {
        bits: u32,
        vocabulary: Vocabulary,
        first_length: u8,
    },
    /// Any other set of flags. Its members are the operands of the node.
    FlagList(Box<MetadataNode>),
    /// `{!0, !1}`, in the `operands` of a `!GenericDINode`.
    List(Box<MetadataNode>),
}

/// `!range !0` after an instruction or on a global.
#[derive(Clone, Debug)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub name_span: Span,
    pub node: MetadataOperand,
}

impl Attachment {
    /// `None` if its node is inline.
    pub fn copy_of_reference(&self) -> Option<Self> {
        let Metadata::Reference(number) = self.node.value else { return None };
        let node = MetadataOperand { value: Metadata::Reference(number), ..self.node };
        Some(Self { node, ..*self })
    }
}

/// Identifies a node, numbered or inline, among those of its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(ItemId, u32);

impl MetadataNode {
    pub fn id(&self) -> NodeId {
        NodeId(self.span.item, self.span.start)
    }

    pub fn field(&self, field: Field) -> Option<&MetadataOperand> {
        self.operands.iter().find(|operand| operand.field == field)
    }

    /// `!DILocation`, or the `!` of a tuple.
    pub fn kind_span(&self) -> Span {
        let length = match self.kind {
            NodeKind::Tuple | NodeKind::Unknown => 0,
            kind => <&str>::from(kind).len() as u32,
        };
        Span { end: self.span.end.min(self.span.start + 1 + length), ..self.span }
    }
}

impl MetadataOperand {
    #[inline]
    pub fn positional(value: Metadata, span: Span) -> Self {
        Self { value, span, field: Field::Positional, name_distance: 0, name_length: 0 }
    }

    /// The field's name, without its colon. Empty for a positional operand.
    pub fn name_span(&self) -> Span {
        let start = self.span.start - u32::from(self.name_distance);
        Span { start, end: start + u32::from(self.name_length), ..self.span }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Metadata::Null)
    }

    /// The value of `!"text"` or of `"text"`.
    pub fn string(&self) -> Option<&StringLiteral> {
        match &self.value {
            Metadata::String(string) => Some(string),
            _ => None,
        }
    }

    /// The value of `!"text"`.
    pub fn metadata_string(&self) -> Option<&StringLiteral> {
        self.string().filter(|string| string.has_prefix())
    }

    pub fn debug_word(&self) -> Option<&'static DebugWord> {
        match self.value {
            Metadata::Word(word) => word,
            _ => None,
        }
    }

    /// The value of an unsigned integer, a word or a set of flags.
    pub fn unsigned_value(&self) -> Option<u64> {
        match &self.value {
            Metadata::Unsigned(value) => Some(*value),
            Metadata::Word(word) => Some((*word)?.value),
            Metadata::Flags { bits, .. } => Some((*bits).into()),
            Metadata::FlagList(list) => list
                .operands
                .iter()
                .try_fold(0, |bits, member| Some(bits | member.unsigned_value()?)),
            _ => None,
        }
    }

    /// The typed value that it wraps.
    pub fn operand(&self) -> Option<&Operand> {
        match &self.value {
            Metadata::Value(operand) => Some(operand),
            _ => None,
        }
    }

    /// Visits this operand and those of the inline nodes inside it. References are not followed.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a MetadataOperand)) {
        visit(self);
        if let Metadata::Node(node) | Metadata::List(node) = &self.value {
            node.operands.iter().for_each(|operand| operand.walk(visit));
        }
    }

    /// Applies [`Operand::walk`] to each typed value nested inside this operand.
    pub fn walk_values<'a>(&'a self, visit: &mut impl FnMut(&'a Operand)) {
        match &self.value {
            Metadata::Value(operand) => operand.walk(visit),
            Metadata::Node(node) | Metadata::List(node) => {
                node.operands.iter().for_each(|operand| operand.walk_values(visit));
            }
            _ => {}
        }
    }
}

pub fn find_attachment(attachments: &[Attachment], kind: AttachmentKind) -> Option<&Attachment> {
    // A later attachment replaces an earlier one.
    attachments.iter().rfind(|attachment| attachment.kind == kind)
}
