//! What LLVM requires of individual intrinsics beyond their signatures.

mod amdgpu;
mod arbitrary_float;
mod assume;
mod attributes;
mod constants;
mod context;
mod coroutines;
mod keywords;
mod matrix;
mod operands;
mod placement;
mod preallocated;
mod statepoint;
mod structured;
mod types;
mod vectors;

use std::sync::LazyLock;

use llvet_ir::{Call, Version};
use rustc_hash::FxHashMap;

use crate::{Checker, Rule, RuleGroup, Scope};
use context::IntrinsicCall;

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &types::INTRINSIC_TYPES,
        &constants::INTRINSIC_CONSTANT,
        &keywords::INTRINSIC_METADATA,
        &operands::INTRINSIC_OPERAND,
        &attributes::INTRINSIC_ATTRIBUTE,
        &placement::INTRINSIC_PLACEMENT,
        &matrix::MATRIX_SHAPE,
        &assume::ASSUME_BUNDLE,
        &statepoint::STATEPOINT,
        &preallocated::PREALLOCATED_SETUP,
    ],
    entity: |checker, entity| {
        statepoint::check_declaration(checker, entity);
        placement::record_deoptimize(checker, entity);
    },
    module: placement::check_deoptimize_conventions,
    ..RuleGroup::EMPTY
};

/// Whether the diagnostics of `rule` depend on nothing in a call but the text in their spans.
pub(crate) fn is_local(rule: &Rule) -> bool {
    [
        &constants::INTRINSIC_CONSTANT,
        &keywords::INTRINSIC_METADATA,
        &operands::INTRINSIC_OPERAND,
        &attributes::INTRINSIC_ATTRIBUTE,
        &placement::INTRINSIC_PLACEMENT,
    ]
    .contains(&rule)
}

/// A check of every call of some intrinsics. It returns `None` to stop, having reported or not.
struct Row {
    /// Without `llvm.`, separated by spaces. A name that ends in a dot matches as a prefix.
    names: &'static str,
    first: Version,
    last: Version,
    needs_right_types: bool,
    check: fn(&IntrinsicCall) -> Option<()>,
}

const fn since(first: u8, names: &'static str, check: fn(&IntrinsicCall) -> Option<()>) -> Row {
    Row { names, first: Version::of(first), last: Version::LATEST, needs_right_types: true, check }
}

impl Row {
    const fn until(self, last: u8) -> Self {
        Self { last: Version::of(last), ..self }
    }

    /// For an error that is reported even if the signature is invalid.
    const fn at_any_types(self) -> Self {
        Self { needs_right_types: false, ..self }
    }
}

const TABLES: &[&[Row]] = &[
    types::ROWS,
    vectors::ROWS,
    constants::ROWS,
    keywords::ROWS,
    arbitrary_float::ROWS,
    operands::ROWS,
    coroutines::ROWS,
    structured::ROWS,
    attributes::ROWS,
    placement::ROWS,
    matrix::ROWS,
    amdgpu::ROWS,
    assume::ROWS,
    statepoint::ROWS,
    preallocated::ROWS,
];

static ROWS_BY_NAME: LazyLock<FxHashMap<&str, Vec<&Row>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for row in TABLES.iter().copied().flatten() {
        row.names.split(' ').for_each(|name| rows.entry(name).or_default().push(row));
    }
    rows
});

/// The rows for an intrinsic's name without its suffix.
fn rows(name: &'static str, version: Version) -> impl Iterator<Item = &'static Row> {
    let name = name.strip_prefix("llvm.").unwrap_or(name);
    let prefix = name.rfind('.').map(|dot| &name[..=dot]);
    let keys = [Some(name), prefix].into_iter().flatten();
    let rows = keys.filter_map(|key| ROWS_BY_NAME.get(key)).flatten().copied();
    rows.filter(move |row| (row.first..=row.last).contains(&version))
}

/// Runs the rows on the calls of one function.
#[derive(Default)]
pub(super) struct IntrinsicCheck(context::Shared);

impl IntrinsicCheck {
    /// `index` is that of the call's instruction.
    pub fn visit_call(&self, checker: &Checker, scope: &Scope, index: usize, call: Call) {
        let Some(call) = IntrinsicCall::new(checker, scope, &self.0, index, call) else { return };
        operands::check_tile_constants(&call);
        let rows = rows(call.name, checker.version());
        for row in rows.filter(|row| call.has_right_types || !row.needs_right_types) {
            (row.check)(&call);
        }
    }
}

#[cfg(test)]
mod tests {
    use llvet_intrinsics::Intrinsic;

    use super::*;

    #[test]
    fn every_row_names_intrinsics_of_its_versions() {
        for row in TABLES.iter().copied().flatten() {
            for name in row.names.split(' ').map(|name| format!("llvm.{name}")) {
                // A row may be for the old form that its versions upgrade.
                let mut versions = Version::all().filter(|one| *one <= row.last);
                let exists = versions.any(|version| {
                    let mut intrinsics = Intrinsic::starting_with(name.as_bytes(), version);
                    intrinsics.any(|intrinsic| name.ends_with('.') || intrinsic.name() == name)
                });
                assert!(exists, "{name}");
            }
        }
    }
}
