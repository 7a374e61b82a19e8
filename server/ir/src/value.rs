//! Operands and constants.

use num_bigint::{BigInt, Sign};

use crate::limits::MAX_INTEGER_DIGITS;
use crate::{
    FloatLiteral, GlobalOffset, Instruction, LocalId, MetadataOperand, Name, PackedNumber, Span,
    Spanned, StringLiteral, Type,
};

/// A value where it is used, with the type that the text gives it there.
#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Type,
    /// The span of the type annotation: the operands of `add` or `phi` share one. It equals `span`
    /// if there is no annotation, as for a callee or the blocks of a `phi`.
    pub type_span: Span,
    pub value: Value,
    /// The value alone.
    pub span: Span,
}

/// Lowering does not check that a constant is valid for its type.
#[derive(Clone, Debug)]
pub enum Value {
    /// A value whose error has already been reported.
    Unknown,
    /// A parameter, an instruction's result or a block.
    Local(LocalId),
    Global(Name),
    /// The literal's value, not yet truncated to its type's width.
    Integer(i64),
    BigInteger(Box<BigInt>),
    Boolean(bool),
    Float(FloatLiteral),
    Null,
    None,
    Undef,
    Poison,
    Zero,
    /// `c"…"`.
    String(StringLiteral),
    Aggregate(AggregateKind, Box<[Operand]>),
    /// An array or a struct of numbers in a variable's initializer, like LLVM's
    /// `ConstantDataArray`. It is never empty. Read it through [`Operand::elements`].
    PackedAggregate(AggregateKind, Box<[PackedNumber]>),
    Splat(Box<Operand>),
    Expression(Box<Instruction>),
    /// An element of an aggregate in a variable's initializer, which [`Operand::elements`] yields
    /// as an [`Self::Expression`].
    GlobalOffset(Box<GlobalOffset>),
    BlockAddress(Box<BlockAddress>),
    DsoLocalEquivalent(Box<Spanned<Name>>),
    NoCfi(Box<Spanned<Name>>),
    PointerAuthentication(Box<[Operand]>),
    InlineAssembly(Box<InlineAssembly>),
    /// An argument of type `metadata`.
    Metadata(Box<MetadataOperand>),
}

const _: () = assert!(size_of::<Value>() <= 24);

/// The brackets around an aggregate constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateKind {
    Array,
    Vector,
    Struct,
    PackedStruct,
}

#[derive(Clone, Debug)]
pub struct BlockAddress {
    pub function: Spanned<Name>,
    pub block: Spanned<Name>,
}

#[derive(Clone, Debug)]
pub struct InlineAssembly {
    pub template: Spanned<StringLiteral>,
    pub constraints: Spanned<StringLiteral>,
    pub has_side_effects: bool,
    pub aligns_stack: bool,
    pub is_intel_dialect: bool,
    pub can_unwind: bool,
}

impl Operand {
    /// From the type, if it has one, to the end of the value.
    pub fn full_span(&self) -> Span {
        self.type_span.to(self.span)
    }

    pub fn local(&self) -> Option<LocalId> {
        match self.value {
            Value::Local(local) => Some(local),
            _ => None,
        }
    }

    pub fn global(&self) -> Option<&Name> {
        match &self.value {
            Value::Global(name) => Some(name),
            _ => None,
        }
    }

    pub fn metadata(&self) -> Option<&MetadataOperand> {
        match &self.value {
            Value::Metadata(metadata) => Some(metadata),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.ty.is_unknown() || matches!(self.value, Value::Unknown)
    }

    /// Globals and constant expressions count as constants.
    pub fn is_constant(&self) -> bool {
        !matches!(self.value, Value::Local(_) | Value::InlineAssembly(_) | Value::Metadata(_))
    }

    /// A scalar integer constant, truncated to its type's width and interpreted as signed. `None`
    /// for any other value, and for one that needs more than 128 bits.
    pub fn signed(&self) -> Option<i128> {
        let bits = self.ty.scalar_bits().filter(|_| self.ty.is_integer())?;
        let unused = 128_u32.saturating_sub(bits);
        let literal = match &self.value {
            Value::Integer(integer) => i128::from(*integer),
            Value::Boolean(boolean) => -i128::from(*boolean),
            Value::Zero => 0,
            Value::BigInteger(integer) if bits > 128 => i128::try_from(&**integer).ok()?,
            Value::BigInteger(integer) => {
                u128::try_from(&**integer & BigInt::from(u128::MAX)).ok()?.cast_signed()
            }
            _ => return None,
        };
        Some(literal << unused >> unused)
    }

    /// Like [`Self::signed`], but interprets the constant as unsigned.
    pub fn unsigned(&self) -> Option<u128> {
        let (signed, bits) = (self.signed()?, self.ty.scalar_bits()?);
        match 128_u32.checked_sub(bits) {
            Some(unused) => Some(signed.cast_unsigned() << unused >> unused),
            None => signed.try_into().ok(),
        }
    }

    /// The width that an integer literal needs, as signed only if it is negative.
    #[inline]
    pub fn literal_bits(&self) -> u64 {
        match &self.value {
            Value::Integer(negative @ ..0) => u64::from(65 - negative.leading_ones()),
            Value::Integer(other) => u64::from(other.cast_unsigned().bit_width()),
            Value::BigInteger(big) if big.sign() == Sign::Minus => (!&**big).bits() + 1,
            Value::BigInteger(big) => big.bits(),
            _ => 0,
        }
    }

    /// The operands directly inside a constant, except packed numbers: to read the values in an
    /// initializer, use [`Self::elements`]. Metadata is not entered.
    pub fn inner_operands(&self) -> &[Operand] {
        match &self.value {
            Value::Aggregate(_, elements) | Value::PointerAuthentication(elements) => elements,
            Value::Splat(lane) => std::slice::from_ref(lane),
            Value::Expression(expression) => &expression.operands,
            Value::GlobalOffset(address) => std::slice::from_ref(&address.base),
            _ => &[],
        }
    }

    /// Visits this operand and all its [`Self::inner_operands`], recursively and in metadata too.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Operand)) {
        visit(self);
        match &self.value {
            Value::Local(_) | Value::Integer(_) | Value::Global(_) => {}
            Value::Metadata(metadata) => metadata.walk_values(visit),
            _ => self.inner_operands().iter().for_each(|inner| inner.walk(visit)),
        }
    }
}

/// The value of an integer token: decimal, `u0x…` or `s0x…`.
pub fn parse_integer(text: &[u8]) -> BigInt {
    let digits = |digits, radix| BigInt::parse_bytes(digits, radix).unwrap_or_default();
    match text {
        [b'u', _, _, hex @ ..] => digits(hex, 16),
        // LLVM takes the highest bit that is set for the sign.
        [b's', _, _, hex @ ..] => match digits(hex, 16) {
            zero if zero.bits() == 0 => zero,
            value => &value - (BigInt::from(1) << value.bits()),
        },
        [b'-', decimal @ ..] => -parse_integer(decimal),
        // Parsing decimal digits takes quadratic time.
        _ => digits(&text[text.len().saturating_sub(MAX_INTEGER_DIGITS)..], 10),
    }
}
