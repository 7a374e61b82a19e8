//! The one walk over a function body. It dispatches each node to the rules for its kind.
//!
//! A rule with state across instructions is a field of [`BodyWalk`]. Rules on the function as a
//! whole use [`crate::RuleGroup::body`], and those that read the callee [`crate::RuleGroup::call`].

use llvet_ir::{
    BlockId, Call, Flag, Instruction, InstructionId, MetadataOperand, Opcode, Operand, Type, Value,
};

use super::debug_info::DebugInfoCheck;
use super::flow::{DominanceCheck, PadCheck};
use super::instructions::TypeCheck;
use super::metadata::attachments::AttachmentCheck;
use super::special::IntrinsicCheck;
use super::{calls, constants, flow, intrinsics, metadata, names};
use crate::{Checker, Scope};

struct BodyWalk<'a> {
    checker: &'a Checker<'a>,
    scope: &'a Scope<'a>,
    types: TypeCheck<'a>,
    attachments: AttachmentCheck<'a>,
    debug_info: DebugInfoCheck<'a>,
    intrinsics: IntrinsicCheck,
    /// `None` if some control-flow edge is unknown.
    flow: Option<(DominanceCheck<'a>, PadCheck<'a>)>,
    blocks_with_phis: Vec<BlockId>,
    calls: Vec<(usize, Call<'a>)>,
    has_swift_error_alloca: bool,
}

/// Returns the calls of the body, each with its instruction index.
pub fn check_body<'a>(checker: &'a Checker<'a>, scope: &'a Scope<'a>) -> Vec<(usize, Call<'a>)> {
    let are_edges_resolved = flow::check_blocks(checker, scope);
    let mut walk = BodyWalk {
        checker,
        scope,
        types: TypeCheck::new(checker, scope),
        attachments: AttachmentCheck::new(checker),
        debug_info: DebugInfoCheck::new(checker, scope),
        intrinsics: IntrinsicCheck::default(),
        flow: are_edges_resolved
            .then(|| (DominanceCheck::new(checker, scope), PadCheck::new(checker, scope))),
        blocks_with_phis: Vec::new(),
        calls: Vec::new(),
        has_swift_error_alloca: false,
    };
    for (instruction, index) in scope.body.instructions.iter().zip(0..) {
        walk.visit_instruction(InstructionId(index), instruction);
    }
    for operand in scope.body.records.iter().flat_map(|record| &record.operands) {
        walk.visit_outer_metadata(operand);
    }
    for order in &scope.body.use_list_orders {
        constants::check_unverified(checker, &order.value);
        walk.types.visit_operand(&order.value);
        walk.visit_constant(&order.value);
    }
    walk.finish()
}

impl<'a> BodyWalk<'a> {
    fn visit_instruction(&mut self, id: InstructionId, instruction: &'a Instruction) {
        let Self { checker, scope, .. } = *self;
        self.types.visit_instruction(instruction);
        if let Some((dominance, pads)) = &mut self.flow {
            dominance.visit_instruction(id, instruction);
            pads.visit_instruction(instruction);
        }
        if instruction.ty == Type::LABEL {
            flow::check_label_result(checker, scope.body, instruction);
        } else if instruction.ty == Type::VOID && instruction.result.is_some() {
            names::check_void_result(checker, scope.body, instruction);
        }
        match instruction.opcode {
            Opcode::Phi if self.blocks_with_phis.last() != Some(&instruction.block) => {
                self.blocks_with_phis.push(instruction.block);
            }
            Opcode::Alloca => {
                self.has_swift_error_alloca |= instruction.flag(Flag::Swifterror).is_some();
            }
            _ => {}
        }
        let call = instruction.as_call();
        if let Some(call) = call {
            self.calls.push((id.index(), call));
            self.intrinsics.visit_call(checker, scope, id.index(), call);
        }
        let mut has_metadata = !instruction.attachments.is_empty();
        for (index, operand) in instruction.operands.iter().enumerate() {
            match &operand.value {
                Value::Local(_) | Value::Integer(_) => continue,
                Value::Metadata(metadata) => {
                    has_metadata = true;
                    self.visit_metadata(metadata);
                }
                _ => intrinsics::check_operand(checker, call, index, operand),
            }
            // Only the `call` hook may look up the callee, or its edits would recheck the body.
            if call.is_none() || index > 0 {
                self.visit_constant(operand);
            }
        }
        if has_metadata {
            instruction.attachments.iter().for_each(|it| self.visit_outer_metadata(&it.node));
            self.attachments.visit_instruction(instruction);
            self.debug_info.visit_instruction(instruction);
        }
    }

    /// Visits every operand nested in `operand`, those in metadata too.
    fn visit_constant(&self, operand: &Operand) {
        operand.walk(&mut |inner| names::check_operand(self.checker, inner));
    }

    /// For metadata that is not an instruction's operand.
    fn visit_outer_metadata(&mut self, metadata: &MetadataOperand) {
        constants::check_metadata(self.checker, metadata);
        metadata.walk_values(&mut |operand| names::check_operand(self.checker, operand));
        self.visit_metadata(metadata);
    }

    fn visit_metadata(&mut self, metadata: &MetadataOperand) {
        metadata.walk(&mut |inner| {
            names::check_node(self.checker, inner);
            inner.operand().into_iter().for_each(|operand| self.types.visit_operand(operand));
        });
    }

    fn finish(self) -> Vec<(usize, Call<'a>)> {
        let Self { checker, scope, calls, .. } = self;
        flow::check_phis(checker, scope, &self.blocks_with_phis, self.flow.is_some());
        if let Some((_, pads)) = self.flow {
            pads.finish();
            flow::check_convergence(checker, scope, &calls);
        }
        self.types.finish();
        self.attachments.finish();
        metadata::records::check(checker, scope, &calls);
        self.debug_info.finish(&calls);
        calls::check_error_slots(checker, scope, self.has_swift_error_alloca);
        calls
    }
}
