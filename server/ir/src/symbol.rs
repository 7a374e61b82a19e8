//! Top-level names.

use crate::{Entity, EntityKind, Name, Setting};

/// A top-level name together with its namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol<'a> {
    Global(&'a Name),
    Type(&'a Name),
    Comdat(&'a Name),
    AttributeGroup(u32),
    Node(u32),
    NamedMetadata(&'a Name),
    Summary(u32),
    Setting(Setting),
}

impl std::fmt::Display for Symbol<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Global(name) => write!(f, "@{name}"),
            Self::Type(name) => write!(f, "%{name}"),
            Self::Comdat(name) => write!(f, "${name}"),
            Self::AttributeGroup(number) => write!(f, "#{number}"),
            Self::Node(number) => write!(f, "!{number}"),
            Self::NamedMetadata(name) => write!(f, "!{name}"),
            Self::Summary(number) => write!(f, "^{number}"),
            Self::Setting(setting) => write!(f, "{setting:?}"),
        }
    }
}

impl Entity {
    /// The name that it defines.
    pub fn symbol(&self) -> Option<Symbol<'_>> {
        Some(match &self.kind {
            EntityKind::Global(global) => Symbol::Global(&global.name),
            EntityKind::Type(definition) => Symbol::Type(&definition.name),
            EntityKind::Comdat(name, _) => Symbol::Comdat(name),
            EntityKind::AttributeGroup(number, _) => Symbol::AttributeGroup(*number),
            EntityKind::Node(number, _) => Symbol::Node(*number),
            EntityKind::NamedMetadata(name, _) => Symbol::NamedMetadata(name),
            EntityKind::Summary(number, _) => Symbol::Summary(*number),
            EntityKind::Setting(setting, _) => Symbol::Setting(*setting),
            EntityKind::UseListOrder(_) | EntityKind::Unknown => return None,
        })
    }
}
