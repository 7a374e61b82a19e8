//! Inlay hints for information that is implicit in the text.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_db::View;
use llvet_intrinsics::Intrinsic;
use llvet_ir::{AttachmentKind, BlockId, Body, Instruction, Opcode, Span, find_attachment};
use llvet_verify::Analysis;

use crate::glossary;
use crate::markup::printable;
use crate::source_position::SourcePosition;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    ResultType,
    ParameterName,
    BlockNumber,
    SourcePosition,
}

impl HintKind {
    /// The other kinds would put a hint on most lines.
    pub fn is_on_by_default(self) -> bool {
        matches!(self, Self::ParameterName | Self::BlockNumber)
    }
}

#[derive(Debug)]
pub struct InlayHint {
    pub offset: usize,
    pub kind: HintKind,
    pub label: String,
}

/// The hints in a range, in order.
pub fn inlay_hints(
    analysis: &Analysis,
    range: Range<usize>,
    is_on: impl Fn(HintKind) -> bool,
) -> Vec<InlayHint> {
    let module = analysis.module();
    let view = module.view();
    let overlaps = |span: Span| {
        let own = module.range(span);
        own.start <= range.end && range.start <= own.end
    };
    let mut hints = Vec::new();
    let mut add = |kind, (at, label): (Span, String)| {
        let offset = module.range(at).start;
        if (range.start..=range.end).contains(&offset) {
            hints.push(InlayHint { offset, kind, label: printable(label) });
        }
    };
    let items = module
        .items()
        .filter(|item| overlaps(Span::new(item.id, 0..module.item_text(item.id).len() as u32)));
    let globals = items.flat_map(|item| &item.entities).filter(|entity| overlaps(entity.span));
    let bodies = globals.filter_map(|entity| {
        let global = entity.global()?;
        Some((global.function()?.body?, view.body(global)?))
    });
    for (body_span, body) in bodies {
        use HintKind::*;
        for block in body.block_ids().filter(|&it| is_on(BlockNumber) && body[it].label.is_none()) {
            if let Some(gap) = find_label_gap(&body, body_span, block).filter(|&it| overlaps(it)) {
                add(
                    BlockNumber,
                    (locate_label(&view, gap), format!("{}:", body.block_name(block))),
                );
            }
        }
        for instruction in body.instructions.iter().filter(|it| overlaps(it.span)) {
            if is_on(ResultType)
                && let Some(hint) = result_type(instruction)
            {
                add(ResultType, hint);
            }
            if is_on(ParameterName)
                && let Some(hints) = parameter_names(&view, &body, instruction)
            {
                hints.into_iter().for_each(|hint| add(ParameterName, hint));
            }
            if is_on(SourcePosition)
                && let Some(hint) = source_position(&view, instruction)
            {
                add(SourcePosition, hint);
            }
        }
    }
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// From the opening brace or the previous terminator to the first debug record or instruction of
/// `block`.
fn find_label_gap(body: &Body, body_span: Span, block: BlockId) -> Option<Span> {
    let index = body[block].instructions.start;
    let later_records = &body.records[body.records.partition_point(|it| it.before < index)..];
    let mut records = later_records.iter().take_while(|record| record.before == index);
    let first = match records.find(|record| record.block == block) {
        Some(record) => record.span,
        None => body.instructions_of(block).first()?.span,
    };
    let start =
        index.checked_sub(1).map_or(body_span.start + 1, |it| body.instructions[it].span.end);
    Some(Span { start: start.min(first.start), end: first.start, ..first })
}

/// The last empty line of `gap`, or else its start. On the line of the block's first statement, a
/// hint would shift that statement.
fn locate_label(view: &View, gap: Span) -> Span {
    let text = view.text(gap);
    let newline = text.rfind("\n\n").or_else(|| text.rfind("\n\r\n"));
    Span { start: gap.start + newline.map_or(0, |index| index as u32 + 1), ..gap }
}

fn result_type(instruction: &Instruction) -> Option<(Span, String)> {
    use Opcode::*;
    let is_unwritten = instruction.opcode.is_pad() && instruction.opcode != LandingPad
        || matches!(instruction.opcode, ICmp | FCmp | Alloca | GetElementPtr | CmpXchg)
        || matches!(instruction.opcode, ExtractValue | ExtractElement | ShuffleVector);
    let name =
        instruction.result_span().filter(|_| is_unwritten && !instruction.ty.is_unknown())?;
    Some((name.after(), format!(": {}", instruction.ty)))
}

/// Omits uninformative names: a single parameter, `a` and `b`, and one equal to the argument's.
fn parameter_names(
    view: &View,
    body: &Body,
    instruction: &Instruction,
) -> Option<Vec<(Span, String)>> {
    let call = instruction.as_call().filter(|call| call.arguments.len() > 1)?;
    let intrinsic = Intrinsic::lookup(call.reserved_name()?.bytes(), view)?;
    let count = match intrinsic.signature() {
        signature if signature.is_variadic() => signature.parameters().len(),
        _ => call.arguments.len(),
    };
    let named = call.arguments.iter().zip(glossary::parameter_names(intrinsic.name(), count));
    let telling = named.filter(|(argument, name)| {
        name.len() > 1
            && argument.local().is_none_or(|local| body[local].name.bytes() != name.as_bytes())
    });
    Some(telling.map(|(argument, name)| (argument.full_span(), format!("{name}:"))).collect())
}

fn source_position(view: &View, instruction: &Instruction) -> Option<(Span, String)> {
    let location = &find_attachment(&instruction.attachments, AttachmentKind::Dbg)?.node;
    let position = SourcePosition::of(view, view.resolve(location)?)?.to_string();
    let strip_directories = position.rsplit(['/', '\\']).next()?;
    Some((location.span.after(), strip_directories.to_owned()))
}
