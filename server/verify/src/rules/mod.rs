//! The registry of rules, which feeds the checker, `llvet explain`, SARIF and the manual.

mod attributes;
mod calls;
mod categories;
pub(crate) mod constants;
mod debug_calls;
mod debug_info;
mod downgrade;
pub mod file;
pub mod filecheck;
mod flow;
mod globals;
mod instructions;
pub(crate) mod intrinsics;
mod legacy;
mod masking;
mod metadata;
pub(crate) mod names;
mod pointer_casts;
mod special;
mod stop;
pub mod syntax;
mod typed_pointers;
mod types;
pub(crate) mod walk;

pub use calls::convention::is_callable;
pub use calls::mismatch::CALL_MISMATCH;
pub use constants::identity::differ as constants_differ;
pub use intrinsics::rewrite::retype_declaration;
pub(crate) use legacy::describe_upgrade;
pub(crate) use masking::MaskingError;
pub use metadata::module_flags::{Flag as ModuleFlag, list_module_flags};

use crate::{Rule, RuleGroup};

pub(crate) const RULE_GROUPS: &[RuleGroup] = &[
    constants::RULE_GROUP,
    flow::RULE_GROUP,
    instructions::RULE_GROUP,
    file::RULE_GROUP,
    filecheck::RULE_GROUP,
    intrinsics::RULE_GROUP,
    legacy::RULE_GROUP,
    special::RULE_GROUP,
    typed_pointers::RULE_GROUP,
    syntax::RULE_GROUP,
    names::RULE_GROUP,
    types::RULE_GROUP,
    metadata::RULE_GROUP,
    debug_info::RULE_GROUP,
    attributes::RULE_GROUP,
    calls::RULE_GROUP,
    globals::RULE_GROUP,
];

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULE_GROUPS.iter().flat_map(|group| group.rules).copied()
}
