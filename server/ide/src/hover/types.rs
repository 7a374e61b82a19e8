//! A type's size, alignment and field offsets under the module's data layout.

use llvet_db::View;
use llvet_ir::{EntityKind, Name, Symbol, Type, TypeKind};
use llvet_syntax::{Kind, Token};
use llvet_verify::counted;

use super::{abbreviate_type, excerpt, shortened};
use crate::Markup;
use crate::cursor::{Cursor, read_type};

pub(super) fn describe_named(markup: &mut Markup, view: &View, name: &Name) -> Option<()> {
    let entity = view.definition(Symbol::Type(name))?;
    let EntityKind::Type(definition) = &entity.kind else { return None };
    markup.code_block(excerpt(view, entity.span));
    let named = || Type::new(TypeKind::Named(name.clone()));
    add_layout(
        markup,
        view,
        &definition.alias.as_ref().map_or_else(named, |alias| alias.value.clone()),
    )
}

/// The type that starts at `token`, or that contains it if it is an `x`, and its range.
pub(super) fn written(cursor: &Cursor, token: &Token) -> Option<(Type, std::ops::Range<u32>)> {
    let word = token.text(cursor.text);
    let is_inside = word == b"x" || token.kind == Kind::Integer && cursor.word_after(token) == b"x";
    let start = if is_inside {
        let statement = cursor.statement_before(token.range.start);
        statement.tokens.get(statement.innermost().start.checked_sub(1)?)?.range.start
    } else {
        (token.kind.is_type() || matches!(word, b"ptr" | b"[" | b"{" | b"<"))
            .then_some(token.range.start)?
    };
    read_type(cursor.text, cursor.tokens_from(start))
}

pub(super) fn add_layout(markup: &mut Markup, view: &View, ty: &Type) -> Option<()> {
    add_size(markup, view, ty)?;
    let offsets = view.field_offsets(ty).filter(|offsets| !offsets.is_empty())?;
    let rows = view.contents(ty).iter().zip(offsets).enumerate().map(|(index, (field, offset))| {
        let size = view.layout(field).map(|layout| layout.size.to_string()).unwrap_or_default();
        [index.to_string(), offset.to_string(), size, abbreviate_type(field)]
    });
    let rows = shortened(rows, |more| [String::new(), String::new(), String::new(), more]);
    markup.table(["Field", "Offset", "Size", "Type"], rows);
    Some(())
}

pub(super) fn add_size(markup: &mut Markup, view: &View, ty: &Type) -> Option<()> {
    let layout = view.layout(ty)?;
    let scale = if layout.is_scalable { "vscale × " } else { "" };
    markup.text(format_args!(
        "Size: {scale}{}, alignment: {}",
        counted(layout.size, "byte"),
        layout.alignment
    ));
    Some(())
}
