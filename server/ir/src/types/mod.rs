//! Types: their kinds, constructors, predicates and spelling.

mod storage;

use std::fmt;

use itertools::Itertools;
pub use storage::Type;

use crate::{Name, Quoted};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of an invalid construct. It matches every type, which suppresses cascading errors.
    Unknown,
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    X86Mmx,
    Integer(u32),
    /// Raw memory of this many bits, such as `b8`, which may hold an integer or a pointer.
    Byte(u32),
    Float(FloatKind),
    /// A pointer into the given address space. Typed pointers are lowered as opaque ones.
    Pointer(u32),
    /// Made only under `View::with_pointees`.
    TypedPointer {
        pointee: Type,
        space: u32,
    },
    Array {
        length: u64,
        element: Type,
    },
    Vector {
        lanes: u32,
        scalable: bool,
        element: Type,
    },
    Struct {
        fields: Box<[Type]>,
        packed: bool,
    },
    /// An identified struct; the module holds its fields.
    Named(Name),
    Function {
        result: Type,
        parameters: Box<[Type]>,
        variadic: bool,
    },
    Target {
        name: Box<[u8]>,
        types: Box<[Type]>,
        integers: Box<[u32]>,
    },
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumIter, strum::EnumString,
)]
#[strum(serialize_all = "snake_case")]
pub enum FloatKind {
    Half,
    Bfloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::Bfloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

impl TypeKind {
    /// The types directly contained in this one.
    pub fn components(&self) -> impl Iterator<Item = &Type> {
        let (first, rest): (Option<&Type>, &[Type]) = match self {
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(element), &[]),
            Self::TypedPointer { pointee, .. } => (Some(pointee), &[]),
            Self::Struct { fields: types, .. } | Self::Target { types, .. } => (None, types),
            Self::Function { result, parameters, .. } => (Some(result), parameters),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest)
    }

    pub fn components_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        let (first, rest): (Option<&mut Type>, &mut [Type]) = match self {
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(element), &mut []),
            Self::TypedPointer { pointee, .. } => (Some(pointee), &mut []),
            Self::Struct { fields: types, .. } | Self::Target { types, .. } => (None, types),
            Self::Function { result, parameters, .. } => (Some(result), parameters),
            _ => (None, &mut []),
        };
        first.into_iter().chain(rest)
    }
}

impl Type {
    #[inline]
    pub fn integer(bits: u32) -> Self {
        Self::new(TypeKind::Integer(bits))
    }

    pub fn byte(bits: u32) -> Self {
        Self::new(TypeKind::Byte(bits))
    }

    #[inline]
    pub fn float(kind: FloatKind) -> Self {
        Self::new(TypeKind::Float(kind))
    }

    #[inline]
    pub fn pointer(address_space: u32) -> Self {
        Self::new(TypeKind::Pointer(address_space))
    }

    pub fn typed_pointer(pointee: Self, space: u32) -> Self {
        Self::new(TypeKind::TypedPointer { pointee, space })
    }

    pub fn array(length: u64, element: Self) -> Self {
        Self::new(TypeKind::Array { length, element })
    }

    pub fn vector(lanes: u32, scalable: bool, element: Self) -> Self {
        Self::new(TypeKind::Vector { lanes, scalable, element })
    }

    /// A literal struct that is not packed.
    pub fn structure(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::new(TypeKind::Struct { fields: fields.into_iter().collect(), packed: false })
    }

    pub fn function(
        result: Self,
        parameters: impl IntoIterator<Item = Self>,
        variadic: bool,
    ) -> Self {
        let parameters = parameters.into_iter().collect();
        Self::new(TypeKind::Function { result, parameters, variadic })
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        self == Self::UNKNOWN
    }

    /// Equal, or one of the two is unknown.
    #[inline]
    pub fn agrees(&self, other: &Self) -> bool {
        self == other || self.is_unknown() || other.is_unknown()
    }

    #[inline]
    pub fn is_integer(&self) -> bool {
        matches!(self.kind(), TypeKind::Integer(_))
    }

    #[inline]
    pub fn is_byte(&self) -> bool {
        matches!(self.kind(), TypeKind::Byte(_))
    }

    #[inline]
    pub fn is_float(&self) -> bool {
        matches!(self.kind(), TypeKind::Float(_))
    }

    #[inline]
    pub fn is_pointer(&self) -> bool {
        matches!(self.kind(), TypeKind::Pointer(_) | TypeKind::TypedPointer { .. })
    }

    #[inline]
    pub fn is_vector(&self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    #[inline]
    pub fn is_struct(&self) -> bool {
        matches!(self.kind(), TypeKind::Struct { .. } | TypeKind::Named(_))
    }

    #[inline]
    pub fn is_aggregate(&self) -> bool {
        self.is_struct() || matches!(self.kind(), TypeKind::Array { .. })
    }

    #[inline]
    pub fn is_function(&self) -> bool {
        matches!(self.kind(), TypeKind::Function { .. })
    }

    /// A vector's lane type; any other type itself.
    #[inline]
    pub fn scalar(&self) -> &Self {
        match self.kind() {
            TypeKind::Vector { element, .. } => element,
            _ => self,
        }
    }

    /// The innermost element of nested arrays; any other type is itself.
    pub fn without_arrays(&self) -> &Self {
        let mut ty = self;
        while let TypeKind::Array { element, .. } = ty.kind() {
            ty = element;
        }
        ty
    }

    /// A vector's lane count and whether it is scalable.
    #[inline]
    pub fn lanes(&self) -> Option<(u32, bool)> {
        match self.kind() {
            TypeKind::Vector { lanes, scalable, .. } => Some((*lanes, *scalable)),
            _ => None,
        }
    }

    /// This type with the scalar type `scalar`: `i1` makes `<4 x i32>` into `<4 x i1>`.
    pub fn with_scalar(&self, scalar: &Self) -> Self {
        match self.kind() {
            TypeKind::Vector { lanes, scalable, .. } => {
                Self::vector(*lanes, *scalable, scalar.clone())
            }
            TypeKind::Unknown => Self::UNKNOWN,
            _ => scalar.clone(),
        }
    }

    /// The width of an integer, byte or floating-point type, or of a vector's lanes of one.
    #[inline]
    pub fn scalar_bits(&self) -> Option<u32> {
        match self.scalar().kind() {
            TypeKind::Integer(bits) | TypeKind::Byte(bits) => Some(*bits),
            TypeKind::Float(kind) => Some(kind.bits()),
            _ => None,
        }
    }

    /// The address space of a pointer or of a vector of pointers.
    pub fn address_space(&self) -> Option<u32> {
        match self.scalar().kind() {
            TypeKind::Pointer(space) | TypeKind::TypedPointer { space, .. } => Some(*space),
            _ => None,
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Spells the type as LLVM prints it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind() {
            TypeKind::Unknown => f.write_str("?"),
            TypeKind::Void => f.write_str("void"),
            TypeKind::Label => f.write_str("label"),
            TypeKind::Metadata => f.write_str("metadata"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::X86Amx => f.write_str("x86_amx"),
            TypeKind::X86Mmx => f.write_str("x86_mmx"),
            TypeKind::Integer(bits) => write!(f, "i{bits}"),
            TypeKind::Byte(bits) => write!(f, "b{bits}"),
            TypeKind::Float(kind) => kind.fmt(f),
            TypeKind::Pointer(0) => f.write_str("ptr"),
            TypeKind::Pointer(space) => write!(f, "ptr addrspace({space})"),
            TypeKind::TypedPointer { pointee, space: 0 } => write!(f, "{pointee}*"),
            TypeKind::TypedPointer { pointee, space } => write!(f, "{pointee} addrspace({space})*"),
            TypeKind::Array { length, element } => write!(f, "[{length} x {element}]"),
            TypeKind::Vector { lanes, scalable, element } => {
                let scale = if *scalable { "vscale x " } else { "" };
                write!(f, "<{scale}{lanes} x {element}>")
            }
            TypeKind::Struct { fields, packed } => {
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                let space = if fields.is_empty() { "" } else { " " };
                write!(f, "{open}{space}{}{space}{close}", fields.iter().format(", "))
            }
            TypeKind::Named(name) => write!(f, "%{name}"),
            TypeKind::Function { result, parameters, variadic } => {
                let rest = match (variadic, parameters.is_empty()) {
                    (false, _) => "",
                    (true, true) => "...",
                    (true, false) => ", ...",
                };
                write!(f, "{result} ({}{rest})", parameters.iter().format(", "))
            }
            TypeKind::Target { name, types, integers } => {
                write!(f, "target({}", Quoted(name))?;
                types.iter().try_for_each(|ty| write!(f, ", {ty}"))?;
                integers.iter().try_for_each(|integer| write!(f, ", {integer}"))?;
                f.write_str(")")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_contains_an_unknown_type_is_unknown() {
        assert_eq!(Type::array(2, Type::UNKNOWN), Type::UNKNOWN);
    }

    #[test]
    fn types_print_as_llvm_does() {
        let result = Type::structure([Type::float(FloatKind::X86Fp80), Type::pointer(1)]);
        assert_eq!(
            Type::function(result, [Type::vector(2, true, Type::I1)], true).to_string(),
            "{ x86_fp80, ptr addrspace(1) } (<vscale x 2 x i1>, ...)"
        );
    }
}
