//! Prints line diffs in colour.

use std::fmt::Write;

use anyhow::Result;
use bstr::ByteSlice;
use clap::builder::styling::{AnsiColor, Style};
use similar::ChangeTag;

use crate::plain_text::printable;

pub const TITLE_STYLE: Style = Style::new().bold();
pub const HUNK_STYLE: Style = AnsiColor::Cyan.on_default();
const CONTEXT_LINE_COUNT: usize = 3;

/// `line` with a line break. Its own control characters are escaped.
pub fn format_line(style: Style, line: &str) -> String {
    format!("{style}{}{style:#}\n", printable(&line.replace('\t', " ")))
}

/// The changed lines with their context. Hunks have no line numbers, since the texts are not files.
pub fn format_diff(old: &[u8], new: &[u8]) -> String {
    let (diff, mut output) = (crate::line_diff::between(old, new), String::new());
    for (index, hunk) in diff.grouped_ops(CONTEXT_LINE_COUNT).iter().enumerate() {
        if index > 0 {
            output += &format_line(HUNK_STYLE, " ...");
        }
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let style = match change.tag() {
                ChangeTag::Equal => Style::new(),
                ChangeTag::Delete => AnsiColor::Red.on_default(),
                ChangeTag::Insert => AnsiColor::Green.on_default(),
            };
            let mut line = change.tag().to_string();
            _ = write!(line, "{}", change.value().trim_ascii_end().to_str_lossy());
            output += &format_line(style, &line);
        }
    }
    output
}

/// Removes the colours unless `--color` or a terminal asks for them.
pub fn print_coloured(text: &str) -> Result<()> {
    use anstream::{AutoStream, ColorChoice};
    match AutoStream::choice(&std::io::stdout()) {
        // One write, where the stream would make one for each line.
        ColorChoice::Never => {
            super::print(anstream::adapter::strip_str(text).to_string().as_bytes())
        }
        _ => super::write_all(anstream::stdout().lock(), text.as_bytes()),
    }
}
