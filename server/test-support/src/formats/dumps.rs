//! Property: any pass dump can be checked, and each change of its history can be shown.

use bstr::BStr;
use llvet_dump::Direction;
use llvet_ide::Document;
use llvet_verify::Settings;

use super::{InputFormat, list_section_texts, sample_offsets};
use crate::check_and_format;

const REQUEST_OFFSET_COUNT: usize = 32;

#[rustfmt::skip]
pub static DUMPS: InputFormat = InputFormat {
    list_seeds: || list_section_texts(include_str!("dumps.txt")),
    fragments: &[
        "*** ", " ***", "IR ", "Before", "After", "At Start", " on ", "[module]", " (invalidated)",
        " filtered out", "loop ", " in function ", "for function ", "f", "g", "0", "4294967296",
        "(", ")", "{", "}", "\"", "@", "%", "!", "#", "; ", "# ", "+", "-", ":", "\n; Loop:\n",
        "\n; Exit blocks\n", "\n; ModuleID = 'a'\n", "define ", "\x1b[31m", "\x1b[", "16B\t", " ",
        "\n", "\r\n", "\r", "é", "\u{feff}",
    ],
    check: check_dump,
};

fn check_dump(text: &[u8], settings: &Settings) -> bool {
    check_and_format(text, settings);
    let document = Document::new(text, settings);
    let Some(dump) = document.dump() else { return false };
    for change in dump.functions().iter().flat_map(|function| &function.changes) {
        let (range, pass) = (dump.map_to_file(change.range.clone()), dump.format_pass(change));
        assert!(text.get(range).is_some(), "the change of {pass} is outside\n{}", BStr::new(text));
        dump.format_change(change);
    }
    for offset in sample_offsets(text, REQUEST_OFFSET_COUNT) {
        for direction in [Direction::Next, Direction::Previous, Direction::Current] {
            let id = dump.find_change(dump.map_from_file(offset), direction, "");
            let exists = id.is_none_or(|id| dump.get_change(id).is_some());
            assert!(exists, "{id:?} is not in the history of\n{}", BStr::new(text));
        }
    }
    true
}
