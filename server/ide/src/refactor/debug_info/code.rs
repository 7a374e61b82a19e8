//! Finds the debug info in globals and bodies, and the other metadata that they refer to.

use llvet_db::{Item, Module, View};
use llvet_ir::{
    Attachment, AttachmentKind, Entity, Instruction, Metadata, MetadataOperand, Name, Opcode,
    Operand, Span,
};
use llvet_syntax::{Kind, tokens};

use super::nodes::{is_location, push_references};

#[derive(Clone, Copy)]
pub enum Removal {
    Statement(Span),
    /// With its comma.
    Element(Span),
    Words(Span),
    Declaration(Span),
}

#[derive(Default)]
pub struct DebugInfoUses {
    pub removals: Vec<Removal>,
    /// The nodes that what remains refers to.
    pub kept: Vec<u32>,
    /// Those of them that describe a loop.
    pub loops: Vec<u32>,
}

impl DebugInfoUses {
    pub fn of(module: &Module, item: &Item) -> Self {
        let (view, mut uses) = (module.view(), Self::default());
        item.entities.iter().for_each(|entity| uses.entity(&view, entity));
        uses
    }

    fn entity(&mut self, view: &View, entity: &Entity) {
        if entity.is_broken {
            self.keep_referenced(view, entity.head());
        }
        let Some(global) = entity.global() else { return };
        if global.is_declaration() && is_debug_intrinsic(&global.name) {
            return self.removals.push(Removal::Declaration(global.span));
        }
        let Some(function) = global.function() else {
            return self.attachments(view, &global.attachments, Removal::Element);
        };
        self.attachments(view, &global.attachments, Removal::Words);
        if function.body.is_some() {
            let body = view.lower_body(function);
            self.removals.extend(body.records.iter().map(|it| Removal::Statement(it.span)));
            body.instructions.iter().for_each(|instruction| self.instruction(view, instruction));
        }
    }

    fn instruction(&mut self, view: &View, instruction: &Instruction) {
        let callee = instruction.as_call().and_then(|call| call.reserved_name());
        if instruction.opcode == Opcode::Invalid {
            self.keep_referenced(view, instruction.span);
        } else if callee.is_some_and(is_debug_intrinsic) {
            self.removals.push(Removal::Statement(instruction.span));
        } else {
            instruction
                .operands
                .iter()
                .filter_map(Operand::metadata)
                .for_each(|it| push_references(it, &mut self.kept));
            self.attachments(view, &instruction.attachments, Removal::Element);
        }
    }

    fn attachments(&mut self, view: &View, all: &[Attachment], removal: fn(Span) -> Removal) {
        for Attachment { kind, name_span, node } in all {
            let is_debug = match kind {
                AttachmentKind::Dbg | AttachmentKind::AssignId | AttachmentKind::HeapAllocSite => {
                    true
                }
                AttachmentKind::Loop => holds_only_locations(view, node),
                _ => false,
            };
            if is_debug {
                self.removals.push(removal(name_span.to(node.span)));
                continue;
            }
            push_references(node, &mut self.kept);
            if let (AttachmentKind::Loop, Metadata::Reference(number)) = (kind, &node.value) {
                self.loops.push(*number);
            }
        }
    }

    /// Text that did not parse stays as it is, and so must the nodes that it names.
    fn keep_referenced(&mut self, view: &View, span: Span) {
        let text = view.module().item_text(span.item);
        let ids = tokens(text, span.start..span.end).filter(|it| it.kind == Kind::MetadataId);
        self.kept
            .extend(ids.filter_map(|id| Name::parse(id.text(text)[1..].trim_ascii()).number()));
    }
}

fn is_debug_intrinsic(name: &Name) -> bool {
    let kind = name.bytes().strip_prefix(b"llvm.dbg.");
    matches!(kind, Some(b"value" | b"declare" | b"label" | b"assign" | b"addr"))
}

/// The first operand of a loop's node is the node itself.
fn holds_only_locations(view: &View, node: &MetadataOperand) -> bool {
    let properties = view.resolve(node).and_then(|node| node.operands.get(1..)).unwrap_or_default();
    !properties.is_empty() && properties.iter().all(|property| is_location(view, property))
}
