//! Random mistakes in the directives of a test. It finds them without llvet's parser.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

/// The groups are the prefix with its suffix, the suffix, and the pattern.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[ \t;]*;[ \t]*([A-Z][\w-]*?(-NEXT|-SAME|-NOT|-DAG|-LABEL|-EMPTY|)):(.*)$")
        .unwrap()
});

const SUFFIXES: [&str; 14] = [
    "",
    "-NEXT",
    "-SAME",
    "-NOT",
    "-DAG",
    "-LABEL",
    "-EMPTY",
    "_NEXT",
    "-NOT-NEXT",
    "-DAG-NOT",
    "-COUNT-0",
    "-COUNT-",
    "-COUNT-2",
    "-NEXT{LITERAL}",
];
const FRAGMENTS: [&str; 22] = [
    "{{",
    "}}",
    "[[",
    "]]",
    "[[#",
    "[[X]]",
    "[[X:.*]]",
    "[[#N]]",
    "[[#N:]]",
    "[[#%x,N:]]",
    "[[#N+]]",
    "[[@LINE]]",
    "[[@LINE+1]]",
    "[[@LIN]]",
    "[[#mul(1,2)]]",
    "{{a|}}",
    "{{[0-9]{2}}}",
    "{{(a|b)+}}",
    "{{[[:alfa:]]}}",
    "{2,1}",
    "\\1",
    "[[$G]]",
];
const CHARACTERS: &[u8] = br"[]{}()*+?|\^$:#%,-@. xX0_";

struct Directive {
    line: Range<usize>,
    suffix: Range<usize>,
    pattern: Range<usize>,
}

fn list_directives(text: &str) -> Vec<Directive> {
    let is_check = |word: &str| {
        !["RUN", "NOTE", "REQUIRES", "TODO", "FIXME", "XFAIL", "UNSUPPORTED"].contains(&word)
    };
    let captures = DIRECTIVE.captures_iter(text).filter(|it| is_check(&it[1]) && it[0].is_ascii());
    let directives = captures.map(|captures| {
        let [line, suffix, pattern] = [0, 2, 3].map(|group| captures.get(group).unwrap().range());
        Directive { line, suffix, pattern }
    });
    directives.collect()
}

/// `text` with one mistake in a directive. `None` if it has none.
pub fn mutate_syntax(text: &str, random: &mut Rng) -> Option<String> {
    let mut directives = list_directives(text);
    let has_block =
        |it: &Directive| ["[[", "{{"].iter().any(|start| text[it.pattern.clone()].contains(start));
    if random.bool() && directives.iter().any(has_block) {
        directives.retain(has_block);
    }
    let Directive { line, suffix, pattern } = random.choice(directives)?;
    // Half of the positions are next to punctuation, where FileCheck's syntax is.
    let punctuation =
        pattern.clone().filter(|&index| b"[]{}:#()".contains(&text.as_bytes()[index]));
    let near_syntax = random.choice(Vec::from_iter(punctuation)).filter(|_| random.bool());
    let offset = match near_syntax {
        Some(index) => index + random.usize(..2),
        None => random.usize(pattern.start..=pattern.end),
    };
    let character = char::from(*random.choice(CHARACTERS)?).to_string();
    let (range, replacement) = match random.usize(..12) {
        0 => (line, ""),
        1 => (pattern, ""),
        2 => (offset..pattern.end, ""),
        3 | 4 => (suffix, *random.choice(&SUFFIXES)?),
        5 | 6 => (offset..offset, *random.choice(&FRAGMENTS)?),
        7 | 8 => (offset..pattern.end.min(offset + 1), ""),
        9 => (offset..pattern.end.min(offset + 1), character.as_str()),
        _ => (offset..offset, character.as_str()),
    };
    Some([&text[..range.start], replacement, &text[range.end..]].concat())
}

/// `text` with a word appended to a pattern that must match. `None` if it has none.
pub fn break_check(text: &str, random: &mut Rng) -> Option<String> {
    let mut directives = list_directives(text);
    directives.retain(|it| !matches!(&text[it.suffix.clone()], "-NOT" | "-EMPTY"));
    let (before, after) = text.split_at(random.choice(directives)?.pattern.end);
    Some(format!("{before} unexpected{after}"))
}
