//! Refactorings that the user requests. Listing them is cheap; computing their edits may not be.

mod comparison;
mod debug_info;
mod declarations;
mod numbers;
mod pointers;
mod removal;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use llvet_db::Module;
use llvet_edit::Editor;
use llvet_verify::Edit;
use strum::{EnumCount, EnumIter, EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum Refactoring {
    ComparisonAsLogic,
    Renumber,
    NameValues,
    OpaquePointers,
    RemoveUnusedDeclarations,
    StripDebugInfo,
}

/// Caches [`Refactoring::may_apply`] of the whole-module refactorings for one state of a module.
#[derive(Clone, Default)]
pub(crate) struct ApplicabilityCache(Arc<[OnceLock<bool>; Refactoring::COUNT]>);

impl ApplicabilityCache {
    pub fn may_apply(
        &self,
        refactoring: Refactoring,
        module: &Module,
        range: Range<usize>,
    ) -> bool {
        if !refactoring.is_of_whole_module() {
            return refactoring.may_apply(module, range);
        }
        let cell = &self.0[refactoring as usize];
        // `may_apply` runs outside `get_or_init`, as rayon may run another caller while it waits.
        let applies = cell.get().copied().unwrap_or_else(|| refactoring.may_apply(module, range));
        *cell.get_or_init(|| applies)
    }
}

impl Refactoring {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as strum::IntoEnumIterator>::iter()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ComparisonAsLogic => "Rewrite as logic",
            Self::Renumber => "Renumber unnamed values",
            Self::NameValues => "Name all unnamed values and blocks",
            Self::OpaquePointers => "Turn typed pointers into 'ptr'",
            Self::RemoveUnusedDeclarations => "Remove unused declarations",
            Self::StripDebugInfo => "Strip debug info",
        }
    }

    /// The other refactorings apply only to a range.
    pub fn is_of_whole_module(self) -> bool {
        !matches!(self, Self::ComparisonAsLogic | Self::Renumber | Self::NameValues)
    }

    /// A cheap estimate of whether [`Self::edits`] returns any edit.
    pub fn may_apply(self, module: &Module, range: Range<usize>) -> bool {
        match self {
            Self::ComparisonAsLogic => comparison::may_apply(module, range.start),
            Self::Renumber => numbers::any_body(module, range, numbers::can_renumber),
            Self::NameValues => numbers::any_body(module, range, numbers::has_unnamed),
            Self::OpaquePointers => pointers::may_apply(module),
            Self::RemoveUnusedDeclarations => declarations::may_apply(module),
            Self::StripDebugInfo => debug_info::may_apply(module),
        }
    }

    /// `None` if there is nothing to do.
    pub fn edits(self, module: &Module, range: Range<usize>) -> Option<Vec<Edit>> {
        let mut editor = Editor::new(module);
        match self {
            Self::ComparisonAsLogic => comparison::rewrite(&mut editor, range.start),
            Self::Renumber => numbers::renumber(&mut editor, range),
            Self::NameValues => numbers::name_all(&mut editor, range),
            Self::OpaquePointers => pointers::make_opaque(&mut editor),
            Self::RemoveUnusedDeclarations => declarations::remove_unused(&mut editor),
            Self::StripDebugInfo => debug_info::strip(&mut editor),
        }?;
        editor.finish()
    }
}
