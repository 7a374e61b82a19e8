//! The operand bundles of `llvm.assume`, each of which asserts an attribute of a value.

use std::ops::RangeInclusive;

use llvet_ir::{AttributeKind, AttributePosition, AttributeSyntax, Bundle, Feature, Version};
use strum::IntoEnumIterator;

use super::{IntrinsicCall, Row, since};
use crate::suggest::nearest;
use crate::{NewerFeature, Report, Rule, Safety, Severity};

pub static ASSUME_BUNDLE: Rule = Rule {
    name: "assume-bundle",
    severity: Severity::Error,
    summary: "An operand bundle of `llvm.assume` does not state an attribute properly.",
    explanation: "The tag names an attribute. Its operands are the value that has it and, if the \
        attribute takes a number, that number: `\"nonnull\"(ptr %p)`, `\"align\"(ptr %p, i64 8)`. \
        A call with bundles has the condition `true`. LLVM 23 allows only `align`, `cold`, \
        `dereferenceable`, `dereferenceable_or_null`, `ignore`, `nonnull`, `noundef` and \
        `separate_storage`.",
    wrong: "declare void @llvm.assume(i1)\n\ndefine void @f(ptr %p) {\n  \
        call void @llvm.assume(i1 true) [\"align\"(ptr %p)]\n  ret void\n}\n",
    right: "declare void @llvm.assume(i1)\n\ndefine void @f(ptr %p) {\n  \
        call void @llvm.assume(i1 true) [\"align\"(ptr %p, i64 8)]\n  ret void\n}\n",
};

/// Tags that assert nothing. After one of them, LLVM checks no further bundle.
const INERT_TAGS: [&str; 12] = [
    "ignore",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "less-precise-fpmad",
    "loader-replaceable",
    "no-infs-fp-math",
    "no-inline-line-tables",
    "no-jump-tables",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "profile-sample-accurate",
    "use-sample-profile",
];

#[derive(Clone, Copy, strum::Display)]
enum ExpectedOperand {
    #[strum(serialize = "any value")]
    Any,
    #[strum(serialize = "a pointer")]
    Pointer,
    #[strum(serialize = "an integer")]
    Integer,
    #[strum(serialize = "a constant integer")]
    Constant,
    #[strum(serialize = "an integer of at most 64 bits")]
    Size,
}

use ExpectedOperand::{Any, Constant, Integer, Pointer, Size};

/// The only tags from LLVM 23 on, with their operand counts and operands.
const FIXED_TAGS: [(&str, RangeInclusive<usize>, &[ExpectedOperand]); 8] = [
    ("align", 2..=3, &[Pointer, Size, Size]),
    ("cold", 0..=0, &[]),
    ("dereferenceable", 2..=2, &[Pointer, Size]),
    ("dereferenceable_or_null", 2..=2, &[Pointer, Size]),
    ("ignore", 0..=usize::MAX, &[]),
    ("nonnull", 1..=1, &[Pointer]),
    ("noundef", 1..=1, &[Any]),
    ("separate_storage", 2..=2, &[Pointer, Pointer]),
];

pub(super) const ROWS: &[Row] = &[
    since(22, "assume", check_condition),
    since(15, "assume", check_bundles).until(22),
    since(23, "assume", check_fixed_tags),
];

fn check_condition(context: &IntrinsicCall) -> Option<()> {
    let (condition, bundle) = (&context.arguments[0], context.call.details.bundles.first()?);
    if condition.unsigned() != Some(1) {
        let rest =
            "takes either a condition or operand bundles, so with bundles this must be 'true'";
        let report = context.report(&ASSUME_BUNDLE, condition.span, rest);
        report.related(bundle.span, "a bundle").fix(
            Safety::Safe,
            "Assume the condition in a call of its own",
            |editor| {
                let condition_text = editor.module.text(condition.span);
                editor.insert_instruction_before(
                    context.call.instruction,
                    [b"call void @llvm.assume(i1 ", condition_text, b")"].concat(),
                )?;
                editor.replace(condition.span, "true")
            },
        );
    }
    None
}

fn check_fixed_tags(context: &IntrinsicCall) -> Option<()> {
    for bundle in &context.call.details.bundles {
        let tag = bundle.tag.bytes();
        if let Some((_, counts, expected)) =
            FIXED_TAGS.into_iter().find(|it| *it.0.as_bytes() == *tag)
        {
            check_operands(context, bundle, counts, expected);
            continue;
        }
        let (tag, tags) = (String::from_utf8_lossy(&tag), FIXED_TAGS.map(|(tag, ..)| tag));
        let accepts = |version: &Version| operands_of(&tag, *version).is_some();
        let mut accepting = Version::all().take_while(|it| *it < Version::of(23)).filter(accepts);
        let note = accepting.next().map(|first| {
            format!("; LLVM {first} to {} accept it", accepting.last().unwrap_or(first))
        });
        let rest = format_args!(
            "has a bundle with the tag {}, expected one of {}{}",
            context.view.text(bundle.tag.span),
            tags.join(", "),
            note.as_deref().unwrap_or_default(),
        );
        let report = context.report(&ASSUME_BUNDLE, bundle.tag.span, rest);
        report.may_be_newer(NewerFeature::Vocabulary);
        if note.is_some() {
            report.mark_versions_named();
        }
        match note {
            Some(_) => suggest_tag(&report, bundle, Some("ignore")),
            None => suggest_tag(&report, bundle, nearest(tag.as_bytes(), tags)),
        }
    }
    None
}

fn check_bundles(context: &IntrinsicCall) -> Option<()> {
    for bundle in &context.call.details.bundles {
        let tag = bundle.tag.bytes();
        let tag = String::from_utf8_lossy(&tag);
        let (counts, expected): (_, &[ExpectedOperand]) = match &*tag {
            "align" => (2..=3, &[Pointer, Integer, Integer]),
            "separate_storage" if context.has(Feature::SeparateStorageBundles) => {
                (2..=2, &[Pointer, Pointer])
            }
            "dereferenceable" if context.has(Feature::VariableDereferenceableBundles) => {
                (2..=2, &[Pointer, Integer])
            }
            _ if INERT_TAGS.contains(&&*tag) => return check_operands(context, bundle, 0..=2, &[]),
            _ => match operands_of(&tag, context.checker.version()) {
                Some(expected) => (expected.len()..=expected.len(), expected),
                None => {
                    report_tag(context, bundle, &tag);
                    continue;
                }
            },
        };
        check_operands(context, bundle, counts, expected);
        // Older versions also stop checking bundles after these tags.
        if !context.has(Feature::BundlesCheckedPastAlign)
            && matches!(&*tag, "align" | "separate_storage")
        {
            return None;
        }
    }
    None
}

/// `None` if the version has no such attribute.
fn operands_of(tag: &str, version: Version) -> Option<&'static [ExpectedOperand]> {
    use AttributeSyntax::{Flag, Initializes, Range, Type};
    let kind = tag.parse::<AttributeKind>().ok()?;
    let facts = kind.facts().filter(|facts| facts.versions.contains(&version))?;
    let is_current =
        |position| kind.is_allowed(position, version) && !kind.is_superseded(position, version);
    match facts.syntax {
        Flag | Initializes | Range | Type if is_current(AttributePosition::Parameter) => {
            Some(&[Any])
        }
        Flag | Initializes | Range | Type => is_current(AttributePosition::Function).then_some(&[]),
        _ => Some(&[Any, Constant]),
    }
}

fn report_tag(context: &IntrinsicCall, bundle: &Bundle, tag: &str) {
    let rest = format_args!(
        "takes bundles that are named after attributes, and {} is none",
        context.view.text(bundle.tag.span)
    );
    let report = context.report(&ASSUME_BUNDLE, bundle.tag.span, rest);
    let names = AttributeKind::iter().map(<&str>::from);
    let supported = names.filter(|name| operands_of(name, context.checker.version()).is_some());
    let suggestion = nearest(tag.as_bytes(), supported.chain(["separate_storage", "ignore"]));
    suggest_tag(&report, bundle, suggestion);
}

fn suggest_tag(report: &Report, bundle: &Bundle, tag: Option<&str>) {
    if let Some(tag) = tag {
        let title = format_args!("Change to \"{tag}\"");
        report.fix_by_replacing(Safety::Unsafe, title, bundle.tag.span, format_args!("\"{tag}\""));
    }
}

fn check_operands(
    context: &IntrinsicCall,
    bundle: &Bundle,
    counts: RangeInclusive<usize>,
    expected: &[ExpectedOperand],
) -> Option<()> {
    let (tag, operands) =
        (context.view.text(bundle.tag.span), context.call.bundle_operands(bundle));
    let (min, max, found) = (counts.start(), counts.end(), operands.len());
    let span = if min == max { format_args!("{max}") } else { format_args!("{min} to {max}") };
    let rest =
        format_args!("has a {tag} bundle whose number of operands is {found}, expected {span}");
    context.require(counts.contains(&found), &ASSUME_BUNDLE, bundle.span, rest)?;
    for (operand, expected) in operands.iter().zip(expected) {
        let holds = match expected {
            Any => true,
            Pointer => operand.ty.is_pointer(),
            Integer => operand.ty.is_integer(),
            Constant => operand.signed().is_some(),
            Size => operand.ty.is_integer() && operand.ty.scalar_bits() <= Some(64),
        };
        let span = operand.full_span();
        let rest = format_args!(
            "needs {expected} here in its {tag} bundle, but this is '{}'",
            context.view.text(span)
        );
        context.require(holds, &ASSUME_BUNDLE, span, rest);
    }
    None
}
