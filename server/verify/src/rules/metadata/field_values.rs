//! What LLVM's parser requires of the value of a field.

use std::fmt::Display;
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::{
    DebugWord, Feature, Field, FieldFacts, FieldValue, Metadata, MetadataNode, MetadataOperand,
    NodeKind, Span, Version, Vocabulary,
};

use super::fields::{report_mandatory, too_new};
use super::reader::{Reader, is_node, is_string};
use crate::rules::downgrade;
use crate::suggest::{did_you_mean, nearest_by};
use crate::{Checker, NewerFeature, Rule, Safety, Severity};

pub static METADATA_VALUE: Rule = Rule {
    name: "metadata-value",
    severity: Severity::Error,
    summary: "A field of a debug-info node has a value that it does not take.",
    explanation: "A field takes one sort of value: a number within limits, a string, `true` or \
        `false`, a word such as `DW_TAG_member`, flags joined by `|`, or other metadata.",
    wrong: "!0 = !DIBasicType(name: \"int\", encoding: DW_ATE_singed)\n",
    right: "!0 = !DIBasicType(name: \"int\", encoding: DW_ATE_signed)\n",
};

/// Whether the value parses.
pub fn check(checker: &Checker, facts: &FieldFacts, operand: &MetadataOperand) -> bool {
    let version = checker.version();
    let is_integer = operand.value.is_integer();
    let is_metadata = || {
        is_node(operand)
            || is_string(operand)
            || operand.operand().is_some()
            || (operand.is_null() && facts.allows_null(version))
    };

    let within = |limits| check_limits(checker, operand, limits);
    let (is_valid, expected) = match facts.value {
        FieldValue::Node(_)
            if operand.is_null()
                && !facts.allows_null(version)
                && facts.allows_null(Version::OLDEST) =>
        {
            report_mandatory(checker, facts, operand.span, operand.span, "");
            return false;
        }
        FieldValue::Unsigned(limit) if is_integer => return within(0..=limit.into()),
        FieldValue::UnsignedOr(_) if is_integer => return within(0..=u64::MAX.into()),
        FieldValue::Signed(low, high) if is_integer => return within(low.into()..=high.into()),
        FieldValue::SignedOr(low, _) if is_integer => return within(low.into()..=i64::MAX.into()),
        FieldValue::UnsignedOr(_) if is_metadata() && !version.has(Feature::ComputedSizes) => {
            checker.report_unsupported(&METADATA_VALUE, operand.span, Feature::ComputedSizes);
            return false;
        }
        FieldValue::Word(vocabulary) | FieldValue::Flags(vocabulary) => {
            let takes_set = matches!(facts.value, FieldValue::Flags(_));
            return match vocabulary.limit(version) {
                _ if is_word(operand) => {
                    check_word(checker, vocabulary, operand.debug_word(), operand.span)
                }
                _ if takes_set && is_flag_set(operand) => check_flags(checker, vocabulary, operand),
                Some(limit) if is_integer => {
                    let minimum = i128::from(vocabulary == Vocabulary::LanguageDialect);
                    within(minimum..=limit.into())
                }
                _ => report(checker, operand, format_args!("a {vocabulary}")),
            };
        }
        FieldValue::Unsigned(_) => (false, "an unsigned integer"),
        FieldValue::Signed(..) | FieldValue::Integer => (is_integer, "an integer"),
        FieldValue::UnsignedOr(_) | FieldValue::SignedOr(..) => {
            (is_metadata(), "an integer or metadata")
        }
        FieldValue::Boolean => (matches!(operand.value, Metadata::Boolean(_)), "'true' or 'false'"),
        FieldValue::Text => {
            (operand.string().is_some_and(|it| !it.has_prefix()), "a string in quotes")
        }
        FieldValue::Node(referent) => (is_metadata(), referent.description),
        FieldValue::List(_) => (is_metadata(), "a tuple"),
        FieldValue::Operands => (matches!(operand.value, Metadata::List(_)), "a list in braces"),
    };
    is_valid || report(checker, operand, expected)
}

/// The operands of a `!DIExpression` or a `!DIArgList`, which have no names.
pub fn check_elements(checker: &Checker, node: &MetadataNode) -> bool {
    node.operands.iter().all(|operand| match (node.kind, &operand.value) {
        _ if operand.field != Field::Positional => {
            let message = format_args!("the operands of '!{}' have no names", node.kind);
            checker.report(&METADATA_VALUE, operand.name_span(), message);
            false
        }
        (NodeKind::DIArgList, Metadata::Value(_)) => true,
        (NodeKind::DIArgList, _) => report(checker, operand, "a typed value"),
        _ if is_word(operand) => {
            let word = operand.debug_word();
            let is_encoding = match word {
                Some(word) => word.vocabulary == Vocabulary::Encoding,
                None => checker.view.text(operand.span).starts_with(b"DW_ATE_"),
            };
            let vocabulary = if is_encoding { Vocabulary::Encoding } else { Vocabulary::Operation };
            check_word(checker, vocabulary, word, operand.span)
        }
        (_, value) if value.is_integer() => check_limits(checker, operand, 0..=u64::MAX.into()),
        _ => report(checker, operand, "a DWARF operation or an unsigned integer"),
    })
}

fn is_word(operand: &MetadataOperand) -> bool {
    matches!(operand.value, Metadata::Word(_) | Metadata::Boolean(_))
}

fn is_flag_set(operand: &MetadataOperand) -> bool {
    matches!(operand.value, Metadata::Flags { .. } | Metadata::FlagList(_))
}

fn subject(operand: &MetadataOperand) -> String {
    match operand.field {
        Field::Positional => "this operand".into(),
        field => format!("'{field}'"),
    }
}

#[cold]
fn report(checker: &Checker, operand: &MetadataOperand, expected: impl Display) -> bool {
    let (subject, found) = (subject(operand), Reader::new(checker).describe(operand));
    let message = format!("{subject} is {found}, expected {expected}");
    let report = checker.report(&METADATA_VALUE, operand.span, &message);
    if is_string(operand) && message.ends_with("in quotes") {
        let sigil = Span { end: operand.span.start + 1, ..operand.span };
        report.fix_by_replacing(Safety::Safe, "Remove the '!'", sigil, "");
    }
    false
}

fn check_limits(
    checker: &Checker,
    operand: &MetadataOperand,
    limits: RangeInclusive<i128>,
) -> bool {
    let value = match operand.value {
        Metadata::Unsigned(value) => Some(i128::from(value)),
        // A literal with a sign is not unsigned, regardless of its value.
        _ if *limits.start() >= 0 => None,
        _ => operand.value.to_i128(),
    };
    let is_valid = value.is_some_and(|value| limits.contains(&value));
    if !is_valid {
        let (subject, text, (low, high)) =
            (subject(operand), checker.view.text(operand.span), limits.into_inner());
        let message = format_args!("{subject} is {text}, expected {low} to {high}");
        checker.report(&METADATA_VALUE, operand.span, message);
    }
    is_valid
}

fn check_flags(checker: &Checker, expected: Vocabulary, set: &MetadataOperand) -> bool {
    let check_member = |member: &MetadataOperand| {
        if is_word(member) {
            return check_word(checker, expected, member.debug_word(), member.span);
        }
        let is_valid = member.unsigned_value().is_some_and(|bits| u32::try_from(bits).is_ok());
        if !is_valid {
            let text = checker.view.text(member.span);
            let message = format_args!("this flag is {text}, expected 0 to {}", u32::MAX);
            checker.report(&METADATA_VALUE, member.span, message);
        }
        is_valid
    };
    match &set.value {
        Metadata::FlagList(list) => list.operands.iter().all(check_member),
        Metadata::Flags { vocabulary, first_length, .. } if *vocabulary != expected => {
            let first = Span { end: set.span.start + u32::from(*first_length), ..set.span };
            check_word(checker, expected, None, first)
        }
        _ => true,
    }
}

/// `word` is `None` if the text at `span` is in no vocabulary.
fn check_word(
    checker: &Checker,
    vocabulary: Vocabulary,
    word: Option<&DebugWord>,
    span: Span,
) -> bool {
    let (word, version) = (word.filter(|word| word.vocabulary == vocabulary), checker.version());
    if word.is_some_and(|word| word.versions.contains(&version)) {
        return true;
    }
    let text = checker.view.text(span);
    let message = match word {
        Some(word) if version < *word.versions.start() => {
            let message = too_new(format_args!("'{text}'"), *word.versions.start(), version);
            let report = checker.report_for_version(&METADATA_VALUE, span, message);
            downgrade::metadata::add_word_fix(checker, &report, word, span);
            return false;
        }
        Some(word) => {
            format!(
                "LLVM {version} does not support '{text}'; LLVM {} and earlier do",
                word.versions.end()
            )
        }
        None => {
            // A shared prefix would make any two words similar in edit distance.
            let prefix = vocabulary.prefix().filter(|prefix| text.starts_with_str(prefix));
            let shared = prefix.map_or(0, str::len);
            let suggestion = nearest_by(&text[shared..], vocabulary.words(version), |word| {
                &word.name.as_bytes()[shared..]
            });
            let suggestion = suggestion.map(|word| word.name);
            let advice = match vocabulary.prefix() {
                None if suggestion.is_none() => {
                    let words = vocabulary.words(version).map(|word| word.name);
                    format!("; expected one of {}", words.format(", "))
                }
                _ => did_you_mean(suggestion),
            };
            let message = format_args!("'{text}' is not a valid {vocabulary}{advice}");
            let report = checker.report(&METADATA_VALUE, span, message);
            report.may_be_newer(NewerFeature::Vocabulary);
            if let Some(suggestion) = suggestion {
                report.change_to(span, suggestion);
            }
            return false;
        }
    };
    checker.report_for_version(&METADATA_VALUE, span, message);
    false
}
