//! `textDocument/semanticTokens/full` and `textDocument/semanticTokens/range`

use llvet_ide::limits::MAX_HIGHLIGHTED_BYTES;
use llvet_ide::navigate::semantic_tokens::{self as ide, Class};
use llvet_syntax::Encoding;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::{Error, Result};

use crate::lsp::Server;
use crate::lsp::snapshot::Snapshot;

const TYPES: [(Class, &str); 19] = [
    (Class::Keyword, "keyword"),
    (Class::Type, "type"),
    (Class::NamedType, "struct"),
    (Class::Function, "function"),
    (Class::Variable, "variable"),
    (Class::Parameter, "parameter"),
    (Class::Block, "label"),
    (Class::Comdat, "namespace"),
    (Class::Modifier, "modifier"),
    (Class::Metadata, "decorator"),
    (Class::Field, "property"),
    (Class::Word, "enumMember"),
    (Class::Number, "number"),
    (Class::String, "string"),
    (Class::Comment, "comment"),
    (Class::Directive, "macro"),
    (Class::Regex, "regexp"),
    (Class::Pattern, "checkPattern"),
    (Class::CheckVariable, "checkVariable"),
];
const MODIFIERS: [&str; 5] = ["declaration", "readonly", "defaultLibrary", "static", "check"];

pub fn options() -> SemanticTokensOptions {
    SemanticTokensOptions {
        legend: SemanticTokensLegend {
            token_types: TYPES.map(|(_, name)| name.into()).into(),
            token_modifiers: MODIFIERS.map(Into::into).into(),
        },
        range: Some(true.into()),
        full: Some(true.into()),
        ..Default::default()
    }
}

/// For a large file it is an error, since after an empty answer editors stop asking for ranges.
pub async fn full(server: &Server, params: SemanticTokensParams) -> Result<Option<SemanticTokens>> {
    let answer = |file: &Snapshot| {
        let length = file.text.len();
        Some((length <= MAX_HIGHLIGHTED_BYTES).then(|| encode(file, 0..length)))
    };
    let too_large = || Error {
        message: format!("a file over {} MiB is highlighted by range", MAX_HIGHLIGHTED_BYTES >> 20)
            .into(),
        ..Error::request_cancelled()
    };
    server
        .query(params.text_document.uri, answer)
        .await?
        .map(|it| it.ok_or_else(too_large))
        .transpose()
}

pub async fn range(
    server: &Server,
    params: SemanticTokensRangeParams,
) -> Result<Option<SemanticTokens>> {
    let SemanticTokensRangeParams { text_document, range, .. } = params;
    server.query(text_document.uri, move |file| Some(encode(file, file.file_bytes(range)))).await
}

/// Reads the text once from the start of the first token's line, which is far quicker than
/// asking the rope for each position. A token of several lines becomes one for each.
fn encode(file: &Snapshot, range: std::ops::Range<usize>) -> SemanticTokens {
    let tokens = ide::in_file(&file.document, &file.text, range);
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
        return SemanticTokens::default();
    };
    let base = file.client_text.lines_around(first.range.clone()).start;
    let text = file.client_text.slice(base..last.range.end);
    let width = |part: &str| match file.encoding {
        Encoding::Utf16 if !part.is_ascii() => part.encode_utf16().count() as u32,
        _ => part.len() as u32,
    };
    let mut data = Vec::with_capacity(tokens.len());
    let (mut previous, mut first_line) = (0, file.file_position(base).line);
    for token in &tokens {
        let flags = [
            token.is_definition,
            token.is_constant,
            token.is_reserved,
            token.is_global,
            token.is_in_check,
        ];
        let mut start = token.range.start - base;
        for part in text.get(start..token.range.end - base).unwrap_or_default().split(['\r', '\n'])
        {
            if !part.is_empty() {
                let passed = &text[previous..start];
                let breaks = passed
                    .match_indices(['\r', '\n'])
                    .filter(|(at, _)| !passed[*at..].starts_with("\r\n"));
                let (lines, line_start) =
                    breaks.fold((0, 0), |(lines, _), (at, _)| (lines + 1, at + 1));
                data.push(SemanticToken {
                    delta_line: lines + std::mem::take(&mut first_line),
                    delta_start: width(&passed[line_start..]),
                    length: width(part),
                    token_type: TYPES.iter().take_while(|(class, _)| *class != token.class).count()
                        as u32,
                    token_modifiers_bitset: flags
                        .iter()
                        .rfold(0, |bits, &flag| bits << 1 | u32::from(flag)),
                });
                previous = start;
            }
            start += part.len() + 1;
        }
    }
    SemanticTokens { result_id: None, data }
}
