//! The options that a test's `RUN` lines give to FileCheck.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::directive::is_word_byte;
use crate::limits::MAX_FILECHECK_INVOCATIONS;
use crate::programs::{is_filecheck, is_ir_tool};
use crate::shell::Stage;
use crate::split_file::{Part, find_by_path, is_test_path};
use crate::{Command, Script};

pub const DEFAULT_PREFIX: &str = "CHECK";
const DEFAULT_COMMENT_PREFIXES: [&str; 2] = ["COM", "RUN"];

/// The options whose value may be the next word.
const OPTIONS_WITH_VALUE: [&str; 9] = [
    "D",
    "check-prefix",
    "check-prefixes",
    "comment-prefixes",
    "dump-input",
    "dump-input-context",
    "dump-input-filter",
    "implicit-check-not",
    "input-file",
];

/// One FileCheck command.
#[derive(Clone, Debug)]
pub struct Invocation<'a> {
    pub command: &'a Command,
    /// The stages of its pipeline before it.
    pub producers: &'a [Stage],
    /// Sorted.
    pub prefixes: Vec<&'a str>,
    pub comment_prefixes: Vec<&'a str>,
    /// The values of `-D`, such as `X=1` or `#%x,N=2`.
    pub definitions: Vec<&'a str>,
    /// The part of the test that has the directives. `None` if they are in another file, which may
    /// be derived from the test.
    pub check_file: Option<Range<usize>>,
    pub has_default_prefix: bool,
    pub has_variable_scopes: bool,
    pub has_implicit_checks: bool,
    pub allows_unused_prefixes: bool,
    /// With `--strict-whitespace` and `--match-full-lines`, white space is a pattern.
    pub keeps_whitespace: bool,
    pub reads_pipe: bool,
    /// A substitution or a wrapper may add options.
    pub has_unknown_options: bool,
    /// `not` runs it.
    pub must_fail: bool,
}

impl<'a> Invocation<'a> {
    /// The check prefixes and the comment prefixes.
    pub fn list_all_prefixes(&self) -> impl Iterator<Item = &'a str> {
        self.prefixes.iter().chain(&self.comment_prefixes).copied()
    }

    /// Whether llvet knows exactly what it checks, and that it must succeed.
    pub fn is_exact(&self) -> bool {
        self.check_file.is_some() && !self.has_unknown_options && !self.must_fail
    }

    fn parse(
        command: &'a Command,
        producers: &'a [Stage],
        stage: &'a Stage,
        find_check_file: impl Fn(&str) -> Option<Range<usize>>,
    ) -> Self {
        // llvm-reduce passes the values of `--test-arg` on to FileCheck.
        let is_forwarded = !is_filecheck(stage.program());
        let words = stage.arguments().iter().map(String::as_str);
        let words = words.map(|word| word.split_once("-test-arg=").map_or(word, |it| it.1));
        let mut words = words.filter(|word| !word.ends_with("-test-arg"));
        let (mut options, mut operands) = (Vec::new(), Vec::new());
        while let Some(word) = words.next() {
            let option = word.trim_start_matches('-');
            match option.split_once('=') {
                _ if option == word => operands.push(word),
                Some(_) if option.starts_with('D') => options.push(("D", &option[1..])),
                Some(pair) => options.push(pair),
                None if OPTIONS_WITH_VALUE.contains(&option) => {
                    options.extend(words.next().map(|value| (option, value)));
                }
                None => options.push((option, "")),
            }
        }
        let list_values = |names: &'static [&str]| {
            options.iter().filter(move |(name, _)| names.contains(name)).map(|&(_, value)| value)
        };
        let is_set =
            |names| list_values(names).next_back().is_some_and(|it| !matches!(it, "false" | "0"));
        let split_values = |names| Vec::from_iter(list_values(names).flat_map(|it| it.split(',')));
        let mut prefixes = split_values(&["check-prefix", "check-prefixes"]);
        let mut comment_prefixes = split_values(&["comment-prefixes"]);
        let definitions = Vec::from_iter(list_values(&["D"]));

        let is_prefix = |prefix: &&str| !prefix.is_empty() && prefix.bytes().all(is_word_byte);
        let is_unversioned = |program: &str| {
            program.trim_end_matches(char::is_numeric).trim_end_matches('-') == "FileCheck"
        };
        let has_unknown_options = !is_unversioned(stage.program())
            || operands.len() != 1
            || !prefixes.iter().chain(&comment_prefixes).all(is_prefix)
            || options.iter().any(|(name, _)| name.contains(['%', '$']))
            || definitions.iter().any(|definition| definition.starts_with('%'))
            || stage.words.iter().any(|word| word.starts_with("FILECHECK_OPTS="));
        let has_default_prefix = prefixes.is_empty();
        prefixes.retain(is_prefix);
        prefixes.extend(has_default_prefix.then_some(DEFAULT_PREFIX));
        prefixes.sort_unstable();
        prefixes.dedup();
        if comment_prefixes.is_empty() {
            comment_prefixes.extend(DEFAULT_COMMENT_PREFIXES);
        }
        Self {
            command,
            producers,
            prefixes,
            comment_prefixes,
            definitions,
            check_file: operands.iter().find_map(|path| find_check_file(path)),
            has_default_prefix,
            has_variable_scopes: is_set(&["enable-var-scope"]),
            has_implicit_checks: list_values(&["implicit-check-not"]).next().is_some(),
            allows_unused_prefixes: is_set(&["allow-unused-prefixes"]),
            keeps_whitespace: is_set(&["strict-whitespace"]) && is_set(&["match-full-lines"]),
            reads_pipe: !is_forwarded
                && !is_set(&["input-file"])
                && stage.find_redirection(&["<"]).is_none(),
            has_unknown_options,
            must_fail: stage.is_negated() || is_forwarded,
        }
    }
}

/// The invocations, and whether FileCheck may also run with other prefixes than theirs.
pub fn list<'a>(text: &[u8], script: &'a Script, parts: &[Part]) -> (Vec<Invocation<'a>>, bool) {
    let bodies: FxHashMap<_, _> =
        parts.iter().map(|part| (&*part.name, part.body.clone())).collect();
    let find_check_file = |path: &str| match is_test_path(path) {
        true => Some(0..text.len()),
        false => find_by_path(&bodies, path).cloned(),
    };
    let (mut invocations, mut may_have_other_prefixes) = (Vec::new(), script.error.is_some());
    for command in &script.commands {
        for pipeline in &command.pipelines {
            for (index, stage) in pipeline.iter().enumerate() {
                let program = stage.program();
                let names_filecheck =
                    |word: &String| is_filecheck(word) || word.contains("-check-prefix");
                if !stage.words.iter().any(names_filecheck) {
                    may_have_other_prefixes |= program.starts_with('%') && !is_ir_tool(program);
                } else if invocations.len() == MAX_FILECHECK_INVOCATIONS {
                    return (invocations, true);
                } else {
                    let invocation =
                        Invocation::parse(command, &pipeline[..index], stage, find_check_file);
                    let is_substituted =
                        |word: &String| word.contains(['%', '$']) && !is_test_path(word);
                    may_have_other_prefixes |= invocation.has_unknown_options
                        && !is_ir_tool(program)
                        && stage.words.iter().any(is_substituted);
                    invocations.push(invocation);
                }
            }
        }
    }
    (invocations, may_have_other_prefixes)
}
