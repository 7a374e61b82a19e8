//! Parses an item, segment by segment, with function bodies apart from the rest.

mod body_end;
mod builder;
mod cache;
mod delimiters;
mod expected;
mod grammar;
mod long_list;
mod lr;
mod recovery;

use std::ops::Range;

use body_end::find_closing_brace;
use builder::{Builder, Siblings};
pub use expected::{Class, Expected, expected_after};
pub(crate) use grammar::GRAMMAR;
pub use long_list::LongList;
use lr::{LrParser, Stop};
pub use recovery::{quote_token, starts_statement};

use crate::lexer::code_tokens;
use crate::split::Segments;
use crate::{Kind, SyntaxError, SyntaxErrorKind, Tree, split_body};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How much of the text a tree holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// No punctuation, and function bodies are leaves, to be read with [`parse_body`].
    Outline,
    /// Every token but comments.
    Full,
}

/// Builds the tables that the first parse would otherwise wait for.
pub fn prepare_parser() {
    std::sync::LazyLock::force(&GRAMMAR);
}

/// The tree of an item, or of any text. Its root is a [`Kind::Module`].
pub fn parse(text: &[u8], detail: Detail) -> Tree<'_> {
    let is_mostly_skipped = detail == Detail::Outline && text.starts_with(b"define");
    let parser = Parser::new(text, detail, if is_mostly_skipped { 0 } else { text.len() });
    parser.module(LrParser::new(GRAMMAR.top_level))
}

/// The statements, without punctuation, of the [`Kind::FunctionBody`] at `range` of an outline.
pub fn parse_body(text: &[u8], range: Range<u32>) -> Tree<'_> {
    body_tree(text, range.clone(), inside_braces(text, range))
}

/// Like [`parse_body`], for a range of statements, in which a final `}` is not the body's.
pub fn parse_statements(text: &[u8], range: Range<u32>) -> Tree<'_> {
    body_tree(text, range.clone(), range)
}

fn body_tree(text: &[u8], range: Range<u32>, inside: Range<u32>) -> Tree<'_> {
    let mut parser = Parser::new(text, Detail::Outline, range.len());
    let statements = parser.statements(&mut LrParser::new(GRAMMAR.body), inside);
    parser.into_tree(Kind::FunctionBody, range, statements)
}

/// The statements of a body. A broken function may lack either brace.
pub fn inside_braces(text: &[u8], range: Range<u32>) -> Range<u32> {
    let body = &text[range.start as usize..range.end as usize];
    range.start + u32::from(body.starts_with(b"{"))..range.end - u32::from(body.ends_with(b"}"))
}

struct Parser<'a> {
    text: &'a [u8],
    detail: Detail,
    builder: Builder,
    errors: Vec<(Range<u32>, SyntaxError)>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], detail: Detail, bytes_to_read: usize) -> Self {
        // One long string is one node, so the estimate is capped.
        let nodes = Vec::with_capacity((bytes_to_read / 4 + 256).min(1 << 22));
        let builder = Builder { nodes, keeps_punctuation: detail == Detail::Full };
        Self { text, detail, builder, errors: Vec::new() }
    }

    fn module(mut self, mut lr_parser: LrParser) -> Tree<'a> {
        let text = self.text;
        let mut entities = Siblings::NONE;
        for segment in Segments::new(text) {
            let mut range = segment.start as u32..segment.end as u32;
            if text[segment].starts_with(BYTE_ORDER_MARK) {
                let bom = range.start..range.start + BYTE_ORDER_MARK.len() as u32;
                range.start = bom.end;
                let message = "the file starts with a byte-order mark, which LLVM does not accept";
                self.error(bom, SyntaxErrorKind::ByteOrderMark, message.into());
            }
            let parsed = self.statements(&mut lr_parser, range);
            entities = self.builder.join(entities, parsed);
        }
        self.into_tree(Kind::Module, 0..text.len() as u32, entities)
    }

    fn statements(&mut self, lr_parser: &mut LrParser, mut range: Range<u32>) -> Siblings {
        let mut statements = Siblings::NONE;
        while range.start < range.end {
            lr_parser.reset();
            let cached = self.parse_cached_statements(lr_parser, &mut range);
            statements = self.builder.join(statements, cached);
            let (mut spaces, error_count) = (Vec::new(), self.errors.len());
            let mut stop = self.run_skipping_spaces(lr_parser, range.clone(), &mut spaces);
            range.start = range.end;
            if let Stop::Body(open) = stop {
                let body = open.start
                    ..find_body_end(self.text, &mut self.errors, open.start..open.end, range.end);
                range.start = body.end;
                let children = self.body_children(body.clone());
                stop = lr_parser.finish_function(&mut self.builder, body, children);
            }
            let complete = lr_parser.take_statements(&mut self.builder);
            statements = self.builder.join(statements, complete);
            if let Stop::Unexpected(token) | Stop::TooDeep(token) = stop {
                let too_deep = matches!(stop, Stop::TooDeep(_));
                let (recovered, end) = self.recover(lr_parser, token, too_deep, range.end);
                statements = self.builder.join(statements, recovered);
                range.start = end;
            }
            if !spaces.is_empty() {
                // The spaces from `range.start` on are parsed again.
                spaces.retain(|space| space.start < range.start);
                let error = SyntaxError::new(SyntaxErrorKind::UnicodeSpace, String::new());
                let errors = spaces.into_iter().map(|space| (space, error.clone()));
                self.errors.splice(error_count..error_count, errors);
            }
        }
        statements
    }

    /// Parses the leading statements of `range` through the parse cache.
    fn parse_cached_statements(
        &mut self,
        lr_parser: &mut LrParser,
        range: &mut Range<u32>,
    ) -> Siblings {
        if self.detail == Detail::Full || !lr_parser.skipped.is_empty() {
            return Siblings::NONE;
        }
        let (Self { text, builder, errors, .. }, limit) = (self, range.end);
        cache::parse_statements(lr_parser, builder, text, range, |open| {
            find_body_end(text, errors, open, limit)
        })
    }

    fn body_children(&mut self, range: Range<u32>) -> Siblings {
        if self.detail == Detail::Outline {
            return Siblings::NONE;
        }
        let inside = inside_braces(self.text, range.clone());
        let brace = |builder: &mut Builder, range: Range<u32>| match range.is_empty() {
            true => Siblings::NONE,
            false => builder.leaf(Kind::Punctuation, range),
        };
        let open = brace(&mut self.builder, range.start..inside.start);
        let statements = self.statements(&mut LrParser::new(GRAMMAR.body), inside.clone());
        let close = brace(&mut self.builder, inside.end..range.end);
        let children = self.builder.join(open, statements);
        self.builder.join(children, close)
    }

    fn slice(&self, range: Range<u32>) -> &'a [u8] {
        &self.text[range.start as usize..range.end as usize]
    }

    fn error(&mut self, range: Range<u32>, kind: SyntaxErrorKind, message: String) {
        self.errors.push((range, SyntaxError::new(kind, message)));
    }

    fn into_tree(mut self, kind: Kind, range: Range<u32>, children: Siblings) -> Tree<'a> {
        self.builder.node(kind, range, children);
        Tree { text: self.text, nodes: self.builder.nodes, errors: self.errors }
    }
}

fn find_body_end(
    text: &[u8],
    errors: &mut Vec<(Range<u32>, SyntaxError)>,
    open: Range<u32>,
    limit: u32,
) -> u32 {
    find_closing_brace(text, open.end..limit).unwrap_or_else(|| {
        let last_chunk = split_body(text, open.end..limit).pop();
        let last = last_chunk.and_then(|chunk| code_tokens(text, chunk).last());
        let message = "expected '}' to close the function".to_string();
        let error = SyntaxError::new(SyntaxErrorKind::UnclosedBody, message);
        errors.push((last.map_or(open, |token| token.start..token.end), error));
        limit
    })
}
