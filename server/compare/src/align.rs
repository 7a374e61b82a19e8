//! Renames the values of one text after their counterparts in another.
//!
//! One inserted instruction renumbers every later value. After the renaming, a plain line diff
//! shows only that instruction.

use std::hash::Hasher;
use std::ops::Range;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this timeout, the alignment may be worse than the best one.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// A text with the positions of its renamable names.
#[derive(Default)]
pub struct Listing {
    pub text: Vec<u8>,
    /// In order.
    pub names: Vec<NameOccurrence>,
}

pub struct NameOccurrence {
    /// Without the sigil, or the colon of a label.
    pub range: Range<usize>,
    pub namespace: u8,
    pub is_definition: bool,
}

/// A namespace and a name in it.
type NameKey<'a> = (u8, &'a [u8]);

struct Line<'a> {
    listing: &'a Listing,
    range: Range<usize>,
    names: &'a [NameOccurrence],
}

impl Listing {
    pub fn push_name(&mut self, namespace: u8, name: &[u8], is_definition: bool) {
        let range = self.text.len()..self.text.len() + name.len();
        self.text.extend_from_slice(name);
        self.names.push(NameOccurrence { range, namespace, is_definition });
    }

    /// This text with the names of `new`. Distinct names stay distinct.
    pub fn rename_like(&self, new: &Self) -> Vec<u8> {
        let [old_lines, new_lines] = [self, new].map(Self::split_lines);
        let [old_stems, new_stems] = [self, new].map(|listing| {
            FxHashSet::from_iter(listing.names.iter().map(|it| get_stem(listing.get_key(it).1)))
        });
        let shared_stems = &old_stems & &new_stems;
        let [old_hashes, new_hashes] = [&old_lines, &new_lines]
            .map(|lines| Vec::from_iter(lines.iter().map(|line| line.hash_shape(&shared_stems))));
        let deadline = Some(Instant::now() + DIFF_TIMEOUT);
        let operations =
            capture_diff_slices_deadline(Algorithm::Patience, &old_hashes, &new_hashes, deadline);
        let list_line_pairs = |tag: DiffTag| {
            let operations = operations.iter().filter(move |it| it.tag() == tag);
            operations.flat_map(|it| it.old_range().zip(it.new_range()))
        };

        // From the strongest evidence to the weakest.
        let mut renaming = Renaming::default();
        for (tag, is_definition) in
            [(DiffTag::Equal, true), (DiffTag::Equal, false), (DiffTag::Replace, true)]
        {
            for (old_index, new_index) in list_line_pairs(tag) {
                let [old_names, new_names] = [&old_lines[old_index], &new_lines[new_index]]
                    .map(|line| line.list_keys(is_definition));
                old_names.zip(new_names).for_each(|(old, new)| renaming.insert(old, new));
            }
        }
        let all_keys = [self, new]
            .into_iter()
            .flat_map(|listing| listing.names.iter().map(|it| listing.get_key(it)));
        let all_keys = FxHashSet::from_iter(all_keys);

        let counterparts = FxHashMap::from_iter(list_line_pairs(DiffTag::Equal));
        let mut text = Vec::with_capacity(self.text.len());
        for (index, line) in old_lines.iter().enumerate() {
            let renamed = line.rename(|key| renaming.get_name(key, &all_keys));
            let counterpart =
                counterparts.get(&index).map(|&it| &new.text[new_lines[it].range.clone()]);
            let is_same =
                |other: &&[u8]| list_visible_bytes(other).eq(list_visible_bytes(&renamed));
            text.extend_from_slice(counterpart.filter(is_same).unwrap_or(&renamed));
        }
        text
    }

    fn get_key(&self, name: &NameOccurrence) -> NameKey<'_> {
        (name.namespace, &self.text[name.range.clone()])
    }

    fn split_lines(&self) -> Vec<Line<'_>> {
        let (mut end, mut rest) = (0, &self.names[..]);
        let lines = self.text.lines_with_terminator().map(|line| {
            end += line.len();
            let names;
            (names, rest) = rest.split_at(rest.iter().take_while(|it| it.range.end <= end).count());
            Line { listing: self, range: end - line.len()..end, names }
        });
        lines.collect()
    }
}

impl<'a> Line<'a> {
    fn list_keys(&self, is_definition: bool) -> impl Iterator<Item = NameKey<'a>> {
        let names = self.names.iter().filter(move |it| it.is_definition == is_definition);
        names.map(|name| self.listing.get_key(name))
    }

    fn rename(&self, mut get_name: impl FnMut(NameKey<'a>) -> Vec<u8>) -> Vec<u8> {
        let (mut text, mut copied) = (Vec::with_capacity(self.range.len()), self.range.start);
        for name in self.names {
            text.extend_from_slice(&self.listing.text[copied..name.range.start.max(copied)]);
            text.extend(get_name(self.listing.get_key(name)));
            copied = name.range.end;
        }
        text.extend_from_slice(&self.listing.text[copied..self.range.end]);
        text
    }

    /// Ignores spacing and numbering. A name's stem counts if both texts use it.
    fn hash_shape(&self, shared_stems: &FxHashSet<&[u8]>) -> u64 {
        let shape = self.rename(|(_, name)| {
            shared_stems.get(get_stem(name)).map_or_else(Vec::new, |stem| stem.to_vec())
        });
        let mut hasher = FxHasher::default();
        hasher.write(&Vec::from_iter(list_visible_bytes(&shape)));
        hasher.finish()
    }
}

/// A one-to-one map from old names to new ones.
#[derive(Default)]
struct Renaming<'a> {
    new_by_old: FxHashMap<NameKey<'a>, &'a [u8]>,
    taken: FxHashSet<NameKey<'a>>,
}

impl<'a> Renaming<'a> {
    fn insert(&mut self, old: NameKey<'a>, new: NameKey<'a>) {
        if old.0 == new.0 && !self.new_by_old.contains_key(&old) && self.taken.insert(new) {
            self.new_by_old.insert(old, new.1);
        }
    }

    /// A name without a counterpart is kept, unless another value now has it.
    fn get_name(&self, old: NameKey<'a>, all_keys: &FxHashSet<NameKey>) -> Vec<u8> {
        let mut name = self.new_by_old.get(&old).unwrap_or(&old.1).to_vec();
        if !self.new_by_old.contains_key(&old) && self.taken.contains(&old) {
            let start = usize::from(name.starts_with(b"\""));
            while all_keys.contains(&(old.0, &name[..])) {
                name.splice(start..start, *b"old.");
            }
        }
        name
    }
}

/// `add` for `add12`, and nothing for a number.
fn get_stem(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |index| index + 1)]
}

/// The bytes of `line` without the whitespace outside strings.
fn list_visible_bytes(line: &[u8]) -> impl Iterator<Item = u8> {
    let mut is_in_string = false;
    line.iter().copied().filter(move |&byte| {
        is_in_string ^= byte == b'"';
        is_in_string || !byte.is_ascii_whitespace()
    })
}
