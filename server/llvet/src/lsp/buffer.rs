//! The text of an open file, and the edits that its analysis has not seen yet.

use std::ops::Range;

use llvet_ide::Document;
use llvet_syntax::{Encoding, Position, Text};

use super::content_change::{ContentChange, RangeEnd, SyncError};

/// Past this many edits, analysing one range that covers them all is cheaper than each in turn.
const MAX_SEPARATE_EDITS: usize = 16;

pub struct Buffer {
    pub text: Text,
    /// The text that the analysis last saw.
    analysed: Text,
    unseen: Vec<Step>,
    /// Whether the client counts `\r` as a column instead of a line terminator.
    is_carriage_return_column: bool,
    /// For such a client, `text` with a space for each `\r`. `None` until there is one.
    masked: Option<Text>,
}

struct Step {
    old: Range<usize>,
    inserted: String,
    /// The number of bytes after the edit that it did not change.
    tail: usize,
}

impl Buffer {
    pub fn new(source: &str, is_carriage_return_column: bool) -> Self {
        let text = Text::new(source);
        let masked = (is_carriage_return_column && source.contains('\r'))
            .then(|| Text::new(&source.replace('\r', " ")));
        Self { analysed: text.clone(), text, unseen: Vec::new(), is_carriage_return_column, masked }
    }

    /// Has the byte offsets of `text`, and the lines and columns that the client counts.
    pub fn get_client_text(&self) -> &Text {
        self.masked.as_ref().unwrap_or(&self.text)
    }

    /// Leaves the text unchanged on error.
    pub fn change(&mut self, change: ContentChange, encoding: Encoding) -> Result<(), SyncError> {
        let (old, inserted) = match change {
            ContentChange::Incremental { start, end, text } => {
                (self.resolve_range(start, end, encoding)?, text)
            }
            ContentChange::Full(text) => {
                let before = self.text.slice(0..self.text.len());
                let (old, new) = llvet_ide::differing_ranges(before.as_bytes(), text.as_bytes());
                (old, text[new].to_owned())
            }
        };
        if self.masked.is_some() || self.is_carriage_return_column && inserted.contains('\r') {
            let masked = self.masked.get_or_insert_with(|| self.text.clone());
            masked.replace(old.clone(), &inserted.replace('\r', " "));
        }
        let tail = self.text.len() - old.end;
        self.text.replace(old.clone(), &inserted);
        self.unseen.push(Step { old, inserted, tail });
        Ok(())
    }

    fn resolve_range(
        &self,
        start: Position,
        end: RangeEnd,
        encoding: Encoding,
    ) -> Result<Range<usize>, SyncError> {
        let start = self.resolve_position(start, encoding)?;
        let end = match end {
            RangeEnd::Position(end) => self.resolve_position(end, encoding)?,
            RangeEnd::Length(length) => {
                // Clients disagree on the unit of `rangeLength`, except in ASCII text.
                let replaced = self.text.slice(start..start + length);
                if replaced.len() != length || !replaced.is_ascii() {
                    return Err("a change's range has no 'end', and an ambiguous 'rangeLength'");
                }
                start + length
            }
        };
        Ok(start.min(end)..start.max(end))
    }

    fn resolve_position(&self, position: Position, encoding: Encoding) -> Result<usize, SyncError> {
        let text = self.get_client_text();
        let offset = text.offset(position, encoding);
        let is_exact = text.position(offset, encoding) == position;
        let is_line_end =
            || text.offset(Position { column: u32::MAX, ..position }, encoding) == offset;
        match is_exact || is_line_end() {
            true => Ok(offset),
            false => Err("a change's range splits a character"),
        }
    }

    pub fn is_analysed(&self) -> bool {
        self.unseen.is_empty()
    }

    /// The number of bytes inserted since the last analysis.
    pub fn count_unanalysed_bytes(&self) -> usize {
        self.unseen.iter().map(|step| step.inserted.len()).sum()
    }

    /// Records that the analysis was recomputed from scratch from the current text.
    pub fn mark_analysed(&mut self) {
        self.unseen.clear();
        self.analysed = self.text.clone();
    }

    /// Brings `document` up to the current text.
    pub fn update(&mut self, document: &mut Document) {
        if self.unseen.len() > MAX_SEPARATE_EDITS {
            let start = self.unseen.iter().map(|step| step.old.start).min().unwrap_or(0);
            let tail = self.unseen.iter().map(|step| step.tail).min().unwrap_or(0);
            let inserted = self.text.slice(start..self.text.len() - tail);
            document.lower_edit(start..self.analysed.len() - tail, inserted.as_bytes(), &self.text);
        } else {
            for step in &self.unseen {
                self.analysed.replace(step.old.clone(), &step.inserted);
                document.lower_edit(step.old.clone(), step.inserted.as_bytes(), &self.analysed);
            }
        }
        self.mark_analysed();
    }
}
