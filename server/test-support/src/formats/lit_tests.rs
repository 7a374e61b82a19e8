//! Property: any `RUN` lines and FileCheck patterns can be checked, fixed and navigated.

use bstr::BStr;
use llvet_ide::{Document, filecheck};
use llvet_verify::Settings;

use super::{InputFormat, list_section_texts, sample_offsets};
use crate::checking::apply_within;
use crate::{apply_fixes, check_and_format};

const REQUEST_OFFSET_COUNT: usize = 8;

#[rustfmt::skip]
pub static LIT_TESTS: InputFormat = InputFormat {
    list_seeds: || list_section_texts(include_str!("lit_tests.txt")),
    fragments: &[
        "{{", "}}", "[[", "]]", "[[#", "[[@LINE", "[", "]", "(", ")", "{", "}", "{2,1}", "[:", ":]",
        "*", "+", "-", "^", "$", "\\", ",", ":", "==", "%", "%.99999999999999999999x", "0", "0x",
        "18446744073709551616", "div(", "CHECK", "CHEKC", "NEXT", "LABEL", "-COUNT-0", "{LITERAL}",
        "RUN", "DEFINE", "%{", "%}", "%if a ", "%else", "%s", "%t", "%%", "%{run}", "|", "&&", ";",
        "<", ">", "2>&1", "'", "\"", " \\\n; RUN: ", "not ", "FileCheck", "--check-prefix=", "-D",
        "-D#", "--comment-prefixes=", "--input-file ", "sed ", "s/", "/", "&", "\n;--- a.ll\n", " ",
        "\n", "\r", "é", "\0",
    ],
    check: check_lit_test,
};

fn check_lit_test(text: &[u8], settings: &Settings) -> bool {
    check_and_format(text, settings);
    apply_fixes(text, settings);
    for offset in sample_offsets(text, REQUEST_OFFSET_COUNT) {
        let hover = filecheck::describe(text, offset).map(|it| it.range);
        let completions = filecheck::list_completions(text, offset).map(|it| it.range);
        for range in hover.into_iter().chain(completions) {
            assert!(text.get(range.clone()).is_some(), "{range:?} is outside\n{}", BStr::new(text));
        }
        if let Some(Ok(edits)) = filecheck::rename_variable(text, offset, "RENAMED") {
            apply_within(text, &edits);
        }
    }
    !Document::new(text, settings).directives().is_empty()
}
