//! The results of all checks of a module, computed on first use.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use llvet_db::{Change, Module, QueryCache};
use llvet_ir::{Entity, ItemId, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check_query::{CheckQuery, get_defined_function};
use crate::checker::{CheckOutput, RawDiagnostic};
use crate::facts::FactIndex;
use crate::fix_request::FixRequest;
use crate::limits::MAX_DIAGNOSTICS;
use crate::{Checker, Facts, Lints, Settings, Severity};

#[derive(Clone)]
pub(super) struct Verification {
    cache: QueryCache<CheckQuery>,
    index: FactIndex,
    /// In source order.
    items_with_diagnostics: Vec<ItemId>,
    pub module_diagnostics: Arc<[RawDiagnostic]>,
    lints: Lints,
    /// The spans of the function definitions that contain an error.
    invalid_functions: FxHashSet<Span>,
}

pub(super) struct LazyVerification {
    current: OnceLock<Verification>,
    /// The state before the latest edits. It is `None` exactly if `current` is set.
    stale: Mutex<Option<Verification>>,
}

impl LazyVerification {
    pub fn new(settings: &Settings) -> Self {
        let empty = Verification {
            cache: QueryCache::new(settings.editable),
            index: FactIndex::default(),
            items_with_diagnostics: Vec::new(),
            module_diagnostics: Arc::default(),
            lints: settings.lints,
            invalid_functions: FxHashSet::default(),
        };
        Self { current: OnceLock::new(), stale: Mutex::new(Some(empty)) }
    }

    pub fn is_current(&self) -> bool {
        self.current.get().is_some()
    }

    pub fn invalidate(&mut self, change: Change) {
        let stale = self.stale.get_mut().unwrap_or_else(PoisonError::into_inner);
        *stale = self.current.take().or(stale.take());
        stale.as_mut().expect("a verification is current or stale").cache.invalidate(change);
    }

    /// Cancellation poisons the lock but leaves the stale state valid, for the next call to resume.
    pub fn get(&self, module: &Module, settings: &Settings) -> &Verification {
        if let Some(current) = self.current.get() {
            return current;
        }
        let mut stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
        stale.iter_mut().for_each(|verification| verification.update(module, settings));
        self.current.get_or_init(|| stale.take().expect("a verification is current or stale"))
    }
}

impl Clone for LazyVerification {
    fn clone(&self) -> Self {
        let stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
        Self { current: self.current.clone(), stale: Mutex::new(stale.clone()) }
    }
}

impl Verification {
    fn update(&mut self, module: &Module, settings: &Settings) {
        self.cache.revalidate(module, settings, |replacement| self.index.update(replacement));
        let items = self.index.get_items::<RawDiagnostic>().into_iter();
        self.items_with_diagnostics = items
            .flat_map(|items| module.item_ids().iter().copied().filter(|&id| items.contains(id)))
            .collect();
        let output = self.check_module(module, settings, None, &FxHashMap::default());
        self.module_diagnostics = output.diagnostics.into();
        let errors = self.list_with_masked().filter(|(_, it)| it.severity == Severity::Error);
        let errors = errors.filter(|(_, error)| !self.lints.contains(error.rule));
        self.invalid_functions =
            errors.filter_map(|(_, error)| find_function(module, error.span)).collect();
    }

    /// Runs the module-wide checks, with `overrides` in place of the cached outputs of their items.
    pub fn check_module(
        &self,
        module: &Module,
        settings: &Settings,
        request: Option<&FixRequest>,
        overrides: &FxHashMap<ItemId, [Arc<CheckOutput>; 1]>,
    ) -> CheckOutput {
        let facts = Facts { module, cache: &self.cache, index: &self.index, overrides };
        let view = module.view();
        let checker = Checker::new(&view, settings, request);
        checker.list_rule_groups().for_each(|group| (group.module)(&checker, &facts));
        checker.into_output()
    }

    pub fn items_with_diagnostics(&self) -> &[ItemId] {
        &self.items_with_diagnostics
    }

    /// The diagnostics that the checks of `item` reported, masked ones too.
    pub fn list_item_diagnostics(&self, item: ItemId) -> impl Iterator<Item = &RawDiagnostic> {
        self.cache.get_outputs(item).iter().flat_map(|output| &output.diagnostics)
    }

    /// Each diagnostic with the item whose check reported it. For a module-wide check, that is the
    /// item that contains the diagnostic.
    pub fn list_diagnostics(
        &self,
        module: &Module,
    ) -> impl Iterator<Item = (ItemId, &RawDiagnostic)> {
        self.list_with_masked().filter(|(_, diagnostic)| !self.is_masked(module, diagnostic))
    }

    fn list_with_masked(&self) -> impl Iterator<Item = (ItemId, &RawDiagnostic)> {
        let in_items = self.items_with_diagnostics.iter().flat_map(|&item| {
            self.list_item_diagnostics(item).map(move |diagnostic| (item, diagnostic))
        });
        in_items.chain(self.module_diagnostics.iter().map(|it| (it.span.item, it)))
    }

    /// Whether `diagnostic` is a lint in a function with an error, such as an undefined name.
    pub fn is_masked(&self, module: &Module, diagnostic: &RawDiagnostic) -> bool {
        !self.invalid_functions.is_empty()
            && find_function(module, diagnostic.span)
                .is_some_and(|function| self.invalid_functions.contains(&function))
            && self.lints.needs_valid_function(diagnostic.rule)
    }

    /// Whether some check exceeded `MAX_DIAGNOSTICS`.
    pub fn has_truncated_output(&self) -> bool {
        let outputs = self.items_with_diagnostics.iter().flat_map(|&id| self.cache.get_outputs(id));
        let mut lists = outputs.map(|it| &*it.diagnostics).chain([&*self.module_diagnostics]);
        lists.any(|list| list.len() > MAX_DIAGNOSTICS)
    }
}

/// The span of the function definition that contains `span`. An empty span belongs to the text
/// before it, whether or not the next entity is in the same item.
fn find_function(module: &Module, span: Span) -> Option<Span> {
    let span = Span { start: span.start.checked_sub(span.is_empty().into())?, ..span };
    let is_function = |entity: &&Entity| get_defined_function(entity).is_some();
    module.entity_at(span).filter(is_function).map(|entity| entity.span)
}
