//! Constant folding of numeric constant expressions.

use llvet_db::View;
use llvet_ir::{FloatValue, Instruction, Opcode, Operand, Type, TypeKind, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Interpreted as signed.
    Integer(i128),
    Float(f64),
}

/// Whether a constant is an integer literal, once LLVM has folded it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    Yes(i128),
    No,
    /// LLVM may fold it in a way that llvet does not model, or an error in it has been reported.
    Perhaps,
}

pub fn literal(view: &View, operand: &Operand) -> Literal {
    match (fold(view, operand), &operand.value) {
        (Some(Number::Integer(integer)), _) => Literal::Yes(integer),
        (_, Value::Local(_) | Value::Global(_) | Value::Undef | Value::Poison) => Literal::No,
        (_, Value::Expression(_)) => {
            let mut has_address = false;
            operand.walk(&mut |element| has_address |= is_address(element));
            if has_address { Literal::No } else { Literal::Perhaps }
        }
        _ => Literal::Perhaps,
    }
}

/// Whether `operand` is a non-null pointer whose integer value LLVM's parser does not fold.
fn is_address(operand: &Operand) -> bool {
    let Value::Expression(expression) = &operand.value else { return operand.global().is_some() };
    matches!(expression.opcode, Opcode::IntToPtr | Opcode::GetElementPtr)
        && expression
            .operands
            .iter()
            .any(|element| element.signed().is_some_and(|number| number != 0))
}

impl Number {
    pub fn spell(self, ty: &Type) -> Option<String> {
        match (self, ty.kind()) {
            (Self::Integer(integer), TypeKind::Integer(1)) => Some((integer != 0).to_string()),
            (Self::Integer(integer), TypeKind::Integer(_)) => Some(integer.to_string()),
            (Self::Float(float), TypeKind::Float(kind)) => {
                Some(FloatValue::from_f64(float).convert(*kind).to_string())
            }
            _ => None,
        }
    }
}

/// `None` unless it is a scalar of at most 128 bits, or 64 for floating point, and well defined.
pub fn fold(view: &View, operand: &Operand) -> Option<Number> {
    let number = match &operand.value {
        Value::Float(_) => Number::Float(operand.evaluate_float(view.version())?.to_f64()),
        Value::Integer(integer) if operand.ty.is_byte() => Number::Integer((*integer).into()),
        Value::Zero if operand.ty.is_float() => Number::Float(0.0),
        Value::Expression(expression) if expression.ty == operand.ty => evaluate(view, expression)?,
        _ => return operand.signed().map(Number::Integer),
    };
    match (number, operand.ty.kind()) {
        (
            Number::Integer(integer),
            TypeKind::Integer(bits @ ..=128) | TypeKind::Byte(bits @ ..=128),
        ) => Some(Number::Integer(integer << (128 - bits) >> (128 - bits))),
        (Number::Float(float), TypeKind::Float(kind)) if kind.bits() <= 64 && !float.is_nan() => {
            Some(Number::Float(FloatValue::from_f64(float).convert(*kind).to_f64()))
        }
        _ => None,
    }
}

fn evaluate(view: &View, expression: &Instruction) -> Option<Number> {
    use Number::{Float, Integer};
    let (opcode, operands) = (expression.opcode, &expression.operands);
    let first = operands.first()?;
    match opcode {
        Opcode::ExtractValue => {
            let mut indices = expression.details().indices.iter();
            let member = indices.try_fold(first, |whole, index| match &whole.value {
                Value::Aggregate(_, elements) => elements.get(index.value as usize),
                _ => None,
            });
            return fold(view, member?);
        }
        Opcode::Select => {
            return fold(view, &operands[if fold(view, first)? == Integer(0) { 2 } else { 1 }]);
        }
        _ => {}
    }
    let (left, bits) = (fold(view, first)?, first.ty.scalar_bits().filter(|bits| *bits <= 128)?);
    let unsigned = |integer: i128| integer.cast_unsigned() << (128 - bits) >> (128 - bits);
    let Some(second) = operands.get(1) else {
        // An integer of more than 53 bits would be rounded twice.
        let exact =
            |integer: i128| (integer.unsigned_abs() < 1 << 53).then_some(Float(integer as f64));
        return match (opcode, left) {
            (Opcode::Trunc | Opcode::SExt, Integer(_)) => Some(left),
            (Opcode::ZExt, Integer(integer)) => Some(Integer(unsigned(integer).cast_signed())),
            (Opcode::SiToFp, Integer(integer)) => exact(integer),
            (Opcode::UiToFp, Integer(integer)) => exact(unsigned(integer).try_into().ok()?),
            (Opcode::FpToSi | Opcode::FpToUi, Float(float)) => Some(Integer(float as i128)),
            (Opcode::FpTrunc | Opcode::FpExt, Float(_)) => Some(left),
            (Opcode::FNeg, Float(float)) => Some(Float(-float)),
            _ => None,
        };
    };
    match (left, fold(view, second)?) {
        (Integer(left), Integer(right)) if opcode == Opcode::ICmp => {
            let predicate = expression.int_predicate()?;
            let ordering = match predicate.is_signed() {
                true => left.cmp(&right),
                false => unsigned(left).cmp(&unsigned(right)),
            };
            Some(Integer(predicate.evaluate(ordering).into()))
        }
        (Float(left), Float(right)) if opcode == Opcode::FCmp => {
            Some(Integer(expression.float_predicate()?.evaluate(left.partial_cmp(&right)).into()))
        }
        (Integer(left), Integer(right)) => {
            let shift = u32::try_from(unsigned(right)).ok().filter(|shift| *shift < bits);
            Some(Integer(match opcode {
                Opcode::Add => left.wrapping_add(right),
                Opcode::Sub => left.wrapping_sub(right),
                Opcode::Mul => left.wrapping_mul(right),
                Opcode::SDiv => left.checked_div(right)?,
                Opcode::SRem => left.checked_rem(right)?,
                Opcode::UDiv => unsigned(left).checked_div(unsigned(right))?.cast_signed(),
                Opcode::URem => unsigned(left).checked_rem(unsigned(right))?.cast_signed(),
                Opcode::Shl => left << shift?,
                Opcode::AShr => left >> shift?,
                Opcode::LShr => (unsigned(left) >> shift?).cast_signed(),
                Opcode::And => left & right,
                Opcode::Or => left | right,
                Opcode::Xor => left ^ right,
                _ => return None,
            }))
        }
        (Float(left), Float(right)) => Some(Float(match opcode {
            Opcode::FAdd => left + right,
            Opcode::FSub => left - right,
            Opcode::FMul => left * right,
            Opcode::FDiv => left / right,
            Opcode::FRem => left % right,
            _ => return None,
        })),
        _ => None,
    }
}
