//! Classifies the tokens of a FileCheck pattern for highlighting.

use std::ops::Range;

use llvet_ir::Opcode;
use llvet_lit::filecheck::{BlockKind, Pattern};
use llvet_syntax::{Kind, tokens};

use crate::navigate::semantic_tokens::Class;

/// Ranges that cover `source`, in order. Literal text is lexed as IR.
pub fn classify_pattern(source: &[u8], is_literal: bool) -> Vec<(Range<usize>, Class)> {
    let pattern =
        if is_literal { Pattern::default() } else { Pattern::parse(source, 0..source.len()) };
    let mut classes = Vec::new();
    for literal in pattern.list_literals(0..source.len()) {
        let mut offset = literal.start;
        for token in tokens(source, literal.start as u32..literal.end as u32) {
            let range = token.range.start as usize..token.range.end as usize;
            if let Some(class) =
                classify_token(token.kind, &source[range.clone()], &source[range.end..])
            {
                classes.extend([(offset..range.start, Class::Pattern), (range.clone(), class)]);
                offset = range.end;
            }
        }
        classes.push((offset..literal.end, Class::Pattern));
    }
    for block in &pattern.blocks {
        let Range { start, end } = block.range;
        let colon = source[start..end].iter().position(|&byte| byte == b':');
        match (block.kind, colon) {
            (BlockKind::Regex, _) => classes.push((start..end, Class::Regex)),
            (BlockKind::String, Some(colon)) => classes.extend([
                (start..start + colon + 1, Class::CheckVariable),
                (start + colon + 1..end - 2, Class::Regex),
                (end - 2..end, Class::CheckVariable),
            ]),
            _ => classes.push((start..end, Class::CheckVariable)),
        }
    }
    classes.retain(|(range, _)| !source[range.clone()].trim_ascii().is_empty());
    classes.sort_by_key(|(range, _)| range.start);
    classes
}

/// `rest` is the text after the token.
fn classify_token(kind: Kind, token: &[u8], rest: &[u8]) -> Option<Class> {
    let word = str::from_utf8(token).ok()?;
    Some(match kind {
        Kind::LocalName => Class::Variable,
        Kind::GlobalName if rest.starts_with(b"(") => Class::Function,
        Kind::GlobalName => Class::Variable,
        Kind::Integer | Kind::HexInteger | Kind::Float | Kind::FloatBits => Class::Number,
        Kind::String => Class::String,
        Kind::VoidType
        | Kind::MetadataType
        | Kind::IntegerType
        | Kind::ByteType
        | Kind::PrimitiveType => Class::Type,
        Kind::Keyword if matches!(word, "ptr" | "label" | "half" | "float" | "double" | "void") => {
            Class::Type
        }
        Kind::Keyword if word.parse::<Opcode>().is_ok() || matches!(word, "define" | "declare") => {
            Class::Keyword
        }
        _ => return None,
    })
}
