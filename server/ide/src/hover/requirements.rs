//! The features that a target intrinsic requires, and the C builtins that map to it.

use itertools::Itertools;
use llvet_intrinsics::Intrinsic;
use llvet_ir::{Type, Version};
use llvet_target::{Requirement, format_clauses, list_builtins};

use crate::Markup;

/// An SVE or RVV intrinsic has a builtin for each type and policy.
const MAX_BUILTINS: usize = 8;

/// `overloads` are the types of the instance, if they are known.
pub(super) fn describe(
    markup: &mut Markup,
    intrinsic: Intrinsic,
    overloads: Option<&[Type]>,
    version: Version,
) {
    if intrinsic.has_custom_signature(version) {
        return;
    }
    let name = intrinsic.name();
    let requirements = match overloads {
        Some(overloads) => Vec::from_iter(Requirement::find(name, overloads, version)),
        None => Requirement::list(name, version).collect(),
    };
    match requirements[..] {
        [] => {}
        [requirement] if overloads.is_some() || requirement.list_overload_keys().is_none() => {
            markup.fact("Requires", [format_requirement(requirement)]);
        }
        _ => {
            let rows = requirements.iter().map(|&requirement| {
                let types = requirement.list_overload_keys().into_iter().flatten().join("; ");
                [types, format_requirement(requirement)]
            });
            markup.table(["Overload", "Requires"], rows.collect_vec());
        }
    }
    let mut builtins = list_builtins(name).map(String::from).collect_vec();
    if builtins.len() > MAX_BUILTINS {
        let omitted_count = builtins.drain(MAX_BUILTINS..).count();
        builtins.push(format!("… {omitted_count} more"));
    }
    if !builtins.is_empty() {
        markup.fact(if builtins.len() == 1 { "C builtin" } else { "C builtins" }, builtins);
    }
}

fn format_requirement(requirement: Requirement) -> String {
    let parts =
        [requirement.format_cpus(), format_clauses(&requirement.list_clauses().collect_vec())];
    parts.iter().filter(|part| !part.is_empty()).join(", with ")
}
