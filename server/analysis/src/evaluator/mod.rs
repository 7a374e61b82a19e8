//! Abstract interpretation of a function in one pass, in reverse post-order.
//!
//! It propagates constants, poison and pointers through instructions and memory, and skips the
//! blocks that constant branch conditions make unreachable. A value that depends on a loop's back
//! edge is unknown, so no block is visited twice.

mod calls;
mod constants;
mod contents;
mod memory;
mod objects;
mod operations;
mod pointers;
mod schedule;
mod vectors;

use llvet_db::View;
use llvet_ir::{Body, Function, Instruction, LocalId, Name, Opcode, Span, Type};
use rustc_hash::FxHashMap;

pub use self::contents::StringContents;
use self::memory::Memory;
pub use self::memory::{Deallocation, get_accessed_operand};
pub use self::pointers::is_null_valid;
use self::schedule::{Exits, Schedule};
use crate::{Callee, Cause, CauseId, CauseKind, Flow, Known, Object, ObjectId};

/// The evaluation of one instruction.
pub struct Step<'a, 's> {
    pub instruction: &'a Instruction,
    /// One for each of the instruction's operands. A direct callee is unknown.
    pub operands: &'s [Known],
    pub result: Known,
    pub callee: Callee,
}

pub struct Evaluator<'a> {
    view: &'a View<'a>,
    function: &'a Function,
    body: &'a Body,
    schedule: Schedule<'a>,
    values: Vec<Known>,
    /// By local: a `phi` takes it from a back edge, so what it points to escapes.
    is_loop_carried: Vec<bool>,
    elements: Vec<Known>,
    causes: Vec<Cause>,
    objects: Vec<Object<'a>>,
    globals: FxHashMap<&'a Name, Option<ObjectId>>,
    memory: Memory<'a>,
}

impl<'a> Evaluator<'a> {
    /// Evaluates `body`, and calls `visit` on each instruction that can execute, before its side
    /// effects apply. The results are meaningful only if the function has no errors.
    pub fn run(
        view: &'a View<'a>,
        function: &'a Function,
        body: &'a Body,
        flow: &'a Flow,
        mut visit: impl FnMut(&mut Self, &Step<'a, '_>),
    ) -> Self {
        let order = flow.reverse_postorder();
        let mut evaluator = Self {
            view,
            function,
            body,
            schedule: Schedule::new(flow, &order, body.blocks.len()),
            values: vec![Known::Unknown; body.locals.len()],
            is_loop_carried: vec![false; body.locals.len()],
            elements: Vec::new(),
            causes: Vec::new(),
            objects: Vec::with_capacity(body.locals.len() / 2),
            globals: FxHashMap::default(),
            memory: Memory::new(body),
        };
        evaluator.define_parameters();
        let mut operands = Vec::with_capacity(16);
        for block in order {
            if evaluator.schedule.enter(block) {
                let mut instructions = body.instructions_of(block).iter();
                let exits =
                    instructions.find_map(|it| evaluator.step(it, &mut operands, &mut visit));
                evaluator.schedule.leave(exits.unwrap_or(Exits::None));
            }
        }
        evaluator
    }

    /// Returns the exits of the block if execution ends at `instruction`.
    fn step(
        &mut self,
        instruction: &'a Instruction,
        operands: &mut Vec<Known>,
        visit: &mut impl FnMut(&mut Self, &Step<'a, '_>),
    ) -> Option<Exits> {
        let call = instruction.as_call();
        let is_direct = call.is_some_and(|call| call.callee.global().is_some());
        operands.clear();
        operands.extend(is_direct.then_some(Known::Unknown));
        for operand in &instruction.operands[usize::from(is_direct)..] {
            operands.push(self.evaluate_operand(operand));
        }
        if is_unreachable_marker(instruction) {
            return Some(Exits::None);
        }
        let callee = call.map_or(Callee::Other, |call| self.identify_callee(call));
        let mut result = match call {
            Some(call) => self.evaluate_call(call, callee, &operands[1..]),
            None => self.evaluate_operation(instruction, operands),
        };
        if let Some(local) = instruction.result {
            if result == Known::Unknown && instruction.ty.is_pointer() {
                result = self.create_opaque_object(local);
            }
            self.values[local.index()] = result;
            if self.is_loop_carried[local.index()] {
                self.escape(result);
            }
        }
        let step = Step { instruction, operands, result, callee };
        visit(self, &step);
        self.apply_effects(&step);
        self.find_exits(&step)
    }

    fn find_exits(&self, step: &Step) -> Option<Exits> {
        let Step { instruction, operands, callee, .. } = *step;
        let taken = match (instruction.opcode, operands) {
            (Opcode::Call, _) => {
                let is_final = matches!(callee, Callee::Exit | Callee::Throw)
                    || (callee == Callee::Assume && operands[1] == Known::Bits(0));
                return is_final.then_some(Exits::None);
            }
            (Opcode::Br, [Known::Bits(condition), _, _]) => 1 + usize::from(*condition == 0),
            (Opcode::Switch, [condition @ Known::Bits(_), _, cases @ ..]) => cases
                .iter()
                .step_by(2)
                .position(|case| case == condition)
                .map_or(1, |it| 2 * it + 3),
            (opcode, _) => return opcode.is_terminator().then_some(Exits::All),
        };
        let destination = instruction.operands.get(taken).and_then(|it| self.body.block_of(it));
        Some(destination.map_or(Exits::All, Exits::Only))
    }

    pub fn body(&self) -> &'a Body {
        self.body
    }

    pub fn get_value(&self, local: LocalId) -> Known {
        self.values[local.index()]
    }

    pub fn get_cause(&self, cause: CauseId) -> &Cause {
        &self.causes[cause.0 as usize]
    }

    /// Whether every execution of the function that terminates reaches the current block.
    pub fn is_unconditional(&self) -> bool {
        self.schedule.is_unconditional
    }

    fn create_cause(&mut self, span: Span, kind: CauseKind) -> CauseId {
        self.causes.push(Cause { span, kind });
        CauseId(self.causes.len() as u32 - 1)
    }
}

/// Whether `instruction` is a store that a pass inserts in place of `unreachable` when it must not
/// change the control-flow graph: `store i1 true, ptr poison`, or a store of poison to null.
fn is_unreachable_marker(instruction: &Instruction) -> bool {
    use llvet_ir::Value::{Boolean, Null, Poison, Undef};
    match (instruction.opcode, &*instruction.operands) {
        (Opcode::Store, [value, pointer]) => match (&value.value, &pointer.value) {
            (Boolean(true), Poison | Undef) => true,
            (Poison | Undef, Null) => pointer.ty == Type::PTR,
            _ => false,
        },
        _ => false,
    }
}
