//! Joins the edits of a large rewrite, as each costs about 100 bytes of JSON and a step in the editor.

use bstr::ByteSlice;
use llvet_syntax::Text;
use llvet_verify::Edit;

/// Fewer edits stay minimal, which preserves the cursor, marks and folds.
const MIN_COALESCED_EDITS: usize = 10_000;
const MAX_GAP_BYTES: usize = 256;
/// Bounds how far the cursor can move.
const MAX_JOINED_BYTES: usize = 4096;

/// `edits` of `text` must be sorted and disjoint. The result produces the same text.
pub fn coalesce_edits(text: &Text, edits: Vec<Edit>) -> Vec<Edit> {
    if edits.len() < MIN_COALESCED_EDITS {
        return edits;
    }
    let source = text.slice(0..text.len());
    let source = source.as_bytes();
    // Clients would normalize it in inserted text.
    if source.find_iter(b"\r").any(|index| source.get(index + 1) != Some(&b'\n')) {
        return edits;
    }
    let mut joined = Vec::<Edit>::new();
    for edit in edits {
        match joined.last_mut() {
            Some(last)
                if edit.range.start - last.range.end <= MAX_GAP_BYTES
                    && edit.range.end - last.range.start <= MAX_JOINED_BYTES =>
            {
                last.text.extend_from_slice(&source[last.range.end..edit.range.start]);
                last.text.extend_from_slice(&edit.text);
                last.range.end = edit.range.end;
            }
            _ => joined.push(edit),
        }
    }
    joined
}

#[test]
fn only_many_edits_are_joined_and_the_result_is_the_same() {
    for (line, edit_count, is_joined) in [
        ("a é\r\n", MIN_COALESCED_EDITS, true),
        ("a é\r\n", MIN_COALESCED_EDITS - 1, false),
        ("a \"\r\"\n", MIN_COALESCED_EDITS, false),
    ] {
        let source = line.repeat(edit_count);
        let starts = (0..source.len()).step_by(line.len());
        let edits = Vec::from_iter(starts.map(|it| Edit { range: it..it + 1, text: "bc".into() }));
        let joined = coalesce_edits(&Text::new(&source), edits.clone());
        assert!(if is_joined { joined.len() < 20 } else { joined == edits });
        let apply = |edits| llvet_verify::apply_edits(source.as_bytes(), edits);
        assert_eq!(apply(&joined), apply(&edits));
    }
}
