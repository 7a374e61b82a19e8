//! Attributes as they appear in the source. The rules check where each is allowed.

use num_bigint::BigInt;
use smallvec::SmallVec;

use crate::{AttributeKind, AttributeWord, Span, Spanned, StringLiteral, Type};

#[derive(Clone, Debug)]
pub struct Attribute {
    pub kind: AttributeKind,
    /// The whole attribute, with its arguments.
    pub span: Span,
    pub form: ArgumentForm,
    /// `range(i8 0, 5)` has a type and two integers, `"k"="v"` two strings, `#0` an integer.
    pub arguments: SmallVec<Spanned<Argument>, 1>,
}

/// How an attribute's arguments are attached to its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentForm {
    /// No arguments, or `align 4`, a string attribute or a group.
    Bare,
    Parenthesized,
    /// `alignstack=4`, as in a group.
    Equals,
}

/// One token of an attribute's arguments. Accessors such as [`Attribute::memory_effects`] combine
/// them into the attribute's value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Boxed, because few attributes have a type.
    Type(Box<Type>),
    Unsigned(u64),
    /// An integer with a `-` or an `s0x` prefix.
    Signed(i64),
    /// An integer that needs more than 64 bits.
    BigInteger(Box<BigInt>),
    String(StringLiteral),
    /// `argmem` in `memory(argmem: read)`. Its span excludes the colon.
    Key(AttributeWord),
    Word(AttributeWord),
    /// A word after another with no comma between them, as in `nofpclass(nan inf)`.
    NextWord(AttributeWord),
    /// A word after `|`, as `dynamic` in `denormal_fpenv(ieee|dynamic)`.
    WordAfterBar(AttributeWord),
    /// `(0, 4)` in `initializes((0, 4))`. Its two integers follow it as arguments.
    Range,
}

const _: () = assert!(size_of::<Argument>() <= 16);

impl Argument {
    /// Any word but a key.
    pub fn word(&self) -> Option<AttributeWord> {
        match *self {
            Self::Word(word) | Self::NextWord(word) | Self::WordAfterBar(word) => Some(word),
            _ => None,
        }
    }

    pub fn string(&self) -> Option<&StringLiteral> {
        match self {
            Self::String(string) => Some(string),
            _ => None,
        }
    }
}

impl Attribute {
    pub fn argument_values(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().map(|argument| &argument.value)
    }

    /// The first argument, if it is an unsigned integer.
    pub fn unsigned(&self) -> Option<u64> {
        match self.arguments.first()?.value {
            Argument::Unsigned(value) => Some(value),
            _ => None,
        }
    }

    /// The first argument, if it is a type.
    pub fn ty(&self) -> Option<Spanned<&Type>> {
        match *self.arguments.first()? {
            Spanned { value: Argument::Type(ref ty), span } => Some(Spanned { value: ty, span }),
            _ => None,
        }
    }

    /// The number of a reference such as `#0`.
    pub fn group(&self) -> Option<u32> {
        self.unsigned().filter(|_| self.kind == AttributeKind::Group).map(|number| number as u32)
    }
}

/// The attributes of a function or a call, in one allocation.
#[derive(Clone, Debug, Default)]
pub struct AttributeLists {
    pub all: Vec<Attribute>,
    /// Where the result's list ends, then each parameter's. The function's list follows.
    pub ends: SmallVec<u32, 6>,
}

impl AttributeLists {
    pub fn result(&self) -> &[Attribute] {
        &self.all[..self.ends.first().map_or(0, |&end| end as usize)]
    }

    /// Empty for an index past the last parameter or argument.
    pub fn parameter(&self, index: usize) -> &[Attribute] {
        match self.ends.get(index..index + 2) {
            Some(&[start, end]) => &self.all[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Groups are not expanded: `View::with_groups` resolves `#0`.
    pub fn function(&self) -> &[Attribute] {
        &self.all[self.ends.last().map_or(0, |&end| end as usize)..]
    }

    pub fn all(&self) -> &[Attribute] {
        &self.all
    }

    pub fn push(&mut self, attribute: Attribute) {
        self.all.push(attribute);
    }

    pub fn end_list(&mut self) {
        self.ends.push(self.all.len() as u32);
    }
}

pub fn find_attribute<'a>(
    attributes: impl IntoIterator<Item = &'a Attribute>,
    kind: AttributeKind,
) -> Option<&'a Attribute> {
    attributes.into_iter().find(|attribute| attribute.kind == kind)
}
