//! Constant expressions: which exist, and their operands.

use llvet_ir::{Instruction, Operand};

use super::fold::fold;
use super::{ConstantContext, Constants, hoist};
use crate::rules::instructions::InstructionContext;
use crate::rules::stop::Checked;
use crate::{Rule, Safety, Severity};

pub static REMOVED_CONSTANT_EXPRESSION: Rule = Rule {
    name: "removed-constant-expression",
    severity: Severity::Error,
    summary: "An operation is used as a constant expression, which this version does not allow.",
    explanation: "LLVM has been removing constant expressions, and keeps those that a linker can \
        work out, such as `add`, `getelementptr` and `ptrtoint`. Write the result as a literal, \
        or compute it with an instruction.",
    wrong: "@flags = constant i32 or (i32 16, i32 3)\n",
    right: "@flags = constant i32 19\n",
};

impl Constants<'_> {
    pub(super) fn expression(self, whole: &Operand, expression: &Instruction) -> Checked {
        let version = self.checker.version();
        if !expression.opcode.is_constant_in(version)
            && expression.opcode.versions().contains(&version)
            && !matches!(self.context, ConstantContext::Hoisted)
        {
            return self.report_removed(whole, expression);
        }
        let is_verified = !matches!(self.context, ConstantContext::Metadata);
        InstructionContext {
            checker: self.checker,
            scope: None,
            instruction: expression,
            is_verified,
        }
        .check()?;
        self.check_elements(whole)?;
        self.yields(whole, &expression.ty)
    }

    fn report_removed(self, whole: &Operand, expression: &Instruction) -> Checked {
        let (checker, opcode) = (self.checker, expression.opcode);
        let what = format!("'{opcode}' as a constant expression");
        let message = match opcode.constant_versions() {
            Some(readers) => checker.version().format_unsupported_message(what, readers),
            None => format!("LLVM no longer supports {what}"),
        };
        let report = checker.report_for_version(
            &REMOVED_CONSTANT_EXPRESSION,
            expression.opcode_span(),
            message,
        );
        if let Some(text) = fold(checker.view, whole).and_then(|number| number.spell(&whole.ty)) {
            report.fix_by_replacing(
                Safety::Safe,
                format_args!("Fold to '{text}'"),
                whole.span,
                &text,
            );
        }
        if let ConstantContext::Operand(scope, user, index) = self.context
            && hoist::is_possible(checker.view, user, index, whole)
        {
            report.fix(Safety::Safe, "Compute it with an instruction", |editor| {
                let is_valid = checker.passes(|checker| {
                    let _ = Constants { checker, context: ConstantContext::Hoisted }
                        .check(&user.operands[index]);
                });
                is_valid.then(|| hoist::hoist(editor, scope.body, user, index))?
            });
        }
        report.stop()
    }
}
