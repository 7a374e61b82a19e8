//! The attributes of one parameter or result, against its type and against each other.

use llvet_ir::AttributeKind::{self, *};
use llvet_ir::{Attribute, CompatibleTypes, Feature, Type, TypeKind, Version, find_attribute};

use super::{
    ARGUMENTS, AttributeSet, TYPE, add_unsafe_removal_fix, reject, report_conflict, strings,
};
use crate::{Checker, Safety};

/// Each attribute kind, with the kinds that it is incompatible with.
pub type Conflicts = [(AttributeKind, AttributeSet)];

const CONFLICTS: &Conflicts = &[
    (ByVal, AttributeSet::of(&[InAlloca, Preallocated, StructRet, InReg, Nest, ByRef])),
    (InAlloca, AttributeSet::of(&[Preallocated, StructRet, InReg, Nest, ByRef, ReadOnly])),
    (Preallocated, AttributeSet::of(&[StructRet, InReg, Nest, ByRef])),
    (Nest, AttributeSet::of(&[StructRet, InReg, ByRef])),
    (ByRef, AttributeSet::of(&[StructRet, InReg])),
    (StructRet, AttributeSet::of(&[Returned])),
    (ZeroExt, AttributeSet::of(&[SignExt])),
    (ReadNone, AttributeSet::of(&[ReadOnly, WriteOnly, Writable])),
    (ReadOnly, AttributeSet::of(&[WriteOnly, Writable])),
];

/// The kinds that have a row in [`CONFLICTS`], or that exclude all others.
const EXCLUSIVE: AttributeSet = {
    let (mut set, mut rows) = (AttributeSet::of(&[ImmArg]), CONFLICTS);
    while let [(kind, _), rest @ ..] = rows {
        set.insert(*kind);
        rows = rest;
    }
    set
};

const MAX_COPIED_BYTES: u64 = u32::MAX as u64;

pub fn max_argument_alignment(version: Version) -> u64 {
    if version.has(Feature::LargeArgumentAlignments) { 1 << 32 } else { 1 << 14 }
}

/// `valid_kinds` has the kinds that are syntactically valid; the others have been reported.
pub fn check(checker: &Checker, list: &[Attribute], valid_kinds: AttributeSet, ty: &Type) {
    let mut has_error = false;
    for (index, attribute) in list.iter().enumerate().filter(|(_, it)| valid_kinds.has(it.kind)) {
        let Some(facts) = attribute.kind.facts() else {
            strings::check_on_value(checker, attribute);
            continue;
        };
        if !is_compatible_type(facts.types, ty, checker.version()) {
            let reason = format_args!("describes {}, but the type is '{ty}'", facts.types);
            reject(checker, &TYPE, attribute, reason);
            has_error = true;
            continue;
        }
        match attribute.kind {
            // LLVM verifies only the last attribute of a kind.
            Range | ByVal | ByRef | InAlloca | Preallocated | Align
                if find_attribute(&list[index + 1..], attribute.kind).is_some() => {}
            Range => check_range_type(checker, attribute, ty),
            ByVal | ByRef | InAlloca | Preallocated => check_pointee(checker, attribute),
            Align if valid_kinds.has(ByVal) => check_byval_alignment(checker, attribute),
            _ => {}
        }
    }
    if !has_error && list.len() > 1 && valid_kinds.meets(EXCLUSIVE) {
        let is_other = |other: &&Attribute| {
            valid_kinds.has(other.kind) && !matches!(other.kind, ImmArg | Range)
        };
        match (
            find_attribute(list, ImmArg).filter(|_| valid_kinds.has(ImmArg)),
            list.iter().find(is_other),
        ) {
            (Some(immediate), Some(other)) => report_conflict(checker, immediate, other),
            _ => check_conflicts(checker, list.iter(), valid_kinds, CONFLICTS),
        }
    }
}

/// Reports only the first conflict, since one extra attribute may cause several.
pub fn check_conflicts<'a>(
    checker: &Checker,
    list: impl Iterator<Item = &'a Attribute> + Clone,
    present: AttributeSet,
    conflicts: &Conflicts,
) {
    let row = conflicts.iter().find(|(kind, others)| present.has(*kind) && present.meets(*others));
    if let Some((kind, others)) = row
        && let Some(one) = find_attribute(list.clone(), *kind)
        && let Some(other) = list.into_iter().find(|other| others.has(other.kind))
    {
        report_conflict(checker, one, other);
    }
}

pub fn is_compatible_type(types: CompatibleTypes, ty: &Type, version: Version) -> bool {
    let fits = match types {
        CompatibleTypes::Any => true,
        CompatibleTypes::NotVoid => ty != Type::VOID,
        CompatibleTypes::Integer => ty.is_integer(),
        CompatibleTypes::IntegerOrByte => ty.is_integer() || ty.is_byte(),
        CompatibleTypes::Integers => ty.scalar().is_integer(),
        CompatibleTypes::Pointer => ty.is_pointer(),
        CompatibleTypes::Pointers => ty.scalar().is_pointer(),
        CompatibleTypes::Floats => match ty.kind() {
            TypeKind::Struct { fields, .. } => {
                version.has(Feature::FloatClassesOnStructs)
                    && fields.first().is_some_and(|first| first.scalar().is_float())
                    && fields.iter().all(|field| *field == fields[0])
            }
            _ => ty.without_arrays().scalar().is_float(),
        },
    };
    fits || ty.is_unknown()
}

fn check_range_type(checker: &Checker, attribute: &Attribute, ty: &Type) {
    let lane = ty.scalar();
    let Some(explicit_type) = attribute.ty().filter(|ty| !ty.agrees(lane)) else {
        return;
    };
    let message =
        format_args!("the range is of '{}', but the value is '{ty}'", explicit_type.value);
    let report = checker.report(&TYPE, explicit_type.span, message);
    if explicit_type.scalar_bits() < lane.scalar_bits() {
        let title = format_args!("Make it a range of '{lane}'");
        report.fix_by_replacing(Safety::Unsafe, title, explicit_type.span, lane);
    }
    add_unsafe_removal_fix(checker, &report, attribute);
}

fn check_pointee(checker: &Checker, attribute: &Attribute) {
    let Some(pointee) = attribute.ty() else { return };
    let (ty, kind, version) = (pointee.value, attribute.kind, checker.version());
    let traits = checker.view.traits(ty);
    let message = if let Some(component) = traits.unsized_component {
        format!("'{kind}' needs a type with a size, and '{component}' has none")
    } else if let Some(component) = traits.non_local_component
        && kind == ByVal
        && version.has(Feature::StackTargetTypesInByval)
    {
        format!("'byval' copies to the stack, where '{component}' cannot be")
    } else if version.has(Feature::PointeeSizeLimit)
        && checker.view.layout(ty).is_some_and(|layout| layout.size > MAX_COPIED_BYTES)
    {
        format!("the type in '{kind}' must be smaller than 4 GiB")
    } else {
        return;
    };
    checker.report(&TYPE, pointee.span, message);
}

fn check_byval_alignment(checker: &Checker, attribute: &Attribute) {
    let (version, limit) = (checker.version(), max_argument_alignment(checker.version()));
    if attribute.unsigned() > Some(limit) {
        let reason = format_args!("on a 'byval' is at most {limit} in LLVM {version}");
        reject(checker, &ARGUMENTS, attribute, reason);
    }
}
