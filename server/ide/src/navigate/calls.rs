//! Which functions call which. Only direct calls count: `call`, `invoke` and `callbr` of a name.

use std::ops::Range;

use itertools::Itertools;
use llvet_db::Module;
use llvet_ir::{Entity, Name};
use llvet_parallel::map_in_parallel;
use llvet_syntax::Kind;
use llvet_verify::Analysis;

use super::references::Spelling;
use super::symbols::Symbol;
use crate::resolve::{Target, leaves, symbol_at};

/// A caller or a callee, and where the caller names the callee.
#[derive(Debug)]
pub struct Calls {
    pub function: Symbol,
    pub sites: Vec<Range<usize>>,
}

/// The global that is named at an offset, or else the function that contains it.
pub fn function_at(analysis: &Analysis, offset: usize) -> Option<Symbol> {
    Symbol::of(analysis.module(), entity_at(analysis, offset)?)
}

pub fn incoming(analysis: &Analysis, offset: usize) -> Vec<Calls> {
    let module = analysis.module();
    let Some(callee) = entity_at(analysis, offset).and_then(Entity::global) else {
        return Vec::new();
    };
    let spelling = Spelling::of(&callee.name);
    let in_items = map_in_parallel(module.item_ids(), |&id| {
        let callers = module.item(id).entities.iter().filter_map(|caller| {
            let may_call =
                caller.head() != caller.span && spelling.may_be_in(module.text(caller.span));
            let calls = may_call.then(|| calls_in(module, caller))?.into_iter();
            let sites =
                calls.filter(|(name, _)| *name == callee.name).map(|(_, site)| site).collect_vec();
            (!sites.is_empty()).then_some((caller, sites))
        });
        callers.collect_vec()
    });
    describe_calls(module, in_items.into_iter().flatten())
}

/// In the order of each callee's first call.
pub fn outgoing(analysis: &Analysis, offset: usize) -> Vec<Calls> {
    let module = analysis.module();
    let calls = entity_at(analysis, offset).into_iter().flat_map(|caller| calls_in(module, caller));
    let callees = calls.into_group_map().into_iter().filter_map(|(name, sites)| {
        let callee = module.view().definition(llvet_ir::Symbol::Global(&name))?;
        Some((callee, sites))
    });
    describe_calls(module, callees.sorted_by_cached_key(|(_, sites)| sites[0].start))
}

/// `calls` pairs each function with its call sites.
fn describe_calls<'a>(
    module: &Module,
    calls: impl Iterator<Item = (&'a Entity, Vec<Range<usize>>)>,
) -> Vec<Calls> {
    let (functions, sites): (Vec<_>, Vec<_>) = calls.unzip();
    let pairs = Symbol::describe_all(module, &functions).into_iter().zip(sites);
    pairs.filter_map(|(function, sites)| Some(Calls { function: function?, sites })).collect()
}

fn entity_at(analysis: &Analysis, offset: usize) -> Option<&Entity> {
    let module = analysis.module();
    let named = symbol_at(analysis, offset).and_then(|occurrence| match &occurrence.target {
        Target::Global(_) => module.view().definition(occurrence.target.symbol()?),
        _ => None,
    });
    let can_be_called = |entity: &&Entity| {
        entity.global().is_some_and(|it| !matches!(it.kind, llvet_ir::GlobalKind::Variable { .. }))
    };
    named.or_else(|| module.entity_at(module.point(offset)?)).filter(can_be_called)
}

fn calls_in(module: &Module, caller: &Entity) -> Vec<(Name, Range<usize>)> {
    let text = module.item_text(caller.span.item);
    let mut calls = Vec::new();
    leaves(module, caller.span, &mut |leaf| {
        let has_arguments = text[leaf.span.end as usize..].trim_ascii_start().starts_with(b"(");
        if let Some(Target::Global(name)) = leaf.occurrence.map(|occurrence| occurrence.target)
            && matches!(leaf.parent, Kind::Instruction | Kind::Error)
            && has_arguments
            && leaf.span != caller.name_span
        {
            calls.push((name, module.range(leaf.span)));
        }
    });
    calls
}
