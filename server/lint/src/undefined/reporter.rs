//! Reports each cause once, however many instructions it affects.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::fmt::{self, Display};

use llvet_db::View;
use llvet_ir::{Body, Function, Global, Span};
use llvet_verify::{Checker, Report, Rule, Severity};
use rustc_hash::FxHashMap;

use super::optimized::is_optimized;

/// Identifies a defect: the definition or literal that causes it, and an offset from that.
pub type Key = (Span, i64);

/// By rule name and key: each diagnostic with its span.
type Reports<'a> = FxHashMap<(&'static str, Key), (Span, Report<'a>)>;

pub struct Reporter<'a> {
    pub checker: &'a Checker<'a>,
    pub view: &'a View<'a>,
    /// The function that is being checked.
    pub global: &'a Global,
    pub function: &'a Function,
    /// Some paths through the function avoid the instruction that is being checked.
    pub is_conditional: Cell<bool>,
    body: Option<&'a Body>,
    is_optimized: OnceCell<bool>,
    reports: RefCell<Reports<'a>>,
    report_count: Cell<usize>,
}

impl<'a> Reporter<'a> {
    pub fn new(
        checker: &'a Checker<'a>,
        global: &'a Global,
        function: &'a Function,
        body: Option<&'a Body>,
    ) -> Self {
        let (is_conditional, is_optimized, reports, report_count) = Default::default();
        Self {
            checker,
            view: checker.view,
            global,
            function,
            is_conditional,
            body,
            is_optimized,
            reports,
            report_count,
        }
    }

    /// Reports a diagnostic and passes it to `complete`. If `rule` has one for `key` already, that
    /// one links to `span` instead.
    #[cold]
    pub fn report(
        &self,
        rule: &'static Rule,
        key: Key,
        span: Span,
        message: impl Display,
        complete: impl FnOnce(&Report<'a>),
    ) {
        self.report_count.update(|count| count + 1);
        match self.reports.borrow_mut().entry((rule.name, key)) {
            Entry::Occupied(entry) => {
                if let (first_span, report) = entry.get()
                    && *first_span != span
                {
                    report.related(span, "also here");
                }
            }
            Entry::Vacant(entry) => {
                let may_be_dead = self.is_conditional.get() && self.is_optimized();
                let note = if may_be_dead {
                    " (on a path of optimized code that may never execute)"
                } else {
                    ""
                };
                let report = self.checker.report(rule, span, format_args!("{message}{note}"));
                if may_be_dead {
                    report.severity(Severity::Hint);
                }
                complete(&entry.insert((span, report)).1);
            }
        }
    }

    /// Reports a defect that has no other location.
    pub fn report_at(&self, rule: &'static Rule, span: Span, message: impl Display) {
        self.report(rule, (span, 0), span, message, |_| {});
    }

    pub fn is_optimized(&self) -> bool {
        *self.is_optimized.get_or_init(|| is_optimized(self.view, self.global, self.body))
    }

    pub fn has_report(&self, rule: &Rule, key: Key) -> bool {
        self.reports.borrow().contains_key(&(rule.name, key))
    }

    /// The number of defects so far, including those that only added a link.
    pub fn count_reports(&self) -> usize {
        self.report_count.get()
    }

    /// The quoted name at `span`, which is empty if the name is implicit.
    pub fn quote(&self, span: Span) -> impl Display {
        fmt::from_fn(move |f| match span.is_empty() {
            true => f.write_str("an unnamed object"),
            false => write!(f, "'{}'", self.view.text(span)),
        })
    }
}
