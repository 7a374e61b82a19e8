//! Recognizes flex lexers, which share the extension `.ll` with LLVM IR.

use bstr::ByteSlice;

use llvet_dump::is_entity;

/// The text up to the first line that only one of the two languages can have.
pub enum Preamble {
    Flex,
    /// The offset of the end of the first IR entity's first line, or else of the text.
    IrUntil(usize),
}

pub fn scan_preamble(text: &[u8]) -> Preamble {
    let mut end = llvet_lit::lines::find_first_line_start(text);
    for line in text[end..].lines_with_terminator() {
        end += line.len();
        if is_entity(line) {
            break;
        } else if is_flex_directive(line) {
            return Preamble::Flex;
        }
    }
    Preamble::IrUntil(end)
}

fn is_flex_directive(line: &[u8]) -> bool {
    let is_option = line.strip_prefix(b"%option").is_some_and(|rest| {
        matches!(rest, [b' ' | b'\t', ..]) && !rest.trim_ascii_start().starts_with(b"=")
    });
    is_option || ["%%", "%{", "%top{"].iter().any(|start| line.starts_with_str(start))
}
