//! The text between two tokens: whitespace, which is rewritten, and comments, which are not.

use bstr::ByteSlice;

/// Where LLVM starts the comment that lists a block's predecessors.
const PREDECESSORS_COLUMN: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    None,
    Space,
    /// `is_apart` also requests an empty line, unless a comment already separates the lines.
    Line {
        indentation: usize,
        is_apart: bool,
    },
    /// A space, unless the text already has a line break here.
    SpaceOrLine {
        indentation: usize,
    },
    Unchanged,
}

pub struct TokenPosition<'a> {
    pub starts_line: bool,
    /// No token follows, so no line need be started.
    pub may_stay_on_line: bool,
    /// The token before the gap, if it is a label.
    pub label: Option<&'a [u8]>,
    pub newline: &'a [u8],
}

impl Gap {
    pub fn line(indentation: usize) -> Self {
        Self::Line { indentation, is_apart: false }
    }

    /// Appends the replacement for `old` to `new`; `None` if `old` must be kept.
    pub fn write(self, old: &[u8], position: &TokenPosition, new: &mut Vec<u8>) -> Option<()> {
        let (indentation, is_apart) = match self {
            Self::None => return is_blank(old).then_some(()),
            Self::SpaceOrLine { indentation } if old.contains(&b'\n') => (indentation, false),
            Self::Space | Self::SpaceOrLine { .. } => return is_blank(old).then(|| new.push(b' ')),
            Self::Unchanged => return None,
            Self::Line { indentation, is_apart } => (indentation, is_apart),
        };
        let (lines, last) = old.split_at(old.rfind_byte(b'\n').map_or(0, |newline| newline + 1));
        let mut count = 0;
        for line in lines.lines_with_terminator() {
            match line.trim_ascii_start() {
                [] if line.ends_with(b"\r\n") => new.extend(b"\r\n"),
                [] => new.push(b'\n'),
                comment @ [b';', ..] => match position.label.filter(|_| count == 0) {
                    Some(label) if lists_predecessors(comment) => {
                        let padding = PREDECESSORS_COLUMN.saturating_sub(label.len()).max(1);
                        new.extend(std::iter::repeat_n(&b' ', padding).chain(comment));
                    }
                    _ => new.extend(line),
                },
                // A block comment, whose content must be preserved.
                _ => return None,
            }
            count += 1;
        }
        let expected = match position {
            TokenPosition { starts_line: true, .. } => 0,
            TokenPosition { may_stay_on_line: true, .. } if count == 0 => 0,
            _ => 1 + usize::from(is_apart),
        };
        (count..expected).for_each(|_| new.extend(position.newline));
        new.extend(std::iter::repeat_n(b' ', indentation));
        (is_blank(last) && !last.contains(&b'\r')).then_some(())
    }
}

fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii_start().is_empty()
}

fn lists_predecessors(comment: &[u8]) -> bool {
    comment.starts_with(b"; preds = ") || comment.starts_with(b"; No predecessors!")
}
