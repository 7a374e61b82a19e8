//! Comparison predicates and the operations of `atomicrmw`.

use std::cmp::Ordering;

use strum::{Display, EnumIter, EnumString, IntoStaticStr, VariantNames};

use crate::{Opcode, Version};

/// The word that selects what an `icmp`, an `fcmp` or an `atomicrmw` computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    AtomicRmw(AtomicOperation),
    /// The opcode has no such word in any version.
    Unknown,
}

impl Operation {
    pub fn parse(opcode: Opcode, word: &[u8]) -> Self {
        let operation = str::from_utf8(word).ok().and_then(|word| match opcode {
            Opcode::ICmp => word.parse().ok().map(Self::ICmp),
            Opcode::FCmp => word.parse().ok().map(Self::FCmp),
            Opcode::AtomicRmw => word.parse().ok().map(Self::AtomicRmw),
            _ => None,
        });
        operation.unwrap_or(Self::Unknown)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

impl IntPredicate {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    /// `ordering` compares the operands as signed if the predicate is signed, else as unsigned.
    pub fn evaluate(self, ordering: Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Ugt | Self::Sgt => ordering.is_gt(),
            Self::Uge | Self::Sge => ordering.is_ge(),
            Self::Ult | Self::Slt => ordering.is_lt(),
            Self::Ule | Self::Sle => ordering.is_le(),
        }
    }
}

/// The discriminants are LLVM's: from the lowest bit, whether the predicate holds for equal,
/// greater, less and unordered operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum FloatPredicate {
    Oeq = 0b0001,
    One = 0b0110,
    Ogt = 0b0010,
    Oge = 0b0011,
    Olt = 0b0100,
    Ole = 0b0101,
    Ord = 0b0111,
    Ueq = 0b1001,
    Une = 0b1110,
    Ugt = 0b1010,
    Uge = 0b1011,
    Ult = 0b1100,
    Ule = 0b1101,
    Uno = 0b1000,
    False = 0b0000,
    True = 0b1111,
}

impl FloatPredicate {
    /// `ordering` is `None` if an operand is a NaN.
    pub fn evaluate(self, ordering: Option<Ordering>) -> bool {
        let mask = match ordering {
            Some(Ordering::Equal) => 0b0001,
            Some(Ordering::Greater) => 0b0010,
            Some(Ordering::Less) => 0b0100,
            None => 0b1000,
        };
        self as u8 & mask != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum AtomicOperation {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    #[strum(serialize = "uinc_wrap")]
    UIncWrap,
    #[strum(serialize = "udec_wrap")]
    UDecWrap,
    #[strum(serialize = "usub_cond")]
    USubCond,
    #[strum(serialize = "usub_sat")]
    USubSat,
    FAdd,
    FSub,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
    FMaximumNum,
    FMinimumNum,
}

/// The types that an [`AtomicOperation`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOperand {
    Integer,
    Float,
    /// An integer, a floating-point number or a pointer.
    Scalar,
}

impl AtomicOperation {
    pub fn operand_kind(self) -> AtomicOperand {
        use AtomicOperation::*;
        match self {
            Xchg => AtomicOperand::Scalar,
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum => {
                AtomicOperand::Float
            }
            _ => AtomicOperand::Integer,
        }
    }

    /// The first version that has the operation.
    pub fn since(self) -> Version {
        match self {
            Self::UIncWrap | Self::UDecWrap => Version::of(16),
            Self::USubCond | Self::USubSat => Version::of(20),
            Self::FMaximum | Self::FMinimum => Version::of(21),
            Self::FMaximumNum | Self::FMinimumNum => Version::of(23),
            _ => Version::OLDEST,
        }
    }
}
