//! Conversions between LLVM's floating-point types and small formats that are stored in integers.

use llvet_ir::{Spanned, Type};

use super::keywords::check_word;
use super::{IntrinsicCall, Row, since};

/// Each format with its width in bits.
const FORMATS: [(&str, u32); 11] = [
    ("Float8E5M2", 8),
    ("Float8E5M2FNUZ", 8),
    ("Float8E4M3", 8),
    ("Float8E4M3FN", 8),
    ("Float8E4M3FNUZ", 8),
    ("Float8E4M3B11FNUZ", 8),
    ("Float8E3M4", 8),
    ("Float8E8M0FNU", 8),
    ("Float6E3M2FN", 6),
    ("Float6E2M3FN", 6),
    ("Float4E2M1FN", 4),
];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(23, "convert.to.arbitrary.fp", |context| check_conversion(context, context.ty(0), context.result())),
    since(23, "convert.from.arbitrary.fp", |context| check_conversion(context, context.result(), context.ty(0))),
];

fn check_conversion(
    context: &IntrinsicCall,
    float: Spanned<&Type>,
    integer: Spanned<&Type>,
) -> Option<()> {
    // LLVM does not compare the shapes if the floating-point type is a scalar.
    if float.is_vector() {
        context.require_same_lanes(float, integer)?;
    }
    check_word(context, 1, "a floating-point format", &FORMATS.map(|(name, _)| name))?;
    let format = context.arguments[1].metadata()?.metadata_string()?;
    let (name, bits) = FORMATS.into_iter().find(|(name, _)| format == *name)?;
    let expected = format_args!("integers of {bits} bits for the format {name}");
    context.expect(integer, integer.scalar_bits() == Some(bits), expected)
}
