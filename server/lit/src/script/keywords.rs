//! Finds the lines with lit's keywords.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::{memchr_iter, memmem};

use crate::lines::find_line_end;

pub const RUN_KEYWORD: &str = "RUN:";

/// After a line that ends in this, lit reads no keyword.
const END_KEYWORD: &str = "END.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Run,
    Define,
    Redefine,
    Requires,
    Unsupported,
    ExpectedFailure,
    AllowRetries,
}

/// `REDEFINE:` precedes its suffix `DEFINE:`.
pub const KEYWORDS: [(&str, Keyword); 7] = [
    (RUN_KEYWORD, Keyword::Run),
    ("REDEFINE:", Keyword::Redefine),
    ("DEFINE:", Keyword::Define),
    ("REQUIRES:", Keyword::Requires),
    ("UNSUPPORTED:", Keyword::Unsupported),
    ("XFAIL:", Keyword::ExpectedFailure),
    ("ALLOW_RETRIES:", Keyword::AllowRetries),
];

impl Keyword {
    /// Whether its position among the `RUN` lines matters.
    pub(super) fn is_ordered(self) -> bool {
        matches!(self, Self::Run | Self::Define | Self::Redefine)
    }
}

#[derive(Clone, Debug)]
pub struct KeywordLine {
    pub keyword: Keyword,
    /// The offset of the keyword.
    pub start: usize,
    /// From the end of the colon to the end of the line.
    pub body: Range<usize>,
    /// Counted from 1.
    pub line_number: usize,
}

impl KeywordLine {
    pub fn range(&self) -> Range<usize> {
        self.start..self.body.end
    }

    /// The body with `%(line)`, `%(line+N)` and `%(line-N)` replaced.
    pub(super) fn expand_body(&self, text: &[u8]) -> String {
        let body = text[self.body.clone()].to_str_lossy();
        let mut segments = body.split("%(line");
        let mut expanded = segments.next().unwrap_or_default().to_owned();
        for segment in segments {
            let replacement = segment.split_once(')').and_then(|(offset, rest)| {
                let offset =
                    if offset.is_empty() { 0 } else { offset.replace(' ', "").parse().ok()? };
                Some(format!("{}{rest}", self.line_number.saturating_add_signed(offset)))
            });
            expanded += &replacement.unwrap_or_else(|| format!("%(line{segment}"));
        }
        expanded
    }
}

pub(super) fn scan(text: &[u8]) -> Vec<KeywordLine> {
    let mut lines: Vec<KeywordLine> = Vec::new();
    let (mut line_number, mut previous_end) = (1, 0);
    for end in memchr_iter(b':', text).map(|colon| colon + 1) {
        let has_uppercase_word = matches!(text[..end], [.., b'A'..=b'Z', _]);
        if has_uppercase_word
            && end > previous_end
            && let Some(&(word, keyword)) =
                KEYWORDS.iter().find(|it| text[..end].ends_with_str(it.0))
        {
            line_number += memchr_iter(b'\n', &text[previous_end..end]).count();
            previous_end = find_line_end(text, end);
            let body = end..end + text[end..previous_end].trim_ascii_end().len();
            lines.push(KeywordLine { keyword, start: end - word.len(), body, line_number });
        }
    }
    let is_end = |&start: &usize| {
        let next = lines.partition_point(|line| line.start <= start);
        let mut rest =
            text[start + END_KEYWORD.len()..].iter().skip_while(|it| b" \t".contains(it));
        rest.next().is_none_or(|byte| b"\r\n".contains(byte))
            && lines[..next].last().is_none_or(|line| line.body.end <= start)
    };
    if let Some(end) = memmem::find_iter(text, END_KEYWORD).find(is_end) {
        lines.retain(|line| line.start < end);
    }
    lines
}
