//! The only module in which conformance runs call llvet.

use std::fmt;
use std::ops::Range;

use llvet_ir::Version;
use llvet_verify::{Analysis, Diagnostic, Edit, Safety, Settings, Severity};

/// An error or a warning.
#[derive(Clone, Default)]
pub struct LocatedDiagnostic {
    pub rule: &'static str,
    pub is_error: bool,
    /// A warning of the kind that `llvm-as` prints too.
    pub drops_debug_info: bool,
    pub range: Range<usize>,
    pub line: usize,
    pub message: String,
    pub source_line: String,
}

impl fmt::Display for LocatedDiagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {} [{}] {}\n| {}", self.line, self.rule, self.message, self.source_line)
    }
}

/// Enough of a line to show; one global can be megabytes long.
const MAX_QUOTED_BYTES: usize = 300;

struct Lines<'a> {
    text: &'a [u8],
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            starts: std::iter::once(0)
                .chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1))
                .collect(),
        }
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) -> LocatedDiagnostic {
        let line = self.starts.partition_point(|&start| start <= diagnostic.range.start);
        let (start, end) =
            (self.starts[line - 1], self.starts.get(line).copied().unwrap_or(self.text.len()));
        let source_line =
            String::from_utf8_lossy(&self.text[start..end.min(start + MAX_QUOTED_BYTES)]);
        LocatedDiagnostic {
            rule: diagnostic.rule.name,
            is_error: diagnostic.severity == Severity::Error,
            drops_debug_info: diagnostic.rule.name.contains("debug-info")
                || diagnostic.message.contains("debug info"),
            range: diagnostic.range.clone(),
            line,
            message: diagnostic.message.to_string(),
            source_line: source_line.trim().to_owned(),
        }
    }
}

fn analyze(text: &[u8], version: Version) -> Analysis {
    Analysis::new(text, &Settings { version, ..Settings::default() })
}

pub fn diagnostics(text: &[u8], version: Version) -> Vec<LocatedDiagnostic> {
    let (diagnostics, lines) = (analyze(text, version).diagnostics(), Lines::new(text));
    diagnostics
        .iter()
        .filter(|it| it.severity != Severity::Hint)
        .map(|it| lines.diagnostic(it))
        .collect()
}

/// A diagnostic with its preferred fix.
pub struct Repair {
    pub diagnostic: LocatedDiagnostic,
    pub title: String,
    pub is_safe: bool,
    edits: Vec<Edit>,
}

impl Repair {
    pub fn applied_to(&self, text: &[u8]) -> Vec<u8> {
        llvet_verify::apply_edits(text, &self.edits)
    }

    /// Whether `range` of the fixed text is unchanged from the original text.
    pub fn leaves_alone(&self, range: &Range<usize>) -> bool {
        let (mut added, mut removed) = (0, 0);
        self.edits.iter().all(|edit| {
            let start = edit.range.start + added - removed;
            (added, removed) = (added + edit.text.len(), removed + edit.range.len());
            range.end <= start || start + edit.text.len() <= range.start
        })
    }
}

/// Unless `is_tried`, includes the fixes that validation rejects for introducing errors.
pub fn preferred_repairs(text: &[u8], version: Version, is_tried: bool) -> Vec<Repair> {
    let lines = Lines::new(text);
    let analysis = analyze(text, version);
    let mut fixable = analysis.fixes(0..text.len());
    if is_tried {
        llvet_verify::retain_valid_fixes(&analysis, &mut fixable);
    }
    let repairs = fixable.into_iter().filter_map(|(diagnostic, fixes)| {
        let fix = fixes.into_iter().next()?;
        Some(Repair {
            diagnostic: lines.diagnostic(&diagnostic),
            is_safe: fix.safety == Safety::Safe,
            title: fix.title,
            edits: fix.edits,
        })
    });
    repairs.collect()
}

pub fn fix_all(text: &[u8], version: Version, is_unsafe: bool) -> Vec<u8> {
    let limit = if is_unsafe { Safety::Unsafe } else { Safety::Safe };
    llvet_verify::fix_all(&analyze(text, version), limit).text
}
