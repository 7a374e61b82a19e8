//! The memory effects that `memory(…)` and its legacy spellings specify.

use llvet_ir::AttributeKind::*;
use llvet_ir::{Attribute, AttributePosition, MemoryLocation, ModRef, find_attribute};

use super::function::lists;
use super::owner::AttributeOwner;
use super::{AttributeSet, CONFLICT, SUPERSEDED, add_unsafe_removal_fix};
use crate::{Checker, Safety};

pub const OLD_SPELLINGS: AttributeSet = AttributeSet::of(&[
    ReadNone,
    ReadOnly,
    WriteOnly,
    ArgMemOnly,
    InaccessibleMemOnly,
    InaccessibleMemOrArgMemOnly,
]);

/// The `memory(…)` attribute equivalent to the legacy attributes in `old`.
fn new_spelling(old: AttributeSet) -> std::string::String {
    let access = match (old.has(ReadOnly), old.has(WriteOnly)) {
        _ if old.has(ReadNone) => "none",
        _ if old.has(ArgMemOnly) && old.has(InaccessibleMemOnly) => "none",
        (true, true) => "none",
        (true, false) => "read",
        (false, true) => "write",
        (false, false) => "readwrite",
    };
    match access {
        "none" => "memory(none)".into(),
        _ if old.has(ArgMemOnly) => format!("memory(argmem: {access})"),
        _ if old.has(InaccessibleMemOnly) => format!("memory(inaccessiblemem: {access})"),
        _ if old.has(InaccessibleMemOrArgMemOnly) => {
            format!("memory(argmem: {access}, inaccessiblemem: {access})")
        }
        _ => format!("memory({access})"),
    }
}

pub fn suggest_new_spelling(checker: &Checker, list: &[Attribute], position: AttributePosition) {
    let is_old = |attribute: &&Attribute| {
        OLD_SPELLINGS.has(attribute.kind)
            && attribute.kind.is_superseded(position, checker.version())
    };
    let Some(first) = list.iter().find(is_old) else { return };
    let new = new_spelling(list.iter().collect());
    let old = itertools::join(list.iter().filter(is_old).map(|attribute| attribute.kind), " ");
    let report =
        checker.report(&SUPERSEDED, first.span, format_args!("'{old}' is now written '{new}'"));
    // The legacy attributes override a `memory` in the same list, which is likely unintended.
    if find_attribute(list, Memory).is_none() {
        report.fix(Safety::Safe, format_args!("Change to '{new}'"), |editor| {
            editor.replace(first.span, &new)?;
            list.iter().filter(is_old).skip(1).try_for_each(|other| {
                let before = editor.module.text(first.span.to(other.span.before()));
                let blanks = before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t'));
                let start = other.span.start - blanks.count() as u32;
                editor.delete(llvet_ir::Span { start, ..other.span })
            })
        });
    }
}

/// The attribute in `list` that governs writes to argument memory, and whether it allows them.
fn argument_writes(list: &[Attribute]) -> Option<(&Attribute, bool)> {
    let forbids = |one: &&Attribute| matches!(one.kind, ReadNone | ReadOnly | InaccessibleMemOnly);
    let old = list.iter().find(forbids).map(|attribute| (attribute, false));
    let old = old.or(list.iter().find(|one| OLD_SPELLINGS.has(one.kind)).map(|one| (one, true)));
    old.or_else(|| {
        let memory = find_attribute(list.iter().rev(), Memory)?;
        let access = memory.memory_effects().map(|it| it.get_access(MemoryLocation::Argument));
        Some((memory, access.is_none_or(|access| access.contains(ModRef::WRITE))))
    })
}

pub fn check_writable(owner: &AttributeOwner) {
    let checker = owner.checker;
    let Some(writable) = find_attribute(owner.attributes.all(), Writable) else { return };
    let lists = lists(checker, owner.attributes.function());
    if let Some((memory, false)) = lists.filter_map(argument_writes).last() {
        let text = checker.view.text(memory.span);
        let message = format_args!(
            "'writable' contradicts '{text}', which rules out writes through arguments"
        );
        let report = checker.report(&CONFLICT, writable.span, message);
        report.related(memory.span, "the memory effects are here");
        add_unsafe_removal_fix(checker, &report, writable);
    }
}
