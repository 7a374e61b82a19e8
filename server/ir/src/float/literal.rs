//! Floating-point literals, as LLVM 23 and as earlier versions evaluate them.

use std::borrow::Cow;

use rustc_apfloat::Status;
use strum::IntoEnumIterator;

use super::FloatValue;
use crate::{Feature, FloatKind, Operand, TypeKind, Value, Version};

/// More significant digits than any halfway point between two `fp128` values has.
const MAX_DECIMAL_DIGITS: usize = 12_000;

/// The exact value of a floating-point token, and what decides which versions accept it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatLiteral {
    /// The bits of [`Self::value`]. A `u128` would raise the alignment, and so the size, of every
    /// operand.
    pub(crate) bytes: [u8; 16],
    pub(crate) kind: FloatKind,
    pub(crate) notation: FloatNotation,
    pub(crate) error: Option<FloatError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatNotation {
    /// `1.5e3`. It is exact if its type can hold the nearest `double`.
    Decimal { is_exact: bool },
    /// `0x1.8p3`, as in C99.
    Hexadecimal,
    /// `+inf`, `-qnan`, `+nan(0x1)` or `+snan(0x1)`.
    NonFinite,
    /// `0x…`, which is a `double` whatever its type, or `0xH…`, `0xR…`, `0xK…`, `0xL…` or `0xM…`.
    /// It is truncated if a 16-bit format has 5 to 16 significant digits.
    TypedBits { is_truncated: bool },
    /// `f0x…`.
    Bits,
}

/// Why LLVM 23 rejects a literal for a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatError {
    Overflow,
    /// A literal that is not zero rounds to zero.
    Underflow,
    /// The bits of a `double` that a narrower type cannot hold exactly.
    Inexact,
    /// A bit pattern whose width is not that of the type.
    WrongWidth,
}

impl FloatLiteral {
    /// Parses a floating-point token that is a constant of type `kind`.
    pub fn parse(token: &[u8], kind: FloatKind) -> Self {
        let text = str::from_utf8(token).unwrap_or_default();
        let (notation, (value, error)) = match token {
            [b'f', b'0', b'x', ..] => (FloatNotation::Bits, parse_bits(&text[3..], kind)),
            [b'0', b'x', _, digits @ ..] if !token.contains(&b'.') => {
                let value = parse_typed_bits(&text[2..]);
                let digit_count = || digits.iter().skip_while(|digit| **digit == b'0').count();
                let is_truncated = value.kind.bits() == 16 && (5..=16).contains(&digit_count());
                (FloatNotation::TypedBits { is_truncated }, (value, None))
            }
            [b'0', b'x', ..] | [b'+' | b'-', b'0', b'x', ..] => {
                (FloatNotation::Hexadecimal, round_number(text, kind))
            }
            [b'+' | b'-', b'a'..=b'z', ..] => {
                (FloatNotation::NonFinite, round_number(&normalize_non_finite(text), kind))
            }
            _ => parse_decimal(text, kind),
        };
        Self { bytes: value.bits.to_le_bytes(), kind: value.kind, notation, error }
    }

    pub fn notation(self) -> FloatNotation {
        self.notation
    }

    /// For [`FloatNotation::TypedBits`], the value in the format that the prefix names. Else the
    /// nearest value of the type that it was parsed for.
    pub fn value(self) -> FloatValue {
        FloatValue { kind: self.kind, bits: u128::from_le_bytes(self.bytes) }
    }

    /// [`Self::value`], if the notation is [`FloatNotation::TypedBits`].
    pub fn typed_bits(self) -> Option<FloatValue> {
        matches!(self.notation, FloatNotation::TypedBits { .. }).then(|| self.value())
    }

    /// The value that LLVM 23 gives it as a constant of type `kind`, which it was parsed for. If
    /// LLVM 23 rejects it, the nearest value and the reason.
    pub fn evaluate(self, kind: FloatKind) -> (FloatValue, Option<FloatError>) {
        self.typed_bits().map_or((self.value(), self.error), |value| convert_bits(value, kind))
    }

    /// The value that versions before 23 give it as a constant of type `kind`, if they accept it.
    /// They round a decimal to a `double`, which must then fit a narrower type exactly.
    pub fn evaluate_legacy(self, kind: FloatKind) -> Option<FloatValue> {
        if self.notation == (FloatNotation::Decimal { is_exact: true }) {
            return Some(self.value());
        }
        let value = self.typed_bits().filter(|it| [kind, FloatKind::Double].contains(&it.kind))?;
        let (converted, error) = convert_bits(value, kind);
        error.is_none().then_some(converted)
    }
}

/// Reinterprets `value` as a `kind` of the same width, or narrows a `double`.
fn convert_bits(value: FloatValue, kind: FloatKind) -> (FloatValue, Option<FloatError>) {
    if value.kind.bits() == kind.bits() {
        return (FloatValue { kind, ..value }, None);
    }
    let nearest = value.convert(kind);
    let error = match value.kind == FloatKind::Double && kind.bits() < 64 {
        true => (nearest.convert(value.kind) != value).then_some(FloatError::Inexact),
        false => Some(FloatError::WrongWidth),
    };
    (nearest, error)
}

/// The standard library parses the common cases, many times as fast as APFloat.
fn parse_decimal(text: &str, kind: FloatKind) -> (FloatNotation, (FloatValue, Option<FloatError>)) {
    let double: f64 = text.parse().unwrap_or_default();
    let is_zero =
        || text.bytes().take_while(|byte| !byte.is_ascii_alphabetic()).all(|it| it <= b'0');
    if (double != 0.0 || is_zero())
        && let Some((value, is_exact)) = round_double(double, kind)
    {
        return (FloatNotation::Decimal { is_exact }, (value, None));
    }
    let is_exact = convert_bits(FloatValue::from_f64(double), kind).1.is_none();
    (FloatNotation::Decimal { is_exact }, round_number(&shorten_decimal(text), kind))
}

/// The value of type `kind` that is nearest to every number that rounds to `double`, and whether
/// it equals `double`. `None` for a tie, for a type wider than `double`, and unless the result is
/// zero or a normal number.
fn round_double(double: f64, kind: FloatKind) -> Option<(FloatValue, bool)> {
    let fraction_width = match kind {
        FloatKind::Half => 10,
        FloatKind::Bfloat => 7,
        FloatKind::Float => 23,
        FloatKind::Double if double.is_finite() => {
            return Some((FloatValue::from_f64(double), true));
        }
        _ => return None,
    };
    let sign = u128::from(double.is_sign_negative()) << (kind.bits() - 1);
    if double == 0.0 {
        return Some((FloatValue { kind, bits: sign }, true));
    }
    let bias = (1 << (kind.bits() - fraction_width - 2)) - 1;
    let rebiased = double.abs().to_bits().checked_sub((1023 - bias) << 52)?;
    let dropped_width = 52 - fraction_width;
    let (truncated, dropped) = (rebiased >> dropped_width, rebiased & ((1 << dropped_width) - 1));
    let halfway = 1 << (dropped_width - 1);
    let rounded = truncated + u64::from(dropped > halfway);
    let is_normal = truncated >> fraction_width > 0 && rounded >> fraction_width <= 2 * bias;
    let value = FloatValue { kind, bits: sign | u128::from(rounded) };
    (is_normal && dropped != halfway).then_some((value, dropped == 0))
}

/// The text after `f0x`.
fn parse_bits(digits: &str, kind: FloatKind) -> (FloatValue, Option<FloatError>) {
    let bits = parse_low_bits(digits);
    let has_width = |kind: &FloatKind| kind.bits() as usize == digits.len() * 4;
    if has_width(&kind) {
        return (FloatValue { kind, bits }, None);
    }
    let nearest = match FloatKind::iter().find(has_width) {
        Some(other) => FloatValue { kind: other, bits }.convert(kind),
        None => FloatValue { kind, bits: bits & (u128::MAX >> (128 - kind.bits())) },
    };
    (nearest, Some(FloatError::WrongWidth))
}

impl Operand {
    /// The value of a floating-point literal. `None` for any other operand, and for a literal
    /// that no LLVM version accepts.
    pub fn evaluate_float(&self, version: Version) -> Option<FloatValue> {
        let (Value::Float(literal), &TypeKind::Float(kind)) = (&self.value, self.ty.kind()) else {
            return None;
        };

        let is_legacy = !version.has(Feature::TypedFloatLiterals);
        is_legacy.then(|| literal.evaluate_legacy(kind)).flatten().or_else(|| {
            let (value, error) = literal.evaluate(kind);
            error.is_none().then_some(value)
        })
    }
}

/// The text after `0x`. As in LLVM, a wide format drops surplus digits, and a narrow one past
/// 64 bits is zero.
fn parse_typed_bits(text: &str) -> FloatValue {
    let parse_word = |digits: &str| u128::from(u64::from_str_radix(digits, 16).unwrap_or(0));
    let (letter, digits) = text.split_at(1);
    // The wide formats are two words, of which the first has a fixed number of digits.
    let parse_words = |(first, second): (&str, &str)| {
        (parse_word(first), parse_word(second.get(..16).unwrap_or(second)))
    };
    let (kind, bits) = match letter {
        "H" => (FloatKind::Half, parse_word(digits) & 0xFFFF),
        "R" => (FloatKind::Bfloat, parse_word(digits) & 0xFFFF),
        "K" => {
            let (high, low) = parse_words(digits.split_at(digits.len().min(4)));
            (FloatKind::X86Fp80, high << 64 | low)
        }
        "L" | "M" => {
            let (low, high) = parse_words(digits.split_at_checked(16).unwrap_or(("", digits)));
            (if letter == "L" { FloatKind::Fp128 } else { FloatKind::PpcFp128 }, high << 64 | low)
        }
        _ => (FloatKind::Double, parse_word(text)),
    };
    FloatValue { kind, bits }
}

/// The low 128 bits of a hexadecimal number.
fn parse_low_bits(digits: &str) -> u128 {
    u128::from_str_radix(&digits[digits.len().saturating_sub(32)..], 16).unwrap_or(0)
}

fn round_number(text: &str, kind: FloatKind) -> (FloatValue, Option<FloatError>) {
    let Some(result) = FloatValue::parse(text, kind) else {
        return (FloatValue { kind, bits: 0 }, None);
    };
    let error = if result.status.contains(Status::OVERFLOW) {
        Some(FloatError::Overflow)
    } else if result.status.contains(Status::UNDERFLOW)
        && result.value.to_quad() == Default::default()
    {
        Some(FloatError::Underflow)
    } else {
        None
    };
    (result.value, error)
}

/// Rewrites an infinity or a NaN in APFloat's syntax.
fn normalize_non_finite(text: &str) -> String {
    let text = text.trim_start_matches('+');
    match text.split_once("(0x") {
        Some((name, payload)) => {
            format!("{name}(0x{:X})", parse_low_bits(payload.trim_end_matches(')')))
        }
        None => text.replace("qnan", "nan"),
    }
}

/// A decimal of bounded length that rounds as `text` does, since APFloat takes quadratic time.
fn shorten_decimal(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_DECIMAL_DIGITS {
        return text.into();
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.trim_start_matches(['+', '-']);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let saturated = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = [whole, fraction].concat();
    let digits = all_digits.trim_start_matches('0');
    let shift = digits.len() as i64 - fraction.len() as i64;
    let exponent = exponent.parse().unwrap_or(saturated).saturating_add(shift).clamp(-9999, 9999);
    let (kept, dropped) = digits.split_at(digits.len().min(MAX_DECIMAL_DIGITS));
    let sticky_digit = u8::from(dropped.bytes().any(|digit| digit != b'0'));
    format!("{sign}0.{kept}{sticky_digit}e{exponent}").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(text: &str, kind: FloatKind) -> (u128, Option<FloatError>) {
        let (value, error) = FloatLiteral::parse(text.as_bytes(), kind).evaluate(kind);
        (value.bits, error)
    }

    #[test]
    fn every_form_has_its_value() {
        for (text, kind) in [
            ("-2.5", FloatKind::X86Fp80),
            ("-25.e-1", FloatKind::PpcFp128),
            ("-0x1.4p1", FloatKind::Half),
            ("f0xC0200000", FloatKind::Float),
            ("0xC004000000000000", FloatKind::Bfloat),
            ("0xHC100", FloatKind::Half),
            ("0xRC020", FloatKind::Bfloat),
            ("0xKC000A000000000000000FF", FloatKind::X86Fp80),
            ("0xL0000000000000000C000400000000000", FloatKind::Fp128),
            ("0xMC0040000000000000000000000000000", FloatKind::PpcFp128),
        ] {
            let (value, error) = FloatLiteral::parse(text.as_bytes(), kind).evaluate(kind);
            assert_eq!((value.to_f64(), error), (-2.5, None), "{text}");
        }
    }

    #[test]
    fn the_fast_path_for_decimals_agrees_with_apfloat() {
        let mantissas = [
            "0.0",
            "-1.0",
            "1.1754943",
            "3.4028236",
            "-3.39",
            "6.103",
            "6.5519",
            "6.552",
            "2.049",
            "9.99999999",
        ];
        let (mut fast_count, mut total_count) = (0, 0);
        for (kind, mantissa, exponent) in
            itertools::iproduct!(FloatKind::iter().take(4), mantissas, -47..41)
        {
            let text = format!("{mantissa}e{exponent}");
            let double: f64 = text.parse().unwrap();
            let is_exact = FloatValue::from_f64(double).convert(kind).to_f64() == double;
            let expected = (FloatNotation::Decimal { is_exact }, round_number(&text, kind));
            assert_eq!(parse_decimal(&text, kind), expected, "{kind} {text}");
            fast_count += usize::from(round_double(double, kind).is_some());
            total_count += 1;
        }
        assert!((total_count / 2..total_count).contains(&fast_count), "{fast_count}");
    }

    #[test]
    fn nans_keep_their_sign_and_payload() {
        assert_eq!(evaluate("-qnan", FloatKind::Float), (0xFFC0_0000, None));
        assert_eq!(evaluate("+nan(0x42)", FloatKind::Float), (0x7FC0_0042, None));
        assert_eq!(evaluate("+snan(0x0)", FloatKind::Float), (0x7FA0_0000, None));
    }

    #[test]
    fn a_decimal_is_rounded_once() {
        // The nearest `double` is exactly halfway between two `float` values.
        let just_above_halfway = "1.000000059604644775390625000000001";
        assert_eq!(evaluate(just_above_halfway, FloatKind::Float), (0x3F80_0001, None));
    }

    #[test]
    fn the_last_digit_of_a_long_decimal_counts() {
        let zeros = "0".repeat(1_000_000);
        let halfway = format!("0.{zeros}1000000059604644775390625{zeros}");
        assert_eq!(evaluate(&format!("{halfway}e1000001"), FloatKind::Float), (0x3F80_0000, None));
        assert_eq!(evaluate(&format!("{halfway}1e1000001"), FloatKind::Float), (0x3F80_0001, None));
        assert_eq!(evaluate(&halfway, FloatKind::Float), (0, Some(FloatError::Underflow)));
    }
}
