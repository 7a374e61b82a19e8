//! Recognizes missing and misplaced sigils, separators, quotes and comments.

use bstr::ByteSlice;
use llvet_ir::{Definition, Name, Span};
use llvet_syntax::{Kind, quote_token};

use super::SYNTAX;
use super::repair::{Attempt, Cause};
use crate::{Checker, Safety};

/// Reports `%name:` or `name :`.
pub fn report_malformed_label(checker: &Checker, span: Span) {
    let text = checker.view.text(span);
    let name = text[..text.len() - 1].trim_ascii_end();
    let (name, rule) = match name.strip_prefix(b"%") {
        Some(name) => (name, "a label is defined without '%', which only its uses have"),
        None => (name, "a label has no space before its ':'"),
    };
    let label = [name, b":"].concat();
    let quoted = quote_token(&label);
    let report = checker.report(&SYNTAX, span, format_args!("{rule}; write {quoted}"));
    report.fix(Safety::Safe, format_args!("Change to {quoted}"), |editor| {
        editor.replace_bytes(span, label)
    });
}

/// A word alone that a terminator uses as a label.
pub fn recognize_missing_colon(attempt: &Attempt) -> Option<Cause> {
    let statement = Some(attempt.statement).filter(|it| it.token_count() == 1)?;
    let name = Name::parse(statement.get_bytes(0));
    let block = &statement.names.scope?.body[statement.names.find_local(&name)?];
    let span = statement.get_span(0);
    (matches!(block.definition, Definition::Block(_)) && block.span == span && block.is_used)
        .then_some(())?;
    let cause =
        Cause::new(span, format_args!("expected ':' after the label {}", statement.quote(0)));
    Some(cause.with_repair(Safety::Safe, "Add ':'", [(span.after(), ":".into())]))
}

/// A `}` at the top level.
pub fn recognize_unmatched_brace(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    let is_unmatched =
        statement.get_text(index) == "}" && statement.find_list_position(index).opener.is_none();
    let message = "this '}' has no matching '{': it is extra, or the 'define' line is missing";
    (is_unmatched && !statement.is_in_body())
        .then(|| Cause::new(statement.get_span(index), message))
}

/// `add i32 x, 1` or `call void f()`.
pub fn recognize_missing_sigil(attempt: &Attempt) -> Option<Cause> {
    let (statement, error_index) = (attempt.statement, attempt.error_index);
    // In an argument, the parser takes the word for an attribute.
    let words = (error_index.saturating_sub(1)..=error_index).rev();
    words
        .filter(|&index| matches!(statement.get_kind(index), Some(Kind::Word | Kind::Keyword)))
        .find_map(|index| {
            let (word, span) = (statement.get_text(index), statement.get_span(index));
            let (name, next) = (Name::from(word), statement.get_text(index + 1));
            let is_declared = next == "(" && matches!(statement.get_text(0), "define" | "declare");
            let is_assigned = next == "=" && index == 0 && statement.is_in_body();
            let is_label = statement.get_previous(index, 1) == "label";
            let (sigil, scope) =
                if is_assigned || is_label || statement.names.find_local(&name).is_some() {
                    ('%', "local")
                } else if is_declared || statement.names.view.global(&name).is_some() {
                    ('@', "global")
                } else {
                    return None;
                };
            let replacement = [(span, format!("{sigil}{word}"))];
            attempt.is_resolved_by(&replacement).then_some(())?;
            let message =
                format_args!("a {scope} name starts with '{sigil}'; write '{sigil}{word}'");
            let title = format_args!("Change to '{sigil}{word}'");
            Some(Cause::new(span, message).with_repair(Safety::Unsafe, title, replacement))
        })
}

/// `[2 x i8] "hi"`.
pub fn recognize_missing_string_prefix(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    (statement.get_kind(index) == Some(Kind::String) && statement.get_previous(index, 1) == "]")
        .then_some(())?;
    let span = statement.get_span(index);
    let insertion = [(span.before(), "c".into())];
    attempt.is_resolved_by(&insertion).then_some(())?;
    let cause = Cause::new(span, "a string constant starts with 'c', as in c\"text\"");
    Some(cause.with_repair(Safety::Safe, "Add 'c'", insertion))
}

/// A statement that parses once it has one more comma.
pub fn recognize_missing_comma(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    (1..statement.token_count()).contains(&index).then_some(())?;
    let (previous, span) = (statement.get_span(index - 1), statement.get_span(index));
    let insertion = [(previous.after(), ",".into())];
    attempt.is_completed_by(&insertion).then_some(())?;
    let message = format_args!(
        "expected ',' between {} and {}",
        statement.quote(index - 1),
        statement.quote(index)
    );
    Some(Cause::new(span, message).with_repair(Safety::Unsafe, "Add ','", insertion))
}

/// `// comment`.
pub fn recognize_c_comment(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    let span = statement.get_range_span(index..index + 2);
    (statement.names.view.text(span) == "//").then_some(())?;
    let cause = Cause::new(span, "a comment starts with ';', not '//'");
    Some(cause.with_repair(Safety::Safe, "Change to ';'", [(span, ";".into())]))
}

/// `c"say \"hi\""`.
pub fn recognize_escaped_quote(attempt: &Attempt) -> Option<Cause> {
    let statement = attempt.statement;
    let ends_in_escape = |&index: &usize| {
        let text = statement.get_bytes(index).strip_suffix(b"\"").unwrap_or_default();
        text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
    };
    let start = statement.get_span((0..attempt.error_index).find(ends_in_escape)?).end - 2;
    let rest: &[u8] = statement.names.view.text(Span { start, ..statement.span });
    let (mut replacements, mut offset) = (Vec::new(), 0);
    loop {
        offset += rest[offset..].find_byteset("\\\"\n")?;
        match rest[offset..] {
            [b'\\', b'"', ..] => {
                let start = start + offset as u32;
                replacements
                    .push((Span::new(statement.span.item, start..start + 2), "\\22".into()));
            }
            [b'\\', _, ..] => {}
            [b'"', ..] => break,
            _ => return None,
        }
        offset += 2;
    }
    let cause = Cause::new(
        replacements[0].0,
        "LLVM has no escape '\\\"', so this quote ends the string; write '\\22'",
    );
    Some(cause.with_repair(Safety::Safe, "Change '\\\"' to '\\22'", replacements))
}
