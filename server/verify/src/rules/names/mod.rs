//! Names: each is defined once, numbered in order, and used with the type that it has.

mod block_address;
mod duplicate;
mod long_name;
mod numbering;
mod operand_fixes;
pub(crate) mod operand_type;
mod undefined_global;
mod undefined_local;
mod use_list_order;

use llvet_ir::{Entity, Operand};
pub(crate) use numbering::NUMBERING;
pub(super) use numbering::check_void_result;
pub(super) use undefined_global::check_node;
pub(super) use undefined_local::UNDEFINED_LOCAL;

use crate::{CallScope, Checker, Facts, RuleGroup, Scope};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &undefined_local::UNDEFINED_LOCAL,
        &undefined_global::UNDEFINED_NAME,
        &undefined_global::UNDEFINED_GROUP,
        &duplicate::DUPLICATE_NAME,
        &long_name::LONG_NAME,
        &numbering::NUMBERING,
        &numbering::VOID_RESULT,
        &operand_type::OPERAND_TYPE,
        &block_address::BLOCK_ADDRESS,
        &use_list_order::USE_LIST_ORDER,
    ],
    side_tables: undefined_global::check_types,
    entity: check_entity,
    body: check_body,
    call: check_call,
    module: check_module,
    ..RuleGroup::EMPTY
};

fn check_entity(checker: &Checker, entity: &Entity) {
    duplicate::check_entity(checker, entity);
    numbering::check_entity(checker, entity);
    undefined_global::check_entity(checker, entity);
    use_list_order::check_entity(checker, entity);
    entity.walk_operands(&mut |operand| check_operand(checker, operand));
    if let Some(global) = entity.global()
        && let Some(function) = global.function().filter(|function| function.body.is_none())
        && function.parameters.iter().any(|parameter| parameter.name.is_some())
    {
        let parameters = checker.view.lower_body(function);
        check_definitions(checker, &Scope::new(global, function, &parameters));
    }
}

fn check_body(checker: &Checker, scope: &Scope) {
    check_definitions(checker, scope);
    undefined_local::check(checker, scope);
    use_list_order::check_body(checker, scope);
}

fn check_call(checker: &Checker, at: &CallScope) {
    undefined_global::check_groups(checker, at.call.details.attributes.function());
    match (at.call.callee, at.callee) {
        (callee, Some(global)) => operand_type::check_global(checker, callee, global),
        (callee, None) => {
            undefined_global::check_callee(checker, at.call);
            callee.walk(&mut |operand| check_operand(checker, operand));
        }
    }
}

fn check_definitions(checker: &Checker, scope: &Scope) {
    duplicate::check_locals(checker, scope);
    long_name::check(checker, scope.body);
    numbering::check_locals(checker, scope);
}

pub(super) fn check_operand(checker: &Checker, operand: &Operand) {
    use llvet_ir::Value::*;
    match &operand.value {
        Global(name) => match checker.view.global(name) {
            Some(global) => operand_type::check_global(checker, operand, global),
            Option::None => undefined_global::record_global_use(checker, name, operand.span),
        },
        DsoLocalEquivalent(name) | NoCfi(name) if checker.view.global(name).is_none() => {
            undefined_global::record_global_use(checker, name, name.span);
        }
        BlockAddress(address) => block_address::check(checker, operand, address),
        _ => {}
    }
}

fn check_module(checker: &Checker, facts: &Facts) {
    let implicit = numbering::check_globals(checker, facts);
    undefined_global::report(checker, facts, &implicit);
    use_list_order::check_globals(checker, facts);
}
