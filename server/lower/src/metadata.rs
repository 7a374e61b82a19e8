//! Lowers metadata.

use llvet_ir::{
    Attachment, AttachmentKind, DebugWord, Field, Metadata, MetadataNode, MetadataOperand,
    NodeKind, Version, unescape,
};
use llvet_syntax::ast::{self, AstNode};

use super::{Lowerer, unsigned, word};

impl<'a> Lowerer<'a> {
    pub(super) fn attachment(&mut self, node: ast::Attachment<'a>) -> Attachment {
        let name = node.name();
        Attachment {
            kind: word(&unescape(&name.text()[1..])).unwrap_or(AttachmentKind::Other),
            name_span: self.span(name),
            node: self.metadata(node.node().into()),
        }
    }

    pub(super) fn metadata_node(&mut self, node: ast::MetadataNode<'a>) -> MetadataNode {
        let kind = node.name().map_or(NodeKind::Tuple, node_kind);
        let elements = node.elements();
        let mut operands = Vec::with_capacity(elements.clone().count());
        let outer = self.allows_locals;
        self.allows_locals &= kind == NodeKind::DIArgList;
        operands.extend(elements.map(|element| self.metadata(element)));
        self.allows_locals = outer;
        let (span, operands) = (self.span(node), operands.into());
        MetadataNode { kind, span, is_distinct: false, is_broken: false, operands }
    }

    pub(super) fn metadata(&mut self, node: ast::MetadataElement<'a>) -> MetadataOperand {
        use ast::MetadataElementVariant as Variant;
        let value = match node.variant() {
            Variant::Field(field) => return self.field(field),
            Variant::MetadataId(id) => Metadata::Reference(self.id(id)),
            Variant::MetadataString(string) => {
                Metadata::String(self.strings.get_literal(string.string().range(), true))
            }
            Variant::MetadataTuple(tuple) => {
                Metadata::Node(self.metadata_node(tuple.into()).into())
            }
            Variant::SpecializedNode(node) => {
                Metadata::Node(self.metadata_node(node.into()).into())
            }
            Variant::OperandList(list) => Metadata::List(self.metadata_node(list.into()).into()),
            Variant::TypedValue(value) => Metadata::Value(self.typed_value(value).into()),
            Variant::String(string) => Metadata::String(self.spanned_string(string).value),
            Variant::IntegerLiteral(integer) => lower_integer(integer),
            Variant::Word(word) => lower_word(word),
            Variant::FlagSet(set) => fold_flags(set).unwrap_or_else(|| self.flag_list(set)),
            Variant::Keyword(_) => Metadata::Null,
        };
        MetadataOperand::positional(value, self.span(node))
    }

    fn flag_list(&self, set: ast::FlagSet) -> Metadata {
        let members = set.members().map(|member| {
            let value = match member.variant() {
                ast::FlagSetMemberVariant::Word(word) => lower_word(word),
                ast::FlagSetMemberVariant::IntegerLiteral(integer) => lower_integer(integer),
            };
            MetadataOperand::positional(value, self.span(member))
        });
        Metadata::FlagList(Box::new(MetadataNode {
            kind: NodeKind::Tuple,
            span: self.span(set),
            is_distinct: false,
            is_broken: false,
            operands: members.collect(),
        }))
    }

    fn field(&mut self, node: ast::Field<'a>) -> MetadataOperand {
        let name = node.label().name();
        let mut operand = self.metadata(node.value());
        operand.field = match name {
            [b'"', quoted @ .., b'"'] => word(&unescape(quoted)),
            _ => word(name),
        }
        .filter(|&field| field != Field::Positional)
        .unwrap_or(Field::Unknown);
        operand.name_distance =
            (operand.span.start - node.range().start).try_into().unwrap_or(u16::MAX);
        operand.name_length = name.len().try_into().unwrap_or(u8::MAX);
        operand
    }
}

#[inline]
fn lower_integer(literal: ast::IntegerLiteral) -> Metadata {
    unsigned(literal.text())
        .map_or_else(|| Metadata::parse_signed_or_big(literal.text()), Metadata::Unsigned)
}

fn lower_word(word: ast::Word) -> Metadata {
    match word.text() {
        b"true" => Metadata::Boolean(true),
        b"false" => Metadata::Boolean(false),
        name => Metadata::Word(DebugWord::find(name)),
    }
}

/// `None` if a member needs a check of its own: see [`Metadata::Flags`].
fn fold_flags(set: ast::FlagSet) -> Option<Metadata> {
    let mut words = set.members().map(|member| {
        DebugWord::find(member.text())
            .filter(|word| word.versions == (Version::OLDEST..=Version::LATEST))
    });
    let first = words.next()??;
    let bits = words.try_fold(first.value, |bits, word| {
        Some(bits | word.filter(|word| word.vocabulary == first.vocabulary)?.value)
    })?;
    Some(Metadata::Flags {
        bits: bits.try_into().ok()?,
        vocabulary: first.vocabulary,
        first_length: first.name.len().try_into().ok()?,
    })
}

/// The node kind that a name such as `!DILocation` denotes.
pub(super) fn node_kind(name: ast::MetadataName) -> NodeKind {
    word(&unescape(&name.text()[1..])).unwrap_or(NodeKind::Unknown)
}
