//! The lines of a test that are addressed to lit and FileCheck, and their diagnostics.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::Script;
use llvet_lit::filecheck::{Checks, Problem, ProblemKind, list_defined_names};
use llvet_lit::script::KEYWORDS;
use llvet_lit::split_file::Part;
use llvet_verify::limits::MAX_DIAGNOSTICS;
use llvet_verify::rules::filecheck;
use llvet_verify::{Diagnostic, Edit, Fix, Safety, Settings, apply_edits};

use super::target_flags::TargetFlags;
use super::{Document, rules};

/// A fix of a directive can reveal the next problem. This many rounds are applied.
const MAX_FIX_ROUNDS: usize = 16;

/// A line such as `; CHECK-NEXT: ret void` or `; RUN: llc < %s`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    /// `CHECK-NEXT:`
    pub keyword: Range<usize>,
    /// The rest of the line.
    pub rest: Range<usize>,
    /// For FileCheck, not for lit.
    pub is_check: bool,
    /// It has the modifier `{LITERAL}`.
    pub is_literal: bool,
    /// Whether it is on the line after the directive before it.
    pub continues_run: bool,
}

impl Document {
    /// Sets what depends on `script`, which is that of `text`.
    pub(super) fn read_script(&mut self, text: &[u8], script: &Script, parts: &[Part]) {
        self.has_run_lines = script.is_test();
        if !self.has_run_lines {
            return;
        }
        self.target_flags = TargetFlags::new(script);
        self.depends_on_layout = llvet_lit::depends_on_layout(text, script);
        let checks = Checks::parse(text, script, parts);
        let problems = checks.list_problems().into_iter().take(MAX_DIAGNOSTICS);
        self.file_diagnostics.extend(problems.filter_map(|it| report_problem(it, &self.settings)));
        self.directives = list_directives(&checks);
        let prefixes = checks.invocations.iter().flat_map(|it| it.list_all_prefixes());
        self.check_prefixes = prefixes.unique().map(str::to_owned).collect();
    }

    /// Applies the fixes of FileCheck's rules to `text`, which is the file's. Returns their titles too.
    pub(super) fn fix_directives<'a>(
        &mut self,
        text: &'a [u8],
        safety: Safety,
    ) -> (Cow<'a, [u8]>, Vec<String>) {
        let (mut text, mut titles) = (Cow::from(text), Vec::new());
        for _ in 0..MAX_FIX_ROUNDS {
            let fixes = self.select_directive_fixes(safety);
            if fixes.is_empty() {
                break;
            }
            text = apply_edits(&text, fixes.iter().flat_map(|fix| &fix.edits)).into();
            titles.extend(fixes.into_iter().map(|fix| fix.title));
            *self = Self::new(&text, &self.settings);
        }
        (text, titles)
    }

    /// In order, and without overlaps. Each has one edit.
    fn select_directive_fixes(&self, safety: Safety) -> Vec<Fix> {
        let matcher = self.suppressions.build_matcher();
        let problems = self.file_diagnostics.iter().filter(|(diagnostic, _)| {
            filecheck::RULE_GROUP.rules.contains(&diagnostic.rule)
                && !matcher.is_suppressed(diagnostic)
        });
        let allowed = problems.flat_map(|(_, fixes)| fixes).filter(|fix| fix.safety <= safety);
        // A safe fix may make a guess unnecessary.
        let mut fixes = allowed.cloned().min_set_by_key(|fix| fix.safety);
        fixes.sort_by_key(|fix| fix.edits[0].range.start);
        fixes.dedup_by(|later, earlier| later.edits[0].range.start <= earlier.edits[0].range.end);
        fixes
    }

    /// Whether `offset` is in a line for lit or FileCheck, at or after its keyword.
    pub fn is_in_directive(&self, offset: usize) -> bool {
        let index = self.directives.partition_point(|directive| directive.rest.end < offset);
        self.directives.get(index).is_some_and(|directive| directive.keyword.start <= offset)
    }

    /// Whether the file is a lit test that formatting could break.
    pub fn depends_on_layout(&self) -> bool {
        self.depends_on_layout
    }

    /// Whether replacing the lines of code `old` by `new` can change a directive or its diagnostics.
    pub(super) fn may_change_directives(&self, old: &[u8], new: &[u8]) -> bool {
        let has_keyword = |lines: &[u8]| {
            let keywords = KEYWORDS.iter().map(|(keyword, _)| *keyword);
            let prefixes = self.check_prefixes.iter().map(String::as_str);
            keywords.chain(prefixes).chain(["END.", "@LINE"]).any(|word| lines.contains_str(word))
        };
        let list_names =
            |lines: &[u8]| Vec::from_iter(list_defined_names(lines).map(|it| lines[it].to_vec()));
        // The repair of a stale label depends on the code around it.
        let has_stale_label =
            || self.file_diagnostics.iter().any(|it| *it.0.rule == filecheck::STALE_LABEL);
        self.has_run_lines
            && (has_keyword(old)
                || has_keyword(new)
                || list_names(old) != list_names(new)
                || has_stale_label())
    }
}

fn list_directives(checks: &Checks) -> Vec<Directive> {
    let create = |keyword: Range<usize>, end, is_check, is_literal| Directive {
        rest: keyword.end..end,
        keyword,
        is_check,
        is_literal,
        continues_run: false,
    };
    let for_lit = checks
        .script
        .lines
        .iter()
        .map(|it| create(it.start..it.body.start, it.body.end, false, false));
    let for_filecheck = checks.list_first_directives().map(|(_, it)| {
        create(it.keyword.clone(), it.pattern.end, !checks.is_comment(it), it.is_literal)
    });
    let mut directives: Vec<Directive> = Vec::new();
    for mut directive in for_lit.merge_by(for_filecheck, |a, b| a.keyword.start <= b.keyword.start)
    {
        if let Some(previous) = directives.last() {
            let Some(gap) = checks.text.get(previous.rest.end..directive.keyword.start) else {
                continue;
            };
            // The update scripts put a bare `;` between the checks of two prefixes.
            let is_bare_comment = |line: &[u8]| {
                let line = line.trim_ascii();
                !line.is_empty() && line.iter().all(|&byte| byte == b';')
            };
            directive.continues_run = gap.lines().skip(1).all(is_bare_comment);
        }
        directives.push(directive);
    }
    directives
}

fn report_problem(problem: Problem, settings: &Settings) -> Option<(Diagnostic, Vec<Fix>)> {
    let Problem { kind, range, message, related, repair } = problem;
    let rule = match kind {
        ProblemKind::Misspelling => &filecheck::MISSPELT,
        ProblemKind::InvalidDirective => &filecheck::INVALID_DIRECTIVE,
        ProblemKind::InvalidPattern => &filecheck::INVALID_PATTERN,
        ProblemKind::UndefinedVariable => &filecheck::UNDEFINED_VARIABLE,
        ProblemKind::MissingChecks => &filecheck::MISSING_CHECKS,
        ProblemKind::UnusedPrefix => &filecheck::UNUSED_PREFIX,
        ProblemKind::NotRun => &filecheck::NOT_RUN,
        ProblemKind::BitcodeInput => &filecheck::BITCODE_INPUT,
        ProblemKind::StaleLabel => &filecheck::STALE_LABEL,
    };
    let fixes = repair.into_iter().map(|repair| Fix {
        title: repair.title,
        safety: if repair.is_certain { Safety::Safe } else { Safety::Unsafe },
        edits: vec![Edit { range: repair.range, text: repair.text.into() }],
    });
    let (diagnostic, fixes) =
        rules::create_diagnostic(rule, range, message, fixes.collect(), settings)?;
    Some((Diagnostic { related: Vec::from_iter(related), ..diagnostic }, fixes))
}
