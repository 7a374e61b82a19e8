//! The condition and the operand bundles of `llvm.assume`.

use llvet_analysis::{Evaluator, Known, Step};
use llvet_ir::{Bundle, Call};

use super::constraints::{Constraint, Subject, VIOLATED_CONSTRAINT};
use super::poison;
use super::reporter::Reporter;
use super::value::ValueSummary;

pub fn check(reporter: &Reporter, evaluator: &Evaluator, step: &Step, call: Call) {
    poison::check_operand(reporter, evaluator, step, 1, "the assumed condition");
    // On a conditional path, a false assumption is how compilers mark the path as unreachable.
    if step.operands[1] == Known::Bits(0) && evaluator.is_unconditional() {
        let message = "the assumed condition is false, which is undefined behavior";
        reporter.report_at(&VIOLATED_CONSTRAINT, call.arguments[0].span, message);
    }
    for bundle in &call.details.bundles {
        check_bundle(reporter, evaluator, step, bundle);
    }
}

fn check_bundle(
    reporter: &Reporter,
    evaluator: &Evaluator,
    step: &Step,
    bundle: &Bundle,
) -> Option<()> {
    let (&value, rest) = step.operands[bundle.operands.clone()].split_first()?;
    let get_number = || u64::try_from(rest.first()?.bits()?).ok();
    let constraint = match &*bundle.tag.bytes() {
        b"noundef" => Some(Constraint::NoUndef),
        b"nonnull" => Some(Constraint::NonNull),
        b"align" => {
            // Only null has an alignment that is not a power of two.
            let get_alignment = |it: u64| if it.is_power_of_two() { it } else { 1 << 32 };
            let has_offset = rest.get(1).is_some_and(|&it| it != Known::Bits(0));
            get_number()
                .filter(|_| !has_offset)
                .map(|it| Constraint::Align(get_alignment(it), None))
        }
        tag @ (b"dereferenceable" | b"dereferenceable_or_null") => {
            let (size, allows_null) = (get_number().filter(|&it| it > 0)?, tag.ends_with(b"null"));
            Some(Constraint::Dereferenceable { size, allows_null })
        }
        _ => return None,
    };
    let mut indices = bundle.operands.clone();
    if !indices.any(|it| {
        poison::check_operand(reporter, evaluator, step, it, "the operand of this assumption")
    }) {
        let operand = &step.instruction.operands[bundle.operands.start];
        let value = &ValueSummary::new(evaluator, value, &operand.ty);
        Subject { value, span: operand.span, role: "operand" }.check(
            reporter,
            &constraint?,
            bundle.span,
        );
    }
    Some(())
}
