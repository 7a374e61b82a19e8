//! Matches the entities of two modules by name, and finds those that differ.

use anyhow::Result;
use itertools::Itertools;
use llvet_ir::Name;
use llvet_parallel::map_in_parallel;
use llvet_syntax::Kind;
use rustc_hash::FxHashMap;

use crate::canonical::Canonicalizer;
use crate::index::{Identifier, ModuleIndex, Namespace, Symbol};
use crate::words::list_words;

#[derive(Clone, Copy, Default)]
pub struct DiffOptions<'a> {
    pub keeps_debug_info: bool,
    /// If set, only these functions are compared.
    pub functions: Option<&'a [Name]>,
}

/// An entity that was changed, added or removed. Each text is empty if its module lacks the entity.
#[derive(Debug)]
pub struct Difference {
    /// With its sigil.
    pub title: String,
    /// Set for a function or a global variable.
    pub global: Option<Name>,
    /// Values have the names of their counterparts in `new_text`, so a line diff has no noise.
    pub old_text: Vec<u8>,
    pub new_text: Vec<u8>,
}

/// The words of `!name = !{}`.
const EMPTY_LIST_WORD_COUNT: usize = 5;

/// The ids of an entity in the old module and in the new one.
type Pair = [Option<usize>; 2];

/// The differences in the order of `new`, followed by the entities that were removed.
pub fn compare_modules<'a>(
    old: &ModuleIndex<'a>,
    new: &ModuleIndex<'a>,
    options: DiffOptions,
) -> Result<Vec<Difference>> {
    let sides = [old, new].map(|index| Canonicalizer::new(index, options.keeps_debug_info));
    let compare_pairs = |pairs: Vec<Pair>| -> Result<Vec<Difference>> {
        let results = map_in_parallel(&pairs, |&pair| compare_entities(&sides, pair));
        results.into_iter().flatten_ok().collect()
    };
    let mut differences = compare_pairs(match_by_name(&sides, options))?;
    if options.functions.is_none() {
        differences.extend(compare_pairs(list_unmatched_by_content(&sides)?)?);
    }
    Ok(differences)
}

fn match_by_name(sides: &[Canonicalizer; 2], options: DiffOptions) -> Vec<Pair> {
    let (mut pairs, mut pair_indices) = (Vec::<Pair>::new(), FxHashMap::default());
    for (side_index, side) in sides.iter().enumerate().rev() {
        let ids = (0..side.index.entries.len()).filter(|&id| is_compared(side, id, options));
        for (id, symbol) in ids.filter_map(|id| Some((id, side.get_symbol(id)?))) {
            let index = *pair_indices.entry(symbol).or_insert(pairs.len());
            pairs.resize(pairs.len().max(index + 1), [None; 2]);
            pairs[index][side_index].get_or_insert(id);
        }
    }
    // A comdat comes and goes with its members, which are reported.
    pairs.retain(|pair| match *pair {
        [Some(id), None] => sides[0].index.entries[id].kind != Kind::ComdatDefinition,
        [None, Some(id)] => sides[1].index.entries[id].kind != Kind::ComdatDefinition,
        _ => true,
    });
    pairs
}

fn is_compared(side: &Canonicalizer, id: usize, options: DiffOptions) -> bool {
    let entry = &side.index.entries[id];
    let Some(Symbol(namespace, name)) = &entry.symbol else { return false };
    if side.is_anonymous(id) || entry.is_debug_info && !options.keeps_debug_info {
        return false;
    }
    match (options.functions, namespace, name) {
        (Some(functions), ..) => {
            *namespace == Namespace::Global && functions.contains(&name.to_name())
        }
        (_, Namespace::Setting, Identifier::Text(name)) => **name != *b"source_filename",
        (_, Namespace::Metadata, Identifier::Text(name)) => {
            **name != *b"llvm.ident"
                && list_words(side.index, id, options.keeps_debug_info).len()
                    > EMPTY_LIST_WORD_COUNT
        }
        _ => true,
    }
}

/// The unused anonymous variables and the unparsable entities that only one module has.
fn list_unmatched_by_content(sides: &[Canonicalizer; 2]) -> Result<Vec<Pair>> {
    let mut ids_by_key = FxHashMap::<_, [Vec<usize>; 2]>::default();
    for (side_index, side) in sides.iter().enumerate() {
        let ids = side.index.entries.iter().enumerate().filter(|&(id, entry)| match entry.kind {
            Kind::GlobalVariable | Kind::GlobalAlias => {
                side.is_anonymous(id) && !side.is_reached(id)
            }
            Kind::Error | Kind::FunctionDefinition | Kind::FunctionDeclaration => {
                entry.symbol.is_none()
            }
            _ => false,
        });
        // Collected first, because computing a closure marks entities as reached.
        for id in ids.map(|(id, _)| id).collect_vec() {
            let key = side.compute_key(&side.compute_closure(id)?);
            ids_by_key.entry(key).or_default()[side_index].push(id);
        }
    }
    let pairs = ids_by_key.into_values().flat_map(|[old, new]| {
        let indices = old.len().min(new.len())..old.len().max(new.len());
        indices.map(move |index| [old.get(index).copied(), new.get(index).copied()])
    });
    Ok(pairs.sorted().collect())
}

fn compare_entities(sides: &[Canonicalizer; 2], pair: Pair) -> Result<Option<Difference>> {
    if let [Some(old), Some(new)] = pair
        && sides[0].is_verbatim_copy(old, &sides[1], new)?
    {
        return Ok(None);
    }
    let [old, new] =
        [0, 1].map(|side| pair[side].map(|id| sides[side].compute_closure(id)).transpose());
    let closures = [old?, new?];
    if let [Some(old), Some(new)] = &closures
        && sides[0].compute_key(old) == sides[1].compute_key(new)
    {
        return Ok(None);
    }
    let [old, new] = [0, 1].map(|side| {
        closures[side].as_ref().map(|it| sides[side].create_listing(it)).unwrap_or_default()
    });
    let entry = [1, 0].into_iter().find_map(|side| Some(&sides[side].index.entries[pair[side]?]));
    let (title, global) = match entry.and_then(|entry| entry.symbol.as_ref()) {
        Some(Symbol(namespace, name)) => {
            let sigil = match namespace {
                Namespace::Setting => "",
                Namespace::Type => "%",
                Namespace::Comdat => "$",
                Namespace::Global => "@",
                Namespace::AttributeGroup => "#",
                Namespace::Metadata => "!",
            };
            let name = name.to_name();
            (format!("{sigil}{name}"), (*namespace == Namespace::Global).then_some(name))
        }
        None => ("text with a syntax error".into(), None),
    };
    Ok(Some(Difference { title, global, old_text: old.rename_like(&new), new_text: new.text }))
}

impl Difference {
    /// `added`, `removed` or `changed`.
    pub fn describe(&self) -> &'static str {
        match (self.old_text.is_empty(), self.new_text.is_empty()) {
            (true, _) => "added",
            (_, true) => "removed",
            _ => "changed",
        }
    }
}
