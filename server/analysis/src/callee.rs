//! The intrinsics and library functions whose behavior the analyses model.

use llvet_ir::{Call, Operand};

/// Indices refer to the arguments of the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// Any other callee, and any instruction but a call.
    Other,
    /// The size is the product of the arguments in `factors`.
    Allocate {
        factors: &'static [usize],
        is_zeroed: bool,
    },
    /// `realloc`, which frees its argument only if it succeeds.
    Reallocate,
    Free,
    /// The arguments are the destination, the source and the length.
    Copy {
        may_overlap: bool,
    },
    /// The arguments are the destination, the byte and the length.
    Fill,
    /// It reads the arguments at these indices as null-terminated strings.
    ReadStrings(&'static [usize]),
    /// A function of the `printf` family.
    Print {
        format: usize,
    },
    /// A function of the `scanf` family.
    Scan {
        format: usize,
    },
    /// `llvm.va_start` or `llvm.va_copy`, whose arguments point to lists of variable arguments.
    InitializeList,
    /// It never returns or unwinds.
    Exit,
    /// It always unwinds.
    Throw,
    LifetimeStart,
    LifetimeEnd,
    Assume,
    /// `llvm.stacksave` or `llvm.stackrestore`.
    SaveStack,
    /// An intrinsic that returns its first argument.
    Identity,
    /// An intrinsic that neither accesses memory nor captures a pointer.
    Annotation,
    Integer(IntegerIntrinsic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerIntrinsic {
    Abs,
    Ctlz,
    Cttz,
    SMax,
    SMin,
    UMax,
    UMin,
}

impl Callee {
    /// Selects by the callee's name and the types of the arguments alone.
    pub(crate) fn classify(call: Call) -> Self {
        let name = call.callee.global().map_or(&[][..], |name| name.bytes());
        let (callee, parameters) = match name.strip_prefix(b"llvm.") {
            Some(name) => find_intrinsic(name),
            None => find_library_function(name),
        };
        let has_kind = |(kind, argument): (u8, &Operand)| match kind {
            b'p' => argument.ty.is_pointer(),
            b'i' => argument.ty.is_integer(),
            _ => true,
        };
        let is_match = call.arguments.len() >= parameters.len()
            && parameters.bytes().zip(call.arguments).all(has_kind);
        if is_match { callee } else { Self::Other }
    }
}

/// The leading parameters: `p` for a pointer, `i` for an integer and `_` for any type.
type Parameters = &'static str;

fn find_intrinsic(name: &[u8]) -> (Callee, Parameters) {
    let mut words = name.split(|&byte| byte == b'.');
    let [first, second] = [(); 2].map(|()| words.next().unwrap_or_default());
    match (first, second) {
        (b"lifetime", b"start") => (Callee::LifetimeStart, "_"),
        (b"lifetime", b"end") => (Callee::LifetimeEnd, "_"),
        (b"memcpy", _) => (Callee::Copy { may_overlap: false }, "ppi"),
        (b"memmove", _) => (Callee::Copy { may_overlap: true }, "ppi"),
        (b"memset", _) => (Callee::Fill, "pii"),
        (b"assume", _) => (Callee::Assume, "i"),
        (b"stacksave" | b"stackrestore", _) => (Callee::SaveStack, ""),
        (b"expect", _) | (b"ssa", b"copy") | (b"threadlocal", b"address") => {
            (Callee::Identity, "_")
        }
        (b"dbg" | b"objectsize" | b"prefetch" | b"donothing", _) | (b"fake", b"use") => {
            (Callee::Annotation, "")
        }
        (b"va_start" | b"va_copy", _) => (Callee::InitializeList, "p"),
        (b"trap", _) => (Callee::Exit, ""),
        (b"abs", _) => (Callee::Integer(IntegerIntrinsic::Abs), "ii"),
        (b"ctlz", _) => (Callee::Integer(IntegerIntrinsic::Ctlz), "ii"),
        (b"cttz", _) => (Callee::Integer(IntegerIntrinsic::Cttz), "ii"),
        (b"smax", _) => (Callee::Integer(IntegerIntrinsic::SMax), "ii"),
        (b"smin", _) => (Callee::Integer(IntegerIntrinsic::SMin), "ii"),
        (b"umax", _) => (Callee::Integer(IntegerIntrinsic::UMax), "ii"),
        (b"umin", _) => (Callee::Integer(IntegerIntrinsic::UMin), "ii"),
        _ => (Callee::Other, ""),
    }
}

fn find_library_function(name: &[u8]) -> (Callee, Parameters) {
    match name {
        b"malloc" | b"valloc" | b"_Znwm" | b"_Znam" | b"_Znwj" | b"_Znaj" => {
            (Callee::Allocate { factors: &[0], is_zeroed: false }, "i")
        }
        b"aligned_alloc" | b"memalign" => {
            (Callee::Allocate { factors: &[1], is_zeroed: false }, "ii")
        }
        b"calloc" => (Callee::Allocate { factors: &[0, 1], is_zeroed: true }, "ii"),
        b"realloc" => (Callee::Reallocate, "pi"),
        b"free" | b"_ZdlPv" | b"_ZdaPv" | b"_ZdlPvm" | b"_ZdaPvm" | b"_ZdlPvj" | b"_ZdaPvj" => {
            (Callee::Free, "p")
        }
        b"memcpy" => (Callee::Copy { may_overlap: false }, "ppi"),
        b"memmove" => (Callee::Copy { may_overlap: true }, "ppi"),
        b"memset" => (Callee::Fill, "pii"),
        b"puts" | b"fputs" | b"strlen" | b"strdup" | b"strrchr" | b"atoi" | b"atol" | b"atoll"
        | b"atof" | b"getenv" | b"remove" => (Callee::ReadStrings(&[0]), "p"),
        b"strcpy" | b"stpcpy" | b"strcat" => (Callee::ReadStrings(&[1]), "pp"),
        b"strcmp" | b"strcasecmp" | b"strcoll" | b"strstr" | b"fopen" | b"rename" => {
            (Callee::ReadStrings(&[0, 1]), "pp")
        }
        b"printf" => (Callee::Print { format: 0 }, "p"),
        b"fprintf" | b"sprintf" | b"asprintf" => (Callee::Print { format: 1 }, "pp"),
        b"dprintf" => (Callee::Print { format: 1 }, "ip"),
        b"snprintf" => (Callee::Print { format: 2 }, "pip"),
        b"scanf" => (Callee::Scan { format: 0 }, "p"),
        b"fscanf" | b"sscanf" => (Callee::Scan { format: 1 }, "pp"),
        b"exit" | b"_exit" | b"_Exit" | b"abort" | b"_ZSt9terminatev" => (Callee::Exit, ""),
        b"__cxa_throw" | b"__cxa_rethrow" => (Callee::Throw, ""),
        _ => (Callee::Other, ""),
    }
}
