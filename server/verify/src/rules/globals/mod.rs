//! Global variables, aliases, ifuncs, the headers of functions, comdats and summary entries.

mod aliases;
mod comdats;
mod functions;
mod linkage;
mod properties;
mod reserved;
mod signed_constructors;
mod summary;
#[rustfmt::skip]
mod summary_schema;
mod variables;

use std::fmt::Display;

pub(super) use functions::check_ordinary_type;
use llvet_ir::{Body, Entity, EntityKind, GlobalKind, Operand, Span};
pub(super) use reserved::check_use as check_reserved_use;

use super::calls::convention;
use super::stop::Checked;
use crate::{Checker, Rule, RuleGroup, Safety};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &linkage::LINKAGE,
        &comdats::COMDAT,
        &properties::GLOBAL_PROPERTY,
        &variables::VARIABLE_TYPE,
        &reserved::RESERVED_GLOBAL,
        &aliases::ALIAS_TARGET,
        &functions::INTRINSIC_ONLY_TYPE,
        &functions::NAKED_FUNCTION,
        &summary::SUMMARY_ENTRY,
    ],
    entity: check_entity,
    module: aliases::report_cycles,
    ..RuleGroup::EMPTY
};

fn check_entity(checker: &Checker, entity: &Entity) {
    let global = match &entity.kind {
        _ if entity.is_broken => return,
        EntityKind::Global(global) if !global.is_broken() => global,
        EntityKind::Comdat(name, _) => return comdats::check_leader(checker, entity, name),
        EntityKind::Summary(_, Some(field)) => return summary::check(checker, field),
        _ => return,
    };
    // Errors that cascade from an invalid linkage are suppressed.
    let has_linkage = linkage::check(checker, global).is_ok();
    properties::check(checker, global);
    if has_linkage {
        let _ = comdats::check_member(checker, global);
    }
    let _ = match &global.kind {
        GlobalKind::Variable { initializer, .. } if has_linkage => {
            variables::check_type(checker, global, initializer.is_some())
                .and_then(|()| reserved::check(checker, global, initializer.as_ref()))
        }
        GlobalKind::Alias(target) if has_linkage => aliases::check_alias(checker, global, target),
        GlobalKind::IFunc(target) => aliases::check_ifunc(checker, global, target),
        GlobalKind::Function(function) => {
            functions::check_types(checker, global, function);
            functions::check_naked(checker, function);
            convention::check_function(checker, global, function)
        }
        _ => Ok(()),
    };
}

/// Reports an invalid keyword or comma-separated property, with a fix that removes it.
fn report_with_removal(
    checker: &Checker,
    rule: &'static Rule,
    span: Span,
    message: impl Display,
) -> Checked {
    let report = checker.report(rule, span, message);
    add_unsafe_removal_fix(checker, &report, span);
    report.stop()
}

fn add_unsafe_removal_fix(checker: &Checker, report: &crate::Report, span: Span) {
    let title = format_args!("Remove '{}'", checker.view.text(span));
    report.fix(Safety::Unsafe, title, |editor| {
        let entity = editor.module.entity_at(span)?;
        let before = editor.module.text(entity.span.before().to(span.before()));
        if before.trim_ascii_end().ends_with(b",") {
            editor.delete_element(span)
        } else {
            editor.delete_word(span)
        }
    });
}

/// Strips casts and zero offsets from a constant pointer.
fn without_casts(operand: &Operand) -> Option<&Operand> {
    static NO_BODY: std::sync::LazyLock<Body> = std::sync::LazyLock::new(Body::default);
    super::pointer_casts::without_casts(&NO_BODY, operand)
}
