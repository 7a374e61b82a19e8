//! Checks the instructions of a body in order, and suppresses cascading type errors.

use llvet_ir::{Instruction, LocalId, Opcode, Operand};
use rustc_hash::FxHashSet;

use super::InstructionContext;
use super::memory::{check_gpu_stack_space, needs_gpu_stack_space};
use crate::rules::constants::scalar::fits;
use crate::rules::constants::{ConstantContext, Constants, has_type_mismatch, types_result};
use crate::rules::names::operand_type;
use crate::{Checker, Scope};

pub struct TypeCheck<'a> {
    checker: &'a Checker<'a>,
    scope: &'a Scope<'a>,
    needs_gpu_stack_space: bool,
    /// The results whose type comes from a reported error, so their uses are not reported.
    erroneous: FxHashSet<LocalId>,
    /// Some use of a name has another type than its definition.
    has_mismatch: bool,
}

impl<'a> TypeCheck<'a> {
    pub fn new(checker: &'a Checker<'a>, scope: &'a Scope<'a>) -> Self {
        let (needs_gpu_stack_space, erroneous) =
            (needs_gpu_stack_space(checker), FxHashSet::default());
        Self { checker, scope, needs_gpu_stack_space, erroneous, has_mismatch: false }
    }

    /// For an operand in metadata or in a directive.
    pub fn visit_operand(&mut self, operand: &Operand) {
        self.has_mismatch |= has_type_mismatch(Some(self.scope.body), operand);
    }

    pub fn visit_instruction(&mut self, instruction: &Instruction) {
        let Self { checker, scope, .. } = *self;
        let has_mismatch =
            instruction.operands.iter().any(|operand| has_type_mismatch(Some(scope.body), operand));
        self.has_mismatch |= has_mismatch;
        let context =
            InstructionContext { checker, scope: Some(scope), instruction, is_verified: true };
        // A type mismatch is one error, so the other checks are skipped.
        if !has_mismatch && context.check().is_ok() || instruction.opcode.is_call() {
            self.check_constants(instruction);
        } else if !has_mismatch {
            self.erroneous.extend(instruction.result);
        }
        if self.needs_gpu_stack_space && instruction.opcode == Opcode::Alloca {
            check_gpu_stack_space(checker, instruction);
        }
    }

    fn check_constants(&mut self, user: &Instruction) {
        // The rule on a phi's entries checks its blocks.
        let step = if user.opcode == Opcode::Phi { 2 } else { 1 };
        let mut reported_type = None;
        for (index, operand) in user.operands.iter().enumerate().step_by(step) {
            let is_invalid = !fits(operand, &operand.ty);
            if is_invalid && reported_type == Some(operand.type_span) {
                continue;
            }
            let context = ConstantContext::Operand(self.scope, user, index);
            let _ = Constants { checker: self.checker, context }.check(operand);
            if is_invalid {
                reported_type = Some(operand.type_span);
                self.erroneous.extend(user.result.filter(|_| types_result(user, operand)));
            }
        }
    }

    pub fn finish(self) {
        if self.has_mismatch {
            operand_type::check_locals(self.checker, self.scope, &self.erroneous);
        }
    }
}
