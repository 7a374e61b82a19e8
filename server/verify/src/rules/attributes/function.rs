//! The attributes of a function or a call as a whole, those of its groups included.

use bstr::ByteSlice;
use llvet_intrinsics::FunctionType;
use llvet_ir::AttributeKind::{self, *};
use llvet_ir::{AllocationKind, Argument, Attribute, Feature, UnnamedAddress, find_attribute};
use smallvec::SmallVec;

use super::owner::{AttributeOwner, Owner};
use super::values::{Conflicts, check_conflicts};
use super::{
    ARGUMENTS, AttributeSet, CONFLICT, POSITION, add_unsafe_removal_fix, memory, reject,
    report_with_removal, strings,
};
use crate::rules::calls::CallContext;
use crate::rules::intrinsics::get_valid_intrinsic;
use crate::suggest::nearest;
use crate::{Checker, Safety, Severity};

const CONFLICTS: &Conflicts = &[
    (NoInline, AttributeSet::of(&[AlwaysInline])),
    (OptNone, AttributeSet::of(&[OptSize, MinSize, OptDebug, AlwaysInline])),
    (OptDebug, AttributeSet::of(&[OptSize, MinSize])),
    (SanitizeRealtime, AttributeSet::of(&[SanitizeRealtimeBlocking])),
];

/// Versions with `memory` take the intersection instead.
const OLD_MEMORY_CONFLICTS: &Conflicts = &[
    (ReadOnly, AttributeSet::of(&[WriteOnly])),
    (
        ReadNone,
        AttributeSet::of(&[ReadOnly, WriteOnly, InaccessibleMemOnly, InaccessibleMemOrArgMemOnly]),
    ),
];

pub const CALL_ONLY_REASON: &str = "goes on a call, not on the function";

/// Attributes in LLVM's merge order: of two with the same kind, the later takes effect.
pub struct Merged<'a>(pub SmallVec<&'a Attribute, 32>);

impl<'a> Merged<'a> {
    pub fn new(checker: &'a Checker, own_attributes: &'a [Attribute]) -> Self {
        Self(lists(checker, own_attributes).flatten().collect())
    }

    pub fn last(&self, kind: AttributeKind) -> Option<&'a Attribute> {
        find_attribute(self.0.iter().rev().copied(), kind)
    }
}

/// The inline list `own_attributes`, then each attribute group that it references.
pub fn lists<'a>(
    checker: &'a Checker,
    own_attributes: &'a [Attribute],
) -> impl Iterator<Item = &'a [Attribute]> {
    let groups = own_attributes.iter().filter_map(Attribute::group);
    std::iter::once(own_attributes).chain(groups.filter_map(|number| checker.view.group(number)))
}

/// Reports what LLVM's parser rejects even where the attributes are replaced.
pub fn check_unmerged(owner: &AttributeOwner, valid_kinds: AttributeSet) {
    if valid_kinds.has(Builtin)
        && matches!(owner.owner, Owner::Function(..))
        && let Some(builtin) = find_attribute(owner.attributes.function(), Builtin)
    {
        reject(owner.checker, &POSITION, builtin, CALL_ONLY_REASON);
    }
}

pub fn check(owner: &AttributeOwner, signature: FunctionType) {
    let checker = owner.checker;
    let merged = Merged::new(checker, owner.attributes.function());
    let present: AttributeSet = merged.0.iter().copied().collect();
    let last = |kind| if present.has(kind) { merged.last(kind) } else { None };
    check_conflicts(checker, merged.0.iter().copied(), present, CONFLICTS);
    if !checker.version().has(Feature::MemoryAttribute) {
        check_conflicts(checker, merged.0.iter().copied(), present, OLD_MEMORY_CONFLICTS);
    }
    let is_misspelt_noinline = |attribute: &&Attribute| {
        attribute.kind == Unknown
            && nearest(checker.view.text(attribute.span), ["noinline"]).is_some()
    };
    if let Some(optnone) = last(OptNone)
        && !present.meets(const { AttributeSet::of(&[NoInline, AlwaysInline]) })
        && !merged.0.iter().any(is_misspelt_noinline)
    {
        let report = checker.report(&CONFLICT, optnone.span, "'optnone' needs 'noinline' too");
        report.fix_by_replacing(Safety::Safe, "Add 'noinline'", optnone.span.before(), "noinline ");
        add_unsafe_removal_fix(checker, &report, optnone);
    }
    if present.has(Memory) || present.meets(memory::OLD_SPELLINGS) {
        memory::check_writable(owner);
    }
    last(AllocSize).inspect(|size| check_allocation_size(owner, size, signature));
    last(AllocKind).inspect(|kind| check_allocation_kind(checker, kind));
    last(VscaleRange).inspect(|range| check_vscale_range(checker, range));
    if present.has(String) {
        strings::check(owner, &merged, signature);
    }
    match owner.owner {
        Owner::Function(global, function) => {
            last(Builtin).inspect(|builtin| reject(checker, &POSITION, builtin, CALL_ONLY_REASON));
            let unnamed = global.qualifiers.unnamed_address;
            if let Some(table) = last(JumpTable)
                && unnamed.is_none_or(|unnamed| unnamed.value != UnnamedAddress::Global)
            {
                let message = "a function with 'jumptable' must be 'unnamed_addr'";
                let report = checker.report(&CONFLICT, global.name_span, message);
                report.related(table.span, "'jumptable' is here");
                report.fix(Safety::Unsafe, "Make it 'unnamed_addr'", |editor| match unnamed {
                    Some(unnamed) => editor.replace(unnamed.span, "unnamed_addr"),
                    None => editor.replace(function.parameters_span.after(), " unnamed_addr"),
                });
            }
        }
        Owner::Call(context) if present.meets(NOT_FOR_EVERY_CALL) => {
            merged.0.iter().for_each(|attribute| check_on_call(owner, context, attribute));
        }
        Owner::Call(_) => {}
    }
}

const NOT_FOR_EVERY_CALL: AttributeSet =
    AttributeSet::of(&[Align, DenormalFpEnv, JumpTable, Speculatable, Preallocated]);

fn check_on_call(owner: &AttributeOwner, context: &CallContext, attribute: &Attribute) {
    let checker = owner.checker;
    let is_named =
        |name: &str| context.call.callee.global().is_some_and(|own| own.bytes() == name.as_bytes());
    let reason = match attribute.kind {
        Align | DenormalFpEnv => "does not apply to a call",
        JumpTable => "does not apply to a call; LLVM accepts or rejects it by chance",
        Speculatable if !is_speculatable(checker, context) => {
            "can be on a call only if the function that it calls has it too"
        }
        Preallocated if !is_named("llvm.call.preallocated.arg") => {
            "can follow only a call of 'llvm.call.preallocated.arg'"
        }
        _ => return,
    };
    // The group may be valid for its other users, so the error is this reference to it.
    let own_attributes = owner.attributes.function();
    let names_it = |reference: &&Attribute| {
        let mut members = checker.view.with_groups(std::slice::from_ref(*reference));
        reference.group().is_some() && members.any(|member| member.span == attribute.span)
    };
    let reference = own_attributes.iter().find(names_it);
    let report = match reference {
        Some(reference) => {
            let reason = format_args!("has '{}', which {reason}", attribute.kind);
            report_with_removal(checker, &POSITION, reference, reason)
        }
        None => report_with_removal(checker, &POSITION, attribute, reason),
    };
    // LLVM reads the call object as if it were a function, so its result depends on heap contents.
    if attribute.kind == JumpTable {
        report.severity(Severity::Warning);
    }
}

fn is_speculatable(checker: &Checker, context: &CallContext) -> bool {
    if let Some(intrinsic) = get_valid_intrinsic(checker.view, context.call) {
        return intrinsic.attributes().function().any(|word| word == "speculatable");
    }
    context.is_callee_erroneous
        || context.callee.is_some_and(|(_, function)| {
            let attributes = checker.view.with_groups(function.attributes.function());
            find_attribute(attributes, Speculatable).is_some()
                || checker.lacks_group(function.attributes.function())
        })
        || (context.is_intrinsic && context.callee.is_none())
}

fn check_allocation_size(owner: &AttributeOwner, attribute: &Attribute, signature: FunctionType) {
    for argument in &attribute.arguments {
        let Argument::Unsigned(index) = argument.value else { return };
        let message = match usize::try_from(index).ok().and_then(|at| signature.parameters.get(at))
        {
            Some(ty) if ty.is_integer() => continue,
            // LLVM stores a missing second index as this number.
            None if index == u64::from(u32::MAX)
                && argument.span != attribute.arguments[0].span =>
            {
                continue;
            }
            Some(ty) => {
                format!("'allocsize' names parameter {index}, which is '{ty}', not an integer")
            }
            None => {
                format!("'allocsize' names parameter {index}, counting from 0, but there is none")
            }
        };
        let report = owner.checker.report(&ARGUMENTS, argument.span, message);
        let user = match owner.owner {
            Owner::Function(global, _) => global.name_span,
            Owner::Call(context) => context.call.callee.span,
        };
        report.related(user, "for this function");
        return add_unsafe_removal_fix(owner.checker, &report, attribute);
    }
}

fn check_allocation_kind(checker: &Checker, attribute: &Attribute) {
    use AllocationKind as Kind;
    let Some(kind) = attribute.allocation_kind() else { return };
    let action_count = (kind & (Kind::ALLOC | Kind::REALLOC | Kind::FREE)).iter().count();
    let word_count =
        attribute.arguments[0].string().map_or(0, |it| it.bytes().split_str(",").count());
    let is_misspelt = kind.iter().count() < word_count;
    let reason = if action_count > 1 || (action_count == 0 && !is_misspelt) {
        "needs exactly one of alloc, realloc and free"
    } else if kind.contains(Kind::FREE) && kind != Kind::FREE {
        "cannot combine free with uninitialized, zeroed or aligned"
    } else if kind.contains(Kind::UNINITIALIZED | Kind::ZEROED) {
        "cannot be both zeroed and uninitialized"
    } else {
        return;
    };
    reject(checker, &ARGUMENTS, attribute, reason);
}

fn check_vscale_range(checker: &Checker, attribute: &Attribute) {
    let (Some(minimum), Some(&Argument::Unsigned(maximum))) =
        (attribute.unsigned(), attribute.arguments.last().map(|last| &last.value))
    else {
        return;
    };
    // A maximum of 0 means none, and two zeros are no attribute at all.
    let is_power = |bound: u64| bound == 0 || bound.is_power_of_two();
    let reason = if minimum == 0 && maximum != 0 {
        "must start at 1 or more"
    } else if maximum != 0 && minimum > maximum {
        "has a minimum above its maximum"
    } else if checker.version().has(Feature::PowerOfTwoVscale)
        && !(is_power(minimum) && is_power(maximum))
    {
        "takes powers of two"
    } else {
        return;
    };
    reject(checker, &ARGUMENTS, attribute, reason);
}
