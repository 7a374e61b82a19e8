//! Finds directives: an enabled prefix, an optional suffix and modifier, and a colon.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::limits::MAX_DIRECTIVE_BYTES;
use crate::lines::{find_line_end, trim_range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    Plain,
    Next,
    Same,
    Not,
    Dag,
    Label,
    Empty,
    Count,
    /// `-COUNT-` without a positive number.
    InvalidCount,
    /// Such as `-NOT-NEXT`.
    InvalidNot,
}

/// What may follow a prefix and a hyphen, besides `COUNT-n`.
pub const SUFFIXES: [(&str, DirectiveKind); 6] = [
    ("NEXT", DirectiveKind::Next),
    ("LABEL", DirectiveKind::Label),
    ("SAME", DirectiveKind::Same),
    ("NOT", DirectiveKind::Not),
    ("DAG", DirectiveKind::Dag),
    ("EMPTY", DirectiveKind::Empty),
];

#[derive(Clone, Debug)]
pub struct Directive<'a> {
    pub prefix: &'a str,
    pub kind: DirectiveKind,
    /// It has the modifier `{LITERAL}`.
    pub is_literal: bool,
    /// Such as `CHECK-NEXT:`.
    pub keyword: Range<usize>,
    /// The rest of the line, without surrounding white space.
    pub pattern: Range<usize>,
    pub line_end: usize,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// The directives whose prefix is a key of `prefixes`.
pub fn scan<'a, T>(text: &'a [u8], prefixes: &FxHashMap<&str, T>) -> Vec<Directive<'a>> {
    let mut is_initial = [false; 256];
    prefixes
        .keys()
        .filter_map(|it| it.bytes().next())
        .for_each(|it| is_initial[usize::from(it)] = true);
    let (mut directives, mut line_end, mut pattern_end) = (Vec::new(), 0, 0);
    for colon in memchr::memchr_iter(b':', text) {
        let before = &text[colon.saturating_sub(MAX_DIRECTIVE_BYTES)..colon];
        let head = strip_modifiers(before).unwrap_or(before);
        let word = &head[head.iter().rposition(|&it| !is_word_byte(it)).map_or(0, |it| it + 1)..];
        if !word.first().is_some_and(|&initial| is_initial[usize::from(initial)]) {
            continue;
        }
        let (is_literal, word) = (head.len() < before.len(), word.to_str().unwrap_or_default());
        let start = colon - (before.len() - head.len()) - word.len();
        for (prefix, kind) in split_word(word).filter(|(prefix, _)| prefixes.contains_key(prefix)) {
            if colon >= line_end {
                line_end = find_line_end(text, colon);
                pattern_end = trim_range(text, colon..line_end).end;
            }
            let (keyword, pattern) = (start..colon + 1, trim_range(text, colon + 1..pattern_end));
            directives.push(Directive { prefix, kind, is_literal, keyword, pattern, line_end });
        }
    }
    directives
}

/// `text` without a trailing `{LITERAL}`, if it has one.
fn strip_modifiers(text: &[u8]) -> Option<&[u8]> {
    let (head, modifiers) = text.strip_suffix(b"}")?.rsplit_once_str("{")?;
    modifiers.split_str(",").all(|modifier| modifier.trim_ascii() == b"LITERAL").then_some(head)
}

/// Each way to split `word` into a prefix and a suffix, from the longest prefix. FileCheck also
/// recognizes a suffix after an underscore, and then rejects it.
pub fn split_word(word: &str) -> impl Iterator<Item = (&str, DirectiveKind)> {
    let separators = word.rmatch_indices(['-', '_']).map(|(index, _)| index);
    let splits =
        separators.filter_map(|index| Some((&word[..index], parse_suffix(&word[index + 1..])?)));
    [(word, DirectiveKind::Plain)].into_iter().chain(splits)
}

fn parse_suffix(suffix: &str) -> Option<DirectiveKind> {
    if let Some(count) = suffix.strip_prefix("COUNT-") {
        let is_valid = count.parse::<i32>().is_ok_and(|count| count > 0);
        return Some(if is_valid { DirectiveKind::Count } else { DirectiveKind::InvalidCount });
    }
    match suffix.strip_prefix("NOT-").or(suffix.strip_suffix("-NOT")) {
        Some("DAG" | "NEXT" | "SAME" | "EMPTY") => Some(DirectiveKind::InvalidNot),
        _ => SUFFIXES.iter().find(|(name, _)| *name == suffix).map(|&(_, kind)| kind),
    }
}
