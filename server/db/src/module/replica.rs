//! A copy of a module that follows its edits.

use std::ops::Deref;
use std::sync::Arc;

use llvet_ir::Entity;

use super::{Bodies, Item, Module};

/// Keeping a clone of a module would make its next edit copy the symbol table, which takes longer
/// than the edit. A replica shares only the items.
pub struct Replica(Module);

impl Deref for Replica {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

impl Replica {
    pub fn new(source: &Module) -> Self {
        Self(Module { bodies: Bodies::default(), ..source.clone() })
    }

    /// Makes it equal to `source`, and passes each entity to `visit_changed` that was added or
    /// removed. An edit outside a function's body counts as both. Returns `false` instead if the
    /// two modules are unrelated, or if the edit has changed how all text is lowered.
    pub fn synchronize(&mut self, source: &Module, visit_changed: impl FnMut(&Entity)) -> bool {
        let module = &mut self.0;
        if !Arc::ptr_eq(&module.environment, &source.environment)
            || module.version != source.version
        {
            *self = Self::new(source);
            return false;
        }
        let removed = module.items.list_missing_from(&source.items);
        let added = source.items.list_missing_from(&module.items);
        let (items, symbols) =
            (Arc::make_mut(&mut module.items), Arc::make_mut(&mut module.symbols));
        removed.iter().for_each(|item| symbols.remove(items, item));
        items.synchronize(&source.items, &removed, &added);
        symbols.add(items, &added);
        module.first_typed_pointer = source.first_typed_pointer;
        (module.bodies, module.data_layout) = (Bodies::default(), source.data_layout.clone());
        list_changed_entities(&removed, &added).for_each(visit_changed);
        true
    }
}

fn list_changed_entities<'a>(
    removed: &'a [Arc<Item>],
    added: &'a [Arc<Item>],
) -> impl Iterator<Item = &'a Entity> {
    let [old, new] = [removed, added].map(|items| {
        let entities = items.iter().flat_map(|item| item.entities.iter().map(move |it| (item, it)));
        Vec::from_iter(entities.map(|(item, entity)| {
            ((entity.is_broken, &item.text[entity.head().in_item()]), entity)
        }))
    });
    let prefix = old.iter().zip(&new).take_while(|(old, new)| old.0 == new.0).count();
    let from_end = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
    let suffix = from_end.take_while(|(old, new)| old.0 == new.0).count();
    [old, new].into_iter().flat_map(move |mut entities| {
        entities.truncate(entities.len() - suffix);
        entities.into_iter().skip(prefix).map(|(_, entity)| entity)
    })
}
