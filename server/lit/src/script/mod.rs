//! The lines of a test that are addressed to lit.

mod condition;
mod definitions;
mod keywords;

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;

use crate::lines::{find_lines_with, find_words};
use crate::shell::{Pipeline, Stage, parse_pipelines};
pub use condition::{evaluate_condition, expand_conditionals};
use definitions::Definitions;
pub use keywords::{KEYWORDS, Keyword, KeywordLine, RUN_KEYWORD};

/// The default one is that of a file that is not a test.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    /// Every line with a keyword, in order.
    pub lines: Vec<KeywordLine>,
    /// The expressions of `REQUIRES`, `UNSUPPORTED` and `XFAIL`.
    pub conditions: Vec<Condition>,
    pub allowed_retries: usize,
    /// The first reason why lit would not run the test.
    pub error: Option<(Range<usize>, String)>,
}

/// A `RUN` line with its continuation lines.
#[derive(Clone, Debug)]
pub struct Command {
    /// From the first `RUN:` to the end of the last line.
    pub range: Range<usize>,
    /// Of the first line, counted from 1.
    pub line_number: usize,
    /// With `DEFINE` and `%(line)` expanded, but not `%if`, `%%` or paths such as `%s`.
    pub text: String,
    /// Those of every branch of `%if`.
    pub pipelines: Vec<Pipeline>,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub keyword: Keyword,
    pub range: Range<usize>,
    pub expression: String,
}

impl Command {
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.pipelines.iter().flatten()
    }

    /// The first occurrence of `word` in the command's lines, or else its keyword.
    pub fn locate_word(&self, text: &[u8], word: &str) -> Range<usize> {
        let is_word_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let keyword = self.range.start..self.range.start + RUN_KEYWORD.len();
        find_words(text, self.range.clone(), word.as_bytes(), is_word_byte)
            .next()
            .unwrap_or(keyword)
    }
}

impl Script {
    /// A file is a test if a comment contains `RUN:`. As in lit, keywords then count on any line.
    pub fn parse(text: &[u8]) -> Self {
        let is_comment = |line: Range<usize>| {
            let line = text[line].trim_ascii_start();
            [";", "#", "//", RUN_KEYWORD].iter().any(|start| line.starts_with_str(start))
        };
        if !find_lines_with(text, RUN_KEYWORD).any(is_comment) {
            return Self::default();
        }
        let (mut script, lines) = (Self::default(), keywords::scan(text));
        let mut definitions = Definitions::default();
        let mut pending: Option<(KeywordLine, String)> = None;
        for line in &lines {
            let body = line.expand_body(text);
            if pending.as_ref().is_some_and(|(first, _)| first.keyword != line.keyword) {
                // Other keywords may be interleaved with the lines of a command.
                if !line.keyword.is_ordered() {
                    script.add_directive(line, &body, &mut definitions);
                    continue;
                }
                script.reject_unterminated(pending.take());
            }
            let (mut first, mut joined) = pending.take().unwrap_or((line.clone(), String::new()));
            first.body.end = line.body.end;
            match line.keyword {
                Keyword::Run => joined += &body,
                _ => joined.extend([" ", body.trim_start()]),
            }
            if joined.ends_with('\\') {
                joined.pop();
                pending = Some((first, joined));
            } else {
                script.add_directive(&first, &joined, &mut definitions);
            }
        }
        script.reject_unterminated(pending);
        Self { lines, ..script }
    }

    /// Whether the file has `RUN` lines, even if lit would reject them.
    pub fn is_test(&self) -> bool {
        !self.lines.is_empty()
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.commands.iter().flat_map(Command::stages)
    }

    fn reject_unterminated(&mut self, pending: Option<(KeywordLine, String)>) {
        let message = "the line ends in '\\', but no line with the same keyword continues it";
        self.error = self.error.take().or(pending.map(|(line, _)| (line.range(), message.into())));
    }

    fn add_directive(&mut self, line: &KeywordLine, body: &str, definitions: &mut Definitions) {
        let (keyword, range) = (line.keyword, line.range());
        let result = match keyword {
            Keyword::Run => definitions.expand(body).and_then(|text| {
                let variants = condition::list_variants(&text)?;
                let pipelines = variants.iter().flat_map(|it| parse_pipelines(it));
                let pipelines = match variants.len() {
                    1 => pipelines.collect(),
                    _ => pipelines.unique().collect(),
                };
                let line_number = line.line_number;
                self.commands.push(Command { range, line_number, text, pipelines });
                Ok(())
            }),
            Keyword::Define | Keyword::Redefine => definitions.define(body),
            Keyword::AllowRetries => {
                let count = body.trim().parse().map_err(|_| "expected a number of retries");
                count.map(|count| self.allowed_retries = count)
            }
            Keyword::Requires | Keyword::Unsupported | Keyword::ExpectedFailure => {
                let expressions = body.split(',').map(str::trim).filter(|it| !it.is_empty());
                self.conditions.extend(expressions.map(|expression| Condition {
                    keyword,
                    range: range.clone(),
                    expression: expression.to_owned(),
                }));
                Ok(())
            }
        };
        if let Err(message) = result {
            self.error.get_or_insert_with(|| (line.range(), message.to_owned()));
        }
    }
}
