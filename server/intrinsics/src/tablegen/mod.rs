//! Converts the output of `llvm-tblgen --dump-json` on `Intrinsics.td` into rows of the table.
//!
//! The record layouts of all supported versions are recognized by their classes and fields, so the
//! caller need not know which version wrote the dump.

mod attributes;
mod patterns;
mod records;

use anyhow::{Context, Result, ensure};
use llvet_ir::Version;
use rustc_hash::FxHashSet;

use attributes::Properties;
use patterns::{TypeWords, Types};
use records::{Dump, IntrinsicRecord};

/// Converting an intrinsic and fixing its declaration take quadratic time in its number of types.
const MAX_TYPES_PER_INTRINSIC: usize = 512;

/// One intrinsic of a dump.
pub struct Definition {
    /// The name without a suffix, such as `llvm.ctpop`.
    pub name: String,
    /// The C builtin that clang maps to it; empty if there is none.
    pub builtin: String,
    types: TypeWords,
    attributes: String,
    /// One message for each type that could not be converted, and is therefore unchecked.
    pub type_errors: Vec<String>,
    /// The properties that could not be converted, and are therefore left out.
    pub unknown_properties: Vec<String>,
}

impl Definition {
    /// The result, parameter and attribute columns for `version`, separated by tabs.
    pub fn format_columns(&self, version: Version) -> String {
        let mut columns = format!("{}\t{}", self.types.format_columns(version), self.attributes);
        columns.truncate(columns.trim_end().len());
        columns
    }

    /// Whether [`Self::format_columns`] depends on the version.
    pub(crate) fn is_versioned(&self) -> bool {
        self.types.is_versioned()
    }

    /// Keeps only the number of results and parameters, for the reason in `message`.
    pub(crate) fn mark_unchecked(&mut self, message: &str) {
        self.types.mark_unchecked();
        self.type_errors.push(message.into());
    }
}

/// The intrinsics that LLVM can find by name, sorted by name.
pub fn parse_definitions(json: &str) -> Result<Vec<Definition>> {
    const EXPECTED: &str = "expected the output of 'llvm-tblgen --dump-json' on Intrinsics.td";
    let dump = Dump::parse(json).context(EXPECTED)?;
    let instances = dump.get_instances().context(EXPECTED)?;
    let types = Types::new(dump.get_records(instances.types));
    let properties = Properties { dump: &dump, records: dump.get_records(instances.properties) };
    let records = (instances.intrinsic.iter())
        .map(|name| Ok((name, dump.get_record::<IntrinsicRecord>(name)?)))
        .collect::<Result<Vec<_>>>()?;
    let targets: FxHashSet<_> = records.iter().map(|(_, it)| it.target_prefix.as_str()).collect();

    let mut definitions = Vec::new();
    for (record_name, record) in &records {
        let name = match record.explicit_name.as_str() {
            "" => record_name.replacen("int", "llvm", 1).replace('_', "."),
            name => name.to_owned(),
        };
        // LLVM looks a name up among those of the target that it starts with, so it never finds an
        // intrinsic that is named like a target's but has another `TargetPrefix`.
        let namespace = name.split('.').nth(1).unwrap_or_default();
        if record.target_prefix != namespace && targets.contains(namespace) {
            continue;
        }
        let type_count = record.ret_types.len() + record.param_types.len();
        ensure!(
            type_count <= MAX_TYPES_PER_INTRINSIC,
            "'{record_name}' has {type_count} results and parameters; llvet's limit is \
            {MAX_TYPES_PER_INTRINSIC}"
        );
        let (mut type_errors, mut unknown_properties) = (Vec::new(), Vec::new());
        let types = types.convert(record, &mut type_errors);
        let attributes =
            properties.convert(record, types.parameter_count(), &mut unknown_properties);
        let builtin = record.builtin.clone();
        definitions.push(Definition {
            name,
            builtin,
            types,
            attributes,
            type_errors,
            unknown_properties,
        });
    }
    definitions.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(definitions)
}
