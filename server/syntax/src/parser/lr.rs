//! A plain shift/reduce loop over the tables that tree-sitter generated.

use std::collections::VecDeque;
use std::ops::Range;

use llvet_grammar::Token;
use llvet_grammar::tables::{Action, END, State, Symbol};

use super::builder::{Builder, Siblings};
use super::grammar::{Context, GRAMMAR, Grammar};
use crate::Kind;
use crate::lexer::any_token;
use crate::limits::MAX_NESTING;

#[derive(Clone, Copy)]
struct Frame {
    state: State,
    depth: u16,
    start: u32,
    nodes: Siblings,
}

pub(super) enum Stop {
    /// The range held only whole statements.
    End,
    /// The token opens a function's body, and has not been shifted.
    Body(Token),
    /// The grammar does not accept the token, which may be the end of the input.
    Unexpected(Token),
    TooDeep(Token),
}

pub(super) struct LrParser {
    grammar: &'static Grammar,
    pub context: Context,
    stack: Vec<Frame>,
    /// The range of the last token that was shifted.
    pub previous: Range<u32>,
    /// The ranges that [`Self::run`] skips, as they are parsed separately. In source order.
    pub skipped: VecDeque<Range<u32>>,
}

impl LrParser {
    pub fn new(context: Context) -> Self {
        let mut stack = Vec::with_capacity(32);
        stack.push(Frame { state: context.state, depth: 0, start: 0, nodes: Siblings::NONE });
        Self { grammar: &GRAMMAR, context, stack, previous: 0..0, skipped: VecDeque::new() }
    }

    /// Parses `range` of `text` and finishes its last statement.
    pub fn run(&mut self, builder: &mut Builder, text: &[u8], range: Range<u32>) -> Stop {
        let (mut position, limit) = (range.start, range.end);
        while let Some(skipped) =
            self.skipped.pop_front_if(|it| position <= it.start && it.end <= limit)
        {
            match self.parse_prefix(builder, text, position..skipped.start) {
                Stop::End => position = skipped.end,
                stop => return stop,
            }
        }
        match self.parse_prefix(builder, text, position..limit) {
            Stop::End => self.finish(builder, Token { start: limit, end: limit, symbol: END }),
            stop => stop,
        }
    }

    /// Parses `range` of `text` and leaves its last statement open.
    pub fn parse_prefix(&mut self, builder: &mut Builder, text: &[u8], range: Range<u32>) -> Stop {
        let (mut position, mut state) = (range.start, self.state());
        loop {
            let mode = self.grammar.lexer.mode(state);
            let mut token = self.grammar.code_token(text, position..range.end, mode);
            if token.symbol == END {
                return Stop::End;
            }
            state = match self.prepare(builder, &mut token, state) {
                Ok(next) => next,
                Err(Stop::Unexpected(token)) => {
                    return Stop::Unexpected(any_token(text, token.start..range.end));
                }
                Err(stop) => return stop,
            };
            self.shift(builder, token, state);
            position = token.end;
        }
    }

    /// Reduces from the current `state` until `token` can be shifted, and returns the shift's
    /// target.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        builder: &mut Builder,
        token: &mut Token,
        mut state: State,
    ) -> Result<State, Stop> {
        let grammar = self.grammar;
        let next = loop {
            match grammar.actions.get(state, token.symbol) {
                Action::Shift(next) => break next,
                Action::Reduce { symbol, children } => {
                    state = self.reduce(builder, symbol, children).ok_or(Stop::TooDeep(*token))?;
                }
                // A keyword is a plain word wherever it has no meaning of its own.
                Action::None if grammar.is_keyword(token.symbol) => token.symbol = grammar.word,
                Action::None => return Err(Stop::Unexpected(*token)),
            }
        };
        if token.symbol == grammar.open_brace && grammar.shifts(next, grammar.body.sentinel) {
            return Err(Stop::Body(*token));
        }
        // The range of a body or an array excludes its closing bracket, so this one is unmatched.
        if token.symbol == self.context.closer && self.is_between_statements() {
            return Err(Stop::Unexpected(*token));
        }
        Ok(next)
    }

    #[inline(always)]
    pub fn shift(&mut self, builder: &mut Builder, token: Token, state: State) {
        let nodes = builder.leaf(self.grammar.kind(token.symbol), token.start..token.end);
        self.stack.push(Frame { state, depth: 0, start: token.start, nodes });
        self.previous = token.start..token.end;
    }

    /// Ends the open statement.
    pub fn finish(&mut self, builder: &mut Builder, end: Token) -> Stop {
        loop {
            match self.grammar.actions.get(self.state(), self.context.sentinel) {
                Action::Shift(_) if self.is_between_statements() => return Stop::End,
                Action::Shift(_) | Action::None => return Stop::Unexpected(end),
                Action::Reduce { symbol, children } => {
                    if self.reduce(builder, symbol, children).is_none() {
                        return Stop::TooDeep(end);
                    }
                }
            }
        }
    }

    /// The next state, or `None` past the nesting limit.
    #[inline(always)]
    fn reduce(&mut self, builder: &mut Builder, symbol: Symbol, children: u8) -> Option<State> {
        let kind = self.grammar.visible_kind(symbol);
        let base = self.stack.len() - usize::from(children);
        let [below, frame, rest @ ..] = &mut self.stack[base - 1..] else {
            unreachable!("a rule has a child")
        };
        let state = self.grammar.after_reduction(below.state, symbol);
        let (mut nodes, mut depth) = (frame.nodes, frame.depth);
        for child in rest {
            nodes = builder.join(nodes, child.nodes);
            depth = depth.max(child.depth);
        }
        if let Some(kind) = kind {
            nodes = builder.node(kind, frame.start..self.previous.end, nodes);
            depth += 1;
            if depth > MAX_NESTING {
                return None;
            }
        }
        (frame.state, frame.nodes, frame.depth) = (state, nodes, depth);
        self.stack.truncate(base + 1);
        Some(state)
    }

    /// Resumes after [`Stop::Body`] with a separately parsed body, and finishes the function.
    pub fn finish_function(
        &mut self,
        builder: &mut Builder,
        range: Range<u32>,
        statements: Siblings,
    ) -> Stop {
        let state = self.grammar.after_reduction(self.state(), self.grammar.function_body);
        let nodes = builder.node(Kind::FunctionBody, range.clone(), statements);
        self.stack.push(Frame { state, depth: 0, start: range.start, nodes });
        self.previous = range.clone();
        self.finish(builder, Token { start: range.end, end: range.end, symbol: END })
    }

    /// Takes the complete statements below the open one on the stack.
    pub fn take_statements(&mut self, builder: &mut Builder) -> Siblings {
        let open = self.open_statement();
        self.stack[..open].iter_mut().fold(Siblings::NONE, |all, frame| {
            builder.join(all, std::mem::replace(&mut frame.nodes, Siblings::NONE))
        })
    }

    /// Where the open statement starts, if any of it has been read.
    pub fn statement_start(&self) -> Option<u32> {
        self.stack.get(self.open_statement()).map(|frame| frame.start)
    }

    pub fn reset(&mut self) {
        self.stack.truncate(1);
    }

    /// Whether the token could come next. A state's own row is not exact, as states are merged.
    pub fn accepts(&self, token: Symbol) -> bool {
        let (mut height, mut state) = (self.stack.len(), self.state());
        loop {
            match self.grammar.actions.get(state, token) {
                Action::Shift(_) => return true,
                Action::None => return false,
                Action::Reduce { symbol, children } => {
                    height -= usize::from(children) - 1;
                    state = self.grammar.after_reduction(self.stack[height - 2].state, symbol);
                }
            }
        }
    }

    fn open_statement(&self) -> usize {
        let between = |frame: &Frame| self.grammar.shifts(frame.state, self.context.sentinel);
        self.stack.iter().take_while(|frame| between(frame)).count()
    }

    pub fn is_between_statements(&self) -> bool {
        self.open_statement() == self.stack.len()
    }

    pub fn states(&self) -> impl Iterator<Item = State> {
        self.stack.iter().map(|frame| frame.state)
    }

    /// Goes back to the [`Self::states`] that it had between two statements.
    pub fn restart(&mut self, states: &[State]) {
        let frame = |&state| Frame { state, depth: 0, start: 0, nodes: Siblings::NONE };
        self.stack.clear();
        self.stack.extend(states.iter().map(frame));
    }

    pub fn state(&self) -> State {
        self.stack.last().map_or(self.context.state, |frame| frame.state)
    }
}
