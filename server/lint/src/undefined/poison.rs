//! Poison, `undef` and uninitialized memory, where a defined value is required.

use std::fmt::Display;

use llvet_analysis::{CauseKind, Evaluator, Known, Step};
use llvet_ir::{Opcode, Span};
use llvet_verify::{Rule, Severity};

use super::arithmetic;
use super::reporter::Reporter;
use super::value::Undefined;

pub static POISON_USE: Rule = Rule {
    name: "poison-use",
    severity: Severity::Warning,
    summary: "Poison or `undef` is used where that is undefined behavior.",
    explanation: "A branch condition, an accessed pointer, a callee, a divisor and a `noundef` value \
        must be defined. The optimizer deletes a path on which one is not. `freeze` turns poison \
        into an arbitrary defined value. `store i1 true, ptr poison`, with which passes mark \
        unreachable code, is not reported.",
    wrong: "define noundef i32 @f() {\n  ret i32 poison\n}\n",
    right: "define noundef i32 @f() {\n  ret i32 0\n}\n",
};

pub static UNINITIALIZED_READ: Rule = Rule {
    name: "uninitialized-read",
    severity: Severity::Warning,
    summary: "A value is read from memory that nothing has written, and then used.",
    explanation: "The memory of an `alloca` or of `malloc` holds `undef` until it is written. Copying \
        it is well defined, and front ends do so for padding and bit fields, so the read is reported \
        only if its value is computed with, must be defined, or is that of a scalar variable and \
        leaves the function.",
    wrong: "define i32 @f() {\n  %p = alloca i32\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n",
    right: "define i32 @f() {\n  %p = alloca i32\n  store i32 0, ptr %p\n  \
        %v = load i32, ptr %p\n  ret i32 %v\n}\n",
};

/// Reports operand `index` if it is undefined, and returns whether it is.
pub fn check_operand(
    reporter: &Reporter,
    evaluator: &Evaluator,
    step: &Step,
    index: usize,
    role: &str,
) -> bool {
    let undefined = step.operands.get(index).and_then(|&it| Undefined::find(evaluator, it));
    undefined
        .inspect(|it| report(reporter, it, step.instruction.operands[index].span, role, None))
        .is_some()
}

/// Reports the use at `span`, which `role` describes. `requirement` is the attribute that forbids it.
pub fn report(
    reporter: &Reporter,
    undefined: &Undefined,
    span: Span,
    role: impl Display,
    requirement: Option<Span>,
) {
    let Undefined { cause, is_poison, is_partial } = undefined;
    let word = if *is_poison { "poison" } else { "undef" };
    let source = match &cause.kind {
        CauseKind::Uninitialized { object, .. } => {
            return report_uninitialized(reporter, cause.span, *object, span);
        }
        CauseKind::Violation(..) if arithmetic::is_reported(reporter, cause) => return,
        CauseKind::Violation(_, description) => format!("poison arises here: {description}"),
        CauseKind::Literal => format!("the {word} comes from here"),
    };
    let verb = if *is_partial { "has an element that is" } else { "is" };
    let message = format_args!("{role} {verb} {word}, which is undefined behavior");
    reporter.report(&POISON_USE, (cause.span, 0), span, message, |report| {
        if !span.contains(cause.span) {
            report.related(cause.span, source);
        }
        if let Some(requirement) = requirement {
            report.related(requirement, "required here");
        }
    });
}

fn report_uninitialized(reporter: &Reporter, read: Span, object: Span, user: Span) {
    let message = format_args!("this reads uninitialized memory of {}", reporter.quote(object));
    reporter.report(&UNINITIALIZED_READ, (object, 0), read, message, |report| {
        report.related(object, "allocated here");
        if user != read {
            report.related(user, "the value is used here");
        }
    });
}

/// Reports the uses of uninitialized memory that are not undefined behavior but have no purpose.
pub fn check_uninitialized_operands(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    use Opcode::*;
    let Step { instruction, operands, .. } = *step;
    let is_local =
        |it: Known| it.pointer().is_some_and(|it| evaluator.get_object(it.object).is_local());
    let needs_scalar_variable = match instruction.opcode {
        Add | Sub | Mul | UDiv | SDiv | URem | SRem | ICmp | FCmp | SExt | SiToFp | UiToFp => false,
        opcode if opcode.is_float_binary() => false,
        Store if is_local(operands[1]) => return,
        Ret | Call | Invoke | Store | ZExt | Xor | Shl | LShr | AShr | FNeg | FpExt | FpTrunc
        | FpToSi | FpToUi | GetElementPtr => true,
        _ => return,
    };
    for (operand, &value) in instruction.operands.iter().zip(operands) {
        if let Known::Undef(cause) = value
            && let cause = evaluator.get_cause(cause)
            && let CauseKind::Uninitialized { object, is_scalar_variable } = cause.kind
            && (is_scalar_variable || !needs_scalar_variable)
        {
            report_uninitialized(reporter, cause.span, object, operand.span);
        }
    }
}
