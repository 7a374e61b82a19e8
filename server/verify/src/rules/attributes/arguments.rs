//! The syntax of each attribute's arguments.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::attribute_words::{self, Words};
use llvet_ir::{
    Argument, ArgumentForm, Attribute, AttributeKind, AttributeSyntax, AttributeWord, Feature,
    Span, Spanned, StringLiteral,
};
use num_bigint::Sign;

use super::{ARGUMENTS, add_unsafe_removal_fix, ranges};
use crate::rules::downgrade;
use crate::rules::instructions::get_alignment_error;
use crate::suggest::nearest;
use crate::{Checker, NewerFeature, Safety};

pub enum ArgumentError {
    /// The arguments do not match the attribute's syntax.
    Malformed,
    At(Span, String),
    /// Only a newer version accepts the argument.
    Unsupported(Span, String),
    Word(Span, Words),
}

pub type Outcome = Result<(), ArgumentError>;

pub fn require(holds: bool, span: Span, message: &str) -> Outcome {
    if holds { Ok(()) } else { Err(ArgumentError::At(span, message.into())) }
}

/// Returns whether the arguments of `attribute` are valid.
#[inline]
pub fn check(
    checker: &Checker,
    attribute: &Attribute,
    syntax: AttributeSyntax,
    is_in_group: bool,
) -> bool {
    if syntax == AttributeSyntax::Flag && attribute.form == ArgumentForm::Bare {
        return true;
    }
    let outcome = read(checker, attribute, syntax, is_in_group);
    outcome.map_err(|error| report(checker, attribute, syntax, is_in_group, error)).is_ok()
}

fn read(
    checker: &Checker,
    attribute: &Attribute,
    syntax: AttributeSyntax,
    is_in_group: bool,
) -> Outcome {
    use Argument::{Type as Typed, Unsigned, Word};
    use ArgumentForm::*;
    use AttributeSyntax::*;
    let all = &*attribute.arguments;
    let span = all.first().map_or(attribute.span, |first| first.span);
    let only = if let [only] = all { Some(&only.value) } else { None };
    match (syntax, attribute.form, only) {
        (Alignment | StackAlignment, Equals, Some(&Unsigned(bytes))) if is_in_group => {
            fits_32_bits(bytes, span)
        }
        (Alignment | StackAlignment, ..) if is_in_group => Err(ArgumentError::Malformed),
        (Alignment, Bare | Parenthesized, Some(&Unsigned(bytes))) => get_alignment_error(bytes)
            .map_or(Ok(()), |message| Err(ArgumentError::At(span, message))),
        (UnwindTable, Bare, _) => Ok(()),
        (Flag, Parenthesized, Some(_)) if attribute.kind == AttributeKind::DeadOnReturn => {
            let (feature, version) = (Feature::DeadOnReturnSizes, checker.version());
            if !version.has(feature) {
                return Err(ArgumentError::Unsupported(
                    attribute.span,
                    feature.format_unsupported_message(version),
                ));
            }
            read(checker, attribute, Bytes, is_in_group)
        }
        (_, Bare | Equals, _) => Err(ArgumentError::Malformed),
        (StackAlignment, _, Some(&Unsigned(bytes))) => {
            require(bytes.is_power_of_two(), span, "a stack alignment must be a power of two")?;
            fits_32_bits(bytes, span)
        }
        (AttributeSyntax::Type, _, Some(Typed(ty))) => {
            require(**ty != llvet_ir::Type::VOID, span, "a pointer cannot point to 'void'")
        }
        (Bytes, _, Some(&Unsigned(bytes))) => {
            require(bytes > 0, span, "the number of bytes must be at least 1")
        }
        // LLVM reduces a larger number to 64 bits.
        (Bytes, _, Some(Argument::BigInteger(bytes))) if bytes.sign() == Sign::Plus => Ok(()),
        (UnwindTable, _, Some(&Word(word))) => {
            check_word(checker, word, span, attribute_words::UNWIND_TABLES)
        }
        (AllocKind, _, Some(Argument::String(kinds))) => allocation_kinds(checker, kinds, span),
        (FloatClasses, _, Some(Unsigned(_))) => require(
            attribute.excluded_float_classes().is_some(),
            span,
            "the mask must be 1 to 1023",
        ),
        (FloatClasses, ..) => float_classes(checker, all),
        (AllocSize | VscaleRange, ..) => one_or_two_numbers(all, syntax == AllocSize),
        (Memory, ..) => memory(checker, all),
        (DenormalModes, ..) => check_denormal_modes(checker, all),
        (Captures, ..) => captures(checker, all),
        (Range, ..) => ranges::range(checker, all),
        (Initializes, ..) => ranges::initializes(attribute),
        _ => Err(ArgumentError::Malformed),
    }
}

fn fits_32_bits(number: u64, span: Span) -> Outcome {
    require(u32::try_from(number).is_ok(), span, "this number does not fit in 32 bits")
}

fn check_word(checker: &Checker, word: AttributeWord, span: Span, words: Words) -> Outcome {
    let version = checker.version().number();
    match words.iter().find(|row| row.0 == word) {
        Some(&(_, first)) if first > version => Err(ArgumentError::Unsupported(
            span,
            format!("'{word}' needs LLVM {first} or later; this is {version}"),
        )),
        Some(_) => Ok(()),
        None => Err(ArgumentError::Word(span, words)),
    }
}

/// Each of `arguments` must be one of `words`.
fn check_words(checker: &Checker, arguments: &[Spanned<Argument>], words: Words) -> Outcome {
    arguments.iter().try_for_each(|argument| {
        check_word(checker, argument.word().ok_or(ArgumentError::Malformed)?, argument.span, words)
    })
}

fn allocation_kinds(checker: &Checker, kinds: &StringLiteral, quoted: Span) -> Outcome {
    if kinds.has_escapes() {
        return Ok(());
    }
    let mut start = quoted.start + 1;
    kinds.bytes().split_str(",").try_for_each(|kind| {
        let span = Span { start, end: start + kind.len() as u32, ..quoted };
        start = span.end + 1;
        check_word(checker, AttributeWord::parse(kind), span, attribute_words::ALLOCATION_KINDS)
    })
}

fn float_classes(checker: &Checker, all: &[Spanned<Argument>]) -> Outcome {
    match all {
        [Spanned { value: Argument::Word(_), .. }, rest @ ..]
            if rest.iter().all(|next| matches!(next.value, Argument::NextWord(_))) =>
        {
            check_words(checker, all, attribute_words::FLOAT_CLASSES)
        }
        _ => Err(ArgumentError::Malformed),
    }
}

fn one_or_two_numbers(all: &[Spanned<Argument>], must_differ: bool) -> Outcome {
    for argument in all {
        let Argument::Unsigned(number) = argument.value else {
            return Err(ArgumentError::Malformed);
        };
        fits_32_bits(number, argument.span)?;
    }
    match all {
        [_] => Ok(()),
        [size, count] => require(
            !must_differ || size.value != count.value,
            count.span,
            "the element size and the count cannot be the same parameter",
        ),
        _ => Err(ArgumentError::Malformed),
    }
}

fn memory(checker: &Checker, all: &[Spanned<Argument>]) -> Outcome {
    let (mut has_location, mut follows_location, mut has_target_location) = (false, false, false);
    for argument in all {
        match argument.value {
            Argument::Key(key) => {
                check_word(checker, key, argument.span, attribute_words::MEMORY_LOCATIONS)?;
                let is_default = key == AttributeWord::TargetMem;
                let message = "'target_mem' must precede 'target_mem0' and 'target_mem1'";
                require(!(is_default && has_target_location), argument.span, message)?;
                has_target_location |=
                    matches!(key, AttributeWord::TargetMem0 | AttributeWord::TargetMem1);
            }
            Argument::Word(access) => {
                check_word(checker, access, argument.span, attribute_words::MEMORY_ACCESSES)?;
                let message = "the access for all other memory must come first";
                require(follows_location || !has_location, argument.span, message)?;
            }
            _ => return Err(ArgumentError::Malformed),
        }
        follows_location = matches!(argument.value, Argument::Key(_));
        has_location |= follows_location;
    }
    if all.is_empty() { Err(ArgumentError::Malformed) } else { Ok(()) }
}

/// `output[|input]` for all types, then `float: output[|input]`. One of the two may be omitted.
fn check_denormal_modes(checker: &Checker, all: &[Spanned<Argument>]) -> Outcome {
    let key_index = all.iter().position(|argument| matches!(argument.value, Argument::Key(_)));
    let (default_modes, float_entry) = all.split_at(key_index.unwrap_or(all.len()));
    let check_modes = |modes: &[Spanned<Argument>]| match modes {
        [Spanned { value: Argument::Word(_), .. }]
        | [
            Spanned { value: Argument::Word(_), .. },
            Spanned { value: Argument::WordAfterBar(_), .. },
        ] => check_words(checker, modes, attribute_words::DENORMAL_MODES),
        _ => Err(ArgumentError::Malformed),
    };
    let [Spanned { value: Argument::Key(key), span }, float_modes @ ..] = float_entry else {
        return check_modes(default_modes);
    };
    if !default_modes.is_empty() {
        check_modes(default_modes)?;
    }
    check_word(checker, *key, *span, &[(AttributeWord::Float, 23)])?;
    check_modes(float_modes)
}

fn captures(checker: &Checker, all: &[Spanned<Argument>]) -> Outcome {
    let (mut has_return, mut previous_was_none) = (false, None);
    for &Spanned { ref value, span } in all {
        match *value {
            Argument::Key(key) => {
                check_word(checker, key, span, &[(AttributeWord::Ret, 20)])?;
                require(!has_return, span, "'ret:' can be given only once")?;
                (has_return, previous_was_none) = (true, None);
            }
            Argument::Word(component) => {
                check_word(checker, component, span, attribute_words::CAPTURE_COMPONENTS)?;
                let is_none = component == AttributeWord::None;
                let is_mixed = previous_was_none.is_some_and(|was_none| was_none || is_none);
                require(!is_mixed, span, "'none' cannot be combined with another component")?;
                previous_was_none = Some(is_none);
            }
            _ => return Err(ArgumentError::Malformed),
        }
    }
    if all.is_empty() { Err(ArgumentError::Malformed) } else { Ok(()) }
}

#[cold]
fn report(
    checker: &Checker,
    attribute: &Attribute,
    syntax: AttributeSyntax,
    is_in_group: bool,
    error: ArgumentError,
) {
    let report = match error {
        ArgumentError::At(span, message) => checker.report(&ARGUMENTS, span, message),
        ArgumentError::Unsupported(span, message) => {
            let report = checker.report_for_version(&ARGUMENTS, span, message);
            return downgrade::attributes::add_fixes(checker, &report, attribute);
        }
        ArgumentError::Word(span, words) => {
            let supported = words.iter().filter(|(_, first)| *first <= checker.version().number());
            let (supported, text) =
                (supported.map(|(word, _)| <&str>::from(word)), checker.view.text(span));
            let list = supported.clone().format(", ");
            let message = format_args!("expected one of {list}, found '{text}'");
            let report = checker.report(&ARGUMENTS, span, message);
            report.may_be_newer(NewerFeature::Vocabulary);
            if let Some(suggestion) = nearest(text, supported) {
                report.change_to(span, suggestion);
            }
            report
        }
        ArgumentError::Malformed => {
            let (kind, span) = (attribute.kind, attribute.span);
            let spell = |number: u64| match syntax {
                AttributeSyntax::Alignment | AttributeSyntax::StackAlignment if is_in_group => {
                    Some(format!("{kind}={number}"))
                }
                AttributeSyntax::Alignment => Some(format!("{kind} {number}")),
                AttributeSyntax::StackAlignment | AttributeSyntax::Bytes => {
                    Some(format!("{kind}({number})"))
                }
                _ => None,
            };
            let example = spell(8).unwrap_or_else(|| format!("{kind}{}", syntax.example()));
            let message = match syntax {
                _ if kind == AttributeKind::DeadOnReturn
                    && checker.version().has(Feature::DeadOnReturnSizes) =>
                {
                    format!("'{kind}' takes no arguments, or a byte count as in '{kind}(8)'")
                }
                AttributeSyntax::Flag => format!("'{kind}' takes no arguments"),
                _ => format!("here '{kind}' is written like '{example}'"),
            };
            let report = checker.report(&ARGUMENTS, span, message);
            let number = attribute.unsigned().filter(|_| attribute.arguments.len() == 1);
            if let Some(corrected) = number.filter(|bytes| bytes.is_power_of_two()).and_then(spell)
            {
                let title = format_args!("Change to '{corrected}'");
                report.fix_by_replacing(Safety::Safe, title, span, &corrected);
            } else if syntax == AttributeSyntax::Flag {
                report.fix_by_replacing(Safety::Unsafe, "Remove the arguments", span, kind);
            }
            report
        }
    };
    add_unsafe_removal_fix(checker, &report, attribute);
}
