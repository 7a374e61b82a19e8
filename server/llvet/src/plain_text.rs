//! Makes text from a file safe to pass on.

use std::borrow::Cow;

use llvet_ide::markup::steers_display;

/// Turns each byte that is not UTF-8 into `?`, so that all offsets and columns stay right.
pub fn mask_invalid_utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text
}

/// One line for a terminal, with line breaks and escape codes spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    let line = spell_out(text, steers_display, |character| character.escape_default().to_string());
    // GitHub Actions interprets `##[error]` as a command anywhere in a line.
    if line.contains("##[") { line.replace("##[", r"##\[").into() } else { line }
}

/// Indented JSON for a terminal. JSON itself escapes only the controls below the space.
pub fn printable_json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)? + "\n";
    let is_raw = |character| character != '\n' && steers_display(character);
    Ok(spell_out(&json, is_raw, |character| format!("\\u{:04x}", u32::from(character))).into())
}

/// For SARIF and for notifications, which have no Markdown but `[text](target)`.
pub fn without_links(text: &str) -> String {
    text.replace("](", "] (")
}

fn spell_out(
    text: &str,
    is_unsafe: impl Fn(char) -> bool,
    spell: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&is_unsafe) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_unsafe(character) {
            escaped += &spell(character);
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}
