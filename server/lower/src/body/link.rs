//! Splits a body's statements into blocks and resolves their names. Some of the statements may have
//! been linked before.

use std::slice::IterMut;

use llvet_ir::{
    Block, BlockId, DebugRecord, Definition, Function, Instruction, InstructionId, Opcode, Operand,
    Span, Spanned, Type, UseListOrder, Value,
};

use super::locals::Locals;
use super::visit::{Visit, Visitor};
use super::{BlockEvent, BodyContext, LoweredBody};
use crate::result_type::member_type;

pub(super) struct Linker<'a> {
    context: &'a BodyContext<'a>,
    text: &'a [u8],
    locals: Locals,
    blocks: Vec<Block>,
    is_block_open: bool,
    /// The index of the next instruction.
    position: usize,
    has_uncertain_flow: bool,
}

impl<'a> Linker<'a> {
    pub fn new(context: &'a BodyContext, function: &Function, statements: usize) -> Self {
        let text = context.text;
        let mut locals = Locals::default();
        locals.list.reserve(function.parameters.len() + statements);
        for (parameter, index) in function.parameters.iter().zip(0..) {
            let name = parameter.name.map(|name| &text[name.in_item()][1..]);
            let span = parameter.name.unwrap_or(parameter.span.before());
            locals.define(name, span, parameter.ty.value.clone(), Definition::Parameter(index));
        }
        Self {
            context,
            text,
            locals,
            blocks: Vec::new(),
            is_block_open: false,
            position: 0,
            has_uncertain_flow: false,
        }
    }

    /// Links the statements that come next.
    pub fn add(&mut self, chunk: &mut LoweredBody) {
        let LoweredBody { body, events, .. } = chunk;
        let (mut records, mut orders) = (body.records.iter_mut(), body.use_list_orders.iter_mut());
        self.blocks.reserve(events.len());
        let mut events = events.iter().peekable();
        for instruction in &mut body.instructions {
            while let Some(event) =
                events.next_if(|event| event.span.start < instruction.span.start)
            {
                self.link_event(event, &mut records, &mut orders);
            }
            self.link_instruction(instruction);
        }
        events.for_each(|event| self.link_event(event, &mut records, &mut orders));
    }

    /// `lowered` must hold all the statements that were added.
    pub fn finish(self, mut lowered: LoweredBody) -> LoweredBody {
        let body = &mut lowered.body;
        body.has_syntax_errors = !lowered.side_tables.syntax_errors.is_empty();
        (body.locals, body.naming_errors) = self.locals.finish();
        body.blocks = self.blocks;
        body.clear_indexes();
        let ends_invalid = |block| {
            body.instructions_of(block).last().is_some_and(|last| last.opcode == Opcode::Invalid)
        };
        body.has_uncertain_flow = self.has_uncertain_flow || body.block_ids().any(ends_invalid);
        lowered
    }

    fn link_event(
        &mut self,
        event: &Spanned<BlockEvent>,
        records: &mut IterMut<DebugRecord>,
        orders: &mut IterMut<UseListOrder>,
    ) {
        match event.value {
            BlockEvent::Label => {
                let label = &self.text[event.span.in_item()];
                // A label with a syntax error may have a sigil or a space, or lack its colon.
                let name = label.strip_suffix(b":").unwrap_or(label).trim_ascii_end();
                self.start_block(Some(name.strip_prefix(b"%").unwrap_or(name)), event.span);
            }
            BlockEvent::Record => {
                let record = records.next().expect("a record for each event");
                (record.block, record.before) = (self.open_block(record.span), self.position);
                record.visit(self);
            }
            BlockEvent::UseListOrder => orders.next().expect("an order for each event").visit(self),
            BlockEvent::EndsBlock => self.is_block_open = false,
            BlockEvent::UncertainFlow => self.has_uncertain_flow = true,
        }
    }

    fn link_instruction(&mut self, instruction: &mut Instruction) {
        let id = InstructionId(self.position as u32);
        instruction.block = self.open_block(instruction.span);
        self.position += 1;
        self.blocks[instruction.block.index()].instructions.end = self.position;
        for operand in &mut instruction.operands {
            match operand.value {
                Value::Local(_) | Value::Integer(_) | Value::Global(_) => self.operand(operand),
                _ => operand.visit(self),
            }
            if let Some(local) = operand.local() {
                self.locals.list[local.index()].is_used = true;
            }
        }
        instruction.attachments.visit(self);
        self.resolve_member_type(instruction);

        let name = instruction.result_span().map(|span| self.name(span));
        let yields_value = instruction.ty != Type::VOID && instruction.opcode != Opcode::Invalid;
        if name.is_some_and(|name| name != b"\"\"") || yields_value {
            instruction.result = Some(self.locals.define(
                name,
                instruction.result_span().unwrap_or(instruction.span.before()),
                if yields_value { instruction.ty.clone() } else { Type::UNKNOWN },
                Definition::Instruction(id),
            ));
        }
    }

    #[inline]
    fn resolve_member_type(&self, instruction: &mut Instruction) {
        if let Some(ty) = member_type(self.context, instruction) {
            instruction.ty = ty;
        }
    }

    #[inline]
    fn open_block(&mut self, statement: Span) -> BlockId {
        if !self.is_block_open {
            self.start_block(None, statement.before());
        }
        BlockId(self.blocks.len() as u32 - 1)
    }

    fn start_block(&mut self, name: Option<&[u8]>, span: Span) {
        let definition = Definition::Block(BlockId(self.blocks.len() as u32));
        self.blocks.push(Block {
            local: self.locals.define(name, span, Type::LABEL, definition),
            label: name.map(|_| span),
            instructions: self.position..self.position,
        });
        self.is_block_open = true;
    }

    /// What follows the `%`.
    #[inline]
    fn name(&self, span: Span) -> &'a [u8] {
        &self.text[span.start as usize + 1..span.end as usize]
    }
}

impl Visitor for Linker<'_> {
    #[inline]
    fn operand(&mut self, operand: &mut Operand) {
        match &mut operand.value {
            Value::Local(local) => {
                *local = self.locals.resolve(self.name(operand.span), operand.span);
            }
            Value::Expression(expression) => self.resolve_member_type(expression),
            _ => {}
        }
    }
}
