//! The values that constant arguments may have.

use std::ops::RangeInclusive;

use llvet_ir::Feature;

use super::{IntrinsicCall, Row, since};
use crate::{Rule, Severity};

pub static INTRINSIC_CONSTANT: Rule = Rule {
    name: "intrinsic-constant",
    severity: Severity::Error,
    summary: "A constant argument of an intrinsic has a value that it does not allow.",
    explanation: "Such an argument selects a mode, or is an index, a scale or an alignment. Its \
        range may depend on the call's types: a fixed-point scale is bounded by the width, and \
        a subvector must lie inside its vector.",
    wrong: "declare i8 @llvm.smul.fix.i8(i8, i8, i32)\n\ndefine i8 @f(i8 %x) {\n  \
        %y = call i8 @llvm.smul.fix.i8(i8 %x, i8 %x, i32 8)\n  ret i8 %y\n}\n",
    right: "declare i8 @llvm.smul.fix.i8(i8, i8, i32)\n\ndefine i8 @f(i8 %x) {\n  \
        %y = call i8 @llvm.smul.fix.i8(i8 %x, i8 %x, i32 7)\n  ret i8 %y\n}\n",
};

/// One bit for each of the ten classes of floating-point numbers.
const ALL_CLASSES: i128 = (1 << 10) - 1;
const I32_MAX: i128 = i32::MAX as i128;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // Later versions have the ranges of `llvm.prefetch` in the table.
    since(15, "prefetch", |context| context.within(1, "a write flag", 0..=1)).until(22),
    since(15, "prefetch", |context| context.within(2, "a locality", 0..=3)).until(22),
    since(16, "prefetch", |context| context.within(3, "a cache type", 0..=1)).until(22),
    since(15, "aarch64.prefetch aarch64.range.prefetch", |context| context.within(1, "a write flag", 0..=1)),
    since(16, "aarch64.prefetch", |context| context.within(2, "a cache level", 0..=3)),
    since(16, "aarch64.prefetch", |context| context.within(3, "a stream flag", 0..=1)),
    since(16, "aarch64.prefetch", |context| context.within(4, "a data flag", 0..=1)),
    since(22, "aarch64.range.prefetch", |context| context.within(2, "a stream flag", 0..=1)),
    since(23, "ptrauth.auth.with.pc.and.resign", |context| context.within(1, "an instruction key", 0..=1)),
    since(16, "is.fpclass vp.is.fpclass", |context| context.within(1, "a mask of classes", 0..=ALL_CLASSES)),
    since(17, "experimental.get.vector.length", |context| context.within(1, "a vector factor", 1..=I32_MAX)),
    since(15, "invariant.start", |context| context.value(0, context.arguments[0].signed()? >= -1, "a size, or -1 for an unknown one")),
    since(15, "experimental.gc.statepoint", |context| context.within(1, "a number of patch bytes", 0..=I32_MAX)),
    since(15, "experimental.gc.statepoint", |context| context.within(4, "flags", 0..=3)),

    since(15, "smul.fix smul.fix.sat sdiv.fix sdiv.fix.sat",
        |context| context.within(2, "a scale", 0..=i128::from(context.result().scalar_bits()?) - 1)),
    since(15, "umul.fix umul.fix.sat udiv.fix udiv.fix.sat",
        |context| context.within(2, "a scale", 0..=context.result().scalar_bits()?.into())),

    since(18, "nvvm.setmaxnreg.inc.sync.aligned.u32 nvvm.setmaxnreg.dec.sync.aligned.u32", |context| {
        // Later versions have the range in the table.
        if !context.has(Feature::ImmediateRanges) {
            context.within(0, "a register count", 24..=256)?;
        }
        context.value(0, context.unsigned(0)?.is_multiple_of(8), "a register count that is a multiple of 8")
    }),

    // Later versions have this in the table.
    since(20, "nvvm.fence.proxy.tensormap_generic.acquire.",
        |context| context.value(1, context.unsigned(1)? == 128, "the size 128")).until(20),

    since(15, "masked.load", |context| check_alignment(context, 1, false)),
    since(15, "masked.store", |context| check_alignment(context, 2, false)),
    since(15, "masked.gather", |context| check_alignment(context, 1, true)),
    since(15, "masked.scatter", |context| check_alignment(context, 2, true)),
];

impl IntrinsicCall<'_> {
    /// Reports the value of the argument at index `argument` unless `holds`.
    pub fn value(
        &self,
        argument: usize,
        holds: bool,
        expected: impl std::fmt::Display,
    ) -> Option<()> {
        let span = self.arguments[argument].span;
        let rest = format_args!("needs {expected}, but this is {}", self.view.text(span));
        self.require(holds, &INTRINSIC_CONSTANT, span, rest)
    }

    pub fn within(&self, argument: usize, what: &str, range: RangeInclusive<i128>) -> Option<()> {
        let holds = range.contains(&self.arguments[argument].signed()?);
        self.value(
            argument,
            holds,
            format_args!("{what} from {} to {}", range.start(), range.end()),
        )
    }
}

/// The argument that the masked accesses had up to LLVM 21, and that 22 checks as it upgrades.
fn check_alignment(context: &IntrinsicCall, argument: usize, may_be_zero: bool) -> Option<()> {
    if !context.has(Feature::MaskedAlignmentArguments) && !context.is_legacy {
        return None;
    }
    match context.unsigned(argument) {
        Some(0) if may_be_zero => None,
        Some(bytes) => {
            context.value(argument, bytes.is_power_of_two(), "an alignment that is a power of two")
        }
        None => context.value(argument, !context.is_legacy, "a constant alignment"),
    }
}
