//! The editing API that every fix and refactoring uses.
//!
//! Edits are given in spans of the unedited module and must not overlap. Each method returns `None`
//! on failure, so that a fix can abort with `?`.

mod attribute_groups;
mod boolean_logic;
mod convert;
mod edit;
mod globals;
mod instructions;
mod list;
mod local_uses;
mod locals;
mod metadata;
mod names;
mod operand_values;
mod operations;
mod shared;
mod text;

use std::rc::Rc;

pub use boolean_logic::{BooleanLogic, Inverted};
pub use convert::conversions;
pub use edit::{Edit, apply_edits};
pub use globals::Caller;
pub use list::Element;
use llvet_db::{Module, View};
use llvet_ir::Span;
use locals::Renaming;
pub use operand_values::{find_global_pointee, find_local_pointee, find_pointee, is_loadable_as};
use rustc_hash::FxHashMap;
pub use shared::{Indexes, Reservation, Reservations};

pub struct Editor<'a> {
    pub module: &'a Module,
    pub view: View<'a>,
    edits: Vec<(Span, Vec<u8>)>,
    /// See [`Self::delete_unless_edited`].
    optional_deletions: Vec<Span>,
    /// By the span of the function.
    renamings: FxHashMap<Span, Renaming>,
    indexes: Rc<Indexes>,
    reservations: Rc<Reservations>,
    /// Some edit deletes an entity, an instruction or an argument.
    pub deletes_code: bool,
}

impl<'a> Editor<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self::sharing(module, Rc::default(), Rc::default())
    }

    pub fn sharing(
        module: &'a Module,
        indexes: Rc<Indexes>,
        reservations: Rc<Reservations>,
    ) -> Self {
        let (edits, optional_deletions, renamings) = Default::default();
        Self {
            module,
            view: module.view(),
            edits,
            optional_deletions,
            renamings,
            indexes,
            reservations,
            deletes_code: false,
        }
    }

    /// Deletes `span` unless it overlaps another edit, made before or after this call.
    pub fn delete_unless_edited(&mut self, span: Span) {
        self.optional_deletions.push(span);
    }

    /// The edits in source order; `None` if there are none, or if two overlap. Insertions at one
    /// offset keep the order in which they were made.
    pub fn finish(mut self) -> Option<Vec<Edit>> {
        self.apply_renamings()?;
        if self.mixes_pointers() {
            return None;
        }
        let changes = self.edits.into_iter().filter(|(span, text)| self.module.text(*span) != text);
        let mut changes: Vec<Edit> =
            changes.map(|(span, text)| Edit { range: self.module.range(span), text }).collect();
        changes.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let is_unedited = |deletion: &Edit| {
            let next = changes.partition_point(|edit| edit.range.end <= deletion.range.start);
            changes.get(next).is_none_or(|edit| deletion.range.end <= edit.range.start)
        };
        let deletions = self.optional_deletions.into_iter().map(|span| self.module.range(span));
        let deletions = deletions.map(|range| Edit { range, text: Vec::new() });
        changes.extend(Vec::from_iter(deletions.filter(is_unedited)));
        changes.sort_by_key(|edit| (edit.range.start, edit.range.end));
        changes.dedup_by(|later, earlier| later == earlier && !later.range.is_empty());
        let mut edits: Vec<Edit> = Vec::with_capacity(changes.len());
        for edit in changes {
            match edits.last_mut() {
                Some(last) if edit.range.start < last.range.end => return None,
                Some(last) if edit.range.start == last.range.end => {
                    last.range.end = edit.range.end;
                    last.text.extend(edit.text);
                }
                _ => edits.push(edit),
            }
        }
        (!edits.is_empty()).then_some(edits)
    }

    /// Whether the edits write `ptr` into a module whose pointers stay typed.
    fn mixes_pointers(&self) -> bool {
        let Some(first) = self.module.first_typed_pointer() else { return false };
        let has_ptr = |text: &[u8]| {
            llvet_syntax::tokens(text, 0..text.len() as u32).any(|token| token.text(text) == b"ptr")
        };
        self.edits.iter().any(|(_, text)| has_ptr(text))
            && !self.edits.iter().any(|(span, text)| span.contains(first) && has_ptr(text))
    }
}
