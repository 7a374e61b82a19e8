//! The control-flow graph of a function, as text for rendering.

mod dot;
mod edges;

use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;
use llvet_db::Module;
use llvet_ir::{BlockId, Body, Global, Span};
use llvet_verify::{Analysis, Severity};

use crate::demangle::demangle;
use crate::limits::{MAX_GRAPH_BLOCKS, MAX_GRAPH_BYTES};
use crate::markup::clipped;

/// A longer line would make its block wider than any screen.
const MAX_LINE_LENGTH: usize = 200;

pub struct Graph {
    /// Without its sigil, as are the names of the blocks.
    pub function: String,
    pub demangled: Option<String>,
    /// In a dump, [`crate::Section::describe_pass`]. The caller sets it.
    pub pass: Option<String>,
    pub range: Range<usize>,
    /// In the order of the text. Edges refer to them by index.
    pub blocks: Vec<GraphBlock>,
    pub edges: Vec<GraphEdge>,
}

pub struct GraphBlock {
    pub name: String,
    pub range: Range<usize>,
    /// Its instructions.
    pub lines: Vec<String>,
    pub has_error: bool,
}

pub struct GraphEdge {
    pub from: usize,
    pub to: usize,
    pub label: Option<String>,
    /// It closes a loop.
    pub is_back: bool,
}

/// A function's `size` in `unit` exceeds `limit`.
#[derive(Debug)]
pub struct GraphTooLarge {
    function: String,
    size: usize,
    limit: usize,
    unit: &'static str,
}

impl fmt::Display for GraphTooLarge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { function, size, limit, unit } = self;
        write!(f, "'@{function}' has {size} {unit}, and the limit for a graph is {limit}")
    }
}

impl std::error::Error for GraphTooLarge {}

/// The functions that have a graph.
pub fn definitions(module: &Module) -> impl Iterator<Item = &Global> {
    module.globals().filter(|global| global.function().is_some_and(|it| it.body.is_some()))
}

impl Graph {
    /// The graph of the function that contains `offset`.
    pub fn at(analysis: &Analysis, offset: usize) -> Option<Result<Self, GraphTooLarge>> {
        let module = analysis.module();
        Self::of(analysis, module.entity_at(module.point(offset)?)?.global()?)
    }

    /// `None` for a global that has no body.
    pub fn of(analysis: &Analysis, function: &Global) -> Option<Result<Self, GraphTooLarge>> {
        let reject = |size, limit, unit| {
            Some(Err(GraphTooLarge { function: function.name.to_string(), size, limit, unit }))
        };
        let byte_count = function.function()?.body?.in_item().len();
        if byte_count > MAX_GRAPH_BYTES {
            return reject(byte_count, MAX_GRAPH_BYTES, "bytes");
        }
        let module = analysis.module();
        let body = module.view().body(function)?;
        if body.blocks.len() > MAX_GRAPH_BLOCKS {
            return reject(body.blocks.len(), MAX_GRAPH_BLOCKS, "blocks");
        }
        let block = |id| GraphBlock {
            name: body.block_name(id).to_string(),
            range: module.range(block_span(&body, id)),
            lines: (body.instructions_of(id).iter())
                .flat_map(|instruction| shown_lines(module.text(instruction.span)))
                .collect(),
            has_error: false,
        };
        let mut blocks: Vec<GraphBlock> = body.block_ids().map(block).collect();
        let range = module.range(function.span);
        for diagnostic in analysis.diagnostics() {
            let after = blocks.partition_point(|block| block.range.start <= diagnostic.range.start);
            if let Some(block) = blocks[..after].last_mut() {
                block.has_error |=
                    diagnostic.severity == Severity::Error && diagnostic.range.start < range.end;
            }
        }
        let edges = edges::of(module, &body);
        let demangled = demangle(function.name.bytes());
        Some(Ok(Self {
            function: function.name.to_string(),
            demangled,
            pass: None,
            range,
            blocks,
            edges,
        }))
    }
}

/// From a block's label, or where it would be, to the end of its last instruction.
pub(crate) fn block_span(body: &Body, block: BlockId) -> Span {
    let start = body[body[block].local].span;
    body.instructions_of(block).last().map_or(start, |last| start.to(last.span))
}

fn shown_lines(instruction: &[u8]) -> impl Iterator<Item = String> {
    instruction.lines().enumerate().map(|(index, line)| {
        let indentation = if index == 0 { "" } else { "  " };
        indentation.to_owned() + &clipped(line.trim_ascii(), MAX_LINE_LENGTH)
    })
}
