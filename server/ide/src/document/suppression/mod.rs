//! Suppression comments: `; llvet: ignore[rule]` and `; llvet: ignore-file[rule]`.

mod insertion;
mod parse;
mod scanner;

use std::ops::Range;

use itertools::Itertools;
use llvet_verify::rules::file::UNUSED_SUPPRESSION;
use llvet_verify::{Diagnostic, Edit, Fix, Safety, Settings};
use rustc_hash::FxHashSet;

use super::rules::create_diagnostic;

pub use scanner::is_balanced;

pub const MARKER: &str = "llvet:";

#[derive(Clone, Default)]
pub struct Suppressions {
    /// In the order of the file.
    comments: Vec<Suppression>,
    /// The rules that are suppressed in the whole file.
    file_rules: FxHashSet<&'static str>,
    /// The marker occurs in the text, if only in a string.
    pub has_marker: bool,
}

#[derive(Clone)]
struct Suppression {
    /// From the `;` to the closing bracket.
    range: Range<usize>,
    /// The text to delete in order to remove the comment.
    removal: Range<usize>,
    /// Each name in the brackets, with the rule's name if there is such a rule.
    names: Vec<(Range<usize>, Option<&'static str>)>,
    /// The line that it applies to, without the line break; `None` for the whole file.
    target: Option<Range<usize>>,
}

/// The start of a target line, or `None` for the whole file, and a rule's name.
type Key = (Option<usize>, &'static str);

/// Finds the suppressions of a diagnostic in logarithmic time.
pub struct Matcher<'a> {
    lines: Vec<&'a Range<usize>>,
    keys: FxHashSet<Key>,
}

impl Matcher<'_> {
    fn find_keys(&self, diagnostic: &Diagnostic) -> impl Iterator<Item = Key> {
        let (offset, rule) = (diagnostic.range.start, diagnostic.rule.name);
        let line = self.lines.get(self.lines.partition_point(|line| line.end < offset));
        let in_line = line.filter(|line| line.start <= offset).map(|line| (Some(line.start), rule));
        in_line.into_iter().chain([(None, rule)]).filter(|key| self.keys.contains(key))
    }

    pub fn is_suppressed(&self, diagnostic: &Diagnostic) -> bool {
        self.find_keys(diagnostic).next().is_some()
    }
}

impl Suppressions {
    pub fn is_empty(&self) -> bool {
        self.comments.is_empty() && self.file_rules.is_empty()
    }

    pub fn build_matcher(&self) -> Matcher<'_> {
        let keys = self.comments.iter().flat_map(|comment| {
            comment.names.iter().filter_map(|(_, rule)| Some(comment.get_key((*rule)?)))
        });
        let keys = keys.chain(self.file_rules.iter().map(|&rule| (None, rule)));
        let lines = self.comments.iter().filter_map(|comment| comment.target.as_ref());
        Matcher { lines: lines.collect(), keys: keys.collect() }
    }

    pub fn retain_unsuppressed(&self, diagnostics: &mut Vec<Diagnostic>) {
        if !self.is_empty() {
            let matcher = self.build_matcher();
            diagnostics.retain(|diagnostic| !matcher.is_suppressed(diagnostic));
        }
    }

    /// The hints on the rule names that suppress none of `diagnostics`, with their fixes.
    pub fn report_unused(
        &self,
        diagnostics: &[Diagnostic],
        settings: &Settings,
    ) -> Vec<(Diagnostic, Vec<Fix>)> {
        if self.is_empty() {
            return Vec::new();
        }
        let matcher = self.build_matcher();
        let used: FxHashSet<Key> =
            diagnostics.iter().flat_map(|it| matcher.find_keys(it)).collect();
        let mut hints = Vec::new();
        for comment in &self.comments {
            let is_unused = |rule: &&'static str| {
                let is_off = settings.severities.get(*rule) == Some(&None)
                    || (llvet_lint::is_unused_code(rule) && !settings.reports_unused);
                // Whether a link rule reports depends on the other inputs.
                !is_off
                    && llvet_lint::link::RULES.iter().all(|link| link.name != *rule)
                    && *rule != UNUSED_SUPPRESSION.name
                    && !used.contains(&comment.get_key(rule))
            };
            let names = comment.names.iter().enumerate();
            let unused =
                names.filter_map(|(index, (_, rule))| Some((index, rule.filter(is_unused)?)));
            hints.extend(comment.report_unused(&unused.collect_vec(), settings));
        }
        hints
    }

    /// The suppressions in `text`, a module of this file after some fixes, with those that apply to
    /// the whole file.
    pub fn parse_fixed_module(&self, text: &[u8]) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        let (mut parsed, _) = Self::parse(text, &[], &Settings::default());
        parsed.file_rules.extend(&self.file_rules);
        parsed
    }

    /// Whether `range` touches a suppression comment or a line that one applies to.
    pub fn touches(&self, range: &Range<usize>) -> bool {
        self.comments.iter().any(|comment| {
            let end = comment.target.as_ref().map_or(comment.range.end, |line| line.end);
            comment.removal.start <= range.end && range.start <= end
        })
    }

    pub fn ranges_mut(&mut self) -> impl Iterator<Item = &mut Range<usize>> {
        self.comments.iter_mut().flat_map(|Suppression { range, removal, names, target }| {
            names.iter_mut().map(|(name, _)| name).chain([range, removal]).chain(target)
        })
    }
}

impl Suppression {
    fn get_key(&self, rule: &'static str) -> Key {
        (self.target.as_ref().map(|line| line.start), rule)
    }

    /// `unused` holds indices in `self.names`, each with its rule's name.
    fn report_unused(
        &self,
        unused: &[(usize, &str)],
        settings: &Settings,
    ) -> Vec<(Diagnostic, Vec<Fix>)> {
        let scope = if self.target.is_some() { "the line that it applies to" } else { "this file" };
        let report = |range: &Range<usize>, rules: String, title: String, removal: Range<usize>| {
            let message = format!("unused suppression: {rules} reports nothing in {scope}");
            // Never in bulk: another LLVM version may need it, and so may unfinished code.
            let edits = vec![Edit { range: removal, text: Vec::new() }];
            let fix = Fix { title, safety: Safety::Optional, edits };
            create_diagnostic(&UNUSED_SUPPRESSION, range.clone(), message, vec![fix], settings)
        };
        if unused.len() == self.names.len() {
            let rules = unused.iter().map(|(_, rule)| format!("'{rule}'")).unique().join(" or ");
            let title = "Remove the unused suppression".into();
            return Vec::from_iter(report(&self.range, rules, title, self.removal.clone()));
        }
        let hints = unused.iter().filter_map(|&(index, rule)| {
            let name = &self.names[index].0;
            let with_comma = match self.names.get(index + 1) {
                Some((next, _)) => name.start..next.start,
                None => self.names[index - 1].0.end..name.end,
            };
            let title = format!("Remove '{rule}' from the suppression");
            report(name, format!("'{rule}'"), title, with_comma)
        });
        hints.collect()
    }
}
