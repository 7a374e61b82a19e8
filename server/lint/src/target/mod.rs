//! What the module's target cannot compile, and names that it does not know.
//!
//! The triple is looked up only once something specific to a target is found, so that other code
//! costs one pass over its calls and result types.

mod attributes;
mod conventions;
mod data_layout;
mod features;
mod intrinsics;
mod names;
mod registers;
mod scalable_vectors;
mod sections;
mod triple;

use llvet_ir::{Entity, EntityKind, Linkage, Setting, Span, Spanned, StringLiteral};
use llvet_verify::{Checker, Report, Rule, RuleGroup, Scope};

pub use attributes::TargetAttributes;

/// The rules on top-level entities.
pub(crate) const ENTITY_RULES: RuleGroup = RuleGroup {
    rules: &[
        &triple::UNKNOWN_TRIPLE,
        &names::UNKNOWN_CPU,
        &names::UNKNOWN_FEATURE,
        &data_layout::LAYOUT_MISMATCH,
        &conventions::FOREIGN_CONVENTION,
        &sections::MACH_O_SECTION,
    ],
    entity: check_entity,
    is_valid_despite_errors: true,
    ..RuleGroup::EMPTY
};

pub(crate) const BODY_RULES: RuleGroup = RuleGroup {
    rules: &[
        &intrinsics::FOREIGN_INTRINSIC,
        &features::MISSING_FEATURE,
        &scalable_vectors::SCALABLE_VECTOR,
        &registers::FOREIGN_REGISTER,
    ],
    body: check_body,
    module: features::report_deferred,
    ..RuleGroup::EMPTY
};

/// How a rule's diagnostics relate to the command line of `llc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetRuleTraits {
    /// They concern the triple's operating system too, and not only its architecture.
    pub depends_on_system: bool,
    /// `-mcpu` or `-mattr` can make them wrong.
    pub depends_on_features: bool,
    /// `llc` fails on what they report. Otherwise it may ignore it.
    pub is_fatal: bool,
}

/// `None` for a rule that is not about targets.
pub fn get_target_rule_traits(rule: &Rule) -> Option<TargetRuleTraits> {
    let is_among = |rules: &[&Rule]| rules.iter().any(|other| other.name == rule.name);
    (is_among(ENTITY_RULES.rules) || is_among(BODY_RULES.rules)).then(|| TargetRuleTraits {
        depends_on_system: is_among(&[&data_layout::LAYOUT_MISMATCH, &sections::MACH_O_SECTION]),
        depends_on_features: is_among(&[&features::MISSING_FEATURE]),
        is_fatal: is_among(BODY_RULES.rules) || is_among(&[&sections::MACH_O_SECTION]),
    })
}

fn check_entity(checker: &Checker, entity: &Entity) {
    // LLVM reads only the last triple and data layout.
    let is_last = |setting, value| checker.view.setting(setting) == Some(value);
    match &entity.kind {
        _ if entity.is_broken => {}
        EntityKind::Setting(Setting::Triple, value) if is_last(Setting::Triple, value) => {
            triple::check_spelling(checker, value);
        }
        EntityKind::Setting(Setting::DataLayout, value) if is_last(Setting::DataLayout, value) => {
            data_layout::check_layout(checker, value);
        }
        EntityKind::AttributeGroup(_, members) => names::check_attributes(checker, members),
        EntityKind::Global(global) => {
            sections::check_section(checker, global);
            if let Some(function) = global.function() {
                names::check_attributes(checker, function.attributes.function());
                conventions::check_function(checker, global, function);
            }
        }
        _ => {}
    }
}

fn check_body(checker: &Checker, scope: &Scope) {
    // No code is generated for such a body.
    if scope.global.linkage() == Linkage::AvailableExternally {
        return;
    }
    let mut intrinsics = intrinsics::CallChecker::new(checker, scope.global);
    for call in scope.body.calls() {
        intrinsics.check_call(call);
        conventions::check_call(checker, call);
        registers::check_call(checker, call);
    }
    // An intrinsic's diagnostic also covers the scalable vectors that it works on.
    if !intrinsics.has_reported() {
        scalable_vectors::check_body(checker, scope);
    }
}

/// The span of `part`, which is a slice of `text`, the value of `literal`. It is the whole literal
/// if escapes shift the offsets.
fn find_part_span(literal: Spanned<&StringLiteral>, text: &str, part: &str) -> Span {
    if literal.has_escapes() {
        return literal.span;
    }
    let start = literal.span.start + 1 + (part.as_ptr().addr() - text.as_ptr().addr()) as u32;
    Span::new(literal.span.item, start..start + part.len() as u32)
}

/// Adds an unsafe fix that replaces `span`, a result of [`find_part_span`], with `replacement`.
fn add_replacement(
    report: &Report,
    literal: Spanned<&StringLiteral>,
    span: Span,
    replacement: &str,
) {
    if span != literal.span {
        report.change_to(span, replacement);
    }
}
