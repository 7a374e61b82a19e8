//! The rules for IR that `llvm-as` accepts.

pub mod link;
mod target;
mod undefined;
mod unused;

use llvet_verify::{Lints, Rule, RuleGroup};

pub use target::{TargetAttributes, TargetRuleTraits, get_target_rule_traits};

static RULE_GROUPS: [RuleGroup; 4] =
    [undefined::RULE_GROUP, unused::RULE_GROUP, target::ENTITY_RULES, target::BODY_RULES];

/// The value for `Settings::lints`.
pub static LINTS: Lints = Lints(&RULE_GROUPS);

/// Every rule: the verifier's, then the lints.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    let lints = RULE_GROUPS.iter().flat_map(|group| group.rules).chain(link::RULES);
    llvet_verify::rules().chain(lints.copied())
}

/// Whether the rule `name` reports undefined behavior or poison.
pub fn is_undefined_behavior(name: &str) -> bool {
    undefined::RULE_GROUP.rules.iter().any(|rule| rule.name == name)
}

/// Whether the rule `name` reports code that an editor should fade.
pub fn is_unused_code(name: &str) -> bool {
    unused::RULE_GROUP.rules.iter().any(|rule| rule.name == name)
}
