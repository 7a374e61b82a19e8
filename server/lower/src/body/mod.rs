//! Lowers a function's body in two steps. Each chunk is lowered to statements independently, so
//! that chunks can be lowered in parallel or reused after an edit. Linking then groups the
//! statements into blocks and resolves their names.

mod excerpt;
mod link;
mod locals;
mod reuse;
mod statements;
mod templates;
mod visit;

use std::ops::{Deref, Range};

pub use excerpt::Excerpt;
use link::Linker;
use llvet_ir::{Body, Bytes, Function, ItemId, Span, Spanned, Type};
use llvet_parallel::map_in_batches;
use llvet_syntax::{inside_braces, split_body};
pub(super) use reuse::Gap;
pub use reuse::lower_body_incrementally;
use statements::BlockEvent;
pub use statements::clear_templates;

use crate::{Environment, SideTables};

/// What lowering a body needs from its module.
pub struct BodyContext<'a> {
    /// The item that contains the function, and its text.
    pub item: ItemId,
    pub text: &'a Bytes,
    pub environment: &'a Environment,
    /// Lowers `i8*` as a typed pointer.
    pub keeps_pointees: bool,
    /// The type at an index of an array or struct.
    pub member_type: &'a dyn Fn(&Type, u64) -> Option<Type>,
}

/// A body with its lowering diagnostics, and the state for lowering it incrementally.
#[derive(Debug, Default)]
pub struct LoweredBody {
    pub body: Body,
    pub side_tables: SideTables,
    chunks: Vec<Range<u32>>,
    events: Vec<Spanned<BlockEvent>>,
}

impl LoweredBody {
    fn push_event(&mut self, event: BlockEvent, span: Span) {
        self.events.push(Spanned { value: event, span });
    }
}

impl Deref for LoweredBody {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

/// For a declaration, the body has the parameters alone.
pub fn lower_body(context: &BodyContext, function: &Function) -> LoweredBody {
    let chunks = split_into_chunks(context, function);
    let lowered = lower_ranges(context, function, &chunks);
    LoweredBody { chunks, ..lowered }
}

/// Lowers a body from only the statements in the byte `ranges`.
fn lower_ranges(context: &BodyContext, function: &Function, ranges: &[Range<u32>]) -> LoweredBody {
    // Earlier chunks are linked while later ones are lowered.
    let mut linker = Linker::new(context, function, estimate_statement_count(ranges));
    let lowered = lower_chunks(context, ranges, |chunk| linker.add(chunk));
    linker.finish(lowered)
}

pub fn ends_in_terminator(context: &BodyContext, function: &Function) -> bool {
    let chunks = split_into_chunks(context, function);
    let end = lower_ranges(context, function, &chunks[chunks.len() - 1..]);
    end.block_ids().next_back().and_then(|last| end.terminator(last)).is_some()
}

fn split_into_chunks(context: &BodyContext, function: &Function) -> Vec<Range<u32>> {
    let Span { start, end, .. } = function.body.unwrap_or(function.parameters_span.after());
    split_body(context.text, inside_braces(context.text, start..end))
}

/// Calls `prepare` with the statements of each chunk, in order.
fn lower_chunks(
    context: &BodyContext,
    chunks: &[Range<u32>],
    mut prepare: impl FnMut(&mut LoweredBody),
) -> LoweredBody {
    let &BodyContext { item, text, environment, keeps_pointees, .. } = context;
    let lower = |chunk: &Range<u32>| {
        statements::lower(item, text, chunk.clone(), environment, keeps_pointees)
    };
    if let [whole] = chunks {
        let mut body = lower(whole);
        prepare(&mut body);
        return body;
    }
    #[cfg(debug_assertions)]
    cov_mark::hit!(body_lowered_in_chunks);
    let mut body = LoweredBody::default();
    body.body.instructions.reserve(estimate_statement_count(chunks));
    map_in_batches(chunks, lower, |mut chunk| {
        prepare(&mut chunk);
        reuse::splice(&mut body, Gap::END, chunk);
    });
    body
}

/// An overestimate: growing a vector copies it, while unused capacity costs no memory.
fn estimate_statement_count(chunks: &[Range<u32>]) -> usize {
    const SHORT_LINE: usize = 24;
    chunks.iter().map(ExactSizeIterator::len).sum::<usize>() / SHORT_LINE
}
