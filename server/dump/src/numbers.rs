//! Hashes and lists printed IR independently of the numbers that LLVM's printer assigns.

use std::hash::Hasher;
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_compare::{Listing, NameOccurrence};
use llvet_ir::parse_name_number;
use rustc_hash::{FxHashMap, FxHasher};

pub(crate) const GROUP: u8 = b'#';
const LOCAL: u8 = b'%';

pub(crate) struct Number {
    pub sigil: u8,
    pub value: u32,
    /// Of the digits.
    pub range: Range<usize>,
}

/// The `!7` and `#3` outside strings, and with `includes_locals` also `%5` and the label `5:`.
pub(crate) fn find_numbers(text: &[u8], includes_locals: bool) -> impl Iterator<Item = Number> {
    let read = move |sigil: u8, start: usize| {
        let end = start + text[start..].iter().take_while(|it| it.is_ascii_digit()).count();
        Some(Number { sigil, value: parse_name_number(&text[start..end])?, range: start..end })
    };
    let read_label =
        move |start| read(LOCAL, start).filter(|it| text.get(it.range.end) == Some(&b':'));
    let mut position = 0;
    let rest = std::iter::from_fn(move || {
        loop {
            let rest = &text[position..];
            let index = position
                + match includes_locals {
                    true => rest
                        .iter()
                        .position(|byte| matches!(byte, b'!' | b'#' | b'"' | b'%' | b'\n'))?,
                    false => memchr::memchr3(b'!', b'#', b'"', rest)?,
                };
            position = index + 1;
            let number = match text[index] {
                b'"' => {
                    position += memchr::memchr2(b'"', b'\n', &text[position..])? + 1;
                    None
                }
                b'\n' => read_label(position),
                GROUP if !text[..index].ends_with(b" ") => None,
                sigil => read(sigil, position),
            };
            if number.is_some() {
                return number;
            }
        }
    });
    read_label(0).filter(|_| includes_locals).into_iter().chain(rest)
}

/// Hashes `text` with each of `numbers` replaced by the result of `renumber`.
fn hash_with(
    text: &[u8],
    numbers: impl Iterator<Item = Number>,
    mut renumber: impl FnMut(&Number) -> usize,
) -> u64 {
    let (mut hasher, mut position) = (FxHasher::default(), 0);
    for number in numbers {
        hasher.write(&text[position..number.range.start]);
        hasher.write_usize(renumber(&number));
        position = number.range.end;
    }
    hasher.write(&text[position..]);
    hasher.finish()
}

/// Numbers each name by its first occurrence.
#[derive(Default)]
struct Interner(FxHashMap<(u8, u32), usize>);

impl Interner {
    fn intern(&mut self, number: &Number) -> usize {
        let count = self.0.len();
        *self.0.entry((number.sigil, number.value)).or_insert(count)
    }
}

/// Equal for texts that differ only in the numbering of metadata and attribute groups.
pub(crate) fn hash_renumbered(text: &[u8]) -> u64 {
    let mut interner = Interner::default();
    hash_with(text, find_numbers(text, false), |number| interner.intern(number))
}

/// Like [`hash_renumbered`], and also equal if values are renumbered without a change of their
/// order. The comment that lists a block's predecessors is ignored.
pub(crate) fn hash_block_loosely(block: &[u8]) -> u64 {
    let (first_line, rest) = block.split_at(block.find_byte(b'\n').unwrap_or(block.len()));
    let label = first_line.split_str("; ").next().unwrap_or_default().trim_ascii_end();
    let text = [label, rest].concat();
    let numbers = find_numbers(&text, true).collect_vec();
    let locals = numbers.iter().filter(|it| it.sigil == LOCAL).map(|it| it.value);
    let (locals, mut interner) =
        (locals.sorted_unstable().dedup().collect_vec(), Interner::default());
    hash_with(&text, numbers.into_iter(), |number| match number.sigil {
        LOCAL => locals.partition_point(|&value| value < number.value),
        _ => interner.intern(number),
    })
}

pub(crate) fn hash_without_numbers(text: &[u8]) -> u64 {
    hash_with(text, find_numbers(text, true), |_| 0)
}

pub(crate) fn create_listing(text: Vec<u8>, includes_locals: bool) -> Listing {
    let names = find_numbers(&text, includes_locals).map(|Number { sigil, range, .. }| {
        let after = &text[range.end..];
        let is_definition = after.starts_with(b" = ") || after.starts_with(b":");
        NameOccurrence { range, namespace: sigil, is_definition }
    });
    Listing { names: names.collect(), text }
}
