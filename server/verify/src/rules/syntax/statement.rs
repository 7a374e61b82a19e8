//! A statement that did not parse, as a list of tokens.

use std::ops::Range;
use std::str::FromStr;

use bstr::{BStr, ByteSlice};
use llvet_ir::{Flag, Opcode, Span, Spanned};
use llvet_syntax::{
    Kind, SyntaxError, SyntaxErrorKind, Token, is_unicode_space, quote_token, tokens,
};

use super::inference::Names;
use crate::limits::MAX_DIAGNOSED_STATEMENT_BYTES;

/// An instruction, a top-level entity or a function header. Its methods take token indices, and
/// treat one out of range as an empty token at the end.
pub struct Statement<'a> {
    pub names: &'a Names<'a>,
    pub error: &'a Spanned<SyntaxError>,
    pub span: Span,
    /// The index of the token that the parser rejected, or the token count if one is missing.
    pub error_index: usize,
    tokens: Vec<Token>,
}

/// Where a token is in the brackets of its statement.
#[derive(Clone, Copy)]
pub struct ListPosition {
    /// The index of the innermost opening bracket.
    pub opener: Option<usize>,
    /// How many commas of that list precede the token.
    pub element_index: usize,
}

impl<'a> Statement<'a> {
    /// `None` if the error is past the length that is examined.
    pub fn new(names: &'a Names<'a>, error: &'a Spanned<SyntaxError>) -> Option<Self> {
        let Range { start, end } = error.get_statement_range(error.span.start);
        let range = start..end.min(start.saturating_add(MAX_DIAGNOSED_STATEMENT_BYTES));
        let span =
            Some(Span::new(error.span.item, range.clone())).filter(|it| it.contains(error.span))?;
        let text = names.view.module().item_text(span.item);
        let is_code = |token: &Token| {
            token.kind != Kind::Comment && !is_unicode_space(text, token.range.start as usize)
        };
        let tokens = tokens(text, range).filter(is_code).collect();
        let mut statement = Self { names, error, span, error_index: 0, tokens };
        statement.error_index = statement.find_error_index(error.kind, error.span.start);
        statement.drop_next_statement();
        Some(statement)
    }

    /// Recovery also skips the following lines that start no valid statement. One that starts with
    /// an unknown word, a result or `//`, outside brackets, has a mistake of its own.
    fn drop_next_statement(&mut self) {
        let starts_statement = |&index: &usize| {
            let gap = self.get_span(index - 1).after().to(self.get_span(index).before());
            (self.get_kind(index) == Some(Kind::Word)
                || matches!(self.get_text(index + 1), "=" | "/"))
                && self.names.view.text(gap).contains(&b'\n')
        };
        let next = (self.error_index + 1..self.token_count()).find(starts_statement);
        if let Some(next) = next.filter(|&index| self.find_list_position(index).opener.is_none()) {
            self.span.end = self.get_span(next - 1).end;
            self.tokens.truncate(next);
        }
    }

    /// The index of the token that an error of `kind` at `offset` rejects.
    pub fn find_error_index(&self, kind: SyntaxErrorKind, offset: u32) -> usize {
        self.tokens.partition_point(|token| token.range.end <= offset)
            + usize::from(kind == SyntaxErrorKind::Missing)
    }

    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    pub fn get_span(&self, index: usize) -> Span {
        let token = self.tokens.get(index);
        token.map_or(self.span.after(), |token| Span::new(self.span.item, token.range.clone()))
    }

    /// The span of a non-empty range of tokens.
    pub fn get_range_span(&self, indices: Range<usize>) -> Span {
        self.get_span(indices.start).to(self.get_span(indices.end - 1))
    }

    pub fn get_kind(&self, index: usize) -> Option<Kind> {
        self.tokens.get(index).map(|token| token.kind)
    }

    pub fn get_bytes(&self, index: usize) -> &'a BStr {
        self.names.view.text(self.get_span(index))
    }

    /// Empty if the token is not UTF-8.
    pub fn get_text(&self, index: usize) -> &'a str {
        self.get_bytes(index).to_str().unwrap_or_default()
    }

    /// The text of the token `distance` before `index`.
    pub fn get_previous(&self, index: usize, distance: usize) -> &'a str {
        index.checked_sub(distance).map_or("", |index| self.get_text(index))
    }

    /// `None` if `indices` is empty or the text is not UTF-8.
    pub fn get_range_text(&self, indices: Range<usize>) -> Option<&'a str> {
        (!indices.is_empty()).then_some(())?;
        self.names.view.text(self.get_range_span(indices)).to_str().ok()
    }

    pub fn quote(&self, index: usize) -> String {
        quote_token(self.get_bytes(index))
    }

    pub fn parse_word<T: FromStr>(&self, index: usize) -> Option<T> {
        self.get_text(index).parse().ok()
    }

    pub fn is_in_body(&self) -> bool {
        self.names.scope.is_some()
    }

    /// The index after the result's name and any `tail`.
    pub fn get_opcode_index(&self) -> usize {
        let index = if self.get_text(1) == "=" { 2 } else { 0 };
        index + usize::from(matches!(self.get_text(index), "tail" | "musttail" | "notail"))
    }

    pub fn get_opcode(&self) -> Option<Opcode> {
        self.parse_word(self.get_opcode_index())
            .filter(|&it| self.is_in_body() && it != Opcode::Invalid)
    }

    /// The index after the flags that follow the opcode at `opcode_index`.
    pub fn skip_flags(&self, opcode_index: usize) -> usize {
        let flags = (opcode_index + 1..).take_while(|&it| self.parse_word::<Flag>(it).is_some());
        opcode_index + 1 + flags.count()
    }

    /// The index after the opcode, its flags and its predicate or operation.
    pub fn get_operands_index(&self) -> usize {
        let has_operation =
            matches!(self.get_text(self.get_opcode_index()), "icmp" | "fcmp" | "cmp" | "atomicrmw");
        self.skip_flags(self.get_opcode_index()) + usize::from(has_operation)
    }

    /// For a closing bracket, the opener is the one that it matches.
    pub fn find_list_position(&self, index: usize) -> ListPosition {
        let (mut depth, mut element_index) = (0, 0);
        for other in (0..index).rev() {
            match self.get_text(other) {
                ")" | "]" | "}" | ">" => depth += 1,
                "(" | "[" | "{" | "<" if depth == 0 => {
                    return ListPosition { opener: Some(other), element_index };
                }
                "(" | "[" | "{" | "<" => depth -= 1,
                "," if depth == 0 => element_index += 1,
                _ => {}
            }
        }
        ListPosition { opener: None, element_index }
    }

    /// The index after the bracket that closes the one at `opener`.
    fn skip_brackets(&self, opener: usize) -> Option<usize> {
        let mut depth = 0;
        let closer = (opener..self.token_count()).find(|&index| {
            depth += match self.get_text(index) {
                "(" | "[" | "{" | "<" => 1,
                ")" | "]" | "}" | ">" => -1,
                _ => 0,
            };
            depth == 0
        });
        Some(closer? + 1)
    }

    /// Whether the token is a type by itself, other than a named one.
    pub fn is_type_keyword(&self, index: usize) -> bool {
        use Kind::*;
        matches!(self.get_kind(index), Some(IntegerType | ByteType | PrimitiveType | VoidType))
            || self.get_text(index) == "ptr"
    }

    /// The index after the type that starts at `start`, if one does.
    pub fn skip_type(&self, start: usize) -> Option<usize> {
        let mut end = match self.get_text(start) {
            "[" | "<" if self.get_text(start + 2) == "x" => self.skip_brackets(start)?,
            "<" if self.get_text(start + 1) == "{" => self.skip_brackets(start)?,
            "{" => self.skip_brackets(start)?,
            _ if self.is_type_keyword(start) || self.is_type_name(start) => start + 1,
            _ => return None,
        };
        loop {
            end = match self.get_text(end) {
                "*" => end + 1,
                "(" => self.skip_brackets(end)?,
                "addrspace" => self.skip_brackets(end + 1)?,
                _ => return Some(end),
            };
        }
    }

    /// Whether the token starts a value, and cannot start a type.
    pub fn starts_value(&self, index: usize) -> bool {
        match self.get_kind(index) {
            Some(Kind::LocalName) => self.find_local(index).is_some() && !self.is_type_name(index),
            Some(Kind::GlobalName | Kind::Integer | Kind::HexInteger | Kind::Float) => true,
            _ => matches!(
                self.get_text(index),
                "true"
                    | "false"
                    | "null"
                    | "undef"
                    | "poison"
                    | "zeroinitializer"
                    | "c"
                    | "getelementptr"
                    | "bitcast"
                    | "inttoptr"
            ),
        }
    }
}
