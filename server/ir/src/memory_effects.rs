//! Which memory a function may read or write: LLVM's `MemoryEffects`.

use std::fmt;

use bitflags::bitflags;
use itertools::Itertools;
use strum::{EnumCount, EnumIter, IntoEnumIterator};

use crate::{Argument, Attribute, AttributeKind, AttributeWord};

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

impl ModRef {
    /// Indexed by the bits.
    const WORDS: [AttributeWord; 4] =
        [AttributeWord::None, AttributeWord::Read, AttributeWord::Write, AttributeWord::ReadWrite];

    fn from_word(word: AttributeWord) -> Option<Self> {
        Self::from_bits(Self::WORDS.iter().position(|candidate| *candidate == word)? as u8)
    }
}

impl fmt::Display for ModRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Self::WORDS[usize::from(self.bits())].fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter)]
pub enum MemoryLocation {
    Argument,
    Inaccessible,
    Errno,
    Target0,
    Target1,
    /// All memory that is in no other location.
    Other,
}

impl MemoryLocation {
    /// Its key in `memory(…)`; `None` for [`Self::Other`].
    pub fn key(self) -> Option<AttributeWord> {
        Some(match self {
            Self::Argument => AttributeWord::ArgMem,
            Self::Inaccessible => AttributeWord::InaccessibleMem,
            Self::Errno => AttributeWord::ErrnoMem,
            Self::Target0 => AttributeWord::TargetMem0,
            Self::Target1 => AttributeWord::TargetMem1,
            Self::Other => return None,
        })
    }

    pub fn is_target_specific(self) -> bool {
        matches!(self, Self::Target0 | Self::Target1)
    }
}

/// A [`ModRef`] for each [`MemoryLocation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects([ModRef; MemoryLocation::COUNT]);

impl MemoryEffects {
    /// The effects with `access` for every location.
    pub fn uniform(access: ModRef) -> Self {
        Self([access; _])
    }

    /// Parses an attribute of the table of intrinsics, such as `memory(argmem:read)`.
    pub fn parse(text: &str) -> Option<Self> {
        let entries = text.strip_prefix("memory(")?.strip_suffix(')')?;
        let words = entries.split(',').flat_map(|entry| entry.split_inclusive(':')).map(str::trim);
        let arguments = words.map(|word| match word.strip_suffix(':') {
            Some(key) => Argument::Key(AttributeWord::parse(key.as_bytes())),
            None => Argument::Word(AttributeWord::parse(word.as_bytes())),
        });
        Self::from_arguments(arguments.collect_vec().iter())
    }

    fn from_arguments<'a>(mut arguments: impl Iterator<Item = &'a Argument>) -> Option<Self> {
        let (mut effects, mut has_location) = (None, false);
        while let Some(argument) = arguments.next() {
            match *argument {
                Argument::Word(access) if !has_location => {
                    effects = Some(Self::uniform(ModRef::from_word(access)?));
                }
                Argument::Key(key) => {
                    let Argument::Word(access) = *arguments.next()? else { return None };
                    let access = ModRef::from_word(access)?;
                    let is_selected = |location: &MemoryLocation| match key {
                        AttributeWord::TargetMem => location.is_target_specific(),
                        _ => location.key() == Some(key),
                    };
                    let earlier = effects.unwrap_or(Self::uniform(ModRef::empty()));
                    let mut locations = MemoryLocation::iter().filter(is_selected).peekable();
                    locations.peek()?;
                    effects = Some(locations.fold(earlier, |all, it| all.with_access(it, access)));
                    has_location = true;
                }
                _ => return None,
            }
        }
        effects
    }

    pub fn get_access(self, location: MemoryLocation) -> ModRef {
        self.0[location as usize]
    }

    pub fn with_access(mut self, location: MemoryLocation, access: ModRef) -> Self {
        self.0[location as usize] = access;
        self
    }

    /// The union of the accesses to all locations.
    pub fn get_combined_access(self) -> ModRef {
        self.0.into_iter().collect()
    }

    /// True too if it accesses no memory.
    pub fn only_reads_memory(self) -> bool {
        !self.get_combined_access().contains(ModRef::WRITE)
    }

    /// True too if it accesses no memory.
    pub fn only_accesses_argument_pointees(self) -> bool {
        self.with_access(MemoryLocation::Argument, ModRef::empty()).get_combined_access().is_empty()
    }
}

impl Attribute {
    /// The effects that `memory(…)` allows, or one of the function attributes that it replaces.
    /// `None` for any other attribute, and for malformed arguments.
    pub fn memory_effects(&self) -> Option<MemoryEffects> {
        use MemoryLocation::{Argument, Inaccessible, Target0, Target1};
        let only = |locations: &[MemoryLocation]| {
            let none = MemoryEffects::uniform(ModRef::empty());
            locations.iter().fold(none, |all, &location| all.with_access(location, ModRef::all()))
        };
        Some(match self.kind {
            AttributeKind::Memory => return MemoryEffects::from_arguments(self.argument_values()),
            AttributeKind::ReadNone => only(&[]),
            AttributeKind::ReadOnly => MemoryEffects::uniform(ModRef::READ),
            AttributeKind::WriteOnly => MemoryEffects::uniform(ModRef::WRITE),
            AttributeKind::ArgMemOnly => only(&[Argument]),
            AttributeKind::InaccessibleMemOnly => only(&[Inaccessible, Target0, Target1]),
            AttributeKind::InaccessibleMemOrArgMemOnly => {
                only(&[Argument, Inaccessible, Target0, Target1])
            }
            _ => return None,
        })
    }
}
