//! Maps offsets between a text and the same text with some ranges replaced.

use std::ops::Range;

/// The replacements in order, each as its old and new range.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rewrite(Vec<[Range<usize>; 2]>);

const BEFORE: usize = 0;
const AFTER: usize = 1;

impl Rewrite {
    /// The new text. The ranges are in order and do not overlap.
    pub fn apply(
        text: &[u8],
        replacements: impl IntoIterator<Item = (Range<usize>, impl AsRef<[u8]>)>,
    ) -> (Vec<u8>, Self) {
        let mut new = Vec::with_capacity(text.len());
        let mut ranges = Vec::new();
        let mut copied = 0;
        for (range, replacement) in replacements {
            new.extend_from_slice(&text[copied..range.start]);
            let start = new.len();
            new.extend_from_slice(replacement.as_ref());
            copied = range.end;
            ranges.push([range, start..new.len()]);
        }
        new.extend_from_slice(&text[copied..]);
        (new, Self(ranges))
    }

    pub fn forward(&self, range: Range<usize>) -> Range<usize> {
        self.map(range, BEFORE, AFTER)
    }

    pub fn back(&self, range: Range<usize>) -> Range<usize> {
        self.map(range, AFTER, BEFORE)
    }

    /// Whether a range of the new text overlaps a replacement.
    pub fn overlaps(&self, range: &Range<usize>) -> bool {
        let next = self.0.partition_point(|replacement| replacement[AFTER].end <= range.start);
        self.0.get(next).is_some_and(|replacement| replacement[AFTER].start < range.end)
    }

    /// An endpoint inside a replaced range is extended to include the whole replacement.
    fn map(&self, range: Range<usize>, from: usize, to: usize) -> Range<usize> {
        let start =
            match self.0[..self.0.partition_point(|it| it[from].start <= range.start)].last() {
                None => range.start,
                Some(replacement) if range.start < replacement[from].end => replacement[to].start,
                Some(replacement) => replacement[to].end + (range.start - replacement[from].end),
            };
        let end = match self.0[..self.0.partition_point(|it| it[from].start < range.end)].last() {
            _ if range.is_empty() => start,
            None => range.end,
            Some(replacement) => {
                replacement[to].end + range.end.saturating_sub(replacement[from].end)
            }
        };
        start..end
    }
}

/// The ranges of `old` and `new` outside which the two are equal.
///
/// In UTF-8 text, both end on character boundaries.
pub fn differing_ranges(old: &[u8], new: &[u8]) -> (Range<usize>, Range<usize>) {
    let continues =
        |text: &[u8], offset: usize| text.get(offset).is_some_and(|byte| byte >> 6 == 2);
    let mut start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    while start > 0 && (continues(old, start) || continues(new, start)) {
        start -= 1;
    }
    let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let mut tail = from_the_end.take_while(|(old, new)| old == new).count();
    while continues(old, old.len() - tail) {
        tail -= 1;
    }
    (start..old.len() - tail, start..new.len() - tail)
}
