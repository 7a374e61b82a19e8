//! Splits a module into chunks that parse independently.
//!
//! A *segment* starts at a line that can only begin a top-level entity. The test depends on that
//! line alone, so an unclosed brace or quote never extends past the next such line. An *item* is a
//! run of segments. Each segment is parsed separately, so their grouping changes no result.

use std::ops::Range;

use bstr::ByteSlice;

use crate::string_or_comment_length;

/// Small enough to check again on each keystroke, large enough to amortize the cost per item.
pub const ITEM_BYTES: usize = 8 * 1024;

/// The items of `text`, which cover all of it.
pub fn split_into_items(text: &[u8]) -> Vec<Range<usize>> {
    let mut items: Vec<Range<usize>> = Vec::new();
    let mut segments = Segments::new(text);
    while let Some(run) = segments.next_run(ITEM_BYTES).or_else(|| segments.next()) {
        match items.last_mut() {
            Some(item) if run.end - item.start <= ITEM_BYTES => item.end = run.end,
            _ => items.push(run),
        }
    }
    items
}

/// The segments of `text`, which cover all of it.
pub fn split_into_segments(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    Segments::new(text)
}

/// Whether a `/*` is never closed, so that a later `*/` would change the split of `text`.
pub fn has_open_comment(text: &[u8]) -> bool {
    let mut segments = Segments::new(text);
    segments.next_comment_start.is_some() && {
        segments.by_ref().for_each(drop);
        segments.has_open_comment
    }
}

pub(crate) struct Segments<'a> {
    text: &'a [u8],
    start: usize,
    /// The next `/*`, which may yet turn out to be inside a string or a line comment.
    next_comment_start: Option<usize>,
    has_open_comment: bool,
}

impl<'a> Segments<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self { text, start: 0, next_comment_start: text.find("/*"), has_open_comment: false }
    }

    /// The whole segments within the next `bytes`, searched from the far end so that most lines
    /// are not read. `None` if there are none, or if a block comment could hide a line.
    fn next_run(&mut self, bytes: usize) -> Option<Range<usize>> {
        let (start, limit) = (self.start, self.start + bytes);
        if self.next_comment_start.is_some_and(|comment_start| comment_start < limit) {
            return None;
        }
        let newlines = memchr::memrchr_iter(b'\n', self.text.get(start..limit)?);
        let mut lines = newlines.map(|newline| start + newline + 1);
        self.start = lines.find(|&line| starts_entity(&self.text[line..]))?;
        Some(start..self.start)
    }

    /// Where the next line starts that is not inside a block comment.
    fn next_line(&mut self, mut position: usize) -> usize {
        let mut end = next_line_start(self.text, position);
        while self.next_comment_start.is_some_and(|comment_start| comment_start < end) {
            position = match find_comment_start(&self.text[position..end]) {
                None => end,
                Some(comment_start) => {
                    let Some(length) =
                        string_or_comment_length(&self.text[position + comment_start..])
                    else {
                        self.has_open_comment = true;
                        self.next_comment_start = None;
                        break;
                    };
                    let after = position + comment_start + length;
                    if after > end {
                        end = next_line_start(self.text, after);
                    }
                    after
                }
            };
            self.next_comment_start =
                self.text[position..].find("/*").map(|distance| position + distance);
        }
        end
    }
}

impl Iterator for Segments<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let start = self.start;
        while self.start < self.text.len() {
            self.start = self.next_line(self.start);
            if starts_entity(&self.text[self.start..]) {
                break;
            }
        }
        (start < self.start).then_some(start..self.start)
    }
}

pub(crate) fn next_line_start(text: &[u8], position: usize) -> usize {
    memchr::memchr(b'\n', &text[position..]).map_or(text.len(), |distance| position + distance + 1)
}

/// The first `/*` in a line that is outside strings and `;` comments.
fn find_comment_start(line: &[u8]) -> Option<usize> {
    let mut position = 0;
    loop {
        let distance = position + memchr::memchr3(b'"', b';', b'/', &line[position..])?;
        position = distance + 1;
        match line[distance..] {
            [b'"', ..] => position += memchr::memchr(b'"', &line[position..])? + 1,
            [b';', ..] => return None,
            [_, b'*', ..] => return Some(distance),
            _ => {}
        }
    }
}

/// Whether the first line of `text` can only be the start of a top-level entity.
pub fn starts_entity(text: &[u8]) -> bool {
    let line = skip_blanks(text);
    let after_equals = || skip_blanks(skip_name(&line[1..])).strip_prefix(b"=").map(skip_blanks);
    let after = |word| after_word(line, word).map(skip_blanks);
    match line.first() {
        Some(b'@' | b'!' | b'$' | b'^') => after_equals().is_some(),
        Some(b'%') => after_equals().and_then(|rest| after_word(rest, "type")).is_some(),
        Some(b'd') => after("define").or(after("declare")).is_some(),
        Some(b'a') => after("attributes").is_some(),
        Some(b's') => after("source_filename").is_some(),
        Some(b'm') => after("module").is_some_and(|rest| rest.starts_with(b"asm")),
        Some(b't') => after("target")
            .is_some_and(|rest| rest.starts_with(b"triple") || rest.starts_with(b"datalayout")),
        _ => false,
    }
}

/// What follows `word`, unless it is only the start of a longer word or of a label.
fn after_word<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    text.strip_prefix(word.as_bytes())
        .filter(|rest| rest.first().is_none_or(|&next| !is_name_byte(next) && next != b':'))
}

pub(crate) fn skip_blanks(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
}

pub(crate) fn skip_name(text: &[u8]) -> &[u8] {
    match text {
        [b'"', rest @ ..] => match memchr::memchr2(b'"', b'\n', rest) {
            Some(end) if rest[end] == b'"' => &rest[end + 1..],
            _ => text,
        },
        _ => &text[text.iter().take_while(|&&byte| is_name_byte(byte)).count()..],
    }
}

/// Whether the byte may be part of a name without quotes.
pub fn is_name_byte(byte: u8) -> bool {
    // Mangled names mix letters and digits in a way that branches cannot predict.
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn segments(text: &str) -> Vec<&str> {
        Segments::new(text.as_bytes()).map(|range| &text[range]).collect()
    }

    #[test]
    fn only_entities_start_segments() {
        let function = "define void @f() {\ndeclare:\n  %t = add i8 1,\n @g\n  \"unclosed\n";
        let expected = ["; top\n", function, "  %t = type {}\n", "!0 = !{}"];
        assert_eq!(segments(&expected.concat()), expected);
    }

    #[test]
    fn items_are_whole_segments_that_fit() {
        let function = |lines| format!("define void @f() {{\n{}}}\n", "  %x = a\n".repeat(lines));
        let comment = format!("/*\n{}*/\n", "@hidden = 1\n".repeat(1_000));
        let text = [function(9).repeat(200), function(2_000), comment, function(9).repeat(200)];
        let text = text.concat();
        let items = split_into_items(text.as_bytes());
        let item_segments: Vec<_> =
            items.iter().map(|item| segments(&text[item.clone()])).collect();
        assert_eq!(item_segments.concat(), segments(&text));
        for (item, segments) in items.iter().zip(item_segments) {
            assert!(item.len() <= ITEM_BYTES || segments.len() == 1);
        }
    }

    #[test]
    fn block_comments_hide_entities_only_when_closed() {
        let expected = ["@a = \"/*\" ; /*\n", "@b = /*\n@c = */ 1\n", "@d = /*\n", "@e = 1\n"];
        assert_eq!(segments(&expected.concat()), expected);
        assert!(has_open_comment(expected.concat().as_bytes()));
        assert!(!has_open_comment(expected[..2].concat().as_bytes()));
    }
}
