//! Integer literals against the width of their type.

use llvet_ir::Operand;

use super::Constants;
use crate::{Rule, Safety, Severity};

pub static TRUNCATED_INTEGER: Rule = Rule {
    name: "truncated-integer",
    severity: Severity::Warning,
    summary: "An integer literal does not fit its type, so LLVM drops its high bits.",
    explanation: "A literal may be written as signed or as unsigned: an `i8` holds -128 to 255. \
        LLVM keeps the low bits of any other number without a word, so `i8 300` is 44.",
    wrong: "@g = global i8 300\n",
    right: "@g = global i16 300\n",
};

impl Constants<'_> {
    #[inline]
    pub(super) fn integer(self, operand: &Operand, bits: u32) {
        if operand.literal_bits() > bits.into() {
            self.report_truncation(operand);
        }
    }

    #[cold]
    fn report_truncation(self, operand: &Operand) {
        let (needed, kept) = (operand.literal_bits(), operand.signed());
        let outcome =
            kept.map_or("drops the high ones".into(), |kept| format!("truncates it to {kept}"));
        let message = format_args!(
            "this number needs {needed} bits, but the type here is '{}': LLVM {outcome}",
            operand.ty
        );
        let report = self.checker.report(&TRUNCATED_INTEGER, operand.span, message);
        // The type is as likely to be the error, so bulk fixing must not hide it.
        if let Some(kept) = kept {
            report.fix_by_replacing(
                Safety::Optional,
                format_args!("Change to '{kept}'"),
                operand.span,
                kept,
            );
        }
    }
}
