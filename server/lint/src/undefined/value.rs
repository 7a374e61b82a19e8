//! What is known of a value, in a form that outlives the evaluation of its function.

use llvet_analysis::{Cause, Evaluator, Extent, Known, Origin, Pointer};
use llvet_ir::{Span, Type};

pub enum ValueSummary {
    Unknown,
    Undefined(Box<Undefined>),
    /// An integer or an address other than null.
    Bits(u128),
    /// Null in address space 0, plus an offset, which is `None` if it varies.
    Null(Option<i64>),
    Pointer(Address),
}

pub struct Undefined {
    pub cause: Cause,
    pub is_poison: bool,
    /// Only some lane or field of the value is undefined.
    pub is_partial: bool,
}

/// A pointer to `offset` in an object.
#[derive(Clone, Copy)]
pub struct Address {
    pub extent: Extent,
    pub offset: Option<i64>,
    pub is_observed: bool,
    /// The call that has ended the object's lifetime, and whether it frees the object.
    pub deallocation: Option<(Span, bool)>,
}

impl Undefined {
    pub fn find(evaluator: &Evaluator, value: Known) -> Option<Self> {
        let undefined = evaluator.find_undefined(value)?;
        let cause = evaluator.get_cause(undefined.cause()?).clone();
        Some(Self { cause, is_poison: undefined.is_poison(), is_partial: undefined != value })
    }
}

impl ValueSummary {
    #[inline]
    pub fn new(evaluator: &Evaluator, value: Known, ty: &Type) -> Self {
        match value {
            Known::Unknown => Self::Unknown,
            Known::Bits(0) if *ty == Type::PTR => Self::Null(Some(0)),
            Known::Bits(bits) => Self::Bits(bits),
            Known::Pointer(pointer) if ty.is_pointer() => {
                Self::from_pointer(evaluator, pointer, ty)
            }
            _ => Undefined::find(evaluator, value)
                .map_or(Self::Unknown, |it| Self::Undefined(it.into())),
        }
    }

    fn from_pointer(evaluator: &Evaluator, pointer: Pointer, ty: &Type) -> Self {
        let Pointer { object: id, offset } = pointer;
        let object = evaluator.get_object(id);
        if let Origin::Null = object.origin {
            return if *ty == Type::PTR { Self::Null(offset) } else { Self::Unknown };
        }
        let deallocation =
            evaluator.find_deallocation(id).map(|it| (it.instruction.span, it.is_free));
        let extent = object.extent;
        if extent.size.is_none()
            && extent.alignment == 1
            && !extent.is_alignment_exact
            && deallocation.is_none()
        {
            return Self::Unknown;
        }
        let is_observed = evaluator.is_address_observed(id);
        Self::Pointer(Address { extent, offset, is_observed, deallocation })
    }
}
