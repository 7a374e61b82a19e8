//! Unary and binary operations, `select` and `phi`.

use llvet_ir::{Feature, Opcode, Type};

use super::InstructionContext;
use super::operand::INVALID_OPERAND;
use crate::Safety;
use crate::rules::stop::{Checked, require};
use crate::rules::types::sized;

/// Pairs of corresponding integer and floating-point opcodes.
const COUNTERPARTS: [(Opcode, Opcode); 7] = [
    (Opcode::Add, Opcode::FAdd),
    (Opcode::Sub, Opcode::FSub),
    (Opcode::Mul, Opcode::FMul),
    (Opcode::SDiv, Opcode::FDiv),
    (Opcode::UDiv, Opcode::FDiv),
    (Opcode::SRem, Opcode::FRem),
    (Opcode::URem, Opcode::FRem),
];

impl InstructionContext<'_> {
    pub(super) fn arithmetic(self) -> Checked {
        let (opcode, lane) = (self.instruction.opcode, self.get_operand_type(0)?.scalar());
        let is_integer = opcode.is_integer_binary();
        let is_fit = |lane: &Type| if is_integer { lane.is_integer() } else { lane.is_float() };
        if is_fit(lane) {
            return self.same_operands();
        }
        let report = self.unfit(0, if is_integer { "integers" } else { "floating-point numbers" });
        self.add_load_fix(&report, |pointee| is_fit(pointee.scalar()));
        for (integer, float) in COUNTERPARTS {
            let other = match opcode {
                _ if opcode == integer && lane.is_float() => float,
                _ if opcode == float && lane.is_integer() => integer,
                _ => continue,
            };
            if self.can_become(other) {
                report.fix(Safety::Unsafe, format_args!("Change to '{other}'"), |editor| {
                    editor.change_opcode(self.instruction, other)
                });
            }
        }
        report.stop()
    }

    /// Only a constant expression has a type annotation on each operand.
    pub(super) fn same_operands(self) -> Checked {
        match &self.instruction.operands[..] {
            [first, _] => self.expect_type(1, &first.ty, "like its first operand"),
            _ => Ok(()),
        }
    }

    pub(super) fn can_become(self, opcode: Opcode) -> bool {
        let exists = self.scope.is_some() || opcode.is_constant_in(self.checker.version());
        exists && self.has_plausible_types()
    }

    pub(super) fn select(self) -> Checked {
        let (condition, value) = (self.get_operand_type(0)?, self.get_operand_type(1)?);
        let other = &self.operand(2).ty;
        if !value.agrees(other) {
            let used =
                self.scope.zip(self.instruction.result).and_then(|(scope, it)| scope.used_type(it));
            let (index, expected) = if used == Some(other) { (1, other) } else { (2, value) };
            return self.expect_type(index, expected, "like its other choice");
        }
        self.expect(1, |ty| ty != Type::TOKEN, "values other than tokens")?;
        let expected = if condition.is_vector() { value.with_scalar(&Type::I1) } else { Type::I1 };
        self.expect_type(0, &expected, "as its condition")
    }

    pub(super) fn phi(self) -> Checked {
        let (checker, explicit_type) = (self.checker, self.get_explicit_type());
        if explicit_type.is_token_like(checker.version()) {
            let message = format_args!("a '{}' cannot pass through a 'phi'", explicit_type.value);
            return checker.report(&INVALID_OPERAND, explicit_type.span, message).stop();
        }
        if self.instruction.operands.is_empty() {
            require(checker, Feature::EmptyPhis, &INVALID_OPERAND, self.instruction.opcode_span())?;
        }
        sized::require_fields(checker, explicit_type)
    }
}
