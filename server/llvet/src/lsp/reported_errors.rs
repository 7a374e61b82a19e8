//! Tracks which errors of a configuration the user has seen.

use std::sync::Mutex;

use super::locking::lock;

/// An error is reported once while it persists, and again if it returns after a correction.
#[derive(Default)]
pub struct ReportedErrors(Mutex<Vec<String>>);

impl ReportedErrors {
    /// Stores `current`, and returns those of its messages that the previous call did not have.
    pub fn update(&self, mut current: Vec<String>) -> Vec<String> {
        let previous = std::mem::replace(&mut *lock(&self.0), current.clone());
        current.retain(|message| !previous.contains(message));
        current
    }
}
