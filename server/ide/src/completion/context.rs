//! The syntactic context of the word being typed.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_ir::{AttributeKind, AttributeSyntax, Name, Version};
use llvet_syntax::{Class, Expected, Kind, expected_after, is_name_byte};

use crate::cursor::{Cursor, Statement};

const SIGILS: &[u8] = b"%@!#$\"";

pub(super) struct CompletionContext<'a> {
    pub cursor: &'a Cursor<'a>,
    /// What comes before the word.
    pub statement: Statement<'a>,
    pub expected: Expected,
    pub replaced: Range<u32>,
    pub sigil: Option<u8>,
    /// The word up to the cursor, without its sigil.
    pub typed: &'a [u8],
    /// The word opens a line, and all before it is complete.
    pub starts_statement: bool,
}

impl<'a> CompletionContext<'a> {
    /// `None` inside a comment or a string.
    pub fn new(cursor: &'a Cursor<'a>) -> Option<Self> {
        let (text, offset) = (cursor.text, cursor.point.start as usize);
        let line = cursor.line(cursor.point.start).start as usize;
        let mut start =
            match text[line..offset].split_str("\"").enumerate().try_fold(None, open_quote).ok()? {
                Some(length) => offset - length - 1,
                None => {
                    offset
                        - text[line..offset]
                            .iter()
                            .rev()
                            .take_while(|&&byte| is_name_byte(byte))
                            .count()
                }
            };
        start -= usize::from(start > line && b"%@!#$+".contains(&text[start - 1]));
        let word = &text[start..offset];
        let sigil = word.first().copied().filter(|first| SIGILS.contains(first));
        let typed = &word[usize::from(sigil.is_some())..];
        let mut end = offset;
        if sigil.is_some() {
            end += text[offset..].iter().take_while(|&&byte| is_name_byte(byte)).count();
            end += usize::from(word.contains(&b'"') && text.get(end) == Some(&b'"'));
        }

        let statement = cursor.statement_before(start as u32);
        let expected = expected_in(cursor, &text[statement.range.start as usize..start]);
        let starts_statement = is_complete(&expected) && text[line..start].trim_ascii().is_empty();
        let typed = typed.strip_prefix(b"\"").unwrap_or(typed);
        Some(Self {
            cursor,
            statement,
            expected,
            replaced: start as u32..end as u32,
            sigil,
            typed,
            starts_statement,
        })
    }

    pub fn version(&self) -> Version {
        self.cursor.view.version()
    }

    /// Whether a token of the kind could go on with the statement, rather than start the next.
    pub fn continues_with(&self, kind: Kind) -> bool {
        !self.starts_statement
            && self.expected.has_kind(kind)
            && !(self.is_complete() && self.statement_starts().has_kind(kind))
    }

    pub fn is_complete(&self) -> bool {
        is_complete(&self.expected)
    }

    pub fn statement_starts(&self) -> Expected {
        expected_in(self.cursor, b"")
    }

    pub fn takes_type(&self) -> bool {
        // The grammar has no list of attributes or of fields, so it lets them all accept a type.
        let owner = self.statement.owner(self.statement.innermost()).to_str_lossy();
        let syntax = owner.parse().ok().and_then(AttributeKind::facts).map(|facts| facts.syntax);
        let is_bracketed =
            self.statement.word(self.statement.innermost().start.wrapping_sub(1)) == b"(";
        let is_untyped = syntax
            .is_some_and(|it| !matches!(it, AttributeSyntax::Type | AttributeSyntax::Range))
            || owner.starts_with('!')
                && owner != "!DIArgList"
                && !matches!(self.statement.word_back(1), b"value:" | b"extraData:");
        self.continues_with(Kind::IntegerType) && !(is_bracketed && is_untyped)
    }

    pub fn takes_value(&self) -> bool {
        self.continues_with(Kind::Float)
    }

    /// Whether a name is being typed where a value belongs, but without its type annotation.
    pub fn lacks_type(&self) -> bool {
        let statement = &self.statement;
        let is_result = statement.is_call() && statement.lists.len() == 1;
        let before =
            &self.cursor.text[statement.range.start as usize..self.replaced.start as usize];
        matches!(self.sigil, Some(b'%' | b'@'))
            && self.takes_type()
            && (!is_result || matches!(statement.word_back(1), b"to" | b"unwind"))
            && expected_in(self.cursor, &[before, b"i8 "].concat()).has_kind(Kind::Float)
            && !statement.word(0).starts_with(b"@")
    }

    /// Whether what is typed could lead to a name with this sigil.
    pub fn allows(&self, sigil: u8) -> bool {
        self.sigil.is_none_or(|typed| typed == sigil)
    }

    /// Whether the typed letters occur in a word, in order.
    pub fn matches(&self, word: impl AsRef<[u8]>) -> bool {
        let after = |rest: &[u8], letter: &u8| {
            memchr::memchr2(letter.to_ascii_lowercase(), letter.to_ascii_uppercase(), rest)
                .map(|at| at + 1)
        };
        let word = word.as_ref();
        self.typed.iter().try_fold(0, |at, letter| Some(at + after(&word[at..], letter)?)).is_some()
    }

    /// For words of the language, which are short enough to match almost any letters.
    pub fn matches_label(&self, label: &str) -> bool {
        let word = label.trim_start_matches(['!', '#', '"']).as_bytes().to_ascii_lowercase();
        let typed = self.typed.to_ascii_lowercase();
        let is_close =
            word.first() == typed.first() || typed.len() > 2 && word.contains_str(&typed);
        self.allows(label.as_bytes()[0]) && (typed.is_empty() || is_close && self.matches(word))
    }

    pub fn matches_name(&self, name: &Name) -> bool {
        match name {
            Name::Number(number) => {
                self.typed.iter().all(u8::is_ascii_digit)
                    && (self.typed.is_empty()
                        || number.to_string().as_bytes().starts_with(self.typed))
            }
            Name::Text(text) => self.matches(text),
        }
    }

    /// Orders names so that those which start as typed come first.
    pub fn distance(&self, name: &[u8]) -> u8 {
        match name.strip_prefix(self.typed) {
            Some([]) if !name.is_empty() => 0,
            Some(_) => 1,
            None => 2,
        }
    }
}

/// Folds the quote-separated segments of a line into the length of the segment in an unclosed
/// quote. A comment is an error.
fn open_quote(_: Option<usize>, (index, segment): (usize, &[u8])) -> Result<Option<usize>, ()> {
    match index % 2 {
        0 if segment.contains(&b';') => Err(()),
        0 => Ok(None),
        _ => Ok(Some(segment.len())),
    }
}

fn is_complete(expected: &Expected) -> bool {
    expected.has_class(Class::Statement) || expected.has_class(Class::Entity)
}

/// Parses one statement alone, so that the cost does not grow with its function.
fn expected_in(cursor: &Cursor, statement: &[u8]) -> Expected {
    let header: &[u8] = if cursor.function.is_some() { b"define void @f() {\n  " } else { b"" };
    expected_after(&[header, statement].concat())
}
