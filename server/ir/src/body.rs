//! The body of a function, with its local names resolved.

use std::ops::{Index, Range};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::uses::User;
use crate::{
    Call, DebugRecordKind, Instruction, MetadataOperand, Name, Operand, Span, Spanned, Type,
};

macro_rules! index_types {
    ($($id:ident => $list:ident: $element:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Body {
            type Output = $element;

            fn index(&self, id: $id) -> &$element {
                &self.$list[id.index()]
            }
        }
    )*};
}

index_types! {
    LocalId => locals: Local,
    BlockId => blocks: Block,
    InstructionId => instructions: Instruction,
}

impl LocalId {
    /// The placeholder in an operand until its body is linked.
    pub const UNLINKED: Self = Self(u32::MAX);
}

#[derive(Debug, Default)]
pub struct Body {
    /// The parameters, in order; then the other names, in order of first occurrence.
    pub locals: Vec<Local>,
    /// In the order of the text, as are the instructions. The first is the entry block.
    pub blocks: Vec<Block>,
    pub instructions: Vec<Instruction>,
    pub records: Vec<DebugRecord>,
    pub use_list_orders: Vec<UseListOrder>,
    pub naming_errors: Vec<NamingError>,
    pub has_syntax_errors: bool,
    /// A statement that did not parse may have been a terminator, a label or a phi, so
    /// nothing may be concluded from a missing edge.
    pub has_uncertain_flow: bool,
    pub(crate) blocks_by_name: OnceLock<FxHashMap<Name, BlockId>>,
    pub(crate) users: OnceLock<Vec<(LocalId, User)>>,
}

#[derive(Debug)]
pub struct Local {
    /// An unnamed value or block has the number that LLVM gives it.
    pub name: Name,
    /// Unknown if the local is undefined, defined twice, or the name of a `void` instruction.
    pub ty: Type,
    pub definition: Definition,
    /// Its name in its definition (a label with its colon); empty, at the start of the definition,
    /// if that has no explicit name; its first use if it is undefined.
    pub span: Span,
    /// Its name is defined more than once, so its uses may mean another definition.
    pub is_ambiguous: bool,
    /// Some instruction has it as an operand.
    pub is_used: bool,
}

impl Local {
    /// Sorts definitions as they are numbered. An unnamed block starts where its first value does.
    pub fn position(&self) -> (u32, bool) {
        (self.span.start, !matches!(self.definition, Definition::Block(_)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    Parameter(u32),
    Instruction(InstructionId),
    Block(BlockId),
}

/// A block starts at a label or after a terminator. It may be empty or lack its terminator.
#[derive(Debug)]
pub struct Block {
    pub local: LocalId,
    pub label: Option<Span>,
    pub instructions: Range<usize>,
}

/// A debug record, such as `#dbg_value(…)`.
#[derive(Clone, Debug)]
pub struct DebugRecord {
    /// `None` for a name that no version has: any word that starts with `dbg_` parses.
    pub kind: Option<DebugRecordKind>,
    /// `#dbg_value`.
    pub name_span: Span,
    pub span: Span,
    pub operands: Box<[MetadataOperand]>,
    pub block: BlockId,
    /// The index of the next instruction, which is past its block if none follows.
    pub before: usize,
}

#[derive(Debug)]
pub struct UseListOrder {
    /// For `uselistorder_bb`, the function.
    pub value: Operand,
    /// The block of a `uselistorder_bb`.
    pub block: Option<Spanned<Name>>,
    pub indices: Vec<Spanned<u64>>,
    pub span: Span,
}

/// A definition whose name or number conflicts with earlier definitions.
#[derive(Clone, Copy, Debug)]
pub enum NamingError {
    /// `local` has the same non-numeric name as `first`.
    Duplicate { local: LocalId, first: LocalId },
    /// `local` has an explicit number other than `expected`. LLVM 22 accepts a higher one.
    Number { local: LocalId, actual: u32, expected: u32 },
}

impl Body {
    /// Discards the indexes that are built on demand. Call it after changing the body.
    pub fn clear_indexes(&mut self) {
        (self.blocks_by_name, self.users) = Default::default();
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.indexed_calls().map(|(_, call)| call)
    }

    /// Each call with its instruction index.
    pub fn indexed_calls(&self) -> impl Iterator<Item = (usize, Call<'_>)> {
        self.instructions.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_call()?)))
    }

    pub fn instructions_of(&self, block: BlockId) -> &[Instruction] {
        &self.instructions[self[block].instructions.clone()]
    }

    pub fn terminator(&self, block: BlockId) -> Option<&Instruction> {
        self.instructions_of(block).last().filter(|last| last.opcode.is_terminator())
    }

    pub fn block_name(&self, block: BlockId) -> &Name {
        &self[self[block].local].name
    }

    pub fn block_named(&self, name: &Name) -> Option<BlockId> {
        let by_name = || {
            self.block_ids().rev().map(|block| (self.block_name(block).clone(), block)).collect()
        };
        self.blocks_by_name.get_or_init(by_name).get(name).copied()
    }

    /// The block that an operand names.
    pub fn block_of(&self, operand: &Operand) -> Option<BlockId> {
        match self[operand.local()?].definition {
            Definition::Block(block) => Some(block),
            _ => None,
        }
    }

    /// The instruction whose result an operand names.
    pub fn definition_of(&self, operand: &Operand) -> Option<&Instruction> {
        match self[operand.local()?].definition {
            Definition::Instruction(instruction) => Some(&self[instruction]),
            _ => None,
        }
    }

    /// The last instruction that starts at or before an offset in the function's item.
    pub fn instruction_at(&self, offset: u32) -> Option<InstructionId> {
        let after = self.instructions.partition_point(|candidate| candidate.span.start <= offset);
        after.checked_sub(1).map(|index| InstructionId(index as u32))
    }

    /// Applies [`Operand::walk`] to every operand, in debug records and attachments too.
    pub fn walk_operands<'a>(&'a self, visit: &mut impl FnMut(&'a Operand)) {
        for instruction in &self.instructions {
            instruction.operands.iter().for_each(|operand| operand.walk(visit));
            instruction.attachments.iter().for_each(|attached| attached.node.walk_values(visit));
        }
        let in_records = self.records.iter().flat_map(|record| &record.operands);
        in_records.for_each(|operand| operand.walk_values(visit));
        self.use_list_orders.iter().for_each(|order| order.value.walk(visit));
    }
}
