//! Distinguishes an unknown flag from other syntax errors, in IR from an LLVM newer than llvet.

use std::str::FromStr;

use bstr::ByteSlice;
use llvet_ir::{Flag, Opcode, Span};

use super::flags::INSTRUCTION_FLAG;
use crate::{Checker, NewerFeature};

/// How many bytes on each side of the error are scanned. One line can contain a large constant.
const CONTEXT_BYTES: usize = 256;

/// Reports the unknown flag that caused the syntax error at `error`. Returns whether there is one.
pub fn report_unknown_flag(checker: &Checker, error: Span) -> bool {
    let text = checker.view.module().item_text(error.item);
    let Some((opcode, start, word)) = find_unknown_flag(text, error.start as usize) else {
        return false;
    };
    let span = Span::new(error.item, start as u32..(start + word.len()) as u32);
    let message = format!("unknown flag '{}', so this '{opcode}' is not checked", word.as_bstr());
    checker.report(&INSTRUCTION_FLAG, span, message).may_be_newer(NewerFeature::Vocabulary);
    true
}

/// The opcode, and the offset and text of its unknown flag, given the offset of the error in `text`.
fn find_unknown_flag(text: &[u8], error_start: usize) -> Option<(Opcode, usize, &[u8])> {
    let before = &text[error_start.saturating_sub(CONTEXT_BYTES)..error_start];
    let after = text[error_start..text.len().min(error_start + CONTEXT_BYTES)].lines().next()?;
    let words_before =
        || before.rsplit(|byte| b" \t\r\n(".contains(byte)).filter(|it| !it.is_empty());
    let find_opcode = |skipped_count| {
        parse::<Opcode>(words_before().skip(skipped_count).find(|it| parse::<Flag>(it).is_none())?)
    };
    let takes_keyword = |opcode| matches!(opcode, Opcode::ICmp | Opcode::FCmp | Opcode::AtomicRmw);
    let (opcode, start, word) = match find_opcode(0) {
        Some(opcode) if !takes_keyword(opcode) => {
            // An unknown type would be followed by at most one value before a comma or `to`.
            let mut words = after.split_str(",").next()?.fields_with(|it| it.is_ascii_whitespace());
            let word = words.next()?;
            let has_value =
                !matches!(opcode, Opcode::Load | Opcode::Alloca | Opcode::GetElementPtr);
            let operand_length = words.take_while(|it| !matches!(*it, [b';', ..] | b"to")).count();
            (operand_length > usize::from(has_value)).then_some((opcode, error_start, word))?
        }
        // The parser consumed the flag as the predicate or operation, then failed at the real one.
        _ => {
            let (opcode, word) =
                (find_opcode(1).filter(|&it| takes_keyword(it))?, words_before().next()?);
            let operand_length =
                after.split_str(",").next()?.fields_with(|it| it.is_ascii_whitespace()).count();
            let start = error_start - before.len() + before.rfind(word)?;
            (operand_length > 2).then_some((opcode, start, word))?
        }
    };
    let is_word = word.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'_');
    (is_word && !matches!(opcode, Opcode::Ret | Opcode::Br)).then_some((opcode, start, word))
}

fn parse<T: FromStr>(word: &[u8]) -> Option<T> {
    word.to_str().ok()?.parse().ok()
}
