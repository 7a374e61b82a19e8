//! Which instructions accept which attachments, and the attachments with the simplest structure.

use itertools::Itertools;
use llvet_ir::{
    Attachment, AttachmentKind, CompatibleTypes, Feature, FloatClasses, FloatValue, Instruction,
    Metadata, MetadataNode, ModRef, NodeId, Opcode, Type, Value, Version, find_attachment,
};
use rustc_hash::FxHashSet;

use super::call_effects::get_memory_access;
use super::reader::{Checked, MetadataError, Reader, ensure, ensure_count, ensure_use, operands};
use super::{cache_hints, lists, memory_profile, profile, range, tbaa};
use crate::rules::attributes::is_compatible_type;
use crate::rules::intrinsics::{Resolution, resolve};
use crate::{Checker, Rule, Safety, Severity};

pub static ATTACHMENT: Rule = Rule {
    name: "attachment",
    severity: Severity::Error,
    summary: "An attachment is on something that it cannot describe, or has the wrong operands.",
    explanation: "LLVM gives names such as `!nonnull`, `!align` and `!fpmath` a meaning, and each \
        is valid only on some instructions or globals. On a call, use the attribute of the same name.",
    wrong: "define i32 @f(ptr %p) {\n  %v = load i32, ptr %p, !nonnull !{}\n  ret i32 %v\n}\n",
    right: "define ptr @f(ptr %p) {\n  %v = load ptr, ptr %p, !nonnull !{}\n  ret ptr %v\n}\n",
};

const ATTACHED: &str = "the attached node";
const MAX_ALIGNMENT: u128 = 1 << 32;

/// The first version that checks an attachment, and the opcodes that take it; none means all.
fn placement(kind: AttachmentKind) -> Option<(u8, &'static [Opcode])> {
    use {AttachmentKind as A, Opcode::*};
    Some(match kind {
        A::Tbaa => (15, &[Load, Store, Call, VaArg, AtomicRmw, CmpXchg]),
        A::Range => (15, &[Load, Call, Invoke]),
        A::Nonnull | A::Align => (15, &[Load]),
        A::Dereferenceable | A::DereferenceableOrNull => (15, &[Load, IntToPtr]),
        A::InvariantGroup => (15, &[Load, Store]),
        A::Memprof | A::Callsite => (15, &[Call, Invoke, CallBr]),
        A::Fpmath | A::Prof | A::AliasScope | A::Noalias | A::AccessGroup | A::Annotation => {
            (15, &[])
        }
        A::Mmra => (19, &[Load, Store, AtomicRmw, CmpXchg, Fence, Call, Invoke, CallBr]),
        A::NoaliasAddrspace => (20, &[Load, Store, AtomicRmw, CmpXchg, Call]),
        A::CalleeType | A::AllocToken => (22, &[Call, Invoke, CallBr]),
        A::Captures => (22, &[Store]),
        A::Nofree => (22, &[IntToPtr]),
        A::Nofpclass | A::Noundef => (23, &[Load]),
        A::InvariantLoad => (23, &[Load, Call]),
        A::InlineHistory => (23, &[Call, Invoke, CallBr]),
        A::MemCacheHint => (
            23,
            &[
                Load, Store, AtomicRmw, CmpXchg, Fence, VaArg, CatchPad, CatchRet, Call, Invoke,
                CallBr,
            ],
        ),
        A::ExpectedActiveLanes => (23, &[]),
        _ => return None,
    })
}

/// The nodes that a function has had checked already, each in one role.
pub type Visited = FxHashSet<(Role, NodeId)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Role {
    AccessTag,
    SizedType,
    NamedType,
    ScopeList,
    Scope,
    CacheHints,
    ProfileValues,
    /// A long list, on a result of this type.
    List(AttachmentKind, Type),
}

/// Checks the attachments in one function.
pub struct AttachmentCheck<'a> {
    checker: &'a Checker<'a>,
    visited: Visited,
    /// The attachments whose check needs only their node and the instruction's type.
    references: Vec<(Attachment, Type)>,
}

impl<'a> AttachmentCheck<'a> {
    pub fn new(checker: &'a Checker<'a>) -> Self {
        Self { checker, visited: Visited::default(), references: Vec::new() }
    }

    pub fn visit_instruction(&mut self, instruction: &Instruction) {
        let checker = self.checker;
        lists::check_declared_scope(checker, instruction, &mut self.visited);
        for (index, attachment) in instruction.attachments.iter().enumerate() {
            let Some((since, opcodes)) = placement(attachment.kind) else { continue };
            let later = &instruction.attachments[index + 1..];
            let is_replaced = later.iter().any(|later| later.kind == attachment.kind);
            if checker.version().number() >= since && !is_replaced {
                let result = check_opcode(instruction.opcode, attachment.kind, opcodes)
                    .and_then(|()| self.check_attachment(instruction, attachment));
                conclude(checker, attachment, result);
            }
        }
    }

    fn check_attachment(&mut self, instruction: &Instruction, attachment: &Attachment) -> Checked {
        let reader = Reader::new(self.checker);
        check_instruction(reader, instruction, attachment.kind)?;
        if attachment.kind == AttachmentKind::InvariantLoad {
            Ok(())
        } else if needs_instruction(attachment.kind) {
            check_on(reader, instruction, attachment, &mut self.visited)
        } else if let Some(copy) = attachment.copy_of_reference() {
            self.references.push((copy, instruction.ty.clone()));
            Ok(())
        } else {
            check_content(reader, &instruction.ty, attachment, &mut self.visited)
        }
    }

    /// The references are a subquery, as most functions of an optimized module share the types of
    /// `!tbaa`.
    pub fn finish(self) {
        if self.references.is_empty() {
            return;
        }
        let references = self.references.into_boxed_slice();
        self.checker.defer(move |checker| {
            let mut visited = Visited::default();
            for (attachment, ty) in &references {
                let result = check_content(Reader::new(checker), ty, attachment, &mut visited);
                conclude(checker, attachment, result);
            }
        });
    }
}

/// Reports the error in `result`, if any, under the attachment's rule.
pub fn conclude(checker: &Checker, attachment: &Attachment, result: Checked) {
    use AttachmentKind as A;
    let Err(error) = result else { return };
    let rule = match attachment.kind {
        A::Range | A::NoaliasAddrspace | A::AbsoluteSymbol => &range::RANGE,
        A::Prof | A::Memprof | A::Callsite => &profile::PROFILE,
        A::Tbaa => &tbaa::TBAA,
        A::AliasScope | A::Noalias | A::AccessGroup => &lists::ALIAS_SCOPE,
        _ => &ATTACHMENT,
    };
    let span = attachment.name_span.to(attachment.node.span);
    let is_here = match error {
        MetadataError::Content(error_span, _) | MetadataError::Unsupported(error_span, ..) => {
            span.contains(error_span)
        }
        _ => true,
    };
    if let Some(report) = error.report(checker, rule, span).filter(|_| is_here) {
        let title = format_args!("Remove '!{}'", attachment.kind);
        report.fix(Safety::Unsafe, title, |editor| editor.delete_attachment(attachment));
    }
}

fn check_opcode(opcode: Opcode, kind: AttachmentKind, opcodes: &[Opcode]) -> Checked {
    if opcodes.is_empty() || opcodes.contains(&opcode) {
        return Ok(());
    }
    let allowed = opcodes.iter().format("', '");
    Err(MetadataError::Use(format!("'!{kind}' cannot be on '{opcode}', only on '{allowed}'")))
}

/// Checks what an attachment of `kind` requires of a call, regardless of its node's contents.
fn check_instruction(reader: Reader, instruction: &Instruction, kind: AttachmentKind) -> Checked {
    use AttachmentKind as A;
    let Some(call) = instruction.as_call() else { return Ok(()) };
    let get_access = || get_memory_access(reader.view, call);
    match kind {
        A::Memprof if !reader.has(Feature::MemoryProfilesWithoutCallSite) => {
            let has_call_site = find_attachment(&instruction.attachments, A::Callsite).is_some();
            has_call_site
                .ok_or(MetadataError::UnsupportedUse(Feature::MemoryProfilesWithoutCallSite))
        }
        A::InvariantLoad => ensure_use(
            call.reserved_name().is_some()
                && get_access().is_none_or(|access| !access.contains(ModRef::WRITE)),
            "'!invariant.load' on a call needs an intrinsic that does not write memory",
        ),
        A::Mmra | A::MemCacheHint => {
            let message = format_args!("'!{kind}' cannot be on a call that does not access memory");
            ensure_use(get_access() != Some(ModRef::empty()), message)?;
            let resolve_callee = |name| resolve(reader.view, name, &call.details.signature);
            let is_intrinsic = || {
                !matches!(
                    call.reserved_name().map(resolve_callee),
                    None | Some(Resolution::Unknown)
                )
            };
            ensure_use(
                kind == A::Mmra || is_intrinsic(),
                "'!mem.cache_hint' on a call needs an intrinsic",
            )
        }
        _ => Ok(()),
    }
}

fn needs_instruction(kind: AttachmentKind) -> bool {
    use AttachmentKind as A;
    matches!(kind, A::Prof | A::Mmra | A::Captures | A::MemCacheHint)
}

/// For the kinds of [`needs_instruction`].
fn check_on<'a>(
    reader: Reader<'a>,
    instruction: &Instruction,
    attachment: &'a Attachment,
    visited: &mut Visited,
) -> Checked {
    let node = reader.tuple(&attachment.node, ATTACHED)?;
    match attachment.kind {
        AttachmentKind::Prof => profile::check_instruction(reader, node, instruction, visited),
        AttachmentKind::MemCacheHint => cache_hints::check(reader, node, instruction, visited),
        kind if is_long_and_visited(node, Role::List(kind, instruction.ty.clone()), visited) => {
            Ok(())
        }
        AttachmentKind::Mmra => lists::check_relaxations(reader, node),
        _ => {
            let stored = instruction.operands.first().map_or(&Type::UNKNOWN, |value| &value.ty);
            let message = format_args!("'!captures' needs a pointer, but '{stored}' is stored");
            ensure_use(stored.is_pointer() || stored.is_unknown(), message)?;
            lists::check_captures(reader, node)
        }
    }
}

pub fn is_long_and_visited(node: &MetadataNode, role: Role, visited: &mut Visited) -> bool {
    const LONG_LIST: usize = 32;
    node.operands.len() > LONG_LIST && !visited.insert((role, node.id()))
}

/// `ty` is that of the instruction's result.
fn check_content<'a>(
    reader: Reader<'a>,
    ty: &Type,
    attachment: &'a Attachment,
    visited: &mut Visited,
) -> Checked {
    use AttachmentKind as A;
    let kind = attachment.kind;
    if matches!(
        kind,
        A::Nonnull | A::Align | A::Dereferenceable | A::DereferenceableOrNull | A::Nofree
    ) {
        let message = format_args!("'!{kind}' needs a pointer, but the result is '{ty}'");
        ensure_use(ty.is_pointer() || ty.is_unknown(), message)?;
    }
    if kind == A::InvariantGroup || (kind == A::Nonnull && reader.has(Feature::NonnullOperands)) {
        return Ok(());
    }
    let node = reader.tuple(&attachment.node, ATTACHED)?;
    if is_long_and_visited(node, Role::List(kind, ty.clone()), visited) {
        return Ok(());
    }
    match kind {
        A::Tbaa => tbaa::check_attachment(reader, node, visited),
        A::Range => range::check_result(reader, node, ty),
        A::NoaliasAddrspace => range::check(reader, node, kind, &Type::I32),
        A::Nonnull => ensure_count(node, 0..=0, "'!nonnull'"),
        A::Nofree => ensure_count(node, 0..=0, "'!nofree'"),
        A::Noundef => ensure_count(node, 0..=0, "'!noundef'"),
        A::Nofpclass => check_float_classes(reader, node, ty),
        A::InlineHistory => lists::check_inline_history(reader, node),
        A::ExpectedActiveLanes => {
            ensure_count(node, 1..=1, "'!amdgpu.expected.active.lanes'")?;
            reader.integer_of(&Type::I32, &node.operands[0], "the lane count").map(drop)
        }
        A::Align => {
            let bytes = byte_count(reader, node, "'!align'")?;
            let message = format_args!("'!align' is {bytes}, expected a power of two up to 2^32");
            ensure(bytes.is_power_of_two() && bytes <= MAX_ALIGNMENT, node.span, message)
        }
        A::Dereferenceable => byte_count(reader, node, "'!dereferenceable'").map(drop),
        A::DereferenceableOrNull => {
            byte_count(reader, node, "'!dereferenceable_or_null'").map(drop)
        }
        A::Fpmath => check_accuracy(reader, node, ty),
        A::Memprof => memory_profile::check(reader, node),
        A::Callsite => memory_profile::check_stack(reader, node),
        A::AliasScope | A::Noalias => lists::check_scopes(reader, node, visited),
        A::AccessGroup => lists::check_access_groups(reader, node),
        A::Annotation => lists::check_annotation(reader, node),
        A::CalleeType => lists::check_callee_types(reader, node),
        A::AllocToken => {
            ensure_count(node, 2..=2, "'!alloc_token'")?;
            reader.string(&node.operands[0], "the type name of '!alloc_token'")?;
            reader.integer(&node.operands[1], "the second operand of '!alloc_token'").map(drop)
        }
        _ => Ok(()),
    }
}

fn byte_count(reader: Reader, node: &MetadataNode, what: &str) -> Checked<u128> {
    ensure_count(node, 1..=1, what)?;
    reader.integer_of(&Type::I64, &node.operands[0], "the number of bytes")
}

fn check_float_result(kind: AttachmentKind, ty: &Type) -> Checked {
    let message = format_args!("'!{kind}' needs a floating-point result, not '{ty}'");
    ensure_use(
        is_compatible_type(CompatibleTypes::Floats, ty, Version::LATEST)
            || ty.scalar().is_unknown(),
        message,
    )
}

fn check_float_classes(reader: Reader, node: &MetadataNode, ty: &Type) -> Checked {
    check_float_result(AttachmentKind::Nofpclass, ty)?;
    ensure_count(node, 1..=1, "'!nofpclass'")?;
    let mask = reader.integer_of(&Type::I32, &node.operands[0], "the mask of '!nofpclass'")?;
    let all_classes = FloatClasses::all().bits();
    let message = format_args!("the mask of '!nofpclass' is {mask}, expected 1 to {all_classes}");
    ensure((1..=all_classes.into()).contains(&mask), node.operands[0].span, message)
}

fn check_accuracy(reader: Reader, node: &MetadataNode, ty: &Type) -> Checked {
    check_float_result(AttachmentKind::Fpmath, ty)?;
    if ty.is_aggregate() && !reader.has(Feature::AccuracyOnAggregates) {
        return Err(MetadataError::UnsupportedUse(Feature::AccuracyOnAggregates));
    }
    ensure_count(node, 1..=1, "'!fpmath'")?;
    let (operand, what) = (&operands(node)[0], "the accuracy of '!fpmath'");
    let unexpected = || reader.unexpected(operand, what, "a 'float' constant");
    let ulps = match &operand.value {
        Metadata::Value(constant) if constant.ty == Type::FLOAT => match constant.value {
            Value::Float(_) => {
                constant.evaluate_float(reader.view.version()).map(FloatValue::to_f64)
            }
            Value::Zero => Some(0.0),
            Value::Undef | Value::Poison => return Err(unexpected()),
            _ => None,
        },
        _ => return Err(unexpected()),
    };
    let is_positive = ulps.is_none_or(|ulps| ulps.is_finite() && ulps > 0.0);
    ensure(is_positive, operand.span, format_args!("{what} must be finite and above zero"))
}
