//! Landing pads and funclet pads: their position in a block, and which edges may enter them.

use llvet_db::View;
use llvet_ir::{BlockId, Body, Feature, Instruction, Opcode, Operand, Span, TypeKind, Value};

use crate::rules::constants::identity::{is_list, is_zero};
use crate::rules::debug_calls::skip_debug_calls;
use crate::{Checker, Rule, Scope, Severity};

pub static EXCEPTION_HANDLING: Rule = Rule {
    name: "exception-handling",
    severity: Severity::Error,
    summary: "An exception-handling instruction is misplaced or wrongly connected.",
    explanation: "A function that handles exceptions names a `personality`. An unwind edge leads \
        to a block that starts with a pad (`landingpad`, `catchswitch` or `cleanuppad`), and \
        nothing else leads there. A `catchpad` is entered only from its `catchswitch`.",
    wrong: "declare void @g()\n\ndefine void @f() personality ptr @g {\n  invoke void @g() to label %ok unwind label %bad\nok:\n  ret void\nbad:\n  unreachable\n}\n",
    right: "declare void @g()\n\ndefine void @f() personality ptr @g {\n  invoke void @g() to label %ok unwind label %bad\nok:\n  ret void\nbad:\n  %e = landingpad { ptr, i32 } cleanup\n  unreachable\n}\n",
};

pub struct PadCheck<'a> {
    checker: &'a Checker<'a>,
    scope: &'a Scope<'a>,
    body: &'a Body,
    is_valid: bool,
    /// The first `landingpad` or `resume`, whose exception type the others must have.
    first_typed: Option<&'a Instruction>,
    first_needing_personality: Option<&'a Instruction>,
    has_funclets: bool,
}

impl<'a> PadCheck<'a> {
    pub fn new(checker: &'a Checker<'a>, scope: &'a Scope<'a>) -> Self {
        let (first_typed, first_needing_personality, has_funclets) = Default::default();
        let (body, is_valid) = (scope.body, true);
        Self {
            checker,
            scope,
            body,
            is_valid,
            first_typed,
            first_needing_personality,
            has_funclets,
        }
    }

    #[inline]
    pub fn visit_instruction(&mut self, instruction: &'a Instruction) {
        use Opcode::*;
        match instruction.opcode {
            LandingPad | Resume => {
                let first = *self.first_typed.get_or_insert(instruction);
                self.check_exception_type(instruction, first);
            }
            CatchSwitch | CatchPad | CleanupPad | CatchRet | CleanupRet => self.has_funclets = true,
            Invoke => {}
            _ => return,
        }
        if instruction.opcode.is_pad() || instruction.opcode == Resume {
            self.first_needing_personality.get_or_insert(instruction);
        }
        self.check_instruction(instruction);
    }

    pub fn finish(self) {
        let Self { checker, scope, .. } = self;
        let lacks_personality = scope.function.personality.is_none() && !scope.function.is_broken;
        if let Some(first) = self.first_needing_personality.filter(|_| lacks_personality) {
            let message = format_args!("'{}' needs a function with a 'personality'", first.opcode);
            checker
                .report(&EXCEPTION_HANDLING, first.opcode_span(), message)
                .related(scope.global.name_span, "this function has none");
        }
        if self.has_funclets && self.is_valid {
            super::funclets::check(checker, scope);
        }
    }
}

/// The first non-phi instruction of `block`.
pub fn leader<'a>(view: &View, body: &'a Body, block: BlockId) -> Option<&'a Instruction> {
    skip_debug_calls(view, body.instructions_of(block))
        .find(|instruction| instruction.opcode != Opcode::Phi)
}

/// Where an `invoke`, `cleanupret` or `catchswitch` unwinds to, unless that is the caller.
pub fn unwind_operand(terminator: &Instruction) -> Option<&Operand> {
    let unwinds =
        matches!(terminator.opcode, Opcode::Invoke | Opcode::CleanupRet | Opcode::CatchSwitch);
    terminator.operands.last().filter(|_| unwinds && !terminator.details().unwinds_to_caller)
}

impl PadCheck<'_> {
    fn report(&mut self, span: Span, message: impl std::fmt::Display) {
        self.checker.report(&EXCEPTION_HANDLING, span, message);
        self.is_valid = false;
    }

    fn check_instruction(&mut self, instruction: &Instruction) {
        use Opcode::*;
        match instruction.opcode {
            LandingPad => self.check_clauses(instruction),
            CatchPad => self.check_token(instruction, &[CatchSwitch], "a 'catchswitch'"),
            CatchRet => self.check_token(instruction, &[CatchPad], "a 'catchpad'"),
            CleanupRet => self.check_token(instruction, &[CleanupPad], "a 'cleanuppad'"),
            CatchSwitch | CleanupPad if !matches!(instruction.operands[0].value, Value::None) => {
                self.check_token(
                    instruction,
                    &[CatchPad, CleanupPad],
                    "'none', a 'catchpad' or a 'cleanuppad'",
                );
            }
            _ => {}
        }
        let unwind = unwind_operand(instruction);
        if let Some(unwind) = unwind {
            match instruction.opcode {
                Invoke => self.check_destination(
                    unwind,
                    &[LandingPad, CatchSwitch, CleanupPad],
                    "a 'landingpad', 'catchswitch' or 'cleanuppad'",
                ),
                _ => self.check_destination(
                    unwind,
                    &[CatchSwitch, CleanupPad],
                    "a 'catchswitch' or 'cleanuppad'",
                ),
            }
        }
        if instruction.opcode == CatchSwitch {
            for handler in instruction
                .destinations()
                .filter(|to| unwind.is_none_or(|unwind| unwind.span != to.span))
            {
                self.check_destination(handler, &[CatchPad], "a 'catchpad'");
            }
        }
        if instruction.opcode.is_pad() {
            self.check_position(instruction);
        }
    }

    fn check_token(&mut self, instruction: &Instruction, opcodes: &[Opcode], expected: &str) {
        let token = &instruction.operands[0];
        if token.local().is_some_and(|local| self.body[local].ty != token.ty) {
            self.is_valid = false;
        } else if self
            .body
            .definition_of(token)
            .is_none_or(|source| !opcodes.contains(&source.opcode))
        {
            self.report(
                token.span,
                format_args!("this '{}' needs {expected} here", instruction.opcode),
            );
        }
    }

    fn check_destination(&mut self, destination: &Operand, opcodes: &[Opcode], expected: &str) {
        let Some(block) = self.body.block_of(destination) else { return };
        let instructions = self.body.instructions_of(block);
        match leader(self.checker.view, self.body, block).map(|first| first.opcode) {
            Some(opcode) if opcodes.contains(&opcode) => {}
            // A misplaced pad is reported at its own position.
            _ if instructions.iter().any(|other| {
                other.opcode == Opcode::Invalid || opcodes.contains(&other.opcode)
            }) =>
            {
                self.is_valid = false
            }
            _ => self.report(
                destination.span,
                format_args!("block '%{}' must start with {expected}", self.body.block_name(block)),
            ),
        }
    }

    fn check_position(&mut self, pad: &Instruction) {
        let (body, opcode) = (self.body, pad.opcode);
        if pad.block == BlockId(0) {
            return self.report(
                pad.opcode_span(),
                format_args!("a '{opcode}' cannot be in the entry block"),
            );
        }
        if leader(self.checker.view, body, pad.block)
            .is_some_and(|first| first.span != pad.span && first.opcode != Opcode::Invalid)
        {
            return self.report(
                pad.opcode_span(),
                format_args!(
                    "a '{opcode}' must be the first instruction of its block, after any phis"
                ),
            );
        }
        let parent = pad.operands.first().and_then(|token| body.definition_of(token));
        for terminator in self
            .scope
            .flow()
            .predecessors(pad.block)
            .iter()
            .filter_map(|&from| body.terminator(from))
        {
            let unwind = unwind_operand(terminator).map(|unwind| unwind.span);
            let is_wrong = |edge: &&Operand| match (opcode, terminator.opcode) {
                _ if Some(edge.span) == unwind => false,
                (Opcode::CatchPad, Opcode::CatchSwitch) => parent.is_some_and(|parent| {
                    parent.opcode == Opcode::CatchSwitch && parent.span != terminator.span
                }),
                (_, from) => from != Opcode::CatchSwitch,
            };
            if let Some(edge) = terminator
                .destinations()
                .filter(|to| body.block_of(to) == Some(pad.block))
                .find(is_wrong)
            {
                let way =
                    if opcode == Opcode::CatchPad { "its own 'catchswitch'" } else { "unwinding" };
                let name = body.block_name(pad.block);
                self.report(
                    edge.span,
                    format_args!(
                        "block '%{name}' starts with a '{opcode}', so only {way} may lead to it"
                    ),
                );
            }
        }
    }

    fn check_clauses(&mut self, pad: &Instruction) {
        if pad.operands.is_empty() && pad.flags.is_empty() {
            self.report(
                pad.opcode_span(),
                "a 'landingpad' needs 'cleanup', a 'catch' or a 'filter'",
            );
        }
        for (clause, &is_filter) in pad
            .operands
            .iter()
            .zip(&pad.details().filters)
            .filter(|(clause, _)| !clause.is_unknown())
        {
            let view = self.checker.view;
            let is_array = matches!(clause.ty.kind(), TypeKind::Array { .. });
            let is_filter =
                if view.version().has(Feature::ClausesByType) { is_array } else { is_filter };
            let is_list = is_array && (is_zero(view, clause) || is_list(view, clause));
            if !clause.is_constant() {
                self.report(clause.span, "a clause must be a constant");
            } else if is_filter && !is_list {
                self.report(
                    clause.full_span(),
                    "a 'filter' takes an array of constant pointers, or 'zeroinitializer'",
                );
            } else if !is_filter && !clause.ty.is_pointer() {
                self.report(
                    clause.type_span,
                    format_args!("a 'catch' takes a pointer, not '{}'", clause.ty),
                );
            }
        }
    }

    /// Every `landingpad` and `resume` of a function handles one type.
    fn check_exception_type(&mut self, instruction: &Instruction, first: &Instruction) {
        let [(ty, span), (expected, origin)] =
            [instruction, first].map(|handler| match handler.explicit_type() {
                Some(explicit) => (explicit.value, explicit.span),
                None => (&handler.operands[0].ty, handler.operands[0].type_span),
            });
        if !ty.agrees(expected) {
            let message =
                format_args!("this function's exceptions have type '{expected}', not '{ty}'");
            self.checker
                .report(&EXCEPTION_HANDLING, span, message)
                .related(origin, "first handled here");
        }
    }
}
