//! Arithmetic that is undefined, or whose result is always poison.

use llvet_analysis::{Cause, CauseKind, Evaluator, Known, Step, Violation, sign_extend};
use llvet_ir::Opcode;
use llvet_verify::{Rule, Safety, Severity};

use super::poison;
use super::reporter::Reporter;

pub static INVALID_DIVISION: Rule = Rule {
    name: "invalid-division",
    severity: Severity::Warning,
    summary: "An integer is divided by zero, or the smallest signed integer by -1.",
    explanation: "Both are undefined behavior, for a remainder too and in any lane of a vector. LLVM \
        does not promise a trap: it may delete the path instead.",
    wrong: "define i32 @f(i32 %x) {\n  %r = sdiv i32 %x, 0\n  ret i32 %r\n}\n",
    right: "define i32 @f(i32 %x) {\n  %r = sdiv i32 %x, 2\n  ret i32 %r\n}\n",
};

pub static OVERSIZED_SHIFT: Rule = Rule {
    name: "oversized-shift",
    severity: Severity::Warning,
    summary: "A shift amount is not less than the width of the shifted type.",
    explanation: "The result is poison, and not 0 or what the hardware would give. Extend the value \
        before the shift, or mask the amount.",
    wrong: "define i16 @f(i16 %x) {\n  %r = shl i16 %x, 16\n  ret i16 %r\n}\n",
    right: "define i32 @f(i16 %x) {\n  %w = zext i16 %x to i32\n  %r = shl i32 %w, 16\n  ret i32 %r\n}\n",
};

pub static LANE_INDEX: Rule = Rule {
    name: "lane-index",
    severity: Severity::Warning,
    summary: "The index of `extractelement` or `insertelement` is past the last lane.",
    explanation: "The result is poison. Lanes are numbered from 0, and the index is unsigned.",
    wrong: "define i32 @f(<4 x i32> %v) {\n  %r = extractelement <4 x i32> %v, i32 4\n  ret i32 %r\n}\n",
    right: "define i32 @f(<4 x i32> %v) {\n  %r = extractelement <4 x i32> %v, i32 3\n  ret i32 %r\n}\n",
};

pub static POISON_RESULT: Rule = Rule {
    name: "poison-result",
    severity: Severity::Warning,
    summary: "Constant operands violate a flag or the range of a conversion, so the result is poison.",
    explanation: "`nsw`, `nuw`, `exact`, `disjoint`, `nneg`, `samesign`, `nnan` and `ninf` are promises \
        about the operands. `fptosi` and `fptoui` promise that the value fits, and the last argument \
        of `llvm.abs`, `llvm.ctlz` and `llvm.cttz` excludes one input.",
    wrong: "define i8 @f() {\n  %r = add nsw i8 100, 100\n  ret i8 %r\n}\n",
    right: "define i8 @f() {\n  %r = add i8 100, 100\n  ret i8 %r\n}\n",
};

fn get_rule(violation: Violation) -> &'static Rule {
    match violation {
        Violation::ShiftAmount => &OVERSIZED_SHIFT,
        Violation::LaneIndex => &LANE_INDEX,
        Violation::Flag(_) | Violation::Domain => &POISON_RESULT,
    }
}

/// Whether the instruction that creates the poison of `cause` has its own diagnostic.
pub fn is_reported(reporter: &Reporter, cause: &Cause) -> bool {
    matches!(cause.kind, CauseKind::Violation(violation, _)
        if reporter.has_report(get_rule(violation), (cause.span, 0)))
}

/// Reports an instruction that creates poison in all its lanes. Vectorized code leaves poison in
/// the lanes that it discards.
#[inline]
pub fn check_result(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    if let Known::Poison(cause) = step.result
        && let Cause { span, kind: CauseKind::Violation(violation, description) } =
            evaluator.get_cause(cause)
        && step.instruction.span.contains(*span)
    {
        let message = format_args!("the result is poison: {description}");
        reporter.report(get_rule(*violation), (*span, 0), *span, message, |report| {
            if let Violation::Flag(flag) = violation {
                let title = format_args!("Remove '{flag}'");
                report.fix(Safety::Unsafe, title, |editor| editor.delete_word(*span));
            }
        });
    }
}

pub fn check_division(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    let Step { instruction, operands: &[dividend, divisor], .. } = *step else { return };
    if poison::check_operand(reporter, evaluator, step, 1, "the divisor") {
        return;
    }
    let span = instruction.operands[1].span;
    let width = instruction.ty.scalar_bits().unwrap_or(u32::MAX);
    let is_signed =
        matches!(instruction.opcode, Opcode::SDiv | Opcode::SRem) && width <= u128::BITS;
    let lane_count =
        evaluator.get_elements(&dividend).len().max(evaluator.get_elements(&divisor).len());
    for lane in 0..lane_count {
        let [left, right] = [dividend, divisor].map(|it| evaluator.get_element(it, lane).bits());
        let description = match (left, right) {
            (_, Some(0)) => "division by zero".to_owned(),
            (Some(left), Some(right))
                if is_signed && left == 1 << (width - 1) && sign_extend(right, width) == -1 =>
            {
                format!("{} / -1 overflows 'i{width}'", sign_extend(left, width))
            }
            _ => continue,
        };
        let suffix = if lane_count > 1 { format!(" in lane {lane}") } else { String::new() };
        let message = format_args!("{description}{suffix}, which is undefined behavior");
        return reporter.report_at(&INVALID_DIVISION, span, message);
    }
}
