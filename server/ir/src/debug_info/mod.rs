//! The fields of debug-info nodes and the words that they take, for rules, hover and completion.

mod fields;
mod referents;
mod words;

pub use referents::Referent;
use strum::{Display, EnumIter, EnumString, IntoStaticStr};
pub use words::{DebugWord, Vocabulary};

use crate::{Field, NodeKind, Version};

/// One field of one kind of node.
#[derive(Clone, Copy, Debug)]
pub struct FieldFacts {
    pub field: Field,
    pub value: FieldValue,
    /// The first version that rejects a node without the field.
    pub required_since: Option<Version>,
    /// The first version that rejects `null` as its value.
    pub non_null_since: Option<Version>,
    /// The first version that accepts the field.
    pub since: Version,
}

impl FieldFacts {
    pub fn is_required(&self, version: Version) -> bool {
        self.required_since.is_some_and(|first| first <= version)
    }

    /// Whether `null` parses, where the value is metadata.
    pub fn allows_null(&self, version: Version) -> bool {
        self.non_null_since.is_none_or(|first| version < first)
    }
}

/// A field's value type. Any metadata parses for a [`Referent`]; the verifier checks its kind.
#[derive(Clone, Copy, Debug)]
pub enum FieldValue {
    /// Up to a limit.
    Unsigned(u64),
    /// Between two limits.
    Signed(i64, i64),
    /// Of any width and sign.
    Integer,
    Boolean,
    /// `"text"`.
    Text,
    /// A word, or its number.
    Word(Vocabulary),
    /// Words and numbers joined by `|`.
    Flags(Vocabulary),
    Node(&'static Referent),
    /// A tuple of such nodes.
    List(&'static Referent),
    /// A size or an offset; metadata needs [`crate::Feature::ComputedSizes`].
    UnsignedOr(&'static Referent),
    /// A 64-bit integer with a lower limit, or metadata.
    SignedOr(i64, &'static Referent),
    /// `{!0, !1}`.
    Operands,
}

impl NodeKind {
    /// The first version that accepts this kind of node.
    pub fn since(self) -> Version {
        Version::of(match self {
            Self::DIAssignID => 16,
            Self::DIFixedPointType | Self::DISubrangeType => 21,
            _ => 15,
        })
    }

    pub fn field_facts(self, field: Field) -> Option<&'static FieldFacts> {
        self.fields().iter().find(|facts| facts.field == field)
    }
}

/// It displays as the record's name without the `#`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString, IntoStaticStr)]
pub enum DebugRecordKind {
    #[strum(serialize = "dbg_value")]
    Value,
    #[strum(serialize = "dbg_declare")]
    Declare,
    #[strum(serialize = "dbg_assign")]
    Assign,
    #[strum(serialize = "dbg_label")]
    Label,
    #[strum(serialize = "dbg_declare_value")]
    DeclareValue,
}

impl DebugRecordKind {
    /// With the location, which is the last operand.
    pub fn operand_count(self) -> usize {
        match self {
            Self::Value | Self::Declare | Self::DeclareValue => 4,
            Self::Assign => 7,
            Self::Label => 2,
        }
    }

    /// The first version that has the record.
    pub fn since(self) -> Version {
        Version::of(if self == Self::DeclareValue { 22 } else { 19 })
    }

    /// The intrinsic whose calls the record replaced.
    pub fn intrinsic_name(self) -> Option<&'static str> {
        Some(match self {
            Self::Value => "llvm.dbg.value",
            Self::Declare => "llvm.dbg.declare",
            Self::Assign => "llvm.dbg.assign",
            Self::Label => "llvm.dbg.label",
            Self::DeclareValue => return None,
        })
    }
}
