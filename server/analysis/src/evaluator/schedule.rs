//! The order in which blocks are evaluated, and which of their edges can execute.

use llvet_ir::BlockId;

use crate::Flow;

/// The edges by which control can leave a block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Exits {
    #[default]
    None,
    Only(BlockId),
    All,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    /// The index in reverse post-order.
    position: u32,
    /// The highest position that a retreating edge leads to from this position or a later one,
    /// without passing this position. It is 0 outside all loops, since the entry block is in none.
    loop_start: u32,
    /// The number of executable edges from earlier blocks.
    incoming_count: u32,
    exits: Exits,
}

pub(super) struct Schedule<'a> {
    flow: &'a Flow,
    blocks: Vec<BlockState>,
    /// The executable edges to blocks that have not been entered, plus the paths that have ended.
    open_path_count: u32,
    pub block: BlockId,
    /// Every path from the entry block leads through `block`.
    pub is_unconditional: bool,
}

impl<'a> Schedule<'a> {
    pub fn new(flow: &'a Flow, order: &[BlockId], block_count: usize) -> Self {
        let mut blocks = vec![BlockState::default(); block_count];
        for (position, block) in (0..).zip(order) {
            blocks[block.index()].position = position;
        }
        // The first and last positions of the loops that have started.
        let mut loops: Vec<(u32, u32)> = Vec::new();
        for (position, &block) in (0..).zip(order) {
            let sources = flow.predecessors(block).iter().map(|it| blocks[it.index()].position);
            loops.extend(sources.max().map(|last| (position, last)));
            while loops.pop_if(|(_, last)| *last < position).is_some() {}
            blocks[block.index()].loop_start = loops.last().map_or(0, |&(first, _)| first);
        }
        if let Some(entry) = blocks.first_mut() {
            entry.incoming_count = 1;
        }
        Self { flow, blocks, open_path_count: 1, block: BlockId(0), is_unconditional: true }
    }

    pub fn get_position(&self, block: BlockId) -> u32 {
        self.blocks[block.index()].position
    }

    /// Makes `block` the current block, and returns whether it can execute.
    pub fn enter(&mut self, block: BlockId) -> bool {
        self.block = block;
        let incoming_count = self.blocks[block.index()].incoming_count;
        self.is_unconditional = incoming_count == self.open_path_count;
        self.open_path_count -= incoming_count;
        // An irreducible loop can be entered through a block that comes later.
        let is_entry = |&it: &BlockId| self.is_retreating(it) && !self.flow.dominates(block, it);
        incoming_count > 0 || self.flow.predecessors(block).iter().any(is_entry)
    }

    pub fn leave(&mut self, exits: Exits) {
        self.blocks[self.block.index()].exits = exits;
        let successors = match &exits {
            Exits::None => &[],
            Exits::Only(successor) => std::slice::from_ref(successor),
            Exits::All => self.flow.successors(self.block),
        };
        self.open_path_count += u32::from(successors.is_empty());
        for &successor in successors {
            if self.get_position(successor) > self.get_position(self.block) {
                self.blocks[successor.index()].incoming_count += 1;
                self.open_path_count += 1;
            }
        }
    }

    /// Whether `predecessor` is evaluated no earlier than the current block.
    pub fn is_retreating(&self, predecessor: BlockId) -> bool {
        self.get_position(predecessor) >= self.get_position(self.block)
    }

    /// Whether the edge from `predecessor` to the current block can execute.
    pub fn is_executable_from(&self, predecessor: BlockId) -> bool {
        let exits = self.blocks[predecessor.index()].exits;
        exits == Exits::All || exits == Exits::Only(self.block) || self.is_retreating(predecessor)
    }

    pub fn is_dominated_by(&self, block: BlockId) -> bool {
        block == self.block || self.flow.dominates(block, self.block)
    }

    /// Whether code that has not been evaluated yet can run between `dominator` and this point.
    pub fn is_in_loop_after(&self, dominator: BlockId) -> bool {
        self.blocks[self.block.index()].loop_start > self.get_position(dominator)
    }
}
