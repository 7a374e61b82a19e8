//! Code that replaces a call of an intrinsic in the versions that do not have it.

use llvet_ir::{FloatKind, Type, TypeKind};

#[derive(Clone, Copy)]
pub enum Replacement {
    /// Equivalent instructions, in the format of
    /// [`llvet_intrinsics::legacy::Change::Instructions`].
    Instructions(&'static [&'static str]),
    /// The call is only a hint, and has no result.
    Nothing,
    /// An older intrinsic with the same signature, and the inputs on which it differs.
    Approximation(&'static str, &'static str),
    /// The function of the C library that has the intrinsic's name.
    LibraryCall,
    /// A function of the C library that returns the first result and stores the second.
    LibraryCallWithOutput,
    /// One older intrinsic for each of the two results.
    Split([&'static str; 2]),
}

const SIGNED_COMPARISON: &[&str] = &[
    "icmp sgt {0}, {1.value}",
    "zext {mask} {previous} to {result}",
    "icmp slt {0}, {1.value}",
    "sext {mask} {previous} to {result}",
    "or {result} {line1}, {previous}",
];

const UNSIGNED_COMPARISON: &[&str] = &[
    "icmp ugt {0}, {1.value}",
    "zext {mask} {previous} to {result}",
    "icmp ult {0}, {1.value}",
    "sext {mask} {previous} to {result}",
    "or {result} {line1}, {previous}",
];

/// `name` has no suffix.
pub fn find_replacement(name: &str) -> Option<Replacement> {
    use Replacement::*;
    const NUMBER_SEMANTICS: &str = "signaling NaNs and signed zeros";
    Some(match name.strip_prefix("llvm.")? {
        "scmp" => Instructions(SIGNED_COMPARISON),
        "ucmp" => Instructions(UNSIGNED_COMPARISON),
        "allow.runtime.check" | "allow.ubsan.check" => Instructions(&["or i1 true, true"]),
        "preserve.static.offset" => Instructions(&["getelementptr i8, {0}, i64 0"]),
        "fake.use" => Nothing,
        "minimumnum" => Approximation("llvm.minnum", NUMBER_SEMANTICS),
        "maximumnum" => Approximation("llvm.maxnum", NUMBER_SEMANTICS),
        "acos" | "asin" | "atan" | "atan2" | "cosh" | "exp10" | "ldexp" | "sinh" | "tan"
        | "tanh" => LibraryCall,
        "frexp" | "modf" => LibraryCallWithOutput,
        "sincos" => Split(["llvm.sin", "llvm.cos"]),
        _ => return None,
    })
}

/// The C library's variant of the function `name` for the floating-point type `ty`.
pub fn format_library_name(name: &str, ty: &Type) -> Option<String> {
    let suffix = match ty.kind() {
        TypeKind::Float(FloatKind::Float) => "f",
        TypeKind::Float(FloatKind::Double) => "",
        TypeKind::Float(FloatKind::X86Fp80) => "l",
        _ => return None,
    };
    Some(format!("{}{suffix}", name.strip_prefix("llvm.")?))
}
