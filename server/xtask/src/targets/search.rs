//! Searches for the types and constants with which an intrinsic compiles under all features.

use anyhow::Result;
use itertools::{Itertools, iproduct};
use llvet_intrinsics::{ElementConstraint, Intrinsic, Variable, VectorConstraint, demangle};
use llvet_ir::Type;
use llvet_target::format_overload_key;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::case::{Case, derive_type, list_combinations};
use super::prober::Prober;

/// The number of distinct calls to try for one intrinsic, and for one on a GPU, which is slower.
const MAX_ATTEMPTS: usize = 160;
const MAX_GPU_ATTEMPTS: usize = 30;
const MAX_TYPE_COMBINATIONS: usize = 12;
/// The number of recipes of earlier intrinsics to try first.
const MAX_RECENT_RECIPES: usize = 8;

/// How to build a call from a main type.
#[derive(Clone, PartialEq)]
struct Recipe<'a> {
    variant: usize,
    constants: &'a str,
    derivations: Vec<&'a str>,
}

pub struct Search<'a> {
    main_types: Vec<Type>,
    hint_patterns: Vec<Regex>,
    /// What succeeded for intrinsics with the same type variables, most recent first.
    recent_recipes: FxHashMap<String, Vec<(Recipe<'a>, Type)>>,
}

impl<'a> Search<'a> {
    pub fn new(prober: &Prober<'a>) -> Result<Self> {
        let words = prober.profile.main_types.split_whitespace();
        Ok(Self {
            main_types: words.filter_map(|word| demangle(word.as_bytes())).collect(),
            hint_patterns: prober
                .profile
                .hints
                .iter()
                .map(|it| Regex::new(&it.names))
                .try_collect()?,
            recent_recipes: FxHashMap::default(),
        })
    }

    /// One compiling case for each overload key that was found, or else the first error.
    pub fn find_cases(
        &mut self,
        prober: &mut Prober<'a>,
        intrinsic: Intrinsic,
    ) -> Result<Result<Vec<Case>, String>> {
        let history_key = format!("{:?}", intrinsic.signature().variables());
        let is_gpu = !prober.target.list_cpu_groups().is_empty();
        let (mut attempts, mut first_error) = (FxHashSet::default(), None);
        let recent = self.recent_recipes.get(&history_key).cloned().unwrap_or_default();
        let hinted = self.list_hinted_recipes(prober, intrinsic);
        let recipes = (recent.iter().take(2).map(|it| it.0.clone()))
            .chain(list_recipes(prober, intrinsic))
            .collect_vec();
        let main_types = &self.main_types
            [..if intrinsic.is_overloaded() { usize::MAX } else { 1 }.min(self.main_types.len())];
        let candidates = (iproduct!(&hinted, main_types))
            .chain(recent.iter().map(|(recipe, main)| (recipe, main)))
            .chain(iproduct!(&recipes, main_types));
        for (recipe, main) in candidates {
            if attempts.len() == if is_gpu { MAX_GPU_ATTEMPTS } else { MAX_ATTEMPTS } {
                break;
            }
            let Some(case) = build_case(prober, intrinsic, recipe, main) else { continue };
            if !attempts.insert((case.variant, case.format(""))) {
                continue;
            }
            if let Err(message) = prober.compile_with_all_features(&case)? {
                first_error.get_or_insert(message);
                continue;
            }
            // A hint may name exact types, which would limit a later intrinsic to those.
            if !hinted.contains(recipe) {
                let history = self.recent_recipes.entry(history_key).or_default();
                let entry = (recipe.clone(), main.clone());
                history.retain(|other| *other != entry);
                history.insert(0, entry);
                history.truncate(MAX_RECENT_RECIPES);
            }
            // Each key gets its earliest main type, whichever one the search has found.
            let mut cases = Vec::new();
            // An intrinsic for scalable vectors accepts no fixed ones, and the reverse.
            let is_scalable = |ty: &Type| ty.lanes().is_some_and(|(_, scalable)| scalable);
            for main in main_types.iter().filter(|other| is_scalable(other) == is_scalable(main)) {
                let Some(case) = build_case(prober, intrinsic, recipe, main) else { continue };
                let get_key = |case: &Case| format_overload_key(prober.target, &case.overloads);
                if !cases.iter().map(get_key).contains(&get_key(&case))
                    && prober.compile_with_all_features(&case)?.is_ok()
                {
                    cases.push(case);
                }
            }
            return Ok(Ok(if cases.is_empty() { vec![case] } else { cases }));
        }
        Ok(Err(first_error.unwrap_or("no candidate types fit the signature".into())))
    }

    fn list_hinted_recipes(&self, prober: &Prober<'a>, intrinsic: Intrinsic) -> Vec<Recipe<'a>> {
        let hints = prober.profile.hints.iter().zip(&self.hint_patterns);
        let hints = hints.filter(|(_, pattern)| pattern.is_match(intrinsic.name()));
        let recipes =
            iproduct!(0..prober.variants.len(), hints).map(|(variant, (hint, _))| Recipe {
                variant,
                constants: &hint.constants,
                derivations: hint.types.split_whitespace().collect(),
            });
        recipes.collect()
    }
}

fn build_case(prober: &Prober, intrinsic: Intrinsic, recipe: &Recipe, main: &Type) -> Option<Case> {
    let is_64_bit = prober.profile.variants[recipe.variant].triple.contains("64");
    let derive = |word: &&str| derive_type(word, main, intrinsic.name(), is_64_bit);
    let overloads = recipe.derivations.iter().map(derive).collect::<Option<_>>()?;
    Case::new(intrinsic, overloads, recipe.constants, recipe.variant, prober.profile.uses_memory)
}

/// The profile's recipes for the type variables of `intrinsic`, the most likely first.
fn list_recipes<'a>(prober: &Prober<'a>, intrinsic: Intrinsic) -> Vec<Recipe<'a>> {
    use {ElementConstraint as Element, Variable::Constrained};
    let variables = intrinsic.signature().variables();
    // The main type goes to a variable that is likely to determine the others.
    let main_index = variables.iter().position_min_by_key(|variable| match variable {
        Constrained(VectorConstraint::Vector, _) => 0,
        Constrained(_, Element::Float) => 1,
        Constrained(_, Element::Pointer) => 3,
        _ => 2,
    });
    let list_words = |(index, variable): (usize, &Variable)| {
        let words = prober.profile.derivations.split_whitespace().chain(["p0"]).unique();
        let is_pointer = |word: &&str| word.starts_with('p');
        let is_scalar = |word: &&str| matches!(*word, "xlen" | "i32" | "i64" | "element");
        match variable {
            Constrained(_, Element::Pointer) => words.filter(is_pointer).collect_vec(),
            _ if Some(index) == main_index => vec!["same"],
            Constrained(VectorConstraint::Vector, _) => {
                words.filter(|word| !is_pointer(word) && !is_scalar(word)).collect()
            }
            Constrained(_, Element::Integer) if words.clone().contains("xlen") => vec!["xlen"],
            Constrained(_, Element::None) => {
                words.filter(|word| !is_pointer(word) && *word != "xlen").collect()
            }
            _ => words.filter(|word| !is_pointer(word)).collect(),
        }
    };
    let choices = variables.iter().enumerate().map(list_words).collect_vec();
    let combinations = list_combinations(&choices, MAX_TYPE_COMBINATIONS);
    let constants = prober.profile.constants.iter().enumerate();
    let ranked = iproduct!(0..prober.variants.len(), constants, combinations.iter().enumerate());
    (ranked.sorted_by_key(|(variant, constants, types)| 2 * (variant + constants.0) + types.0))
        .map(|(variant, (_, constants), (_, types))| Recipe {
            variant,
            constants,
            derivations: types.clone(),
        })
        .collect()
}
