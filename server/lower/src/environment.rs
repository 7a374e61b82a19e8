//! The few facts about a module that change how its text is lowered.

use std::sync::LazyLock;

use bstr::ByteSlice;
use llvet_ir::limits::MAX_ALIAS_NODES;
use llvet_ir::{Entity, EntityKind, Name, PointerEntry, Setting, Type, TypeKind};
use rustc_hash::FxHashMap;

#[derive(Default, PartialEq)]
pub struct Environment {
    /// Names defined as something other than a struct, as in `%T = type i32`.
    aliases: FxHashMap<Name, Type>,
    pub program_space: u32,
    /// `A`, `G`, `P` and the names that the data layout gives to address spaces.
    spaces: FxHashMap<Vec<u8>, u32>,
}

impl Environment {
    pub fn empty() -> &'static Self {
        static EMPTY: LazyLock<Environment> = LazyLock::new(Environment::default);
        &EMPTY
    }

    pub fn is_affected_by(entity: &Entity) -> bool {
        matches!(entity.kind, EntityKind::Setting(Setting::DataLayout, _))
            || as_alias(entity).is_some()
    }

    pub fn of<'a>(entities: impl Iterator<Item = &'a Entity>) -> Self {
        let mut environment = Self::default();
        let mut sizes = FxHashMap::default();
        for entity in entities {
            if let EntityKind::Setting(Setting::DataLayout, string) = &entity.kind {
                environment.read_layout(&string.bytes());
            } else if let Some((name, ty)) = as_alias(entity) {
                let size = expanded_size(ty, &sizes);
                sizes.entry(name).or_insert(size);
                let is_small = size <= MAX_ALIAS_NODES;
                let resolved = if is_small { environment.resolve(ty) } else { Type::UNKNOWN };
                environment.aliases.entry(name.clone()).or_insert(resolved);
            }
        }
        environment
    }

    /// Whether it can change a statement that has no named address space.
    pub(crate) fn changes_types(&self) -> bool {
        !self.aliases.is_empty() || self.program_space != 0
    }

    pub fn alias(&self, name: &Name) -> Option<&Type> {
        self.aliases.get(name)
    }

    pub fn address_space(&self, name: &[u8]) -> Option<u32> {
        self.spaces.get(name).copied().or(matches!(name, b"A" | b"G" | b"P" | b"").then_some(0))
    }

    fn read_layout(&mut self, layout: &[u8]) {
        self.spaces.clear();
        for component in layout.split_str("-") {
            let Some((&letter, rest)) = component.split_first() else { continue };
            let (name, space) = match letter {
                b'A' | b'G' | b'P' => (&component[..1], rest),
                _ => match PointerEntry::split(component) {
                    Some(PointerEntry { space, name: [b'(', name @ .., b')'], .. }) => {
                        (name, space)
                    }
                    _ => continue,
                },
            };
            let space = space.to_str().ok().and_then(|digits| digits.parse().ok()).unwrap_or(0);
            // An unspecified address space is 0; specifying 0 must not make the file lower twice.
            if space != 0 || letter == b'p' {
                self.spaces.insert(name.to_vec(), space);
            }
        }
        self.program_space = self.address_space(b"P").unwrap_or(0);
    }

    fn resolve(&self, ty: &Type) -> Type {
        if let TypeKind::Named(name) = ty.kind() {
            return self.alias(name).unwrap_or(ty).clone();
        }
        let mut kind = ty.kind().clone();
        kind.components_mut().for_each(|component| *component = self.resolve(component));
        Type::new(kind)
    }
}

/// How many types make up one, once the aliases in it are replaced.
fn expanded_size(ty: &Type, aliases: &FxHashMap<&Name, usize>) -> usize {
    match ty.kind() {
        TypeKind::Named(name) => aliases.get(name).copied().unwrap_or(1),
        kind => kind
            .components()
            .map(|component| expanded_size(component, aliases))
            .fold(1, usize::saturating_add),
    }
}

fn as_alias(entity: &Entity) -> Option<(&Name, &Type)> {
    let EntityKind::Type(definition) = &entity.kind else { return None };
    Some((&definition.name, &definition.alias.as_ref()?.value))
}
