//! Edits of plain text that keep the layout around them.

use std::fmt::Display;

use bstr::ByteSlice;
use llvet_ir::Span;
use llvet_syntax::{Kind, tokens};

use crate::Editor;

impl<'a> Editor<'a> {
    /// Replaces `span` with `text`. An empty span inserts.
    pub fn replace(&mut self, span: Span, text: impl Display) -> Option<()> {
        self.replace_bytes(span, text.to_string())
    }

    /// For text from the file, which need not be UTF-8.
    pub fn replace_bytes(&mut self, span: Span, text: impl Into<Vec<u8>>) -> Option<()> {
        self.edits.push((span, text.into()));
        Some(())
    }

    pub fn delete(&mut self, span: Span) -> Option<()> {
        self.replace(span, "")
    }

    /// Deletes a word with the spaces and tabs after it or, if none follow, those before it.
    pub fn delete_word(&mut self, span: Span) -> Option<()> {
        self.delete(match blanks(self.after(span).iter()) {
            0 => Span { start: span.start - blanks(self.before(span).iter().rev()), ..span },
            count => Span { end: span.end + count, ..span },
        })
    }

    /// Deletes a run of a list's elements with the comma before it or, at the list's start, after it.
    pub fn delete_element(&mut self, span: Span) -> Option<()> {
        let (before, after) = (self.before(span), self.after(span));
        let (leading, trailing) = (before.trim_ascii_end(), after.trim_ascii_start());
        let is_commented = before[leading.len()..].contains(&b'\n')
            && leading.lines().next_back().is_some_and(|line| line.contains(&b';'));
        self.delete(if leading.ends_with(b",") && !is_commented {
            Span { start: leading.len() as u32 - 1, ..span }
        } else if let Some(rest) = trailing.strip_prefix(b",") {
            Span { end: span.end + (after.len() - rest.len()) as u32 + blanks(rest.iter()), ..span }
        } else {
            span
        })
    }

    /// Deletes a statement or an entity, with its line if nothing else is on it.
    pub fn delete_line(&mut self, span: Span) -> Option<()> {
        self.deletes_code = true;
        let (line, rest) = (self.line(span), self.after(span));
        let is_alone = self.starts_line(span)
            && rest[..(line.end - span.end) as usize].trim_ascii().is_empty();
        if is_alone { self.delete(line) } else { self.delete_word(span) }
    }

    /// Inserts `lines`, separated by `\n`, above the statement or entity at `span`, with the same
    /// indentation.
    pub fn insert_line_before(&mut self, span: Span, lines: impl AsRef<[u8]>) -> Option<()> {
        let indentation = self.indentation(span);
        let mut text = Vec::new();
        for line in lines.as_ref().split_str("\n") {
            text.extend([line, self.newline(span), indentation].concat());
        }
        self.replace_bytes(span.before(), text)
    }

    /// Moves a statement or an entity, with the comment on its line, up before another.
    pub fn move_line_before(&mut self, moved: Span, next: Span) -> Option<()> {
        let rest = self.module.text(Span { start: moved.end, ..self.line(moved) }).trim_ascii_end();
        let comment = if rest.trim_ascii_start().starts_with(b";") { rest.len() as u32 } else { 0 };
        let span = Span { end: moved.end + comment, ..moved };
        let text = [self.module.text(span), self.newline(span), self.indentation(next)].concat();
        self.replace_bytes(next.before(), text)?;
        self.delete_line(span)
    }

    /// Inserts `lines` below the statement or entity at `span`, after any comment on its last line.
    pub fn insert_line_after(&mut self, span: Span, lines: impl AsRef<[u8]>) -> Option<()> {
        self.insert_indented_after(span, self.indentation(span), lines)
    }

    /// Like [`Self::insert_line_after`], with the given `indentation`.
    pub fn insert_indented_after(
        &mut self,
        span: Span,
        indentation: &[u8],
        lines: impl AsRef<[u8]>,
    ) -> Option<()> {
        // The span of a function without a closing brace includes the trailing newlines.
        let length = self.module.text(span).trim_ascii_end().len();
        let span = Span { end: span.start + length as u32, ..span };
        let rest = self.module.text(Span { start: span.end, ..self.line(span) });
        let rest = rest.strip_suffix(b"\r\n").or(rest.strip_suffix(b"\n")).unwrap_or(rest);
        let is_last = matches!(rest.trim_ascii_start(), [] | [b';', ..]);
        let end = span.end + if is_last { rest.len() as u32 } else { 0 };
        let mut text = Vec::new();
        for line in lines.as_ref().split_str("\n") {
            text.extend(
                [self.newline(span), if line.is_empty() { b"" } else { indentation }, line]
                    .concat(),
            );
        }
        self.replace_bytes(Span { end, ..span }.after(), text)
    }

    /// The whole lines that a span lies on, with the last line ending.
    pub fn line(&self, span: Span) -> Span {
        let text = self.module.item_text(span.item);
        let index = || text.find_iter("\n").map(|newline| newline as u32 + 1).collect();
        let starts = self.indexes.line_starts.get(span.item, index);
        let after = |offset: u32| starts.partition_point(|&start| start <= offset);
        let start = starts[..after(span.start)].last().copied().unwrap_or(0);
        let end = starts.get(after(span.end)).copied().unwrap_or(text.len() as u32);
        Span { start, end, ..span }
    }

    /// The leading whitespace of the line where `span` starts.
    pub fn indentation(&self, span: Span) -> &'a [u8] {
        let line = self.module.text(self.line(span.before()));
        &line[..blanks(line.iter()) as usize]
    }

    /// Whether only whitespace precedes `span` on its line.
    pub fn starts_line(&self, span: Span) -> bool {
        self.line(span).start + self.indentation(span).len() as u32 == span.start
    }

    /// The line ending in use at a span.
    pub fn newline(&self, span: Span) -> &'static [u8] {
        let ending_at = |span: Span| {
            let line = self.module.text(self.line(span));
            [&b"\r\n"[..], b"\n"].into_iter().find(|ending| line.ends_with(ending))
        };
        ending_at(span.after()).or_else(|| ending_at(self.module.point(0)?)).unwrap_or(b"\n")
    }

    /// The tokens in a span, comments included.
    pub fn tokens(&self, span: Span) -> impl Iterator<Item = (Kind, Span)> + use<'a> {
        let text = self.module.item_text(span.item);
        tokens(text, span.start..span.end)
            .map(move |token| (token.kind, Span::new(span.item, token.range)))
    }

    fn before(&self, span: Span) -> &'a [u8] {
        &self.module.item_text(span.item)[..span.start as usize]
    }

    fn after(&self, span: Span) -> &'a [u8] {
        &self.module.item_text(span.item)[span.end as usize..]
    }
}

fn blanks<'a>(bytes: impl Iterator<Item = &'a u8>) -> u32 {
    bytes.take_while(|byte| matches!(byte, b' ' | b'\t')).count() as u32
}
