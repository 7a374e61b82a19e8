//! The one table of what differs between versions, apart from intrinsics.

use std::fmt;
use std::ops::RangeInclusive;

use crate::{Version, between, since};

macro_rules! features {
    (@range $first:literal) => { since($first) };
    (@range $first:literal $last:literal) => { between($first, $last) };
    ($($feature:ident: $first:literal $(..)? $(..=$last:literal)?, $description:literal;)*) => {
        /// A syntax construct or rule that only some versions have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature {
            $(#[doc = $description] $feature,)*
        }

        impl Feature {
            pub const ALL: &[Self] = &[$(Self::$feature,)*];

            pub const fn versions(self) -> RangeInclusive<Version> {
                match self {
                    $(Self::$feature => const { features!(@range $first $($last)?) },)*
                }
            }
        }

        impl fmt::Display for Feature {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$feature => $description,)*
                })
            }
        }
    };
}

features! {
    // Names and control flow
    IndirectCallBrResults: 17.., "the result of a 'callbr' on an indirect edge";
    UnusableEntryBlock: 21.., "the rule that the entry block is not an operand";
    NumberGaps: 18.., "a gap in the numbers of unnamed values";
    GlobalNumberGaps: 19.., "a gap in the numbers of unnamed globals";
    LongLabels: 15..=16, "a label that is cut to the longest name";
    BlockUseListOrders: 15..=22, "'uselistorder_bb'";
    BlockComments: 20.., "a '/* */' comment";

    // Types, constants and instructions
    TypedPointers: 15..=15, "pointers that differ by their pointee type";
    RecursiveTypes: 15..=19, "a struct that contains itself";
    SizedScalableStructs: 17.., "a struct of scalable vectors in memory";
    StrictDataLayout: 20.., "the strict reading of the data layout";
    ByteAlignedI8: 16.., "the rule that 'i8' is aligned to one byte";
    BoundedIndexWidth: 18.., "the rule that an index is no wider than its pointer";
    DescribedAddressSpaces: 22.., "a flag or name for an address space";
    SymbolicAddressSpaces: 16.., "an address space given by a letter";
    WideAddressSpaces: 15..=15, "an address space of more than 24 bits";
    TargetTypes: 16.., "a target extension type";
    ByteTypes: 23.., "a byte type";
    MmxType: 15..=19, "the type 'x86_mmx'";
    ScalableArrays: 18.., "an array of scalable vectors";
    OpaqueValues: 15..=20, "a value of an opaque type";
    LabelParameters: 15..=20, "a 'label' as a parameter or an argument";
    Splats: 18.., "a 'splat' constant";
    PointerAuthentication: 19.., "a 'ptrauth' constant";
    DeactivationSymbols: 22.., "a fifth operand of 'ptrauth'";
    TypedFloatLiterals: 23.., "a floating-point literal that is evaluated in its own type";
    OverlongHalves: 15..=21, "a 16-bit literal of more than four digits";
    InRangeOffsets: 19.., "'inrange' with offsets";
    InRangeIndex: 15..=18, "'inrange' before an index";
    ScalableConstantOffsets: 15..=21, "a constant 'getelementptr' over a scalable type";
    RepeatedOffsetFlags: 19.., "a repeated flag of 'getelementptr'";
    FastMathStructs: 20.., "a fast-math flag on a struct";
    AtomicVectors: 22.., "an atomic load or store of a vector";
    AtomicFloatVectors: 19.., "an 'atomicrmw' of a floating-point vector";
    AtomicIntegerVectors: 23.., "an 'atomicrmw' of a vector of integers";
    ByteAddressableLanes: 23.., "the rule that 'getelementptr' indexes only vectors of whole bytes";
    LogicalPointers: 23.., "the module flag \"require-logical-pointer\"";
    RestrictedCatchArguments: 23.., "the rule that a 'catchpad' takes constants and allocas";
    AmdGpuArchitectureNames: 23.., "'amdgpu' as the architecture of a triple";
    EmptyPhis: 16.., "a 'phi' without entries";
    PrivateGpuStack: 21.., "the rule that an AMD GPU's stack is in address space 5";

    // Globals, attributes and calls
    StackAlignedResults: 21.., "'alignstack' on a result";
    MemoryAttribute: 16.., "the 'memory' attribute";
    PowerOfTwoVscale: 17.., "the rule that 'vscale_range' takes powers of two";
    EmptyRanges: 20.., "an empty 'range'";
    SigningKeyNeedsScope: 19.., "the rule that a signing key needs \"sign-return-address\"";
    FloatClassesOnStructs: 20.., "'nofpclass' on a struct";
    StackTargetTypesInByval: 20.., "the check of target types in 'byval'";
    PointeeSizeLimit: 19.., "the limit on the size of an argument in memory";
    LargeArgumentAlignments: 19.., "an argument aligned to more than 16 KiB";
    ScalableRiscvVariants: 21.., "a scalable vector variant for RISC-V";
    MetadataInBundles: 20.., "metadata in an operand bundle";
    StrictDllExport: 16.., "the rule that what is 'dllexport' is visible";
    IFuncStorage: 22.., "the check of an ifunc's DLL storage";
    AvailableExternallyAliases: 16.., "an 'available_externally' alias";
    StrictResolvers: 16.., "the rule that a resolver is a function that returns a pointer";
    UefiTargets: 18.., "a triple for UEFI";
    NormalizedTriples: 19..=20, "putting a triple into its normal form before verifying";
    WindowsOnMips: 20.., "COFF objects for MIPS";
    PreferredAlignments: 23.., "'prefalign' on a function";
    AssemblyProperties: 23.., "a property list on 'module asm'";
    MultipleAssemblyStrings: 23.., "more than one string in a 'module asm'";
    CodeModels: 18.., "'code_model' on a variable";
    UntaggedSections: 20..=20, "the rule that a tagged variable has no section";
    NestedGlobalTargetTypes: 20.., "the check of target types inside a variable's type";
    SizedInitializers: 21.., "the rule that an initializer has a size";
    UnusableLists: 17.., "the rule that nothing refers to '@llvm.used' and its like";
    UnusedNakedParameters: 20.., "the rule that a 'naked' function uses no parameter";
    SummaryMemoryProfiles: 16.., "a memory profile in a summary";
    SummaryEmptyStacks: 21.., "an empty 'stackIds' in a summary";
    SummaryTailCalls: 18.., "'tail' in a summary";
    SummaryImportTypes: 19.., "'importType' in a summary";
    SummaryNullAliasees: 22.., "an alias summary without an aliasee";
    NoCaptureUpgrade: 21.., "reading 'nocapture' as 'captures(none)'";
    ElementTypeResults: 23.., "'elementtype' on a result";
    DeadOnReturnSizes: 23.., "a byte count in 'dead_on_return'";
    NullPointerValues: 23.., "the pointer flags 'z' and 'o' in a data layout";
    ElementAlignedVectors: 23.., "the data layout entry 've'";
    MustTailBitCasts: 15..=22, "a 'bitcast' between a 'musttail' call and 'ret'";
    StrictModularFormat: 23.., "the check of every field of \"modular-format\"";
    CheckedZeroedVariantConvention: 23.., "the check of the calling convention of a zeroed variant";
    VariableSizeLimit: 23.., "the rule that a variable fits in its address space";
    SignedConstructorFlags: 23.., "the module flags that request the signing of constructors";
    KernelAnnotationUpgrade: 21.., "the upgrade of a kernel in '!nvvm.annotations' to 'ptx_kernel'";
    SummaryRenameFlags: 23.., "'noRenameOnPromotion' in a summary";
    SummaryHotnessWithFrequency: 23.., "both 'hotness:' and 'relbf:' on a call in a summary";

    // Metadata
    DebugRecords: 19.., "a debug record";
    ComputedSizes: 21.., "metadata as the size or offset of a type";
    ArgumentListAsNode: 15..=17, "a '!DIArgList' used as a node";
    VectorRanges: 17.., "'!range' on a vector";
    EqualRangeLimits: 15..=16, "a range whose limits are equal";
    WeightOrigins: 19.., "the origin of branch weights";
    AnyProfileName: 15..=20, "a '!prof' of any name";
    BareUnknownProfile: 21..=21, "an 'unknown' profile that names no pass";
    NamedUnknownProfile: 22.., "an 'unknown' profile that names its pass";
    NestedAnnotations: 17.., "a tuple of strings in '!annotation'";
    NonnullOperands: 15..=15, "a '!nonnull' with operands";
    AllocationTotalSize: 19..=19, "a total size at the end of a '!memprof' entry";
    AllocationSizePairs: 20.., "pairs of integers in a '!memprof' entry";
    SeveralAllocationTags: 15..=21, "several strings in a '!memprof' entry";
    CheckedTripCounts: 22.., "the check of 'llvm.loop.estimated_trip_count'";
    CheckedErrnoTags: 22.., "the check of '!llvm.errno.tbaa'";
    PairedAuthenticationFlags: 19.., "the pairing of the 'aarch64-elf-pauthabi' flags";
    MinimumPicLevel: 16.., "merging 'PIC Level' by its minimum";
    RewrittenProtectionFlags: 22.., "rewriting the flags of Arm branch protection";
    IFuncAttachments: 22.., "an attachment on an ifunc";
    LocatedOpaqueCalls: 15..=15, "needing a location on calls that cannot be inlined";
    UnboundedSubranges: 19.., "a subrange without a count or an upper bound";
    ArraysWithoutBaseType: 15..=17, "an array type without a base type";
    NullElements: 15..=19, "'null' among a composite type's elements";
    ConvergenceTokens: 17.., "convergence control";
    ClausesByType: 15..=19, "a clause that is a filter if it is an array, whatever its keyword";
    CheckedStrideWidths: 22.., "the limit on the width of a matrix's stride";
    ConvergentTokenUsers: 17..=20, "the rule that only a convergent call takes a token";
    CheckedExtraData: 22.., "the check of a member's 'extraData'";
    SubrangeSets: 22.., "a set of a subrange type";
    RetainedImports: 17.., "an import in 'retainedNodes'";
    OwnRetainedNodes: 22.., "the check that retained nodes are the subprogram's own";
    CheckedDeclarationField: 17.., "the check that only definitions have a 'declaration'";
    CheckedKcfiTypes: 16.., "the check of '!kcfi_type'";
    CheckedSymbolAttachments: 17.., "the checks of '!associated' and '!absolute_symbol'";
    CheckedImplicitReferences: 22.., "the check of '!implicit.ref'";
    AssignmentsOnAnyIntrinsic: 21.., "'!DIAssignID' on an intrinsic that is not a memory transfer or fill";
    EntryValueAfterArgument: 16.., "an entry value after 'DW_OP_LLVM_arg'";
    MembersAsBounds: 22.., "a member as the bound of a subrange type";
    RenamedCodeObjectFlag: 19.., "reading 'amdgpu_code_object_version' as 'amdhsa_code_object_version'";
    CheckedEntryValues: 17.., "the check that entry values stay out of IR";
    CheckedDeclareTypes: 21.., "the check of the type of a declared address";
    AccuracyOnAggregates: 23.., "'!fpmath' on a struct or an array";
    CalleeTypeOffsets: 15..=22, "a callee type with an offset";
    CalleeTypesWithoutOffset: 23.., "a callee type without an offset";
    MemoryProfilesWithoutCallSite: 15..=22, "'!memprof' without '!callsite'";
    CheckedProfileValues: 23.., "the check of the values in a value profile";
    CheckedSectionProperties: 23.., "the check of '!elf_section_properties'";
    CheckedWorkGroupSizes: 23.., "the check of '!reqd_work_group_size'";
    LastGlobalAttachment: 23.., "the rule that the last attachment of a kind on a global applies";
    IntegerAuthenticationFlags: 23.., "the rule that the 'aarch64-elf-pauthabi' flags are integers";
    CheckedBufferModeFlags: 23.., "the check of the 'amdgpu.buffer.oob.mode' flags";
    LocationsCheckedByParser: 23.., "the parser's check that a debug location is a '!DILocation'";
    CheckedTypeLocations: 23.., "the check of the scope, file and line of every type";
    RetainedLocalEntities: 23.., "a type or a global variable in 'retainedNodes'";
    UniqueRetainedArguments: 23.., "the rule that retained variables have distinct argument numbers";

    // Calls of intrinsics
    UndeclaredIntrinsics: 18.., "a call of an intrinsic that is not declared";
    UndeclaredIntrinsicsInMetadata: 19.., "metadata that names an undeclared intrinsic";
    UndeclaredReservedNamesInMetadata: 22.., "metadata that names an undefined '@llvm.*'";
    UndeclaredIntrinsicInstances: 19.., "a declaration for each type at which an undeclared intrinsic is called";
    CheckedUnusedIntrinsics: 23.., "the check of an intrinsic's declaration that nothing calls";
    StrictIntrinsicRelations: 23.., "the check that an intrinsic divides lane counts exactly and resizes only integer lanes";
    AttributesOnWrongIntrinsics: 15..=20, "an intrinsic's own attributes on a declaration with a wrong signature";
    RebuiltZeroCounts: 15..=21, "rebuilding the calls of a misnamed 'llvm.ctlz' or 'llvm.cttz'";
    AnyResultOfMisnamed: 15..=15, "any result type on a call of a misnamed intrinsic";
    CheckedConstrainedScaling: 17.., "the check that a constrained cast keeps a vector scalable or fixed";
    ImmediateRanges: 21.., "a range on an immediate argument";
    MaskedAlignmentArguments: 15..=21, "the alignment as an argument of a masked load or store";
    CheckedMatrixFactors: 17.., "the check of the shapes that 'llvm.matrix.multiply' takes";
    ResultsOfNoStatepoint: 16.., "a 'gc.result' of an undefined token";
    CheckedRelocationBases: 16.., "the check that the base of a relocation is a pointer";
    CheckedCollectors: 16.., "the check that a collector manages what is relocated";
    SeparateStorageBundles: 16.., "a \"separate_storage\" bundle";
    VariableDereferenceableBundles: 21.., "a variable size in a \"dereferenceable\" bundle";
    BundlesCheckedPastAlign: 21.., "the check of the bundles after an \"align\" bundle";
    ImmediatePreallocatedCounts: 22.., "'immarg' on the numbers of 'llvm.call.preallocated.*'";
    MiscompiledNumberMinimum: 20..=21, "the wrong x86 code for 'llvm.minimumnum' and 'llvm.maximumnum'";
    CallBrOfIntrinsics: 22.., "a 'callbr' of an intrinsic";
    ConvertedDebugIntrinsics: 21.., "converting calls of 'llvm.dbg.*' to records before verification";
    SizedMarkerDeclarations: 22..=22, "the rule that a lifetime marker declared with a size is called with one";
    NarrowDotProductLanes: 22.., "lanes of 'i8' and 'i16' in x86's dot products";
    AbortsWithoutExpansion: 23.., "rejecting a removed x86 name that has no expansion";
    PackedAccessAddressSpaces: 23.., "any address space in an expanding load or a compressing store";
    FastMathInUpgrades: 23.., "keeping the fast-math flags of a call that is expanded";
}

impl Version {
    pub fn has(self, feature: Feature) -> bool {
        feature.versions().contains(&self)
    }

    /// The message for a construct `what` that only the versions in `readers` accept.
    pub fn format_unsupported_message(
        self,
        what: impl fmt::Display,
        readers: RangeInclusive<Self>,
    ) -> String {
        match readers.into_inner() {
            (first, Self::LATEST) => {
                format!("LLVM {self} does not support {what}; LLVM {first} and later do")
            }
            (first, last) if first == last => {
                format!("LLVM {self} does not support {what}; LLVM {first} does")
            }
            (first, last) => format!("LLVM {self} does not support {what}; LLVM {first}–{last} do"),
        }
    }
}

impl Feature {
    /// The message that `version` does not support this feature.
    pub fn format_unsupported_message(self, version: Version) -> String {
        version.format_unsupported_message(self, self.versions())
    }
}
