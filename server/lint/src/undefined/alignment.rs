//! Alignment that a pointer does not have.

use llvet_analysis::{Evaluator, Origin, Step, get_accessed_operand};
use llvet_ir::{Opcode, Span};
use llvet_verify::{Report, Rule, Safety, Severity};

use super::reporter::Reporter;
use super::value::{Address, ValueSummary};

pub static MISALIGNED_POINTER: Rule = Rule {
    name: "misaligned-pointer",
    severity: Severity::Warning,
    summary: "An access or an `align` attribute claims more alignment than its pointer has.",
    explanation: "The code generator may select an instruction that faults on such an address. An \
        access without `align` claims the ABI alignment of its type. An object whose address the \
        function converts to an integer is exempt, since the code may have tested its alignment.",
    wrong: "define void @f() {\n  %p = alloca [4 x i32], align 4\n  \
        store <4 x i32> zeroinitializer, ptr %p, align 16\n  ret void\n}\n",
    right: "define void @f() {\n  %p = alloca [4 x i32], align 16\n  \
        store <4 x i32> zeroinitializer, ptr %p, align 16\n  ret void\n}\n",
};

pub fn check_instruction(
    reporter: &Reporter,
    evaluator: &Evaluator,
    step: &Step,
    pointer: &ValueSummary,
) {
    let instruction = step.instruction;
    let (ValueSummary::Pointer(address), Some((index, ty))) =
        (pointer, get_accessed_operand(instruction))
    else {
        return;
    };
    let (operand, explicit) = (&instruction.operands[index], instruction.alignment());
    let is_plain = matches!(instruction.opcode, Opcode::Load | Opcode::Store);
    let get_implicit = || match is_plain {
        // `llvm-as` does not infer a data layout, and `opt` does.
        true => Some(
            reporter.view.layout(ty)?.alignment.min(reporter.view.target_layout(ty)?.alignment),
        ),
        false => evaluator.get_store_size(ty),
    };
    let Some(required) = explicit.map(|it| it.value).or_else(get_implicit) else { return };
    let span = explicit.map_or(operand.span, |it| it.span);
    check(reporter, address, required, span, instruction.opcode.into(), |report, actual| {
        let title = format_args!("Lower the alignment to {actual}");
        match explicit {
            _ if !is_plain || instruction.flag(llvet_ir::Flag::Atomic).is_some() => report,
            Some(_) => report.fix_by_replacing(Safety::Unsafe, title, span, actual),
            None => report.fix_by_replacing(
                Safety::Unsafe,
                title,
                span.after(),
                format_args!(", align {actual}"),
            ),
        };
        let origin =
            step.operands[index].pointer().map(|it| evaluator.get_object(it.object).origin);
        let declared = match origin {
            Some(Origin::Stack(alloca)) => alloca.alignment(),
            Some(Origin::Global(global)) => global.qualifiers.alignment,
            _ => None,
        };
        let is_sufficient =
            address.offset.is_some_and(|it| it.cast_unsigned().is_multiple_of(required));
        if let Some(declared) = declared.filter(|_| is_sufficient) {
            let name = reporter.quote(address.extent.span);
            let title = format_args!("Raise the alignment of {name} to {required}");
            report.fix_by_replacing(Safety::Unsafe, title, declared.span, required);
        }
    });
}

/// Reports at `span` unless `address` may have the alignment `required`, and passes the actual
/// alignment to `complete`. Returns whether it found a defect.
pub fn check(
    reporter: &Reporter,
    address: &Address,
    required: u64,
    span: Span,
    operation: &str,
    complete: impl FnOnce(&Report, u64),
) -> bool {
    let (extent, Some(offset)) = (address.extent, address.offset) else { return false };
    let actual = extent.get_alignment_at(offset);
    let is_exact = extent.is_alignment_exact || actual < extent.alignment;
    if actual >= required || !is_exact || address.is_observed {
        return false;
    }
    let position = if offset == 0 { String::new() } else { format!("offset {offset} of ") };
    let message = format_args!(
        "this {operation} requires alignment {required}, but {position}{} has alignment {actual}",
        reporter.quote(extent.span)
    );
    // Each instruction has its own alignment to repair.
    reporter.report(&MISALIGNED_POINTER, (span, 0), span, message, |report| {
        complete(report.related(extent.span, "defined here"), actual);
    });
    true
}
