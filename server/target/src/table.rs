//! Lookup in a sorted table of tab-separated columns.

use std::ops::RangeInclusive;

use llvet_ir::Version;

/// The rest of each line of `table` that starts with `prefix`.
pub(crate) fn find_lines(
    table: &'static str,
    prefix: String,
) -> impl Iterator<Item = &'static str> {
    lines_from(table, prefix.as_bytes()).map_while(move |line| line.strip_prefix(&prefix))
}

/// The first `N` columns of `line`. Missing ones are empty.
pub(crate) fn split_columns<const N: usize>(line: &str) -> [&str; N] {
    let mut columns = line.split('\t');
    [(); N].map(|()| columns.next().unwrap_or_default())
}

/// Parses `15-19`, or `20-` for a range that includes the latest version.
pub(crate) fn parse_versions(column: &str) -> RangeInclusive<Version> {
    let (first, last) = column.split_once('-').expect("the column is a range of versions");
    let parse = |number: &str| number.parse().map_or(Version::LATEST, Version::of);
    parse(first)..=parse(last)
}

/// The lines of a sorted text from the first that is not less than `key`.
pub fn lines_from(text: &'static str, key: &[u8]) -> std::str::Lines<'static> {
    let bytes = text.as_bytes();
    // Both bounds stay at the start of a line.
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let middle = low.midpoint(high);
        let start = memchr::memrchr(b'\n', &bytes[low..middle]).map_or(low, |at| low + at + 1);
        if &bytes[start..] < key {
            low = memchr::memchr(b'\n', &bytes[middle..]).map_or(high, |at| middle + at + 1);
        } else {
            high = start;
        }
    }
    text[low..].lines()
}
