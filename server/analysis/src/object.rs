//! The objects that pointers are based on.

use llvet_ir::{BlockAddress, Global, GlobalKind, Instruction, Linkage, Operand, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub(crate) u32);

#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    pub origin: Origin<'a>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// An `alloca`.
    Stack(&'a Instruction),
    /// The result of an allocation function.
    Heap,
    /// A variable or a function.
    Global(&'a Global),
    /// The copy that a `byval` parameter points to.
    ByValue,
    /// What the parameter with this index points to.
    Parameter(u32),
    Block(&'a BlockAddress),
    /// The base of a `getelementptr` of null.
    Null,
    /// What any other pointer points to.
    Opaque,
}

/// The size and alignment of an object.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The name in the object's definition; empty if the name is implicit.
    pub span: Span,
    pub size: Option<u64>,
    /// The guaranteed alignment, in bytes.
    pub alignment: u64,
    /// The object's definition is in this module and guarantees no more than `alignment`.
    pub is_alignment_exact: bool,
}

impl Extent {
    pub(crate) fn unknown(span: Span) -> Self {
        Self { span, size: None, alignment: 1, is_alignment_exact: false }
    }

    /// The guaranteed alignment of the address at `offset`.
    pub fn get_alignment_at(self, offset: i64) -> u64 {
        1 << (self.alignment | offset.cast_unsigned()).trailing_zeros()
    }
}

impl<'a> Object<'a> {
    /// Whether no pointer but those derived from its definition can reach it until it escapes.
    pub fn is_local(&self) -> bool {
        matches!(self.origin, Origin::Stack(_) | Origin::Heap | Origin::ByValue)
    }

    /// Whether the function's return deallocates it.
    pub fn is_on_stack(&self) -> bool {
        matches!(self.origin, Origin::Stack(_) | Origin::ByValue)
    }

    pub fn is_constant(&self) -> bool {
        matches!(
            self.origin,
            Origin::Global(Global { kind: GlobalKind::Variable { is_constant: true, .. }, .. })
        )
    }

    /// The initializer of a constant that neither the linker nor the loader can replace.
    pub fn get_constant_contents(&self) -> Option<&'a Operand> {
        let Origin::Global(global) = self.origin else { return None };
        let is_fixed = self.is_constant()
            && has_final_definition(global)
            && global.qualifiers.rare().externally_initialized.is_none();
        global.operands().next().filter(|_| is_fixed)
    }
}

/// Whether `global` is a definition that the linker can replace only with an equivalent one.
pub(crate) fn has_final_definition(global: &Global) -> bool {
    use Linkage::{Appending, Common, Linkonce, Weak};
    !global.is_declaration() && !matches!(global.linkage(), Weak | Linkonce | Common | Appending)
}
