//! Finds directives that make FileCheck fail on any input, that check nothing, or that are stale.

mod commands;
mod directives;
mod ignored;
mod stale_labels;
mod variables;

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Checks;
use super::directive::split_word;
pub use stale_labels::list_defined_names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    Misspelling,
    InvalidDirective,
    InvalidPattern,
    UndefinedVariable,
    /// No directive has an enabled prefix.
    MissingChecks,
    /// No invocation enables the prefix of a directive.
    UnusedPrefix,
    NotRun,
    BitcodeInput,
    StaleLabel,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    pub range: Range<usize>,
    pub message: String,
    pub related: Option<(Range<usize>, String)>,
    pub repair: Option<Repair>,
}

/// Replaces `range` by `text`.
#[derive(Clone, Debug)]
pub struct Repair {
    pub title: String,
    pub range: Range<usize>,
    pub text: String,
    /// It is the only reasonable repair.
    pub is_certain: bool,
}

impl Problem {
    fn new(kind: ProblemKind, range: Range<usize>, message: impl Into<String>) -> Self {
        Self { kind, range, message: message.into(), related: None, repair: None }
    }

    fn with_repair(self, repair: Option<Repair>) -> Self {
        Self { repair, ..self }
    }
}

impl Repair {
    fn create_replacement(range: Range<usize>, text: String, is_certain: bool) -> Self {
        Self { title: format!("Change to '{text}'"), range, text, is_certain }
    }
}

/// Keeps one problem for each start offset, although several invocations may report it.
#[derive(Default)]
struct Problems(BTreeMap<usize, Problem>);

impl Problems {
    fn add(&mut self, problem: Problem) {
        self.0.entry(problem.range.start).or_insert(problem);
    }
}

impl Checks<'_> {
    /// In the order of the text.
    pub fn list_problems(&self) -> Vec<Problem> {
        let mut problems = Problems::default();
        ignored::check(self, &mut problems);
        // A prefix whose only directive is misspelled is not reported as well.
        let repairs = problems
            .0
            .values()
            .filter(|it| it.kind == ProblemKind::Misspelling)
            .flat_map(|it| &it.repair);
        let words = repairs.flat_map(|repair| {
            split_word(repair.text.split([':', '{']).next().unwrap_or_default())
        });
        let misspelled_prefixes = FxHashSet::from_iter(words.map(|(prefix, _)| prefix.to_owned()));
        let mut labels = stale_labels::LabelChecker::new(self);
        for invocation in
            self.invocations.iter().filter(|it| it.check_file.is_some() && !it.must_fail)
        {
            let checked = self.list_checked(invocation);
            directives::check(self, invocation, &checked, &mut problems);
            if invocation.is_exact() {
                variables::check(self, invocation, &checked, &mut problems);
                commands::check_prefixes(
                    self,
                    invocation,
                    &checked,
                    &misspelled_prefixes,
                    &mut problems,
                );
                commands::check_input(self, invocation, &mut problems);
                labels.check(invocation, &checked, &mut problems);
            }
        }
        problems.0.into_values().collect()
    }
}
