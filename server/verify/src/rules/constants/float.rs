//! Floating-point literals against their type and the LLVM version.

use llvet_ir::{Feature, FloatError, FloatKind, FloatLiteral, FloatNotation, FloatValue, Span};

use super::Constants;
use crate::rules::stop::{Checked, require};
use crate::{Rule, Safety, Severity};

pub static FLOAT_LITERAL: Rule = Rule {
    name: "float-literal",
    severity: Severity::Error,
    summary: "A floating-point literal is not a value of its type in this LLVM version.",
    explanation: "A plain `0x…` holds the bits of a `double`, and must fit a narrower type \
        exactly. LLVM 23 rounds a decimal or a C99 `0x1.8p3` to its type, unless it overflows or \
        rounds to zero. It also accepts `+inf`, `+qnan`, `+nan(0x1)`, `+snan(0x1)`, and `f0x…` \
        with one digit for every four bits of the type. Earlier versions accept none of these: \
        they parse a decimal as a `double`, which must fit exactly, and need `0xK…`, `0xL…` or \
        `0xM…` for `x86_fp80`, `fp128` and `ppc_fp128`.",
    wrong: "@tenth = global float 0x3FB999999999999A\n",
    right: "@tenth = global float 0x3FB99999A0000000\n",
};

impl Constants<'_> {
    pub(super) fn float(self, span: Span, literal: FloatLiteral, kind: FloatKind) -> Checked {
        let is_legacy = !self.checker.version().has(Feature::TypedFloatLiterals);
        if literal.notation() == (FloatNotation::TypedBits { is_truncated: true }) {
            require(self.checker, Feature::OverlongHalves, &FLOAT_LITERAL, span)?;
        }
        if is_legacy && literal.evaluate_legacy(kind).is_some() {
            return Ok(());
        }
        match literal.evaluate(kind) {
            (value, None) if is_legacy => self.report_newer_literal(span, literal, value),
            (_, None) => Ok(()),
            (nearest, Some(error)) => self.report_invalid_literal(span, literal, nearest, error),
        }
    }

    /// Reports a literal that LLVM 23 evaluates to `value`, and that the selected version rejects.
    fn report_newer_literal(self, span: Span, literal: FloatLiteral, value: FloatValue) -> Checked {
        let (text, kind) = (self.checker.view.text(span), value.kind);
        let (description, safety) = match literal.notation() {
            FloatNotation::Decimal { .. } if kind.bits() < 64 => {
                (format!("'{text}', which is not exactly a '{kind}'"), Safety::Safe)
            }
            FloatNotation::Decimal { .. } => (format!("a decimal of type '{kind}'"), Safety::Safe),
            // Converting the value is as plausible a fix as keeping the bits.
            FloatNotation::TypedBits { .. } => {
                (format!("the bits of a '{}' as a '{kind}'", literal.value().kind), Safety::Unsafe)
            }
            _ => (format!("the literal '{text}'"), Safety::Safe),
        };
        let versions = Feature::TypedFloatLiterals.versions();
        let message = self.checker.version().format_unsupported_message(description, versions);
        self.checker
            .report_for_version(&FLOAT_LITERAL, span, format_args!("{message}, as {value}"))
            .fix_by_replacing(safety, format_args!("Change to '{value}'"), span, value)
            .stop()
    }

    fn report_invalid_literal(
        self,
        span: Span,
        literal: FloatLiteral,
        nearest: FloatValue,
        error: FloatError,
    ) -> Checked {
        let (text, kind) = (self.checker.view.text(span), nearest.kind);
        let message = match (error, literal.typed_bits()) {
            (FloatError::Overflow, _) => format!("'{text}' overflows '{kind}'"),
            (FloatError::Underflow, _) => format!("'{text}' underflows '{kind}' to zero"),
            (FloatError::Inexact, _) => {
                format!("'{text}' is not exactly a '{kind}'; the nearest is {nearest}")
            }
            (FloatError::WrongWidth, Some(other)) => {
                format!("'{text}' is a '{}' literal; as a '{kind}' it is {nearest}", other.kind)
            }
            (FloatError::WrongWidth, _) => format!(
                "expected {} digits after 'f0x' for a '{kind}', found {}",
                kind.bits() / 4,
                text.len() - "f0x".len()
            ),
        };
        let report = self.checker.report(&FLOAT_LITERAL, span, message);
        let double = literal.typed_bits().filter(|value| value.kind == FloatKind::Double);
        let has_eight_digits = text.len() == "0x".len() + 8;
        if let Some(double) = double.filter(|_| has_eight_digits && kind == FloatKind::Float) {
            let bits = double.bits as u32;
            let title = format_args!(
                "Read the digits as the bits of a 'float' ({:?})",
                f32::from_bits(bits)
            );
            let value = FloatValue { kind, bits: bits.into() };
            return report.fix_by_replacing(Safety::Unsafe, title, span, value).stop();
        }
        let is_safe = match double {
            Some(double) => {
                let (original, rounded) = (double.to_f64(), nearest.to_f64());
                match error {
                    FloatError::Inexact => {
                        rounded.is_finite() == original.is_finite() && rounded != 0.0
                    }
                    // A `double` that uses all its digits probably approximates a wider value.
                    _ => double.bits.trailing_zeros() >= 24,
                }
            }
            None => false,
        };
        let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
        let title = match error {
            FloatError::Overflow => format!("Change to infinity ({nearest})"),
            _ => format!("Use the nearest '{kind}'"),
        };
        report.fix_by_replacing(safety, title, span, nearest).stop()
    }
}
