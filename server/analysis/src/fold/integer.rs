//! Integer operations of at most 128 bits.

use llvet_ir::{Flag, Instruction, IntPredicate, Opcode};

use super::{Folded, check_flag};
use crate::{IntegerIntrinsic, Violation, sign_extend, truncate};

/// A division with undefined behavior has an unknown result.
pub fn fold_binary(
    instruction: &Instruction,
    width: u32,
    left: Option<u128>,
    right: Option<u128>,
) -> Folded {
    use Opcode::*;
    let opcode = instruction.opcode;
    if let (Shl | LShr | AShr, Some(amount)) = (opcode, right)
        && amount >= width.into()
    {
        let description =
            format!("the shift amount {amount} is not less than the bit width of 'i{width}'");
        return Err((Violation::ShiftAmount, description));
    }
    if width > u128::BITS {
        return Ok(None);
    }
    let (Some(left), Some(right)) = (left, right) else {
        let absorbing = match opcode {
            And | Mul => 0,
            Or => truncate(u128::MAX, width),
            _ => return Ok(None),
        };
        return Ok(left.or(right).filter(|&operand| operand == absorbing));
    };
    let (left, right) = (truncate(left, width), truncate(right, width));
    let (signed_left, signed_right) = (sign_extend(left, width), sign_extend(right, width));
    let check_wrap = |symbol: &str, wrapped: u128, unsigned: Option<u128>, signed: Option<i128>| {
        let wrapped = truncate(wrapped, width);
        check_flag(instruction, Flag::Nuw, unsigned != Some(wrapped), || {
            format!("{left} {symbol} {right} overflows unsigned 'i{width}'")
        })?;
        check_flag(instruction, Flag::Nsw, signed != Some(sign_extend(wrapped, width)), || {
            format!("{signed_left} {symbol} {signed_right} overflows signed 'i{width}'")
        })?;
        Ok(wrapped)
    };
    let check_exact = |is_exact: bool, result: u128| {
        check_flag(instruction, Flag::Exact, !is_exact, || match opcode {
            UDiv => format!("{left} is not a multiple of {right}"),
            SDiv => format!("{signed_left} is not a multiple of {signed_right}"),
            _ => format!("shifting {signed_left} right by {right} discards a set bit"),
        })
        .map(|()| result)
    };
    let is_signed_overflow = signed_right == -1 && left == 1 << (width - 1);
    let result = match opcode {
        UDiv | SDiv | URem | SRem if right == 0 => return Ok(None),
        SDiv | SRem if is_signed_overflow => return Ok(None),
        Add => {
            let signed = signed_left.checked_add(signed_right);
            check_wrap("+", left.wrapping_add(right), left.checked_add(right), signed)?
        }
        Sub => {
            let signed = signed_left.checked_sub(signed_right);
            check_wrap("-", left.wrapping_sub(right), left.checked_sub(right), signed)?
        }
        Mul => {
            let signed = signed_left.checked_mul(signed_right);
            check_wrap("*", left.wrapping_mul(right), left.checked_mul(right), signed)?
        }
        Shl => {
            let unsigned = Some(left << right).filter(|it| it >> right == left);
            let signed = Some(signed_left << right).filter(|it| it >> right == signed_left);
            check_wrap("<<", left << right, unsigned, signed)?
        }
        UDiv => check_exact(left.is_multiple_of(right), left / right)?,
        SDiv => {
            let quotient = (signed_left / signed_right).cast_unsigned();
            check_exact(signed_left % signed_right == 0, quotient)?
        }
        URem => left % right,
        SRem => (signed_left % signed_right).cast_unsigned(),
        LShr => check_exact(truncate(left, right as u32) == 0, left >> right)?,
        AShr => {
            check_exact(truncate(left, right as u32) == 0, (signed_left >> right).cast_unsigned())?
        }
        And => left & right,
        Or => {
            check_flag(instruction, Flag::Disjoint, left & right != 0, || {
                format!("{signed_left} and {signed_right} have a set bit in common")
            })?;
            left | right
        }
        Xor => left ^ right,
        _ => return Ok(None),
    };
    Ok(Some(truncate(result, width)))
}

pub fn fold_comparison(
    instruction: &Instruction,
    width: u32,
    left: Option<u128>,
    right: Option<u128>,
) -> Folded {
    use IntPredicate::{Uge, Ugt, Ule, Ult};
    let Some(predicate) = instruction.int_predicate().filter(|_| width <= u128::BITS) else {
        return Ok(None);
    };
    let (left, right) = match (predicate, left, right) {
        (_, Some(left), Some(right)) => (left, right),
        (Ult, _, Some(0)) | (Ugt, Some(0), _) => return Ok(Some(0)),
        (Uge, _, Some(0)) | (Ule, Some(0), _) => return Ok(Some(1)),
        _ => return Ok(None),
    };
    let (signed_left, signed_right) = (sign_extend(left, width), sign_extend(right, width));
    check_flag(instruction, Flag::Samesign, (signed_left < 0) != (signed_right < 0), || {
        format!("{signed_left} and {signed_right} differ in sign")
    })?;
    let ordering =
        if predicate.is_signed() { signed_left.cmp(&signed_right) } else { left.cmp(&right) };
    Ok(Some(predicate.evaluate(ordering).into()))
}

/// A cast from `source_width` to `width` bits that truncates, extends or keeps `bits`.
pub fn fold_cast(instruction: &Instruction, source_width: u32, width: u32, bits: u128) -> Folded {
    let (signed, result) = (sign_extend(bits, source_width), truncate(bits, width));
    check_flag(instruction, Flag::Nneg, signed < 0, || format!("{signed} is negative"))?;
    check_flag(instruction, Flag::Nuw, result != bits, || {
        format!("{bits} does not fit in unsigned 'i{width}'")
    })?;
    check_flag(instruction, Flag::Nsw, sign_extend(result, width) != signed, || {
        format!("{signed} does not fit in signed 'i{width}'")
    })?;
    Ok(Some(match instruction.opcode {
        Opcode::SExt => truncate(signed.cast_unsigned(), width),
        _ => result,
    }))
}

/// For `abs`, `ctlz` and `cttz`, `right` is the flag that makes the edge case poison.
pub fn fold_intrinsic(intrinsic: IntegerIntrinsic, width: u32, left: u128, right: u128) -> Folded {
    use IntegerIntrinsic::*;
    let (signed_left, signed_right) = (sign_extend(left, width), sign_extend(right, width));
    let result = match intrinsic {
        Abs if right == 1 && left == 1 << (width - 1) => {
            let description = format!("the absolute value of {signed_left} overflows 'i{width}'");
            return Err((Violation::Domain, description));
        }
        Ctlz | Cttz if right == 1 && left == 0 => {
            return Err((
                Violation::Domain,
                "the operand is 0 and 'is_zero_poison' is true".into(),
            ));
        }
        Abs => signed_left.unsigned_abs(),
        Ctlz => width.saturating_sub(left.bit_width()).into(),
        Cttz => left.trailing_zeros().min(width).into(),
        SMax => signed_left.max(signed_right).cast_unsigned(),
        SMin => signed_left.min(signed_right).cast_unsigned(),
        UMax => left.max(right),
        UMin => left.min(right),
    };
    Ok(Some(truncate(result, width)))
}
