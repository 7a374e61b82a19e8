//! `extractelement`, `insertelement` and `shufflevector`.

use llvet_ir::{Opcode, Operand, Type, Value};

use super::InstructionContext;
use crate::rules::constants::fold::{Literal, literal};
use crate::rules::stop::{Checked, Reported};
use crate::{Rule, Severity};

pub static SHUFFLE_MASK: Rule = Rule {
    name: "shuffle-mask",
    severity: Severity::Error,
    summary: "The mask of a `shufflevector` does not pick lanes of its operands.",
    explanation: "The mask is a constant vector of `i32`. Each lane is `poison` or counts from 0 \
        through the first operand and on through the second. Scalable vectors take only \
        `zeroinitializer`, `undef` or `poison`.",
    wrong: "define <1 x i8> @f(<2 x i8> %v) {\n  %s = shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4>\n  ret <1 x i8> %s\n}\n",
    right: "define <1 x i8> @f(<2 x i8> %v) {\n  %s = shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 3>\n  ret <1 x i8> %s\n}\n",
};

impl InstructionContext<'_> {
    pub(super) fn lane(self) -> Checked {
        self.expect(0, Type::is_vector, "a vector")?;
        if self.instruction.opcode == Opcode::InsertElement {
            self.expect_type(1, self.operand(0).ty.scalar(), "like the vector's lanes")?;
        }
        self.expect(
            self.instruction.operands.len() - 1,
            Type::is_integer,
            "an integer as its index",
        )
    }

    pub(super) fn shuffle(self) -> Checked {
        self.expect(0, Type::is_vector, "vectors")?;
        let (lanes, scalable) = self.get_operand_type(0)?.lanes().ok_or(Reported)?;
        self.expect_type(1, &self.operand(0).ty, "like its first operand")?;
        let (checker, mask) = (self.checker, self.operand(2));
        let fail = |span, message: &str| checker.report(&SHUFFLE_MASK, span, message).stop();
        if self.get_operand_type(2)?.scalar() != Type::I32
            || mask.ty.lanes().map(|it| it.1) != Some(scalable)
        {
            let kind = if scalable { "scalable" } else { "fixed" };
            let message =
                format!("the mask must be a {kind} vector of 'i32', but this is '{}'", mask.ty);
            return fail(mask.type_span, &message);
        }
        match &mask.value {
            Value::Splat(lane) if scalable && lane.signed().is_some_and(|index| index != 0) => {
                fail(lane.span, "a scalable mask can pick only lane 0")
            }
            Value::Aggregate(..) | Value::Splat(_) => mask
                .inner_operands()
                .iter()
                .try_for_each(|pick| self.pick(pick, 2 * i128::from(lanes))),
            Value::Local(_) => fail(mask.span, "the mask must be a constant"),
            Value::Expression(_) if literal(checker.view, mask) == Literal::No => {
                fail(mask.span, "the mask must be a vector of numbers")
            }
            _ => Ok(()),
        }
    }

    fn pick(self, pick: &Operand, count: i128) -> Checked {
        if pick.ty != Type::I32 || matches!(pick.value, Value::Undef | Value::Poison) {
            return Ok(());
        }
        let index = match literal(self.checker.view, pick) {
            Literal::Yes(index) if !(0..count).contains(&index) => Some(index),
            Literal::No => None,
            _ => return Ok(()),
        };
        let message =
            format_args!("a lane of this mask must be 'poison' or from 0 to {}", count - 1);
        let report = self.checker.report(&SHUFFLE_MASK, pick.span, message);
        if index == Some(-1) {
            report.change_to(pick.span, "poison");
        }
        report.stop()
    }
}
