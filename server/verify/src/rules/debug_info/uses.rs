//! Visits every node at its definition, and records the references to nodes from outside metadata.

use llvet_intrinsics::Intrinsic;
use llvet_ir::{
    Attachment, AttachmentKind, DebugRecord, Entity, EntityKind, Feature, Global, GlobalKind,
    Instruction, Metadata, MetadataNode, MetadataOperand, Name, NodeKind, Span,
};

use super::nested_locations::NestedLocationCheck;
use super::{nodes, number_of, subprograms, units};
use crate::Checker;
use crate::rules::downgrade::metadata::Translation;
use crate::rules::metadata::fields;
use crate::rules::metadata::reader::{MetadataError, Reader};
use crate::rules::metadata::records::{debug_callee, is_deleted_debug_call};

/// What contains a node inline, or refers to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Referrer {
    Node(u32),
    /// Something that stays when debug info is dropped.
    Kept,
    /// `!llvm.loop`, which stays but loses its locations.
    Loop,
    Dropped,
    /// Something whose metadata LLVM does not verify.
    Ignored,
}

/// The error that the verifier would report for a node if it reached it.
pub struct NodeError {
    pub referrer: Referrer,
    pub span: Span,
    pub message: String,
    pub sort: Sort,
    /// Present if other versions accept the node, which `message` then says.
    pub translation: Option<Translation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    DebugInfo,
    UnlistedUnit,
    /// Not a debug info error, so LLVM never downgrades it to a warning.
    Fatal,
    /// LLVM does not detect the error.
    Unnoticed,
}

/// A compile unit, which is an error if it remains after the list of units is dropped.
pub struct Unit(pub u32, pub Span);

/// Where a function, variable or named list first has debug info.
pub struct FirstDebugInfo(pub Span);

/// The numbered nodes that one function, variable or named list refers to.
#[derive(Default)]
pub struct Uses {
    pub kept: Vec<u32>,
    pub loops: Vec<u32>,
    pub dropped: Vec<u32>,
    /// The `!dbg` of a variable, from which LLVM follows only one more reference.
    pub shallow: Vec<u32>,
    /// The `!dbg` of a function's definition.
    pub subprogram: Option<(u32, Span)>,
}

/// Collects the [`Uses`] of one entity, and checks its inline nodes.
pub struct UseCollector<'a> {
    checker: &'a Checker<'a>,
    uses: Uses,
    first_debug_info: Option<Span>,
    nested_locations: NestedLocationCheck,
}

pub fn check_entity(checker: &Checker, entity: &Entity) {
    let mut walk = UseCollector::new(checker);
    match &entity.kind {
        EntityKind::Node(number, node) => {
            fields::reject_argument_list(checker, node);
            if node.kind == NodeKind::DICompileUnit {
                checker.record(Unit(*number, node.kind_span()));
            }
            return walk.node(node, Referrer::Node(*number));
        }
        EntityKind::NamedMetadata(name, operands) => walk.named(entity, name, operands),
        EntityKind::Global(global) if global.function().is_none_or(|f| f.body.is_none()) => {
            walk.global(global);
        }
        _ => return,
    }
    walk.finish();
}

impl<'a> UseCollector<'a> {
    fn new(checker: &'a Checker<'a>) -> Self {
        Self {
            checker,
            uses: Uses::default(),
            first_debug_info: None,
            nested_locations: NestedLocationCheck::default(),
        }
    }

    pub fn for_function(checker: &'a Checker<'a>, global: &Global) -> Self {
        let mut collector = Self::new(checker);
        collector.global(global);
        collector
    }

    pub fn visit_record(&mut self, record: &DebugRecord) {
        record.operands.iter().for_each(|operand| self.operand(operand, Referrer::Dropped));
    }

    pub fn finish(mut self) {
        if let Some(span) = self.first_debug_info {
            self.checker.record(FirstDebugInfo(span));
        }
        let Uses { kept, loops, dropped, shallow, subprogram } = &mut self.uses;
        if subprogram.is_some()
            || [&kept, &loops, &dropped, &shallow].iter().any(|list| !list.is_empty())
        {
            kept.sort_unstable();
            kept.dedup();
            kept.shrink_to_fit();
            dropped.shrink_to_fit();
            let owned = Vec::from_iter(subprogram.map(|(number, _)| number));
            self.checker.record_owner(self.uses, owned);
        }
    }

    fn named(&mut self, entity: &Entity, name: &Name, operands: &[MetadataOperand]) {
        let is_debug_info = name.bytes().starts_with(b"llvm.dbg.") || name.bytes() == b"llvm.gcov";
        if is_debug_info {
            self.first_debug_info = Some(entity.name_span);
            units::check_named(self.checker, entity, name, operands);
        }
        let referrer = if is_debug_info { Referrer::Dropped } else { Referrer::Kept };
        // Any other inline node is a separate error.
        let is_read = |operand: &&MetadataOperand| match &operand.value {
            Metadata::Node(node) => matches!(node.kind, NodeKind::DIExpression | NodeKind::Unknown),
            _ => true,
        };
        operands.iter().filter(is_read).for_each(|operand| self.operand(operand, referrer));
    }

    fn global(&mut self, global: &Global) {
        let is_verified = match global.kind {
            GlobalKind::Function(_) => true,
            GlobalKind::IFunc(_) => self.checker.version().has(Feature::IFuncAttachments),
            _ => false,
        };
        let is_definition = global.function().is_some_and(|function| function.body.is_some());
        for attachment in &global.attachments {
            let referrer = match attachment.kind {
                AttachmentKind::Dbg => {
                    self.first_debug_info.get_or_insert(attachment.name_span);
                    Referrer::Dropped
                }
                _ if is_verified => Referrer::Kept,
                _ => Referrer::Ignored,
            };
            if is_definition {
                match (referrer, &attachment.node.value) {
                    (Referrer::Dropped, &Metadata::Reference(number)) => {
                        self.uses.subprogram.get_or_insert((number, attachment.node.span));
                    }
                    (Referrer::Kept, _) => {
                        self.nested_locations.check(self.checker, attachment, true)
                    }
                    _ => {}
                }
            }
            match (referrer, &global.kind, number_of(&attachment.node)) {
                (Referrer::Dropped, GlobalKind::Variable { .. }, Some(number)) => {
                    self.uses.shallow.push(number)
                }
                _ => self.attachment(attachment, referrer),
            }
        }
        subprograms::check_global(self.checker, global);
    }

    pub fn visit_instruction(&mut self, instruction: &Instruction) {
        let is_deleted = is_deleted_debug_call(instruction);
        for (index, attachment) in instruction.attachments.iter().enumerate() {
            let mut later = instruction.attachments[index + 1..].iter();
            let referrer = match attachment.kind {
                _ if is_deleted => Referrer::Ignored,
                // A later one of its kind replaces it.
                kind if kind != AttachmentKind::Other && later.any(|later| later.kind == kind) => {
                    Referrer::Ignored
                }
                AttachmentKind::Dbg => {
                    if self.first_debug_info.is_none() && debug_callee(instruction).is_none() {
                        self.first_debug_info = Some(attachment.name_span);
                    }
                    Referrer::Dropped
                }
                AttachmentKind::AssignId
                    if self.checker.version() >= NodeKind::DIAssignID.since() =>
                {
                    Referrer::Dropped
                }
                AttachmentKind::Loop => Referrer::Loop,
                AttachmentKind::HeapAllocSite => {
                    self.nested_locations.check(self.checker, attachment, false);
                    Referrer::Dropped
                }
                _ => {
                    self.nested_locations.check(self.checker, attachment, true);
                    Referrer::Kept
                }
            };
            self.attachment(attachment, referrer);
        }
        let mut arguments =
            instruction.operands.iter().filter_map(|operand| operand.metadata()).peekable();
        if arguments.peek().is_none() {
            return;
        }
        let callee = instruction.as_call().and_then(|call| call.reserved_name());
        let referrer = match callee {
            _ if is_deleted => Referrer::Ignored,
            Some(_) if debug_callee(instruction).is_some() => {
                // Where the call becomes a record, LLVM drops it without a diagnostic.
                if !self.checker.version().has(Feature::DebugRecords) {
                    self.first_debug_info.get_or_insert(instruction.operands[0].span);
                }
                Referrer::Dropped
            }
            Some(name) if Intrinsic::lookup(name.bytes(), self.checker.view).is_some() => {
                Referrer::Kept
            }
            _ => Referrer::Ignored,
        };
        arguments.for_each(|argument| self.operand(argument, referrer));
    }

    fn attachment(&mut self, attachment: &Attachment, referrer: Referrer) {
        if let Metadata::Node(node) = &attachment.node.value {
            fields::reject_argument_list(self.checker, node);
        }
        self.operand(&attachment.node, referrer);
    }

    fn operand(&mut self, operand: &MetadataOperand, referrer: Referrer) {
        match &operand.value {
            Metadata::Node(node) | Metadata::List(node) => self.node(node, referrer),
            &Metadata::Reference(number) => {
                let list = match referrer {
                    Referrer::Kept => &mut self.uses.kept,
                    Referrer::Loop => &mut self.uses.loops,
                    Referrer::Dropped => &mut self.uses.dropped,
                    Referrer::Node(_) | Referrer::Ignored => return,
                };
                if list.last() != Some(&number) {
                    list.push(number);
                }
            }
            _ => {}
        }
    }

    fn node(&mut self, node: &MetadataNode, referrer: Referrer) {
        let referrer = if referrer == Referrer::Loop && node.kind == NodeKind::DILocation {
            Referrer::Dropped
        } else {
            referrer
        };
        if fields::check(self.checker, node) {
            let reader = Reader::new(self.checker);
            let sort = if node.kind == NodeKind::Tuple { Sort::Fatal } else { Sort::DebugInfo };
            let result = nodes::check(reader, node).map_err(|error| (sort, error)).and_then(|()| {
                units::check_listed(reader, node).map_err(|error| (Sort::UnlistedUnit, error))?;
                nodes::check_trusted(reader, node).map_err(|error| (Sort::Unnoticed, error))
            });
            let record = |sort, span, message, translation| {
                self.checker.record(NodeError { referrer, span, message, sort, translation });
            };
            match result {
                Err((sort, MetadataError::Content(span, message))) => {
                    record(sort, span, message, None);
                }
                Err((sort, MetadataError::Unsupported(span, message, translation))) => {
                    record(sort, span, message, Some(translation));
                }
                _ => {}
            }
        }
        node.operands.iter().for_each(|operand| self.operand(operand, referrer));
    }
}
