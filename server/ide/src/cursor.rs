//! A position in a module, analysed from its tokens so that incomplete statements work too.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use llvet_db::{Module, View};
use llvet_ir::{Global, NodeKind, Opcode, Span, Type};
use llvet_lower::LoweredBody;
use llvet_syntax::{Kind, Token, starts_entity, tokens};

/// Of a longer statement, such as a table of megabytes, only this many bytes are read.
const WINDOW: u32 = 32 * 1024;

pub(crate) struct Cursor<'a> {
    pub view: View<'a>,
    pub point: Span,
    /// The text of the item, which `point` and all tokens index.
    pub text: &'a [u8],
    /// The function whose body the cursor is in.
    pub function: Option<&'a Global>,
    /// No statement that contains the cursor starts before this.
    floor: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(module: &'a Module, offset: usize) -> Option<Self> {
        let point = module.point(offset)?;
        let item = module.item(point.item);
        let before =
            &item.entities[..item.entities.partition_point(|it| it.span.start < point.start)];
        let bodies = before.iter().rev().filter_map(|entity| entity.global());
        let mut bodies = bodies.filter_map(|global| Some((global, global.function()?.body?)));
        let (function, floor) = match bodies.find(|(_, body)| body.start < point.start) {
            Some((global, body))
                if body.end <= point.start && global.function().is_some_and(|it| it.is_closed) =>
            {
                (None, body.end)
            }
            Some((global, body)) if point.start <= body.end => {
                (Some(global), body.start + u32::from(module.text(body).starts_with(b"{")))
            }
            other => (None, other.map_or(0, |(_, body)| body.end)),
        };
        Some(Self {
            view: module.view(),
            point,
            text: module.item_text(point.item),
            function,
            floor,
        })
    }

    pub fn span(&self, range: Range<u32>) -> Span {
        Span::new(self.point.item, range)
    }

    /// From offsets in the item to offsets in the module.
    pub fn range(&self, range: Range<u32>) -> Range<usize> {
        self.view.module().range(self.span(range))
    }

    pub fn body(&self) -> Option<Arc<LoweredBody>> {
        self.view.body(self.function?)
    }

    /// The line that contains `offset`, without its line feed.
    pub fn line(&self, offset: u32) -> Range<u32> {
        let (before, after) = self.text.split_at(offset as usize);
        let start = before.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        start as u32..offset + after.find_byte(b'\n').unwrap_or(after.len()) as u32
    }

    /// `start` or, if that is far before `end`, a comma between them that is in no string.
    fn within_window(&self, start: u32, end: u32) -> u32 {
        let Some(from) = end.checked_sub(WINDOW).filter(|&from| from > start) else { return start };
        let skipped = &self.text[self.line(from).start as usize..from as usize];
        let mut in_string = memchr::memchr_iter(b'"', skipped).count() % 2 == 1;
        let mut commas = (from..end).filter(|&offset| {
            let byte = self.text[offset as usize];
            in_string ^= byte == b'"';
            byte == b',' && !in_string
        });
        commas.next().unwrap_or(end)
    }

    /// The tokens from an offset to the end of its line.
    pub fn tokens_from(&self, offset: u32) -> impl Iterator<Item = Token> + use<'a> {
        tokens(self.text, offset..self.line(offset).end.min(offset.saturating_add(2 * WINDOW)))
    }

    /// The text of the next token on the line; empty if there is none.
    pub fn word_after(&self, token: &Token) -> &'a [u8] {
        self.tokens_from(token.range.end)
            .next()
            .map(|next| next.text(self.text))
            .unwrap_or_default()
    }

    /// The token under the cursor, or just before it if that is blank or punctuation.
    pub fn token(&self) -> Option<Token> {
        let offset = self.point.start;
        self.tokens_from(self.within_window(self.line(offset).start, offset))
            .take_while(|token| token.range.start <= offset)
            .filter(|token| offset <= token.range.end)
            .max_by_key(|token| token.kind != Kind::Punctuation)
    }

    /// The statement or entity that contains `end`, truncated at `end`.
    pub fn statement_before(&self, end: u32) -> Statement<'a> {
        let floor = self.floor.min(end);
        let mut line = self.line(end).start..end;
        while line.start > floor
            && end - line.start < WINDOW
            && !self.starts_statement(line.clone())
        {
            line = self.line(line.start - 1);
        }
        Statement::read(self.text, self.within_window(line.start.max(floor), end)..end)
    }

    fn starts_statement(&self, line: Range<u32>) -> bool {
        if self.function.is_none() {
            return starts_entity(&self.text[line.start as usize..line.end as usize]);
        }
        let mut tokens = tokens(self.text, line);
        let Some(first) = tokens.next() else { return false };
        let second = tokens.next().map(|token| token.text(self.text)).unwrap_or_default();
        match first.kind {
            Kind::Label | Kind::RecordName => true,
            Kind::LocalName => second == b"=",
            _ => {
                let word = first.text(self.text);
                second != b"(" && (as_opcode(word).is_some() || word.ends_with(b"tail"))
            }
        }
    }
}

fn as_opcode(word: &[u8]) -> Option<Opcode> {
    word.to_str().ok()?.parse().ok().filter(|&opcode| opcode != Opcode::Invalid)
}

/// The start of an instruction or of a top-level entity.
pub(crate) struct Statement<'a> {
    text: &'a [u8],
    pub range: Range<u32>,
    /// Without comments.
    pub tokens: Vec<Token>,
    /// The statement's own operands, then each bracket that is still open.
    pub lists: Vec<List>,
    /// The opcode and the index of its token.
    pub opcode: Option<(Opcode, usize)>,
}

/// A list with commas, as indices of tokens.
#[derive(Clone, Copy, Default)]
pub(crate) struct List {
    /// The first token after its bracket.
    pub start: usize,
    /// The first token of its last element.
    pub element: usize,
    pub commas: usize,
}

impl<'a> Statement<'a> {
    fn read(text: &'a [u8], range: Range<u32>) -> Self {
        let tokens: Vec<_> =
            tokens(text, range.clone()).filter(|token| token.kind != Kind::Comment).collect();
        let (mut lists, mut opcode) = (vec![List::default()], None);
        for (index, token) in tokens.iter().enumerate() {
            let (depth, next) = (lists.len() - 1, index + 1);
            match token.text(text) {
                b"(" | b"[" | b"{" | b"<" => {
                    lists.push(List { start: next, element: next, commas: 0 })
                }
                b")" | b"]" | b"}" | b">" => lists.truncate(depth.max(1)),
                b"," => {
                    lists[depth] =
                        List { element: next, commas: lists[depth].commas + 1, ..lists[depth] }
                }
                b"=" if depth == 0 => opcode = None,
                word if depth == 0 && opcode.is_none() => opcode = as_opcode(word).zip(Some(index)),
                _ => {}
            }
        }
        Self { text, range, tokens, lists, opcode }
    }

    /// The text of a token; empty past the end.
    pub fn word(&self, index: usize) -> &'a [u8] {
        self.tokens.get(index).map(|token| token.text(self.text)).unwrap_or_default()
    }

    /// The text of the token at `distance` from the end, where 1 is the last token.
    pub fn word_back(&self, distance: usize) -> &'a [u8] {
        self.word(self.tokens.len().wrapping_sub(distance))
    }

    pub fn is(&self, opcode: Opcode) -> bool {
        self.opcode.is_some_and(|(own, _)| own == opcode)
    }

    pub fn innermost(&self) -> List {
        self.lists[self.lists.len() - 1]
    }

    /// The word before a list's bracket, such as `memory` or `@f`.
    pub fn owner(&self, list: List) -> &'a [u8] {
        self.word(list.start.wrapping_sub(2))
    }

    /// The debug-info node whose parentheses are the innermost list.
    pub fn node_kind(&self) -> Option<NodeKind> {
        self.owner(self.innermost()).strip_prefix(b"!")?.to_str().ok()?.parse().ok()
    }

    pub fn is_call(&self) -> bool {
        self.opcode.is_some_and(|(opcode, _)| opcode.is_call())
    }

    /// The opcode, also of a constant expression, if nothing but flags follows it.
    pub fn bare_opcode(&self) -> Option<Opcode> {
        let mut words = self.tokens.iter().rev().map(|token| token.text(self.text));
        as_opcode(words.find(|word| word.to_str_lossy().parse::<llvet_ir::Flag>().is_err())?)
    }

    /// The last token, if that is a whole type of one word.
    pub fn type_before(&self) -> Option<Type> {
        let last = self.tokens.len().checked_sub(1)?;
        self.type_from(last).map(|(ty, _)| ty)
    }

    /// The first type at or after the token index `first`, and its range in the item.
    pub fn type_from(&self, first: usize) -> Option<(Type, Range<u32>)> {
        let mut depth = 0_i32;
        let start = (first..self.tokens.len()).find(|&index| {
            let (word, kind) = (self.word(index), self.tokens[index].kind);
            depth += i32::from(word == b"(") - i32::from(word == b")");
            let is_type = kind.is_type() || kind == Kind::LocalName;
            depth == 0 && (is_type || matches!(word, b"ptr" | b"target" | b"[" | b"{" | b"<"))
        })?;
        read_type(self.text, self.tokens[start..].iter().cloned())
    }
}

/// The type at the start of `tokens`, and its range.
pub(crate) fn read_type(
    text: &[u8],
    tokens: impl Iterator<Item = Token>,
) -> Option<(Type, Range<u32>)> {
    let mut tokens = tokens.peekable();
    let start = tokens.peek()?.range.start;
    let mut depth = 0_i32;
    let end = loop {
        let token = tokens.next()?;
        let word = token.text(text);
        depth += i32::from(matches!(word, b"(" | b"[" | b"{" | b"<"));
        depth -= i32::from(matches!(word, b")" | b"]" | b"}" | b">"));
        let goes_on = matches!(word, b"target" | b"addrspace")
            || tokens.peek().is_some_and(|next| matches!(next.text(text), b"*" | b"addrspace"));
        if depth <= 0 && !goes_on {
            break token.range.end;
        }
    };
    // Lowering takes whole entities, so the type is wrapped in a minimal one.
    let entity = [b"@g = external global ", &text[start as usize..end as usize]].concat();
    let module = Module::new(&entity, Default::default());
    let ty = &module.globals().next()?.value_type.value;
    (!ty.is_unknown()).then_some((ty.clone(), start..end))
}
