//! Tests that are templates: `RUN: sed 's/iXLen/i64/g' %s | llc`. Only `s` commands are supported.

use std::iter::Peekable;
use std::ops::Range;
use std::str::Chars;

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

use crate::limits::MAX_SED_SUBSTITUTIONS;

const MAX_COMPILED_REGEX_BYTES: usize = 1 << 16;

/// The scripts of one `sed` process.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program<'a> {
    scripts: Vec<&'a str>,
    is_extended: bool,
    /// It has an option such as `-n` or `-f`.
    is_unsupported: bool,
}

pub(crate) struct Arguments<'a> {
    pub program: Program<'a>,
    pub paths: Vec<&'a str>,
    pub is_in_place: bool,
}

impl<'a> Arguments<'a> {
    pub fn parse(arguments: &'a [String]) -> Self {
        let (mut program, mut paths, mut is_in_place) = (Program::default(), Vec::new(), false);
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix('-').filter(|it| !it.is_empty()) else {
                paths.push(word);
                continue;
            };
            let rest = option.trim_start_matches(['E', 'r']);
            program.is_extended |= rest != option || option == "-regexp-extended";
            match rest {
                "" | "-" | "-regexp-extended" => {}
                "e" | "-expression" => program.scripts.extend(words.next()),
                _ if rest.starts_with('i') || rest.starts_with("-in-place") => is_in_place = true,
                _ => match rest.strip_prefix('e').or(rest.strip_prefix("-expression=")) {
                    Some(script) => program.scripts.push(script),
                    None => program.is_unsupported = true,
                },
            }
        }
        if program.scripts.is_empty() && !paths.is_empty() && !program.is_unsupported {
            program.scripts.push(paths.remove(0));
        }
        Self { program, paths, is_in_place }
    }
}

/// One `s` command.
pub struct Substitution {
    pattern: Regex,
    /// In the syntax of [`regex::bytes::Captures::expand`].
    replacement: String,
    is_global: bool,
}

impl Substitution {
    /// Each match in `text` with its replacement. `None` if they exceed `budget`, which is reduced
    /// by their length.
    pub fn list_replacements(
        &self,
        text: &[u8],
        budget: &mut usize,
    ) -> Option<Vec<(Range<usize>, Vec<u8>)>> {
        let (mut replacements, mut start) = (Vec::new(), 0);
        for line in text.lines_with_terminator() {
            let matches =
                self.pattern.captures_iter(line.trim_end_with(|it| it == '\n' || it == '\r'));
            for captures in matches.take(if self.is_global { usize::MAX } else { 1 }) {
                let mut replacement = Vec::new();
                captures.expand(self.replacement.as_bytes(), &mut replacement);
                *budget = budget.checked_sub(replacement.len())?;
                let range = captures.get(0)?.range();
                replacements.push((start + range.start..start + range.end, replacement));
            }
            start += line.len();
        }
        Some(replacements)
    }
}

/// The substitutions of `programs` in order, or `None` if their effect on `input` is unknown.
pub fn compile(programs: &[Program], input: &[u8]) -> Option<Vec<Substitution>> {
    let mut substitutions = Vec::new();
    for program in programs {
        if program.is_unsupported {
            return None;
        }
        for script in &program.scripts {
            if has_lit_substitution(script, input) {
                return None;
            }
            let script = script.replace("%%", "%");
            let mut characters = script.chars().peekable();
            loop {
                while characters.next_if(|&it| it == ';' || it.is_whitespace()).is_some() {}
                match characters.next() {
                    None => break,
                    Some('s') if substitutions.len() < MAX_SED_SUBSTITUTIONS => {
                        substitutions
                            .push(parse_substitution(&mut characters, program.is_extended)?);
                    }
                    Some(_) => return None,
                }
            }
        }
    }
    Some(substitutions)
}

/// Whether lit or a suite may replace a part of `script`. A `%name` that also occurs in the code of
/// `input` is taken for a value's name.
fn has_lit_substitution(script: &str, input: &[u8]) -> bool {
    let names = script.split("%%").flat_map(|segment| segment.split('%').skip(1));
    names.enumerate().any(|(index, rest)| {
        let length = rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let name = format!("%{}", &rest[..length.unwrap_or(rest.len())]);
        let is_in_code =
            |line: &[u8]| line.split_str(";").next().is_some_and(|code| code.contains_str(&name));
        let is_path = rest.strip_prefix('/').unwrap_or(rest).starts_with(['s', 'S', 'p', 't', '{']);
        is_path
            || index >= MAX_SED_SUBSTITUTIONS
            || rest.starts_with(char::is_alphabetic) && !input.lines().any(is_in_code)
    })
}

/// Parses what follows `s`.
fn parse_substitution(characters: &mut Peekable<Chars>, is_extended: bool) -> Option<Substitution> {
    let delimiter = characters.next()?;
    let pattern = translate_pattern(characters, delimiter, is_extended)?;
    let replacement = translate_replacement(characters, delimiter)?;
    let mut builder = RegexBuilder::new(&pattern);
    let mut is_global = false;
    while let Some(flag) = characters.next_if(|&it| it != ';') {
        match flag {
            'g' => is_global = true,
            'I' | 'i' => drop(builder.case_insensitive(true)),
            ' ' => {}
            _ => return None,
        }
    }
    let pattern = builder.unicode(false).size_limit(MAX_COMPILED_REGEX_BYTES).build().ok()?;
    Some(Substitution { pattern, replacement, is_global })
}

/// Translates a POSIX regular expression, up to `delimiter`, into the regex crate's syntax.
fn translate_pattern(
    characters: &mut Peekable<Chars>,
    delimiter: char,
    is_extended: bool,
) -> Option<String> {
    let (mut pattern, mut is_at_start) = (String::new(), true);
    loop {
        let is_escaped = characters.next_if_eq(&'\\').is_some();
        let character = characters.next()?;
        let is_at_end = || {
            let mut rest = characters.clone();
            matches!((rest.next(), rest.next()), (Some('\\'), Some(')' | '|')))
                || characters.clone().next() == Some(delimiter)
        };
        let is_operator = match character {
            _ if character == delimiter && !is_escaped => {
                // An empty pattern repeats the previous one.
                return Some(pattern).filter(|pattern| !pattern.is_empty());
            }
            _ if character == delimiter => false,
            '(' | ')' | '{' | '}' | '+' | '?' | '|' => is_escaped != is_extended,
            '<' | '>' | 'b' | 'B' | 's' | 'S' | 't' | 'w' | 'W' if is_escaped => {
                pattern.push('\\');
                true
            }
            // A back-reference, or an escape whose meaning differs between implementations.
            _ if is_escaped && character.is_ascii_alphanumeric() => return None,
            _ if is_escaped => false,
            // In basic syntax, the position of these three determines their meaning.
            '^' => is_extended || is_at_start,
            '$' => is_extended || is_at_end(),
            '*' => !is_at_start && pattern != "^",
            '.' | '[' => true,
            _ => false,
        };
        is_at_start = is_operator && matches!(character, '(' | '|');
        match character {
            '[' if is_operator => pattern += &translate_bracket(characters)?,
            _ if is_operator => pattern.push(character),
            _ => pattern += &regex::escape(character.encode_utf8(&mut [0; 4])),
        }
    }
}

/// Translates what follows `[`.
fn translate_bracket(characters: &mut Peekable<Chars>) -> Option<String> {
    let mut class = String::from("[");
    class.extend(characters.next_if_eq(&'^'));
    class.extend(characters.next_if_eq(&']').map(|_| r"\]"));
    loop {
        match characters.next()? {
            ']' => return Some(class + "]"),
            '[' if characters.peek() == Some(&':') => {
                class.push('[');
                class.extend(characters.take_while(|&it| it != ']').chain([']']));
            }
            '\\' if characters.next_if_eq(&'t').is_some() => class.push('\t'),
            special @ ('[' | '\\' | '&' | '~') => class.extend(['\\', special]),
            character => class.push(character),
        }
    }
}

fn translate_replacement(characters: &mut Peekable<Chars>, delimiter: char) -> Option<String> {
    let mut replacement = String::new();
    loop {
        let is_escaped = characters.next_if_eq(&'\\').is_some();
        match (characters.next()?, is_escaped) {
            (character, false) if character == delimiter => return Some(replacement),
            ('&', false) => replacement += "${0}",
            (group @ '0'..='9', true) => replacement += &format!("${{{group}}}"),
            ('n', true) => replacement.push('\n'),
            ('t', true) => replacement.push('\t'),
            // An external shell may expand it.
            ('$', false)
                if characters.peek().is_some_and(|&it| it.is_alphabetic() || "{(".contains(it)) =>
            {
                return None;
            }
            ('$', _) => replacement += "$$",
            // Such as `\U`, which converts case.
            (letter, true) if letter.is_ascii_alphabetic() => return None,
            (character, _) => replacement.push(character),
        }
    }
}
