//! Mangles and demangles the types in the suffix of an overloaded intrinsic.

use std::io::Write;

use llvet_ir::{FloatKind, Name, Type, TypeKind};

use crate::{Intrinsic, Variable};

/// The maximum nesting depth of a demangled type, which bounds the recursion.
const MAX_DEPTH: usize = 16;

/// The widest integer type that LLVM has.
pub(crate) const MAX_INTEGER_BITS: u32 = 1 << 23;

const WORDS: &[(&str, TypeKind)] = &[
    ("f16", TypeKind::Float(FloatKind::Half)),
    ("bf16", TypeKind::Float(FloatKind::Bfloat)),
    ("f32", TypeKind::Float(FloatKind::Float)),
    ("f64", TypeKind::Float(FloatKind::Double)),
    ("f80", TypeKind::Float(FloatKind::X86Fp80)),
    ("f128", TypeKind::Float(FloatKind::Fp128)),
    ("ppcf128", TypeKind::Float(FloatKind::PpcFp128)),
    ("x86mmx", TypeKind::X86Mmx),
    ("x86amx", TypeKind::X86Amx),
    ("isVoid", TypeKind::Void),
    ("Metadata", TypeKind::Metadata),
];

impl Intrinsic {
    /// The name of the instance for these overload types.
    ///
    /// `None` if the types alone do not determine it: LLVM numbers the instances for an unnamed
    /// struct (`%0`) in the order in which it encounters them, and has no mangling for a token. An
    /// unchecked type may or may not be in the suffix.
    pub fn mangled_name(self, overloads: &[Type]) -> Option<Vec<u8>> {
        if self.signature().variables().contains(&Variable::Unchecked) {
            return None;
        }
        let mut name = self.name().as_bytes().to_vec();
        for ty in overloads {
            name.push(b'.');
            mangle(ty, &mut name)?;
        }
        Some(name)
    }

    /// The types in the suffix of `name`, as far as they can be demangled. Typed pointers, such as
    /// `p0i8`, are parsed as opaque ones.
    pub fn suffix_types(self, name: &[u8]) -> Vec<Type> {
        let mut reader = Reader(name.strip_prefix(self.name().as_bytes()).unwrap_or_default());
        std::iter::from_fn(|| {
            reader.eat(".").then(|| reader.read(0))?.filter(|_| reader.is_at_end_of_segment())
        })
        .collect()
    }
}

fn mangle(ty: &Type, out: &mut Vec<u8>) -> Option<()> {
    let mangle_components =
        |out: &mut Vec<u8>| ty.kind().components().try_for_each(|component| mangle(component, out));
    match ty.kind() {
        TypeKind::Integer(bits) => write!(out, "i{bits}").ok()?,
        TypeKind::Byte(bits) => write!(out, "b{bits}").ok()?,
        TypeKind::Pointer(space) => write!(out, "p{space}").ok()?,
        TypeKind::Array { length, .. } => {
            write!(out, "a{length}").ok()?;
            mangle_components(out)?;
        }
        TypeKind::Vector { lanes, scalable, .. } => {
            write!(out, "{}v{lanes}", if *scalable { "nx" } else { "" }).ok()?;
            mangle_components(out)?;
        }
        TypeKind::Struct { .. } => {
            out.extend(b"sl_");
            mangle_components(out)?;
            out.push(b's');
        }
        TypeKind::Named(Name::Text(name)) => out.extend([b"s_", &name[..], b"s"].concat()),
        TypeKind::Function { variadic, .. } => {
            out.extend(b"f_");
            mangle_components(out)?;
            out.extend(if *variadic { "varargf" } else { "f" }.bytes());
        }
        TypeKind::Target { name, types, integers } => {
            out.push(b't');
            out.extend(name);
            for component in types {
                out.push(b'_');
                mangle(component, out)?;
            }
            integers.iter().try_for_each(|integer| write!(out, "_{integer}")).ok()?;
            out.push(b't');
        }
        kind => out.extend(WORDS.iter().find(|(_, candidate)| candidate == kind)?.0.bytes()),
    }
    Some(())
}

/// Demangles all of `word` as one type.
pub fn demangle(word: &[u8]) -> Option<Type> {
    let mut reader = Reader(word);
    reader.read(0).filter(|_| reader.0.is_empty())
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn eat(&mut self, word: &str) -> bool {
        self.0.strip_prefix(word.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    fn is_at_end_of_segment(self) -> bool {
        matches!(self.0, [] | [b'.', ..])
    }

    fn number(&mut self) -> Option<u32> {
        let length = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
        str::from_utf8(self.0.split_off(..length)?).ok()?.parse().ok()
    }

    /// A name may contain dots, so it extends to the first `closer` that ends a dotted component.
    fn name(&mut self, closer: u8) -> Option<&'a [u8]> {
        let ends_here = |&at: &usize| Reader(&self.0[at + 1..]).is_at_end_of_segment();
        let length = memchr::memchr_iter(closer, self.0).find(ends_here)?;
        self.0.split_off(..=length).map(|name| &name[..length])
    }

    fn read(&mut self, depth: usize) -> Option<Type> {
        if depth > MAX_DEPTH {
            return None;
        }
        if let Some((_, kind)) = WORDS.iter().find(|(word, _)| self.eat(word)) {
            return Some(Type::new(kind.clone()));
        }
        let scalable = self.eat("nxv");
        if scalable || self.eat("v") {
            let (lanes, lane) = (self.number()?, self.read(depth + 1)?);
            (lanes > 0 && is_lane(&lane)).then(|| Type::vector(lanes, scalable, lane))
        } else if self.eat("i") {
            self.number().filter(|bits| (1..=MAX_INTEGER_BITS).contains(bits)).map(Type::integer)
        } else if self.eat("b") {
            self.number().filter(|bits| (1..=MAX_INTEGER_BITS).contains(bits)).map(Type::byte)
        } else if self.eat("p") {
            let space = self.number()?;
            // A typed pointer is recognizable only as a whole component or as its element type.
            if depth <= 1 {
                self.skip_pointee();
            }
            Some(Type::pointer(space))
        } else if self.eat("a") {
            Some(Type::array(self.number()?.into(), self.read(depth + 1)?))
        } else if self.eat("sl_") {
            let mut fields = Vec::new();
            while self.0.starts_with(b"sl_") || !self.eat("s") {
                fields.push(self.read(depth + 2)?);
            }
            Some(Type::structure(fields))
        } else if self.eat("s_") {
            let name = self.name(b's').filter(|name| !name.is_empty())?;
            Some(Type::new(TypeKind::Named(Name::Text(name.into()))))
        } else if self.eat("t") {
            // Parameters are ambiguous with the name, which may contain an underscore too.
            let name = self.name(b't').filter(|name| !name.contains(&b'_'))?.into();
            Some(Type::new(TypeKind::Target { name, types: [].into(), integers: [].into() }))
        } else {
            None
        }
    }

    /// Skips the pointee of a typed pointer: the rest of the component, or of a struct's name.
    fn skip_pointee(&mut self) {
        if !(self.eat("s_") && self.name(b's').is_some()) {
            self.0 = &self.0[memchr::memchr(b'.', self.0).unwrap_or(self.0.len())..];
        }
    }
}

pub(crate) fn is_lane(ty: &Type) -> bool {
    ty.is_integer() || ty.is_byte() || ty.is_float() || ty.is_pointer()
}
