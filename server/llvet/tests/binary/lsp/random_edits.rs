use llvet_test_support::{EditGenerator, Sample, run_test_cases};
use serde_json::{Value, json};

use crate::client::Client;

/// Independent of the server's own conversion, which it checks.
fn position(text: &str, offset: usize, encoding: &str) -> Value {
    let before = text[..offset].replace("\r\n", "\n");
    let line = before.rsplit(['\n', '\r']).next().unwrap();
    let column = if encoding == "utf-8" { line.len() } else { line.encode_utf16().count() };
    json!({ "line": before.matches(['\n', '\r']).count(), "character": column })
}

fn assert_within(text: &str, range: &Value, encoding: &str) {
    let text = text.replace("\r\n", "\n");
    let [start, end] = ["start", "end"]
        .map(|end| ["line", "character"].map(|key| range[end][key].as_u64().unwrap() as usize));
    assert!(start <= end, "{range}");
    for [line, column] in [start, end] {
        let line = text.split(['\n', '\r']).nth(line).expect("the line exists");
        let length = position(line, line.len(), encoding)["character"].as_u64().unwrap();
        assert!(column <= length as usize, "{range} is past the end of {line:?}");
    }
}

#[test]
fn any_changes_give_the_same_diagnostics_as_reopening() {
    run_test_cases(12, |random| {
        let Sample { mut text, version } = Sample::any_file(random);
        let encoding = if random.bool() { "utf-8" } else { "utf-16" };
        let [mut edited, mut fresh] = [(); 2].map(|()| {
            Client::start(json!({
                "initializationOptions": { "llvm": version.to_string().parse::<u8>().unwrap() },
                "capabilities": {
                    "general": { "positionEncodings": [encoding] },
                    "textDocument": { "publishDiagnostics": { "relatedInformation": true } },
                },
            }))
        });
        text = text.replace("@f(", "@\"é😀\"(");
        edited.open(&text);
        let mut choices = random.fork();
        let mut edit_generator = EditGenerator::new(random);
        for _ in 0..10 {
            let count = choices.choice([1, 1, 2, 5, 20]).unwrap();
            let changes = (0..count).map(|_| {
                let edit = edit_generator.edit(text.as_bytes());
                let new = String::from_utf8(edit.text).unwrap();
                let ends = [edit.range.start, edit.range.end];
                // No position lies between the two halves of a CRLF.
                let cuts_line_break =
                    |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
                let is_whole = ends.into_iter().any(cuts_line_break) || choices.u8(..20) == 0;
                let [start, end] = ends.map(|offset| position(&text, offset, encoding));
                text.replace_range(edit.range, &new);
                match is_whole {
                    true => json!({ "text": text }),
                    false => json!({ "range": { "start": start, "end": end }, "text": new }),
                }
            });
            edited.change(changes.collect());
            fresh.open(&text);
            let diagnostics = edited.diagnostics();
            assert_eq!(diagnostics, fresh.diagnostics(), "{text}");
            diagnostics
                .iter()
                .for_each(|diagnostic| assert_within(&text, &diagnostic["range"], encoding));
        }
    });
}
