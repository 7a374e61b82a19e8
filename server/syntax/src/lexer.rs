//! Tokens, from the grammar's generated lexer.

use std::ops::Range;

use llvet_grammar::Token as RawToken;
use llvet_grammar::tables::{END, INVALID, RECOVERY};

use crate::parser::GRAMMAR;
use crate::{Kind, is_name_byte};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// [`Kind::Error`] for bytes that start no token. Out of context, a word that is a keyword
    /// anywhere is a [`Kind::Keyword`].
    pub kind: Kind,
    pub range: Range<u32>,
}

impl Token {
    pub fn text<'a>(&self, source: &'a [u8]) -> &'a [u8] {
        &source[self.range.start as usize..self.range.end as usize]
    }
}

/// The tokens in a range of `text`, comments included.
pub fn tokens(text: &[u8], range: Range<u32>) -> impl Iterator<Item = Token> {
    raw_tokens(text, range)
        .map(|token| Token { kind: GRAMMAR.kind(token.symbol), range: token.start..token.end })
}

/// The tokens in a range of `text`, without comments and non-ASCII spaces.
pub(crate) fn code_tokens(text: &[u8], range: Range<u32>) -> impl Iterator<Item = RawToken> {
    raw_tokens(text, range)
        .filter(|&token| token.symbol != GRAMMAR.comment && !is_space_token(text, token))
}

pub(crate) fn is_space_token(text: &[u8], token: RawToken) -> bool {
    token.symbol == INVALID && is_unicode_space(text, token.start as usize)
}

/// Whether a non-ASCII character that separates tokens starts at `offset`. LLVM rejects these.
pub fn is_unicode_space(text: &[u8], offset: usize) -> bool {
    let (Some(character), length) = bstr::decode_utf8(&text[offset..]) else { return false };
    let neighbors = [text[..offset].last(), text.get(offset + length)];
    let splits_word = neighbors.iter().all(|byte| byte.is_some_and(|&byte| is_name_byte(byte)));
    !character.is_ascii() && character.is_whitespace() || is_zero_width(character) && !splits_word
}

pub fn is_zero_width(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

fn raw_tokens(text: &[u8], mut range: Range<u32>) -> impl Iterator<Item = RawToken> {
    std::iter::from_fn(move || {
        let token = any_token(text, range.clone());
        range.start = token.end;
        (token.symbol != END).then_some(token)
    })
}

/// The first token in `range`, whatever its context.
pub(crate) fn any_token(text: &[u8], range: Range<u32>) -> RawToken {
    let lexer = &GRAMMAR.lexer;
    let statement = lexer.next_token(text, range.clone(), lexer.mode(GRAMMAR.body.state));
    if GRAMMAR.kind(statement.symbol) == Kind::Label {
        return statement;
    }
    let token = lexer.next_token(text, range.clone(), lexer.mode(RECOVERY));
    if token.symbol != INVALID {
        return token;
    }
    // Take in a whole non-ASCII character, and all of an unclosed comment.
    let rest = &text[token.start as usize..range.end as usize];
    let length = if rest.starts_with(b"/*") { rest.len() } else { bstr::decode_utf8(rest).1 };
    RawToken { end: token.start + length as u32, ..token }
}
