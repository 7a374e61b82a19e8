//! Undefined behavior and poison in valid IR.
//!
//! One run of [`Evaluator`] drives all checks of a body. Those that need a callee's declaration or
//! an attribute group run later on a [`FunctionSummary`], so an edit there rechecks no body.

mod abi;
mod access;
mod aliasing;
mod alignment;
mod arithmetic;
mod assumptions;
mod constraints;
mod control;
mod effects;
mod format;
mod heap;
mod optimized;
mod poison;
mod reporter;
mod stack;
mod strings;
mod summary;
mod value;

use llvet_analysis::{Callee, Evaluator, Known, Step};
use llvet_ir::Opcode;
use llvet_verify::{Checker, Facts, RuleGroup, Scope};

use self::reporter::Reporter;
use self::summary::FunctionSummary;

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &abi::ABI_MISMATCH,
        &access::CONSTANT_WRITE,
        &access::NULL_POINTER,
        &access::OUT_OF_BOUNDS,
        &access::USE_AFTER_FREE,
        &aliasing::ALIASED_ARGUMENTS,
        &aliasing::OVERLAPPING_COPY,
        &alignment::MISALIGNED_POINTER,
        &arithmetic::INVALID_DIVISION,
        &arithmetic::LANE_INDEX,
        &arithmetic::OVERSIZED_SHIFT,
        &arithmetic::POISON_RESULT,
        &constraints::VIOLATED_CONSTRAINT,
        &control::UNDEFINED_CONTROL_FLOW,
        &effects::CONTRADICTED_ATTRIBUTE,
        &format::FORMAT_ARGUMENTS,
        &heap::INVALID_FREE,
        &poison::POISON_USE,
        &poison::UNINITIALIZED_READ,
        &stack::ALLOCA_IN_LOOP,
        &stack::RETURNED_STACK_ADDRESS,
        &stack::TAIL_CALL_ALLOCA,
        &strings::UNTERMINATED_STRING,
    ],
    body: check_body,
    module: check_module,
    ..RuleGroup::EMPTY
};

fn check_body(checker: &Checker, scope: &Scope) {
    // A fragment lacks the data layout and the attribute groups.
    if checker.is_fragment() {
        return;
    }
    let reporter = Reporter::new(checker, scope.global, scope.function, Some(scope.body));
    let mut summary = FunctionSummary::new(scope.global);
    let mut allocas = stack::LoopAllocas::default();
    Evaluator::run(checker.view, scope.function, scope.body, scope.flow(), |evaluator, step| {
        reporter.is_conditional.set(!evaluator.is_unconditional());
        arithmetic::check_result(&reporter, evaluator, step);
        check_step(&reporter, evaluator, step, &mut summary);
        if step.operands.iter().any(|it| matches!(it, Known::Undef(_))) {
            poison::check_uninitialized_operands(&reporter, evaluator, step);
        }
        allocas.add(step);
    });
    allocas.check(checker, scope);
    summary.defer(checker);
}

fn check_step<'a>(
    reporter: &Reporter,
    evaluator: &mut Evaluator<'a>,
    step: &Step<'a, '_>,
    summary: &mut FunctionSummary,
) {
    use Opcode::*;
    match step.instruction.opcode {
        Load | Store | AtomicRmw | CmpXchg => {
            access::check_instruction(reporter, evaluator, step, &mut summary.effects);
            constraints::check_attachments(reporter, evaluator, step);
        }
        Alloca => _ = poison::check_operand(reporter, evaluator, step, 0, "the element count"),
        UDiv | SDiv | URem | SRem => arithmetic::check_division(reporter, evaluator, step),
        Br | Switch | IndirectBr => control::check_branch(reporter, evaluator, step),
        Ret => {
            summary.effects.add_return(step.instruction, summary.calls.last());
            constraints::check_return(reporter, evaluator, step);
            stack::check_return(reporter, evaluator, step);
        }
        Unreachable => control::check_unreachable(reporter, evaluator, step),
        VaArg => access::check_argument_lists(reporter, evaluator, step),
        Resume => summary.effects.add_unwind(step.instruction),
        Call | Invoke | CallBr => check_call(reporter, evaluator, step, summary),
        _ => {}
    }
}

fn check_call<'a>(
    reporter: &Reporter,
    evaluator: &mut Evaluator<'a>,
    step: &Step<'a, '_>,
    summary: &mut FunctionSummary,
) {
    let Some(call) = step.instruction.as_call() else { return };
    let report_count = reporter.count_reports();
    control::check_callee(reporter, evaluator, step);
    match step.callee {
        Callee::Copy { may_overlap } => {
            access::check_transfer(reporter, evaluator, step, &mut summary.effects);
            if !may_overlap {
                aliasing::check_copy(reporter, evaluator, step);
            }
        }
        Callee::Fill => access::check_transfer(reporter, evaluator, step, &mut summary.effects),
        Callee::Free | Callee::Reallocate => heap::check_free(reporter, evaluator, step),
        Callee::InitializeList => access::check_argument_lists(reporter, evaluator, step),
        Callee::Assume => assumptions::check(reporter, evaluator, step, call),
        Callee::ReadStrings(indices) => {
            indices.iter().for_each(|&index| drop(strings::read(reporter, evaluator, step, index)));
        }
        Callee::Print { format } | Callee::Scan { format } => {
            format::check(reporter, evaluator, step, format);
        }
        Callee::Throw if step.instruction.opcode == Opcode::Call => {
            summary.effects.add_unwind(step.instruction);
        }
        _ => {}
    }
    stack::check_tail_call(reporter, evaluator, step, call);
    // The attributes of a library function restate what its own check has reported.
    let has_report = reporter.count_reports() > report_count;
    summary.add_call(reporter, evaluator, step, call, has_report);
}

fn check_module(checker: &Checker, facts: &Facts) {
    abi::report_mismatches(checker, facts);
    stack::report_unwritten_addresses(checker, facts);
}
