//! The sweep over legacy forms: each with its original signature, and with one type changed.

use std::hash::BuildHasher;
use std::time::Duration;

use anyhow::{Context, Result};
use itertools::Itertools;
use llvet_intrinsics::{FunctionType, demangle, legacy};
use llvet_ir::{Type, Version};
use rustc_hash::FxBuildHasher;

use super::cases::change;

/// The name without `llvm.`, the results and the parameters, spelled as in the table of intrinsics.
/// `i8=7` is a parameter whose argument is that constant. A name has several rows if its expansion
/// depends on a constant.
const SIGNATURES: &str = include_str!("legacy.tsv");

/// Some expansions loop forever on a wrong type.
pub const TIMEOUT: Duration = Duration::from_secs(5);

/// A module whose locals start with `%caseN.`, so that the verifier's report identifies it.
pub struct LegacyCase {
    pub id: usize,
    pub text: String,
}

#[derive(Clone)]
struct Signature {
    name: String,
    /// The result, then the parameters.
    types: Vec<Type>,
    constants: Vec<Option<&'static str>>,
}

impl Signature {
    fn parse(line: &'static str) -> Option<Self> {
        let (name, results, parameters) = line.split('\t').collect_tuple()?;
        let results = results.split_whitespace().map(|word| demangle(word.as_bytes()));
        let result = match results.collect::<Option<Vec<_>>>()?[..] {
            [] => Type::VOID,
            [ref single] => single.clone(),
            ref fields => Type::structure(fields.iter().cloned()),
        };
        let (mut types, mut constants) = (vec![result], Vec::new());
        for word in parameters.split_whitespace() {
            let mut parts = word.split('=');
            types.push(demangle(parts.next()?.as_bytes())?);
            constants.push(parts.next());
        }
        Some(Self { name: format!("llvm.{name}"), types, constants })
    }

    fn get_type(&self) -> Type {
        Type::function(self.types[0].clone(), self.types[1..].iter().cloned(), false)
    }

    fn change_one_type(&self, seed: u64) -> Self {
        let mut changed = self.clone();
        let index = pick_index(&self.name, (seed, "position"), self.types.len());
        changed.types[index] =
            change(&self.types[index], &|count| pick_index(&self.name, (seed, "type"), count));
        changed
    }

    fn to_case(&self, id: usize) -> LegacyCase {
        let (name, result, parameters) = (&self.name, &self.types[0], &self.types[1..]);
        let mut inputs = Vec::new();
        let mut format_argument =
            |(index, (ty, constant)): (usize, (&Type, &Option<&str>))| match constant {
                Some(constant) if ty.is_integer() && ty != Type::I1 => format!("{ty} {constant}"),
                Some(_) => format!("{ty} zeroinitializer"),
                None => inputs.push_mut(format!("{ty} %case{id}.a{index}")).clone(),
            };
        let arguments =
            parameters.iter().zip(&self.constants).enumerate().map(&mut format_argument).join(", ");
        let (binding, value) = match result == Type::VOID {
            true => Default::default(),
            false => (format!("%case{id}.r = "), format!(" %case{id}.r")),
        };
        let declared =
            FunctionType::of(&self.get_type()).expect("a function type").parameter_list();
        let text = format!(
            "declare {result} @{name}({declared})\n\
             define {result} @case{id}({}) {{\n  {binding}call {result} @{name}({arguments})\n  ret {result}{value}\n}}\n",
            inputs.join(", "),
        );
        LegacyCase { id, text }
    }
}

fn pick_index(name: &str, salt: (u64, &str), count: usize) -> usize {
    (FxBuildHasher.hash_one((name, salt)) % count as u64) as usize
}

fn parse_signatures() -> Result<Vec<Signature>> {
    let parse =
        |line| Signature::parse(line).with_context(|| format!("invalid signature '{line}'"));
    SIGNATURES.lines().map(parse).collect()
}

/// The original and the changed case of each name that `version` upgrades.
pub fn generate_cases(version: Version, prefix: &str, seed: u64) -> Result<[Vec<LegacyCase>; 2]> {
    let mut signatures = parse_signatures()?;
    signatures.retain(|it| {
        it.name.starts_with(prefix)
            && legacy::upgrade(it.name.as_bytes(), &it.get_type(), version).is_some()
    });
    let variants = signatures.chunk_by(|left, right| left.name == right.name);
    let chosen = variants.map(|rows| &rows[pick_index(&rows[0].name, (seed, "row"), rows.len())]);
    let pairs =
        chosen.enumerate().map(|(id, it)| (it.to_case(id), it.change_one_type(seed).to_case(id)));
    let (original, changed) = pairs.unzip();
    Ok([original, changed])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sweep::llvet;

    #[test]
    fn original_signatures_are_legacy_forms_without_errors() {
        for signature in parse_signatures().unwrap() {
            let upgrade =
                legacy::upgrade(signature.name.as_bytes(), &signature.get_type(), Version::LATEST);
            assert!(upgrade.is_some(), "{}", signature.name);
            let errors = llvet::errors(&signature.to_case(0).text, Version::LATEST);
            assert!(errors.is_empty(), "{}: {errors:?}", signature.name);
        }
    }
}
