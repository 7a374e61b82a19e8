//! The table of each node's fields.

use super::FieldValue::{self, *};
use super::{FieldFacts, Referent as R, Vocabulary as V};
use crate::{Field, NodeKind, Version};

const U8: FieldValue = Unsigned(u8::MAX as u64);
const U16: FieldValue = Unsigned(u16::MAX as u64);
const U32: FieldValue = Unsigned(u32::MAX as u64);
const U64: FieldValue = Unsigned(u64::MAX);
const ANY: FieldValue = Node(R::ANY);
const BOUND: FieldValue = SignedOr(i64::MIN, R::BOUND);
const FILE: FieldValue = Node(R::FILE);
const FLAGS: FieldValue = Flags(V::Flag);
const LOCAL_SCOPE: FieldValue = Node(R::LOCAL_SCOPE);
const SCOPE: FieldValue = Node(R::SCOPE);
const TAG: FieldValue = Word(V::Tag);
const TYPE: FieldValue = Node(R::TYPE);

impl FieldFacts {
    const fn new(field: Field, value: FieldValue) -> Self {
        Self { field, value, required_since: None, non_null_since: None, since: Version::OLDEST }
    }

    const fn required(self) -> Self {
        Self { required_since: Some(Version::OLDEST), ..self }
    }

    const fn not_null(self) -> Self {
        Self { non_null_since: Some(Version::OLDEST), ..self }
    }

    /// Required and not `null` from version `first` on.
    const fn mandatory_since(self, first: u8) -> Self {
        let first = Some(Version::of(first));
        Self { required_since: first, non_null_since: first, ..self }
    }

    const fn since(self, version: u8) -> Self {
        Self { since: Version::of(version), ..self }
    }
}

macro_rules! fields {
    ($($kind:ident {
        $($field:ident: $value:expr $(=> $($modifier:ident $($argument:literal)?)&+)?),* $(,)?
    })*) => {
        impl NodeKind {
            /// In the order in which LLVM prints them. Empty for nodes whose operands have no names.
            pub fn fields(self) -> &'static [FieldFacts] {
                match self {
                    $(Self::$kind => const { &[$(
                        FieldFacts::new(Field::$field, $value) $($(.$modifier($($argument)?))+)?
                    ),*] },)*
                    _ => &[],
                }
            }
        }
    };
}

fields! {
    DIBasicType {
        Tag: TAG, Name: Text, Scope: SCOPE => since 23, File: FILE => since 23,
        Line: U32 => since 23, Size: UnsignedOr(R::CONSTANT), Align: U32,
        DataSize: U32 => since 22, Encoding: Word(V::Encoding),
        NumExtraInhabitants: U32 => since 20, Flags: FLAGS,
    }
    DICommonBlock {
        Scope: SCOPE => required, Declaration: Node(R::GLOBAL_VARIABLE), Name: Text, File: ANY,
        Line: U32,
    }
    DICompileUnit {
        Language: Word(V::Language), SourceLanguageName: Word(V::LanguageName) => since 22,
        SourceLanguageVersion: U32 => since 22, File: FILE => required & not_null, Producer: Text,
        IsOptimized: Boolean, Flags: Text, RuntimeVersion: U32, SplitDebugFilename: Text,
        EmissionKind: Word(V::EmissionKind), Enums: List(R::COMPOSITE_TYPE),
        RetainedTypes: List(R::RETAINED_TYPE), Globals: List(R::GLOBAL_EXPRESSION),
        Imports: List(R::IMPORT), Macros: List(R::MACRO), DwoId: U64, SplitDebugInlining: Boolean,
        DebugInfoForProfiling: Boolean, NameTableKind: Word(V::NameTableKind),
        RangesBaseAddress: Boolean, Sysroot: Text, Sdk: Text,
        Dialect: Word(V::LanguageDialect) => since 23,
    }
    DICompositeType {
        Tag: TAG => required, Name: Text, Scope: SCOPE, File: FILE, Line: U32, BaseType: TYPE,
        Size: UnsignedOr(R::BOUND), Align: U32, Offset: UnsignedOr(R::ANY),
        NumExtraInhabitants: U32 => since 20, Flags: FLAGS, Elements: List(R::ANY),
        RuntimeLang: Word(V::Language), VtableHolder: TYPE,
        TemplateParams: List(R::TEMPLATE_PARAMETER), Identifier: Text,
        Discriminator: Node(R::DERIVED_TYPE), DataLocation: ANY, Associated: ANY, Allocated: ANY,
        Rank: SignedOr(i64::MIN, R::ANY), Annotations: ANY, Specification: ANY => since 20,
        EnumKind: Word(V::EnumKind) => since 21, BitStride: ANY => since 21,
    }
    DIDerivedType {
        Tag: TAG => required, Name: Text, Scope: SCOPE, File: FILE, Line: U32,
        BaseType: TYPE => required, Size: UnsignedOr(R::BOUND), Align: U32,
        Offset: UnsignedOr(R::ANY), Flags: FLAGS, ExtraData: ANY, DwarfAddressSpace: U32,
        Annotations: ANY, PtrAuthKey: Unsigned(7) => since 19,
        PtrAuthIsAddressDiscriminated: Boolean => since 19,
        PtrAuthExtraDiscriminator: U16 => since 19, PtrAuthIsaPointer: Boolean => since 19,
        PtrAuthAuthenticatesNullValues: Boolean => since 19,
    }
    DIEnumerator { Name: Text => required, Value: Integer => required, IsUnsigned: Boolean }
    DIFile {
        Filename: Text => required, Directory: Text => required,
        ChecksumKind: Word(V::ChecksumKind), Checksum: Text, Source: Text,
    }
    DIFixedPointType {
        Tag: TAG, Name: Text, Scope: SCOPE => since 23, File: FILE => since 23,
        Line: U32 => since 23, Size: UnsignedOr(R::CONSTANT), Align: U32,
        Encoding: Word(V::Encoding), Flags: FLAGS, Kind: Word(V::FixedPointKind),
        Factor: Signed(i64::MIN, i64::MAX), Numerator: Integer, Denominator: Integer,
    }
    DIGenericSubrange { Count: BOUND, LowerBound: BOUND, UpperBound: BOUND, Stride: BOUND }
    DIGlobalVariable {
        Name: Text, LinkageName: Text, Scope: SCOPE, File: FILE, Line: U32, Type: TYPE,
        IsLocal: Boolean, IsDefinition: Boolean, Declaration: Node(R::DERIVED_TYPE),
        TemplateParams: ANY, Align: U32, Annotations: ANY,
    }
    DIGlobalVariableExpression {
        Var: Node(R::GLOBAL_VARIABLE) => required, Expr: Node(R::EXPRESSION) => required,
    }
    DIImportedEntity {
        Tag: TAG => required, Name: Text, Scope: SCOPE => required, Entity: Node(R::ENTITY),
        File: ANY, Line: U32, Elements: ANY,
    }
    DILabel {
        Scope: LOCAL_SCOPE => required & not_null, Name: Text => required, File: FILE => required,
        Line: U32 => required, Column: U16 => since 21, IsArtificial: Boolean => since 21,
        CoroSuspendIdx: U64 => since 21,
    }
    DILexicalBlock { Scope: LOCAL_SCOPE => required & not_null, File: ANY, Line: U32, Column: U16 }
    DILexicalBlockFile {
        Scope: LOCAL_SCOPE => required & not_null, File: ANY, Discriminator: U32 => required,
    }
    DILocalVariable {
        Name: Text, Arg: U16, Scope: LOCAL_SCOPE => required & not_null, File: FILE, Line: U32,
        Type: TYPE, Flags: FLAGS, Align: U32, Annotations: ANY,
    }
    DILocation {
        Line: U32, Column: U16, Scope: LOCAL_SCOPE => required & not_null,
        InlinedAt: Node(R::LOCATION), IsImplicitCode: Boolean, AtomGroup: U64 => since 21,
        AtomRank: U8 => since 21,
    }
    DIMacro { Type: Word(V::MacroType) => required, Line: U32, Name: Text => required, Value: Text }
    DIMacroFile {
        Type: Word(V::MacroType), Line: U32, File: FILE => required, Nodes: List(R::MACRO),
    }
    DIModule {
        Scope: ANY => required, Name: Text => required, ConfigMacros: Text, IncludePath: Text,
        Apinotes: Text, File: ANY, Line: U32, IsDecl: Boolean,
    }
    DINamespace { Name: Text, Scope: SCOPE => required, ExportSymbols: Boolean }
    DIObjCProperty {
        Name: Text, File: FILE, Line: U32, Setter: Text, Getter: Text, Attributes: U32, Type: TYPE,
    }
    DIStringType {
        Tag: TAG, Name: Text, StringLength: ANY, StringLengthExpression: ANY,
        StringLocationExpression: ANY, Size: UnsignedOr(R::ANY), Align: U32,
        Encoding: Word(V::Encoding),
    }
    DISubprogram {
        Name: Text, LinkageName: Text, Scope: SCOPE, File: FILE, Line: U32,
        Type: Node(R::SUBROUTINE_TYPE) => mandatory_since 23,
        ScopeLine: U32, ContainingType: TYPE, VirtualIndex: U32,
        ThisAdjustment: Signed(i32::MIN as i64, i32::MAX as i64), Flags: FLAGS,
        SpFlags: Flags(V::SubprogramFlag), Unit: Node(R::UNIT),
        TemplateParams: List(R::TEMPLATE_PARAMETER), Declaration: Node(R::SUBPROGRAM),
        RetainedNodes: List(R::RETAINED_NODE), ThrownTypes: List(R::TYPE), Annotations: ANY,
        TargetFuncName: Text, KeyInstructions: Boolean => since 21, IsLocal: Boolean,
        IsDefinition: Boolean, IsOptimized: Boolean, Virtuality: Word(V::Virtuality),
    }
    DISubrange {
        Count: SignedOr(-1, R::BOUND) => not_null, LowerBound: BOUND, UpperBound: BOUND,
        Stride: BOUND,
    }
    DISubrangeType {
        Name: Text, Scope: ANY, File: ANY, Line: U32, Size: UnsignedOr(R::CONSTANT), Align: U32,
        Flags: FLAGS, BaseType: TYPE, LowerBound: SignedOr(i64::MIN, R::BOUND_OR_MEMBER),
        UpperBound: SignedOr(i64::MIN, R::BOUND_OR_MEMBER), Stride: BOUND, Bias: BOUND,
    }
    DISubroutineType { Flags: FLAGS, Cc: Word(V::Convention), Types: List(R::TYPE) => required }
    DITemplateTypeParameter { Name: Text, Type: TYPE => required, Defaulted: Boolean }
    DITemplateValueParameter {
        Tag: TAG, Name: Text, Type: TYPE, Defaulted: Boolean, Value: ANY => required,
    }
    GenericDINode { Tag: TAG => required, Header: Text, Operands: Operands }
}
