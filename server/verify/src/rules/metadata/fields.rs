//! What LLVM's parser requires of a specialized node: its kind, its fields and `distinct`.

use std::fmt::Display;

use bstr::ByteSlice;
use llvet_ir::{
    Feature, Field, FieldFacts, FieldValue, MetadataNode, MetadataOperand, NodeKind, Referent,
    Span, Version,
};
use strum::IntoEnumIterator;

use super::field_values;
use super::reader::Reader;
use crate::rules::downgrade;
use crate::suggest::{did_you_mean, nearest_by};
use crate::{Checker, NewerFeature, Report, Rule, Safety, Severity};

pub static METADATA_KIND: Rule = Rule {
    name: "metadata-kind",
    severity: Severity::Error,
    summary: "A metadata node is of an unknown kind, or of a kind that is not allowed here.",
    explanation: "Compile units, assignment ids and the definitions of subprograms must be \
        `distinct`, so they need a number of their own. A `!DIArgList` is written inline, as the \
        value of a debug record.",
    wrong: "!0 = !DIBasicTyp(name: \"int\")\n",
    right: "!0 = !DIBasicType(name: \"int\")\n",
};

pub static METADATA_FIELD: Rule = Rule {
    name: "metadata-field",
    severity: Severity::Error,
    summary: "A debug-info node has an unknown or repeated field, or lacks one that it needs.",
    explanation: "Each kind of node has its own fields, in any order. Completion lists them.",
    wrong: "!0 = !DIFile(filename: \"a.c\")\n",
    right: "!0 = !DIFile(filename: \"a.c\", directory: \"/src\")\n",
};

/// Whether the node parses. Nested inline nodes are not checked.
pub fn check(checker: &Checker, node: &MetadataNode) -> bool {
    let version = checker.version();
    match node.kind {
        _ if node.is_broken => false,
        NodeKind::Tuple => true,
        NodeKind::Unknown => {
            report_unknown_kind(checker, node);
            false
        }
        kind if version < kind.since() => {
            let message = too_new(format_args!("'!{kind}'"), kind.since(), version);
            checker.report_for_version(&METADATA_KIND, node.kind_span(), message);
            false
        }
        NodeKind::DIExpression | NodeKind::DIArgList => field_values::check_elements(checker, node),
        _ => {
            check_fields(checker, node)
                && check_combinations(checker, node)
                && check_distinct(checker, node)
        }
    }
}

/// Rejects a `!DIArgList` where a node is required, in versions where it is no longer a node.
pub fn reject_argument_list(checker: &Checker, node: &MetadataNode) {
    if node.kind == NodeKind::DIArgList && !checker.version().has(Feature::ArgumentListAsNode) {
        checker.report_unsupported(&METADATA_KIND, node.kind_span(), Feature::ArgumentListAsNode);
    }
}

pub fn too_new(what: impl Display, since: Version, version: Version) -> String {
    version.format_unsupported_message(what, since..=Version::LATEST)
}

fn report_unknown_kind(checker: &Checker, node: &MetadataNode) {
    let text = checker.view.text(node.span);
    let name = &text[..text.find_byteset(b"( \t\r\n;").unwrap_or(text.len())];
    let span = Span { end: node.span.start + name.len() as u32, ..node.span };
    let kinds = NodeKind::iter().filter(|kind| kind.since() <= checker.version());
    let suggestion = nearest_by(&name[1..], kinds, |&kind| <&str>::from(kind).as_bytes());
    let suggestion = suggestion.map(|kind| format!("!{kind}"));
    let message =
        format!("'{name}' is not a kind of metadata node{}", did_you_mean(suggestion.as_ref()));
    let report = checker.report(&METADATA_KIND, span, message);
    report.may_be_newer(NewerFeature::Vocabulary);
    if let Some(suggestion) = suggestion {
        report.change_to(span, suggestion);
    }
}

fn check_fields(checker: &Checker, node: &MetadataNode) -> bool {
    let (table, version) = (node.kind.fields(), checker.version());
    let (mut seen, mut is_valid, mut has_unexpected_field) = (0_u32, true, false);
    for operand in &node.operands {
        let Some(index) = table.iter().position(|facts| facts.field == operand.field) else {
            report_unexpected_field(checker, node, operand);
            has_unexpected_field = true;
            continue;
        };
        let facts = &table[index];
        if seen & 1 << index != 0 {
            report_repeated(checker, node, operand);
            has_unexpected_field = true;
        } else if version < facts.since {
            let message =
                too_new(format_args!("the field '{}'", facts.field), facts.since, version);
            let report = checker.report_for_version(&METADATA_FIELD, operand.name_span(), message);
            downgrade::metadata::add_field_fix(checker, &report, operand);
            // The rest of the node is checked, so that one round of fixes downgrades all of it.
            is_valid &= facts.field != Field::SourceLanguageName;
        } else {
            is_valid &= field_values::check(checker, facts, operand);
        }
        seen |= 1 << index;
    }
    // An unexpected field may be a misspelling of the missing one.
    if has_unexpected_field {
        return false;
    }
    for (index, facts) in table.iter().enumerate() {
        if seen & 1 << index == 0 && facts.is_required(version) {
            let (insertion_point, comma) = match node.operands.last() {
                Some(last) => (last.span.after(), ", "),
                None => (closing(node).before(), ""),
            };
            if !facts.is_required(Version::OLDEST) {
                let prefix = format!("{comma}{}: ", facts.field);
                report_mandatory(
                    checker,
                    facts,
                    get_missing_field_span(checker, node),
                    insertion_point,
                    &prefix,
                );
                return false;
            }
            let report = report_missing(checker, node, facts.field);
            let empty = match facts.value {
                FieldValue::Text => "\"\"",
                FieldValue::Unsigned(_) | FieldValue::Integer => "0",
                FieldValue::Node(_) | FieldValue::List(_) if facts.allows_null(version) => "null",
                _ => return false,
            };
            let field = format!("{}: {empty}", facts.field);
            let title = format_args!("Add '{field}'");
            report.fix_by_replacing(
                Safety::Unsafe,
                title,
                insertion_point,
                format_args!("{comma}{field}"),
            );
            return false;
        }
    }
    is_valid
}

fn closing(node: &MetadataNode) -> Span {
    Span { start: node.span.end - 1, ..node.span }
}

/// LLVM reports it at the closing parenthesis, so a node of several lines has it there.
fn get_missing_field_span(checker: &Checker, node: &MetadataNode) -> Span {
    let is_one_line = !checker.view.text(node.span).contains(&b'\n');
    if is_one_line { node.kind_span() } else { closing(node) }
}

/// Reports a field that older versions allow to be absent or `null`. The fix replaces
/// `edit_span` with `prefix` and an empty node.
pub fn report_mandatory(
    checker: &Checker,
    facts: &FieldFacts,
    span: Span,
    edit_span: Span,
    prefix: &str,
) {
    let (version, field) = (checker.version(), facts.field);
    let Some(last) = Version::all().rfind(|older| !facts.is_required(*older)) else { return };
    let message = format_args!(
        "LLVM {version} needs a non-null '{field}' here; LLVM {last} and earlier do not"
    );
    let report = checker.report_for_version(&METADATA_FIELD, span, message);
    if let FieldValue::Node(Referent { kinds: [NodeKind::DISubroutineType], .. }) = facts.value {
        let text = format_args!("{prefix}!DISubroutineType(types: null)");
        report.fix_by_replacing(Safety::Unsafe, "Use an empty subroutine type", edit_span, text);
    }
}

fn report_missing<'a>(checker: &'a Checker, node: &MetadataNode, field: Field) -> Report<'a> {
    checker.report(
        &METADATA_FIELD,
        get_missing_field_span(checker, node),
        format_args!("'!{}' needs the field '{field}'", node.kind),
    )
}

fn report_unexpected_field(checker: &Checker, node: &MetadataNode, operand: &MetadataOperand) {
    let kind = node.kind;
    if operand.field == Field::Positional {
        let message = format_args!("this value has no field name; '!{kind}' takes 'name: value'");
        checker.report(&METADATA_FIELD, operand.span, message);
        return;
    }
    let (span, name) = (operand.name_span(), checker.view.text(operand.name_span()));
    let supported = kind.fields().iter().filter(|facts| facts.since <= checker.version());
    let unused = supported.map(|facts| facts.field).filter(|&field| node.field(field).is_none());
    let suggestion = nearest_by(name, unused, |&field| <&str>::from(field).as_bytes());
    let message = format!("'!{kind}' has no field '{name}'{}", did_you_mean(suggestion));
    let report = checker.report(&METADATA_FIELD, span, message);
    report.may_be_newer(NewerFeature::Vocabulary);
    if let Some(suggestion) = suggestion {
        report.change_to(span, suggestion);
    }
    add_unsafe_removal_fix(&report, Safety::Unsafe, operand);
}

fn report_repeated(checker: &Checker, node: &MetadataNode, operand: &MetadataOperand) {
    let Some(first) = node.field(operand.field) else { return };
    let message = format_args!("the field '{}' is given twice", operand.field);
    let report = checker.report(&METADATA_FIELD, operand.name_span(), message);
    report.related(first.name_span(), "first given here");
    let is_equal = checker.view.text(first.span) == checker.view.text(operand.span);
    add_unsafe_removal_fix(&report, if is_equal { Safety::Safe } else { Safety::Unsafe }, operand);
}

fn add_unsafe_removal_fix(report: &Report, safety: Safety, operand: &MetadataOperand) {
    let span = operand.name_span().to(operand.span);
    report.fix(safety, "Remove this field", |editor| editor.delete_element(span));
}

/// The fields that need or exclude each other.
fn check_combinations(checker: &Checker, node: &MetadataNode) -> bool {
    let reader = Reader::new(checker);
    let has = |field| node.field(field).is_some();
    let needs = |given, needed| {
        let is_missing = has(given) && !has(needed);
        is_missing.then(|| (given, format!("'{given}' needs the field '{needed}' beside it")))
    };
    let error = match node.kind {
        NodeKind::DIFile => needs(Field::Checksum, Field::ChecksumKind)
            .or_else(|| needs(Field::ChecksumKind, Field::Checksum)),
        NodeKind::DICompileUnit => match (has(Field::Language), has(Field::SourceLanguageName)) {
            (false, false) => {
                report_missing(checker, node, Field::Language);
                return false;
            }
            (true, true) => Some((
                Field::SourceLanguageName,
                "a unit has 'language' or 'sourceLanguageName', not both".into(),
            )),
            _ => needs(Field::SourceLanguageVersion, Field::SourceLanguageName),
        },
        NodeKind::DIEnumerator => {
            let is_negative = |value: &MetadataOperand| {
                value.value.to_big_integer().is_some_and(|value| value < 0.into())
            };
            (node.field(Field::Value).is_some_and(is_negative)
                && reader.boolean(node, Field::IsUnsigned) == Some(true))
            .then(|| (Field::Value, "an unsigned enumerator cannot be negative".into()))
        }
        NodeKind::DIGlobalVariable => (has(Field::Name) && reader.is_blank(node, Field::Name))
            .then(|| (Field::Name, "a global variable's name cannot be empty".into())),
        _ => None,
    };
    let Some((field, message)) = error else { return true };
    let span = node.field(field).map_or(node.span, |operand| operand.name_span().to(operand.span));
    checker.report(&METADATA_FIELD, span, message);
    false
}

fn check_distinct(checker: &Checker, node: &MetadataNode) -> bool {
    let what = match node.kind {
        _ if node.is_distinct => return true,
        NodeKind::DICompileUnit => "a compile unit",
        NodeKind::DIAssignID => "an assignment id",
        NodeKind::DISubprogram if Reader::new(checker).is_definition(node) == Some(true) => {
            "the definition of a subprogram"
        }
        _ => return true,
    };
    let report =
        checker.report(&METADATA_KIND, node.kind_span(), format_args!("{what} must be 'distinct'"));
    report.fix(Safety::Safe, "Add 'distinct'", |editor| {
        // Only a numbered node can be distinct.
        match &editor.module.entity_at(node.span)?.kind {
            llvet_ir::EntityKind::Node(_, numbered) if numbered.span == node.span => {
                editor.replace(node.span.before(), "distinct ")
            }
            _ => None,
        }
    });
    false
}
