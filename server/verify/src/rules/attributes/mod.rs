//! Attributes, on functions, calls, variables and in groups.
//!
//! LLVM's parser checks the syntax of each one, wherever it appears. Its verifier checks their
//! semantics, but only on the functions and calls that have them.

mod arguments;
mod function;
mod memory;
mod owner;
mod pages;
mod parameters;
mod ranges;
mod set;
mod spelling;
mod strings;
mod values;
mod vector_variant;

use llvet_intrinsics::FunctionType;
use llvet_ir::limits::{MAX_GROUP_ATTRIBUTES, MAX_GROUP_DEFINITIONS};
use llvet_ir::{
    Attribute, AttributeKind, AttributePosition, Entity, EntityKind, Feature, Function, Global,
    GlobalKind, Symbol,
};
use owner::{AttributeOwner, Owner};
use pages::*;
pub(crate) use set::AttributeSet;
use spelling::Setting;
pub(crate) use strings::find_function_string;
pub(crate) use values::{is_compatible_type, max_argument_alignment};

use super::calls::CallContext;
use super::intrinsics::{Resolution, resolve};
use super::syntax::LIMIT;
use crate::{Checker, Report, RuleGroup, Safety};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[&UNKNOWN, &ARGUMENTS, &POSITION, &TYPE, &CONFLICT, &VALUE, &SUPERSEDED],
    entity: check_entity,
    ..RuleGroup::EMPTY
};

fn check_entity(checker: &Checker, entity: &Entity) {
    match &entity.kind {
        _ if entity.is_broken => {}
        EntityKind::AttributeGroup(_, members) if members.len() > MAX_GROUP_ATTRIBUTES => {
            let message = format_args!(
                "more than {MAX_GROUP_ATTRIBUTES} attributes in a group, which is llvet's limit"
            );
            checker.report(&LIMIT, entity.name_span, message);
        }
        EntityKind::AttributeGroup(number, _)
            if (checker
                .view
                .definitions(Symbol::AttributeGroup(*number))
                .nth(MAX_GROUP_DEFINITIONS))
            .is_some_and(|surplus| surplus.span == entity.span) =>
        {
            let message = format_args!(
                "more than {MAX_GROUP_DEFINITIONS} groups share this number, which is llvet's limit"
            );
            checker.report(&LIMIT, entity.name_span, message);
        }
        EntityKind::AttributeGroup(_, members) if members.is_empty() => {
            let message = "an attribute group needs at least one attribute";
            checker.report(&ARGUMENTS, entity.name_span, message).fix(
                Safety::Unsafe,
                "Remove the empty group",
                |editor| editor.delete_line(entity.span),
            );
        }
        EntityKind::AttributeGroup(_, members) => {
            spelling::check_list(checker, members, AttributePosition::Function, Setting::Group);
        }
        EntityKind::Global(global) => match &global.kind {
            GlobalKind::Function(function) => check_function(checker, global, function),
            GlobalKind::Variable { attributes, .. } => {
                spelling::check_list(
                    checker,
                    attributes,
                    AttributePosition::Function,
                    Setting::Code,
                );
            }
            _ => {}
        },
        _ => {}
    }
}

fn check_function(checker: &Checker, global: &Global, function: &Function) {
    if function.attributes.all().is_empty() {
        return;
    }
    let ty = &global.value_type.value;
    // LLVM replaces the attributes declared on an intrinsic that it recognizes with its own.
    let is_replaced = global.name.is_reserved()
        && match resolve(checker.view, &global.name, ty) {
            Resolution::Unknown => false,
            Resolution::Wrong(_) => checker.version().has(Feature::AttributesOnWrongIntrinsics),
            _ => true,
        };
    let signature = FunctionType::of(ty).filter(|_| !is_replaced);
    let owner = Owner::Function(global, function);
    AttributeOwner { checker, owner, attributes: &function.attributes, signature }.check();
}

pub(super) fn check_call(checker: &Checker, context: &CallContext) {
    let attributes = &context.call.details.attributes;
    if !attributes.all().is_empty() {
        let signature = context.signature.filter(|_| context.is_verified(checker));
        AttributeOwner { checker, owner: Owner::Call(context), attributes, signature }.check();
    }
}

/// The keyword or the quoted key, for messages.
pub(crate) fn name_of(checker: &Checker, attribute: &Attribute) -> String {
    match (attribute.kind, attribute.arguments.first()) {
        (AttributeKind::String, Some(key)) => checker.view.text(key.span).to_string(),
        (AttributeKind::Group, _) => format!("'{}'", checker.view.text(attribute.span)),
        _ => format!("'{}'", checker.view.text(spelling::word_span(checker, attribute))),
    }
}

pub(crate) fn add_unsafe_removal_fix(checker: &Checker, report: &Report, attribute: &Attribute) {
    add_removal_fix(checker, report, attribute, Safety::Unsafe);
}

pub(super) fn add_removal_fix(
    checker: &Checker,
    report: &Report,
    attribute: &Attribute,
    safety: Safety,
) {
    report.fix(safety, format_args!("Remove {}", name_of(checker, attribute)), |editor| {
        let entity = editor.module.entity_at(attribute.span)?;
        match &entity.kind {
            // A group may not be empty, but a reference to an undefined group is accepted.
            EntityKind::AttributeGroup(_, members) if members.len() == 1 => {
                editor.delete_line(entity.span)
            }
            _ => editor.delete_word(attribute.span),
        }
    });
}

/// Reports an attribute that must be removed.
pub(crate) fn reject(
    checker: &Checker,
    rule: &'static crate::Rule,
    attribute: &Attribute,
    reason: impl std::fmt::Display,
) {
    report_with_removal(checker, rule, attribute, reason);
}

fn report_with_removal<'a>(
    checker: &'a Checker,
    rule: &'static crate::Rule,
    attribute: &Attribute,
    reason: impl std::fmt::Display,
) -> crate::Report<'a> {
    let message = format_args!("{} {reason}", name_of(checker, attribute));
    let report = checker.report(rule, attribute.span, message);
    add_unsafe_removal_fix(checker, &report, attribute);
    report
}

/// Reports the later of two attributes that exclude each other.
fn report_conflict(checker: &Checker, one: &Attribute, other: &Attribute) {
    let (first, second) =
        if checker.view.precedes(one.span, other.span) { (one, other) } else { (other, one) };
    let (first_name, second_name) = (name_of(checker, first), name_of(checker, second));
    let message = format_args!("{second_name} cannot be combined with {first_name}");
    let report = checker.report(&CONFLICT, second.span, message);
    report.related(first.span, format_args!("{first_name} is here"));
    add_unsafe_removal_fix(checker, &report, second);
    add_unsafe_removal_fix(checker, &report, first);
}
