//! Splits a command as lit's internal shell does: `#` starts no comment, and `$` expands nothing.

use std::mem::take;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    /// Without quotes. `is_glob` is set if it has an unquoted `*` or `?`.
    Word { text: String, is_glob: bool },
    /// Such as `|`, `&&` or `2>&`.
    Operator(String),
}

/// The programs that pipes connect.
pub type Pipeline = Vec<Stage>;

/// One program of a pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stage {
    /// Without quotes and redirections. `%%` is not unescaped.
    pub words: Vec<String>,
    /// Each operator with its operand.
    pub redirections: Vec<(String, String)>,
}

impl Stage {
    /// How many leading words are `not`, `env` or their arguments.
    fn count_wrapper_words(&self) -> usize {
        let is_wrapper = |word: &&String| {
            matches!(word.as_str(), "not" | "!" | "env" | "(" | "{")
                || word.starts_with('-')
                || word.contains('=')
        };
        let mut count = 0;
        loop {
            count += self.words[count..].iter().take_while(is_wrapper).count();
            // `env -u NAME`
            if count == 0 || count == self.words.len() || self.words[count - 1] != "-u" {
                return count;
            }
            count += 1;
        }
    }

    /// The program that `not` and `env` run, as it is written.
    pub fn program_path(&self) -> &str {
        self.words.get(self.count_wrapper_words()).map_or("", String::as_str)
    }

    /// [`Self::program_path`] without its directory.
    pub fn program(&self) -> &str {
        self.program_path().rsplit('/').next().unwrap_or_default()
    }

    pub fn arguments(&self) -> &[String] {
        self.words.get(self.count_wrapper_words() + 1..).unwrap_or_default()
    }

    /// Whether `not` runs the program, so that it must fail.
    pub fn is_negated(&self) -> bool {
        let wrappers = &self.words[..self.count_wrapper_words()];
        wrappers.iter().filter(|word| *word == "not" || *word == "!").count() % 2 == 1
    }

    /// The names of the options, without dashes and values.
    pub fn list_flags(&self) -> impl Iterator<Item = &str> {
        let options = self.arguments().iter().filter(|word| word.starts_with('-'));
        options.filter_map(|word| word.trim_start_matches('-').split('=').next())
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.list_flags().any(|flag| flag == name)
    }

    /// The operand of the last redirection with one of `operators`.
    pub fn find_redirection(&self, operators: &[&str]) -> Option<&str> {
        let mut redirections = self.redirections.iter();
        redirections.rfind(|(operator, _)| operators.contains(&&**operator)).map(|it| &*it.1)
    }

    /// The file that standard output is redirected to.
    pub fn find_stdout_path(&self) -> Option<&str> {
        self.find_redirection(&[">", ">>", "1>", "1>>", "&>"])
    }

    /// The file that `-o` or a redirection names.
    pub fn find_output_path(&self) -> Option<&str> {
        let arguments = self.arguments();
        let separate =
            arguments.array_windows().find(|[flag, _]| flag == "-o").map(|[_, it]| &**it);
        let attached = || arguments.iter().find_map(|word| word.strip_prefix("-o="));
        separate.or_else(attached).filter(|&path| path != "-").or(self.find_stdout_path())
    }
}

pub fn tokenize(command: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let (mut word, mut is_glob, mut quote): (Option<String>, _, _) = (None, false, None);
    let mut characters = command.chars().peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '\'' | '"') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (Some(open), _) if open == character => quote = None,
            (None, ' ' | '\t' | '|' | '&' | ';' | '<' | '>') => {
                let is_descriptor = |word: &mut String| {
                    matches!((character, word.as_bytes()), ('<' | '>', [b'0'..=b'9']))
                };
                let mut operator = word.take_if(is_descriptor).unwrap_or_default();
                let is_glob = take(&mut is_glob);
                tokens.extend(word.take().map(|text| Token::Word { text, is_glob }));
                if !character.is_whitespace() {
                    operator.push(character);
                    operator.extend(characters.next_if(|&next| {
                        matches!((character, next), ('|', '|' | '&') | ('&' | '>', '&' | '>'))
                            || (character, next) == ('<', '&')
                    }));
                    tokens.push(Token::Operator(operator));
                }
            }
            (None, '\\') => word.get_or_insert_default().extend(characters.next()),
            (Some('"'), '\\') => {
                let escaped = characters.next_if(|next| matches!(next, '"' | '\\' | '$'));
                word.get_or_insert_default().push(escaped.unwrap_or('\\'));
            }
            _ => {
                is_glob |= quote.is_none() && matches!(character, '*' | '?');
                word.get_or_insert_default().push(character);
            }
        }
    }
    tokens.extend(word.map(|text| Token::Word { text, is_glob }));
    tokens
}

/// The pipelines of `command`, whichever of `&&`, `||` and `;` separate them.
pub fn parse_pipelines(command: &str) -> Vec<Pipeline> {
    let (mut pipelines, mut pipeline, mut stage) = (Vec::new(), Vec::new(), Stage::default());
    let mut redirection = None;
    for token in tokenize(command).into_iter().chain([Token::Operator(";".into())]) {
        match token {
            Token::Word { text, .. } => match redirection.take() {
                Some(operator) => stage.redirections.push((operator, text)),
                None => stage.words.push(text),
            },
            Token::Operator(operator) if operator.contains(['<', '>']) => {
                redirection = Some(operator);
            }
            Token::Operator(operator) => {
                if operator == "|&" {
                    stage.redirections.push(("2>&".into(), "1".into()));
                }
                pipeline.extend(Some(take(&mut stage)).filter(|stage| !stage.words.is_empty()));
                if !matches!(&*operator, "|" | "|&") && !pipeline.is_empty() {
                    pipelines.push(take(&mut pipeline));
                }
            }
        }
    }
    pipelines
}
