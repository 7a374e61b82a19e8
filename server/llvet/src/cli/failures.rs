//! The errors that keep a command from processing some of its inputs.

use std::collections::BTreeSet;

use super::{Status, complain};

#[derive(Default)]
pub struct Failures(BTreeSet<String>);

impl Failures {
    /// Prints `error` to standard error, unless it was reported before.
    pub fn report(&mut self, error: &anyhow::Error) {
        if self.0.insert(format!("{error:#}")) {
            complain(error);
        }
    }

    pub fn list_messages(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn get_status(&self) -> Status {
        if self.0.is_empty() { Status::Clean } else { Status::CouldNotRun }
    }
}
