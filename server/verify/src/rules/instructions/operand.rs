//! Operand checks shared by all opcodes.

use std::fmt::Display;

use itertools::Itertools;
use llvet_edit::{conversions, find_pointee, is_loadable_as};
use llvet_ir::{Operand, Spanned, Type};

use super::InstructionContext;
use crate::rules::constants::scalar::{fits, respell};
use crate::rules::stop::{Checked, Reported};
use crate::{Report, Rule, Safety, Severity};

pub static INVALID_OPERAND: Rule = Rule {
    name: "invalid-operand",
    severity: Severity::Error,
    summary: "An instruction is given a type that it does not work on.",
    explanation: "Each opcode takes certain types: `add` integers, `fadd` floating-point numbers, \
        `load` a pointer, `br` an `i1`. Nothing is converted by itself, so use the opcode for the \
        type that you have, or a cast.",
    wrong: "define float @f(float %x) {\n  %y = add float %x, %x\n  ret float %y\n}\n",
    right: "define float @f(float %x) {\n  %y = fadd float %x, %x\n  ret float %y\n}\n",
};

impl<'a> InstructionContext<'a> {
    pub(super) fn operand(self, index: usize) -> &'a Operand {
        &self.instruction.operands[index]
    }

    /// The explicit type that belongs to no operand; if absent, the unknown type at the opcode's
    /// span.
    pub(super) fn get_explicit_type(self) -> Spanned<&'a Type> {
        let none = Spanned { value: &Type::UNKNOWN, span: self.instruction.opcode_span() };
        self.instruction.explicit_type().unwrap_or(none)
    }

    /// The type of operand `index`, or `Err` if an error in it has been reported.
    pub(super) fn get_operand_type(self, index: usize) -> Checked<&'a Type> {
        Some(&self.operand(index).ty).filter(|ty| !ty.is_unknown()).ok_or(Reported)
    }

    /// Requires the type of operand `index` to satisfy `is_fit`; `kind` describes such types.
    #[inline]
    pub(super) fn expect(
        self,
        index: usize,
        is_fit: impl Fn(&Type) -> bool,
        kind: &str,
    ) -> Checked {
        let ty = &self.operand(index).ty;
        if is_fit(ty) || ty.is_unknown() { Ok(()) } else { self.unfit(index, kind).stop() }
    }

    pub(super) fn unfit(self, index: usize, kind: impl Display) -> Report<'a> {
        let (opcode, operand) = (self.instruction.opcode, self.operand(index));
        let advice = self.suggest_load(index);
        let message = format_args!("'{opcode}' needs {kind}, but this is '{}'{advice}", operand.ty);
        self.checker.report(&INVALID_OPERAND, operand.type_span, message)
    }

    #[inline]
    pub(super) fn pointer(self, index: usize) -> Checked {
        self.expect(index, Type::is_pointer, "a pointer as its address")
    }

    /// Requires operand `index` to have type `expected`; `role` gives the reason in the message.
    #[inline]
    pub(super) fn expect_type(self, index: usize, expected: &Type, role: &str) -> Checked {
        if self.operand(index).ty.agrees(expected) {
            return Ok(());
        }
        let report = self.unfit(index, format_args!("'{expected}' {role}"));
        self.add_conversion_fix(&report, index, expected);
        report.stop()
    }

    /// The type of the value that operand `index` points to, if its definition gives one.
    fn find_pointee(self, index: usize) -> Option<&'a Type> {
        find_pointee(self.checker.view, self.scope?.body, self.operand(index))
    }

    /// A suffix for a message on operand `index`; empty unless it is the address of a number.
    pub(super) fn suggest_load(self, index: usize) -> String {
        let pointee = self.find_pointee(index).filter(|it| it.is_integer() || it.is_float());
        pointee.map(|it| format!("; 'load' reads the '{it}' at this address")).unwrap_or_default()
    }

    /// Adds a fix that loads the pointers that share the first operand's type annotation, if they
    /// point to a type that satisfies `is_fit`.
    pub(super) fn add_load_fix(self, report: &Report, is_fit: impl Fn(&Type) -> bool) {
        let (Some(scope), Some(pointee)) =
            (self.scope, self.find_pointee(0).filter(|it| is_fit(it)))
        else {
            return;
        };
        report.fix(Safety::Unsafe, "Load the value at this address", |editor| {
            let operands = self.instruction.operands.iter().positions(|operand| {
                operand.type_span == self.operand(0).type_span
                    && editor.actual_type(scope.body, operand).is_pointer()
                    && (operand.local().is_some() || operand.global().is_some())
            });
            operands.collect_vec().into_iter().try_for_each(|index| {
                editor.load_operand(scope.body, self.instruction, index, pointee)
            })
        });
    }

    /// The type that the result's users expect, if it differs from the result type.
    pub(super) fn find_expected_result(self) -> Option<&'a Type> {
        let used = self.scope?.used_type(self.instruction.result?)?;
        (!used.agrees(&self.instruction.ty)).then_some(used)
    }

    /// Whether the constants and the users match the type annotations. If not, fixing the operation
    /// would only expose another error.
    pub(super) fn has_plausible_types(self) -> bool {
        self.find_expected_result().is_none()
            && self.instruction.operands.iter().all(|it| fits(it, &it.ty))
    }

    /// Adds fixes that convert operand `index`, whose annotation matches its definition, to type
    /// `to`.
    pub(super) fn add_conversion_fix(self, report: &Report, index: usize, to: &Type) {
        let (user, operand) = (self.instruction, self.operand(index));
        if self.find_expected_result().is_some() {
            return;
        }
        if let Some(text) = respell(self.checker.view, operand, to) {
            report.change_to(operand.full_span(), format_args!("{to} {text}"));
            return;
        }
        let Some(scope) = self.scope else { return };
        let (body, from) = (scope.body, &operand.ty);
        if self.find_pointee(index).is_some_and(|it| is_loadable_as(self.checker.view, it, to)) {
            report.fix(Safety::Unsafe, "Load the value at this address", |editor| {
                editor.load_operand(body, user, index, to)
            });
        }
        if to == from.with_scalar(&Type::I1) {
            report.fix(Safety::Unsafe, "Test whether it is not zero", |editor| {
                editor.test_operand(body, user, index, to)
            });
        }
        for &cast in conversions(from, to) {
            report.fix(Safety::Unsafe, format_args!("Convert it with '{cast}'"), |editor| {
                editor.convert_operand(body, user, index, to, cast)
            });
        }
    }
}
