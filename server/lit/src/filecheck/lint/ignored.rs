//! Comments that were intended as directives, and that FileCheck ignores.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use strsim::osa_distance;

use super::{Problem, ProblemKind, Problems, Repair, commands};
use crate::filecheck::directive::{is_word_byte, split_word};
use crate::filecheck::{Checks, DEFAULT_PREFIX, SUFFIXES};
use crate::limits::MAX_DIRECTIVE_BYTES;
use crate::lines::list_lines;
use crate::programs::is_text_filter;
use crate::script::KEYWORDS;

/// A word that contains one of these is a note, or a check that was disabled on purpose.
const DISABLING_WORDS: &[&str] =
    &["UTC_ARGS", "FIXME", "TODO", "XXX", "DISABLE", "DONT", "XFAIL", "SKIP", "BROKEN", "NOTE"];

/// A comment that starts with a word, as directives do.
struct Comment<'a> {
    word: &'a str,
    start: usize,
    /// The rest of the line.
    rest: &'a [u8],
}

impl<'a> Comment<'a> {
    fn parse(line_start: usize, line: &'a [u8]) -> Option<Self> {
        let line = line.trim_ascii_end();
        let comment = line.trim_ascii_start().strip_prefix(b";")?;
        let text = &comment[comment.iter().position(|byte| !b"; \t".contains(byte))?..];
        let (word, rest) = text.split_at(text.iter().take_while(|&&it| is_word_byte(it)).count());
        let start = line_start + line.len() - text.len();
        let is_word = word.first()?.is_ascii_alphanumeric() && word.len() <= MAX_DIRECTIVE_BYTES;
        is_word.then_some(Self { word: word.to_str().ok()?, start, rest })
    }

    fn word_range(&self) -> Range<usize> {
        self.start..self.start + self.word.len()
    }

    fn has_colon(&self) -> bool {
        self.rest.starts_with(b":") || self.rest.starts_with(b"{LITERAL}:")
    }
}

/// The word without its suffix, if it has one.
fn strip_suffix(word: &str) -> Option<&str> {
    let (prefix, _) = split_word(word).nth(1)?;
    word[prefix.len()..].starts_with('-').then_some(prefix)
}

struct Prefixes<'a>(FxHashSet<&'a str>);

impl Prefixes<'_> {
    fn enables(&self, word: &str) -> bool {
        split_word(word).any(|(prefix, _)| self.0.contains(prefix))
    }
}

pub(super) fn check(checks: &Checks, problems: &mut Problems) {
    let prefixes = Prefixes(checks.list_prefixes().collect());
    let comments = list_unrecognized_comments(checks, &prefixes);
    if checks.invocations.is_empty() {
        let is_directive = |comment: &&Comment| {
            comment.has_colon()
                && strip_suffix(comment.word).unwrap_or(comment.word) == DEFAULT_PREFIX
        };
        let first = comments.iter().find(is_directive).filter(|_| !checks.may_have_other_prefixes);
        let problem =
            first.and_then(|it| commands::report_missing_filecheck(checks, it.word_range()));
        return problem.into_iter().for_each(|problem| problems.add(problem));
    }
    let suffixed: FxHashSet<_> = comments.iter().filter_map(|it| strip_suffix(it.word)).collect();
    let mut unexplained = Vec::new();
    for comment in &comments {
        // `GCN-SAFE` is not a typo for `GCN-SAME` if there is a `GCN-SAFE-NEXT`.
        let is_prefix = suffixed.contains(comment.word) && !is_typo(comment.word, DEFAULT_PREFIX);
        match report_misspelling(comment, &prefixes).filter(|_| !is_prefix) {
            Some(problem) => problems.add(problem),
            None => unexplained.extend(comment.has_colon().then_some(comment)),
        }
    }
    let checks_this_file = checks.invocations.iter().any(|it| it.check_file.is_some());
    if checks_this_file && !checks.may_have_other_prefixes {
        report_unused_prefixes(&unexplained, &suffixed, problems);
    }
}

/// The comments that are neither directives, nor disabled on purpose, nor markers for `sed` or `grep`.
fn list_unrecognized_comments<'a>(checks: &Checks<'a>, prefixes: &Prefixes) -> Vec<Comment<'a>> {
    let filters =
        checks.script.stages().filter(|it| it.program() == "sed" || is_text_filter(it.program()));
    let scripts = filters.flat_map(|stage| stage.arguments());
    let markers =
        FxHashSet::from_iter(scripts.flat_map(|it| it.as_bytes().split(|&it| !is_word_byte(it))));
    let mut starts = checks.directives.iter().map(|directive| directive.keyword.start).peekable();
    let comments = list_lines(checks.text).filter_map(|(start, line)| Comment::parse(start, line));
    Vec::from_iter(comments.filter(|Comment { word, start, rest }| {
        while starts.next_if(|next| next < start).is_some() {}
        let prefix = || strip_suffix(word).unwrap_or(word);
        starts.peek() != Some(start)
            && !rest.starts_with(b"::")
            && !word.starts_with("RUN")
            && !KEYWORDS.iter().any(|(keyword, _)| keyword.strip_suffix(':') == Some(prefix()))
            && prefix() != "COM"
            && !word.strip_prefix('X').is_some_and(|word| prefixes.enables(word))
            && !DISABLING_WORDS.iter().any(|it| word.contains(it))
            && (prefixes.enables(word) || !markers.contains(prefix().as_bytes()))
    }))
}

fn report_misspelling(comment: &Comment, prefixes: &Prefixes) -> Option<Problem> {
    let Comment { word, start, rest } = *comment;
    if comment.has_colon()
        && strip_suffix(word).and_then(strip_suffix).is_some_and(|it| prefixes.0.contains(it))
    {
        let message =
            format!("FileCheck ignores '{word}:', because a directive has only one suffix");
        return Some(Problem::new(ProblemKind::Misspelling, comment.word_range(), message));
    }
    let (expected, punctuation_length) = match rest {
        [b':', ..] => (correct_spelling(word, prefixes)?, 1),
        _ if !prefixes.enables(word) => return None,
        [b' ', b':', ..] => (word.to_owned(), 2),
        [b';', ..] => (word.to_owned(), 1),
        [b'{', ..] => (
            format!("{word}{{LITERAL}}"),
            rest.find("}:").filter(|_| !rest.starts_with(b"{{"))? + 2,
        ),
        // A bare prefix such as `AVX` or `ARM` also starts sentences.
        [] | [b' ' | b'\t', ..] if !prefixes.0.contains(word) => (word.to_owned(), 0),
        [b' ', .., last] if word == DEFAULT_PREFIX && *last != b':' => (word.to_owned(), 0),
        _ => return None,
    };
    let actual = format!("{word}{}", rest[..punctuation_length].as_bstr());
    let range = start..start + actual.len();
    // FileCheck rejects an invalid count before it looks for the colon.
    let verb = if expected == word && word.contains("-COUNT-") { "rejects" } else { "ignores" };
    let message = format!("FileCheck {verb} '{actual}'; expected '{expected}:'");
    // With other letters, the word may be another prefix. With no punctuation, it may start a sentence.
    let is_certain = list_letters(word) == list_letters(&expected)
        && (punctuation_length > 0 || !prefixes.0.contains(word))
        && rest[punctuation_length..].is_empty() == expected.ends_with("-EMPTY");
    let repair = Repair::create_replacement(range.clone(), expected + ":", is_certain);
    Some(Problem::new(ProblemKind::Misspelling, range, message).with_repair(Some(repair)))
}

/// The enabled directive that `word` is one edit away from.
fn correct_spelling(word: &str, prefixes: &Prefixes) -> Option<String> {
    let with_other_suffix = word.rfind(['-', '_']).and_then(|separator| {
        let (prefix, actual) = (&word[..separator], word[separator + 1..].to_uppercase());
        prefixes.0.contains(prefix).then_some(())?;
        let (suffix, _) = SUFFIXES.iter().find(|(suffix, _)| is_typo(&actual, suffix))?;
        Some(format!("{prefix}-{suffix}"))
    });
    with_other_suffix.or_else(|| {
        // Other prefixes often differ from each other by one letter.
        let prefix = strip_suffix(word).unwrap_or(word);
        let is_english_word =
            prefix == word && prefix.bytes().skip(1).all(|it| it.is_ascii_lowercase());
        let is_default = !is_english_word
            && !prefix.starts_with('X')
            && (prefix.len() <= DEFAULT_PREFIX.len() || !prefix.starts_with(DEFAULT_PREFIX))
            && prefixes.0.contains(DEFAULT_PREFIX)
            && is_typo(&prefix.to_uppercase(), DEFAULT_PREFIX);
        is_default.then(|| format!("{DEFAULT_PREFIX}{}", &word[prefix.len()..]))
    })
}

/// In a three-letter word, any edit but a transposition or a doubling could give another word.
fn is_typo(actual: &str, expected: &str) -> bool {
    actual.len().abs_diff(expected.len()) <= 1
        && osa_distance(actual, expected) <= 1
        && (expected.len() > 3 || list_letters(actual) == list_letters(expected))
}

/// The distinct letters of `word`, in upper case and sorted.
fn list_letters(word: &str) -> Vec<u8> {
    let letters = word.bytes().filter(u8::is_ascii_alphabetic);
    letters.map(|letter| letter.to_ascii_uppercase()).sorted().dedup().collect()
}

/// A word counts as a prefix if it is in `suffixed`, or if its line is formatted like a check.
fn report_unused_prefixes(
    comments: &[&Comment],
    suffixed: &FxHashSet<&str>,
    problems: &mut Problems,
) {
    let uses = comments.iter().map(|it| (strip_suffix(it.word).unwrap_or(it.word), it));
    let uses =
        uses.filter(|(prefix, comment)| suffixed.contains(prefix) || resembles_check(comment));
    for (prefix, comments) in uses.into_group_map() {
        let lines = match comments.len() {
            1 => "this line is".into(),
            count => format!("its {count} lines are"),
        };
        let message =
            format!("no RUN line enables the prefix '{prefix}', so {lines} never checked");
        problems.add(Problem::new(ProblemKind::UnusedPrefix, comments[0].word_range(), message));
    }
}

/// An uppercase word and a pattern, unlike `PR1234: Don't crash`, `NB: ...`, quoted assembly or a
/// disabled `XGCN:`.
fn resembles_check(Comment { word, rest, .. }: &Comment) -> bool {
    let pattern = rest[1..].trim_ascii();
    let count_plain_words = || {
        pattern
            .split_str(" ")
            .filter(|it| !it.is_empty() && it.iter().all(u8::is_ascii_alphabetic))
            .count()
    };
    let is_sentence = matches!(pattern, [b'A'..=b'Z', b'a'..=b'z', ..])
        || ["http", "TODO", "FIXME"].iter().any(|start| pattern.starts_with_str(start))
        || !pattern.is_ascii()
        || pattern.ends_with(b".") && count_plain_words() >= 3 && !pattern.contains(&b':');
    let is_numbered =
        |start| word.strip_prefix(start).is_some_and(|it: &str| it.starts_with(char::is_numeric));
    let is_uppercase = word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase);
    let is_note = word.len() < 3
        || word.starts_with('X')
        || ["FIXME", "TODO", "COM"].iter().any(|note| is_typo(word, note))
        || ["PR", "BB", "LBB", "LCPI"].into_iter().any(is_numbered)
        || is_sentence;
    is_uppercase && !pattern.is_empty() && (!is_note || word.starts_with(DEFAULT_PREFIX))
}
