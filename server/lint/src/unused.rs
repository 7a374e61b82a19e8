//! Code without effect, which editors fade. The rules run only with `Settings::reports_unused`.

use llvet_analysis::Flow;
use llvet_ir::{Body, Instruction, Opcode, Span};
use llvet_verify::{Checker, Facts, Rule, RuleGroup, Scope, Severity};

pub static UNUSED_VALUE: Rule = Rule {
    name: "unused-value",
    severity: Severity::Hint,
    summary: "No instruction uses a result.",
    explanation: "An editor fades the instruction, or only its name if it has a side effect. The command \
        line does not report it.",
    wrong: "define void @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret void\n}\n",
    right: "define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n",
};

pub static UNREACHABLE_BLOCK: Rule = Rule {
    name: "unreachable-block",
    severity: Severity::Hint,
    summary: "No path leads from the entry block to a block.",
    explanation: "An editor fades the block. The command line does not report it.",
    wrong: "define void @f() {\n  ret void\nunused:\n  ret void\n}\n",
    right: "define void @f() {\n  ret void\n}\n",
};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[&UNREACHABLE_BLOCK, &UNUSED_VALUE],
    body: record_unused_code,
    module: report_unused_code,
    ..RuleGroup::EMPTY
};

/// How many ranges of a module are faded. The server sends them again after each keystroke.
const MAX_FADED_RANGES: usize = 200;

/// A larger module is compiler output, in which sending the ranges would double a keystroke's time.
const MAX_FADED_MODULE_BYTES: usize = 4 << 20;

/// The unused code of one function, each with its message.
struct UnusedCode(Vec<(&'static Rule, Span, String)>);

fn record_unused_code(checker: &Checker, scope: &Scope) {
    if checker.settings().reports_unused && !checker.is_fragment() {
        let unused =
            Vec::from_iter(find_unused_code(scope.body, scope.flow()).take(MAX_FADED_RANGES));
        if !unused.is_empty() {
            checker.record(UnusedCode(unused));
        }
    }
}

fn find_unused_code(
    body: &Body,
    flow: &Flow,
) -> impl Iterator<Item = (&'static Rule, Span, String)> {
    body.block_ids().flat_map(move |block| {
        let (instructions, is_reachable) = (body.instructions_of(block), flow.is_reachable(block));
        let unreachable = instructions.last().filter(|_| !is_reachable).map(|last| {
            let span = body[block].label.unwrap_or(instructions[0].span).to(last.span);
            (
                &UNREACHABLE_BLOCK,
                span,
                format!("block '%{}' is unreachable", body.block_name(block)),
            )
        });
        let unused =
            instructions.iter().take_while(move |_| is_reachable).filter_map(|instruction| {
                let local = Some(&body[instruction.result?]).filter(|it| !it.is_used)?;
                let span = match has_side_effect(instruction) {
                    // LLVM numbers the result of every call, whether or not it is needed.
                    true => instruction.result_span().filter(|_| local.name.number().is_none())?,
                    false => instruction.span,
                };
                Some((&UNUSED_VALUE, span, format!("'%{}' is never used", local.name)))
            });
        unreachable.into_iter().chain(unused)
    })
}

fn has_side_effect(instruction: &Instruction) -> bool {
    match instruction.opcode {
        Opcode::Load => !instruction.flags.is_empty(),
        Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::VaArg => true,
        opcode => opcode.is_call() || opcode.is_pad(),
    }
}

fn report_unused_code(checker: &Checker, facts: &Facts) {
    if checker.view.module().len() > MAX_FADED_MODULE_BYTES {
        return;
    }
    for (rule, span, message) in
        facts.of::<UnusedCode>().flat_map(|it| &it.0).take(MAX_FADED_RANGES)
    {
        checker.report(rule, *span, message);
    }
}
