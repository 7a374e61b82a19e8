//! Parses the `contentChanges` of `didChange`.
//!
//! The library's types cannot be used: they parse a change with an invalid range as one that
//! replaces the whole document.

use llvet_syntax::Position;
use serde_json::Value;

/// Why the server's copy of a document may differ from the client's.
pub type SyncError = &'static str;

pub enum ContentChange {
    Full(String),
    Incremental { start: Position, end: RangeEnd, text: String },
}

pub enum RangeEnd {
    Position(Position),
    /// `rangeLength`, used only if the range has no `end`.
    Length(usize),
}

pub fn parse_changes(changes: Value) -> Vec<Result<ContentChange, SyncError>> {
    match changes {
        Value::Array(changes) => changes.into_iter().map(parse_change).collect(),
        Value::Object(_) => vec![parse_change(changes)],
        _ => vec![Err("'didChange' has no 'contentChanges' array")],
    }
}

fn parse_change(mut change: Value) -> Result<ContentChange, SyncError> {
    let text = take_text(&mut change).ok_or("a change has no 'text' string")?;
    let (range, length) = (&change["range"], &change["rangeLength"]);
    if range.is_null() {
        // With a misspelled or misplaced range, `text` is only a part of the document.
        let is_supported = |key: &str, value: &Value| key == "text" || value.is_null();
        let mut fields = change.as_object().into_iter().flatten();
        return match fields.all(|(key, value)| is_supported(key, value)) {
            true => Ok(ContentChange::Full(text)),
            false => Err("a change has fields other than 'text', but no 'range'"),
        };
    }
    let start = parse_position(&range["start"]).ok_or("a change's range has no valid 'start'")?;
    let end = match &range["end"] {
        Value::Null => parse_count(length).map(|length| RangeEnd::Length(length as usize)),
        end => parse_position(end).map(RangeEnd::Position),
    };
    let end = end.ok_or("a change's range has no valid 'end'")?;
    Ok(ContentChange::Incremental { start, end, text })
}

/// Moves the string `text` out of `object`.
pub fn take_text(object: &mut Value) -> Option<String> {
    serde_json::from_value(object.get_mut("text")?.take()).ok()
}

fn parse_position(position: &Value) -> Option<Position> {
    let (line, column) = (parse_count(&position["line"])?, parse_count(&position["character"])?);
    Some(Position { line, column })
}

/// Saturates, because some clients denote the end with a number too large for the protocol.
fn parse_count(value: &Value) -> Option<u32> {
    let count = value.as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0)?;
    Some(count as u32)
}
