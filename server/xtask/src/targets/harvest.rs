//! Collects the calls of target intrinsics in a directory, as cases that the generator has not seen.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_intrinsics::Intrinsic;
use llvet_ir::Type;
use llvet_target::Target;

use super::case::Case;
use super::client::Machine;
use super::prober::Prober;
use crate::conformance::corpus;

/// The arguments of a call may continue on later lines.
const MAX_CALL_LENGTH: usize = 2000;

/// For each mangled name, the constants of its first call, as for [`Case::new`].
pub struct HarvestedCalls(BTreeMap<String, String>);

pub fn harvest_cases(directory: &Path) -> Result<HarvestedCalls> {
    let mut calls = BTreeMap::new();
    for path in corpus::list_paths(directory)? {
        let text = fs::read(directory.join(path))?;
        for start in text.find_iter("@llvm.") {
            let rest = &text[start + 1..];
            if Target::of_intrinsic(&rest[..rest.len().min(20)]).is_none() {
                continue;
            }
            let call = rest[..rest.len().min(MAX_CALL_LENGTH)].to_str_lossy();
            let Some((name, arguments)) = call.split_once('(') else { continue };
            let line_start = text[..start].rfind_byte(b'\n').map_or(0, |index| index + 1);
            if !calls.contains_key(name) && text[line_start..start].contains_str("call ") {
                calls.insert(name.to_owned(), list_constants(arguments));
            }
        }
    }
    Ok(HarvestedCalls(calls))
}

/// `exact`, then each argument's integer value, or `_` if it has none.
fn list_constants(arguments: &str) -> String {
    let mut depth = 0;
    let top_level = arguments.chars().map_while(|character| {
        depth += i32::from("(<[{".contains(character)) - i32::from(")>]}".contains(character));
        (depth >= 0).then_some(if depth > 0 { '_' } else { character })
    });
    let text = String::from_iter(top_level).replace("true", "1").replace("false", "0");
    let values = text.split(',').map(|argument| {
        argument.rsplit(' ').next().filter(|word| word.parse::<i64>().is_ok()).unwrap_or("_")
    });
    format!("exact {}", values.format(" "))
}

/// The types in the suffix of `name`. RISC-V's tests leave out the last one, the vector length's.
fn list_overloads(intrinsic: Intrinsic, name: &str) -> Vec<Type> {
    let mut overloads = intrinsic.suffix_types(name.as_bytes());
    if overloads.len() + 1 == intrinsic.signature().variables().len() {
        overloads.push(Type::I64);
    }
    overloads
}

impl HarvestedCalls {
    /// One call for each intrinsic that compiles with all the features of some variant.
    pub fn select_cases(
        &self,
        prober: &mut Prober,
        random: &mut fastrand::Rng,
    ) -> Result<Vec<(Case, Machine)>> {
        let mut calls_by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, constants) in &self.0 {
            if Target::of_intrinsic(name.as_bytes()) == Some(prober.target)
                && let Some(intrinsic) = Intrinsic::lookup(name.as_bytes(), prober.version)
                && let overloads = list_overloads(intrinsic, name)
                && intrinsic.signature().instantiate(&overloads).is_some()
            {
                calls_by_name
                    .entry(intrinsic.name())
                    .or_default()
                    .push((intrinsic, overloads, constants));
            }
        }
        let mut selected = Vec::new();
        for calls in calls_by_name.values() {
            let (intrinsic, overloads, constants) = &calls[random.usize(..calls.len())];
            for variant in 0..prober.variants.len() {
                let uses_memory = prober.profile.uses_memory;
                let case =
                    Case::new(*intrinsic, overloads.clone(), constants, variant, uses_memory);
                let machine = prober.variants[variant].get_full_machine();
                if let Some(case) = case
                    && prober.compile(&case, &machine)?.is_ok()
                {
                    selected.push((case, machine));
                    break;
                }
            }
        }
        Ok(selected)
    }
}
