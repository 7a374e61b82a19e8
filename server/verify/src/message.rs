//! Bounds the length and the formatting cost of messages, however long the quoted text is.

use std::fmt::{self, Display, Write};

use crate::limits::MAX_MESSAGE_BYTES;

pub fn bounded(message: impl Display) -> String {
    let mut text = Bounded(String::new());
    if write!(text, "{message}").is_err() {
        text.0.push('…');
    }
    text.0
}

/// Fails once it is full, which ends the formatting.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = MAX_MESSAGE_BYTES - self.0.len();
        let end = (0..=room.min(text.len())).rfind(|&end| text.is_char_boundary(end));
        self.0.push_str(&text[..end.unwrap_or(0)]);
        if text.len() <= room { Ok(()) } else { Err(fmt::Error) }
    }
}
