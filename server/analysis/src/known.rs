//! What is known of a value whenever its definition executes.

use llvet_ir::Span;

use crate::ObjectId;

/// For a vector or an aggregate, each variant but `Elements` describes every element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Unknown,
    /// An integer, the encoding of a floating-point number, or an address, zero-extended.
    Bits(u128),
    Undef(CauseId),
    Poison(CauseId),
    Pointer(Pointer),
    /// Lanes or fields that differ: see [`crate::Evaluator::get_elements`].
    Elements {
        start: u32,
        length: u32,
    },
}

/// A pointer that is based on `object`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub object: ObjectId,
    /// In bytes; `None` if it varies.
    pub offset: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CauseId(pub(crate) u32);

/// The source of an `undef` or poison value.
#[derive(Clone, Debug)]
pub struct Cause {
    pub span: Span,
    pub kind: CauseKind,
}

#[derive(Clone, Debug)]
pub enum CauseKind {
    /// The constant `undef` or `poison`.
    Literal,
    /// A read of memory that nothing has written.
    Uninitialized {
        /// The name of the object in its definition.
        object: Span,
        /// The object is an `alloca` of the scalar type that is read, so it has no padding.
        is_scalar_variable: bool,
    },
    /// An operation whose operands violate its precondition, and a description with their values.
    Violation(Violation, Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    ShiftAmount,
    LaneIndex,
    Flag(llvet_ir::Flag),
    /// An operand outside the domain of a conversion or an intrinsic.
    Domain,
}

impl Known {
    pub fn bits(self) -> Option<u128> {
        match self {
            Self::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn pointer(self) -> Option<Pointer> {
        match self {
            Self::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    pub fn cause(self) -> Option<CauseId> {
        match self {
            Self::Undef(cause) | Self::Poison(cause) => Some(cause),
            _ => None,
        }
    }

    pub fn is_poison(self) -> bool {
        matches!(self, Self::Poison(_))
    }

    /// What is known of a value that is either `self` or `other`.
    pub(crate) fn merge(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Poison(_), Self::Poison(_)) | (Self::Undef(_), Self::Undef(_)) => self,
            (Self::Pointer(left), Self::Pointer(right)) if left.object == right.object => {
                Self::Pointer(Pointer { offset: None, ..left })
            }
            _ => Self::Unknown,
        }
    }
}

/// The low `width` bits of `bits`.
pub fn truncate(bits: u128, width: u32) -> u128 {
    bits & !u128::MAX.unbounded_shl(width)
}

/// The signed value of the low `width` bits of `bits`. `width` must not be 0.
pub fn sign_extend(bits: u128, width: u32) -> i128 {
    let unused = u128::BITS.saturating_sub(width);
    (bits << unused).cast_signed() >> unused
}
