//! Classifies tokens for highlighting, by what they name and their syntactic position.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_db::{Module, View};
use llvet_ir::{GlobalKind, Name, Span};
use llvet_parallel::map_in_parallel;
use llvet_syntax::{Kind, Text, tokens};
use rustc_hash::FxHashSet;

use crate::Document;
use crate::filecheck::tokens::classify_pattern;
use crate::resolve::{Leaf, Target, leaves, spans_in};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SemanticToken {
    pub range: Range<usize>,
    pub class: Class,
    pub is_definition: bool,
    /// A global that is `constant`.
    pub is_constant: bool,
    /// An intrinsic, or another name that LLVM reserves.
    pub is_reserved: bool,
    /// A global, as opposed to a local value.
    pub is_global: bool,
    /// It is part of a FileCheck pattern.
    pub is_in_check: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Keyword,
    Type,
    NamedType,
    Function,
    Variable,
    Parameter,
    Block,
    Comdat,
    /// Attributes, flags and linkage.
    Modifier,
    Metadata,
    Field,
    /// `DW_TAG_member`, `true` or a predicate.
    Word,
    Number,
    String,
    Comment,
    /// `CHECK:` or `RUN:`.
    Directive,
    /// Text in a FileCheck pattern that has no other class.
    Pattern,
    Regex,
    CheckVariable,
}

impl SemanticToken {
    fn plain(range: Range<usize>, class: Class) -> Self {
        Self {
            range,
            class,
            is_definition: false,
            is_constant: false,
            is_reserved: false,
            is_global: false,
            is_in_check: false,
        }
    }
}

/// The tokens that touch a range of a file: in order, without overlaps, in the file's offsets.
pub fn in_file(document: &Document, text: &Text, range: Range<usize>) -> Vec<SemanticToken> {
    let directives = document.directives();
    let first = directives.partition_point(|directive| directive.rest.end < range.start);
    let touched = directives[first..].iter().take_while(|it| it.keyword.start <= range.end);
    let mut all = Vec::new();
    for directive in touched {
        all.push(SemanticToken::plain(directive.keyword.clone(), Class::Directive));
        if !directive.is_check {
            all.push(SemanticToken::plain(directive.rest.clone(), Class::Comment));
            continue;
        }
        let (start, source) = (directive.rest.start, text.slice(directive.rest.clone()));
        for (range, class) in classify_pattern(source.as_bytes(), directive.is_literal) {
            let token = SemanticToken::plain(start + range.start..start + range.end, class);
            all.push(SemanticToken { is_in_check: true, ..token });
        }
    }
    for (section, range) in document.sections_in(range) {
        for mut token in in_module(section.analysis().module(), range) {
            token.range = section.to_file(token.range);
            let next = directives.partition_point(|it| it.keyword.start < token.range.start);
            if let Some(directive) = directives.get(next) {
                token.range.end = token.range.end.min(directive.keyword.start);
            }
            all.push(token);
        }
    }
    all.retain(|token| !token.range.is_empty());
    all.sort_by_key(|token| token.range.start);
    // Several tokens from one `sed` replacement map to the same range in the file.
    all.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    all
}

fn in_module(module: &Module, range: Range<usize>) -> Vec<SemanticToken> {
    map_in_parallel(&spans_in(module, range), |&span| in_span(module, span)).concat()
}

fn in_span(module: &Module, within: Span) -> Vec<SemanticToken> {
    let text = module.item_text(within.item);
    let mut classifier = Classifier { view: module.view(), parameters: None };
    let mut result = Vec::new();
    // Comments are not in the tree: they are lexed from what lies between its tokens.
    let add_comments = |gap: Range<u32>, result: &mut Vec<SemanticToken>| {
        let may_hold_one = |gap: &[u8]| gap.iter().any(|byte| matches!(byte, b';' | b'/'));
        if text.get(gap.start as usize..gap.end as usize).is_some_and(may_hold_one) {
            let comments = tokens(text, gap).filter(|token| token.kind == Kind::Comment);
            let ranges =
                comments.map(|comment| module.range(Span::new(within.item, comment.range)));
            result.extend(ranges.map(|range| SemanticToken::plain(range, Class::Comment)));
        }
    };
    let start = text[..within.start as usize].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
    let rest = &text[within.end as usize..];
    let end = within.end + rest.find_byte(b'\n').unwrap_or(rest.len()) as u32;
    let mut position = start as u32;
    leaves(module, Span::new(within.item, position..end), &mut |leaf| {
        add_comments(position..leaf.span.start, &mut result);
        position = leaf.span.end;
        result.extend(classifier.token(&leaf));
    });
    add_comments(position..end, &mut result);
    result
}

struct Classifier<'a> {
    view: View<'a>,
    /// The parameters of the most recently queried function.
    parameters: Option<(Span, FxHashSet<Name>)>,
}

impl Classifier<'_> {
    fn token(&mut self, leaf: &Leaf) -> Option<SemanticToken> {
        let module = self.view.module();
        let Some(occurrence) = leaf.occurrence.as_ref().filter(|_| leaf.kind != Kind::Keyword)
        else {
            return Some(SemanticToken::plain(module.range(leaf.span), unnamed_class(leaf)?));
        };
        let mut token = SemanticToken::plain(module.range(occurrence.span), Class::Variable);
        token.is_definition = occurrence.is_definition;
        token.class = match &occurrence.target {
            Target::Local(..) if leaf.is_block => Class::Block,
            Target::Local(function, name) if self.is_parameter(*function, name) => Class::Parameter,
            Target::Local(..) => Class::Variable,
            Target::Global(name) => {
                (token.is_global, token.is_reserved) = (true, name.is_reserved());
                match self.view.global(name).map(|global| &global.kind) {
                    Some(GlobalKind::Function(_) | GlobalKind::IFunc(_)) => Class::Function,
                    None if name.is_reserved() => Class::Function,
                    kind => {
                        token.is_constant =
                            matches!(kind, Some(GlobalKind::Variable { is_constant: true, .. }));
                        Class::Variable
                    }
                }
            }
            Target::Type(_) => Class::NamedType,
            Target::Comdat(_) => Class::Comdat,
            Target::AttributeGroup(_) => Class::Modifier,
            Target::Node(_) | Target::NamedMetadata(_) | Target::Summary(_) => Class::Metadata,
        };
        Some(token)
    }

    fn is_parameter(&mut self, function: Span, name: &Name) -> bool {
        let module = self.view.module();
        self.parameters.take_if(|(cached, _)| *cached != function);
        let (_, names) = self.parameters.get_or_insert_with(|| {
            let owner = module.entity_at(function).and_then(|entity| entity.global()?.function());
            let mut next = 0_u32;
            let names = owner.into_iter().flat_map(|owner| &owner.parameters).map(|parameter| {
                let explicit_name = parameter.name.map(|span| Name::parse(&module.text(span)[1..]));
                let name = explicit_name.unwrap_or(Name::Number(next));
                next = name.number().map_or(next, |number| number.saturating_add(1));
                name
            });
            (function, names.collect())
        });
        names.contains(name)
    }
}

fn unnamed_class(leaf: &Leaf) -> Option<Class> {
    use Kind::*;
    Some(match (leaf.kind, leaf.parent) {
        (Integer | HexInteger | Float | FloatBits, _) => Class::Number,
        (String, _) | (Keyword, StringConstant) => Class::String,
        (VoidType | MetadataType | IntegerType | ByteType | PrimitiveType, _) => Class::Type,
        (Keyword, PointerType | ArrayType | VectorType | TargetType) => Class::Type,
        (Keyword, KeywordConstant) => Class::Word,
        (Label, _) | (Word, Key) => Class::Field,
        (Word, Attribute) | (NumberedConvention, _) => Class::Modifier,
        (
            Keyword,
            Flag | Linkage | ExternalLinkage | Preemption | Visibility | DllStorage | ThreadLocal
            | UnnamedAddress | Marker | CallingConvention | Alignment | PreferredAlignment
            | Ordering | Sanitizer,
        ) => Class::Modifier,
        (Keyword | RecordName, _) => Class::Keyword,
        (MetadataName, _) => Class::Metadata,
        (Word, Error) => return None,
        (Word, _) => Class::Word,
        _ => return None,
    })
}
