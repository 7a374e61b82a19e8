//! The outline of a module, and the search for its symbols by name.

use std::ops::Range;

use itertools::Itertools;
use llvet_db::Module;
use llvet_ir::{Entity, EntityKind, Global, GlobalKind, Span};
use llvet_parallel::map_in_parallel;

use crate::demangle::{demangle, demangle_all};
use crate::graph::block_span;
use crate::limits::MAX_BYTES_WITH_BLOCK_OUTLINE;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// As in the source text, with its sigil.
    pub name: String,
    pub demangled: Option<String>,
    pub kind: SymbolKind,
    pub range: Range<usize>,
    pub name_range: Range<usize>,
    pub blocks: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Declaration,
    Variable,
    Constant,
    Type,
    Comdat,
    AttributeGroup,
    NamedMetadata,
    Block,
}

/// In the order of the text, without numbered metadata.
pub fn outline(module: &Module) -> Vec<Symbol> {
    let (entities, mut symbols): (Vec<_>, Vec<_>) = all(module).unzip();
    if module.len() <= MAX_BYTES_WITH_BLOCK_OUTLINE {
        let blocks = map_in_parallel(&entities, |entity| blocks(module, entity));
        symbols.iter_mut().zip(blocks).for_each(|(symbol, blocks)| symbol.blocks = blocks);
    }
    symbols
}

/// The symbols whose source or demangled name contains the letters of the query in order, ignoring
/// case. Each has a rank, which is lower for a better match.
pub fn search(module: &Module, query: &str) -> Vec<(u8, Symbol)> {
    let query = query.trim().to_lowercase();
    let ranked = all(module).filter_map(|(_, symbol)| {
        let names = [Some(&symbol.name), symbol.demangled.as_ref()].into_iter().flatten();
        Some((names.filter_map(|name| rank(&name.to_lowercase(), &query)).min()?, symbol))
    });
    ranked.collect()
}

impl Symbol {
    pub fn of(module: &Module, entity: &Entity) -> Option<Self> {
        Self::new(module, entity, demangle(symbol_name(entity)))
    }

    /// [`Self::of`] for each of `entities`, with their names demangled in batches.
    pub(super) fn describe_all(module: &Module, entities: &[&Entity]) -> Vec<Option<Self>> {
        let names = demangle_all(&entities.iter().map(|entity| symbol_name(entity)).collect_vec());
        entities.iter().zip(names).map(|(entity, name)| Self::new(module, entity, name)).collect()
    }

    fn new(module: &Module, entity: &Entity, demangled: Option<String>) -> Option<Self> {
        let kind = match &entity.kind {
            EntityKind::Global(global) => match &global.kind {
                GlobalKind::Function(_) if global.is_declaration() => SymbolKind::Declaration,
                GlobalKind::Function(_) | GlobalKind::IFunc(_) => SymbolKind::Function,
                GlobalKind::Variable { is_constant: true, .. } => SymbolKind::Constant,
                _ => SymbolKind::Variable,
            },
            EntityKind::Type(_) => SymbolKind::Type,
            EntityKind::Comdat(..) => SymbolKind::Comdat,
            EntityKind::AttributeGroup(..) => SymbolKind::AttributeGroup,
            EntityKind::NamedMetadata(..) => SymbolKind::NamedMetadata,
            _ => return None,
        };
        Some(Self {
            name: entity.symbol()?.to_string(),
            demangled,
            kind,
            range: module.range(entity.span),
            name_range: module.range(entity.name_span),
            blocks: Vec::new(),
        })
    }
}

fn all(module: &Module) -> impl Iterator<Item = (&Entity, Symbol)> {
    let entities = module.entities_outside_metadata().collect_vec();
    let symbols = Symbol::describe_all(module, &entities);
    entities.into_iter().zip(symbols).filter_map(|(entity, symbol)| Some((entity, symbol?)))
}

/// Empty for what the linker does not see.
fn symbol_name(entity: &Entity) -> &[u8] {
    entity.global().map_or(&[], |global| global.name.bytes())
}

fn blocks(module: &Module, entity: &Entity) -> Vec<Symbol> {
    let Some(function) = entity.global().and_then(Global::function) else { return Vec::new() };
    let body = module.view().lower_body(function);
    let labelled = body.block_ids().filter_map(|block| {
        let label: Span = body[block].label?;
        Some(Symbol {
            name: body.block_name(block).to_string(),
            demangled: None,
            kind: SymbolKind::Block,
            range: module.range(block_span(&body, block)),
            name_range: module.range(label),
            blocks: Vec::new(),
        })
    });
    labelled.collect()
}

fn rank(name: &str, query: &str) -> Option<u8> {
    let bare = name.trim_start_matches(['@', '%', '$', '!']);
    let mut letters = name.chars();
    let grades = [
        bare == query || name == query,
        bare.starts_with(query),
        name.contains(query),
        query.chars().all(|expected| letters.any(|letter| letter == expected)),
    ];
    grades.iter().position(|&holds| holds).map(|grade| grade as u8)
}
