//! Explicit types whose validity depends on the LLVM version or on other definitions.

use itertools::Itertools;
use llvet_ir::{Feature, Quoted, Spanned, Type, TypeKind};
use llvet_lower::SideTables;

use super::sized;
use crate::rules::downgrade;
use crate::rules::stop::accept_or_downgrade;
use crate::rules::stop::{Checked, require};
use crate::rules::syntax::{INVALID_TYPE, SYNTAX};
use crate::{Checker, Rule, Severity};

pub static TARGET_TYPE: Rule = Rule {
    name: "target-type",
    severity: Severity::Error,
    summary: "A target extension type has the wrong parameters, or is used where it may not be.",
    explanation: "LLVM knows, by its name, which parameters a `target(\"…\")` type takes and \
        whether it has a zero value, can be on the stack or can be a lane of a vector. A name \
        that it does not know allows none of these.",
    wrong: "declare void @f(target(\"aarch64.svcount\", 2))\n",
    right: "declare void @f(target(\"aarch64.svcount\"))\n",
};

pub fn check(checker: &Checker, side_tables: &SideTables) {
    for spanned_type in &side_tables.restricted_types {
        let _ = check_type(checker, spanned_type.as_ref());
    }
    for feature in &side_tables.required_features {
        accept_or_downgrade(checker, feature.value, &SYNTAX, feature.span, |report| {
            downgrade::globals::add_fix(report, feature.value, feature.span);
        });
    }
}

/// Checks the type of a parameter or an argument.
#[inline]
pub fn require_parameter(checker: &Checker, spanned_type: Spanned<&Type>) -> Checked {
    if spanned_type.value == Type::LABEL {
        require(checker, Feature::LabelParameters, &INVALID_TYPE, spanned_type.span)?;
    }
    sized::require_fields(checker, spanned_type)
}

fn without_alias<'t>(checker: &'t Checker, ty: &'t Type) -> &'t Type {
    match ty.kind() {
        TypeKind::Named(name) => checker.view.alias(name).unwrap_or(ty),
        _ => ty,
    }
}

fn check_type(checker: &Checker, Spanned { value: ty, span }: Spanned<&Type>) -> Checked {
    let version = checker.version();
    match ty.kind() {
        TypeKind::X86Mmx if !version.has(Feature::MmxType) => checker
            .report_unsupported(&INVALID_TYPE, span, Feature::MmxType)
            .change_to(span, "<1 x i64>")
            .stop(),
        TypeKind::Byte(_) => require(checker, Feature::ByteTypes, &INVALID_TYPE, span),
        TypeKind::Array { element, .. } if !version.has(Feature::ScalableArrays) => {
            match without_alias(checker, element).lanes() {
                Some((_, true)) => require(checker, Feature::ScalableArrays, &INVALID_TYPE, span),
                _ => Ok(()),
            }
        }
        TypeKind::Vector { element, .. } => {
            let lane = without_alias(checker, element);
            let is_lane =
                lane.scalar_bits().or(lane.address_space()).is_some() && !lane.is_vector();
            let is_target_lane = lane.target_properties(version).is_some_and(|it| it.can_be_lane);
            if is_lane || is_target_lane || lane.is_unknown() {
                return Ok(());
            }
            let message = format_args!("'{lane}' cannot be a lane of a vector");
            checker.report(&INVALID_TYPE, span, message).stop()
        }
        TypeKind::Function { parameters, .. } => parameters
            .iter()
            .try_for_each(|value| require_parameter(checker, Spanned { value, span })),
        TypeKind::Target { name, types, integers } => {
            require(checker, Feature::TargetTypes, &TARGET_TYPE, span)?;
            let counts = ty.target_properties(version).and_then(|it| it.parameter_counts);
            let Some(expected) = counts else { return Ok(()) };
            let integer_counts = expected.min_integers..=expected.max_integers;
            if expected.types == types.len() && integer_counts.contains(&integers.len()) {
                return Ok(());
            }
            let message = format_args!(
                "{} takes {} type and {} integer parameters, not {} and {}",
                Quoted(name),
                expected.types,
                integer_counts.format(" or "),
                types.len(),
                integers.len()
            );
            checker.report(&TARGET_TYPE, span, message).stop()
        }
        _ => Ok(()),
    }
}
