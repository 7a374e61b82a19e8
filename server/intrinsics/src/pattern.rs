//! What one result or parameter of an intrinsic may be.

use llvet_ir::{Type, TypeKind};

use crate::mangle::{MAX_INTEGER_BITS, demangle, is_lane};

/// The word of the table for [`Variable::Unchecked`].
pub(crate) const UNCHECKED: &str = "anyunchecked";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    Fixed(Type),
    /// A function of the type variable with this index.
    Related(usize, Relation),
}

/// The types that a type variable ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Constrained(VectorConstraint, ElementConstraint),
    /// A vector of pointers with the lane count of the variable with this index.
    PointersLike(usize),
    /// A type that llvet has no constructor for. It matches any type, and may be in the suffix.
    Unchecked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorConstraint {
    None,
    Vector,
    Scalar,
}

/// What a vector's element type, or any other type itself, must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementConstraint {
    None,
    Integer,
    Float,
    Pointer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    /// Lanes twice as wide.
    Wider,
    /// Lanes half as wide.
    Narrower,
    /// The same lane count, if any, with this lane type.
    Lanes(Type),
    /// A vector's lane type.
    Element,
    /// A vector with the lane count divided by this.
    Subvector(u32),
    /// A vector with each lane split into this many.
    Split(u32),
    /// A vector of integers as wide as the lanes.
    Bits,
}

impl Pattern {
    /// Parses a word of the table. One that starts with `any` adds a variable.
    pub(crate) fn parse(word: &str, variables: &mut Vec<Variable>) -> Option<Self> {
        let mut factor = word.split(['(', ',', ')']);
        let (head, index, argument) = (factor.next()?, factor.next(), factor.next());
        let index = || index?.parse().ok();
        if let Some(kind) = head.strip_prefix("any") {
            variables.push(match kind {
                "pointers" => Variable::PointersLike(index()?),
                "unchecked" => Variable::Unchecked,
                _ => Variable::parse_constraints(kind)?,
            });
            return Some(Self::Related(variables.len() - 1, Relation::Same));
        }
        let relation = match head {
            "same" => Relation::Same,
            "wider" => Relation::Wider,
            "narrower" => Relation::Narrower,
            "lanes" => Relation::Lanes(demangle(argument?.as_bytes())?),
            "element" => Relation::Element,
            "part" => Relation::Subvector(argument?.parse().ok().filter(|&factor| factor > 0)?),
            "split" => Relation::Split(argument?.parse().ok()?),
            "bits" => Relation::Bits,
            "ptr" => return Some(Self::Fixed(Type::PTR)),
            "token" => return Some(Self::Fixed(Type::TOKEN)),
            _ => return demangle(word.as_bytes()).map(Self::Fixed),
        };
        Some(Self::Related(index()?, relation))
    }

    /// The type for these values of the variables, if the relation has one.
    pub fn instantiate(&self, overloads: &[Type]) -> Option<Type> {
        match self {
            Self::Fixed(ty) => Some(ty.clone()),
            Self::Related(variable, relation) => relation.apply(overloads.get(*variable)?),
        }
    }
}

impl Variable {
    /// Parses what follows `any` in a word of the table, such as `vectorint`.
    fn parse_constraints(word: &str) -> Option<Self> {
        let (vector, element) = match word {
            "ptr" => (VectorConstraint::Scalar, word),
            "ptrorvector" => (VectorConstraint::None, "ptr"),
            _ if let Some(rest) = word.strip_prefix("vector") => (VectorConstraint::Vector, rest),
            _ if let Some(rest) = word.strip_prefix("scalar") => (VectorConstraint::Scalar, rest),
            _ => (VectorConstraint::None, word),
        };
        let element = match element {
            "" => ElementConstraint::None,
            "int" => ElementConstraint::Integer,
            "float" => ElementConstraint::Float,
            "ptr" => ElementConstraint::Pointer,
            _ => return None,
        };
        Some(Self::Constrained(vector, element))
    }

    /// `overloads` holds the values of the other variables.
    pub(crate) fn admits(self, ty: &Type, overloads: &[Type]) -> bool {
        match self {
            Self::Unchecked => true,
            Self::Constrained(vector, element) => {
                let meets_vector_constraint = match vector {
                    VectorConstraint::None => true,
                    VectorConstraint::Vector => ty.is_vector(),
                    VectorConstraint::Scalar => !ty.is_vector(),
                };
                meets_vector_constraint
                    && match element {
                        ElementConstraint::None => true,
                        ElementConstraint::Integer => ty.scalar().is_integer(),
                        ElementConstraint::Float => ty.scalar().is_float(),
                        ElementConstraint::Pointer => ty.scalar().is_pointer(),
                    }
            }
            Self::PointersLike(other) => {
                ty.is_vector() && ty.scalar().is_pointer() && ty.lanes() == overloads[other].lanes()
            }
        }
    }
}

impl Relation {
    pub(crate) fn apply(&self, ty: &Type) -> Option<Type> {
        match self {
            Self::Same => Some(ty.clone()),
            Self::Lanes(lane) => Some(ty.with_scalar(lane)),
            // Floating-point lanes become integers too.
            Self::Wider if ty.is_integer() || ty.is_vector() => {
                with_integer_lanes(ty, ty.scalar_bits()?.checked_mul(2)?)
            }
            Self::Wider => None,
            Self::Narrower if ty.is_integer() => narrow(ty),
            _ if !ty.is_vector() => None,
            Self::Narrower => narrow(ty),
            Self::Element => Some(ty.scalar().clone()),
            Self::Subvector(factor) => with_lane_count(ty, |lanes| Some(lanes / factor)),
            Self::Split(factor) => (0..factor.ilog2()).try_fold(ty.clone(), |ty, _| {
                with_lane_count(&narrow(&ty)?, |lanes| lanes.checked_mul(2))
            }),
            Self::Bits => with_integer_lanes(ty, ty.scalar_bits()?),
        }
    }

    /// Whether [`Self::apply`] neither rounds the lane count of `ty` nor resizes lanes that are
    /// not integers.
    pub(crate) fn is_strictly_applicable(&self, ty: &Type) -> bool {
        match self {
            Self::Wider | Self::Narrower => ty.scalar().is_integer(),
            Self::Subvector(factor) => ty.lanes().is_some_and(|(lanes, _)| lanes % factor == 0),
            _ => true,
        }
    }

    /// A type that [`Self::apply`] would map to `ty`. `model` supplies what the relation discards.
    pub(crate) fn undo(&self, ty: &Type, model: &Type) -> Option<Type> {
        match self {
            Self::Same => Some(ty.clone()),
            Self::Wider => narrow(ty),
            Self::Narrower => widen(ty),
            Self::Lanes(_) | Self::Bits => {
                is_lane(model.scalar()).then(|| ty.with_scalar(model.scalar()))
            }
            Self::Element => is_lane(ty).then(|| model.with_scalar(ty)),
            Self::Subvector(factor) => with_lane_count(ty, |lanes| lanes.checked_mul(*factor)),
            Self::Split(factor) => (0..factor.ilog2()).try_fold(ty.clone(), |ty, _| {
                with_lane_count(&widen(&ty)?, |lanes| Some(lanes / 2))
            }),
        }
    }
}

fn with_lane_count(ty: &Type, change: impl Fn(u32) -> Option<u32>) -> Option<Type> {
    let (lanes, scalable) = ty.lanes()?;
    change(lanes)
        .filter(|&lanes| lanes > 0)
        .map(|lanes| Type::vector(lanes, scalable, ty.scalar().clone()))
}

fn with_integer_lanes(ty: &Type, bits: u32) -> Option<Type> {
    (1..=MAX_INTEGER_BITS).contains(&bits).then(|| ty.with_scalar(&Type::integer(bits)))
}

fn widen(ty: &Type) -> Option<Type> {
    match ty.scalar() {
        lane if lane == Type::HALF => Some(ty.with_scalar(&Type::FLOAT)),
        lane if lane == Type::FLOAT => Some(ty.with_scalar(&Type::DOUBLE)),
        lane if lane.is_integer() => with_integer_lanes(ty, lane.scalar_bits()?.checked_mul(2)?),
        _ => None,
    }
}

fn narrow(ty: &Type) -> Option<Type> {
    match ty.scalar().kind() {
        TypeKind::Integer(bits) => with_integer_lanes(ty, bits / 2),
        _ if ty.scalar() == Type::DOUBLE => Some(ty.with_scalar(&Type::FLOAT)),
        // LLVM leaves all but `float` undefined; this is what its builds mostly do.
        TypeKind::Float(_) => Some(ty.with_scalar(&Type::HALF)),
        _ => None,
    }
}
