//! LLVM's properties of each target extension type.

use std::ops::RangeInclusive;

use crate::{Type, TypeKind, Version};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetProperties {
    /// The type whose size and alignment it has; `void` if it has none.
    pub layout: Type,
    pub has_zero: bool,
    pub can_be_global: bool,
    pub can_be_local: bool,
    pub can_be_lane: bool,
    /// Like a token, it cannot pass through `phi`, `select` or an ordinary function.
    pub is_token_like: bool,
    /// `None` if LLVM does not check its parameters.
    pub parameter_counts: Option<ParameterCounts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParameterCounts {
    pub types: usize,
    pub min_integers: usize,
    pub max_integers: usize,
}

const ZERO: u8 = 1;
const GLOBAL: u8 = 2;
const LOCAL: u8 = 4;
const LANE: u8 = 8;
const TOKEN_LIKE: u8 = 16;

type LayoutOf = fn(&[Type], &[u32]) -> Type;
const POINTER: LayoutOf = |_, _| Type::PTR;
const UNSIZED: LayoutOf = |_, _| Type::VOID;

/// A name, or a prefix that ends in a dot; the first version; properties; layout. The first
/// matching row applies.
#[rustfmt::skip]
const TARGET_TYPES: &[(&str, u8, u8, LayoutOf)] = &[
    ("spirv.Image", 18, GLOBAL | LOCAL, POINTER),
    ("spirv.SignedImage", 21, GLOBAL | LOCAL, POINTER),
    ("spirv.Type", 21, GLOBAL | LOCAL, spirv_type),
    ("spirv.IntegralConstant", 21, 0, UNSIZED),
    ("spirv.Literal", 21, 0, UNSIZED),
    ("spirv.Padding", 22, GLOBAL, padding),
    ("spirv.", 16, ZERO | GLOBAL | LOCAL, POINTER),
    ("aarch64.svcount", 18, ZERO | LOCAL, |_, _| Type::vector(16, true, Type::I1)),
    ("aarch64.svcount", 17, LOCAL, |_, _| Type::vector(16, true, Type::I1)),
    ("riscv.vector.tuple", 20, ZERO | LOCAL, vector_tuple),
    ("dx.Padding", 22, GLOBAL, padding),
    ("dx.", 22, GLOBAL | LOCAL | TOKEN_LIKE, POINTER),
    ("dx.", 20, GLOBAL | LOCAL, POINTER),
    ("amdgcn.named.barrier", 20, GLOBAL, |_, _| Type::vector(4, false, Type::I32)),
    ("amdgpu.stridemark", 23, TOKEN_LIKE, UNSIZED),
    ("wasm.externref", 23, ZERO | GLOBAL | LOCAL, POINTER),
    ("wasm.funcref", 23, ZERO | GLOBAL | LOCAL, POINTER),
    ("llvm.test.vectorelement", 21, LOCAL | LANE, |_, _| Type::I32),
];

/// A name, the first version that checks it, and how many types and integers it takes.
const PARAMETER_COUNTS: &[(&str, u8, usize, RangeInclusive<usize>)] = &[
    ("aarch64.svcount", 20, 0, 0..=0),
    ("riscv.vector.tuple", 20, 1, 1..=1),
    ("amdgcn.named.barrier", 20, 0, 1..=1),
    ("amdgpu.stridemark", 23, 0, 0..=1),
];

impl Type {
    /// `None` for any other kind of type.
    pub fn target_properties(&self, version: Version) -> Option<TargetProperties> {
        let TypeKind::Target { name, types, integers } = self.kind() else { return None };
        let fits = |pattern: &str, since: u8| {
            let is_prefix = pattern.ends_with('.') && name.starts_with(pattern.as_bytes());
            since <= version.number() && (is_prefix || **name == *pattern.as_bytes())
        };
        let row = TARGET_TYPES.iter().find(|row| fits(row.0, row.1));
        let (flags, layout) = row.map_or((0, UNSIZED), |row| (row.2, row.3));
        let counts = PARAMETER_COUNTS.iter().find(|row| fits(row.0, row.1));
        Some(TargetProperties {
            layout: layout(types, integers),
            has_zero: flags & ZERO != 0,
            can_be_global: flags & GLOBAL != 0,
            can_be_local: flags & LOCAL != 0,
            can_be_lane: flags & LANE != 0,
            is_token_like: flags & TOKEN_LIKE != 0,
            parameter_counts: counts.map(|(_, _, types, integers)| ParameterCounts {
                types: *types,
                min_integers: *integers.start(),
                max_integers: *integers.end(),
            }),
        })
    }

    /// `token`, or a target type that is as restricted.
    pub fn is_token_like(&self, version: Version) -> bool {
        self == Self::TOKEN || self.target_properties(version).is_some_and(|it| it.is_token_like)
    }
}

fn padding(_: &[Type], integers: &[u32]) -> Type {
    Type::array(integers.first().copied().unwrap_or(0).into(), Type::I8)
}

fn spirv_type(_: &[Type], integers: &[u32]) -> Type {
    match *integers {
        [_, bytes @ (1..), bits @ (1..), ..] => {
            Type::array(u64::from(bytes) * 8 / u64::from(bits), Type::integer(bits))
        }
        _ => Type::I32,
    }
}

fn vector_tuple(types: &[Type], integers: &[u32]) -> Type {
    let lanes = types.first().and_then(|field| field.lanes()).map_or(0, |(lanes, _)| lanes);
    let fields = integers.first().copied().unwrap_or(1);
    Type::vector(lanes.max(8).saturating_mul(fields), true, Type::I8)
}
