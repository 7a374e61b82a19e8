//! Lowers some instructions of a body again, without the rest of it.

use std::slice::Iter;

use llvet_ir::{BlockId, Instruction, LocalId, Operand, Value};
use smallvec::SmallVec;

use super::visit::{Visit, Visitor};
use super::{BodyContext, statements};
use crate::result_type::member_type;

/// For each instruction its range, its block, its result and the locals in its operands.
#[derive(Clone, Default)]
pub struct Excerpt(SmallVec<u32, 8>);

impl Excerpt {
    /// `instruction` must be linked, and must have parsed.
    pub fn push(&mut self, instruction: &Instruction) {
        let Instruction { span, block, result, operands, attachments, .. } = instruction;
        self.0.extend([span.start, span.end, block.0, result.unwrap_or(LocalId::UNLINKED).0]);
        let mut push_local = |operand: &Operand| self.0.extend(operand.local().map(|it| it.0));
        operands.iter().for_each(|operand| operand.walk(&mut push_local));
        attachments.iter().for_each(|attachment| attachment.node.walk_values(&mut push_local));
    }

    /// The pushed instructions as they are in the whole body, whose item must be unchanged.
    pub fn lower(&self, context: &BodyContext) -> Vec<Instruction> {
        let &BodyContext { item, text, environment, keeps_pointees, .. } = context;
        let (mut linker, mut instructions) = (ExcerptLinker(self.0.iter(), context), Vec::new());
        while linker.0.len() > 0 {
            let [start, end, block, result] = std::array::from_fn(|_| linker.take_number());
            let lowered = statements::lower(item, text, start..end, environment, keeps_pointees);
            instructions.extend(lowered.body.instructions.into_iter().map(|mut instruction| {
                instruction.block = BlockId(block);
                instruction.result = Some(LocalId(result)).filter(|&it| it != LocalId::UNLINKED);
                instruction.visit(&mut linker);
                linker.set_member_type(&mut instruction);
                instruction
            }));
        }
        instructions
    }
}

struct ExcerptLinker<'a>(Iter<'a, u32>, &'a BodyContext<'a>);

impl ExcerptLinker<'_> {
    fn take_number(&mut self) -> u32 {
        *self.0.next().expect("an instruction lowers as it did when it was pushed")
    }

    fn set_member_type(&self, instruction: &mut Instruction) {
        if let Some(ty) = member_type(self.1, instruction) {
            instruction.ty = ty;
        }
    }
}

impl Visitor for ExcerptLinker<'_> {
    fn operand(&mut self, operand: &mut Operand) {
        match &mut operand.value {
            Value::Local(local) => *local = LocalId(self.take_number()),
            Value::Expression(expression) => self.set_member_type(expression),
            _ => {}
        }
    }
}
