//! The cycles of a control-flow graph.

use llvet_ir::{BlockId, Body};

use crate::Flow;

/// For each block, whether it is reachable and lies on a cycle, reducible or not.
pub fn find_cyclic_blocks(body: &Body, flow: &Flow) -> Vec<bool> {
    // Kosaraju's algorithm: in reverse post-order, the unassigned blocks that reach a block are its
    // strongly connected component.
    let mut roots: Vec<Option<BlockId>> = vec![None; body.blocks.len()];
    let mut is_cyclic = vec![false; body.blocks.len()];
    let mut pending = Vec::new();
    for root in flow.reverse_postorder() {
        if roots[root.index()].is_some() {
            continue;
        }
        pending.push(root);
        while let Some(block) = pending.pop() {
            for &predecessor in flow.predecessors(block) {
                if roots[predecessor.index()].is_none() && flow.is_reachable(predecessor) {
                    roots[predecessor.index()] = Some(root);
                    is_cyclic[predecessor.index()] = true;
                    pending.push(predecessor);
                }
            }
        }
        roots[root.index()] = Some(root);
    }
    is_cyclic
}
