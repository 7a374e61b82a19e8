//! Compact, lossless forms of the elements in a variable's initializer, where tables have millions.

use std::ops::Deref;

use thin_vec::ThinVec;

use crate::{
    AggregateKind, Flag, FloatError, FloatKind, FloatLiteral, FloatNotation, Instruction, Opcode,
    Operand, RelativeSpan, Span, Spanned, Type, TypeKind, Value,
};

/// An integer or floating-point operand whose literal has at most 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct PackedNumber {
    /// A `u64` would raise the alignment, and so the size.
    bits: [u8; 8],
    kind: NumberKind,
    /// The start of the type annotation, relative to the enclosing constant.
    offset: u32,
    type_length: u8,
    /// The range of the literal, relative to `offset`.
    literal_start: u8,
    literal_end: u8,
}

const _: () = assert!(size_of::<PackedNumber>() <= 20);

#[derive(Clone, Copy, Debug)]
enum NumberKind {
    Integer { width: u8 },
    Float { ty: FloatKind, kind: FloatKind, notation: FloatNotation, error: Option<FloatError> },
}

impl PackedNumber {
    /// `None` if `operand`, which is inside the constant at `parent`, is not such a number.
    #[inline]
    pub fn new(operand: &Operand, parent: Span) -> Option<Self> {
        let (bits, kind) = match (&operand.value, operand.ty.kind()) {
            (Value::Integer(integer), &TypeKind::Integer(width)) => {
                (integer.to_le_bytes(), NumberKind::Integer { width: width.try_into().ok()? })
            }
            (
                &Value::Float(FloatLiteral { bytes, kind, notation, error }),
                &TypeKind::Float(ty),
            ) => {
                let bits = u64::try_from(u128::from_le_bytes(bytes)).ok()?;
                (bits.to_le_bytes(), NumberKind::Float { ty, kind, notation, error })
            }
            _ => return None,
        };
        let start = operand.type_span.start;
        Some(Self {
            bits,
            kind,
            offset: start - parent.start,
            type_length: (operand.type_span.end - start) as u8,
            literal_start: (operand.span.start - start) as u8,
            literal_end: (operand.span.end - start).try_into().ok()?,
        })
    }

    /// The operand that [`Self::new`] was given with `parent`.
    #[inline]
    pub fn unpack(self, parent: Span) -> Operand {
        let (ty, value) = match self.kind {
            NumberKind::Integer { width } => {
                (Type::integer(width.into()), Value::Integer(i64::from_le_bytes(self.bits)))
            }
            NumberKind::Float { ty, kind, notation, error } => {
                let bytes = u128::from(u64::from_le_bytes(self.bits)).to_le_bytes();
                (Type::float(ty), Value::Float(FloatLiteral { bytes, kind, notation, error }))
            }
        };
        let offset = |relative: u8| parent.start + self.offset + u32::from(relative);
        let type_span = Span::new(parent.item, offset(0)..offset(self.type_length));
        let span = Span::new(parent.item, offset(self.literal_start)..offset(self.literal_end));
        Operand { ty, type_span, value, span }
    }
}

/// `getelementptr (i8, ptr @global, i64 N)` with a nonzero `N`: LLVM's canonical form of an address
/// inside a global.
#[derive(Clone, Debug)]
pub struct GlobalOffset {
    /// A [`Value::Global`] of pointer type.
    pub base: Operand,
    offset: PackedNumber,
    source_type_span: RelativeSpan,
    flags: ThinVec<Spanned<Flag>>,
}

impl GlobalOffset {
    /// `None` if `expression` has another form.
    pub fn new(expression: &Instruction) -> Option<Self> {
        let [base, offset] = &*expression.operands else { return None };
        let is_canonical = expression.opcode == Opcode::GetElementPtr
            && expression.explicit_type.0 == Type::I8
            && expression.details.is_none()
            && base.ty.is_pointer()
            && offset.signed().is_some_and(|offset| offset != 0);
        is_canonical.then_some(())?;
        Some(Self {
            offset: PackedNumber::new(offset, expression.span)?,
            base: copy_global(base)?,
            source_type_span: expression.explicit_type.1,
            flags: expression.flags.clone(),
        })
    }

    /// The expression that [`Self::new`] was given, which is at `span`.
    fn unpack(&self, span: Span) -> Instruction {
        let base = copy_global(&self.base).expect("the base is a global");
        let opcode_end = span.start + <&str>::from(Opcode::GetElementPtr).len() as u32;
        let mut expression = Instruction::invalid(span);
        expression.opcode = Opcode::GetElementPtr;
        expression.relative_opcode_span =
            expression.make_relative(Span { end: opcode_end, ..span });
        expression.ty = base.ty.clone();
        expression.flags = self.flags.clone();
        expression.explicit_type = (Type::I8, self.source_type_span);
        expression.operands = Box::new([base, self.offset.unpack(span)]);
        expression
    }
}

fn copy_global(operand: &Operand) -> Option<Operand> {
    let value = Value::Global(operand.global()?.clone());
    Some(Operand { ty: operand.ty.clone(), value, ..*operand })
}

/// An element of an aggregate constant, in the form that it has outside an initializer.
#[derive(Debug)]
pub enum Element<'a> {
    Stored(&'a Operand),
    Unpacked(Operand),
}

impl Deref for Element<'_> {
    type Target = Operand;

    #[inline]
    fn deref(&self) -> &Operand {
        match self {
            Self::Stored(operand) => operand,
            Self::Unpacked(operand) => operand,
        }
    }
}

impl Operand {
    /// `None` unless it is a list of elements in brackets, packed or not.
    #[inline]
    pub fn aggregate_kind(&self) -> Option<AggregateKind> {
        match self.value {
            Value::Aggregate(kind, _) | Value::PackedAggregate(kind, _) => Some(kind),
            _ => None,
        }
    }

    /// The number of [`Self::elements`].
    #[inline]
    pub fn element_count(&self) -> usize {
        match &self.value {
            Value::PackedAggregate(_, numbers) => numbers.len(),
            _ => self.inner_operands().len(),
        }
    }

    /// The element at `index` of [`Self::elements`], in constant time.
    #[inline]
    pub fn element(&self, index: usize) -> Option<Element<'_>> {
        if let Value::PackedAggregate(_, numbers) = &self.value {
            return Some(Element::Unpacked(numbers.get(index)?.unpack(self.span)));
        }
        let element = self.inner_operands().get(index)?;
        let Value::GlobalOffset(address) = &element.value else {
            return Some(Element::Stored(element));
        };
        let value = Value::Expression(address.unpack(element.span).into());
        Some(Element::Unpacked(Operand { ty: element.ty.clone(), value, ..*element }))
    }

    /// [`Self::inner_operands`], with the exact value and the spans of each packed element.
    #[inline]
    pub fn elements(&self) -> impl ExactSizeIterator<Item = Element<'_>> + Clone {
        (0..self.element_count()).map(|index| self.element(index).expect("the index is in range"))
    }

    /// Faster than a loop over [`Self::elements`], as packed numbers get a loop of their own.
    #[inline(always)]
    pub fn for_each_element(&self, mut visit: impl FnMut(&Operand)) {
        match &self.value {
            Value::PackedAggregate(_, numbers) => {
                numbers.iter().for_each(|number| visit(&number.unpack(self.span)));
            }
            _ => self.elements().for_each(|element| visit(&element)),
        }
    }
}
