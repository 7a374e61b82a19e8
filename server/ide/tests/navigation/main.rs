//! Navigation, refactorings, formatting and the graph. In a fixture, `‸` is the cursor and `«…»` a result.

mod format;
mod graph;
mod names;
mod refactor;
mod rename;
mod structure;

use std::ops::Range;

use llvet_ide::Document;
use llvet_verify::{Analysis, Settings, Severity};

/// The analysis of a fixture without its markers, and the cursor's offset.
fn open(fixture: &str) -> (Analysis, usize) {
    let text = fixture.replace(['«', '»'], "");
    let offset = text.find('‸').unwrap_or_default();
    (Analysis::new(text.replace('‸', "").as_bytes(), &Settings::default()), offset)
}

/// A fixture before and after its changes, each of which is marked `«old→new»`.
fn sides(fixture: &str) -> [String; 2] {
    let side = |index: usize| -> String {
        let parts = fixture.split(['«', '»']);
        parts.map(|part| part.split('→').nth(index).unwrap_or(part)).collect()
    };
    [side(0), side(1).replace('‸', "")]
}

fn error_count(analysis: &Analysis) -> usize {
    analysis.diagnostics().iter().filter(|it| it.severity == Severity::Error).count()
}

fn document(text: impl AsRef<[u8]>) -> Document {
    Document::new(text.as_ref(), &Settings::default())
}

/// Asserts that `find` gives the marked ranges.
#[track_caller]
fn check_ranges(fixture: &str, find: impl Fn(&Analysis, usize) -> Vec<Range<usize>>) {
    let (analysis, offset) = open(fixture);
    let mut marked = fixture.replace(['«', '»', '‸'], "");
    for range in find(&analysis, offset).into_iter().rev() {
        marked.insert(range.end, '»');
        marked.insert(range.start, '«');
    }
    assert_eq!(marked, fixture.replace('‸', ""));
}
