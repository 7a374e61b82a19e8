//! `llvet diff` ignores renumbering, and reports mutations.

use anyhow::Result;
use itertools::Itertools;
use llvet_compare::{DiffOptions, ModuleIndex, compare_modules};
use regex::Captures;

use super::{Outcome, Sample, mask_metadata_and_group_numbers, split_functions};
use crate::conformance::mutate::mutate_by_content;
use crate::llvm::{TOOLCHAIN, pipe};

const MUTANTS_PER_MODULE: u64 = 8;
const MAX_NUMBER: u32 = 1_000_000;

pub fn check_module(sample: &Sample, seed: u64) -> Result<Vec<Outcome>> {
    let Some(bitcode) = pipe(TOOLCHAIN, &["llvm-as"], &sample.text)? else { return Ok(Vec::new()) };
    let print = |option| pipe(TOOLCHAIN, &["opt", "-S", option], &bitcode);
    let (Some(named), Some(numbered)) =
        (print("-passes=instnamer")?, print("-discard-value-names")?)
    else {
        return Ok(Vec::new());
    };
    let copy = renumber_and_reorder(&String::from_utf8_lossy(&numbered));
    let mut outcomes = Vec::new();
    for keeps_debug_info in [false, true] {
        let title = find_first_difference(&named, copy.as_bytes(), keeps_debug_info)?;
        let exception =
            title.map(|title| ("a difference".into(), format!("{}: {title}", sample.name)));
        outcomes.push(Outcome::new("renumbered copies without a difference", exception));
    }
    let original = print_functions(&bitcode)?;
    for index in 0..MUTANTS_PER_MODULE {
        let Some(mutant) =
            mutate_by_content(&sample.text, (seed * MUTANTS_PER_MODULE + index) as u32)
        else {
            continue;
        };
        let Some(bitcode) = pipe(TOOLCHAIN, &["llvm-as"], mutant.text.as_bytes())? else {
            continue;
        };
        if print_functions(&bitcode)? != original {
            let is_missed =
                find_first_difference(&sample.text, mutant.text.as_bytes(), false)?.is_none();
            let exception = is_missed
                .then(|| ("no difference".into(), format!("{}: {}", sample.name, mutant.change)));
            outcomes
                .push(Outcome::new("mutations of a printed function that are reported", exception));
        }
    }
    Ok(outcomes)
}

fn find_first_difference(old: &[u8], new: &[u8], keeps_debug_info: bool) -> Result<Option<String>> {
    let options = DiffOptions { keeps_debug_info, functions: None };
    let differences = compare_modules(&ModuleIndex::new(old), &ModuleIndex::new(new), options)?;
    Ok(differences.into_iter().next().map(|difference| difference.title))
}

/// The sorted functions, without debug info, local names and the order of predecessors.
fn print_functions(bitcode: &[u8]) -> Result<Vec<String>> {
    let printed = pipe(TOOLCHAIN, &["opt", "-S", "-discard-value-names", "-strip-debug"], bitcode)?
        .unwrap_or_default();
    let printed = String::from_utf8_lossy(&printed);
    let printed = regex::regex!(r" +; preds = .*").replace_all(&printed, "");
    Ok(split_functions(&printed)
        .map(|(_, text)| mask_metadata_and_group_numbers(text).into_owned())
        .sorted()
        .collect())
}

/// Reverses the numbers of metadata and attribute groups, and the order of named functions.
fn renumber_and_reorder(printed: &str) -> String {
    let renumbered =
        regex::regex!(r#""[^"]*"|(!| #)(\d+)"#).replace_all(printed, |captures: &Captures| {
            match captures.get(2).and_then(|number| number.as_str().parse::<u32>().ok()) {
                Some(number) => format!("{}{}", &captures[1], MAX_NUMBER - number),
                None => captures[0].to_owned(),
            }
        });
    let functions =
        split_functions(&renumbered).filter(|(name, _)| name.parse::<u32>().is_err()).collect_vec();
    let rest =
        functions.iter().fold(renumbered.to_string(), |rest, (_, text)| rest.replacen(text, "", 1));
    rest + &functions.iter().rev().map(|(_, text)| text).join("\n")
}
