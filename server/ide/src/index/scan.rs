//! Finds the definitions in a file from the first tokens of each entity, without parsing it.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_ir::{Linkage, Name};
use llvet_syntax::{Encoding, Kind, Position, Token, split_into_segments, tokens};

use crate::demangle::demangle_all;
use crate::navigate::symbols::SymbolKind;

/// How many tokens are read of an entity. A function's result type precedes its name.
const MAX_HEADER_TOKENS: usize = 4096;

/// A function, variable, alias or type that a file defines.
pub struct Definition {
    pub name: Name,
    pub demangled: Option<String>,
    pub kind: SymbolKind,
    /// Another module can link to it.
    pub is_exported: bool,
    /// The range of the name.
    pub range: Range<Position>,
}

/// Columns are in units of `encoding`. `text` must be shorter than 4 GiB.
pub fn scan_definitions(text: &[u8], encoding: Encoding) -> Vec<Definition> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let (mut line, mut counted_until) = (0, 0);
    let mut locate = |range: Range<usize>| {
        line += memchr::memchr_iter(b'\n', &text[counted_until..range.start]).count() as u32;
        counted_until = range.start;
        let line_start = text[..range.start].rfind_byte(b'\n').map_or(0, |index| index + 1);
        let [start, end] = [range.start, range.end].map(|offset| Position {
            line,
            column: count_columns(&text[line_start..offset], encoding) as u32,
        });
        start..end
    };
    let definitions = split_into_segments(text).filter_map(|segment| {
        let (token, kind, is_exported) = scan_header(text, segment)?;
        let name = Name::parse(&token.text(text)[1..]);
        let range = token.range.start as usize..token.range.end as usize;
        let has_text = !name.bytes().is_empty();
        has_text.then(|| Definition {
            name,
            demangled: None,
            kind,
            is_exported,
            range: locate(range),
        })
    });
    let mut definitions = Vec::from_iter(definitions);
    let demangled = demangle_all(&Vec::from_iter(definitions.iter().map(|it| it.name.bytes())));
    definitions.iter_mut().zip(demangled).for_each(|(it, demangled)| it.demangled = demangled);
    definitions
}

fn count_columns(text: &[u8], encoding: Encoding) -> usize {
    match encoding == Encoding::Utf8 || text.is_ascii() {
        true => text.len(),
        false => text.chars().map(char::len_utf16).sum(),
    }
}

/// The name that `segment` defines, its kind, and whether it is exported.
fn scan_header(text: &[u8], segment: Range<usize>) -> Option<(Token, SymbolKind, bool)> {
    let start = text[segment.clone()].trim_ascii_start();
    let mut kind = match start.first()? {
        b'@' => None,
        b'%' => Some(SymbolKind::Type),
        _ if start.starts_with(b"define") => Some(SymbolKind::Function),
        _ => return None,
    };
    let (mut name, mut linkage) = (None, None);
    for token in tokens(text, segment.start as u32..segment.end as u32).take(MAX_HEADER_TOKENS) {
        match (token.kind, token.text(text)) {
            (Kind::GlobalName, _) => name = name.or(Some(token)),
            (Kind::LocalName, _) if kind == Some(SymbolKind::Type) => name = Some(token),
            (_, b"global" | b"alias") => kind = kind.or(Some(SymbolKind::Variable)),
            (_, b"constant") => kind = kind.or(Some(SymbolKind::Constant)),
            (_, b"ifunc") => kind = kind.or(Some(SymbolKind::Function)),
            (_, word) => linkage = linkage.or_else(|| word.to_str().ok()?.parse::<Linkage>().ok()),
        }
        if name.is_some() && kind.is_some() {
            break;
        }
    }
    let is_declaration = matches!(linkage, Some(Linkage::External | Linkage::ExternWeak))
        && kind != Some(SymbolKind::Function);
    let is_exported = kind != Some(SymbolKind::Type)
        && linkage.is_none_or(|it| !it.is_local() && it != Linkage::AvailableExternally);
    (!is_declaration).then_some((name?, kind?, is_exported))
}
