//! Lists of half-open intervals: `!range`, `!noalias.addrspace` and `!absolute_symbol`.

use llvet_ir::{AttachmentKind, Feature, MetadataNode, MetadataOperand, Span, Type};

use super::reader::{Checked, MetadataError, Reader, ensure, ensure_use, operands};
use crate::counted;
use crate::{Rule, Severity};

pub static RANGE: Rule = Rule {
    name: "range-metadata",
    severity: Severity::Error,
    summary: "A list of ranges is malformed, or is not valid for the value that it describes.",
    explanation: "`!range` holds pairs of a lower and an upper limit, of the value's type. The \
        upper limit is excluded, and a pair may wrap around. Pairs ascend by their signed lower \
        limit, and neither overlap nor touch. `!noalias.addrspace` and `!absolute_symbol` have \
        the same form.",
    wrong: "define i8 @f(ptr %p) {\n  %v = load i8, ptr %p, !range !{i32 0, i32 2}\n  ret i8 %v\n}\n",
    right: "define i8 @f(ptr %p) {\n  %v = load i8, ptr %p, !range !{i8 0, i8 2}\n  ret i8 %v\n}\n",
};

/// The limits are unsigned, and the interval wraps around where `high` is below `low`.
#[derive(Clone, Copy)]
struct Interval {
    low: u128,
    high: u128,
    signed_low: i128,
    span: Span,
}

impl Interval {
    fn contains(self, value: u128) -> bool {
        if self.low < self.high {
            (self.low..self.high).contains(&value)
        } else {
            !(self.high..self.low).contains(&value)
        }
    }

    fn check_apart_from(self, other: Self) -> Checked {
        let overlaps = self.contains(other.low) || other.contains(self.low);
        ensure(!overlaps, self.span, "this range overlaps an earlier one")?;
        let touches = self.low == other.high || self.high == other.low;
        ensure(!touches, self.span, "this range touches an earlier one; write the two as one")
    }
}

pub fn check_result(reader: Reader, node: &MetadataNode, ty: &Type) -> Checked {
    if ty.is_vector() && !reader.has(Feature::VectorRanges) {
        return Err(MetadataError::UnsupportedUse(Feature::VectorRanges));
    }
    check(reader, node, AttachmentKind::Range, ty.scalar())
}

pub fn check(reader: Reader, node: &MetadataNode, kind: AttachmentKind, ty: &Type) -> Checked {
    let (pairs, rest) = operands(node).as_chunks();
    let found = counted(operands(node).len(), "operand");
    let message =
        format_args!("'!{kind}' has {found}, expected pairs of a lower and an upper limit");
    ensure(rest.is_empty() && !pairs.is_empty(), node.span, message)?;
    let mut ends: Option<(Interval, Interval)> = None;
    for pair in pairs {
        let interval = read(reader, pair, kind, ty)?;
        if let Some((_, previous)) = ends {
            interval.check_apart_from(previous)?;
            let message = "this range starts below the one before it; limits compare as signed";
            ensure(interval.signed_low > previous.signed_low, interval.span, message)?;
        }
        ends = Some((ends.map_or(interval, |(first, _)| first), interval));
    }
    match ends {
        Some((first, last)) if pairs.len() > 2 => last.check_apart_from(first),
        _ => Ok(()),
    }
}

fn read(
    reader: Reader,
    [lower, upper]: &[MetadataOperand; 2],
    kind: AttachmentKind,
    ty: &Type,
) -> Checked<Interval> {
    let (found, low) = reader.integer(lower, "the lower limit")?;
    let high = reader.integer_of(&found, upper, "the upper limit");
    ensure_use(
        found.agrees(ty),
        format_args!("the limits of '!{kind}' are '{found}', expected '{ty}'"),
    )?;
    let (high, span) = (high?, lower.span.to(upper.span));
    let signed_low =
        lower.operand().and_then(|lower| lower.signed()).ok_or(MetadataError::Unknown)?;
    if low == high {
        // Two all-ones limits represent the full set, and two zeros the empty set.
        if !matches!(signed_low, -1 | 0) && reader.has(Feature::EqualRangeLimits) {
            return Err(MetadataError::Unknown);
        }
        let is_anywhere = signed_low == -1 && kind == AttachmentKind::AbsoluteSymbol;
        ensure(is_anywhere, span, "the two limits of a range must differ")?;
    }
    Ok(Interval { low, high, signed_low, span })
}
