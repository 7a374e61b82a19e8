//! Escape sequences of C, such as `\n`, which LLVM reads as a backslash and a letter.

use bstr::ByteSlice;
use llvet_edit::Editor;
use llvet_ir::{Operand, Span, Spanned, StringLiteral};

use super::Constants;
use super::aggregate::{AGGREGATE_CONSTANT, change_length};
use crate::rules::stop::{Checked, Reported};
use crate::{Checker, Rule, Safety, Severity, counted};

pub static C_ESCAPE: Rule = Rule {
    name: "c-escape",
    severity: Severity::Warning,
    summary: "A string constant or assembly has an escape sequence of C, such as `\\n`.",
    explanation: "LLVM's only escapes are `\\\\` and a backslash with two hexadecimal digits. It \
        reads `\\n` as two bytes, a backslash and an `n`. Write a newline as `\\0A`, a tab as \
        `\\09` and a terminator as `\\00`. If the backslash is intended, write `\\\\n`.",
    wrong: "@s = constant [5 x i8] c\"hi\\n\\00\"\n",
    right: "@s = constant [4 x i8] c\"hi\\0A\\00\"\n",
};

/// An escape sequence, and the byte that it is in C.
struct Escape {
    span: Span,
    byte: u8,
}

/// The C escapes in the string tokens at `span`. `None` if there are none, or if some backslash
/// starts no escape of LLVM or C, as in a Windows path or a regular expression.
fn find_escapes(checker: &Checker, span: Span) -> Option<Vec<Escape>> {
    let text: &[u8] = checker.view.text(span);
    let (mut escapes, mut offset) = (Vec::new(), 0);
    while let Some(distance) = text[offset..].find_byte(b'\\') {
        let start = offset + distance;
        let (length, byte) = match &text[start + 1..] {
            [b'\\', ..] => (2, None),
            [high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => (3, None),
            [b'x', digits @ ..] => {
                (4, Some(u8::from_str_radix(digits.get(..2)?.to_str().ok()?, 16).ok()?))
            }
            rest => {
                let index = b"0abefnrtv'".find_byte(*rest.first()?)?;
                (2, Some(b"\0\x07\x08\x1b\x0c\n\r\t\x0b'"[index]))
            }
        };
        offset = start + length;
        let span = Span::new(span.item, span.start + start as u32..span.start + offset as u32);
        escapes.extend(byte.map(|byte| Escape { span, byte }));
    }
    (!escapes.is_empty()).then_some(escapes)
}

fn describe_escape(checker: &Checker, escape: &Escape) -> String {
    let text = checker.view.text(escape.span);
    format!(
        "LLVM has no escape '{text}' and reads it as {} characters; write '\\{:02X}'",
        text.len(),
        escape.byte
    )
}

fn format_title(checker: &Checker, escapes: &[Escape]) -> String {
    match escapes {
        [only] => format!("Change '{}' to '\\{:02X}'", checker.view.text(only.span), only.byte),
        _ => "Write the escapes in hexadecimal".into(),
    }
}

fn replace_escapes(editor: &mut Editor, escapes: &[Escape]) -> Option<()> {
    escapes.iter().try_for_each(|it| editor.replace(it.span, format_args!("\\{:02X}", it.byte)))
}

/// For the template of inline assembly, or the text of `module asm`.
pub fn check_assembly(checker: &Checker, assembly: &Spanned<StringLiteral>) {
    if !assembly.has_escapes() {
        return;
    }
    let Some(escapes) = find_escapes(checker, assembly.span) else { return };
    // The assembler reads backslashes in its own strings and character constants, and in macros.
    let text = assembly.bytes();
    let has_own_escapes =
        ["\"", "'", ".macro", ".endm", ".irp"].iter().any(|it| text.contains_str(it));
    // Each line of `module asm` is an entity, so a macro's body is not recognizable as one.
    let is_module_line =
        checker.view.module().entity_at(assembly.span).is_some_and(|it| it.global().is_none());
    let is_separator = |escape: &Escape| matches!(escape.byte, b'\n' | b'\t');
    let may_be_parameter = |escape: &Escape| {
        let before = checker.view.text(Span { end: escape.span.start, ..assembly.span });
        is_module_line && before.last().is_some_and(|byte| b" ,$#(%+-*_".contains(byte))
    };
    if has_own_escapes || !escapes.iter().all(is_separator) || escapes.iter().any(may_be_parameter)
    {
        return;
    }
    let report = checker.report(&C_ESCAPE, escapes[0].span, describe_escape(checker, &escapes[0]));
    report.fix(Safety::Unsafe, format_title(checker, &escapes), |editor| {
        replace_escapes(editor, &escapes)
    });
}

impl Constants<'_> {
    /// Checks the string `whole`, which has `byte_count` bytes and a type of `length` elements.
    /// `None` if it has no C escapes.
    pub(super) fn check_c_escapes(
        self,
        whole: &Operand,
        length: u64,
        byte_count: usize,
    ) -> Option<Checked> {
        let checker = self.checker;
        let escapes = find_escapes(checker, whole.span)?;
        let (first, advice) = (escapes[0].span, describe_escape(checker, &escapes[0]));
        let (report, result) = if length == byte_count as u64 {
            (checker.report(&C_ESCAPE, first, advice), Ok(()))
        } else {
            let (ty, count) = (&whole.ty, counted(byte_count, "byte"));
            let message =
                format_args!("this constant has {count}, but '{ty}' has {length}: {advice}");
            (checker.report(&AGGREGATE_CONSTANT, first, message), Err(Reported))
        };

        let title = format_title(checker, &escapes);
        let excess: usize = escapes.iter().map(|it| it.span.in_item().len() - 1).sum();
        let new_count = byte_count - excess;
        if new_count as u64 == length {
            report.fix(Safety::Unsafe, title, |editor| replace_escapes(editor, &escapes));
            return Some(result);
        }
        // Padding only makes up for the bytes that the escapes lose.
        let padding = length.checked_sub(new_count as u64).filter(|&count| count <= excess as u64);
        let add_padding_fix = || {
            let Some(count) = padding else { return };
            report.fix(Safety::Unsafe, format_args!("{title}, and pad with '\\00'"), |editor| {
                let closing_quote = Span { start: whole.span.end - 1, ..whole.span };
                replace_escapes(editor, &escapes)?;
                editor.replace(closing_quote.before(), "\\00".repeat(count as usize))
            });
        };
        // Without a terminator, the length was likely counted as in C, which adds one.
        let text = checker.view.text(whole.span);
        let is_terminated = text.ends_with(b"\\00\"") || text.ends_with(b"\\0\"");
        if !is_terminated {
            add_padding_fix();
        }
        if self.is_initializer(whole) {
            report.fix(
                Safety::Unsafe,
                format_args!("{title}, and set the length to {new_count}"),
                |editor| {
                    replace_escapes(editor, &escapes)?;
                    change_length(editor, whole, new_count)
                },
            );
        }
        if is_terminated {
            add_padding_fix();
        }
        Some(result)
    }
}
