//! Splits a pattern into literal text, `{{regular expressions}}` and `[[substitutions]]`.

use std::ops::Range;

use bstr::ByteSlice;

use super::numeric::{self, Format};
use super::posix_regex;

/// A range of the test, and the reason why FileCheck rejects it.
pub type SyntaxError = (Range<usize>, String);

/// The text between its blocks is literal.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub blocks: Vec<Block>,
    /// In the order in which FileCheck evaluates them. `@LINE` is not among them.
    pub variables: Vec<Variable>,
    /// The first one. Blocks after it are still parsed.
    pub error: Option<SyntaxError>,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// With its braces or brackets.
    pub range: Range<usize>,
    pub kind: BlockKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Regex,
    /// `[[NAME]]` or `[[NAME:regex]]`
    String,
    /// `[[#…]]` or `[[@LINE]]`
    Numeric {
        format: Option<Format>,
        has_expression: bool,
        uses_line: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// The name, with the `$` of a global variable.
    pub range: Range<usize>,
    pub is_definition: bool,
    /// An index into [`Pattern::blocks`].
    pub block: usize,
}

impl Pattern {
    /// Parses `range` of `text`.
    pub fn parse(text: &[u8], range: Range<usize>) -> Self {
        let (mut pattern, text, mut offset) = (Self::default(), &text[..range.end], range.start);
        while let Some(distance) = memchr::memchr2(b'{', b'[', &text[offset..]) {
            let start = offset + distance;
            let end = match &text[start..] {
                [b'{', b'{', rest @ ..] => {
                    rest.find("}}").map(|length| start + length + 4).ok_or_else(|| {
                        (
                            start..start + 2,
                            "'{{' starts a regular expression, but no '}}' ends it".into(),
                        )
                    })
                }
                [b'[', b'[', rest @ ..] if !rest.starts_with(b"[") => find_block_end(text, start),
                _ => {
                    offset = start + 1;
                    continue;
                }
            };
            match end {
                Ok(end) => offset = end,
                Err(error) => {
                    pattern.error.get_or_insert(error);
                    break;
                }
            }
            let mut block = Block { range: start..offset, kind: BlockKind::Regex };
            if let Err(error) = pattern.parse_block(text, &mut block) {
                pattern.error.get_or_insert(error);
            }
            pattern.blocks.push(block);
        }
        pattern
    }

    /// The ranges of literal text, if the whole pattern is `range`.
    pub fn list_literals(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let starts = [range.start].into_iter().chain(self.blocks.iter().map(|it| it.range.end));
        let ends = self.blocks.iter().map(|block| block.range.start).chain([range.end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty())
    }

    pub fn is_numeric(&self, variable: &Variable) -> bool {
        self.blocks[variable.block].kind != BlockKind::String
    }

    pub(super) fn add_variable(&mut self, range: Range<usize>, is_definition: bool) {
        self.variables.push(Variable { range, is_definition, block: self.blocks.len() });
    }

    fn parse_block(&mut self, text: &[u8], block: &mut Block) -> Result<(), SyntaxError> {
        let body = block.range.start + 2..block.range.end - 2;
        let check_regex = |regex: &[u8]| {
            posix_regex::validate(regex)
                .map_err(|reason| format!("invalid regular expression: {reason}"))
        };
        let source = &text[body.clone()];
        let result = if text[block.range.start] == b'{' {
            check_regex(source)
        } else if matches!(source.first(), Some(b'#' | b'@')) {
            numeric::parse_block(self, text, body, &mut block.kind)
        } else {
            block.kind = BlockKind::String;
            let length = measure_name(source);
            match &source[length..] {
                rest @ ([] | [b':', ..]) if length > 0 => {
                    self.add_variable(body.start..body.start + length, !rest.is_empty());
                    if rest.len() > 1 { check_regex(&rest[1..]) } else { Ok(()) }
                }
                _ => {
                    Err("expected '[[NAME]]' or '[[NAME:regex]]', with a name of letters, digits \
                    and '_'; to match '[[' itself, add '{LITERAL}' to the directive"
                        .into())
                }
            }
        };
        result.map_err(|message| (block.range.clone(), message))
    }
}

/// The length of the variable name at the start of `text`, which is 0 if there is none.
pub fn measure_name(text: &[u8]) -> usize {
    let name = text.strip_prefix(b"$").unwrap_or(text);
    match name.first() {
        Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => {
            let length =
                name.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'_').count();
            text.len() - name.len() + length
        }
        _ => 0,
    }
}

/// The end of the `]]` that closes the `[[` at `start`. Brackets in between must be balanced.
fn find_block_end(text: &[u8], start: usize) -> Result<usize, SyntaxError> {
    let (mut offset, mut depth) = (start + 2, 0_usize);
    loop {
        match text.get(offset..).unwrap_or_default() {
            [] => {
                return Err((
                    start..start + 2,
                    "'[[' starts a variable, but no ']]' ends it".into(),
                ));
            }
            [b']', b']', ..] if depth == 0 => return Ok(offset + 2),
            [b']', ..] if depth == 0 => {
                return Err((
                    start..offset + 1,
                    "expected ']]' to end the variable, found ']'".into(),
                ));
            }
            [b']', ..] => depth -= 1,
            [b'[', ..] => depth += 1,
            [b'\\', ..] => offset += 1,
            _ => {}
        }
        offset += 1;
    }
}
