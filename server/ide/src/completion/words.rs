//! Keywords, types, predicates and attributes.

use llvet_ir::attribute_words::{self, Words};
use llvet_ir::{
    AttributeKind, AttributePosition, AttributeSyntax, DebugRecordKind, Feature, Opcode,
};
use llvet_syntax::{Class, Kind};
use strum::IntoEnumIterator;

use super::availability::is_read;
use super::{Completion, CompletionContext, CompletionKind, Rank};
use crate::glossary::Topic;
use crate::hover::word::{general_entry, vocabulary};

pub(super) fn add(context: &CompletionContext, items: &mut Vec<Completion>) {
    let mut candidates = Vec::new();
    if context.starts_statement && context.cursor.function.is_some() {
        candidates.extend(records(context));
    }
    if context.starts_statement && context.cursor.function.is_none() && context.sigil.is_some() {
        candidates.extend(reserved_names());
    }
    if context.takes_type() {
        candidates.extend(super::types::names(context));
    }
    if vocabulary(&context.statement) == Some(Topic::AssemblyProperty) {
        if context.continues_with(Kind::Label) {
            candidates.extend(own_words(context, Topic::AssemblyProperty));
        }
    } else if context.continues_with(Kind::Word) && !context.statement.word(0).starts_with(b"^") {
        match (vocabulary(&context.statement), get_attribute_position(context)) {
            (Some(topic), _) => candidates.extend(own_words(context, topic)),
            (None, Some(position)) => candidates.extend(attributes(context, position)),
            (None, None) => {}
        }
    }
    candidates.extend(keywords(context));
    items.extend(candidates.into_iter().filter(|item| context.matches_label(&item.label)));
}

fn records(context: &CompletionContext) -> impl Iterator<Item = Completion> {
    let kinds = DebugRecordKind::iter().filter(|kind| kind.since() <= context.version());
    kinds.filter_map(|kind| Topic::DebugRecord.find(<&str>::from(kind))).map(|entry| {
        let item =
            Completion::new(format!("#{}", entry.name), CompletionKind::Keyword, Rank::Usual);
        item.detail(entry.syntax).documented(Some(entry)).with_parentheses()
    })
}

/// The named metadata and the globals that LLVM gives a meaning.
fn reserved_names() -> impl Iterator<Item = Completion> {
    let lists = Topic::MetadataName.entries().iter().filter(|entry| {
        entry.name.starts_with("llvm.") && entry.name.parse::<llvet_ir::AttachmentKind>().is_err()
    });
    let globals = Topic::ReservedGlobal.entries().iter().map(|entry| ('@', entry));
    lists.map(|entry| ('!', entry)).chain(globals).map(|(sigil, entry)| {
        Completion::new(format!("{sigil}{}", entry.name), CompletionKind::Variable, Rank::Usual)
            .documented(Some(entry))
    })
}

/// Predicates, atomic operations, and the arguments of attributes.
fn own_words(context: &CompletionContext, topic: Topic) -> impl Iterator<Item = Completion> {
    let is_listed = |lists: &[Words], word: &str| {
        lists.iter().copied().flatten().any(|&(candidate, first)| {
            <&str>::from(candidate) == word && first <= context.version().number()
        })
    };
    let is_after_key = context.statement.word_back(1).ends_with(b":");
    topic.entries().iter().filter_map(move |entry| {
        let is_key = matches!(entry.name, "ret" | "float")
            || topic == Topic::AssemblyProperty
            || is_listed(&[attribute_words::MEMORY_LOCATIONS], entry.name);
        let is_allowed = match topic {
            Topic::AssemblyProperty => context.version().has(Feature::AssemblyProperties),
            _ if is_key => !is_after_key && context.statement.word_back(1) != b"|",
            Topic::DenormalMode => is_listed(&[attribute_words::DENORMAL_MODES], entry.name),
            Topic::MemoryEffect => is_listed(&[attribute_words::MEMORY_ACCESSES], entry.name),
            Topic::CaptureComponent => {
                is_listed(&[attribute_words::CAPTURE_COMPONENTS], entry.name)
            }
            Topic::FloatClass => is_listed(&[attribute_words::FLOAT_CLASSES], entry.name),
            _ => is_read(context, entry.name),
        };
        let mut item = Completion::new(entry.name, CompletionKind::Constant, Rank::Fitting)
            .documented(Some(entry));
        item.insertion = item.insertion.text(if is_key { ": " } else { "" });
        is_allowed.then_some(item)
    })
}

pub(super) fn get_attribute_position(context: &CompletionContext) -> Option<AttributePosition> {
    let statement = &context.statement;
    let has_signature = statement.is_call() || matches!(statement.word(0), b"define" | b"declare");
    match statement.lists.len() {
        2 if statement.word(0) == b"attributes" => Some(AttributePosition::Function),
        _ if !has_signature || !context.continues_with(Kind::GroupId) => None,
        1 if context.takes_type() => Some(AttributePosition::Result),
        1 => Some(AttributePosition::Function),
        _ => Some(AttributePosition::Parameter),
    }
}

fn attributes(context: &CompletionContext, position: AttributePosition) -> Vec<Completion> {
    let version = context.version();
    let in_group = context.statement.word(0) == b"attributes";
    let rank = if position == AttributePosition::Function { Rank::Usual } else { Rank::Unlikely };
    let kinds = AttributeKind::iter().filter(|kind| {
        kind.is_allowed(position, version) && !kind.is_superseded(position, version)
    });
    let words = kinds.filter_map(|kind| {
        let (name, syntax) = (<&str>::from(kind), kind.facts()?.syntax);
        let entry = Topic::Attribute.find(name)?;
        let mut item = Completion::new(name, CompletionKind::Attribute, rank)
            .detail(entry.syntax)
            .documented(Some(entry));
        let example = syntax.example();
        let inside = example
            .trim_start_matches(' ')
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        item.insertion = match (syntax, inside) {
            (AttributeSyntax::Flag | AttributeSyntax::UnwindTable, _) => item.insertion,
            (AttributeSyntax::Alignment | AttributeSyntax::StackAlignment, _) if in_group => {
                item.insertion.text("=").placeholder(8)
            }
            (_, Some(inside)) => item.insertion.text("(").placeholder(inside).text(")"),
            (_, None) => item.insertion.text(" ").placeholder(example.trim()),
        };
        Some(item)
    });
    let strings =
        Topic::StringAttribute.entries().iter().filter(|_| position == AttributePosition::Function);
    let strings = strings.map(|entry| {
        let item = Completion::new(
            format!("\"{}\"", entry.name),
            CompletionKind::Attribute,
            Rank::Unlikely,
        );
        item.detail(entry.syntax).documented(Some(entry))
    });
    words.chain(strings).collect()
}

fn keywords(context: &CompletionContext) -> Vec<Completion> {
    let statement = &context.statement;
    let starts: Vec<&str> = context.statement_starts().keywords().collect();
    let is_opcode_next = context.expected.has_class(Class::Opcode);
    let is_allowed = |word: &&str| match *word {
        "cleanup" | "catch" | "filter" => statement.is(Opcode::LandingPad),
        "uselistorder" | "uselistorder_bb" => false,
        "asm" if context.takes_value() => super::calls::is_after_result_type(context),
        "gc" | "code_model" if statement.word(0).starts_with(b"@") != (*word == "code_model") => {
            false
        }
        _ if context.starts_statement => starts.contains(word),
        _ if is_opcode_next && statement.word_back(1) == b"=" => !VOID_OPCODES.contains(word),
        // Types, constants and attributes have separate completion sources.
        "ptr" | "x" | "c" => false,
        "addrspace" => {
            statement.word_back(1) == b"ptr"
                || !context.takes_value() && statement.type_before().is_none()
        }
        "align" => get_attribute_position(context).is_none() && statement.word_back(1) == b",",
        _ if context.takes_value() || statement.node_kind().is_some() => false,
        _ if context.is_complete() => {
            !starts.contains(word) || statement.word_back(1).ends_with(b":")
        }
        "target" if context.continues_with(Kind::IntegerType) => {
            context.takes_type() && !context.typed.is_empty()
        }
        _ => true,
    };
    let words =
        context.expected.keywords().filter(is_allowed).filter(|word| is_read(context, word));
    words
        .map(|word| {
            let entry = general_entry(statement, word.as_bytes());
            let rank = match entry {
                Some((Topic::CallingConvention, _)) => Rank::Unlikely,
                Some((Topic::Instruction, _)) if COMMON_OPCODES.contains(&word) => Rank::Fitting,
                _ => Rank::Usual,
            };
            let entry = entry.map(|(_, entry)| entry);
            Completion::new(word, CompletionKind::Keyword, rank)
                .detail(entry.map_or("", |entry| entry.syntax))
                .documented(entry)
        })
        .collect()
}

const COMMON_OPCODES: &[&str] =
    &["call", "load", "store", "br", "ret", "getelementptr", "icmp", "add", "phi", "alloca"];

/// These have no result to name.
const VOID_OPCODES: &[&str] = &[
    "ret",
    "br",
    "switch",
    "indirectbr",
    "resume",
    "unreachable",
    "cleanupret",
    "catchret",
    "store",
    "fence",
];
