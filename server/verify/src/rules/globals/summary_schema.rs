//! The fields of each kind of ThinLTO summary entry.

use Schema::*;
use llvet_ir::{Feature};

pub enum Schema {
    U32,
    U64,
    /// Nonzero, since zero represents a missing GUID.
    Guid,
    /// An unsigned number, interpreted as zero or nonzero.
    Bit,
    Text,
    /// A string with the name of one of the module's globals.
    GlobalName,
    /// `[0, 3]`.
    Offsets,
    Words(&'static [&'static str]),
    /// LLVM treats an unknown linkage as `external`.
    AnyWord,
    /// `^1`, which must be an entry with one of these keys.
    Entry(&'static [&'static str]),
    Field(&'static str, &'static Schema),
    Either(&'static [Schema]),
    Only(Feature, &'static Schema),
    /// In parentheses: the first list in order, then any number of the second list in any order.
    Record(&'static [Schema], &'static [Schema]),
    /// In parentheses: the list in order, then optionally the second schema, once.
    Closed(&'static [Schema], &'static Schema),
    /// In parentheses: these in order, once or more.
    Cycle(&'static [Schema]),
    /// In parentheses: at least one of these, in any order.
    List(&'static [Schema]),
    /// A list that the versions with the feature allow to be empty.
    MaybeEmpty(Feature, &'static [Schema]),
}

pub const ENTRY: Schema = Either(&[
    Field("module", &Record(&[Field("path", &Text), Field("hash", &Record(&[U32, U32, U32, U32, U32], &[]))], &[])),
    Field("gv", &Closed(
        &[Either(&[Field("name", &GlobalName), Field("guid", &Guid)])],
        &Field("summaries", &List(&[FUNCTION, VARIABLE, ALIAS])),
    )),
    Field("typeid", &Record(&[Field("name", &Text), Field("summary", &Closed(&[TYPE_TEST], &RESOLUTIONS))], &[])),
    Field("typeidCompatibleVTable", &Record(
        &[Field("name", &Text), Field("summary", &List(&[Record(&[OFFSET, GLOBAL], &[])]))],
        &[],
    )),
    Field("flags", &U64),
    Field("blockcount", &U64),
]);

const GLOBAL: Schema = Entry(&["gv"]);
const TYPE_ID: Schema = Entry(&["typeid", "typeidCompatibleVTable"]);
const MODULE: Schema = Field("module", &Entry(&["module"]));
const OFFSET: Schema = Field("offset", &U64);
const ARGUMENTS: Schema = Field("args", &List(&[U64]));
const REFERENCES: Schema = Field("refs", &List(&[GLOBAL]));
const STACK: Schema = Field("stackIds", &MaybeEmpty(Feature::SummaryEmptyStacks, &[U64]));
const ALLOCATION: Schema = Words(&["none", "notcold", "cold", "hot"]);

const FLAGS: Schema = Field("flags", &List(&[
    Field("linkage", &AnyWord),
    Field("visibility", &Words(&["default", "hidden", "protected"])),
    Field("notEligibleToImport", &Bit), Field("live", &Bit), Field("dsoLocal", &Bit),
    Field("canAutoHide", &Bit),
    Field("noRenameOnPromotion", &Only(Feature::SummaryRenameFlags, &Bit)),
    Field("importType", &Only(Feature::SummaryImportTypes, &Words(&["definition", "declaration"]))),
]));

const FUNCTION: Schema = Field("function", &Record(&[MODULE, FLAGS, Field("insts", &U32)], &[
    Field("funcFlags", &List(&[
        Field("readNone", &Bit), Field("readOnly", &Bit), Field("noRecurse", &Bit),
        Field("returnDoesNotAlias", &Bit), Field("noInline", &Bit), Field("alwaysInline", &Bit),
        Field("noUnwind", &Bit), Field("mayThrow", &Bit), Field("hasUnknownCall", &Bit),
        Field("mustBeUnreachable", &Bit),
    ])),
    Field("calls", &List(&[Record(&[Field("callee", &GLOBAL)], &[
        Field("hotness", &Words(&["unknown", "cold", "none", "hot", "critical"])),
        Field("relbf", &U32),
        Field("tail", &Only(Feature::SummaryTailCalls, &Bit)),
    ])])),
    Field("typeIdInfo", &List(&[
        Field("typeTests", &List(&[TYPE_ID, U64])),
        Field("typeTestAssumeVCalls", &List(&[VIRTUAL_FUNCTION])),
        Field("typeCheckedLoadVCalls", &List(&[VIRTUAL_FUNCTION])),
        Field("typeTestAssumeConstVCalls", &CONSTANT_CALLS),
        Field("typeCheckedLoadConstVCalls", &CONSTANT_CALLS),
    ])),
    REFERENCES,
    Field("params", &List(&[Closed(
        &[PARAMETER, ACCESS],
        &Field("calls", &List(&[Record(&[Field("callee", &GLOBAL), PARAMETER, ACCESS], &[])])),
    )])),
    Field("allocs", &Only(Feature::SummaryMemoryProfiles, &List(&[Record(&[
        Field("versions", &List(&[ALLOCATION])),
        Field("memProf", &List(&[Record(&[Field("type", &ALLOCATION), STACK], &[])])),
    ], &[])]))),
    Field("callsites", &Only(Feature::SummaryMemoryProfiles, &List(&[Record(&[
        Field("callee", &Either(&[GLOBAL, Words(&["null"])])), Field("clones", &List(&[U32])), STACK,
    ], &[])]))),
]));

const PARAMETER: Schema = Field("param", &U64);
const ACCESS: Schema = Field("offset", &Offsets);
const VIRTUAL_FUNCTION: Schema = Field("vFuncId", &Record(&[Either(&[TYPE_ID, Field("guid", &U64)]), OFFSET], &[]));
const CONSTANT_CALLS: Schema = List(&[Closed(&[VIRTUAL_FUNCTION], &ARGUMENTS)]);

const VARIABLE: Schema = Field("variable", &Record(
    &[MODULE, FLAGS, Field("varFlags", &List(&[
        Field("readonly", &Bit), Field("writeonly", &Bit), Field("constant", &Bit),
        Field("vcall_visibility", &Bit),
    ]))],
    &[REFERENCES, Field("vTableFuncs", &List(&[Record(&[Field("virtFunc", &GLOBAL), OFFSET], &[])]))],
));

const ALIAS: Schema = Field("alias", &Record(
    &[MODULE, FLAGS, Field("aliasee", &Either(&[GLOBAL, Only(Feature::SummaryNullAliasees, &Words(&["null"]))]))],
    &[],
));

const TYPE_TEST: Schema = Field("typeTestRes", &Record(
    &[
        Field("kind", &Words(&["unknown", "unsat", "byteArray", "inline", "single", "allOnes"])),
        Field("sizeM1BitWidth", &U32),
    ],
    &[Field("alignLog2", &U64), Field("sizeM1", &U64), Field("bitMask", &U32), Field("inlineBits", &U64)],
));

const RESOLUTIONS: Schema = Field("wpdResolutions", &List(&[Record(&[OFFSET, RESOLUTION], &[])]));
const RESOLUTION: Schema = Field("wpdRes", &Record(
    &[Field("kind", &Words(&["indir", "singleImpl", "branchFunnel"]))],
    &[Field("singleImplName", &Text), Field("resByArg", &Cycle(&[ARGUMENTS, BY_ARGUMENT]))],
));
const BY_ARGUMENT: Schema = Field("byArg", &Record(
    &[Field("kind", &Words(&["indir", "uniformRetVal", "uniqueRetVal", "virtualConstProp"]))],
    &[Field("info", &U64), Field("byte", &U32), Field("bit", &U32)],
));
