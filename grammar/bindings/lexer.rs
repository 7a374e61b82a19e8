//! The generated lexer as a table, which runs several times as fast as its code.

use std::cell::Cell;
use std::ops::Range;

use crate::tables::{self, END, INVALID, State, Symbol, llvet_lexer_step};

const NO_TRANSITION: u8 = 0;
/// Most tokens are shorter than this. They are lexed from one array, without bounds checks.
const WINDOW: usize = 16;
/// The number of bits of a word's hash that select its cache slot.
const SLOT_BITS: u32 = 10;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    pub symbol: Symbol,
}

/// The lexer's state at the start of a token. It may miss tokens that the parser would reject.
#[derive(Clone, Copy)]
pub struct Mode(u8);

pub struct Lexer {
    /// Indexed by parser state.
    first_states: Box<[u8]>,
    /// The transitions, indexed by state and byte.
    transitions: Box<[[u8; 256]; 256]>,
    /// By state, the token that ends there.
    symbols: [Symbol; 256],
    is_blank: [bool; 256],
    word: Symbol,
}

impl Default for Lexer {
    /// Queries the generated lexer for each of its transitions.
    fn default() -> Self {
        let narrow = |state| u8::try_from(state).expect("the lexer has at most 256 states");
        // LLVM treats a NUL byte as a space, and the grammar treats all non-ASCII bytes alike.
        let step = |state: u8, byte: u8| {
            llvet_lexer_step(state.into(), if byte == 0 { b' ' } else { byte })
        };
        let mut lexer = Self {
            first_states: tables::first_lexer_states().map(narrow).collect(),
            transitions: vec![[NO_TRANSITION; 256]; 256].try_into().expect("the length is right"),
            symbols: [INVALID; 256],
            is_blank: std::array::from_fn(|byte| step(0, byte as u8).skipped),
            word: tables::word(),
        };
        let mut pending = lexer.first_states.to_vec();
        let mut is_visited = [false; 256];
        while let Some(state) = pending.pop() {
            if std::mem::replace(&mut is_visited[usize::from(state)], true) {
                continue;
            }
            let row = &mut lexer.transitions[usize::from(state)];
            for byte in 0..=128 {
                let step = step(state, byte);
                let next = narrow(step.state);
                row[usize::from(byte)] = next;
                if next != NO_TRANSITION && next != state {
                    lexer.symbols[usize::from(next)] = step.symbol;
                    pending.push(next);
                }
            }
            let non_ascii = row[128];
            row[128..].fill(non_ascii);
        }
        lexer
    }
}

impl Lexer {
    #[inline(always)]
    pub fn mode(&self, state: State) -> Mode {
        Mode(self.first_states[usize::from(state)])
    }

    /// The first token in `range`, which may be a comment.
    #[inline(always)]
    pub fn next_token(&self, text: &[u8], range: Range<u32>, mode: Mode) -> Token {
        let (mut start, end) = (range.start as usize, range.end as usize);
        loop {
            match text[..end].get(start) {
                None => return Token { start: range.end, end: range.end, symbol: END },
                Some(&byte) if self.is_blank[usize::from(byte)] => start += 1,
                Some(_) => break,
            }
        }
        let (symbol, length) = self.match_token(&text[start..], end - start, mode);
        Token { start: start as u32, end: (start + length) as u32, symbol }
    }

    /// The symbol and the length, at most `max_length`, of the token that starts `text`.
    #[inline(always)]
    fn match_token(&self, text: &[u8], max_length: usize, mode: Mode) -> (Symbol, usize) {
        let Some(window) = text.first_chunk::<WINDOW>() else {
            return self.resume_token(&text[..max_length], mode, mode.0, 0);
        };
        let (mut state, mut length) = (mode.0, 0);
        for &byte in window {
            let next = self.transitions[usize::from(state)][usize::from(byte)];
            if next == NO_TRANSITION {
                break;
            }
            (state, length) = (next, length + 1);
        }
        match self.symbols[usize::from(state)] {
            symbol if symbol == INVALID || length == WINDOW || length > max_length => {
                self.resume_token(&text[..max_length], mode, state, length)
            }
            symbol if symbol == self.word => (classify_word(window, length), length),
            symbol => (symbol, length),
        }
    }

    /// Continues [`Self::match_token`], which reached `state` after `length` bytes.
    #[inline(never)]
    fn resume_token(&self, text: &[u8], mode: Mode, state: u8, length: usize) -> (Symbol, usize) {
        let backtrack = || self.find_longest_match(text, mode.0, 0);
        match self.find_longest_match(text, state, length).or_else(backtrack) {
            Some((symbol, length)) if symbol == self.word => {
                (tables::keyword(&text[..length]), length)
            }
            token => token.unwrap_or((INVALID, 1)),
        }
    }

    /// The longest token that exceeds `length`, the offset at which the lexer is in `state`.
    fn find_longest_match(
        &self,
        text: &[u8],
        mut state: u8,
        mut length: usize,
    ) -> Option<(Symbol, usize)> {
        let mut longest = None;
        while let Some(&byte) = text.get(length) {
            state = self.transitions[usize::from(state)][usize::from(byte)];
            if state == NO_TRANSITION {
                break;
            }
            length += 1 + self.count_self_transitions(&text[length + 1..], state);
            if self.symbols[usize::from(state)] != INVALID {
                longest = Some((self.symbols[usize::from(state)], length));
            }
        }
        longest
    }

    /// The number of leading bytes of `text` that keep the lexer in `state`.
    #[inline(always)]
    fn count_self_transitions(&self, text: &[u8], state: u8) -> usize {
        let row = &self.transitions[usize::from(state)];
        let keeps_state = |byte: &u8| row[usize::from(*byte)] == state;
        let blocks = text.as_chunks::<8>().0.iter();
        let length = 8 * blocks.take_while(|block| block.iter().all(keeps_state)).count();
        length + text[length..].iter().copied().take_while(keeps_state).count()
    }
}

/// [`tables::keyword`] for the first `length` bytes of `window`, through a direct-mapped cache.
#[inline(always)]
fn classify_word(window: &[u8; WINDOW], length: usize) -> Symbol {
    thread_local! {
        static CACHE: [Cell<(u128, Symbol)>; 1 << SLOT_BITS] =
            const { [const { Cell::new((0, INVALID)) }; 1 << SLOT_BITS] };
    }
    const MASKS: [u128; WINDOW] = {
        let (mut masks, mut length) = ([0; WINDOW], 0);
        while length < WINDOW {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    let word = u128::from_le_bytes(*window) & MASKS[length];
    let hash = (word as u64 ^ (word >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let slot = (hash >> (64 - SLOT_BITS)) as usize;
    let (cached_word, mut symbol) = CACHE.with(|cache| cache[slot].get());
    if cached_word != word {
        std::hint::cold_path();
        symbol = tables::keyword(&window[..length]);
        CACHE.with(|cache| cache[slot].set((word, symbol)));
    }
    symbol
}
