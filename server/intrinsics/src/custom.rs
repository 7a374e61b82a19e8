//! Builds a project's own rows from its dump of `Intrinsics.td`.

use std::borrow::Cow;
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::Result;
use itertools::Itertools;
use llvet_ir::{CustomIntrinsics, Version};
use rustc_hash::FxHashSet;

use crate::Intrinsic;
use crate::table::{format_rows, rows_named};
use crate::tablegen::{Definition, parse_definitions};

/// Like types, rows are interned for the life of the process, so that an [`Intrinsic`] needs no
/// lifetime. Loading a dump again allocates only the rows that changed.
static INTERNED_ROWS: LazyLock<Mutex<FxHashSet<&'static str>>> = LazyLock::new(Mutex::default);

/// The result of loading a dump.
pub struct LoadedIntrinsics {
    pub intrinsics: CustomIntrinsics,
    /// One message for each intrinsic that is not fully checked. It starts with the name.
    pub warnings: Vec<String>,
}

/// Converts the output of `llvm-tblgen --dump-json`. Only the rows that differ from the built-in
/// table are kept.
pub fn load_custom_intrinsics(json: &str) -> Result<LoadedIntrinsics> {
    let (mut rows, mut warnings) = (Vec::new(), Vec::new());
    let definitions = parse_definitions(json)?.into_iter();
    for mut definition in definitions.dedup_by(|left, right| left.name == right.name) {
        if !is_valid_name(&definition.name) {
            warnings.push(format!(
                "{:?} is ignored: expected 'llvm.' followed by letters, digits, '.', '_', '-' or '$'",
                definition.name
            ));
            continue;
        }
        let mut new_rows = intern_differing_rows(&definition);
        if !new_rows.iter().copied().all(has_instance) {
            definition.mark_unchecked("no example type satisfies the constraints");
            new_rows = intern_differing_rows(&definition);
        }
        if !definition.type_errors.is_empty() {
            let errors = definition.type_errors.iter().unique().join(", ");
            warnings.push(format!("@{} is not fully checked: {errors}", definition.name));
        }
        rows.extend(new_rows);
    }
    Ok(LoadedIntrinsics { intrinsics: CustomIntrinsics::new(rows), warnings })
}

fn is_valid_name(name: &str) -> bool {
    let is_valid_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"._-$".contains(&byte);
    name.strip_prefix("llvm.").is_some_and(|it| !it.is_empty() && it.bytes().all(is_valid_byte))
}

/// The rows for the versions whose built-in table lacks `definition` or has it differently.
fn intern_differing_rows(definition: &Definition) -> Vec<&'static str> {
    let built_in = rows_named(&definition.name).collect_vec();
    let common = (!definition.is_versioned()).then(|| definition.format_columns(Version::LATEST));
    let differing = Version::all().filter_map(|version| {
        let columns: Cow<str> = match &common {
            Some(columns) => columns.into(),
            None => definition.format_columns(version).into(),
        };
        let is_equal =
            |row: &Intrinsic| row.versions().contains(&version) && row.columns() == columns;
        (!built_in.iter().any(is_equal)).then_some((version, columns))
    });
    format_rows(&definition.name, differing).into_iter().map(intern_row).collect()
}

fn intern_row(row: String) -> &'static str {
    let mut rows = INTERNED_ROWS.lock().unwrap_or_else(PoisonError::into_inner);
    rows.get(row.as_str()).copied().unwrap_or_else(|| {
        let row = Box::leak(row.into_boxed_str());
        rows.insert(row);
        row
    })
}

/// Whether [`Intrinsic::infer`] can find types for `row`, as it can for every built-in row.
fn has_instance(row: &'static str) -> bool {
    Intrinsic::read(row).is_some_and(|custom| {
        rows_named(custom.name()).any(|built_in| built_in.columns() == custom.columns())
            || custom.find_instance(b"", &[]).is_some()
    })
}
