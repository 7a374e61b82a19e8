//! Lowers one chunk of a body, independently of the others.

use std::ops::Range;

use llvet_ir::{
    BlockId, Body, Bytes, DebugRecord, Instruction, ItemId, Opcode, Span, Spanned, StringPool,
};
use llvet_parallel::CachePool;
use llvet_syntax::ast::{self, AstNode};
use llvet_syntax::{Kind, parse_statements};

use super::templates::TemplateCache;
use crate::{Environment, LoweredBody, Lowerer, word};

/// What linking must know of a statement, beyond the instruction that it may be.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BlockEvent {
    Label,
    Record,
    UseListOrder,
    EndsBlock,
    UncertainFlow,
}

/// All modules share the templates.
static TEMPLATES: CachePool<TemplateCache> = CachePool::new();

/// Templates are small, but are allocated among a module's data and keep its pages resident.
pub fn clear_templates() {
    TEMPLATES.clear();
}

/// A body with no blocks and no locals.
pub(super) fn lower(
    item: ItemId,
    text: &Bytes,
    range: Range<u32>,
    environment: &Environment,
    keeps_pointees: bool,
) -> LoweredBody {
    let parse_and_lower = |range| parse_and_lower(item, text, range, environment, keeps_pointees);
    if keeps_pointees || environment.changes_types() {
        return parse_and_lower(range);
    }
    TEMPLATES
        .with_cache(|cache| cache.lower(item, text, range.clone(), parse_and_lower))
        .unwrap_or_else(|| parse_and_lower(range))
}

pub(super) fn parse_and_lower(
    item: ItemId,
    text: &Bytes,
    range: Range<u32>,
    environment: &Environment,
    keeps_pointees: bool,
) -> LoweredBody {
    let strings = StringPool::copying(text, range.clone());
    let tree = parse_statements(text, range);
    let mut lowerer = Lowerer::new(item, strings, environment);
    (lowerer.allows_locals, lowerer.keeps_pointees) = (true, keeps_pointees);
    lowerer.record_syntax_errors(&tree);
    let statements = ast::FunctionBody::from_root(&tree).statements();
    let count = statements.clone().count();
    let (instructions, events) = (Vec::with_capacity(count), Vec::with_capacity(count));
    let mut body = Body::default();
    body.instructions = instructions;
    let mut chunk = ChunkLowerer { lowerer, body, events, is_in_block: false };
    statements.for_each(|statement| chunk.statement(statement));
    let ChunkLowerer { lowerer, body, events, .. } = chunk;
    LoweredBody { body, side_tables: lowerer.side_tables, events, ..LoweredBody::default() }
}

struct ChunkLowerer<'a> {
    lowerer: Lowerer<'a>,
    body: Body,
    events: Vec<Spanned<BlockEvent>>,
    /// Every chunk but the first starts with an instruction, so none inherits this.
    is_in_block: bool,
}

impl<'a> ChunkLowerer<'a> {
    fn statement(&mut self, node: ast::Statement<'a>) {
        use ast::StatementVariant as Variant;
        match node.variant() {
            Variant::Label(label) => self.label(label, label.name()),
            Variant::Instruction(node) => {
                let blank = Instruction::invalid(self.lowerer.span(node));
                let instruction = self.body.instructions.push_mut(blank);
                self.lowerer.instruction(node.into(), instruction);
                let (span, is_terminator) = (instruction.span, instruction.opcode.is_terminator());
                self.finish_instruction(span, is_terminator, node.result().map(ast::Result::name));
            }
            Variant::DebugRecord(record) => {
                let operands =
                    record.operands().map(|it| self.lowerer.metadata(it.into())).collect();
                self.body.records.push(DebugRecord {
                    kind: word(record.name().text()[1..].trim_ascii_start()),
                    name_span: self.lowerer.span(record.name()),
                    span: self.lowerer.span(node),
                    operands,
                    block: BlockId(0),
                    before: 0,
                });
                self.push_event(node, BlockEvent::Record);
                self.is_in_block = true;
            }
            Variant::UseListOrder(order) => {
                self.body.use_list_orders.push(self.lowerer.use_list_order(order.into()));
                self.push_event(node, BlockEvent::UseListOrder);
            }
            Variant::Error(error) => self.broken_statement(error),
        }
    }

    /// Recovers from the tokens of `node` the name that it defines, and whether it ends its block.
    fn broken_statement(&mut self, node: ast::Error<'a>) {
        let mut tokens = node.tokens();
        let Some(first) = tokens.next() else { return };
        if first.next_token().is_some_and(|it| it.text() == b":" && it.next_token().is_none()) {
            return self.label(node, first.text().strip_prefix(b"%").unwrap_or(first.text()));
        }
        let result_name = ast::LocalName::cast(first.syntax()).filter(|_| {
            first.next_token().is_some_and(|next| {
                matches!(next.kind(), Kind::Keyword | Kind::Word) || next.text() == b"="
            })
        });
        let names_result = result_name.is_some();
        let opcode =
            if names_result { tokens.find(|token| token.text() != b"=") } else { Some(first) };
        let opcode = opcode.and_then(|opcode| word::<Opcode>(opcode.text()));
        let is_terminator = opcode.is_some_and(Opcode::is_terminator);
        // Between blocks, this is most likely a label that lacks its colon.
        let is_instruction = opcode.is_some() || names_result || node.text().starts_with(b"tail ");
        let is_outside_block = !self.is_in_block && !is_instruction;
        if is_outside_block || is_terminator || node.tokens().any(|token| token.text() == b"label")
        {
            self.push_event(node, BlockEvent::UncertainFlow);
        }
        if !is_outside_block {
            let mut instruction = Instruction::invalid(self.lowerer.span(node));
            instruction.result_length = result_name.map_or(0, |name| name.text().len() as u32);
            self.finish_instruction(instruction.span, is_terminator, result_name);
            self.body.instructions.push(instruction);
        } else if node.text().iter().all(|&byte| llvet_syntax::is_name_byte(byte)) {
            self.label(node, node.text());
        }
    }

    #[inline(always)]
    fn finish_instruction(
        &mut self,
        span: Span,
        ends_block: bool,
        result_name: Option<ast::LocalName>,
    ) {
        if let Some(name) = result_name {
            self.lowerer.check_name(name, &name.text()[1..]);
        }
        if ends_block {
            self.events.push(Spanned { value: BlockEvent::EndsBlock, span });
        }
        self.is_in_block = !ends_block;
    }

    fn label(&mut self, node: impl AstNode<'a>, name: &[u8]) {
        self.lowerer.check_name(node, name);
        self.push_event(node, BlockEvent::Label);
        self.is_in_block = true;
    }

    fn push_event(&mut self, node: impl AstNode<'a>, event: BlockEvent) {
        self.events.push(self.lowerer.spanned(node, event));
    }
}
