//! `call`, `invoke` and `callbr`, whatever they call.

mod arguments;
mod assembly;
mod branch;
mod bundles;
mod constraints;
mod context;
pub(super) mod convention;
pub(super) mod mismatch;
mod musttail;
mod slots;

pub(super) use context::CallContext;
use llvet_ir::{Flag, Opcode, Value};
pub(super) use slots::check_error_slots;

use super::attributes;
use crate::{CallScope, Checker, RuleGroup};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &arguments::CALL_ARGUMENTS,
        &mismatch::CALL_MISMATCH,
        &convention::CALLING_CONVENTION,
        &musttail::MUSTTAIL,
        &bundles::OPERAND_BUNDLE,
        &assembly::INLINE_ASSEMBLY,
        &branch::CALLBR,
        &slots::ARGUMENT_SLOT,
    ],
    call: check_call,
    ..RuleGroup::EMPTY
};

fn check_call(checker: &Checker, at: &CallScope) {
    let (call, instruction) = (at.call, at.call.instruction);
    let mut context = CallContext::new(checker, at);
    let has_arguments = arguments::check(checker, &context).is_ok();
    let has_convention = convention::check_call(checker, &context).is_ok();
    if !has_arguments {
        context.signature = None;
    }
    attributes::check_call(checker, &context);
    musttail::check_ellipsis(checker, &context);
    if let Value::InlineAssembly(assembly) = &call.callee.value {
        let _ = assembly::check(checker, &context, assembly);
    }
    if instruction.opcode == Opcode::CallBr {
        branch::check(checker, &context);
    }
    if !context.is_verified(checker) {
        return;
    }
    bundles::check(checker, &context);
    let Some(signature) = context.signature else { return };
    arguments::check_types(checker, &context, signature);
    slots::check_call(checker, &context, signature);
    mismatch::check_signature(checker, &context, signature);
    if has_convention && let Some(keyword) = instruction.flag(Flag::MustTail) {
        musttail::check(checker, &context, signature, keyword);
    }
}
