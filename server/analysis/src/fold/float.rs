//! Operations on `float` and `double`.
//!
//! A result stays unknown where the target or a fast-math flag can change it: for a NaN, a
//! subnormal number, and any flag but `nnan` and `ninf`.

use llvet_ir::{Flag, FloatKind, Instruction, Opcode, Type, TypeKind};

use super::{Folded, check_flag};
use crate::{Violation, sign_extend, truncate};

/// The value of `bits` in the scalar type of `ty`; `None` if it is subnormal.
fn decode(ty: &Type, bits: u128) -> Option<f64> {
    match ty.scalar().kind() {
        TypeKind::Float(FloatKind::Float) => {
            Some(f32::from_bits(bits as u32)).filter(|it| !it.is_subnormal()).map(f64::from)
        }
        TypeKind::Float(FloatKind::Double) => {
            Some(f64::from_bits(bits as u64)).filter(|it| !it.is_subnormal())
        }
        _ => None,
    }
}

/// Rounds `value` to the result type of `instruction`. For the basic operations on `float`,
/// rounding to `double` first does not change the result.
fn encode(instruction: &Instruction, value: f64) -> Folded {
    let bits = match instruction.ty.scalar().kind() {
        TypeKind::Float(FloatKind::Float) => (value as f32).to_bits().into(),
        _ => value.to_bits().into(),
    };
    let Some(rounded) = decode(&instruction.ty, bits) else { return Ok(None) };
    check_class(instruction, rounded, "the result")?;
    let is_exact =
        instruction.flags.iter().all(|it| matches!(it.value, Flag::Nnan | Flag::Ninf | Flag::Nneg));
    Ok((is_exact && !rounded.is_nan()).then_some(bits))
}

fn check_class(
    instruction: &Instruction,
    value: f64,
    role: &str,
) -> Result<(), (Violation, String)> {
    for (flag, is_violated) in [
        (Flag::Nnan, value.is_nan()),
        (Flag::Ninf, value.is_infinite()),
        (Flag::Fast, !value.is_finite()),
    ] {
        check_flag(instruction, flag, is_violated, || format!("{role} is {value}"))?;
    }
    Ok(())
}

/// Folds arithmetic and `fcmp`. For `fneg`, `right` is `left`.
pub fn fold_operation(
    instruction: &Instruction,
    left: Option<u128>,
    right: Option<u128>,
) -> Folded {
    let [left, right] = [left, right].map(|bits| decode(&instruction.operands[0].ty, bits?));
    let (Some(left), Some(right)) = (left, right) else { return Ok(None) };
    check_class(instruction, left, "an operand")?;
    check_class(instruction, right, "an operand")?;
    let result = match instruction.opcode {
        Opcode::FNeg => -left,
        Opcode::FAdd => left + right,
        Opcode::FSub => left - right,
        Opcode::FMul => left * right,
        Opcode::FDiv => left / right,
        Opcode::FRem => left % right,
        _ => {
            let ordering = left.partial_cmp(&right);
            return Ok(instruction.float_predicate().map(|it| it.evaluate(ordering).into()));
        }
    };
    encode(instruction, result)
}

/// Folds a cast to or from a floating-point type, other than `bitcast`.
pub fn fold_cast(instruction: &Instruction, source_width: u32, width: u32, bits: u128) -> Folded {
    let opcode = instruction.opcode;
    if let Opcode::SiToFp | Opcode::UiToFp = opcode {
        let signed = sign_extend(bits, source_width);
        check_flag(instruction, Flag::Nneg, signed < 0, || format!("{signed} is negative"))?;
        // Rounding to `double` and then to `float` could differ from rounding once.
        return encode(
            instruction,
            match (opcode, width) {
                (Opcode::SiToFp, 32) => (signed as f32).into(),
                (Opcode::SiToFp, _) => signed as f64,
                (_, 32) => (bits as f32).into(),
                _ => bits as f64,
            },
        );
    }
    let Some(value) = decode(&instruction.operands[0].ty, bits) else { return Ok(None) };
    let limit = 2_f64.powi(width.cast_signed());
    let (range, signedness) = match opcode {
        Opcode::FpToSi => (-limit / 2.0..limit / 2.0, "signed"),
        Opcode::FpToUi => (0.0..limit, "unsigned"),
        _ => return encode(instruction, value),
    };
    if !range.contains(&value.trunc()) {
        let description = format!("{value:?} does not fit in {signedness} 'i{width}'");
        return Err((Violation::Domain, description));
    }
    let integer = if value < 0.0 { (value as i128).cast_unsigned() } else { value as u128 };
    Ok(Some(truncate(integer, width)))
}
