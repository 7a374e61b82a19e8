//! Non-ASCII characters outside strings, as in text from a web page or a word processor.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_edit::Editor;
use llvet_ir::{Span, Spanned};
use llvet_syntax::{
    Detail, SyntaxError, SyntaxErrorKind, is_unicode_space, is_zero_width, parse,
    string_or_comment_length,
};

use super::SYNTAX;
use crate::{Checker, Safety};

const SMART_QUOTES: [char; 3] = ['“', '”', '„'];

/// The name of a character, and the ASCII text that it imitates.
fn classify(character: char) -> (&'static str, Option<&'static str>) {
    match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a non-breaking space", Some(" ")),
        '\u{85}' | '\u{2028}' | '\u{2029}' => ("a Unicode line break", Some("\n")),
        _ if character.is_whitespace() => ("a Unicode space", Some(" ")),
        _ if is_zero_width(character) => ("an invisible character", Some("")),
        _ if SMART_QUOTES.contains(&character) => ("a smart quote", Some("\"")),
        '‘' | '’' => ("a smart quote", None),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", Some("-")),
        '×' => ("a multiplication sign", Some("x")),
        '…' => ("an ellipsis character", Some("...")),
        '，' => ("a full-width comma", Some(",")),
        '：' => ("a full-width colon", Some(":")),
        '（' => ("a full-width parenthesis", Some("(")),
        '）' => ("a full-width parenthesis", Some(")")),
        _ => ("a non-ASCII character", None),
    }
}

/// The non-ASCII characters in `range` of `text` with their offsets, outside comments and the
/// contents of strings. A smart quote opens or closes a string.
fn find_non_ascii(text: &[u8], range: Range<u32>) -> Vec<(u32, char)> {
    let (text, mut offset) = (&text[..range.end as usize], range.start as usize);
    let mut characters = Vec::new();
    while offset < text.len() {
        let (character, mut length) = bstr::decode_utf8(&text[offset..]);
        characters.extend(character.filter(|it| !it.is_ascii()).map(|it| (offset as u32, it)));
        match character {
            Some(';') => length = text[offset..].find_byte(b'\n').unwrap_or(text.len()),
            Some('/') => length = string_or_comment_length(&text[offset..]).unwrap_or(text.len()),
            Some(opener) if opener == '"' || SMART_QUOTES.contains(&opener) => {
                let contents = offset + length;
                let Some((start, end, closer)) = find_closing_quote(&text[contents..], opener)
                else {
                    break;
                };
                characters.extend((closer != '"').then_some(((contents + start) as u32, closer)));
                length += end;
            }
            _ => {}
        }
        offset += length.max(1);
    }
    characters
}

/// The start, end and character of the quote on the first line of `contents` that closes `opener`.
fn find_closing_quote(contents: &[u8], opener: char) -> Option<(usize, usize, char)> {
    let line = || contents.char_indices().take_while(|it| it.2 != '\n');
    // A string in ASCII quotes may contain smart ones.
    let ascii = (opener == '"').then(|| line().find(|it| it.2 == '"')).flatten();
    ascii.or_else(|| line().find(|it| it.2 == '"' || SMART_QUOTES.contains(&it.2)))
}

fn find_line_end(text: &[u8], offset: u32) -> u32 {
    let rest = &text[offset as usize..];
    offset + rest.find_byte(b'\n').unwrap_or(rest.len()) as u32
}

/// Reports the spaces at `span`, unless those at `previous` are on the same line.
pub fn report_space(checker: &Checker, span: Span, previous: Option<Span>) {
    let is_first_on_line =
        previous.is_none_or(|it| checker.view.text(it.to(span)).contains(&b'\n'));
    if is_first_on_line && let Some(character) = checker.view.text(span).chars().next() {
        report(checker, span, character);
    }
}

/// Reports the non-ASCII character that caused `error`. Returns whether there is one.
pub fn report_non_ascii(checker: &Checker, error: &Spanned<SyntaxError>) -> bool {
    let Span { item, start, end } = error.span;
    let (text, statement) =
        (checker.view.module().item_text(item), error.get_statement_range(start));
    let mut characters =
        find_non_ascii(text, statement.start..find_line_end(text, end)).into_iter();
    let cause = characters.find(|&(offset, _)| !is_unicode_space(text, offset as usize));
    let Some((offset, character)) = cause else { return false };
    report(checker, Span::new(item, offset..offset + character.len_utf8() as u32), character);
    true
}

fn report(checker: &Checker, span: Span, character: char) {
    let (name, replacement) = classify(character);
    let advice = match replacement {
        Some("") => "remove it".into(),
        Some(" ") => "use an ASCII space".into(),
        Some("\n") => "use a newline".into(),
        Some(ascii) => format!("use '{ascii}'"),
        None if character.is_alphanumeric() => "put the name in quotes, as in %\"name\"".into(),
        None => "strings are in '\"'".into(),
    };
    let code = u32::from(character);
    let message = format_args!(
        "this is {name} (U+{code:04X}), which LLVM accepts only in strings and comments; {advice}"
    );
    let report = checker.report(&SYNTAX, span, message);
    if replacement.is_some() {
        report.fix(
            Safety::Safe,
            "Replace the file's non-ASCII spaces and punctuation",
            replace_all,
        );
    }
}

/// Replaces each character that imitates ASCII, in the statements of the module that have errors.
fn replace_all(editor: &mut Editor) -> Option<()> {
    let module = editor.module;
    editor.reserve_job(module.point(0)?, "replace non-ASCII characters")?;
    for &item in module.item_ids().iter().filter(|&&item| !module.item_text(item).is_ascii()) {
        let text = module.item_text(item);
        for (range, error) in parse(text, Detail::Full).errors {
            let range = match error.kind {
                SyntaxErrorKind::UnclosedBody | SyntaxErrorKind::ByteOrderMark => continue,
                SyntaxErrorKind::UnicodeSpace => range,
                // A `;` between smart quotes ends the statement's tokens, but not the string.
                _ => {
                    let statement = error.get_statement_range(range.start);
                    statement.start..find_line_end(text, statement.end)
                }
            };
            for (offset, character) in find_non_ascii(text, range) {
                let Some(replacement) = classify(character).1 else { continue };
                let span = Span::new(item, offset..offset + character.len_utf8() as u32);
                editor.replace(span, replacement)?;
            }
        }
    }
    Some(())
}
