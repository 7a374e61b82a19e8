//! Stack memory that outlives its frame, or that grows in a loop.

use llvet_analysis::{Callee, Evaluator, Known, Origin, Step, find_cyclic_blocks};
use llvet_ir::{AttributeKind, BlockId, Call, Flag, Instruction, Name, Opcode, Span, Type};
use llvet_verify::{Checker, Facts, Rule, Safety, Scope, Severity};
use rustc_hash::FxHashSet;

use super::reporter::Reporter;

pub static RETURNED_STACK_ADDRESS: Rule = Rule {
    name: "returned-stack-address",
    severity: Severity::Warning,
    summary: "A function returns the address of an `alloca` or of a `byval` parameter.",
    explanation: "The return deallocates that memory, so the caller cannot access it. Allocate on the \
        heap, or let the caller pass the memory. An object that is never written is exempt if a \
        caller discards its address.",
    wrong: "define ptr @f() {\n  %p = alloca i32\n  store i32 1, ptr %p\n  ret ptr %p\n}\n",
    right: "define ptr @f(ptr %p) {\n  store i32 1, ptr %p\n  ret ptr %p\n}\n",
};

pub static TAIL_CALL_ALLOCA: Rule = Rule {
    name: "tail-call-alloca",
    severity: Severity::Warning,
    summary: "A `tail` call receives the address of an `alloca`.",
    explanation: "`tail` promises that the callee does not access the caller's stack. The optimizer \
        then deletes the stores to the `alloca`, and the frame may be gone before the call.",
    wrong: "declare void @g(ptr)\n\ndefine void @f() {\n  %p = alloca i32\n  tail call void @g(ptr %p)\n  ret void\n}\n",
    right: "declare void @g(ptr)\n\ndefine void @f() {\n  %p = alloca i32\n  call void @g(ptr %p)\n  ret void\n}\n",
};

pub static ALLOCA_IN_LOOP: Rule = Rule {
    name: "alloca-in-loop",
    severity: Severity::Warning,
    summary: "An `alloca` of constant size is in a loop.",
    explanation: "Each iteration takes more stack until the function returns, and `mem2reg` promotes \
        only the allocas of the entry block. A function that calls `llvm.stacksave` is exempt, and \
        so is `alloca i8, i64 N`, which is how C's `alloca` is compiled.",
    wrong: "define void @f() {\n  br label %loop\nloop:\n  %p = alloca i32\n  br label %loop\n}\n",
    right: "define void @f() {\n  %p = alloca i32\n  br label %loop\nloop:\n  br label %loop\n}\n",
};

/// A `ret` of the address of a stack object.
struct ReturnedAddress {
    function: Name,
    span: Span,
    object: Span,
    message: String,
}

/// Some call discards the pointer that this function returns.
pub struct DiscardedResult(pub Name);

impl ReturnedAddress {
    fn report(&self, checker: &Checker) {
        checker
            .report(&RETURNED_STACK_ADDRESS, self.span, &self.message)
            .related(self.object, "allocated here");
    }
}

pub fn check_return(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    let Some(value) = step.operands.first() else { return };
    let mut pointers = evaluator.get_elements(value).iter().filter_map(|it| it.pointer());
    let Some((id, extent)) = pointers.find_map(|pointer| {
        let object = evaluator.get_object(pointer.object);
        (object.is_on_stack() && object.extent.size != Some(0))
            .then_some((pointer.object, object.extent))
    }) else {
        return;
    };
    let message = format!(
        "this returns the address of {}, which the return deallocates",
        reporter.quote(extent.span)
    );
    let (function, span) = (reporter.global.name.clone(), step.instruction.operands[0].span);
    let returned = ReturnedAddress { function, span, object: extent.span, message };
    match evaluator.is_modified(id) {
        true => returned.report(reporter.checker),
        false => reporter.checker.record(returned),
    }
}

/// Reports the returned addresses of objects that hold no data, unless a caller discards them.
pub fn report_unwritten_addresses(checker: &Checker, facts: &Facts) {
    let mut addresses = facts.of::<ReturnedAddress>().peekable();
    if addresses.peek().is_some() {
        let discarded: FxHashSet<&Name> = facts.of::<DiscardedResult>().map(|it| &it.0).collect();
        addresses.filter(|it| !discarded.contains(&it.function)).for_each(|it| it.report(checker));
    }
}

pub fn check_tail_call(reporter: &Reporter, evaluator: &Evaluator, step: &Step, call: Call) {
    let Some(marker) =
        step.instruction.flags.iter().find(|it| matches!(it.value, Flag::Tail | Flag::MustTail))
    else {
        return;
    };
    // Other intrinsics are lowered in place, and few of them access their operands.
    let is_access =
        matches!(step.callee, Callee::Copy { .. } | Callee::Fill | Callee::InitializeList);
    if call.reserved_name().is_some() && !is_access {
        return;
    }
    for (index, (argument, value)) in call.arguments.iter().zip(&step.operands[1..]).enumerate() {
        let Known::Pointer(pointer) = value else { continue };
        let object = evaluator.get_object(pointer.object);
        if !matches!(object.origin, Origin::Stack(_)) || object.extent.size == Some(0) {
            continue;
        }
        let callee = call.callee.global().and_then(|name| reporter.view.global(name)?.function());
        let declared = callee.map_or(&[][..], |it| it.attributes.parameter(index));
        let mut attributes = call.details.attributes.parameter(index).iter().chain(declared);
        if attributes.any(|it| matches!(it.kind, AttributeKind::ByVal | AttributeKind::ReadNone)) {
            continue;
        }
        let name = reporter.quote(object.extent.span);
        let message = format_args!(
            "a '{}' call must not access the caller's stack, but it receives {name}",
            marker.value
        );
        return reporter.report(
            &TAIL_CALL_ALLOCA,
            (marker.span, 0),
            marker.span,
            message,
            |report| {
                report
                    .related(argument.span, "passed here")
                    .related(object.extent.span, "allocated here");
                let title = format_args!("Remove '{}'", marker.value);
                report.fix(Safety::Unsafe, title, |editor| editor.delete_word(marker.span));
            },
        );
    }
}

/// The allocas of constant size outside the entry block.
#[derive(Default)]
pub struct LoopAllocas<'a> {
    allocas: Vec<&'a Instruction>,
    is_stack_saved: bool,
}

impl<'a> LoopAllocas<'a> {
    #[inline]
    pub fn add(&mut self, step: &Step<'a, '_>) {
        let instruction = step.instruction;
        self.is_stack_saved |= step.callee == Callee::SaveStack;
        if instruction.opcode == Opcode::Alloca && instruction.block != BlockId(0) {
            let is_bytes = instruction.explicit_type().is_some_and(|it| *it.value == Type::I8);
            let is_fixed =
                instruction.operands.iter().all(|it| it.unsigned().is_some() && !is_bytes);
            if is_fixed && instruction.flag(Flag::Inalloca).is_none() {
                self.allocas.push(instruction);
            }
        }
    }

    pub fn check(&self, checker: &Checker, scope: &Scope) {
        if self.allocas.is_empty() || self.is_stack_saved {
            return;
        }
        let body = scope.body;
        let is_cyclic = find_cyclic_blocks(body, scope.flow());
        let mut entry_block = body.instructions_of(BlockId(0)).iter();
        let next = entry_block.find(|it| it.opcode != Opcode::Alloca);
        for alloca in self.allocas.iter().filter(|it| is_cyclic[it.block.index()]) {
            let message = "this 'alloca' is in a loop, so the stack grows with each iteration";
            let report = checker.report(&ALLOCA_IN_LOOP, alloca.opcode_span(), message);
            report.fix(Safety::Unsafe, "Move it to the entry block", |editor| {
                editor.move_instruction(body, alloca, next?)
            });
        }
    }
}
