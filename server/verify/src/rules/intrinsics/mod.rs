//! Declarations and calls of intrinsics, against the generated table.

mod calls;
mod declarations;
mod immediates;
mod names;
mod resolve;
pub(super) mod rewrite;
pub(super) mod signature_use;
mod undeclared;
mod usage;

pub(crate) use calls::CALL;
pub(crate) use declarations::SIGNATURE;
pub(super) use immediates::check_argument as check_immediate;
use llvet_ir::{Entity, Global};
pub(super) use names::{SUFFIX, UNKNOWN};
pub(super) use resolve::with_literal_result;
pub use resolve::{Resolution, get_valid_intrinsic, resolve};
pub(super) use undeclared::ensure_declared;
pub(super) use usage::check_operand;

use super::downgrade::miscompiled;
use crate::{CallScope, Checker, Facts, RuleGroup};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &declarations::SIGNATURE,
        &calls::CALL,
        &immediates::IMMEDIATE,
        &names::SUFFIX,
        &names::UNKNOWN,
        &undeclared::UNDECLARED,
        &usage::DEFINITION,
        &usage::USE,
        &miscompiled::MISCOMPILED,
    ],
    entity: check_entity,
    call: check_call,
    module: check_module,
    ..RuleGroup::EMPTY
};

fn check_entity(checker: &Checker, entity: &Entity) {
    let Some(global) = entity.global() else { return };
    global.operands().for_each(|operand| usage::check_constant(checker, operand));
    if !global.name.is_reserved() || global.function().is_none() {
        return;
    }
    if !global.is_declaration() {
        return usage::report_definition(checker, global);
    }
    match resolve(checker.view, &global.name, &global.value_type.value) {
        Resolution::Valid { intrinsic, is_well_named: false } => {
            names::report_declared_suffix(checker, global, intrinsic);
        }
        Resolution::Wrong(intrinsic) => declarations::record(checker, global, intrinsic),
        Resolution::Unknown => names::check_unknown_declaration(checker, global),
        Resolution::Valid { intrinsic, .. } => {
            miscompiled::check_declaration(checker, global, intrinsic);
        }
        Resolution::Legacy(_) | Resolution::Defaulted | Resolution::Broken => {}
    }
}

fn check_call(checker: &Checker, at: &CallScope) {
    let Some(name) = at.call.reserved_name() else { return };
    match at.callee {
        None => undeclared::check(checker, at, name),
        Some(global) if is_intrinsic_declaration(global) => calls::check(checker, at, global),
        Some(_) => return,
    }
    usage::check_opcode(checker, at, name);
}

fn check_module(checker: &Checker, facts: &Facts) {
    declarations::report(checker, facts);
    undeclared::report_conflicts(checker, facts);
}

fn is_intrinsic_declaration(global: &Global) -> bool {
    global.name.is_reserved() && global.function().is_some() && global.is_declaration()
}
