//! Large results, encoded as JSON on a worker.
//!
//! The library encodes a handler's result on the event loop, by way of a `serde_json::Value`. For a
//! large file that can take a second, in which no edit or cancellation is read.

use std::cell::Cell;
use std::io::{self, Write};

use llvet_parallel::check_cancelled;
use serde::Serialize;

const CANCELLATION_INTERVAL_BYTES: usize = 4096;

thread_local! {
    static SUBSTITUTE: Cell<Option<EncodedResult>> = const { Cell::new(None) };
}

pub struct EncodedResult(pub Vec<u8>);

impl EncodedResult {
    /// It is cancellable.
    pub fn encode(result: &impl Serialize) -> Self {
        let mut encoded = Self(Vec::new());
        serde_json::to_writer(&mut encoded, result).expect("protocol types are valid JSON");
        encoded
    }

    /// Replaces the result of the calling handler, which must return without awaiting again.
    pub fn substitute(self) {
        SUBSTITUTE.set(Some(self));
    }

    /// For the transport, in the poll in which a handler returns.
    pub fn take_substitute() -> Option<Self> {
        SUBSTITUTE.take()
    }
}

impl Write for EncodedResult {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.0.len() % CANCELLATION_INTERVAL_BYTES + bytes.len() >= CANCELLATION_INTERVAL_BYTES {
            check_cancelled();
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
