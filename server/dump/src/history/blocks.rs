//! Relates the blocks in the dump of a loop to those of its function.
//!
//! A loop pass renumbers values in blocks that are not printed, so after the first change blocks
//! are compared loosely.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{is_blank_or_comment, starts_with_label};
use crate::numbers::{hash_block_loosely, hash_renumbered, hash_without_numbers};

type Block = Range<usize>;

/// The blocks in `range` of `text`. A function's `define` line counts as one.
pub(super) fn split_blocks(text: &[u8], range: Range<usize>) -> Vec<Block> {
    let (mut blocks, mut end, mut is_open) = (Vec::<Block>::new(), range.start, false);
    for line in text[range].lines_with_terminator() {
        end += line.len();
        let code = line.trim_ascii();
        if is_blank_or_comment(code) && !code.starts_with(b"; Function Attrs") || code == b"}" {
            is_open = false;
            continue;
        }
        match blocks.last_mut() {
            Some(block) if is_open && !starts_with_label(code) => block.end = end,
            _ => blocks.push(end - line.len()..end),
        }
        is_open = !code.starts_with(b"define ");
    }
    blocks
}

fn get_label(block: &[u8]) -> Option<&[u8]> {
    let line = block.trim_ascii_start().lines().next().filter(|line| starts_with_label(line))?;
    Some(line.split_str("; ").next()?.trim_ascii_end())
}

/// The label of the first block of the loop in a dump.
pub(super) fn find_loop_header(dump: &[u8]) -> Option<&[u8]> {
    get_label(dump.split_once_str("; Loop:")?.1)
}

/// The current blocks of a function, as far as the dumps tell.
pub(super) struct BlockSet<'a> {
    text: &'a [u8],
    /// The blocks of the last whole dump, and their hashes.
    original: Vec<Block>,
    exact_hashes: FxHashSet<u64>,
    /// Built at the first change.
    index: Option<BlockIndex<'a>>,
}

#[derive(Default)]
struct BlockIndex<'a> {
    by_loose_hash: FxHashMap<u64, Vec<Block>>,
    /// Each of these has the latest block with the key.
    by_label: FxHashMap<&'a [u8], Block>,
    by_line_hash: FxHashMap<u64, Block>,
}

impl<'a> BlockIndex<'a> {
    fn insert(&mut self, text: &'a [u8], block: &Block) {
        let text = &text[block.clone()];
        self.by_loose_hash.entry(hash_block_loosely(text)).or_default().push(block.clone());
        self.by_label.extend(get_label(text).map(|label| (label, block.clone())));
        self.by_line_hash
            .extend(text.lines().map(|line| (hash_without_numbers(line), block.clone())));
    }

    fn find_same(&self, block: &[u8]) -> Option<&Block> {
        self.by_loose_hash.get(&hash_block_loosely(block))?.last()
    }

    fn find_counterpart(&self, block: &[u8]) -> Option<Block> {
        let label = get_label(block);
        let by_label = label.and_then(|label| self.by_label.get(label));
        if label.is_some_and(|label| !label[0].is_ascii_digit()) {
            return by_label.cloned();
        }
        let find_most_similar = || {
            let votes = block
                .lines()
                .filter_map(|line| self.by_line_hash.get(&hash_without_numbers(line)))
                .counts();
            let (best, count) =
                votes.into_iter().max_by_key(|&(block, count)| (count, block.start))?;
            (3 * count > block.lines().count()).then_some(best)
        };
        self.find_same(block).or_else(find_most_similar).or(by_label).cloned()
    }
}

impl<'a> BlockSet<'a> {
    pub fn new(text: &'a [u8], function: Range<usize>) -> Self {
        let original = split_blocks(text, function);
        let exact_hashes = original.iter().map(|it| hash_renumbered(&text[it.clone()])).collect();
        Self { text, original, exact_hashes, index: None }
    }

    pub fn contains_blocks(&self, blocks: &[Block]) -> bool {
        blocks.iter().map(|block| &self.text[block.clone()]).all(|block| match &self.index {
            Some(index) => index.find_same(block).is_some(),
            None => self.exact_hashes.contains(&hash_renumbered(block)),
        })
    }

    pub fn contains_function(&self, function: Range<usize>) -> bool {
        self.contains_blocks(&split_blocks(self.text, function))
    }

    fn get_index(&mut self) -> &mut BlockIndex<'a> {
        self.index.get_or_insert_with(|| {
            let mut index = BlockIndex::default();
            self.original.iter().for_each(|block| index.insert(self.text, block));
            index
        })
    }

    /// The current blocks that `new_blocks` most likely replace.
    pub fn find_counterparts(&mut self, new_blocks: &[Block]) -> Vec<Block> {
        let (text, index) = (self.text, self.get_index());
        new_blocks
            .iter()
            .filter_map(|block| index.find_counterpart(&text[block.clone()]))
            .unique()
            .collect()
    }

    pub fn replace(&mut self, old_blocks: &[Block], new_blocks: &[Block]) {
        let (text, index) = (self.text, self.get_index());
        for block in old_blocks {
            index
                .by_loose_hash
                .get_mut(&hash_block_loosely(&text[block.clone()]))
                .and_then(Vec::pop);
        }
        new_blocks.iter().for_each(|block| index.insert(text, block));
    }
}
