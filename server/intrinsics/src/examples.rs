//! Examples for the intrinsics that the verifier restricts more than their signature does.

use llvet_ir::Type;

use crate::Intrinsic;
use crate::mangle::demangle;

/// A name prefix, the endings that may follow it, and overload types that the verifier accepts.
const EXAMPLES: &[(&str, &str, &str)] = &[
    ("llvm.experimental.constrained.", "fpext", "f64 f32"),
    ("llvm.experimental.constrained.", "fptrunc", "f32 f64"),
    ("llvm.experimental.", "gc.relocate", "p0"),
    ("llvm.experimental.", "cttz.elts", "i32 v4i1"),
    ("llvm.experimental.", "vector.match", "v16i8 v16i8"),
    ("llvm.fptrunc.", "round", "f32 f64"),
    ("llvm.get.", "active.lane.mask", "v4i1 i32"),
    ("llvm.get.", "dynamic.area.offset", "i64"),
    ("llvm.", "ptrmask", "p0 i64"),
    ("llvm.", "memcpy memcpy.inline memmove", "p0 p0 i64"),
    ("llvm.", "memset memset.inline", "p0 i64"),
    ("llvm.vector.", "partial.reduce.fadd", "v4f32 v8f32"),
    ("llvm.vector.reduce.", "fadd fmul fmax fmin fmaximum fminimum", "v4f32"),
    ("llvm.vp.reduce.", "fadd fmul fmax fmin fmaximum fminimum", "v4f32"),
    (
        "llvm.vp.",
        "fadd fsub fmul fdiv frem fneg fabs fma fmuladd fcmp is.fpclass sqrt copysign",
        "v4f32",
    ),
    (
        "llvm.vp.",
        "minnum maxnum minimum maximum ceil floor rint nearbyint round roundeven roundtozero",
        "v4f32",
    ),
    ("llvm.vp.", "fpext", "v4f64 v4f32"),
    ("llvm.vp.", "fptrunc", "v4f32 v4f64"),
    ("llvm.vp.", "fptosi fptoui lrint llrint", "v4i32 v4f32"),
    ("llvm.vp.", "sitofp uitofp", "v4f32 v4i32"),
    ("llvm.vp.", "sext zext", "v4i64 v4i32"),
    ("llvm.vp.", "trunc", "v4i32 v4i64"),
    ("llvm.vp.", "inttoptr", "v4p0 v4i64"),
    ("llvm.vp.", "ptrtoint", "v4i64 v4p0"),
];

impl Intrinsic {
    /// Empty if any types that satisfy the signature are valid.
    pub(crate) fn example_types(self) -> Vec<Type> {
        let example = EXAMPLES.iter().find(|(start, ends, _)| {
            self.name()
                .strip_prefix(start)
                .is_some_and(|end| ends.split(' ').any(|candidate| candidate == end))
        });
        let words = example.into_iter().flat_map(|(.., types)| types.split(' '));
        words.filter_map(|word| demangle(word.as_bytes())).collect()
    }
}
