//! The model of a module: types, values, functions and metadata.

mod attribute;
mod attribute_kind;
mod attribute_table;
mod attribute_value;
mod attribute_word;
mod body;
mod calling_convention;
mod custom_intrinsics;
mod debug_info;
mod entity;
mod feature;
pub mod flag_behavior;
mod float;
mod instruction;
mod integer;
mod layout;
pub mod limits;
mod linkage;
mod memory_effects;
mod metadata;
mod metadata_kind;
mod name;
mod opcode;
mod opcode_table;
mod operation;
mod packed;
mod span;
mod string;
mod summary;
mod symbol;
mod types;
mod uses;
mod value;
mod version;

pub use attribute::{Argument, ArgumentForm, Attribute, AttributeLists, find_attribute};
pub use attribute_kind::AttributeKind;
pub use attribute_table::{AttributeFacts, AttributePosition, AttributeSyntax, CompatibleTypes};
pub use attribute_value::{
    AllocationKind, CaptureComponents, CaptureInfo, ConstantRange, DenormalEnvironment,
    DenormalKind, DenormalMode, FloatClasses, UnwindTableKind,
};
pub use attribute_word::{AttributeWord, attribute_words};
pub use body::{
    Block, BlockId, Body, DebugRecord, Definition, InstructionId, Local, LocalId, NamingError,
    UseListOrder,
};
pub use bytes::Bytes;
pub use calling_convention::{CallingConvention, ConventionLimit};
pub use custom_intrinsics::CustomIntrinsics;
pub use debug_info::{DebugRecordKind, DebugWord, FieldFacts, FieldValue, Referent, Vocabulary};
pub use entity::{
    Entity, EntityKind, Function, Global, GlobalKind, Parameter, Qualifiers, RareQualifiers,
    Setting, TypeDefinition,
};
pub use feature::Feature;
pub use float::{FloatError, FloatLiteral, FloatNotation, FloatValue};
pub use instruction::{Bundle, Call, CallDetails, Details, Instruction, RelativeSpan};
pub use layout::{
    DataLayout, LayoutError, ParameterCounts, PointerEntry, PointerLayout, TargetProperties,
};
pub use linkage::{
    DllStorage, Linkage, Preemption, Sanitizer, Selection, ThreadLocalMode, UnnamedAddress,
    Visibility,
};
pub use memory_effects::{MemoryEffects, MemoryLocation, ModRef};
pub use metadata::{Attachment, Metadata, MetadataNode, MetadataOperand, NodeId, find_attachment};
pub use metadata_kind::{AttachmentKind, Field, NodeKind};
pub use name::{Name, Quoted, parse_name_number, parse_name_text, unescape};
pub use opcode::{Flag, Opcode, Ordering};
pub use operation::{AtomicOperand, AtomicOperation, FloatPredicate, IntPredicate, Operation};
pub use packed::{Element, GlobalOffset, PackedNumber};
pub use span::{ItemId, Span, Spanned};
pub use string::{StringLiteral, StringPool, parse_string};
pub use summary::{SummaryElement, SummaryValue};
pub use symbol::Symbol;
pub use types::{FloatKind, Type, TypeKind};
pub use value::{AggregateKind, BlockAddress, InlineAssembly, Operand, Value, parse_integer};
pub use version::{Version, between, since};
