//! A text without debug info and metadata, for reading.
//!
//! It works on lines and tokens, so it also serves for pass dumps and invalid modules.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_parallel::check_cancelled;
use llvet_syntax::{Kind, Token, starts_entity, string_or_comment_length, tokens};

use crate::debug_info::DEBUG_INTRINSIC_PREFIX;

#[derive(Default)]
pub struct StrippedText {
    pub text: Vec<u8>,
    /// The runs of source lines that `text` lacks, in order. Lines count from 0.
    pub hidden_lines: Vec<Range<usize>>,
}

/// Removes metadata definitions and attachments, debug records and debug intrinsics.
pub fn strip_metadata(source: &[u8]) -> StrippedText {
    let mut stripped = StrippedText::default();
    // The bracket depth in a hidden statement that continues on the next line.
    let mut depth = 0;
    let (mut follows_blank, mut follows_hidden) = (false, false);
    for (index, line) in source.lines_with_terminator().enumerate() {
        check_cancelled();
        let code = line.trim_ascii();
        if starts_entity(line) {
            depth = 0;
        }
        let is_metadata = depth > 0 || is_metadata_statement(code);
        if is_metadata {
            depth = (depth + count_open_brackets(code)).max(0);
        }
        follows_hidden = is_metadata || code.is_empty() && follows_blank && follows_hidden;
        match stripped.hidden_lines.last_mut() {
            Some(run) if follows_hidden && run.end == index => run.end += 1,
            _ if follows_hidden => stripped.hidden_lines.push(index..index + 1),
            _ => {
                push_without_attachments(&mut stripped.text, line);
                follows_blank = code.is_empty();
            }
        }
    }
    stripped
}

fn is_metadata_statement(code: &[u8]) -> bool {
    match code {
        [b'!', ..] => starts_entity(code),
        [b'#', ..] => code.starts_with(b"#dbg_"),
        _ => ["call void ", "tail call void ", "declare void "].iter().any(|start| {
            code.strip_prefix(start.as_bytes())
                .is_some_and(|it| it.starts_with(DEBUG_INTRINSIC_PREFIX))
        }),
    }
}

fn get_depth_change(byte: u8) -> isize {
    isize::from(matches!(byte, b'(' | b'{')) - isize::from(matches!(byte, b')' | b'}'))
}

fn count_open_brackets(mut code: &[u8]) -> isize {
    let mut depth = 0;
    while let [byte, ..] = code {
        depth += get_depth_change(*byte);
        code = &code[string_or_comment_length(code).unwrap_or(code.len())..];
    }
    depth
}

fn push_without_attachments(output: &mut Vec<u8>, line: &[u8]) {
    let mut copied = 0;
    if line.contains(&b'!') {
        let tokens = Vec::from_iter(tokens(line, 0..line.len() as u32));
        let mut index = 1;
        while index < tokens.len() {
            let length = measure_attachment(&tokens[index..], line);
            if let Some(length) = length {
                let previous = &tokens[index - 1];
                let end = if previous.text(line) == b"," {
                    previous.range.start
                } else {
                    previous.range.end
                };
                output.extend_from_slice(&line[copied..(end as usize).max(copied)]);
                copied = tokens[index + length - 1].range.end as usize;
            }
            index += length.unwrap_or(1);
        }
    }
    output.extend_from_slice(&line[copied..]);
}

/// The token count of the attachment that starts `tokens`, such as `!dbg !7` or `!nonnull !{}`.
fn measure_attachment(tokens: &[Token], line: &[u8]) -> Option<usize> {
    let [name, value, rest @ ..] = tokens else { return None };
    if name.kind != Kind::MetadataName || !value.text(line).starts_with(b"!") {
        return None;
    } else if value.kind == Kind::MetadataId {
        return Some(2);
    }
    let mut depth = 0;
    let closing_index = rest.iter().position(|token| {
        depth += get_depth_change(token.text(line)[0]);
        depth <= 0
    });
    Some(closing_index.map_or(tokens.len(), |index| index + 3))
}
