//! Tells from a single line whether text is LLVM IR, for files that mix it with other text.

use bstr::ByteSlice;
use llvet_ir::Opcode;
use llvet_syntax::{is_name_byte, starts_entity};

const ENTITY_KEYWORDS: [&str; 6] =
    ["define", "declare", "attributes", "source_filename", "target", "module"];
const MAX_KEYWORD_EDIT_DISTANCE: usize = 2;
const MAX_KEYWORD_BYTES: usize = 32;

/// Whether `line` starts a top-level entity, and is not a sentence that starts with "define".
pub fn is_entity(line: &[u8]) -> bool {
    starts_entity(line) && line.find_byteset("@=\"").is_some()
}

/// Whether `line` is a top-level entity whose keyword or sigil is misspelled or missing.
pub fn is_misspelled_entity(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let Some(sigil) = line.find_byteset("@=") else { return false };
    let word = line.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    let contains_any = |needles: &[&str]| needles.iter().any(|needle| line.contains_str(needle));
    let has_keyword_typo = || {
        let word = word[..word.len().min(MAX_KEYWORD_BYTES)].to_str_lossy().to_lowercase();
        let distances = ENTITY_KEYWORDS.map(|keyword| strsim::osa_distance(&word, keyword));
        distances.iter().any(|&distance| distance <= MAX_KEYWORD_EDIT_DISTANCE)
            && contains_any(&["@", "= \"", "= {"])
    };
    let lacks_sigil = line[word.len()..].starts_with(b" = ")
        && contains_any(&[" global ", " constant ", "= type ", "= comdat ", "= !", "= distinct !"]);
    let is_log_message = line[..sigil].contains_str(": ");
    !is_log_message && (is_function_header(line) || lacks_sigil || has_keyword_typo())
}

/// Whether `line` holds an entity or an instruction, possibly after the prefix of a log.
pub fn resembles_ir(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let is_instruction = || {
        let (result, rest) = line.split_once_str(" = ")?;
        let opcode = rest.split(u8::is_ascii_whitespace).next()?.to_str().ok()?;
        Some(result.starts_with(b"%") && opcode.parse::<Opcode>().is_ok())
    };
    let is_comment = [";", "#", "//"].iter().any(|start| line.starts_with_str(start));
    !is_comment
        && (is_entity(line)
            || names_function(line)
            || is_misspelled_entity(line)
            || is_instruction() == Some(true))
}

fn is_function_header(line: &[u8]) -> bool {
    line.ends_with(b"{") && names_function(line)
}

/// Whether `line` contains ` @name(`.
fn names_function(line: &[u8]) -> bool {
    line.split_str(" @")
        .skip(1)
        .any(|rest| rest.iter().find(|&&byte| !is_name_byte(byte) && byte != b'"') == Some(&b'('))
}
