//! The words of DWARF and of debug-info flags.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use strum::{Display, EnumIter, IntoEnumIterator};

use crate::Version;

/// The keywords that one kind of field accepts. It displays as the term for one such keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
pub enum Vocabulary {
    #[strum(serialize = "DWARF tag")]
    Tag,
    #[strum(serialize = "DWARF operation")]
    Operation,
    #[strum(serialize = "DWARF encoding")]
    Encoding,
    #[strum(serialize = "DWARF language")]
    Language,
    #[strum(serialize = "DWARF language name")]
    LanguageName,
    #[strum(serialize = "DWARF language dialect")]
    LanguageDialect,
    #[strum(serialize = "DWARF calling convention")]
    Convention,
    #[strum(serialize = "DWARF virtuality")]
    Virtuality,
    #[strum(serialize = "DWARF macro type")]
    MacroType,
    #[strum(serialize = "DWARF enum kind")]
    EnumKind,
    #[strum(serialize = "debug-info flag")]
    Flag,
    #[strum(serialize = "subprogram flag")]
    SubprogramFlag,
    #[strum(serialize = "checksum kind")]
    ChecksumKind,
    #[strum(serialize = "debug emission kind")]
    EmissionKind,
    #[strum(serialize = "name table kind")]
    NameTableKind,
    #[strum(serialize = "fixed-point kind")]
    FixedPointKind,
}

#[derive(Debug)]
pub struct DebugWord {
    pub name: &'static str,
    pub value: u64,
    pub vocabulary: Vocabulary,
    pub versions: RangeInclusive<Version>,
}

/// Words that are in no header, with their number and first version.
const KEYWORDS: &[(Vocabulary, &str, u64, u8)] = &[
    (Vocabulary::ChecksumKind, "CSK_MD5", 1, 15),
    (Vocabulary::ChecksumKind, "CSK_SHA1", 2, 15),
    (Vocabulary::ChecksumKind, "CSK_SHA256", 3, 15),
    (Vocabulary::EmissionKind, "NoDebug", 0, 15),
    (Vocabulary::EmissionKind, "FullDebug", 1, 15),
    (Vocabulary::EmissionKind, "LineTablesOnly", 2, 15),
    (Vocabulary::EmissionKind, "DebugDirectivesOnly", 3, 15),
    (Vocabulary::NameTableKind, "Default", 0, 15),
    (Vocabulary::NameTableKind, "GNU", 1, 15),
    (Vocabulary::NameTableKind, "None", 2, 15),
    (Vocabulary::NameTableKind, "Apple", 3, 17),
    (Vocabulary::FixedPointKind, "Binary", 0, 21),
    (Vocabulary::FixedPointKind, "Decimal", 1, 21),
    (Vocabulary::FixedPointKind, "Rational", 2, 21),
];

/// Each row has a name, its number, its first version, and its last version if it was removed.
static WORDS: LazyLock<Vec<DebugWord>> = LazyLock::new(|| {
    let generated = include_str!("words.tsv").lines().filter_map(|line| {
        let (name, value, first, last) = itertools::Itertools::collect_tuple(line.split('\t'))?;
        let has_name = |vocabulary: &Vocabulary| {
            vocabulary.prefix().is_some_and(|prefix| name.starts_with(prefix))
        };
        Some(DebugWord {
            name,
            value: value.parse().ok()?,
            vocabulary: Vocabulary::iter().find(has_name)?,
            versions: first.parse().ok()?..=if last.is_empty() {
                Version::LATEST
            } else {
                last.parse().ok()?
            },
        })
    });
    let keywords = KEYWORDS.iter().map(|&(vocabulary, name, value, first)| DebugWord {
        name,
        value,
        vocabulary,
        versions: Version::of(first)..=Version::LATEST,
    });
    generated.chain(keywords).collect()
});

impl DebugWord {
    /// The word of any vocabulary and version.
    pub fn find(name: &[u8]) -> Option<&'static Self> {
        static BY_NAME: LazyLock<FxHashMap<&[u8], &DebugWord>> =
            LazyLock::new(|| WORDS.iter().map(|word| (word.name.as_bytes(), word)).collect());
        BY_NAME.get(name).copied()
    }
}

impl Vocabulary {
    pub fn words(self, version: Version) -> impl Iterator<Item = &'static DebugWord> {
        WORDS.iter().filter(move |word| word.vocabulary == self && word.versions.contains(&version))
    }

    /// What all its words start with.
    pub fn prefix(self) -> Option<&'static str> {
        Some(match self {
            Self::Tag => "DW_TAG_",
            Self::Operation => "DW_OP_",
            Self::Encoding => "DW_ATE_",
            Self::Language => "DW_LANG_",
            Self::LanguageName => "DW_LNAME_",
            Self::LanguageDialect => "DW_LLVM_LANG_DIALECT_",
            Self::Convention => "DW_CC_",
            Self::Virtuality => "DW_VIRTUALITY_",
            Self::MacroType => "DW_MACINFO_",
            Self::EnumKind => "DW_APPLE_ENUM_KIND_",
            Self::Flag => "DIFlag",
            Self::SubprogramFlag => "DISPFlag",
            Self::ChecksumKind => "CSK_",
            Self::EmissionKind | Self::NameTableKind | Self::FixedPointKind => return None,
        })
    }

    /// The highest number allowed instead of a keyword; `None` if only keywords parse.
    pub fn limit(self, version: Version) -> Option<u64> {
        match self {
            Self::ChecksumKind => None,
            Self::Operation => Some(u64::MAX),
            Self::Flag | Self::SubprogramFlag | Self::LanguageName => Some(u32::MAX.into()),
            Self::Tag | Self::Language => Some(u16::MAX.into()),
            Self::Encoding | Self::Convention | Self::MacroType => Some(u8::MAX.into()),
            _ => self.words(version).map(|word| word.value).max(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_generated_line_is_a_word() {
        assert_eq!(WORDS.len(), include_str!("words.tsv").lines().count() + KEYWORDS.len());
        assert_eq!(DebugWord::find(b"DW_TAG_member").unwrap().value, 13);
    }
}
