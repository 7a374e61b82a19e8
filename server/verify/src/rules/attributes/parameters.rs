//! Attributes that give a parameter a role, which only some parameters can have.

use llvet_intrinsics::FunctionType;
use llvet_ir::AttributeKind::*;
use llvet_ir::{Attribute, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::owner::{AttributeOwner, Owner};
use super::{AttributeSet, CONFLICT, POSITION, TYPE, add_unsafe_removal_fix, reject};

pub const ROLES: AttributeSet = AttributeSet::of(&[
    Nest,
    Returned,
    StructRet,
    SwiftSelf,
    SwiftAsync,
    SwiftError,
    InAlloca,
    ImmArg,
    ElementType,
]);
const UNIQUE: AttributeSet =
    AttributeSet::of(&[Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError]);
/// The roles that are checked on the variable arguments of a call.
const VARIADIC: AttributeSet = AttributeSet::of(&[Nest, Returned, StructRet, InAlloca]);

pub fn check(owner: &AttributeOwner, signature: FunctionType) {
    let checker = owner.checker;
    let mut taken = SmallVec::<(usize, &Attribute), 4>::new();
    for index in 0..owner.parameter_count() {
        let is_variadic = index >= signature.parameters.len();
        if is_variadic && !signature.variadic {
            return;
        }
        let roles = if is_variadic { VARIADIC } else { ROLES };
        for attribute in owner.attributes.parameter(index).iter().filter(|one| roles.has(one.kind))
        {
            match taken.iter().find(|(_, earlier)| earlier.kind == attribute.kind) {
                Some(&(earlier_index, _)) if earlier_index == index => {}
                Some((_, earlier)) if !(is_variadic && attribute.kind == StructRet) => {
                    let message = format_args!("only one parameter can be '{}'", attribute.kind);
                    let report = checker.report(&CONFLICT, attribute.span, message);
                    report.related(earlier.span, "this one is already");
                    add_unsafe_removal_fix(checker, &report, attribute);
                }
                _ => {
                    taken.extend(UNIQUE.has(attribute.kind).then_some((index, attribute)));
                    check_role(owner, signature, index, attribute);
                }
            }
        }
    }
}

fn check_role(
    owner: &AttributeOwner,
    signature: FunctionType,
    index: usize,
    attribute: &Attribute,
) {
    let (checker, result) = (owner.checker, signature.result);
    let (ty, fixed_count) = (owner.parameter_type(index), signature.parameters.len());
    let is_call = matches!(owner.owner, Owner::Call(_));
    let reject_position = |reason: &str| reject(checker, &POSITION, attribute, reason);
    match attribute.kind {
        Returned if !has_same_bits(ty, result) => {
            let reason = format_args!("says that this '{ty}' is the result, which is '{result}'");
            reject(checker, &TYPE, attribute, reason);
        }
        ImmArg if !owner.is_intrinsic() => reject_position("is only for intrinsics"),
        // The remaining attributes require a pointer, and another type has been reported.
        _ if !ty.is_pointer() => {}
        StructRet if index >= fixed_count && !is_statepoint(owner) => {
            reject_position("cannot be on one of the variable arguments");
        }
        StructRet if (2..fixed_count).contains(&index) => {
            reject_position("must be on the first or second parameter");
        }
        StructRet if !is_call && !result.agrees(&Type::VOID) => {
            let reason = format_args!("replaces the result, so '{result}' must be 'void'");
            reject(checker, &TYPE, attribute, reason);
        }
        InAlloca if index + 1 != fixed_count && index + 1 != owner.parameter_count() => {
            reject_position("must be on the last parameter");
        }
        ElementType => match owner.owner {
            Owner::Function(..) => reject_position("goes on a call, not on the function"),
            Owner::Call(context)
                if !context.is_intrinsic
                    && !matches!(context.call.callee.value, Value::InlineAssembly(_)) =>
            {
                reject_position("is only for calls of intrinsics and inline assembly");
            }
            Owner::Call(_) => {}
        },
        _ => {}
    }
}

fn is_statepoint(owner: &AttributeOwner) -> bool {
    let Owner::Call(context) = owner.owner else { return false };
    let name = context.call.reserved_name();
    name.is_some_and(|name| name.bytes().starts_with(b"llvm.experimental.gc.statepoint"))
}

/// Whether `one` can be losslessly bitcast to `other`.
fn has_same_bits(one: &Type, other: &Type) -> bool {
    let size = |ty: &Type| match *ty.kind() {
        TypeKind::X86Amx => Some((8192, false)),
        TypeKind::X86Mmx => Some((64, false)),
        TypeKind::Vector { lanes, scalable, .. } => {
            Some((u64::from(lanes) * u64::from(ty.scalar_bits().unwrap_or(0)), scalable))
        }
        _ => None,
    };
    one.agrees(other) || (size(one).is_some() && size(one) == size(other))
}
