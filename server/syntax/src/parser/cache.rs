//! Caches the LR parser's result for each sequence of token kinds.
//!
//! Most statements have the same token kinds as an earlier one, and so the same tree. Those are
//! only lexed, and get a copy of that tree. The LR parser handles each new sequence, with the
//! indices of its token boundaries instead of their offsets, and everything that does not parse.

use std::ops::Range;

use llvet_grammar::tables::{END, State, Symbol};
use llvet_grammar::{Mode, Token};
use llvet_parallel::CachePool;
use rustc_hash::FxHashMap;

use super::builder::{Builder, Siblings};
use super::grammar::GRAMMAR;
use super::lr::{LrParser, Stop};
use crate::tree::RawNode;

/// Past this many nodes or steps, a cache is cleared.
const CAPACITY: usize = 1 << 16;
/// A statement with more tokens would seldom hit the cache.
const MAX_TOKENS: usize = u8::MAX as usize + 1;

/// A node of the trie. It identifies the tokens of a statement so far, and the parser states at
/// its start.
type Prefix = u32;

/// An edge of the trie.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Step {
    /// The next prefix, or with `ends_statement` the index of the statement's cached parse.
    target: u32,
    symbol: Symbol,
    /// The mode in which the next token is lexed.
    mode: Mode,
    /// The token is not part of the statement, but follows it.
    ends_statement: bool,
}

struct CachedParse {
    nodes: Range<usize>,
    statement: Siblings,
    /// It ends in a function's body, which counts as one token.
    has_body: bool,
    next: Prefix,
}

/// The statement being lexed.
struct Statement {
    symbols: [Symbol; MAX_TOKENS],
    /// The start and the end of each token.
    offsets: [u32; 2 * MAX_TOKENS],
    count: u8,
    prefix: Prefix,
    /// The token after the `count` tokens that `prefix` represents.
    token: Token,
}

impl Default for Statement {
    fn default() -> Self {
        let token = Token { start: 0, end: 0, symbol: END };
        Self { symbols: [END; _], offsets: [0; _], count: 0, prefix: 0, token }
    }
}

#[derive(Default)]
struct ParseCache {
    /// Indexed by prefix. Most prefixes have no other step.
    first_steps: Vec<Option<Step>>,
    /// The steps that are not in `first_steps`, by [`make_step_key`].
    other_steps: FxHashMap<u64, Step>,
    parses: Vec<CachedParse>,
    nodes: Vec<RawNode>,
    /// The empty prefixes, each with the parser's states there.
    roots: Vec<(Prefix, Vec<State>)>,
}

#[inline(always)]
fn make_step_key(prefix: Prefix, symbol: Symbol) -> u64 {
    u64::from(prefix) << Symbol::BITS | u64::from(symbol)
}

/// Parses as many complete statements as possible, and advances `range` and `lr_parser` past them.
/// `find_body_end` returns the end of the body that a brace opens.
pub(super) fn parse_statements(
    lr_parser: &mut LrParser,
    builder: &mut Builder,
    text: &[u8],
    range: &mut Range<u32>,
    find_body_end: impl FnMut(Range<u32>) -> u32,
) -> Siblings {
    static CACHES: CachePool<(ParseCache, Statement)> = CachePool::new();
    CACHES.with_cache(|(cache, open)| {
        cache.parse(open, lr_parser, builder, text, range, find_body_end)
    })
}

impl ParseCache {
    fn parse(
        &mut self,
        open: &mut Statement,
        lr_parser: &mut LrParser,
        builder: &mut Builder,
        text: &[u8],
        range: &mut Range<u32>,
        mut find_body_end: impl FnMut(Range<u32>) -> u32,
    ) -> Siblings {
        if self.is_full() {
            #[cfg(debug_assertions)]
            cov_mark::hit!(parse_cache_cleared);
            *self = Self::default();
        }
        let mode = GRAMMAR.lexer.mode(lr_parser.state());
        let end = range.end;
        let first_token = |start| GRAMMAR.code_token(text, start..end, mode);
        let mut root = self.find_or_add_root(lr_parser);
        (open.prefix, open.count, open.token) = (root, 0, first_token(range.start));
        let (mut template, mut statements) = (None, Siblings::NONE);
        while open.count > 0 || open.token.symbol != END {
            match self.follow_steps(open, text, end) {
                Some(step) if step.ends_statement => {
                    #[cfg(debug_assertions)]
                    cov_mark::hit!(statement_copied_from_parse_cache);
                    let cached = &self.parses[step.target as usize];
                    if cached.has_body {
                        let body_end = find_body_end(open.token.start..open.token.end);
                        open.offsets[2 * usize::from(open.count) + 1] = body_end;
                        open.token = first_token(body_end);
                    }
                    let nodes = &self.nodes[cached.nodes.clone()];
                    let statement = builder.copy(nodes, cached.statement, &open.offsets);
                    statements = builder.join(statements, statement);
                    (root, open.prefix, open.count) = (cached.next, cached.next, 0);
                    range.start = open.token.start;
                }
                Some(_) => {
                    #[cfg(debug_assertions)]
                    cov_mark::hit!(statement_too_long_for_parse_cache);
                    break;
                }
                None => {
                    let symbols = &open.symbols[..=usize::from(open.count)];
                    if self.add_step(&mut template, lr_parser, root, open.prefix, symbols).is_none()
                    {
                        break;
                    }
                }
            }
        }
        lr_parser.restart(self.get_root_states(root));
        statements
    }

    /// Lexes until a step is not cached, ends the statement, or would make it too long.
    #[inline(never)]
    fn follow_steps(&self, open: &mut Statement, text: &[u8], end: u32) -> Option<&Step> {
        let grammar = &*GRAMMAR;
        // Hoists the bounds check out of the loop.
        assert!(end as usize <= text.len());
        let Statement { mut count, mut prefix, mut token, .. } = *open;
        let last = loop {
            let index = usize::from(count);
            open.symbols[index] = token.symbol;
            (open.offsets[2 * index], open.offsets[2 * index + 1]) = (token.start, token.end);
            let step = match &self.first_steps[prefix as usize] {
                Some(step) if step.symbol == token.symbol => step,
                _ => match self.other_steps.get(&make_step_key(prefix, token.symbol)) {
                    Some(step) => step,
                    None => break None,
                },
            };
            if step.ends_statement || count == u8::MAX {
                break Some(step);
            }
            (prefix, count) = (step.target, count + 1);
            token = grammar.code_token(text, token.end..end, step.mode);
        };
        (open.count, open.prefix, open.token) = (count, prefix, token);
        last
    }

    /// Computes the step on the last of `symbols`, which follows `prefix`. A new prefix has no
    /// steps yet, so `template` keeps the nodes and `lr_parser` its state until the statement ends.
    #[cold]
    fn add_step(
        &mut self,
        template: &mut Option<Builder>,
        lr_parser: &mut LrParser,
        root: Prefix,
        prefix: Prefix,
        symbols: &[Symbol],
    ) -> Option<()> {
        (!self.is_full()).then_some(())?;
        let last = symbols.len() - 1;
        let token =
            |at: usize| Token { start: 2 * at as u32, end: 2 * at as u32 + 1, symbol: symbols[at] };
        if template.is_none() {
            let nodes = Vec::with_capacity(MAX_TOKENS);
            let builder = template.insert(Builder { nodes, keeps_punctuation: false });
            lr_parser.restart(self.get_root_states(root));
            for mut token in (0..last).map(token) {
                let next = lr_parser.prepare(builder, &mut token, lr_parser.state()).ok()?;
                lr_parser.shift(builder, token, next);
            }
        }
        let (builder, mut token) = (template.as_mut()?, token(last));
        let outcome = match token.symbol {
            END => Err(lr_parser.finish(builder, token)),
            _ => lr_parser.prepare(builder, &mut token, lr_parser.state()),
        };
        let (target, ends_statement) = match outcome {
            Ok(next) if last == 0 || !lr_parser.is_between_statements() => {
                lr_parser.shift(builder, token, next);
                (self.new_prefix(), false)
            }
            Ok(_) | Err(Stop::End) => (self.add_parse(lr_parser, template.take()?, false), true),
            Err(Stop::Body(open)) => {
                let stop = lr_parser.finish_function(builder, open.start..open.end, Siblings::NONE);
                matches!(stop, Stop::End).then_some(())?;
                (self.add_parse(lr_parser, template.take()?, true), true)
            }
            Err(_) => return None,
        };
        let (symbol, mode) = (symbols[last], GRAMMAR.lexer.mode(lr_parser.state()));
        let step = Step { target, symbol, mode, ends_statement };
        match &mut self.first_steps[prefix as usize] {
            first @ None => *first = Some(step),
            _ => drop(self.other_steps.insert(make_step_key(prefix, symbol), step)),
        }
        Some(())
    }

    /// Returns the index of the new parse.
    fn add_parse(&mut self, lr_parser: &mut LrParser, mut builder: Builder, has_body: bool) -> u32 {
        let statement = lr_parser.take_statements(&mut builder);
        let nodes = self.nodes.len()..self.nodes.len() + builder.nodes.len();
        self.nodes.extend(builder.nodes);
        let next = self.find_or_add_root(lr_parser);
        self.parses.push(CachedParse { nodes, statement, has_body, next });
        self.parses.len() as u32 - 1
    }

    /// There are only a few roots: before and after the first statement of each context.
    fn find_or_add_root(&mut self, lr_parser: &LrParser) -> Prefix {
        let existing = self.roots.iter().find(|it| it.1.iter().copied().eq(lr_parser.states()));
        existing.map(|(prefix, _)| *prefix).unwrap_or_else(|| {
            let prefix = self.new_prefix();
            self.roots.push((prefix, lr_parser.states().collect()));
            prefix
        })
    }

    fn get_root_states(&self, root: Prefix) -> &[State] {
        &self.roots.iter().find(|(prefix, _)| *prefix == root).expect("the prefix is a root").1
    }

    fn new_prefix(&mut self) -> Prefix {
        self.first_steps.push(None);
        self.first_steps.len() as Prefix - 1
    }

    fn is_full(&self) -> bool {
        self.first_steps.len().max(self.nodes.len()) >= CAPACITY
    }
}
