//! The value of a floating-point literal, unless its text already gives that exactly.

use llvet_ir::{FloatKind, FloatLiteral, FloatNotation, FloatValue};
use llvet_syntax::{Kind, Token};

use crate::Markup;
use crate::cursor::Cursor;

pub(super) fn describe(markup: &mut Markup, cursor: &Cursor, token: &Token) {
    let statement = cursor.statement_before(token.range.start);
    let types = statement.tokens.iter().filter(|token| token.kind == Kind::PrimitiveType);
    let mut kinds = types.filter_map(|ty| str::from_utf8(ty.text(cursor.text)).ok()?.parse().ok());
    let kind = kinds.next_back().unwrap_or(FloatKind::Double);
    let text = token.text(cursor.text);
    let literal = FloatLiteral::parse(text, kind);
    let value = match (literal.typed_bits(), literal.evaluate(kind)) {
        (_, (value, None)) | (Some(value), _) => value,
        _ => return,
    };
    let double = value.to_f64();
    if let FloatNotation::Decimal { is_exact } = literal.notation() {
        if is_exact || kind.bits() >= 64 {
            return;
        }
        markup.code_block(format_args!("{double:?}"));
        markup.text(format_args!("The nearest {kind} to the literal."));
    } else if value.kind == FloatKind::Float {
        // The shortest decimal of a `float` has fewer digits than that of the same `double`.
        markup.code_block(format_args!("{:?}", f32::from_bits(value.bits as u32)));
    } else {
        markup.code_block(format_args!("{double:?}"));
    }
    if double.is_nan() {
        markup.text(describe_nan(value));
    } else if value.kind.bits() > 64 && literal.notation() != FloatNotation::NonFinite {
        markup.paragraph("Rounded to the nearest `double`.");
    }
    if !matches!(literal.notation(), FloatNotation::TypedBits { .. } | FloatNotation::Bits) {
        let digit_count = kind.bits() as usize / 4;
        markup.fact("Bits", [format!("0x{:0digit_count$X}", value.bits)]);
    }
}

fn describe_nan(value: FloatValue) -> String {
    let quiet_bit_index = match value.kind {
        FloatKind::Half => 9,
        FloatKind::Bfloat => 6,
        FloatKind::Float => 22,
        FloatKind::Double | FloatKind::PpcFp128 => 51,
        FloatKind::X86Fp80 => 62,
        FloatKind::Fp128 => 111,
    };
    let quiet_bit = 1_u128 << quiet_bit_index;
    let sign = if value.to_f64().is_sign_negative() { "negative" } else { "positive" };
    let class = if value.bits & quiet_bit == 0 { "signaling" } else { "quiet" };
    format!("A {sign} {class} NaN with payload 0x{:X}.", value.bits & (quiet_bit - 1))
}
