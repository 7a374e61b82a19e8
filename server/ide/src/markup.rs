//! Text for people, rendered as Markdown or as plain text.
//!
//! Only `'static` strings are trusted as Markdown. Whatever else is added is escaped here, so text
//! from a file can never become a link, an image, HTML or a terminal's escape code.

use std::fmt::Display;

use bstr::ByteSlice;
use itertools::Itertools;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markup {
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Block {
    Code { language: &'static str, text: String },
    Markdown(&'static str),
    Text(String),
    Fact { label: &'static str, values: Vec<String> },
    Table(Vec<Vec<String>>),
    Link { title: &'static str, url: String },
}

impl Markup {
    /// Adds lines of IR.
    pub fn code_block(&mut self, text: impl Display) -> &mut Self {
        self.code_block_in("llvm", text)
    }

    pub fn code_block_in(&mut self, language: &'static str, text: impl Display) -> &mut Self {
        let text = text.to_string().lines().map(printable).join("\n");
        self.push(Block::Code { language, text })
    }

    /// Adds trusted Markdown.
    pub fn paragraph(&mut self, markdown: &'static str) -> &mut Self {
        self.push(Block::Markdown(markdown))
    }

    /// Adds a paragraph that is shown verbatim.
    pub fn text(&mut self, text: impl Display) -> &mut Self {
        self.push(Block::Text(printable(text)))
    }

    /// Adds `label: a, b` with the values as code, or `label: none`.
    pub fn fact(
        &mut self,
        label: &'static str,
        values: impl IntoIterator<Item: Display>,
    ) -> &mut Self {
        self.push(Block::Fact { label, values: values.into_iter().map(printable).collect() })
    }

    /// Adds a table whose cells are code.
    pub fn table<const COLUMNS: usize>(
        &mut self,
        header: [&str; COLUMNS],
        rows: impl IntoIterator<Item = [String; COLUMNS]>,
    ) -> &mut Self {
        let rows = rows.into_iter().map(|row| row.map(printable).into());
        self.push(Block::Table(itertools::chain([header.map(printable).into()], rows).collect()))
    }

    /// Adds a link. The address must not come from the file.
    pub fn link(&mut self, title: &'static str, url: String) -> &mut Self {
        self.push(Block::Link { title, url })
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Links come last, wherever they were added.
    fn in_order(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().sorted_by_key(|block| matches!(block, Block::Link { .. }))
    }

    pub fn markdown(&self) -> String {
        self.in_order().map(Block::markdown).join("\n\n")
    }

    /// For terminals, and for clients that show no Markdown.
    pub fn plain(&self) -> String {
        self.in_order().map(Block::plain).join("\n\n")
    }
}

impl Block {
    fn markdown(&self) -> String {
        match self {
            Self::Code { language, text } => {
                let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
                format!("{fence}{language}\n{text}\n{fence}")
            }
            Self::Markdown(markdown) => markdown.to_string(),
            Self::Text(text) => escape(text),
            Self::Fact { label, values } => fact(label, values.iter().map(|text| code_span(text))),
            Self::Table(rows) => {
                let cell = |text: &String| code_span(text).replace('|', "\\|");
                let line = |row: &Vec<String>| format!("| {} |", row.iter().map(cell).join(" | "));
                let header = rows[0].iter().map(|text| escape(text)).join(" | ");
                let rule = "---|".repeat(rows[0].len());
                format!("| {header} |\n|{rule}\n{}", rows[1..].iter().map(line).join("\n"))
            }
            Self::Link { title, url } => format!("[{title}]({url})"),
        }
    }

    fn plain(&self) -> String {
        match self {
            Self::Code { text, .. } | Self::Text(text) => text.clone(),
            Self::Markdown(markdown) => markdown.to_string(),
            Self::Fact { label, values } => fact(label, values.iter()),
            Self::Table(rows) => {
                let width = |column: usize| {
                    rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
                };
                let widths = (0..rows[0].len()).map(width).collect_vec();
                let line = |row: &Vec<String>| {
                    let mut cells = row.iter().zip(&widths).map(|(text, n)| format!("{text:n$}"));
                    cells.join("  ").trim_end().to_owned()
                };
                rows.iter().map(line).join("\n")
            }
            Self::Link { title, url } => format!("{title}: {url}"),
        }
    }
}

fn fact(label: &str, mut values: impl ExactSizeIterator<Item: Display>) -> String {
    match values.len() {
        0 => format!("{label}: none"),
        _ => format!("{label}: {}", values.join(", ")),
    }
}

/// Whether a terminal or an editor would act on the character instead of showing it.
pub fn steers_display(character: char) -> bool {
    let is_bidirectional = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character != '\t' && (character.is_control() || is_bidirectional)
}

/// One line without control characters.
pub(crate) fn printable(text: impl Display) -> String {
    let replace = |character: char| match character {
        '\t' => ' ',
        _ if steers_display(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.to_string().chars().map(replace).collect()
}

/// At most `limit` characters of a text, and `…` if there are more.
pub(crate) fn clipped(text: &[u8], limit: usize) -> String {
    let mut characters = text.chars();
    let mut start: String = characters.by_ref().take(limit).collect();
    start.extend(characters.next().map(|_| '…'));
    start
}

/// Escapes what could start Markdown, HTML or an automatic link. Ordinary sentences stay readable
/// in editors that show the backslashes.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.trim_start().chars() {
        let starts_list = escaped.bytes().all(|byte| byte.is_ascii_digit());
        let needs_escape = match character {
            ',' | ';' | '\'' | '"' | '%' | '?' | '=' | '(' | ':' => false,
            '.' => starts_list || escaped.ends_with("www") || escaped.ends_with("WWW"),
            '-' | '+' | ')' => starts_list,
            _ => character.is_ascii_punctuation(),
        };
        escaped.extend(needs_escape.then_some('\\'));
        escaped.push(character);
    }
    escaped
}

fn code_span(text: &str) -> String {
    match longest_backtick_run(text) {
        _ if text.is_empty() => String::new(),
        0 => format!("`{text}`"),
        run => format!("{0} {text} {0}", "`".repeat(run + 1)),
    }
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    const HOSTILE: &[&str] = &[
        "[x](command:run)",
        "![x](https://example.com/x.png)",
        "<img src=x> <https://example.com>",
        "```\n[x](y)\n```",
        "` [x](y) `` *b*",
        "a | [x](y) | b \\| [x](y) \\\\| [x](y)",
        "# title\n\n- item\r[x](y)",
        "1. item",
        "    - item",
        "\u{1b}[31m\u{202e} &amp; ~~x~~",
    ];

    #[test]
    fn text_from_the_file_never_becomes_markdown() {
        for text in HOSTILE {
            let mut markup = Markup::default();
            markup.code_block(text).text(text).fact("Name", [text]);
            markup.table(["a", "b"], [[text.to_string(), text.to_string()]]);
            let markdown = markup.markdown();
            for event in Parser::new_ext(&markdown, Options::all()) {
                let is_inert = match &event {
                    Event::Start(tag) => matches!(
                        tag,
                        Tag::Paragraph
                            | Tag::CodeBlock(_)
                            | Tag::Table(_)
                            | Tag::TableHead
                            | Tag::TableRow
                            | Tag::TableCell
                    ),
                    event => matches!(event, Event::End(_) | Event::Text(_) | Event::Code(_)),
                };
                assert!(is_inert, "{event:?} in {markdown}");
            }
            assert!(!markup.plain().contains(['\u{1b}', '\u{202e}', '\r']));
        }
    }

    #[test]
    fn bare_addresses_are_not_links() {
        let markdown = Markup::default().text("see https://a.b, www.a.b or a@b.c").markdown();
        assert_eq!(markdown, r"see https:\/\/a.b, www\.a.b or a\@b.c");
    }

    #[test]
    fn plain_tables_are_aligned() {
        let rows = [["0".into(), "i8".into()], ["16".into(), "ptr".into()]];
        let plain = Markup::default().table(["Offset", "Type"], rows).plain();
        assert_eq!(plain, "Offset  Type\n0       i8\n16      ptr");
    }
}
