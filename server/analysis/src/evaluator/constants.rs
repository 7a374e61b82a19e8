//! The values of operands.

use llvet_ir::{FloatKind, Operand, Value};

use super::Evaluator;
use super::vectors::MAX_ELEMENTS;
use crate::{CauseKind, Extent, Known, Origin};

/// The length of the longest string constant that is evaluated as a value.
const MAX_STRING_VALUE_LENGTH: u64 = 1_024;

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn evaluate_operand(&mut self, operand: &'a Operand) -> Known {
        match operand.value {
            Value::Local(local) => self.values[local.index()],
            _ => self.evaluate_constant(operand).unwrap_or(Known::Unknown),
        }
    }

    fn evaluate_constant(&mut self, operand: &'a Operand) -> Option<Known> {
        Some(match &operand.value {
            Value::Null | Value::Zero => Known::Bits(0),
            Value::Undef => Known::Undef(self.create_cause(operand.span, CauseKind::Literal)),
            Value::Poison => Known::Poison(self.create_cause(operand.span, CauseKind::Literal)),
            Value::Global(name) => self.evaluate_global(name)?,
            Value::BlockAddress(address) => {
                self.create_object(Origin::Block(address), Extent::unknown(operand.span))
            }
            Value::Splat(lane) => self.evaluate_operand(lane),
            Value::String(string) => {
                self.count_elements(&operand.ty).filter(|&it| it <= MAX_STRING_VALUE_LENGTH)?;
                let bytes = string.bytes();
                self.create_elements(&Vec::from_iter(
                    bytes.iter().map(|&it| Known::Bits(it.into())),
                ))
            }
            Value::Aggregate(..) => {
                let elements = self.get_constant_elements(operand)?;
                if elements.len() > MAX_ELEMENTS {
                    return None;
                }
                self.map_elements(elements.len(), |this, it| this.evaluate_operand(&elements[it]))
            }
            Value::Expression(expression) => {
                let operands = expression.operands.iter().map(|it| self.evaluate_operand(it));
                let operands = operands.collect::<smallvec::SmallVec<_, 4>>();
                self.evaluate_operation(expression, &operands)
            }
            _ => self.evaluate_number(operand)?,
        })
    }

    pub(super) fn evaluate_number(&self, operand: &Operand) -> Option<Known> {
        let get_float = || {
            operand.evaluate_float(self.view.version()).filter(|it| it.kind != FloatKind::PpcFp128)
        };
        operand.unsigned().or_else(|| Some(get_float()?.bits)).map(Known::Bits)
    }

    /// The elements of an aggregate constant that is not packed and has as many as its type.
    pub(super) fn get_constant_elements(&self, operand: &'a Operand) -> Option<&'a [Operand]> {
        let Value::Aggregate(_, elements) = &operand.value else { return None };
        (self.count_elements(&operand.ty)? == elements.len() as u64).then_some(elements)
    }
}
