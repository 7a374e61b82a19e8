//! Reports a statement that does not parse, and finds where to resume.
//!
//! The grammar ignores newlines, but source text usually has one statement per line, so lines bound
//! the extent of a syntax error.

use std::ops::Range;

use bstr::{BStr, ByteSlice};
use llvet_grammar::Token;
use llvet_grammar::tables::{END, INVALID};

use super::Parser;
use super::body_end::find_closing_brace;
use super::builder::Siblings;
use super::expected::Expectation;
use super::grammar::GRAMMAR;
use super::lr::{LrParser, Stop};
use crate::lexer::{code_tokens, is_space_token};
use crate::limits::MAX_NESTING;
use crate::split::{next_line_start, skip_blanks};
use crate::{Kind, SyntaxError, SyntaxErrorKind};

/// How much of a token a message quotes.
const QUOTED_BYTES: usize = 40;

impl Parser<'_> {
    /// Like [`LrParser::run`], but skips non-ASCII spaces and adds each run of them to `spaces`.
    #[inline]
    pub(super) fn run_skipping_spaces(
        &mut self,
        lr_parser: &mut LrParser,
        mut range: Range<u32>,
        spaces: &mut Vec<Range<u32>>,
    ) -> Stop {
        loop {
            match lr_parser.run(&mut self.builder, self.text, range.clone()) {
                Stop::Unexpected(token) if is_space_token(self.text, token) => {
                    match spaces.last_mut() {
                        Some(last) if last.end == token.start => last.end = token.end,
                        _ => spaces.push(token.start..token.end),
                    }
                    range.start = token.end;
                }
                stop => return stop,
            }
        }
    }

    /// The nodes for the statement in which `lr_parser` stopped, and the offset after them.
    pub(super) fn recover(
        &mut self,
        lr_parser: &mut LrParser,
        token: Token,
        too_deep: bool,
        limit: u32,
    ) -> (Siblings, u32) {
        let start = lr_parser.statement_start().unwrap_or(token.start);
        let in_body = lr_parser.context == GRAMMAR.body;
        let is_header = !in_body && self.starts_with_define(start..limit);
        if in_body && let Some(end) = find_malformed_label_end(self.text, start..limit) {
            self.error(start..end, SyntaxErrorKind::MalformedLabel, String::new());
            return (self.error_node(start..end), end);
        }
        let end = if too_deep {
            let message = format!("nested more than {MAX_NESTING} deep, which is llvet's limit");
            self.error(lr_parser.previous.clone(), SyntaxErrorKind::TooDeep, message);
            self.end_of_line(token.start, limit)
        } else {
            let tokens: Vec<Token> = code_tokens(self.text, start..token.end).collect();
            let line_starts = || {
                tokens
                    .array_windows()
                    .filter(|[before, token]| self.has_newline(before.end..token.start))
                    .map(|&[_, token]| token)
            };
            let next_statement = line_starts().find(|first| {
                (in_body || is_header) && starts_statement(self.text, first.start..limit)
            });
            let unexpected_line = line_starts()
                .next_back()
                .filter(|first| first.start == token.start || first.symbol == GRAMMAR.word);

            // The text before the line may be complete; otherwise a token is missing at its end.
            let mut prefix_parser = LrParser::new(lr_parser.context);
            if let Some(boundary) = next_statement.or(unexpected_line)
                && let Stop::End = self.run_skipping_spaces(
                    &mut prefix_parser,
                    start..boundary.start,
                    &mut Vec::new(),
                )
            {
                return (prefix_parser.take_statements(&mut self.builder), boundary.start);
            }
            if let Some(quote) = tokens.iter().find_map(|&token| self.unclosed_quote(token, limit))
            {
                let message = "this quote is not closed on its line".to_string();
                self.error(quote..quote + 1, SyntaxErrorKind::UnclosedQuote, message);
                self.end_of_line(quote, limit)
            } else if let Some(next) = next_statement {
                self.report_missing(&prefix_parser);
                next.start
            } else if token.symbol == END {
                self.report_missing(lr_parser);
                limit
            } else if !in_body && self.is_body_statement(&tokens) {
                let message = "this belongs in a function's body, but is outside any function";
                self.error(start..token.end, SyntaxErrorKind::Unexpected, message.into());
                limit
            } else {
                self.report_unexpected(lr_parser, token);
                self.end_of_line(token.start, limit).max(token.end)
            }
        };
        if is_header {
            return self.function_with_broken_header(start, end, limit);
        }
        let end = if in_body { self.next_statement(end..limit) } else { limit };
        (self.error_node(start..end), end)
    }

    /// Keeps the body of a function whose header, broken somewhere before `error_end`, starts at `start`.
    fn function_with_broken_header(
        &mut self,
        start: u32,
        error_end: u32,
        limit: u32,
    ) -> (Siblings, u32) {
        let statements = self.next_statement(error_end..limit);
        let open = code_tokens(self.text, start..statements)
            .last()
            .filter(|token| token.symbol == GRAMMAR.open_brace);
        let body_start = open.map_or(statements, |open| open.start);
        let end = find_closing_brace(self.text, open.map_or(statements, |open| open.end)..limit)
            .unwrap_or(limit);
        let header = self.error_node(start..body_start);
        let statements = self.body_children(body_start..end);
        let body = self.builder.node(Kind::FunctionBody, body_start..end, statements);
        let children = self.builder.join(header, body);
        (self.builder.node(Kind::FunctionDefinition, start..end, children), end)
    }

    /// The node for the statement in `range`, whose error was the last to be recorded.
    fn error_node(&mut self, range: Range<u32>) -> Siblings {
        let mut children = Siblings::NONE;
        let mut end = range.start;
        for token in code_tokens(self.text, range.clone()) {
            // Punctuation stays, since `=` tells a definition from a use.
            let leaf = self.builder.node(
                GRAMMAR.kind(token.symbol),
                token.start..token.end,
                Siblings::NONE,
            );
            children = self.builder.join(children, leaf);
            end = token.end;
        }
        if let Some((error_range, error)) = self.errors.last_mut() {
            error.set_statement_range(error_range.start, range.start..end);
        }
        self.builder.node(Kind::Error, range.start..end, children)
    }

    fn report_missing(&mut self, lr_parser: &LrParser) {
        let previous = lr_parser.previous.clone();
        let expected = Expectation::of(lr_parser).description;
        let message = format!("expected {expected} after {}", self.quote(previous.clone()));
        self.error(previous, SyntaxErrorKind::Missing, message);
    }

    fn report_unexpected(&mut self, lr_parser: &LrParser, token: Token) {
        let range = token.start..token.end;
        if self.slice(range.clone()).starts_with(b"/*") {
            let message =
                "this comment is never closed with '*/' ('**/' does not count)".to_string();
            return self.error(token.start..token.start + 2, SyntaxErrorKind::Unexpected, message);
        }
        let Expectation { description, keywords } = Expectation::of(lr_parser);
        let message = format!("expected {description}, found {}", self.quote(range.clone()));
        let mut error = SyntaxError::new(SyntaxErrorKind::Unexpected, message);
        if token.symbol == GRAMMAR.word {
            error.keywords = keywords;
        }
        self.errors.push((range, error));
    }

    fn quote(&self, range: Range<u32>) -> String {
        quote_token(self.slice(range))
    }

    /// The offset of the token's opening quote, if its line does not close it.
    fn unclosed_quote(&self, token: Token, limit: u32) -> Option<u32> {
        let quote = match self.slice(token.start..limit) {
            [b'"', ..] => token.start,
            [b'%' | b'@' | b'$', b'"', ..] => token.start + 1,
            _ => return None,
        };
        (token.symbol == INVALID || self.has_newline(token.start..token.end)).then_some(quote)
    }

    /// The first line in `range` that starts a statement, or its end.
    fn next_statement(&self, mut range: Range<u32>) -> u32 {
        while range.start < range.end {
            let line = range.start..self.end_of_line(range.start, range.end);
            if starts_statement(self.text, line.clone()) {
                break;
            }
            range.start = line.end;
        }
        range.start
    }

    /// Whether the tokens are a label, or an instruction up to its opcode.
    fn is_body_statement(&self, tokens: &[Token]) -> bool {
        let first = match tokens {
            [name, _, opcode] if GRAMMAR.kind(name.symbol) == Kind::LocalName => opcode,
            [first] => first,
            _ => return false,
        };
        starts_statement(self.text, first.start..first.end)
    }

    fn starts_with_define(&self, range: Range<u32>) -> bool {
        let first = code_tokens(self.text, range).next();
        first.is_some_and(|first| first.symbol == GRAMMAR.top_level.sentinel)
    }

    fn end_of_line(&self, position: u32, limit: u32) -> u32 {
        next_line_start(self.slice(0..limit), position as usize) as u32
    }

    fn has_newline(&self, range: Range<u32>) -> bool {
        self.slice(range).find_byte(b'\n').is_some()
    }
}

/// The start of a token's `text` in quotes, for a message.
pub fn quote_token(text: &[u8]) -> String {
    let more = if text.len() > QUOTED_BYTES { "…" } else { "" };
    let quoted = BStr::new(&text[..text.len().min(QUOTED_BYTES)]).to_string();
    let escaped: String = quoted
        .chars()
        .map(|character| match character {
            ' '..='~' => character.to_string(),
            _ => character.escape_debug().to_string(),
        })
        .collect();
    format!("'{escaped}{more}'")
}

/// The offset after the colon, if `range` starts with a label such as `%name:` or `name :`.
fn find_malformed_label_end(text: &[u8], range: Range<u32>) -> Option<u32> {
    let name = code_tokens(text, range.clone()).next()?;
    let rest = skip_blanks(&text[name.end as usize..range.end as usize]).strip_prefix(b":")?;
    let is_name = matches!(
        GRAMMAR.kind(name.symbol),
        Kind::LocalName | Kind::Word | Kind::Keyword | Kind::Integer
    );
    (is_name && !rest.starts_with(b"=")).then_some(range.end - rest.len() as u32)
}

/// Whether the first tokens in `range` can start a statement of a function's body.
pub fn starts_statement(text: &[u8], range: Range<u32>) -> bool {
    let mut tokens = code_tokens(text, range.clone());
    tokens.next().is_some_and(|first| match GRAMMAR.kind(first.symbol) {
        Kind::LocalName => {
            tokens.next().is_some_and(|next| &text[next.start as usize..next.end as usize] == b"=")
                || find_malformed_label_end(text, range).is_some()
        }
        Kind::Punctuation => false,
        _ => GRAMMAR.shifts(GRAMMAR.body.state, first.symbol),
    })
}
