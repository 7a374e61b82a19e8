//! The string attributes whose values LLVM checks.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_intrinsics::FunctionType;
use llvet_ir::{
    AllocationKind, Attribute, AttributeKind, Feature, Name, Span, Version, between, since,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::function::Merged;
use super::owner::{AttributeOwner, Owner};
use super::{
    CONFLICT, POSITION, VALUE, add_unsafe_removal_fix, name_of, reject, report_conflict,
    vector_variant,
};
use crate::rules::downgrade;
use crate::suggest::nearest;
use crate::{Checker, NewerFeature, Safety};

#[derive(Clone, Copy)]
enum Values {
    /// Checked on parameters and results too.
    Boolean,
    OneOf(&'static [&'static str]),
    Unsigned,
    NotEmpty,
    DenormalMode,
    TargetFeatures,
    ModularFormat,
    VectorVariant,
    ZeroedVariant,
    OnlyOnCalls,
}
use Values::*;

const BOOLEANS: &[&str] = &["true", "false", ""];
const DENORMAL_MODES: [&str; 5] = ["ieee", "preserve-sign", "positive-zero", "dynamic", ""];

/// A key, the versions that check it in this way, and its values.
type Row = (&'static str, RangeInclusive<Version>, Values);

/// The rows of one key are adjacent.
#[rustfmt::skip]
const CHECKED: &[Row] = &[
    ("frame-pointer", since(22), OneOf(&["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"])),
    ("frame-pointer", between(19, 21), OneOf(&["all", "non-leaf", "none", "reserved"])),
    ("frame-pointer", between(15, 18), OneOf(&["all", "non-leaf", "none"])),
    ("target-features", since(22), TargetFeatures),
    ("allow_direct_access_in_hot_patch_function", since(21), Boolean),
    ("approx-func-fp-math", between(15, 21), Boolean),
    ("less-precise-fpmad", since(15), Boolean),
    ("loader-replaceable", since(21), Boolean),
    ("marked_for_windows_hot_patching", since(21), Boolean),
    ("no-infs-fp-math", between(15, 22), Boolean),
    ("no-inline-line-tables", since(15), Boolean),
    ("no-jump-tables", since(15), Boolean),
    ("no-nans-fp-math", between(15, 22), Boolean),
    ("no-signed-zeros-fp-math", since(15), Boolean),
    ("profile-sample-accurate", since(15), Boolean),
    ("unsafe-fp-math", between(15, 21), Boolean),
    ("use-sample-profile", since(15), Boolean),
    ("patchable-function-entry", since(15), Unsigned),
    ("patchable-function-prefix", since(15), Unsigned),
    ("warn-stack-size", since(15), Unsigned),
    ("patchable-function-entry-section", since(21), NotEmpty),
    ("sign-return-address", since(18), OneOf(&["none", "all", "non-leaf"])),
    ("sign-return-address-key", since(18), OneOf(&["a_key", "b_key"])),
    ("branch-target-enforcement", between(18, 18), OneOf(&["true", "false"])),
    ("branch-target-enforcement", since(19), OneOf(BOOLEANS)),
    ("branch-protection-pauth-lr", since(19), OneOf(BOOLEANS)),
    ("guarded-control-stack", since(19), OneOf(BOOLEANS)),
    ("denormal-fp-math", between(20, 22), DenormalMode),
    ("denormal-fp-math-f32", between(20, 22), DenormalMode),
    ("modular-format", since(22), ModularFormat),
    ("vector-function-abi-variant", since(18), VectorVariant),
    ("alloc-variant-zeroed", since(21), ZeroedVariant),
    ("aarch64_zt0_undef", between(20, 22), OnlyOnCalls),
];

/// Keys after `aarch64_` of which a function has at most one.
#[rustfmt::skip]
const EXCLUSIVE: &[(RangeInclusive<Version>, &[&str])] = &[
    (since(16), &["pstate_sm_enabled", "pstate_sm_compatible"]),
    (between(16, 18), &["pstate_za_new", "pstate_za_shared"]),
    (between(16, 18), &["pstate_za_new", "pstate_za_preserved"]),
    (between(19, 19), &["new_za", "in_za", "out_za", "inout_za", "preserves_za"]),
    (since(20), &["new_za", "in_za", "out_za", "inout_za", "preserves_za", "za_state_agnostic"]),
    (between(18, 19), &["new_zt0", "in_zt0", "out_zt0", "inout_zt0", "preserves_zt0"]),
    (since(20), &["new_zt0", "in_zt0", "out_zt0", "inout_zt0", "preserves_zt0", "za_state_agnostic"]),
];

fn get_key(attribute: &Attribute) -> Option<Cow<'_, [u8]>> {
    Some(attribute.string_key()?.bytes())
}

fn get_value(attribute: &Attribute) -> Cow<'_, [u8]> {
    attribute.string_value().map(|value| value.bytes()).unwrap_or_default()
}

fn find_string_attribute<'a>(merged: &Merged<'a>, key: &str) -> Option<&'a Attribute> {
    merged.0.iter().rev().copied().find(|it| it.string_key().is_some_and(|own| own == key))
}

/// The span and the text of the value of the string attribute `key` on a function.
pub fn find_function_string<'a>(
    checker: &'a Checker,
    attributes: &'a [Attribute],
    key: &str,
) -> Option<(Span, Cow<'a, [u8]>)> {
    let attribute = find_string_attribute(&Merged::new(checker, attributes), key)?;
    Some((value_span(attribute), get_value(attribute)))
}

fn values_of(checker: &Checker, key: &[u8]) -> Option<Values> {
    static ROWS: LazyLock<FxHashMap<&[u8], &[Row]>> = LazyLock::new(|| {
        let runs = CHECKED.chunk_by(|first, second| first.0 == second.0);
        runs.map(|rows| (rows[0].0.as_bytes(), rows)).collect()
    });
    ROWS.get(key)?.iter().find(|row| row.1.contains(&checker.version())).map(|row| row.2)
}

pub fn check_on_value(checker: &Checker, attribute: &Attribute) {
    if let Some(Boolean) = get_key(attribute).and_then(|key| values_of(checker, &key))
        && !is_among(&get_value(attribute), BOOLEANS)
    {
        report_word(checker, attribute, BOOLEANS);
    }
}

pub fn check(owner: &AttributeOwner, merged: &Merged, signature: FunctionType) {
    let checker = owner.checker;
    let mut states = SmallVec::<_, 4>::new();
    // Iterates in reverse, since only the last attribute with a given key takes effect.
    let mut seen = SmallVec::<_, 8>::new();
    for attribute in merged.0.iter().rev().copied() {
        let Some(key) = get_key(attribute) else { continue };
        if key.starts_with(b"aarch64_") {
            states.push((key.clone(), attribute));
        }
        let Some(values) = values_of(checker, &key).filter(|_| !seen.contains(&key)) else {
            continue;
        };
        check_value(owner, merged, signature, attribute, values);
        if *key == *b"sign-return-address-key"
            && checker.version().has(Feature::SigningKeyNeedsScope)
            && find_string_attribute(merged, "sign-return-address").is_none()
        {
            reject(checker, &CONFLICT, attribute, "needs \"sign-return-address\" too");
        }
        seen.push(key);
    }
    let version = checker.version();
    let rows = EXCLUSIVE.iter().filter(|row| states.len() > 1 && row.0.contains(&version));
    for (_, keys) in rows {
        let mut members =
            states.iter().filter(|(key, _)| is_among(&key[b"aarch64_".len()..], keys));
        if let Some(one) = members.next()
            && let Some(other) = members.find(|other| other.0 != one.0)
        {
            return report_conflict(checker, one.1, other.1);
        }
    }
}

fn check_value(
    owner: &AttributeOwner,
    merged: &Merged,
    signature: FunctionType,
    attribute: &Attribute,
    values: Values,
) {
    let checker = owner.checker;
    let text = get_value(attribute);
    let expected = match values {
        Boolean if !is_among(&text, BOOLEANS) => return report_word(checker, attribute, BOOLEANS),
        OneOf(words) if !is_among(&text, words) => return report_word(checker, attribute, words),
        OnlyOnCalls if matches!(owner.owner, Owner::Function(..)) => {
            return reject(checker, &POSITION, attribute, "goes on a call, not on the function");
        }
        Unsigned if unsigned(&text).is_none() => "a decimal number that fits in 32 bits",
        NotEmpty | ZeroedVariant if text.is_empty() => "a name",
        DenormalMode if !text.splitn_str(2, ",").all(|mode| is_among(mode, &DENORMAL_MODES)) => {
            "one or two of ieee, preserve-sign, positive-zero and dynamic, with a comma between"
        }
        TargetFeatures if !are_target_features(&text) => {
            "a list of features that each start with '+' or '-', such as \"+sse2,-avx\""
        }
        VectorVariant if !vector_variant::is_valid(&text, signature, checker.version()) => {
            "a name such as \"_ZGVnN2v_sin(vector_sin)\", with one letter for each parameter"
        }
        ModularFormat => match find_modular_format_error(&text, signature, checker.version()) {
            Some(expected) => expected,
            None => return,
        },
        ZeroedVariant => match find_zeroed_variant_error(owner, merged, &text, signature) {
            Some(expected) => expected,
            None => return,
        },
        _ => return,
    };
    let message = format_args!("{} takes {expected}", name_of(checker, attribute));
    let report = checker.report(&VALUE, value_span(attribute), message);
    if matches!(values, TargetFeatures) {
        let signed = add_feature_signs(&text);
        report.change_to(value_span(attribute), llvet_ir::Quoted(&signed));
    }
    add_unsafe_removal_fix(checker, &report, attribute);
}

/// The list without blanks and empty entries, and with `+` before each feature that has no sign.
fn add_feature_signs(text: &[u8]) -> Vec<u8> {
    let features = text.split_str(",").map(<[u8]>::trim_ascii).filter(|it| !it.is_empty());
    let add_sign = |feature: &[u8]| match feature {
        [b'+' | b'-', ..] => feature.to_vec(),
        _ => [b"+", feature].concat(),
    };
    bstr::join(",", features.map(add_sign))
}

fn is_among(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| word.as_bytes() == text)
}

fn unsigned(text: &[u8]) -> Option<u32> {
    text.to_str().ok().filter(|text| !text.starts_with('+'))?.parse().ok()
}

fn are_target_features(text: &[u8]) -> bool {
    let is_signed = |feature: &[u8]| matches!(feature, [b'+' | b'-', ..]);
    text.is_empty() || text.split(|&byte| byte == b',').all(is_signed)
}

fn find_modular_format_error(
    text: &[u8],
    signature: FunctionType,
    version: Version,
) -> Option<&'static str> {
    let fields: Vec<&[u8]> = text.split_str(",").collect();
    let [_, format, first, function, name, ..] = *fields else {
        return Some("at least five fields: type, format index, first argument, function, name");
    };
    let last = signature.parameters.len() + usize::from(signature.variadic);
    let is_parameter =
        |field| unsigned(field).is_some_and(|index| (1..=last).contains(&(index as usize)));
    let is_strict = version.has(Feature::StrictModularFormat);
    if is_strict && !is_parameter(format) {
        Some("the number of a parameter, counted from 1, as its second field")
    } else if unsigned(first) == Some(0) && !is_strict {
        Some("the number of a parameter as its third field")
    } else if unsigned(first) != Some(0) && !is_parameter(first) {
        Some("the number of a parameter, counted from 1, as its third field")
    } else {
        (is_strict && (function.is_empty() || name.is_empty()))
            .then_some("a function and an implementation name as its fourth and fifth fields")
    }
}

fn find_zeroed_variant_error(
    owner: &AttributeOwner,
    merged: &Merged,
    name: &[u8],
    signature: FunctionType,
) -> Option<&'static str> {
    let checker = owner.checker;
    let variant = checker.view.global(&Name::Text(Cow::Borrowed(name).into()))?;
    let theirs = Merged::new(checker, variant.function()?.attributes.function());
    let their_signature = FunctionType::of(&variant.value_type.value)?;
    let family = |merged| find_string_attribute(merged, "alloc-family").map(get_value);
    let kind = theirs.last(AttributeKind::AllocKind);
    if family(merged).is_some_and(|own| Some(own) != family(&theirs)) {
        Some("a function of the same \"alloc-family\"")
    } else if !kind
        .and_then(Attribute::allocation_kind)
        .is_some_and(|kind| kind.contains(AllocationKind::ZEROED))
    {
        Some("a function whose 'allockind' includes zeroed")
    } else if their_signature != signature {
        Some("a function with the same signature")
    } else if let Owner::Function(_, function) = owner.owner
        && checker.version().has(Feature::CheckedZeroedVariantConvention)
        && function.calling_convention() != variant.function()?.calling_convention()
    {
        Some("a function with the same calling convention")
    } else {
        None
    }
}

fn value_span(attribute: &Attribute) -> Span {
    attribute.arguments.last().map_or(attribute.span, |last| last.span)
}

#[cold]
fn report_word(checker: &Checker, attribute: &Attribute, words: &[&str]) {
    let words = words.iter().filter(|word| !word.is_empty());
    let list = words.clone().format_with(", ", |word, write| write(&format_args!("\"{word}\"")));
    let message = format_args!("{} takes one of {list}", name_of(checker, attribute));
    let span = value_span(attribute);
    let report = checker.report(&VALUE, span, message);
    report.may_be_newer(NewerFeature::Vocabulary);
    let key = get_key(attribute).unwrap_or_default();
    if let Some(older) = downgrade::attributes::translate_value(&key, &get_value(attribute)) {
        let quoted = format!("\"{older}\"");
        report.fix_by_replacing(Safety::Safe, format_args!("Change to {quoted}"), span, &quoted);
    } else if let Some(suggestion) = nearest(&get_value(attribute), words) {
        let quoted = format!("\"{suggestion}\"");
        report.fix_by_replacing(Safety::Unsafe, format_args!("Change to {quoted}"), span, &quoted);
    }
    add_unsafe_removal_fix(checker, &report, attribute);
}
