//! Splits a long body into chunks that parse independently.

use std::hash::BuildHasher;
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::split::{ITEM_BYTES, skip_blanks, skip_name};

/// The average number of named results in a chunk.
const RESULTS_PER_CHUNK: u64 = 128;
/// A longer chunk is split further, into chunks of about `LINES_PER_CHUNK` lines.
const LONG_CHUNK_BYTES: usize = 4 * ITEM_BYTES;
const LINES_PER_CHUNK: u64 = 128;
/// The golden ratio, whose multiples spread consecutive numbers evenly.
const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Splits before lines that name a result. The split depends on the end of that name, not on the
/// line's offset, so that an edit leaves the other chunks unchanged.
pub fn split_body(text: &[u8], body: Range<u32>) -> Vec<Range<u32>> {
    let inside = &text[body.start as usize..body.end as usize];
    if inside.len() <= 2 * ITEM_BYTES {
        return vec![body];
    }
    let unsplittable_ranges = [find_multiline_strings(inside), find_block_comments(inside)];
    let is_boundary = |equals: &usize| {
        let name_end = inside[..*equals].last_chunk().map(|&bytes| u64::from_be_bytes(bytes));
        name_end
            .is_some_and(|bytes| bytes.wrapping_mul(HASH_MULTIPLIER) < u64::MAX / RESULTS_PER_CHUNK)
    };
    let mut searched = 0;
    let lines = memchr::memchr_iter(b'=', inside).filter(is_boundary).filter_map(|equals| {
        let from = std::mem::replace(&mut searched, equals);
        let line = from + memchr::memrchr(b'\n', &inside[from..equals])? + 1;
        starts_with_result(&inside[line..=equals]).then_some(line)
    });
    let is_splittable = |line: &usize| !unsplittable_ranges.iter().any(|it| it.contains(line));
    let (mut boundaries, mut start) = (vec![0], 0);
    for end in lines.filter(is_splittable).chain([inside.len()]) {
        if end - start > LONG_CHUNK_BYTES {
            boundaries.extend(
                find_boundaries_without_results(&inside[start..end])
                    .map(|boundary| start + boundary)
                    .filter(is_splittable),
            );
        }
        boundaries.push(end);
        start = end;
    }
    let ends = boundaries.into_iter().map(|boundary| body.start + boundary as u32);
    ends.array_windows().map(|[start, end]| start..end).collect()
}

/// Split offsets for a range with few named results, by a line's hash or else the line count.
fn find_boundaries_without_results(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut count = 0;
    let starts = memchr::memchr_iter(b'\n', text).map(|newline| newline + 1);
    starts.array_windows().filter_map(move |[previous, start]| {
        count += 1;
        let before = &text[previous..start];
        let is_boundary = || FxBuildHasher.hash_one(before).is_multiple_of(LINES_PER_CHUNK);
        let should_split =
            count > 4 * LINES_PER_CHUNK || count > LINES_PER_CHUNK / 4 && is_boundary();
        (should_split && starts_instruction(before, &text[start..])).then(|| {
            count = 0;
            start
        })
    })
}

/// Whether `line` certainly starts an instruction: it must not continue a `%x =` or a `tail` in the
/// line `before`.
fn starts_instruction(before: &[u8], line: &[u8]) -> bool {
    const PREFIXES: [&str; 5] = ["store ", "call ", "tail call ", "br ", "ret "];
    let before = before.trim_ascii();
    PREFIXES.iter().any(|prefix| skip_blanks(line).starts_with(prefix.as_bytes()))
        && !before.is_empty()
        && !before.contains(&b';')
        && !["=", "tail", "/"].iter().any(|end| before.ends_with(end.as_bytes()))
}

fn starts_with_result(line: &[u8]) -> bool {
    skip_blanks(line).strip_prefix(b"%").is_some_and(|name| {
        let rest = skip_name(name);
        rest.len() < name.len() && skip_blanks(rest) == b"="
    })
}

/// From the first line with a quote that it does not close to the last.
fn find_multiline_strings(text: &[u8]) -> Range<usize> {
    let mut quotes = memchr::memchr_iter(b'"', text).peekable();
    let unpaired = std::iter::from_fn(|| {
        loop {
            let open = quotes.next()?;
            if quotes.next_if(|&close| text[open..close].find_byte(b'\n').is_none()).is_none() {
                return Some(open);
            }
        }
    });
    unpaired.minmax().into_option().map_or(0..0, |(first, last)| first..last)
}

fn find_block_comments(text: &[u8]) -> Range<usize> {
    text.find("/*").and_then(|first| Some(first..text.rfind("*/")?)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_text(text: &str) -> Vec<&str> {
        let chunks = split_body(text.as_bytes(), 0..text.len() as u32).into_iter();
        chunks.map(|chunk| &text[chunk.start as usize..chunk.end as usize]).collect()
    }

    #[test]
    fn a_body_without_results_is_split_too() {
        let varied = (0..20_000).map(|number| format!("  call void @g(i32 {number})\n")).join("");
        for text in [&varied, &"  store i8 0, ptr @g\n".repeat(20_000)] {
            assert_eq!(split_text(text).concat(), *text);
            assert!(split_text(text).iter().all(|chunk| chunk.lines().count() < 600));
        }
        let edited = varied.replace("7777)\n", "7777)\n  ret void\n");
        let (before, after) = (split_text(&varied), split_text(&edited));
        assert!((2..10).contains(&after.iter().filter(|chunk| !before.contains(chunk)).count()));
    }

    #[test]
    fn an_edit_changes_one_chunk() {
        let text = (0..20_000).map(|number| format!("  %{number} = add i8 1, 1\n")).join("");
        let before = split_text(&text);
        assert!((80..320).contains(&before.len()), "{}", before.len());
        assert!(before.iter().all(|chunk| chunk.lines().count() < 2_000));
        for inserted in ["\"", "/*", "\n  ret void\n"] {
            let edited = text.replace("%7777 = add", &format!("%7777 = add{inserted}"));
            let after = split_text(&edited);
            assert_eq!(after.concat(), edited);
            assert_eq!(before.iter().zip_eq(after).filter(|(old, new)| *old != new).count(), 1);
        }
    }
}
