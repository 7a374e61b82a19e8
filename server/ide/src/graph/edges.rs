//! The edges of a graph, with their labels and which of them close a loop.

use itertools::Itertools;
use llvet_db::Module;
use llvet_ir::{BlockId, Body, Instruction, Name, Opcode};
use rustc_hash::FxHashMap;

use super::{GraphEdge, shown_lines};
use crate::resolve::leaves;

/// An edge's label lists this many `switch` cases, and counts the rest.
const MAX_LISTED_CASES: usize = 32;

/// One for each successor of each block, sorted by the block that they leave.
pub fn of(module: &Module, body: &Body) -> Vec<GraphEdge> {
    let by_name: FxHashMap<&Name, BlockId> =
        body.block_ids().rev().map(|block| (body.block_name(block), block)).collect();
    let mut edges = Vec::new();
    for from in body.block_ids() {
        let Some(last) = body.instructions_of(from).last() else { continue };
        // Each successor, with its index among the terminator's destinations.
        let destinations = last.destinations().enumerate();
        let mut successors =
            destinations.filter_map(|(index, it)| Some((body.block_of(it)?, index))).collect_vec();
        // Edges are kept while a branch is incomplete.
        if last.opcode == Opcode::Invalid {
            leaves(module, last.span, &mut |leaf| {
                if let Some(occurrence) =
                    leaf.occurrence.filter(|_| leaf.is_block && last.span.contains(leaf.span))
                {
                    let index = successors.len();
                    successors
                        .extend(by_name.get(&occurrence.target.name()).map(|&it| (it, index)));
                }
            });
        }
        successors.sort_unstable_by_key(|&(to, index)| (to.index(), index));
        let groups = successors.chunk_by(|left, right| left.0 == right.0);
        edges.extend(groups.sorted_unstable_by_key(|group| group[0].1).map(|group| GraphEdge {
            from: from.index(),
            to: group[0].0.index(),
            label: join_labels(module, last, group),
            is_back: false,
        }));
    }
    mark_back_edges(&mut edges, body.blocks.len());
    edges
}

/// The label of the one edge for `destinations`, which all name the same successor.
fn join_labels(
    module: &Module,
    terminator: &Instruction,
    destinations: &[(BlockId, usize)],
) -> Option<String> {
    let (listed, omitted) = destinations.split_at(destinations.len().min(MAX_LISTED_CASES));
    let labels = listed.iter().filter_map(|&(_, index)| label(module, terminator, index));
    let text = labels.dedup().join(", ");
    match omitted.len() {
        _ if text.is_empty() => None,
        0 => Some(text),
        count => Some(format!("{text} and {count} more")),
    }
}

/// Says when a terminator takes the destination at an index.
fn label(module: &Module, terminator: &Instruction, index: usize) -> Option<String> {
    let count = terminator.operands.len();
    let word = match (terminator.opcode, index) {
        (Opcode::Br, 0) if count > 1 => "true",
        (Opcode::Br, 1) => "false",
        (Opcode::Switch, 0) => "default",
        (Opcode::Switch, _) => {
            return shown_lines(module.text(terminator.operands[index * 2].span)).next();
        }
        (Opcode::Invoke | Opcode::CallBr, 0) => "normal",
        (Opcode::Invoke | Opcode::CleanupRet, _) => "unwind",
        (Opcode::CallBr, _) => "indirect",
        (Opcode::CatchSwitch, _)
            if index + 2 == count && !terminator.details().unwinds_to_caller =>
        {
            "unwind"
        }
        (Opcode::CatchSwitch, _) => "handler",
        _ => return None,
    };
    Some(word.into())
}

/// Marks the edges by which a depth-first search returns to a block on its path. Unlike a test
/// of dominance, that finds loops with two entries, and those that cannot be reached.
fn mark_back_edges(edges: &mut [GraphEdge], blocks: usize) {
    let mut next_edge: Vec<usize> =
        (0..blocks).map(|block| edges.partition_point(|edge| edge.from < block)).collect();
    let (mut is_seen, mut is_on_path) = (vec![false; blocks], vec![false; blocks]);
    for root in 0..blocks {
        let mut path = vec![root];
        while let Some(&block) = path.last() {
            (is_seen[block], is_on_path[block]) = (true, true);
            match edges.get_mut(next_edge[block]).filter(|edge| edge.from == block) {
                Some(edge) => {
                    next_edge[block] += 1;
                    edge.is_back = is_on_path[edge.to];
                    path.extend(Some(edge.to).filter(|&to| !is_seen[to]));
                }
                None => {
                    is_on_path[block] = false;
                    path.pop();
                }
            }
        }
    }
}
