//! Type definitions, version-specific types, sizedness, and the data layout.

mod aliases;
mod data_layout;
mod recursion;
pub(crate) mod restricted;
pub(crate) mod sized;

use llvet_ir::{Entity, EntityKind, Setting};

use crate::{Checker, RuleGroup};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &aliases::TYPE_ALIAS,
        &recursion::RECURSIVE_TYPE,
        &restricted::TARGET_TYPE,
        &sized::UNSIZED_TYPE,
        &data_layout::DATA_LAYOUT,
        &data_layout::LATE_SETTING,
    ],
    side_tables: |checker, side_tables| {
        aliases::check(checker, side_tables);
        restricted::check(checker, side_tables);
    },
    entity: check_entity,
    module: |checker, facts| {
        recursion::report_cycles(checker, facts);
        data_layout::report_late_settings(checker, facts);
    },
    ..RuleGroup::EMPTY
};

fn check_entity(checker: &Checker, entity: &Entity) {
    match &entity.kind {
        _ if entity.is_broken => {}
        EntityKind::Type(definition) => {
            aliases::check_size(checker, entity, definition);
            recursion::record(checker, definition);
        }
        EntityKind::Setting(Setting::Assembly, _) => {}
        EntityKind::Setting(setting, value) => data_layout::check(checker, entity, *setting, value),
        EntityKind::Global(global) => {
            for parameter in global.function().iter().flat_map(|function| &function.parameters) {
                let _ = restricted::require_parameter(checker, parameter.ty.as_ref());
            }
        }
        _ => {}
    }
}
