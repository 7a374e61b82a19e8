//! Pointers that cannot be freed.

use llvet_analysis::{Evaluator, Known, Origin, Step};
use llvet_verify::{Rule, Severity};

use super::poison;
use super::reporter::Reporter;

pub static INVALID_FREE: Rule = Rule {
    name: "invalid-free",
    severity: Severity::Warning,
    summary: "A pointer is freed twice, or is not the start of a heap allocation.",
    explanation: "`free`, `realloc` and `operator delete` take null, or a pointer that an allocation \
        function returned and that has not been freed.",
    wrong: "declare void @free(ptr)\n\ndefine void @f(ptr %p) {\n  call void @free(ptr %p)\n  \
        call void @free(ptr %p)\n  ret void\n}\n",
    right: "declare void @free(ptr)\n\ndefine void @f(ptr %p) {\n  call void @free(ptr %p)\n  ret void\n}\n",
};

pub fn check_free(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    poison::check_operand(reporter, evaluator, step, 1, "the freed pointer");
    let Known::Pointer(pointer) = step.operands[1] else { return };
    let object = evaluator.get_object(pointer.object);
    let (definition, span) = (object.extent.span, step.instruction.operands[1].span);
    let name = reporter.quote(definition);
    let defined = (definition, "defined here");
    let (message, related) =
        match (object.origin, pointer.offset, evaluator.find_deallocation(pointer.object)) {
            _ if object.is_on_stack() => {
                (format!("this frees {name}, which is on the stack"), defined)
            }
            (Origin::Global(_), ..) => (format!("this frees the global {name}"), defined),
            (_, Some(0), Some(first)) => {
                (format!("{name} is freed twice"), (first.instruction.span, "first freed here"))
            }
            (Origin::Heap, Some(offset), _) if offset != 0 => {
                (format!("this frees offset {offset} of {name}, and not its start"), defined)
            }
            _ => return,
        };
    reporter.report(&INVALID_FREE, (definition, 0), span, message, |report| {
        report.related(related.0, related.1);
    });
}
