//! Attachments of functions and global variables.

use llvet_db::View;
use llvet_ir::{
    Attachment, AttachmentKind, Feature, Global, GlobalKind, MetadataNode, MetadataOperand, Name,
    Operand, Type, Value,
};

use super::attachments::conclude;
use super::reader::{Checked, MetadataError, Reader, ensure, ensure_count, ensure_use};
use super::{kernels, profile, range};
use crate::Checker;
use crate::limits::MAX_METADATA_CHAIN;
use crate::rules::pointer_casts::cast_pointer;

pub fn check(checker: &Checker, global: &Global) {
    let mut met = Vec::new();
    for (index, attachment) in global.attachments.iter().enumerate() {
        // Unlike an instruction, a global keeps every attachment of a kind.
        let is_first = !met.contains(&attachment.kind);
        if is_first {
            met.push(attachment.kind);
        }
        let is_applied = match checker.version().has(Feature::LastGlobalAttachment) {
            true => {
                global.attachments[index + 1..].iter().all(|later| later.kind != attachment.kind)
            }
            false => is_first,
        };
        conclude(checker, attachment, check_one(checker, global, attachment, is_first, is_applied));
    }
}

/// `is_applied` says whether LLVM uses this attachment where it expects only one of its kind.
fn check_one(
    checker: &Checker,
    global: &Global,
    attachment: &Attachment,
    is_first: bool,
    is_applied: bool,
) -> Checked {
    use AttachmentKind as A;
    let (reader, kind) = (Reader::new(checker), attachment.kind);
    let node = || reader.tuple(&attachment.node, "the attached node");
    let only_once = format_args!("a function can have only one '!{kind}'");
    match (kind, &global.kind) {
        (_, GlobalKind::Alias(_)) => {
            Err(MetadataError::Use("an alias cannot have attachments".into()))
        }
        (_, GlobalKind::IFunc(_)) if !reader.has(Feature::IFuncAttachments) => {
            Err(MetadataError::UnsupportedUse(Feature::IFuncAttachments))
        }
        (A::Dbg | A::Prof, GlobalKind::IFunc(_)) => {
            ensure_use(false, format_args!("an ifunc cannot have '!{kind}'"))
        }
        (A::Prof, GlobalKind::Function(_)) => {
            ensure_use(!global.is_declaration(), "a declaration cannot have '!prof'")?;
            ensure_use(is_first, only_once)?;
            profile::check_function(reader, node()?)
        }
        (A::KcfiType, GlobalKind::Function(_)) if reader.has(Feature::CheckedKcfiTypes) => {
            ensure_use(is_first || global.is_declaration(), only_once)?;
            ensure_count(node()?, 1..=1, "'!kcfi_type'")?;
            reader
                .integer_of(&Type::I32, &node()?.operands[0], "the hash of '!kcfi_type'")
                .map(drop)
        }
        (A::AbsoluteSymbol, _) if reader.has(Feature::CheckedSymbolAttachments) && is_applied => {
            let Some(space) = global.ty.address_space() else { return Ok(()) };
            let bits = reader.view.data_layout().pointer(space).bits;
            range::check(reader, node()?, kind, &Type::integer(bits))
        }
        (A::Associated, _) if reader.has(Feature::CheckedSymbolAttachments) && is_applied => {
            check_target(reader, global, node()?, kind)
        }
        (A::ImplicitRef, _) if reader.has(Feature::CheckedImplicitReferences) => {
            ensure_use(!global.is_declaration(), "a declaration cannot have '!implicit.ref'")?;
            check_target(reader, global, node()?, kind)
        }
        (A::ElfSectionProperties, _)
            if reader.has(Feature::CheckedSectionProperties) && is_applied =>
        {
            ensure_count(node()?, 2..=2, "'!elf_section_properties'")?;
            reader.integer(&node()?.operands[0], "the section type")?;
            reader.integer(&node()?.operands[1], "the entry size").map(drop)
        }
        (A::ReqdWorkGroupSize, GlobalKind::Function(function))
            if reader.has(Feature::CheckedWorkGroupSizes) =>
        {
            let size = kernels::check_work_group_size(reader, node()?)?;
            if is_applied {
                kernels::check_flat_work_group_size(checker, function, size)
            } else {
                Ok(())
            }
        }
        _ => Ok(()),
    }
}

fn check_target(
    reader: Reader,
    global: &Global,
    node: &MetadataNode,
    kind: AttachmentKind,
) -> Checked {
    ensure_count(node, 1..=1, "a link to another global")?;
    let target = reader.constant(&node.operands[0], "the linked global")?;
    let message =
        format_args!("'!{kind}' names a value of type '{}', expected a pointer", target.ty);
    ensure(target.ty.is_pointer(), target.full_span(), message)?;
    let is_itself = underlying_global(reader.view, target, true) == Some(&global.name);
    ensure_use(!is_itself, format_args!("'!{kind}' cannot name the global that it is on"))
}

pub fn check_function_or_null(
    reader: Reader,
    operand: &MetadataOperand,
    follows_aliases: bool,
    what: &str,
) -> Checked {
    let name = operand.operand().and_then(|it| underlying_global(reader.view, it, follows_aliases));
    let may_be_function = name.is_some_and(|name| {
        reader.view.global(name).is_none_or(|it| it.function().is_some() || it.is_broken())
    });
    if may_be_function || operand.is_null() {
        Ok(())
    } else {
        Err(reader.unexpected(operand, what, "a function or 'null'"))
    }
}

/// The global that `pointer` refers to through casts, zero offsets and, if `follows_aliases`,
/// aliases.
fn underlying_global<'a>(
    view: &View<'a>,
    mut pointer: &'a Operand,
    follows_aliases: bool,
) -> Option<&'a Name> {
    for _ in 0..MAX_METADATA_CHAIN {
        pointer = match &pointer.value {
            Value::Global(name) => match view.global(name).map(|global| &global.kind) {
                Some(GlobalKind::Alias(target)) if follows_aliases => target,
                _ => return Some(name),
            },
            Value::Expression(cast) => cast_pointer(cast)?,
            _ => return None,
        };
    }
    None
}
