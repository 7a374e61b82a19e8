//! Branches and calls that have no valid destination.

use llvet_analysis::{Evaluator, Known, Origin, Step, is_null_valid};
use llvet_ir::{Body, Opcode, Type};
use llvet_verify::{Rule, Severity};

use super::access::NULL_POINTER;
use super::poison;
use super::reporter::Reporter;

pub static UNDEFINED_CONTROL_FLOW: Rule = Rule {
    name: "undefined-control-flow",
    severity: Severity::Warning,
    summary: "A branch or a call has no valid destination, or `@main` always reaches `unreachable`.",
    explanation: "`indirectbr` can jump only to the address of a block that it lists, and such an \
        address cannot be called.",
    wrong: "define void @f() {\n  indirectbr ptr blockaddress(@f, %b), [label %a]\na:\n  br label %b\nb:\n  ret void\n}\n",
    right: "define void @f() {\n  indirectbr ptr blockaddress(@f, %a), [label %a]\na:\n  br label %b\nb:\n  ret void\n}\n",
};

pub fn check_branch(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    let instruction = step.instruction;
    let is_indirect = instruction.opcode == Opcode::IndirectBr;
    let role = if is_indirect { "the destination" } else { "the branch condition" };
    if poison::check_operand(reporter, evaluator, step, 0, role) || !is_indirect {
        return;
    }
    let origin = step.operands[0].pointer().map(|it| evaluator.get_object(it.object).origin);
    let mut names =
        instruction.destinations().filter_map(|it| it.local()).map(|it| &evaluator.body()[it].name);
    let message = match (step.operands[0], origin) {
        _ if instruction.operands.len() == 1 => "this 'indirectbr' lists no destination".into(),
        (_, Some(Origin::Block(address)))
            if address.function.value != reporter.global.name
                || !names.any(|it| *it == address.block.value) =>
        {
            format!(
                "this 'indirectbr' does not list '%{}' of '@{}'",
                address.block.value, address.function.value
            )
        }
        (Known::Bits(0), _) | (_, Some(Origin::Global(_) | Origin::Stack(_) | Origin::Heap)) => {
            "the destination is not the address of a block".into()
        }
        _ => return,
    };
    reporter.report_at(&UNDEFINED_CONTROL_FLOW, instruction.operands[0].span, message);
}

pub fn check_callee(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    let callee = &step.instruction.operands[0];
    match step.operands[0] {
        Known::Unknown => {}
        Known::Bits(0)
            if callee.ty == Type::PTR && !is_null_valid(reporter.view, reporter.function) =>
        {
            reporter.report_at(&NULL_POINTER, callee.span, "call of a null pointer");
        }
        Known::Pointer(pointer) => {
            if let Origin::Block(_) = evaluator.get_object(pointer.object).origin {
                reporter.report_at(
                    &UNDEFINED_CONTROL_FLOW,
                    callee.span,
                    "call of the address of a block",
                );
            }
        }
        _ => _ = poison::check_operand(reporter, evaluator, step, 0, "the callee"),
    }
}

/// Any other function may consist of `unreachable`, because it need not be called.
pub fn check_unreachable(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    if reporter.global.name.bytes() == b"main"
        && evaluator.is_unconditional()
        && !has_side_effects(evaluator.body())
    {
        let message = "'@main' always reaches 'unreachable', which is undefined behavior";
        reporter.report_at(&UNDEFINED_CONTROL_FLOW, step.instruction.opcode_span(), message);
    }
}

/// Whether an instruction of `body` can end the program: a call, or a volatile access.
fn has_side_effects(body: &Body) -> bool {
    body.instructions
        .iter()
        .any(|it| it.opcode.is_call() || it.flag(llvet_ir::Flag::Volatile).is_some())
}
