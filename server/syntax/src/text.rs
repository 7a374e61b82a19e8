//! The text of an open document, and byte offsets as editors and terminals count them.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use ropey::Rope;

/// The unit in which an editor counts columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// A zero-based line and column. Lines end at `\n`, `\r\n` or `\r`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A rope: cloning is free, and edits and conversions take logarithmic time.
///
/// Every offset and position is clamped to the text and moved back to the start of a character.
#[derive(Clone, Debug, Default)]
pub struct Text(Rope);

impl Text {
    pub fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    pub fn len(&self) -> usize {
        self.0.len_bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        let characters = self.characters(range);
        self.0.remove(characters.clone());
        self.0.insert(characters.start, text);
    }

    pub fn slice(&self, range: Range<usize>) -> Cow<'_, str> {
        self.0.slice(self.characters(range)).into()
    }

    /// The whole lines that `range` touches, without the last line break.
    pub fn lines_around(&self, range: Range<usize>) -> Range<usize> {
        let line_of = |offset: usize| self.0.byte_to_line(offset.min(self.len()));
        self.line(line_of(range.start)).start..self.line(line_of(range.end)).end
    }

    pub fn offset(&self, position: Position, encoding: Encoding) -> usize {
        if position.line as usize >= self.0.len_lines() {
            return self.len();
        }
        let line = self.line(position.line as usize);
        let column = (position.column as usize).min(line.len());
        let character = match encoding {
            Encoding::Utf8 => self.character(line.start + column),
            Encoding::Utf16 => {
                let unit = self.utf16_units_before(line.start) + column;
                self.0.utf16_cu_to_char(unit.min(self.0.len_utf16_cu()))
            }
        };
        self.0.char_to_byte(character).min(line.end)
    }

    pub fn position(&self, offset: usize, encoding: Encoding) -> Position {
        self.locate(offset, encoding).0
    }

    /// [`Self::position`] of both ends. For a short range, that takes one search of the rope.
    pub fn locate_range(&self, range: Range<usize>, encoding: Encoding) -> [Position; 2] {
        let (start, rest) = self.locate(range.start, encoding);
        let is_one_column = |byte: &u8| byte.is_ascii() && !matches!(byte, b'\n' | b'\r');
        match range.end.checked_sub(range.start).and_then(|length| rest.get(..length)) {
            Some(text) if text.iter().all(is_one_column) => {
                [start, Position { column: start.column + text.len() as u32, ..start }]
            }
            _ => [start, self.position(range.end, encoding)],
        }
    }

    /// The position of `offset`, and the text from that position to the end of its chunk.
    fn locate(&self, offset: usize, encoding: Encoding) -> (Position, &[u8]) {
        let offset = offset.min(self.len());
        let (chunk, chunk_start, _, lines_before) = self.0.chunk_at_byte(offset);
        let mut within = offset - chunk_start;
        while !chunk.is_char_boundary(within)
            || chunk[..within].ends_with('\r') && chunk[within..].starts_with('\n')
        {
            within -= 1;
        }
        let line = lines_before + ropey::str_utils::byte_to_line_idx(chunk, within);
        let start = match memchr::memrchr2(b'\n', b'\r', &chunk.as_bytes()[..within]) {
            Some(line_break) => chunk_start + line_break + 1,
            None => self.0.line_to_byte(line),
        };
        let end = chunk_start + within;
        let is_ascii = self.0.len_chars() == self.len();
        let column = if encoding == Encoding::Utf8 || is_ascii {
            end - start
        } else {
            self.utf16_units_before(end) - self.utf16_units_before(start)
        };
        (Position { line: line as u32, column: column as u32 }, &chunk.as_bytes()[within..])
    }

    fn line(&self, index: usize) -> Range<usize> {
        let start = self.0.line_to_byte(index);
        let mut end = self.0.line_to_byte(index + 1);
        while end > start && matches!(self.0.byte(end - 1), b'\n' | b'\r') {
            end -= 1;
        }
        start..end
    }

    fn character(&self, offset: usize) -> usize {
        self.0.byte_to_char(offset.min(self.len()))
    }

    fn characters(&self, range: Range<usize>) -> Range<usize> {
        self.character(range.start)..self.character(range.end.max(range.start))
    }

    fn utf16_units_before(&self, offset: usize) -> usize {
        self.0.char_to_utf16_cu(self.character(offset))
    }
}

/// A one-based line and column, as compilers print them. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

/// The lines and columns of some offsets in a file of any bytes, found in one pass over it.
pub struct LineColumns(Vec<(usize, LineColumn)>);

impl LineColumns {
    pub fn new(bytes: &[u8], offsets: impl IntoIterator<Item = usize>) -> Self {
        let mut offsets = Vec::from_iter(offsets);
        offsets.sort_unstable();
        let mut position = LineColumn { line: 1, column: 1 };
        let mut scanned_until = 0;
        let positions = offsets.into_iter().map(|offset| {
            let mut scanned = &bytes[scanned_until..offset.min(bytes.len())];
            scanned_until += scanned.len();
            if let Some(last_break) = scanned.rfind_byte(b'\n') {
                position.line += memchr::memchr_iter(b'\n', scanned).count();
                position.column = 1;
                scanned = &scanned[last_break + 1..];
            }
            position.column +=
                if scanned.is_ascii() { scanned.len() } else { scanned.chars().count() };
            (offset, position)
        });
        Self(positions.collect())
    }

    /// `offset` is one of those given to [`LineColumns::new`].
    pub fn get(&self, offset: usize) -> LineColumn {
        self.0[self.0.partition_point(|&(other, _)| other < offset)].1
    }
}

#[cfg(test)]
mod tests {
    use super::Encoding::{Utf8, Utf16};
    use super::*;

    fn at(line: u32, column: u32) -> Position {
        Position { line, column }
    }

    #[test]
    fn columns_follow_the_encoding() {
        let text = Text::new("é😀x\r\ny\rz\u{c}\u{2028}w");
        assert_eq!(text.position(6, Utf8), at(0, 6));
        assert_eq!(text.position(6, Utf16), at(0, 3));
        assert_eq!(text.position(9, Utf16), at(1, 0));
        assert_eq!(text.position(text.len(), Utf16), at(2, 4));
    }

    #[test]
    fn everything_is_clamped() {
        let text = Text::new("😀\r\nab\n");
        for encoding in [Utf8, Utf16] {
            assert_eq!(text.offset(at(0, 1), encoding), 0);
            assert_eq!(text.offset(at(0, u32::MAX), encoding), 4);
            assert_eq!(text.offset(at(2, 7), encoding), 9);
            assert_eq!(text.offset(at(u32::MAX, 0), encoding), 9);
            assert_eq!(text.position(2, encoding), at(0, 0));
            assert_eq!(text.position(5, encoding), text.position(4, encoding));
            assert_eq!(text.position(99, encoding), at(2, 0));
            assert_eq!(Text::default().position(1, encoding), at(0, 0));
        }
    }

    #[test]
    fn positions_round_trip_across_chunks() {
        let source = "é😀 a\r\n\n".repeat(400) + &"😀".repeat(900) + "\r";
        let text = Text::new(&source);
        for (offset, _) in source.char_indices() {
            let expected = offset - usize::from(source[..offset].ends_with('\r'));
            for encoding in [Utf8, Utf16] {
                assert_eq!(text.offset(text.position(offset, encoding), encoding), expected);
            }
        }
    }

    #[test]
    fn a_range_has_the_positions_of_its_ends() {
        let text = Text::new(&"é😀 abc\r\nde\rf\n".repeat(100));
        for start in 0..text.len() + 2 {
            for end in start.saturating_sub(1)..start + 6 {
                for encoding in [Utf8, Utf16] {
                    let expected = [start, end].map(|offset| text.position(offset, encoding));
                    assert_eq!(text.locate_range(start..end, encoding), expected);
                }
            }
        }
    }

    #[test]
    fn an_edit_does_not_change_clones() {
        let before = Text::new("one\ntwo\nthree");
        let mut after = before.clone();
        after.replace(4..7, "é");
        assert_eq!(after.slice(0..99), "one\né\nthree");
        assert_eq!(before.slice(before.lines_around(5..9)), "two\nthree");
    }

    #[test]
    fn compiler_columns_count_characters_of_any_bytes() {
        let positions = LineColumns::new(b"a\r\n\xc3\xa9\xffb\n", [6, 0, 99]);
        assert_eq!(positions.get(0), LineColumn { line: 1, column: 1 });
        assert_eq!(positions.get(6), LineColumn { line: 2, column: 3 });
        assert_eq!(positions.get(99), LineColumn { line: 3, column: 1 });
    }
}
