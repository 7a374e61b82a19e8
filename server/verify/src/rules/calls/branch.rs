//! What `callbr` can call.

use llvet_ir::Value;

use super::CallContext;
use crate::{Checker, Rule, Severity};

pub static CALLBR: Rule = Rule {
    name: "callbr",
    severity: Severity::Error,
    summary: "A `callbr` calls something that cannot branch.",
    explanation: "`callbr` is for `asm goto`: inline assembly that may jump to one of the listed \
        blocks, and does not unwind. From LLVM 22 on it can also call `llvm.amdgcn.kill`.",
    wrong: "define void @f() {\n  callbr void @f() to label %next []\nnext:\n  ret void\n}\n",
    right: "define void @f() {\n  callbr void asm \"\", \"\"() to label %next []\nnext:\n  ret void\n}\n",
};

pub fn check(checker: &Checker, context: &CallContext) {
    let call = context.call;
    if let Some(space) = call.instruction.details().address_space {
        checker.report(&CALLBR, space.span, "'callbr' takes no address space");
    }
    let message = match &call.callee.value {
        Value::InlineAssembly(assembly) if assembly.can_unwind => {
            "the assembly of a 'callbr' cannot be 'unwind'"
        }
        Value::InlineAssembly(_) => return,
        // Intrinsics have their own rules.
        _ if context.is_intrinsic || context.is_callee_erroneous => return,
        _ => "'callbr' calls inline assembly; a function needs 'call' or 'invoke'",
    };
    checker.report(&CALLBR, call.callee.span, message);
}
