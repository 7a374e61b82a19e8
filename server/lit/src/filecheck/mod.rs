//! FileCheck's directives, patterns and variables.

mod directive;
mod invocation;
mod lint;
mod numeric;
mod pattern;
mod posix_regex;
mod variables;

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Script;
use crate::split_file::Part;
pub use directive::{Directive, DirectiveKind, SUFFIXES};
pub use invocation::{DEFAULT_PREFIX, Invocation};
pub use lint::{Problem, ProblemKind, Repair, list_defined_names};
pub use pattern::{Block, BlockKind, Pattern, Variable};
pub use variables::{Binding, is_valid_variable_name};

/// The FileCheck commands of a test, and the directives that any of them enables.
pub struct Checks<'a> {
    pub text: &'a [u8],
    pub script: &'a Script,
    pub invocations: Vec<Invocation<'a>>,
    /// In order. Of several on a line, an invocation reads the first whose prefix it enables.
    pub directives: Vec<Directive<'a>>,
    /// For each directive.
    patterns: Vec<OnceCell<Pattern>>,
    /// The indices into `directives` for each prefix that some invocation enables.
    indices_by_prefix: FxHashMap<&'a str, Vec<usize>>,
    /// Whether FileCheck may also run with other prefixes than those of `invocations`.
    may_have_other_prefixes: bool,
}

impl<'a> Checks<'a> {
    /// `parts` are those of the test.
    pub fn parse(text: &'a [u8], script: &'a Script, parts: &[Part]) -> Self {
        let (invocations, may_have_other_prefixes) = invocation::list(text, script, parts);
        let prefixes = invocations.iter().flat_map(Invocation::list_all_prefixes);
        let mut indices_by_prefix: FxHashMap<_, Vec<_>> =
            prefixes.map(|it| (it, Vec::new())).collect();
        let directives = directive::scan(text, &indices_by_prefix);
        for (index, directive) in directives.iter().enumerate() {
            indices_by_prefix.entry(directive.prefix).or_default().push(index);
        }
        let patterns = vec![OnceCell::new(); directives.len()];
        Self {
            text,
            script,
            invocations,
            directives,
            patterns,
            indices_by_prefix,
            may_have_other_prefixes,
        }
    }

    /// The check prefixes of all invocations, each once.
    pub fn list_prefixes(&self) -> impl Iterator<Item = &'a str> {
        self.invocations.iter().flat_map(|it| it.prefixes.iter().copied()).unique()
    }

    /// The first directive of each line with its index, including those with a comment prefix.
    pub fn list_first_directives(&self) -> impl Iterator<Item = (usize, &Directive<'a>)> {
        self.directives.iter().enumerate().dedup_by(|(_, a), (_, b)| a.line_end == b.line_end)
    }

    /// Whether the directive is a comment, such as `COM:`, to every invocation.
    pub fn is_comment(&self, directive: &Directive) -> bool {
        let enables = |it: &Invocation| it.prefixes.binary_search(&directive.prefix).is_ok();
        !self.invocations.iter().any(enables)
    }

    /// The pattern of the directive with the index `index`.
    pub fn get_pattern(&self, index: usize) -> &Pattern {
        let directive = &self.directives[index];
        self.patterns[index].get_or_init(|| match directive.is_literal {
            true => Pattern::default(),
            false => Pattern::parse(self.text, directive.pattern.clone()),
        })
    }

    /// The indices of the directives that `invocation` checks, in order.
    pub fn list_checked(&self, invocation: &Invocation) -> Vec<usize> {
        let lists = invocation.list_all_prefixes().map(|prefix| &self.indices_by_prefix[prefix]);
        let mut indices = Vec::from_iter(lists.flatten().copied());
        indices.sort();
        indices.dedup_by_key(|index| self.directives[*index].line_end);
        let check_file = invocation.check_file.clone().unwrap_or(0..self.text.len());
        indices.retain(|&index| {
            let Directive { prefix, keyword, .. } = &self.directives[index];
            check_file.contains(&keyword.start) && invocation.prefixes.binary_search(prefix).is_ok()
        });
        indices
    }

    fn slice(&self, range: &Range<usize>) -> &'a [u8] {
        &self.text[range.clone()]
    }
}
