//! The context that a rule runs in, and the API for reporting diagnostics.

use std::any::Any;
use std::cell::RefCell;
use std::fmt::Display;
use std::sync::Arc;

use itertools::izip;
use llvet_db::{Evaluation, Memo, View};
use llvet_ir::{Attribute, Feature, Span, Version};

use crate::check_query::CheckQuery;
use crate::facts::Fact;
use crate::fix_request::FixRequest;
use crate::limits::MAX_DIAGNOSTICS;
use crate::message::bounded;
use crate::rules::RULE_GROUPS;
use crate::{Fix, NewerFeature, Report, Rule, RuleGroup, Safety, Settings, Severity};

#[derive(Clone)]
pub(crate) struct RawDiagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub related: Vec<(Span, String)>,
    pub has_fix: bool,
    pub newer_feature: Option<NewerFeature>,
    /// See [`Report::mark_versions_named`].
    pub names_versions: bool,
    /// Built only on request.
    pub fixes: Vec<Fix>,
    /// Set by [`Report::fix_by_removing_word`].
    pub word_removal: Option<Safety>,
}

/// The output of one query.
pub(crate) struct CheckOutput {
    pub diagnostics: Box<[RawDiagnostic]>,
    pub facts: Box<[Fact]>,
    /// The errors that the settings or the limit may have hidden or downgraded.
    hidden_errors: Box<[Span]>,
}

impl CheckOutput {
    pub fn has_error_in(&self, span: Span) -> bool {
        has_error_in(&self.diagnostics, &self.hidden_errors, span)
    }
}

fn has_error_in(diagnostics: &[RawDiagnostic], hidden_errors: &[Span], span: Span) -> bool {
    let errors = diagnostics.iter().filter(|it| it.severity == Severity::Error);
    errors.map(|it| &it.span).chain(hidden_errors).any(|error| span.contains(*error))
}

pub struct Checker<'a> {
    /// The rest of the module.
    pub view: &'a View<'a>,
    pub(crate) settings: &'a Settings,
    pub(crate) request: Option<&'a FixRequest>,
    pub(crate) diagnostics: RefCell<Vec<RawDiagnostic>>,
    facts: RefCell<Vec<Fact>>,
    subqueries: RefCell<Vec<Arc<Memo<CheckQuery>>>>,
    hidden_errors: RefCell<Vec<Span>>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        settings: &'a Settings,
        request: Option<&'a FixRequest>,
    ) -> Self {
        let (diagnostics, facts, subqueries, hidden_errors) = Default::default();
        Self { view, settings, request, diagnostics, facts, subqueries, hidden_errors }
    }

    pub(crate) fn into_output(self) -> CheckOutput {
        let (diagnostics, facts) = (self.diagnostics.take().into(), self.facts.take().into());
        CheckOutput { diagnostics, facts, hidden_errors: self.hidden_errors.take().into() }
    }

    pub(crate) fn into_evaluation(self) -> Evaluation<CheckQuery> {
        let (subqueries, output) = (self.subqueries.take(), self.into_output());
        let is_empty = output.diagnostics.is_empty()
            && output.facts.is_empty()
            && output.hidden_errors.is_empty();
        Evaluation { output: (!is_empty).then_some(output), subqueries }
    }

    /// Runs `check`. Where dependencies are recorded, it is memoized as the subquery that
    /// `create_query` returns, whose execution must be equivalent to `check`.
    pub(crate) fn run_subquery(
        &self,
        create_query: impl FnOnce() -> CheckQuery,
        check: impl FnOnce(&Checker),
    ) {
        let Some(view) = self.view.fork_recording() else { return check(self) };
        let checker = Checker::new(&view, self.settings, None);
        check(&checker);
        let memo = Memo::new(create_query(), checker.into_evaluation(), view);
        self.subqueries.borrow_mut().push(memo.into());
    }

    /// Like [`Self::run_subquery`] for each query and its parent. `check` gets a checker for each,
    /// and may interleave their work: the results keep the order of `queries`.
    pub(crate) fn run_subqueries<'q>(
        queries: impl Iterator<Item = (&'q Checker<'q>, &'q CheckQuery)> + Clone,
        check: impl FnOnce(&[Checker]),
    ) {
        let views = Vec::from_iter(queries.clone().map(|(parent, _)| parent.view.fork_recording()));
        let checkers = Vec::from_iter(queries.clone().zip(&views).map(|((parent, _), view)| {
            Checker::new(view.as_ref().unwrap_or(parent.view), parent.settings, parent.request)
        }));
        check(&checkers);
        let evaluations = Vec::from_iter(checkers.into_iter().map(Checker::into_evaluation));
        for ((parent, query), evaluation, view) in izip!(queries, evaluations, views) {
            if let Some(view) = view {
                let memo = Memo::new(query.clone(), evaluation, view);
                parent.subqueries.borrow_mut().push(memo.into());
            } else if let Some(output) = evaluation.output {
                parent.diagnostics.borrow_mut().extend(output.diagnostics);
                parent.facts.borrow_mut().extend(output.facts);
                parent.hidden_errors.borrow_mut().extend(output.hidden_errors);
            }
        }
    }

    /// Whether this check or one of its subqueries has reported an error inside `span`.
    pub(crate) fn has_error_in(&self, span: Span) -> bool {
        let subqueries = self.subqueries.borrow();
        has_error_in(&self.diagnostics.borrow(), &self.hidden_errors.borrow(), span)
            || subqueries.iter().filter_map(|it| it.output()).any(|it| it.has_error_in(span))
    }

    /// The output of `check` on a temporary checker.
    pub(crate) fn collect_output(&self, check: impl FnOnce(&Checker)) -> CheckOutput {
        let checker = Checker::new(self.view, self.settings, None);
        check(&checker);
        checker.into_output()
    }

    /// The verifier's rule groups, then the lints.
    pub(crate) fn list_rule_groups(&self) -> impl Iterator<Item = &'static RuleGroup> + use<> {
        RULE_GROUPS.iter().chain(self.settings.lints.0)
    }

    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    pub fn version(&self) -> Version {
        self.settings.version
    }

    /// Whether the version was detected or is the default, and not selected by the user.
    pub fn is_version_implicit(&self) -> bool {
        self.settings.is_version_implicit
    }

    /// Whether the file is from an LLVM that is newer than [`Version::LATEST`].
    pub fn is_newer_file(&self) -> bool {
        self.settings.newer_version.is_some()
    }

    /// Whether the text is a fragment of a module, in which missing definitions are not errors.
    pub fn is_fragment(&self) -> bool {
        self.settings.fragment
    }

    /// Whether `attributes` refers to a group such as `#0` that the fragment does not define, and
    /// whose contents are therefore unknown.
    pub fn lacks_group(&self, attributes: &[Attribute]) -> bool {
        let mut groups = attributes.iter().filter_map(Attribute::group);
        self.is_fragment() && groups.any(|number| self.view.group(number).is_none())
    }

    /// Whether the diagnostic limit now drops errors too, so that further checking is useless.
    pub fn is_full(&self) -> bool {
        self.diagnostics.borrow().len() > 2 * MAX_DIAGNOSTICS && !self.settings.exhaustive
    }

    /// Reports a diagnostic. `span` should be the smallest span that is invalid.
    #[cold]
    pub fn report(&self, rule: &'static Rule, span: Span, message: impl Display) -> Report<'_> {
        let chosen = self.settings.severities.get(rule.name);
        let is_full = self.is_full();
        let mut diagnostics = self.diagnostics.borrow_mut();
        let severity = chosen.copied().unwrap_or(Some(rule.severity));
        // Many warnings and hints must not displace an error.
        let is_kept = severity == Some(Severity::Error)
            || diagnostics.len() <= MAX_DIAGNOSTICS
            || self.settings.exhaustive;
        let index = severity.filter(|_| is_kept && !is_full).map(|severity| {
            let (message, related, fixes) = (bounded(message), Vec::new(), Vec::new());
            diagnostics.push(RawDiagnostic {
                word_removal: None,
                rule,
                severity,
                span,
                message,
                related,
                has_fix: false,
                newer_feature: None,
                names_versions: false,
                fixes,
            });
            diagnostics.len() - 1
        });
        if rule.severity == Severity::Error && (index.is_none() || chosen.is_some()) {
            self.hidden_errors.borrow_mut().push(span);
        }
        Report { checker: self, index, is_severity_final: chosen.is_some().into() }
    }

    /// Reports text at `span` that needs `feature`, which the selected version lacks.
    pub fn report_unsupported(
        &self,
        rule: &'static Rule,
        span: Span,
        feature: Feature,
    ) -> Report<'_> {
        self.report_for_version(rule, span, feature.format_unsupported_message(self.version()))
    }

    /// Like [`Self::report`], for a `message` that names the versions that accept the text.
    pub fn report_for_version(
        &self,
        rule: &'static Rule,
        span: Span,
        message: impl Display,
    ) -> Report<'_> {
        let report = self.report(rule, span, message);
        report.mark_versions_named();
        report
    }

    /// Whether `check` reports no error on a temporary checker. Its diagnostics are discarded.
    pub fn passes(&self, check: impl FnOnce(&Checker)) -> bool {
        let diagnostics = self.collect_output(check).diagnostics;
        diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
    }

    /// Runs `check` as a subquery. It owns the data that it needs from the body, so an edit of what
    /// it looks up runs it again without the rest of the current check.
    pub fn defer(&self, check: impl Fn(&Checker) + Send + Sync + 'static) {
        let check = Arc::new(check);
        self.run_subquery(|| CheckQuery::Deferred(check.clone()), &*check);
    }

    /// Records `fact` for [`crate::RuleGroup::module`]. Its spans must lie in the current entity.
    pub fn record(&self, fact: impl Any + Send + Sync) {
        self.record_owner(fact, []);
    }

    /// Like [`Self::record`], for a fact that must be the only owner of the distinct metadata nodes
    /// `numbers`. A rule on shared nodes has no work unless [`crate::Facts::has_shared_node`].
    pub fn record_owner(&self, fact: impl Any + Send + Sync, numbers: impl Into<Box<[u32]>>) {
        self.facts.borrow_mut().push(Fact::new(fact, numbers.into()));
    }
}
