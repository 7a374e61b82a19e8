use serde_json::json;

use crate::client::Client;
use crate::samples::{UNTIDY, VALID};

#[test]
fn a_range_and_then_the_whole_file_are_formatted() {
    let file = |module: &str| format!(";--- é.txt\n  as   it is\n;--- a.ll\n{module}");
    let options = json!({ "tabSize": 8, "insertSpaces": false });
    let mut client = Client::with_file(&file(UNTIDY));
    let params = json!({ "range": client.range_of("ret"), "options": options });
    let edits = client.ask("textDocument/rangeFormatting", params);
    client.apply(&edits);
    assert_eq!(client.text, file(&UNTIDY.replace("\tret   ", "  ret ")));

    let edits = client.ask("textDocument/formatting", json!({ "options": options }));
    client.apply(&edits);
    assert_eq!(client.text, file(VALID));
}
