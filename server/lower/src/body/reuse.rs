//! Lowers a body incrementally after an edit, reusing the statements of unchanged chunks.

use std::mem::take;
use std::ops::Range;

use llvet_ir::{Function, ItemId, Span};

use super::visit::{Visit, Visitor};
use super::{BodyContext, Linker, LoweredBody, lower_chunks, split_into_chunks};
use crate::SideTables;

/// Gives what [`super::lower_body`] would. `body` may be that of any function, as long as it was
/// lowered from `old_text` in the same environment.
pub fn lower_body_incrementally(
    context: &BodyContext,
    function: &Function,
    mut body: LoweredBody,
    old_item: ItemId,
    old_text: &[u8],
) -> LoweredBody {
    let new = split_into_chunks(context, function);
    let old = take(&mut body.chunks);
    let is_same = |(old, new): &(&Range<u32>, &Range<u32>)| {
        old_text[old.start as usize..old.end as usize]
            == context.text[new.start as usize..new.end as usize]
    };
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    #[cfg(debug_assertions)]
    if head + tail > 0 {
        cov_mark::hit!(body_chunks_reused);
    }
    let start_of = |index: usize| old.get(index).map_or(u32::MAX, |chunk| chunk.start);
    let shift = |old: u32, new: u32| {
        let moves = (old_item, old) != (context.item, new);
        moves.then_some(Shift { item: context.item, by: new.wrapping_sub(old) })
    };
    let gap = Gap {
        range: start_of(head)..start_of(old.len() - tail),
        before: shift(old[0].start, new[0].start),
        after: shift(old[old.len() - 1].end, new[new.len() - 1].end),
    };
    splice(&mut body, gap, lower_chunks(context, &new[head..new.len() - tail], |_| ()));
    body.chunks = new;
    let mut linker = Linker::new(context, function, body.instructions.len() + body.events.len());
    linker.add(&mut body);
    linker.finish(body)
}

/// The range whose statements are replaced, and the shifts of the statements around it.
pub(crate) struct Gap {
    range: Range<u32>,
    before: Option<Shift>,
    after: Option<Shift>,
}

#[derive(Clone, Copy)]
struct Shift {
    item: ItemId,
    /// Added with wrapping, so it can represent a negative offset.
    by: u32,
}

impl Visitor for Shift {
    #[inline]
    fn span(&mut self, span: &mut Span) {
        let [start, end] = [span.start, span.end].map(|offset| offset.wrapping_add(self.by));
        *span = Span { item: self.item, start, end };
    }
}

/// Puts the statements of `new` into the gap.
pub(super) fn splice(body: &mut LoweredBody, gap: Gap, new: LoweredBody) {
    gap.fill(&mut body.body.instructions, new.body.instructions, |it| it.span);
    gap.fill(&mut body.body.records, new.body.records, |it| it.span);
    gap.fill(&mut body.body.use_list_orders, new.body.use_list_orders, |it| it.span);
    gap.fill(&mut body.events, new.events, |it| it.span);
    gap.fill_side_tables(&mut body.side_tables, new.side_tables);
}

impl Gap {
    pub const END: Self = Self { range: u32::MAX..u32::MAX, before: None, after: None };

    pub fn fill_side_tables(&self, side_tables: &mut SideTables, new: SideTables) {
        let SideTables {
            syntax_errors,
            lowering_errors,
            block_comments,
            type_uses,
            restricted_types,
            required_features,
        } = new;
        self.fill(&mut side_tables.syntax_errors, syntax_errors, |it| it.span);
        self.fill(&mut side_tables.lowering_errors, lowering_errors, |it| it.span);
        self.fill(&mut side_tables.block_comments, block_comments, |it| *it);
        self.fill(&mut side_tables.type_uses, type_uses, |it| it.span);
        self.fill(&mut side_tables.restricted_types, restricted_types, |it| it.span);
        self.fill(&mut side_tables.required_features, required_features, |it| it.span);
    }

    /// `list` must be in chunk order.
    fn fill<T: Visit>(&self, list: &mut Vec<T>, new: Vec<T>, span_of: fn(&T) -> Span) {
        let [start, end] = [self.range.start, self.range.end]
            .map(|offset| list.partition_point(|it| span_of(it).start < offset));
        for (kept, shift) in [(0..start, self.before), (end..list.len(), self.after)] {
            let Some(mut shift) = shift else { continue };
            list[kept].iter_mut().for_each(|it| it.visit(&mut shift));
        }
        list.splice(start..end, new);
    }
}
