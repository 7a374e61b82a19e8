//! Metadata: what LLVM's parser requires of nodes and records, and what its verifier requires of
//! attachments and of named metadata.

pub(crate) mod attachments;
mod cache_hints;
mod call_effects;
mod field_reading;
mod field_values;
pub(crate) mod fields;
mod globals;
pub(crate) mod kernels;
pub(crate) mod lists;
mod memory_profile;
pub(crate) mod module_flags;
mod named;
mod profile;
mod range;
pub(crate) mod reader;
pub(crate) mod records;
mod tbaa;

use llvet_ir::{Entity, EntityKind};

use crate::{Checker, RuleGroup};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &fields::METADATA_KIND,
        &fields::METADATA_FIELD,
        &field_values::METADATA_VALUE,
        &records::DEBUG_RECORD,
        &attachments::ATTACHMENT,
        &range::RANGE,
        &profile::PROFILE,
        &tbaa::TBAA,
        &lists::ALIAS_SCOPE,
        &module_flags::MODULE_FLAG,
        &named::NAMED_METADATA,
    ],
    entity: check_entity,
    module: records::check_one_form,
    ..RuleGroup::EMPTY
};

fn check_entity(checker: &Checker, entity: &Entity) {
    match &entity.kind {
        EntityKind::Global(global) if !global.is_broken() => globals::check(checker, global),
        EntityKind::NamedMetadata(name, operands) if !entity.is_broken => {
            named::check(checker, entity, name, operands);
        }
        _ => {}
    }
}
