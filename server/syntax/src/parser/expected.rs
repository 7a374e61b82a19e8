//! The tokens that the grammar accepts at a position, for messages and for completion.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use llvet_grammar::tables::{self, State, Symbol};
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::grammar::{Context, GRAMMAR};
use super::lr::{LrParser, Stop};
use crate::Kind;
use crate::lexer::code_tokens;
use crate::split::Segments;

/// A set of tokens that could come next.
pub struct Expected(Vec<Symbol>);

/// A class of tokens that users know by one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Entity,
    Statement,
    Opcode,
    Metadata,
    Type,
    Value,
}

/// Each class is whatever the grammar accepts after a sample text.
static CLASSES: LazyLock<[(Class, &str, Expected); 6]> = LazyLock::new(|| {
    let after = |context, sample: &str| {
        let (lr_parser, _) = parse_prefix(context, sample.as_bytes());
        let mut expected = Expected::of(&lr_parser);
        expected.0.retain(|&symbol| symbol != GRAMMAR.body.closer);
        expected
    };
    let (top_level, body) = (GRAMMAR.top_level, GRAMMAR.body);
    [
        (Class::Entity, "a top-level entity such as 'define'", after(top_level, "")),
        (Class::Statement, "an instruction", after(body, "")),
        (Class::Opcode, "an opcode", after(body, "%x =")),
        (Class::Metadata, "metadata", after(body, "#dbg_value(")),
        (Class::Type, "a type", after(body, "store i8 0,")),
        (Class::Value, "a value", after(body, "add i8 0,")),
    ]
});

impl Expected {
    fn of(lr_parser: &LrParser) -> Self {
        Self((1..tables::token_count()).filter(|&symbol| lr_parser.accepts(symbol)).collect())
    }

    pub fn has_class(&self, class: Class) -> bool {
        CLASSES.iter().any(|(other, _, members)| *other == class && self.includes(members))
    }

    /// Whether a token of the kind could come next, such as [`Kind::Word`] or [`Kind::Label`].
    pub fn has_kind(&self, kind: Kind) -> bool {
        self.0.iter().any(|&symbol| GRAMMAR.kind(symbol) == kind)
    }

    pub fn keywords(&self) -> impl Iterator<Item = &'static str> {
        self.0
            .iter()
            .filter(|&&symbol| GRAMMAR.is_keyword(symbol))
            .map(|&symbol| GRAMMAR.names[usize::from(symbol)])
    }

    fn includes(&self, other: &Self) -> bool {
        other.0.iter().all(|symbol| self.0.binary_search(symbol).is_ok())
    }

    /// The set in words, such as "a type, ',' or ')'".
    fn describe(&self) -> String {
        let mut rest = self.0.clone();
        let mut classes = Vec::new();
        for (class, name, members) in CLASSES.iter() {
            let is_new = members.0.iter().any(|symbol| rest.contains(symbol));
            if is_new && self.includes(members) {
                rest.retain(|symbol| !members.0.contains(symbol));
                classes.push((*class, *name));
            }
        }
        let has = |requested| classes.iter().any(|(class, _)| *class == requested);
        let name = |symbol: &Symbol| GRAMMAR.names[usize::from(*symbol)];
        // Omit tokens that only extend a complete type, or are optional before a class.
        let extends_type = |symbol: &Symbol| ["*", "(", "addrspace"].contains(&name(symbol));
        if rest.iter().any(|symbol| name(symbol) == "*") && !self.0.iter().all(extends_type) {
            rest.retain(|symbol| !extends_type(symbol));
        }
        if has(Class::Type) || has(Class::Value) || has(Class::Statement) {
            rest.retain(|&symbol| GRAMMAR.kind(symbol) == Kind::Punctuation);
        }
        if has(Class::Statement) {
            rest.retain(|&symbol| symbol != GRAMMAR.body.closer);
        }
        rest.sort_by_key(|&symbol| GRAMMAR.kind(symbol) != Kind::Punctuation);
        // Wherever an attribute group is allowed, so are the many other attributes and properties.
        let takes_attributes = rest.iter().any(|&symbol| GRAMMAR.kind(symbol) == Kind::GroupId);
        let takes_attributes = takes_attributes && self.has_kind(Kind::Word);
        if takes_attributes {
            rest.retain(|symbol| {
                GRAMMAR.kind(*symbol) == Kind::Punctuation
                    || GRAMMAR.kind(*symbol) == Kind::LocalName
                    || name(symbol) == "to"
            });
        }
        let takes_node = self.0.iter().any(|symbol| name(symbol) == "!");
        let mut words: Vec<String> =
            rest.into_iter().filter_map(|symbol| describe_token(symbol, takes_node)).collect();
        if words.len() > MAX_ALTERNATIVES {
            words.truncate(MAX_ALTERNATIVES - 1);
            words.push("another keyword".into());
        }
        words.extend(takes_attributes.then(|| "an attribute".into()));
        words.extend(classes.iter().map(|(_, name)| name.to_string()));
        let last = words.pop().unwrap_or_default();
        if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
    }
}

/// The expected tokens, as a syntax error reports them.
#[derive(Clone)]
pub(super) struct Expectation {
    pub description: Arc<str>,
    pub keywords: Arc<[&'static str]>,
}

impl Expectation {
    /// Cached, as large numbers of errors repeat a few parser states.
    pub fn of(lr_parser: &LrParser) -> Self {
        const CAPACITY: usize = 256;
        thread_local!(static CACHE: RefCell<FxHashMap<Vec<State>, Expectation>> = RefCell::default());
        CACHE.with_borrow_mut(|cache| {
            if cache.len() >= CAPACITY {
                cache.clear();
            }
            let compute = || {
                let expected = Expected::of(lr_parser);
                Self {
                    description: expected.describe().into(),
                    keywords: expected.keywords().collect(),
                }
            };
            cache.entry(lr_parser.states().collect()).or_insert_with(compute).clone()
        })
    }
}

const MAX_ALTERNATIVES: usize = 8;

/// With `takes_node`, a metadata name starts a specialized node instead of an attachment.
fn describe_token(symbol: Symbol, takes_node: bool) -> Option<String> {
    let name = GRAMMAR.names[usize::from(symbol)];
    Some(match GRAMMAR.kind(symbol) {
        Kind::Keyword | Kind::Punctuation => format!("'{name}'"),
        Kind::HexInteger | Kind::NumberedConvention => return None,
        Kind::Integer => "an integer".into(),
        Kind::Ellipsis => "'...'".into(),
        Kind::LocalName => "a local name such as '%x'".into(),
        Kind::GlobalName => "a global name such as '@x'".into(),
        Kind::MetadataName if takes_node => "a specialized node such as '!DIFile(…)'".into(),
        Kind::MetadataName => "a metadata attachment such as '!dbg !0'".into(),
        Kind::MetadataId => "a node such as '!0'".into(),
        Kind::GroupId => "a group such as '#0'".into(),
        Kind::Label => "a name followed by ':'".into(),
        _ => format!("a {}", name.replace('_', " ")),
    })
}

/// What could follow `before`, which is an item's text up to the start of a token. Broken
/// lines earlier in a function do not matter; the set is empty if the last line is broken.
pub fn expected_after(before: &[u8]) -> Expected {
    let start = Segments::new(before).last().map_or(0, |segment| segment.start);
    let (mut context, mut rest) = (GRAMMAR.top_level, &before[start..]);
    loop {
        let (lr_parser, stop) = parse_prefix(context, rest);
        let resume = match stop {
            Stop::End => return Expected::of(&lr_parser),
            Stop::Body(open) => {
                context = GRAMMAR.body;
                open.end
            }
            Stop::Unexpected(token) if context == GRAMMAR.body && is_last_brace(rest, token) => {
                context = GRAMMAR.top_level;
                token.end
            }
            Stop::Unexpected(token) | Stop::TooDeep(token) => {
                let line_of_token = memchr::memrchr(b'\n', &rest[..token.start as usize])
                    .map(|newline| newline as u32 + 1)
                    .filter(|&line| lr_parser.statement_start().is_some_and(|start| start < line));
                let next_line = memchr::memchr(b'\n', &rest[token.start as usize..])
                    .map(|newline| token.start + newline as u32 + 1);
                let Some(resume) = line_of_token.or(next_line) else {
                    return Expected(Vec::new());
                };
                let first = code_tokens(rest, 0..rest.len() as u32).next();
                if first.is_some_and(|first| first.symbol == GRAMMAR.top_level.sentinel) {
                    context = GRAMMAR.body;
                }
                resume
            }
        };
        rest = &rest[resume as usize..];
    }
}

fn is_last_brace(text: &[u8], token: llvet_grammar::Token) -> bool {
    token.symbol == GRAMMAR.body.closer
        && text[..token.start as usize].last().is_none_or(|&byte| byte == b'\n')
}

fn parse_prefix(context: Context, text: &[u8]) -> (LrParser, Stop) {
    let mut lr_parser = LrParser::new(context);
    let mut builder = Builder { nodes: Vec::new(), keeps_punctuation: false };
    let stop = lr_parser.parse_prefix(&mut builder, text, 0..text.len() as u32);
    (lr_parser, stop)
}
