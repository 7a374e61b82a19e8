//! Metadata: attachments, the kinds of node, and the fields and words of debug info.

use bstr::ByteSlice;
use llvet_ir::{FieldFacts, FieldValue, NodeKind, Vocabulary};
use llvet_syntax::Kind;
use strum::IntoEnumIterator;

use super::{Completion, CompletionContext, CompletionKind, Rank};
use crate::glossary::Topic;

pub(super) fn add(context: &CompletionContext, items: &mut Vec<Completion>) {
    let mut candidates = Vec::new();
    let takes_node = context.continues_with(Kind::MetadataId)
        || matches!(context.statement.word_back(1), b"=" | b"distinct");
    match context.statement.node_kind() {
        Some(NodeKind::DIExpression) => {
            candidates.extend(
                [Vocabulary::Operation, Vocabulary::Encoding]
                    .into_iter()
                    .flat_map(|it| words(context, it)),
            );
        }
        Some(kind) if context.continues_with(Kind::Label) => {
            candidates.extend(fields(context, kind))
        }
        Some(_) if context.continues_with(Kind::Word) => candidates.extend(field_values(context)),
        _ => {}
    }
    if context.continues_with(Kind::MetadataName) {
        match takes_node {
            true => candidates.extend(nodes(context)),
            false if context.sigil.is_some() || context.statement.word_back(1) == b"," => {
                candidates.extend(attachments())
            }
            false => {}
        }
    }
    items.extend(candidates.into_iter().filter(|item| context.matches_label(&item.label)));
}

fn is_at_field_name(context: &CompletionContext) -> bool {
    context.statement.node_kind().is_some_and(|kind| !kind.fields().is_empty())
        && context.continues_with(Kind::Label)
}

/// The field whose value is being typed.
fn current_field(context: &CompletionContext) -> Option<&'static FieldFacts> {
    let name = context.statement.word(context.statement.innermost().element).strip_suffix(b":")?;
    context.statement.node_kind()?.field_facts(name.to_str().ok()?.parse().ok()?)
}

/// Whether a node of this kind makes sense at the cursor.
pub(super) fn admits(context: &CompletionContext, kind: NodeKind) -> bool {
    use FieldValue::*;
    match current_field(context).map(|facts| facts.value) {
        Some(Node(referent) | UnsignedOr(referent) | SignedOr(_, referent)) => {
            referent.admits(kind)
        }
        Some(List(_)) => kind == NodeKind::Tuple,
        Some(_) => false,
        None => match context.statement.word_back(1) {
            b"!dbg" if context.cursor.function.is_some() => kind == NodeKind::DILocation,
            b"!dbg" => {
                matches!(kind, NodeKind::DISubprogram | NodeKind::DIGlobalVariableExpression)
            }
            b"!DIAssignID" => kind == NodeKind::DIAssignID,
            _ if context
                .statement
                .tokens
                .last()
                .is_some_and(|last| last.kind == Kind::MetadataName) =>
            {
                kind == NodeKind::Tuple
            }
            _ => {
                !is_at_field_name(context)
                    && context.statement.node_kind() != Some(NodeKind::DIExpression)
            }
        },
    }
}

fn nodes(context: &CompletionContext) -> impl Iterator<Item = Completion> {
    NodeKind::iter()
        .filter(|&kind| kind.since() <= context.version() && admits(context, kind))
        .filter_map(|kind| {
            let entry = Topic::Node.find(<&str>::from(kind))?;
            let mut item =
                Completion::new(format!("!{kind}"), CompletionKind::Type, Rank::Unlikely)
                    .documented(Some(entry));
            let required: Vec<_> =
                kind.fields().iter().filter(|facts| facts.is_required(context.version())).collect();
            if required.is_empty() {
                return Some(item.with_parentheses());
            }
            for (index, facts) in required.into_iter().enumerate() {
                let before = if index == 0 { "(" } else { ", " };
                item.insertion =
                    item.insertion.text(format_args!("{before}{}: ", facts.field)).placeholder("");
            }
            item.insertion = item.insertion.text(")");
            Some(item)
        })
}

/// Every LLVM version accepts any attachment name.
fn attachments() -> impl Iterator<Item = Completion> {
    let is_attachment = |name: &str| name.parse::<llvet_ir::AttachmentKind>().is_ok();
    let entries =
        Topic::MetadataName.entries().iter().filter(move |entry| is_attachment(entry.name));
    entries.map(|entry| {
        Completion::new(format!("!{}", entry.name), CompletionKind::Metadata, Rank::Unlikely)
            .documented(Some(entry))
    })
}

/// The fields of `kind` that are not present yet, before or after the cursor.
fn fields(context: &CompletionContext, kind: NodeKind) -> Vec<Completion> {
    let before = context.statement.tokens[context.statement.innermost().start..].iter().cloned();
    let tokens = before.chain(context.cursor.tokens_from(context.replaced.end));
    let existing: Vec<&[u8]> =
        tokens.filter_map(|token| token.text(context.cursor.text).strip_suffix(b":")).collect();
    let is_left = |facts: &&FieldFacts| {
        facts.since <= context.version()
            && !existing.contains(&<&str>::from(facts.field).as_bytes())
    };
    let item = |facts: &FieldFacts| {
        let (rank, detail) = if facts.is_required(context.version()) {
            (Rank::Fitting, "required")
        } else {
            (Rank::Usual, "")
        };
        let item =
            Completion::new(facts.field.to_string(), CompletionKind::Field, rank).detail(detail);
        Completion { insertion: item.insertion.text(": "), ..item }
    };
    kind.fields().iter().filter(is_left).map(item).collect()
}

fn field_values(context: &CompletionContext) -> Vec<Completion> {
    let constant = |word| Completion::new(word, CompletionKind::Constant, Rank::Usual);
    match current_field(context).map(|facts| (facts.value, facts.allows_null(context.version()))) {
        Some((FieldValue::Word(vocabulary) | FieldValue::Flags(vocabulary), _)) => {
            words(context, vocabulary).collect()
        }
        Some((FieldValue::Boolean, _)) => vec![constant("true"), constant("false")],
        Some((FieldValue::Node(_) | FieldValue::List(_), true)) => vec![constant("null")],
        _ => Vec::new(),
    }
}

fn words(
    context: &CompletionContext,
    vocabulary: Vocabulary,
) -> impl Iterator<Item = Completion> + use<> {
    vocabulary.words(context.version()).map(|word| {
        Completion::new(word.name, CompletionKind::Constant, Rank::Fitting).detail(word.vocabulary)
    })
}
