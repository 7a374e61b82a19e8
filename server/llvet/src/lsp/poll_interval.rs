//! Limits the processor time that polling the file system takes.

use std::time::{Duration, Instant};

/// The pause after a poll, as a multiple of its duration.
const PAUSE_FACTOR: u32 = 100;

/// A poll that waited for a cold disk must not delay the next one indefinitely.
const MAX_PAUSE: Duration = Duration::from_secs(60);

/// The default is due.
#[derive(Default)]
pub struct PollInterval(Option<Instant>);

impl PollInterval {
    /// For a poll that began at `start` and has just ended.
    pub fn after_poll(start: Instant) -> Self {
        Self(Some(Instant::now() + (start.elapsed() * PAUSE_FACTOR).min(MAX_PAUSE)))
    }

    pub fn is_due(&self) -> bool {
        self.0.is_none_or(|end| end <= Instant::now())
    }
}
