//! A lowered statement that can be copied to any other text with the same [`Pattern`].

use std::ops::Range;

use llvet_ir::{
    DebugRecord, Instruction, ItemId, Metadata, MetadataOperand, Name, Operand, Span, Spanned,
    Type, Value,
};
use llvet_syntax::Pattern;

use crate::body::visit::{Visit, Visitor};
use crate::body::{BlockEvent, LoweredBody};
use crate::parse_id;
use crate::values::lower_integer;

/// Its offsets are encoded by [`Pattern::encode_offset`].
pub(super) struct Template {
    statement: Statement,
    type_uses: Vec<Spanned<Type>>,
    restricted_types: Vec<Spanned<Type>>,
}

enum Statement {
    Instruction(Instruction),
    Record(DebugRecord),
}

impl Template {
    /// `None` unless `lowered`, which has `pattern`, is one valid statement. Also returns a bit set
    /// of the *fixed* holes: those that a copy does not read again, such as the name of a type.
    pub fn new(lowered: &LoweredBody, pattern: &Pattern) -> Option<(Self, u64)> {
        let tables = &lowered.side_tables;
        (tables.lowering_errors.is_empty() && tables.required_features.is_empty()).then_some(())?;
        let mut encoder = Encoder { pattern, variable_spans: Vec::new() };
        let events = Vec::from_iter(lowered.events.iter().map(|event| event.value));
        let statement = match (&*lowered.instructions, &*lowered.records, &*events) {
            ([instruction], [], [] | [BlockEvent::EndsBlock]) => {
                encoder.variable_spans.extend(instruction.result_span().map(|it| it.start..it.end));
                Statement::Instruction(encoder.encode(instruction))
            }
            ([], [record], [BlockEvent::Record]) => Statement::Record(encoder.encode(record)),
            _ => return None,
        };
        let type_uses = encoder.encode(&tables.type_uses);
        let restricted_types = encoder.encode(&tables.restricted_types);
        let holes = pattern.holes().enumerate();
        let fixed_holes = holes.filter(|(_, hole)| !encoder.variable_spans.contains(hole));
        let fixed_holes = fixed_holes.fold(0, |bits, (index, _)| bits | 1 << index);
        Some((Self { statement, type_uses, restricted_types }, fixed_holes))
    }

    /// Appends to `body` the statement of `text` that `pattern` was scanned from.
    #[inline(always)]
    pub fn copy_to(&self, body: &mut LoweredBody, item: ItemId, text: &[u8], pattern: &Pattern) {
        let mut decoder = Decoder { item, text, pattern };
        match &self.statement {
            Statement::Instruction(instruction) => {
                let instruction = body.body.instructions.push_mut(instruction.clone());
                instruction.visit(&mut decoder);
                if instruction.opcode.is_terminator() {
                    let span = instruction.span;
                    body.push_event(BlockEvent::EndsBlock, span);
                }
            }
            Statement::Record(record) => {
                let record = body.body.records.push_mut(record.clone());
                record.visit(&mut decoder);
                let span = record.span;
                body.push_event(BlockEvent::Record, span);
            }
        }
        for (types, copies) in [
            (&self.type_uses, &mut body.side_tables.type_uses),
            (&self.restricted_types, &mut body.side_tables.restricted_types),
        ] {
            types.iter().for_each(|ty| copies.push_mut(ty.clone()).visit(&mut decoder));
        }
    }
}

struct Encoder<'a> {
    pattern: &'a Pattern,
    /// The tokens that the decoder or the linker reads from the text of each copy.
    variable_spans: Vec<Range<u32>>,
}

impl Encoder<'_> {
    fn encode<T: Clone + Visit>(&mut self, original: &T) -> T {
        let mut copy = original.clone();
        copy.visit(self);
        copy
    }
}

impl Visitor for Encoder<'_> {
    fn span(&mut self, span: &mut Span) {
        [span.start, span.end] = [span.start, span.end].map(|it| self.pattern.encode_offset(it));
    }

    fn instruction(&mut self, instruction: &mut Instruction) {
        let start = instruction.span.start;
        instruction.map_relative_offsets(|offset| self.pattern.encode_offset(start + offset));
    }

    fn operand(&mut self, operand: &mut Operand) {
        match &mut operand.value {
            // A number is cheaper to clone.
            Value::Global(name) => *name = Name::Number(0),
            Value::Local(_) | Value::Integer(_) | Value::BigInteger(_) => {}
            _ => return,
        }
        self.variable_spans.push(operand.span.start..operand.span.end);
    }

    fn metadata(&mut self, operand: &mut MetadataOperand) {
        if let Metadata::Reference(_) = operand.value {
            self.variable_spans.push(operand.span.start..operand.span.end);
        }
    }
}

struct Decoder<'a> {
    item: ItemId,
    text: &'a [u8],
    pattern: &'a Pattern,
}

impl Decoder<'_> {
    #[inline(always)]
    fn decode(&self, span: Span) -> Span {
        let (start, end) =
            (self.pattern.decode_offset(span.start), self.pattern.decode_offset(span.end));
        Span { item: self.item, start, end }
    }

    #[inline]
    fn get_text(&self, encoded: Span) -> &[u8] {
        &self.text[self.decode(encoded).in_item()]
    }
}

impl Visitor for Decoder<'_> {
    #[inline(always)]
    fn span(&mut self, span: &mut Span) {
        *span = self.decode(*span);
    }

    #[inline(always)]
    fn instruction(&mut self, instruction: &mut Instruction) {
        let start = self.pattern.decode_offset(instruction.span.start);
        instruction.map_relative_offsets(|offset| self.pattern.decode_offset(offset) - start);
    }

    #[inline(always)]
    fn operand(&mut self, operand: &mut Operand) {
        match &mut operand.value {
            Value::Global(name) => *name = Name::parse(&self.get_text(operand.span)[1..]),
            integer @ (Value::Integer(_) | Value::BigInteger(_)) => {
                *integer = lower_integer(self.get_text(operand.span));
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn metadata(&mut self, operand: &mut MetadataOperand) {
        if let Metadata::Reference(number) = &mut operand.value {
            *number = parse_id(self.get_text(operand.span)[1..].trim_ascii_start());
        }
    }
}
