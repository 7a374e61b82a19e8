//! Text to insert, with placeholders.

use std::fmt::Display;

/// Names from the file are escaped, so they never act as snippet syntax.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snippet {
    plain: String,
    with_placeholders: String,
    placeholders: usize,
}

impl Snippet {
    pub(crate) fn text(mut self, text: impl Display) -> Self {
        let text = text.to_string();
        self.with_placeholders += &escape(&text);
        self.plain += &text;
        self
    }

    pub(crate) fn placeholder(mut self, text: impl Display) -> Self {
        self.placeholders += 1;
        self.with_placeholders += &format!("${{{}:", self.placeholders);
        self = self.text(text);
        self.with_placeholders.push('}');
        self
    }

    pub fn plain(&self) -> &str {
        &self.plain
    }

    /// In the snippet syntax of LSP; `None` if there are no placeholders.
    pub fn with_placeholders(&self) -> Option<&str> {
        (self.placeholders > 0).then_some(&self.with_placeholders)
    }
}

fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('$', r"\$").replace('}', r"\}")
}
