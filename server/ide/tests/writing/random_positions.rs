use llvet_ide::completion::completions;
use llvet_ide::{hover, inlay_hints, signature_help};
use llvet_verify::{Analysis, Edit, Settings, apply_edits};

use crate::MODULE;

const INSERTIONS: &[&[u8]] = &[
    b"",
    b"\"",
    b"(",
    b")",
    b"{",
    b"}",
    b"[",
    b"<",
    b",",
    b"%",
    b"@",
    b"!",
    b"#",
    b";",
    b"/*",
    b":",
    b"=",
    b"\n",
    b"\r\n",
    b"\xff",
    "🦀".as_bytes(),
    b"\n  call ",
    b"@llvm.",
    b"\ndefine ",
    b"99999999999999999999",
];

#[test]
fn no_position_in_broken_text_fails() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut answers = 0;
    for round in 0..150 {
        let mut text = MODULE.as_bytes().to_vec();
        let mut edit_offsets = vec![0];
        for _ in 0..round % 8 {
            let start = random.usize(..=text.len());
            let end = text.len().min(start + random.usize(..12));
            text.splice(start..end, INSERTIONS[random.usize(..INSERTIONS.len())].iter().copied());
            edit_offsets.push(start);
        }
        if round % 5 == 4 {
            text.truncate(random.usize(..text.len()));
        }
        let analysis = Analysis::new(&text, &Settings::default());
        for _ in 0..25 {
            let near_edit = edit_offsets[random.usize(..edit_offsets.len())] + random.usize(..16);
            let offset = if random.bool() { near_edit } else { random.usize(..=text.len()) };
            answers += ask_everything(&analysis, &text, offset.min(text.len()));
        }
    }
    assert!(answers > 2000, "only {answers} positions had an answer");
}

fn ask_everything(analysis: &Analysis, text: &[u8], offset: usize) -> usize {
    let holds_cursor = |range: &std::ops::Range<usize>| {
        range.start <= offset && offset <= range.end && range.end <= text.len()
    };
    let hover = hover(analysis, offset);
    assert!(
        hover.iter().all(|hover| holds_cursor(&hover.range) && !hover.markup.markdown().is_empty())
    );
    let completions = completions(analysis, offset).filter(|it| !it.items.is_empty());
    if let Some(list) = &completions {
        assert!(holds_cursor(&list.range));
        let own = Edit { range: list.range.clone(), text: Vec::new() };
        for item in list.items.iter().filter(|item| !item.edits.is_empty()) {
            let mut edits: Vec<&Edit> = item.edits.iter().chain([&own]).collect();
            edits.sort_by_key(|edit| edit.range.start);
            assert!(edits.array_windows().all(|[a, b]| a.range.end <= b.range.start));
            apply_edits(text, edits);
        }
    }
    let help = signature_help(analysis, offset);
    assert!(help.iter().all(|help| help.label.is_ascii()));
    assert!(
        inlay_hints(analysis, offset..offset + 200, |_| true)
            .iter()
            .all(|hint| hint.offset <= text.len())
    );
    usize::from(hover.is_some()) + usize::from(completions.is_some())
}
