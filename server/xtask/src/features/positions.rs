//! Requests at random positions, in a file as it is and with a range deleted.

use std::ops::Range;

use llvet_ide::graph::Graph;
use llvet_ide::navigate::{self, calls, folding, semantic_tokens, symbols};
use llvet_ide::{Document, completion, format, hover, signature_help};
use llvet_verify::Analysis;

use super::TestCase;

const MAX_CUT_LENGTH: usize = 30;

pub fn check(case: &mut TestCase, count: usize) {
    let whole = case.text.clone();
    let mut broken = whole.clone();
    let start = case.random.usize(..=whole.len());
    broken.drain(start..whole.len().min(start + case.random.usize(1..MAX_CUT_LENGTH)));
    let near_cut = start.saturating_sub(MAX_CUT_LENGTH)..=broken.len().min(start + MAX_CUT_LENGTH);
    for (text, offsets) in [(&whole, 0..=whole.len()), (&broken, near_cut)] {
        let is_inside = |range: &Range<usize>| range.start <= range.end && range.end <= text.len();
        let analysis = Analysis::new(text, &case.settings);
        for _ in 0..count / 2 {
            let offset = case.random.usize(offsets.clone());
            let holds = ranges_at(&analysis, offset).iter().all(is_inside);
            case.record("answers at a position lie in the text", holds, || {
                format!("offset {offset}")
            });
        }
        let document = Document::new(text, &case.settings);
        let tokens = semantic_tokens::in_file(
            &document,
            &llvet_syntax::Text::new(&String::from_utf8_lossy(&text[..])),
            0..text.len(),
        )
        .into_iter()
        .map(|it| it.range);
        let folds = folding::in_file(&document, usize::MAX).into_iter().map(|it| it.range);
        let outline = symbols::outline(analysis.module()).into_iter().map(|it| it.range);
        let holds = tokens.chain(folds).chain(outline).all(|range| is_inside(&range));
        case.record("tokens, folds and symbols lie in the text", holds, || {
            format!("cut at {start}")
        });
    }
}

fn ranges_at(analysis: &Analysis, offset: usize) -> Vec<Range<usize>> {
    let mut ranges = navigate::definitions(analysis, offset);
    ranges.extend(hover(analysis, offset).map(|hover| hover.range));
    ranges.extend(completion::completions(analysis, offset).map(|list| list.range));
    ranges.extend(navigate::references(analysis, offset).into_iter().map(|it| it.range));
    ranges.extend(navigate::selection_ranges(analysis, offset));
    ranges.extend(calls::outgoing(analysis, offset).into_iter().flat_map(|it| it.sites));
    ranges.extend(
        Graph::at(analysis, offset)
            .into_iter()
            .flatten()
            .flat_map(|it| it.blocks)
            .map(|it| it.range),
    );
    let renamed = navigate::rename::rename(analysis, offset, "renamed").unwrap_or_default();
    let formatted = format::edits(analysis.module(), offset..offset);
    ranges.extend(renamed.into_iter().chain(formatted).map(|edit| edit.range));
    // These have no ranges in the module, but must not panic either.
    signature_help(analysis, offset);
    navigate::source_line(analysis, offset);
    ranges
}
