//! Each attribute's allowed positions, argument syntax, compatible types and supporting versions.
//! The rules, hover and completion all use this table.

use std::ops::RangeInclusive;

use crate::{AttributeKind, Feature, Version};

/// The attribute list of a function or call that an attribute appears in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum AttributePosition {
    Function,
    Parameter,
    Result,
}

/// The syntax of an attribute's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeSyntax {
    Flag,
    Type,
    Bytes,
    Alignment,
    StackAlignment,
    AllocKind,
    AllocSize,
    Captures,
    DenormalModes,
    FloatClasses,
    Initializes,
    Memory,
    Range,
    UnwindTable,
    VscaleRange,
}

/// The types of the parameters and results that an attribute can describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum CompatibleTypes {
    #[strum(serialize = "any type")]
    Any,
    #[strum(serialize = "a value")]
    NotVoid,
    #[strum(serialize = "an integer")]
    Integer,
    #[strum(serialize = "an integer or a byte type")]
    IntegerOrByte,
    #[strum(serialize = "an integer or a vector of integers")]
    Integers,
    #[strum(serialize = "a pointer")]
    Pointer,
    #[strum(serialize = "a pointer or a vector of pointers")]
    Pointers,
    #[strum(serialize = "a floating-point type, or a vector, array or struct of one")]
    Floats,
}

#[derive(Clone, Debug)]
pub struct AttributeFacts {
    positions: u8,
    pub syntax: AttributeSyntax,
    pub types: CompatibleTypes,
    pub versions: RangeInclusive<Version>,
}

impl AttributeFacts {
    pub fn applies_to(&self, position: AttributePosition) -> bool {
        self.positions & (1 << position as u8) != 0
    }
}

impl AttributeSyntax {
    /// Sample arguments, to follow the attribute's name. A group writes alignments as `=8`.
    pub fn example(self) -> &'static str {
        match self {
            Self::Flag => "",
            Self::Type => "(i32)",
            Self::Bytes | Self::StackAlignment => "(8)",
            Self::Alignment => " 8",
            Self::AllocKind => "(\"alloc,zeroed\")",
            Self::AllocSize => "(0)",
            Self::Captures => "(none)",
            Self::DenormalModes => "(preservesign)",
            Self::FloatClasses => "(nan inf)",
            Self::Initializes => "((0, 8))",
            Self::Memory => "(argmem: read)",
            Self::Range => "(i32 0, 8)",
            Self::UnwindTable => "(sync)",
            Self::VscaleRange => "(1, 16)",
        }
    }
}

const FUNCTION: u8 = 1 << AttributePosition::Function as u8;
const PARAMETER: u8 = 1 << AttributePosition::Parameter as u8;
const VALUE: u8 = PARAMETER | 1 << AttributePosition::Result as u8;
const NOT_RESULT: u8 = FUNCTION | PARAMETER;
const ANYWHERE: u8 = FUNCTION | VALUE;

macro_rules! attributes {
    ($($($kind:ident)|+ => $positions:ident, $syntax:ident, $types:ident, $first:literal;)*) => {
        impl AttributeKind {
            /// `None` for an unknown word, a string attribute and a reference to a group.
            #[inline]
            pub const fn facts(self) -> Option<&'static AttributeFacts> {
                match self {
                    Self::Unknown | Self::String | Self::Group => None,
                    $($(Self::$kind)|+ => Some(&const {
                        AttributeFacts {
                            positions: $positions,
                            syntax: AttributeSyntax::$syntax,
                            types: CompatibleTypes::$types,
                            versions: Version::of($first)..=Version::LATEST,
                        }
                    }),)*
                }
            }
        }
    };
}

attributes! {
    AlwaysInline | ArgMemOnly | Builtin | Cold | Convergent | DisableSanitizerInstrumentation
    | FnRetThunkExtern | Hot | InaccessibleMemOnly | InaccessibleMemOrArgMemOnly | InlineHint
    | JumpTable | MinSize | MustProgress | Naked | NoBuiltin | NoCallback | NocfCheck | NoDuplicate
    | NoImplicitFloat | NoInline | NoMerge | NonLazyBind | NoProfile | NoRecurse | NoRedZone
    | NoReturn | NosanitizeBounds | NosanitizeCoverage | NoSync | NoUnwind | NullPointerIsValid
    | OptForFuzzing | OptNone | OptSize | PresplitCoroutine | ReturnsTwice | SafeStack
    | SanitizeAddress | SanitizeHwAddress | SanitizeMemory | SanitizeMemtag | SanitizeThread
    | ShadowCallStack | Speculatable | SpeculativeLoadHardening | StackProtect | StackProtectReq
    | StackProtectStrong | StrictFP | WillReturn => FUNCTION, Flag, Any, 15;
    SkipProfile => FUNCTION, Flag, Any, 16;
    CoroOnlyDestroyWhenComplete | OptDebug => FUNCTION, Flag, Any, 18;
    HybridPatchable | SanitizeNumericalStability => FUNCTION, Flag, Any, 19;
    CoroElideSafe | NoDivergenceSource | SanitizeRealtime | SanitizeRealtimeBlocking
    | SanitizeType => FUNCTION, Flag, Any, 20;
    NoCreateUndefOrPoison | SanitizeAllocToken => FUNCTION, Flag, Any, 22;
    Flatten | NoIpa | NoOutline => FUNCTION, Flag, Any, 23;
    DenormalFpEnv => FUNCTION, DenormalModes, Any, 23;
    AllocKind => FUNCTION, AllocKind, Any, 15;
    AllocSize => FUNCTION, AllocSize, Any, 15;
    Memory => FUNCTION, Memory, Any, 16;
    UwTable => FUNCTION, UnwindTable, Any, 15;
    VscaleRange => FUNCTION, VscaleRange, Any, 15;

    Align => ANYWHERE, Alignment, Pointers, 15;
    AlignStack => ANYWHERE, StackAlignment, Any, 15;
    NoFree => NOT_RESULT, Flag, Any, 15;
    Preallocated => NOT_RESULT, Type, Pointer, 15;
    ReadNone | ReadOnly => NOT_RESULT, Flag, Pointer, 15;
    WriteOnly => NOT_RESULT, Flag, Any, 15;

    InReg => VALUE, Flag, Any, 15;
    NoUndef => VALUE, Flag, NotVoid, 15;
    SignExt | ZeroExt => VALUE, Flag, IntegerOrByte, 15;
    NoExt => VALUE, Flag, Any, 20;
    NoAlias | NonNull => VALUE, Flag, Pointer, 15;
    Dereferenceable | DereferenceableOrNull => VALUE, Bytes, Pointer, 15;
    NoFpClass => VALUE, FloatClasses, Floats, 17;
    Range => VALUE, Range, Integers, 19;

    ImmArg | Returned | SwiftAsync | SwiftSelf => PARAMETER, Flag, Any, 15;
    AllocAlign => PARAMETER, Flag, Integer, 15;
    AllocatedPointer | Nest | NoCapture | SwiftError => PARAMETER, Flag, Pointer, 15;
    DeadOnUnwind | Writable => PARAMETER, Flag, Pointer, 18;
    DeadOnReturn => PARAMETER, Flag, Pointer, 21;
    ElementType => VALUE, Type, Pointer, 15;
    ByRef | ByVal | InAlloca | StructRet => PARAMETER, Type, Pointer, 15;
    Captures => PARAMETER, Captures, Pointer, 20;
    Initializes => PARAMETER, Initializes, Pointer, 19;
}

impl AttributeKind {
    /// The feature that allows it on a result, if that came later than the attribute.
    pub fn result_feature(self) -> Option<Feature> {
        match self {
            Self::AlignStack => Some(Feature::StackAlignedResults),
            Self::ElementType => Some(Feature::ElementTypeResults),
            _ => None,
        }
    }

    /// Whether `version` accepts the attribute in position `position`.
    #[inline]
    pub fn is_allowed(self, position: AttributePosition, version: Version) -> bool {
        let is_too_early = position == AttributePosition::Result
            && self.result_feature().is_some_and(|feature| !version.has(feature));
        !is_too_early
            && self.facts().is_some_and(|facts| {
                facts.applies_to(position) && facts.versions.contains(&version)
            })
    }

    /// Whether `version` auto-upgrades it to `memory` or `captures` in position `position`.
    pub fn is_superseded(self, position: AttributePosition, version: Version) -> bool {
        use AttributeKind::*;
        match self {
            NoCapture => version.has(Feature::NoCaptureUpgrade),
            ReadNone
            | ReadOnly
            | WriteOnly
            | ArgMemOnly
            | InaccessibleMemOnly
            | InaccessibleMemOrArgMemOnly => {
                position == AttributePosition::Function && Memory.is_allowed(position, version)
            }
            _ => false,
        }
    }
}
