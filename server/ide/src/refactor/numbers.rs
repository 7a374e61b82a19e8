//! Renumbers or names the unnamed values and blocks of functions.

use std::ops::Range;
use std::sync::Arc;

use llvet_db::Module;
use llvet_edit::Editor;
use llvet_ir::{BlockId, Body, Definition, Local, LocalId, Name, NamingError, Opcode};
use llvet_lower::LoweredBody;
use rustc_hash::FxHashSet;

use crate::resolve::spans_in;

/// A selection of more functions than this is taken to have one that qualifies.
const MAX_BODIES_TRIED: usize = 32;

fn bodies(module: &Module, range: Range<usize>) -> impl Iterator<Item = Arc<LoweredBody>> {
    let entities = spans_in(module, range).into_iter().flat_map(|span| {
        let all = module.item(span.item).entities.iter();
        all.filter(move |entity| entity.span.start <= span.end && span.start <= entity.span.end)
    });
    // A header with a syntax error has unknown parameters, so no number is determined.
    let globals = entities.filter_map(|entity| entity.global()).filter(|it| !it.is_broken());
    globals.filter_map(|global| module.view().body(global))
}

pub fn any_body(module: &Module, range: Range<usize>, qualifies: fn(&Body) -> bool) -> bool {
    bodies(module, range)
        .enumerate()
        .any(|(index, body)| index == MAX_BODIES_TRIED || qualifies(&body))
}

/// A number that is used but not defined could be assigned to another value, which would hide the
/// error.
pub fn can_renumber(body: &Body) -> bool {
    let is_dangling =
        |local: &Local| local.definition == Definition::Undefined && local.name.number().is_some();
    body.naming_errors.iter().any(|error| matches!(error, NamingError::Number { .. }))
        && !body.locals.iter().any(is_dangling)
}

pub fn renumber(editor: &mut Editor, range: Range<usize>) -> Option<()> {
    let mut bodies = bodies(editor.module, range).filter(|body| can_renumber(body));
    bodies.try_for_each(|body| editor.renumber(&body))
}

pub fn has_unnamed(body: &Body) -> bool {
    body.locals.iter().any(|local| stem(body, local).is_some())
}

pub fn name_all(editor: &mut Editor, range: Range<usize>) -> Option<()> {
    for body in bodies(editor.module, range) {
        let stems = body.locals.iter().zip(0..);
        let stems = stems.filter_map(|(local, index)| Some((LocalId(index), stem(&body, local)?)));
        let stems = Vec::from_iter(stems);
        let named = body.locals.iter().filter(|local| local.name.number().is_none());
        let in_use = FxHashSet::from_iter(named.map(|local| local.name.bytes()));
        // Distinct numbers give distinct stems, so usually no name needs a suffix.
        let has_conflict = !body.naming_errors.is_empty()
            || stems.iter().any(|(_, stem)| in_use.contains(stem.as_bytes()));
        let create_name = |stem: &str| match has_conflict {
            true => editor.fresh_local(&body, stem),
            false => Name::from(stem),
        };
        let names = Vec::from_iter(stems.into_iter().map(|(id, stem)| (id, create_name(&stem))));
        editor.rename_locals(&body, names)?;
    }
    Some(())
}

/// It keeps the number, so that `%load7` can still be matched with a log or an older copy.
fn stem(body: &Body, local: &Local) -> Option<String> {
    let number = local.name.number()?;
    let role = match local.definition {
        Definition::Undefined => return None,
        Definition::Block(BlockId(0)) => return Some("entry".into()),
        Definition::Block(_) => "bb".into(),
        Definition::Parameter(_) => "arg".into(),
        Definition::Instruction(id) => match body[id].opcode {
            Opcode::Invalid => "value".into(),
            Opcode::GetElementPtr => "gep".into(),
            opcode => opcode.to_string(),
        },
    };
    Some(format!("{role}{number}"))
}
