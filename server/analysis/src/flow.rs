//! The control-flow graph of a body, and its dominator tree.

use std::iter::repeat_n;

use llvet_ir::{BlockId, Body, Type};
use smallvec::SmallVec;

const NONE: u32 = u32::MAX;

/// A list with about one element for each block. Most functions have few blocks.
pub(crate) type BlockList<T> = SmallVec<T, 8>;

pub struct Flow {
    /// Some destination of a terminator is not a block, or is not annotated as a label.
    pub has_unresolved_edges: bool,
    successors: Edges,
    predecessors: Edges,
    /// `NONE` for the entry block and for unreachable blocks.
    dominators: BlockList<u32>,
    /// Each block's subtree of the dominator tree as a range of preorder numbers; empty if
    /// it is unreachable.
    subtrees: BlockList<(u32, u32)>,
}

/// The edges of all blocks in one array.
struct Edges {
    starts: BlockList<u32>,
    targets: BlockList<BlockId>,
}

impl Edges {
    fn new(blocks: usize, edges: impl Iterator<Item = (BlockId, BlockId)> + Clone) -> Self {
        let mut starts = BlockList::from_iter(repeat_n(0, blocks + 2));
        edges.clone().for_each(|(from, _)| starts[from.index() + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut targets = BlockList::from_iter(repeat_n(BlockId(0), starts[blocks + 1] as usize));
        for (from, to) in edges {
            let next = &mut starts[from.index() + 1];
            targets[*next as usize] = to;
            *next += 1;
        }
        Self { starts, targets }
    }

    fn of(&self, block: BlockId) -> &[BlockId] {
        &self.targets[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

impl Flow {
    pub fn new(body: &Body) -> Self {
        let count = body.blocks.len();
        let mut edges = BlockList::with_capacity(count * 2);
        let mut has_unresolved_edges = false;
        for last in body.block_ids().filter_map(|block| body.terminator(block)) {
            for destination in last.destinations() {
                let to = body.block_of(destination);
                has_unresolved_edges |= to.is_none() || destination.ty != Type::LABEL;
                edges.extend(to.map(|to| (last.block, to)));
            }
        }
        let mut flow = Self {
            has_unresolved_edges,
            successors: Edges::new(count, edges.iter().copied()),
            predecessors: Edges::new(count, edges.iter().map(|&(from, to)| (to, from))),
            dominators: BlockList::from_iter(repeat_n(NONE, count)),
            subtrees: BlockList::from_iter(repeat_n((0, 0), count)),
        };
        match count {
            0 => {}
            1 => flow.subtrees[0] = (0, 1),
            _ => flow.find_dominators(),
        }
        flow
    }

    /// One for each edge, in the order of the terminator's operands.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.of(block)
    }

    /// One for each edge, sorted.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block)
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.subtrees[block.index()].1 > 0
    }

    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        Some(self.dominators[block.index()]).filter(|&dominator| dominator != NONE).map(BlockId)
    }

    /// A block dominates itself, and as in LLVM every block dominates an unreachable one.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (start, end) = self.subtrees[dominator.index()];
        !self.is_reachable(block) || (start..end).contains(&self.subtrees[block.index()].0)
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> BlockList<BlockId> {
        let mut is_seen = BlockList::from_iter(repeat_n(false, self.dominators.len()));
        let mut order = BlockList::new();
        let mut path = BlockList::from_iter(
            is_seen.first().map(|_| (BlockId(0), self.successors(BlockId(0)).iter())),
        );
        while let Some((block, successors)) = path.last_mut() {
            is_seen[block.index()] = true;
            match successors.find(|next| !is_seen[next.index()]) {
                Some(&next) => path.push((next, self.successors(next).iter())),
                None => order.extend(path.pop().map(|(block, _)| block)),
            }
        }
        order.reverse();
        order
    }

    /// Lengauer and Tarjan's algorithm with path compression, on depth-first numbers.
    fn find_dominators(&mut self) {
        let mut numbers = vec![NONE; self.dominators.len()];
        let (mut blocks, mut parents) = (Vec::new(), Vec::new());
        let mut pending = vec![(BlockId(0), 0)];
        while let Some((block, parent)) = pending.pop() {
            if numbers[block.index()] == NONE {
                let number = blocks.len();
                numbers[block.index()] = number as u32;
                blocks.push(block);
                parents.push(parent);
                pending.extend(self.successors(block).iter().map(|&next| (next, number)));
            }
        }

        let count = blocks.len();
        let mut forest = Forest {
            ancestors: parents.clone(),
            best: (0..count).collect(),
            semi: (0..count).collect(),
            path: Vec::new(),
        };
        let mut dominators = vec![0; count];
        // The blocks that have a given semidominator, as linked lists; 0 ends a list.
        let (mut first_waiting, mut next_waiting) = (vec![0; count], vec![0; count]);
        for node in (0..count).rev() {
            let mut waiting = first_waiting[node];
            while waiting != 0 {
                let best = forest.lowest(waiting, node);
                dominators[waiting] = if forest.semi[best] < node { best } else { node };
                waiting = next_waiting[waiting];
            }
            for predecessor in self.predecessors(blocks[node]) {
                if numbers[predecessor.index()] != NONE {
                    let best = forest.lowest(numbers[predecessor.index()] as usize, node);
                    forest.semi[node] = forest.semi[node].min(forest.semi[best]);
                }
            }
            next_waiting[node] = std::mem::replace(&mut first_waiting[forest.semi[node]], node);
        }
        for node in 1..count {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node]];
            }
            self.dominators[blocks[node].index()] = blocks[dominators[node]].0;
        }

        let mut sizes = vec![1; count];
        (1..count).rev().for_each(|node| sizes[dominators[node]] += sizes[node]);
        let mut next_free = vec![0; count];
        for node in 0..count {
            let start = next_free[dominators[node]];
            next_free[dominators[node]] += sizes[node];
            next_free[node] = start + 1;
            self.subtrees[blocks[node].index()] = (start, start + sizes[node]);
        }
    }
}

struct Forest {
    ancestors: Vec<usize>,
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the lowest semidominator among `node` and its ancestors above `limit`.
    fn lowest(&mut self, node: usize, limit: usize) -> usize {
        let mut top = node;
        while top > limit && self.ancestors[top] > limit {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.best[top]] < self.semi[self.best[below]] {
                self.best[below] = self.best[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.best[node]
    }
}
