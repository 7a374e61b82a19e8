//! The definitions of many files, in flat arrays that a search scans in about a millisecond.

mod scan;

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use llvet_ir::Name;
use llvet_syntax::Position;
use memchr::memmem;
use rustc_hash::FxHashMap;

pub use scan::{Definition, scan_definitions};

use crate::limits::MAX_INDEXED_NAME_BYTES;
use crate::navigate::symbols::SymbolKind;

#[derive(Default)]
pub struct SymbolIndex {
    entries: Vec<Entry>,
    /// For each entry, a bit for each character in its names. Zero if the entry was removed.
    masks: Vec<u64>,
    /// For each entry its name and any demangled name, with a line feed before and after each.
    names: String,
    /// `names` in ASCII lowercase.
    lowercase_names: String,
    /// The range of `entries` for each file.
    files: FxHashMap<Arc<str>, Range<usize>>,
    removed_count: usize,
}

#[derive(Clone)]
pub struct Entry {
    pub file: Arc<str>,
    pub kind: SymbolKind,
    /// The range of the name in the file.
    pub range: Range<Position>,
    is_exported: bool,
    /// A range of [`SymbolIndex::names`].
    names: Range<usize>,
}

impl SymbolIndex {
    /// Replaces the definitions of `file`. Returns `false`, and leaves the file out, if they would
    /// exceed [`MAX_INDEXED_NAME_BYTES`].
    pub fn insert(&mut self, file: Arc<str>, definitions: Vec<Definition>) -> bool {
        self.remove(&file);
        let first = self.entries.len();
        for Definition { name, demangled, kind, is_exported, range } in definitions {
            let demangled = demangled.map(|it| it + "\n").unwrap_or_default();
            let entry = Entry { file: file.clone(), kind, range, is_exported, names: 0..0 };
            self.push(entry, &format!("\n{name}\n{demangled}"));
        }
        self.files.insert(file.clone(), first..self.entries.len());
        let is_within_limit = self.names.len() <= MAX_INDEXED_NAME_BYTES;
        if !is_within_limit {
            self.remove(&file);
        }
        is_within_limit
    }

    fn push(&mut self, entry: Entry, names: &str) {
        let start = self.names.len();
        self.names += names;
        self.lowercase_names += names;
        self.lowercase_names[start..].make_ascii_lowercase();
        self.masks.push(compute_mask(&self.lowercase_names[start..]));
        self.entries.push(Entry { names: start..self.names.len(), ..entry });
    }

    pub fn remove(&mut self, file: &str) {
        let Some(range) = self.files.remove(file) else { return };
        self.removed_count += range.len();
        self.masks[range].fill(0);
        if 2 * self.removed_count > self.entries.len() {
            self.compact();
        }
    }

    fn compact(&mut self) {
        let old = std::mem::take(self);
        for (file, range) in old.files.into_iter().sorted_by_key(|(_, range)| range.start) {
            let first = self.entries.len();
            for entry in &old.entries[range] {
                self.push(entry.clone(), &old.names[entry.names.clone()]);
            }
            self.files.insert(file, first..self.entries.len());
        }
    }

    /// The name with its sigil, and the demangled name.
    pub fn get_names(&self, entry: &Entry) -> (String, Option<&str>) {
        let mut names = self.names[entry.names.clone()].split_terminator('\n').skip(1);
        (format!("{}{}", entry.get_sigil(), names.next().unwrap_or_default()), names.next())
    }

    /// The matches of `query` from the best to the worst, with the ranks of
    /// [`crate::navigate::symbols::search`]. It is lazy, so take only as many as needed.
    pub fn search(&self, query: &str) -> impl Iterator<Item = (u8, &Entry)> {
        let query = query.trim().to_ascii_lowercase();
        let sigil = query.chars().next().filter(|first| matches!(first, '@' | '%'));
        let query = query[usize::from(sigil.is_some())..].to_owned();
        let needles = [format!("\n{query}\n"), format!("\n{query}"), query.clone()];
        let substrings = (0..).zip(needles).flat_map(|(rank, needle)| {
            self.find_containing(&self.lowercase_names, &needle).map(move |index| (rank, index))
        });
        let required = compute_mask(&query) | compute_mask("\n");
        let subsequences = self.masks.iter().positions(move |mask| mask & required == required);
        let subsequences = subsequences.filter(move |&index| {
            let mut names = self.lowercase_names[self.entries[index].names.clone()].bytes();
            query.bytes().all(|expected| names.any(|byte| byte == expected))
        });
        substrings
            .chain(subsequences.map(|index| (3, index)))
            .unique_by(|&(_, index)| index)
            .map(|(rank, index)| (rank, &self.entries[index]))
            .filter(move |(_, entry)| sigil.is_none_or(|sigil| sigil == entry.get_sigil()))
    }

    /// The definitions that a declaration of `name` in another module can link to.
    pub fn find_exported(&self, name: &Name) -> impl Iterator<Item = &Entry> {
        let needle = format!("\n{name}\n");
        let entries = self.find_containing(&self.names, &needle).map(|index| &self.entries[index]);
        entries
            .filter(move |it| it.is_exported && self.names[it.names.clone()].starts_with(&needle))
    }

    /// The indices of the entries whose part of `names` contains `needle`.
    fn find_containing<'a>(
        &'a self,
        names: &'a str,
        needle: &str,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let finder = memmem::Finder::new(needle).into_owned();
        let mut next_index = 0;
        let indices = std::iter::from_fn(move || {
            let start = self.entries.get(next_index)?.names.start;
            let offset = start + finder.find(&names.as_bytes()[start..])?;
            next_index = self.entries.partition_point(|entry| entry.names.start <= offset);
            Some(next_index - 1)
        });
        indices.filter(|&index| self.masks[index] != 0)
    }
}

impl Entry {
    fn get_sigil(&self) -> char {
        if self.kind == SymbolKind::Type { '%' } else { '@' }
    }
}

fn compute_mask(text: &str) -> u64 {
    // Lowercase letters and digits get distinct bits.
    let get_bit = |byte: u8| if byte.is_ascii_lowercase() { byte - b'a' } else { 26 + byte % 38 };
    text.bytes().fold(0, |mask, byte| mask | 1 << get_bit(byte))
}
