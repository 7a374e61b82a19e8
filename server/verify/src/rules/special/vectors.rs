//! Intrinsics that take vectors apart, join them or reduce them.

use llvet_ir::{AttributeKind, Spanned, Type, find_attribute};

use super::constants::INTRINSIC_CONSTANT;
use super::types::Lanes::{Float, Integer};
use super::{IntrinsicCall, Row, since};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(15, "vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or \
               vector.reduce.xor vector.reduce.smax vector.reduce.smin vector.reduce.umax \
               vector.reduce.umin", |context| context.has_lanes(context.ty(0), Integer)),
    since(15, "vector.reduce.fmax vector.reduce.fmin", |context| context.has_lanes(context.ty(0), Float)),
    since(15, "vector.reduce.fadd vector.reduce.fmul", |context| context.has_lanes(context.ty(1), Float)),
    since(19, "vector.partial.reduce.add vector.partial.reduce.fadd \
               experimental.vector.partial.reduce.add", |context| {
        let (sums, inputs) = (context.ty(0).lanes()?.0, context.ty(1).lanes()?.0);
        let expected = format_args!("a multiple of the accumulator's {sums} lanes");
        context.expect(context.ty(1), inputs.is_multiple_of(sums), expected)
    }),
    since(15, "stepvector experimental.stepvector", |context| {
        context.has_lanes(context.result(), Integer)?;
        context.expect(context.result(), context.result().scalar_bits() >= Some(8), "lanes of at least 8 bits")
    }),
    since(15, "get.active.lane.mask", |context| {
        let result = context.result();
        context.expect(result, result.is_vector() && result.scalar() == Type::I1, "a vector of 'i1'")
    }),
    since(20, "experimental.vector.match", |context| {
        context.has_lanes(context.ty(0), Integer)?;
        context.expect(context.ty(1), !context.ty(1).lanes()?.1, "a vector of fixed length to search for")?;
        same_lane_type(context, context.ty(0), context.ty(1))
    }),

    since(15, "vector.extract", |context| check_subvector(context, context.result(), 1)),
    since(15, "vector.insert", |context| check_subvector(context, context.ty(1), 2)),
    since(15, "vector.splice experimental.vector.splice", |context| check_signed_splice(context, true)).until(21),
    since(22, "vector.splice", |context| {
        let offset = &context.arguments[2];
        context.require(offset.signed().is_some(), &INTRINSIC_CONSTANT, offset.span, "needs a constant offset")
    }),
    since(22, "vector.splice", |context| check_signed_splice(context, context.result().lanes()?.1)).until(22),
    since(21, "experimental.vp.splice", |context| check_signed_splice(context, true)),
    since(22, "vector.splice.left", |context| {
        context.within(2, "an offset", 0..=minimum_lanes(context, context.result().lanes()?.1)? - 1)
    }).until(22),
    since(22, "vector.splice.right", |context| {
        context.within(2, "an offset", 0..=minimum_lanes(context, context.result().lanes()?.1)?)
    }).until(22),
];

fn same_lane_type(
    context: &IntrinsicCall,
    model: Spanned<&Type>,
    ty: Spanned<&Type>,
) -> Option<()> {
    let lane = model.scalar();
    context.expect(
        ty,
        ty.scalar() == lane,
        format_args!("lanes of '{lane}', as in '{}'", model.value),
    )
}

fn check_subvector(
    context: &IntrinsicCall,
    subvector: Spanned<&Type>,
    argument: usize,
) -> Option<()> {
    let whole = context.ty(0);
    same_lane_type(context, whole, subvector)?;
    let ((whole_lanes, whole_scales), (lanes, scales)) = (whole.lanes()?, subvector.lanes()?);
    // LLVM truncates the index to 32 bits.
    let (index, span) = (context.unsigned(argument)? as u32, context.arguments[argument].span);
    let rest = format_args!(
        "needs an index that is a multiple of {lanes}, the subvector's lanes, but this is {index}"
    );
    context.require(index.is_multiple_of(lanes), &INTRINSIC_CONSTANT, span, rest)?;
    let end = u64::from(index) + u64::from(lanes);
    let fits = whole_scales != scales || end <= whole_lanes.into();
    let rest = format_args!(
        "would reach past the end: {lanes} lanes from {index} on do not fit in '{}'",
        whole.value
    );
    context.require(fits, &INTRINSIC_CONSTANT, span, rest)
}

fn check_signed_splice(context: &IntrinsicCall, counts_vscale: bool) -> Option<()> {
    let lanes = minimum_lanes(context, counts_vscale)?;
    context.within(2, "an offset", -lanes..=lanes - 1)
}

/// The minimum lane count of the result. Some of LLVM's checks scale a fixed vector too.
fn minimum_lanes(context: &IntrinsicCall, counts_vscale: bool) -> Option<i128> {
    let attributes = context.view.with_groups(context.scope.function.attributes.function());
    let range = find_attribute(attributes, AttributeKind::VscaleRange).filter(|_| counts_vscale);
    let vscale = range.map_or(Some(1), |range| range.unsigned())?.max(1);
    let lanes = context.result().lanes()?.0;
    let function = context.scope.function;
    let are_attributes_complete =
        !function.is_broken && !context.checker.lacks_group(function.attributes.function());
    are_attributes_complete.then(|| i128::from(lanes) * i128::from(vscale))
}
