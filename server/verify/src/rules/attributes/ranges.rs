//! The bounds in `range(…)` and `initializes(…)`.

use std::ops::Range;

use llvet_ir::{Argument, Attribute, Feature, Spanned, TypeKind};
use num_bigint::{BigInt, Sign};

use super::arguments::{ArgumentError, Outcome, require};
use crate::Checker;

pub fn range(checker: &Checker, all: &[Spanned<Argument>]) -> Outcome {
    let [Spanned { value: Argument::Type(ref ty), span }, ref low, ref high] = *all else {
        return Err(ArgumentError::Malformed);
    };
    let bits = match *ty.kind() {
        TypeKind::Integer(bits) => u64::from(bits),
        TypeKind::Unknown => return Ok(()),
        _ => return require(false, span, "a range has an integer type, for a vector too"),
    };
    if let (Some(low), Some(high)) = (low.to_i128(), high.to_i128())
        && bits <= 64
        && [low, high].iter().all(|bound| (-(1 << (bits - 1))..1 << bits).contains(bound))
        && (low - high) % (1 << bits) != 0
    {
        return Ok(());
    }
    let [low_value, high_value] = [low, high].map(|bound| {
        let value = bound.to_big_integer().ok_or(ArgumentError::Malformed)?;
        let width = match value.sign() {
            Sign::Minus => (-&value - 1_u8).bits() + 1,
            _ => value.bits(),
        };
        if width > bits {
            return Err(ArgumentError::At(
                bound.span,
                format!("this bound does not fit in '{ty}'"),
            ));
        }
        Ok(value)
    });
    let (low_value, high_value) = (low_value?, high_value?);
    let is_equal = (&low_value - high_value).trailing_zeros().is_none_or(|zeros| zeros >= bits);
    let may_be_empty = low_value == BigInt::ZERO && checker.version().has(Feature::EmptyRanges);
    let message =
        "the bounds are equal; a range goes from the first up to, but not including, the second";
    require(!is_equal || may_be_empty, low.span.to(high.span), message)
}

pub fn initializes(attribute: &Attribute) -> Outcome {
    let mut previous_end = None;
    for Spanned { value: Range { start, end }, span } in
        attribute.initialized_ranges().ok_or(ArgumentError::Malformed)?
    {
        require(start < end, span, "a range of bytes must end after it starts")?;
        let message = "each range must start after the end of the one before it, with a gap";
        require(previous_end.is_none_or(|previous| previous < start), span, message)?;
        previous_end = Some(end);
    }
    Ok(())
}
