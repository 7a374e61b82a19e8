//! LLVM's constant uniquing: which spellings are the same value, and how an aggregate is
//! represented.

use llvet_db::View;
use llvet_ir::{AggregateKind, FloatValue, Operand, TypeKind, Value};

use super::fold::{Number, fold};

/// Whether two values of one type provably differ. False for constants that may fold to one value.
pub fn differ(view: &View, first: &Operand, second: &Operand) -> bool {
    use Value::{Aggregate, Global, Local, Null, PackedAggregate, Poison, Splat, Undef, Zero};
    if let Some((first, second)) = bits(view, first).zip(bits(view, second)) {
        return first != second;
    }
    match (&first.value, &second.value) {
        (Local(_), _) | (_, Local(_)) => first.local() != second.local(),
        (Global(first), Global(second)) => first != second,
        (Aggregate(..) | PackedAggregate(..), Aggregate(..) | PackedAggregate(..)) => {
            first.elements().zip(second.elements()).any(|(left, right)| differ(view, &left, &right))
        }
        (Splat(lane), Aggregate(..) | Splat(_)) => {
            second.inner_operands().iter().any(|element| differ(view, lane, element))
        }
        (Zero | Null, _) => has_element(second, &|element| !is_zero(view, element)),
        (Undef, Poison) => true,
        (Undef, _) => has_element(second, &|element| !matches!(element.value, Undef | Poison)),
        (Poison, _) => has_element(second, &|element| !matches!(element.value, Poison)),
        (_, Zero | Null | Undef | Poison) | (Aggregate(..), Splat(_)) => {
            differ(view, second, first)
        }
        _ => false,
    }
}

/// Whether `constant` is provably all zeros, which LLVM represents as `zeroinitializer`.
pub fn is_zero(view: &View, constant: &Operand) -> bool {
    match &constant.value {
        Value::Zero | Value::Null | Value::None => true,
        Value::String(string) => string.bytes().iter().all(|byte| *byte == 0),
        // LLVM parses `[]` as undefined.
        Value::Aggregate(AggregateKind::Array, elements) if elements.is_empty() => false,
        Value::Aggregate(..) | Value::PackedAggregate(..) | Value::Splat(_) => {
            constant.elements().all(|element| is_zero(view, &element))
        }
        _ => bits(view, constant) == Some(0),
    }
}

/// Whether LLVM represents an array or a struct as a list of constants. It has separate
/// representations for zeros, for undefined values, and for arrays of plain numbers.
pub fn is_list(view: &View, constant: &Operand) -> bool {
    let Some(kind) = constant.aggregate_kind() else { return false };
    let is_number = |inner: &Operand| {
        matches!(inner.ty.scalar_bits(), Some(8 | 16 | 32 | 64)) && bits(view, inner).is_some()
    };
    let is_data = match kind {
        AggregateKind::Struct | AggregateKind::PackedStruct => false,
        _ => constant.elements().all(|element| is_number(&element)),
    };
    !(is_data
        || kind == AggregateKind::Vector
        || is_zero(view, constant)
        || constant.elements().all(|element| matches!(element.value, Value::Undef))
        || constant.elements().all(|element| matches!(element.value, Value::Poison)))
}

fn bits(view: &View, operand: &Operand) -> Option<i128> {
    if let Some(float) = operand.evaluate_float(view.version()) {
        return Some(float.bits.cast_signed());
    }
    Some(match fold(view, operand)? {
        Number::Integer(integer) => integer,
        Number::Float(float) => {
            let TypeKind::Float(kind) = operand.ty.kind() else { return None };
            FloatValue::from_f64(float).convert(*kind).bits.cast_signed()
        }
    })
}

/// Applies `test` to the leaf elements of `constant`, except expressions and unknown values.
fn has_element(constant: &Operand, test: &dyn Fn(&Operand) -> bool) -> bool {
    match constant.value {
        Value::Aggregate(..) | Value::PackedAggregate(..) | Value::Splat(_) => {
            constant.elements().any(|element| has_element(&element, test))
        }
        Value::Expression(_) | Value::Unknown => false,
        _ => test(constant),
    }
}
