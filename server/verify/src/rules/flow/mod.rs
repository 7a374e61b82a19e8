//! Control flow: blocks, phis, dominance, exceptions and convergence.

mod blocks;
mod convergence;
mod dominance;
mod funclets;
mod pads;
mod phi_insertion;
mod phis;

pub(super) use blocks::{MISSING_TERMINATOR, check_label_result};
pub(super) use convergence::check_convergence;
pub(super) use dominance::{DominanceCheck, is_computed_for};
pub(super) use pads::{PadCheck, leader};
pub(crate) use phi_insertion::add_phi_fix;
pub(super) use phis::check_phis;

use crate::{Checker, RuleGroup, Scope};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &blocks::MISSING_TERMINATOR,
        &blocks::ENTRY_BLOCK,
        &phis::PHI_PLACEMENT,
        &phis::PHI_ENTRIES,
        &dominance::DOMINANCE,
        &pads::EXCEPTION_HANDLING,
        &funclets::FUNCLET_UNWINDING,
        &convergence::CONVERGENCE,
    ],
    ..RuleGroup::EMPTY
};

/// Checks the terminators and the entry block, and returns whether all edges are known.
pub(super) fn check_blocks(checker: &Checker, scope: &Scope) -> bool {
    blocks::check(checker, scope) && are_destinations_resolved(scope)
}

/// A missing or duplicate label would otherwise cause cascading errors at later phis and uses.
fn are_destinations_resolved(scope: &Scope) -> bool {
    let body = scope.body;
    !body.has_uncertain_flow
        && !scope.flow().has_unresolved_edges
        && body.blocks.iter().all(|block| !body[block.local].is_ambiguous)
}
