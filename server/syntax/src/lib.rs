//! Text, its split into items, and parsing.

pub mod ast;
mod chunks;
mod kind;
mod lexer;
pub mod limits;
mod parser;
mod pattern;
mod split;
mod strings_and_comments;
mod text;
mod tree;
mod window;

pub use chunks::split_body;
pub use kind::Kind;
pub use lexer::{Token, is_unicode_space, is_zero_width, tokens};
pub use parser::{
    Class, Detail, Expected, LongList, expected_after, inside_braces, parse, parse_body,
    parse_statements, prepare_parser, quote_token, starts_statement,
};
pub use pattern::{Pattern, Scanned};
pub use split::{
    ITEM_BYTES, has_open_comment, is_name_byte, split_into_items, split_into_segments,
    starts_entity,
};
pub use strings_and_comments::{block_comments, string_or_comment_length};
pub use text::{Encoding, LineColumn, LineColumns, Position, Text};
pub use tree::{Children, Node, SyntaxError, SyntaxErrorKind, Tree};
