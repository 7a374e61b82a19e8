//! The definition of a value dominates its uses.

use llvet_ir::{
    BlockId, Body, Definition, Feature, Instruction, InstructionId, LocalId, Opcode, Operand,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::add_phi_fix;
use crate::{Checker, Rule, Safety, Scope, Severity};

pub static DOMINANCE: Rule = Rule {
    name: "dominance",
    severity: Severity::Error,
    summary: "A value is used where it may not have been computed.",
    explanation: "Every path from the function's entry to a use must pass the definition. Where \
        paths join, a `phi` picks a value for each. The result of an `invoke` exists only after \
        a normal return. Unreachable code is exempt.",
    wrong: "define i8 @f(i1 %c, i8 %x) {\nentry:\n  br i1 %c, label %a, label %b\na:\n  %y = add i8 %x, 1\n  br label %b\nb:\n  ret i8 %y\n}\n",
    right: "define i8 @f(i1 %c, i8 %x) {\nentry:\n  br i1 %c, label %a, label %b\na:\n  %y = add i8 %x, 1\n  br label %b\nb:\n  %r = phi i8 [ %y, %a ], [ %x, %entry ]\n  ret i8 %r\n}\n",
};

pub struct DominanceCheck<'a> {
    checker: &'a Checker<'a>,
    scope: &'a Scope<'a>,
    /// The definitions that have a diagnostic.
    reported: FxHashSet<InstructionId>,
    /// The results of [`find_dominated_destination`].
    destinations: FxHashMap<InstructionId, Option<BlockId>>,
}

impl<'a> DominanceCheck<'a> {
    pub fn new(checker: &'a Checker<'a>, scope: &'a Scope<'a>) -> Self {
        Self { checker, scope, reported: FxHashSet::default(), destinations: FxHashMap::default() }
    }

    #[inline]
    pub fn visit_instruction(&mut self, user_id: InstructionId, user: &Instruction) {
        let body = self.scope.body;
        for (index, operand) in user.operands.iter().enumerate() {
            let Some(local) = operand.local().map(|local| &body[local]) else { continue };
            let Definition::Instruction(id) = local.definition else { continue };
            let Some(use_block) = get_use_block(body, user, index) else { continue };
            if !self.is_available(id, user_id, use_block)
                && self.scope.flow().is_reachable(use_block)
                && operand.ty == local.ty
                && self.reported.insert(id)
            {
                report(self.checker, self.scope, operand, user_id, id, use_block);
            }
        }
    }

    /// Whether the result of instruction `id` exists where `user_id` uses it, in `use_block`.
    #[inline]
    fn is_available(
        &mut self,
        id: InstructionId,
        user_id: InstructionId,
        use_block: BlockId,
    ) -> bool {
        let (scope, flow) = (self.scope, self.scope.flow());
        let (source, user) = (&scope.body[id], &scope.body[user_id]);
        let is_phi = user.opcode == Opcode::Phi;
        let is_on_one_edge = match source.opcode {
            Opcode::CallBr => !self.checker.version().has(Feature::IndirectCallBrResults),
            opcode => opcode == Opcode::Invoke,
        };
        match is_on_one_edge {
            true if is_phi && use_block == source.block => {
                normal_destination(scope, source) == Some(user.block)
            }
            true => {
                let find = || find_dominated_destination(scope, source);
                let destination = *self.destinations.entry(id).or_insert_with(find);
                destination.is_some_and(|destination| flow.dominates(destination, use_block))
            }
            _ if use_block == source.block => is_phi || id < user_id,
            _ => flow.dominates(source.block, use_block),
        }
    }
}

/// The block in which operand `index` is used. A phi uses a value at the end of its incoming block.
#[inline]
pub(super) fn get_use_block(body: &Body, user: &Instruction, index: usize) -> Option<BlockId> {
    match user.opcode {
        Opcode::Phi => body.block_of(user.operands.get(index + 1)?),
        _ => Some(user.block),
    }
}

/// For a fix that makes `local` operand `index` of `user`: whether its definition dominates that
/// use.
pub fn is_computed_for(scope: &Scope, local: LocalId, user: &Instruction, index: usize) -> bool {
    let (body, flow) = (scope.body, scope.flow());
    let Definition::Instruction(id) = body[local].definition else { return true };
    match get_use_block(body, user, index).filter(|&use_block| flow.is_reachable(use_block)) {
        Some(use_block) if use_block != body[id].block => flow.dominates(body[id].block, use_block),
        Some(_) => user.opcode == Opcode::Phi || body[id].span.start < user.span.start,
        None => true,
    }
}

fn normal_destination(scope: &Scope, invoke: &Instruction) -> Option<BlockId> {
    scope.flow().successors(invoke.block).first().copied()
}

/// The normal destination of `invoke`, if it dominates all its other predecessors.
fn find_dominated_destination(scope: &Scope, invoke: &Instruction) -> Option<BlockId> {
    let (flow, normal) = (scope.flow(), normal_destination(scope, invoke)?);
    let mut others = flow.predecessors(normal).iter().filter(|&&from| from != invoke.block);
    others.all(|&from| flow.dominates(normal, from)).then_some(normal)
}

fn report(
    checker: &Checker,
    scope: &Scope,
    operand: &Operand,
    user: InstructionId,
    source: InstructionId,
    use_block: BlockId,
) {
    let body = scope.body;
    let (name, block) = (checker.view.text(operand.span), body.block_name(use_block));
    let is_same_block = body[source].block == use_block && body[user].opcode != Opcode::Phi;
    let message = match body[source].opcode {
        _ if user == source => {
            format!("'{name}' is used to compute itself, which only a 'phi' may do")
        }
        _ if is_same_block => format!("'{name}' is used before it is computed"),
        Opcode::Invoke => format!(
            "'{name}' exists only after its 'invoke' returns, and '%{block}' can be reached without that"
        ),
        _ => format!(
            "'{name}' is not computed on every path to '%{block}': its definition does not dominate this use; \
             a 'phi' can choose a value for each path"
        ),
    };
    let (user, definition) = (&body[user], &body[source]);
    let report = checker.report(&DOMINANCE, operand.span, message);
    report.related(definition.result_span().unwrap_or(definition.opcode_span()), "computed here");
    let can_move = || {
        let is_ready = |input: &Operand| {
            body.definition_of(input)
                .is_none_or(|other| other.block != use_block || other.span.start < user.span.start)
        };
        !definition.opcode.is_terminator()
            && !user.opcode.is_pad()
            && definition.operands.iter().all(is_ready)
    };
    if is_same_block && definition.span != user.span && can_move() {
        report.fix(
            Safety::Unsafe,
            format_args!("Move the definition of '{name}' before this use"),
            |editor| editor.move_instruction(body, definition, user),
        );
    }
    if let Some(local) = definition.result {
        add_phi_fix(&report, scope, &[local]);
    }
}
