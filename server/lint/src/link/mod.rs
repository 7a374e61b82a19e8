//! Checks modules that are linked together, in the order in which `llvm-link` would get them.
//!
//! Errors are what `llvm-link` rejects: two strong definitions of a symbol, and incompatible module
//! flags, comdats or appending globals. Warnings are what it accepts, although the program is then
//! wrong: a declaration that differs from the definition, and differing triples or data layouts.

mod appending;
mod comdats;
mod conflict;
mod declarations;
mod definitions;
mod equivalence;
mod group;
mod module_flags;
mod reachability;
mod repair;
mod targets;
mod variables;

use llvet_ir::{Entity, Name, Symbol};
use llvet_verify::Rule;
use llvet_verify::limits::MAX_DIAGNOSTICS;
use rustc_hash::FxHashSet;

pub use conflict::{Conflict, Side};
pub use group::{Member, find_linkable};
pub use repair::Repair;

use group::{Dependency, Group};

/// They are in no rule group, because they need several modules: see [`LinkChecker`].
pub static RULES: &[&Rule] = &[
    &definitions::LINK_DUPLICATE,
    &appending::LINK_APPENDING,
    &comdats::LINK_COMDAT,
    &module_flags::LINK_MODULE_FLAG,
    &declarations::LINK_DECLARATION,
    &targets::LINK_TARGET,
];

/// Checks one list of modules, again after each edit. The default has checked nothing yet.
#[derive(Default)]
pub struct LinkChecker {
    /// The names to check next: those that were edited, that have a conflict, or whose result
    /// depends on function bodies. `None` for all names.
    pending_names: Option<FxHashSet<Name>>,
    /// The names whose result depends on the headers of other globals.
    indirect_names: FxHashSet<Name>,
    /// The names whose result depends on the fields of a named struct.
    struct_user_names: FxHashSet<Name>,
    /// The flags and the targets have no conflict, and were not edited since.
    are_properties_valid: bool,
}

impl LinkChecker {
    /// `entity` was added to a member or removed from one, or it was edited outside its body.
    pub fn invalidate(&mut self, entity: &Entity) {
        match entity.symbol() {
            Some(Symbol::Global(name) | Symbol::Comdat(name)) => {
                if let Some(names) = &mut self.pending_names {
                    names.extend(self.indirect_names.drain().chain([name.clone()]));
                }
            }
            Some(Symbol::Node(_) | Symbol::NamedMetadata(_)) => self.are_properties_valid = false,
            Some(Symbol::Type(_)) => {
                if let Some(names) = &mut self.pending_names {
                    names.extend(self.indirect_names.drain().chain(self.struct_user_names.drain()));
                }
            }
            // The data layout affects the comparison of any symbol.
            Some(Symbol::Setting(_)) => *self = Self::default(),
            Some(Symbol::AttributeGroup(_) | Symbol::Summary(_)) | None => {}
        }
    }

    /// `members` must be those of the last call, apart from the edits passed to
    /// [`Self::invalidate`].
    pub fn check(&mut self, members: &[Member]) -> Vec<Conflict> {
        if self.are_properties_valid && self.pending_names.as_ref().is_some_and(|it| it.is_empty())
        {
            return Vec::new();
        }
        // If the check is cancelled, the next one starts from scratch.
        let Self { pending_names, mut indirect_names, mut struct_user_names, are_properties_valid } =
            std::mem::take(self);
        let group = Group::new(members);
        let mut conflicts = Vec::new();
        if !are_properties_valid {
            targets::check(&group, &mut conflicts);
            module_flags::check(members, &mut conflicts);
        }
        let are_properties_valid = conflicts.is_empty();
        let mut watched_names = FxHashSet::default();
        for occurrences in group.list_shared_names(pending_names) {
            llvet_parallel::check_cancelled();
            let previous_count = conflicts.len();
            let is_skipped = previous_count >= MAX_DIAGNOSTICS;
            if !is_skipped {
                comdats::check(&group, &occurrences, &mut conflicts);
                appending::check(&group, &occurrences, &mut conflicts);
                definitions::check(&group, &occurrences.globals, &mut conflicts);
                declarations::check(&group, &occurrences.globals, &mut conflicts);
            }
            if occurrences.globals.iter().any(|it| equivalence::uses_named_struct(it.global)) {
                struct_user_names.insert(occurrences.name.clone());
            }
            let has_conflict = conflicts.len() > previous_count;
            match group.take_dependency() {
                Dependency::OwnEntities if !has_conflict && !is_skipped => false,
                Dependency::Headers if !has_conflict => {
                    indirect_names.insert(occurrences.name.clone())
                }
                _ => watched_names.insert(occurrences.name.clone()),
            };
        }
        *self = Self {
            pending_names: Some(watched_names),
            indirect_names,
            struct_user_names,
            are_properties_valid,
        };
        conflicts.sort_by_key(|it| it.sides.each_ref().map(|side| (side.member, side.range.start)));
        conflicts
    }
}
