//! What LLVM's parser requires of each attribute: a valid keyword, position and arguments.

use itertools::Itertools;
use llvet_ir::{
    Attribute, AttributeKind, AttributePosition, CallingConvention, DllStorage, Flag, Linkage,
    Preemption, Span, UnnamedAddress, Visibility,
};
use strum::IntoEnumIterator;

use super::{
    AttributeSet, POSITION, SUPERSEDED, UNKNOWN, add_unsafe_removal_fix, arguments, memory,
    name_of, reject,
};
use crate::rules::downgrade;
use crate::suggest::{did_you_mean, nearest};
use crate::{Checker, NewerFeature, Safety};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Code,
    Group,
    /// The declaration of an intrinsic, where a legacy spelling has no effect.
    Intrinsic,
}

/// Returns the kinds that are syntactically valid.
pub fn check_list(
    checker: &Checker,
    list: &[Attribute],
    position: AttributePosition,
    setting: Setting,
) -> AttributeSet {
    let mut valid_kinds = AttributeSet::default();
    for attribute in list {
        if is_valid(checker, attribute, position, setting) {
            valid_kinds.insert(attribute.kind);
        }
    }
    if setting != Setting::Intrinsic && valid_kinds.meets(const { memory::OLD_SPELLINGS }) {
        memory::suggest_new_spelling(checker, list, position);
    }
    if setting != Setting::Intrinsic && valid_kinds.has(AttributeKind::NoCapture) {
        suggest_captures(checker, list, position);
    }
    valid_kinds
}

fn is_valid(
    checker: &Checker,
    attribute: &Attribute,
    position: AttributePosition,
    setting: Setting,
) -> bool {
    let (kind, version) = (attribute.kind, checker.version());
    match kind.facts() {
        Some(facts) if kind.is_allowed(position, version) => {
            return arguments::check(checker, attribute, facts.syntax, setting == Setting::Group);
        }
        Some(facts) if facts.versions.contains(&version) => {
            report_position(checker, attribute, position)
        }
        Some(facts) => {
            let first = facts.versions.start();
            let message = format_args!("'{kind}' needs LLVM {first} or later; this is {version}");
            let report = checker.report_for_version(&UNKNOWN, attribute.span, message);
            downgrade::attributes::add_fixes(checker, &report, attribute);
        }
        None if kind == AttributeKind::Unknown => report_unknown(checker, attribute, position),
        None if kind == AttributeKind::String => return true,
        None if setting == Setting::Group => {
            reject(checker, &POSITION, attribute, "cannot be inside another attribute group");
        }
        None if position == AttributePosition::Function => return true,
        None => {
            let reason = "names a group, which can only follow the parameter list";
            reject(checker, &POSITION, attribute, reason);
        }
    }
    false
}

/// The attribute's name, without its arguments.
pub fn word_span(checker: &Checker, attribute: &Attribute) -> Span {
    let text = checker.view.text(attribute.span);
    let length = text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    Span { end: attribute.span.start + length.count() as u32, ..attribute.span }
}

#[cold]
fn report_position(checker: &Checker, attribute: &Attribute, position: AttributePosition) {
    if let Some(feature) = attribute.kind.result_feature()
        && position == AttributePosition::Result
    {
        let report = checker.report_unsupported(&POSITION, attribute.span, feature);
        return add_unsafe_removal_fix(checker, &report, attribute);
    }
    let allowed = |&other: &AttributePosition| attribute.kind.is_allowed(other, checker.version());
    let positions = AttributePosition::iter().filter(allowed).map(|other| match other {
        AttributePosition::Function => "a function (after the parameter list)",
        AttributePosition::Parameter => "a parameter (after its type)",
        AttributePosition::Result => "a result (before its type)",
    });
    let (name, positions) = (name_of(checker, attribute), positions.format(" or "));
    let message = format_args!("{name} does not apply to a {position}; it describes {positions}");
    let report = checker.report(&POSITION, attribute.span, message);
    if position == AttributePosition::Result && allowed(&AttributePosition::Function) {
        report.fix(Safety::Unsafe, format_args!("Move {name} after the parameters"), |editor| {
            let global = editor.module.entity_at(attribute.span)?.global()?;
            let parameters = global.function()?.parameters_span;
            let qualifiers = &global.qualifiers;
            let last = (qualifiers.rare().address_space.map(|space| space.span))
                .or(qualifiers.unnamed_address.map(|unnamed| unnamed.span));
            (attribute.span.end <= parameters.start).then_some(())?;
            editor.delete_word(attribute.span)?;
            let text = [b" ", editor.module.text(attribute.span)].concat();
            editor.replace_bytes(last.unwrap_or(parameters).after(), text)
        });
    }
    add_unsafe_removal_fix(checker, &report, attribute);
}

#[cold]
fn report_unknown(checker: &Checker, attribute: &Attribute, position: AttributePosition) {
    let (span, version) = (word_span(checker, attribute), checker.version());
    let kinds = AttributeKind::iter().filter(|kind| kind.is_allowed(position, version));
    let mut words: Vec<&'static str> = kinds.map(Into::into).collect();
    // A misspelled keyword next to the attributes parses as an attribute.
    match position {
        AttributePosition::Parameter => {}
        AttributePosition::Function => words.extend(words_of::<UnnamedAddress>().chain(["comdat"])),
        AttributePosition::Result => {
            words.extend(words_of::<Linkage>().chain(words_of::<Preemption>()));
            words.extend(words_of::<Visibility>().chain(words_of::<DllStorage>()));
            words.extend(CallingConvention::keywords(version).chain(words_of::<Flag>()));
        }
    }
    let word = checker.view.text(span);
    let suggestion = nearest(word, words);
    let advice = did_you_mean(suggestion);
    let report = checker.report(&UNKNOWN, span, format_args!("unknown attribute '{word}'{advice}"));
    report.may_be_newer(NewerFeature::Vocabulary);
    if let Some(suggestion) = suggestion {
        report.change_to(span, suggestion);
    }
    add_unsafe_removal_fix(checker, &report, attribute);
}

fn words_of<T: IntoEnumIterator + Into<&'static str>>() -> impl Iterator<Item = &'static str> {
    T::iter().map(Into::into)
}

fn suggest_captures(checker: &Checker, list: &[Attribute], position: AttributePosition) {
    let is_old = |attribute: &&Attribute| {
        attribute.kind == AttributeKind::NoCapture
            && attribute.kind.is_superseded(position, checker.version())
    };
    for attribute in list.iter().filter(is_old) {
        let (span, new) = (attribute.span, "captures(none)");
        checker
            .report(&SUPERSEDED, span, format_args!("'nocapture' is now written '{new}'"))
            .fix_by_replacing(Safety::Safe, format_args!("Change to '{new}'"), span, new);
    }
}
