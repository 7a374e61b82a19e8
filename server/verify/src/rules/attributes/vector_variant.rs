//! Names in the vector function ABI: `_ZGV`, an instruction set, `M` or `N`, a width, a letter
//! for each parameter, `_`, the scalar name, and perhaps the vector function's name in parentheses.

use bstr::ByteSlice;
use llvet_intrinsics::FunctionType;
use llvet_ir::{Feature, Type, TypeKind, Version};

pub fn is_valid(name: &[u8], signature: FunctionType, version: Version) -> bool {
    read(name, signature, version).is_some()
}

fn read(name: &[u8], signature: FunctionType, version: Version) -> Option<()> {
    let mut rest = name.strip_prefix(b"_ZGV")?;
    let is_internal = take(&mut rest, b"_LLVM_");
    let instruction_set = if is_internal { 0 } else { *rest.split_off_first()? };
    (take(&mut rest, b"M") || take(&mut rest, b"N")).then_some(())?;
    let is_scalable = take(&mut rest, b"x");
    let has_width = match instruction_set {
        _ if !is_scalable => number(&mut rest)? > 0,
        b'r' => version.has(Feature::ScalableRiscvVariants),
        other => other == b's',
    };
    let mut parameters = signature.parameters.iter();
    let mut widened = Vec::new();
    while let Some(letter @ (b'v' | b'u' | b'l' | b'R' | b'L' | b'U')) = rest.first() {
        let ty = parameters.next()?;
        rest = &rest[1..];
        match letter {
            b'v' => widened.push(ty),
            b'u' => {}
            _ if take(&mut rest, b"s") => _ = number(&mut rest)?,
            _ => _ = (take(&mut rest, b"n"), number(&mut rest)),
        }
        if take(&mut rest, b"a") {
            number(&mut rest)?.is_power_of_two().then_some(())?;
        }
    }
    match signature.result.kind() {
        TypeKind::Void => {}
        TypeKind::Struct { fields, packed: false } => widened.extend(fields),
        _ => widened.push(signature.result),
    }
    // A scalable width follows from the widest lane.
    let has_lanes = !is_scalable || (!widened.is_empty() && widened.into_iter().all(is_lane));
    let has_parameters = !signature.parameters.is_empty() && parameters.next().is_none();
    let has_names = match rest.strip_prefix(b"_")? {
        [] | [b'(', ..] => false,
        names => match names.split_once_str("(") {
            Some((_, vector)) => vector.len() > 1 && vector.ends_with(b")"),
            None => !is_internal,
        },
    };
    (has_width && has_lanes && has_parameters && has_names).then_some(())
}

fn is_lane(ty: &Type) -> bool {
    ty.is_pointer() || (!ty.is_vector() && matches!(ty.scalar_bits(), Some(8 | 16 | 32 | 64)))
}

fn take(rest: &mut &[u8], prefix: &[u8]) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn number(rest: &mut &[u8]) -> Option<u64> {
    let length = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    rest.split_off(..length)?.to_str().ok()?.parse().ok()
}
