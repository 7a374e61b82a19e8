//! What the token under the cursor means.

mod comparison;
mod debug_info;
mod field;
mod float;
pub(crate) mod intrinsic;
mod local;
mod metadata;
mod requirements;
mod top_level;
mod types;
mod value;
pub(crate) mod word;

use std::ops::Range;

use llvet_db::View;
use llvet_ir::{Span, Type, parse_string};
use llvet_syntax::Kind;
use llvet_verify::Analysis;

use crate::Markup;
use crate::cursor::Cursor;
use crate::markup::clipped;
use crate::resolve::{Target, symbol_at};

/// The maximum length of a quoted definition, which may be megabytes long.
const MAX_EXCERPT_LENGTH: usize = 600;
/// The maximum number of fields, blocks or nodes that a hover lists.
const MAX_LIST_LENGTH: usize = 40;

pub struct Hover {
    pub range: Range<usize>,
    pub markup: Markup,
}

pub fn hover(analysis: &Analysis, offset: usize) -> Option<Hover> {
    let mut cursor = Cursor::new(analysis.module(), offset)?;
    cursor.view.infer_data_layout();
    let token = cursor.token()?;
    let mut markup = Markup::default();
    let mut range = token.range.clone();
    match token.kind {
        Kind::Comment => {}
        Kind::LocalName | Kind::Label => {
            let view = &cursor.view;
            match symbol_at(analysis, offset).map(|occurrence| occurrence.target) {
                Some(Target::Type(name)) => types::describe_named(&mut markup, view, &name),
                Some(target) => local::describe(&mut markup, view, &target.local(view)?),
                None => word::describe(&mut markup, &cursor, &token)
                    .or_else(|| debug_info::describe(&mut markup, &cursor, &token)),
            };
        }
        Kind::GlobalName | Kind::ComdatName | Kind::GroupId | Kind::SummaryId => {
            top_level::describe(&mut markup, &cursor, &token);
        }
        Kind::MetadataId | Kind::MetadataName => metadata::describe(&mut markup, &cursor, &token),
        Kind::Float | Kind::FloatBits => float::describe(&mut markup, &cursor, &token),
        Kind::String => {
            word::describe(&mut markup, &cursor, &token);
            top_level::add_demangled(
                &mut markup,
                &parse_string(cursor.view.text(cursor.span(range.clone()))),
            );
        }
        _ => {
            word::describe(&mut markup, &cursor, &token);
            if let Some((ty, written)) = types::written(&cursor, &token) {
                if markup.is_empty() {
                    markup.code_block(abbreviate_type(&ty));
                }
                types::add_layout(&mut markup, &cursor.view, &ty);
                range = written;
            }
            debug_info::describe(&mut markup, &cursor, &token);
            comparison::describe(&mut markup, &cursor, &token);
            if token.kind == Kind::Integer {
                field::describe(&mut markup, &cursor, cursor.span(token.range));
            }
        }
    }
    (!markup.is_empty()).then(|| Hover { range: cursor.range(range), markup })
}

/// The text at `span`, truncated if it is long.
pub(crate) fn excerpt(view: &View, span: Span) -> String {
    clipped(view.text(span).trim_ascii(), MAX_EXCERPT_LENGTH)
}

pub(crate) fn abbreviate_type(ty: &Type) -> String {
    clipped(ty.to_string().as_bytes(), MAX_EXCERPT_LENGTH)
}

/// The first elements, and `more` with the count of the others.
fn shortened<T>(mut elements: impl Iterator<Item = T>, more: impl FnOnce(String) -> T) -> Vec<T> {
    let mut shown: Vec<T> = elements.by_ref().take(MAX_LIST_LENGTH).collect();
    let others = elements.count();
    shown.extend((others > 0).then(|| more(format!("… {others} more"))));
    shown
}
