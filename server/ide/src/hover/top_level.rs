//! Globals, functions, comdats, attribute groups and summary entries.

use itertools::Itertools;
use llvet_ir::{Entity, Name, Symbol, Type};
use llvet_syntax::{Kind, Token};

use super::{excerpt, intrinsic, types};
use crate::cursor::Cursor;
use crate::glossary::Topic;
use crate::{Markup, demangle};

pub(super) fn describe(markup: &mut Markup, cursor: &Cursor, token: &Token) -> Option<()> {
    let view = &cursor.view;
    let name = Name::parse(&token.text(cursor.text)[1..]);
    let symbol = match token.kind {
        Kind::GlobalName => Symbol::Global(&name),
        Kind::ComdatName => Symbol::Comdat(&name),
        Kind::GroupId => Symbol::AttributeGroup(name.number()?),
        _ => Symbol::Summary(name.number()?),
    };
    let entity = match symbol {
        Symbol::AttributeGroup(number) => view.group_definition(number),
        _ => view.definition(symbol),
    };
    let global = entity.and_then(Entity::global);
    let function = global.and_then(|global| global.function());
    if token.kind == Kind::GlobalName
        && name.is_reserved()
        && (global.is_none() || function.is_some())
    {
        let declared = global.map(|global| &global.value_type.value);
        let uses = declared
            .cloned()
            .into_iter()
            .chain(called_as(cursor, token))
            .filter(|ty| ty.is_function());
        intrinsic::describe_use(markup, name.bytes(), &uses.collect_vec(), view.into());
        return Some(());
    }

    add_demangled(markup, name.bytes());
    let groups = function.iter().flat_map(|function| function.attributes.function());
    let groups = groups.filter_map(|attribute| view.group_definition(attribute.group()?));
    let shown = std::iter::once(entity?).chain(groups).take(super::MAX_LIST_LENGTH);
    markup.code_block(shown.map(|entity| excerpt(view, entity.head())).join("\n"));
    types::add_size(markup, view, &global?.value_type.value);
    Topic::ReservedGlobal.find(name.bytes())?.describe(markup);
    Some(())
}

pub(super) fn add_demangled(markup: &mut Markup, symbol: &[u8]) {
    if let Some(name) = demangle(symbol) {
        markup.code_block_in("cpp", name);
    }
}

/// The function type of the call whose callee the token is.
fn called_as(cursor: &Cursor, token: &Token) -> Option<Type> {
    let body = cursor.body()?;
    let call = body[body.instruction_at(token.range.start)?].as_call()?;
    (call.callee.span.start == token.range.start).then_some(call.details.signature.clone())
}
