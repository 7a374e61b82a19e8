//! Generates `builtins.tsv`: the C builtins that clang maps to each intrinsic.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;
use llvet_intrinsics::tablegen::parse_definitions;

use crate::{intrinsics, llvm};

/// `record_paths` are dumps of `Intrinsics.td`, for versions whose headers are not installed.
pub fn generate_table(record_paths: &[PathBuf]) -> Result<Vec<String>> {
    let mut builtins: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let dumps = record_paths.iter().map(|path| Ok(fs::read_to_string(path)?));
    for dump in dumps.chain([intrinsics::dump_records(llvm::TOOLCHAIN)]) {
        for definition in parse_definitions(&dump?)? {
            let builtin = Some(definition.builtin).filter(|name| !name.is_empty());
            builtins.entry(definition.name).or_default().extend(builtin);
        }
    }
    let by_enumerator: BTreeMap<_, _> = builtins
        .keys()
        .map(|name| (name["llvm.".len()..].replace('.', "_"), name.clone()))
        .collect();
    for (builtin, enumerator) in list_arm_mappings()?.into_iter().chain(list_riscv_mappings()?) {
        if let Some(name) = by_enumerator.get(&enumerator) {
            builtins.entry(name.clone()).or_default().insert(builtin);
        }
    }
    let rows = builtins.iter().filter(|(_, names)| !names.is_empty());
    Ok(rows.map(|(intrinsic, names)| format!("{intrinsic}\t{}", names.iter().join(" "))).collect())
}

fn read_clang_table(name: &str) -> Result<String> {
    let path = llvm::find_include_directory(llvm::TOOLCHAIN)?.join("clang/Basic").join(name);
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

/// Each SVE and SME function with the enumerator of its intrinsic, from lines such as
/// `SVEMAP1(svaba_s8, aarch64_sve_saba, 1),`.
fn list_arm_mappings() -> Result<Vec<(String, String)>> {
    let text =
        read_clang_table("arm_sve_builtin_cg.inc")? + &read_clang_table("arm_sme_builtin_cg.inc")?;
    let rows = text.lines().filter_map(|line| line.split_once("MAP1("));
    Ok(rows.filter_map(|(_, fields)| fields.split(", ").map(String::from).next_tuple()).collect())
}

/// Each RVV builtin with the enumerator that its case of the `switch` assigns first.
fn list_riscv_mappings() -> Result<Vec<(String, String)>> {
    let (mut mappings, mut labels) = (Vec::new(), Vec::new());
    for line in read_clang_table("riscv_vector_builtin_cg.inc")?.lines().map(str::trim) {
        if let Some(label) = line.strip_prefix("case RISCVVector::BI") {
            labels.push(label.trim_end_matches(':').to_owned());
        } else if let Some(enumerator) = line.strip_prefix("ID = Intrinsic::") {
            let enumerator = enumerator.trim_end_matches(';');
            mappings.extend(labels.drain(..).map(|label| (label, enumerator.to_owned())));
        } else if line == "break;" {
            labels.clear();
        }
    }
    Ok(mappings)
}
