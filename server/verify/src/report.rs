//! Adds related locations and fixes to a reported diagnostic.

use std::cell::Cell;
use std::fmt::Display;

use bstr::ByteSlice;
use llvet_edit::Editor;
use llvet_ir::Span;

use crate::checker::RawDiagnostic;
use crate::limits::MAX_RELATED;
use crate::message::bounded;
use crate::{Checker, Fix, Safety, Severity};

/// What the reported text could be in an LLVM that is newer than llvet supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewerFeature {
    /// A new attribute, flag, field or similar word. The diagnostic becomes a hint.
    Vocabulary,
    /// A new intrinsic. The diagnostic becomes a hint.
    Intrinsic,
    /// New syntax, which the parser had to skip.
    Syntax,
    /// A changed signature of an intrinsic.
    Signature,
}

/// A builder that adds details to a reported diagnostic.
pub struct Report<'a> {
    pub(crate) checker: &'a Checker<'a>,
    pub(crate) index: Option<usize>,
    /// The user or [`Self::may_be_newer`] has set the severity.
    pub(crate) is_severity_final: Cell<bool>,
}

impl<'a> Report<'a> {
    /// Adds a related location.
    pub fn related(&self, span: Span, message: impl Display) -> &Self {
        self.update(|diagnostic| {
            if diagnostic.related.len() < MAX_RELATED {
                diagnostic.related.push((span, bounded(message)));
            }
        })
    }

    /// Overrides the rule's default severity, unless the user has configured one.
    pub fn severity(&self, severity: Severity) -> &Self {
        if self.is_severity_final.get() {
            self
        } else {
            self.update(|diagnostic| diagnostic.severity = severity)
        }
    }

    /// Records that the message names the versions concerned, so that no "accepted by LLVM …"
    /// clause is computed for it.
    pub fn mark_versions_named(&self) -> &Self {
        self.update(|diagnostic| diagnostic.names_versions = true)
    }

    /// Marks text that a newer LLVM may accept. If the file is from one, the message says so and
    /// the fixes that are added after this call are never applied automatically.
    pub fn may_be_newer(&self, feature: NewerFeature) -> &Self {
        // The user's own table of intrinsics is current.
        if matches!(feature, NewerFeature::Intrinsic | NewerFeature::Signature)
            && !self.checker.settings.custom_intrinsics.rows().is_empty()
        {
            return self;
        }
        self.update(|diagnostic| diagnostic.newer_feature = Some(feature));
        let Some(major) = self.checker.settings.newer_version else { return self };
        if matches!(feature, NewerFeature::Vocabulary | NewerFeature::Intrinsic) {
            self.severity(Severity::Hint).is_severity_final.set(true);
        }
        let note = format!(" (this file is for LLVM {major}, which is newer than llvet knows)");
        self.update(|diagnostic| diagnostic.message += &note)
    }

    /// Adds a fix; the first is the preferred one. `build` runs only when a user requests fixes,
    /// may read the whole module, and returns `None` if the fix cannot be built.
    pub fn fix(
        &self,
        safety: Safety,
        title: impl Display,
        build: impl FnOnce(&mut Editor<'a>) -> Option<()>,
    ) -> &Self {
        self.fix_giving_title(safety, |editor| build(editor).map(|()| title))
    }

    /// Like [`Self::fix`], but `build` also computes the title.
    pub fn fix_giving_title<T: Display>(
        &self,
        mut safety: Safety,
        build: impl FnOnce(&mut Editor<'a>) -> Option<T>,
    ) -> &Self {
        if self.checker.is_newer_file() {
            self.update(|it| safety = it.newer_feature.map_or(safety, |_| Safety::Optional));
        }
        self.update(|diagnostic| diagnostic.has_fix |= safety != Safety::Optional);
        let (Some(request), Some(index)) = (self.checker.request, self.index) else { return self };
        let module = self.checker.view.module();
        let (range, severity, is_first) = {
            let diagnostic = &self.checker.diagnostics.borrow()[index];
            (module.range(diagnostic.span), diagnostic.severity, diagnostic.fixes.is_empty())
        };
        match request
            .covers(&range)
            .then(|| request.build(module, safety, severity, is_first, build))
            .flatten()
        {
            Some((title, edits)) => self.update(|diagnostic| {
                diagnostic.fixes.push(Fix { title: bounded(title), safety, edits })
            }),
            None => self,
        }
    }

    /// Adds a fix that replaces `span` with `text`.
    pub fn fix_by_replacing(
        &self,
        safety: Safety,
        title: impl Display,
        span: Span,
        text: impl Display,
    ) -> &Self {
        self.fix(safety, title, |editor| editor.replace(span, text))
    }

    /// Adds a fix that deletes the reported word, which is at `span`. If it is the first fix, bulk
    /// fixing builds it without checking the function again.
    pub fn fix_by_removing_word(&self, safety: Safety, span: Span) -> &Self {
        let is_newer_file = self.checker.is_newer_file();
        self.update(|diagnostic| {
            if !diagnostic.has_fix && !is_newer_file && diagnostic.span == span {
                diagnostic.word_removal = Some(safety);
            }
        });
        self.fix_giving_title(safety, |editor| remove_word(editor, span))
    }

    /// Adds an unsafe fix that replaces `span` with the suggestion `text`.
    pub fn change_to(&self, span: Span, text: impl Display) -> &Self {
        self.fix_by_replacing(Safety::Unsafe, format_args!("Change to '{text}'"), span, &text)
    }

    fn update(&self, change: impl FnOnce(&mut RawDiagnostic)) -> &Self {
        if let Some(index) = self.index {
            change(&mut self.checker.diagnostics.borrow_mut()[index]);
        }
        self
    }
}

/// Returns the title of the fix.
pub(crate) fn remove_word(editor: &mut Editor, span: Span) -> Option<String> {
    editor.delete_word(span)?;
    Some(format!("Remove '{}'", editor.module.text(span).as_bstr()))
}
